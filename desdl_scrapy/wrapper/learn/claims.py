"""One value belongs to one column: finds where two columns' rules take the same one."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import combinations

from desdl_scrapy.wrapper.learn.columns import LearnedColumn
from desdl_scrapy.wrapper.learn.lesson import Claim
from desdl_scrapy.wrapper.learn.marks import Key


def contested_values(columns: Mapping[Key, LearnedColumn]) -> dict[Key, list[Claim]]:
    """For each column, the unlabelled values that it takes from one with a better rule.

    Columns that share a value in an example may do so anywhere.
    """
    lost: dict[Key, list[Claim]] = defaultdict(list)
    ranked = sorted(columns, key=lambda key: columns[key].weakness)
    for stronger, weaker in combinations(ranked, 2):
        shared = list(_shared(columns[stronger], columns[weaker]))
        if shared and not any(claim.is_example for claim in shared):
            lost[weaker] += shared
    return lost


def _shared(one: LearnedColumn, other: LearnedColumn) -> Iterator[Claim]:
    for row in one.claims.keys() & other.claims.keys():
        ours, theirs = one.claims[row], other.claims[row]
        is_nested = ours.span.holds(theirs.span.first) or theirs.span.holds(ours.span.first)
        if is_nested and ours.value == theirs.value:
            yield ours
