"""What a suggestion is made of: values that know their place, in named and typed columns."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

from desdl_scrapy.page.tree import Element
from desdl_scrapy.page.values.markup import Sourced, notation_of
from desdl_scrapy.wrapper.examples import Pinned
from desdl_scrapy.wrapper.structured import Fact


@dataclass(frozen=True)
class SuggestedValue:
    """`text` is written in `element`, or in its `attribute`, and may be only a part of that.

    `meaning` is set where the text stands for something else: a price's amount, or "InStock".
    """

    text: str
    element: Element
    attribute: str | None = None
    meaning: str | int | float | None = None

    @classmethod
    def of(cls, fact: Fact) -> Self:
        holders = ("content", "href", "src", "datetime", "value")
        element = fact.element
        attribute = next((name for name in holders if element.attr(name) == fact.written), None)
        return cls(fact.text, element, attribute)

    def cut(self, part: str) -> Self:
        return replace(self, text=part)

    @property
    def pinned(self) -> Pinned:
        return Pinned.to(self.element, self.text, self.attribute)

    @property
    def sourced(self) -> Sourced:
        element = None if self.attribute else self.element
        return Sourced(self.text, notation_of(self.element, self.attribute), element)


@dataclass(eq=False)
class SuggestedColumn:
    """`cells` has the values of each row that has any, by the row's number.

    A spare column reads the same text as others do in another way, such as whole instead of in
    parts. It is offered to a person who chooses columns, and is otherwise left out.
    """

    name: str
    cells: dict[int, list[SuggestedValue]]
    type: str = "text"
    is_list: bool = False
    is_spare: bool = False

    @classmethod
    def of(
        cls, name: str, values: Iterable[tuple[int, SuggestedValue]], type: str = "text"
    ) -> Self:
        """A column with one value to a row. Blank values are left out."""
        return cls(name, {row: [value] for row, value in values if value.text}, type)

    @property
    def texts(self) -> list[str]:
        return [value.text for cell in self.cells.values() for value in cell]

    @property
    def firsts(self) -> list[tuple[int, SuggestedValue]]:
        return [(row, cell[0]) for row, cell in self.cells.items()]
