"""Scrapy's responses as pages, and its failures in plain words."""

import mimetypes
import re
from http.client import responses
from weakref import WeakKeyDictionary

from scrapy import Request
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.settings import BaseSettings

from desdl_scrapy.errors import DesdlError
from desdl_scrapy.page.page import Page

_pages: WeakKeyDictionary[Response, Page] = WeakKeyDictionary()

_CAUSES = [
    ("max redirections", "it redirects without end"),
    ("certificate|Verification", "its certificate cannot be verified"),
    ("CannotResolveHost|DNS lookup", "its host cannot be found"),
    ("ConnectionRefused", "its host refused the connection"),
    ("Timeout", "it did not arrive in time (DOWNLOAD_TIMEOUT)"),
    ("max ?size|MAXSIZE|DownloadCancelled", "it is over the size limit (DOWNLOAD_MAXSIZE)"),
    ("DataLoss", "the connection broke before it had all arrived"),
]


def page_of(response: Response) -> Page:
    """The same page for every component that asks, so that it is parsed once."""
    if response not in _pages:
        content_type = (response.headers.get("Content-Type") or b"").decode("latin-1")
        if response.url.startswith("file:"):
            content_type = mimetypes.guess_type(response.url)[0] or ""
        _pages[response] = Page(response.body, response.url, content_type)
    return _pages[response]


def headers_of(message: Request | Response) -> dict[str, str]:
    """By lower-case name. Latin-1 gives each byte a character of its own."""
    return {
        name.decode("latin-1").lower(): b", ".join(values).decode("latin-1")
        for name, values in message.headers.items()
    }


def is_readable(status: int, settings: BaseSettings) -> bool:
    return (
        200 <= status < 300
        or settings.getbool("HTTPERROR_ALLOW_ALL")
        or status in map(int, settings.getlist("HTTPERROR_ALLOWED_CODES"))
    )


def describe_status(response: Response) -> str:
    status = f"HTTP {response.status} {responses.get(response.status, '')}".strip()
    if location := response.headers.get("Location"):
        return f"{status}: it may not lead to {location.decode('latin-1')[:200]}"
    return status


def describe_error(error: BaseException) -> str:
    if isinstance(error, DesdlError):
        return str(error)
    text = f"{type(error).__name__}: {error}"
    return next((cause for sign, cause in _CAUSES if re.search(sign, text)), text)


def is_forbidden_by_robots(error: BaseException) -> bool:
    return isinstance(error, IgnoreRequest) and "robots.txt" in str(error)
