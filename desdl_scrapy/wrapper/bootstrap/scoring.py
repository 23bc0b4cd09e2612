"""Examines a pattern on every found row, those that it was not taught included."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from desdl_scrapy.page.page import Page
from desdl_scrapy.page.values import convert
from desdl_scrapy.wrapper.bootstrap.assembler import FoundRow
from desdl_scrapy.wrapper.declarations import declared_type
from desdl_scrapy.wrapper.pattern import Pattern

_Values = Counter[tuple[str, object]]


@dataclass
class ColumnScores:
    """For each column, the values that the pattern should give, does give, and gives rightly.

    The source has the column in the `expected` objects, and the pattern in the `filled` of those.
    """

    wanted: Counter[str] = field(default_factory=Counter)
    given: Counter[str] = field(default_factory=Counter)
    right: Counter[str] = field(default_factory=Counter)
    expected: Counter[str] = field(default_factory=Counter)
    filled: Counter[str] = field(default_factory=Counter)
    failed: list[FoundRow] = field(default_factory=list)

    def of(self, column: str) -> float:
        """The F1 score."""
        return 2 * self.right[column] / (self.wanted[column] + self.given[column] or 1)

    def fill(self, column: str) -> float:
        return self.filled[column] / self.expected[column]

    @property
    def overall(self) -> float:
        return sum(map(self.of, self.wanted)) / len(self.wanted)

    def add(self, found_row: FoundRow, wanted: _Values, given: _Values) -> None:
        asked, answered = _by_column(wanted), _by_column(given)
        record = found_row.link.record
        expected = {*record.cells, *(value.column for value in record.descendants())}
        self.expected.update(expected)
        self.filled.update(expected.intersection(answered))
        self.wanted += asked
        self.given += answered & asked if found_row.may_have_more else answered
        self.right += _by_column(wanted & given)
        if wanted - given or (given - wanted and not found_row.may_have_more):
            self.failed.append(found_row)


def score_pattern(pattern: Pattern, found_rows: Sequence[FoundRow]) -> ColumnScores:
    by_page: dict[Page, list[FoundRow]] = defaultdict(list)
    for found_row in found_rows:
        by_page[found_row.indexed.page].append(found_row)
    scores = ColumnScores()
    for page, own in by_page.items():
        rows = [
            _values(((column, pair.value) for column, pair in row.pairs()), pattern, page)
            for row in pattern.rows(page)
        ]
        rows_with: dict[object, list[_Values]] = defaultdict(list)
        for row in rows:
            for value in row:
                rows_with[value].append(row)
        for found_row in own:
            seen = ((column, match.text) for column, match in found_row.values())
            wanted = _values(seen, pattern, page)
            near = {id(row): row for value in wanted for row in rows_with[value][:20]}
            scores.add(found_row, wanted, _nearest(wanted, near.values()))
    return scores


def _nearest(wanted: _Values, rows: Iterable[_Values]) -> _Values:
    return max(rows, key=lambda row: ((row & wanted).total(), -row.total()), default=Counter())


def _values(texts: Iterable[tuple[str, str]], pattern: Pattern, page: Page) -> _Values:
    """Converted, since "$12" and "Now $12" are one price."""
    values: _Values = Counter()
    for column, text in texts:
        type = declared_type(pattern.types, column, column.rpartition(".")[2])
        converted = convert(text, type or "text", page)
        values[column, converted.value if converted else text] += 1
    return values


def _by_column(values: _Values) -> Counter[str]:
    return Counter(column for column, _ in values.elements())
