"""Redirects and `<meta refresh>`, followed as a browser follows them."""

import time
from typing import Any
from urllib.parse import quote_from_bytes

from scrapy import Request
from scrapy.downloadermiddlewares.redirect import BaseRedirectMiddleware, RedirectMiddleware
from scrapy.http import Response

from desdl_scrapy.crawl.middlewares.retries import sleep_while_running
from desdl_scrapy.crawl.responses import page_of
from desdl_scrapy.errors import PageError
from desdl_scrapy.page.refresh import refresh_of
from desdl_scrapy.page.urls import resolve, scheme_of, without_fragment

# A page that reloads itself this soon is making the reader wait. A slower one is the page itself.
MAX_RELOAD_SECONDS = 5
MAX_RELOADS = 3
_RELOADS = "desdl_reloads"
_ASCII = bytes(range(0x80))


class _RefererKeeping(BaseRedirectMiddleware):
    def handle_referer(self, request: Request, response: Response) -> None:
        """It stays the invoking page, unless the hop is from a secure page to a plain one."""
        referer = request.headers.get("Referer") or b""
        if referer.startswith(b"https:") and scheme_of(request.url) != "https":
            del request.headers["Referer"]

    def _engine_started(self) -> None:
        """Scrapy's own would warn that its RefererMiddleware is off."""


class RefererKeepingRedirectMiddleware(_RefererKeeping, RedirectMiddleware):
    def _build_redirect_request(
        self, source_request: Request, response: Response, *, url: str, **kwargs: Any
    ) -> Request:
        """Scrapy escapes more of the address than a browser does, which breaks a signed one."""
        location = quote_from_bytes(response.headers["Location"] or b"", _ASCII)
        url = without_fragment(resolve(location, source_request.url) or url)
        return super()._build_redirect_request(source_request, response, url=url, **kwargs)


class RefreshMiddleware(_RefererKeeping):
    """Reads the browser's tree. Scrapy's own decodes the body again, and searches it by regex."""

    enabled_setting = "METAREFRESH_ENABLED"

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        if response.status != 200 or request.meta.get("dont_redirect"):
            return response
        if (refresh := refresh_of(page_of(response))) is None:
            return response
        url = without_fragment(refresh.url)
        if url == without_fragment(response.url):
            reloads = request.meta.get(_RELOADS, 0)
            if refresh.seconds > MAX_RELOAD_SECONDS or reloads >= MAX_RELOADS:
                return response
            request.meta[_RELOADS] = reloads + 1
            await sleep_while_running(self.crawler, time.monotonic() + refresh.seconds)
        elif refresh.seconds >= self.crawler.settings.getint("METAREFRESH_MAXDELAY"):
            return response
        if scheme_of(url) not in ("http", "https", scheme_of(response.url)):
            raise PageError(f"this page may not lead to {url[:200]}")
        following = self._redirect_request_using_get(request, response, url)
        return self._redirect(following, request, "meta refresh")
