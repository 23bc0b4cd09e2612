"""The Example Assembler (DEByE section 4): gathers matches into the objects of a page."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace

from desdl_scrapy.wrapper.bootstrap.indexed_pages import IndexedPage
from desdl_scrapy.wrapper.bootstrap.layout import ColumnLayout
from desdl_scrapy.wrapper.bootstrap.linking import Linker
from desdl_scrapy.wrapper.bootstrap.matcher import ValueMatch, ValueMatcher
from desdl_scrapy.wrapper.bootstrap.source import KnownObjects
from desdl_scrapy.wrapper.bootstrap.templates import RowLink, RowTemplate, Scope
from desdl_scrapy.wrapper.bootstrap.trimming import Trimmer
from desdl_scrapy.wrapper.bootstrap.unknown_objects import unknown_objects
from desdl_scrapy.wrapper.dom_index import Span


@dataclass(eq=False)
class FoundRow:
    """A row of the source as a page shows it. It `is_partial` if the page may show more of it."""

    link: RowLink
    template: RowTemplate
    cells: dict[str, list[ValueMatch]] = field(default_factory=dict)
    inner: dict[str, list["FoundRow"]] = field(default_factory=dict)
    is_partial: bool = False

    @property
    def indexed(self) -> IndexedPage:
        return self.link.area.indexed

    @property
    def position(self) -> int:
        return self.link.anchor.slot.position

    @property
    def may_have_more(self) -> bool:
        return any(row.is_partial for row in self.rows())

    @property
    def is_empty(self) -> bool:
        return not self.cells and not self.inner

    def without(self, columns: Collection[str]) -> "FoundRow":
        """The same row, with nothing taught about some columns."""
        cells = {column: cell for column, cell in self.cells.items() if column not in columns}
        inner = {
            table: kept
            for table, rows in self.inner.items()
            if (kept := [row for each in rows if not (row := each.without(columns)).is_empty])
        }
        return replace(self, cells=cells, inner=inner)

    def rows(self) -> Iterator["FoundRow"]:
        """Itself, and its inner rows at any depth."""
        yield self
        for rows in self.inner.values():
            for row in rows:
                yield from row.rows()

    def values(self) -> Iterator[tuple[str, ValueMatch]]:
        return (
            (column, match)
            for row in self.rows()
            for column, cell in row.cells.items()
            for match in cell
        )


class Assembler:
    """Finds the source's objects on the pages, and gathers `unknown_objects` on the way."""

    def __init__(self, source: KnownObjects) -> None:
        self.source = source
        self.matcher = ValueMatcher(source)
        self.unknown_objects: list[FoundRow] = []

    def objects(self) -> list[FoundRow]:
        scopes = [
            Scope(indexed, indexed.span, records)
            for indexed, records in self.source.candidates.items()
        ]
        objects = self._table(scopes, are_pages=True)
        by_page = {each.indexed: each for each in self.unknown_objects}
        for each in objects:
            by_page.pop(each.indexed, None)
        self.unknown_objects = list(by_page.values())
        return objects

    def _table(self, scopes: Sequence[Scope], *, are_pages: bool) -> list[FoundRow]:
        templates = Linker(self.matcher, are_pages=are_pages).templates(scopes)
        rows = [row for template in templates for row in self._rows(template)]
        for table in dict.fromkeys(table for row in rows for table in row.link.record.inner):
            self._inner_table(table, [row for row in rows if table in row.link.record.inner])
        return sorted((row for row in rows if not row.is_empty), key=lambda row: row.position)

    def _inner_table(self, table: str, parents: Sequence[FoundRow]) -> None:
        scopes = [
            Scope(each.indexed, _room_inside(each), each.link.record.inner[table])
            for each in parents
        ]
        inner: dict[object, list[FoundRow]] = defaultdict(list)
        for row in self._table(scopes, are_pages=False):
            inner[row.indexed, row.link.scope.span].append(row)
        for scope, parent in zip(scopes, parents, strict=True):
            rows = inner[scope.indexed, scope.span]
            if rows:
                parent.inner[table] = rows
            contexts = {row.template.context for row in rows}
            shown = {slot for each in contexts for slot in scope.indexed.within(scope.span, each)}
            parent.is_partial |= len(rows) < max(len(scope.records), len(shown))

    def _rows(self, template: RowTemplate) -> list[FoundRow]:
        layout = ColumnLayout.of(template.links, self.matcher)
        rows = {link: FoundRow(link, template) for link in layout.links}
        for column, placements in layout.placements.items():
            for placement in placements:
                for link, cell in Trimmer(column, placement, layout).cells().items():
                    rows[link].cells[column] = cell
            for link, row in rows.items():
                known = link.record.cells.get(column, ())
                if column in row.cells:
                    row.is_partial |= layout.is_own_site and len(row.cells[column]) != len(known)
                else:
                    row.is_partial |= (
                        bool(known or placements[0].location.slots(link)) or not layout.is_own_site
                    )
        if template.is_page:
            self.unknown_objects += [
                FoundRow(link, template, cells, is_partial=True)
                for link, cells in unknown_objects(layout)
            ]
        return [row for link, row in rows.items() if row.cells or not link.record.cells]


def _room_inside(parent: FoundRow) -> Span:
    """Inner rows are in their parent's element, or else they follow it, as after a heading."""
    area = parent.link.area
    return Span(area.core.first, area.reach.last)
