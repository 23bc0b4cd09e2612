"""The words that a reader takes as the label of a place: beside it, above it, or over it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice, takewhile

from desdl_scrapy.page.page import Page
from desdl_scrapy.page.tree import BLOCKS, UNSEEN, Element, Node, Text, child_elements, visible_text
from desdl_scrapy.wrapper.grid import Grid
from desdl_scrapy.wrapper.places import Place

NEARBY = ("after", "before", "beside", "under")
# `column`, the top cell of the table, is what patterns of format 1 have for `header`.
RELATIONS = (*NEARBY, "header", "column", "below", "reads")
HEADING_LIKE_TAGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6", "th", "dt", "caption", "legend"})
EMPHASES = frozenset({"b", "strong", "label"})
LONGEST_LABEL = 60

_REACH = 80  # nodes; a label is near, and a bound keeps long pages linear
_WORD = re.compile(r"[^\W\d_]")
_SIGN = re.compile(r"[^\W_]")
_NOISE = re.compile(r"\(s\)|[\W_]+")
_LONE_NUMBER = re.compile(r"(?<![\w-])\d[\d.,]*(?!\w)")


@lru_cache(maxsize=20_000)
def stem(text: str) -> str:
    """What is compared of a label, so that "Director:" is "Directors" and "DIRECTOR(S)"."""
    words = _NOISE.sub(" ", _LONE_NUMBER.sub(" ", text.casefold())).split()
    return " ".join(word.removesuffix("s") if len(word) > 3 else word for word in words)


@dataclass(frozen=True, order=True)
class Label:
    """Words that a place must have in some relation to it, such as "after".

    `apart` counts the blocks between the two, so that a label does not reach into the next row.
    None is any number.
    """

    relation: str
    text: str
    apart: int | None = None


class Scan:
    """A page that is being read, with what has been worked out about it so far.

    A pattern of format 1 reads it literally: hidden text and second copies of rows and items are
    kept, and a cell belongs to one row.
    """

    def __init__(self, page: Page, *, is_literal: bool = False) -> None:
        self.page = page
        self.is_literal = is_literal
        self._headings: dict[Node, Text | None] = {}
        self._cells: dict[Node, list[Element]] = {}
        self._grids: dict[Node, Grid] = {}

    @cached_property
    def positions(self) -> dict[Node, int]:
        return {node: position for position, node in enumerate(self.page.document.descendants)}

    def grid_of(self, cell: Element) -> Grid:
        table = cell.closest("table") or cell
        if table not in self._grids:
            self._grids[table] = Grid(table)
        return self._grids[table]

    def column_number(self, element: Element) -> int:
        """The column of the table cell that an element is in, from 1. Outside a table it is 0."""
        cell = element.closest("td, th")
        return 0 if cell is None else self.grid_of(cell).column.get(cell, 0)

    def bears(self, place: Place, label: Label) -> bool:
        return any(
            label.apart in (apart, None) and stem(text) == stem(label.text)
            for text, apart, _ in self.labels(place, label.relation)
        )

    def labels(self, place: Place, relation: str) -> Iterator[tuple[str, int, Node]]:
        """Each text in that relation to the place, with its `apart` and its node."""
        match relation:
            case "after" | "before":
                forward = relation == "before"
                if found := _neighbour(place.last if forward else place.first, forward):
                    yield found[0].data, found[1], found[0]
            case "beside":
                yield from _openings(place.first)
            case "under":
                if heading := self._heading(place.first):
                    yield heading.data, _blocks_apart(heading, place.first), heading
            case "header":
                cell = place.element.closest("td, th")
                if cell is not None and (header := self.grid_of(cell).header_of(cell)) is not None:
                    yield visible_text(header, with_hidden=True), 0, header
            case "column" | "below":
                if cell := self._cell_above(place.element, topmost=relation == "column"):
                    yield visible_text(cell, with_hidden=True), 0, cell
            case _:
                element = place.element
                words = visible_text(element, with_hidden=True) or element.attr("alt") or ""
                for word in words.split()[:8]:
                    yield word, 0, element

    def _heading(self, node: Node) -> Text | None:
        """The nearest heading before a node. Walks are remembered, so a page is walked once."""
        heading = None
        trail = []
        for earlier, _ in _walk(node, forward=False):
            if earlier in self._headings:
                heading = self._headings[earlier]
                break
            if isinstance(earlier, Text) and is_heading(earlier):
                heading = earlier
                break
            trail.append(earlier)
        self._headings.update(dict.fromkeys(trail, heading))
        return heading

    def _cell_above(self, element: Element, *, topmost: bool) -> Element | None:
        cell = element.closest("td, th")
        row = cell.parent if cell else None
        table = cell.closest("table") if cell else None
        if cell is None or table is None or not isinstance(row, Element):
            return None
        if topmost:
            above = table.select_one("tr")
        else:
            above = next((e for e in row.previous_siblings if isinstance(e, Element)), None)
        if above is None or above == row or cell not in (cells := self._columns(row)):
            return None
        index, heads = cells.index(cell), self._columns(above)
        return heads[index] if len(heads) == len(cells) else None

    def _columns(self, row: Element) -> list[Element]:
        """A row's cells, each as often as it spans columns."""
        if row not in self._cells:
            self._cells[row] = [cell for cell in child_elements(row) for _ in range(_span(cell))]
        return self._cells[row]


