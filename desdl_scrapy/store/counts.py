"""What a run counts. The counts of pages and of workers simply add up."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Self


@dataclass
class Counts:
    """The fields' names are stored, and appear in Scrapy's stats, so they never change."""

    invoked: int = 0
    done: int = 0  # invocations
    pages: int = 0  # that a service has read
    unchanged: int = 0  # of those, the ones that were carried over
    failed: int = 0
    gone: int = 0
    skipped: int = 0  # as repeats
    dropped: int = 0  # records, by a pipeline
    kept: int = 0  # records and invocations for which a user's code raised Keep
    banners: int = 0  # records that lack their KEY and most other columns
    forbidden: int = 0  # by robots.txt
    cut: int = 0  # pages whose links were past DEPTH_LIMIT
    unconverted: int = 0  # values
    held: int = 0  # pages that now wait for an examination
    examined: int = 0
    repaired: int = 0
    reviews: int = 0
    deaths: int = 0  # of workers
    records: Counter[str] = field(default_factory=Counter)  # by table
    keyless: Counter[str] = field(default_factory=Counter)  # records, by the KEY that they lack
    matched: Counter[str] = field(default_factory=Counter)  # by the step's number in the script
    missed: Counter[str] = field(default_factory=Counter)
    reread: Counter[str] = field(default_factory=Counter)  # held pages, by pattern version
    renamed: Counter[str] = field(default_factory=Counter)  # by JSON of the table and two names
    unmended: Counter[str] = field(default_factory=Counter)  # by the reason
    testimony: Counter[str] = field(default_factory=Counter)  # rows, as `runs/testimony.py` has it
    unread: Counter[str] = field(default_factory=Counter)  # unconverted values, by the reason
    archived: Counter[str] = field(default_factory=Counter)  # responses, by DESDL_ARCHIVE
    examples: dict[str, str] = field(default_factory=dict)  # one for each of those reasons

    def add(self, other: "Counts") -> None:
        own = vars(self)
        for name, count in vars(other).items():
            if not count:
                continue
            if name == "examples":
                self.examples = count | self.examples
            elif isinstance(count, Counter):
                own[name].update(count)
            else:
                own[name] += count

    def flat(self) -> Iterator[tuple[str, int]]:
        """As `pages` and `records/shop`."""
        for name, count in vars(self).items():
            if isinstance(count, int):
                yield name, count
            elif isinstance(count, Counter):
                yield from ((f"{name}/{subject}", each) for subject, each in count.items())

    def to_json(self) -> dict[str, Any]:
        return dict(self.flat()) | {"examples": self.examples}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        counts = cls()
        own = vars(counts)
        for key, count in stored.items():
            name, is_by_subject, subject = key.partition("/")
            if name in own and is_by_subject:
                own[name][subject] = count
            elif name in own:
                own[name] = count
        return counts
