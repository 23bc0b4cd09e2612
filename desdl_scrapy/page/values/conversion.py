"""A script's TYPE: text from a page as an address, a number, a price or a date."""

import json
import math
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from desdl_scrapy.page import urls
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.tree import visible_text
from desdl_scrapy.page.values.dates import order_shown, parse_date
from desdl_scrapy.page.values.locales import date_order
from desdl_scrapy.page.values.markup import Sourced
from desdl_scrapy.page.values.numbers import parse_integer, parse_number
from desdl_scrapy.page.values.prices import parse_price
from desdl_scrapy.page.values.unreadable import Reason, UnreadableError

TYPES = ("text", "url", "integer", "number", "price", "date", "boolean")

_TRUTHS = {"true": True, "1": True, "false": False, "0": False}
_date_orders: WeakKeyDictionary[Page, str] = WeakKeyDictionary()


class Converted(NamedTuple):
    value: str | int | float
    currency: str | None = None


def convert(text: str, type: str, page: Page | None = None) -> Converted | None:
    """None if the text does not convert. The page settles what the text leaves open."""
    with suppress(UnreadableError):
        return _parse(text, type, page)
    return None


def why_unconverted(text: str, type: str, page: Page | None = None) -> str:
    """Why a text under `_unconverted` was read as null, in words that can follow "because"."""
    try:
        _parse(text, type, page)
    except UnreadableError as error:
        return str(error.reason)
    return str(Reason.LANGUAGE)


def _parse(text: str, type: str, page: Page | None) -> Converted:
    match type:
        case "text":
            return Converted(text)
        case "url":
            if (url := page.resolve(text) if page else urls.resolve(text)) is None:
                raise UnreadableError(Reason.NO_ADDRESS)
            return Converted(page.noise.strip(url) if page else url)
        case "boolean":
            if (truth := _TRUTHS.get(text.strip().lower())) is None:
                raise UnreadableError(Reason.NO_BOOLEAN)
            return Converted(truth)
        case "integer":
            return Converted(parse_integer(text, _language(page)))
        case "number":
            return Converted(parse_number(text, _language(page)))
        case "price":
            return Converted(*parse_price(text, _language(page)))
        case "date":
            return Converted(parse_date(text, _language(page), lambda: _date_order(page)))
    raise ValueError(f"{type} is not one of {TYPES}")


def apply_types(obj: dict[str, Any], types: Mapping[str, str], page: Page | None) -> dict[str, Any]:
    """A copy of the object with its columns converted, each named bare or by dotted path.

    A row gains `_currency` and `_unconverted` where it needs them. A list keeps the items that
    convert, and the others are listed under `_unconverted`. A text that is `Sourced` is read with
    its markup.
    """
    return _typed_row(obj, {name.casefold(): type for name, type in types.items()}, page, "")


def _typed_row(
    row: dict[str, Any], types: Mapping[str, str], page: Page | None, path: str
) -> dict[str, Any]:
    typed = dict(row)
    for column, cell in row.items():
        if column.startswith("_") or cell is None:
            continue
        name = column.casefold()
        if isinstance(cell, list) and cell and all(isinstance(each, dict) for each in cell):
            typed[column] = [_typed_row(inner, types, page, f"{path}{name}.") for inner in cell]
        elif type := types.get(path + name) or types.get(name):
            typed[column], currency, unconverted = _typed_cell(cell, type, page)
            for key, note in (("_currency", currency), ("_unconverted", unconverted)):
                if note:
                    typed[key] = typed.get(key, {}) | {column: note}
        elif isinstance(cell, list):
            typed[column] = list(map(_without_source, cell))
        else:
            typed[column] = _without_source(cell)
    return typed


def _typed_cell(cell: Any, type: str, page: Page | None) -> tuple[Any, Any, Any]:
    """The value, its currency and the text that did not convert. Mixed currencies are a list."""
    atoms = [
        each.as_meant(type, page) if isinstance(each, Sourced) else each
        for each in (cell if isinstance(cell, list) else [cell])
        if not _is_blank(each)
    ]
    results = [_convert_atom(atom, type, page) for atom in atoms]
    values = [result.value for result in results if result]
    currencies = [result.currency for result in results if result]
    failed = [_as_text(atom) for atom, result in zip(atoms, results, strict=True) if not result]
    currency = currencies[0] if len(set(currencies)) == 1 else currencies
    if isinstance(cell, list):
        return values, currency, failed
    return values[0] if values else None, currency, failed[0] if failed else None


def _convert_atom(atom: Any, type: str, page: Page | None) -> Converted | None:
    if isinstance(atom, str) or type in ("text", "boolean"):
        return convert(_as_text(atom), type, page)
    if isinstance(atom, bool) or not isinstance(atom, int | float) or type == "url":
        return None
    if isinstance(atom, float) and not math.isfinite(atom):
        return None
    if type in ("number", "price"):  # JSON's 1.234 has one reading, in any language
        return Converted(atom)
    if atom != int(atom):
        return None
    return Converted(int(atom)) if type == "integer" else convert(str(int(atom)), type, page)


def _without_source(atom: Any) -> Any:
    return str(atom) if isinstance(atom, Sourced) else atom


def _as_text(atom: Any) -> str:
    return atom if isinstance(atom, str) else json.dumps(atom, ensure_ascii=False)


def _is_blank(atom: Any) -> bool:
    return atom is None or (isinstance(atom, str) and not atom.strip())


def _language(page: Page | None) -> str:
    return page.language if page else ""


def _date_order(page: Page | None) -> str:
    """The page's other dates outrank its language, which is often a template's default."""
    if page is None:
        return ""
    if page not in _date_orders:
        _date_orders[page] = order_shown(visible_text(page.document)) or date_order(page.language)
    return _date_orders[page]
