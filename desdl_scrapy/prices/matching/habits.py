"""Which of a shop's words another shop repeats, as seen in the pairs that are surest.

One shop puts its own stock number and the maker in every name, and another only the title. A word
that a partner seldom repeats says little by its absence, and one that it nearly always repeats
says much. This is the m-probability of Fellegi and Sunter's record linkage, found with no labels.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from desdl_scrapy.prices.matching.names import SHORTEST_PART, Name, consonants

# What is assumed of words until the pairs say otherwise, and how many sightings that is worth.
_USUALLY_REPEATED = 0.7
_ASSUMED_OF_A_KIND = 20
_ASSUMED_OF_A_WORD = 3
# A word that is seen less often would only vouch for the pair that it was seen in.
_FEWEST_SIGHTINGS = 3
_MOST_REPEATED = 0.97
_ABBREVIATED = 0.7
_RARE = 0.8


class Coverage(NamedTuple):
    """How much of one name another has."""

    share: float
    # The summed rarity of the words that it has.
    found: float
    # How unlikely a partner is to lack the rest, as a logarithm.
    surprise: float


class _Word(NamedTuple):
    rarity: float
    weight: float
    surprise: float


class Habits:
    def __init__(self, pairs: Sequence[tuple[Name, Name]], rarities: Mapping[str, float]) -> None:
        """Each pair is a name of this shop's, and its likely partner."""
        self._rarities = rarities
        self._words: dict[str, _Word] = {}
        self._seen = Counter[str]()
        self._repeated = Counter[str]()
        for name, partner in pairs:
            for word in name.words:
                for key in (word, self._kind(word)):
                    self._seen[key] += 1
                    self._repeated[key] += _presence(word, partner) > 0

    def repeated(self, word: str) -> float:
        """The chance that a partner has the word too."""
        chance = self._estimate(self._kind(word), _USUALLY_REPEATED, _ASSUMED_OF_A_KIND)
        if self._seen[word] >= _FEWEST_SIGHTINGS:
            chance = self._estimate(word, chance, _ASSUMED_OF_A_WORD)
        return min(chance, _MOST_REPEATED)

    def coverage(self, name: Name, by: Name) -> Coverage:
        covered = total = found = surprise = 0.0
        for word in name.words:
            rarity, weight, if_absent = self._words.get(word) or self._learn(word)
            total += weight
            if presence := _presence(word, by):
                covered += presence * weight
                found += presence * rarity
            else:
                surprise += if_absent
        return Coverage(covered / total, found, surprise)

    def _learn(self, word: str) -> _Word:
        rarity, chance = self._rarities[word], self.repeated(word)
        self._words[word] = _Word(rarity, rarity * chance, -math.log(1 - chance))
        return self._words[word]

    def _estimate(self, key: str, assumed: float, worth: int) -> float:
        return (self._repeated[key] + assumed * worth) / (self._seen[key] + worth)

    def _kind(self, word: str) -> str:
        """It has a space, so it is never taken for a word."""
        if word.isalpha():
            return "rare word" if self._rarities[word] > _RARE else "common word"
        length = "long" if len(word) > SHORTEST_PART else "short"
        return f"{length} number" if word.isdecimal() else f"{length} code"


def _presence(word: str, name: Name) -> float:
    """1 if the name has the word, however it is spaced, and less if it has it cut short."""
    if word in name.words:
        return 1
    if len(word) < SHORTEST_PART:
        return 0
    if word in name.solid:
        return 1
    if word[: max(SHORTEST_PART, len(word) * 2 // 3)] in name.solid:
        return _ABBREVIATED
    bare = consonants(word)
    return _ABBREVIATED * (len(bare) >= SHORTEST_PART and bare in name.consonants)
