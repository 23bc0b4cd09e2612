"""From the evidence on each pair of two shops' offers to the chance that it is a match.

Three things beyond the pair bear on it. An offer has one partner at most, so rival pairs share
out the chance. A likeness means less in a crowd of look-alikes. And a middling one means much
between shops with the same range, but little between shops that have few products in common, so
that overlap is estimated along the way.
"""

import math

import numpy as np

from desdl_scrapy.prices.matching.candidates import Floats, Indices, ranks

# The logarithm of the odds on two names with nothing in common, before the overlap is counted.
_BASE = -4.9
# However full the overlap, two offers are no match merely because both are left over.
_MOST_TRUSTING = -0.9
# As if so many more offers of each shop were matched, and as many not: short lists say little.
_ASSUMED = 15
# A pair loses this share of the evidence, past the usual, that its offers' runners-up have too.
_CROWDING = 0.7
_USUAL_EVIDENCE = 1.4
_RUNNERS_UP = 3
_ESTIMATES = 15
_ROUNDS = 8


def chances(left: Indices, right: Indices, evidence: Floats, sizes: tuple[int, int]) -> Floats:
    """The pairs are `left[i]` and `right[i]`, from shops with `sizes` offers."""
    left, right = (np.unique(side, return_inverse=True)[1] for side in (left, right))
    crowd = (_runners_up(left, evidence) + _runners_up(right, evidence)) / 2
    evidence = evidence - _CROWDING * np.maximum(crowd - _USUAL_EVIDENCE, 0)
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


def _runners_up(ends: Indices, evidence: Floats) -> Floats:
    """For each pair, the mean evidence on the few pairs of its end that follow the best."""
    places = ranks(ends, evidence)
    counted = np.where((places > 0) & (places <= _RUNNERS_UP), np.maximum(evidence, 0), 0)
    means: Floats = np.bincount(ends, counted)[ends] / _RUNNERS_UP
    return means


def _prior(matched: float, sizes: tuple[int, int]) -> float:
    unmatched = math.prod(size - matched + _ASSUMED for size in sizes)
    typical_size = math.sqrt(math.prod(size + 2 * _ASSUMED for size in sizes))
    overlap = math.log((matched + _ASSUMED) * typical_size / unmatched)
    return min(_BASE + overlap, _MOST_TRUSTING)


def _is_free(ends: Indices, claims: Floats) -> Floats:
    rivals: Floats = np.maximum(np.bincount(ends, claims)[ends] - claims, 0)
    return 1 / (1 + rivals)


def _as_chance(odds: Floats) -> Floats:
    return odds / (1 + odds)
