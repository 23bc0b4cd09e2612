"""Fetches the pages of an exploration: few, slowly, and only those that it may."""

import asyncio
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from protego import Protego

from desdl_scrapy.errors import DesdlError, PageError
from desdl_scrapy.explore.actions import is_action
from desdl_scrapy.explore.addresses import host_of, is_on_host
from desdl_scrapy.explore.viewer import Viewer
from desdl_scrapy.explore.walls import wall_of
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.urls import without_fragment
from desdl_scrapy.web import robots
from desdl_scrapy.web.client import FETCH_SECONDS, Client
from desdl_scrapy.web.messages import HttpRequest, HttpResponse, name_status
from desdl_scrapy.web.session import Session
from desdl_scrapy.wrapper.suggest import Suggestion, suggest

PAGES_ALLOWED_IN_BROWSER = 26

_PAGES_ALLOWED = 40
_LEAST_PAUSE_SECONDS = 0.25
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


class DeadEndError(PageError):
    """A link leads nowhere, or where a run must not go."""


class Visitor(Client):
    """With `renders` on, pages are read as the browser shows them."""

    is_recorded = True  # so the browser's requests pass through here, and can be watched

    def __init__(
        self, url: str, settings: Mapping[str, Any], progress: Callable[[str], None]
    ) -> None:
        super().__init__(url, settings)
        self.viewer = Viewer(self)
        self.renders = False
        self.host = ""  # the first page's, at the end of its redirects
        self.pages_left = _PAGES_ALLOWED
        self.failures: dict[str, DesdlError] = {}
        self.forbidden: list[str] = []
        self._progress = progress
        self._sent: dict[str, Page] = {}  # as the server sent each
        self._seen: dict[tuple[str, bool], Suggestion] = {}  # by address, and whether rendered
        self._next_turn = 0.0
        self._refusals = 0

    @property
    def seen(self) -> list[Suggestion]:
        return [each for (_, shown), each in self._seen.items() if shown == self.renders]

    @property
    def dead(self) -> list[str]:
        """The addresses that would fail in a run too."""
        failures = self.failures.items()
        return [url for url, error in failures if isinstance(error, DeadEndError | WallError)]

    async def start(self) -> Suggestion:
        """The first page. Raises DesdlError if it cannot be had."""
        found = await self._read(without_fragment(self.first_url), renders=self.renders)
        self.host = host_of(found.page.url)
        return found

    async def visit(self, url: str, *, renders: bool | None = None) -> Suggestion | None:
        """None for a page that fails, or that may not be fetched."""
        if (url := without_fragment(url)) in self.failures:
            return None
        try:
            return await self._read(url, renders=self.renders if renders is None else renders)
        except (PageError, WallError) as error:
            if self._refusals >= _MOST_REFUSALS:
                raise
            self._progress(f"  left out: {error.cause}")
            self.failures[url] = error
            return None

    def as_sent(self, page: Page) -> Page:
        """A page that was read, as it was before a browser ran its scripts."""
        return self._sent.get(without_fragment(page.url), page)

    async def get(self, url: str) -> Page:
        """A page, or any other file, as it is sent. Raises PageError or WallError."""
        return (await self.send(HttpRequest(url))).page

    async def send(self, request: HttpRequest) -> HttpResponse:
        url = request.url
        self._progress(f"Reading {url}")
        await asyncio.sleep(self._next_turn - time.monotonic())
        started = time.monotonic()
        response = await self.download(request)
        now = time.monotonic()
        self._next_turn = now + max(self._pause(url), min(now - started, _LONGEST_OWN_PAUSE))
        if 200 <= response.status < 300:
            self._refusals = 0
            return response
        wall = wall_of(response.page) or _REFUSALS.get(response.status)
        self._refusals = self._refusals + 1 if wall == "a block page" else 0
        if wall:
            raise WallError(wall, url)
        error = DeadEndError if response.status in (404, 410) else PageError
        cause = f"cannot be fetched ({name_status(response.status)})"
        raise error(cause, at=url, cure="check the address")

    @contextmanager
    def as_newcomer(self) -> Iterator[None]:
        """For a while, requests start with no cookies, as a run does."""
        own, self.session = self.session, Session()
        try:
            yield
        finally:
            self.session = own

    async def _read(self, url: str, *, renders: bool) -> Suggestion:
        if found := self._seen.get((url, renders)):
            return found
        self.pages_left -= 1
        if (page := self._sent.get(url)) is None:
            page = self._sent[url] = await self.get(url)
            self._sent.setdefault(without_fragment(page.url), page)
        if page.is_json:
            cure = "write its script as in docs/recipes.md, or give the page that shows this data"
            raise PageError("answers with JSON, and not with a web page", at=url, cure=cure)
        if page.media_type not in ("", "text/html", "application/xhtml+xml"):
            cause = f"is not a web page, but {page.media_type}"
            raise PageError(cause, at=url, cure="give the address of a page that shows the objects")
        if renders:
            self._progress(f"Showing {url}")
        found = (await self.viewer.show(page)).suggestion if renders else suggest(page)
        if found.kind != "product" and len(found.rows) < 4 and (wall := wall_of(found.page)):
            raise WallError(wall, url)
        found = self._seen.setdefault((without_fragment(page.url), renders), found)
        return self._seen.setdefault((url, renders), found)

    async def download(self, request: HttpRequest, seconds: float = FETCH_SECONDS) -> HttpResponse:
        response = await super().download(request, seconds)
        if not request.is_page:
            self.viewer.note(request, response)
        return response

    async def admit(self, request: HttpRequest) -> None:
        url = request.url
        if is_action(url) and url != self.first_url:
            raise DeadEndError("it might log out or fill a basket")
        if not request.is_page:
            return
        if self.host and not is_on_host(url, self.host) and not self._is_data_host(url):
            raise DeadEndError("it is on another site")
        if await self.is_forbidden_by_robots(url):
            if (address := robots.robots_url(url)) not in self._robots:
                await self.download(HttpRequest(address, is_page=False))  # its error says why
                raise PageError("its robots.txt cannot be read", cure="try again later")
            self.forbidden.append(url)
            raise PageError("robots.txt forbids it", cure="ask the site's owner for access")

    def _is_data_host(self, url: str) -> bool:
        """A page's own JSON may be on a host under the site's, such as api.shop.example."""
        host = host_of(url)
        return host.endswith(f".{self.host}") and host in self.viewer.data_hosts

    def robots_file(self, url: str) -> Page:
        """The rules for an address. They are empty if there are none, or if they are not obeyed."""
        address = robots.robots_url(url)
        return Page(self._robots.get(address, ""), address, "text/plain")

    def _pause(self, url: str) -> float:
        rules = self.robots_file(url).text
        asked = Protego.parse(rules).crawl_delay(robots.group_for(self.profile.robots_agent, rules))
        return max(float(self.settings.get("DOWNLOAD_DELAY", _LEAST_PAUSE_SECONDS)), asked or 0)
