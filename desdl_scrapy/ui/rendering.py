"""Runs a source page's scripts, in a Chromium of their own, far from the interface."""

import asyncio
import time
from collections.abc import Callable
from functools import partial

from desdl_scrapy.errors import PageError
from desdl_scrapy.page.page import Page
from desdl_scrapy.script.targets import Gesture
from desdl_scrapy.ui.client import PersonClient
from desdl_scrapy.web.browser.chromium import Chromium, launch_chromium
from desdl_scrapy.web.browser.tab import Tab
from desdl_scrapy.web.messages import HttpRequest

RENDER_SECONDS = 45
WAIT_SECONDS = 30


class Renderer:
    """The browser starts when it is first needed. The last tab stays open for the next click."""

    def __init__(self) -> None:
        self._chromium: Chromium | None = None
        self._tab: Tab | None = None
        self._shown: Page | None = None  # what the tab now looks like
        self._turn = asyncio.Lock()

    async def show(
        self,
        client: PersonClient,
        page: Page,
        gesture: Gesture | None = None,
        until: Callable[[Page], bool] | None = None,
    ) -> Page | HttpRequest:
        """The page once its scripts and the gesture have had their effect, or where they lead.

        With `until`, the page is watched until that holds, for as long as a run would wait.
        """
        async with self._turn:
            try:
                async with asyncio.timeout(RENDER_SECONDS):
                    outcome = await self._show(client, page, gesture)
                    return await self._watch(client, until) if until and self._shown else outcome
            except TimeoutError:
                await self.close()
                raise PageError(f"the browser took over {RENDER_SECONDS} s on this page") from None
            except PageError as error:
                error.cause = client.redact(error.cause)
                raise

    async def close(self) -> None:
        await self._close_tab()
        chromium, self._chromium = self._chromium, None
        if chromium:
            await chromium.close()

    async def _show(
        self, client: PersonClient, page: Page, gesture: Gesture | None
    ) -> Page | HttpRequest:
        shown, self._shown = self._shown, None
        if self._tab is None or shown is not page:
            await self._close_tab()
            launch = partial(launch_chromium, client.settings.get("DESDL_CHROMIUM"))
            self._chromium = self._chromium or Chromium(launch)
            self._tab = Tab(self._chromium, client)
            await self._tab.show(page)
        if gesture:
            await self._tab.perform(gesture)
        await self._tab.share_session()
        if destination := self._tab.destination(or_popup=gesture is not None):
            return destination
        self._shown = await self._tab.snapshot()
        return self._shown

    async def _watch(self, client: PersonClient, until: Callable[[Page], bool]) -> Page:
        assert self._tab
        seconds = float(client.settings.get("DESDL_BROWSER_TIMEOUT", WAIT_SECONDS))
        deadline = time.monotonic() + min(seconds, WAIT_SECONDS)
        while not until(await self._tab.snapshot()):
            if time.monotonic() > deadline:
                raise PageError("what is waited for did not come", cure="check the page and WAIT")
            await asyncio.sleep(0.2)
        await self._tab.settle()
        await self._tab.share_session()
        self._shown = await self._tab.snapshot()
        return self._shown

    async def _close_tab(self) -> None:
        tab, self._tab = self._tab, None
        if tab:
            await tab.close()
