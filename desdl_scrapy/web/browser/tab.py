"""The one driver of the browser: shows a page, performs gestures on it, and reads it back."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import AsyncExitStack
from typing import Any, TypeVar
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies

from playwright.async_api import ProxySettings

from desdl_scrapy.errors import DesdlError, PageError
from desdl_scrapy.logs import logger
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.urls import check_scheme
from desdl_scrapy.script.targets import Gesture
from desdl_scrapy.web.addresses import origin_of
from desdl_scrapy.web.browser.chromium import Chromium
from desdl_scrapy.web.browser.gate import gate
from desdl_scrapy.web.browser.window import Window
from desdl_scrapy.web.messages import HttpRequest
from desdl_scrapy.web.network import Network

T = TypeVar("T")


MAX_RESTARTS = 2  # for one step: a page may itself be what kills the browser


class Tab:
    """A tab outlives its browser. If that dies, a new window is given the same page and gestures.

    `patience` is how many seconds a click waits for an answer that it has asked for.
    """

    _document: Page

    def __init__(self, chromium: Chromium, network: Network, patience: float = 0) -> None:
        self._chromium = chromium
        self._network = network
        self._patience = patience
        self._window: Window | None = None
        self._history: list[Callable[[Window], Coroutine[Any, Any, object]]] = []
        self._closing = AsyncExitStack()

    async def show(self, document: Page) -> None:
        """Loads a page from the body that was fetched. Its address is not asked for again."""
        self._document, self._history = document, []
        await self._do(lambda window: window.show(document), is_lasting=True)

    async def perform(self, gesture: Gesture, *, if_visible: bool = False) -> bool:
        """False if nothing was clicked, as the element is disabled, or hidden and may not be."""
        return await self._do(
            lambda window: window.perform(gesture, self._patience, if_visible=if_visible),
            is_lasting=True,
        )

    async def settle(self, patience: float = 0) -> None:
        await self._do(lambda window: window.settle(patience))

    async def snapshot(self) -> Page:
        """The page as it now is or, if it has written a new window, that window."""
        return await self._do(Window.snapshot)

    async def share_session(self) -> None:
        """Gives the session the cookies and storage that the page has changed."""
        await self._do(Window.share_session)

    @property
    def is_leaving(self) -> bool:
        return self.destination(or_popup=False) is not None

    def destination(self, *, or_popup: bool) -> HttpRequest | None:
        """The request for the page that the tab, or a window that it opened, has set out for."""
        if self._window is None:
            return None
        traffic = self._window.traffic
        return traffic.navigation or (traffic.popup if or_popup else None)

    async def follow(self, *, or_popup: bool) -> Page | None:
        """Fetches the `destination`, if there is one."""
        if (request := self.destination(or_popup=or_popup)) is None:
            return None
        check_scheme(request.url, self._document.url)
        await self._do(lambda window: window.traffic.take_cookies())
        return await self._network.fetch(request)

    async def close(self) -> None:
        window, self._window = self._window, None
        async with self._closing:
            if window:
                await self._chromium.thread.run(window.close())

    async def _do(
        self, step: Callable[[Window], Coroutine[Any, Any, T]], *, is_lasting: bool = False
    ) -> T:
        run, restarts = self._chromium.thread.run, 0
        while True:
            try:
                result = await run(step(self._window or await self._open()))
            except DesdlError:
                raise
            except Exception as error:
                is_alive = self._window is not None and await run(self._window.is_alive())
                reason = str(error).partition("\n")[0]
                if is_alive or restarts == MAX_RESTARTS:
                    raise PageError(f"the browser failed ({reason})") from error
                logger.info("The browser died (%s), so the page is shown again", reason)
                restarts += 1
                await self.close()
            else:
                if is_lasting:
                    self._history.append(step)
                return result

    async def _open(self) -> Window:
        run, home = self._chromium.thread.run, asyncio.get_running_loop()
        proxy = await self._proxy()
        self._window = await run(Window.open(self._chromium, self._network, proxy, home))
        for step in self._history:
            await run(step(self._window))
        return self._window

    async def _proxy(self) -> ProxySettings | None:
        """The user's proxy, which must not be passed by, or else the gate."""
        is_own = bool(self._network.profile.access.proxies)
        if self._chromium.has_own_route and not is_own:
            return None
        if address := self._network.profile.proxy(self._document.url):
            # Chromium would find it in the environment by itself, but not its login.
            login = urlsplit(address)
            return {
                "server": origin_of(address),
                "username": unquote(login.username or ""),
                "password": unquote(login.password or ""),
                "bypass": "<-loopback>" if is_own else getproxies().get("no", ""),
            }
        if getproxies().keys() & {"all", "http", "https"}:
            return None  # it is for other addresses, which Chromium tells apart by itself
        return await self._closing.enter_async_context(gate(self._network.guard.addresses))
