"""Finds the JSON from which a script builds a listing, and how to ask for its next page."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Literal, NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

from desdl_scrapy.errors import PageError
from desdl_scrapy.explore.pagers import paging_button
from desdl_scrapy.explore.visitor import BrowserView, Visitor, WallError
from desdl_scrapy.page.folding import fold_text
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.values.prices import read_price
from desdl_scrapy.wrapper.suggest import SuggestedColumn, Suggestion

Keys = tuple[str, ...]

_DEEPEST = 5
_AGREEING = 0.8
_IDENTIFIERS = ("sku", "id", "gtin", "ean", "url")
_TOTAL = re.compile(r"(?i)(?:total|nb|num)_?(?:count|results|items|products|hits|found)?|count")
_PAGE_NUMBER = re.compile(r"(?i)p|pg|\w*page(?:_?(?:no|num|number|index))?")
_PAGE_SIZE = re.compile(r"(?i)per|size|limit")
_OFFSET = re.compile(r"(?i)offset|start|skip|from")


class Paging(NamedTuple):
    """The next page is at the address at `keys`, or has another value of `parameter`.

    That value is the cursor at `keys`, or else it counts from `first` by `step`.
    """

    kind: Literal["address", "cursor", "count"]
    keys: Keys = ()
    parameter: str = ""
    first: int = 0
    step: int = 0


@dataclass(frozen=True)
class JsonApi:
    """`rows` leads to an array in the page. `columns` has each value's keys in a row, and type."""

    page: Page
    rows: Keys
    columns: dict[str, tuple[Keys, str]]
    paging: Paging | None = None

    @property
    def total(self) -> tuple[Keys, int] | None:
        """Where the page says how many rows there are in all."""
        for keys, value in _scalars(self.page.json):
            if keys and _TOTAL.fullmatch(keys[-1]) and type(value) is int:
                return (keys, value) if value > len(self.rows_of(self.page)) else None
        return None

    def rows_of(self, page: Page) -> list[Any]:
        return dict(_arrays(page.json)).get(self.rows, [])

    def objects(self) -> list[dict[str, Any]]:
        rows = (dict(_scalars(row)) for row in self.rows_of(self.page))
        return [{name: row.get(keys) for name, (keys, _) in self.columns.items()} for row in rows]


async def find_api(visitor: Visitor, view: BrowserView) -> JsonApi | None:
    """None unless plain requests give what the page shows, and its further rows too."""
    apis = (api for page in view.data for api in _apis(page, view.suggestion))
    api = max(apis, key=lambda each: len(each.columns), default=None)
    if not api or not await _rows_at(visitor, api, api.page.url):
        return None
    if paging := await _working(visitor, api, _guessed(api)):
        return replace(api, paging=paging)
    if (button := paging_button(view.suggestion)) is None:
        return None if api.total or view.suggestion.next else api
    after = await visitor.click(view.suggestion.page, button)
    seen = (paging for page in after.data for paging in _seen(api, page.url))
    paging = await _working(visitor, api, seen)
    return paging and replace(api, paging=paging)


def query_of(keys: Keys) -> str:
    """The keys as JMESPath."""
    steps = (
        key if re.fullmatch(r"[A-Za-z_]\w*", key, re.ASCII) else json.dumps(key) for key in keys
    )
    return ".".join(steps).replace('."[0]"', "[0]") or "@"


def with_parameter(url: str, name: str, value: str) -> str:
    address = urlsplit(url)
    others = [pair for pair in parse_qsl(address.query, keep_blank_values=True) if pair[0] != name]
    return address._replace(query=urlencode([*others, (name, value)])).geturl()


def _apis(page: Page, shown: Suggestion) -> Iterator[JsonApi]:
    try:
        arrays = list(_arrays(page.json))
    except PageError:
        return
    wanted = [each for each in shown.columns if not each.is_spare and not each.is_list]
    for keys, array in arrays:
        rows = [dict(_scalars(row)) for row in array[:200]]
        found = {column: place for column in wanted if (place := _place_of(column, rows))}
        needed = [c for c in wanted if c.type != "url" and len(set(c.texts)) > len(shown.rows) / 2]
        if needed and found.keys() >= set(needed):
            columns = {column.name: (place, column.type) for column, place in found.items()}
            for name in _IDENTIFIERS:
                if all(row.get((name,)) for row in rows) and (name,) not in found.values():
                    columns.setdefault(name, ((name,), "text"))
            yield JsonApi(page, keys, columns)


