"""Where a request may go. Every hop of a redirect is checked, and so is the browser's traffic."""

import ipaddress
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import urlsplit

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
        """The checked address to connect to. Resolving the name again might give another."""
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
                cure="allow it with the setting DESDL_ALLOW_PRIVATE_ADDRESSES=True",
            )

    async def _are_all_private(self, hosts: Iterable[str | None]) -> bool:
        for host in hosts:
            if host and not await self._is_private(host):
                return False
        return True

    async def _is_private(self, host: str | None) -> bool:
        address = host and (_as_address(host) or _as_address(await self._resolve(host) or ""))
        return bool(address and not address.is_global)


@dataclass
class Guard:
    secrets: Secrets
    addresses: PrivateAddresses

    async def check(self, url: str, *carried: str) -> None:
        """Refuses a private address, and a secret in the address or in what is `carried` there."""
        self.secrets.check_sending(url, *carried)
        await self.addresses.check(url)

    def may_tell(self, url: str, text: str) -> bool:
        """Whether the text holds no secret that this address may not have."""
        try:
            self.secrets.check_sending(url, text)
        except PageError:
            return False
        return True


@lru_cache(maxsize=1024)
def _as_address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address
