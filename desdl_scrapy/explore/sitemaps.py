"""Finds a site's products in its sitemap, and says whether that serves better than its links."""

import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator
from dataclasses import dataclass, replace
from urllib.parse import urljoin

from desdl_scrapy.errors import PageError
from desdl_scrapy.explore.actions import is_action
from desdl_scrapy.explore.addresses import (
    is_download,
    is_on_host,
    path_and_query,
    shape_of,
)
from desdl_scrapy.explore.own_pages import PAGES_READ, OwnPages
from desdl_scrapy.explore.sampling import spread
from desdl_scrapy.explore.sitemap_matches import PRODUCT_WORDS, all_but, products_match
from desdl_scrapy.explore.visitor import Visitor, WallError
from desdl_scrapy.explore.walks import Walk
from desdl_scrapy.page import urls
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.sitemaps import SitemapEntry, read_sitemap
from desdl_scrapy.wrapper.suggest import Suggestion

_FILES_READ = 5
_SHAPES_TRIED = 4
_UNLINKED_TRIED = 3  # to see that they are live, where there are pages to learn from already
_LEAST_STAMPED = 500  # products; fewer are cheap to read at every run


@dataclass(frozen=True)
class Sitemap:
    """`match` is in the addresses of the `products`, which are those in the files that were read.

    `is_whole` says that those are all the files, and `is_enough` that they have every product that
    the links gave. `is_stamped` says that their dates are to be believed.
    """

    url: str
    match: str
    products: Collection[str]
    own_pages: OwnPages
    is_stamped: bool
    is_whole: bool
    is_enough: bool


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
    own_match = products_match(known, {*others, *actions})
    match = own_match or all_but(actions)
    products = [url for url in dates if re.search(match, url) and url not in others]
    unlinked = spread(url for url in products if url not in linked)
    sample = unlinked[: _UNLINKED_TRIED if own.pages else PAGES_READ]
    tried = [await visitor.visit(url) for url in sample]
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
    ours = [url for url in named if is_on_host(url, visitor.host)]
    if ours and ours == named:
        source, waiting = robots.url, ours
    else:  # a run that started from robots.txt would find no sitemap, or leave the site
        source = ours[0] if ours else urljoin(robots.url, "/sitemap.xml")
        waiting = [source]
    dates: dict[str, str] = {}
    for _ in range(_FILES_READ):
        if not waiting:
            break
        waiting.sort(key=lambda url: not PRODUCT_WORDS.search(path_and_query(url)))
        try:
            entries = list(_resolved(await visitor.get(waiting.pop(0))))
        except (PageError, WallError):
            return source, {}, False  # a run would fail on it too
        for url, is_sitemap, date in entries:
            if is_sitemap:
                waiting.append(url)
            elif is_on_host(url, visitor.host) and not is_download(url):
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
