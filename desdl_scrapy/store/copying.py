"""Copying a whole database into an empty one, of either kind."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from typing import Any

from more_itertools import chunked
from sqlalchemy import Connection, Table, func, select

from desdl_scrapy.errors import InputError
from desdl_scrapy.store.bulk import insert_rows, stream_rows
from desdl_scrapy.store.database import Database
from desdl_scrapy.store.locks import lock_schema
from desdl_scrapy.store.schema import decisions, header, metadata, runs, tables
from desdl_scrapy.store.tables.catalogue import find_table
from desdl_scrapy.store.tables.cells import CellKind, decoder
from desdl_scrapy.store.tables.relations import Field

_ROWS_AT_ONCE = 1000


def copy_database(source: Database, target: Database) -> None:
    """All of it, as it is at one moment, or nothing. An older source is upgraded first."""
    source.upgrade()
    with source.reading() as old, target.transaction() as new:
        lock_schema(new)
        if any(new.execute(each.select().limit(1)).first() for each in (runs, decisions)):
            cure = "give an empty database; two histories cannot be merged"
            raise InputError("it holds a harvest already", at=target.shown_url, cure=cure)
        new.execute(header.delete())
        for table in metadata.sorted_tables:
            _copy_ours(old, new, table)
        for name in new.scalars(select(tables.c.name)).all():
            stored = find_table(new, name)
            stored.create(new)
            for relation, table in stored.sql.items():
                _copy_rows(old, new, table, relation.fields)
            _copy_rows(old, new, stored.entries, ())


def _copy_ours(old: Connection, new: Connection, table: Table) -> None:
    for rows in old.execute(table.select().execution_options(yield_per=_ROWS_AT_ONCE)).partitions():
        new.execute(table.insert(), [row._asdict() for row in rows])
    if new.dialect.name == "postgresql" and (serial := table.autoincrement_column) is not None:
        sequence = func.pg_get_serial_sequence(table.name, serial.name)
        new.execute(select(func.setval(sequence, func.max(serial))))


def _copy_rows(old: Connection, new: Connection, table: Table, fields: Sequence[Field]) -> None:
    """Each value goes in as it first did. JSON is text in both databases."""
    kinds = {field.name: field.kind for field in fields if field.kind is not CellKind.JSON}
    decoders = [decoder(kinds.get(each.name, CellKind.TEXT), old.dialect.name) for each in table.c]
    with closing(stream_rows(old, table.select())) as stream:
        for some in chunked(_decoded(stream, decoders), _ROWS_AT_ONCE):
            insert_rows(new, table, some)


def _decoded(
    rows: Iterator[Sequence[Any]], decoders: Sequence[Callable[[Any], Any] | None]
) -> Iterator[list[Any]]:
    for row in rows:
        cells = zip(decoders, row, strict=True)
        yield [decode(cell) if decode and cell is not None else cell for decode, cell in cells]
