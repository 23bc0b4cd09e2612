"""Suggests a page's objects and its next page, with no examples.

A suggestion is not a pattern: `Suggestion.examples` gives it to the learner, which makes one.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from desdl_scrapy.errors import PageError
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.tree import Element
from desdl_scrapy.tables.scheme import Object
from desdl_scrapy.wrapper.examples import Example, Examples
from desdl_scrapy.wrapper.learn import MOST_ELEMENTS
from desdl_scrapy.wrapper.suggest.details import Subject
from desdl_scrapy.wrapper.suggest.listings import Listing, best_listing, listing_columns
from desdl_scrapy.wrapper.suggest.next_links import NextLink, next_link
from desdl_scrapy.wrapper.suggest.outline import Outline, Zone
from desdl_scrapy.wrapper.suggest.values import SuggestedColumn, SuggestedValue

__all__ = ["NextLink", "SuggestedColumn", "SuggestedValue", "Suggestion", "suggest"]

PageKind = Literal["listing", "product", "detail", "none"]

_LEAST_LISTING_WORTH = 6


@dataclass(frozen=True)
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
    subject, listing, following = Subject(outline), best_listing(outline), next_link(page)
    kind = _kind(outline, subject, listing, following is not None)
    if listing and kind == "listing":
        rows = [record[0].element for record in listing.records]
        return Suggestion(page, kind, listing_columns(outline, listing.records), following, rows)
    columns = subject.columns(kind == "product")
    if len(columns) < 2:
        return Suggestion(page, "none", [], following)
    return Suggestion(page, kind, columns, following)


def _kind(outline: Outline, subject: Subject, listing: Listing | None, has_next: bool) -> PageKind:
    records = listing.records if listing and listing.worth >= _LEAST_LISTING_WORTH else []

    def is_listed(start: int) -> bool:
        return any(record[0].start <= start < record[-1].end for record in records)

    price, headline = subject.price, subject.headline
    has_own_price = price and not (price.box and is_listed(price.box.start))
    if subject.type == "Product" and (has_own_price or not has_next):
        return "product"
    if price and price.box and headline and has_own_price and not is_listed(headline.start):
        can_buy = any(not is_listed(button.start) for button in subject.buttons)
        if price.score >= (0 if can_buy else 3 if has_next else 1.5):
            return "product"
    if not records:
        return "detail"
    listed = sum(box.size for record in records for box in record)
    shown = sum(leaf.size for leaf in outline.leaves if leaf.run and not leaf.zone & Zone.FRAME)
    least = 0.05 if has_next else 0.6 if subject.type in _ONE_THING else 0.15
    is_aside = records[0][0].zone & (Zone.RELATED | Zone.FRAME)
    return "listing" if listed >= (0.6 if is_aside else least) * shown else "detail"


_ONE_THING = ("Article", "Recipe", "JobPosting", "Event", "Movie", "Book", "Course", "Restaurant")
