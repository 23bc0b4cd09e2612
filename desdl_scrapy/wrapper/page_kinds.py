"""Tells a page of the examples' kind from an error page, a listing, or another site's page."""

import re
from collections.abc import Container, Sequence

from desdl_scrapy.page.values.prices import read_price
from desdl_scrapy.tables.scheme import Table
from desdl_scrapy.wrapper.assembly import ExtractedRow
from desdl_scrapy.wrapper.cells import Pair
from desdl_scrapy.wrapper.labels import Scan

_NAMED = re.compile(r"[.#\[]")  # a selector that has a class, an id or an attribute


def share_of(scheme: Table, found: Container[str]) -> float:
    """The share of a variant's columns that are among those found, for the fullest variant."""
    return max(
        sum(column.name in found for column in variant) / (len(variant) or 1)
        for variant in scheme.variants
    )


def has_landmarks(scan: Scan, landmarks: Sequence[str], filled: float) -> bool:
    """The fewer columns are `filled`, the more landmarks must be there."""
    needed = int((1 - filled) * len(landmarks) + 1e-9) + 1
    for landmark in landmarks:
        needed -= scan.page.document.select_one(landmark) is not None
        if not needed:
            return True
    return False


def is_about_one(scan: Scan, row: ExtractedRow, scheme: Table) -> bool:
    """Whether most columns are there just once, as on the plainer page of a sold-out product.

    A headline and a price are not enough, since a home page has those.
    """
    lone = {name: pair for name, pair in _atoms(row).items() if not _is_repeated(pair, scan)}
    return share_of(scheme, lone) > 0.5 and any(map(_is_telling, lone.values()))


def is_about_many(scan: Scan, row: ExtractedRow) -> bool:
    """Whether most values are the first of several, and not in the markup that the examples had."""
    strayed = (pair for pair in _atoms(row).values() if pair.rule.prefer and not pair.is_preferred)
    return sum(_is_repeated(pair, scan) for pair in strayed) > max(len(row.cells) / 2, 1)


def _atoms(row: ExtractedRow) -> dict[str, Pair]:
    """Those that the columns' own rules found."""
    cells = row.cells.items()
    return {name: cell for name, cell in cells if isinstance(cell, Pair) and not cell.is_witness}


def _is_repeated(pair: Pair, scan: Scan) -> bool:
    return len(pair.rule.find(scan, limit=2)) > 1


def _is_telling(pair: Pair) -> bool:
    price = read_price(pair.value)
    return (
        pair.place.reading.is_visible
        and _NAMED.search(pair.rule.css) is not None
        and pair.place.element.closest("h1") is None
        and not (price and price.currency)
    )
