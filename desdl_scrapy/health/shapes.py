"""What a record's values look like, column by column."""

import re
from collections.abc import Iterator
from typing import Any

from desdl_scrapy.tables.scheme import Object, is_blank, is_inner_table

FIGURES = frozenset({"number", "amount"})

_SHAPE = re.compile(
    r"""(?P<address> (?:https?:)?//\S+ | \.{0,2}/\S* )
      | (?P<number> [-+]? \d[\d\s.,:/'%-]* )
      | (?P<amount> [A-Z]{0,3} \W{0,3} \d[\d\s.,']* \D{0,4} )""",
    re.VERBOSE,
)
_LONG_TEXT = 120


def shape_of(value: Any) -> str:
    """Coarse on purpose: a sale or a new title must not change it."""
    if isinstance(value, dict):
        return "rows"
    if not isinstance(value, str):
        return "number" if isinstance(value, int | float) else type(value).__name__
    if match := _SHAPE.fullmatch(value[:_LONG_TEXT]):
        return match.lastgroup or ""
    return "text"


def rows_of(record: Object, table: str = "") -> Iterator[tuple[str, Object]]:
    """The record and each row inside it, with the dotted path of its table."""
    yield table, record
    for name, cell in record.items():
        if is_inner_table(cell) and not name.startswith("_"):
            for row in cell:
                yield from rows_of(row, f"{table}{name}.")


def cells_of(record: Object) -> dict[str, set[Any]]:
    """Each column's atoms, by its dotted path."""
    cells: dict[str, set[Any]] = {}
    for table, row in rows_of(record):
        for name, cell in row.items():
            if not (name.startswith("_") or is_blank(cell) or is_inner_table(cell)):
                atoms = cell if isinstance(cell, list) else [cell]
                hashable = (each for each in atoms if isinstance(each, str | int | float))
                cells.setdefault(table + name, set()).update(hashable)
    return cells
