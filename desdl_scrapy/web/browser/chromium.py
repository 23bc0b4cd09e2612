"""Finds a Chromium, starts it, and starts it again if it dies."""

import asyncio
import os
import shutil
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import Any

from playwright.async_api import Browser, BrowserContext, BrowserType, async_playwright

from desdl_scrapy.errors import PageError
from desdl_scrapy.web.browser.threads import LoopThread

Launch = Callable[[], AbstractAsyncContextManager[Browser]]

CLOSING_SECONDS = 10
# The shell comes first, since it builds no window for each tab, which is half of a tab's cost.
PROGRAMS = (
    "chromium-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
)
# WebRTC would send datagrams past the proxy that guards the browser's connections. The shell and
# the full browser spell this differently.
CHROMIUM_ARGUMENTS = (
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
)

_HOW_TO_GET_ONE = (
    "install your system's chromium, or run `playwright install chromium`, "
    "or name one in DESDL_CHROMIUM"
)


def find_chromium(browser_type: BrowserType, named: str | None = None) -> str:
    """The one that is named, else one on PATH, else Playwright's own."""
    if named := named or os.getenv("DESDL_CHROMIUM"):
        if found := shutil.which(named):
            return found
        raise PageError(f"there is no browser at {named}", cure=_HOW_TO_GET_ONE)
    if found := next(filter(None, map(shutil.which, PROGRAMS)), None):
        return found
    if Path(browser_type.executable_path).exists():
        return browser_type.executable_path
    raise PageError("this page needs a browser, and none is installed", cure=_HOW_TO_GET_ONE)


def launch_options(browser_type: BrowserType, given: dict[str, Any]) -> dict[str, Any]:
    return {
        "handle_sigint": False,  # we close it ourselves, once its pages are done
        **given,
        "executable_path": find_chromium(browser_type, given.get("executable_path")),
        "args": [*given.get("args", ()), *CHROMIUM_ARGUMENTS],
    }


@asynccontextmanager
async def launch_chromium(named: str | None = None) -> AsyncIterator[Browser]:
    async with async_playwright() as playwright:
        options = launch_options(playwright.chromium, {"executable_path": named})
        yield await playwright.chromium.launch(**options)


class Chromium:
    """The browser that tabs share. Everything of Playwright's happens in its `thread`.

    `has_own_route` says that it is remote, or was given a proxy, which we must not replace.
    """

    def __init__(self, launch: Launch, *, has_own_route: bool = False) -> None:
        self.thread = LoopThread()
        self.has_own_route = has_own_route
        self._launch = launch
        self._browser: Browser | None = None
        self._running = AsyncExitStack()
        self._turn = asyncio.Lock()

    async def new_context(self, **options: Any) -> BrowserContext:
        async with self._turn:
            if self._browser:
                with suppress(Exception):  # the browser has died, or Playwright's driver has
                    return await self._browser.new_context(**options)
            await self._stop()
            self._browser = await self._running.enter_async_context(self._launch())
            self._running.push_async_callback(self._browser.close)
            return await self._browser.new_context(**options)

    async def close(self) -> None:
        await self.thread.run(self._stop())
        await self.thread.stop()

    async def _stop(self) -> None:
        self._browser = None
        with suppress(Exception):  # either may have died already, as by Ctrl-C
            await asyncio.wait_for(self._running.aclose(), CLOSING_SECONDS)
