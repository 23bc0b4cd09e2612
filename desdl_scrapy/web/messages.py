"""Requests and responses as plain data, whichever client sends them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from http.client import responses

from desdl_scrapy.errors import PageError
from desdl_scrapy.page.page import Page

MAX_HEADER_BYTES = 256 * 1024  # of one response, as in Chromium
HEADER_NAME = re.compile(rb"[\w!#$%&'*+.^`|~-]+")
_NOT_LISTS = ("content-type", "location", "refresh", "retry-after")


class HeadersTooLargeError(PageError):
    def __init__(self) -> None:
        super().__init__(f"its headers are over the limit of {MAX_HEADER_BYTES // 1024} KB")


@dataclass(frozen=True)
class HttpRequest:
    url: str
    method: str = "GET"
    body: bytes = b""
    headers: Mapping[str, str] = field(default_factory=dict)  # by lower-case name
    is_page: bool = True  # False for a page's script or data, and for robots.txt


@dataclass(frozen=True)
class HttpResponse:
    status: int
    headers: Mapping[str, str]  # by lower-case name
    page: Page


def read_headers(lines: Iterable[tuple[bytes, bytes]]) -> dict[str, str]:
    """Headers by lower-case name. Latin-1 gives each byte a character of its own."""
    values: dict[str, list[str]] = {}
    for name, value in lines:
        values.setdefault(name.decode("latin-1").lower(), []).append(value.decode("latin-1"))
    return {
        name: each[-1] if name in _NOT_LISTS else ", ".join(each) for name, each in values.items()
    }


def name_status(status: int) -> str:
    return f"HTTP {status} {responses.get(status, '')}".strip()
