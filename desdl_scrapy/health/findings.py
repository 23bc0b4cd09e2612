"""Whether a run is sound, judged by what each of its tables would become."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from desdl_scrapy.health.facts import currencies_of, stand_in_column
from desdl_scrapy.health.fit import Memory
from desdl_scrapy.health.shapes import cells_of, rows_of, shape_of
from desdl_scrapy.tables.scheme import Object, is_blank

# A difference counts when it is large, and also too large for chance.
FILL_DROP = 0.35
SHAPE_CHANGE = 0.6
SCALE_CHANGE = 10.0
USUAL_FILL = 0.5  # a rarer column, such as a sale price, may come and go
STANDARD_ERRORS = 3.0
FEWEST_OBJECTS = 10
FEWEST_VALUES = 3


@dataclass(frozen=True)
class Finding:
    """One column's health or, with no column, that of a table's number of objects."""

    table: str
    column: str | None
    problem: str | None
    sample_url: str | None = None
    fill: float | None = None
    fill_before: float | None = None
    shape: str | None = None
    shape_before: str | None = None


class TableProfile:
    """A table's size, and how a sample of its objects fills each column."""

    def __init__(self, size: int, sample: list[Object], key: Sequence[str] = ()) -> None:
        self.size = size
        self.key = key
        self.sample = sample
        self.rows: Counter[str] = Counter()  # by inner table; "" is the top
        self.shapes: dict[str, Counter[str]] = defaultdict(Counter)
        for inner, row in (each for record in sample for each in rows_of(record)):
            self.rows[inner] += 1
            for name, cell in row.items():
                if not (name[:1] == "_" or is_blank(cell)):
                    self.shapes[inner + name][
                        shape_of(cell[0] if type(cell) is list else cell)
                    ] += 1

    def rows_for(self, column: str) -> int:
        tables = (table for table in self.rows if column.startswith(table))
        return self.rows[max(tables, key=len, default="")]

    def fill(self, column: str) -> float:
        return self.shapes[column].total() / (self.rows_for(column) or 1)

    def shape(self, column: str) -> str | None:
        return next((shape for shape, _ in self.shapes[column].most_common(1)), None)

    def page_with(self, column: str, shape: str | None) -> str | None:
        """A page on which the column has this shape or, given None, is blank."""
        for each in self.sample:
            shapes = set(map(shape_of, cells_of(each).get(column, ())))
            if shape in shapes or not (shape or shapes):
                return each.get("_page")
        return None


def check_table(
    table: str, now: TableProfile, before: TableProfile, fills: Mapping[str, Sequence[float]]
) -> Iterator[Finding]:
    """`fills` has each column that is still expected, with its fill in the last several runs."""
    if 2 * now.size < before.size and before.size >= FEWEST_OBJECTS:
        yield Finding(table, None, f"{now.size:,} objects where there were {before.size:,}")
    if not now.sample:
        return
    changes = _changed_values(now, before)
    for column in dict.fromkeys([*fills, *now.shapes]):
        history, url = fills.get(column, ()), None
        if problem := _fill_problem(now, before, column, history):
            url = now.page_with(column, None)
        elif problem := _shape_problem(now, before, column):
            url = now.page_with(column, now.shape(column))
        elif column in changes:
            problem, url = changes[column]
        fill, shapes = round(now.fill(column), 3), (now.shape(column), before.shape(column))
        yield Finding(table, column, problem, url, fill, max(history, default=None), *shapes)


def _fill_problem(
    now: TableProfile, before: TableProfile, column: str, history: Sequence[float]
) -> str | None:
    """The yardstick is the best of several runs, so that a slow decay cannot lower it."""
    if min(history, default=0) < USUAL_FILL:
        return None
    fill, best = now.fill(column), max(history)
    rows = now.rows_for(column), before.rows_for(column)
    # Even one page tells, when a column that was always there is now never there.
    has_vanished = best == 1 and fill == 0 and rows[0] >= min(rows[1], FEWEST_VALUES)
    if has_vanished or (best - fill >= FILL_DROP and _is_beyond_chance((fill, best), rows)):
        return f"filled in {fill:.0%} of the objects, where it was in {best:.0%}"
    return None


def _shape_problem(now: TableProfile, before: TableProfile, column: str) -> str | None:
    new, old = now.shapes[column], before.shapes[column]
    if min(new.total(), old.total()) < FEWEST_VALUES:
        return None
    kept = sum(min(new[each] / new.total(), old[each] / old.total()) for each in old)
    if kept == 0 or (1 - kept >= SHAPE_CHANGE and new.total() >= FEWEST_OBJECTS):
        return f"its values look like {now.shape(column)}, where they were {before.shape(column)}"
    return None


def _changed_values(now: TableProfile, before: TableProfile) -> dict[str, tuple[str, str | None]]:
    """The columns in which most known objects have changed in a way that no sale explains."""
    if not before.sample:
        return {}
    displaced = Memory(before.sample).displaced_columns(now.sample).items()
    found = {column: ("it holds another column's values", url) for column, url in displaced}
    compared: Counter[str] = Counter()
    odd: dict[tuple[str, str], list[str | None]] = defaultdict(list)
    for new, former in _pairs(now, before):
        cells, currencies = cells_of(new), (currencies_of(new), currencies_of(former))
        for column, old in cells_of(former).items():
            if figures := _figures(cells.get(column, set()), old):
                compared[column] += 1
                if problem := _oddity(figures, *(each.get(column) for each in currencies)):
                    odd[column, problem].append(new.get("_page"))
    for (column, problem), urls in odd.items():
        if len(urls) >= FEWEST_VALUES and 2 * len(urls) > compared[column]:
            found[column] = problem, urls[0]
    return found


def _pairs(now: TableProfile, before: TableProfile) -> Iterator[tuple[Object, Object]]:
    """Each object with its former self, known by the key or by the column that stands in for it."""
    key = now.key or [stand_in_column(before.sample) or ""]
    formers = {str([each.get(name) for name in key]): each for each in before.sample}
    for each in now.sample:
        identity = [each.get(name) for name in key]
        if any(identity) and (former := formers.get(str(identity))):
            yield each, former


def _figures(new: set[object], old: set[object]) -> tuple[float, float] | None:
    numbers = [[abs(v) for v in each if isinstance(v, int | float) and v] for each in (new, old)]
    return (max(numbers[0]), max(numbers[1])) if all(numbers) else None


def _oddity(figures: tuple[float, float], currency: object, former: object) -> str | None:
    if currency and former and currency != former:
        return "most of its figures have another currency"
    if max(figures) >= 0.999 * SCALE_CHANGE * min(figures):  # a tenth of 0.3 is not quite 0.03
        return "most of its figures have moved by a factor of ten or more"
    return None


def _is_beyond_chance(shares: tuple[float, float], sizes: tuple[int, int]) -> bool:
    """The two-proportion z-test."""
    one, other = (max(size, 1) for size in sizes)
    pooled = (shares[0] * one + shares[1] * other) / (one + other)
    error = math.sqrt(max(pooled * (1 - pooled), 0) * (1 / one + 1 / other))
    return abs(shares[0] - shares[1]) > STANDARD_ERRORS * error
