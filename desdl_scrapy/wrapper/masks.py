"""Sets of places as the bits of an integer, which makes the search for a rule quick."""

from collections.abc import Iterable, Iterator
from functools import reduce
from operator import or_


def union(masks: Iterable[int]) -> int:
    return reduce(or_, masks, 0)


def members(mask: int) -> Iterator[int]:
    digits = bin(mask)[:1:-1]
    index = -1
    while (index := digits.find("1", index + 1)) >= 0:
        yield index


class RowCounter:
    """Counts the rows that a mask touches, with one addition: a row's bits carry into its last."""

    def __init__(self, rows: Iterable[range]) -> None:
        self._tops = self._bodies = 0
        for row in rows:
            if row:
                top = 1 << row[-1]
                self._tops |= top
                self._bodies |= top - (1 << row[0])

    def __call__(self, mask: int) -> int:
        return ((((mask & self._bodies) + self._bodies) | mask) & self._tops).bit_count()
