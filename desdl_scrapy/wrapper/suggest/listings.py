"""The table that a page lists: the best of its sets of records, with named and typed columns."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from desdl_scrapy.page.page import Page
from desdl_scrapy.page.tree import Element
from desdl_scrapy.page.values import convert
from desdl_scrapy.wrapper.suggest.alignment import Aligner
from desdl_scrapy.wrapper.suggest.columns import (
    columns_of,
    heading_columns,
)
from desdl_scrapy.wrapper.suggest.fields import with_fields
from desdl_scrapy.wrapper.suggest.forms import TextForm, form_of, usual_form
from desdl_scrapy.wrapper.suggest.outline import HEADINGS, Outline, Zone
from desdl_scrapy.wrapper.suggest.prices import record_prices
from desdl_scrapy.wrapper.suggest.records import (
    RecordBoxes,
    likely_record_sets,
    prominence,
    table_headings,
    text_worth,
)
from desdl_scrapy.wrapper.suggest.values import SuggestedColumn

MOST_COLUMNS = 25

_SETS_ALIGNED = 10
_ROWS_JUDGED = 60  # of each set, to choose among them
_ROWS_TYPED = 12
_PAGER_REACH = 30  # leaves
_TYPES = {TextForm.PRICE: "price", TextForm.DATE: "date", TextForm.NUMBER: "number"}
_MENU_FORMS = (TextForm.WORDS, TextForm.MARKS)
_VAGUE_NAMES = ("", "group")


class Listing(NamedTuple):
    """`worth` grows with how much the records say, and falls for menus and asides."""

    records: list[RecordBoxes]
    worth: float


def best_listing(outline: Outline, pager: Element | None) -> Listing | None:
    """`pager` is the link to the next page, which stands by the listing that it continues."""
    address = pager.attr("href") if pager is not None else None
    pagers = [e.start for e in outline.leaves if e.address and e.address.text == address]
    listings = []
    for records in likely_record_sets(outline, _SETS_ALIGNED):
        start, end = records[0][0].start, records[-1][-1].end
        is_paged = any(0 <= gap <= _PAGER_REACH for at in pagers for gap in (start - at, at - end))
        standing = 2 if is_paged and not records[0][0].zone & Zone.FRAME else prominence(records)
        listings.append(Listing(records, _worth(outline, records) * standing))
    best = max(listings, key=lambda listing: listing.worth, default=None)
    return best and Listing(_without_strays(outline, best.records), best.worth)


def _worth(outline: Outline, records: Sequence[RecordBoxes]) -> float:
    judged = records[:_ROWS_JUDGED]
    columns = _distinct(columns_of(Aligner(outline, judged).parts(), ()))
    usual = [each for each in columns if not each.is_spare and 2 * len(each.cells) >= len(judged)]
    texts = [each for each in usual if each.type != "url" and len(set(each.texts)) > 1]
    if not texts:
        return 0
    breadth = 0.15 if _is_menu(outline, judged) else (0.35, 0.75, 0.9, 1)[min(len(texts), 4) - 1]
    if any(_is_of_labels(each.texts) for each in texts):
        breadth *= 0.4
    if len(records) == 2 or all(map(_is_prose, usual)):
        breadth *= 0.6  # such are the sections of an article
    if len(records[0]) > 1 and records[0][0].tag in (*HEADINGS, "dt", "a"):
        breadth *= 1.1  # a run could as well be cut before any of its other siblings
    each_row = sum(map(_column_worth, usual)) / len(judged)
    # Of two readings of the same text, the one with more rows has not taken several for one.
    return float(each_row * len(records) ** 1.15 * breadth)


def _is_menu(outline: Outline, records: Sequence[RecordBoxes]) -> bool:
    """Whether the records are links and nothing else, with no pictures, dates or prices."""
    leaves = [leaf for each in records for leaf in outline.leaves[each[0].start : each[-1].end]]
    shown = [leaf for leaf in leaves if leaf.tag != "a"]
    plain = (leaf for leaf in shown if leaf.run and form_of(leaf.run) in _MENU_FORMS)
    return sum(leaf.element.closest("a") is not None for leaf in plain) >= 0.9 * len(shown)


def _is_prose(column: SuggestedColumn) -> bool:
    return column.type != "url" and usual_form(column.texts)[0] is TextForm.WORDS


def _is_of_labels(texts: Sequence[str]) -> bool:
    """Labels that come round again show that the rows are the fields of larger records."""
    return 2 * sum(text.endswith(":") for text in texts) > len(texts) > 1.5 * len(set(texts))


def _column_worth(column: SuggestedColumn) -> float:
    texts = [value.text for _, value in column.firsts]
    variety = 0.1 if len(set(texts)) == 1 else 0.5 + len(set(texts)) / len(texts) / 2
    if column.type == "url":
        return len(texts) * variety * 0.7
    form, share = usual_form(texts)
    if form in (TextForm.PRICE, TextForm.DATE):
        return len(texts) * 3 * share
    worth = sum(text_worth(len(text)) for text in texts) * variety * share
    return worth / 2 if column.is_list else worth


def _without_strays(outline: Outline, records: list[RecordBoxes]) -> list[RecordBoxes]:
    """Leaves out what is built like a record, but lacks the kinds of value that the others have.

    Such are a table's headings in plain cells, and a banner among products.
    """
    columns = columns_of(Aligner(outline, records).parts(), ())
    fits: Counter[int] = Counter()
    telling = 0
    for column in columns:
        if not column.is_spare and len(column.cells) >= 0.7 * len(records):
            is_link = column.type == "url"
            figures = [row for row, value in column.firsts if any(map(str.isdigit, value.text))]
            if is_link or len(figures) >= 0.7 * len(records):
                fits.update(column.cells.keys() if is_link else figures)
                telling += 1
    ends = (0, len(records) - 1) if len(records) > 5 else ()
    kept = [
        record
        for row, record in enumerate(records)
        if fits[row] > telling / 2 or (fits[row] >= telling / 4 and not (telling and row in ends))
    ]
    return kept if len(kept) > 1 else records


def listing_columns(outline: Outline, records: Sequence[RecordBoxes]) -> list[SuggestedColumn]:
    read = columns_of(Aligner(outline, records).parts(), _headings(records))
    least = max(len(records) // 15, 1)
    columns = [
        field
        for column in _distinct([*read, *heading_columns(outline, records)])
        if len(column.cells) >= least and set(map(form_of, column.texts)) != {TextForm.MARKS}
        for field in ([column] if column.type == "url" else with_fields(column))
    ]
    price = SuggestedColumn.of("price", record_prices(outline, records))
    columns = _with_price(_distinct(columns), price, len(records))
    ranked = sorted(columns, key=lambda each: _rank(each, len(records)))[:MOST_COLUMNS]
    columns = sorted((each for each in columns if each in ranked), key=lambda each: each.is_spare)
    for column in columns:
        column.type = type_of(column, outline.page)
    _name(columns)
    return columns


def _headings(records: Sequence[RecordBoxes]) -> Sequence[str]:
    """A table's headings, or else those in the plain cells of the row above the first record."""
    row = records[0][0]
    if headings := table_headings(row):
        return headings
    rows = row.parent.children if row.parent and row.tag == "tr" else [row]
    return [cell.text for cell in rows[0].children] if rows[0] is not row else ()


