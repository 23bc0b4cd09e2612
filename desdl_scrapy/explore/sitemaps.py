"""Finds a site's products in its sitemap, and says whether that serves better than its links."""

import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from urllib.parse import urljoin, urlsplit

from desdl_scrapy.errors import PageError
from desdl_scrapy.explore.links import common_start, shape_of, spread, target_of
from desdl_scrapy.explore.manners import is_action, is_file, is_on_site
from desdl_scrapy.explore.own_pages import PAGES_READ, OwnPages
from desdl_scrapy.explore.visitor import Visitor, WallError
from desdl_scrapy.explore.walks import Walk
from desdl_scrapy.page import urls
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.sitemaps import SitemapEntry, read_sitemap
from desdl_scrapy.wrapper.suggest import Suggestion

_FILES_READ = 5
_SHAPES_TRIED = 4
_LEAST_STAMPED = 500  # products; fewer are cheap to read at every run
_OF_PRODUCTS = re.compile(r"(?i)produ[ckit]|prodott|item|arti[ck]el|goods")


@dataclass(frozen=True)
class Sitemap:
    """`match` is in the addresses of the `products`, which are those in the files that were read.

    `is_enough` says that it has every product that the links gave.
    """

    url: str
    match: str
    products: Collection[str]
    own_pages: OwnPages
    is_stamped: bool
    is_whole: bool
    is_enough: bool = True


async def find_sitemap(visitor: Visitor, walk: Walk | None, own: OwnPages) -> Sitemap | None:
    """None unless it has more products than the links give, or saves reading their listings."""
    source, dates, is_whole = await _read(visitor)
    linked = {url for group in walk.object_links for url in group.links} if walk else set()
    seen = [each for each in visitor.seen if each.kind == "product"]
    known = linked or {each.page.url for each in seen or await _search(visitor, dates)}
    if not dates or not known:
        return None
    others = {each.page.url for each in visitor.seen if each.kind != "product"} - known
    actions = list(filter(is_action, dates))
    own_match = _match(known, {*others, *actions})
    match = own_match or _all_but(actions)
    products = [url for url in dates if re.search(match, url) and url not in others]
    unlinked = spread(url for url in products if url not in linked)[
        : 3 if own.pages else PAGES_READ
    ]
    tried = [await visitor.visit(url) for url in unlinked]
    live = [each for each in tried if each and each.kind == "product"]
    is_enough = linked <= set(products)
    has_more = bool(live) and (not walk or _is_much_more(len(products), walk))
    is_cheaper = bool(own.pages and own_match) and is_enough and len(live) == len(tried)
    if not (has_more or is_cheaper):
        return None
    if not own.pages:
        more = [await visitor.visit(url) for url in spread(linked)[: PAGES_READ - len(live)]]
        own = OwnPages(live + [e for e in more if e and e.kind == "product"], visitor.renders)
    elif own.are_rendered == visitor.renders:
        own = replace(own, pages=[*own.pages, *live])
    # Dates that are all alike tell when the file was made, and not when a product changed.
    days = {dates[url][:10] for url in products}
    is_stamped = len(products) >= _LEAST_STAMPED and len(days) > 2
    return Sitemap(source, match, products, own, is_stamped, is_whole, is_enough)


def _is_much_more(products: int, walk: Walk) -> bool:
    """Where the listings were read whole, any product that they lack is more."""
    return walk.is_whole or (not walk.size.is_least and products > 2 * walk.size.objects)


async def _read(visitor: Visitor) -> tuple[str, dict[str, str], bool]:
    """Where a run starts, each page's date by its address, and whether those are all."""
    robots = visitor.robots_file((await visitor.start()).page.url)
    named = _named_in(robots)
    waiting = [url for url in named if is_on_site(url, visitor.site)]
    waiting = waiting or [urljoin(robots.url, "/sitemap.xml")]
    source = robots.url if waiting == named else waiting[0]
    waiting = waiting if waiting == named else waiting[:1]
    dates: dict[str, str] = {}
    for _ in range(_FILES_READ):
        if not waiting:
            break
        waiting.sort(key=lambda url: not _OF_PRODUCTS.search(target_of(url)))
        try:
            entries = list(_resolved(await visitor.get(waiting.pop(0))))
        except (PageError, WallError):
            return source, {}, False  # a run would fail on it too
        for url, is_sitemap, date in entries:
            if is_sitemap:
                waiting.append(url)
            elif is_on_site(url, visitor.site) and not is_file(url):
                dates[url] = date
    return source, dates, not waiting


def _named_in(robots: Page) -> list[str]:
    try:
        return [each.reference for each in _resolved(robots) if each.is_sitemap]
    except PageError:
        return []


def _resolved(page: Page) -> Iterator[SitemapEntry]:
    for entry in read_sitemap(page):
        if url := urls.resolve(entry.reference, page.url):
            yield entry._replace(reference=url)


async def _search(visitor: Visitor, addresses: Collection[str]) -> list[Suggestion]:
    """Products among the commonest shapes of address, for a site whose links lead to none."""
    shapes: dict[Hashable, list[str]] = defaultdict(list)
    for url in addresses:
        shapes[shape_of(url)].append(url)
    for alike in sorted(shapes.values(), key=len, reverse=True)[:_SHAPES_TRIED]:
        pages = [await visitor.visit(url) for url in spread(alike)[:2]]
        if products := [each for each in pages if each and each.kind == "product"]:
            return products
    return []


def _match(products: Collection[str], others: Collection[str]) -> str:
    """The plainest expression that is in each product's address and in no other, or else ""."""
    return next(
        (
            each
            for each in _expressions(sorted(products))
            if all(re.search(each, url) for url in products)
            if not any(re.search(each, url) for url in others)
        ),
        "",
    )


def _all_but(addresses: Sequence[str]) -> str:
    paths = dict.fromkeys(re.escape(urlsplit(each).path) for each in addresses)
    return f"^(?!.*(?:{'|'.join(paths)})(?:\\?|$))" if paths else ""


def _expressions(products: Sequence[str]) -> Iterator[str]:
    addresses = list(map(urlsplit, products))
    targets = [each.path + "?" * bool(each.query) + each.query for each in addresses]
    # Any other folder that they share may be only their category.
    folders = re.findall(r"(?=(/[^/\d]+/))", targets[0])
    yield from (re.escape(each) for each in folders if len(each) < 5 or _OF_PRODUCTS.search(each))
    if "?" in (start := common_start(targets)):
        yield re.escape(start)
    yield f"//[^/]+(/[^/]+){{{shape_of(products[0])[0]}}}/?$"
    yield r"\d" + re.escape(re.split(r"\d", targets[0])[-1]) + "$"
