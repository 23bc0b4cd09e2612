"""Numbers, prices, dates, codes and addresses: values that are equal however they are written."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

import regex

from desdl_scrapy.page.folding import plain_digits
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.values import convert
from desdl_scrapy.page.values.numbers import numerals
from desdl_scrapy.page.values.prices import read_price
from desdl_scrapy.wrapper.bootstrap.words import label_length, number_key

Format = Literal["number", "price", "date", "code", "url"]

_LONGEST_TEXT = 300
_CURRENCIES = "USD|EUR|GBP|CAD|AUD|CHF|PLN|SEK|NOK|DKK|CZK|JPY|INR|zł|Kč|kr|Rs"
_SIGN = rf"(?:\b[A-Z]{{1,2}})?\p{{Sc}}|\b(?:{_CURRENCIES})\b|[円元원]"
_SIGN_BEFORE, _SIGN_AFTER = (
    regex.compile(rf"(?r)(?:{_SIGN})\.? ?$"),
    regex.compile(rf" ?(?:{_SIGN})"),
)
_AMOUNT = regex.compile(rf"(?:(?:{_SIGN}) ?)?-?\d[\d., ']*(?: ?(?:{_SIGN}))?")
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-zA-Z]{0,6}\.?"
_DATE = re.compile(
    rf"""(?x)(?<![\w.])(?:
        \d{{4}}[-/.年]\d\d?[-/.月]\d\d?日?(?:T[\d:.+Z-]+)?
      | \d\d?[-/.]\d\d?[-/.](?:\d{{4}}|\d\d)
      | \d\d?(?:st|nd|rd|th|er|\.)?[ -](?:de[ ]|of[ ])?[^\W\d]{{3,12}}\.?,?[ -](?:de[ ])?[12]\d{{3}}
      | {_MONTH}[ ](?:\d\d?(?:st|nd|rd|th)?,?[ ])?[12]\d{{3}}
      | [12]\d{{3}}-[01]\d(?!-)
    )(?!\d)"""
)
_CODE = re.compile(r"[(+]?\d(?:[-. ()/]{0,2}\d){7,19}")
_URL = re.compile(r"(?i)https?://\S+")


class Written(NamedTuple):
    """A value in some text. `key` is the same for all its spellings."""

    key: str
    start: int
    end: int

    def is_signed(self, text: str) -> bool:
        return has_currency(text[self.start : self.end])

    def fills(self, text: str) -> bool:
        return self.end == len(text) and self.start <= label_length(text)


def format_of(text: str) -> tuple[Format, str] | None:
    """The format and key of a text that is one such value and no more."""
    if _URL.fullmatch(text):
        return "url", _tail(text)
    if len(text) > 40:
        return None
    if _DATE.fullmatch(text):
        date = next(written(text, "date", None), None)
        return ("date", date.key) if date else None
    is_signed = has_currency(text)
    if not is_signed and _CODE.fullmatch(text):
        return "code", re.sub(r"\D", "", text)
    if _AMOUNT.fullmatch(text) and (price := read_price(text)):
        return "price" if is_signed else "number", number_key(price.amount)
    return None


def written(text: str, format: Format, page: Page | None) -> Iterator[Written]:
    """The values of one format in a text. Where there are two readings, both are given."""
    if format == "url":
        if " " not in text and (tail := _tail(text)):
            yield Written(tail, 0, len(text))
    elif len(text) <= _LONGEST_TEXT:
        match format:
            case "date":
                for found in _DATE.finditer(text):
                    if date := convert(found[0], "date", page):
                        yield Written(str(date.value)[:10], *found.span())
            case "code":
                for found in _CODE.finditer(text):
                    yield Written(re.sub(r"\D", "", found[0]), *found.span())
            case _:
                yield from _amounts(text, with_sign=format == "price")


def has_currency(text: str) -> bool:
    return _SIGN_AFTER.search(text) is not None


def _amounts(text: str, *, with_sign: bool) -> Iterator[Written]:
    found = numerals(plain_digits(text).replace("\u2019", "'"))
    for numeral in found:
        start, end = numeral.start, numeral.end
        if with_sign and (sign := _SIGN_BEFORE.search(text, 0, start)):
            start = sign.start()
        elif with_sign and (sign := _SIGN_AFTER.match(text, end)):
            end = sign.end()
        for number in dict.fromkeys([numeral.value(), numeral.value("."), numeral.value(",")]):
            if number is not None:
                yield Written(number_key(number), start, end)
    # Shops set the cents in an element of their own, so that one price reads as two numbers.
    if len(found) == 2 and len(text) < 20 and has_currency(text) and (price := read_price(text)):
        yield Written(number_key(price.amount), 0, len(text))


def _tail(url: str) -> str:
    """What an address has in common with a relative link to it."""
    return url.rstrip("/").rpartition("/")[2]
