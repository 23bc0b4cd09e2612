"""What can be told from an address, with no request."""

import re
from collections.abc import Sequence
from urllib.parse import parse_qsl, unquote, urlsplit

from desdl_scrapy.page.page import Page
from desdl_scrapy.page.tree import Element
from desdl_scrapy.page.urls import scheme_of, without_fragment

_DOWNLOAD = re.compile(
    r"(?i)\.(?:pdf|docx?|xlsx?|pptx?|zip|gz|jpe?g|png|gif|webp|svg|mp[34]|rss|csv)$"
)


def url_of(page: Page, link: Element) -> str:
    """Where a link leads, without any fragment. Empty if that is no address."""
    return without_fragment(page.resolve(link.attr("href") or "") or "")


def host_of(url: str) -> str:
    """The host and port. A site is the same with and without "www."."""
    return urlsplit(url).netloc.removeprefix("www.")


def is_on_host(url: str, host: str) -> bool:
    return scheme_of(url) in ("http", "https") and host_of(url) == host


def is_download(url: str) -> bool:
    return bool(_DOWNLOAD.search(urlsplit(url).path))


def path_and_query(url: str) -> str:
    address = urlsplit(url)
    return unquote(address.path + "?" * bool(address.query) + address.query)


def shape_of(url: str) -> tuple[int, str, frozenset[str]]:
    """Mostly equal for pages of one kind. In list.asp?id=3 it is the file that tells the kind."""
    address = urlsplit(url)
    parts = address.path.strip("/").split("/")
    kind = address.path if address.query else parts[0] if len(parts) > 1 else ""
    return len(parts), kind, frozenset(dict(parse_qsl(address.query)))


def is_within(url: str, above: str) -> bool:
    """Whether an address only adds to another, as that of a subcategory or a filter does."""
    stem = above if "?" in above else re.sub(r"/$|\.[a-z]{3,4}$", "", above)
    return url.startswith(stem) and not url[len(stem) : len(stem) + 1].isalnum()


def common_start(references: Sequence[str]) -> str:
    """What they all start with, up to a "/" or "=" and before any number, such as "/p/"."""
    words = re.split(r"[#\d]", references[0])[0]
    starts = (words[: end.end()] for end in re.finditer(r"(?<=.)[/=]", words))
    return max((e for e in starts if all(r.startswith(e) for r in references)), key=len, default="")
