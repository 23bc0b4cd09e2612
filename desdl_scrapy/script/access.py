"""What a script gives every request to its site: headers, cookies, a login and proxies."""

import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from desdl_scrapy.errors import InputError, PageError
from desdl_scrapy.page import urls
from desdl_scrapy.script.syntax import Script, fold

PROXY_REST_SECONDS = 60


class Proxies:
    """They take turns. One that has failed is rested, unless all of them have."""

    def __init__(self, addresses: Iterable[str] = ()) -> None:
        self._rested_until = dict.fromkeys(addresses, 0.0)  # the one whose turn it is comes first

    def __bool__(self) -> bool:
        return bool(self._rested_until)

    def take(self) -> str:
        now, until = time.monotonic(), self._rested_until
        address = min(until, key=lambda each: max(until[each], now))
        until[address] = until.pop(address)
        return address

    def rest(self, address: str) -> None:
        self._rested_until[address] = time.monotonic() + PROXY_REST_SECONDS


@dataclass(frozen=True)
class Access:
    headers: Mapping[str, str] = field(default_factory=dict)  # by lower-case name
    cookies: Mapping[str, str] = field(default_factory=dict)
    login: str | None = None  # user:password
    proxies: Proxies = field(default_factory=Proxies)


def access_of(script: Script, parameters: Mapping[str, str]) -> Access:
    values = {fold(name): value for name, value in parameters.items()}

    def lookup(name: str) -> str:
        return values[fold(name)]

    try:
        headers = {each.name.lower(): each.text(lookup) for each in script.headers}
        cookies = {each.name: each.text(lookup) for each in script.cookies}
    except PageError as error:
        raise InputError(error.cause, at=error.at, cure="take it out") from error
    for cookie in (each for each in script.cookies if ";" in cookies[each.name]):
        cause = f"the cookie {cookie.name} has a semicolon"
        raise InputError(cause, at=cookie.at, cure="write it as %3B")
    user = script.user.text(lookup)
    login = f"{user}:{script.password.text(lookup)}" if user else None
    proxies = (_proxy(each, script) for each in script.proxy.text(lookup).split())
    return Access(headers, cookies, login, Proxies(proxies))


def _proxy(written: str, script: Script) -> str:
    """The message leaves the address out, since it may hold a password."""
    url = urls.resolve(written if "://" in written else f"http://{written}")
    if url is None or urls.scheme_of(url) not in ("http", "https") or urlsplit(url).path != "/":
        cure = "write http://user:password@host:port, with the password percent-encoded"
        raise InputError("a PROXY is not the address of an HTTP proxy", at=script.at, cure=cure)
    return url.removesuffix("/")
