"""A tab's requests.

The browser never loads a page by itself. Where it sets out for one, the request is taken from it
and made by Scrapy, so robots.txt, delays, retries and the guard hold for every page. It fetches
only what a page is made of, and only from where the guard allows.
"""

from contextlib import suppress

import scrapy
from playwright.async_api import BrowserContext, Error, Page, Request, Route
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

from desdl_scrapy.crawl.logs import logger
from desdl_scrapy.crawl.middlewares.guard import GuardMiddleware
from desdl_scrapy.crawl.responses import headers_of
from desdl_scrapy.crawl.spider import ScriptSpider
from desdl_scrapy.errors import PageError
from desdl_scrapy.page import page as pages
from desdl_scrapy.page.urls import scheme_of, without_fragment
from desdl_scrapy.web.browser import actions
from desdl_scrapy.web.browser.cookies import from_browser_cookies, to_browser_cookie
from desdl_scrapy.web.session import Entries, differences

_PASSED_ON = ("content-type", "referer", "origin", "authorization")


class Traffic:
    def __init__(self, crawler: Crawler, page: Page) -> None:
        assert isinstance(crawler.spider, ScriptSpider)
        self.document: pages.Page | None = None  # what answers the tab's next navigation
        self.navigation: scrapy.Request | None = None
        self.popup: scrapy.Request | None = None
        self._crawler = crawler
        self._spider = crawler.spider
        self._page = page
        self._context: BrowserContext = page.context
        self._in_browser: Entries = {}  # the cookies as they were last given or taken
        self._in_jar: Entries = {}

    async def watch(self) -> None:
        await self._page.route("**", self._route)
        await self._context.route("**", self._route)  # for the windows that it opens

    def expect(self, document: pages.Page) -> None:
        self.document, self.navigation, self.popup = document, None, None

    async def download(self, request: scrapy.Request) -> Response:
        await self.take_cookies()
        response = await self._crawler.engine.download_async(request)
        await self.give_cookies()
        return response

    async def give_cookies(self) -> None:
        entries = self._spider.session.entries()
        before, self._in_jar = self._in_jar, entries
        for key, entry in differences(before, entries).items():
            if key[0] == "cookie":
                with suppress(Error):  # a cookie that no browser would have accepted
                    await self._context.add_cookies([to_browser_cookie(key, entry)])
        self._in_browser = from_browser_cookies(await self._context.cookies())

    async def take_cookies(self) -> None:
        """Only this tab's changes, since other tabs and requests go on meanwhile."""
        now = from_browser_cookies(await self._context.cookies())
        self._spider.session.apply(differences(self._in_browser, now))
        self._in_browser = now

    async def _route(self, route: Route, request: Request) -> None:
        with suppress(Error):  # the tab may close at any moment
            if actions.is_for_a_page(request):
                await self._route_navigation(route, request)
            elif request.resource_type in actions.NEVER_READ:
                await route.abort()
            else:
                await self._route_part(route, request)

    async def _route_navigation(self, route: Route, request: Request) -> None:
        is_own = self._is_own(request)
        if is_own and (document := self.document):
            self.document = None
            await actions.answer_with(route, document)
            return
        if is_own:
            self.navigation = _for_scrapy(request)
        else:
            self.popup = self.popup or _for_scrapy(request)
        await route.fulfill(status=204)  # which leaves the page as it is

    async def _route_part(self, route: Route, request: Request) -> None:
        settings, secrets = self._crawler.settings, self._spider.site.secrets
        body = (request.post_data_buffer or b"").decode("latin-1")
        carried = [request.url, body, *request.headers.values()]
        try:
            if scheme_of(request.url) == "file" and scheme_of(self._page.url) != "file":
                raise PageError(f"this page may not load {request.url}")
            if guard := self._crawler.get_downloader_middleware(GuardMiddleware):
                await guard.check(*carried)
        except PageError as error:
            logger.warning("A request of %s was refused: %s", self._page.url, error)
            await route.abort()
            return
        # The browser follows redirects unseen, so a secret does not travel by it.
        is_recorded = settings["DESDL_RECORD"] or settings["DESDL_REPLAY"]
        if is_recorded or secrets.redact(carried) != carried:
            await self._relay(route, request)
        else:
            await route.fallback()

    async def _relay(self, route: Route, request: Request) -> None:
        relayed = _for_scrapy(request)
        relayed.headers.update(request.headers)
        try:
            response = await self.download(relayed)
        except Exception as error:  # noqa: BLE001 (to the page, any failure is a network error)
            logger.info("A request of %s failed: %s", self._page.url, error)
            await route.abort()
            return
        headers = headers_of(response)
        for name in ("set-cookie", "content-length", "transfer-encoding"):
            headers.pop(name, None)
        await route.fulfill(status=response.status, headers=headers, body=response.body)

    def _is_own(self, request: Request) -> bool:
        with suppress(Error):  # a new window's first request has no frame yet
            return request.frame == self._page.main_frame
        return False


def _for_scrapy(request: Request) -> scrapy.Request:
    return scrapy.Request(
        without_fragment(request.url),
        method=request.method,
        body=request.post_data_buffer,
        headers={name: value for name, value in request.headers.items() if name in _PASSED_ON},
        meta={"verbatim_url": True},
        callback=NO_CALLBACK,
    )
