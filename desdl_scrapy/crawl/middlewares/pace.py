"""Keeps the pace that a host asks for, by `Retry-After` or by `Crawl-delay` in its robots.txt."""

import asyncio
import time
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import partial
from typing import Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from desdl_scrapy.crawl.internals import PacedSlot, paced_slot
from desdl_scrapy.crawl.responses import headers_of
from desdl_scrapy.errors import PageError

CRAWL_DELAY = "desdl_crawl_delay"  # in a request's meta: the seconds that robots.txt asks for
_POLL_SECONDS = 0.2


class PaceMiddleware:
    """The downloader's slot does the waiting, so requests that are already in it wait too."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._longest = crawler.settings.getfloat("DESDL_MAX_RETRY_AFTER")
        self._busy_statuses = {429, 503, *map(int, crawler.settings.getlist("RETRY_HTTP_CODES"))}
        self._paused_until: dict[str, float] = {}  # by slot: Scrapy forgets an idle slot
        self._refusals: dict[str, str] = {}  # by slot, where the pause is too long to wait for
        self._watch: asyncio.Task[None] | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = cls(crawler)
        crawler.signals.connect(middleware.note_pause, signals.response_downloaded)
        crawler.signals.connect(middleware.close, signals.spider_closed)
        return middleware

    def process_request(self, request: Request) -> None:
        key, slot = self._slot_of(request)
        self._check_pause(key)
        if (delay := request.meta.get(CRAWL_DELAY, 0)) > self._longest:
            raise self._refusal(f"its robots.txt asks for {delay:g} s between pages")
        slot.crawl_delay = max(slot.crawl_delay, delay)
        slot.paused_until = self._paused_until.get(key, 0)
        if slot.crawl_delay or slot.paused_until:
            self._watch_for_stop()

    def process_response(self, request: Request, response: Response) -> Response:
        if response.status in self._busy_statuses:
            self._check_pause(self._slot_of(request)[0])
        return response

    def note_pause(self, response: Response, request: Request) -> None:
        """A signal, since the slot sends its next request before a middleware sees the response."""
        if response.status not in self._busy_statuses:
            return
        if not (pause := retry_after(headers_of(response).get("retry-after", ""))):
            return
        key, slot = self._slot_of(request)
        until = max(self._paused_until.get(key, 0), time.monotonic() + pause)
        self._paused_until[key] = until
        if pause > self._longest:
            self._refusals[key] = (
                f"HTTP {response.status}, and it asks for a pause of {pause:.0f} s"
            )
            slot.fail_waiting(partial(self._refusal, self._refusals[key]))
        elif key not in self._refusals:
            slot.paused_until = until
            self._watch_for_stop()

    def close(self) -> None:
        if self._watch:
            self._watch.cancel()

    def _slot_of(self, request: Request) -> tuple[str, PacedSlot]:
        downloader = self._crawler.engine.downloader
        return downloader.get_slot_key(request), paced_slot(downloader, request)

    def _check_pause(self, key: str) -> None:
        if key in self._refusals and time.monotonic() < self._paused_until[key]:
            raise self._refusal(self._refusals[key])
        self._refusals.pop(key, None)

    def _refusal(self, cause: str) -> PageError:
        return PageError(cause, cure=f"raise DESDL_MAX_RETRY_AFTER from {self._longest:g} to wait")

    def _watch_for_stop(self) -> None:
        self._watch = self._watch or asyncio.create_task(self._end_waits_on_stop())

    async def _end_waits_on_stop(self) -> None:
        """Scrapy stops only once its slots are empty, and Ctrl-C should not wait out a pause."""
        engine = self._crawler.engine
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            for slot in () if engine.running else list(engine.downloader.slots.values()):
                if isinstance(slot, PacedSlot):
                    slot.fail_waiting(_stopped)


def retry_after(header: str) -> float:
    """In seconds, from a number or a date; 0 when it names neither."""
    try:
        if header.strip().isdecimal():
            return float(header)
        date = parsedate_to_datetime(header)
        # HTTP's dates are in GMT, even in the form that does not say so.
        return max(
            0.0, (date.replace(tzinfo=date.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
        )
    except (ValueError, OverflowError):
        return 0.0


async def sleep_while_running(crawler: Crawler, until: float) -> None:
    """Sleeps until this `time.monotonic`, or fails as soon as the run is stopped."""
    while (left := until - time.monotonic()) > 0:
        if not crawler.engine.running:
            raise _stopped()
        await asyncio.sleep(min(left, _POLL_SECONDS))


def _stopped() -> PageError:
    return PageError("the run was stopped")
