"""Runs a source page's scripts, in a Chromium of their own, far from the interface.

As in a crawl, the browser loads no page by itself: where it sets out for one, the request is
handed back to the visit.
"""

import asyncio
from contextlib import AsyncExitStack, suppress

from playwright import async_api
from playwright.async_api import Browser, BrowserContext, Error, Request, Route, async_playwright

from desdl_scrapy.errors import PageError
from desdl_scrapy.page.page import Page
from desdl_scrapy.script.targets import Fetch, Gesture
from desdl_scrapy.ui.visits import Visit
from desdl_scrapy.web.browser import actions
from desdl_scrapy.web.browser.activity import Activity
from desdl_scrapy.web.browser.chromium import CHROMIUM_ARGUMENTS, find_chromium
from desdl_scrapy.web.browser.cookies import from_browser_cookies, to_browser_cookie
from desdl_scrapy.web.browser.gate import gate
from desdl_scrapy.web.session import Entries, differences

RENDER_SECONDS = 45


class Renderer:
    """The browser starts when it is first needed. The last tab stays open for the next click."""

    def __init__(self) -> None:
        self._browser: Browser | None = None
        self._tab: _Tab | None = None
        self._closing_browser = AsyncExitStack()
        self._closing_tab = AsyncExitStack()
        self._turn = asyncio.Lock()

    async def show(self, visit: Visit, page: Page, gesture: Gesture | None = None) -> Page | Fetch:
        """The page once its scripts and the gesture have had their effect, or where they lead."""
        async with self._turn:
            try:
                async with asyncio.timeout(RENDER_SECONDS):
                    if self._tab is None or self._tab.snapshot is not page:
                        self._tab = await self._open(visit, page)
                    if gesture:
                        await self._tab.perform(gesture)
                    return await self._tab.outcome()
            except (Error, TimeoutError) as error:
                await self.close()
                reason = str(error).partition("\n")[0] or f"it took over {RENDER_SECONDS} s"
                cause = f"the browser failed on this page ({reason})"
                raise PageError(visit.redact(cause)) from error

    async def close(self) -> None:
        self._browser = self._tab = None
        for closing in (self._closing_browser, self._closing_tab):
            with suppress(Exception):  # Ctrl-C reaches the browser's driver too
                await closing.aclose()

    async def _open(self, visit: Visit, page: Page) -> "_Tab":
        await self._closing_tab.aclose()
        browser = await self._launch(visit.settings.get("DESDL_CHROMIUM"))
        context = await browser.new_context(
            user_agent=visit.user_agent,
            service_workers="block",
            accept_downloads=False,
            proxy=await self._closing_tab.enter_async_context(gate(visit.addresses)),
        )
        self._closing_tab.push_async_callback(context.close)
        tab = _Tab(visit, page)
        await tab.load(context)
        return tab

    async def _launch(self, named: str | None) -> Browser:
        if self._browser is None:
            closing = self._closing_browser
            await closing.aclose()  # the driver of an attempt that found no browser
            chromium = (await closing.enter_async_context(async_playwright())).chromium
            self._browser = await chromium.launch(
                executable_path=find_chromium(chromium, named), args=CHROMIUM_ARGUMENTS
            )
            closing.push_async_callback(self._browser.close)
        return self._browser


class _Tab:
    _page: async_api.Page
    _activity: Activity

    def __init__(self, visit: Visit, document: Page) -> None:
        self.snapshot: Page | None = None
        self._visit = visit
        self._url = document.url
        self._document: Page | None = document  # what answers the first navigation
        self._departure: Fetch | None = None
        self._cookies: Entries = {}  # the browser's, when they were last given or taken

    async def load(self, context: BrowserContext) -> None:
        self._page = await context.new_page()
        self._activity = await Activity.of(self._page)
        self._page.on("dialog", lambda dialog: dialog.accept())
        await context.add_init_script(actions.PAGE_SCRIPT)
        await context.route("**", self._route)
        for key, entry in self._visit.session.entries().items():
            with suppress(Error):  # a cookie that no browser would have accepted
                await context.add_cookies([to_browser_cookie(key, entry)])
        self._cookies = from_browser_cookies(await context.cookies())
        await self._page.goto(self._url, wait_until="commit")
        await self._settle()

    async def perform(self, gesture: Gesture) -> None:
        self._departure = None
        for entry in gesture.entries:
            await actions.fill(self._page, entry)
            await self._settle()  # a choice in one menu may load the options of the next
        element = await actions.find(self._page, gesture.element)
        self._activity.forget()
        await actions.activate(element, gesture.element.likeness.tag)
        await self._settle()

    async def outcome(self) -> Page | Fetch:
        before = self._cookies
        self._cookies = from_browser_cookies(await self._page.context.cookies())
        self._visit.session.apply(differences(before, self._cookies))
        if self._departure:
            return self._departure
        self.snapshot = await actions.snapshot_of(self._page, self._page.url)
        return self.snapshot

    async def _settle(self) -> None:
        await self._activity.settle(lambda: self._departure, lambda: self._departure)

    async def _route(self, route: Route, request: Request) -> None:
        with suppress(Error):  # the tab may close at any moment
            if actions.is_for_a_page(request):
                await self._route_navigation(route, request)
                return
            try:
                body = (request.post_data_buffer or b"").decode("latin-1")
                await self._visit.check(request.url, body, *request.headers.values())
                is_read = request.resource_type not in actions.NEVER_READ
            except PageError:
                is_read = False
            await (route.fallback() if is_read else route.abort())

    async def _route_navigation(self, route: Route, request: Request) -> None:
        if document := self._document:
            self._document = None
            await actions.answer_with(route, document)
            return
        body, content_type = request.post_data_buffer or b"", request.headers.get("content-type")
        self._departure = self._departure or Fetch(request.url, request.method, body, content_type)
        await route.fulfill(status=204)  # which leaves the page as it is
