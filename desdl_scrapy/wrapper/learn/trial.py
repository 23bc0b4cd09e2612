"""One attempt at a rule: a seed and a cut, and what they would read from each place."""

from collections.abc import Iterable
from functools import cached_property

from desdl_scrapy.page.regexes import compile_regex
from desdl_scrapy.page.tree import Node
from desdl_scrapy.wrapper.dom_index import Span
from desdl_scrapy.wrapper.learn.cuts import Cutter
from desdl_scrapy.wrapper.learn.features import Feature
from desdl_scrapy.wrapper.learn.lesson import ColumnLesson
from desdl_scrapy.wrapper.learn.marks import Mark, MarkedRow
from desdl_scrapy.wrapper.learn.markup_features import markup_features
from desdl_scrapy.wrapper.learn.occurrences import Occurrence
from desdl_scrapy.wrapper.learn.search import is_subject
from desdl_scrapy.wrapper.masks import members, union
from desdl_scrapy.wrapper.places import Place, has_own_text

FILLED = "[^-–—. ]"
_FAR = 99  # levels


class RuleTrial:
    """`usable` are the places that a rule grown from the seed could yield a value from."""

    def __init__(self, lesson: ColumnLesson, seed: Occurrence, cutter: Cutter) -> None:
        self.lesson, self.seed, self.cutter = lesson, seed, cutter
        self.dom = lesson.dom
        self.indexed = indexed = self.dom.place_index(seed.place.reading)
        self._outputs: dict[int, list[tuple[str, int]]] = {}
        self.markup = markup_features(seed.place.element, lesson.key.name, self._reach())
        subjects = union(
            indexed.matching(each.selector) for each in self.markup if is_subject(each)
        )
        self.usable = subjects & indexed.filled & indexed.within(lesson.frame.inside)
        if lesson.skips_struck:
            self.usable &= ~indexed.within(self.dom.struck)
        if cutter.cut.regex:
            self.usable = indexed.passing(cutter.cut, self._is_cut, True, self.usable)

    def _reach(self) -> int:
        """The level of the row's own element above the seed."""
        frame = self.lesson.frame
        if not frame.has_row_elements:
            return _FAR
        lineage = self.dom.lineage(self.dom.position[self.seed.place.element])
        return next((level for level, each in enumerate(lineage) if each in frame.bases), _FAR) or 1

    def _cut(self, text: str) -> list[tuple[str, int]]:
        return [(text, 0)] if len(text) > self.lesson.longest_text else self.cutter.values(text)

    def _is_cut(self, place: Place) -> list[bool]:
        return [bool(self._cut(place.text))]

    def _output(self, index: int) -> list[tuple[str, int]]:
        if index not in self._outputs:
            self._outputs[index] = self._cut(self.indexed.places[index].text)
        return self._outputs[index]

    def values(self, index: int) -> list[str]:
        return [value for value, _ in self._output(index)]

    def hits(self, mask: int) -> list[tuple[int, int]]:
        """The position and offset of each value, by which the extractor will order them."""
        indexed = self.indexed
        return [
            (indexed.positions[index], indexed.places[index].offset + offset)
            for index in members(mask)
            for _, offset in self._output(index)[:1]
        ]

    @cached_property
    def yielding(self) -> dict[Mark, int]:
        """For each example value, the places of its row that give it, and no wrong one with it."""
        return {mark: self._yielding(row, mark) for row, mark in self.lesson.examples}

    def _yielding(self, row: MarkedRow, mark: Mark) -> int:
        span, example = self.lesson.frame.marked[row], row.example
        listed = row.marks[self.lesson.key]
        found = 0
        elements: set[Node] = {
            occurrence.place.element for occurrence in self.lesson.occurrences(row, mark)
        }
        if self.indexed.reading.kind == "text-without":  # what is left may be just one child
            elements |= {each.parent for each in elements if each.parent is not None}
        for element in elements:
            for index in self.indexed.in_element.get(element, ()):
                values = self.values(index)
                checked = (
                    values if example.complete and not example.partial else values[: len(listed)]
                )
                if mark.value not in values or not span.holds(self.indexed.positions[index]):
                    continue
                if len(values) == 1 or example.partial or {*checked} <= {m.value for m in listed}:
                    found |= 1 << index
        return found & self.usable

    @cached_property
    def right(self) -> int:
        return union(self.yielding.values())

    @cached_property
    def wrong(self) -> int:
        """The places that the examples show to hold no value of the column."""
        lesson, indexed = self.lesson, self.indexed
        wrong = indexed.within(lesson.closed) & ~indexed.within(self._unlisted())
        if indexed.reading.is_visible and lesson.frame.rows != "page":
            wrong |= indexed.within(lesson.occupied)
        if lesson.is_list and self.seed.place.element.tag == "li":
            wrong &= ~indexed.matching("li:has(li)")  # which extraction leaves out by itself
        return wrong & self.usable & ~self.right & ~self.dashes

    @cached_property
    def dashes(self) -> int:
        """Places with just a dash or a dot, which a table puts in a cell that has no value."""
        if not all(map(compile_regex(FILLED).search, self.lesson.values)):
            return 0
        return self.usable & ~self.mask(Feature(0, like=FILLED))

    def _unlisted(self) -> Iterable[Span]:
        """Where a list that is cut short may go on."""
        dom = self.dom
        for row, span in self.lesson.frame.marked.items():
            marks = row.marks.get(self.lesson.key)
            if self.lesson.is_list and marks and (row.example.partial or not row.example.complete):
                positions = [mark.occurrence.position for mark in marks]
                around = dom.around(min(positions), max(positions))
                if len(marks) == 1:
                    around = dom.parent[dom.outermost(around)]
                start = around if row.example.partial else max(positions) + 1
                yield Span(max(start, span.first), min(dom.end[around], span.last))

    @cached_property
    def labels(self) -> list[Feature]:
        return self.lesson.labels(self.seed.place, self.lesson.key.name)

    def _column_numbers(self, place: Place) -> list[int]:
        return [self.dom.scan_of(self.dom.position[place.element]).column_number(place.element)]

    def mask(self, feature: Feature) -> int:
        indexed = self.indexed
        if feature.label:
            return indexed.bearing(feature.label, self.usable)
        if feature.css:
            return indexed.matching(feature.selector) & self.usable
        if feature.cell:
            return indexed.passing("cell", self._column_numbers, feature.cell, self.usable)
        if feature.own_text is not None:
            return indexed.passing(
                "own_text",
                lambda place: [has_own_text(place.element)],
                feature.own_text,
                self.usable,
            )
        if feature.like:
            search = compile_regex(feature.like).search
            return indexed.passing(
                feature.like, lambda place: [bool(search(place.text[:300]))], True, self.usable
            )
        return indexed.passing("part", lambda place: place.parts, feature.part, self.usable)
