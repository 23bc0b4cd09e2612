"""A run's health: records per page, and each column's fill rate and shape, against a good run.

A profile is plain counts under flat names, so the profiles of pages and of workers simply add up.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from desdl_scrapy.tables.scheme import Object, is_blank
from desdl_scrapy.wrapper.shapes import rows_of, shape_of

_SEPARATOR = "\x1f"
_MAX_SAMPLES = 200

# A difference counts when it is large, and also too large for chance.
COLLAPSE = 1 / 3  # of the records that there were
FILL_DROP = 0.35
EMPTY_PAGES_RISE = 0.4
SHAPE_CHANGE = 0.6
BROKEN_PAGES = 0.2
USUAL_FILL = 0.5  # a rarer column, such as a sale price, may come and go
STANDARD_ERRORS = 3.0
FEWEST_RECORDS = 10
FEWEST_PAGES = 3


def count_name(*parts: str) -> str:
    return _SEPARATOR.join(("health", *parts))


class Profiler:
    """Counts pages. It adds one sample address for each kind of thing that may prove a fault."""

    def __init__(self) -> None:
        self._sampled: set[tuple[str, ...]] = set()

    def count_page(self, counts: Counter[str], service: str, url: str, *, is_empty: bool) -> None:
        counts[count_name("pages", service)] += 1
        self._sample(counts, url, "empty" if is_empty else "page", service)

    def count_records(
        self, counts: Counter[str], service: str, table: str, url: str, records: list[Object]
    ) -> None:
        own: Counter[tuple[str, str]] = Counter()
        for record in records:
            for inner, row in rows_of(record):
                own["", inner] += 1
                for name, cell in row.items():
                    if not (name[:1] == "_" or is_blank(cell)):
                        first = cell[0] if isinstance(cell, list) else cell
                        own[shape_of(first), inner + name] += 1
        counts[count_name("giving", service, table)] += 1
        for (shape, column), count in own.items():
            counts[count_name("cells", service, table, column, shape)] += count
            self._sample(counts, url, "shape", service, table, column, shape)
        # A page that lacks a column shows it by the columns that it has.
        if len(self._sampled) < _MAX_SAMPLES:
            self._sample(counts, url, "has", service, table, *sorted({each for _, each in own}))

    def count_broken(
        self, counts: Counter[str], service: str, table: str, url: str, columns: str
    ) -> None:
        """A page that still shows known values of these columns, which its pattern missed."""
        counts[count_name("broken", service, table, columns)] += 1
        self._sample(counts, url, "broken", service, table, columns)

    def _sample(self, counts: Counter[str], url: str, *subject: str) -> None:
        if subject not in self._sampled:
            self._sampled.add(subject)
            counts[count_name("sample", url, *subject)] = 1


@dataclass
class Source:
    """What one service put into one table."""

    pages: int = 0
    giving: int = 0  # pages with a record
    broken: Counter[str] = field(default_factory=Counter)  # pages, by the columns at fault
    rows: Counter[str] = field(default_factory=Counter)  # by inner table; "" is the top
    shapes: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    def rows_for(self, column: str) -> int:
        tables = (table for table in self.rows if column.startswith(table))
        return self.rows[max(tables, key=len, default="")]

    def fill(self, column: str) -> float:
        return self.shapes[column].total() / (self.rows_for(column) or 1)

    def shape(self, column: str) -> str | None:
        return next((shape for shape, _ in self.shapes[column].most_common(1)), None)


class Profile:
    def __init__(self, counts: Mapping[str, int]) -> None:
        self.sources: dict[tuple[str, str], Source] = defaultdict(Source)
        self.unmended: dict[str, str] = {}  # why a repair failed, by table
        self._pages: Counter[str] = Counter()
        self._samples: dict[tuple[str, ...], str] = {}
        for name, count in counts.items():
            match name.split(_SEPARATOR)[1:]:
                case ["pages", service]:
                    self._pages[service] = count
                case ["giving", service, table]:
                    self.sources[service, table].giving = count
                case ["cells", service, table, inner, ""]:
                    self.sources[service, table].rows[inner] = count
                case ["cells", service, table, column, shape]:
                    self.sources[service, table].shapes[column][shape] = count
                case ["broken", service, table, columns]:
                    self.sources[service, table].broken[columns] = count
                case ["unmended", table, cause]:
                    self.unmended[table] = cause
                case ["sample", url, *subject]:
                    self._samples.setdefault(tuple(subject), url)

    def source(self, service: str, table: str) -> Source:
        source = self.sources.get((service, table), Source())
        source.pages = self._pages[service]
        return source

    def sample(self, *subject: str) -> str | None:
        """The address of such a page, or else of one on which the crawl came to nothing."""
        empty = (url for kind, url in self._samples.items() if kind[0] == "empty")
        return self._samples.get(subject) or next(empty, None) or self._any_page()

    def sample_without(self, service: str, table: str, column: str) -> str | None:
        for subject, url in self._samples.items():
            if subject[:3] == ("has", service, table) and column not in subject[3:]:
                return url
        return self.sample("page", service)

    def _any_page(self) -> str | None:
        return next(iter(self._samples.values()), None)


@dataclass(frozen=True)
class Finding:
    """One column's health or, with no column, that of a table's number of records."""

    table: str
    column: str | None
    problem: str | None
    sample_url: str | None = None
    fill: float | None = None
    fill_before: float | None = None
    shape: str | None = None
    shape_before: str | None = None


def compare(now: Profile, before: Profile, *, is_whole: bool) -> Iterator[Finding]:
    """`is_whole`: every page was read or is gone, so its totals should be much the same."""
    for service, table in [*before.sources, *(now.sources.keys() - before.sources.keys())]:
        new, old = now.source(service, table), before.source(service, table)
        if problem := _records_problem(new, old, is_whole):
            columns = ", ".join(name for name, shapes in old.shapes.items() if shapes)
            yield Finding(table, None, f"{problem}, for {columns}", now.sample("empty", service))
        if new.broken and new.broken.total() >= BROKEN_PAGES * new.pages:
            [(columns, _)] = new.broken.most_common(1)
            problem = f"the pattern misreads {columns} on {new.broken.total():,} pages"
            if cause := now.unmended.get(table):
                problem += f", and was not mended ({cause})"
            yield Finding(table, None, problem, now.sample("broken", service, table, columns))
        for column in [*old.shapes | new.shapes] if new.rows else ():
            url = None
            if problem := _fill_problem(new, old, column):
                url = now.sample_without(service, table, column)
            elif problem := _shape_problem(new, old, column):
                url = now.sample("shape", service, table, column, new.shape(column) or "")
            fills = round(new.fill(column), 3), round(old.fill(column), 3) if old.rows else None
            yield Finding(table, column, problem, url, *fills, new.shape(column), old.shape(column))


def _records_problem(new: Source, old: Source, is_whole: bool) -> str | None:
    found, had = new.rows[""], old.rows[""]
    if is_whole and had and (not found or (had >= FEWEST_RECORDS and found < had * COLLAPSE)):
        return f"{found:,} records where there were {had:,}"
    if not old.pages or new.pages < FEWEST_PAGES:
        return None
    if had >= FEWEST_RECORDS and found / new.pages < had / old.pages * COLLAPSE:
        return f"{found / new.pages:.1f} records a page, where there were {had / old.pages:.1f}"
    giving = new.giving / new.pages, old.giving / old.pages
    if giving[1] - giving[0] >= EMPTY_PAGES_RISE and new.pages - new.giving >= FEWEST_PAGES:
        return f"{giving[0]:.0%} of the pages gave records, where {giving[1]:.0%} did"
    return None


def _fill_problem(new: Source, old: Source, column: str) -> str | None:
    fill, before = new.fill(column), old.fill(column)
    rows = new.rows_for(column), old.rows_for(column)
    # Even one page tells, when a column that was always there is now never there.
    has_vanished = before == 1 and fill == 0 and rows[0] >= min(rows[1], FEWEST_PAGES)
    has_dropped = before - fill >= FILL_DROP and _is_beyond_chance((fill, before), rows)
    if before >= USUAL_FILL and (has_vanished or has_dropped):
        return f"filled in {fill:.0%} of the records, where it was in {before:.0%}"
    return None


def _shape_problem(new: Source, old: Source, column: str) -> str | None:
    now, before = new.shapes[column], old.shapes[column]
    if min(now.total(), before.total()) < FEWEST_PAGES:
        return None
    kept = sum(min(now[each] / now.total(), before[each] / before.total()) for each in before)
    if kept == 0 or (1 - kept >= SHAPE_CHANGE and now.total() >= FEWEST_RECORDS):
        return f"its values look like {new.shape(column)}, where they were {old.shape(column)}"
    return None


def _is_beyond_chance(shares: tuple[float, float], sizes: Iterable[int]) -> bool:
    """The two-proportion z-test."""
    one, other = (max(size, 1) for size in sizes)
    pooled = (shares[0] * one + shares[1] * other) / (one + other)
    error = math.sqrt(max(pooled * (1 - pooled), 0) * (1 / one + 1 / other))
    return abs(shares[0] - shares[1]) > STANDARD_ERRORS * error
