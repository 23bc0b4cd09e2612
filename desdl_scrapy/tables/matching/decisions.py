"""What a user has said about two offers."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations


@dataclass(frozen=True)
class Decision:
    """The offers with these two keys are the same product, or are not."""

    one: str
    other: str
    same: bool


def decisions_on(keys: Iterable[str], *, same: bool) -> list[Decision]:
    """The same verdict on every pair, as when a whole group is confirmed."""
    return [Decision(one, other, same) for one, other in combinations(sorted(set(keys)), 2)]
