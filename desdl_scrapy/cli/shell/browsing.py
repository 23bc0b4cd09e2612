"""The shell's way from page to page, with one session, and a browser once one is needed."""

import asyncio
from collections.abc import Awaitable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from desdl_scrapy.errors import PageError
from desdl_scrapy.files import local_path
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.urls import scheme_of
from desdl_scrapy.runs.site import Site
from desdl_scrapy.script.targets import Fetch, Gesture, Target, source_headers
from desdl_scrapy.web.client import FETCH_SECONDS, Client
from desdl_scrapy.web.messages import HttpRequest, name_status
from desdl_scrapy.web.profile import Profile

if TYPE_CHECKING:
    from desdl_scrapy.web.browser.chromium import Chromium
    from desdl_scrapy.web.browser.tab import Tab

_MAX_SCRIPTED_REDIRECTS = 10


class Browsing:
    """`site` lends its headers, cookies, login and secrets."""

    page: Page

    def __init__(
        self, first_url: str, site: Site | None, settings: Mapping[str, Any], *, renders: bool
    ) -> None:
        self.status = ""  # of the page's response, unless that was a success
        self._renders = renders
        self._client = client = Client(first_url, settings)
        if site:
            client.session, client.guard.secrets = site.first_session(), site.secrets
            client.profile = Profile(settings, site.first_urls, site.access)
        self._runner = asyncio.Runner()
        self._chromium: Chromium | None = None
        self._tab: Tab | None = None
        self._is_in_tab = False

    def redact(self, data: Any) -> Any:
        return self._client.guard.secrets.redact(data)

    def open(self, url: str) -> None:
        self._runner.run(self._in_time(self._fetch(Fetch(url), {})))

    def follow(self, target: Target) -> None:
        if isinstance(target, Fetch):
            step = self._fetch(target, source_headers(self.page.url, target))
        else:
            step = self._click(target.gesture)
        self._runner.run(self._in_time(step))

    def close(self) -> None:
        with self._runner as runner:
            if self._tab and self._chromium:
                runner.run(self._tab.close())
                runner.run(self._chromium.close())

    async def _in_time(self, step: Awaitable[None]) -> None:
        try:
            await asyncio.wait_for(step, 2 * FETCH_SECONDS)
        except TimeoutError:
            raise PageError("the page does not respond in the browser") from None

    async def _fetch(self, fetch: Fetch, headers: dict[str, str]) -> None:
        if scheme_of(fetch.url) == "file":
            page, self.status = Page.read(local_path(fetch.url)), ""
        else:
            headers |= {"content-type": fetch.content_type} if fetch.content_type else {}
            request = HttpRequest(
                fetch.url, fetch.method, fetch.body, headers | dict(fetch.headers)
            )
            response = await self._client.download(request)
            page = response.page
            page.headers = response.headers
            self.status = "" if 200 <= response.status < 300 else name_status(response.status)
        self.page, self._is_in_tab = page, False
        if self._renders and "html" in (page.media_type or "html") and not page.is_xml:
            await self._look(await self._shown(), or_popup=False)

    async def _click(self, gesture: Gesture) -> None:
        tab = await self._shown()
        if not await tab.perform(gesture):
            raise PageError("that element cannot be clicked")
        await self._look(tab, or_popup=True)

    async def _shown(self) -> "Tab":
        from desdl_scrapy.web.browser.chromium import Chromium, launch_chromium
        from desdl_scrapy.web.browser.tab import Tab

        if self._tab is None:
            program = self._client.settings.get("DESDL_CHROMIUM")
            self._chromium = Chromium(partial(launch_chromium, program))
            self._tab = Tab(self._chromium, self._client)
        if not self._is_in_tab:
            await self._tab.show(self.page)
            self._is_in_tab = True
        return self._tab

    async def _look(self, tab: "Tab", *, or_popup: bool) -> None:
        """Takes the page that the tab shows, after any redirects by its scripts."""
        for hop in range(_MAX_SCRIPTED_REDIRECTS):
            if (page := await tab.follow(or_popup=or_popup and hop == 0)) is None:
                await tab.share_session()
                headers, self.page = self.page.headers, await tab.snapshot()
                self.page.headers = headers
                return
            self.page, self.status = page, ""
            await tab.show(page)
        raise PageError("its scripts redirect without end")
