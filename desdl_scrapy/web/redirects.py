"""Redirects and refreshes, followed as a browser follows them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote_from_bytes

from desdl_scrapy.errors import PageError
from desdl_scrapy.page.urls import check_scheme, resolve, scheme_of, without_fragment
from desdl_scrapy.web.addresses import origin_of
from desdl_scrapy.web.messages import HttpResponse
from desdl_scrapy.web.profile import is_on, setting

# A page that reloads itself this soon is making the reader wait. A slower one is the page itself.
MAX_RELOAD_SECONDS = 5
MAX_RELOADS = 3
REFRESH = "meta refresh"  # Scrapy's name for it, among a request's `redirect_reasons`

_REDIRECTS = (301, 302, 303, 307, 308)
_ASCII = bytes(range(0x80))
_BODY_HEADERS = tuple(
    f"content-{name}" for name in ("type", "length", "encoding", "language", "location")
)
# The HTML standard's "shared declarative refresh steps".
_REFRESH_CONTENT = re.compile(
    r"""(?isx) \s* (?=[0-9.]) (?P<seconds>[0-9]{0,9}) [0-9.]*
    (?: $ | (?=[\s;,]) \s* [;,]? \s* (?:url\s*=\s*)?
        (?: "(?P<double>[^"]*) | '(?P<single>[^']*) | (?P<bare>.*) ) )"""
)


class EndlessRedirectsError(PageError):
    def __init__(self) -> None:
        super().__init__("it redirects without end")


@dataclass(frozen=True)
class Redirect:
    """One step from a response to the request that it asks for."""

    source: str
    url: str
    reason: int | str  # the status, or REFRESH
    becomes_get: bool
    wait_seconds: int = 0

    def keeps_header(self, name: str, value: str) -> bool:
        """Whether a header of the first request, by its lower-case name, goes on to the next."""
        if name in ("authorization", "cookie"):
            return origin_of(self.source) == origin_of(self.url)
        if name == "referer":  # it stays the invoking page, but a secure page's is not told openly
            return scheme_of(value) != "https" or scheme_of(self.url) == "https"
        return not (self.becomes_get and name in (*_BODY_HEADERS, "origin"))


class RedirectRules:
    def __init__(self, settings: Mapping[str, Any]) -> None:
        self._follows_statuses = is_on(settings, "REDIRECT_ENABLED")
        self._follows_refreshes = is_on(settings, "METAREFRESH_ENABLED")
        self._max_redirects = int(setting(settings, "REDIRECT_MAX_TIMES"))
        self._max_refresh_seconds = int(setting(settings, "METAREFRESH_MAXDELAY"))

    def next_step(
        self, method: str, response: HttpResponse, earlier: Sequence[str], *, is_page: bool
    ) -> Redirect | None:
        """None if the response is the answer. `earlier` has the addresses that led to it."""
        redirect = None
        if self._follows_statuses and is_redirect(response.status, response.headers):
            redirect = _by_status(method, response)
        elif self._follows_refreshes and is_page and response.status == 200:
            redirect = self._by_refresh(response, earlier)
        if redirect:
            check_scheme(redirect.url, redirect.source)
            if len(earlier) >= self._max_redirects:
                raise EndlessRedirectsError
        return redirect

    def _by_refresh(self, response: HttpResponse, earlier: Sequence[str]) -> Redirect | None:
        source = without_fragment(response.page.url)
        for seconds, url in _refreshes(response):
            if url != source:
                is_soon = seconds < self._max_refresh_seconds
                return Redirect(source, url, REFRESH, becomes_get=True) if is_soon else None
            reloads = sum(without_fragment(each) == source for each in earlier)
            if seconds > MAX_RELOAD_SECONDS or reloads >= MAX_RELOADS:
                return None
            return Redirect(source, url, REFRESH, becomes_get=True, wait_seconds=seconds)
        return None


def is_redirect(status: int, headers: Mapping[str, str]) -> bool:
    return status in _REDIRECTS and "location" in headers


def _by_status(method: str, response: HttpResponse) -> Redirect:
    source, status = response.page.url, response.status
    location = _escaped(response.headers["location"])
    if (url := resolve(location, source)) is None:
        raise PageError(f"it redirects to {location[:200]}, which is no address")
    becomes_get = (status in (301, 302) and method == "POST") or (
        status == 303 and method not in ("GET", "HEAD")
    )
    return Redirect(source, without_fragment(url), status, becomes_get)


def _refreshes(response: HttpResponse) -> Iterator[tuple[int, str]]:
    """The seconds and address of each well-formed refresh."""
    page = response.page
    for content in _refresh_contents(response):
        if found := _REFRESH_CONTENT.match(content):
            reference = (found["double"] or found["single"] or found["bare"] or "").strip()
            if url := page.resolve(reference) if reference else page.url:
                yield int(found["seconds"] or 0), without_fragment(url)


def _refresh_contents(response: HttpResponse) -> Iterator[str]:
    yield _escaped(response.headers.get("refresh", ""))
    page = response.page
    if page.media_type in ("", "text/html", "application/xhtml+xml") and not page.is_xml:
        for meta in page.document.select("meta[http-equiv=refresh i]"):
            yield meta.attr("content") or ""


def _escaped(header: str) -> str:
    """Escapes only the bytes beyond ASCII. Escaping more would break a signed address."""
    return quote_from_bytes(header.encode("latin-1"), _ASCII)
