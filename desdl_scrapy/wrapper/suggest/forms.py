"""Tells quickly what a text looks like. Reading it is left to `page.values`."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import Enum, auto
from functools import lru_cache

from desdl_scrapy.page.values.prices import currency_of

_MONTH = r"[^\W\d_]{3,10}\.?"
DATE = re.compile(
    rf"""(?x)(?<![\w/.-])(?<!\d:)(?:
    (?:19|20)\d\d([-/.])\d\d?\1\d\d? | \d\d?([-/.])\d\d?\2(?:19|20)?\d\d
    | (?:19|20)\d\d\ ?[年년]\ ?\d\d?\ ?[月월]\ ?\d\d?\ ?[日일]
    | [0-3]?\d(?:st|nd|rd|th|er|\.)?[ -](?:de\ )?{_MONTH},?[ -](?:de\ )?(?:19|20)\d\d
    | {_MONTH}\ \d\d?(?:st|nd|rd|th)?(?:,\ ?|\ )(?:19|20)\d\d
    )(?![\d/]|-\d)"""
)
_AMOUNT = re.compile(r"\d{1,3}(?:[ .,']\d{3})+(?:[.,]\d\d?)?(?!\d)|\d+(?:[.,]\d+)?")
_SIGN_BEFORE = re.compile(
    r"(?:[A-Z]{0,3} ?[^\w\s.,:;()/+*~|-]|(?<![^\W\d])(?:[^\W\d]\.)?[^\W\d]{1,4}\.?) ?$"
)
_SIGN_AFTER = re.compile(
    r"(?:[.,:]-+)? ?([^\w\s.,:;()/+*~|-]|(?:[^\W\d]\.)?[^\W\d]{1,5}(?![^\W\d])|[円元원])"
)
_CENTS = re.compile(r"[.,]\d\d(?!\d)")
_CLOCK = re.compile(r"\d\d?[:.h]\d\d(?::\d\d)?|\b\d\d? ?[aApP]\.?[mM]")
_NUMBER = re.compile(r"[-+]?\d[\d ,.']*%?")
_LETTER = re.compile(r"[^\W\d_]")
_DIGIT = re.compile(r"\d")
_LONGEST_CODE = 32


class TextForm(Enum):
    MARKS = auto()  # no letter and no digit
    DATE = auto()
    PRICE = auto()
    NUMBER = auto()
    CODE = auto()  # short, with more digits than a phrase has
    WORDS = auto()


@lru_cache(maxsize=20_000)
def form_of(text: str) -> TextForm:
    digits = len(_DIGIT.findall(text))
    if not digits:
        return TextForm.WORDS if _LETTER.search(text) else TextForm.MARKS
    if len(text) > 2 * _LONGEST_CODE:
        return TextForm.WORDS
    if date := DATE.search(text):
        rest = _CLOCK.sub("", text.replace(date[0], ""))
        if len(_LETTER.findall(rest)) <= 12 and not re.search(r"[\d|]", rest):
            return TextForm.DATE
    if (prices := prices_in(text)) and len(text) - sum(map(len, prices)) <= 10:
        return TextForm.PRICE
    if _NUMBER.fullmatch(text):
        return TextForm.NUMBER
    return TextForm.CODE if len(text) <= min(_LONGEST_CODE, 5 * digits) else TextForm.WORDS


def usual_form(texts: Sequence[str]) -> tuple[TextForm, float]:
    """The commonest form, and the share of the texts that have it."""
    form, count = Counter(map(form_of, texts)).most_common(1)[0]
    return form, count / len(texts)


def prices_in(text: str) -> list[str]:
    """Each amount that has a currency's sign beside it, with that sign."""
    prices, taken = [], 0
    for amount in _AMOUNT.finditer(text):
        before = _SIGN_BEFORE.search(text, max(taken, amount.start() - 6), amount.start())
        after = _SIGN_AFTER.match(text, amount.end())
        if before and (
            _is_sign(before[0]) or (before[0].strip() == "R" and _CENTS.search(amount[0]))
        ):
            start, taken = before.start(), amount.end()
        elif after and _is_sign(after[1]):
            start, taken = amount.start(), after.end()
        else:
            continue
        prices.append(text[start:taken].strip())
    return prices


def is_lone_price(text: str) -> bool:
    """Whether a text is one price, such as "$5 CAD", or "$5 99" with its cents apart."""
    if len(prices := prices_in(text)) != 1:
        return False
    rest = re.sub(r"[A-Z]{3}$", "", text.replace(prices[0], ""))
    has_cents = _CENTS.search(prices[0])
    return not _LETTER.search(rest) and not (has_cents and _DIGIT.search(rest))


def _is_sign(written: str) -> bool:
    """A single Latin letter, such as the rand's R, is far more often a part of a code."""
    sign = written.replace(" ", "").rstrip(".")
    return not (len(sign) == 1 and sign.isascii() and sign != "$") and bool(currency_of(sign))
