"""Teaches the ordinary learner with some of the sightings, and then with those it gets wrong."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from desdl_scrapy.files import MEGABYTE
from desdl_scrapy.page.page import Page
from desdl_scrapy.tables.scheme import Object, Table
from desdl_scrapy.wrapper.bootstrap.assembler import Sighting
from desdl_scrapy.wrapper.bootstrap.exam import Marks, examine
from desdl_scrapy.wrapper.bootstrap.matcher import Match
from desdl_scrapy.wrapper.bootstrap.sheet import Sheet
from desdl_scrapy.wrapper.examples import Example, Examples, Pinned
from desdl_scrapy.wrapper.learn import learn
from desdl_scrapy.wrapper.pattern import Pattern

_ROUNDS = 4
_DETAIL_PAGES = 5  # in the first lesson, of each template
_LIST_PAGES = 3
_ROWS = 15  # on a page
_SHOWINGS = 3  # of each column
_CORRECTIONS = 4  # in a round
_SAMPLE_BYTES = 2 * MEGABYTE


@dataclass
class Attempt:
    examples: Examples
    pattern: Pattern
    marks: Marks


@dataclass
class Teacher:
    """`strangers` are less sure than `sightings`, and are taught only to mend a fault."""

    sightings: Sequence[Sighting]
    strangers: Sequence[Sighting]
    sheets: Sequence[Sheet]
    names: Mapping[str, str]
    scheme: Table
    types: Mapping[str, str]

    def teach(self) -> Attempt:
        taught = self._first_lesson()
        best = self._attempt(taught, pin_all=False)
        for turn in range(_ROUNDS - 1):
            failed = [each for each in best.marks.failed if each not in taught]
            may_pins_help = not turn and any(map(_is_lone, best.marks.failed))
            if not failed and not may_pins_help:
                break
            taught |= set(failed[:: len(failed) // _CORRECTIONS or 1][:_CORRECTIONS])
            attempt = self._attempt(taught, pin_all=True)
            if attempt.marks.overall <= best.marks.overall:
                break
            best = attempt
        return best

    def without(self, columns: Collection[str]) -> "Teacher":
        def kept(sightings: Sequence[Sighting]) -> list[Sighting]:
            return [rest for each in sightings if not (rest := each.without(columns)).is_empty]

        return replace(self, sightings=kept(self.sightings), strangers=kept(self.strangers))

    @property
    def _all(self) -> list[Sighting]:
        return [*self.sightings, *self.strangers]

    def _first_lesson(self) -> set[Sighting]:
        """The surest sightings of each template, and enough others to show every column."""
        ranked = sorted(
            self.sightings, key=lambda each: (each.may_have_more, -round(each.link.share, 1))
        )
        taught: set[Sighting] = set()
        for family in dict.fromkeys(each.family for each in ranked):
            own = [each for each in ranked if each.family is family]
            if len(whole := [each for each in own if not each.may_have_more]) >= _SHOWINGS:
                own = whole
            sheets = list(dict.fromkeys(each.sheet for each in own))
            for sheet in sheets[: _DETAIL_PAGES if family.is_page else _LIST_PAGES]:
                taught.update([each for each in own if each.sheet is sheet][:_ROWS])
        shown = Counter(kind for each in taught for kind in _kinds(each))
        for each in ranked:
            if each not in taught and any(shown[kind] < _SHOWINGS for kind in _kinds(each)):
                taught.add(each)
                shown.update(_kinds(each))
        return taught

    def _attempt(self, taught: set[Sighting], *, pin_all: bool) -> Attempt:
        """A page about one object shows a value in several places, and the learner knows best
        which will last. So such a value is at first given as plain text.
        """
        examples = Examples(list(self._examples(taught, pin_all)), self.scheme, self.types)
        pattern = learn(examples, list(self._samples(taught))).pattern
        return Attempt(examples, pattern, examine(pattern, self._all))

    def _samples(self, taught: set[Sighting]) -> Iterator[Page]:
        used = {each.sheet for each in taught}
        size = 0
        for sheet in self.sheets:
            if sheet not in used and size < _SAMPLE_BYTES:
                size += len(sheet.page.body)
                yield sheet.page

    def _examples(self, taught: set[Sighting], pin_all: bool) -> Iterator[Example]:
        for sheet in self.sheets:
            if rows := [each for each in self._all if each.sheet is sheet and each in taught]:
                first = rows[0]
                partial = any(row.may_have_more for row in rows)
                complete = first.family.is_page and not (first.link.record.inner and partial)
                objects = [self._object(row, pin_all or not _is_lone(row)) for row in rows]
                yield Example(sheet.page, objects, complete, partial)

    def _object(self, row: Sighting, pin: bool) -> Object:
        obj: Object = {}
        record = row.link.record
        for column in record.cells:
            if cell := row.cells.get(column):
                matches = sorted(cell, key=lambda match: (match.slot.position, match.start))
                values = [
                    _pinned(each) if pin or not each.likeness else each.text for each in matches
                ]
                obj[self.names[column]] = values if column in record.lists else values[0]
        for table, rows in row.inner.items():
            obj[self.names[table]] = [self._object(each, pin) for each in rows]
        return obj


def _is_lone(sighting: Sighting) -> bool:
    return sighting.family.is_page and not sighting.inner


def _kinds(sighting: Sighting) -> set[object]:
    return {(sighting.family, column) for column, _ in sighting.values()}


def _pinned(match: Match) -> Pinned:
    place = match.slot.place
    attribute = place.reading.detail if place.reading.kind == "attribute" else None
    return Pinned.to(place.element, match.text, attribute)
