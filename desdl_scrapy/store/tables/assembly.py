"""Rebuilds objects from their relations, with one query for each relation."""

from collections.abc import Callable, Generator
from contextlib import ExitStack, closing
from operator import itemgetter
from typing import Any

from sqlalchemy import ColumnElement, Connection, FromClause, Select

from desdl_scrapy.store.bulk import stream_rows
from desdl_scrapy.store.tables.catalogue import StoredTable
from desdl_scrapy.store.tables.cells import decoder
from desdl_scrapy.store.tables.relations import Relation
from desdl_scrapy.tables.scheme import Object

Query = Select[*tuple[Any, ...]]
_FIRST_FIELD = 2  # after OID and REF


def assemble(
    connection: Connection, table: StoredTable, listing: Query, oid: ColumnElement[Any]
) -> Generator[tuple[Any, Object], None, None]:
    """Each row of `listing`, with the object that its `oid` names.

    The listing's order must be total: every relation is then read in step with the top one.
    """
    with ExitStack() as cursors:

        def reader(relation: Relation, query: Query, *extra: ColumnElement[Any]) -> _Reader:
            sql = table.sql[relation]
            own = [sql.c.OID, sql.c.get("REF", sql.c.OID), *list(sql.c)[_FIRST_FIELD:]]
            # Labels, as SQLAlchemy would fold a repeated column into one.
            labelled = (each.label(f"c{place}") for place, each in enumerate([*own, *extra]))
            rows = stream_rows(connection, query.with_only_columns(*labelled))
            children = [reader(child, beneath(query, sql, child)) for child in relation.children]
            return _Reader(relation, cursors.enter_context(closing(rows)), children, dialect)

        def beneath(query: Query, parent: FromClause, child: Relation) -> Query:
            sql = table.sql[child]
            return query.join_from(parent, sql, parent.c.OID == sql.c.REF).order_by(sql.c.OID)

        dialect, top = connection.dialect.name, table.sql[table.root]
        joined = listing.join_from(table.entries, top, oid == top.c.OID)
        root = reader(table.root, joined, *listing.selected_columns)
        width = len(top.columns)
        for row in root.rows:
            yield row[width:], root.object_of(row)


class _Reader:
    """The rows of one relation, in the order in which their parents are read."""

    def __init__(
        self,
        relation: Relation,
        rows: Generator[Any, None, None],
        children: list["_Reader"],
        dialect: str,
    ) -> None:
        self.relation = relation
        self.rows = rows
        self.waiting: Any = None
        # A step fills one column, from a field or from the readers of a list or an inner table.
        self.steps: list[tuple[str, int, Any]] = [
            (each.column, place, decoder(each.kind, dialect))
            for place, each in enumerate(relation.fields, _FIRST_FIELD)
        ]
        for column in dict.fromkeys(child.relation.column for child in children):
            readers = [child for child in children if child.relation.column == column]
            self.steps.append((column, 0, _cell_reader(readers)))
        names = dict.fromkeys(name for variant in relation.variants for name in variant)
        order = {name: place for place, name in enumerate(names)}
        self.steps.sort(key=lambda step: (step[0].startswith("_"), order.get(step[0], 0)))

    def object_of(self, row: Any) -> Object:
        made = {}
        for name, place, read in self.steps:
            value = row[place]
            if value is not None and (read is None or (value := read(value)) != []):
                made[name] = value
        return made

    def rows_of(self, parent: int) -> list[Any]:
        row, taken = self.waiting or next(self.rows, None), []
        while row is not None and row[1] == parent:
            taken.append(row)
            row = next(self.rows, None)
        self.waiting = row
        return taken

    def cell_of(self, parent: int) -> list[Any]:
        made = map(self.object_of, self.rows_of(parent))
        if self.relation.is_list:
            return [each.get(self.relation.column) for each in made]
        return list(made)


def _cell_reader(readers: list[_Reader]) -> Callable[[int], list[Any]]:
    if len(readers) == 1:
        return readers[0].cell_of

    def merged(parent: int) -> list[Any]:
        rows = [(row[0], reader, row) for reader in readers for row in reader.rows_of(parent)]
        rows.sort(key=itemgetter(0))
        if rows and (first := rows[0][1]).relation.is_list:  # and so are the rest
            return [first.object_of(row).get(first.relation.column) for *_, row in rows]
        return [reader.object_of(row) for _, reader, row in rows]

    return merged
