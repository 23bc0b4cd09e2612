"""Feeds, sitemaps and other XML pages: telling them from HTML, and reading them."""

import html
import re
from html.entities import html5
from typing import Any

import turbohtml

from desdl_scrapy.errors import PageError
from desdl_scrapy.page.tree import BLOCKS, UNSEEN, Document

_ROOT = re.compile(
    r"\s*(?P<declaration><\?xml\s)?(?(declaration)[^>]*>)"
    r"(?:\s|<\?[^>]*>|<!--.*?-->)*+<(?:(?i:!doctype)\s+)?(?P<name>[\w:.-]+)",
    re.DOTALL,
)
_FEED_ROOTS = {"feed", "opml", "rdf:rdf", "rss", "sitemapindex", "urlset"}
_HTML_STARTS = BLOCKS | UNSEEN | {"a", "b", "base", "font", "img", "link", "meta", "span"}
_ENCODING = re.compile(r"""\s*<\?xml\s[^>]*?encoding\s*=\s*["']([^"']+)""")
_REFERENCE = re.compile(r"&(?!(?:amp|lt|gt|quot|apos);)([^\s#&;]+);")
_MAX_ENTITY_GROWTH = 1_000_000


def looks_like_xml(start: str) -> bool:
    """Servers often label a feed as HTML, as plain text, or not at all."""
    if not (root := _ROOT.match(start)):
        return False
    name = root["name"].lower()
    return name in _FEED_ROOTS or (bool(root["declaration"]) and name not in _HTML_STARTS)


def declared_encoding(start: str) -> str:
    found = _ENCODING.match(start)
    return found[1] if found else ""


def parse_xml_page(source: str) -> Document:
    """lxml reads it, for its DTD; one kind of tree then serves every path."""
    from lxml import etree

    from desdl_scrapy.page.xml import parse_xml

    try:
        root = parse_xml(source.lstrip().encode(errors="replace"), "utf-8")
        dtd: Any = root.getroottree().docinfo.internalDTD
        declared = {each.name: each.content or "" for each in dtd.entities()} if dtd else {}
        return turbohtml.parse_xml(_expand(etree.tostring(root, encoding="unicode"), declared))
    except (etree.XMLSyntaxError, turbohtml.HTMLParseError) as error:
        raise PageError(f"the page is not well-formed XML ({error})") from error


def _expand(markup: str, declared: dict[str, str]) -> str:
    """Puts text in place of entities: the page's own, and HTML's for a DTD that is not fetched."""
    allowance = _MAX_ENTITY_GROWTH + len(markup)

    def text_of(reference: re.Match[str]) -> str:
        nonlocal allowance
        name = reference[1]
        text = declared[name] if name in declared else html5.get(f"{name};", reference[0])
        if (allowance := allowance - len(text)) < 0:
            raise PageError("the page's XML entities expand to far more text than the page holds")
        return text

    for name, content in declared.items():
        declared[name] = _REFERENCE.sub(text_of, content)
    return _REFERENCE.sub(lambda found: html.escape(html.unescape(text_of(found))), markup)
