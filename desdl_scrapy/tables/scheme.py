"""The scheme of a nested table whose rows may vary in structure (DEByE, section 2)."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

# A column maps to a scalar, a list of scalars or a list of objects. Absent, None and [] mean the
# same. Keys that start with "_" are the engine's.
Object = dict[str, Any]


@dataclass(frozen=True)
class Atom:
    name: str


@dataclass(frozen=True)
class AtomList:
    name: str


@dataclass(frozen=True)
class Table:
    """A whole scheme, or an inner table of one. Each row has the columns of one variant."""

    name: str
    variants: tuple["Variant", ...]


Column = Atom | AtomList | Table
# A column that holds, say, an atom in one row and a list in the next is listed once as each.
Variant = tuple[Column, ...]

# Deep enough for any real table, and shallow enough that recursion over one is always safe.
MAX_DEPTH = 32

# The names that lead from the top level to a column.
ColumnPath = tuple[str, ...]

# The engine's keys that describe a row's own cells, by column, and so go where those go.
CELL_NOTES = ("_currency", "_unconverted")


def is_blank(cell: Any) -> bool:
    return cell is None or cell == []


def is_inner_table(cell: Any) -> bool:
    return isinstance(cell, list) and bool(cell) and all(isinstance(row, dict) for row in cell)


def columns_of(table: Table, above: ColumnPath = ()) -> Iterator[tuple[ColumnPath, Column]]:
    """Each column of each variant at any depth, an inner table before its own columns."""
    for variant in table.variants:
        for column in variant:
            path = (*above, column.name)
            yield path, column
            if isinstance(column, Table):
                yield from columns_of(column, path)
