"""Markup that is a value on another page, such as a JSON field or a feed's entry."""

import re
from collections.abc import Iterable

from desdl_scrapy.page.html_pages import parse_html
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.tree import Element, child_elements
from desdl_scrapy.page.xml_pages import parse_xml_page

# Outside a table, the parser drops these tags.
_TABLE_PART = re.compile(r"(?is)(?:\s|<!--.*?-->)*+<(?:t[rdh]|thead|tbody|tfoot|caption)\b")
_DECLARATION = re.compile(r"\A\s*<\?xml[^>]*>")


def parse_fragments(sources: Iterable[str], language: str, url: str) -> tuple[Page, list[Element]]:
    """A page that holds them all, since a path sees one tree, and the element around each."""
    if language == "xml":
        page = Page("<values/>", url, "application/xml")
        wrapped = (f"<value>{_DECLARATION.sub('', each)}</value>" for each in sources)
        parsed = [parse_xml_page(each).root for each in wrapped]
    else:
        page = Page("", url, "text/html")
        wrapped = (f"<body>{'<table>' * bool(_TABLE_PART.match(each))}{each}" for each in sources)
        parsed = [parse_html(each).select_one("body") for each in wrapped]
    root = page.document.root
    assert root is not None
    root.clear()
    root.extend([each.extract() for each in parsed if each is not None])
    return page, child_elements(root)
