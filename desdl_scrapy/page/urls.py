"""Addresses, read as a browser reads them."""

import re
from collections.abc import Sequence
from fnmatch import translate
from urllib.parse import quote_from_bytes, unquote

import ada_url

from desdl_scrapy.errors import PageError
from desdl_scrapy.page.charsets import encode

_QUERY = re.compile(r"(?s)([^?#]*\?)([^#]*)(.*)")
_BLANKS = "".join(map(chr, range(0x21)))
_LINE_BREAKS = str.maketrans("", "", "\t\n\r")
_PRINTABLE = bytes(range(0x21, 0x7F)).replace(b"#", b"")


class Noise:
    """The query parameters that say nothing of which page an address is. `*` is any text."""

    def __init__(self, names: Sequence[str] = ()) -> None:
        patterns = (translate(re.sub(r"[\[?]", r"[\g<0>]", name)) for name in names)
        self._name = re.compile("|".join(patterns)) if names else None

    def strip(self, url: str) -> str:
        if self._name is None or not (parts := _QUERY.fullmatch(url)):
            return url
        pairs = parts[2].split("&")
        query = "&".join(p for p in pairs if not self._name.match(unquote(p.partition("=")[0])))
        return (parts[1] + query if query else parts[1][:-1]) + parts[3]


def resolve(reference: str, base: str = "", charset: str = "utf-8") -> str | None:
    """The absolute address, or None if there is none. A query is in the page's charset."""
    if reference.isascii():
        return _join(base, reference)
    reference = encode(reference, "utf-8").decode().strip(_BLANKS).translate(_LINE_BREAKS)
    url = _join(base, reference)
    parts = _QUERY.fullmatch(reference)
    if not url or not parts or scheme_of(url) not in ("file", "ftp", "http", "https"):
        return url
    query = quote_from_bytes(encode(parts[2], charset, lacking=b"%%26%%23%d%%3B"), _PRINTABLE)
    return _join(base, parts[1] + query + parts[3])


def _join(base: str, reference: str) -> str | None:
    try:
        url: str = ada_url.join_url(base, reference) if base else ada_url.normalize_url(reference)
    except ValueError:
        return None
    return url


def without_fragment(url: str) -> str:
    return url.partition("#")[0]


def scheme_of(url: str) -> str:
    return url.partition(":")[0].lower()


def check_scheme(url: str, source: str = "") -> None:
    """A page leads only to the web, unless it is a file that leads to another file."""
    allowed = ("http", "https", "file") if scheme_of(source) == "file" else ("http", "https")
    if scheme_of(url) not in allowed:
        raise PageError(f"this page may not lead to {url[:200]}")
