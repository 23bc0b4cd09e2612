"""Whether a page is still at work: its requests, its timers, and where it has set out for.

Playwright tells of a request only once it has reached the network, which on a busy machine is
after the page has come to look idle. So this listens to the page's own process, whose news
arrives in order with its answers.
"""

import asyncio
import time
from collections.abc import Callable
from typing import Any, Self

from playwright.async_api import CDPSession, Page

from desdl_scrapy.page.urls import scheme_of

POLL_SECONDS = 0.03
QUIET_SECONDS = 0.15
# A page that keeps changing with no request under way is animated, not loading.
RESTLESS_SECONDS = 1.5
MAX_SETTLE_SECONDS = 10
BLANK_WINDOW_SECONDS = 2  # for a script to write in it, or to send it somewhere

_AWAITED_TYPES = ("XHR", "Fetch", "Script", "Stylesheet")
_PAGE_SCHEMES = ("http", "https", "file")


class Activity:
    def __init__(self, session: CDPSession, frame: str) -> None:
        self._session = session
        self._frame = frame
        self._requests: dict[str, float] = {}  # when each that is under way began
        self._last_news = 0.0
        self._is_leaving = False
        self._window_due = 0.0

    @classmethod
    async def of(cls, page: Page) -> Self:
        session = await page.context.new_cdp_session(page)
        activity = cls(
            session, (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        )
        session.on("Network.requestWillBeSent", activity._request_began)
        session.on("Network.responseReceived", activity._answer_began)
        session.on("Network.loadingFinished", activity._request_ended)
        session.on("Network.loadingFailed", activity._request_ended)
        session.on("Page.frameRequestedNavigation", activity._set_out)
        session.on("Page.frameNavigated", activity._arrived)
        session.on("Page.windowOpen", activity._opened_window)
        await asyncio.gather(session.send("Page.enable"), session.send("Network.enable"))
        return activity

    def forget(self) -> None:
        """What is under way before a new page or a click has had its time: a long poll, say."""
        self._requests.clear()
        self._is_leaving, self._window_due = False, 0.0

    async def settle(
        self, has_left: Callable[[], object], has_popup: Callable[[], object], patience: float = 0
    ) -> None:
        """Until the page leaves, or its requests, timers and changes have ceased.

        A page that is never idle is given up on. But a slow answer to one of its first requests
        is awaited for as long as `patience`.
        """
        started = last_work = time.monotonic()
        deadline = started + MAX_SETTLE_SECONDS
        while not has_left() and time.monotonic() < deadline:
            await asyncio.sleep(POLL_SECONDS)
            asked = time.monotonic()
            state = await self._state()
            awaits_window = asked < self._window_due and not has_popup()
            if state.get("isBusy") or self._requests or self._is_leaving or awaits_window:
                last_work = time.monotonic()
            if any(began < started + MAX_SETTLE_SECONDS / 2 for began in self._requests.values()):
                deadline = max(deadline, min(last_work + MAX_SETTLE_SECONDS, started + patience))
            idle = asked - max(last_work, self._last_news)
            if (
                idle > RESTLESS_SECONDS
                or min(idle, state.get("quietSeconds", idle)) > QUIET_SECONDS
            ):
                return

    async def _state(self) -> dict[str, Any]:
        question = {"expression": "window.__desdl?.activity()", "returnByValue": True}
        return (await self._session.send("Runtime.evaluate", question))["result"].get("value") or {}

    def _request_began(self, event: dict[str, Any]) -> None:
        # A worker's script has no loader, and its end is told to the worker alone.
        if event.get("type") in _AWAITED_TYPES and event["loaderId"]:
            self._requests.setdefault(event["requestId"], time.monotonic())

    def _answer_began(self, event: dict[str, Any]) -> None:
        """A fetch whose body nobody reads never ends. The page's script counts those being read."""
        if event["type"] == "Fetch":
            self._request_ended(event)

    def _request_ended(self, event: dict[str, Any]) -> None:
        if self._requests.pop(event["requestId"], None):
            self._last_news = time.monotonic()

    def _set_out(self, event: dict[str, Any]) -> None:
        if event["disposition"] == "currentTab" and event["frameId"] == self._frame:
            self._is_leaving |= scheme_of(event["url"]) in _PAGE_SCHEMES

    def _arrived(self, event: dict[str, Any]) -> None:
        if event["frame"]["id"] == self._frame:
            self.forget()

    def _opened_window(self, event: dict[str, Any]) -> None:
        is_blank = scheme_of(event["url"]) not in _PAGE_SCHEMES
        seconds = BLANK_WINDOW_SECONDS if is_blank else MAX_SETTLE_SECONDS
        self._window_due = time.monotonic() + seconds
