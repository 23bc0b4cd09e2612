"""A page reduced to what it shows: a tree of boxes, whose leaves are texts, links and images."""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Flag, auto
from functools import cached_property, lru_cache

from desdl_scrapy.page.page import Page
from desdl_scrapy.page.tree import UNSEEN, Element, Text, collapse, is_hidden, visible_text
from desdl_scrapy.wrapper import names
from desdl_scrapy.wrapper.images import image_source
from desdl_scrapy.wrapper.learn.looks import FORMATTING
from desdl_scrapy.wrapper.struck import is_crossed_out
from desdl_scrapy.wrapper.suggest import vocabulary
from desdl_scrapy.wrapper.suggest.values import SuggestedValue

TEXT_TAG = "#text"
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
CELLS = frozenset({"td", "th"})

_SKIPPED = UNSEEN | {"head", "select", "svg", "textarea", "datalist", "video", "audio", "object"}
_KEPT_EMPTY = CELLS | {"br", "hr"}
_NAMING_ATTRIBUTES = ("class", "id", "itemprop", "data-testid", "data-test", "data-qa", "role")
_FRAME_TAGS = frozenset({"nav", "aside", "footer", "header", "dialog"})
_STRIKING_RULE = re.compile(r"(?:^|})\s*\.([\w-]+)\s*\{[^{}]*line-through")
_ADDRESS_ATTRIBUTES = {"a": "href", "img": "src"}
_NO_ADDRESS = re.compile(r"(?i)\s*(?:$|#|javascript:|data:)")
_LARGEST_ASIDE = 0.6  # of a page's text; what holds more is the page, whatever it is called


class Zone(Flag):
    """What kind of part of its page a box is in."""

    MAIN = 0
    FRAME = auto()  # menus, the header, the footer and sidebars
    RELATED = auto()  # "you may also like"
    HIDDEN = auto()
    STRUCK = auto()


@dataclass(eq=False)
class Box:
    """An element, or a run of text in `element`. It holds the leaves from `start` up to `end`."""

    element: Element
    tag: str
    parent: "Box | None" = None
    run: str = ""
    children: list["Box"] = field(default_factory=list)
    start: int = 0
    end: int = 0
    size: int = 0  # characters of text
    zone: Zone = Zone.MAIN
    path: int = 0  # equal for boxes under the same tags, and in the same table column
    lineage: int = 0  # equal for boxes under the same tags and classes

    @cached_property
    def text(self) -> str:
        return self.run or visible_text(self.element)

    @cached_property
    def value(self) -> SuggestedValue:
        return SuggestedValue(self.text, self.element)

    @cached_property
    def classes(self) -> tuple[str, ...]:
        """Those that one record can share with the next."""
        return () if self.run else _lasting(self.element.attr("class") or "")

    @cached_property
    def words(self) -> frozenset[str]:
        """The words by which the markup names the element."""
        written = " ".join(filter(None, map(self.element.attr, _NAMING_ATTRIBUTES)))
        return frozenset(names.words(written))

    @cached_property
    def address(self) -> SuggestedValue | None:
        """Where a link leads, or an image comes from."""
        if not (attribute := _ADDRESS_ATTRIBUTES.get(self.tag)):
            return None
        written = self.element.attr(attribute) or ""
        if self.tag == "img" and (source := image_source(self.element)):
            attribute, written = source
        if _NO_ADDRESS.match(written):
            return None
        return SuggestedValue(collapse(written), self.element, attribute)

    def ancestors(self) -> Iterator["Box"]:
        box = self.parent
        while box:
            yield box
            box = box.parent