def _rank(column: SuggestedColumn, rows: int) -> float:
    """Low for the columns that are kept when there are too many."""
    is_constant = len(set(column.texts)) == 1
    return 0.6 * column.is_spare + 0.5 * is_constant - len(column.cells) / rows


def _with_price(
    columns: list[SuggestedColumn], price: SuggestedColumn, rows: int
) -> list[SuggestedColumn]:
    """Puts the present price in the place of the columns that have it, and names the title."""
    if 2 * len(price.cells) < rows:
        return columns
    prices = {(row, value.text) for row, value in price.firsts}
    place = len(columns)
    for number, column in enumerate(columns):
        if 2 * sum((row, value.text) in prices for row, value in column.firsts) > len(column.cells):
            column.is_spare, place = True, place if column.is_spare else min(place, number)
        if usual_form(column.texts)[0] is TextForm.PRICE and column_name(column.name) in (
            "",
            "price",
        ):
            column.name = "other price"
    texts = [each for each in columns if each.type == "text" and not each.is_spare]
    if texts and not any(column_name(each.name) in ("name", "title") for each in texts):
        max(texts, key=_likeness_to_title).name = "title"
    columns = [*columns[:place], price, *columns[place:]]
    return [each for each in columns if each is price or each.texts != price.texts]


def _likeness_to_title(column: SuggestedColumn) -> float:
    written = "".join(column.texts)
    is_words = 2 * sum(map(str.isalpha, written)) > len(written) and not column.is_list
    is_prominent = column.firsts[0][1].element.closest("a, h2, h3, h4") is not None
    return len(set(column.texts)) * (1 + 2 * is_words) * (1 + is_prominent)


