"""All that is known of one column before its rules are looked for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from desdl_scrapy.page.tree import Node, Text
from desdl_scrapy.page.values.markup import NUMERIC_TYPES
from desdl_scrapy.tables.scheme import AtomList
from desdl_scrapy.wrapper import names
from desdl_scrapy.wrapper.dom_index import DomIndex, Span
from desdl_scrapy.wrapper.labels import is_heading, stem
from desdl_scrapy.wrapper.learn.features import Feature
from desdl_scrapy.wrapper.learn.frames import Frame
from desdl_scrapy.wrapper.learn.label_features import label_features
from desdl_scrapy.wrapper.learn.looks import Look, Looks
from desdl_scrapy.wrapper.learn.marks import Key, Mark, MarkedRow
from desdl_scrapy.wrapper.learn.occurrences import Occurrence
from desdl_scrapy.wrapper.learn.shapes import is_amount
from desdl_scrapy.wrapper.masks import members
from desdl_scrapy.wrapper.places import TEXT, Place
from desdl_scrapy.wrapper.struck import without_struck

_LONG_TEXT = 1000
_DISTINCTIVE_LENGTH = 20
_LABEL_ROOM = 4  # nodes; a row with no element around it may begin with a label that is not marked
_RANK = re.compile(r"^h\d$")

ExampleValue = tuple[MarkedRow, Mark]


class Claim(NamedTuple):
    """The value that a rule takes from a row, and the place that shows it just once."""

    value: str
    span: Span
    is_example: bool


@dataclass
class ColumnLesson:
    key: Key
    frame: Frame
    looks: Looks
    closed: Sequence[Span]  # where nothing but the examples' values may be found
    foreign: Sequence[Span]  # rows of variants that lack the column
    exempt: Sequence[Span]  # unlabelled rows that seem to be of such variants
    others: Sequence[Occurrence]  # the visible values of other columns
    refused: Sequence[int]  # elements that the user has marked as wrong
    type: str  # as the examples declare it
    subject: str  # the schema.org type of what the pages are about
    taken: Sequence[int] = ()  # what the column's earlier rules have found
    claimed: Sequence[Claim] = ()  # unlabelled values that other columns have a better claim to
    _looks: dict[Node, Look] = field(default_factory=dict)

    @property
    def dom(self) -> DomIndex:
        return self.looks.dom

    @property
    def is_list(self) -> bool:
        return self.key.kind is AtomList

    @property
    def is_typed(self) -> bool:
        return self.type in NUMERIC_TYPES

    @cached_property
    def is_amount(self) -> bool:
        return self.is_typed or all(map(is_amount, self.values))

    @property
    def is_always_there(self) -> bool:
        return all(self.key in row.marks for row in self.frame.marked)

    @property
    def is_distinctive(self) -> bool:
        """Whether the examples are too many or too long to be found somewhere by chance."""
        return len(self.values) > 1 or len(self.values[0]) >= _DISTINCTIVE_LENGTH

    @cached_property
    def skips_struck(self) -> bool:
        """Whether the column is an amount that no example takes from crossed-out text."""
        places = ((mark.value, mark.occurrence.place) for _, mark in self.examples)
        return self.is_amount and all(
            value in without_struck(place.text, place.element) for value, place in places
        )

    @cached_property
    def examples(self) -> list[ExampleValue]:
        return [(row, mark) for row in self.frame.marked for mark in row.marks.get(self.key, ())]

    @cached_property
    def values(self) -> list[str]:
        """Enough of the example values to show their shape."""
        return list(dict.fromkeys(mark.value for _, mark in self.examples))[:24]

    @cached_property
    def is_shown_whole(self) -> bool:
        """Whether every example has a visible place that needs no cut."""
        return all(
            any(
                occurrence.is_whole and occurrence.place.reading.is_visible
                for occurrence in self.occurrences(row, mark)
            )
            for row, mark in self.examples
        )

    @cached_property
    def longest_text(self) -> int:
        """No cut is tried on a longer text than this: it would be slow, and wrong."""
        return max(_LONG_TEXT, *(4 * len(mark.occurrence.place.text) for _, mark in self.examples))

    @cached_property
    def right_tags(self) -> set[tuple[str, ...]]:
        return {self.look(mark.occurrence.place).tags for _, mark in self.examples}

    @cached_property
    def occupied(self) -> list[Span]:
        """What the other columns' example values fill."""
        dom = self.dom
        return [
            dom.span(dom.outermost(occurrence.position))
            if occurrence.place.reading == TEXT
            else dom.span_of(occurrence.place)
            for occurrence in self.others
            if occurrence.is_whole
        ]

    def occurrences(self, row: MarkedRow, mark: Mark) -> list[Occurrence]:
        span = self.frame.marked[row]
        return [each for each in mark.occurrences if span.holds(each.position)] or [mark.occurrence]

    def look(self, place: Place) -> Look:
        if place.element not in self._looks:
            position = self.dom.position[place.element]
            base = self.frame.base_of(self.dom, position)
            look = self.looks.of(position, base)
            if self.frame.has_row_elements:  # inside one, a heading's rank is a matter of style
                look = look._replace(tags=tuple(_RANK.sub("h", tag) for tag in look.tags))
            self._looks[place.element] = look
        return self._looks[place.element]

    def texts_like(self, seed: Place, *, with_label: bool = True) -> list[str]:
        """A sample of the texts that stand as the seed does, one for each way of punctuating."""
        indexed = self.dom.place_index(seed.reading)
        alike = indexed.matching(names.step(seed.element)) & indexed.within(self.frame.region)
        for feature in self.labels(seed) if with_label else ():
            if feature.is_name and feature.label and feature.label.relation == "after":
                alike = indexed.bearing(feature.label, alike)
        texts: dict[str | None, str] = {None: seed.text}
        for index in islice(members(alike & indexed.filled), 1000):
            place = indexed.places[index]
            if len(place.text) < _LONG_TEXT and self.look(place) == self.look(seed):
                texts.setdefault(re.sub(r"\w+", "", place.text)[:24], place.text)
        return list(texts.values())[:30]

    def labels(self, place: Place, column: str = "") -> list[Feature]:
        position = self.dom.position
        at = position[place.first]
        row = next((span for span in self.frame.marked.values() if span.holds(at)), Span(at, at))
        near = Span(row.first - _LABEL_ROOM * (self.frame.rows == "order"), row.last)
        scan = self.dom.scan_of(at)
        cell = place.element.closest("td, th")
        is_in_grid = (
            cell is not None
            and cell.parent is not None
            and position[cell.parent] in self.frame.bases
        )

        def is_data(node: Node) -> bool:
            """Where each table row is a record, the text of another cell is that column's value."""
            is_other_cell = is_in_grid and node.closest("td, th") not in (cell, None)
            if is_other_cell and not (isinstance(node, Text) and is_heading(node)):
                return True
            return position[node] in self._value_nodes

        return label_features(
            place, scan, column, self._data, lambda node: near.holds(position[node]), is_data
        )

    @cached_property
    def _value_nodes(self) -> set[int]:
        own = (mark.occurrence for _, mark in self.examples)
        shown = (e for e in (*self.others, *own) if e.is_whole and e.place.reading.is_visible)
        spans = (self.dom.span_of(each.place) for each in shown)
        return {position for span in spans for position in range(span.first, span.last + 1)}

    @cached_property
    def _data(self) -> list[str]:
        occurrences = [*self.others[:200], *(mark.occurrence for _, mark in self.examples[:100])]
        stems = (stem(each.value) for each in occurrences if each.place.reading.is_visible)
        return [each for each in dict.fromkeys(stems) if len(each) > 2]
