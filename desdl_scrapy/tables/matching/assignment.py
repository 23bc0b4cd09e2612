"""From the evidence on each pair of two shops' offers to the chance that it is a match.

Two things beyond the pair bear on it. An offer has one partner at most, so rival pairs share
out the chance. And a middling likeness means much between shops with the same range, but little
between shops that have few products in common, so that overlap is estimated along the way.
"""

import math

import numpy as np

from desdl_scrapy.tables.matching.candidates import Floats, Indices

# The logarithm of the odds on two names with nothing in common, before the overlap is counted.
_BASE = -5.5
# However full the overlap, two offers are no match merely because both are left over.
_MOST_TRUSTING = -1.5
# As if so many more offers of each shop were matched, and as many not: short lists say little.
_ASSUMED = 15
_ESTIMATES = 15
_ROUNDS = 8


def chances(left: Indices, right: Indices, evidence: Floats, sizes: tuple[int, int]) -> Floats:
    """The pairs are `left[i]` and `right[i]`, from shops with `sizes` offers."""
    left, right = (np.unique(side, return_inverse=True)[1] for side in (left, right))
    matched = min(sizes) / 2
    right_is_free = np.ones(len(evidence))
    for _ in range(_ESTIMATES):
        odds = np.exp(evidence + _prior(matched, sizes))
        # Belief propagation: each end tells the pair how likely it is not to be taken elsewhere.
        for _ in range(_ROUNDS):
            left_is_free = _is_free(left, odds * right_is_free)
            right_is_free = _is_free(right, odds * left_is_free)
        chance = _as_chance(odds * left_is_free * right_is_free)
        matched = min(float(chance.sum()), *sizes)
    return chance


def chances_alone(evidence: Floats) -> Floats:
    """The chance of each pair, were it the only one."""
    return _as_chance(np.exp(evidence + _prior(0, (0, 0))))


def _prior(matched: float, sizes: tuple[int, int]) -> float:
    unmatched = math.prod(size - matched + _ASSUMED for size in sizes)
    typical_size = math.sqrt(math.prod(size + 2 * _ASSUMED for size in sizes))
    return min(_BASE + math.log((matched + _ASSUMED) * typical_size / unmatched), _MOST_TRUSTING)


def _is_free(ends: Indices, claims: Floats) -> Floats:
    rivals: Floats = np.maximum(np.bincount(ends, claims)[ends] - claims, 0)
    return 1 / (1 + rivals)


def _as_chance(odds: Floats) -> Floats:
    return odds / (1 + odds)
