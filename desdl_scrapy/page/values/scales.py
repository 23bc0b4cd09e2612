"""Words of scale, such as million, млн, k and 万, and the power of ten that each stands for."""

import re
from collections.abc import Container, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

import regex
from babel.numbers import list_currencies

from desdl_scrapy.page.folding import plain_forms
from desdl_scrapy.page.values.locales import locale_of, subtags


class Scale(NamedTuple):
    """A word, whose `power` is None if it has two meanings. `spaced`: a space goes before it."""

    power: int | None
    spaced: bool = False
    leads: bool = False


# What pages write and CLDR lacks, by language. "" is every language.
_EXTRA_WORDS = {
    "": {
        1: "十 십", 2: "百 백", 3: "k K thousand 千 천 仟", 4: "万 萬 만", 5: "lakh lakhs lac lacs",
        6: "M million millions mn mio mln mill", 7: "crore crores cr", 8: "億 亿 억",
        9: "B bn billion billions mrd mld", 12: "trillion 兆 조",
    },
    "de": {3: "T Tsd"},
    "en": {5: "L"},
    "es": {6: "mdp mdd"},
    "ru": {3: "т.р"},
    "no": {3: "t"},
    "nb": {3: "t"},
    "sv": {3: "t"},
    "vi": {3: "ngàn", 9: "tỉ"},
}  # fmt: skip
# A page's `lang` is often missing, or a template's default, so these are understood everywhere.
_COMMON_LANGUAGES = "ar de es fr hi id it nl pl pt ru th tr uk vi"
# A shorter word of Latin letters is often something else in another language: mil, bin, mila.
_SHORTEST_FOREIGN_WORD = 5

_PATTERN = re.compile(r"([^0]*)(0+)([^0]*)")
_LONGEST_WORD = 30
_INSIDE_WORD = regex.compile(r"(?V1)[[\p{L}\p{M}]--[円元원]]|-\p{L}")
_CURRENCY_NEXT = regex.compile(r" ?\p{Sc}|(?:kr|Kč|Ft|zł)\b")
_NEXT_PRICE = regex.compile(r" [^\s\d]{1,3} ?\d")
_WORD_NEXT = regex.compile(r" \p{L}")
_THOUSANDS = re.compile(r"\d[., ]\d{3}$")
_ABBREVIATION = regex.compile(r"\.\p{Latin}\b")
_RUPEES = re.compile(r"₹|\bRs\b|\bINR\b")
_SIGN = regex.compile(r" ?([\p{L}\p{M}]+\p{Sc}?)")
# These are followed by the next word without a space.
_RUNS_ON = regex.compile(r"[万萬億亿千百만억천]$|\p{Thai}|\p{Lao}|\p{Khmer}|\p{Myanmar}")


