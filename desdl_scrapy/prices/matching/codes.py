"""Model and version numbers: which two names share, and which rule out one product."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from desdl_scrapy.prices.matching.names import SHORTEST_PART, Name

# A shared code at least this telling outweighs codes that differ, which are then part numbers.
TELLING = 0.55
_FULL_CODE = 6
_DIGITS = re.compile(r"\d+")
_YEARS = {str(year): str(year)[2:] for year in range(1950, 2050)}
_YEARS |= {short: year for year, short in _YEARS.items()}
_SUFFIX = re.compile(r"\D+$")


class Codes(NamedTuple):
    """How the codes of two names bear on each other."""

    shared: str
    strength: float
    stem_strength: float
    # For each name, those of its codes that the other does not have.
    lone: tuple[list[str], list[str]]

    @property
    def are_telling(self) -> bool:
        return max(self.strength, self.stem_strength) >= TELLING


def compare_codes(one: Name, other: Name, rarities: Mapping[str, float]) -> Codes:
    shared, strength, stem_strength = "", 0.0, 0.0
    lone: tuple[list[str], list[str]] = ([], [])
    for name, against, missing in ((one, other, lone[0]), (other, one, lone[1])):
        for code in name.codes:
            worth = _worth(code, rarities[code])
            if _has_code(against, code):
                if worth > strength:
                    shared, strength = code, worth
                continue
            missing.append(code)
            if len(stem := stem_of(code)) >= SHORTEST_PART and _has_code(against, stem):
                stem_strength = max(stem_strength, worth)
    return Codes(shared, strength, stem_strength, lone)


def _worth(code: str, rarity: float) -> float:
    """From 0 to 1. A short or common code, or a year, is shared by chance."""
    length = 2 if code in _YEARS else len(code)
    return min(1, (length - 1) / (_FULL_CODE - 1)) * min(1, rarity)


def stem_of(code: str) -> str:
    """Without the letters at its end, which often stand for a colour or a country."""
    return _SUFFIX.sub("", code)


def _has_code(name: Name, code: str) -> bool:
    if code in name.words or _YEARS.get(code) in name.words:
        return True
    if code not in name.solid:
        return False
    # A50 is not in A500, but 0101023101 is 010-10231-01.
    numbers = _DIGITS.findall(code)
    if all(number.lstrip("0") in name.numbers for number in numbers):
        return True
    ends_with_a_number = any(numbers[-1].endswith(each.replace(".", "")) for each in name.numbers)
    return len(code) >= _FULL_CODE and ends_with_a_number


def models_clash(one: Name, other: Name, codes: Codes) -> bool:
    ours, theirs = codes.lone
    if not ours or not theirs:
        return False
    if _are_of_a_series(one.solid, other.solid) and one.solid != other.solid:
        return True
    if set(one.words).difference(ours) == set(other.words).difference(theirs) and any(
        _are_of_a_series(this, that) for this in ours for that in theirs
    ):
        return True
    if codes.are_telling:
        return False
    return any(are_rivals(this, that) for this in ours for that in theirs) or any(
        _are_of_a_series(this, that) and _word_before(this, one) == _word_before(that, other)
        for this in ours
        for that in theirs
    )


def _are_of_a_series(this: str, that: str) -> bool:
    """Such as 14 and 15, or S9 and S10: they differ in their digits alone."""
    if abs(len(this) - len(that)) > 1:
        return False
    return _DIGITS.sub("0", this) == _DIGITS.sub("0", that)


def are_rivals(this: str, that: str) -> bool:
    """Such as WH1000XM4 and WH1000XM5: too alike to be a model and its part number."""
    if _DIGITS.findall(this) == _DIGITS.findall(that):
        return False
    if not this.isdecimal() and _are_of_a_series(this, that):
        return True
    if this in that or that in this or min(len(this), len(that)) < SHORTEST_PART:
        return False
    return Levenshtein.normalized_similarity(this, that) >= 0.6


def _word_before(code: str, name: Name) -> str:
    place = name.words.index(code)
    return name.words[place - 1] if place else ""
