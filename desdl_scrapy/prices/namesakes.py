"""Rows of one shop that have one name, and yet are different products: a can and a bottle."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from sqlalchemy import select

from desdl_scrapy.digests import digest
from desdl_scrapy.prices.listings import Listing, OfferTable
from desdl_scrapy.prices.matching.sizes import take_sizes
from desdl_scrapy.store.database import Database
from desdl_scrapy.store.schema import run_tables, tables

_LONGEST_TRAIT = 30  # in a name; a longer cell is a description or an address


class _Traits(NamedTuple):
    """A row's cells that state a size, and those of its table's key."""

    sizes: tuple[str, ...]
    key: tuple[str, ...]


class Namesakes:
    """Two such rows are two offers if their sizes differ, or both their keys and their prices."""

    def __init__(self, database: Database, table: OfferTable, current: Iterable[Listing]) -> None:
        self._table, self._key = table, _key_columns(database, table.name)
        self._apart: dict[tuple[str, _Traits], tuple[str, str]] = {}  # a digest, and more words
        alike: dict[str, list[Listing]] = defaultdict(list)
        for each in current:
            alike[each.key].append(each)
        for rows in alike.values():
            if rows[1:]:
                self._part(rows)

    def told_apart(self, listing: Listing) -> Listing:
        """With a key and a name of its own, if it has a namesake."""
        if not (self._apart and (own := self._apart.get((listing.key, self._traits(listing))))):
            return listing
        key = listing.key + own[0]
        name = f"{listing.name} ({own[1]})" if own[1] else listing.name
        return replace(
            listing, key=key, name=name, offer=replace(listing.offer, key=key, name=name)
        )

    def _part(self, rows: list[Listing]) -> None:
        first_at_price: dict[object, _Traits] = {}
        kinds: dict[_Traits, _Traits] = {}
        for row in sorted(rows, key=self._traits):
            traits = self._traits(row)
            kind = first_at_price.setdefault((traits.sizes, row.amount, row.currency), traits)
            kinds.setdefault(traits, kind)
        if len(set(kinds.values())) == 1:
            return
        shared = set.intersection(*({*each.sizes, *each.key} for each in kinds.values()))
        for traits, kind in kinds.items():
            cells = [each for each in kind.sizes if each not in shared] or kind.key
            words = (each for each in cells if each not in shared and _is_trait(each))
            self._apart[rows[0].key, traits] = digest(kind)[:6], ", ".join(words)

    def _traits(self, listing: Listing) -> _Traits:
        row, columns = listing.offer.object, self._table.columns
        cells = (
            cell
            for name, cell in sorted(row.items())
            if isinstance(cell, str)
            and name[0] != "_"
            and name not in (columns.name, columns.price)
        )
        sizes = (each for each in cells if _is_trait(each) and take_sizes(each.lower())[1])
        key = (str(cell) for name, cell in sorted(row.items()) if name.casefold() in self._key)
        return _Traits(tuple(sizes), tuple(key))


def _is_trait(cell: str) -> bool:
    return len(cell) <= _LONGEST_TRAIT and not cell.startswith(("http:", "https:", "/"))


def _key_columns(database: Database, table: str) -> set[str]:
    claimed = select(run_tables.c.key).join_from(run_tables, tables).where(tables.c.name == table)
    with database.reading() as connection:
        return {name.casefold() for key in connection.scalars(claimed) for name in key or ()}
