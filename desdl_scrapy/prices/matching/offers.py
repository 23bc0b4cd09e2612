"""Objects as offers: whose they are, what they are called, and how to know them again."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from itertools import chain, count
from typing import Any

from desdl_scrapy.errors import InputError
from desdl_scrapy.page.values.prices import read_price
from desdl_scrapy.prices.matching.identifiers import identifiers_in, is_identifier_column
from desdl_scrapy.prices.matching.names import fold
from desdl_scrapy.tables.columns import find_columns
from desdl_scrapy.tables.json_text import to_json
from desdl_scrapy.tables.repository import FILE_SITE, Repository
from desdl_scrapy.tables.scheme import Atom, ColumnPath, Object, Table, columns_of, is_inner_table

_KEY_BYTES = 6
_LONGEST_CURRENCY = 3


@dataclass(frozen=True, slots=True, eq=False)
class Offer:
    object: Object
    shop: str
    # Made of the shop, the name and the identifiers, so it outlasts a new price or address.
    # Decisions are stored under it: a change in how it is made loses them.
    key: str
    name: str
    identifiers: tuple[str, ...]


def read_offers(sources: Sequence[Repository], on: Sequence[str], by: str = "") -> list[Offer]:
    """Each source is a shop, unless its objects name their shops in `by`, or else in `_site`.

    `on` are the columns that name a product. A source needs only one of them.
    """
    _check_columns(sources, on, by)
    offers = []
    taken: set[str] = set()
    for source in sources:
        named = [path for name in on for path in _columns(name, source.scheme)]
        coded = [path for path, _ in columns_of(source.scheme) if _is_own_identifier(path)]
        stated = _columns(by or "_site", source.scheme)
        shops: dict[str, str] = {}
        for each in source:
            name = next((str(atom) for path in stated for atom in _atoms(each, path)), source.name)
            if name == FILE_SITE:  # it would name every stored file alike
                name = source.name
            if name not in shops:
                shops[name] = _claim(name, taken)
            offers.append(_offer(each, shops[name], named, coded))
    return offers


def split_key(key: str) -> tuple[str, str]:
    """An offer's shop, and the digest of its name and identifiers."""
    shop, _, digest = key.rpartition(":")
    return shop, digest


def _check_columns(sources: Sequence[Repository], on: Sequence[str], by: str) -> None:
    if hidden := [name for name in on if name.startswith("_")]:
        cause = f"{hidden[0]} is the engine's, and says nothing about a product"
        raise InputError(cause, at="--on", cure="name a column such as the title")
    variants = tuple(variant for source in sources for variant in source.scheme.variants)
    for flag, name in [*(("--on", name) for name in on), ("--by", by or "_site")]:
        try:
            find_columns(name, Table("", variants))
        except InputError as error:
            error.at = flag
            raise
    for source in sources:
        if not any(_columns(name, source.scheme) for name in on):
            names = [each.name for _, each in columns_of(source.scheme) if isinstance(each, Atom)]
            cure = f"add the one that names its products to --on ({', '.join(names)})"
            raise InputError(f"no object has a column {' or '.join(on)}", at=source.name, cure=cure)


def _columns(name: str, scheme: Table) -> list[ColumnPath]:
    try:
        return find_columns(name, scheme)
    except InputError:
        return []


def _is_own_identifier(path: ColumnPath) -> bool:
    """An identifier in an inner table may be an accessory's, so it counts only when named."""
    return len(path) == 1 and is_identifier_column(path[0])


def _claim(name: str, taken: set[str]) -> str:
    """Two sources are never one shop, even if they are two harvests of one site."""
    choices = chain([name], (f"{name}-{number}" for number in count(2)))
    taken.add(free := next(choice for choice in choices if choice not in taken))
    return free


def _offer(row: Object, shop: str, named: list[ColumnPath], coded: list[ColumnPath]) -> Offer:
    texts: list[str] = []
    identifiers: set[str] = set()
    for path in dict.fromkeys(named + coded):
        is_expected = is_identifier_column(path[-1])
        for atom in _atoms(row, path):
            identifiers |= identifiers_in(atom, is_expected=is_expected)
            # Two barcodes that differ in one digit are not alike, and neither are two prices.
            if (
                path in named
                and not is_expected
                and not (len(named) > 1 and _is_price(row, path, atom))
            ):
                texts.append(str(atom))
    known_by = [sorted(map(fold, texts)), sorted(identifiers)]
    key = f"{shop}:{blake2b(to_json(known_by), digest_size=_KEY_BYTES).hexdigest()}"
    return Offer(row, shop, key, " ".join(texts), tuple(sorted(identifiers)))


def _is_price(row: Object, path: ColumnPath, atom: Any) -> bool:
    currencies = row.get("_currency")
    if "price" in path[-1].lower() or (isinstance(currencies, dict) and path[-1] in currencies):
        return True
    if not isinstance(atom, str) or sum(map(str.isalpha, atom)) > _LONGEST_CURRENCY:
        return False
    # R50 and RM200 are models as well as sums.
    return not atom.isalnum() and bool((price := read_price(atom)) and price.currency)


def _atoms(row: Object, path: ColumnPath) -> Iterator[Any]:
    cell = row.get(path[0]) if path else None
    if cell and is_inner_table(cell):
        for inner in cell:
            below = [path[1:]] if path[1:] else [(name,) for name in inner if name[:1] != "_"]
            for each in below:
                yield from _atoms(inner, each)
    elif len(path) == 1:
        yield from (a for a in (cell if isinstance(cell, list) else [cell]) if a not in (None, ""))
