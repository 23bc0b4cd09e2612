"""Tells whether a page is about its records, or about one thing."""

from collections.abc import Sequence
from typing import Literal

from desdl_scrapy.wrapper.suggest.details import Subject
from desdl_scrapy.wrapper.suggest.forms import usual_form
from desdl_scrapy.wrapper.suggest.outline import Box, Outline, Zone
from desdl_scrapy.wrapper.suggest.records import RecordBoxes, table_headings
from desdl_scrapy.wrapper.suggest.values import SuggestedColumn

PageKind = Literal["listing", "product", "detail", "none"]

LEAST_LISTING_WORTH = 4

_PRICE_LINES = 4  # a product may have so many: the former price, the present one, the saving
_ONE_THING = ("Article", "Recipe", "JobPosting", "Event", "Movie", "Book", "Course", "Restaurant")
# The least share of a page's text that its records must have, for it to be a listing.
_PAGED_SHARE, _USUAL_SHARE, _DOUBTED_SHARE = 0.05, 0.15, 0.6
# The least score of a price, for a page with no markup to be a product's.
_WITH_BUTTON, _WITHOUT_RIVALS, _AMONG_PRICES, _WITH_PAGER = -0.5, 0.5, 1.5, 3.5


def kind_of_page(
    outline: Outline,
    subject: Subject,
    records: Sequence[RecordBoxes],
    columns: Sequence[SuggestedColumn],
    *,
    has_next: bool,
) -> PageKind:
    named = {each.name for each in columns}
    has_prices = "price" in named and (
        "url" in named or len(records) > (_PRICE_LINES if subject.buttons else 2)
    )
    is_wide = sum(not e.is_spare and len(e.cells) == len(records) for e in columns) > 2
    if _is_product(subject, records, has_prices=has_prices, is_wide=is_wide, has_next=has_next):
        return "product"
    if not records or (subject.headline and not has_next and not _is_table(records, columns)):
        return "detail"
    listed = sum(box.size for record in records for box in record)
    shown = sum(leaf.size for leaf in outline.leaves if not leaf.zone & Zone.FRAME)
    is_aside = records[0][0].zone & (Zone.RELATED | Zone.FRAME)
    is_doubted = is_aside or (subject.type in _ONE_THING and not table_headings(records[0][0]))
    if is_doubted and not has_next and not _has_own_links(records, columns):
        return "detail"
    least = _PAGED_SHARE if has_next else _DOUBTED_SHARE if is_doubted else _USUAL_SHARE
    is_all_there_is = not is_doubted and len(subject.columns(False)) < 2
    return "listing" if is_all_there_is or listed >= least * shown else "detail"


def _is_product(
    subject: Subject,
    records: Sequence[RecordBoxes],
    *,
    has_prices: bool,
    is_wide: bool,
    has_next: bool,
) -> bool:
    """`is_wide` records have over two columns, so an amount in one is not the page's price."""

    def is_listed(box: Box | None) -> bool:
        return bool(box and any(each[0].start <= box.start < each[-1].end for each in records))

    price = subject.price
    has_own_price = price is not None and not (has_prices and is_listed(price.box))
    if subject.type == "Product":
        return has_own_price or not has_next
    if not (price and price.box and has_own_price and subject.headline):
        return False
    if is_listed(subject.headline) and (has_prices or has_next):
        return False
    can_buy = not all(map(is_listed, subject.buttons))
    if has_next and (has_prices or not can_buy):
        return price.score >= _WITH_PAGER
    if can_buy:
        return price.score >= _WITH_BUTTON
    if (
        subject.type in _ONE_THING
        or price.traits["in_sentence"]
        or (is_wide and is_listed(price.box))
    ):
        return False
    return price.score >= (_AMONG_PRICES if has_prices else _WITHOUT_RIVALS)


def _has_own_links(records: Sequence[RecordBoxes], columns: Sequence[SuggestedColumn]) -> bool:
    links = (each for each in columns if each.name == "url")
    return len(records) > 4 and any(len(set(each.texts)) >= 0.9 * len(records) for each in links)


def _is_table(records: Sequence[RecordBoxes], columns: Sequence[SuggestedColumn]) -> bool:
    """False for the paragraphs of a text, and for the labels and values of one thing."""
    steady = [c for c in columns if not c.is_spare and len(c.cells) >= 0.8 * len(records)]
    is_of_pairs = len(steady) == 2 and all(each.type == "text" for each in steady)
    if is_of_pairs and records[0][0].tag in ("tr", "dt") and not table_headings(records[0][0]):
        return usual_form(steady[1].texts)[1] >= 0.9
    return len(steady) > 1
