"""Many rows in and out by the driver's quickest way, without SQLAlchemy's work on each value."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from itertools import chain, count
from typing import Any

from more_itertools import chunked
from sqlalchemy import ColumnElement, Connection, Select, Table, any_, bindparam, type_coerce
from sqlalchemy.types import NullType

_ROWS_AT_ONCE = 1000
_VALUES_AT_ONCE = 400
_cursor_numbers = count()


def insert_rows(connection: Connection, table: Table, rows: Sequence[Sequence[Any]]) -> None:
    """The rows are of one length, and fill the table's first columns."""
    if not rows:
        return
    names = ", ".join(_quoted(column.name) for column in list(table.columns)[: len(rows[0])])
    target = f"{_quoted(table.name)} ({names})"
    with closing(connection.connection.cursor()) as cursor:
        if connection.dialect.name == "sqlite":
            # A statement of many rows costs much less than as many statements.
            marks = f"({', '.join('?' * len(rows[0]))})"
            size = max(_VALUES_AT_ONCE // len(rows[0]), 1)
            end = len(rows) - len(rows) % size
            if end:
                blocks = [list(chain(*rows[at : at + size])) for at in range(0, end, size)]
                cursor.executemany(
                    f"INSERT INTO {target} VALUES {','.join([marks] * size)}", blocks
                )
            cursor.executemany(f"INSERT INTO {target} VALUES {marks}", rows[end:])
        else:
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)


def stream_rows(
    connection: Connection, query: Select[*tuple[Any, ...]]
) -> Generator[Any, None, None]:
    """The driver's own rows, fetched as they are needed. Close it before the transaction ends."""
    compiled = query.compile(connection, compile_kwargs={"render_postcompile": True})
    driver: Any = connection.connection.driver_connection
    if connection.dialect.name == "sqlite":
        values = [compiled.params[name] for name in compiled.positiontup or ()]
        with closing(driver.execute(str(compiled), values)) as cursor:
            yield from cursor
    else:
        with driver.cursor(f"desdl_{next(_cursor_numbers)}") as cursor:
            cursor.execute(str(compiled), compiled.params)
            while rows := cursor.fetchmany(_ROWS_AT_ONCE):
                yield from rows


class Lookup:
    """A query for the rows whose indexed `column` has one of many values.

    Keep it: making a statement costs more than running one.
    """

    def __init__(self, query: Select[*tuple[Any, ...]], column: ColumnElement[Any]) -> None:
        column = type_coerce(column, NullType())
        self._in_array = query.where(column == any_(bindparam("values")))
        self._in_list = query.where(column.in_(bindparam("values", expanding=True)))

    def rows(self, connection: Connection, values: Sequence[Any], **bound: object) -> Iterator[Any]:
        if values and connection.dialect.name == "postgresql":
            yield from connection.execute(self._in_array, {"values": list(values), **bound}).all()
            return
        for some in chunked(values, _ROWS_AT_ONCE):
            yield from connection.execute(self._in_list, {"values": some, **bound}).all()


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
