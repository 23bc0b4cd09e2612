"""Numbers as pages write them: grouped, signed, abbreviated, and in any script's digits."""

import re
from dataclasses import dataclass
from decimal import Decimal

from desdl_scrapy.page.values.locales import decimal_mark, plain_forms

Number = int | float

_MAX_DIGITS = 30
_NUMERAL = re.compile(
    r"""(?x)
    (?P<minus>(?<![\w%)-])-)?
    (?P<digits>
        \d{1,3} (?:[ ']\d{3}(?!\d))+ (?:[.,]\d+)?
      | \d+ (?:[.,]\d+)*
      | (?<![\w.,]) \.\d+
    )
    (?: [eE](?P<exponent>[-+]?\d{1,2})(?!\w)
      | (?P<letter>[kKMB]|bn)\b
      | [ ]?(?P<word>(?ai:thousand|million(?:s|en)?|mio|billion|mrd|lakhs?|crores?)\b\.?
                     |[百千]?[万萬]|[千億亿만억])
    )?"""
)
_POWERS = {
    name: power
    for power, names in {
        3: "k thousand 千",
        4: "万 萬 만",
        5: "lakh lakhs",
        6: "m million millions millionen mio 百万 百萬",
        7: "crore crores 千万 千萬",
        8: "億 亿 억",
        9: "b bn billion mrd",
    }.items()
    for name in names.split()
}
# In threes, or in India's twos and a three.
_GROUPED = re.compile(r"\d{1,3}(?:([., '])\d{3})(?:\1\d{3})*|\d{1,2}(?:,\d\d)+,\d{3}")
_TWO_READINGS = re.compile(r"(?!0)\d{1,3}([.,])\d{3}")
_SCALE = re.compile(r"(?i)(?<=\d)( stars?)? ?(?:/|out of) ?(?:5|10|100)(?:[.,]0)?(?![.,]?\d)")
_FRACTION = re.compile("[¼-¾⅐-⅞]")
_ASIDE = re.compile(r"\([^()]*\)")


@dataclass(frozen=True)
class Numeral:
    """A number where it stands in some text, before its marks are given a meaning."""

    digits: str
    power: int
    negative: bool
    start: int
    end: int

    def value(self, decimal: str = "") -> Number | None:
        """`decimal` is the mark that starts a fraction where, as in 1.234, it might also group."""
        if len(self.digits) > _MAX_DIGITS:
            return None
        decimal = decimal or ("." if self.power else "")
        doubt = _TWO_READINGS.fullmatch(self.digits)
        cut = max(self.digits.rfind("."), self.digits.rfind(","))
        mark = self.digits[cut]
        if cut < 0 or self.digits.count(mark) > 1 or (doubt and mark != decimal):
            whole, fraction = self.digits, ""
        else:
            whole, fraction = self.digits[:cut] or "0", self.digits[cut + 1 :]
        if not whole.isdecimal() and not _GROUPED.fullmatch(whole):
            return None
        sign = "-" if self.negative else ""
        exact = Decimal(f"{sign}{re.sub('[^0-9]', '', whole)}.{fraction}e{self.power}")
        return int(exact) if len(fraction) <= self.power else float(exact)


def numerals(text: str) -> list[Numeral]:
    """Each number in text that has been through `plain_forms`."""
    return [
        Numeral(found["digits"], _power(found), bool(found["minus"]), *found.span())
        for found in _NUMERAL.finditer(text)
    ]


def without_asides(text: str) -> str:
    """What is left without brackets, unless they hold the only number: "4.5 (120 reviews)"."""
    rest = _ASIDE.sub(" ", text)
    return rest if any(map(str.isdecimal, rest)) else text


def read_number(text: str, language: str = "") -> Number | None:
    return _only_number(text, decimal_mark(language) or ".")


def read_integer(text: str) -> int | None:
    """Only one reading of 1.234 is whole, so the language has nothing to settle."""
    number = _only_number(text, decimal="")
    return int(number) if number is not None and number == int(number) else None


def _only_number(text: str, decimal: str) -> Number | None:
    if text.isdecimal() and len(text) <= _MAX_DIGITS:
        return int(text)
    if _FRACTION.search(text):
        return None
    text = _SCALE.sub("", without_asides(plain_forms(text)))
    values = {numeral.value(decimal) for numeral in numerals(text)}
    return values.pop() if len(values) == 1 else None


def _power(found: re.Match[str]) -> int:
    if name := found["letter"] or found["word"]:
        return _POWERS[name.lower().rstrip(".")]
    return int(found["exponent"] or 0)
