"""Example rows once their values have been found on the page."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from desdl_scrapy.tables.scheme import Atom, Column, Object, Table
from desdl_scrapy.wrapper.dom_index import DomIndex, Span
from desdl_scrapy.wrapper.examples import Example
from desdl_scrapy.wrapper.learn.occurrences import Occurrence


class Key(NamedTuple):
    """A column. One name may hold an atom in one variant, and a list in another."""

    name: str
    kind: type[Column]


@dataclass(frozen=True, eq=False)
class Mark:
    """An example value as the page spells it, its best occurrence for its row, and all of them."""

    value: str
    occurrence: Occurrence
    occurrences: Sequence[Occurrence]


@dataclass(eq=False)
class MarkedRow:
    example: Example
    page: int
    marks: dict[Key, list[Mark]] = field(default_factory=dict)
    inner: dict[Key, list["MarkedRow"]] = field(default_factory=dict)
    keys: list[Key] = field(default_factory=list)

    def all_marks(self, above: str = "") -> Iterator[tuple[str, Mark]]:
        for key, marks in self.marks.items():
            yield from ((above + key.name, mark) for mark in marks)
        for key, rows in self.inner.items():
            for row in rows:
                yield from row.all_marks(f"{above}{key.name}.")

    def extent(self, dom: DomIndex) -> Span:
        occurrences = [mark.occurrence for _, mark in self.all_marks()]
        return Span(
            min(occurrence.position for occurrence in occurrences),
            max(dom.position[occurrence.place.last] for occurrence in occurrences),
        )

    def plain(self) -> Object:
        """The object as the page spells it."""
        obj: Object = {}
        for key in self.keys:
            if key.kind is Table:
                obj[key.name] = [row.plain() for row in self.inner[key]]
            else:
                values = [mark.value for mark in self.marks[key]]
                obj[key.name] = values[0] if key.kind is Atom else values
        return obj
