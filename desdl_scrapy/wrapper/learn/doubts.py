"""Finds the unlabelled values that the learner is least sure of, to ask for them as examples."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from enum import IntEnum
from itertools import zip_longest
from typing import NamedTuple

from desdl_scrapy.page.page import Page
from desdl_scrapy.wrapper.assembly import Assembly, ExtractedRow
from desdl_scrapy.wrapper.cells import Pair
from desdl_scrapy.wrapper.labels import Scan
from desdl_scrapy.wrapper.learn.shapes import is_alike
from desdl_scrapy.wrapper.messages import quoted
from desdl_scrapy.wrapper.pattern import Pattern
from desdl_scrapy.wrapper.rules import ColumnRules, Rule, TableRules, join_path
from desdl_scrapy.wrapper.voting import agree


class Cause(IntEnum):
    """Why a value is in doubt, from the gravest."""

    WITNESSES = 0
    RIVALS = 1
    SHAPE = 2
    STAND_IN = 3


class Doubt(NamedTuple):
    cause: Cause
    column: str
    where: str
    value: str | None
    other: str | None = None
    page: Page | None = None
    row: int = 0  # among the page's, from 0

    def advice(self, *, is_first: bool) -> str:
        value, other = quoted(self.value), quoted(self.other)
        finding = {
            Cause.WITNESSES: f"for {self.where} the pattern gives {value}, and a witness {other}",
            Cause.RIVALS: f"two rules fit the examples, and for {self.where} the chosen one gives "
            f"{value} and the other {other}",
            Cause.SHAPE: f"for {self.where} the pattern gives {value}, unlike any example",
            Cause.STAND_IN: f"for {self.where} the rules find nothing, and a witness gives {value}",
        }[self.cause]
        return f"{self.column}: {finding}; add it as {'the next' if is_first else 'an'} example"


class ReadPage(NamedTuple):
    name: str
    page: Page
    rows: Sequence[ExtractedRow]


def find_doubts(
    pattern: Pattern,
    pages: Sequence[ReadPage],
    rivals: Mapping[str, Sequence[Rule]],
    examples: Mapping[str, Sequence[str]],
) -> list[Doubt]:
    """The gravest doubt about each column, the gravest first. `examples` are values by column."""
    doubts: dict[str, Doubt] = {}
    for read in pages:
        scan = Scan(read.page)
        ours = [_by_column(row) for row in read.rows]
        for path, column in pattern.table.walk():
            if isinstance(column, ColumnRules) and (path not in doubts or doubts[path].cause):
                voters = [(Cause.WITNESSES, each) for each in column.witnesses if each.votes]
                others = [*voters, *((Cause.RIVALS, each) for each in rivals.get(path, ()))]
                found = [
                    *_unusual(path, ours, examples.get(path, ())),
                    *(
                        each
                        for cause, rule in others
                        for each in _disputed(pattern, scan, path, ours, cause, rule)
                    ),
                ]
                for number, doubt in found:
                    where = (
                        read.name
                        if pattern.table.rows == "page"
                        else f"record {number} of {read.name}"
                    )
                    if path not in doubts or doubt.cause < doubts[path].cause:
                        doubts[path] = doubt._replace(where=where, page=read.page, row=number - 1)
    return sorted(doubts.values(), key=lambda doubt: doubt.cause)


_Cells = dict[str, list[Pair]]


def _by_column(row: ExtractedRow) -> _Cells:
    cells = defaultdict(list)
    for path, pair in row.pairs():
        cells[path].append(pair)
    return dict(cells)


def _unusual(
    path: str, rows: Sequence[_Cells], examples: Sequence[str]
) -> Iterator[tuple[int, Doubt]]:
    for number, cells in enumerate(rows, 1):
        for pair in cells.get(path, ()):
            if examples and not is_alike(pair.value, examples):
                yield number, Doubt(Cause.SHAPE, path, "", pair.value)
            elif pair.is_witness:
                yield number, Doubt(Cause.STAND_IN, path, "", pair.value)


def _disputed(
    pattern: Pattern, scan: Scan, path: str, rows: Sequence[_Cells], cause: Cause, rule: Rule
) -> Iterator[tuple[int, Doubt]]:
    """The rows for which another rule, in the place of the column's first, gives other values."""
    known = {pair.place.first: pair.value for cells in rows for pair in cells.get(path, ())}
    if {place.first: value for value, _, place in rule.find(scan)} == known:
        return
    table = _with_rule(pattern.table, "", path, rule)
    others = Assembly(scan).objects(table, pattern.scheme)
    for number, sides in enumerate(zip_longest(rows, map(_by_column, others)), 1):
        ours, theirs = ([pair.value for pair in (cells or {}).get(path, ())] for cells in sides)
        if theirs and not agree(ours, theirs):
            value, other = next(each for each in zip_longest(ours, theirs) if each[0] != each[1])
            if other is not None:
                yield number, Doubt(cause, path, "", value, other)


def _with_rule(table: TableRules, above: str, path: str, rule: Rule) -> TableRules:
    columns: list[ColumnRules | TableRules] = []
    for each in table.columns:
        if isinstance(each, TableRules):
            columns.append(_with_rule(each, join_path(above, each.name), path, rule))
        elif join_path(above, each.name) == path:
            columns.append(replace(each, rules=(rule, *each.rules[1:]), witnesses=()))
        else:
            columns.append(replace(each, witnesses=()))
    return replace(table, columns=tuple(columns))
