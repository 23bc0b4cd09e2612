"""How we present ourselves to a site: the same in a crawl, in its browser and in the interface."""

import json
from base64 import b64encode
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import unquote_to_bytes, urlsplit
from urllib.request import getproxies, proxy_bypass

from desdl_scrapy.agent import USER_AGENT
from desdl_scrapy.page.urls import scheme_of
from desdl_scrapy.script.access import Access
from desdl_scrapy.web.addresses import login_of, origin_of

# Scrapy's own defaults, for when there is no crawl to give them.
DEFAULTS: dict[str, Any] = {
    "DEFAULT_REQUEST_HEADERS": {
        "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
        "Accept-Language": "en",
    },
    "METAREFRESH_ENABLED": True,
    "METAREFRESH_MAXDELAY": 100,
    "REDIRECT_ENABLED": True,
    "REDIRECT_MAX_TIMES": 20,
    "REFERER_ENABLED": True,
}
# Where we are more careful than Scrapy.
MANNERS: dict[str, Any] = {
    "USER_AGENT": USER_AGENT,
    "ROBOTSTXT_OBEY": True,
    "DOWNLOAD_VERIFY_CERTIFICATES": True,
}


def setting(settings: Mapping[str, Any], name: str) -> Any:
    return settings[name] if name in settings else (DEFAULTS | MANNERS).get(name)


def is_on(settings: Mapping[str, Any], name: str) -> bool:
    """A setting from a script or the command line is text."""
    return str(setting(settings, name)).lower() in ("true", "1")


class Profile:
    """The user agent, headers and logins, from a project's settings and its first addresses."""

    def __init__(
        self, settings: Mapping[str, Any], first_urls: Iterable[str], access: Access | None = None
    ) -> None:
        self.access = access or Access()
        self.user_agent: str = (
            self.access.headers.get("user-agent") or setting(settings, "USER_AGENT") or USER_AGENT
        )
        self.robots_agent: str = setting(settings, "ROBOTSTXT_USER_AGENT") or self.user_agent
        self.sends_referer = is_on(settings, "REFERER_ENABLED")
        self.verifies_certificates = is_on(settings, "DOWNLOAD_VERIFY_CERTIFICATES")
        given = setting(settings, "DEFAULT_REQUEST_HEADERS") or {}
        headers = json.loads(given) if isinstance(given, str) else given
        self.headers = {name.lower(): str(value) for name, value in headers.items() if value}
        self.first_hosts: set[str | None] = set()
        self._logins: dict[str, str] = {}  # by origin
        self._first_origins: set[str] = set()
        for url in first_urls:
            origin = origin_of(url)  # a site may move to HTTPS, but not away from it
            self._first_origins |= {origin, origin.replace("http://", "https://", 1)}
            self.first_hosts.add(urlsplit(url).hostname)
            if login := login_of(url):
                self._logins.setdefault(origin_of(url), login)

    def site_headers(self, url: str) -> Mapping[str, str]:
        """The script's own headers, which only its first pages' hosts are sent."""
        headers = self.access.headers
        return headers if headers and origin_of(url) in self._first_origins else {}

    def authorization(self, url: str) -> str | None:
        """For the address's own login, or else the script's, or that of a first page beside it."""
        if self.access.login and not login_of(url) and origin_of(url) in self._first_origins:
            return f"Basic {b64encode(self.access.login.encode()).decode()}"
        login = login_of(url) or (self._logins and self._logins.get(origin_of(url)))
        if not login:
            return None
        user, _, password = login.partition(":")
        return f"Basic {b64encode(unquote_to_bytes(f'{user}:{password}')).decode()}"

    def proxy(self, url: str) -> str | None:
        """The script's, or else the one that the environment names, as Scrapy reads it."""
        if self.access.proxies:
            return self.access.proxies.take()
        proxy = getproxies().get(scheme_of(url))
        if not proxy or proxy_bypass(urlsplit(url).hostname or ""):
            return None
        return proxy if "://" in proxy else f"http://{proxy}"
