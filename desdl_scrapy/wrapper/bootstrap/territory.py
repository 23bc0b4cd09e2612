"""The part of a page that belongs to one row, told from where the rows around it stand."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from desdl_scrapy.wrapper.bootstrap.sheet import Context, Sheet, Slot
from desdl_scrapy.wrapper.learn.survey import Span, Survey

Zone = Literal["inside", "after", "before", "above"]
ZONES: tuple[Zone, ...] = ("inside", "after", "before", "above")


class Territory(NamedTuple):
    """`core` is the row's own element. `reach` goes on to the rows on either side, since a row
    may be a run of siblings. Further up, within `bounds`, are the headings that rows share.
    """

    sheet: Sheet
    core: Span
    reach: Span
    bounds: Span

    @classmethod
    def whole(cls, sheet: Sheet) -> "Territory":
        return cls(sheet, sheet.span, sheet.span, sheet.span)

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

    def slots(self, zone: Zone, context: Context) -> list[Slot]:
        slots = self.sheet.within(self.span(zone), context)
        return slots[-1:] if zone == "above" else slots


def divide(sheet: Sheet, bounds: Span, anchors: Sequence[Slot]) -> dict[Slot, Territory]:
    """Each anchor's territory: the widest element around it that holds no other anchor."""
    survey = sheet.survey
    anchors = [
        slot
        for index, slot in enumerate(anchors)
        if not index or slot.position > survey.end[anchors[index - 1].position]
    ]
    edges = [bounds.first - 1, *(slot.position for slot in anchors), bounds.last + 1]
    cores = [_widest(survey, *each) for each in zip(edges, edges[1:], edges[2:], strict=False)]
    fences = [Span(-1, bounds.first - 1), *cores, Span(bounds.last + 1, -1)]
    territories = {}
    for slot, before, core, after in zip(anchors, fences, cores, fences[2:], strict=False):
        parent = survey.span(max(survey.parent[core.first], 0))
        reach = Span(max(before.last + 1, parent.first), min(after.first - 1, parent.last))
        territories[slot] = Territory(sheet, core, reach, bounds)
    return territories


def _widest(survey: Survey, before: int, position: int, after: int) -> Span:
    while (parent := survey.parent[position]) > before and survey.end[parent] < after:
        position = parent
    return survey.span(position)
