"""The relations that hold one nested table (DEByE, section 6), as the catalogue describes them."""

import itertools
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from desdl_scrapy.store.errors import StoreError
from desdl_scrapy.store.tables.cells import CellKind
from desdl_scrapy.tables.scheme import Atom, AtomList, Column, Table

MAX_COLUMNS = 1000
MAX_RELATIONS = 500
_NAME_BYTES = 63  # PostgreSQL's limit

# Ours, in the relations and in the view, and then PostgreSQL's.
_RESERVED = ("OID", "REF", "_digest", "_site", "_page", "_run", "_pattern", "_seen")
_RESERVED_BY_SERVER = ("tableoid", "xmin", "xmax", "cmin", "cmax", "ctid")
# Control characters, and what SQLAlchemy would take for a parameter even within quotes.
_UNSAFE = re.compile(r"[\x00-\x1f\ud800-\udfff]|%(?=\()|(?<=__)\[")


@dataclass(frozen=True)
class Field:
    """A SQL column. A table's column has one for each kind of value that it has held."""

    column: str
    kind: CellKind
    name: str


@dataclass(eq=False)
class Relation:
    """The top level of a table, one variant of an inner table, or a list of atoms.

    A relation only ever grows. One that is new has no `name` until it is created.
    """

    column: str
    is_list: bool = False
    name: str = ""
    # The columns of each variant, in order. Only the top level may have more than one variant.
    variants: list[list[str]] = field(default_factory=list)
    # The variant of a given scheme that this relation was made for.
    given: list[str] | None = None
    fields: list[Field] = field(default_factory=list)
    children: list["Relation"] = field(default_factory=list)

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        fields = [
            Field(each["column"], CellKind(each["kind"]), each["name"]) for each in saved["fields"]
        ]
        children = [Relation.from_json(child) for child in saved["children"]]
        return replace(cls(**saved), fields=fields, children=children)

    def walk(self) -> Iterator["Relation"]:
        """This relation and all beneath it, each parent before its children."""
        yield self
        for child in self.children:
            yield from child.walk()

    def children_for(self, column: str, *, is_list: bool) -> list["Relation"]:
        return [each for each in self.children if (each.column, each.is_list) == (column, is_list)]

    def add_field(self, column: str, kind: CellKind) -> None:
        if len(self.fields) == MAX_COLUMNS:
            cause = f"{self.column} has over {MAX_COLUMNS} columns, which is the limit"
            raise StoreError(cause, cure="make the names that vary the values of one column")
        is_second = any(each.column == column for each in self.fields)
        taken = (*_RESERVED, *_RESERVED_BY_SERVER, *(each.name for each in self.fields))
        name = free_name(column, f"_{kind}" if is_second else "", {n.lower() for n in taken})
        self.fields.append(Field(column, kind, name))

    def scheme(self) -> Table:
        variants = (
            tuple(each for name in names if name[:1] != "_" for each in self._forms_of(name))
            for names in self.variants
        )
        return Table(self.column, tuple(variants))

    def _forms_of(self, name: str) -> Iterator[Column]:
        lists, tables = (self.children_for(name, is_list=each) for each in (True, False))
        if not (lists or tables) or any(each.column == name for each in self.fields):
            yield Atom(name)
        if lists:
            yield AtomList(name)
        if tables:
            yield Table(name, tuple(each for table in tables for each in table.scheme().variants))


def nearest_variant(variants: Sequence[Collection[str]], names: Iterable[str]) -> int | None:
    """The variant that shares over half of the smaller structure's columns, if any does."""
    wanted = _own(names)

    def closeness(index: int) -> tuple[float, int]:
        known = _own(variants[index])
        smaller = min(len(known), len(wanted))
        return len(known & wanted) / smaller if smaller else 1, -len(known ^ wanted)

    nearest = max(range(len(variants)), key=closeness, default=None)
    return nearest if nearest is not None and closeness(nearest)[0] > 0.5 else None


def free_name(stem: str, suffix: str, taken: Collection[str]) -> str:
    """A SQL name like the wanted one that both databases accept. `taken` is in lower case."""
    safe = _UNSAFE.sub("_", stem).encode() or b"_"
    endings = itertools.chain([suffix], (f"{suffix}_{number}" for number in itertools.count(2)))
    names = (safe[: _NAME_BYTES - len(end)].decode(errors="ignore") + end for end in endings)
    return next(name for name in names if name.lower() not in taken)


def _own(names: Iterable[str]) -> set[str]:
    return {name for name in names if not name.startswith("_")}