def _distinct(columns: Sequence[SuggestedColumn]) -> list[SuggestedColumn]:
    """Leaves out a column that says nothing that a fuller or an earlier one does not."""
    kept: dict[SuggestedColumn, set[object]] = {}
    for column in sorted(columns, key=lambda each: (each.is_spare, -len(each.cells))):
        said: set[object] = {(row, *(v.text for v in cell)) for row, cell in column.cells.items()}
        if said and not any(said <= others for others in kept.values()):
            kept[column] = said
    return [column for column in columns if column in kept]


def type_of(column: SuggestedColumn, page: Page) -> str:
    """The type that the values convert to. Digits that name a thing, as 0042 does, stay text."""
    if column.type != "text":
        return column.type
    form, share = usual_form(column.texts)
    type = _TYPES.get(form)
    if not type or share < 0.9 or any(re.match(r"0\d+$|\d{6,}$", text) for text in column.texts):
        return "text"
    values = [value for _, value in column.firsts if form_of(value.text) is form][:_ROWS_TYPED]
    converted = [convert(str(each.sourced.as_meant(type, page)), type, page) for each in values]
    if not all(converted):
        return "text"
    is_whole = all(each and isinstance(each.value, int) for each in converted)
    return "integer" if type == "number" and is_whole else type


def column_name(words: str) -> str:
    """Words as a name that a script, a query and SQL all take."""
    name = "_".join(re.findall(r"[^\W_]+", words.casefold())[:4])
    return name if name[:1].isalpha() else ""


def _likeness_to_own_link(column: SuggestedColumn) -> tuple[int, int]:
    """A record's own page is linked from its title, and from no other record."""
    words = sum(len(value.element.text.split()) for _, value in column.firsts)
    return len(set(column.texts)), words


def _name(columns: Sequence[SuggestedColumn]) -> None:
    """A column that the page does not name is named for its type. A second one gets a number."""
    taken: set[str] = set()
    links = [each for each in columns if each.name == "url" and not each.is_spare]
    main_link = max(links, key=_likeness_to_own_link, default=None)
    for column in sorted(
        columns, key=lambda each: (each is not main_link, each.is_spare, each.name != "title")
    ):
        name = column_name(column.name)
        is_words = usual_form(column.texts)[0] is TextForm.WORDS
        if name in _VAGUE_NAMES and column.type in ("price", "date"):
            name = column.type
        elif not name and is_words:
            name = "text" if taken & {"title", "name"} else "title"
        name = name or ("code" if column.type == "text" else "number")
        numbered = (f"{name}_{number}" for number in range(2, MOST_COLUMNS + 2))
        column.name = next(each for each in (name, *numbered) if each not in taken)
        taken.add(column.name)
