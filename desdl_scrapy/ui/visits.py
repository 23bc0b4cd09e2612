"""A person's walk through a site: its cookies, its passwords, and where its requests may go."""

import asyncio
from collections.abc import Mapping
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

from protego import Protego

from desdl_scrapy.agent import USER_AGENT
from desdl_scrapy.crawl.middlewares.guard import PrivateAddresses
from desdl_scrapy.errors import Location, PageError
from desdl_scrapy.page.urls import scheme_of
from desdl_scrapy.script.secrets import Secrets
from desdl_scrapy.script.syntax import Param
from desdl_scrapy.web.session import Session


class Visit:
    """`settings` are the project's, so that a site shows a person what it will show a run."""

    def __init__(self, first_url: str, settings: Mapping[str, Any]) -> None:
        self.first_url = first_url
        self.settings = settings
        self.user_agent: str = settings.get("USER_AGENT") or USER_AGENT
        self.session = Session()
        self.robots: dict[str, Protego] = {}  # by the file's address
        allowed = bool(settings.get("DESDL_ALLOW_PRIVATE_ADDRESSES"))
        self.addresses = PrivateAddresses([first_url], _resolve, allowed=allowed)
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
        if scheme_of(url) not in ("http", "https"):
            raise PageError(self.redact(f"this page may not lead to {url}")[:200])
        self._secrets.check_sending(url, *carried)
        try:
            await self.addresses.check(url)
        except PageError as error:
            error.cure = "allow it with DESDL_ALLOW_PRIVATE_ADDRESSES in the project's settings"
            raise


async def _resolve(host: str) -> str | None:
    """A private address if the name has one, since a request tries them all."""
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, None)
    except (OSError, ValueError):
        return None  # the request reports it, or a proxy knows better
    addresses = (ip_address(each[4][0]) for each in found)
    return str(min(addresses, key=lambda each: (each.is_global, each.version)))
