"""Runs a source page's scripts, in a Chromium of their own, far from the interface.

As in a crawl, the browser loads no page by itself: where it sets out for one, the request is
handed back to the visit.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import asdict
from importlib.resources import files
from typing import TYPE_CHECKING

from playwright import async_api
from playwright.async_api import Browser, Error, Request, Route, async_playwright

from desdl_scrapy.crawl.browser.activity import Activity
from desdl_scrapy.crawl.browser.chromium import find_chromium
from desdl_scrapy.crawl.browser.cookies import from_browser_cookies, to_browser_cookie
from desdl_scrapy.crawl.browser.traffic import is_in_frame
from desdl_scrapy.errors import PageError
from desdl_scrapy.page.page import Page
from desdl_scrapy.script.targets import Fetch, Gesture

if TYPE_CHECKING:
    from desdl_scrapy.ui.visits import Visit

RENDER_SECONDS = 45

_PAGE_SCRIPT = files("desdl_scrapy.crawl.browser").joinpath("page_script.js")
_ACTIVATE = """it => it instanceof HTMLFormElement
    ? HTMLFormElement.prototype.requestSubmit.call(it) : it.click()"""


class Renderer:
    """The browser starts when it is first needed. The last tab stays open for the next click."""

    def __init__(self) -> None:
        self._closing = AsyncExitStack()
        self._browser: Browser | None = None
        self._tab: _Tab | None = None
        self._turn = asyncio.Lock()

    async def render(self, visit: "Visit", page: Page) -> Page | Fetch:
        async with self._showing(visit, page) as tab:
            return await tab.outcome()

    async def click(self, visit: "Visit", page: Page, gesture: Gesture) -> Page | Fetch:
        async with self._showing(visit, page) as tab:
            await tab.perform(gesture)
            return await tab.outcome()

    async def close(self) -> None:
        self._browser = self._tab = None
        with suppress(Exception):  # Ctrl-C reaches the browser's driver too
            await self._closing.aclose()

    @asynccontextmanager
    async def _showing(self, visit: "Visit", page: Page) -> AsyncIterator["_Tab"]:
        try:
            async with self._turn, asyncio.timeout(RENDER_SECONDS):
                if self._tab is None or self._tab.snapshot is not page:
                    if self._tab:
                        await self._tab.page.context.close()
                    context = await (await self._launch()).new_context(
                        user_agent=visit.user_agent, service_workers="block", accept_downloads=False
                    )
                    self._tab = _Tab(visit, await context.new_page(), page)
                    await self._tab.load()
                yield self._tab
        except (Error, TimeoutError) as error:
            await self.close()
            reason = str(error).partition("\n")[0] or f"it took over {RENDER_SECONDS} s"
            raise PageError(visit.redact(f"the browser failed on this page ({reason})")) from error

    async def _launch(self) -> Browser:
        if self._browser is None:
            await self._closing.aclose()  # the driver of an attempt that found no browser
            chromium = (await self._closing.enter_async_context(async_playwright())).chromium
            self._browser = await chromium.launch(executable_path=find_chromium(chromium))
            self._closing.push_async_callback(self._browser.close)
        return self._browser


class _Tab:
    def __init__(self, visit: "Visit", page: async_api.Page, document: Page) -> None:
        self.page = page
        self.snapshot: Page | None = None
        self._visit = visit
        self._document: Page | None = document
        self._departure: Fetch | None = None

    async def load(self) -> None:
        assert self._document is not None
        context = self.page.context
        self._activity = await Activity.of(self.page)
        self.page.on("dialog", lambda dialog: dialog.accept())
        await context.add_init_script(_PAGE_SCRIPT.read_text(encoding="utf-8"))
        await context.route("**", self._route)
        for key, entry in self._visit.session.entries().items():
            with suppress(Error):  # a cookie that no browser would have accepted
                await context.add_cookies([to_browser_cookie(key, entry)])
        await self.page.goto(self._document.url, wait_until="commit")
        await self._settle()

    async def perform(self, gesture: Gesture) -> None:
        self._departure = None
        for entry in gesture.entries:
            await self.page.evaluate("entry => __desdl.fill(entry)", asdict(entry))
        found = await self.page.evaluate_handle("it => __desdl.find(it)", asdict(gesture.element))
        if found.as_element() is None:
            raise PageError("the browser has no such element to click", cure="point at another")
        self._activity.forget()
        await found.evaluate("it => __desdl.touch(it)")
        await found.evaluate(_ACTIVATE)
        await self._settle()

    async def outcome(self) -> Page | Fetch:
        self._visit.session.apply(from_browser_cookies(await self.page.context.cookies()))
        if self._departure:
            return self._departure
        charset = await self.page.evaluate("document.characterSet")
        text = await self.page.content()
        self.snapshot = Page(text, self.page.url, f"text/html; charset={charset}")
        return self.snapshot

    async def _settle(self) -> None:
        await self._activity.settle(lambda: self._departure, lambda: self._departure)

    async def _route(self, route: Route, request: Request) -> None:
        with suppress(Error):  # the tab may close at any moment
            if request.is_navigation_request() and not is_in_frame(request):
                await self._route_navigation(route, request)
                return
            try:
                body = (request.post_data_buffer or b"").decode("latin-1")
                await self._visit.check(request.url, body)
                is_read = request.resource_type not in ("image", "media", "font")
            except PageError:
                is_read = False
            await (route.fallback() if is_read else route.abort())

    async def _route_navigation(self, route: Route, request: Request) -> None:
        if document := self._document:
            self._document = None
            markup = document.body.encode() if isinstance(document.body, str) else document.body
            charset = "utf-8" if isinstance(document.body, str) else document.charset
            await route.fulfill(body=markup, content_type=f"text/html; charset={charset}")
            return
        body, content_type = request.post_data_buffer or b"", request.headers.get("content-type")
        self._departure = self._departure or Fetch(request.url, request.method, body, content_type)
        await route.fulfill(status=204)  # which leaves the page as it is
