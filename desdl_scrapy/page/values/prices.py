"""Prices: the amount that stands by a currency's sign, and that currency."""

import re
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from desdl_scrapy.page.values.locales import decimal_mark, plain_forms
from desdl_scrapy.page.values.numbers import Number, Numeral, numerals, without_asides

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
_THREE_DECIMALS = {"BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND", "BD", "JD", "KD"}
# Fuel is priced to a tenth of a cent in these, with the decimal mark of their own countries.
_HOME_MARKS = {"$": ".", "USD": ".", "CAD": ".", "GBP": ".", "EUR": ","}

_SYMBOL = r"[$£¥֏৳฿\u20a0-\u20c0]"
_SIGN = rf"(?:[A-Z]{{1,3}}|US )?{_SYMBOL}|[元円원]|[^\W\d]\.[^\W\d]|U\$S|S/|[^\W\d]+"
_BEFORE = re.compile(
    rf"(?:(?<![\w.,-])(?P<minus>-))?(?:(?P<code>\b[A-Z]{{3}}) )?(?P<sign>{_SIGN})\.? ?$"
)
# In "3 £5.50" the sign is the next number's.
_AFTER = re.compile(rf"(?:[.,:]-+)? ?(?P<sign>(?>{_SIGN}))(?!\d)(?: ?(?P<code>[A-Z]{{3}})\b)?")
_CENTS = re.compile(r"(?<![\d.,])(\d\d?) ?¢|(?<![\d.,])(\d\d?)p\b")
_MILLIONS = re.compile(rf"({_SYMBOL}[\d.,]+)m\b")
_ORDINARY_WORDS = {"ALL", "BOB", "CUP", "GEL", "MAD", "MOP", "PEN", "SOS", "TOP", "TRY"}
_SIGN_REACH = 16
_EURO_AS_MARK = re.compile(r"(?<=\d) ?€(?: (?=\d\d$))?(\d\d)(?![.,]?\d| ?[€%])")
_SPLIT_MARK = re.compile(
    r"(?<=\d) ?([.,]) (?=\d\d(?![\d%])|\d{3}(?:$|[.,]))|(?<=\d) ([.,])(?=\d\d\b)"
)
_LOOSE_CENTS = re.compile(rf"({_SYMBOL} ?\d+) (\d\d)$")
_FREE = re.compile(r"(?i)(?:free|gratis|grátis|gratuite?|kostenlos|бесплатно|免费|免費|無料)[.!]?")


class Price(NamedTuple):
    amount: Number
    currency: str | None


def read_price(text: str, language: str = "") -> Price | None:
    """None where there is no amount, or several that differ."""
    text = without_asides(plain_forms(text))
    if _FREE.fullmatch(text):
        return Price(0, None)
    text = _SPLIT_MARK.sub(r"\1\2", text)  # shops set the cents in an element of their own
    text = _LOOSE_CENTS.sub(r"\1.\2", text)
    text = _MILLIONS.sub(r"\1M", text)
    text = _CENTS.sub(lambda coin: f"$0.{coin[1]:0>2}" if coin[1] else f"£0.{coin[2]:0>2}", text)
    if text.count("€") == 1:
        text = _EURO_AS_MARK.sub(r",\1 €", text)
    amounts = [
        _with_currency(numeral, text)
        for numeral in numerals(text)
        if not text.startswith(("%", " %"), numeral.end)
    ]
    if _is_range(text, [numeral for numeral, _ in amounts]):
        return None
    amounts = [each for each in amounts if each[1]] or amounts
    values = {numeral.value(_decimal(currency, language)) for numeral, currency in amounts}
    if len(values) != 1 or (amount := values.pop()) is None:
        return None
    return Price(amount, amounts[0][1])


def _is_range(text: str, found: list[Numeral]) -> bool:
    """In "$10-20" only one end has the sign, and neither is the price."""
    return len(found) == 2 and text[found[0].end : found[1].start].strip() in ("-", "~", "to")


def _with_currency(numeral: Numeral, text: str) -> tuple[Numeral, str | None]:
    before = _BEFORE.search(text, max(0, numeral.start - _SIGN_REACH), numeral.start)
    after = _AFTER.match(text, numeral.end)
    leading, trailing = _currency_in(before), _currency_in(after)
    if before and leading and before["minus"]:
        numeral = replace(numeral, negative=True)
    if leading in _SHARED_SIGNS and trailing and _is_code(trailing):
        return numeral, trailing
    return numeral, leading or trailing


def _currency_in(found: re.Match[str] | None) -> str | None:
    if not found:
        return None
    currency = _currency(found["sign"].replace(" ", ""))
    if currency in _SHARED_SIGNS and _is_code(found["code"] or ""):
        return _currency(found["code"]) or currency
    return currency


@lru_cache(maxsize=1024)
def _currency(sign: str) -> str | None:
    """The ISO code if the sign settles it, else the sign, or None if it is some other word."""
    if code := _CODES.get(sign.lower()):
        return code
    if sign in _SHARED_SIGNS:
        return sign
    if re.search(_SYMBOL, sign):
        return sign[:3] if len(sign) == 4 and _currency(sign[:3]) else sign

    from price_parser import Price as ParsedPrice

    known = ParsedPrice.fromstring(f"{sign}.").currency or ""
    return sign if known.rstrip(".") == sign else None


def _is_code(currency: str) -> bool:
    return len(currency) == 3 and currency.isupper() and currency not in _ORDINARY_WORDS


def _decimal(currency: str | None, language: str) -> str:
    """The mark that starts a fraction in 1.299 or 1,299. In most prices neither does."""
    mark = decimal_mark(language)
    if currency in _THREE_DECIMALS:
        return mark or "."
    return mark if mark == _HOME_MARKS.get(currency or "") else ""
