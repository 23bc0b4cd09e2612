"""Teaches the ordinary learner with some of the sightings, and examines it on all of them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from desdl_scrapy.tables.scheme import Object, Table
from desdl_scrapy.wrapper.bootstrap.assembler import Sighting
from desdl_scrapy.wrapper.bootstrap.matcher import Match
from desdl_scrapy.wrapper.bootstrap.sheet import Sheet
from desdl_scrapy.wrapper.examples import Example, Examples, Pinned
from desdl_scrapy.wrapper.learn import Learned, learn
from desdl_scrapy.wrapper.pattern import Pattern

_ROUNDS = 4
_FIRST_PAGES = 5
_FIRST_LIST_PAGES = 3
_FIRST_ROWS = 15  # on a page
_CORRECTIONS = 4  # in a round


@dataclass
class Marks:
    """For each column, the values that the pattern should give, does give, and gives rightly."""

    wanted: Counter[str] = field(default_factory=Counter)
    given: Counter[str] = field(default_factory=Counter)
    right: Counter[str] = field(default_factory=Counter)
    failed: list[Sighting] = field(default_factory=list)

    def of(self, column: str) -> float:
        return 2 * self.right[column] / (self.wanted[column] + self.given[column] or 1)

    @property
    def overall(self) -> float:
        return sum(map(self.of, self.wanted)) / len(self.wanted)


@dataclass
class Attempt:
    examples: Examples
    learned: Learned
    marks: Marks


@dataclass
class Teacher:
    sightings: Sequence[Sighting]
    sheets: Sequence[Sheet]
    names: Mapping[str, str]
    scheme: Table
    types: Mapping[str, str]

    def teach(self) -> Attempt:
        """Adds the sightings that a pattern gets wrong, for as long as that helps."""
        taught = self._first_lesson()
        best = self._attempt(taught)
        for _ in range(_ROUNDS - 1):
            corrections = [each for each in best.marks.failed if each not in taught]
            if not corrections:
                break
            taught += corrections[:: len(corrections) // _CORRECTIONS or 1][:_CORRECTIONS]
            attempt = self._attempt(taught)
            if attempt.marks.overall <= best.marks.overall:
                break
            best = attempt
        return best

    def _first_lesson(self) -> list[Sighting]:
        """The surest sightings of each template, and enough others to show every column."""
        ranked = sorted(
            self.sightings, key=lambda each: (_is_partial(each), -round(each.link.share, 1))
        )
        taught: list[Sighting] = []
        for family in dict.fromkeys(each.family for each in ranked):
            own = [each for each in ranked if each.family is family]
            if len(whole := [each for each in own if not _is_partial(each)]) >= 3:
                own = whole
            pages = list(dict.fromkeys(each.sheet for each in own))
            for sheet in pages[: _FIRST_PAGES if family.is_page else _FIRST_LIST_PAGES]:
                taught += [each for each in own if each.sheet is sheet][:_FIRST_ROWS]
        shown = Counter(kind for each in taught for kind in _kinds(each))
        for each in ranked:
            if each not in taught and any(shown[kind] < 3 for kind in _kinds(each)):
                taught.append(each)
                shown.update(_kinds(each))
        return taught

    def _attempt(self, taught: Sequence[Sighting]) -> Attempt:
        examples = Examples(list(self._examples(taught)), self.scheme, self.types)
        learned = learn(examples, [sheet.page for sheet in self.sheets])
        return Attempt(examples, learned, self._examine(learned.pattern))

    def _examples(self, taught: Sequence[Sighting]) -> Iterator[Example]:
        for sheet in self.sheets:
            if rows := [each for each in self.sightings if each.sheet is sheet and each in taught]:
                is_partial = any(map(_is_partial, rows))
                is_complete = rows[0].family.is_page and not (
                    rows[0].link.record.inner and is_partial
                )
                objects = [self._object(row) for row in rows]
                yield Example(sheet.page, objects, complete=is_complete, partial=is_partial)

    def _object(self, row: Sighting) -> Object:
        obj: Object = {}
        for column in row.link.record.cells:
            if cell := row.cells.get(column):
                values = [
                    _pinned(match)
                    for match in sorted(cell, key=lambda m: (m.slot.position, m.start))
                ]
                obj[self.names[column]] = values if column in row.link.record.lists else values[0]
        for table, rows in row.inner.items():
            obj[self.names[table]] = [self._object(each) for each in rows]
        return obj

    def _examine(self, pattern: Pattern) -> Marks:
        marks = Marks()
        by_sheet = defaultdict(list)
        for sighting in self.sightings:
            by_sheet[sighting.sheet].append(sighting)
        for sheet, sightings in by_sheet.items():
            rows = [
                Counter((column, pair.value) for column, pair in row.pairs())
                for row in pattern.rows(sheet.page)
            ]
            for sighting in sightings:
                wanted = Counter(
                    (column, _expected(match, sheet)) for column, match in sighting.values()
                )
                given = max(
                    rows,
                    key=lambda row: 2 * (row & wanted).total() - 0.01 * row.total(),
                    default=Counter(),
                )
                if _is_partial(sighting):
                    sizes = Counter(column for column, _ in wanted.elements())
                    extra = Counter(column for column, _ in (given - wanted).elements())
                    right = Counter(column for column, _ in (given & wanted).elements())
                    marks.given += (right + extra) & sizes
                else:
                    marks.given.update(column for column, _ in given.elements())
                marks.wanted.update(column for column, _ in wanted.elements())
                marks.right.update(column for column, _ in (given & wanted).elements())
                if wanted - given or (given - wanted and not _is_partial(sighting)):
                    marks.failed.append(sighting)
        return marks


def _expected(match: Match, sheet: Sheet) -> str:
    return match.text


def _is_partial(sighting: Sighting) -> bool:
    return any(row.is_partial for row in sighting.rows())


def _kinds(sighting: Sighting) -> set[object]:
    return {(sighting.family, column) for column, _ in sighting.values()}


def _pinned(match: Match) -> Pinned:
    place = match.slot.place
    attribute = place.reading.detail if place.reading.kind == "attribute" else None
    return Pinned.to(place.element, match.text, attribute)
