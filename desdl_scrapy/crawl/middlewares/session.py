"""Sends and keeps cookies in the run's session. Scrapy's own middleware keeps its jar to itself."""

import re
from collections.abc import Iterator
from typing import Any, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from desdl_scrapy.crawl.parts import session_of
from desdl_scrapy.errors import PageError
from desdl_scrapy.web.session import Session

_SEPARATOR = re.compile(rb"[;\r\n\0]")


class SessionMiddleware:
    def __init__(self, session: Session) -> None:
        self._session = session

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings.getbool("COOKIES_ENABLED"):
            raise NotConfigured
        return cls(session_of(crawler))

    def process_request(self, request: Request) -> None:
        if request.meta.get("dont_merge_cookies"):
            return
        if request.cookies:  # as in Scrapy, they join the session
            self._session.accept_cookies(request.url, _as_set_cookies(request.cookies))
        request.headers.pop("Cookie", None)
        if header := self._session.cookie_header(request.url):
            request.headers["Cookie"] = header

    def process_response(self, request: Request, response: Response) -> Response:
        if "Set-Cookie" in response.headers and not request.meta.get("dont_merge_cookies"):
            self._session.accept_cookies(request.url, response.headers.getlist("Set-Cookie"))
        return response


def _as_set_cookies(cookies: Any) -> Iterator[bytes]:
    """A request's cookies are values by name, or a list of dicts with their attributes."""
    if isinstance(cookies, dict):
        cookies = [{"name": name, "value": value} for name, value in cookies.items()]
    for cookie in cookies:
        if cookie.get("value") is None:
            continue
        given = cookie["name"], cookie["value"], cookie.get("path"), cookie.get("domain")
        name, value, path, domain = parts = [_as_bytes(each) for each in given]
        if any(map(_SEPARATOR.search, parts)):
            cause = f"the cookie {cookie['name']!r} has a semicolon or a line break in it"
            raise PageError(cause, cure="percent-encode it")
        line = b"%s=%s; Path=%s; Domain=%s" % (name, value, path or b"/", domain)
        yield line + b"; Secure" if cookie.get("secure") else line


def _as_bytes(part: object) -> bytes:
    return part if isinstance(part, bytes) else b"" if part is None else str(part).encode()
