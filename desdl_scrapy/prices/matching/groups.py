"""Groups of offers for one product, and how they are built from links between two."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

from desdl_scrapy.prices.matching.offers import Offer
from desdl_scrapy.tables.scheme import Object

DOUBTFUL_BELOW = 0.8


@dataclass(frozen=True, slots=True)
class Link:
    """Why the offers with these two keys are taken for one product."""

    one: str
    other: str
    score: float
    reason: str


@dataclass(frozen=True, slots=True)
class Group:
    members: tuple[Offer, ...]
    links: tuple[Link, ...] = ()

    @property
    def score(self) -> float:
        """That of the weakest link, from 0 to 1. An identifier or a user's word gives 1."""
        return min((link.score for link in self.links), default=1.0)

    @property
    def reason(self) -> str:
        alone = "listed twice" if len(self.members) > 1 else "no match"
        return "; ".join(dict.fromkeys(link.reason for link in self.links)) or alone

    @property
    def is_doubtful(self) -> bool:
        return self.score < DOUBTFUL_BELOW

    def as_object(self) -> Object:
        return {
            "score": self.score,
            "reason": self.reason,
            "members": [each.object | {"_offer": each.key} for each in self.members],
        }


@dataclass(eq=False, slots=True)
class _Cluster:
    offers: list[int]
    links: list[Link] = field(default_factory=list)


class Grouping:
    """Offers, known by their places in a list, joined so that no group holds two kept apart."""

    def __init__(self, offers: Sequence[Offer]) -> None:
        self._offers = offers
        self._clusters = [_Cluster([place]) for place in range(len(offers))]
        self._apart: dict[int, set[int]] = defaultdict(set)

    def keep_apart(self, one: int, other: int) -> None:
        self._apart[one].add(other)
        self._apart[other].add(one)

    def are_apart(self, one: int, other: int) -> bool:
        return other in self._apart.get(one, ())

    def shops_with(self, offer: int) -> set[str]:
        return {self._offers[each].shop for each in self._clusters[offer].offers}

    def is_alone(self, offer: int) -> bool:
        return len(self._clusters[offer].offers) == 1

    def join(
        self,
        one: int,
        other: int,
        score: float,
        reason: str,
        unless: Callable[[int, int], bool] = lambda this, that: False,
    ) -> None:
        """Makes their groups one, `unless` that holds for a member of each."""
        ours, theirs = self._clusters[one], self._clusters[other]
        pairs = ((this, that) for this in ours.offers for that in theirs.offers)
        if ours is theirs or any(self.are_apart(*pair) or unless(*pair) for pair in pairs):
            return
        ours.offers += theirs.offers
        link = Link(self._offers[one].key, self._offers[other].key, score, reason)
        ours.links += [*theirs.links, link]
        for each in theirs.offers:
            self._clusters[each] = ours

    def groups(self, copies: dict[str, list[Offer]], *, many: bool) -> Iterator[Group]:
        """`copies` has the offers under each key. Without `many` they go to separate groups."""
        for cluster in dict.fromkeys(self._clusters):
            listings = [copies[self._offers[place].key] for place in sorted(cluster.offers)]
            if many:
                yield Group(tuple(o for each in listings for o in each), tuple(cluster.links))
                continue
            for layer in zip_longest(*listings):
                members = tuple(filter(None, layer))
                yield Group(members, tuple(cluster.links) if len(members) > 1 else ())