class Scales:
    """The words of scale on a page in one language, and the currencies that may touch them."""

    def __init__(self, words: dict[str, Scale], currencies: Container[str]) -> None:
        self._words = words
        self._any_case = {word.lower(): scale for word, scale in words.items()} | words
        self._leading = tuple(word for word, scale in words.items() if scale.leads)
        self._currencies = currencies

    def after(self, text: str, position: int, *, is_money: bool) -> tuple[int | None, int] | None:
        """The power of the word at `position`, and where the word ends."""
        if is_money and self._names_currency(text, position):  # Myanmar's K, Macao's MOP$
            return None
        start = position + text.startswith(" ", position)
        for end in range(min(len(text), start + _LONGEST_WORD), start, -1):
            word = text[start:end]
            scale = self._any_case.get(word) or self._any_case.get(word.lower())
            if not scale or not self._is_whole(word, text, end):
                continue
            if len(word) > 1 or not word.isascii():
                return scale.power, end + text.startswith(".", end)
            is_joined = start == position
            is_usual = word in self._words and (is_joined or scale.spaced)
            # One letter may as well be a unit or a size: 5 m, 5 K, 5T.
            if not is_money:
                return (scale.power if word in "kKMB" else None, end) if is_usual else None
            if is_joined or self._is_currency_at(text, end):
                return scale.power, end
            if is_usual or word in "kK" or (word == "L" and _RUPEES.search(text)):
                is_alone = not (_WORD_NEXT.match(text, end) or _THOUSANDS.search(text, 0, position))
                return scale.power if is_alone else None, end
            return (None, end) if word in "MB" else None
        return None

    def before(self, text: str, position: int) -> tuple[int | None, int] | None:
        """The same for a word that comes first, as in Swahili's "elfu 5", and where it starts."""
        head = text[max(0, position - _LONGEST_WORD) : position]
        for word in sorted(
            filter(head.rstrip(" .").endswith, self._leading), key=len, reverse=True
        ):
            start = position - len(head) + head.rindex(word)
            if not (text[start - 1 : start].isascii() and text[start - 1 : start].islower()):
                return self._words[word].power, start
        return None

    def _is_whole(self, word: str, text: str, end: int) -> bool:
        if len(word) == 1 and _ABBREVIATION.match(text, end):
            return False  # Dutch house prices are "k.k."
        if len(word) == 1 and word.isascii() and word not in "kK" and text[end : end + 1].isdigit():
            return False  # m2 and m²
        return (
            not _INSIDE_WORD.match(text, end)
            or bool(_RUNS_ON.search(word))
            or self._is_currency_at(text, end)
        )

    def _is_currency_at(self, text: str, position: int) -> bool:
        if _NEXT_PRICE.match(text, position):  # in "3 m € 12,99" the sign is the next number's
            return False
        return self._names_currency(text, position) or bool(_CURRENCY_NEXT.match(text, position))

    def _names_currency(self, text: str, position: int) -> bool:
        sign = _SIGN.match(text, position)
        return sign is not None and sign[1] in self._currencies


@lru_cache(maxsize=64)
def scales_of(language: str) -> Scales:
    extras = {
        word: Scale(power)
        for key in ("", subtags(language)[0])
        for power, words in _EXTRA_WORDS.get(key, {}).items()
        for word in words.split()
    }
    words = _foreign_words() | extras | _agreed(_cldr_words(language))
    locale = locale_of(language)
    signs = set(locale.currency_symbols.values()) if locale else set()
    if locale and not locale.currency_formats["standard"].suffix[0]:
        signs -= words.keys()  # where the sign comes first, a K after the amount is a thousand
    return Scales(words, signs | list_currencies())


@cache
def _foreign_words() -> dict[str, Scale]:
    words = _agreed(each for name in _COMMON_LANGUAGES.split() for each in _cldr_words(name))
    return {
        word: scale if len(word) >= _SHORTEST_FOREIGN_WORD or not word.isascii() else Scale(None)
        for word, scale in words.items()
        if len(word) > 2 or not word.isascii()
    }


def _agreed(words: Iterator[tuple[str, Scale]]) -> dict[str, Scale]:
    """Each word once. One that is given two powers has none."""
    agreed: dict[str, Scale] = {}
    for word, scale in words:
        other = agreed.get(word, scale)
        power = scale.power if scale.power == other.power else None
        agreed[word] = Scale(power, scale.spaced or other.spaced, scale.leads)
    return agreed


def _cldr_words(language: str) -> Iterator[tuple[str, Scale]]:
    """From patterns such as "00 Mio'.'", which is how German writes 10000000."""
    if not (locale := locale_of(language)):
        return
    for width in (
        *locale.compact_decimal_formats.values(),
        *locale.compact_currency_formats.values(),
    ):
        for patterns in width.values():
            for magnitude, pattern in patterns.items():
                positive = re.sub("['¤]", "", pattern.pattern.partition(";")[0])
                if parts := _PATTERN.fullmatch(plain_forms(positive)):
                    before, zeros, after = parts.groups()
                    if word := (after.strip(" .") or before.strip(" .")):
                        power = len(magnitude) - len(zeros)
                        yield word, Scale(power, after.startswith(" "), leads=word not in after)
