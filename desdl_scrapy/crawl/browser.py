"""A crawl's browser: scrapy-playwright launches it, and Scrapy fetches the pages that it shows."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial

from playwright import async_api
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK
from scrapy.utils.misc import load_object
from scrapy_playwright.handler import Config
from scrapy_playwright.provider import BrowserProvider, PlaywrightBrowserProvider

from desdl_scrapy.crawl.middlewares.guard import guard_for
from desdl_scrapy.crawl.middlewares.headers import profile_for
from desdl_scrapy.crawl.parts import session_of
from desdl_scrapy.crawl.responses import (
    NOT_A_PAGE,
    PARTS_SLOT,
    describe_status,
    is_readable,
    message_of,
    page_of,
)
from desdl_scrapy.errors import PageError
from desdl_scrapy.page.page import Page
from desdl_scrapy.web.browser.chromium import Chromium, launch_options
from desdl_scrapy.web.browser.tab import Tab
from desdl_scrapy.web.messages import HttpRequest, HttpResponse

# An archive has a page's parts go through Scrapy, and that must not change what the page shows.
_AS_THE_BROWSER_WOULD = {
    "dont_obey_robotstxt": True,
    "download_slot": PARTS_SLOT,
    "autothrottle_dont_adjust_delay": True,
}


class CrawlBrowser:
    def __init__(self, crawler: Crawler) -> None:
        settings, config = crawler.settings, Config.from_settings(crawler.settings)
        options = config.launch_options
        if named := settings["DESDL_CHROMIUM"]:
            options["executable_path"] = named
        has_proxy = "proxy" in options or "--proxy-" in " ".join(options.get("args", ()))
        launch = partial(_launch, load_object(settings["PLAYWRIGHT_BROWSER_PROVIDER"]), config)
        self._chromium = Chromium(launch, has_own_route=has_proxy or _is_remote(config))
        self._network = CrawlNetwork(crawler)
        self._patience = settings.getfloat("DESDL_BROWSER_TIMEOUT")
        self._stats = crawler.stats
        self._room = asyncio.Semaphore(settings.getint("DESDL_BROWSER_PAGES"))
        self._open_tabs = 0

    @asynccontextmanager
    async def tab(self) -> AsyncIterator[Tab]:
        async with self._room:
            tab = Tab(self._chromium, self._network, self._patience)
            self._open_tabs += 1
            self._stats.inc_value("playwright/page_count")
            self._stats.max_value("playwright/page_count/max_concurrent", self._open_tabs)
            try:
                yield tab
            finally:
                self._open_tabs -= 1
                await tab.close()

    async def close(self) -> None:
        await self._chromium.close()


class CrawlNetwork:
    """Sends a tab's requests through Scrapy's downloader, with all of its middlewares."""

    def __init__(self, crawler: Crawler) -> None:
        self.session = session_of(crawler)
        self.guard = guard_for(crawler)
        self.profile = profile_for(crawler)
        settings = crawler.settings
        self._is_archived = bool(settings["DESDL_ARCHIVE"])
        self.is_offline = bool(settings["DESDL_REPLAY"])
        self.is_recorded = self._is_archived or self.is_offline or bool(settings["DESDL_RECORD"])
        self._crawler = crawler

    async def download(self, request: HttpRequest) -> HttpResponse:
        return message_of(await self._send(request))

    async def fetch(self, request: HttpRequest) -> Page:
        response = await self._send(request)
        if not is_readable(response.status, self._crawler.settings):
            raise PageError(f"{response.url}: {describe_status(response)}")
        return page_of(response)

    async def _send(self, request: HttpRequest) -> Response:
        meta: dict[str, object] = {"verbatim_url": True, NOT_A_PAGE: not request.is_page}
        if self._is_archived and not request.is_page:
            meta |= _AS_THE_BROWSER_WOULD
        return await self._crawler.engine.download_async(
            Request(
                request.url,
                method=request.method,
                body=request.body,
                headers=request.headers,
                meta=meta,
                callback=NO_CALLBACK,
            )
        )


class ChromiumProvider(PlaywrightBrowserProvider):  # type: ignore[misc]
    """Launches the Chromium that is installed. Playwright by itself knows only its own."""

    config: Config

    async def launch_browser(self) -> async_api.Browser:
        if self.config.browser_type_name == "chromium" and not _is_remote(self.config):
            options = launch_options(self.browser_type, self.config.launch_options)
            self.config = replace(self.config, launch_options=options)
        browser: async_api.Browser = await super().launch_browser()
        return browser


@asynccontextmanager
async def _launch(kind: type[BrowserProvider], config: Config) -> AsyncIterator[async_api.Browser]:
    provider = kind(config)
    try:
        await provider.start()
        yield await provider.launch_browser()
    finally:
        await provider.close()


def _is_remote(config: Config) -> bool:
    return bool(config.cdp_url or config.connect_url)
