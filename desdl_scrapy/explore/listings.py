"""Tells kinds of listing apart: offers, other tables, and mere boxes of links."""

import re

from desdl_scrapy.page.tree import visible_text
from desdl_scrapy.wrapper.suggest import SuggestedColumn, Suggestion

_FEW_ROWS = 5
_LOWEST = re.compile(r"(?i)(?:from|\b(?:ab|dès|partir de|desde|da|vanaf|fra|från|od|от)) \W{0,3}\d")


def has_prices(found: Suggestion) -> bool:
    return found.kind == "listing" and any(each.type == "price" for each in _usual(found))


def lists_offers(found: Suggestion) -> bool:
    """False where every row says "from $5", since those may be categories."""
    return has_prices(found) and not all(_LOWEST.search(visible_text(each)) for each in found.rows)


def is_table(found: Suggestion, least_columns: int = 2) -> bool:
    """Whether a listing has objects, and not only links."""
    texts = [each for each in _usual(found) if each.type != "url" and len(set(each.texts)) > 1]
    return found.kind == "listing" and (len(texts) >= least_columns or has_prices(found))


def is_worth_harvesting(found: Suggestion) -> bool:
    """False for a few boxes of text, such as a home page has."""
    is_long = found.next is not None or len(found.rows) >= _FEW_ROWS
    return is_table(found) and (is_long or found.rows[0].tag == "tr")


def _usual(found: Suggestion) -> list[SuggestedColumn]:
    return [c for c in found.columns if not c.is_spare and 2 * len(c.cells) >= len(found.rows)]
