"""Matching from the surest evidence to the least sure."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from desdl_scrapy.prices.matching.assignment import chances, chances_alone
from desdl_scrapy.prices.matching.candidates import Index, surest
from desdl_scrapy.prices.matching.decisions import Decision
from desdl_scrapy.prices.matching.evidence import Evidence, OfferExample, Verdict, word_rarities
from desdl_scrapy.prices.matching.groups import DOUBTFUL_BELOW, Group, Grouping
from desdl_scrapy.prices.matching.identifiers import describe
from desdl_scrapy.prices.matching.names import read_name
from desdl_scrapy.prices.matching.offers import Offer

# Below a third, so that an offer still gets one of three partners that are equally good.
MIN_SCORE = 0.3
# An identifier on more of a shop's products than this is a placeholder.
_MOST_SHARERS = 20
# Only an identifier or a user's word is certain.
_BEST_GUESS = 0.999


def match(
    offers: Iterable[Offer],
    decisions: Sequence[Decision] = (),
    *,
    min_score: float = MIN_SCORE,
    many: bool = False,
) -> list[Group]:
    """Puts each offer in exactly one group, alone if nothing matches it.

    A group has at most one offer of each shop, unless `many` or a decision says otherwise. Of
    decisions that contradict each other, the later wins.
    """
    copies: dict[str, list[Offer]] = defaultdict(list)
    nameless: list[Offer] = []
    for offer in offers:
        (copies[offer.key] if offer.name or offer.identifiers else nameless).append(offer)
    matcher = _Matcher([each[0] for each in copies.values()], many)
    matcher.obey(decisions)
    matcher.join_by_identifier()
    matcher.join_by_name(min_score)
    return [*matcher.grouping.groups(copies, many=many), *(Group((each,)) for each in nameless)]


class _Guess(NamedTuple):
    chance: float
    one: int
    other: int
    likeness: float
    evidence: Evidence


class _Matcher:
    def __init__(self, offers: list[Offer], many: bool) -> None:
        self.offers = offers
        self.many = many
        self.names = [read_name(offer.name) for offer in offers]
        self.index = Index(self.names)
        self.rarities = word_rarities(self.names)
        self.evidence = Evidence(self.rarities)
        self.grouping = Grouping(offers)

    def obey(self, decisions: Sequence[Decision]) -> None:
        places = {offer.key: place for place, offer in enumerate(self.offers)}
        for decision in reversed(decisions):
            if decision.one in places and decision.other in places:
                pair = places[decision.one], places[decision.other]
                if decision.same:
                    self.grouping.join(*pair, 1.0, "you said they are the same")
                else:
                    self.grouping.keep_apart(*pair)

    def join_by_identifier(self) -> None:
        if not (pairs := list(self.pairs_with_one_identifier())):
            return
        left, right, _ = zip(*pairs, strict=True)
        # Where a shop has it twice, the name decides.
        for place in np.argsort(-self.index.likeness(np.array(left), np.array(right)), stable=True):
            one, other, identifier = pairs[place]
            reason = f"same {describe(identifier)}"
            self.grouping.join(one, other, 1.0, reason, unless=self.crowd_a_shop)

    def pairs_with_one_identifier(self) -> Iterator[tuple[int, int, str]]:
        holders: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        for place, offer in enumerate(self.offers):
            for identifier in offer.identifiers:
                holders[identifier][offer.shop].append(place)
        for identifier, by_shop in holders.items():
            usable = (each for each in by_shop.values() if len(each) <= _MOST_SHARERS)
            for these, those in combinations(usable, 2):
                yield from ((one, other, identifier) for one, other in product(these, those))

    def join_by_name(self, min_score: float) -> None:
        shops: dict[str, list[int]] = defaultdict(list)
        for place, offer in enumerate(self.offers):
            shops[offer.shop].append(place)
        partners: list[_Guess] = []
        repeats: list[_Guess] = []
        for ours, theirs in combinations(sorted(shops), 2):
            these, those = self.open_to(theirs, shops[ours]), self.open_to(ours, shops[theirs])
            if these and those:
                contested, alone = self.guess(these, those, min_score)
                partners += contested
                repeats += alone
        for guess in sorted(partners, key=lambda guess: -guess.chance):
            self.accept(guess)
        for guess in sorted(repeats, key=lambda guess: -guess.chance):
            if self.grouping.is_alone(guess.one) or self.grouping.is_alone(guess.other):
                self.accept(guess)

    def open_to(self, shop: str, places: list[int]) -> list[int]:
        return [each for each in places if self.many or shop not in self.grouping.shops_with(each)]

    def guess(
        self, these: list[int], those: list[int], min_score: float
    ) -> tuple[list[_Guess], list[_Guess]]:
        """The pairs that are likely given their rivals and, with `many`, sure despite them."""
        left, right, likeness = self.index.pairs(np.array(these), np.array(those))
        examples = [
            OfferExample(self.names[left[each]], self.names[right[each]], float(likeness[each]))
            for each in surest(left, right, likeness)
        ]
        evidence = Evidence(self.rarities, examples)
        weigh = partial(self.weigh, evidence)
        verdicts = map(weigh, left.tolist(), right.tolist(), likeness.tolist())
        log_odds = np.fromiter((each.log_odds if each else -np.inf for each in verdicts), float)

        def reaching(least: float, chance: np.ndarray) -> list[_Guess]:
            kept = np.flatnonzero((chance >= least) & (chance > 0))
            columns = (each[kept].tolist() for each in (chance, left, right, likeness))
            return list(map(partial(_Guess, evidence=evidence), *columns))

        contested = reaching(min_score, chances(left, right, log_odds, (len(these), len(those))))
        least = max(min_score, DOUBTFUL_BELOW)
        return contested, reaching(least, chances_alone(log_odds)) if self.many else []

    def weigh(self, evidence: Evidence, one: int, other: int, likeness: float) -> Verdict | None:
        if self.grouping.are_apart(one, other) or self.identifiers_differ(one, other):
            return None
        return evidence.weigh(self.names[one], self.names[other], likeness)

    def accept(self, guess: _Guess) -> None:
        chance, one, other, likeness, evidence = guess
        if verdict := self.weigh(evidence, one, other, likeness):
            score = min(round(chance, 3), _BEST_GUESS)
            self.grouping.join(one, other, score, _reason(verdict, likeness), unless=self.clash)

    def clash(self, one: int, other: int) -> bool:
        return (
            self.crowd_a_shop(one, other)
            or self.identifiers_differ(one, other)
            or self.evidence.clash(self.names[one], self.names[other])
        )

    def crowd_a_shop(self, one: int, other: int) -> bool:
        return not self.many and self.offers[one].shop == self.offers[other].shop

    def identifiers_differ(self, one: int, other: int) -> bool:
        ours, theirs = self.offers[one].identifiers, self.offers[other].identifiers
        return bool(ours and theirs) and set(ours).isdisjoint(theirs)


def _reason(verdict: Verdict, likeness: float) -> str:
    model = f"same model {verdict.model.upper()}, " if verdict.model else ""
    doubts = f", but {' and '.join(verdict.doubts)} may differ" if verdict.doubts else ""
    return f"{model}names {likeness:.0%} alike{doubts}"
