"""Reads some of the pages that a listing's rows lead to, if they say more than the rows do."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

from desdl_scrapy.explore.links import url_to_follow
from desdl_scrapy.explore.listings import has_prices
from desdl_scrapy.explore.sampling import spread
from desdl_scrapy.explore.visitor import Visitor
from desdl_scrapy.explore.walks import Walk
from desdl_scrapy.page.folding import fold_text
from desdl_scrapy.page.values import apply_types
from desdl_scrapy.wrapper.suggest import Suggestion, suggest_one

PAGES_READ = 5


@dataclass(frozen=True)
class OwnPages:
    """`are_rendered` says that they show their objects only in a browser."""

    pages: Sequence[Suggestion] = ()
    are_rendered: bool = False

    def doubts(self, walk: Walk) -> list[str]:
        """Names a page whose price differs from that of its row."""
        listed = dict(pair for found in walk.listings for pair in _prices(found))
        own = ((each.page.url, each.objects()[0].get("price")) for each in self.pages)
        return [
            f"the price on {url} is read as {price}, but its row has {listed[url]}"
            for url, price in own
            if price != listed.get(url, price)
        ][:1]


async def read_own_pages(visitor: Visitor, walk: Walk) -> OwnPages:
    urls = _varied(walk)[:PAGES_READ]
    for renders in (False, True) if visitor.renders else (False,):
        first = await read_objects(visitor, urls[:2], renders=renders)
        if any(_adds_to_listing(each, walk.listings) for each in first):
            return OwnPages(await read_objects(visitor, urls, renders=renders), renders)
    return OwnPages()


async def read_objects(visitor: Visitor, urls: Sequence[str], *, renders: bool) -> list[Suggestion]:
    """Each page is taken to be about one thing, however many others it recommends."""
    visited = [await visitor.visit(url, renders=renders) for url in urls]
    pages = (e if e.kind != "listing" else suggest_one(e.page) for e in filter(None, visited))
    return [each for each in pages if each.kind != "none"]


def _varied(walk: Walk) -> list[str]:
    """The rows' addresses, with unusual rows early, such as those on sale or sold out."""
    wanted = {url for group in walk.object_links for url in group.links}
    kinds: dict[Hashable, list[str]] = defaultdict(list)
    for found in walk.listings:
        for url, build in _rows(found):
            if url in wanted:
                wanted.remove(url)
                kinds[build].append(url)
    lists = sorted((*kinds.values(), sorted(wanted)), key=len, reverse=True)
    return list(filter(None, chain(*zip_longest(*map(spread, lists[: PAGES_READ - 1])))))


def _rows(found: Suggestion) -> Iterator[tuple[str | None, Hashable]]:
    """Each link in a row, with how the row is built."""
    for number, row in enumerate(found.rows):
        values = [column.cells[number][0] for column in found.columns if number in column.cells]
        build = frozenset((each.element.tag, each.element.attr("class")) for each in values)
        tags = frozenset(each.tag for each in row.select("*"))
        for link in (each.element for each in values if each.attribute == "href"):
            yield url_to_follow(found.page, link), (build, tags)


def _prices(found: Suggestion) -> Iterator[tuple[str | None, object]]:
    for row in found.objects():
        if row.keys() >= {"url", "price"} and isinstance(row["price"], str):
            typed = apply_types({"price": row["price"]}, {"price": "price"}, found.page)
            yield found.page.resolve(row["url"]), typed["price"]


def _adds_to_listing(own: Suggestion, listings: Sequence[Suggestion]) -> bool:
    """Whether a page is that of a listed object, and says enough more to be worth a request."""
    columns = (column for each in listings for column in each.columns if column.type != "url")
    listed = {fold_text(text) for column in columns for text in column.texts}
    cells = {column.name: fold_text(column.texts[0]) for column in own.columns}
    news = {name for name, text in cells.items() if text not in listed} - {"name", "currency"}
    if own.kind == "product":
        return bool(news - {"price", "image"}) or not any(map(has_prices, listings))
    return cells.get("name") in listed and len(news) > 2 and not any(map(has_prices, listings))
