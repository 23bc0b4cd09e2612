"""One open page of the browser: shows a document, performs gestures, and waits for it to settle."""

import json
from contextlib import suppress
from typing import Any

import scrapy
from playwright import async_api
from playwright.async_api import Error, ProxySettings
from scrapy.crawler import Crawler
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler

from desdl_scrapy.crawl.responses import describe_status, is_readable, page_of
from desdl_scrapy.crawl.spider import ScriptSpider
from desdl_scrapy.errors import PageError
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.urls import scheme_of
from desdl_scrapy.script.targets import Gesture
from desdl_scrapy.web.browser import actions
from desdl_scrapy.web.browser.activity import Activity
from desdl_scrapy.web.browser.cookies import stored_items, to_storage_state
from desdl_scrapy.web.browser.traffic import Traffic
from desdl_scrapy.web.session import Entries, differences


class Tab:
    """Each has a context of its own, so that a window it opens is known to be its own."""

    _page: async_api.Page
    _activity: Activity
    traffic: Traffic

    def __init__(
        self,
        crawler: Crawler,
        handler: ScrapyPlaywrightDownloadHandler,
        proxy: ProxySettings | None,
    ) -> None:
        assert isinstance(crawler.spider, ScriptSpider)
        self._crawler = crawler
        self._session = crawler.spider.session
        self._handler = handler
        self._proxy = proxy
        self._is_open = False
        self._storage: Entries = {}

    async def show(self, document: Page) -> None:
        """Loads a page from the body that Scrapy fetched. Its address is not asked for again."""
        if self._is_open:
            await self._close_popups()
            self.traffic.expect(document)
            await self._page.goto(document.url, wait_until="commit")
        else:
            await self._handler.download_request(self._opening(document))
        await self.settle()

    async def perform(self, gesture: Gesture, *, if_visible: bool = False) -> bool:
        """False if nothing was clicked, as the element is disabled, or hidden and may not be."""
        await self._close_popups()
        self.traffic.popup = None
        led_by_filling = None  # as by a menu that submits its form when it changes
        for entry in gesture.entries:
            self._begin_action()
            await actions.fill(self._page, entry)
            await self.settle()
            led_by_filling = self.traffic.navigation or led_by_filling
        element = await actions.find(self._page, gesture.element)
        # By its style, not its size: a link round an image that was not loaded may have none.
        is_hidden = not await element.evaluate(
            "it => it.checkVisibility({visibilityProperty: true})"
        )
        if (if_visible and is_hidden) or await element.evaluate("it => it.matches(':disabled')"):
            return False
        self._begin_action()
        await actions.activate(element, gesture.element.likeness.tag)
        await self.settle(self._crawler.settings.getfloat("DESDL_BROWSER_TIMEOUT"))
        self.traffic.navigation = self.traffic.navigation or led_by_filling
        return True

    @property
    def is_leaving(self) -> bool:
        return self.traffic.navigation is not None

    async def follow(self, *, or_popup: bool) -> Page | None:
        """Fetches the page that the tab, or a window that it opened, has set out for."""
        request = self.traffic.navigation or (self.traffic.popup if or_popup else None)
        if request is None:
            return None
        if scheme_of(request.url) not in ("http", "https", scheme_of(self._page.url)):
            raise PageError(f"this page may not lead to {request.url[:200]}")
        response = await self.traffic.download(request)
        if not is_readable(response.status, self._crawler.settings):
            raise PageError(f"{response.url}: {describe_status(response)}")
        return page_of(response)

    async def settle(self, patience: float = 0) -> None:
        traffic = self.traffic
        await self._activity.settle(lambda: traffic.navigation, lambda: traffic.popup, patience)

    async def snapshot(self) -> Page:
        """The page as it now is or, if it has written a new window, that window."""
        page = self._page.context.pages[-1]
        if page is self._page or not await page.evaluate("document.body?.childNodes.length"):
            page = self._page
        return await actions.snapshot_of(page, self._page.url)

    async def share_session(self) -> None:
        await self.traffic.take_cookies()
        with suppress(Error):  # a file has no storage
            origin, items = await self._page.evaluate("[origin, __desdl.stored()]")
            before = {key: value for key, value in self._storage.items() if key[1] == origin}
            now = {("storage", origin, area, name): value for area, name, value in items}
            changes = differences(before, now)
            self._storage |= changes
            self._session.apply(changes)

    async def close(self) -> None:
        if self._is_open:
            with suppress(Error):  # the browser has gone already
                await self._page.context.close()

    def _opening(self, document: Page) -> scrapy.Request:
        async def attach(page: async_api.Page, request: scrapy.Request) -> None:
            self._page, self._is_open = page, True
            self.traffic = Traffic(self._crawler, page)
            self.traffic.expect(document)
            page.on("dialog", lambda dialog: dialog.accept())  # "Are you sure?"
            self._activity = await Activity.of(page)
            kept = json.dumps(stored_items(self._storage, "session"))
            await page.context.add_init_script(f"{actions.PAGE_SCRIPT}__desdl.restore({kept});")
            await self.traffic.watch()
            await self.traffic.give_cookies()

        entries, settings = self._session.entries(), self._crawler.settings
        self._storage = {key: value for key, value in entries.items() if key[0] == "storage"}
        meta: dict[str, Any] = {
            "verbatim_url": True,
            "playwright": True,
            "playwright_include_page": True,
            "playwright_context": f"tab-{id(self)}",
            "playwright_context_kwargs": {
                "user_agent": settings["USER_AGENT"],
                "ignore_https_errors": not settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"),
                "storage_state": to_storage_state(self._storage),
                "service_workers": "block",  # their requests would not pass the guard
                "accept_downloads": False,
                "proxy": self._proxy,
            },
            "playwright_page_init_callback": attach,
            "playwright_page_goto_kwargs": {"wait_until": "commit"},
        }
        return scrapy.Request(document.url, meta=meta)

    def _begin_action(self) -> None:
        """Where the page had set out for by itself is not where this action leads."""
        self.traffic.navigation = None
        self._activity.forget()

    async def _close_popups(self) -> None:
        for page in self._page.context.pages[1:]:
            await page.close()
