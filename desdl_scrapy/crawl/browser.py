"""Runs a service on pages that a browser renders or clicks, through scrapy-playwright."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from playwright.async_api import Error, ProxySettings
from scrapy.crawler import Crawler
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler

from desdl_scrapy.crawl.middlewares.guard import GuardMiddleware
from desdl_scrapy.errors import PageError
from desdl_scrapy.web.browser.gate import gate
from desdl_scrapy.web.browser.tab import Tab


class Browser:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._tabs = asyncio.Semaphore(crawler.settings.getint("DESDL_BROWSER_PAGES"))
        self._handler = ScrapyPlaywrightDownloadHandler(crawler)
        if chromium := crawler.settings["DESDL_CHROMIUM"]:
            self._handler.config.launch_options["executable_path"] = chromium
        self._closing = AsyncExitStack()
        self._started = asyncio.ensure_future(self._start())

    async def close(self) -> None:
        await asyncio.wait([self._started])
        await self._handler.close()
        await self._closing.aclose()

    async def _start(self) -> ProxySettings | None:
        # Scrapy would have it start with the engine, whether or not any page needs it.
        await self._handler._launch()
        config = self._handler.config
        options = config.launch_options
        has_proxy = "proxy" in options or "--proxy-" in " ".join(options.get("args", ()))
        guard = self._crawler.get_downloader_middleware(GuardMiddleware)
        if has_proxy or config.cdp_url or config.connect_url or guard is None:
            return None
        return await self._closing.enter_async_context(gate(guard.addresses))

    @asynccontextmanager
    async def tab(self) -> AsyncIterator[Tab]:
        async with self._tabs:
            tab = Tab(self._crawler, self._handler, proxy=await self._started)
            try:
                yield tab
            except Error as error:
                raise PageError(f"the browser failed ({error.message.splitlines()[0]})") from error
            finally:
                await tab.close()
