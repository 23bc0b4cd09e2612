"""A stored table's rows as priced offers, and the order of prices in several currencies."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from desdl_scrapy.errors import InputError, suggest
from desdl_scrapy.page.values.prices import read_price
from desdl_scrapy.prices.matching import Offer, read_offers
from desdl_scrapy.prices.matching.names import fold
from desdl_scrapy.store.database import Database
from desdl_scrapy.store.history.reading import list_tables, read_scheme
from desdl_scrapy.tables.repository import Repository
from desdl_scrapy.tables.scheme import Atom, Object, Table

_PUNCTUATION = re.compile(r"[\W_]+")
_WORDS = re.compile(r"[^\W\d]{2}")


@dataclass(frozen=True)
class Columns:
    """Where a table has its offers' parts. One that is left blank is found by its usual names."""

    name: str = ""
    price: str = ""
    shop: str = ""


@dataclass(frozen=True, slots=True)
class Listing:
    """One shop's offer, with its price."""

    key: str  # what decisions are kept under
    shop: str
    name: str
    amount: float | None
    currency: str | None
    link: str | None = field(compare=False)
    offer: Offer = field(compare=False, repr=False)
    worth: float | None = None  # in the unit of the rates, if its currency has one
    is_cheapest: bool = False  # of two or more that can be compared

    def has(self, words: str) -> bool:
        """Whether its name has every word, whatever the case, accents or punctuation."""
        parts = words.split()
        solid = _solid(self.name) if parts else ""
        return all(_solid(word) in solid for word in parts)

    def as_object(self) -> Object:
        return {
            "shop": self.shop,
            "name": self.name,
            "amount": self.amount,
            "currency": self.currency,
            **({} if self.worth is None else {"worth": round(self.worth, 4)}),
            "cheapest": self.is_cheapest,
            "link": self.link,
            "_offer": self.key,
        }


@dataclass(frozen=True)
class OfferTable:
    name: str
    scheme: Table
    columns: Columns
    currency_column: str
    link_column: str

    def listings(self, rows: Iterable[Object]) -> list[Listing]:
        source = Repository(self.name, lambda: rows, lambda: self.scheme)
        shop = self.columns.shop and f".{self.columns.shop}"
        return list(map(self._listing, read_offers([source], [f".{self.columns.name}"], shop)))

    def _listing(self, offer: Offer) -> Listing:
        row = offer.object
        amount, shown_with = _price(row.get(self.columns.price))
        notes = row.get("_currency")
        noted = notes.get(self.columns.price) if isinstance(notes, dict) else None
        currency = row.get(self.currency_column) or noted or shown_with
        link = row.get(self.link_column) or row.get("_page")
        return Listing(
            offer.key,
            offer.shop,
            offer.name or str(row.get(self.columns.name) or ""),
            amount,
            _spelled(str(currency)) if currency else None,
            str(link) if link else None,
            offer,
        )


def offer_tables(database: Database, names: Sequence[str], given: Columns) -> list[OfferTable]:
    tables, refusals = [], []
    for name in dict.fromkeys(names or list_tables(database)):
        try:
            tables.append(_offer_table(name, read_scheme(database, name), given))
        except InputError as error:
            refusals.append(error)
    if refusals and (names or not tables):
        raise refusals[0]
    if not tables:
        raise InputError("no table is stored here", at=database.shown_url, cure="run a site first")
    return tables


def check_rates(rates: Mapping[str, Any]) -> dict[str, float]:
    cure = "give the worth of one unit of each currency, such as USD=1 and TWD=0.031"
    if not isinstance(rates, Mapping):
        raise InputError("the rates are not a dictionary", at="DESDL_RATES", cure=cure)
    checked = {}
    for currency, rate in rates.items():
        try:
            worth = float(rate)
        except (TypeError, ValueError):
            worth = math.nan
        if not 0 < worth < math.inf:
            raise InputError(f"the rate of {currency} is {rate!r}, not a number above 0", cure=cure)
        checked[_spelled(str(currency))] = worth
    return checked


def cheapest_first(listings: Iterable[Listing], rates: Mapping[str, float]) -> list[Listing]:
    """Those whose currency has a rate, then each other currency apart, then those with no price."""
    comparable: dict[tuple[bool, str], list[Listing]] = defaultdict(list)
    unpriced = []
    for each in listings:
        if each.amount is None:
            unpriced.append(each)
        elif rate := rates.get(each.currency or ""):
            comparable[False, ""].append(replace(each, worth=each.amount * rate))
        else:
            comparable[True, each.currency or ""].append(each)
    ordered = []
    for unit in sorted(comparable, key=lambda unit: (unit[0], -len(comparable[unit]), unit)):
        rivals = sorted(comparable[unit], key=lambda each: (_cost(each), each.shop))
        least = _cost(rivals[0]) if len(rivals) > 1 else None
        ordered += [replace(each, is_cheapest=_cost(each) == least) for each in rivals]
    return ordered + unpriced


def _cost(listing: Listing) -> float:
    return listing.worth or listing.amount or 0


def _offer_table(name: str, scheme: Table, given: Columns) -> OfferTable:
    atoms = [each.name for variant in scheme.variants for each in variant if isinstance(each, Atom)]
    if not atoms:
        raise InputError("it holds no offers", at=name, cure="run its site, or store a file in it")
    spellings = {each.casefold(): each for each in atoms}

    def find(chosen: str, *usual: str, needed_for: str = "") -> str:
        if chosen in atoms:
            return chosen
        wanted = [chosen.casefold()] if chosen else usual
        if found := next((spellings[each] for each in wanted if each in spellings), ""):
            return found
        if chosen:
            cure = suggest(chosen, atoms)
            raise InputError(f"there is no top-level column {chosen}", at=name, cure=cure)
        if needed_for:
            cure = f"name the column with {needed_for} ({', '.join(spellings.values())})"
            raise InputError(f"no column is called {' or '.join(usual)}", at=name, cure=cure)
        return ""

    columns = Columns(
        find(given.name, "name", "title", "product", needed_for="--on"),
        find(given.price, "amount", "price", needed_for="--price"),
        find(given.shop, "shop"),
    )
    return OfferTable(name, scheme, columns, find("", "currency"), find("", "link", "url"))


def _price(cell: Any) -> tuple[float | None, str | None]:
    if not isinstance(cell, str):
        return (cell if type(cell) in (int, float) else None), None
    price = read_price(cell)
    # "Ships in 3 days" and "#DIV/0!" hold a number, which would be the cheapest of all.
    return price if price and (price.currency or not _WORDS.search(cell)) else (None, None)


@lru_cache(maxsize=1024)
def _spelled(currency: str) -> str:
    """As a price's currency is: eur and € are EUR, and a shared sign such as kr stays as it is."""
    known = read_price(f"1 {currency.strip()}")
    return (known and known.currency) or currency.strip().upper()


def _solid(text: str) -> str:
    return _PUNCTUATION.sub("", fold(text))
