"""Whether a pattern still fits a page, judged by what the last good harvest found."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any

from desdl_scrapy.health.shapes import FIGURES, cells_of, shape_of
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.tree import visible_text
from desdl_scrapy.tables.scheme import Object

Cells = dict[str, set[Any]]

USUAL_FILL = 0.9
_RARE = 3  # a value that no more objects than this have tells which object it is
_STILL_SHOWN = 0.6  # of an object's values
_LISTED = 3  # objects; fewer may be named by a notice that they are gone
_DATE = re.compile(r"\d{4}-\d\d-\d\d")  # as it is stored, and seldom as it is shown


class Fit(IntEnum):
    BROKEN = 0  # known values are on the page, and were missed or put in the wrong column
    DOUBTFUL = 1  # something is missing or odd, which an ordinary day can also explain
    NEW = 2  # it looks right, but nothing on it is known
    CONFIRMED = 3


@dataclass(frozen=True)
class Judgement:
    fit: Fit
    columns: tuple[str, ...] = ()  # those at fault; none if whole objects are


class Memory:
    """The objects of a harvest, found by their page or by their rarer values."""

    def __init__(self, objects: Iterable[Object]) -> None:
        self.objects = list(objects)
        self.cells = [cells_of(each) for each in self.objects]
        self.shapes: dict[str, set[str]] = defaultdict(set)
        self._on_page: dict[str, list[int]] = defaultdict(list)
        self._holders: dict[Any, list[int]] = defaultdict(list)
        for number, cells in enumerate(self.cells):
            self._on_page[self.objects[number].get("_page", "")].append(number)
            for value in _values(cells):
                self._holders[value].append(number)
            for column, values in cells.items():
                self.shapes[column].update(map(shape_of, values))
        fills = Counter(column for cells in self.cells for column in cells)
        self.usual = {name for name, n in fills.items() if n >= USUAL_FILL * len(self.cells)}

    def recognise(self, cells: Cells) -> int | None:
        """The number of the known object that this is, whichever columns its values are in."""
        votes: Counter[int] = Counter()
        for value in _values(cells):
            if self._is_rare(value):
                # Two products may well cost the same.
                votes.update(self._holders[value] * (1 if shape_of(value) in FIGURES else 2))
        best = [number for number, count in votes.items() if count >= 2]
        shared = {number: len(_values(cells) & _values(self.cells[number])) for number in best}
        number = max(best, key=lambda each: (shared[each], votes[each]), default=None)
        is_known = number is not None and 2 * shared[number] >= len(_values(cells)) - 1
        return number if is_known else None

    def judge(self, page: Page, objects: list[Object]) -> Judgement:
        found = [cells_of(each) for each in objects]
        numbers = [self.recognise(cells) for cells in found]
        pairs = [
            (new, self.cells[n]) for new, n in zip(found, numbers, strict=True) if n is not None
        ]
        shown = _Shown(page)
        formerly = self._on_page.get(page.url, [])
        if 2 * len(pairs) < len(formerly):
            unknown = (self.cells[number] for number in set(formerly) - set(numbers))
            taken = _texts_by_column(found)
            unfound = [each for each in unknown if not _is_reworded(each, taken, shown)]
            # On a listing the names are enough, since every price may have moved.
            named = sum(shown.has_object(_without_figures(each)) for each in unfound)
            still = max(sum(map(shown.has_object, unfound)), named * (named >= _LISTED))
            if still > len(pairs):
                return Judgement(Fit.BROKEN)
        had = Counter(column for _, old in pairs for column in old)
        wrong = Counter(c for new, old in pairs for c in old if self._is_wrong(c, new, old, shown))
        if columns := tuple(column for column, count in wrong.items() if 2 * count > had[column]):
            return Judgement(Fit.BROKEN, columns)
        if not found:
            return Judgement(Fit.DOUBTFUL)
        expected = had.keys() | (self.usual if len(pairs) < len(found) else set())
        if columns := tuple(sorted(c for c in expected if self._is_odd(c, found))):
            return Judgement(Fit.DOUBTFUL, columns)
        return Judgement(Fit.CONFIRMED if pairs else Fit.NEW)

    def displaced_columns(self, objects: Iterable[Object]) -> dict[str, str | None]:
        """The columns that now mostly hold another's values, each with a page that shows it."""
        seen: Counter[str] = Counter()
        pages: dict[str, list[str | None]] = defaultdict(list)
        for each in objects:
            if (number := self.recognise(new := cells_of(each))) is not None:
                seen.update((old := self.cells[number]).keys())
                for column in (column for column in old if _is_displaced(column, new, old)):
                    pages[column].append(each.get("_page"))
        return {name: urls[0] for name, urls in pages.items() if 3 * len(urls) > max(seen[name], 3)}

    def _is_rare(self, value: Any) -> bool:
        return 0 < len(self._holders.get(value, ())) <= _RARE

    def _is_wrong(self, column: str, new: Cells, old: Cells, shown: "_Shown") -> bool:
        now, before = new.get(column, set()), old[column]
        if now & before:
            return False
        if _is_displaced(column, new, old):
            return True
        # A changed price or status is ordinary, even with the old one still on the page.
        if now and not any(self._is_rare(v) and shape_of(v) not in FIGURES for v in before):
            return False
        taken = " ".join(map(str, _values(new)))
        return all(str(value) not in taken and shown.has(value) for value in before)

    def _is_odd(self, column: str, found: list[Cells]) -> bool:
        shapes = {shape_of(value) for cells in found for value in cells.get(column, ())}
        return not shapes & self.shapes[column]


