"""Prices: the amount that stands by a currency's sign, and that currency."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from desdl_scrapy.page.folding import plain_forms
from desdl_scrapy.page.values.locales import decimal_mark, locale_of, subtags
from desdl_scrapy.page.values.numbers import Number, Numeral, is_range, numerals, plain_amounts
from desdl_scrapy.page.values.unreadable import Reason, UnreadableError

_SIGNS = {
    "AED": "د.إ", "AMD": "֏", "ARS": "AR$", "AUD": "A$ AU$", "AZN": "₼", "BDT": "৳", "BGN": "лв",
    "BRL": "R$", "CAD": "CA$ CDN$", "CHF": "SFr", "CLP": "CL$", "CNY": "CN¥ RMB", "COP": "CO$",
    "CRC": "₡", "CZK": "Kč", "EGP": "E£", "EUR": "€ euro euros", "GBP": "£", "GEL": "₾",
    "GHS": "₵ GH₵", "HKD": "HK$", "HUF": "Ft", "IDR": "Rp", "ILS": "₪", "INR": "₹",
    "JPY": "円 JP¥", "KRW": "₩ 원", "KZT": "₸", "MNT": "₮", "MXN": "MX$", "MYR": "RM", "NGN": "₦",
    "NZD": "NZ$", "PHP": "₱", "PLN": "zł", "PYG": "₲", "RUB": "₽", "SAR": "ر.س", "SGD": "S$ SG$",
    "THB": "฿ บาท", "TRY": "₺ TL", "TWD": "NT$ NTD", "UAH": "₴ грн", "USD": "US$ U$S",
    "VND": "₫ đ",
}  # fmt: skip
_CODES = {sign.lower(): code for code, signs in _SIGNS.items() for sign in signs.split()}
_CODES |= {code.lower(): code for code in ("CHF", "EUR", "GBP", "USD")}
_SHARED_SIGNS = {"$", "¥", "元", "R", "kr", "Rs"}
_THREE_DECIMALS = ("BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND")
_THREE_DECIMAL_SIGNS = "BD JD KD DT LD RO د.ب د.ك د.أ د.ا د.ت د.ل ر.ع"
# Fuel is priced to a tenth of a cent in these, with the decimal mark of their own countries.
_HOME_MARKS = {"$": ".", "USD": ".", "CAD": ".", "GBP": ".", "EUR": ","}

_SYMBOL = r"[$£¥֏৳฿\u20a0-\u20c0]"
_SIGN = rf"(?:[A-Z]{{1,3}}|US )?{_SYMBOL}|[元円원]|[^\W\d]\.[^\W\d]|U\$S|S/|[^\W\d]+"
_BEFORE = re.compile(rf"(?:(?P<code>\b[A-Z]{{3}}) )?(?P<sign>{_SIGN})\.? ?$")
# In "3 £5.50" the sign is the next number's.
_AFTER = re.compile(rf"(?:[.,:]-+)? ?(?P<sign>(?>{_SIGN}))(?!\d)(?: ?(?P<code>[A-Z]{{3}})\b)?")
# A minus before the sign, whether or not the sign is one that we know: -$5, -R$ 5, -Cg. 5.
_MINUS_BEFORE_SIGN = re.compile(r"^-[^\s\d]\D{0,9}$|(?<![\w.,-])-(?:[A-Z]{3} )?[^\s\d-]{1,8} ?$")
_DASH_AFTER_SIGN = re.compile(r"^(?P<sign>[^\s\d-]{1,5})- ?(?=\d)")
_DASH_AFTER_CENTS = re.compile(r"\d[.,]\d+-$")
_ORDINARY_WORDS = {"ALL", "BOB", "CUP", "GEL", "MAD", "MOP", "PEN", "SOS", "TOP", "TRY"}
_SIGN_REACH = 16
_MAX_LENGTH = 10_000
_FREE = re.compile(r"(?i)(?:free|gratis|grátis|gratuite?|kostenlos|бесплатно|免费|免費|無料)[.!]?")

_WHOLE = r"(?<![\d.,])(?P<whole>\d{1,3}(?:[., ']\d{2,3})*[., ']\d{3}|\d+)"
_RAISED_CENTS = re.compile(rf"{_WHOLE}(?P<sign> ?[^\s\d^.,]{{1,3}})? ?\^(?P<cents>\d\d)(?!\d)")
# The ways in which text alone sets cents apart: 35€99, $12 99, 46 90 zł, 199:90 kr and 19 . 99.
_LOOSE_CENTS = [
    re.compile(pattern)
    for pattern in (
        rf"^[^€]*?{_WHOLE}(?P<sign> ?€)(?: (?=\d\d$))?(?P<cents>\d\d)(?![.,]?\d| ?%|.*€)",
        rf"^(?P<lead>[^\s\d]{{1,4}} ?)?{_WHOLE} (?P<cents>\d\d)(?: ?(?P<tail>[^\s\d]{{1,4}}))?$",
        rf"{_WHOLE}:(?P<cents>\d\d) ?(?:kr|SEK)\b",
        rf"{_SYMBOL} ?{_WHOLE} (?P<cents>\d\d)$",
        rf"{_WHOLE}(?P<sign>\$)(?P<cents>\d\d)(?: ?[A-Z]{{3}})?$",  # the escudo's sign is its mark
    )
]
_SPLIT_MARK = re.compile(
    r"(?<=\d) ?([.,]) (?=\d\d(?![\d%])|\d{3}(?:$|[.,]))|(?<=\d) ([.,])(?=\d\d\b)"
)
_RAISED_AFTER_CENTS = re.compile(r"(?<=\d[.,]\d\d) ?\^(?:(9)(?!\d)|\d+)")
# CHF -.80 is eighty centimes, but $-.80 is a debt.
_NO_WHOLE = re.compile(r"(?<![\d.,$£-])-+ ?(?=[.,]\d\d(?!\d))")
_COINS = re.compile(r"(?<![\d.,])(\d\d?) ?¢|(?<![\d.,])(\d\d?)p\b")


class Price(NamedTuple):
    amount: Number
    currency: str | None


def read_price(text: str, language: str = "") -> Price | None:
    """None where there is no amount, or several that differ."""
    with suppress(UnreadableError):
        return parse_price(text, language)
    return None


def parse_price(text: str, language: str = "") -> Price:
    """Raises UnreadableError."""
    if len(text) > _MAX_LENGTH:
        raise UnreadableError(Reason.TOO_LONG)
    text = plain_amounts(text)
    if _FREE.fullmatch(text):
        return Price(0, None)
    text = _with_plain_minus(_with_plain_cents(text, language))
    found = [
        numeral
        for numeral in numerals(text, language, is_money=True)
        if not text.startswith(("%", " %"), numeral.end)
    ]
    if not found:
        raise UnreadableError(Reason.NO_NUMBER)
    if is_range(text, found):  # in "$10-20" only one end has the sign, and neither is the price
        raise UnreadableError(Reason.RANGE)
    if any(_may_be_one_price(text, *pair) for pair in pairwise(found)):
        raise UnreadableError(Reason.SEVERAL_NUMBERS)
    amounts = [_with_currency(numeral, text) for numeral in found]
    amounts = [each for each in amounts if each[1]] or amounts
    values = {each.read(_decimal(each, currency, text, language)) for each, currency in amounts}
    if len(values) > 1:
        raise UnreadableError(Reason.SEVERAL_PRICES)
    return Price(values.pop(), amounts[0][1])


def join_raised_cents(text: str, mark: str = "") -> str:
    """Turns $14^95 into $14.95. `mark` is used unless the amount groups its digits with it."""
    return _RAISED_CENTS.sub(lambda found: _joined(found, mark), text)


def _joined(found: re.Match[str], mark: str = "") -> str:
    """The matched text, with the cents after a decimal mark, and any sign after the cents."""
    text, parts = found.string, found.groupdict()
    if not mark or mark in parts["whole"]:
        mark = "," if "." in parts["whole"] else "."
    before, after = text[found.start() : found.end("whole")], text[found.end("cents") : found.end()]
    return f"{before}{mark}{parts['cents']}{parts.get('sign') or ''}{after}"


def _with_plain_cents(text: str, language: str) -> str:
    """The text with each amount's cents written after a decimal mark."""
    text = _SPLIT_MARK.sub(r"\1\2", _NO_WHOLE.sub("0", text))
    if "^" in text:
        # After the cents, a raised 9 is fuel's tenth of a cent, and any other is a footnote.
        text = _RAISED_AFTER_CENTS.sub(lambda raised: "90" if raised[1] else "", text)
        text = join_raised_cents(text)
    for pattern in _LOOSE_CENTS:
        if (found := pattern.search(text)) and _is_one_price(found, language):
            return text[: found.start()] + _joined(found) + text[found.end() :]
    return _COINS.sub(lambda coin: f"$0.{coin[1]:0>2}" if coin[1] else f"£0.{coin[2]:0>2}", text)


