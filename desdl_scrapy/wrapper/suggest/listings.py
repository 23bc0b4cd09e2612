"""Chooses, among a page's sets of records, the one that the page is about."""

import re
from collections import Counter
from collections.abc import Sequence
from statistics import mean
from typing import NamedTuple

from desdl_scrapy.page.tree import Element
from desdl_scrapy.wrapper.suggest.alignment import Aligner
from desdl_scrapy.wrapper.suggest.columns import distinct, read_columns
from desdl_scrapy.wrapper.suggest.forms import TextForm, usual_form
from desdl_scrapy.wrapper.suggest.outline import HEADINGS, Outline, Zone
from desdl_scrapy.wrapper.suggest.records import (
    RecordBoxes,
    is_index,
    is_menu,
    likely_record_sets,
    prominence,
    text_worth,
)
from desdl_scrapy.wrapper.suggest.values import SuggestedColumn

_SETS_ALIGNED = 12
_ROWS_JUDGED = 60  # of each set, to choose among them
_GROUPED_SHARE = 0.7  # of the leaves of groups, which are in their records
_FIGURE = re.compile(r"\d\D?\d")
_PAGER_REACH = 30  # leaves


class Listing(NamedTuple):
    """`worth` grows with how much the records say, and falls for menus and asides."""

    records: list[RecordBoxes]
    worth: float
    is_regular: bool = False  # each record has a figure and something else, so it is no mere field

    def holds_several(self, other: "Listing") -> bool:
        """Whether these records are only groups of the other's, such as those of one day."""
        if not other.is_regular or len(other.records) < 1.9 * len(self.records):
            return False
        own, theirs = (
            {at for record in each.records for at in range(record[0].start, record[-1].end)}
            for each in (self, other)
        )
        return len(own & theirs) >= _GROUPED_SHARE * len(own)


def best_listing(outline: Outline, pager: Element | None) -> Listing | None:
    """`pager` is the link to the next page, which stands by the listing that it continues."""
    address = pager.attr("href") if pager is not None else None
    pagers = [e.start for e in outline.leaves if e.address and e.address.text == address]
    heading = next((box.start for box in outline.boxes if box.tag == "h1"), 0)
    listings = []
    for records in likely_record_sets(outline, _SETS_ALIGNED):
        start, end = records[0][0].start, records[-1][-1].end
        is_paged = any(0 <= gap <= _PAGER_REACH for at in pagers for gap in (start - at, at - end))
        standing = 2 if is_paged and not records[0][0].zone & Zone.FRAME else prominence(records)
        standing *= 0.5 if end <= heading else 1
        judged = records[:_ROWS_JUDGED]
        columns = distinct(read_columns(Aligner(outline, judged).parts(), ()))
        usual = [e for e in columns if not e.is_spare and 2 * len(e.cells) >= len(judged)]
        worth = _worth(outline, records, usual) * standing
        listings.append(Listing(records, worth, _is_regular(usual, len(judged))))
    if not listings:
        return None
    listings.sort(key=lambda listing: -listing.worth)
    best = listings[0]
    while inner := next(filter(best.holds_several, listings), None):
        best = inner
    return Listing(_without_strays(outline, best.records), listings[0].worth)


def _is_regular(columns: Sequence[SuggestedColumn], rows: int) -> bool:
    varied = [e for e in columns if len(set(e.texts)) > rows / 2 and len(e.cells) >= 0.9 * rows]
    texts = [each.texts for each in varied if each.type != "url"]
    has_figure = any(sum(bool(_FIGURE.search(e)) for e in each) >= 0.9 * rows for each in texts)
    has_words = any(usual_form(each)[0] is TextForm.WORDS or " " in each[0] for each in texts)
    return len(varied) > 1 and has_figure and has_words


def _worth(
    outline: Outline, records: Sequence[RecordBoxes], usual: Sequence[SuggestedColumn]
) -> float:
    judged = records[:_ROWS_JUDGED]
    texts = [each for each in usual if each.type != "url" and len(set(each.texts)) > 1]
    if not texts:
        return 0
    breadth = 0.15 if is_menu(outline, judged) else (0.35, 0.75, 0.9, 1)[min(len(texts), 4) - 1]
    if is_index(outline, judged):
        breadth = 0.04
    if _is_running_text(judged):
        breadth *= 0.3
    if any(_is_of_labels(each.texts) for each in texts):
        breadth *= 0.4
    if len(records) == 2 or all(map(_is_prose, usual)):
        breadth *= 0.6  # such are the sections of an article
    if any(len(record) > 1 for record in judged):
        # A run could as well be cut before any of its siblings, but then some rows have gaps.
        breadth *= 1.1 if records[0][0].tag in (*HEADINGS, "dt", "a") else 1
        breadth *= (mean(len(each.cells) for each in usual) / len(judged)) ** 2
    each_row = sum(map(_column_worth, usual)) / len(judged)
    # Of two readings of the same text, the one with more rows has not taken several for one.
    return float(each_row * len(records) ** 1.15 * breadth)


def _is_running_text(records: Sequence[RecordBoxes]) -> bool:
    """Whether they are paragraphs that start with words, and end as sentences do."""
    boxes = [each[0] for each in records if len(each) == 1 and each[0].tag in ("p", "blockquote")]
    sentences = (e for e in boxes if len(e.children[0].run) > 40 and e.text.endswith((".", "。")))
    return sum(1 for _ in sentences) > 0.7 * len(records)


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
    columns = read_columns(Aligner(outline, records).parts(), ())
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
