"""A window's requests.

The browser never loads a page by itself. Where it sets out for one, the request is taken from it
and handed to the network, so robots.txt, delays, retries and the guard hold for every page. It
fetches only what a page is made of, and only from where the guard allows.
"""

import asyncio
from contextlib import suppress
from urllib.parse import urlsplit

from playwright import async_api
from playwright.async_api import Error, Request, Route

from desdl_scrapy.errors import PageError
from desdl_scrapy.logs import logger
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.urls import check_scheme, without_fragment
from desdl_scrapy.web.addresses import origin_of
from desdl_scrapy.web.browser import actions
from desdl_scrapy.web.browser.cookies import from_browser_cookies, to_browser_cookie
from desdl_scrapy.web.browser.threads import run_on
from desdl_scrapy.web.messages import HttpRequest
from desdl_scrapy.web.network import Network
from desdl_scrapy.web.session import Entries, differences

_PASSED_ON = ("content-type", "referer", "origin", "authorization")


class Traffic:
    """`home` is the event loop on which the network's methods run."""

    def __init__(
        self, page: async_api.Page, network: Network, home: asyncio.AbstractEventLoop
    ) -> None:
        self.navigation: HttpRequest | None = None
        self.popup: HttpRequest | None = None
        self._page = page
        self._network = network
        self._home = home
        self._document: Page | None = None  # what answers the next navigation
        self._in_browser: Entries = {}  # the cookies as they were last given or taken
        self._in_jar: Entries = {}

    async def watch(self) -> None:
        await self._page.context.route("**", self._route)
        if self._network.is_offline:
            await self._page.context.route_web_socket("**", lambda socket: socket.close())

    def expect(self, document: Page) -> None:
        self._document, self.navigation, self.popup = document, None, None

    async def give_cookies(self) -> None:
        context, entries = self._page.context, self._network.session.entries()
        before, self._in_jar = self._in_jar, entries
        for key, entry in differences(before, entries).items():
            if key[0] == "cookie":
                with suppress(Error):  # a cookie that no browser would have accepted
                    await context.add_cookies([to_browser_cookie(key, entry)])
        self._in_browser = from_browser_cookies(await context.cookies())

    async def take_cookies(self) -> None:
        """Only this window's changes, since other windows and requests go on meanwhile."""
        now = from_browser_cookies(await self._page.context.cookies())
        self._network.session.apply(differences(self._in_browser, now))
        self._in_browser = now

    async def _route(self, route: Route, request: Request) -> None:
        with suppress(Exception):  # the window may close, or the driver die, at any moment
            if actions.is_for_a_page(request):
                await self._route_navigation(route, request)
            elif request.resource_type in actions.NEVER_READ:
                await route.abort()
            else:
                await self._route_part(route, request)

    async def _route_navigation(self, route: Route, request: Request) -> None:
        is_own = self._is_own(request)
        if is_own and (document := self._document):
            self._document = None
            sends_referer = self._network.profile.sends_referer
            headers = {} if sends_referer else {"referrer-policy": "no-referrer"}
            await actions.answer_with(route, document, headers)
            return
        passed = {name: value for name, value in request.headers.items() if name in _PASSED_ON}
        if passed.get("origin") == "null":  # as that policy makes it, though a site may check it
            passed["origin"] = origin_of(self._page.url)
        if is_own:
            self.navigation = _taken(request, passed, is_page=True)
        else:
            self.popup = self.popup or _taken(request, passed, is_page=True)
        await route.fulfill(status=204)  # which leaves the page as it is

    async def _route_part(self, route: Route, request: Request) -> None:
        network, headers = self._network, self._headers_for(request)
        carried = [request.url, (request.post_data_buffer or b"").decode("latin-1")]
        carried += headers.values()
        try:
            check_scheme(request.url, self._page.url)
            await run_on(self._home, network.guard.check(*carried))
        except PageError as error:
            logger.warning("A request of %s was refused: %s", self._page.url, error)
            await route.abort()
            return
        # The browser follows redirects unseen, so neither a secret nor a login travels by it.
        has_secret = network.guard.secrets.redact(carried) != carried
        profile = network.profile
        is_private = profile.authorization(request.url) or profile.site_headers(request.url)
        if network.is_recorded or has_secret or is_private:
            await self._relay(route, _taken(request, headers, is_page=False))
        else:
            await route.continue_(headers=headers)

    def _headers_for(self, request: Request) -> dict[str, str]:
        """Our headers may hold a key, so other hosts are told only the language."""
        profile, host = self._network.profile, urlsplit(request.url).hostname
        is_site = host in profile.first_hosts or host == urlsplit(self._page.url).hostname
        headers = (profile.headers if is_site else {}) | request.headers
        if language := profile.headers.get("accept-language"):
            headers["accept-language"] = language
        return headers | dict(profile.site_headers(request.url))

    async def _relay(self, route: Route, request: HttpRequest) -> None:
        await self.take_cookies()
        try:
            response = await run_on(self._home, self._network.download(request))
        except Exception as error:  # noqa: BLE001 (to the page, any failure is a network error)
            logger.info("A request of %s failed: %s", self._page.url, error)
            await route.abort()
            return
        await self.give_cookies()
        spent = ("set-cookie", "content-length", "transfer-encoding")
        headers = {name: value for name, value in response.headers.items() if name not in spent}
        await route.fulfill(status=response.status, headers=headers, body=response.page.body)

    def _is_own(self, request: Request) -> bool:
        with suppress(Error):  # a new window's first request has no frame yet
            return request.frame == self._page.main_frame
        return False


def _taken(request: Request, headers: dict[str, str], *, is_page: bool) -> HttpRequest:
    body = request.post_data_buffer or b""
    return HttpRequest(without_fragment(request.url), request.method, body, headers, is_page)
