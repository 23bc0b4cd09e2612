"""Makes a table of a listing's records, with named and typed columns."""

import re
from collections.abc import Sequence

from desdl_scrapy.page.page import Page
from desdl_scrapy.page.values import convert
from desdl_scrapy.wrapper.suggest.alignment import Aligner
from desdl_scrapy.wrapper.suggest.columns import distinct, heading_columns, read_columns
from desdl_scrapy.wrapper.suggest.fields import other_fields, with_fields
from desdl_scrapy.wrapper.suggest.forms import TextForm, form_of, usual_form
from desdl_scrapy.wrapper.suggest.outline import Outline
from desdl_scrapy.wrapper.suggest.prices import record_prices
from desdl_scrapy.wrapper.suggest.records import RecordBoxes, table_headings
from desdl_scrapy.wrapper.suggest.values import SuggestedColumn

MOST_COLUMNS = 25

_ROWS_TYPED = 12
_TYPES = {TextForm.PRICE: "price", TextForm.DATE: "date", TextForm.NUMBER: "number"}
_VAGUE_NAMES = ("", "group")


def listing_columns(outline: Outline, records: Sequence[RecordBoxes]) -> list[SuggestedColumn]:
    read = read_columns(Aligner(outline, records).parts(), _headings(records))
    read[:1] = [_filled_down(each, len(records)) for each in read[:1]]
    least = max(len(records) // 15, 1)
    columns = [
        field
        for column in distinct([*read, *heading_columns(outline, records)])
        if len(column.cells) >= least and set(map(form_of, column.texts)) != {TextForm.MARKS}
        for field in ([column] if column.type == "url" else with_fields(column))
    ]
    price = SuggestedColumn.of("price", record_prices(outline, records))
    columns = _with_price(distinct(columns), price, len(records))
    ranked = sorted(columns, key=lambda each: _rank(each, len(records)))[:MOST_COLUMNS]
    others = (field for each in ranked for field in other_fields(each))
    columns += (more := [e for e in distinct([*ranked, *others]) if e not in ranked])
    ranked = [*ranked, *more][:MOST_COLUMNS]
    columns = sorted((each for each in columns if each in ranked), key=lambda each: each.is_spare)
    for column in columns:
        column.type = type_of(column, outline.page)
    _name(columns)
    return columns


def _filled_down(first: SuggestedColumn, rows: int) -> SuggestedColumn:
    """A table's first column may give a date only where it changes."""
    is_dated = usual_form(first.texts) == (TextForm.DATE, 1) and 0 in first.cells
    if (
        is_dated
        and len(set(first.texts)) == len(first.cells)
        and first.cells[0][0].element.closest("td, th")
    ):
        for row in range(1, rows):
            first.cells.setdefault(row, first.cells[row - 1])
        first.cells = dict(sorted(first.cells.items()))
    return first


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
        is_price = usual_form(column.texts)[0] is TextForm.PRICE
        if is_price and column_name(column.name) in ("", "price"):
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
    words = sum(len(text.split()) for text in {value.element.text for _, value in column.firsts})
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