def _is_one_price(loose: re.Match[str], language: str) -> bool:
    """Whether what stands around the digits is a currency, and the language groups in threes."""
    signs = filter(None, map(loose.groupdict().get, ("lead", "tail")))
    if loose[0].replace(" ", "").isdecimal() or not all(currency_of(s.strip(" .")) for s in signs):
        return False
    locale = locale_of(language) if language else None
    return not locale or locale.decimal_formats[None].grouping[0] > 2


def _with_plain_minus(text: str) -> str:
    """Swiss and Chilean prices have the minus after the currency: CHF-5."""
    dash = _DASH_AFTER_SIGN.match(text)
    if dash and currency_of(dash["sign"].rstrip(".")):
        return f"-{dash['sign']} {text[dash.end() :]}"
    if _DASH_AFTER_CENTS.search(text) or (dash and " " not in text[dash.end() :]):
        raise UnreadableError(Reason.DASH)
    return text


def _may_be_one_price(text: str, first: Numeral, second: Numeral) -> bool:
    """In "Now 46 90 zł" the 90 may be cents or the price. | stands where two numbers touched."""
    between, written = text[first.end : second.start], text[second.start : second.end]
    if between != " " or not first.parts[0].digits.isdecimal():
        return between == "|"
    if len(written) == 2 and _with_currency(second, text)[1]:
        return True
    return all(map(currency_of, re.findall(_SIGN, text)))


