"""Runs a source page's scripts, in a headless Chromium, never in the user's own browser."""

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

        With `until`, a scroll is repeated until that holds or the page ends. With no gesture, the
        page is watched until it holds, for as long as a run would wait.
        """
        async with self._turn:
            try:
                async with asyncio.timeout(RENDER_SECONDS):
                    tab = await self._tab_with(client, page)
                    if gesture:
                        while await tab.perform(gesture) and until:
                            if until(await tab.snapshot()):
                                break
                    elif until:
                        await _watch(tab, until, _patience(client))
                    await tab.share_session()
                    if destination := tab.destination(or_popup=gesture is not None):
                        return destination
                    self._shown = await tab.snapshot()
                    return self._shown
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

    async def _tab_with(self, client: PersonClient, page: Page) -> Tab:
        shown, self._shown = self._shown, None
        if self._tab is None or shown is not page:
            await self._close_tab()
            launch = partial(launch_chromium, client.settings.get("DESDL_CHROMIUM"))
            self._chromium = self._chromium or Chromium(launch)
            self._tab = Tab(self._chromium, client, _patience(client))
            await self._tab.show(page)
        return self._tab

    async def _close_tab(self) -> None:
        tab, self._tab = self._tab, None
        if tab:
            await tab.close()


def _patience(client: PersonClient) -> float:
    return min(float(client.settings.get("DESDL_BROWSER_TIMEOUT", WAIT_SECONDS)), WAIT_SECONDS)


async def _watch(tab: Tab, until: Callable[[Page], bool], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while not (tab.is_leaving or until(await tab.snapshot())):
        if time.monotonic() > deadline:
            cause = f"what is waited for did not come within {seconds:g} s"
            raise PageError(cause, cure="check the page, and the service's WAIT if it has one")
        await asyncio.sleep(0.2)
    await tab.settle()
