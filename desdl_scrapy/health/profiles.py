"""What a run's health is told by: records per page, and each column's fill rate and shape.

A profile is plain counts under flat names, so the profiles of pages and of workers simply add up.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import chain

from desdl_scrapy.health.shapes import rows_of, shape_of
from desdl_scrapy.tables.scheme import Object, is_blank

_SEPARATOR = "\x1f"
_MAX_SAMPLES = 200


def count_name(*parts: str) -> str:
    return _SEPARATOR.join(("health", *parts))


class Profiler:
    """Counts pages. It adds one sample address for each kind of thing that may prove a fault."""

    def __init__(self) -> None:
        self._sampled: set[tuple[str, ...]] = set()

    def count_page(self, counts: Counter[str], service: str, url: str, *, is_empty: bool) -> None:
        counts[count_name("pages", service)] += 1
        if is_empty:
            self.count_empty(counts, service, url)
        else:
            self._sample(counts, url, "page", service)

    def count_empty(self, counts: Counter[str], service: str, url: str) -> None:
        counts[count_name("empty", service)] += 1
        self._sample(counts, url, "empty", service)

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
        self.pages: Counter[str] = Counter()  # by service
        self.empty: Counter[str] = Counter()  # those of them with neither records nor links
        self._samples: dict[tuple[str, ...], str] = {}
        for name, count in counts.items():
            match name.split(_SEPARATOR)[1:]:
                case ["pages", service]:
                    self.pages[service] = count
                case ["empty", service]:
                    self.empty[service] = count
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
        for (service, _), source in self.sources.items():
            source.pages = self.pages[service]

    def source(self, service: str, table: str) -> Source:
        return self.sources.get((service, table)) or Source(self.pages[service])

    def covers(self, other: "Profile") -> bool:
        """Whether it has at least half of the other's records, from each source."""
        sources = other.sources.items()
        return all(2 * self.source(*key).rows[""] >= each.rows[""] for key, each in sources)

    def sample(self, *subject: str) -> str | None:
        """The address of such a page, or else of one on which the crawl came to nothing."""
        empty = (url for kind, url in self._samples.items() if kind[0] == "empty")
        return self._samples.get(subject) or next(chain(empty, self._samples.values()), None)

    def sample_without(self, service: str, table: str, column: str) -> str | None:
        for subject, url in self._samples.items():
            if subject[:3] == ("has", service, table) and column not in subject[3:]:
                return url
        return self.sample("page", service)
