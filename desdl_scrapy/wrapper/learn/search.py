"""Finds the cheapest few features that keep the right places and shut out the wrong ones."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import log2
from typing import NamedTuple

from desdl_scrapy.wrapper.learn.features import Feature
from desdl_scrapy.wrapper.masks import union
from desdl_scrapy.wrapper.weights import WEIGHTS

_BEAM = 8
_MOST_FEATURES = 6
MARGIN = 1.6  # how much dearer than the best a rule may be, and still be a rival or a fallback
_WRONG = 20.0  # no guess about the unlabelled rows may outweigh an example


@dataclass
class Goal:
    """What a rule should and should not select, as masks of one place index.

    The examples give `wanted` (for each value, the places that would yield it) and `forbidden`.
    The unlabelled rest of the pages gives `likely` and `unlikely`, which only weigh.
    """

    wanted: Sequence[int]
    forbidden: int
    likely: int = 0
    unlikely: int = 0
    doubtful: int = 0  # in the place of a value, but perhaps cut short or misplaced
    odd: int = 0  # in the place of a value but of another shape, which counts against a position
    late: int = 0  # wrong, but after the value in its row, so that the value wins
    is_once: bool = False  # whether a second hit of a right value does harm
    count_rows: Callable[[int], int] = int.bit_count
    rows: int = 0  # the unlabelled rows that should have a value
    crowded: int = 0  # where a row should have one hit only
    spare_hits: float = 0  # further hits for each row that `crowded` lets pass
    is_list: bool = False
    # What a rule pays for having no telling feature.
    namelessness: float = field(default_factory=lambda: WEIGHTS.nameless)

    def __post_init__(self) -> None:
        self._covered: dict[int, int] = {}
        self._losses: dict[int, tuple[float, float]] = {}
        self._any_wanted = union(self.wanted)
        self._likely_rows = self.count_rows(self.likely)

    def covered(self, mask: int) -> int:
        mask &= self._any_wanted
        if mask not in self._covered:
            self._covered[mask] = sum(bool(mask & each) for each in self.wanted)
        return self._covered[mask]

    def errors(self, mask: int) -> int:
        doubles = (mask & self._any_wanted).bit_count() - self.covered(mask) if self.is_once else 0
        return (mask & self.forbidden).bit_count() + max(doubles, 0)

    def losses(self, mask: int) -> tuple[float, float]:
        """The loss from what is missed, which narrowing only raises, and from what is too much."""
        if mask not in self._losses:
            self._losses[mask] = self._missed(mask), self._excess(mask)
        return self._losses[mask]

    def _missed(self, mask: int) -> float:
        share = 1 - self.covered(mask) / len(self.wanted)
        loss = WEIGHTS.missed_example + WEIGHTS.missed_share * share if share else 0
        if self.rows:
            reached = self.count_rows(mask & self.likely)
            loss += WEIGHTS.missed_rows * (1 - reached / self.rows) + log2(
                1 + max(self.rows - reached, 0)
            )
            loss += WEIGHTS.missed_likely * (reached < self._likely_rows)
            if self.is_list and (left := (self.likely & ~mask).bit_count()):
                loss += WEIGHTS.missed_item + WEIGHTS.missed_items * left / self.likely.bit_count()
        return loss

    def _excess(self, mask: int) -> float:
        loss = (
            _weigh(self.errors(mask), _WRONG, WEIGHTS.wrong_hits)
            + _weigh(
                (mask & self.unlikely).bit_count(), WEIGHTS.unlikely_hit, WEIGHTS.unlikely_hits
            )
            + _weigh((mask & self.late).bit_count(), WEIGHTS.late_hit, WEIGHTS.late_hits)
            + _weigh(
                (mask & self.doubtful).bit_count(), WEIGHTS.doubtful_hit, WEIGHTS.doubtful_hits
            )
        )
        if hits := mask & self.crowded:
            rows = self.count_rows(hits)
            loss += WEIGHTS.crowded_row * max(
                min((hits.bit_count() - rows) / rows, 1) - self.spare_hits, 0
            )
        return loss


def _weigh(count: int, first: float, doubling: float) -> float:
    """The loss from some hits: so much for the first, and so much each time that they double."""
    return first + doubling * log2(count) if count else 0


class DraftRule(NamedTuple):
    score: float
    mask: int
    cost: float
    features: tuple[Feature, ...]
    is_telling: bool


def search(
    goal: Goal, start: DraftRule, options: Sequence[tuple[Feature, int]], bound: float
) -> list[DraftRule]:
    """A beam search. Returns the drafts that score under `bound` and near the best, best first."""
    found: dict[tuple[int, frozenset[Feature]], DraftRule] = {}
    beam = [start]
    for _ in range(_MOST_FEATURES):
        grown: dict[tuple[int, bool], DraftRule] = {}
        for draft in beam:
            slots = {feature.slot for feature in draft.features}
            for feature, mask in options:
                cost = draft.cost + feature.cost
                mask &= draft.mask
                is_telling = draft.is_telling or feature.is_telling
                if not draft.features:
                    if not is_subject(feature):
                        continue
                elif (mask, is_telling) == (draft.mask, draft.is_telling) or feature.slot in slots:
                    continue
                missed, excess = goal.losses(mask) if cost < bound else (bound, 0)
                if cost + missed >= bound or not goal.covered(mask):
                    continue
                excess += 0 if is_telling else goal.namelessness
                if mask & goal.odd and any(
                    each.is_positional for each in (*draft.features, feature)
                ):
                    excess += _weigh(
                        (mask & goal.odd).bit_count(), WEIGHTS.odd_hit, WEIGHTS.doubtful_hits
                    )
                new = DraftRule(
                    cost + missed + excess, mask, cost, (*draft.features, feature), is_telling
                )
                if new.score < bound:
                    found[mask, frozenset(new.features)] = new
                    bound = min(bound, new.score + MARGIN)
                if excess and new.score < grown.get((mask, is_telling), _WORST).score:
                    grown[mask, is_telling] = new
        beam = sorted(grown.values(), key=lambda draft: draft.score)[:_BEAM]
    return sorted((each for each in found.values() if each.score < bound), key=lambda d: d.score)


_WORST = DraftRule(float("inf"), 0, 0, (), False)


def is_subject(feature: Feature) -> bool:
    """A selector starts from its element's own tag or name."""
    is_own = bool(feature.css) and not feature.level and not feature.css.endswith("+ ")
    return is_own and (feature.is_tag or feature.is_telling)
