"""The source's objects as the matcher sees them: rows of values, each with its column's path."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any

from desdl_scrapy.page.page import Page
from desdl_scrapy.page.tree import collapse
from desdl_scrapy.page.urls import without_fragment
from desdl_scrapy.page.values.markup import NUMERIC_TYPES
from desdl_scrapy.tables.scheme import Object
from desdl_scrapy.wrapper.bootstrap.formats import Format, format_of
from desdl_scrapy.wrapper.bootstrap.words import Words, number_key, words_of


@dataclass(frozen=True)
class KnownValue:
    """`column` is a dotted path. A value that has a `type` was converted from a page's text."""

    column: str
    text: str
    type: str = ""

    @property
    def is_typed(self) -> bool:
        return self.type not in ("", "text")

    @cached_property
    def words(self) -> Words:
        return words_of(self.text)

    @cached_property
    def format(self) -> tuple[Format, str] | None:
        is_amount = self.type in NUMERIC_TYPES
        if is_amount and self.text.removeprefix("-").replace(".", "", 1).isdecimal():
            return "price" if self.type == "price" else "number", self.text
        return format_of(self.text)


@dataclass(eq=False)
class KnownRow:
    """An object or an inner row. `url` is the page that it was harvested from."""

    cells: dict[str, list[KnownValue]] = field(default_factory=dict)
    lists: set[str] = field(default_factory=set)
    inner: dict[str, list["KnownRow"]] = field(default_factory=dict)
    url: str = ""

    @property
    def keys(self) -> dict[str, KnownValue]:
        """What it can be recognised by: its atoms, else its lists, else its first inner row."""
        atoms = {column: cell for column, cell in self.cells.items() if column not in self.lists}
        if own := atoms or self.cells:
            return {column: cell[0] for column, cell in own.items()}
        return next((rows[0].keys for rows in self.inner.values() if rows), {})

    def is_from(self, page: Page) -> bool:
        return bool(self.url) and self.url == without_fragment(page.url)

    def descendants(self) -> Iterator[KnownValue]:
        for rows in self.inner.values():
            for row in rows:
                yield from chain(*row.cells.values(), row.descendants())


def atoms_of(cell: Any) -> list[str | float]:
    atoms = cell if isinstance(cell, list) else [cell]
    return [
        each
        for each in atoms
        if (isinstance(each, str) and each.strip()) or isinstance(each, int | float)
    ]


def text_of(atom: str | float) -> str:
    if isinstance(atom, bool):
        return str(atom).lower()
    return collapse(atom) if isinstance(atom, str) else number_key(atom)


def url_of(obj: Object) -> str:
    url = obj.get("_page")
    return without_fragment(url) if isinstance(url, str) else ""
