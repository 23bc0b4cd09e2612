"""Finds, for the rows of one template, the context in which a column's known values stand."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import log2
from statistics import mean
from typing import NamedTuple

from desdl_scrapy.wrapper.bootstrap.indexed_pages import PlaceContext, Slot
from desdl_scrapy.wrapper.bootstrap.matcher import EXACT, ValueMatch, ValueMatcher
from desdl_scrapy.wrapper.bootstrap.records import KnownValue
from desdl_scrapy.wrapper.bootstrap.row_areas import ZONES, Zone
from desdl_scrapy.wrapper.bootstrap.templates import RowLink
from desdl_scrapy.wrapper.learn.relevance import is_in_menu
from desdl_scrapy.wrapper.learn.shapes import is_amount
from desdl_scrapy.wrapper.weights import WEIGHTS

Cells = dict[RowLink, list[ValueMatch]]

_ZONE_WORTH: dict[Zone, float] = {"inside": 1, "after": 0.95, "before": 0.9, "above": 0.8}
_CONTENDERS = 200
_MATCHES_TRIED = 200  # of one value in one zone
_JOINED = 0.7  # of a text that is a list, the share that is its items


class ColumnLocation(NamedTuple):
    """Where a column stands in a row's area."""

    zone: Zone
    context: PlaceContext

    def slots(self, link: RowLink) -> list[Slot]:
        return link.area.slots(self.zone, self.context)


@dataclass
class Placement:
    """A column's location and its values there. `agreement` is the share of the rows in which the
    source has the same: none, for a column that was found by its shape. `equals` are the
    locations that would have done as well, this one among them.
    """

    location: ColumnLocation
    cells: Cells
    agreement: float
    score: float
    equals: Sequence[ColumnLocation] = ()

    @property
    def is_struck(self) -> bool:
        return 2 * sum(cell[0].is_struck for cell in self.cells.values()) > len(self.cells)


@dataclass
class ColumnPlacer:
    """`is_own_site` says that the pages spell most things as the source does."""

    column: str
    matcher: ValueMatcher
    is_own_site: bool

    def place(self, links: Sequence[RowLink]) -> Placement | None:
        """The location in which the most rows have their own value, and little else."""
        votes: dict[ColumnLocation, dict[RowLink, dict[int, ValueMatch]]] = defaultdict(
            lambda: defaultdict(dict)
        )
        for link in links:
            for index, value in enumerate(link.record.cells[self.column]):
                for location, match in self._matches(value, link):
                    cell = votes[location][link]
                    if index not in cell or self._worth(match) > self._worth(cell[index]):
                        cell[index] = match
        support = {
            location: _ZONE_WORTH[location.zone]
            * sum(
                self._cell_worth(list(cell.values())) / len(link.record.cells[self.column])
                for link, cell in cells.items()
            )
            for location, cells in votes.items()
        }
        placements = []
        for location in sorted(votes, key=lambda location: -support[location])[:_CONTENDERS]:
            cells = {link: list(cell.values()) for link, cell in votes[location].items()}
            score = support[location] * self._fitness(location, cells, links)
            placements.append(Placement(location, cells, len(cells) / len(links), score))
        best = max(placements, key=lambda each: each.score, default=None)
        if best is None or not self._is_beyond_chance(best, len(links)):
            return None
        best.equals = [each.location for each in placements if each.score >= 0.97 * best.score]
        return best

    def stray(self, link: RowLink, usual: Placement) -> list[ValueMatch]:
        """A row that lacks the column's usual markup may have the very value in other markup."""
        if usual.location.zone == "above" or usual.location.slots(link):
            return []
        span = link.area.span(usual.location.zone)
        model = next(iter(usual.cells.values()))[0]
        cell = []
        for value in link.record.cells[self.column]:
            matches = [
                match
                for match in self.matcher.matches(value, link.area.indexed, span)
                if match.likeness == EXACT
                and match.slot.place.reading.is_visible == model.slot.place.reading.is_visible
                and match.quality >= model.quality - 0.15
                and (usual.is_struck or not match.is_struck)
            ]
            if not matches:
                return []
            cell.append(max(matches, key=lambda match: match.quality))
        return cell

    def _matches(
        self, value: KnownValue, link: RowLink
    ) -> Iterator[tuple[ColumnLocation, ValueMatch]]:
        area = link.area
        for zone in ZONES:
            matches = self.matcher.matches(value, area.indexed, area.span(zone))
            for match in matches[-20:] if zone == "above" else matches[:_MATCHES_TRIED]:
                for context in match.slot.contexts:
                    if zone != "above" or match.slot in area.slots(zone, context):
                        yield ColumnLocation(zone, context), match

    def _cell_worth(self, cell: list[ValueMatch]) -> float:
        """The items of a list that fill one text between them are no mere parts of a sentence."""
        slot = cell[0].slot
        covered = sum(len(match.text) for match in cell if match.slot is slot)
        if len(cell) > 1 and _JOINED * len(slot.text) <= covered < len(slot.text):
            cell = [
                each._replace(start=0, end=len(slot.text)) if each.slot is slot else each
                for each in cell
            ]
        return sum(map(self._worth, cell))

    def _worth(self, match: ValueMatch) -> float:
        """For the site's own harvest, exact matches count most. For another's, shown ones."""
        if self.is_own_site:
            is_hidden = match.slot.place.reading.is_visible and not match.slot.is_shown
            return (
                match.quality
                * (1 if match.likeness == EXACT else WEIGHTS.respelt)
                * (1 - WEIGHTS.unshown * is_hidden)
            )
        return match.quality * (1 if match.slot.is_shown else WEIGHTS.unshown_elsewhere)

    def _fitness(self, location: ColumnLocation, cells: Cells, links: Sequence[RowLink]) -> float:
        """What tells a column's true location from a menu or a neighbour that has its words."""
        purity = mean(
            len({match.slot.text for match in cell})
            / len({slot.text for slot in location.slots(link)})
            for link, cell in cells.items()
        )
        if any(self.column in link.record.lists for link in cells):
            purity **= 0.5  # a list may have grown
        contradicted = sum(link not in cells and bool(location.slots(link)) for link in links)
        link, (match, *_) = next(iter(cells.items()))
        is_data_amount = match.slot.place.reading.is_data and is_amount(match.text)
        is_named = match.slot.is_called(self.matcher.source.names[self.column])
        distance = log2(1 + abs(match.slot.position - link.anchor.slot.position))
        return float(
            purity**0.5
            * (1 - WEIGHTS.contradicted * contradicted / len(links))
            * (1 + WEIGHTS.location_named * is_named)
            * (1 - WEIGHTS.location_unshown_amount * is_data_amount)
            * (1 - WEIGHTS.location_struck * match.is_struck)
            * (1 - WEIGHTS.location_in_menu * is_in_menu(match.slot.place.element))
            * (1 - 0.005 * distance)
            * (1 - 0.02 * bool(location.context.ordinals))
        )

    def _is_beyond_chance(self, placement: Placement, rows: int) -> bool:
        profile = self.matcher.source.profiles[self.column]
        hits = len(placement.cells)
        if placement.agreement >= 0.5 and hits >= min(2, rows):
            return placement.score >= 0.3 * hits
        evidence = sum(
            profile.weight(link.record.cells[self.column][0]) * cell[0].quality
            for link, cell in placement.cells.items()
        )
        return placement.agreement >= 0.2 and evidence >= 0.7 and placement.score >= 0.4 * hits
