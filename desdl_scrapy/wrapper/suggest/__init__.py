"""Suggests a page's objects and its next page, with no examples.

A suggestion is not a pattern: `Suggestion.examples` gives it to the learner, which makes one.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

from desdl_scrapy.errors import PageError
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.tree import Element
from desdl_scrapy.tables.scheme import Object
from desdl_scrapy.wrapper.examples import Example, Examples
from desdl_scrapy.wrapper.learn import MOST_ELEMENTS
from desdl_scrapy.wrapper.suggest.details import Subject
from desdl_scrapy.wrapper.suggest.kinds import LEAST_LISTING_WORTH, PageKind, kind_of_page
from desdl_scrapy.wrapper.suggest.listings import best_listing
from desdl_scrapy.wrapper.suggest.next_links import NextLink, next_link
from desdl_scrapy.wrapper.suggest.outline import Outline
from desdl_scrapy.wrapper.suggest.tables import listing_columns
from desdl_scrapy.wrapper.suggest.values import SuggestedColumn, SuggestedValue

__all__ = ["NextLink", "SuggestedColumn", "SuggestedValue", "Suggestion", "suggest", "suggest_one"]


@dataclass(frozen=True, eq=False)
class Suggestion:
    """`rows` has the first element of each object on a listing. Other pages have one object."""

    page: Page
    kind: PageKind
    columns: Sequence[SuggestedColumn]
    next: NextLink | None
    rows: Sequence[Element] = ()

    @property
    def types(self) -> dict[str, str]:
        return {column.name: column.type for column in self.columns}

    def objects(self, *, with_spares: bool = False) -> list[Object]:
        """Values are as the page writes them, but for a product's price, currency and stock."""
        columns = [each for each in self.columns if with_spares or not each.is_spare]
        return self._objects(columns, lambda each: each.meaning or each.text)

    def examples(self, names: Collection[str] | None = None, page_name: str = "") -> Examples:
        """What to give `learn`, for the named columns or else for all that are not spare."""
        columns = [
            each
            for each in self.columns
            if (not each.is_spare if names is None else each.name in names)
        ]
        objects = self._objects(columns, lambda each: each.pinned)
        types = {each.name: each.type for each in columns if each.type != "text"}
        return Examples([Example(self.page, objects, partial=True, name=page_name)], types=types)

    @staticmethod
    def _objects(
        columns: Sequence[SuggestedColumn], write: Callable[[SuggestedValue], Any]
    ) -> list[Object]:
        objects: dict[int, Object] = {}
        for column in columns:
            for row, cell in column.cells.items():
                written = list(map(write, cell))
                objects.setdefault(row, {})[column.name] = written if column.is_list else written[0]
        return [objects[row] for row in sorted(objects)]


def suggest(page: Page) -> Suggestion:
    """Raises PageError for a page that cannot be read, or that is too long to learn from."""
    if len(page.document.select("*")) > MOST_ELEMENTS:
        raise PageError(f"it has over {MOST_ELEMENTS:,} elements", cure="try a shorter page")
    outline = Outline(page)
    subject, following = Subject(outline), next_link(page)
    listing = best_listing(outline, following.element if following else None)
    records = listing.records if listing and listing.worth >= LEAST_LISTING_WORTH else []
    columns = listing_columns(outline, records) if records else []
    kind = kind_of_page(outline, subject, records, columns, has_next=following is not None)
    if kind == "listing":
        return Suggestion(page, kind, columns, following, [each[0].element for each in records])
    return _about_one(page, subject, kind, following)


def suggest_one(page: Page) -> Suggestion:
    """Reads a page that is known to be about one thing, because a listing's row led to it."""
    subject = Subject(Outline(page))
    return _about_one(page, subject, "product" if subject.price else "detail", None)


def _about_one(
    page: Page, subject: Subject, kind: PageKind, following: NextLink | None
) -> Suggestion:
    columns = subject.columns(kind == "product")
    if len(columns) < 2:
        return Suggestion(page, "none", [], following)
    return Suggestion(page, kind, columns, following)
