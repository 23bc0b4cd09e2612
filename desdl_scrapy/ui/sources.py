"""Source pages, and the inert copy of one that the interface shows.

The copy is sent as a tree, not as markup. The browser does not parse it again, so element N in the
frame is element N of the tree that the learner and the crawler read.
"""

import codecs
import re
import secrets
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from desdl_scrapy.errors import InputError
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.tree import Element, Node, Text, visible_text
from desdl_scrapy.ui.client import PersonClient

_ACTIVE = frozenset(
    """applet base embed fencedframe frame frameset iframe meta noembed noframes noscript object
    script""".split()  # noqa: SIM905
)
_ACTIVE_ATTRIBUTES = re.compile(r"on.*|autofocus|autoplay|ping|action|formaction|target|is|inert")
_DOCTYPE = re.compile(r"(?i)<!doctype[^<>]{0,200}>")


@dataclass(eq=False)
class Source:
    page: Page
    client: PersonClient | None = None  # None: a file
    name: str = ""
    is_rendered: bool = False
    notes: list[str] = field(default_factory=list)
    id: str = field(default_factory=lambda: secrets.token_urlsafe(12))

    @cached_property
    def elements(self) -> list[Element]:
        return self.page.document.select("*")

    @cached_property
    def numbers(self) -> dict[Element, int]:
        return {element: number for number, element in enumerate(self.elements)}

    @property
    def is_on_web(self) -> bool:
        return self.page.url.startswith(("http:", "https:"))

    @property
    def doctype(self) -> str:
        """It decides whether the browser lays the page out in quirks mode."""
        found = _DOCTYPE.search(self.page.text[:4096])
        return found[0] if found else ""

    def element(self, number: int) -> Element:
        if not 0 <= number < len(self.elements):
            raise InputError("the page has no such element", cure="point at it again")
        return self.elements[number]

    def describe(self) -> dict[str, Any]:
        title = self.page.document.select_one("title")
        url = self.page.url if self.is_on_web else ""
        return {
            "id": self.id,
            "url": self.client.redact(url) if self.client else url,
            "title": self.name or (title and visible_text(title)) or url,
            "isLive": self.client is not None,
            "isRendered": self.is_rendered,
            "notes": self.notes,
        }

    def saved_form(self) -> bytes:
        """Without passwords. A file has no header, so a byte-order mark names its charset."""
        page = self.page
        text = self.client.redact(page.text) if self.client else page.text
        if isinstance(page.body, bytes) and Page(page.body).text == text:
            return page.body
        return codecs.BOM_UTF8 + text.encode(errors="replace")

    def inert_tree(self) -> list[list[Any]]:
        """In page order: [parent, text] or [parent, tag, namespace, attributes, number]."""
        nodes: list[list[Any]] = []
        waiting: list[tuple[Node, int]] = [(each, -1) for each in self.elements[:1]]
        while waiting:
            node, parent = waiting.pop()
            if isinstance(node, Text):
                nodes.append([parent, node.data])
            elif isinstance(node, Element):
                number = self.numbers[node]
                if _is_active(node):  # its place is kept, as style sheets count children
                    nodes.append([parent, "template", "html", {}, number])
                    continue
                namespace = node.namespace.name.lower()
                nodes.append([parent, node.tag, namespace, _attributes(node), number])
                waiting += [(child, number) for child in reversed(node.children)]
        return nodes


def _is_active(element: Element) -> bool:
    if element.tag == "link":
        return (element.attr("rel") or "").lower().split() != ["stylesheet"]
    return element.tag.lower() in _ACTIVE


def _attributes(element: Element) -> dict[str, str]:
    kept = {
        name: element.attr(name) or ""
        for name in element.attrs
        if not _ACTIVE_ATTRIBUTES.fullmatch(name.lower())
    }
    if "name" in kept:  # a name such as "body" would hide that property of the document or form
        kept["name"] = f"page-{kept['name']}"
    if element.tag in ("a", "area") and "href" in kept:
        kept["href"] = "#"
    if element.tag == "img" and (lazy := kept.get("data-src")):
        kept["src"] = lazy
    return kept
