"""Shows pages in the browser, and watches what their scripts ask for."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from desdl_scrapy.errors import PageError
from desdl_scrapy.explore.addresses import host_of
from desdl_scrapy.page.locators import Locators
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.tree import Element, visible_text
from desdl_scrapy.script.targets import Gesture
from desdl_scrapy.web.client import Client
from desdl_scrapy.web.messages import HttpRequest, HttpResponse
from desdl_scrapy.wrapper.suggest import Suggestion, suggest

if TYPE_CHECKING:
    from desdl_scrapy.web.browser.chromium import Chromium
    from desdl_scrapy.web.browser.tab import Tab

_RENDER_SECONDS = 45

_MOST_SCROLLS = 15  # each is under a window's height


class Exchange(NamedTuple):
    request: HttpRequest
    response: HttpResponse


class View(NamedTuple):
    """A page that is open in the browser, and the JSON that its scripts have just asked for."""

    suggestion: Suggestion
    exchanges: list[Exchange]


class Viewer:
    """`scripts` has the text of each script file that a page has loaded, by its address."""

    def __init__(self, client: Client) -> None:
        self.scripts: dict[str, str] = {}
        self.data_hosts: set[str] = set()
        self._client = client
        self._exchanges: list[Exchange] = []
        self._chromium: Chromium | None = None
        self._tab: Tab | None = None

    async def show(self, page: Page) -> View:
        from desdl_scrapy.web.browser.chromium import Chromium, launch_chromium
        from desdl_scrapy.web.browser.tab import Tab  # these are slow to import

        if self._tab:
            await self._tab.close()
        launch = partial(launch_chromium, self._client.settings.get("DESDL_CHROMIUM"))
        self._chromium = self._chromium or Chromium(launch)
        self._tab = Tab(self._chromium, self._client, patience=10)
        return await self._view(lambda tab: tab.show(page))

    async def click(self, page: Page, button: Element) -> View:
        """Clicks on the page that was last shown."""
        return await self._view(lambda tab: tab.perform(Gesture(Locators(page).of(button), ())))

    async def scroll(self, page: Page, element: Element) -> View:
        """Scrolls the page that was last shown until it shows something new, or to its end."""
        gesture = Gesture(Locators(page).of(element), (), scrolls=True)
        before = visible_text(page.document)

        async def steps(tab: "Tab") -> None:
            for _ in range(_MOST_SCROLLS):
                has_moved = await tab.perform(gesture)
                if not has_moved or visible_text((await tab.snapshot()).document) != before:
                    break

        return await self._view(steps)

    def note(self, request: HttpRequest, response: HttpResponse) -> None:
        """Is told of each request for a part of a page."""
        page = response.page
        if not page.is_readable:
            return
        if "script" in page.media_type:
            self.scripts[page.url] = page.text
        elif page.is_json and response.status == 200:
            self._exchanges.append(Exchange(request, response))
            self.data_hosts.add(host_of(page.url))

    async def close(self) -> None:
        if self._tab:
            await self._tab.close()
        if self._chromium:
            await self._chromium.close()

    async def _view(self, act: Callable[["Tab"], Awaitable[object]]) -> View:
        assert self._tab
        self._exchanges = []
        try:
            async with asyncio.timeout(_RENDER_SECONDS):
                await act(self._tab)
                return View(suggest(await self._tab.snapshot()), list(self._exchanges))
        except TimeoutError:
            raise PageError(f"the browser took over {_RENDER_SECONDS} s on this page") from None
