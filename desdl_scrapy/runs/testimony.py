"""Keeps what patterns' witnesses say in a run's counts, and compares two runs by it."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator

from desdl_scrapy.health.findings import Finding
from desdl_scrapy.health.witnesses import disputed_columns
from desdl_scrapy.store.counts import Counts
from desdl_scrapy.wrapper.voting import Testimony


def count_testimony(counts: Counts, table: str, version: int, heard: Counter[Testimony]) -> None:
    """Witnesses are numbered within a version of a pattern, so the version is part of the key."""
    for (column, witness, verdict), rows in heard.items():
        counts.testimony[json.dumps([table, version, column, witness, verdict])] += rows


def find_disputes(now: Counts, before: Counts) -> Iterator[Finding]:
    former = _by_pattern(before)
    for (table, version), heard in _by_pattern(now).items():
        for column in disputed_columns(heard, former[table, version]):
            problem = "the places where the pages say it used to agree, and now differ"
            yield Finding(table, column, problem)


def _by_pattern(counts: Counts) -> dict[tuple[str, int], Counter[Testimony]]:
    patterns: dict[tuple[str, int], Counter[Testimony]] = defaultdict(Counter)
    for key, rows in counts.testimony.items():
        table, version, *testimony = json.loads(key)
        patterns[table, version][Testimony(*testimony)] = rows
    return patterns
