"""Stored offers, compared: each product's prices across shops, and how they have moved."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import groupby
from typing import Any

from desdl_scrapy.errors import InputError
from desdl_scrapy.prices.decisions import read_decisions, record_decisions
from desdl_scrapy.prices.listings import (
    Columns,
    Listing,
    OfferTable,
    cheapest_first,
    check_rates,
    offer_tables,
)
from desdl_scrapy.prices.matching import Decision, Group, match
from desdl_scrapy.prices.matching.groups import DOUBTFUL_BELOW
from desdl_scrapy.prices.namesakes import Namesakes
from desdl_scrapy.store.database import Database
from desdl_scrapy.store.history.reading import read_history, read_objects
from desdl_scrapy.tables.scheme import Object

__all__ = ["Columns", "Doubt", "Listing", "OfferComparison", "PricePoint", "Product"]


@dataclass(frozen=True)
class Doubt:
    """Two offers that are taken for one product, on weak evidence."""

    one: Listing
    other: Listing
    score: float
    reason: str


@dataclass(frozen=True)
class PricePoint:
    """A price, and the time for which it held."""

    amount: float | None
    currency: str | None
    since: datetime
    until: datetime | None  # None: it still holds

    def as_object(self) -> Object:
        return {
            "amount": self.amount,
            "currency": self.currency,
            "since": self.since.isoformat(timespec="seconds"),
            "until": self.until and self.until.isoformat(timespec="seconds"),
        }


History = Mapping[str, Sequence[PricePoint]]  # by the offer's key


@dataclass(frozen=True)
class Product:
    name: str
    offers: tuple[Listing, ...]  # as `cheapest_first` orders them
    score: float
    reason: str
    doubts: tuple[Doubt, ...]

    def as_object(self, history: History | None = None) -> Object:
        offers = [each.as_object() for each in self.offers]
        if history is not None:
            for offer in offers:
                offer["history"] = [point.as_object() for point in history.get(offer["_offer"], ())]
        return {"product": self.name, "score": self.score, "reason": self.reason, "offers": offers}


class OfferComparison:
    """The current offers of some tables, matched once, when this is made.

    With no `tables`, it reads every table that has names and prices. `rates` has the worth of one
    unit of each currency, in any common unit: {"USD": 1, "TWD": 0.031}.
    """

    def __init__(
        self,
        database: Database,
        tables: Sequence[str] = (),
        *,
        columns: Columns | None = None,
        rates: Mapping[str, Any] | None = None,
    ) -> None:
        self._database = database
        self.rates = check_rates(rates or {})
        self.tables = offer_tables(database, tables, columns or Columns())
        self._listings: dict[str, list[Listing]] = defaultdict(list)
        self._namesakes: dict[str, Namesakes] = {}
        for table in self.tables:
            current = table.listings(read_objects(database, table.name))
            self._namesakes[table.name] = namesakes = Namesakes(database, table, current)
            for listing in map(namesakes.told_apart, current):
                # A product that is shown in two categories is one offer.
                if listing.name and listing not in self._listings[listing.key]:
                    self._listings[listing.key].append(listing)
        self.products = self._match()

    def search(self, words: str = "") -> list[Product]:
        """The products of which one offer has all the words. Those in most shops come first."""
        return [each for each in self.products if any(one.has(words) for one in each.offers)]

    def doubts(self) -> list[Doubt]:
        """The least likely first."""
        every = (doubt for product in self.products for doubt in product.doubts)
        return sorted(every, key=lambda doubt: doubt.score)

    def history(self, products: Iterable[Product]) -> History:
        """Their offers' prices, the oldest first. A table that has no KEY has no history."""
        wanted = {offer.key for product in products for offer in product.offers}
        return {
            key: points
            for table in self.tables
            for key, points in _histories(self._database, table, self._namesakes[table.name])
            if key in wanted
        }

    def decide(self, decisions: Sequence[Decision]) -> None:
        """Keeps a user's word on pairs of offers, and matches again."""
        for decision in decisions:
            for key in sorted({decision.one, decision.other} - self._listings.keys()):
                raise InputError(f"no offer has the key {key!r}", cure="copy an offer's _offer")
            if decision.one == decision.other:
                raise InputError(f"{decision.one} is given twice", cure="name two offers")
        if decisions:
            record_decisions(self._database, decisions)
            self.products = self._match()

    def _match(self) -> list[Product]:
        offers = (copies[0].offer for copies in self._listings.values())
        products = map(self._product, match(offers, read_decisions(self._database)))
        return sorted(products, key=lambda each: (-len(each.offers), each.name.casefold()))

    def _product(self, group: Group) -> Product:
        listings = (each for member in group.members for each in self._listings[member.key])
        offers = cheapest_first(listings, self.rates)
        by_key = {each.key: each for each in reversed(offers)}
        doubts = tuple(
            Doubt(by_key[link.one], by_key[link.other], link.score, link.reason)
            for link in group.links
            if link.score < DOUBTFUL_BELOW
        )
        # Not the cheapest offer's name, which would change with the prices.
        name = min(offers, key=lambda each: each.shop).name
        return Product(name, tuple(offers), group.score, group.reason, doubts)


def _histories(
    database: Database, table: OfferTable, namesakes: Namesakes
) -> Iterator[tuple[str, list[PricePoint]]]:
    versions = list(read_history(database, table.name))
    listings = list(map(namesakes.told_apart, table.listings(each.object for each in versions)))
    points: dict[str, list[PricePoint]] = defaultdict(list)
    # An offer's key changes with its name, and the table's own key may outlast that.
    keys = {each.identity: one.key for each, one in zip(versions, listings, strict=True)}
    for version, listing in zip(versions, listings, strict=True):
        point = PricePoint(listing.amount, listing.currency, version.since, version.until)
        points[keys[version.identity]].append(point)
    for key, each in points.items():
        yield key, list(_joined(each))


def _joined(points: Iterable[PricePoint]) -> Iterator[PricePoint]:
    """A change in some other column does not end a price. A time out of stock does."""
    for _, alike in groupby(points, key=lambda point: (point.amount, point.currency)):
        held, *later = alike
        for point in later:
            if held.until is not None and held.until < point.since:
                yield held
                held = point
            else:
                until = held.until and point.until and max(held.until, point.until)
                held = replace(held, until=until)
        yield held
