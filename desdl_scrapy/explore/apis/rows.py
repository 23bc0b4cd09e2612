"""Finds, in a JSON document, the rows and columns that a page shows."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import Any

from desdl_scrapy.explore.apis.documents import Keys, arrays, query_of, scalars
from desdl_scrapy.page.folding import fold_text
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.values.prices import read_price
from desdl_scrapy.tables.scheme import Object
from desdl_scrapy.wrapper import names
from desdl_scrapy.wrapper.suggest import SuggestedColumn, Suggestion

Row = Mapping[Keys, Any]

_ROWS_COMPARED = 200
_FIGURES = ("price", "number", "integer")
_SALE_PRICE = re.compile(r"(?i)(?:sale|special|promo|discounted|offer)_?price")
_FORMER = re.compile(r"(?i)regular|list|orig|old|was|compare|rrp|base")
# What is worth a column though the page does not show it. Other members may be noise, as a rank is.
_UNSHOWN = frozenset(
    "sku id gtin ean isbn url slug brand currency availability available in_stock".split()  # noqa: SIM905
)


@dataclass(frozen=True)
class JsonColumn:
    """Its value is at the first of `places` that is not null, divided by `divisor`."""

    places: tuple[Keys, ...]
    type: str
    divisor: int = 1

    @property
    def query(self) -> str:
        return " || ".join(map(query_of, self.places))

    def value_in(self, row: Row) -> Any:
        return next((row[each] for each in self.places if row.get(each) not in (None, "")), None)


@dataclass(frozen=True)
class JsonTable:
    """`keys` lead to the array of rows."""

    keys: Keys
    columns: dict[str, JsonColumn]

    def rows_in(self, page: Page) -> list[Row]:
        return [dict(scalars(row)) for row in dict(arrays(page.json)).get(self.keys, [])]

    def objects_in(self, page: Page) -> list[Object]:
        """The rows as objects, with every value as text."""
        columns = self.columns.items()
        values = (
            ((n, column.value_in(row)) for n, column in columns) for row in self.rows_in(page)
        )
        return [{name: str(value) for name, value in row if value is not None} for row in values]

    def agrees(self, page: Page, shown: Suggestion) -> bool:
        """Whether a document has rows that a listing shows, with each value where it should be."""
        found = next((each for each in tables_in(page, shown) if each.keys == self.keys), None)
        rows = self.rows_in(page)
        return found is not None and all(
            found.columns[name].value_in(row) == self.columns[name].value_in(row)
            for name in found.columns.keys() & self.columns.keys()
            for row in rows
        )


def tables_in(page: Page, shown: Suggestion) -> Iterator[JsonTable]:
    """The arrays that have every column which tells the page's rows apart."""
    wanted = [each for each in shown.columns if not each.is_spare and not each.is_list]
    needed = [
        each
        for each in wanted
        if (each.type == "price" and 2 * len(each.cells) > len(shown.rows))
        or (each.type != "url" and 2 * len(set(each.texts)) > len(shown.rows))
    ]
    for keys, array in arrays(page.json) if needed else ():
        rows = [dict(scalars(row)) for row in array[:_ROWS_COMPARED]]
        paired = max(
            (_paired(column, rows) for column in needed if column.type not in _FIGURES),
            key=len,
            default={},
        )
        if 2 * len(paired) <= min(len(rows), len(shown.rows)):
            continue
        columns = {each.name: found for each in wanted if (found := _column(each, paired))}
        if all(each.name in columns for each in needed):
            yield JsonTable(keys, columns | _unshown(rows, columns))


def _paired(column: SuggestedColumn, rows: Sequence[Row]) -> dict[int, Row]:
    """The document's row for each of the page's, going by one column."""
    numbers = defaultdict(list)
    for number, value in column.firsts:
        numbers[fold_text(value.text)].append(number)
    paired = {}
    for row in rows:
        if left := next(filter(None, (numbers.get(fold_text(str(e))) for e in row.values())), None):
            paired[left.pop(0)] = row
    return paired


def _column(shown: SuggestedColumn, paired: Mapping[int, Row]) -> JsonColumn | None:
    """Where the JSON has a shown column. It must be right in every row, also those on sale."""
    pairs = [(value.text, paired[number]) for number, value in shown.firsts if number in paired]
    rows = [row for _, row in pairs]
    for divisor in (1, 100) if shown.type == "price" else (1,):

        def is_right(text: str, value: Any, divisor: int = divisor) -> bool:
            if shown.type not in _FIGURES:
                return fold_text(str(value)) == fold_text(text)
            seen, given = _amount(text), _amount(value)
            return seen is not None and given is not None and abs(given / divisor - seen) < 0.005

        places = {keys: None for t, row in pairs for keys, v in row.items() if is_right(t, v)}
        ranked = sorted(places, key=lambda keys: bool(_FORMER.search(str(keys))))
        for choice in (*permutations(ranked, 1), *permutations(ranked[:6], 2)):
            column = JsonColumn(choice, shown.type, divisor)
            if all(is_right(text, column.value_in(row)) for text, row in pairs):
                sales = _unused_sale_prices(rows) if shown.type == "price" else ()
                return JsonColumn((*sales, *choice), shown.type, divisor)
    return None


def _amount(value: Any) -> float | None:
    if isinstance(value, str):
        return float(price.amount) if (price := read_price(value)) else None
    return value if type(value) in (int, float) else None


def _unused_sale_prices(rows: Sequence[Row]) -> list[Keys]:
    """No row that was seen is on sale, but later ones may be."""
    named = (keys for keys in rows[0] if _SALE_PRICE.fullmatch(str(keys[-1])))
    return [keys for keys in named if all(row.get(keys) is None for row in rows)]


def _unshown(rows: Sequence[Row], shown: Mapping[str, JsonColumn]) -> dict[str, JsonColumn]:
    taken = {keys for column in shown.values() for keys in column.places}
    columns: dict[str, JsonColumn] = {}
    for keys, value in sorted(rows[0].items(), key=lambda each: len(each[0])):
        name = "_".join(names.words(str(keys[-1])))
        if name in _UNSHOWN and name not in shown and keys not in taken and len(keys) <= 2:
            type = "boolean" if isinstance(value, bool) else "url" if name == "url" else "text"
            if len(keys) == 1 or not any(len(each) == 1 for each in taken):
                columns.setdefault(name, JsonColumn((keys,), type))
    return columns
