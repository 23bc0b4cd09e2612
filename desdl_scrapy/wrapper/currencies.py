"""The currency of a price from structured data, which keeps it in a property of its own."""

import re

from desdl_scrapy.page.page import Page
from desdl_scrapy.page.tree import visible_text
from desdl_scrapy.page.values.prices import read_price
from desdl_scrapy.wrapper.cells import Pair
from desdl_scrapy.wrapper.structured import structured_data


def schema_currency(pair: Pair, amount: float, page: Page) -> str:
    """The currency of a price that was read from JSON-LD or microdata. Blank for any other.

    A witness stands in for a rule that read the shown price, so it gives the sign that is shown.
    """
    if pair.place.reading.kind != "schema":
        return ""
    shown = _shown_currency(amount, page) if pair.is_witness else ""
    return shown or structured_data(page).currency_of(pair.place.reading.detail)


def _shown_currency(amount: float, page: Page) -> str:
    digits = "[.,' ]?".join(str(int(amount)))
    written = re.compile(
        rf"(?:[^\s\d]{{1,3}} ?)?(?<![\d.,]){digits}(?:[.,]\d+)?(?: ?[^\s\d]{{1,3}})?"
    )
    for text in written.findall(visible_text(page.document))[:20]:
        price = read_price(text, page.language)
        if price and price.amount == amount and price.currency:
            return price.currency
    return ""
