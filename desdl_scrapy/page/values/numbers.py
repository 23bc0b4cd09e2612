"""Numbers as pages write them: grouped, signed, abbreviated, and in any script's digits."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import NamedTuple

from desdl_scrapy.page.folding import plain_forms
from desdl_scrapy.page.values.locales import decimal_mark
from desdl_scrapy.page.values.unreadable import Reason, UnreadableError

Number = int | float

MAX_DIGITS = 30
_MAX_PARTS = 12
_NUMERAL = re.compile(
    r"""(?x)
    (?P<minus>(?<![\w%)-])-)?
    (?P<digits>
        \d{1,3} (?:[ '،⹁]\d{3}(?!\d))+ (?:[.,]\d+)?
      | \d\d? (?:[ ]\d\d)+ [ ]\d{3}(?!\d) (?:[.,]\d+)?
      | (?<![\d^]) \d+ (?:[.,']\d+)*
      | (?<![\w.,/]) \.\d+
    )
    (?: [eE](?P<exponent>[-+]?\d{1,2})(?!\w) | (?P<raised>[ ]?\^-?\d+) )?"""
)
_NEXT_PART = re.compile(r" ?(\d{1,3}(?:[ ,.]\d{3})+(?![.,]?\d)|\d+(?:[.,]\d+)*)")
_LETTER = re.compile(r"[^\W\d]|[\u0900-\u1cff]")  # with the vowel signs of Asian scripts
_LETTER_NEXT = re.compile(r" ?[^\W\d]")
# In threes, or in India's twos and a three.
_GROUPED = re.compile(r"\d{1,3}(?:(\D)\d{3})(?:\1\d{3})*|\d\d?(\D)(?:\d\d\2)+\d{3}")
_TWO_READINGS = re.compile(r"(?!0)\d{1,3}([.,])\d{3}")
_OUT_OF = re.compile(r"(?i)(?<=\d)( stars?)? ?(?:/|out of) ?(?:5|10|100)(?:[.,]0)?(?![.,]?\d)")
_FRACTION = re.compile("[¼-¾⅐-⅞]")
_ASIDE = re.compile(r"\([^()]*\)")
# Arabic's own decimal mark never groups. A fourth digit keeps that clear once it is a point.
_ARABIC_THOUSANDTHS = re.compile(r"٫\d{3}(?!\d)")
_SUPERSCRIPTS = re.compile("(?<=[0-9]) ?([⁰¹²³⁴-⁹]+)")
_LOWERED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")
_RANGE_WORDS = frozenset("- ~ to bis à a al até tot till til do до 至 到".split())  # noqa: SIM905


class NumberPart(NamedTuple):
    """Digits and their power of ten. The second word of "2 mil millones" has no digits."""

    digits: str
    power: int


@dataclass(frozen=True)
class Numeral:
    """A number where it stands in some text, before its marks are given a meaning."""

    parts: tuple[NumberPart, ...]
    negative: bool
    start: int
    end: int
    flaw: Reason | None = None

    @property
    def is_scaled(self) -> bool:
        return any(part.power for part in self.parts)

    @property
    def doubtful_mark(self) -> str:
        """The point or comma that, as in 1.234, may start a fraction or group thousands."""
        doubt = _TWO_READINGS.fullmatch(self.parts[0].digits)
        return doubt[1] if doubt else ""

    def read(self, decimal: str = "") -> Number:
        """`decimal` is the mark that starts a fraction, where that is in doubt."""
        if self.flaw:
            raise UnreadableError(self.flaw)
        decimal = decimal or ("." if self.is_scaled else "")
        terms: list[tuple[Decimal, int]] = []
        for digits, power in self.parts:
            amount = _decimal(digits, "" if terms else decimal) if digits else Decimal(0)
            # In 2億3千5百万, 万 multiplies the smaller parts before it.
            while terms and (terms[-1][1] < power or not (digits or amount)):
                amount += terms.pop()[0]
            terms.append((_shifted(amount, power), power))
        exact = sum((amount for amount, _ in terms[1:]), terms[0][0])
        is_whole = exact == int(exact) if self.is_scaled else exact.as_tuple().exponent == 0
        return (int(exact) if is_whole else float(exact)) * (-1 if self.negative else 1)

    def value(self, decimal: str = "") -> Number | None:
        with suppress(UnreadableError):
            return self.read(decimal)
        return None


def numerals(text: str, language: str = "", *, is_money: bool = False) -> list[Numeral]:
    """Each number in text that has been through `plain_forms`."""
    found: list[Numeral] = []
    position = 0
    while match := _NUMERAL.search(text, position):
        part = NumberPart(match["digits"], int(match["exponent"] or 0))
        flaw = Reason.RAISED if match["raised"] else None
        numeral = Numeral((part,), bool(match["minus"]), *match.span(), flaw)
        is_after_word = language and _LETTER.search(text, max(0, match.start() - 4), match.start())
        if is_after_word or _LETTER_NEXT.match(text, numeral.end):
            numeral = _with_scales(numeral, text, language, is_money)
        found.append(numeral)
        position = numeral.end
    return found


def plain_amounts(text: str) -> str:
    """Plain forms, with ^ before raised digits, and without asides such as "(120 reviews)"."""
    if not text.isascii():
        text = _ARABIC_THOUSANDTHS.sub(r"\g<0>0", text).replace("٬", "'")
    text = plain_forms(text)
    if not text.isascii():
        text = _SUPERSCRIPTS.sub(lambda raised: f"^{raised[1].translate(_LOWERED)}", text)
    rest = _ASIDE.sub(" ", text).strip()
    return rest if any(map(str.isdecimal, rest)) else text


def is_range(text: str, found: list[Numeral]) -> bool:
    return len(found) == 2 and text[found[0].end : found[1].start].strip() in _RANGE_WORDS


def parse_number(text: str, language: str = "") -> Number:
    """Raises UnreadableError. With no language, 1.234 is read as in English."""
    return _only_number(text, language, is_integer=False)


def parse_integer(text: str, language: str = "") -> int:
    """Raises UnreadableError. 1.234 is 1234 in any language, as only that reading is whole."""
    number = _only_number(text, language, is_integer=True)
    if number != int(number):
        raise UnreadableError(Reason.FRACTION)
    return int(number)


def read_number(text: str, language: str = "") -> Number | None:
    with suppress(UnreadableError):
        return parse_number(text, language)
    return None


def _only_number(text: str, language: str, *, is_integer: bool) -> Number:
    if text.isdecimal() and len(text) <= MAX_DIGITS:
        return int(text)
    if _FRACTION.search(text):
        raise UnreadableError(Reason.VULGAR_FRACTION)
    text = _OUT_OF.sub("", plain_amounts(text))
    found = numerals(text, language)
    values = set()
    for numeral in found:
        is_open = numeral.doubtful_mark and (numeral.is_scaled or not is_integer)
        values.add(numeral.read((decimal_mark(language) or ".") if is_open else ""))
    if not values:
        raise UnreadableError(Reason.NO_NUMBER)
    if len(values) > 1:
        raise UnreadableError(Reason.RANGE if is_range(text, found) else Reason.SEVERAL_NUMBERS)
    return values.pop()


def _with_scales(numeral: Numeral, text: str, language: str, is_money: bool) -> Numeral:
    """The numeral with the words of scale and the smaller parts that go with it: 1万4800."""
    from desdl_scrapy.page.values.scales import scales_of

    scales = scales_of(language)
    digits, exponent = numeral.parts[0]
    if exponent:
        return numeral
    words: list[tuple[str, int | None]] = []
    start, end = numeral.start, numeral.end
    if leading := scales.before(text, start):
        words.append((digits, leading[0]))
        digits, start = "", leading[1]
    position = end
    while len(words) < _MAX_PARTS and (scale := scales.after(text, position, is_money=is_money)):
        power, last = scale[0], words[-1][1] if words else None
        if digits and power == last and last:  # "2 million 3 million" is two numbers
            digits = ""
            break
        words.append((digits, power))
        digits, end = "", scale[1]
        is_letter = text[position:end].strip().isascii() and len(text[position:end].strip()) == 1
        following = _NEXT_PART.match(text, end)
        if following and not (is_letter and text[end] == " "):
            digits = following[1]
        position = following.end() if following and digits else end
    if not words:
        return numeral
    is_clear = all(power is not None for _, power in words)
    parts = [NumberPart(each, power or 0) for each, power in words]
    if digits:
        is_clear = is_clear and _is_remainder(digits, parts[-1].power, text[end - 1])
        parts.append(NumberPart(digits, 0))
        end = position
    flaw = numeral.flaw if is_clear else Reason.SCALE
    return replace(numeral, parts=tuple(parts), start=start, end=end, flaw=flaw)


def _is_remainder(digits: str, power: int, last_letter: str) -> bool:
    """Whether digits after a word of scale are units. In speech, 1万5 is 15000."""
    length = sum(map(str.isdecimal, digits))
    return length == power or (1 < length < power <= 4 and last_letter >= "\u4e00")


def _decimal(digits: str, decimal: str) -> Decimal:
    if len(digits) > MAX_DIGITS:
        raise UnreadableError(Reason.TOO_LONG)
    cut = max(digits.rfind("."), digits.rfind(","))
    mark = digits[cut]
    if cut < 0 or digits.count(mark) > 1 or (mark != decimal and _TWO_READINGS.fullmatch(digits)):
        whole, fraction = digits, ""
    else:
        whole, fraction = digits[:cut] or "0", digits[cut + 1 :]
    if not whole.isdecimal() and not _GROUPED.fullmatch(whole):
        raise UnreadableError(Reason.GROUPING)
    return Decimal(f"{re.sub('[^0-9]', '', whole)}.{fraction}")


def _shifted(amount: Decimal, power: int) -> Decimal:
    """Times a power of ten, without the rounding that arithmetic on decimals has."""
    return Decimal(f"{amount:f}e{power}")
