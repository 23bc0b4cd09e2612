"""The source repository: what its columns are like, and which objects the pages may show."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice

from desdl_scrapy.errors import InputError
from desdl_scrapy.tables.inference import infer_scheme
from desdl_scrapy.tables.scheme import MAX_DEPTH, Object, Table, columns_of, is_inner_table
from desdl_scrapy.wrapper.bootstrap.indexed_pages import IndexedPage
from desdl_scrapy.wrapper.bootstrap.records import KnownRow, KnownValue, atoms_of, text_of, url_of
from desdl_scrapy.wrapper.bootstrap.shortlist import Shortlists
from desdl_scrapy.wrapper.bootstrap.words import number_key, words_of
from desdl_scrapy.wrapper.declarations import declared_type

PROFILED = 5000  # the first objects, which tell what is common in a column

_WORDS_COMPARED = 30  # of one value, for the shortlist
_ROWS_SOUGHT = 200  # of one inner table


@dataclass
class ColumnProfile:
    """What one column holds, in a sample of the source."""

    name: str
    counts: Counter[str] = field(default_factory=Counter)
    word_counts: Counter[str] = field(default_factory=Counter)
    numbers: int = 0  # the values that are JSON numbers
    has_currency: bool = False

    @cached_property
    def size(self) -> int:
        return self.counts.total()

    @property
    def is_numeric(self) -> bool:
        """A stray "n/a" does not make a column text."""
        return self.numbers >= 0.8 * self.size

    def has_number(self, number: str | float) -> bool:
        return not isinstance(number, str) and number_key(number) in self.counts

    def word_weight(self, word: str) -> float:
        """Units and words such as "camera" are in most values, and say little about any."""
        common = max(self.word_counts[word] - 1, 0) / self.size
        return (1.3 if word[0].isdecimal() else 1.0) / (1 + 3 * math.sqrt(common))

    def weight(self, value: KnownValue) -> float:
        """From 0 to 1: how surely the value, when it is seen, means its own object."""
        substance = min(sum(map(_substance, value.text[:10])), 1)
        return substance / math.sqrt(max(self.counts[value.text], 1))


def _substance(character: str) -> float:
    """A digit says more than a letter, and an ideograph more again."""
    return 0.2 if character.isdecimal() else 0.3 if character > "\u2e80" else 0.1


class KnownObjects:
    """Reads the objects once, and keeps only a sample and each page's `candidates`.

    `names` gives the last name of each dotted path, since a name may itself hold a dot.
    """

    def __init__(
        self,
        objects: Iterable[Object],
        indexed_pages: Sequence[IndexedPage],
        scheme: Table | None,
        types: Mapping[str, str],
    ) -> None:
        self.types = types
        self.names: dict[str, str] = {}
        self.profiles: dict[str, ColumnProfile] = {}
        self.size = self.profiled = 0
        self._wanted = scheme and {".".join(path) for path, _ in columns_of(scheme)}
        objects = iter(objects)
        sample = list(islice(objects, PROFILED))
        self._profile(sample)
        if not self.profiles:
            raise InputError("the source has no values to look for", cure="give one with objects")
        shortlists = self._shortlists(chain(sample, objects), indexed_pages)
        kept = {number: obj for shortlist in shortlists for number, obj in shortlist.items()}
        late = [obj for number, obj in kept.items() if number >= PROFILED]
        self._profile(late)
        self.scheme = scheme or infer_scheme([*sample, *late])
        self.is_harvest = any(map(url_of, sample))
        records = {number: self._record(obj, "") for number, obj in kept.items()}
        self.candidates = {
            indexed: [records[number] for number in shortlist]
            for indexed, shortlist in zip(indexed_pages, shortlists, strict=True)
        }

    def type_of(self, column: str) -> str:
        return declared_type(self.types, column, self.names[column])

    def _profile(self, objects: Sequence[Object]) -> None:
        self.profiled += len(objects)
        for obj in objects:
            for column, name, row in self._cells(obj, ""):
                for atom in atoms_of(row[name]):
                    if (profile := self.profiles.get(column)) is None:
                        profile = self.profiles[column] = ColumnProfile(name)
                    profile.counts[text := text_of(atom)] += 1
                    profile.word_counts.update(set(words_of(text)))
                    profile.numbers += not isinstance(atom, str | bool)
                    currencies = row.get("_currency")
                    profile.has_currency |= isinstance(currencies, dict) and name in currencies

    def _cells(self, row: Object, above: str, depth: int = 0) -> Iterator[tuple[str, str, Object]]:
        """The path, name and row of each cell that is not a table, at any depth."""
        for name, column in self._sought(row, above):
            if not is_inner_table(row[name]):
                yield column, name, row
            elif depth < MAX_DEPTH:
                for inner in row[name][:_ROWS_SOUGHT]:
                    yield from self._cells(inner, f"{column}.", depth + 1)

    def _sought(self, row: Object, above: str) -> Iterator[tuple[str, str]]:
        for name in row:
            column = above + name
            if not name.startswith("_") and (not self._wanted or column in self._wanted):
                self.names[column] = name
                yield name, column

    def _shortlists(
        self, objects: Iterable[Object], indexed_pages: Sequence[IndexedPage]
    ) -> list[dict[int, Object]]:
        counts = sum((profile.word_counts for profile in self.profiles.values()), Counter[str]())
        shortlists = Shortlists(indexed_pages, counts)
        for number, obj in enumerate(objects):
            words = (
                word
                for _, name, row in self._cells(obj, "")
                for atom in atoms_of(row[name])
                for word in words_of(text_of(atom))[:_WORDS_COMPARED]
            )
            shortlists.offer(number, obj, dict.fromkeys(words))
            self.size += 1
        return shortlists.by_page()

    def _record(self, row: Object, above: str, depth: int = 0) -> KnownRow:
        record = KnownRow(url=url_of(row))
        for name, column in self._sought(row, above):
            cell = row[name]
            if is_inner_table(cell):
                rows = cell[:_ROWS_SOUGHT] if depth < MAX_DEPTH else []
                record.inner[column] = [self._record(r, f"{column}.", depth + 1) for r in rows]
            elif atoms := atoms_of(cell):
                type = self.type_of(column) or (
                    "number" if self.profiles[column].is_numeric else ""
                )
                record.cells[column] = [KnownValue(column, text_of(atom), type) for atom in atoms]
                if isinstance(cell, list):
                    record.lists.add(column)
        return record