class Outline:
    """`boxes` and `leaves` are in page order. A link is a leaf too, before those that it holds."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.boxes: list[Box] = []
        self.leaves: list[Box] = []
        self._numbers: dict[Hashable, int] = {}
        styles = (each.text for each in page.document.select("style"))
        self._struck_classes = {name for each in styles for name in _STRIKING_RULE.findall(each)}
        if (root := page.document.root) is not None:
            self._grow(Box(root, root.tag))
        for box in self.boxes:
            if box.children and box.children[0].tag == "tr":
                _repeat_spanning_cells(box.children)
            self._place_children(box)

    def leaves_of(self, siblings: Sequence[Box]) -> list[Box]:
        return self.leaves[siblings[0].start : siblings[-1].end]

    def _grow(self, root: Box) -> None:
        boxes = [root]
        waiting = [(root, _children(root))]
        while waiting:
            box, children = waiting[-1]
            if child := next(children, None):
                child.start = len(self.leaves)
                boxes.append(child)
                if child.run or child.address:
                    self.leaves.append(child)
                waiting.append((child, iter(()) if child.run else _children(child)))
                continue
            waiting.pop()
            box.end = len(self.leaves)
            box.size += len(box.run)
            if box.parent and _is_kept(box):
                box.parent.children.append(box)
                box.parent.size += box.size
        self.boxes = [box for box in boxes if box.end > box.start]

    def _place_children(self, box: Box) -> None:
        after_related_heading = False
        for number, child in enumerate(box.children):
            if child.tag in FORMATTING:
                child.path, child.lineage = box.path, box.lineage
            else:
                column = number if child.tag in CELLS else None
                child.path = self._number(box.path, child.tag, column)
                child.lineage = self._number(box.lineage, child.tag, child.classes[:1])
            if child.tag in HEADINGS or (number == 0 and child.size < 60):
                is_related = child.tag != "h1" and vocabulary.RELATED_HEADING.search(child.text)
                after_related_heading = bool(is_related) and not child.element.closest("a")
            child.zone = box.zone
            is_small = child.size < _LARGEST_ASIDE * self.boxes[0].size
            if not child.run and (is_small or child.tag in _FRAME_TAGS):
                child.zone |= _own_zone(child, self._struck_classes)
                if after_related_heading:
                    child.zone |= Zone.RELATED

    def _number(self, *key: Hashable) -> int:
        return self._numbers.setdefault(key, len(self._numbers) + 1)


def _children(box: Box) -> Iterator[Box]:
    """A box for each element and text. Frameworks put comments in sentences, so none ends one."""
    run = ""
    for node in box.element.children:
        if isinstance(node, Text):
            run += node.data
        elif isinstance(node, Element):
            if text := collapse(run):
                yield Box(box.element, TEXT_TAG, box, text)
            run = ""
            if (tag := node.tag) not in _SKIPPED:
                yield Box(node, tag, box)
    if text := collapse(run):
        yield Box(box.element, TEXT_TAG, box, text)


def _repeat_spanning_cells(rows: Sequence[Box]) -> None:
    """A cell that spans rows becomes a child of each, so that their columns line up."""
    for number, row in enumerate(rows):
        for column, cell in enumerate(row.children):
            span = cell.element.attr("rowspan") or "" if cell.parent is row else ""
            if cell.tag in CELLS and span.isdecimal() and len(span) < 4:
                for below in rows[number + 1 : number + int(span)]:
                    below.children.insert(column, cell)


def _is_kept(box: Box) -> bool:
    return box.end > box.start or box.tag in _KEPT_EMPTY


def _own_zone(box: Box, struck_classes: set[str]) -> Zone:
    element, zone = box.element, Zone.MAIN
    if box.tag in _FRAME_TAGS or not vocabulary.FRAME_NAMES.isdisjoint(box.words):
        is_section_of_content = box.tag in ("header", "footer") and element.closest("article, main")
        if not is_section_of_content and not element.select_one("h1"):
            zone |= Zone.FRAME
    if box.tag == "label" and (element.attr("for") or element.select_one("input")):
        zone |= Zone.FRAME  # a filter
    if not vocabulary.RELATED_NAMES.isdisjoint(box.words) and not element.select_one("h1"):
        zone |= Zone.RELATED
    if is_hidden(element):
        zone |= Zone.HIDDEN
    if is_crossed_out(element) or not struck_classes.isdisjoint(names.classes(element)):
        zone |= Zone.STRUCK
    return zone


@lru_cache(maxsize=5000)
def _lasting(written: str) -> tuple[str, ...]:
    kept = (name for name in written.split() if names.kind_of(name) is not names.NameKind.STATE)
    return tuple(dict.fromkeys(re.sub(r"\d+$", "", name) for name in kept))
