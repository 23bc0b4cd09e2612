"""Repositories as Parquet, with real types and nested columns. It needs the extra `parquet`."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import date, datetime
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq
from more_itertools import chunked

from desdl_scrapy.errors import InputError
from desdl_scrapy.tables.files.column_types import ColumnType, Kind, as_json_values, row_type
from desdl_scrapy.tables.files.jsonfiles import conform
from desdl_scrapy.tables.files.spool import Spool
from desdl_scrapy.tables.json_text import to_json
from desdl_scrapy.tables.notation import format_scheme, parse_scheme
from desdl_scrapy.tables.scheme import Object, Table

_ROWS_PER_GROUP = 20_000
_SCHEME = b"desdl.scheme"
_IS_JSON = {b"desdl.encoding": b"json"}
_ATOMS = {
    Kind.BOOLEAN: pa.bool_(),
    Kind.INTEGER: pa.int64(),
    Kind.LONG_INTEGER: pa.int64(),
    Kind.FLOAT: pa.float64(),
}
_TIMES = {
    "date": pa.date32(),
    "local time": pa.timestamp("us"),
    "UTC time": pa.timestamp("us", "+00:00"),
}


def write_parquet(file: BinaryIO, objects: Iterable[Object], scheme: Table | None = None) -> None:
    """A column's type depends on all its values, so nothing is written until all have come."""
    with Spool() as spool:
        row = row_type(spool.keep(map(as_json_values, objects)), scheme)
        fields = [_field(name, column) for name, column in row.columns.items()]
        schema = pa.schema(fields, {_SCHEME: format_scheme(scheme)} if scheme else None)
        rows = (_stored(each, row) or {} for each in spool)
        with pq.ParquetWriter(file, schema, compression="zstd") as writer:
            for group in chunked(rows, _ROWS_PER_GROUP):
                writer.write_batch(pa.RecordBatch.from_pylist(group, schema))


def read_parquet(file: BinaryIO, name: str) -> Iterator[Object]:
    with _opened(file, name) as parquet:
        fields = list(parquet.schema_arrow)
        for batch in parquet.iter_batches(_ROWS_PER_GROUP // 10):
            for row in _in_microseconds(batch).to_pylist():
                yield conform(as_json_values(_loaded_row(row, fields)))


def read_parquet_scheme(file: BinaryIO, name: str) -> Table | None:
    """The scheme that the file was written with, if it was written here."""
    with _opened(file, name) as parquet:
        stated = (parquet.schema_arrow.metadata or {}).get(_SCHEME)
        return parse_scheme(stated.decode()) if stated else None


@contextmanager
def _opened(file: BinaryIO, name: str) -> Iterator[Any]:
    try:
        yield pq.ParquetFile(file)
    except InputError as error:
        error.at = name
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        cause = f"cannot be read as Parquet ({str(error)[:200]})"
        raise InputError(
            cause, at=name, cure="check that it is the right file, and whole"
        ) from error


def _field(name: str, column: ColumnType) -> Any:
    match column.kind:
        case Kind.MIXED:
            return pa.field(name, pa.string(), metadata=_IS_JSON)
        case Kind.LIST if column.items:
            return pa.field(name, pa.list_(_field("element", column.items)))
        case Kind.OBJECT:
            return pa.field(name, pa.struct([_field(*each) for each in column.columns.items()]))
        case Kind.TEXT if column.forms and column.forms[0] in _TIMES:
            return pa.field(name, _TIMES[column.forms[0]])
    return pa.field(name, _ATOMS.get(column.kind, pa.string()))


def _stored(value: Any, column: ColumnType) -> Any:
    if value is None or column.kind is Kind.NOTHING:
        return None
    if column.kind is Kind.MIXED:
        return to_json(value).decode()
    if value == [] or value == {}:
        return [] if column.kind is Kind.LIST else None
    match column.kind:
        case Kind.LIST if column.items:
            return [_stored(each, column.items) for each in value]
        case Kind.OBJECT:
            return {name: _stored(cell, column.columns[name]) for name, cell in value.items()}
        case Kind.TEXT if column.forms and column.forms[0] in _TIMES:
            return (date if column.forms[0] == "date" else datetime).fromisoformat(value)
    return value


def _loaded_row(row: Object, fields: Iterable[Any]) -> Object:
    cells = ((each.name, _loaded(row[each.name], each)) for each in fields)
    return {name: cell for name, cell in cells if cell is not None}


def _loaded(value: Any, field: Any) -> Any:
    if isinstance(value, str) and field.metadata == _IS_JSON:
        return json.loads(value)
    if isinstance(value, bytes):
        return value.decode()  # older writers keep text so
    if isinstance(value, dict):
        return _loaded_row(value, field.type)
    if not isinstance(value, list):
        return None if value != value else value  # pandas writes NaN for a missing number
    if pa.types.is_map(field.type):
        return [{"key": key, "value": _loaded(each, field.type.item_field)} for key, each in value]
    items, inner = field.type.value_field, pa.types.is_struct(field.type.value_type)
    return [{} if inner and each is None else _loaded(each, items) for each in value]


def _in_microseconds(batch: Any) -> Any:
    """Python's times have no nanoseconds."""
    for index, each in enumerate(batch.schema):
        if pa.types.is_timestamp(each.type) and each.type.unit == "ns":
            column = batch.column(index).cast(pa.timestamp("us", each.type.tz), safe=False)
            batch = batch.set_column(index, each.name, column)
    return batch
