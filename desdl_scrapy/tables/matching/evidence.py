"""How strongly two names say that they are of one product, and what rules it out."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import LCSseq, Levenshtein

from desdl_scrapy.tables.matching.candidates import rarity
from desdl_scrapy.tables.matching.names import Name
from desdl_scrapy.tables.matching.sizes import sizes_differ

# What each sign adds to the logarithm of the odds. docs/matching.md says how they were chosen.
_SPELLING = 3.0
_WORDS_OF_FULLER = 2.5
_WORDS_OF_BAREST = 3.5
_EQUAL_WORDS = 3.0
_MODEL = 4.0
_MODEL_STEM = 2.0
_SIZE = 0.7
_OTHER_BRAND = -2.0
_OTHER_COLOUR = -7.0
_ACCESSORY = -7.0
_OTHER_SUFFIX = -1.5
_OTHER_NUMBERS = -0.5
_OTHER_WORDS = -2.5
_UNRELATED_MODELS = -1.0
_RIVAL_MODELS = -2.0
_OTHER_EDITION = -1.5
_EDITION_OF_MODEL = -5.5

# A shared code at least this telling outweighs codes that differ, which are then part numbers.
_TELLING = 0.55
_SHORTEST_PART = 4
_FULL_CODE = 6
_SHORT_CODE = 4
_DIGITS = re.compile(r"\d+")
_YEARS = {str(year): str(year)[2:] for year in range(1950, 2050)}
_YEARS |= {short: year for year, short in _YEARS.items()}
_SUFFIX = re.compile(r"\D+$")


class Verdict(NamedTuple):
    log_odds: float
    model: str
    doubts: tuple[str, ...]


class _Codes(NamedTuple):
    """How the codes of two names bear on each other."""

    shared: str
    strength: float
    stem_strength: float
    # For each name, those of its codes that the other does not have.
    lone: tuple[list[str], list[str]]


class Evidence:
    def __init__(self, names: Sequence[Name]) -> None:
        uses = Counter(word for name in names for word in name.words)
        # A word that two names alone have is as telling as a word can be.
        rarities = rarity(np.array([2, *uses.values()], dtype=float), len(names))
        self._weights = dict(zip(uses, (rarities[1:] / rarities[0]).tolist(), strict=True))

    def clash(self, one: Name, other: Name) -> bool:
        """Whether their sizes or model numbers rule out that they are one product."""
        if sizes_differ(one.sizes, other.sizes):
            return True
        return _models_clash(one, other, self._codes(one, other))

    def weigh(self, one: Name, other: Name, likeness: float) -> Verdict | None:
        """None if they clash. `likeness` is that of their spelling, from 0 to 1."""
        if not one.words or not other.words or sizes_differ(one.sizes, other.sizes):
            return None
        codes = self._codes(one, other)
        if _models_clash(one, other, codes):
            return None
        fuller, barest = sorted((self._covered(one, other), self._covered(other, one)))
        doubts = _doubts(one, other, codes)
        log_odds = (
            _SPELLING * likeness
            + _WORDS_OF_FULLER * fuller
            + _WORDS_OF_BAREST * barest
            + _EQUAL_WORDS * (fuller == 1)
            + _MODEL * codes.strength
            + _MODEL_STEM * max(0, codes.stem_strength - codes.strength)
            + _SIZE * any(size in other.sizes for size in one.sizes)
            + sum(doubts.values())
        )
        return Verdict(log_odds, codes.shared if codes.strength >= _TELLING else "", tuple(doubts))

    def _covered(self, name: Name, by: Name) -> float:
        """The share of a name's words, by weight, that the other has, however it is spaced."""
        found = total = 0.0
        for word in name.words:
            total += (weight := self._weights[word])
            if word in by.words or (len(word) >= _SHORTEST_PART and word in by.solid):
                found += weight
            elif len(word) > _SHORTEST_PART and _beginning(word) in by.solid:
                found += 0.6 * weight
        return found / total

    def _codes(self, one: Name, other: Name) -> _Codes:
        shared, strength, stem_strength = "", 0.0, 0.0
        lone: tuple[list[str], list[str]] = ([], [])
        for name, against, missing in ((one, other, lone[0]), (other, one, lone[1])):
            for code in name.codes:
                worth = self._worth(code)
                if _has_code(against, code):
                    if worth > strength:
                        shared, strength = code, worth
                    continue
                missing.append(code)
                if len(stem := _stem(code)) >= _SHORTEST_PART and _has_code(against, stem):
                    stem_strength = max(stem_strength, worth)
        return _Codes(shared, strength, stem_strength, lone)

    def _worth(self, code: str) -> float:
        """From 0 to 1. A short or common code, or a year, is shared by chance."""
        length = 2 if code in _YEARS else len(code)
        return min(1, (length - 1) / (_FULL_CODE - 1)) * min(1, self._weights[code])