def _place_of(column: SuggestedColumn, rows: Sequence[dict[Keys, Any]]) -> Keys | None:
    """Where the rows have the values that the page shows."""

    def comparable(value: object) -> object:
        if column.type not in ("price", "number", "integer"):
            return fold_text(str(value))
        price = read_price(value) if isinstance(value, str) else None
        return price.amount if price else value

    shown = set(map(comparable, column.texts))
    counts = Counter(keys for row in rows for keys, v in row.items() if comparable(v) in shown)
    keys, count = counts.most_common(1)[0] if counts else ((), 0)
    return keys if count >= _AGREEING * min(len(column.cells), len(rows)) else None


def _arrays(value: Any, keys: Keys = ()) -> Iterator[tuple[Keys, list[Any]]]:
    if isinstance(value, list) and all(isinstance(each, dict) for each in value):
        yield keys, value
    elif isinstance(value, dict) and len(keys) < _DEEPEST:
        for key, inner in value.items():
            yield from _arrays(inner, (*keys, key))


def _scalars(value: Any, keys: Keys = ()) -> Iterator[tuple[Keys, Any]]:
    """Of an array, only the first item counts, such as a product's first offer."""
    if not isinstance(value, dict | list):
        yield keys, value
    elif len(keys) < _DEEPEST:
        items = value.items() if isinstance(value, dict) else (("[0]", each) for each in value[:1])
        for key, inner in items:
            yield from _scalars(inner, (*keys, key))


def _guessed(api: JsonApi) -> Iterator[Paging]:
    """The ways of paging that the first page and its address suggest."""
    for keys, value in _scalars(api.page.json):
        is_next = "next" in "".join(keys).lower() and "[0]" not in keys
        if is_next and isinstance(value, str) and re.match(r"https?:|[/?]", value):
            yield Paging("address", keys)
    for name, value in parse_qsl(urlsplit(api.page.url).query):
        if value.isdecimal() and _OFFSET.fullmatch(name):
            yield Paging("count", (), name, int(value), len(api.rows_of(api.page)))
        elif value.isdecimal() and _PAGE_NUMBER.fullmatch(name) and not _PAGE_SIZE.search(name):
            yield Paging("count", (), name, int(value), 1)


def _seen(api: JsonApi, second_url: str) -> Iterator[Paging]:
    """The ways of paging that would lead to the address that a click has asked for."""
    first = dict(parse_qsl(urlsplit(api.page.url).query))
    rows = len(api.rows_of(api.page))
    for name, value in parse_qsl(urlsplit(second_url).query):
        if value == first.get(name):
            continue
        if value.isdecimal():
            step = rows if int(value) >= rows > 2 else 1
            yield Paging("count", (), name, int(value) - step, step)
        for keys, given in _scalars(api.page.json):
            if str(given) == value and "[0]" not in keys:
                yield Paging("cursor", keys, name)


async def _working(visitor: Visitor, api: JsonApi, pagings: Iterator[Paging]) -> Paging | None:
    first = api.rows_of(api.page)
    for paging in islice(pagings, 3):
        value = str(dict(_scalars(api.page.json)).get(paging.keys))
        if paging.kind == "count":
            value = str(paging.first + paging.step)
        url = api.page.resolve(value) or ""
        if paging.parameter:
            url = with_parameter(api.page.url, paging.parameter, value)
        rows = await _rows_at(visitor, api, url)
        if (rows and rows[0] not in first) or (rows == [] and not api.total):
            return paging
    return None


async def _rows_at(visitor: Visitor, api: JsonApi, url: str) -> list[Any] | None:
    try:
        return api.rows_of(await visitor.get(url))
    except (PageError, WallError):
        return None
