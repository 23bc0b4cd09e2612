"""The addresses in a sitemap, a sitemap index or a robots.txt (sitemaps.org)."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from desdl_scrapy.errors import PageError
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.tree import child_elements
from desdl_scrapy.page.xml_pages import parse_xml_page

MAX_SITEMAP_ENTRIES = 500_000  # ten times what the protocol allows one file

_NAMED_SITEMAP = re.compile(r"(?im)^[ \t]*sitemap[ \t]*:[ \t]*([^\s#]+)")
_ADDRESS = re.compile(r"(?i)https?://.+")
_ENTRY_TAGS = {"urlset": "url", "sitemapindex": "sitemap"}


class SitemapEntry(NamedTuple):
    reference: str
    is_sitemap: bool
    lastmod: str = ""


def read_sitemap(page: Page) -> list[SitemapEntry]:
    """Raises PageError for any other page, so that an error page is never an empty sitemap."""
    page.check_unpacked()
    text = page.text.strip()
    is_xml = text.startswith("<")
    if text.count("loc>") // 2 + (0 if is_xml else text.count("\n")) > MAX_SITEMAP_ENTRIES:
        raise PageError(f"the sitemap is over the limit of {MAX_SITEMAP_ENTRIES:,} addresses")
    if is_xml:
        return list(_xml_entries(text))
    if named := _NAMED_SITEMAP.findall(text):
        return [SitemapEntry(each, is_sitemap=True) for each in named]
    lines = filter(_ADDRESS.fullmatch, map(str.strip, text.splitlines()))
    if entries := [SitemapEntry(each, is_sitemap=False) for each in lines]:
        return entries
    raise PageError("it is no sitemap, and names none", cure="give SITEMAP a sitemap's address")


def _xml_entries(text: str) -> Iterator[SitemapEntry]:
    root = parse_xml_page(text).root
    if root is None or (wanted := _ENTRY_TAGS.get(root.tag.rpartition(":")[2])) is None:
        raise PageError("it is no sitemap", cure="give SITEMAP a sitemap's address")
    # With the root's own prefix, as <image:loc> is another element.
    prefix = root.tag.removesuffix(root.tag.rpartition(":")[2])
    for entry in (each for each in child_elements(root) if each.tag == prefix + wanted):
        parts = {each.tag: each.text.strip() for each in child_elements(entry)}
        if reference := parts.get(f"{prefix}loc"):
            yield SitemapEntry(reference, wanted == "sitemap", parts.get(f"{prefix}lastmod", ""))
