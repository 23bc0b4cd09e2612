"""A run's one session: cookies and web storage, shared by HTTP, the browser and all workers."""

import json
import re
from collections.abc import Iterable, Mapping
from functools import cache
from http.cookiejar import Cookie, CookieJar, DefaultCookiePolicy
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response, cookies
from scrapy.utils.httpobj import urlparse_cached

if TYPE_CHECKING:
    from tldextract import TLDExtract

# A cookie is ("cookie", domain, path, name), and a stored item ("storage", origin, area, name).
Key = tuple[str, str, str, str]
# A cookie's is [value, expiry, secure, HttpOnly], and an item's is its text. None: it was deleted.
Entries = dict[Key, Any]

# A browser ignores these attributes (RFC 6265, section 5.2). Python's jar would drop the cookie.
_IGNORED_ATTRIBUTE = re.compile(
    rb"(?i);\s*(?:(?:version|port)\b|max-age(?!\s*=\s*-?\d+\s*(?:;|$))"
    rb"|domain(?!\s*=\s*[^;\s])|path(?!\s*=\s*\"?/))[^;]*"
)


class Session:
    def __init__(self) -> None:
        self.jar = cookies.CookieJar(_Policy())
        self._storage: Entries = {}
        self._stored: Entries = {}

    def entries(self) -> Entries:
        return self._storage | {
            ("cookie", each.domain, each.path, each.name): [
                each.value,
                each.expires,
                each.secure,
                any(map(each.has_nonstandard_attr, ("HttpOnly", "httponly", "Httponly"))),
            ]
            for each in self.jar
        }

    def apply(self, changes: Entries) -> None:
        for key, entry in changes.items():
            if key[0] == "cookie":
                _set_cookie(self.jar.jar, *key[1:], entry)
            elif entry is None:
                self._storage.pop(key, None)
            else:
                self._storage[key] = entry

    def take_unstored(self) -> dict[str, bytes]:
        """What has changed since this was last asked, for the database."""
        before, self._stored = self._stored, self.entries()
        changes = differences(before, self._stored).items()
        return {json.dumps(key): json.dumps([key, entry]).encode() for key, entry in changes}

    def receive(self, payloads: Iterable[bytes]) -> None:
        """Takes in other workers' changes, but for those that this one has since overtaken."""
        news = {tuple(key): entry for key, entry in map(json.loads, payloads)}
        overtaken = differences(self._stored, self.entries())
        self.apply({key: entry for key, entry in news.items() if key not in overtaken})
        stored = self._stored | news
        self._stored = {key: entry for key, entry in stored.items() if entry is not None}


def differences(before: Mapping[Key, Any], after: Mapping[Key, Any]) -> Entries:
    keys = before.keys() | after.keys()
    return {key: after.get(key) for key in keys if before.get(key) != after.get(key)}


class SessionMiddleware:
    """Scrapy's own would download the public suffix list, and keep its jar to itself."""

    def __init__(self, session: Session) -> None:
        self._jar = session.jar

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings.getbool("COOKIES_ENABLED"):
            raise NotConfigured
        return cls(crawler.spider.session)  # type: ignore[union-attr]

    def process_request(self, request: Request) -> None:
        request.headers.pop("Cookie", None)
        if len(self._jar):
            self._jar.jar.add_cookie_header(_RawRequest(request))  # type: ignore[arg-type]

    def process_response(self, request: Request, response: Response) -> Response:
        if "Set-Cookie" in response.headers:
            host = urlparse_cached(request).hostname
            lines = response.headers.getlist("Set-Cookie")
            response.headers.setlist("Set-Cookie", [_IGNORED_ATTRIBUTE.sub(b"", s) for s in lines])
            raw: Any = _RawResponse(response), _RawRequest(request)
            for cookie in self._jar.jar.make_cookies(*raw):
                domain = cookie.domain.removeprefix(".")
                if not cookie.domain_specified or domain == host or _suffixes()(domain).domain:
                    self._jar.set_cookie_if_ok(cookie, request)
        return response


class _RawRequest(cookies.WrappedRequest):
    def add_unredirected_header(self, name: str, value: str) -> None:
        self.request.headers[name] = value.encode(errors="surrogateescape")


class _RawResponse(cookies.WrappedResponse):
    """A cookie goes back as it came. Scrapy would replace the bytes that are not UTF-8."""

    def get_all(self, name: str, default: Any = None) -> list[str]:
        lines = self.response.headers.getlist(name)
        return [line.decode(errors="surrogateescape") for line in lines]


class _Policy(DefaultCookiePolicy):
    def __init__(self) -> None:
        # As in a browser, a cookie that names no domain is not sent to its host's subdomains.
        super().__init__(strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain)

    def return_ok_secure(self, cookie: Cookie, request: Any) -> bool:
        is_local = urlsplit(request.get_full_url()).hostname in ("localhost", "127.0.0.1", "::1")
        return is_local or super().return_ok_secure(cookie, request)


@cache
def _suffixes() -> "TLDExtract":
    from tldextract import TLDExtract

    return TLDExtract(cache_dir=None, suffix_list_urls=(), include_psl_private_domains=True)


def _set_cookie(jar: CookieJar, domain: str, path: str, name: str, entry: Any) -> None:
    if entry is None:
        if any((each.domain, each.path, each.name) == (domain, path, name) for each in jar):
            jar.clear(domain, path, name)
        return
    value, expires, secure, http_only = entry
    is_shared = domain.startswith(".")
    jar.set_cookie(
        Cookie(
            version=0,
            name=name,
            value=value,
            port=None,
            port_specified=False,
            domain=domain,
            domain_specified=is_shared,
            domain_initial_dot=is_shared,
            path=path,
            path_specified=True,
            secure=secure,
            expires=expires,
            discard=False,
            comment=None,
            comment_url=None,
            rest={"HttpOnly": ""} if http_only else {},
        )
    )
