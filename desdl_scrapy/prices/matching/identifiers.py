"""GTINs (EAN, UPC, JAN) and ISBNs, each brought to 14 digits so that equal ones compare equal."""

import re
from typing import Any

from stdnum import ean, isbn

_COLUMN = re.compile(r"(?<![a-z])(?:gtin|ean|upc|isbn|bar_?code)s?(?![a-z])")
_CAMEL_HUMP = re.compile("(?<=[a-z])(?=[A-Z])")
_DIGITS = re.compile(r"(?<![\w.])[0-9](?:[ -]?[0-9]){6,12}[ -]?[0-9x](?!\w)", re.ASCII)
_LABEL = re.compile(r"(?:gtin|ean|upc|isbn)(?:[ -]?(?:8|1[0234])(?![0-9]))?\W*")
# In running text, one in ten short numbers has a right check digit by chance.
_LONG_NUMBER = re.compile(r"(?<![\w.-])[0-9]{12,14}(?![\w-])", re.ASCII)
_DASHES = str.maketrans("‐‑–—", "----")


def is_identifier_column(name: str) -> bool:
    return bool(_COLUMN.search(_CAMEL_HUMP.sub(" ", name).lower()))


def identifiers_in(value: Any, *, is_expected: bool) -> set[str]:
    """Those with a right check digit. Where none `is_expected`, short ones need a label."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = str(value).lower().translate(_DASHES).strip()
    if is_expected:
        found = _DIGITS.findall(_LABEL.sub(" ", text))
    elif _DIGITS.fullmatch(text) and sum(map(str.isalnum, text)) >= 10:
        found = [text]
    else:
        labelled = (_DIGITS.match(text[label.end() :]) for label in _LABEL.finditer(text))
        found = [each[0] for each in labelled if each] + _LONG_NUMBER.findall(text)
    return {gtin for each in found if (gtin := _as_gtin(each))}


def describe(gtin: str) -> str:
    return (
        f"ISBN {gtin[1:]}"
        if gtin.startswith(("0978", "0979"))
        else f"GTIN {gtin.removeprefix('0')}"
    )


def _as_gtin(text: str) -> str | None:
    digits = re.sub("[ -]", "", text)
    if len(set(digits)) == 1:  # a placeholder, such as 0000000000000
        return None
    # A spreadsheet drops the zeros that an ISBN or a UPC starts with.
    if len(digits) in (9, 10):
        digits = isbn.to_isbn13(digits.zfill(10)) if isbn.is_valid(digits.zfill(10)) else ""
    return digits.zfill(14) if digits and ean.is_valid(digits.zfill(14)) else None
