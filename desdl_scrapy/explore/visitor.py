"""Fetches the pages of an exploration: few, slowly, and only those that it may."""

import asyncio
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

from protego import Protego

from desdl_scrapy.errors import DesdlError, PageError
from desdl_scrapy.explore.manners import is_action, is_on_site, site_of
from desdl_scrapy.explore.walls import wall_of
from desdl_scrapy.page.locators import Locators
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.tree import Element
from desdl_scrapy.page.urls import without_fragment
from desdl_scrapy.script.targets import Gesture
from desdl_scrapy.web import robots
from desdl_scrapy.web.client import FETCH_SECONDS, Client
from desdl_scrapy.web.messages import HttpRequest, HttpResponse, name_status
from desdl_scrapy.wrapper.suggest import Suggestion, suggest

if TYPE_CHECKING:
    from desdl_scrapy.web.browser.chromium import Chromium
    from desdl_scrapy.web.browser.tab import Tab

MOST_PAGES = 48
LEAST_PAUSE_SECONDS = 0.25
RENDER_SECONDS = 45

_LONGEST_OWN_PAUSE = 5  # seconds; we wait as long as the site took to answer, up to this
_REFUSALS = {401: "a login page", 403: "a block page", 429: "a block page"}
_MOST_REFUSALS = 3  # in a row; a site that has begun to refuse us is left alone


class WallError(DesdlError):
    """The site asks for a login, or refuses us."""

    def __init__(self, wall: str, url: str) -> None:
        cure = (
            "write a script that signs in, or teach the site in `desdl ui`"
            if "login" in wall
            else "ask the site's owner for access"
        )
        super().__init__(f"it answers with {wall}", at=url, cure=cure)


@dataclass
class BrowserView:
    """A page that is open in the browser, and the JSON that its scripts have asked for."""

    suggestion: Suggestion
    data: list[Page] = field(default_factory=list)