def _blocks_apart(heading: Node, node: Node) -> int:
    """Counts the heading's own blocks, so that its force ends with the section that it opens."""
    around = set(node.ancestors)
    own = takewhile(lambda each: each not in around, heading.ancestors)
    return sum(map(_is_block, own))


def _span(cell: Element) -> int:
    span = (cell.attr("colspan") or "").strip()
    return max(int(span), 1) if span.isdecimal() and len(span) < 3 else 1


def is_heading(text: Text) -> bool:
    """Whether a text is set as headings and labels are."""
    words = text.data.strip()
    if len(words) > LONGEST_LABEL or not _WORD.search(words):
        return False
    if words.endswith((":", "：")):
        return True
    parent = text.parent
    for _ in range(3):
        if not isinstance(parent, Element) or parent.tag == "a":
            return False
        if parent.tag in HEADING_LIKE_TAGS or parent.tag in EMPHASES:
            return True
        parent = parent.parent
    return False


def _walk(node: Node, forward: bool) -> Iterator[tuple[Node, int]]:
    """The nodes on one side, nearest first, each with the number of block edges on the way."""
    edges = int(_is_block(node))
    entered = 0
    current: Node | None = node
    while current is not None:
        sibling = current.next_sibling if forward else current.previous_sibling
        if sibling is None:
            current = current.parent
            edges += _is_block(current) * (-1 if entered else 1)
            entered = max(entered - 1, 0)
            continue
        current = sibling
        while isinstance(current, Element) and len(current) and current.tag not in UNSEEN:
            edges += current.tag in BLOCKS
            entered += 1
            current = current[0 if forward else -1]
        yield current, edges


def _is_block(node: Node | None) -> bool:
    return isinstance(node, Element) and node.tag in BLOCKS


def _neighbour(node: Node, forward: bool) -> tuple[Text, int] | None:
    """The nearest text that holds a word. A bare number is a value, and ends the search."""
    for other, edges in islice(_walk(node, forward), _REACH):
        if isinstance(other, Text) and (sign := _SIGN.search(other.data)):
            return (other, edges) if _WORD.search(other.data, sign.start()) else None
    return None


def _openings(node: Node) -> Iterator[tuple[str, int, Node]]:
    """The first words of each of the nearest blocks around a node, where they are not its own."""
    apart = 0
    inner = node
    for outer in node.ancestors:
        if not isinstance(outer, Element) or apart > 3:
            return
        if outer.tag in BLOCKS:
            apart += 1
            for each in islice(outer.descendants, _REACH):
                if each == inner:
                    break
                if isinstance(each, Text) and _WORD.search(each.data):
                    yield each.data, apart, each
                    break
            inner = outer
