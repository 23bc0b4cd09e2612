"""A DESDLet that handles records: an item pipeline for each site that names it."""

from typing import TYPE_CHECKING, Any, Self

if TYPE_CHECKING:  # `desdl check` loads this file, and is quicker without Scrapy
    from scrapy.crawler import Crawler

Record = dict[str, Any]

_SYNONYMS = {
    "name": ("name", "title", "product"),
    "amount": ("amount", "price"),
    "currency": ("currency",),
    "link": ("link", "url"),
}
_NOTES = ("_currency", "_unconverted", "_old")


class AsOffer:
    """Brings the records of the table "offers" to one shape: name, amount, currency, shop, link.

    Their other columns are kept. Where a shop shows a bare "$", or no sign, its script says what
    that means with <VAR NAME="currency" VALUE="CAD"/>.
    """

    def __init__(self, shop: str) -> None:
        self.shop = shop

    @classmethod
    def from_crawler(cls, crawler: "Crawler") -> Self:
        return cls(crawler.spidercls.name)

    def process_item(self, item: Record) -> Record:
        return as_offer(item, self.shop) if item["_table"] == "offers" else item


def as_offer(given: Record, shop: str) -> Record:
    record = _renamed(given, _usual_names(given))
    if isinstance(record.get("amount"), str):
        raise ValueError('its price is text; give that column the type "price"')
    offer = {
        "name": record.get("name"),
        "amount": record.get("amount"),
        "currency": record.get("currency") or record.get("_currency", {}).get("amount"),
        "shop": record.get("shop") or shop,
        "link": record.get("link") or record["_page"],
    }
    return offer | {column: cell for column, cell in record.items() if column not in offer}


def _usual_names(record: Record) -> dict[str, str]:
    columns = {column.lower(): column for column in record}
    return {
        columns[found[0]]: usual
        for usual, synonyms in _SYNONYMS.items()
        if (found := [each for each in synonyms if each in columns])
    }


def _renamed(record: Record, names: dict[str, str]) -> Record:
    """The engine's notes on cells are by column, so they are renamed too."""
    return {
        names.get(column, column): _renamed(cell, names) if column in _NOTES and cell else cell
        for column, cell in record.items()
    }
