"""How strongly two names say that they are of one product, and what rules it out."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import LCSseq

from desdl_scrapy.prices.matching.candidates import rarity
from desdl_scrapy.prices.matching.codes import (
    TELLING,
    Codes,
    are_rivals,
    compare_codes,
    models_clash,
    stem_of,
)
from desdl_scrapy.prices.matching.habits import Habits
from desdl_scrapy.prices.matching.names import Name
from desdl_scrapy.prices.matching.sizes import sizes_differ

# What each sign adds to the logarithm of the odds. docs/matching.md says how they were chosen.
_WEIGHTS = {
    "spelling": 2.0,
    # Between shops whose sure pairs are spelled much alike, any pair must show more.
    "usual spelling": -6.0,
    "words of the barer": 2.9,
    "equal words": 1.5,
    "rare words": 3.0,
    "words that one lacks": -0.4,
    "words that both lack": -0.4,
    "model": 3.6,
    "stem of a model": 1.5,
    "size": 0.6,
    "brand": -1.5,
    "colour": -6.0,
    "platform": -3.6,
    "accessory": -7.0,
    "one word": -2.5,
    "edition": -1.4,
    "edition of a model": -7.0,
    "suffix": -2.6,
    "rival model": -2.3,
    "unrelated model": -3.7,
    "number": -1.3,
}
# What a reader is told may differ.
_DOUBTS = {
    "brand": "brands",
    "colour": "colours",
    "platform": "platforms",
    "accessory": "kinds",
    "one word": "kinds",
    "edition": "editions",
    "edition of a model": "editions",
    "suffix": "model numbers",
    "rival model": "model numbers",
    "unrelated model": "model numbers",
    "number": "model numbers",
}

_WORTH_TELLING = 0.3
_SHORT_CODE = 4
# Sure pairs are counted as if there were so many more, all ordinary: a few say little.
_ASSUMED_PAIRS = 15
_USUAL_LIKENESS = 0.65
# Where this share of sure pairs start with unlike words, a first word is no brand.
_STARTS_MEAN_NOTHING = 0.25


class OfferExample(NamedTuple):
    """A likely pair, which shows how its two shops word their names."""

    one: Name
    other: Name
    likeness: float


class Verdict(NamedTuple):
    # How far each of the `_WEIGHTS` applies.
    signs: dict[str, float]
    model: str

    @property
    def log_odds(self) -> float:
        return sum(_WEIGHTS[sign] * amount for sign, amount in self.signs.items())

    @property
    def doubts(self) -> list[str]:
        signs = (sign for sign in _DOUBTS if self.signs.get(sign, 0) > _WORTH_TELLING)
        return list(dict.fromkeys(_DOUBTS[sign] for sign in signs))


def word_rarities(names: Sequence[Name]) -> dict[str, float]:
    """It is 1 for a word that two names alone have, which is as telling as a word can be."""
    uses = Counter(word for name in names for word in name.words)
    rarities = rarity(np.array([2, *uses.values()], dtype=float), len(names))
    return dict(zip(uses, (rarities[1:] / rarities[0]).tolist(), strict=True))


class Evidence:
    """Weighs a name of one shop against a name of another, always in that order."""

    def __init__(self, rarities: Mapping[str, float], surest: Sequence[OfferExample] = ()) -> None:
        self._rarities = rarities
        self._ours = Habits([(one, other) for one, other, _ in surest], rarities)
        self._theirs = Habits([(other, one) for one, other, _ in surest], rarities)
        pairs = len(surest) + _ASSUMED_PAIRS
        self._usual_spelling = sum(each.likeness - _USUAL_LIKENESS for each in surest) / pairs
        # A shop may start its names with a distributor, an author or nothing of the kind.
        unlike = sum(_start_differently(one, other) for one, other, _ in surest) / pairs
        self._brands_lead = max(0, 1 - unlike / _STARTS_MEAN_NOTHING)

    def clash(self, one: Name, other: Name) -> bool:
        """Whether their sizes or model numbers rule out that they are one product."""
        if sizes_differ(one.sizes, other.sizes):
            return True
        return models_clash(one, other, compare_codes(one, other, self._rarities))

    def weigh(self, one: Name, other: Name, likeness: float) -> Verdict | None:
        """None if they clash. `likeness` is that of their spelling, from 0 to 1."""
        if not one.words or not other.words or sizes_differ(one.sizes, other.sizes):
            return None
        codes = compare_codes(one, other, self._rarities)
        if models_clash(one, other, codes):
            return None
        ours, theirs = self._ours.coverage(one, other), self._theirs.coverage(other, one)
        fuller, barer = sorted((ours.share, theirs.share))
        signs = {
            "spelling": likeness,
            "usual spelling": self._usual_spelling,
            "words of the barer": barer,
            "equal words": fuller == 1,
            "rare words": math.log1p(min(ours.found, theirs.found)),
            "words that one lacks": math.sqrt(ours.surprise + theirs.surprise),
            "words that both lack": math.sqrt(min(ours.surprise, theirs.surprise)),
            "model": codes.strength,
            "stem of a model": max(0, codes.stem_strength - codes.strength),
            "size": any(size in other.sizes for size in one.sizes),
            "brand": self._brands_lead * _start_differently(one, other),
        }
        signs |= _differences_in_words(one, other, codes)
        if all(codes.lone):
            signs |= self._differences_in_codes(codes)
        return Verdict(signs, codes.shared if codes.strength >= TELLING else "")

    def _differences_in_codes(self, codes: Codes) -> Iterator[tuple[str, float]]:
        ours, theirs = codes.lone
        pairs = list(product(ours, theirs))
        yield "suffix", any(stem_of(this) == stem_of(that) for this, that in pairs)
        yield "rival model", any(are_rivals(this, that) for this, that in pairs)
        if not codes.are_telling:
            # A shop's own stock numbers are never repeated, and so say nothing.
            expected = min(
                max(map(self._ours.repeated, ours)), max(map(self._theirs.repeated, theirs))
            )
            are_long = all(max(map(len, side)) > _SHORT_CODE for side in codes.lone)
            yield "unrelated model" if are_long else "number", expected


def _start_differently(one: Name, other: Name) -> bool:
    return one.words[0] not in other.solid and other.words[0] not in one.solid


def _differences_in_words(one: Name, other: Name, codes: Codes) -> Iterator[tuple[str, float]]:
    if not _one_within(one.colours, other.colours):
        yield "colour", 1
    if not _one_within(one.platforms, other.platforms):
        yield "platform", 1
    if _is_made_for(one, other) or _is_made_for(other, one):
        yield "accessory", 1
    elif not codes.are_telling and _is_substitution(one, other):
        yield "one word", 1
    if editions := _lone_editions(one, other) | _lone_editions(other, one):
        yield "edition", not codes.are_telling
        if _follows_model(editions, one, other) or _follows_model(editions, other, one):
            yield "edition of a model", 1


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
