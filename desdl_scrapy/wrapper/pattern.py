"""The oe-pattern: a scheme, the rules for its columns, and extraction by them."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from desdl_scrapy.files import MEGABYTE, read_text, writing
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.tree import Element
from desdl_scrapy.page.values import apply_types
from desdl_scrapy.tables.scheme import Object, Table
from desdl_scrapy.wrapper import pattern_file
from desdl_scrapy.wrapper.assembly import Assembly, ExtractedRow
from desdl_scrapy.wrapper.cells import Pair
from desdl_scrapy.wrapper.currencies import schema_currency
from desdl_scrapy.wrapper.labels import Scan
from desdl_scrapy.wrapper.page_kinds import has_landmarks, is_about_many, is_about_one, share_of
from desdl_scrapy.wrapper.rules import ColumnRules, TableRules
from desdl_scrapy.wrapper.structured import structured_data
from desdl_scrapy.wrapper.voting import Testimony

MAX_PATTERN_BYTES = 4 * MEGABYTE


class Response(Protocol):
    """What is needed of a Scrapy response. One of requests or httpx has `content` for `body`."""

    @property
    def body(self) -> bytes: ...
    @property
    def url(self) -> str: ...
    @property
    def headers(self) -> Any: ...


PageSource = Page | Response | Path | str | bytes


class Found(NamedTuple):
    """A value as text, and where it came from. `record` counts the page's objects from 0."""

    column: str
    value: str
    element: Element
    attribute: str | None
    record: int


@dataclass(frozen=True)
class Pattern:
    """What `desdl learn` makes.

    `landmarks` are selectors that the example pages had around their values. They tell a page of
    the same kind from one that merely has a heading too. So does `subject`, the schema.org type
    of what they were about. A pattern keeps the `version` of the format that it was read in.
    """

    scheme: Table
    table: TableRules
    types: Mapping[str, str] = field(default_factory=dict)
    landmarks: tuple[str, ...] = ()
    subject: str = ""
    version: int = pattern_file.VERSION

    @classmethod
    def load(cls, path: Path | str) -> "Pattern":
        return cls.from_json(read_text(Path(path), MAX_PATTERN_BYTES), str(path))

    @classmethod
    def from_json(cls, text: str, source: str) -> "Pattern":
        """Raises InputError, which names `source`."""
        return cls(*pattern_file.parse(text, source))

    def to_json(self) -> str:
        return pattern_file.write(
            self.scheme, self.table, self.types, self.landmarks, self.subject, self.version
        )

    def save(self, path: Path | str) -> None:
        with writing(Path(path)) as file:
            file.write(self.to_json().encode())

    def extract(self, page: PageSource, url: str = "") -> list[Object]:
        """The page's objects: none if it is a page of another kind. Raises PageError."""
        page = _as_page(page, url)
        rows = self.rows(page)
        if not self.types:
            return [row.plain() for row in rows]
        return [self._typed(row, page) for row in rows]

    def _typed(self, row: ExtractedRow, page: Page) -> Object:
        obj = apply_types(row.plain(sourced=self.version > 1), self.types, page)
        prices = {name.casefold() for name, type in self.types.items() if type == "price"}
        for column, cell in row.cells.items():
            is_price = column.casefold() in prices and obj.get(column)
            if (
                is_price
                and isinstance(cell, Pair)
                and (code := schema_currency(cell, obj[column], page))
            ):
                obj["_currency"] = {column: code} | obj.get("_currency", {})
        return obj

    def locate(self, page: PageSource, url: str = "") -> list[Found]:
        """The values that `extract` gives, each with the dotted path of its column."""
        return [
            Found(column, pair.value, pair.place.element, pair.place.attribute, number)
            for number, row in enumerate(self.rows(_as_page(page, url)))
            for column, pair in row.pairs()
        ]

    def rows(self, page: Page) -> list[ExtractedRow]:
        """The objects before their types are applied, each value with its place."""
        return self._rows(page, None)

    @cached_property
    def has_witnesses(self) -> bool:
        return any(
            isinstance(each, ColumnRules) and each.witnesses for _, each in self.table.walk()
        )

    def testimony(self, page: Page) -> Counter[Testimony]:
        """Counts the rows in which each voting witness agrees, differs or is silent."""
        testimony: Counter[Testimony] = Counter()
        return testimony if self._rows(page, testimony) else Counter()

    def _rows(self, page: Page, testimony: Counter[Testimony] | None) -> list[ExtractedRow]:
        scan = Scan(page, is_literal=self.version == 1)
        rows = Assembly(scan, testimony).objects(self.table, self.scheme)
        return rows if rows and self._is_own_kind(scan, rows) else []

    def _is_own_kind(self, scan: Scan, rows: list[ExtractedRow]) -> bool:
        if not self.landmarks:
            return True
        filled = share_of(self.scheme, {name for row in rows for name in row.cells})
        if scan.is_literal or self.table.rows != "page":
            return has_landmarks(scan, self.landmarks, filled)
        if has_landmarks(scan, self.landmarks, filled):
            return filled == 1 or not is_about_many(scan, rows[0])
        is_declared = filled >= 0.5 and self.subject in structured_data(scan.page).subjects
        return is_declared or is_about_one(scan, rows[0], self.scheme)


def _as_page(page: PageSource, url: str) -> Page:
    if isinstance(page, Page):
        return Page(page.body, url, page.content_type) if url and url != page.url else page
    if isinstance(page, str | bytes):
        return Page(page, url)
    if isinstance(page, Path):
        return Page.read(page, url or None)
    header = page.headers.get("Content-Type") or ""
    content_type = header.decode("latin-1") if isinstance(header, bytes) else header
    body = page.content if hasattr(page, "content") else page.body
    return Page(body, url or str(page.url), content_type)
