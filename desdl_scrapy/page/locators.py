"""Describes an element of our tree so that a live browser can find it in its own.

A position alone will not do, since the page's scripts add elements before the browser looks.
"""

from collections import defaultdict
from dataclasses import dataclass

from desdl_scrapy.page.page import Page
from desdl_scrapy.page.tree import Element

_TEXT_LENGTH = 200


@dataclass(frozen=True)
class Likeness:
    tag: str
    attributes: tuple[tuple[str, str], ...]
    text: str  # how its text starts, without white space


@dataclass(frozen=True)
class Locator:
    likeness: Likeness
    ordinal: int  # among the elements that look the same
    css: str  # the last resort, for an element that scripts have altered


class Locators:
    def __init__(self, page: Page) -> None:
        self._page = page
        self._by_tag: dict[str, dict[Element, tuple[Likeness, int]]] = {}

    def of(self, element: Element) -> Locator:
        if element.tag not in self._by_tag:
            self._by_tag[element.tag] = self._describe_all(element.tag)
        return Locator(*self._by_tag[element.tag][element], element.css_path())

    def _describe_all(self, tag: str) -> dict[Element, tuple[Likeness, int]]:
        seen: dict[Likeness, int] = defaultdict(int)
        described = {}
        for element in self._page.document.find_all(tag):
            attributes = tuple((name, element.attr(name) or "") for name in element.attrs)
            likeness = Likeness(tag, attributes, "".join(element.text.split())[:_TEXT_LENGTH])
            described[element] = likeness, seen[likeness]
            seen[likeness] += 1
        return described
