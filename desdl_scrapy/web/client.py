"""Fetches pages outside a crawl, for the commands and the interface, by the crawl's own rules."""

import asyncio
import os
import ssl
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from ipaddress import ip_address
from typing import Any

import aiohttp
from protego import Protego
from yarl import URL

from desdl_scrapy.errors import PageError
from desdl_scrapy.page.page import MAX_PAGE_BYTES, Page
from desdl_scrapy.page.urls import resolve, without_fragment
from desdl_scrapy.script.secrets import Secrets
from desdl_scrapy.web import robots
from desdl_scrapy.web.addresses import without_login
from desdl_scrapy.web.certificates import provide_authorities
from desdl_scrapy.web.compression import ACCEPT_ENCODING, TooLargeError, decompress
from desdl_scrapy.web.guard import Guard, PrivateAddresses, check_scheme
from desdl_scrapy.web.messages import (
    MAX_HEADER_BYTES,
    HttpRequest,
    HttpResponse,
    name_status,
    read_headers,
)
from desdl_scrapy.web.profile import Profile, is_on
from desdl_scrapy.web.redirects import EndlessRedirectsError, Redirect, RedirectRules, is_redirect
from desdl_scrapy.web.session import Session

FETCH_SECONDS = 60
ROBOTS_SECONDS = 5


def fetch_page(url: str) -> Page:
    """One page, with a session of its own."""
    url = resolve(url) or url
    return asyncio.run(Client(url, {}).fetch(HttpRequest(url)))


class Client:
    """A walk through a site from a first address. It neither waits between pages nor retries."""

    is_recorded = False

    def __init__(self, first_url: str, settings: Mapping[str, Any]) -> None:
        self.first_url = first_url
        self.settings = settings
        self.session = Session()
        self.profile = Profile(settings, [first_url])
        allowed = is_on(settings, "DESDL_ALLOW_PRIVATE_ADDRESSES")
        addresses = PrivateAddresses([first_url], _resolve, allowed=allowed)
        self.guard = Guard(Secrets([], {}, []), addresses)
        self._redirects = RedirectRules(settings)
        self._robots: dict[str, str] = {}  # each file's rules, by its address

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
        try:
            async with asyncio.timeout(seconds):
                while True:
                    response = await self._exchange(request)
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
        except (aiohttp.ClientError, OSError, ValueError) as error:
            is_late = isinstance(error, TimeoutError)
            reason = f"it took over {seconds:g} s" if is_late else self.redact(_reason_of(error))
            cause, at = f"cannot be fetched ({reason})", self.redact(request.url)
            raise PageError(cause, at=at, cure="check the address") from error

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

    async def _exchange(self, request: HttpRequest) -> HttpResponse:
        url = without_fragment(request.url)
        check_scheme(url)
        headers = self._headers(request)
        await self.guard.check(url, request.body.decode("latin-1"), *headers.values())
        if cookies := self.session.cookie_header(url):
            headers["cookie"] = cookies.decode(errors="replace")
        async with (
            aiohttp.ClientSession() as http,
            http.request(
                request.method,
                URL(without_login(url), encoded=True),  # respelling it would break a signed address
                headers=headers,
                data=request.body or None,
                proxy=self.profile.proxy(url),
                ssl=_tls_context() if self.profile.verifies_certificates else False,
                allow_redirects=False,
                auto_decompress=False,
                max_field_size=MAX_HEADER_BYTES,
            ) as answer,
        ):
            lines = answer.raw_headers
            cookie_lines = [value for name, value in lines if name.lower() == b"set-cookie"]
            self.session.accept_cookies(url, cookie_lines)
            headers = read_headers(lines)
            # A redirect's body is of no use, and might have no end.
            body = b"" if is_redirect(answer.status, headers) else await _body_of(answer)
        body = decompress(body, headers.pop("content-encoding", ""), MAX_PAGE_BYTES)
        page = Page(body, url, headers.get("content-type", ""))
        return HttpResponse(answer.status, headers, page)

    def _headers(self, request: HttpRequest) -> dict[str, str]:
        profile, own = self.profile, dict(request.headers)
        if not (profile.sends_referer and self.guard.may_tell(request.url, own.get("referer", ""))):
            own.pop("referer", None)
        headers = {"user-agent": profile.user_agent, "accept-encoding": ACCEPT_ENCODING}
        if authorization := profile.authorization(request.url):
            headers["authorization"] = authorization
        return headers | profile.headers | own


def _following(request: HttpRequest, redirect: Redirect) -> HttpRequest:
    headers = dict(header for header in request.headers.items() if redirect.keeps_header(*header))
    request = replace(request, url=redirect.url, headers=headers)
    return replace(request, method="GET", body=b"") if redirect.becomes_get else request


async def _body_of(answer: aiohttp.ClientResponse) -> bytes:
    body = bytearray()
    async for piece in answer.content.iter_any():
        body += piece
        if len(body) > MAX_PAGE_BYTES:
            raise TooLargeError
    return bytes(body)


async def _resolve(host: str) -> str | None:
    """A private address if the name has one, since a request tries them all."""
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, None)
    except (OSError, ValueError):
        return None  # the request reports it, or a proxy knows better
    addresses = (ip_address(each[4][0]) for each in found)
    return str(min(addresses, key=lambda each: (each.is_global, each.version)))


@cache
def _tls_context() -> ssl.SSLContext:
    provide_authorities()
    return ssl.create_default_context()


def _reason_of(error: Exception) -> str:
    match error:
        case aiohttp.ClientConnectorCertificateError():
            return "its certificate cannot be verified"
        case aiohttp.ClientConnectorDNSError():
            return "its host cannot be found"
        case aiohttp.ClientPayloadError():
            return "the connection broke before it had all arrived"
        case aiohttp.ClientResponseError():
            return error.message[:200]
        case OSError(errno=int(number)) if not isinstance(error, aiohttp.ClientSSLError):
            return os.strerror(number)
    return str(error)
