"""Asks a busy site again, after the pause that it names."""

import asyncio
import time
from email.utils import parsedate_to_datetime
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.retry import RetryMiddleware
from scrapy.http import Response
from scrapy.utils.httpobj import urlparse_cached

from desdl_scrapy.errors import PageError

_FIRST_BACKOFF_SECONDS = 0.25
_DUE = "desdl_due"


class PatientRetryMiddleware(RetryMiddleware):
    """`Retry-After` holds for the whole host. Without it, each try waits longer than the last."""

    _paused_until: dict[str, float]

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = super().from_crawler(crawler)
        middleware._paused_until = {}
        return middleware

    async def process_request(self, request: Request) -> None:
        if self._paused_until or _DUE in request.meta:
            host, due = urlparse_cached(request).netloc, request.meta.get(_DUE, 0)
            await sleep_while_running(self.crawler, max(due, self._paused_until.get(host, 0)))

    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        if response.status not in self.retry_http_codes:
            return response
        pause = retry_after(response)
        if pause > (limit := self.crawler.settings.getfloat("DESDL_MAX_RETRY_AFTER")):
            raise PageError(
                f"HTTP {response.status}, and it asks for a pause of {pause:.0f} s",
                cure=f"run it later, or raise DESDL_MAX_RETRY_AFTER from {limit:g}",
            )
        if pause:
            self._paused_until[urlparse_cached(request).netloc] = time.monotonic() + pause
        outcome = super().process_response(request, response)
        if isinstance(outcome, Request):
            backoff = _FIRST_BACKOFF_SECONDS * 2 ** min(request.meta.get("retry_times", 0), 8)
            outcome.meta[_DUE] = time.monotonic() + backoff
        return outcome


def retry_after(response: Response) -> float:
    """In seconds, from a number or a date; 0 when it names neither."""
    value = (response.headers.get("Retry-After") or b"").decode("latin-1").strip()
    try:
        if value.isdecimal():
            return float(value)
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    except (ValueError, OverflowError):
        return 0.0


async def sleep_while_running(crawler: Crawler, until: float) -> None:
    """Ctrl-C does not wait for the end of a long pause."""
    while (left := until - time.monotonic()) > 0:
        if not crawler.engine.running:
            raise PageError("the run was stopped")
        await asyncio.sleep(min(left, 0.2))
