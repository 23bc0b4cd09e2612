"""The places on a page where a value may be, and the ways of reading an element to get them."""

import html
import json
import re
from dataclasses import dataclass
from typing import Any, NamedTuple

from desdl_scrapy.page.page import Page
from desdl_scrapy.page.tree import (
    BLOCKS,
    UNSEEN,
    Element,
    Node,
    Text,
    child_elements,
    collapse,
    is_hidden,
    visible_text,
)
from desdl_scrapy.page.values.markup import Notation, Sourced, notation_of, text_with_cents
from desdl_scrapy.wrapper.images import image_source
from desdl_scrapy.wrapper.structured import Fact, structured_data

KINDS = ("text", "text-without", "own-text", "lines", "cents", "attribute", "link", "image")
DATA_KINDS = ("schema", "state", "json")  # `json` is what patterns of format 1 have
LINK_ATTRIBUTES = frozenset({"href", "src", "action", "data-src", "data-href", "poster"})

_LONGEST_PRICE = 100
_TWO_DIGITS = re.compile(r"\d\d")


@dataclass(frozen=True, order=True)
class ReadMode:
    """A way to get text from an element. `detail` is an attribute, JSON path, selector or mark."""

    kind: str = "text"
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.kind} {self.detail}".strip()

    @property
    def is_visible(self) -> bool:
        return self.kind not in ("attribute", "link", "image") and not self.is_data

    @property
    def is_data(self) -> bool:
        return self.kind in DATA_KINDS

    @property
    def is_link(self) -> bool:
        return self.kind == "image" or (not self.is_data and self.detail in LINK_ATTRIBUTES)

    def places(self, element: Element, page: Page, *, with_hidden: bool = False) -> list["Place"]:
        """The places, none of them blank, that this reading finds in one element."""
        match self.kind:
            case "json":
                return [place for place in _json_places(element) if place.reading == self]
            case "schema":
                return [each for each in self.schema_places(page) if each.element == element]
            case "state":
                return self._of_facts(structured_data(page).state(element).get(self.detail, []))
        pieces = [piece for piece in self._pieces(element, page, with_hidden) if piece[0]]
        return [
            Place(text, element, self, first, last, number, len(pieces))
            for number, (text, first, last) in enumerate(pieces, 1)
        ]

    def schema_places(self, page: Page) -> list["Place"]:
        """The places at this reading's path, wherever on the page its items are."""
        return self._of_facts(structured_data(page).schema(self.detail))

    def _of_facts(self, facts: list[Fact]) -> list["Place"]:
        return [
            Place(text, each.element, self, each.element, each.element, offset=each.order)
            for each in facts
            if (text := each.text)
        ]

    def _pieces(
        self, element: Element, page: Page, with_hidden: bool
    ) -> list[tuple[str, Node, Node]]:
        match self.kind:
            case "own-text":
                return _own_texts(element)
            case "lines":
                return _lines(element, with_hidden)
            case "text-without":
                return _text_without(element, self.detail, with_hidden)
            case "cents":
                text = text_with_cents(element, self.detail)
            case "attribute":
                text = collapse(element.attr(self.detail) or "")
            case "link":
                link = element.attr(self.detail)
                text = (link and page.resolve(link)) or ""
            case "image":
                _, text = image_source(element) or ("", "")
                text = (text and page.resolve(text)) or "" if self.detail else collapse(text)
            case _:
                text = visible_text(element, with_hidden=with_hidden)
        return [(text, element, element)]


TEXT, OWN_TEXT, LINES = ReadMode("text"), ReadMode("own-text"), ReadMode("lines")


class Place(NamedTuple):
    """A text that is read from `element`, and that stretches from node `first` to node `last`."""

    text: str
    element: Element
    reading: ReadMode
    first: Node
    last: Node
    number: int = 1
    among: int = 1
    offset: int = 0  # orders the places of one JSON text

    @classmethod
    def whole(cls, element: Element, text: str = "") -> "Place":
        """The place of all of an element's text."""
        return cls(text, element, TEXT, element, element)

    @property
    def parts(self) -> tuple[int, int]:
        """Its number among its element's places, from the first and from the last."""
        return self.number, self.number - self.among - 1

    @property
    def attribute(self) -> str | None:
        """The attribute that the text is read from, if it is one."""
        if self.reading.kind == "image" and (source := image_source(self.element)):
            return source[0]
        return self.reading.detail if self.reading.kind in ("attribute", "link") else None

    @property
    def sourced(self) -> Sourced:
        """The text, with what the markup says about a number in it."""
        if self.reading.kind == "attribute":
            return Sourced(self.text, notation_of(self.element, self.reading.detail))
        if self.reading.is_data and self.element.tag != "script":
            if self.reading.kind == "state":
                return Sourced(self.text, Notation.PROGRAMS)
            if self.element.attr("content") is not None:
                return Sourced(self.text, Notation.STANDARD)
        return Sourced(self.text, notation_of(self.element), self.element)