class Visitor(Client):
    """With `renders` on, pages are read as the browser shows them."""

    is_recorded = True  # so the browser's requests pass through here, and can be watched

    def __init__(
        self, url: str, settings: Mapping[str, Any], progress: Callable[[str], None]
    ) -> None:
        super().__init__(url, settings)
        self.renders = False
        self.site = ""  # the first page's, at the end of its redirects
        self.count = 0
        self.forbidden: list[str] = []
        self._progress = progress
        self._seen: dict[tuple[str, bool], Suggestion | None] = {}
        self._data: list[Page] = []
        self._next_turn = 0.0
        self._refusals = 0
        self._chromium: Chromium | None = None
        self._tab: Tab | None = None

    @property
    def seen(self) -> list[Suggestion]:
        return [each for (_, shown), each in self._seen.items() if each and shown == self.renders]

    @property
    def pages_left(self) -> int:
        return MOST_PAGES - self.count

    async def start(self) -> Suggestion:
        """The first page. Raises DesdlError if it cannot be had."""
        found = await self._read(self.first_url)
        self.site = site_of(found.page.url)
        self._seen[without_fragment(found.page.url), self.renders] = found
        return found

    async def visit(self, url: str) -> Suggestion | None:
        """None for a page that fails, that may not be fetched, or that is one too many."""
        key = without_fragment(url), self.renders
        if key not in self._seen and self.pages_left > 0:
            try:
                self._seen[key] = await self._read(url)
            except (PageError, WallError) as error:
                if self._refusals >= _MOST_REFUSALS:
                    raise
                self._progress(f"  left out: {error.cause}")
                self._seen[key] = None
        return self._seen.get(key)

    async def get(self, url: str) -> Page:
        """A page, or any other file, as it is sent. Raises PageError or WallError."""
        self.count += 1
        self._progress(f"Reading {url}")
        await asyncio.sleep(self._next_turn - time.monotonic())
        started = time.monotonic()
        response = await self.download(HttpRequest(url))
        now = time.monotonic()
        self._next_turn = now + max(self._pause(url), min(now - started, _LONGEST_OWN_PAUSE))
        wall = _REFUSALS.get(response.status)
        self._refusals = self._refusals + 1 if wall else 0
        if wall:
            raise WallError(wall_of(response.page) or wall, url)
        if not 200 <= response.status < 300:
            cause = f"cannot be fetched ({name_status(response.status)})"
            raise PageError(cause, at=url, cure="check the address")
        return response.page

    async def show(self, page: Page) -> BrowserView:
        from desdl_scrapy.web.browser.chromium import Chromium, launch_chromium
        from desdl_scrapy.web.browser.tab import Tab  # these are slow to import

        if self._tab:
            await self._tab.close()
        launch = partial(launch_chromium, self.settings.get("DESDL_CHROMIUM"))
        self._chromium = self._chromium or Chromium(launch)
        self._tab = Tab(self._chromium, self, patience=10)
        return await self._view(lambda tab: tab.show(page))

    async def click(self, page: Page, button: Element) -> BrowserView:
        """Clicks on the page that was last shown."""
        self.count += 1
        return await self._view(lambda tab: tab.perform(Gesture(Locators(page).of(button), ())))

    async def close(self) -> None:
        if self._tab:
            await self._tab.close()
        if self._chromium:
            await self._chromium.close()

    async def _view(self, act: Callable[["Tab"], Any]) -> BrowserView:
        assert self._tab
        self._data = []
        try:
            async with asyncio.timeout(RENDER_SECONDS):
                await act(self._tab)
                return BrowserView(suggest(await self._tab.snapshot()), self._data)
        except TimeoutError:
            raise PageError(f"the browser took over {RENDER_SECONDS} s on this page") from None

    async def _read(self, url: str) -> Suggestion:
        page = await self.get(url)
        if page.media_type not in ("", "text/html", "application/xhtml+xml"):
            cause = f"is not a web page, but {page.media_type}"
            raise PageError(cause, at=url, cure="give the address of a page that shows the objects")
        found = (await self.show(page)).suggestion if self.renders else suggest(page)
        if found.kind != "product" and len(found.rows) < 4 and (wall := wall_of(found.page)):
            raise WallError(wall, url)
        return found

    async def download(self, request: HttpRequest, seconds: float = FETCH_SECONDS) -> HttpResponse:
        response = await super().download(request, seconds)
        is_data = not request.is_page and response.page.media_type.endswith("json")
        if is_data and request.method == "GET":
            self._data.append(response.page)
        return response

    async def admit(self, request: HttpRequest) -> None:
        url = request.url
        if is_action(url) and url != self.first_url:
            raise PageError("it might log out or fill a basket")
        if not request.is_page:
            return
        if self.site and not is_on_site(url, self.site) and not self._is_data_host(url):
            raise PageError("it is on another site")
        if await self.is_forbidden_by_robots(url):
            if (address := robots.robots_url(url)) not in self._robots:
                await self.download(HttpRequest(address, is_page=False))  # which may say why
                raise PageError("its robots.txt cannot be read", cure="try again later")
            self.forbidden.append(url)
            raise PageError("robots.txt forbids it", cure="ask the site's owner for access")

    def _is_data_host(self, url: str) -> bool:
        """A page's own JSON may be on a host under the site's, such as api.shop.example."""
        host = site_of(url)
        return host.endswith(f".{self.site}") and any(site_of(e.url) == host for e in self._data)

    def robots_rules(self, url: str) -> str:
        return self._robots.get(robots.robots_url(url), "")

    def _pause(self, url: str) -> float:
        rules = self.robots_rules(url)
        asked = Protego.parse(rules).crawl_delay(robots.group_for(self.profile.robots_agent, rules))
        return max(float(self.settings.get("DOWNLOAD_DELAY", LEAST_PAUSE_SECONDS)), asked or 0)
