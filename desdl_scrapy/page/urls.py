"""Addresses, read as a browser reads them."""

import re
from urllib.parse import quote_from_bytes

import ada_url

from desdl_scrapy.page.charsets import encode

_QUERY = re.compile(r"(?s)([^?#]*\?)([^#]*)(.*)")
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]+")


def resolve(reference: str, base: str = "", charset: str = "utf-8") -> str | None:
    """The absolute address, or None if there is none. A query is in the page's charset."""
    if not reference.isascii() and (parts := _QUERY.fullmatch(reference)):
        query = _BEYOND_ASCII.sub(
            lambda run: quote_from_bytes(encode(run[0], charset), safe=""), parts[2]
        )
        reference = parts[1] + query + parts[3]
    try:
        url: str = ada_url.join_url(base, reference) if base else ada_url.normalize_url(reference)
    except ValueError:
        return None
    return url


def without_fragment(url: str) -> str:
    return url.partition("#")[0]


def scheme_of(url: str) -> str:
    return url.partition(":")[0].lower()
