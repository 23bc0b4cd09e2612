"""Select, on tables of any depth.

The result is as if the inner tables that the condition names were unnested, the failing rows
dropped, and the rest nested again. Unnesting would multiply tables that lie side by side, so each
row is reduced to the set of tests that it passes, as bits, and only distinct sets are combined.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any, NamedTuple

from desdl_scrapy.errors import InputError
from desdl_scrapy.tables.columns import find_columns
from desdl_scrapy.tables.query.comparing import comparer
from desdl_scrapy.tables.query.conditions import (
    And,
    Comparison,
    Condition,
    Exists,
    Not,
    Or,
    OtherColumn,
    Test,
    tests_in,
)
from desdl_scrapy.tables.scheme import (
    ColumnPath,
    Object,
    Table,
    columns_of,
    is_blank,
    is_inner_table,
)

# A row, after the rows that hold it.
_Lineage = tuple[Object, ...]
_Check = Callable[[_Lineage], bool]


@dataclass
class _Level:
    """The checks on one table's rows, each with its test's bit, and the levels beneath."""

    checks: list[tuple[int, _Check]] = field(default_factory=list)
    inner: dict[str, "_Level"] = field(default_factory=dict)

    def at(self, table: ColumnPath) -> "_Level":
        return self.inner.setdefault(table[0], _Level()).at(table[1:]) if table else self


class _Tested(NamedTuple):
    row: Object
    passed: int
    inner: dict[str, list["_Tested"]]
    # What is passed by the row together with each choice of one row from each inner table.
    outcomes: set[int]


class RowSelection:
    def __init__(self, condition: Condition, scheme: Table) -> None:
        bits = {test: 1 << place for place, test in enumerate(dict.fromkeys(tests_in(condition)))}
        self.holds = lru_cache(maxsize=4096)(partial(_holds, condition, bits))
        self.top = _Level()
        for test, bit in bits.items():
            for table, check in _checks(test, scheme):
                self.top.at(table).checks.append((bit, check))

    def __call__(self, objects: Iterable[Object]) -> Iterator[Object]:
        return self.passing((_test((each,), self.top) for each in objects), {0})

    def passing(self, rows: Iterable[_Tested], outside: set[int]) -> Iterator[Object]:
        """`outside` has the outcomes of the rest of the object."""
        for tested in rows:
            if any(map(self.holds, _combined(outside, tested.outcomes))):
                yield self.pruned(tested, outside) if tested.inner else tested.row

    def pruned(self, tested: _Tested, outside: set[int]) -> Object:
        row = dict(tested.row)
        for name, rows in tested.inner.items():
            around = _combined(outside, {tested.passed})
            for other, beside in tested.inner.items():
                if other != name:
                    around = _combined(around, _outcomes(beside))
            row[name] = list(self.passing(rows, around))
        return row


def _test(lineage: _Lineage, level: _Level) -> _Tested:
    row, passed = lineage[-1], 0
    for bit, check in level.checks:
        if check(lineage):
            passed |= bit
    inner, outcomes = {}, {passed}
    for name, beneath in level.inner.items():
        if is_inner_table(row.get(name)):
            inner[name] = [_test((*lineage, each), beneath) for each in row[name]]
            outcomes = _combined(outcomes, _outcomes(inner[name]))
    return _Tested(row, passed, inner, outcomes)


def _outcomes(rows: list[_Tested]) -> set[int]:
    return {outcome for row in rows for outcome in row.outcomes}


def _combined(these: set[int], those: set[int]) -> set[int]:
    return {this | that for this in these for that in those}


def _holds(condition: Condition, bits: dict[Test, int], passed: int) -> bool:
    match condition:
        case Not(inner):
            return not _holds(inner, bits, passed)
        case And(parts):
            return all(_holds(part, bits, passed) for part in parts)
        case Or(parts):
            return any(_holds(part, bits, passed) for part in parts)
        case _:
            return bool(bits[condition] & passed)


def _checks(test: Test, scheme: Table) -> list[tuple[ColumnPath, _Check]]:
    """A check for each column that the test names, with the table whose rows it applies to."""
    match test:
        case Exists(name):
            return [(path[:-1], partial(_is_filled, path)) for path in find_columns(name, scheme)]
        case Comparison(name, symbol, OtherColumn(other)):
            return _checks_between(name, symbol, other, scheme)
        case Comparison(name, symbol, operand):
            passes = comparer(symbol, operand)
            paths = _value_columns(name, scheme)
            return [(path[:-1], partial(_any_passes, path, passes)) for path in paths]


def _checks_between(
    name: str, symbol: str, other: str, scheme: Table
) -> list[tuple[ColumnPath, _Check]]:
    lefts = _value_columns(name, scheme)
    try:
        rights = _value_columns(other, scheme)
    except InputError as error:
        error.cure = f"write text in quotes, as '{other}', or a number plainly, as 1299.50"
        raise
    checks: list[tuple[ColumnPath, _Check]] = []
    for left in lefts:
        for right in rights:
            outer, inner = sorted((left[:-1], right[:-1]), key=len)
            if inner[: len(outer)] == outer:
                checks.append((inner, partial(_any_pair_passes, left, symbol, right)))
    if not checks:
        cause = f"{name} and {other} are in tables that lie side by side"
        raise InputError(cause, cure="unnest one of those tables first")
    return checks


def _value_columns(name: str, scheme: Table) -> list[ColumnPath]:
    paths = find_columns(name, scheme)
    columns = [column for path, column in columns_of(scheme) if path in paths]
    if columns and all(isinstance(column, Table) for column in columns):
        cure = f"compare one of its columns, or write exists({name})"
        raise InputError(f"{name} is an inner table, not a value", cure=cure)
    return paths


def _is_filled(path: ColumnPath, lineage: _Lineage) -> bool:
    return not is_blank(lineage[-1].get(path[-1]))


def _any_passes(path: ColumnPath, passes: Callable[[Any], bool], lineage: _Lineage) -> bool:
    return any(map(passes, _atoms(path, lineage)))


def _any_pair_passes(left: ColumnPath, symbol: str, right: ColumnPath, lineage: _Lineage) -> bool:
    return any(
        _any_passes(left, comparer(symbol, each), lineage) for each in _atoms(right, lineage)
    )


def _atoms(path: ColumnPath, lineage: _Lineage) -> list[Any]:
    cell = lineage[len(path) - 1].get(path[-1])
    items = cell if isinstance(cell, list) else (cell,)
    return [item for item in items if item is not None and not isinstance(item, (dict, list))]
