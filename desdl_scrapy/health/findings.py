"""What is wrong with a run, told by setting its profile against a good run's."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from desdl_scrapy.health.profiles import Profile, Source

# A difference counts when it is large, and also too large for chance.
HALVING = 1 / 2  # of the records that there were
SHRINKAGE = 2 / 3  # the same, where pages have stopped leading anywhere
COLLAPSE = 1 / 3  # of the records that a page had
FILL_DROP = 0.35
EMPTY_PAGES_RISE = 0.4
SURE_EMPTY_PAGES_RISE = 0.15  # enough, where there are so many pages that chance is ruled out
SHAPE_CHANGE = 0.6
BROKEN_PAGES = 0.2
USUAL_FILL = 0.5  # a rarer column, such as a sale price, may come and go
STANDARD_ERRORS = 3.0
FEWEST_RECORDS = 10
FEWEST_PAGES = 3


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


def compare(
    now: Profile, before: Profile, unreached: Counter[str], *, is_cut: bool = False
) -> Iterator[Finding]:
    """`unreached` counts each table's objects behind pages that failed, which are not removed."""
    has_dried_up = any(_has_dried_up(service, now, before) for service in now.pages)
    least = 0.0 if is_cut else SHRINKAGE if has_dried_up else HALVING
    for service, table in before.sources | now.sources:
        new, old = now.source(service, table), before.source(service, table)
        if problem := _total_problem(new, old, unreached[table], least) or _pages_problem(new, old):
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


def _has_dried_up(service: str, now: Profile, before: Profile) -> bool:
    """Whether a service has its first page, or many more, that give neither records nor links."""
    if not before.pages[service]:
        return False
    rise = now.empty[service] / now.pages[service] - before.empty[service] / before.pages[service]
    # A chain of pages ends at its first bad one, so there is never more than one.
    is_new = rise > 0 and not before.empty[service]
    return is_new or (rise >= EMPTY_PAGES_RISE and now.empty[service] >= FEWEST_PAGES)


def _total_problem(new: Source, old: Source, unreached: int, least: float) -> str | None:
    found, had = new.rows[""], old.rows[""]
    if found + unreached < had * least and (not found + unreached or had >= FEWEST_RECORDS):
        return f"{found:,} records where there were {had:,}"
    return None


def _pages_problem(new: Source, old: Source) -> str | None:
    found, had = new.rows[""], old.rows[""]
    if not old.pages or new.pages < FEWEST_PAGES:
        return None
    if had >= FEWEST_RECORDS and found / new.pages < had / old.pages * COLLAPSE:
        return f"{found / new.pages:.1f} records a page, where there were {had / old.pages:.1f}"
    giving = new.giving / new.pages, old.giving / old.pages
    is_sure = _is_beyond_chance(giving, (new.pages, old.pages))
    least = SURE_EMPTY_PAGES_RISE if is_sure else EMPTY_PAGES_RISE
    if giving[1] - giving[0] >= least and new.pages - new.giving >= FEWEST_PAGES:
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
