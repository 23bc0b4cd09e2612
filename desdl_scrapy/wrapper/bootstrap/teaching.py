"""Teaches the ordinary learner with some of the found rows, and then with those it gets wrong."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from desdl_scrapy.files import MEGABYTE
from desdl_scrapy.page.page import Page
from desdl_scrapy.tables.scheme import Object, Table
from desdl_scrapy.wrapper.bootstrap.assembler import FoundRow
from desdl_scrapy.wrapper.bootstrap.indexed_pages import IndexedPage
from desdl_scrapy.wrapper.bootstrap.matcher import ValueMatch
from desdl_scrapy.wrapper.bootstrap.scoring import ColumnScores, score_pattern
from desdl_scrapy.wrapper.examples import Example, Examples, Pinned
from desdl_scrapy.wrapper.learn import learn_pattern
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
    scores: ColumnScores


@dataclass
class Teacher:
    """`unknown_objects` are less sure than `found_rows`, and are taught only to mend a fault."""

    found_rows: Sequence[FoundRow]
    unknown_objects: Sequence[FoundRow]
    indexed_pages: Sequence[IndexedPage]
    names: Mapping[str, str]
    scheme: Table
    types: Mapping[str, str]

    def teach(self) -> Attempt:
        taught = self._first_lesson()
        best = self._attempt(taught, pin_all=False)
        for turn in range(_ROUNDS - 1):
            failed = [each for each in best.scores.failed if each not in taught]
            may_pins_help = not turn and any(map(_is_lone, best.scores.failed))
            if not failed and not may_pins_help:
                break
            taught |= set(failed[:: len(failed) // _CORRECTIONS or 1][:_CORRECTIONS])
            attempt = self._attempt(taught, pin_all=True)
            if attempt.scores.overall <= best.scores.overall:
                break
            best = attempt
        return best

    def without(self, columns: Collection[str]) -> "Teacher":
        def kept(found_rows: Sequence[FoundRow]) -> list[FoundRow]:
            return [rest for each in found_rows if not (rest := each.without(columns)).is_empty]

        return replace(
            self, found_rows=kept(self.found_rows), unknown_objects=kept(self.unknown_objects)
        )

    @property
    def _all(self) -> list[FoundRow]:
        return [*self.found_rows, *self.unknown_objects]

    def _first_lesson(self) -> set[FoundRow]:
        """The surest found rows of each template, and enough others to show every column."""
        ranked = sorted(
            self.found_rows, key=lambda each: (each.may_have_more, -round(each.link.share, 1))
        )
        taught: set[FoundRow] = set()
        for template in dict.fromkeys(each.template for each in ranked):
            own = [each for each in ranked if each.template is template]
            if len(whole := [each for each in own if not each.may_have_more]) >= _SHOWINGS:
                own = whole
            indexed_pages = list(dict.fromkeys(each.indexed for each in own))
            for indexed in indexed_pages[: _DETAIL_PAGES if template.is_page else _LIST_PAGES]:
                taught.update([each for each in own if each.indexed is indexed][:_ROWS])
        shown = Counter(kind for each in taught for kind in _kinds(each))
        for each in ranked:
            if each not in taught and any(shown[kind] < _SHOWINGS for kind in _kinds(each)):
                taught.add(each)
                shown.update(_kinds(each))
        return taught

    def _attempt(self, taught: set[FoundRow], *, pin_all: bool) -> Attempt:
        """Learns from the rows, and scores the pattern.

        A page about one object shows a value in several places, and the learner knows best which
        will last. So such a value is given as plain text, unless `pin_all`.
        """
        examples = Examples(list(self._examples(taught, pin_all)), self.scheme, self.types)
        pattern = learn_pattern(examples, list(self._samples(taught)))
        return Attempt(examples, pattern, score_pattern(pattern, self._all))

    def _samples(self, taught: set[FoundRow]) -> Iterator[Page]:
        used = {each.indexed for each in taught}
        size = 0
        for indexed in self.indexed_pages:
            if indexed not in used and size < _SAMPLE_BYTES:
                size += len(indexed.page.body)
                yield indexed.page

    def _examples(self, taught: set[FoundRow], pin_all: bool) -> Iterator[Example]:
        for indexed in self.indexed_pages:
            if rows := [each for each in self._all if each.indexed is indexed and each in taught]:
                first = rows[0]
                partial = any(row.may_have_more for row in rows)
                complete = first.template.is_page and not (first.link.record.inner and partial)
                objects = [self._object(row, pin_all or not _is_lone(row)) for row in rows]
                yield Example(indexed.page, objects, complete, partial)

    def _object(self, row: FoundRow, pin: bool) -> Object:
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


def _is_lone(found_row: FoundRow) -> bool:
    return found_row.template.is_page and not found_row.inner


def _kinds(found_row: FoundRow) -> set[object]:
    return {(found_row.template, column) for column, _ in found_row.values()}


def _pinned(match: ValueMatch) -> Pinned:
    place = match.slot.place
    attribute = place.reading.detail if place.reading.kind == "attribute" else None
    return Pinned.to(place.element, match.text, attribute)
