"""What `=`, `<` and `~` mean for harvested values, which are mostly text."""

import fnmatch
import operator
import re
from collections.abc import Callable
from decimal import Decimal
from functools import lru_cache
from typing import Any

from desdl_scrapy.errors import InputError
from desdl_scrapy.page.folding import fold_text
from desdl_scrapy.page.values.dates import read_date
from desdl_scrapy.page.values.numbers import Number, read_number
from desdl_scrapy.page.values.prices import read_price

_RELATIONS: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_PLAIN_NUMBER = re.compile(r"-?[0-9]{1,40}(\.[0-9]+)?")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:T[\d:]+)?")


def comparer(symbol: str, operand: Any) -> Callable[[Any], bool]:
    """The test of one atom. The operand decides whether numbers, dates or texts are compared."""
    text = _as_text(operand)
    if symbol == "~":
        matches = re.compile(fnmatch.translate(f"*{fold_text(text).replace('[', '[[]')}*")).match
        return lambda atom: bool(matches(fold_text(_as_text(atom))))
    relation = _RELATIONS[symbol]

    def by(read: Callable[[Any], Any], wanted: Any) -> Callable[[Any], bool]:
        # What is no number at all, such as "Sold out", differs from every number.
        return lambda atom: symbol == "!=" if (got := read(atom)) is None else relation(got, wanted)

    if isinstance(operand, bool):
        return by(lambda atom: _as_text(atom).lower(), text)
    if not isinstance(operand, str):
        return by(as_number, as_number(operand))
    if _ISO_DATE.fullmatch(text):
        return by(lambda atom: _as_date(_as_text(atom))[: len(text)] or None, text)
    if (amount := _amount(text)) is None:
        return by(_as_text, text)
    as_amounts = by(as_number, amount)
    if symbol not in ("=", "!="):
        return as_amounts
    # The code '007' is not the code '7'.
    as_texts = by(_as_text, text)
    return lambda atom: as_texts(atom) if isinstance(atom, str) else as_amounts(atom)


def as_number(atom: Any) -> Number | None:
    """The atom's one number, if it has one: 26.99 for "$ 26.99", and 869 for "869 points"."""
    if isinstance(atom, str):
        return _number_in(atom)
    if isinstance(atom, Decimal):
        return float(atom)
    return atom if type(atom) in (int, float) else None


@lru_cache(maxsize=65536)
def _number_in(text: str) -> Number | None:
    amount = _amount(text)
    return read_number(text) if amount is None else amount


def _amount(text: str) -> Number | None:
    """The value of text that is a plain number or a price."""
    if plain := _PLAIN_NUMBER.fullmatch(text.strip()):
        return float(text) if plain[1] else int(text)
    price = read_price(text)
    return price.amount if price and (price.currency or not price.amount) else None


@lru_cache(maxsize=65536)
def _as_date(text: str) -> str:
    date = text if _ISO_DATE.match(text) else read_date(text)
    if not date and read_date(text, order=lambda: "DMY"):
        cure = 'harvest the column with TYPE="date", or save its dates as 2024-12-31'
        raise InputError(f"the date {text!r} can be read day first or month first", cure=cure)
    return date or ""


def _as_text(atom: Any) -> str:
    return str(atom).lower() if isinstance(atom, bool) else " ".join(str(atom).split())
