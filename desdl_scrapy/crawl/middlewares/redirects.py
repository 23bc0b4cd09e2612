"""Follows redirects and refreshes by the rules of `web.redirects`, with Scrapy's meta keys."""

import logging
import time
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.httpobj import urlparse_cached

from desdl_scrapy.crawl.internals import forget_scheme_proxy
from desdl_scrapy.crawl.middlewares.pace import sleep_while_running
from desdl_scrapy.crawl.responses import NOT_A_PAGE, OWN_HEADERS, headers_of, message_of
from desdl_scrapy.web.addresses import origin_of
from desdl_scrapy.web.redirects import Redirect, RedirectRules

logger = logging.getLogger(__name__)


class RedirectMiddleware:
    """Scrapy's own respell an address, which breaks a signed one, and find a refresh by regex."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._rules = RedirectRules(crawler.settings)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        meta = request.meta
        is_handled = response.status != 200 and (
            meta.get("handle_httpstatus_all")
            or response.status in meta.get("handle_httpstatus_list", ())
        )
        if is_handled or meta.get("dont_redirect"):
            return response
        earlier, is_page = meta.get("redirect_urls", ()), not meta.get(NOT_A_PAGE)
        message = message_of(response)
        redirect = self._rules.next_step(request.method, message, earlier, is_page=is_page)
        if redirect is None:
            return response
        logger.debug("Redirecting (%s) to %s from %s", redirect.reason, redirect.url, request)
        await sleep_while_running(self._crawler, time.monotonic() + redirect.wait_seconds)
        return self._following(request, redirect)

    def _following(self, request: Request, redirect: Redirect) -> Request:
        urls = [*request.meta.get("redirect_urls", ()), request.url]
        reasons = [*request.meta.get("redirect_reasons", ()), redirect.reason]
        following = request.replace(
            cls=Request,
            url=redirect.url,
            method="GET" if redirect.becomes_get else request.method,
            body=b"" if redirect.becomes_get else request.body,
            cookies=None,
            priority=request.priority + self._crawler.settings.getint("REDIRECT_PRIORITY_ADJUST"),
        )
        following.meta.update(
            redirect_urls=urls, redirect_reasons=reasons, redirect_times=len(urls)
        )
        for name, value in headers_of(request).items():
            if not redirect.keeps_header(name, value):
                del following.headers[name]
        if origin_of(redirect.url) != origin_of(request.url):
            for name in following.meta.pop(OWN_HEADERS, ()):
                following.headers.pop(name, None)
            forget_scheme_proxy(following)
            if following.meta.get("download_slot") == urlparse_cached(request).hostname:
                del following.meta["download_slot"]  # or it would keep the other host's pace
        return following
