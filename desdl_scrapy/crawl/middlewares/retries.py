"""Asks again after a failure or an empty page, and waits longer each time."""

import time

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.retry import RetryMiddleware, get_retry_request
from scrapy.http import Response
from scrapy.utils.response import response_status_message

from desdl_scrapy.crawl.middlewares.pace import sleep_while_running
from desdl_scrapy.crawl.responses import NOT_A_PAGE
from desdl_scrapy.page.urls import scheme_of

_FIRST_BACKOFF_SECONDS = 0.25
_DUE = "desdl_due"


def another_try(crawler: Crawler, request: Request, reason: str) -> Request | None:
    """The request again, unless its tries are used up."""
    if not crawler.settings.getbool("RETRY_ENABLED") or request.meta.get("dont_retry"):
        return None
    assert crawler.spider is not None
    if retry := get_retry_request(request, spider=crawler.spider, reason=reason):
        backoff = _FIRST_BACKOFF_SECONDS * 2 ** min(request.meta.get("retry_times", 0), 8)
        # HTTPCACHE_ENABLED would give the same answer again.
        retry.meta.update({_DUE: time.monotonic() + backoff, "dont_cache": True})
    return retry


class PatientRetryMiddleware(RetryMiddleware):
    async def process_request(self, request: Request) -> None:
        if _DUE in request.meta:
            await sleep_while_running(self.crawler, request.meta[_DUE])

    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        if response.status in self.retry_http_codes:
            reason = response_status_message(response.status)
        elif response.status == 200 and not response.body and _should_have_a_body(request):
            reason = "empty body"
        else:
            return response
        return another_try(self.crawler, request, reason) or response


def _should_have_a_body(request: Request) -> bool:
    """An empty answer to a POST is an ordinary one, and the POST must not be made twice."""
    is_page = not request.meta.get(NOT_A_PAGE)
    return is_page and request.method == "GET" and scheme_of(request.url) != "file"