def _beginning(word: str) -> str:
    return word[: max(_SHORTEST_PART, len(word) * 2 // 3)]


def _stem(code: str) -> str:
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


def _models_clash(one: Name, other: Name, codes: _Codes) -> bool:
    ours, theirs = codes.lone
    if not ours or not theirs:
        return False
    if _are_of_a_series(one.solid, other.solid) and one.solid != other.solid:
        return True
    if set(one.words).difference(ours) == set(other.words).difference(theirs) and any(
        _are_of_a_series(this, that) for this in ours for that in theirs
    ):
        return True
    if max(codes.strength, codes.stem_strength) >= _TELLING:
        return False
    return any(_are_rivals(this, that) for this in ours for that in theirs) or any(
        _are_of_a_series(this, that) and _word_before(this, one) == _word_before(that, other)
        for this in ours
        for that in theirs
    )


def _are_of_a_series(this: str, that: str) -> bool:
    """Such as 14 and 15, or S9 and S10: they differ in their digits alone."""
    if abs(len(this) - len(that)) > 1:
        return False
    return _DIGITS.sub("0", this) == _DIGITS.sub("0", that)


def _are_rivals(this: str, that: str) -> bool:
    """Such as WH1000XM4 and WH1000XM5: too alike to be a model and its part number."""
    if _DIGITS.findall(this) == _DIGITS.findall(that):
        return False
    if not this.isdecimal() and _are_of_a_series(this, that):
        return True
    if this in that or that in this or min(len(this), len(that)) < _SHORTEST_PART:
        return False
    return Levenshtein.normalized_similarity(this, that) >= 0.6


def _word_before(code: str, name: Name) -> str:
    place = name.words.index(code)
    return name.words[place - 1] if place else ""


def _doubts(one: Name, other: Name, codes: _Codes) -> dict[str, float]:
    """Each difference that counts against the pair, in words, with its weight."""
    doubts = {}
    ours, theirs = codes.lone
    is_told = max(codes.strength, codes.stem_strength) >= _TELLING
    if one.words[0] not in other.solid and other.words[0] not in one.solid:
        doubts["brands"] = _OTHER_BRAND
    if one.colours and other.colours and not _one_within(one.colours, other.colours):
        doubts["colours"] = _OTHER_COLOUR
    if _is_made_for(one, other) or _is_made_for(other, one):
        doubts["kinds"] = _ACCESSORY
    elif not is_told and _is_substitution(one, other):
        doubts["kinds"] = _OTHER_WORDS
    if editions := _lone_editions(one, other) | _lone_editions(other, one):
        is_of_model = _follows_model(editions, one, other) or _follows_model(editions, other, one)
        if weight := _OTHER_EDITION * (not is_told) + _EDITION_OF_MODEL * is_of_model:
            doubts["editions"] = weight
    if ours and theirs:
        pairs = [(this, that) for this in ours for that in theirs]
        are_long = all(max(map(len, side)) > _SHORT_CODE for side in codes.lone)
        if weight := (
            _OTHER_SUFFIX * any(_stem(this) == _stem(that) for this, that in pairs)
            + _RIVAL_MODELS * any(_are_rivals(this, that) for this, that in pairs)
            + _UNRELATED_MODELS * (are_long and not is_told)
            + _OTHER_NUMBERS * (not is_told)
        ):
            doubts["model numbers"] = weight
    return doubts


def _is_made_for(name: Name, other: Name) -> bool:
    """As "Case for Pear Phone" is for "Pear Phone": all that they share follows the "for"."""
    if "for" not in name.words or "for" in other.words:
        return False
    before = name.words[: name.words.index("for")]
    return bool(before) and not any(word in other.solid for word in before)


def _lone_editions(name: Name, other: Name) -> set[str]:
    """In a name with no spaces, an edition is part of a longer word."""
    lone = name.editions - other.editions
    return {word for word in lone if len(other.words) > 2 or word not in other.solid}


def _is_substitution(one: Name, other: Name) -> bool:
    """Whether they are word for word the same but for one, as a kettle and a toaster may be."""
    if len(one.words) != len(other.words):
        return False
    changes = [pair for pair in zip(one.words, other.words, strict=True) if pair[0] != pair[1]]
    if len(changes) != 1:
        return False
    this, that = changes[0]
    # The letters of an abbreviation or a misspelling are mostly in the whole word, in order.
    is_respelled = LCSseq.similarity(this, that) >= 0.7 * min(len(this), len(that))
    return (this + that).isalpha() and not is_respelled


def _one_within(these: frozenset[str], those: frozenset[str]) -> bool:
    return these <= those or those <= these


def _follows_model(editions: set[str], name: Name, other: Name) -> bool:
    """As Pro does in "iPhone 15 Pro", where the other name has the 15."""
    return any(
        word in editions
        and (before in name.codes or before in name.editions)
        and (
            before in other.words
            or (len(before) > 2 and before in other.solid)
            or before in other.numbers
        )
        for before, word in pairwise(name.words)
    )
