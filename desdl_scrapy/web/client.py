"""Fetches pages outside a crawl, for the commands and the interface, by the crawl's own rules."""

import asyncio
import time
from collections.abc import Mapping
from dataclasses import replace
from ipaddress import ip_address
from typing import Any

from protego import Protego

from desdl_scrapy.errors import PageError
from desdl_scrapy.page.page import MAX_PAGE_BYTES, Page
from desdl_scrapy.page.urls import check_scheme, resolve, without_fragment
from desdl_scrapy.script.secrets import Secrets
from desdl_scrapy.web import robots
from desdl_scrapy.web.addresses import without_login
from desdl_scrapy.web.compression import ACCEPT_ENCODING, decompress
from desdl_scrapy.web.exchange import exchange
from desdl_scrapy.web.guard import Guard, PrivateAddresses
from desdl_scrapy.web.messages import HttpRequest, HttpResponse, name_status, read_headers
from desdl_scrapy.web.profile import Profile, is_on
from desdl_scrapy.web.redirects import EndlessRedirectsError, Redirect, RedirectRules
from desdl_scrapy.web.session import Session

FETCH_SECONDS = 60
ROBOTS_SECONDS = 5


def fetch_page(url: str) -> Page:
    """One page, with a session of its own."""
    url = resolve(url) or url
    return asyncio.run(Client(url, {}).fetch(HttpRequest(url)))


class Client:
    """A walk through a site from a first address. It neither waits between pages nor retries."""

    is_recorded = is_offline = False

    def __init__(self, first_url: str, settings: Mapping[str, Any]) -> None:
        self.first_url = first_url
        self.session = Session()
        allowed = is_on(settings, "DESDL_ALLOW_PRIVATE_ADDRESSES")
        addresses = PrivateAddresses([first_url], _resolve, allowed=allowed)
        self.guard = Guard(Secrets([], {}, []), addresses)
        self._robots: dict[str, str] = {}  # each file's rules, by its address
        self.configure(settings, Profile(settings, [first_url]))

    def configure(self, settings: Mapping[str, Any], profile: Profile) -> None:
        """The session stays."""
        self.settings, self.profile = settings, profile
        self._redirects = RedirectRules(settings)

    def redact(self, text: str) -> str:
        return str(self.guard.secrets.redact(text))

    async def fetch(self, request: HttpRequest) -> Page:
        response = await self.download(request)
        if not 200 <= response.status < 300:
            cause = f"cannot be fetched ({name_status(response.status)})"
            raise PageError(cause, at=self.redact(response.page.url), cure="check the address")
        return response.page

    async def download(self, request: HttpRequest, seconds: float = FETCH_SECONDS) -> HttpResponse:
        earlier: list[str] = []
        deadline = time.monotonic() + seconds
        try:
            async with asyncio.timeout(seconds):
                while True:
                    await self.admit(request)
                    response = await self._send(request, deadline)
                    redirect = self._redirects.next_step(
                        request.method, response, earlier, is_page=request.is_page
                    )
                    if redirect is None:
                        return response
                    earlier.append(request.url)
                    request = _following(request, redirect)
                    await asyncio.sleep(redirect.wait_seconds)
        except PageError as error:
            error.cause, error.at = self.redact(error.cause), self.redact(request.url)
            raise
        except TimeoutError:
            cause = f"cannot be fetched (it took over {seconds:g} s)"
            raise PageError(cause, at=self.redact(request.url)) from None

    async def admit(self, request: HttpRequest) -> None:
        """A subclass raises PageError here to refuse a request, or a step of its redirects."""

    async def is_forbidden_by_robots(self, url: str) -> bool:
        """Whether a run would leave this address alone."""
        if not is_on(self.settings, "ROBOTSTXT_OBEY"):
            return False
        if (address := robots.robots_url(url)) not in self._robots:
            try:
                response = await self.download(HttpRequest(address, is_page=False), ROBOTS_SECONDS)
                assert isinstance(response.page.body, bytes)
                self._robots[address] = robots.read_rules(response.status, response.page.body)
            except EndlessRedirectsError:
                self._robots[address] = ""
            except PageError:
                return True
        rules = self._robots[address]
        return not Protego.parse(rules).can_fetch(
            url, robots.group_for(self.profile.robots_agent, rules)
        )

    async def _send(self, request: HttpRequest, deadline: float) -> HttpResponse:
        url = without_fragment(request.url)
        check_scheme(url)
        headers = self._headers(request)
        await self.guard.check(url, request.body.decode("latin-1"), *headers.values())
        if cookies := self.session.cookie_header(url):
            headers["cookie"] = cookies.decode("latin-1")
        sent = replace(request, url=without_login(url), headers=headers)
        proxy, verifies = self.profile.proxy(url), self.profile.verifies_certificates
        answer = await asyncio.to_thread(exchange, sent, proxy, deadline, verifies=verifies)
        lines = answer.header_lines
        self.session.accept_cookies(url, [v for name, v in lines if name.lower() == b"set-cookie"])
        headers = read_headers(lines)
        body = decompress(answer.body, headers.pop("content-encoding", ""), MAX_PAGE_BYTES)
        page = Page(body, url, headers.get("content-type", ""))
        return HttpResponse(answer.status, headers, page)

    def _headers(self, request: HttpRequest) -> dict[str, str]:
        profile, own = self.profile, dict(request.headers)
        if not (profile.sends_referer and self.guard.may_tell(request.url, own.get("referer", ""))):
            own.pop("referer", None)
        headers = {"user-agent": profile.user_agent, "accept-encoding": ACCEPT_ENCODING}
        if authorization := profile.authorization(request.url):
            headers["authorization"] = authorization
        return headers | profile.headers | dict(profile.site_headers(request.url)) | own


def _following(request: HttpRequest, redirect: Redirect) -> HttpRequest:
    headers = dict(header for header in request.headers.items() if redirect.keeps_header(*header))
    request = replace(request, url=redirect.url, headers=headers)
    return replace(request, method="GET", body=b"") if redirect.becomes_get else request


async def _resolve(host: str) -> str | None:
    """A private address if the name has one, since a request tries them all."""
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, None)
    except (OSError, ValueError):
        return None  # the request reports it, or a proxy knows better
    addresses = (ip_address(each[4][0]) for each in found)
    return str(min(addresses, key=lambda each: (each.is_global, each.version)))
