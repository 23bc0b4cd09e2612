"""Where a pattern does not give back the examples that it was learned from."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from desdl_scrapy.tables.scheme import Object, is_inner_table
from desdl_scrapy.wrapper.examples import Example, page_name
from desdl_scrapy.wrapper.learn.marks import MarkedRow
from desdl_scrapy.wrapper.messages import clip, quoted
from desdl_scrapy.wrapper.pattern import Pattern
from desdl_scrapy.wrapper.rules import join_path


def faults_of(
    pattern: Pattern, examples: Sequence[Example], marked: Sequence[Sequence[MarkedRow]]
) -> list[str]:
    faults = []
    for number, (example, rows) in enumerate(zip(examples, marked, strict=True)):
        found = [row.plain() for row in pattern.rows(example.page)]
        differences = _row_faults([row.plain() for row in rows], found, example, "")
        faults += [f"{page_name(example, number)}: {each}" for each in differences]
    return faults


def _row_faults(given: list[Object], found: list[Object], example: Example, path: str) -> list[str]:
    """Pairs each example row with the extracted row that has most of its values."""
    faults = []
    left = list(found)
    for row in given:
        nearest = max(left, key=lambda other: _overlap(row, other), default=None)
        if nearest is None or not _overlap(row, nearest):
            faults.append(f"{path or 'the pattern'} misses {_shown(row)}")
            continue
        left.remove(nearest)
        for name in row if example.partial else row | nearest:
            faults += _cell_faults(row.get(name), nearest.get(name), example, join_path(path, name))
    if example.complete:
        faults += [f"{path or 'the pattern'} also finds {_shown(row)}" for row in left]
    return faults


def _overlap(one: Any, other: Any) -> int:
    if isinstance(one, dict) and isinstance(other, dict):
        return sum(_overlap(cell, other.get(name)) for name, cell in one.items())
    if is_inner_table(one) and is_inner_table(other):
        return max(_overlap(one[0], row) for row in other)
    is_begun = isinstance(one, list) and isinstance(other, list) and one[0] in other
    return 2 * bool(one == other) + is_begun


def _cell_faults(given: Any, found: Any, example: Example, path: str) -> list[str]:
    if is_inner_table(given) and is_inner_table(found):
        return _row_faults(given, found, example, path)
    if all(isinstance(each, list) and not is_inner_table(each) for each in (given, found)):
        missing = Counter(given) - Counter(found)
        if not missing and (not example.complete or len(given) == len(found)):
            return []
    return [] if given == found else [f"{path} gives {_shown(found)}, not {_shown(given)}"]


def _shown(cell: Any) -> str:
    if isinstance(cell, list):
        return clip(", ".join(map(_shown, cell)), 160)
    if isinstance(cell, dict):
        return f"a row with {_shown(next(iter(cell.values())))}"
    return quoted(cell)
