"""A person's walk through a site: one set of cookies, over HTTP and in the browser."""

import asyncio
import ssl
from collections.abc import Mapping
from functools import cache
from urllib.parse import urlsplit

import httpx

from desdl_scrapy.agent import USER_AGENT
from desdl_scrapy.crawl.guard import PrivateAddresses
from desdl_scrapy.crawl.session import Session
from desdl_scrapy.errors import InputError, Location, PageError
from desdl_scrapy.files import MEGABYTE
from desdl_scrapy.page import urls
from desdl_scrapy.page.page import MAX_PAGE_BYTES, Page
from desdl_scrapy.page.refresh import refresh_of
from desdl_scrapy.page.tree import visible_text
from desdl_scrapy.script.secrets import Secrets
from desdl_scrapy.script.syntax import Param
from desdl_scrapy.script.targets import Click, Fetch, Target
from desdl_scrapy.ui.rendering import Renderer
from desdl_scrapy.ui.sources import Source

FETCH_SECONDS = 45
MAX_HOPS = 10
# A page with scripts and fewer characters than this may be a shell that they fill.
SPARSE_TEXT = 600

_SCRIPTS = "script:not([type*=json])"
_EMPTY_MOUNTS = ":is(main, tbody, #app, #root, #__next, #__nuxt, app-root):empty"


def web_address(typed: str) -> str:
    typed = typed.strip()
    is_local = typed.startswith(("localhost", "127."))
    url = urls.resolve(typed if "://" in typed else f"http{'' if is_local else 's'}://{typed}")
    if url is None or urls.scheme_of(url) not in ("http", "https"):
        raise InputError(f'"{typed[:200]}" is not a web address', cure="start it with https://")
    return url


class Visit:
    def __init__(self, first_url: str, renderer: Renderer) -> None:
        self.user_agent = USER_AGENT
        self.session = Session()
        self.first_url = first_url
        self._renderer = renderer
        self._addresses = PrivateAddresses([first_url], _resolve, allowed=False)
        self._passwords: dict[Param, str] = {}
        self._secrets = Secrets([], {}, [])

    def keep_secret(self, passwords: Mapping[str, str], url: str) -> None:
        """The passwords may go to the host that their form names, and to the first page's."""
        hosts, at = (urlsplit(url).hostname or "",), Location("", 0)
        for name, password in passwords.items():
            self._passwords[Param(name, None, None, True, hosts, at)] = password
        values = {param.name: password for param, password in self._passwords.items()}
        self._secrets = Secrets(self._passwords, values, [self.first_url])

    def redact(self, text: str) -> str:
        return str(self._secrets.redact(text))

    async def check(self, url: str, *carried: str) -> None:
        if urls.scheme_of(url) not in ("http", "https"):
            raise PageError(f"this page may not lead to {url[:200]}")
        self._secrets.check_sending(url, *carried)
        await self._addresses.check(url)

    async def go(
        self, target: Target, origin: Source | None = None, *, render: bool | None = None
    ) -> Source:
        """Where a request or a click leads. With `render` unset, scripts run if they add text."""
        if isinstance(target, Click):
            assert origin is not None
            outcome = await self._renderer.click(self, origin.page, target.gesture)
            if isinstance(outcome, Page):
                return Source(outcome, self, is_rendered=origin.is_rendered)
            target = outcome
        plain = Source(await self._fetch(target, origin.page.url if origin else ""), self)
        if render is False or not (render or _may_need_script(plain.page)):
            return plain
        try:
            outcome = await self._renderer.render(self, plain.page)
        except PageError as error:
            if render:
                raise
            plain.note = f"Its scripts were not run: {error}"
            return plain
        if isinstance(outcome, Fetch):  # a script has sent the reader elsewhere
            outcome = await self._fetch(outcome, plain.page.url)
        elif not render and _amount_of_text(outcome) < 1.1 * _amount_of_text(plain.page) + 10:
            return plain
        return Source(outcome, self, is_rendered=True)

    async def _fetch(self, target: Fetch, referer: str) -> Page:
        headers = {"User-Agent": self.user_agent, "Accept": "text/html,*/*;q=0.8"}
        if referer and self.redact(referer) == referer:
            headers["Referer"] = urls.without_fragment(referer)
        client = httpx.AsyncClient(
            cookies=self.session.jar.jar, headers=headers, verify=_certificates(), timeout=None
        )
        try:
            async with client, asyncio.timeout(FETCH_SECONDS):
                return await self._follow(client, target)
        except TimeoutError as error:
            cause = f"took over {FETCH_SECONDS} s to arrive"
            raise PageError(cause, at=self.redact(target.url), cure="try again") from error
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            cause = self.redact(f"cannot be fetched ({error})")
            raise PageError(cause, at=self.redact(target.url), cure="check the address") from error

    async def _follow(self, client: httpx.AsyncClient, target: Fetch) -> Page:
        headers = {"Content-Type": target.content_type} if target.content_type else {}
        request = client.build_request(
            target.method, target.url, content=target.body or None, headers=headers
        )
        for _ in range(MAX_HOPS):
            url = str(request.url)
            await self.check(url, (await request.aread()).decode("latin-1"))
            response = await client.send(request, stream=True)
            if response.next_request:
                await response.aclose()
                request = response.next_request
                continue
            if response.is_error:
                cause = f"answered {response.status_code} {response.reason_phrase}".strip()
                raise PageError(cause, at=self.redact(url), cure="check the address")
            page = Page(await _body_of(response), url, response.headers.get("content-type", ""))
            refresh = refresh_of(page)
            if refresh is None or urls.without_fragment(refresh.url) == urls.without_fragment(url):
                return page
            await self.check(refresh.url)
            request = client.build_request("GET", refresh.url)
        raise PageError(f"redirects over {MAX_HOPS} times", at=self.redact(target.url))


async def _body_of(response: httpx.Response) -> bytes:
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > MAX_PAGE_BYTES:
            raise PageError(f"the page is over the limit of {MAX_PAGE_BYTES // MEGABYTE} MB")
    return bytes(body)


def _may_need_script(page: Page) -> bool:
    document = page.document
    if page.is_xml or document.select_one(_SCRIPTS) is None:
        return False
    return _amount_of_text(page) < SPARSE_TEXT or document.select_one(_EMPTY_MOUNTS) is not None


def _amount_of_text(page: Page) -> int:
    return len(visible_text(page.document))


async def _resolve(host: str) -> str | None:
    try:
        return str((await asyncio.get_running_loop().getaddrinfo(host, None))[0][4][0])
    except (OSError, ValueError):
        return None  # the request reports it


@cache
def _certificates() -> ssl.SSLContext:
    return httpx.create_ssl_context()
