"""What `=`, `<` and `~` mean for harvested values, which are mostly text."""

import fnmatch
import operator
import re
from collections.abc import Callable
from decimal import Decimal
from functools import lru_cache
from typing import Any

from desdl_scrapy.errors import InputError
from desdl_scrapy.page.folding import fold_text, plain_forms
from desdl_scrapy.page.values.dates import parse_date
from desdl_scrapy.page.values.numbers import Number, numerals, read_number
from desdl_scrapy.page.values.prices import read_price
from desdl_scrapy.page.values.unreadable import Reason, UnreadableError
from desdl_scrapy.tables.query.conditions import has_leading_zero

_RELATIONS: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_PLAIN_NUMBER = re.compile(r"-?[0-9]{1,40}(\.[0-9]+)?")
# Of the scripts that put spaces between words. In 26点 the number stands by itself.
_LETTER = re.compile(r"[^\W\d_\u0e00-\uffff]")
_LETTER_BEFORE = re.compile(rf"{_LETTER.pattern}[-_]?$")
_TWO_READINGS = re.compile(r"\s*-?[1-9]\d{0,2}[.,]\d{3}\s*")
_DECIMAL_COMMA = re.compile(r"\d,\d\d?(?![\d,])")
_DAY_NUMBER = re.compile(r"[2-5]\d{4}(?:\.\d+)?")  # from 1954 to 2064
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
        return _minding_commas(by(_as_number, _as_number(operand)))
    if _ISO_DATE.fullmatch(text):
        return by(lambda atom: _as_date(_as_text(atom))[: len(text)] or None, text)
    if has_leading_zero(text) or (amount := _amount(text)) is None:
        return by(_as_text, text)
    as_amounts = _minding_commas(by(_as_number, amount))
    if symbol not in ("=", "!="):
        return as_amounts
    # The version '1.10' is not the version '1.1'.
    as_texts = by(_as_text, text)
    return lambda atom: as_texts(atom) if isinstance(atom, str) else as_amounts(atom)


def _minding_commas(test: Callable[[Any], bool]) -> Callable[[Any], bool]:
    """1.299 is read as in English. That is refused if it matters, and other values say no."""
    seen: dict[str, str] = {}

    def careful(atom: Any) -> bool:
        passes = test(atom)
        if isinstance(atom, str):
            if _DECIMAL_COMMA.search(atom):
                seen["comma"] = atom
            elif _TWO_READINGS.fullmatch(atom) and test(read_number(atom, "de")) != passes:
                seen["doubtful"] = atom
            if len(seen) == 2:
                cause = "{doubtful!r} has two readings, as {comma!r} has a decimal comma"
                cure = 'harvest the column with TYPE="number", or save it with no thousands marks'
                raise InputError(cause.format_map(seen), cure=cure)
        return passes

    return careful


def _as_number(atom: Any) -> Number | None:
    """The atom's one number, if it has one: 26.99 for "$ 26.99", and 869 for "869 points"."""
    if isinstance(atom, str):
        return _number_in(atom)
    if isinstance(atom, Decimal):
        return float(atom)
    return atom if type(atom) in (int, float) else None


@lru_cache(maxsize=65536)
def _number_in(text: str) -> Number | None:
    amount = _amount(text)
    return read_number(text) if amount is None and not _is_code(text) else amount


def _amount(text: str) -> Number | None:
    """The value of text that is a plain number or a price."""
    if plain := _PLAIN_NUMBER.fullmatch(text.strip()):
        return float(text) if plain[1] else int(text)
    price = read_price(text)
    if not price or not (price.currency or price.amount == 0):
        return None
    # A currency of one letter is too often a code's: R7, K9.
    is_signed = price.currency and not _LETTER.fullmatch(price.currency)
    return price.amount if is_signed or not _is_code(text) else None


def _is_code(text: str) -> bool:
    """Whether digits are joined to letters that are no word of scale: A7, 7b, SKU-7, but not 7k."""
    text = plain_forms(text)
    return any(
        _LETTER_BEFORE.search(text, 0, each.start) or _LETTER.match(text, each.end)
        for each in numerals(text)
    )


@lru_cache(maxsize=65536)
def _as_date(text: str) -> str:
    if _DAY_NUMBER.fullmatch(text):
        cure = "format the column as a date in the spreadsheet, and save it again"
        raise InputError(f"{text} is no date, but may be a spreadsheet's count of days", cure=cure)
    try:
        return text if _ISO_DATE.match(text) else parse_date(text)
    except UnreadableError as error:
        if error.reason is not Reason.DAY_OR_MONTH:
            return ""
    cure = 'harvest the column with TYPE="date", or save its dates as 2024-12-31'
    raise InputError(f"the date {text!r} can be read day first or month first", cure=cure)


def _as_text(atom: Any) -> str:
    return str(atom).lower() if isinstance(atom, bool) else " ".join(str(atom).split())
