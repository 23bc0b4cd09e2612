"""The source repository: what its columns are like, and which objects the pages may show."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice
from typing import Any

from desdl_scrapy.page.tree import collapse
from desdl_scrapy.page.urls import without_fragment
from desdl_scrapy.tables.scheme import MAX_DEPTH, Object, is_inner_table
from desdl_scrapy.wrapper.bootstrap.formats import Format, format_of
from desdl_scrapy.wrapper.bootstrap.sheet import Sheet
from desdl_scrapy.wrapper.bootstrap.words import Words, number_key, words_of

PROFILED = 5000  # the objects that tell what is common in a column
SHORTLISTED = 150  # the objects that are sought on one page

_LEAST_SHARE = 0.3  # of an object's words, by weight, that a page must have
_WORDS_COMPARED = 12  # of one value
_ROWS_SOUGHT = 200  # of one inner table


@dataclass(frozen=True)
class Value:
    """`column` is a dotted path. A value that `is_typed` was converted from what its page said."""

    column: str
    text: str
    is_typed: bool = False

    @cached_property
    def words(self) -> Words:
        return words_of(self.text)

    @cached_property
    def format(self) -> tuple[Format, str] | None:
        if self.is_typed and self.text.lstrip("-").replace(".", "", 1).isdecimal():
            return "number", self.text
        return format_of(self.text)


@dataclass(eq=False)
class Record:
    """An object or an inner row. Columns are keyed by dotted path."""

    cells: dict[str, list[Value]] = field(default_factory=dict)
    lists: set[str] = field(default_factory=set)
    inner: dict[str, list["Record"]] = field(default_factory=dict)
    url: str = ""

    def descendants(self) -> Iterator[Value]:
        for rows in self.inner.values():
            for row in rows:
                yield from chain(*row.cells.values(), row.descendants())


@dataclass
class Profile:
    """What one column holds, in a sample of the source."""

    name: str
    counts: Counter[str] = field(default_factory=Counter)
    word_counts: Counter[str] = field(default_factory=Counter)
    is_numeric: bool = False

    @cached_property
    def size(self) -> int:
        return self.counts.total()

    def word_weight(self, word: str) -> float:
        """Units and words such as "camera" are in most values, and say little about any."""
        common = max(self.word_counts[word] - 1, 0) / self.size
        return (1.3 if word[0].isdecimal() else 1.0) / (1 + 3 * math.sqrt(common))

    def weight(self, value: Value) -> float:
        """From 0 to 1: how surely the value, when it is seen, means its own object."""
        length = sum(
            0.2 if each.isdecimal() else 0.1 + 0.2 * (each > "\u2e80") for each in value.text[:12]
        )
        return min(length, 1) / math.sqrt(max(self.counts[value.text], 1))


class Source:
    """Reads the objects once, and keeps only a sample and each page's likeliest."""

    def __init__(
        self, objects: Iterable[Object], sheets: Sequence[Sheet], types: Mapping[str, str]
    ) -> None:
        self.types = {name.casefold(): type for name, type in types.items()}
        self.names: dict[str, str] = {}
        self.profiles: dict[str, Profile] = {}
        self.size = 0
        objects = iter(objects)
        self.sample = list(islice(objects, PROFILED))
        self._profile(self.sample)
        shortlists = self._shortlists(chain(self.sample, objects), sheets)
        kept = {number: obj for shortlist in shortlists for number, obj in shortlist}
        late = [obj for number, obj in kept.items() if number >= PROFILED]
        self.sample += late
        self._profile(late)
        records = {number: self._record(obj, "") for number, obj in kept.items()}
        self.candidates = {
            sheet: [records[number] for number, _ in shortlist]
            for sheet, shortlist in zip(sheets, shortlists, strict=True)
        }

    def type_of(self, column: str) -> str:
        """The declared type, which may name the column bare or by its path."""
        bare = self.names.get(column, column)
        return self.types.get(column.casefold()) or self.types.get(bare.casefold(), "")

    def _profile(self, objects: Iterable[Object]) -> None:
        for obj in objects:
            for column, atom in self._atoms(obj, ""):
                if column not in self.profiles:
                    self.profiles[column] = Profile(self.names[column])
                profile = self.profiles[column]
                profile.counts[text := _text(atom)] += 1
                profile.word_counts.update(set(words_of(text)))
                profile.is_numeric |= not isinstance(atom, str | bool)

    def _atoms(self, obj: Object, above: str, depth: int = 0) -> Iterator[tuple[str, Any]]:
        for name, cell in obj.items():
            if name.startswith("_"):
                continue
            if not is_inner_table(cell):
                for atom in _filled(cell):
                    self.names[above + name] = name
                    yield above + name, atom
            elif depth < MAX_DEPTH:
                self.names[above + name] = name
                for row in cell[:_ROWS_SOUGHT]:
                    yield from self._atoms(row, f"{above}{name}.", depth + 1)

    def _shortlists(
        self, objects: Iterable[Object], sheets: Sequence[Sheet]
    ) -> list[list[tuple[int, Object]]]:
        """Ranks by the share of an object's words that a page has, through an index of the pages."""
        pages_with: dict[str, list[int]] = defaultdict(list)
        for index, sheet in enumerate(sheets):
            for word in sheet.by_word:
                pages_with[word].append(index)
        urls = {without_fragment(sheet.page.url): index for index, sheet in enumerate(sheets)}
        counts = sum((profile.word_counts for profile in self.profiles.values()), Counter[str]())
        rarity = {word: count**-0.5 for word, count in counts.items()}
        heaps: list[list[tuple[float, int, Object]]] = [[] for _ in sheets]
        for number, obj in enumerate(objects):
            self.size += 1
            shares = [0.0] * len(sheets)
            words = {
                word
                for _, atom in self._atoms(obj, "")
                for word in words_of(_text(atom))[-_WORDS_COMPARED:]
            }
            total = everywhere = 0.0
            for word in sorted(words):
                total += (weight := rarity.get(word, 1.0))
                pages = pages_with.get(word, ())
                if len(pages) == len(sheets):
                    everywhere += weight
                else:
                    for index in pages:
                        shares[index] += weight
            if (hinted := urls.get(_url(obj) or "?")) is not None:
                shares[hinted] += total
            least = _LEAST_SHARE * total - everywhere
            for index, share in enumerate(shares):
                if share > least:
                    # Of two objects that are wholly there, the one with more to show is surer.
                    entry = (share + everywhere) / (total + 1), -number, obj
                    heap = heaps[index]
                    (heapq.heappush if len(heap) < SHORTLISTED else heapq.heappushpop)(heap, entry)
        return [
            sorted((-number, obj) for score, number, obj in heap if score >= 0.45 * best)
            for heap in heaps
            for best in [max((entry[0] for entry in heap), default=0)]
        ]

    def _record(self, obj: Object, above: str, depth: int = 0) -> Record:
        record = Record(url=_url(obj))
        for name, cell in obj.items():
            column = above + name
            if name.startswith("_"):
                continue
            if is_inner_table(cell):
                rows = cell[:_ROWS_SOUGHT] if depth < MAX_DEPTH else []
                record.inner[column] = [self._record(row, f"{column}.", depth + 1) for row in rows]
            elif atoms := _filled(cell):
                is_typed = (
                    self.type_of(column) not in ("", "text") or self.profiles[column].is_numeric
                )
                record.cells[column] = [Value(column, _text(atom), is_typed) for atom in atoms]
                if isinstance(cell, list):
                    record.lists.add(column)
        return record


def _filled(cell: Any) -> list[Any]:
    atoms = cell if isinstance(cell, list) else [cell]
    return [
        each
        for each in atoms
        if isinstance(each, int | float) or (isinstance(each, str) and each.strip())
    ]


def _text(atom: str | float) -> str:
    if isinstance(atom, bool):
        return str(atom).lower()
    return collapse(atom) if isinstance(atom, str) else number_key(atom)


def _url(obj: Object) -> str:
    url = obj.get("_page")
    return without_fragment(url) if isinstance(url, str) else ""
