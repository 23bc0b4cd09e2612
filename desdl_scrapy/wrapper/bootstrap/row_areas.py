"""The part of a page that belongs to one row, told from where the rows around it stand."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from desdl_scrapy.wrapper.bootstrap.indexed_pages import IndexedPage, PlaceContext, Slot
from desdl_scrapy.wrapper.dom_index import DomIndex, Span

Zone = Literal["inside", "after", "before", "above"]
ZONES: tuple[Zone, ...] = ("inside", "after", "before", "above")


class RowArea(NamedTuple):
    """`core` is the row's own element. `reach` goes on to the rows on either side, since a row
    may be a run of siblings. Further up, within `bounds`, are the headings that rows share.
    """

    indexed: IndexedPage
    core: Span
    reach: Span
    bounds: Span

    @classmethod
    def whole(cls, indexed: IndexedPage) -> "RowArea":
        return cls(indexed, indexed.span, indexed.span, indexed.span)

    def span(self, zone: Zone) -> Span:
        match zone:
            case "inside":
                return self.core
            case "after":
                return Span(self.core.last + 1, self.reach.last)
            case "before":
                return Span(self.reach.first, self.core.first - 1)
            case "above":
                return Span(self.bounds.first, self.core.first - 1)

    def slots(self, zone: Zone, context: PlaceContext) -> list[Slot]:
        slots = self.indexed.within(self.span(zone), context)
        return slots[-1:] if zone == "above" else slots


def divide(indexed: IndexedPage, bounds: Span, anchors: Sequence[Slot]) -> dict[Slot, RowArea]:
    """Each anchor's area: the widest element around it that holds no other anchor."""
    dom = indexed.dom
    anchors = [
        slot
        for index, slot in enumerate(anchors)
        if not index or slot.position > dom.end[anchors[index - 1].position]
    ]
    edges = [bounds.first - 1, *(slot.position for slot in anchors), bounds.last + 1]
    cores = [_widest(dom, *each) for each in zip(edges, edges[1:], edges[2:], strict=False)]
    fences = [Span(-1, bounds.first - 1), *cores, Span(bounds.last + 1, -1)]
    areas = {}
    for slot, before, core, after in zip(anchors, fences, cores, fences[2:], strict=False):
        parent = dom.span(max(dom.parent[core.first], 0))
        reach = Span(max(before.last + 1, parent.first), min(after.first - 1, parent.last))
        areas[slot] = RowArea(indexed, core, reach, bounds)
    return areas


def _widest(dom: DomIndex, before: int, position: int, after: int) -> Span:
    while (parent := dom.parent[position]) > before and dom.end[parent] < after:
        position = parent
    return dom.span(position)
