"""The type of each column, for the formats that must state it before the first row."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from enum import Enum, auto
from typing import Any

from desdl_scrapy.tables.json_text import without_nan
from desdl_scrapy.tables.scheme import Object, Table

_LARGEST_EXACT = 10**15  # a float, and a spreadsheet, keep fifteen digits
_SURROGATE = re.compile("[\ud800-\udfff]")


class Kind(Enum):
    NOTHING = auto()
    BOOLEAN = auto()
    INTEGER = auto()
    LONG_INTEGER = auto()
    FLOAT = auto()
    TEXT = auto()
    LIST = auto()
    OBJECT = auto()
    MIXED = auto()  # only JSON holds every value of the column


_WIDENED = {
    frozenset({Kind.INTEGER, Kind.FLOAT}): Kind.FLOAT,
    frozenset({Kind.INTEGER, Kind.LONG_INTEGER}): Kind.LONG_INTEGER,
}
_FORMS = {
    "date": re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}"),
    "local time": re.compile(r"[0-9-]{10}T[0-9]{2}:[0-9]{2}:[0-9]{2}"),
    "UTC time": re.compile(r"[0-9-]{10}T[0-9]{2}:[0-9]{2}:[0-9]{2}\+00:00"),
    "line": re.compile(r"\S(?:[^\n\r]*\S)?"),
}


@dataclass
class ColumnType:
    """What the values seen so far have in common. `forms` names those that all its texts have."""

    kind: Kind = Kind.NOTHING
    forms: list[str] = field(default_factory=lambda: list(_FORMS))
    items: "ColumnType | None" = None
    columns: dict[str, "ColumnType"] = field(default_factory=dict)

    def add(self, value: Any) -> None:
        if value is None or value == [] or value == {}:
            return
        if (kind := kind_of(value)) is not self.kind:
            both = frozenset({kind, self.kind})
            self.kind = kind if self.kind is Kind.NOTHING else _WIDENED.get(both, Kind.MIXED)
        if self.kind is Kind.TEXT:
            self.forms = [form for form in self.forms if _has_form(value, form)]
        elif self.kind is Kind.LIST:
            self.items = self.items or ColumnType()
            for each in value:
                self.items.add(each)
                if each == {} and self.items.kind is not Kind.OBJECT:
                    self.items.kind = Kind.MIXED  # Parquet has no row without columns
        elif self.kind is Kind.OBJECT:
            for name, cell in value.items():
                (self.columns.get(name) or self.columns.setdefault(name, ColumnType())).add(cell)


def row_type(objects: Iterable[Object], scheme: Table | None = None) -> ColumnType:
    """The scheme's columns, then any others as they first appear, then the engine's keys."""
    names = (column.name for variant in scheme.variants for column in variant) if scheme else ()
    row = ColumnType(Kind.OBJECT, columns={name: ColumnType() for name in names})
    for each in objects:
        row.add(each)
    row.columns = dict(sorted(row.columns.items(), key=lambda column: column[0].startswith("_")))
    return row


def as_json_values(value: Any) -> Any:
    """A copy that holds only what JSON has, as what a database or a library gives may not."""
    if isinstance(value, dict):
        return {str(name): as_json_values(cell) for name, cell in value.items()}
    if isinstance(value, list | tuple):
        return list(map(as_json_values, value))
    if (value := without_nan(value)) is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Decimal):
        return float(value) if Decimal(repr(float(value))) == value else value
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


def kind_of(value: Any) -> Kind:
    match value:
        case str():
            return Kind.TEXT if value.isascii() or not _SURROGATE.search(value) else Kind.MIXED
        case bool():
            return Kind.BOOLEAN
        case int() if abs(value) < 2**63:
            return Kind.INTEGER if abs(value) < _LARGEST_EXACT else Kind.LONG_INTEGER
        case float():
            return Kind.FLOAT
        case list():
            return Kind.LIST
        case dict():
            return Kind.OBJECT
    return Kind.MIXED


def _has_form(text: str, form: str) -> bool:
    if not _FORMS[form].fullmatch(text):
        return False
    try:
        return form == "line" or datetime.fromisoformat(text).isoformat().startswith(text)
    except ValueError:
        return False
