"""Writing nested tables as CSV: unnested, and with no cell that a spreadsheet would run."""

import codecs
import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from math import prod
from typing import Any, BinaryIO

from desdl_scrapy.errors import DesdlError
from desdl_scrapy.tables.changes import spread_changes
from desdl_scrapy.tables.files.grid import MAX_ROWS
from desdl_scrapy.tables.files.spool import Spool
from desdl_scrapy.tables.json_text import to_json
from desdl_scrapy.tables.scheme import (
    ColumnPath,
    Object,
    Table,
    columns_of,
    is_blank,
    is_inner_table,
)

FlatRow = dict[ColumnPath, Any]

_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])")
_SIGNED_NUMBER = re.compile(r"[+-][0-9]+(?:[.,][0-9]+)*")


def as_cell(value: Any) -> str:
    """A value as CSV text. An apostrophe goes before text that would be taken for a formula."""
    if isinstance(value, str):
        return f"'{value}" if _is_formula(value) else value
    return "" if value is None else to_json(value).decode().strip('"')


def from_cell(cell: str) -> str:
    """The text that `as_cell` was given."""
    return cell[1:] if cell.startswith("'") and _is_formula(cell[1:]) else cell


def _is_formula(text: str) -> bool:
    return bool(_FORMULA.match(text)) and not _SIGNED_NUMBER.fullmatch(text)


def flat_rows(row: Object) -> Iterator[FlatRow]:
    """The object with every list and inner table unnested."""
    if (count := _count_rows(row)) > MAX_ROWS:  # lists side by side multiply
        raise DesdlError(
            f"the lists of one object unnest to {count:,} rows, more than a spreadsheet holds",
            cure="keep fewer of them with desdl query --project, or write .jsonl",
        )
    return _unnested(row, ())


def _count_rows(row: Object) -> int:
    return prod(
        sum(map(_count_rows, cell)) if is_inner_table(cell) else len(cell)
        for cell in row.values()
        if isinstance(cell, list) and cell
    )


def _unnested(row: Object, above: ColumnPath) -> Iterator[FlatRow]:
    atoms: FlatRow = {}
    choices: list[list[FlatRow]] = []
    for name, cell in row.items():
        path = (*above, name)
        if isinstance(cell, dict):
            choices.append(list(_unnested(cell, path)))
        elif not isinstance(cell, list):
            atoms[path] = cell
        elif is_inner_table(cell):
            choices.append([flat for inner in cell for flat in _unnested(inner, path)])
        elif cell:
            choices.append([{path: atom} for atom in cell])
    for parts in product(*choices):
        yield atoms | {path: atom for part in parts for path, atom in part.items()}


def flat_columns(objects: Iterable[Object], scheme: Table | None = None) -> list[ColumnPath]:
    """The scheme's columns, then any others as they first appear, then the engine's keys."""
    columns = columns_of(scheme) if scheme else ()
    paths = {path: None for path, column in columns if not isinstance(column, Table)}
    for each in objects:
        _add_paths(each, (), paths)
    # A blank in one row is no column of its own where other rows hold an inner table.
    tables = {path[:length] for path in paths for length in range(1, len(path))}
    kept = (path for path, is_filled in paths.items() if is_filled or path not in tables)
    return sorted(kept, key=_is_engines)


def _add_paths(row: Object, above: ColumnPath, paths: dict[ColumnPath, Any]) -> None:
    for name, cell in row.items():
        path = (*above, name)
        if isinstance(cell, dict):
            _add_paths(cell, path, paths)
        elif is_inner_table(cell):
            for inner in cell:
                _add_paths(inner, path, paths)
        elif not paths.get(path):
            paths[path] = not is_blank(cell)


def _is_engines(path: ColumnPath) -> bool:
    return any(name.startswith("_") for name in path)


def headings(paths: Sequence[ColumnPath]) -> list[str]:
    """Each column's own name, or its dotted path where the name would not tell it apart."""
    names = [_own_name(path) for path in paths]
    uses = Counter(names)
    return [n if uses[n] == 1 else ".".join(path) for n, path in zip(names, paths, strict=True)]


def _own_name(path: ColumnPath) -> str:
    start = next((index for index, name in enumerate(path) if name.startswith("_")), -1)
    return ".".join(path[start:])


def write_csv(file: BinaryIO, objects: Iterable[Object], scheme: Table | None) -> None:
    """Writes every column that any object has, so nothing is written until all have come."""
    writer = csv.writer(codecs.getwriter("utf-8")(file, "backslashreplace"))
    with Spool() as spool:
        if paths := flat_columns(spool.keep(map(spread_changes, objects)), scheme):
            writer.writerow(map(as_cell, headings(paths)))
            rows = (row for each in spool for row in flat_rows(each))
            writer.writerows([as_cell(row.get(path)) for path in paths] for row in rows)
