"""A value's way into a SQL column and back, the same on both databases."""

import json
import math
import re
from collections.abc import Callable, Mapping
from datetime import date, datetime, time
from decimal import Decimal
from enum import StrEnum
from typing import Any

import orjson

from desdl_scrapy.store.errors import StoreError
from desdl_scrapy.tables.scheme import MAX_DEPTH, Object

_INTEGERS = range(-(2**63), 2**63)
_ONLY_ROWS = {dict}
_ONLY_TEXT = {str}
_NOT_ATOMS = {dict, list, tuple, type(None)}
# PostgreSQL refuses the null character, and UTF-8 has no lone surrogates.
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class CellKind(StrEnum):
    """What a SQL column holds."""

    TEXT = "text"
    NUMBER = "number"
    INTEGER = "integer"
    BOOLEAN = "boolean"
    DATE = "date"
    TIMESTAMP = "timestamp"
    JSON = "json"


class Json:
    """A value that no other kind of column gives back as it was."""

    def __init__(self, value: object) -> None:
        try:
            self.text = json.dumps(value, ensure_ascii=False, default=_as_plain)
        except (TypeError, ValueError, RecursionError) as error:
            cure = "turn it into text, numbers, lists and objects"
            raise StoreError(f"a value cannot be stored ({error})", cure=cure) from error
        self.text = _UNSTORABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", self.text)


def cleaned(row: Mapping[Any, Any], depth: int = 0) -> Object:
    """The row without its blanks, and with one spelling for values that are equal.

    A cell becomes an atom (str, int, float, bool or Json), or a list of only atoms or only rows.
    """
    clean = dict(row)
    for name, cell in row.items():
        kind = type(cell)
        # Most cells are fine as they are, and this is the store's busiest loop.
        if kind is str:
            if cell.isprintable():
                continue
        elif (kind is int and cell in _INTEGERS) or (kind is float and 0 < cell % 1 < 1):
            continue
        if (cell := _cleaned_cell(name, cell, depth)) is None:
            del clean[name]
        else:
            clean[name] = cell
    return clean


def canonical(value: object) -> bytes:
    """Equal bytes for cleaned values that are equal."""
    try:
        return orjson.dumps(value, default=_tagged, option=orjson.OPT_SORT_KEYS)
    except TypeError as error:
        raise StoreError("a column's name is not valid text", cure="rename it") from error


def storable(text: str) -> str:
    """For text that describes an object, such as its page, and is not part of it."""
    return _UNSTORABLE.sub("\N{REPLACEMENT CHARACTER}", text)


def kinds_for(value: object, declared: str | None) -> tuple[CellKind, ...]:
    """The kinds of column that can hold a cleaned atom of a DESDL `TYPE`, the best first."""
    match value:
        case str():
            return (_time_kind(value), CellKind.TEXT) if declared == "date" else (CellKind.TEXT,)
        case bool():
            return (CellKind.BOOLEAN,)
        case int():
            whole = (CellKind.INTEGER, CellKind.NUMBER)
            return whole if declared == "integer" else whole[::-1]
        case float():
            return (CellKind.NUMBER,)
    return (CellKind.JSON,)


def decoder(kind: CellKind, dialect: str) -> Callable[[Any], Any] | None:
    """What turns the driver's value into the one that was stored, if anything need do so."""
    if kind is CellKind.JSON:
        return json.loads
    if dialect == "sqlite":
        return bool if kind is CellKind.BOOLEAN else None
    decoders: dict[CellKind, Callable[[Any], Any]] = {
        CellKind.NUMBER: _as_number,
        CellKind.DATE: date.isoformat,
        CellKind.TIMESTAMP: datetime.isoformat,
    }
    return decoders.get(kind)


def _cleaned_cell(name: str, cell: Any, depth: int) -> Any:
    if type(cell) is not list and type(cell) is not tuple:
        return None if cell is None else _cleaned_atom(cell)
    if not cell:
        return None
    if str(name)[:1] == "_":  # the engine's keys are no part of the scheme
        return Json(cell)
    types = set(map(type, cell))
    if types == _ONLY_ROWS:
        if depth == MAX_DEPTH:
            raise StoreError(f"{name} is nested over the limit of {MAX_DEPTH} levels")
        return [cleaned(row, depth + 1) for row in cell]
    if types == _ONLY_TEXT and all(map(str.isprintable, cell)):
        return list(cell)
    if types.isdisjoint(_NOT_ATOMS):
        return [_cleaned_atom(atom) for atom in cell]
    return Json(cell)


def _cleaned_atom(value: Any) -> Any:
    if isinstance(value, str):
        is_storable = value.isprintable() or not _UNSTORABLE.search(value)
        return str.__str__(value) if is_storable else Json(value)
    if isinstance(value, float):
        if value.is_integer() and int(value) in _INTEGERS:
            return int(value)
        return float(value) if math.isfinite(value) else str(value)
    if isinstance(value, bool):
        return value
    if isinstance(value, int):
        return int(value) if int(value) in _INTEGERS else Json(value)
    if isinstance(value, Decimal | date | time):
        return _cleaned_atom(_as_plain(value))
    return Json(value)


def _as_plain(value: object) -> object:
    match value:
        case Decimal() if value.is_finite() and Decimal(str(_as_number(value))) == value:
            return _as_number(value)
        case Decimal():
            return str(value)  # it has more digits than SQLite or JSON would keep
        case date() | time():
            return value.isoformat()
    raise TypeError(f"it is a {type(value).__name__}")


def _as_number(value: Decimal) -> int | float:
    is_whole = value == value.to_integral_value() and _INTEGERS.start <= value < _INTEGERS.stop
    return int(value) if is_whole else float(value)


def _time_kind(text: str) -> CellKind:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return CellKind.TEXT
    if moment.date().isoformat() == text:
        return CellKind.DATE
    # PostgreSQL would keep the instant and forget the zone.
    return CellKind.TIMESTAMP if not moment.tzinfo and moment.isoformat() == text else CellKind.TEXT


def _tagged(value: Json) -> dict[str, str]:
    return {"": json.dumps(json.loads(value.text), sort_keys=True)}