def has_own_text(element: Element) -> bool:
    return any(isinstance(each, Text) and each.data.strip() for each in element.children)


def readings_of(element: Element) -> list[ReadMode]:
    children = child_elements(element)
    if not children:
        return [TEXT]
    has_text = has_own_text(element)
    has_inline = has_text or any(child.tag not in BLOCKS for child in children)
    is_broken = has_inline and (
        any(child.tag in BLOCKS for child in children) or element.select_one("br") is not None
    )
    return [TEXT, *[OWN_TEXT] * has_text, *[LINES] * is_broken]


def cents_readings(whole: Place) -> list[ReadMode]:
    """For a short text with raised cents, which a user types as $14.95 or as $14,95."""
    if len(whole.text) > _LONGEST_PRICE or not _TWO_DIGITS.search(whole.text):
        return []
    is_raised = text_with_cents(whole.element, ".") != whole.text
    return [ReadMode("cents", mark) for mark in ".,"] if is_raised else []


def _own_texts(element: Element) -> list[tuple[str, Node, Node]]:
    """The texts between child elements. Frameworks put comments in sentences, so none ends one."""
    runs: list[list[Text]] = [[]]
    for child in element.children:
        if isinstance(child, Text):
            runs[-1].append(child)
        elif isinstance(child, Element) and runs[-1]:
            runs.append([])
    return [_joined(run) for run in runs if run]


def _lines(element: Element, with_hidden: bool) -> list[tuple[str, Node, Node]]:
    """The runs of text between line breaks, leaving out the blocks that the element holds."""
    runs: list[list[Text]] = [[]]
    waiting = list(reversed(element.children))
    while waiting:
        node = waiting.pop()
        if isinstance(node, Text):
            if runs[-1] or node.data.strip():
                runs[-1].append(node)
        elif isinstance(node, Element) and (with_hidden or not is_hidden(node)):
            if node.tag in BLOCKS:
                runs.append([])
            elif node.tag not in UNSEEN:
                waiting.extend(reversed(node.children))
    return [_joined(run) for run in runs if run]


def _joined(run: list[Text]) -> tuple[str, Node, Node]:
    return collapse("".join([node.data for node in run])), run[0], run[-1]


def _text_without(
    element: Element, selector: str, with_hidden: bool
) -> list[tuple[str, Node, Node]]:
    kept: list[tuple[str, Node]] = []
    for child in element.children:
        if isinstance(child, Text):
            kept.append((child.data, child))
        elif (
            isinstance(child, Element)
            and child.tag not in UNSEEN
            and (with_hidden or not is_hidden(child))
        ):
            text = "" if child.matches(selector) else visible_text(child, with_hidden=with_hidden)
            source = " " if child.tag in BLOCKS else child.text
            before, after = (" " * edge.isspace() for edge in (source[:1], source[-1:]))
            kept.append((before + text + after, child))
    shown = [node for text, node in kept if text.strip()]
    return [(collapse("".join(text for text, _ in kept)), shown[0], shown[-1])] if shown else []


def data_places(page: Page) -> list[Place]:
    """The values of a page's JSON-LD, and of the state in its scripts and attributes."""
    data = structured_data(page)
    schema = (ReadMode("schema", path).schema_places(page) for path in data.schema_paths())
    places = [place for found in schema for place in found if place.element.tag == "script"]
    for element in data.state_holders:
        for path in data.state(element):
            places += ReadMode("state", path).places(element, page)
    return places


def _json_places(script: Element) -> list[Place]:
    """The scalars of a JSON text, for format 1. A path starts at the outermost `@type`."""
    try:
        document = json.loads(script.text, strict=False, parse_float=str, parse_int=str)
    except (ValueError, RecursionError):
        return []
    places: list[Place] = []
    waiting: list[tuple[str, Any]] = [("", document)]
    while waiting:
        path, value = waiting.pop()
        if isinstance(value, list):
            waiting.extend((path, each) for each in reversed(value))
        elif isinstance(value, dict):
            if path in ("", "@graph"):
                kind = value.get("@type", "")
                path = str(kind[0] if isinstance(kind, list) and kind else kind)
            waiting.extend(
                (key if key == "@graph" or not path else f"{path}.{key}", each)
                for key, each in reversed(value.items())
            )
        elif isinstance(value, str) and (text := collapse(html.unescape(value))):
            reading = ReadMode("json", path)
            places.append(Place(text, script, reading, script, script, offset=len(places)))
    return places
