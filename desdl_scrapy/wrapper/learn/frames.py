"""What makes a row of a table: a whole page, an element around it, or only the order of values."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from desdl_scrapy.wrapper.dom_index import DomIndex, Span
from desdl_scrapy.wrapper.learn.looks import Looks
from desdl_scrapy.wrapper.learn.marks import MarkedRow
from desdl_scrapy.wrapper.learn.row_elements import find_row_elements, level_with, row_rules
from desdl_scrapy.wrapper.learn.similar_rows import find_similar_rows
from desdl_scrapy.wrapper.rules import Rule


@dataclass(frozen=True)
class Frame:
    """What is known of where a table's rows are.

    A value counts only in `inside`, and is expected only in `region`. `guessed` are all the rows,
    labelled or not. `bases` are the elements from which the looks of values are taken.
    """

    rows: Literal["page", "order"] | tuple[Rule, ...]
    marked: dict[MarkedRow, Span]
    inside: Sequence[Span]
    region: Sequence[Span]
    guessed: Sequence[Span]
    bases: frozenset[int]

    @property
    def has_row_elements(self) -> bool:
        return isinstance(self.rows, tuple)

    def base_of(self, dom: DomIndex, position: int) -> int:
        return next((each for each in dom.lineage(position) if each in self.bases), -1)


def page_frame(dom: DomIndex, rows: Sequence[MarkedRow]) -> Frame:
    roots = frozenset(p for p in dom.elements if dom.parent[p] not in dom.elements)
    marked = {row: dom.pages[row.page] for row in rows}
    return Frame("page", marked, dom.pages, dom.pages, dom.pages, roots)


def is_one_a_page(looks: Looks, pages: Sequence[Sequence[MarkedRow]]) -> bool:
    """Whether the examples are of detail pages, though they may not say that they are complete."""
    dom = looks.dom
    rows = [row for page in pages for row in page]
    if any(len(page) > 1 for page in pages):
        return False
    if all(row.example.complete for row in rows):
        return True
    row_elements = find_row_elements(looks, rows, frozenset())
    if row_elements is None:
        return False
    ids = {dom.elements[row_element].attr("id") for row_element in row_elements.values()}
    if len(rows) > 1 and len(ids) == 1 and all(ids):
        return True
    similar = find_similar_rows(
        looks, {row_element: [row] for row, row_element in row_elements.items()}, dom.pages
    )
    return max(Counter(map(dom.page_of, similar.sure)).values()) == 1


def row_frame(
    looks: Looks, rows: Sequence[MarkedRow], outer: Frame, complete: Sequence[Span]
) -> Frame:
    """The frame of a table that has many rows to a page. `complete` has no unlabelled rows."""
    dom = looks.dom
    row_elements = find_row_elements(
        looks, rows, outer.bases if outer.has_row_elements else frozenset()
    )
    if row_elements is None:
        return _sibling_frame(looks, rows, outer)
    similar = find_similar_rows(
        looks, {row_element: [row] for row, row_element in row_elements.items()}, outer.region
    )
    rules, selected = row_rules(dom, row_elements, similar, outer.inside, complete)
    known = {*similar.sure, *similar.maybe, *row_elements.values()}
    region = [dom.span(position) for position in selected if position in known]
    guessed = _disjoint(region)
    ends = dict(guessed)
    marked = {
        row: Span(row_element, max(ends[row_element], row.extent(dom).last))
        for row, row_element in row_elements.items()
    }
    inside = [dom.span(position) for position in selected]
    return Frame(rules, marked, inside, region, guessed, frozenset(selected))


def _disjoint(spans: Sequence[Span]) -> list[Span]:
    """A row that holds others, as a comment holds its replies, ends where they begin."""
    clipped = [
        Span(one.first, max(one.first, min(one.last, other.first - 1)))
        for one, other in pairwise(spans)
    ]
    return [*clipped, *spans[-1:]]


def _sibling_frame(looks: Looks, rows: Sequence[MarkedRow], outer: Frame) -> Frame:
    """Rows that are runs of siblings. `divided` finds where the unlabelled ones begin."""
    dom = looks.dom
    rows = sorted(rows, key=lambda row: row.extent(dom))
    extents = [row.extent(dom) for row in rows]
    least = [dom.around(*extent) for extent in extents]
    widest = max(least, key=lambda position: dom.end[position] - position)
    containers: dict[int, list[MarkedRow]] = defaultdict(list)
    spans = []
    floor = 0
    for row, extent, around in zip(rows, extents, least, strict=True):
        container = level_with(looks, around, widest)
        containers[container].append(row)
        first, last = (_child_holding(dom, container, each) for each in extent)
        first = first if first >= floor and first != container else extent.first
        spans.append(Span(first, extent.last if last == container else dom.end[last]))
        floor = extent.last + 1
    similar = find_similar_rows(looks, containers, [*outer.region, *map(dom.span, containers)])
    bases = frozenset({*similar.sure, *similar.maybe})
    marked = dict(zip(rows, _disjoint(spans), strict=True))
    return Frame("order", marked, outer.inside, list(map(dom.span, sorted(bases))), (), bases)


def _child_holding(dom: DomIndex, container: int, position: int) -> int:
    while position != container and dom.parent[position] not in (container, -1):
        position = dom.parent[position]
    return position


def divided(dom: DomIndex, frame: Frame, leaders: Sequence[int]) -> Frame:
    """For rows with no element: cuts the region into rows, given each one's first value."""
    labelled = sorted(frame.marked.values())
    containers = {span.first: frame.base_of(dom, dom.around(*span)) for span in labelled}
    for position in leaders:
        nearest = labelled[bisect_right(labelled, position, key=lambda span: span.first) - 1]
        container = frame.base_of(dom, dom.around(position, position))
        if container >= 0 and not nearest.holds(position):
            first = _child_holding(dom, container, position)
            containers[position if first in containers else first] = container
    guessed = _disjoint([Span(first, dom.end[containers[first]]) for first in sorted(containers)])
    # All that lies between two labelled rows belongs to the first of them.
    firsts = {span.first for span in labelled}
    closed = {span.first: span for span in guessed if span.last + 1 in firsts}
    marked = {row: closed.get(span.first, span) for row, span in frame.marked.items()}
    return replace(frame, marked=marked, guessed=guessed)
