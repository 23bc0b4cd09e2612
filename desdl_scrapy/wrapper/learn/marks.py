"""Example rows once their values have been found on the page."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from desdl_scrapy.tables.scheme import Atom, Column, Object, Table
from desdl_scrapy.wrapper.examples import Example
from desdl_scrapy.wrapper.learn.spots import Spot
from desdl_scrapy.wrapper.learn.survey import Span, Survey


class Key(NamedTuple):
    """A column. One name may hold an atom in one variant, and a list in another."""

    name: str
    kind: type[Column]


@dataclass(frozen=True, eq=False)
class Mark:
    """An example value in the page's spelling, the spot that fits its row best, and all of them."""

    value: str
    spot: Spot
    spots: Sequence[Spot]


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

    def extent(self, survey: Survey) -> Span:
        spots = [mark.spot for _, mark in self.all_marks()]
        return Span(
            min(spot.position for spot in spots),
            max(survey.position[spot.place.last] for spot in spots),
        )

    def plain(self) -> Object:
        """The object as the page spells it."""
        obj: Object = {}
        for key in self.keys:
            if key.kind is Table:
                obj[key.name] = [row.plain() for row in self.inner[key]]
            elif key in self.marks:
                values = [mark.value for mark in self.marks[key]]
                obj[key.name] = values[0] if key.kind is Atom else values
        return obj
