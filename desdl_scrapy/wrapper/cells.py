"""Finds one column's values on a page, and settles which of them make a row's cell."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from desdl_scrapy.page.tree import Element, Node
from desdl_scrapy.wrapper.copies import without_copies
from desdl_scrapy.wrapper.labels import Scan
from desdl_scrapy.wrapper.places import TEXT, Place
from desdl_scrapy.wrapper.rules import ColumnRules, Rule
from desdl_scrapy.wrapper.voting import RULES_VOTE, STRAYED_VOTE, Verdict, elect, verdict_on


class Pair(NamedTuple):
    """An attribute-value pair.

    `route` numbers its column at each level of the pattern. `rank` numbers its rule among the
    column's rules and then its witnesses.
    """

    value: str
    offset: int
    place: Place
    route: tuple[int, ...]
    rule: Rule
    rank: int
    is_witness: bool

    def position(self, scan: Scan) -> tuple[int, int, tuple[int, ...]]:
        return scan.positions[self.place.first], self.place.offset + self.offset, self.route

    @property
    def is_preferred(self) -> bool:
        return bool(self.rule.prefer) and self.place.element.matches(self.rule.prefer)


class ColumnReader(NamedTuple):
    """Reads one column of a page. `route` is that of its pairs."""

    column: ColumnRules
    route: tuple[int, ...]
    scan: Scan

    def on_page(self, *, ask_all: bool) -> list[Pair]:
        """The values of a column that a page has once. It stops at the rule that settles it."""
        column = self.column
        pairs: list[Pair] = []
        for rank, rule in enumerate(column.rules):
            if pairs and (rule.fallback or not column.is_list):
                break
            pairs += self._narrowly(rank)
        if ask_all:
            return pairs + [pair for rank in self._witness_ranks for pair in self._narrowly(rank)]
        is_settled = pairs and not any(each.votes for each in column.witnesses)
        return pairs if is_settled else self._elect(pairs, self._narrowly)

    def anywhere(self) -> list[Pair]:
        """The values where rows have no element. A witness is asked if the page has none."""
        pairs = [pair for rank in range(len(self.column.rules)) for pair in self._find(rank)]
        return pairs or next(filter(None, map(self._find, self._witness_ranks)), [])

    def in_rows(self, row_of: Callable[[Element], int], *, ask_all: bool) -> list[Pair]:
        """The values inside row elements. A witness is asked only where it could matter."""
        column = self.column
        pairs = [
            pair for rank in range(len(column.rules)) for pair in self._find(rank, where=row_of)
        ]
        settled = {0, *(row_of(pair.place.element) for pair in pairs if column.witnesses)}
        may_outvote = ask_all or sum(each.votes for each in column.witnesses) > RULES_VOTE

        def is_open(element: Element) -> bool:
            return row_of(element) not in settled

        for rank, witness in zip(self._witness_ranks, column.witnesses, strict=True):
            pairs += self._find(rank, where=row_of if witness.votes and may_outvote else is_open)
        return pairs

    def settle(self, pairs: list[Pair]) -> list[Pair]:
        """A row's values, from all that the rules and the witnesses found in it."""
        if not any(pair.is_witness for pair in pairs):
            return self._answer(pairs)
        own = [pair for pair in pairs if not pair.is_witness]
        return self._elect(own, lambda rank: [pair for pair in pairs if pair.rank == rank])

    def verdicts(self, pairs: list[Pair], settled: list[Pair]) -> Iterator[tuple[int, Verdict]]:
        """What the rules, as number 0, and each witness that votes say of a row's values."""
        yield 0, verdict_on(self._answer([pair for pair in pairs if not pair.is_witness]), settled)
        for number, rank in enumerate(self._witness_ranks, 1):
            if self.column.witnesses[number - 1].votes:
                answer = self._answer([pair for pair in pairs if pair.rank == rank])
                yield number, verdict_on(answer, settled)

    @property
    def _witness_ranks(self) -> range:
        return range(len(self.column.rules), len(self.column.rules) + len(self.column.witnesses))

    def _rule(self, rank: int) -> Rule:
        return (self.column.rules + self.column.witnesses)[rank]

    def _find(
        self,
        rank: int,
        css: str = "",
        where: Callable[[Element], object] | None = None,
        limit: int | None = None,
    ) -> list[Pair]:
        rule, is_witness = self._rule(rank), rank >= len(self.column.rules)
        found = rule.find(
            self.scan, css, skip_struck=self.column.skip_struck, where=where, limit=limit
        )
        return [Pair(*each, self.route, rule, rank, is_witness) for each in found]

    def _narrowly(self, rank: int) -> list[Pair]:
        """Tries `prefer` first, but not for a list whose items may be in several containers."""
        rule = self._rule(rank)
        is_list = self.column.is_list
        is_one_text = self.scan.is_literal or not is_list or rule.cut.split
        limit = None if is_list else 1
        found = self._find(rank, rule.prefer, limit=limit) if rule.prefer and is_one_text else []
        return found or self._find(rank, limit=limit)

    def _elect(self, pairs: list[Pair], find: Callable[[int], list[Pair]]) -> list[Pair]:
        column, own = self.column, self._answer(pairs)
        votes = [each.votes for each in column.witnesses]
        # A price keeps its full vote: a sale changes its markup while its witnesses lag behind.
        has_strayed = (
            any(votes)
            and not column.skip_struck
            and all(each.rule.prefer and not each.is_preferred for each in own)
        )
        return elect(
            own,
            votes,
            lambda number: self._answer(find(len(column.rules) + number)),
            STRAYED_VOTE if has_strayed else RULES_VOTE,
        )

    def _answer(self, pairs: list[Pair]) -> list[Pair]:
        if len(pairs) < 2:
            return pairs
        if not self.column.is_list:
            return [min(pairs, key=lambda pair: (pair.rank, not pair.is_preferred))]
        items = self._items(pairs)
        if self.scan.is_literal:
            return items
        return without_copies(
            _without_holders(items),
            lambda each: each.place.element,
            lambda each: frozenset({each.value}),
        )

    def _items(self, pairs: list[Pair]) -> list[Pair]:
        """A list's items, in order. A text that has the whole list counts once, if repeated."""
        originals: dict[str, Place] = {}
        pairs = [
            pair
            for pair in pairs
            if not pair.rule.cut.split
            or originals.setdefault(pair.place.text, pair.place) is pair.place
        ]
        first = min(pairs, key=lambda pair: pair.rank)
        if first.rule.fallback or all(pair.rank == first.rank for pair in pairs):
            return [pair for pair in pairs if pair.rank == first.rank]
        owners: dict[Node, int] = {}
        kept = [
            pair
            for pair in pairs
            if not pair.rule.fallback
            and owners.setdefault(pair.place.first, pair.rank) == pair.rank
        ]
        return sorted(kept, key=lambda pair: pair.position(self.scan))


def _without_holders(items: list[Pair]) -> list[Pair]:
    """An `li` that holds a list of further items would give their text twice."""
    parents = (each.place.element.parent for each in items if each.place.element.tag == "li")
    holders = {parent.closest("li") for parent in parents if isinstance(parent, Element)}
    return [
        each for each in items if each.place.element not in holders or each.place.reading != TEXT
    ]