def _values(cells: Cells) -> set[Any]:
    return set().union(*cells.values())


def _without_figures(cells: Cells) -> Cells:
    return {
        name: {v for v in values if shape_of(v) not in FIGURES} for name, values in cells.items()
    }


def _texts_by_column(found: list[Cells]) -> dict[str, str]:
    columns = {column for cells in found for column in cells}
    return {c: "\n".join(str(v) for cells in found for v in cells.get(c, ())) for c in columns}


def _is_reworded(old: Cells, taken: dict[str, str], shown: "_Shown") -> bool:
    """Whether all that the page shows of its texts was read, though within longer values."""
    texts = [(c, v) for c, values in _without_figures(old).items() for v in values if shown.has(v)]
    return bool(texts) and all(str(value) in taken.get(column, "") for column, value in texts)


def _is_displaced(column: str, new: Cells, old: Cells) -> bool:
    """A sale moves a price into "old price", so figures count only when two have changed places."""
    now = new.get(column)
    if not now or now & old[column]:
        return False
    sources = [other for other in old if other != column and now <= old[other]]
    if any(shape_of(value) not in FIGURES for value in now):
        return any(not now & new.get(other, set()) for other in sources)
    return any(new.get(other) == old[column] for other in sources)


class _Shown:
    """What a page shows. It is read only when a value has gone missing."""

    def __init__(self, page: Page) -> None:
        self._page = page

    def has(self, value: Any) -> bool:
        if isinstance(value, str):
            return value in self._text
        return _digits(f"{value:f}") in self._numbers

    def has_object(self, cells: Cells) -> bool:
        """One value is not enough: "Lamp is no longer sold" names the lamp."""
        unseen = (v for v in _values(cells) if shape_of(v) == "address" or _DATE.match(str(v)))
        visible = _values(cells).difference(unseen)
        count = sum(map(self.has, visible))
        return count >= max(min(2, len(visible)), 1, _STILL_SHOWN * len(visible))

    @cached_property
    def _text(self) -> str:
        return visible_text(self._page.document)

    @cached_property
    def _numbers(self) -> set[str]:
        return set(map(_digits, re.findall(r"\d[\d.,]*", self._text)))


def _digits(number: str) -> str:
    return re.sub(r"\D", "", number).strip("0")
