"""A page that is open in the browser. All of this runs in the browser's thread."""

import asyncio
import json
from contextlib import suppress
from typing import Self

from playwright import async_api
from playwright.async_api import Error, ProxySettings

from desdl_scrapy.errors import PageError
from desdl_scrapy.page.page import Page
from desdl_scrapy.script.targets import Gesture
from desdl_scrapy.web.addresses import without_login
from desdl_scrapy.web.browser import actions
from desdl_scrapy.web.browser.activity import Activity
from desdl_scrapy.web.browser.chromium import Chromium
from desdl_scrapy.web.browser.cookies import stored_items, to_storage_state
from desdl_scrapy.web.browser.traffic import Traffic
from desdl_scrapy.web.network import Network
from desdl_scrapy.web.session import Entries, Session, differences


class Window:
    """Each has a context of its own, so that a popup is known to be its own."""

    def __init__(
        self,
        page: async_api.Page,
        traffic: Traffic,
        activity: Activity,
        session: Session,
        storage: Entries,
    ) -> None:
        self.traffic = traffic
        self._page = page
        self._activity = activity
        self._session = session
        self._storage = storage  # as it was last given or taken
        page.on("dialog", lambda dialog: dialog.accept())  # "Are you sure?"
        page.on("crash", lambda _: self.close())  # or a call to it would wait for ever

    @classmethod
    async def open(
        cls,
        chromium: Chromium,
        network: Network,
        proxy: ProxySettings | None,
        home: asyncio.AbstractEventLoop,
    ) -> Self:
        entries = network.session.entries()
        storage = {key: value for key, value in entries.items() if key[0] == "storage"}
        context = await chromium.new_context(
            user_agent=network.profile.user_agent,
            ignore_https_errors=not network.profile.verifies_certificates,
            storage_state=to_storage_state(storage),
            service_workers="block",  # their requests would not pass the guard
            accept_downloads=False,
            proxy=proxy,
        )
        try:
            kept = json.dumps(stored_items(storage, "session"))
            await context.add_init_script(f"{actions.PAGE_SCRIPT}__desdl.restore({kept});")
            page = await context.new_page()
            traffic = Traffic(page, network, home)
            await traffic.watch()
            return cls(page, traffic, await Activity.of(page), network.session, storage)
        except BaseException:
            await context.close()
            raise

    async def show(self, document: Page) -> None:
        await self._close_popups()
        await self.traffic.give_cookies()
        self.traffic.expect(document)
        # A page whose address has a login in it may not call `fetch` with a relative one.
        await self._page.goto(without_login(document.url), wait_until="commit")
        await self.settle()

    async def perform(self, gesture: Gesture, patience: float, *, if_visible: bool) -> bool:
        await self._close_popups()
        self.traffic.popup = None
        if gesture.scrolls:
            return await self._scroll(gesture.element.css, patience)
        led_by_filling = None  # as by a menu that submits its form when it changes
        for entry in gesture.entries:
            self._begin_action()
            await actions.fill(self._page, entry)
            await self.settle()  # a choice in one menu may load the options of the next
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
        await self.settle(patience)
        self.traffic.navigation = self.traffic.navigation or led_by_filling
        return True

    async def settle(self, patience: float = 0) -> None:
        traffic = self.traffic
        await self._activity.settle(lambda: traffic.navigation, lambda: traffic.popup, patience)

    async def snapshot(self) -> Page:
        page = (self._page.context.pages or [self._page])[-1]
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

    async def is_alive(self) -> bool:
        """False if its own process, the browser or Playwright's driver has died."""
        try:
            await self._page.context.cookies()
        except Exception:  # noqa: BLE001 (a dead driver raises a plain Exception)
            return False
        return True

    async def close(self) -> None:
        with suppress(Exception):  # it has died already
            await self._page.context.close()

    async def _scroll(self, css: str, patience: float) -> bool:
        """One step down. False at the end, if that has brought nothing more."""
        self._begin_action()
        before = await self._page.evaluate("css => __desdl.extent(css)", css)
        if before is None:
            raise PageError(f"the browser has no element {css} to scroll")
        await self._page.evaluate("css => __desdl.scroll(css)", css)
        await self.settle(patience)
        return bool(await self._page.evaluate("css => __desdl.extent(css)", css) != before)

    def _begin_action(self) -> None:
        """Where the page had set out for by itself is not where this action leads."""
        self.traffic.navigation = None
        self._activity.forget()

    async def _close_popups(self) -> None:
        for page in self._page.context.pages[1:]:
            await page.close()
