"""The Example Assembler (DEByE section 4): gathers matches into objects, as the pages spell them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from desdl_scrapy.wrapper.bootstrap.columns import Placement, place_column
from desdl_scrapy.wrapper.bootstrap.linking import Family, Link, Linker, Scope
from desdl_scrapy.wrapper.bootstrap.matcher import Match, Matcher
from desdl_scrapy.wrapper.bootstrap.shapes import place_by_shape
from desdl_scrapy.wrapper.bootstrap.sheet import Sheet
from desdl_scrapy.wrapper.bootstrap.source import Source
from desdl_scrapy.wrapper.bootstrap.spelling import respell
from desdl_scrapy.wrapper.learn.survey import Span


@dataclass(eq=False)
class Sighting:
    """A row of the source as a page shows it. It `is_partial` if the page may show more of it."""

    link: Link
    family: Family
    cells: dict[str, list[Match]] = field(default_factory=dict)
    inner: dict[str, list["Sighting"]] = field(default_factory=dict)
    is_partial: bool = False

    @property
    def sheet(self) -> Sheet:
        return self.link.territory.sheet

    @property
    def position(self) -> int:
        return self.link.anchor.slot.position

    def rows(self) -> Iterator["Sighting"]:
        """Itself, and its inner rows at any depth."""
        yield self
        for rows in self.inner.values():
            for row in rows:
                yield from row.rows()

    def values(self) -> Iterator[tuple[str, Match]]:
        return (
            (column, match)
            for row in self.rows()
            for column, cell in row.cells.items()
            for match in cell
        )


class Assembler:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.matcher = Matcher(source)
        self.placements: dict[str, list[Placement]] = defaultdict(list)

    def objects(self) -> list[Sighting]:
        scopes = [
            Scope(sheet, sheet.span, records) for sheet, records in self.source.candidates.items()
        ]
        return self._table(scopes, are_pages=True)

    def _table(self, scopes: Sequence[Scope], *, are_pages: bool) -> list[Sighting]:
        families = Linker(self.matcher).families(scopes, are_pages=are_pages)
        rows = [row for family in families for row in self._rows(family)]
        for table in dict.fromkeys(table for row in rows for table in row.link.record.inner):
            self._inner_table(table, [row for row in rows if table in row.link.record.inner])
        return sorted(rows, key=lambda row: row.position)

    def _inner_table(self, table: str, parents: Sequence[Sighting]) -> None:
        owners = {
            record: parent for parent in parents for record in parent.link.record.inner[table]
        }
        scopes = {
            Scope(each.sheet, self._extent(each, table), each.link.record.inner[table]): each
            for each in parents
        }
        by_place = {(scope.sheet, scope.span): parent for scope, parent in scopes.items()}
        for row in self._table(list(scopes), are_pages=False):
            parent = by_place.get((row.sheet, row.link.scope.span)) or owners[row.link.record]
            parent.inner.setdefault(table, []).append(row)
        for parent in parents:
            parent.is_partial |= len(parent.inner.get(table, ())) < len(
                parent.link.record.inner[table]
            )

    def _extent(self, parent: Sighting, table: str) -> Span:
        """Inner rows are in their parent's element, or else they follow it, as after a heading."""
        territory = parent.link.territory
        return Span(territory.core.first, territory.reach.last)

    def _rows(self, family: Family) -> list[Sighting]:
        links = family.links
        rows = {link: Sighting(link, family) for link in links}
        columns = dict.fromkeys(column for link in links for column in link.record.cells)
        placed = {
            column: each
            for column in columns
            if (each := place_column(column, links, self.matcher))
        }
        placed = _without_usurpers(placed)
        for column in columns:
            if column not in placed and (
                each := place_by_shape(column, links, self.source, partial(_is_taken, placed))
            ):
                placed[column] = each
        for column, placement in placed.items():
            self.placements[column].append(placement)
            cells = respell(column, placement, placed, self.source)
            for link, row in rows.items():
                if link in cells:
                    row.cells[column] = cells[link]
                    row.is_partial |= len(cells[link]) != len(link.record.cells[column])
                else:
                    row.is_partial |= column in link.record.cells or bool(
                        placement.home.slots(link)
                    )
        return [row for row in rows.values() if row.cells]


def _is_taken(placed: dict[str, Placement], link: Link, match: Match) -> bool:
    return any(
        _overlap(match, other, link)
        for placement in placed.values()
        for other in placement.cells.get(link, ())
    )


def _overlap(one: Match, other: Match, link: Link) -> bool:
    if one.slot is other.slot:
        return one.start < other.end and other.start < one.end
    if not (one.slot.place.reading.is_visible and other.slot.place.reading.is_visible):
        return False
    survey = link.territory.sheet.survey
    first, second = sorted((one.slot, other.slot), key=lambda slot: slot.position)
    is_nested = second.position <= survey.end[survey.position[first.place.last]]
    return is_nested and (one.text in other.text or other.text in one.text)


def _without_usurpers(placed: dict[str, Placement]) -> dict[str, Placement]:
    """Two columns that are often equal, as a price and a list price are, do not share a home."""
    kept: dict[str, Placement] = {}
    for column, placement in sorted(placed.items(), key=lambda each: -each[1].agreement):
        usurps = any(
            other.agreement > placement.agreement + 0.2
            and 2
            * sum(
                link in other.cells and cell[0][:3] == other.cells[link][0][:3]
                for link, cell in placement.cells.items()
            )
            > len(placement.cells)
            for other in kept.values()
        )
        if not usurps:
            kept[column] = placement
    return {column: each for column, each in placed.items() if column in kept}
