"""A visit's pages over HTTP, asked for and followed as a run would."""

import asyncio
import string
import time
from urllib.parse import quote, urljoin

import requests
import urllib3
from anyio import to_thread
from protego import Protego
from scrapy.settings.default_settings import (
    DEFAULT_REQUEST_HEADERS,
    METAREFRESH_MAXDELAY,
    REDIRECT_MAX_TIMES,
)

from desdl_scrapy.errors import PageError
from desdl_scrapy.page.fetching import body_of, reason_of
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.refresh import refresh_of
from desdl_scrapy.page.urls import resolve, without_fragment
from desdl_scrapy.script.targets import Fetch, source_headers
from desdl_scrapy.ui.visits import Visit

FETCH_SECONDS = 45
ROBOTS_SECONDS = 5


async def fetch(
    visit: Visit, target: Fetch, referer: str = "", seconds: float = FETCH_SECONDS
) -> Page:
    deadline = time.monotonic() + seconds
    try:
        async with asyncio.timeout(seconds):
            for _ in range(REDIRECT_MAX_TIMES):
                await visit.check(target.url, target.body.decode("latin-1"))
                outcome = await to_thread.run_sync(
                    _exchange, visit, target, referer, deadline, abandon_on_cancel=True
                )
                if isinstance(outcome, Page):
                    return outcome
                target = outcome
        cause = f"redirects over {REDIRECT_MAX_TIMES} times"
    except (OSError, ValueError, urllib3.exceptions.HTTPError) as error:
        is_late = isinstance(error, TimeoutError) or time.monotonic() > deadline
        cause = f"took over {seconds:g} s" if is_late else f"cannot be fetched ({reason_of(error)})"
    raise PageError(visit.redact(cause), at=visit.redact(target.url), cure="check the address")


async def is_forbidden_by_robots(visit: Visit, url: str) -> bool:
    if not visit.settings.get("ROBOTSTXT_OBEY", True):
        return False
    if (address := urljoin(url, "/robots.txt")) not in visit.robots:
        try:
            rules = (await fetch(visit, Fetch(address), seconds=ROBOTS_SECONDS)).text
        except PageError:
            rules = ""
        visit.robots[address] = Protego.parse(rules)
    agent = visit.settings.get("ROBOTSTXT_USER_AGENT") or visit.user_agent
    return not visit.robots[address].can_fetch(url, agent)


class _OneHop(requests.Session):
    def get_redirect_target(self, resp: requests.Response) -> None:
        """Even when told not to follow a redirect, requests would read its body, of any size."""


def _exchange(visit: Visit, target: Fetch, referer: str, deadline: float) -> Page | Fetch:
    """The page, or the request that it passes the reader on to."""
    url = without_fragment(target.url)
    with _OneHop() as http:
        http.cookies = visit.session.jar.jar  # type: ignore[assignment]
        headers = {**http.headers, **_headers(visit, target, referer)}
        request = requests.Request(
            target.method, url, headers, data=target.body, cookies=http.cookies
        ).prepare()
        request.url = url  # requests respells an address, which breaks a signed one
        options = http.merge_environment_settings(url, {}, stream=True, verify=None, cert=None)
        with http.send(request, timeout=FETCH_SECONDS, **options) as response:
            if response.is_redirect:
                return _redirected(target, response)
            if not response.ok:
                cause = f"answered {response.status_code} {response.reason}".strip()
                raise PageError(cause, at=visit.redact(url), cure="check the address")
            page = Page(body_of(response, deadline), url, response.headers.get("content-type", ""))
    refresh = refresh_of(page)
    if refresh and refresh.seconds < METAREFRESH_MAXDELAY:
        return page if without_fragment(refresh.url) == url else Fetch(refresh.url)
    return page


def _headers(visit: Visit, target: Fetch, referer: str) -> dict[str, str]:
    headers = {"User-Agent": visit.user_agent}
    headers |= visit.settings.get("DEFAULT_REQUEST_HEADERS", DEFAULT_REQUEST_HEADERS)
    if target.content_type:
        headers["Content-Type"] = target.content_type
    if referer and visit.redact(referer) == referer:
        headers |= source_headers(referer, target)
    return headers


def _redirected(target: Fetch, response: requests.Response) -> Fetch:
    location = quote(response.headers["location"], string.printable, encoding="latin-1")
    url = resolve(location, target.url) or location
    if response.status_code in (307, 308):
        return Fetch(url, target.method, target.body, target.content_type)
    return Fetch(url)
