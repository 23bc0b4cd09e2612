"""The pages of a lesson, numbered as one, so that a set of places is the bits of an integer."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, chain
from typing import NamedTuple

from desdl_scrapy.page.page import Page
from desdl_scrapy.page.tree import (
    BLOCKS,
    UNSEEN,
    Element,
    Node,
    Text,
    collapse,
    is_hidden,
    visible_text,
)
from desdl_scrapy.wrapper.labels import Label, Scan, stem
from desdl_scrapy.wrapper.masks import members
from desdl_scrapy.wrapper.places import TEXT, Place, ReadMode
from desdl_scrapy.wrapper.struck import is_crossed_out
from desdl_scrapy.wrapper.structured import structured_data

_ONE = ord("1")


class Span(NamedTuple):
    """The positions from `first` to `last`, both included."""

    first: int
    last: int

    def holds(self, position: int) -> bool:
        return self.first <= position <= self.last


class DomIndex:
    """Every node has a position: its number in page order, page after page."""

    def __init__(self, pages: Sequence[Page]) -> None:
        self.scans = [Scan(page) for page in pages]
        self.nodes: list[Node] = []
        self.pages: list[Span] = []
        for page in pages:
            first = len(self.nodes)
            self.nodes += [page.document, *page.document.descendants]
            self.pages.append(Span(first, len(self.nodes) - 1))
        self.position = {node: position for position, node in enumerate(self.nodes)}
        self.elements = {p: node for p, node in enumerate(self.nodes) if isinstance(node, Element)}
        self.parent = [-1 if (p := n.parent) is None else self.position[p] for n in self.nodes]
        self.end = list(range(len(self.nodes)))
        for position in reversed(range(len(self.nodes))):
            if (parent := self.parent[position]) >= 0:
                self.end[parent] = max(self.end[parent], self.end[position])
        self._source, self._offsets = self._flatten()
        hidden = (self.parent[p] for p, element in self.elements.items() if is_hidden(element))
        # What is hidden inside an element is left out, so that its text is no slice of the whole.
        holders = {outer for position in set(hidden) for outer in self.lineage(position)}
        self._shown = {position: visible_text(self.nodes[position]) for position in holders}
        self._place_indexes: dict[ReadMode, PlaceIndex] = {}
        self._selected: dict[str, list[Element]] = {}

    def _flatten(self) -> tuple[str, list[int]]:
        """All visible text as one string, of which each element's text is a slice."""
        pieces = [""] * len(self.nodes)
        unseen_until = -1
        for position, node in enumerate(self.nodes):
            if position <= unseen_until:
                continue
            if isinstance(node, Text):
                pieces[position] = node.data + pieces[position]
            elif isinstance(node, Element):
                if node.tag in UNSEEN:
                    unseen_until = self.end[position]
                elif node.tag in BLOCKS:
                    pieces[position] += " "
                    pieces[self.end[position]] += " "
        return "".join(pieces), [0, *accumulate(map(len, pieces))]

    def text(self, position: int) -> str:
        if position in self._shown:
            return self._shown[position]
        return collapse(
            self._source[self._offsets[position] : self._offsets[self.end[position] + 1]]
        )

    @cached_property
    def struck(self) -> list[Span]:
        """What is crossed out."""
        return [self.span(p) for p, element in self.elements.items() if is_crossed_out(element)]

    def texts(self, position: int, reading: ReadMode) -> list[str]:
        if reading == TEXT:
            return [text] if (text := self.text(position)) else []
        places = reading.places(self.elements[position], self.scan_of(position).page)
        return [place.text for place in places]

    def elements_in(self, span: Span) -> Iterator[int]:
        return filter(self.elements.__contains__, range(span.first, span.last + 1))

    def span(self, position: int) -> Span:
        return Span(position, self.end[position])

    def span_of(self, place: Place) -> Span:
        return Span(self.position[place.first], self.end[self.position[place.last]])

    def outermost(self, position: int) -> int:
        """The highest element that shows just what this one does."""
        text = self.text(position)
        while text and self.parent[position] in self.elements:
            if self.text(self.parent[position]) != text:
                break
            position = self.parent[position]
        return position

    def page_of(self, position: int) -> int:
        return bisect_right(self.pages, position, key=lambda span: span.first) - 1

    def scan_of(self, position: int) -> Scan:
        return self.scans[self.page_of(position)]

    def lineage(self, position: int) -> Iterator[int]:
        """An element, then its ancestors."""
        while position in self.elements:
            yield position
            position = self.parent[position]

    def around(self, first: int, last: int) -> int:
        """The smallest element that holds both positions."""
        while self.parent[first] >= 0 and (self.end[first] < last or first not in self.elements):
            first = self.parent[first]
        return first

    def select(self, css: str) -> list[Element]:
        if css not in self._selected:
            self._selected[css] = [e for scan in self.scans for e in scan.page.document.select(css)]
        return self._selected[css]

    def place_index(self, reading: ReadMode) -> "PlaceIndex":
        if reading not in self._place_indexes:
            self._place_indexes[reading] = PlaceIndex(self, reading, self._read(reading))
        return self._place_indexes[reading]

    def _read(self, reading: ReadMode) -> Iterator[Place]:
        """All the places of a reading. Whole texts include blank ones, which may be rows."""
        if reading.is_data:
            for page in (scan.page for scan in self.scans):
                if reading.kind == "schema":
                    yield from reading.schema_places(page)
                elif reading.kind == "state":
                    for element in structured_data(page).state_holders:
                        yield from reading.places(element, page)
            return
        is_trimmed = reading.kind == "text-without"
        holders = {each.parent for each in self.select(reading.detail)} if is_trimmed else set()
        for position, element in self.elements.items():
            if reading.kind == "image":
                is_read = element.tag == "img"
            elif not reading.is_visible:
                is_read = element.attr(reading.detail) is not None
            elif reading == TEXT or (is_trimmed and element not in holders):
                yield Place(self.text(position), element, reading, element, element)
                continue
            else:
                is_read = element.tag not in UNSEEN
            if is_read:
                yield from reading.places(element, self.scan_of(position).page)


