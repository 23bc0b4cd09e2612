"""The Example Assembler (DEByE section 4): gathers matches into the objects of a page."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace

from desdl_scrapy.wrapper.bootstrap.families import Family, Link, Scope
from desdl_scrapy.wrapper.bootstrap.layout import Layout
from desdl_scrapy.wrapper.bootstrap.linking import Linker
from desdl_scrapy.wrapper.bootstrap.matcher import Match, Matcher
from desdl_scrapy.wrapper.bootstrap.sheet import Sheet
from desdl_scrapy.wrapper.bootstrap.source import Source
from desdl_scrapy.wrapper.bootstrap.spelling import Speller
from desdl_scrapy.wrapper.bootstrap.strangers import strangers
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

    @property
    def may_have_more(self) -> bool:
        return any(row.is_partial for row in self.rows())

    @property
    def is_empty(self) -> bool:
        return not self.cells and not self.inner

    def without(self, columns: Collection[str]) -> "Sighting":
        """The same row, with nothing taught about some columns."""
        cells = {column: cell for column, cell in self.cells.items() if column not in columns}
        inner = {
            table: kept
            for table, rows in self.inner.items()
            if (kept := [row for each in rows if not (row := each.without(columns)).is_empty])
        }
        return replace(self, cells=cells, inner=inner)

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
    """Finding the source's `objects` also gathers `strangers`: objects that it does not have."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.matcher = Matcher(source)
        self.strangers: list[Sighting] = []

    def objects(self) -> list[Sighting]:
        scopes = [
            Scope(sheet, sheet.span, records) for sheet, records in self.source.candidates.items()
        ]
        objects = self._table(scopes, are_pages=True)
        by_sheet = {each.sheet: each for each in self.strangers}
        for each in objects:
            by_sheet.pop(each.sheet, None)
        self.strangers = list(by_sheet.values())
        return objects

    def _table(self, scopes: Sequence[Scope], *, are_pages: bool) -> list[Sighting]:
        families = Linker(self.matcher, are_pages=are_pages).families(scopes)
        rows = [row for family in families for row in self._rows(family)]
        for table in dict.fromkeys(table for row in rows for table in row.link.record.inner):
            self._inner_table(table, [row for row in rows if table in row.link.record.inner])
        return sorted((row for row in rows if not row.is_empty), key=lambda row: row.position)

    def _inner_table(self, table: str, parents: Sequence[Sighting]) -> None:
        scopes = [
            Scope(each.sheet, _room_inside(each), each.link.record.inner[table]) for each in parents
        ]
        inner: dict[object, list[Sighting]] = defaultdict(list)
        for row in self._table(scopes, are_pages=False):
            inner[row.sheet, row.link.scope.span].append(row)
        for scope, parent in zip(scopes, parents, strict=True):
            rows = inner[scope.sheet, scope.span]
            if rows:
                parent.inner[table] = rows
            contexts = {row.family.context for row in rows}
            shown = {slot for each in contexts for slot in scope.sheet.within(scope.span, each)}
            parent.is_partial |= len(rows) < max(len(scope.records), len(shown))

    def _rows(self, family: Family) -> list[Sighting]:
        layout = Layout.of(family.links, self.matcher)
        rows = {link: Sighting(link, family) for link in layout.links}
        for column, homes in layout.homes.items():
            for placement in homes:
                for link, cell in Speller(column, placement, layout).cells().items():
                    rows[link].cells[column] = cell
            for link, row in rows.items():
                known = link.record.cells.get(column, ())
                if column in row.cells:
                    row.is_partial |= layout.is_own_site and len(row.cells[column]) != len(known)
                else:
                    row.is_partial |= (
                        bool(known or homes[0].home.slots(link)) or not layout.is_own_site
                    )
        if family.is_page:
            self.strangers += [
                Sighting(link, family, cells, is_partial=True) for link, cells in strangers(layout)
            ]
        return [row for link, row in rows.items() if row.cells or not link.record.cells]


def _room_inside(parent: Sighting) -> Span:
    """Inner rows are in their parent's element, or else they follow it, as after a heading."""
    territory = parent.link.territory
    return Span(territory.core.first, territory.reach.last)
