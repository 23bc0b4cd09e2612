"""Python's cookie jar, made to keep and send what a browser would."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from http.cookiejar import Cookie, CookieJar, DefaultCookiePolicy
from typing import TYPE_CHECKING, Any, NamedTuple, Self
from urllib.parse import urlsplit
from urllib.request import Request

from desdl_scrapy.web.addresses import without_login

if TYPE_CHECKING:
    from tldextract import TLDExtract

# A browser ignores these attributes (RFC 6265, section 5.2). Python's jar would drop the cookie.
_IGNORED_ATTRIBUTE = re.compile(
    rb"(?i);\s*(?:(?:version|port)\b|max-age(?!\s*=\s*-?\d+\s*(?:;|$))"
    rb"|domain(?!\s*=\s*[^;\s])|path(?!\s*=\s*\"?/))[^;]*"
)
# Python's jar keeps these as they were spelt, and finds them only by that spelling.
_CASELESS_ATTRIBUTE = re.compile(rb"(?i);\s*(?:httponly|samesite\s*=\s*\w+)")
_SAME_SITE = {"strict": "Strict", "lax": "Lax", "none": "None"}


class CookieState(NamedTuple):
    value: str | None
    expires: int | None
    secure: bool
    http_only: bool
    same_site: str | None = None


class Jar:
    """A cookie goes back byte for byte as it came, even if it is not UTF-8."""

    def __init__(self) -> None:
        self._jar = CookieJar(_Policy())

    def header_for(self, url: str) -> bytes | None:
        if next(iter(self._jar), None) is None:
            return None
        request = Request(without_login(url))
        self._jar.add_cookie_header(request)
        header = request.get_header("Cookie")
        return header.encode(errors="surrogateescape") if header else None

    def accept(self, url: str, lines: Iterable[bytes]) -> None:
        request, host = Request(without_login(url)), urlsplit(url).hostname
        response: Any = _SetCookies(lines)
        for cookie in self._jar.make_cookies(response, request):
            domain = cookie.domain.removeprefix(".")
            # A site may not set a cookie for a public suffix, such as co.uk.
            if not cookie.domain_specified or domain == host or _suffixes()(domain).domain:
                self._jar.set_cookie_if_ok(cookie, request)

    def items(self) -> Iterator[tuple[tuple[str, str, str], CookieState]]:
        """Each cookie's domain, path and name, with its state."""
        for each in self._jar:
            http_only = each.has_nonstandard_attr("httponly")
            same_site = _SAME_SITE.get((each.get_nonstandard_attr("samesite") or "").lower())
            state = CookieState(each.value, each.expires, each.secure, http_only, same_site)
            yield (each.domain, each.path, each.name), state

    def put(self, domain: str, path: str, name: str, state: CookieState | None) -> None:
        if state is None:
            with suppress(KeyError):
                self._jar.clear(domain, path, name)
            return
        is_shared = domain.startswith(".")
        self._jar.set_cookie(
            Cookie(
                version=0,
                name=name,
                value=state.value,
                port=None,
                port_specified=False,
                domain=domain,
                domain_specified=is_shared,
                domain_initial_dot=is_shared,
                path=path,
                path_specified=True,
                secure=state.secure,
                expires=state.expires,
                discard=False,
                comment=None,
                comment_url=None,
                rest={"samesite": state.same_site or ""}
                | ({"httponly": ""} if state.http_only else {}),
            )
        )


class _SetCookies:
    """`Set-Cookie` headers, in the shape of the response that Python's jar reads them from."""

    def __init__(self, lines: Iterable[bytes]) -> None:
        kept = (_IGNORED_ATTRIBUTE.sub(b"", line) for line in lines)
        lowered = (_CASELESS_ATTRIBUTE.sub(lambda found: found[0].lower(), line) for line in kept)
        self._lines = [line.decode(errors="surrogateescape") for line in lowered]

    def info(self) -> Self:
        return self

    def get_all(self, name: str, default: list[str]) -> list[str]:
        return self._lines if name == "Set-Cookie" else default


class _Policy(DefaultCookiePolicy):
    def __init__(self) -> None:
        # As in a browser, a cookie that names no domain is not sent to its host's subdomains.
        super().__init__(strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain)

    def return_ok_secure(self, cookie: Cookie, request: Any) -> bool:
        is_local = urlsplit(request.get_full_url()).hostname in ("localhost", "127.0.0.1", "::1")
        return is_local or super().return_ok_secure(cookie, request)


@cache
def _suffixes() -> "TLDExtract":
    """The list that comes with the library, which would otherwise download a newer one."""
    from tldextract import TLDExtract

    return TLDExtract(cache_dir=None, suffix_list_urls=(), include_psl_private_domains=True)