def _with_currency(numeral: Numeral, text: str) -> tuple[Numeral, str | None]:
    before = _BEFORE.search(text, max(0, numeral.start - _SIGN_REACH), numeral.start)
    after = _AFTER.match(text, numeral.end)
    leading, trailing = _currency_in(before), _currency_in(after)
    has_minus = _MINUS_BEFORE_SIGN.search(text, max(0, numeral.start - _SIGN_REACH), numeral.start)
    if has_minus and (leading or has_minus.start() == 0):
        numeral = replace(numeral, negative=True)
    if leading in _SHARED_SIGNS and trailing and _is_code(trailing):
        return numeral, trailing
    return numeral, leading or trailing


def _currency_in(found: re.Match[str] | None) -> str | None:
    if not found:
        return None
    currency = currency_of(found["sign"].replace(" ", ""))
    if currency in _SHARED_SIGNS and _is_code(found["code"] or ""):
        return currency_of(found["code"]) or currency
    return currency


@lru_cache(maxsize=1024)
def currency_of(sign: str) -> str | None:
    """The ISO code if the sign settles it, else the sign, or None if it is some other word."""
    if code := _CODES.get(sign.lower()):
        return code
    if sign in _SHARED_SIGNS:
        return sign
    if re.search(_SYMBOL, sign):
        return sign[:3] if len(sign) == 4 and currency_of(sign[:3]) else sign

    from price_parser import Price as ParsedPrice

    known = ParsedPrice.fromstring(f"{sign}.").currency or ""
    return sign if known.rstrip(".") == sign else None


def _is_code(currency: str) -> bool:
    return len(currency) == 3 and currency.isupper() and currency not in _ORDINARY_WORDS


def _decimal(numeral: Numeral, currency: str | None, text: str, language: str) -> str:
    """The mark that starts a fraction in 1.299 or 1,299. In most prices neither does."""
    if not numeral.doubtful_mark:
        return ""
    mark = decimal_mark(language)
    if numeral.is_scaled or _three_decimal_signs(language).search(text):
        return mark or "."
    if mark == numeral.doubtful_mark and not currency and subtags(language)[0] != "en":
        raise UnreadableError(Reason.MARK)  # "en" is too often a template's default to count
    return mark if mark == _HOME_MARKS.get(currency or "") else ""


@lru_cache(maxsize=64)
def _three_decimal_signs(language: str) -> re.Pattern[str]:
    locale = locale_of(language)
    local = [locale.currency_symbols.get(code, code) for code in _THREE_DECIMALS] if locale else []
    signs = {*_THREE_DECIMALS, *_THREE_DECIMAL_SIGNS.split(), *map(plain_forms, local)}
    return re.compile(rf"(?<![^\W\d])(?:{'|'.join(map(re.escape, signs))})(?![^\W\d])")
