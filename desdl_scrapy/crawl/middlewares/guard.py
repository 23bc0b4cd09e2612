"""Where a request may go. Each hop of a redirect passes here, and so does the browser's traffic."""

import ipaddress
from collections.abc import Awaitable, Callable, Iterable
from functools import lru_cache
from typing import Self
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.defer import maybe_deferred_to_future

from desdl_scrapy.crawl.spider import ScriptSpider
from desdl_scrapy.errors import PageError
from desdl_scrapy.script.secrets import Secrets

Resolver = Callable[[str], Awaitable[str | None]]


class PrivateAddresses:
    """A crawl of a public site stays on public addresses, so a page cannot aim it at our own."""

    def __init__(self, first_urls: Iterable[str], resolve: Resolver, *, allowed: bool) -> None:
        self._first_hosts = {urlsplit(url).hostname for url in first_urls}
        self._resolve = resolve
        self._allowed: bool | None = allowed or None  # None: not worked out yet

    async def check(self, url: str) -> None:
        await self._check(urlsplit(url).hostname)

    async def address_of(self, host: str) -> str | None:
        """The one to connect to: a name that is asked for again may give another."""
        address = host if _as_address(host) else await self._resolve(host)
        if address:
            await self._check(host, address)
        return address

    async def _check(self, host: str | None, address: str | None = None) -> None:
        if self._allowed or host in self._first_hosts:
            return
        if not await self._is_private(address or host):
            return
        if self._allowed is None:
            # One private first page must not open the network to a public one beside it.
            self._allowed = await self._are_all_private(self._first_hosts)
        if not self._allowed:
            raise PageError(
                f"{host} is a private address, and the crawl began on a public one",
                cure="allow it with -s DESDL_ALLOW_PRIVATE_ADDRESSES=True",
            )

    async def _are_all_private(self, hosts: Iterable[str | None]) -> bool:
        for host in hosts:
            if host and not await self._is_private(host):
                return False
        return True

    async def _is_private(self, host: str | None) -> bool:
        address = host and (_as_address(host) or _as_address(await self._resolve(host) or ""))
        return bool(address and not address.is_global)


class GuardMiddleware:
    def __init__(self, secrets: Secrets, addresses: PrivateAddresses) -> None:
        self._secrets = secrets
        self.addresses = addresses

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        assert isinstance(crawler.spider, ScriptSpider)
        site, settings = crawler.spider.site, crawler.settings
        allowed = settings.getbool("DESDL_ALLOW_PRIVATE_ADDRESSES") or settings["DESDL_REPLAY"]
        first_urls = (url for _, url in site.first_pages)
        return cls(site.secrets, PrivateAddresses(first_urls, _resolve, allowed=bool(allowed)))

    async def check(self, url: str, *carried: str) -> None:
        self._secrets.check_sending(url, *carried)
        await self.addresses.check(url)

    async def process_request(self, request: Request) -> Response | None:
        if self._secrets:
            try:
                referer = request.headers.get("Referer") or b""
                self._secrets.check_sending(request.url, referer.decode("latin-1"))
            except PageError:
                request.headers.pop("Referer", None)
            headers = request.headers.copy()
            headers.pop("Cookie", None)  # the jar sends a cookie only where its site said
            sent = (request.body, headers.to_string())
            self._secrets.check_sending(request.url, *(each.decode("latin-1") for each in sent))
        await self.addresses.check(request.url)
        return None


async def _resolve(host: str) -> str | None:
    """By Scrapy's caching resolver, so that the address checked is the one connected to."""
    from twisted.internet import reactor

    try:
        address: str = await maybe_deferred_to_future(reactor.resolve(host))  # type: ignore[arg-type]
    except (OSError, ValueError):
        return None  # the download reports it, or a proxy knows better
    return address


@lru_cache(maxsize=1024)
def _as_address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address
