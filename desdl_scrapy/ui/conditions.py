"""Reads what is typed under a column of the skeleton, by the kind of values that the column has."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from desdl_scrapy.errors import InputError
from desdl_scrapy.page.values.prices import read_price
from desdl_scrapy.tables.columns import QUOTED, enquote
from desdl_scrapy.tables.query import condition_under
from desdl_scrapy.tables.query.conditions import has_leading_zero
from desdl_scrapy.tables.scheme import ColumnPath, Object

_OPERATOR = r"<=|>=|!=|<>|==|[=<>~≤≥≠]"
_JOINER = re.compile(rf"(?i)\s+(and|or)\s+(?={_OPERATOR}|(?:not\s+)?exists$)")
# As the screen writes an amount, or plainly.
_NUMBER = re.compile(r"[-+]?(?:(?:[1-9][0-9]{0,2}(?:,[0-9]{3})+|[0-9]+)(?:\.[0-9]*)?|\.[0-9]+)")
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:T[\d:.+Z-]+)?")
_MOST = 0.8  # of a column's values; the rest may be such as "Sold out"


def read_condition(name: str, path: ColumnPath, typed: str, sample: Iterable[Object]) -> str:
    """The condition as `--where` takes it. Raises InputError, at the column, for an unclear one."""
    values = list(_values(list(sample), path))
    typed = typed.strip()
    is_quoted = re.fullmatch(rf"(?:{_OPERATOR})?\s*(?:{QUOTED})", typed)
    parts = [typed] if is_quoted else _JOINER.split(typed)
    try:
        parts[::2] = [condition_under(name, _test(each, values)) for each in parts[::2]]
    except InputError as error:
        error.at = ".".join(path)
        raise
    return f"({' '.join(parts)})" if parts[1:] else parts[0]


def _test(typed: str, values: list[Any]) -> str:
    if re.fullmatch(r"(?i)(?:not\s+)?exists", typed):
        return typed
    operator = found[0] if (found := re.match(_OPERATOR, typed)) else ""
    if not (value := typed.removeprefix(operator).strip()):
        raise InputError(f"nothing follows {operator}", cure="type a value after it")
    if operator == "~" or re.fullmatch(QUOTED, value):
        return typed
    is_ordering = operator not in ("", "=", "==", "!=", "<>", "≠")
    has_amounts = _mostly(map(_is_amount, values))
    if is_ordering and _mostly(bool(_DATE.fullmatch(str(each))) for each in values):
        if not _DATE.fullmatch(value):
            raise InputError(f"{value} is not a date", cure="write it as 2024-12-31")
    elif _NUMBER.fullmatch(value) and not has_leading_zero(value):
        if is_ordering or has_amounts:
            return f"{operator} {value.replace(',', '')}"
    elif has_amounts and (is_ordering or not any(isinstance(each, str) for each in values)):
        raise InputError(f"{value} is not a number", cure="write it as 1,299.50 or 1299.5")
    return operator + " " + enquote(value, "'")


def _mostly(facts: Iterable[bool]) -> bool:
    told = list(facts)
    return bool(told) and sum(told) >= _MOST * len(told)


def _is_amount(value: Any) -> bool:
    if isinstance(value, str):
        price = read_price(value)
        # A currency of one letter is too often a code's: R7, K9.
        return bool(price and price.currency and not re.fullmatch(r"\w", price.currency))
    return not isinstance(value, bool)


def _values(cell: Any, path: ColumnPath) -> Iterator[Any]:
    if isinstance(cell, list):
        for each in cell:
            yield from _values(each, path)
    elif isinstance(cell, dict):
        yield from _values(cell.get(path[0]), path[1:]) if path else ()
    elif cell not in (None, "") and not path:
        yield cell
