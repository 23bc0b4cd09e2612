"""The scheme of a nested table whose rows may vary in structure (DEByE, section 2)."""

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
Variant = tuple[Column, ...]