class PlaceIndex:
    """The places that one reading finds, in page order. Place n is bit n of a mask."""

    def __init__(self, dom: DomIndex, reading: ReadMode, places: Iterable[Place]) -> None:
        self.dom = dom
        self.reading = reading
        self.places = sorted(places, key=lambda place: dom.position[place.first])
        self.positions = [dom.position[place.first] for place in self.places]
        self.in_element: dict[Node, list[int]] = defaultdict(list)
        for index, place in enumerate(self.places):
            self.in_element[place.element].append(index)
        self.all = (1 << len(self.places)) - 1
        self.filled = self.mask(index for index, place in enumerate(self.places) if place.text)
        self._css: dict[str, int] = {}
        self._tested: dict[Hashable, int] = defaultdict(int)
        self._passed: dict[Hashable, list[int]] = defaultdict(list)
        self._masks: dict[Hashable, tuple[int, int]] = {}

    def mask(self, indexes: Iterable[int]) -> int:
        digits = bytearray(b"0") * (len(self.places) + 1)
        for index in indexes:
            digits[index] = _ONE
        return int(digits[::-1], 2)

    def indexes(self, span: Span) -> range:
        return range(
            bisect_left(self.positions, span.first), bisect_right(self.positions, span.last)
        )

    def within(self, spans: Iterable[Span]) -> int:
        digits = bytearray(b"0") * (len(self.places) + 1)
        for run in map(self.indexes, spans):
            digits[run.start : run.start + len(run)] = b"1" * len(run)
        return int(digits[::-1], 2)

    def matching(self, css: str) -> int:
        if css not in self._css:
            found = filter(None, map(self.in_element.get, self.dom.select(css)))
            self._css[css] = self.mask(chain.from_iterable(found))
        return self._css[css]

    def passing(
        self, test: Hashable, keys: Callable[[Place], Iterable[Hashable]], key: Hashable, among: int
    ) -> int:
        """The places for which `keys` gives `key`. It is called once for a place and a `test`."""
        if unknown := among & ~self._tested[test]:
            for index in members(unknown):
                for each in keys(self.places[index]):
                    self._passed[test, each].append(index)
            self._tested[test] |= among
        indexes = self._passed.get((test, key), ())
        if self._masks.get((test, key), (-1, 0))[0] != len(indexes):
            self._masks[test, key] = len(indexes), self.mask(indexes)
        return self._masks[test, key][1] & among

    def bearing(self, label: Label, among: int) -> int:
        def keys(place: Place) -> list[tuple[str, int]]:
            scan = self.dom.scan_of(self.dom.position[place.first])
            return [(stem(text), apart) for text, apart, _ in scan.labels(place, label.relation)]

        return self.passing(label.relation, keys, (stem(label.text), label.apart), among)
