"""Chooses which few of many pages are read."""

from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")
_GOLDEN_RATIO = 0.618  # each step of this share lands in the widest gap that is left
_MOST_SPREAD = 20  # no more are ever read from one list


def spread(items: Iterable[T]) -> list[T]:
    """In an order whose first few come from all along the items, starting in their middle."""
    left, picked = list(items), list[T]()
    while left and len(picked) < _MOST_SPREAD:
        picked.append(left.pop(int((0.5 + len(picked) * _GOLDEN_RATIO) % 1 * len(left))))
    return picked + left
