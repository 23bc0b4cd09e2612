"""Chooses where a site is entered, and what kind of listing is looked for."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from desdl_scrapy.explore.addresses import path_and_query
from desdl_scrapy.explore.links import has_shop_links, markup_of, url_to_follow
from desdl_scrapy.explore.listings import has_prices, is_table, is_worth_harvesting, lists_offers
from desdl_scrapy.explore.more_rows import paging_button
from desdl_scrapy.explore.site_graph import SiteGraph
from desdl_scrapy.explore.survey import Survey
from desdl_scrapy.explore.visitor import Visitor
from desdl_scrapy.explore.walks import Walk, walk_through
from desdl_scrapy.wrapper.suggest import Suggestion


async def find_walk(visitor: Visitor) -> Walk | None:
    """A shop's products come first, unless the first page plainly lists something else."""
    start = await visitor.start()
    is_home = path_and_query(start.page.url) == "/"
    is_meant = is_table(start, 2 if start.next else 3) and not has_prices(start)
    if is_meant and (not is_home or (start.next and not has_shop_links(start.page))):
        return await _walk_from(visitor, start, _built_like(start), is_alone=True)
    home = None if is_home else await _home_of(visitor, start)
    for entrance in filter(None, (home, start)):
        walk = await _walk_from(visitor, entrance, lists_offers)
        if walk and (entrance is start or _covers(walk, start)):
            return walk
    tables = [each for each in visitor.seen if is_worth_harvesting(each)]
    if best := next((e for e in tables if e is start or e.next or _has_sibling(e, tables)), None):
        walk = await _walk_from(visitor, start, _built_like(best), is_alone=best is start)
        return walk and replace(walk, is_last_resort=not (best is start and start.next))
    return None


async def _home_of(visitor: Visitor, start: Suggestion) -> Suggestion | None:
    """The topmost page that this one links up to, which need not be its host's first."""
    page = start.page
    linked = filter(None, (url_to_follow(page, each) for each in page.document.select("a[href]")))
    above = [url for url in linked if url.endswith("/") and page.url.startswith(url)]
    if not above and start.kind != "product":
        return None
    home = await visitor.visit(min(above, key=len, default=page.resolve("/") or ""))
    return None if home is start else home


def _built_like(model: Suggestion) -> Callable[[Suggestion], bool]:
    markup = markup_of(model.rows[0])
    return lambda found: is_table(found) and markup in map(markup_of, found.rows)


def _has_sibling(table: Suggestion, others: Sequence[Suggestion]) -> bool:
    """Whether another page has other objects of the same kind."""
    return any(e.objects() != table.objects() for e in filter(_built_like(table), others))


def _covers(walk: Walk, start: Suggestion) -> bool:
    """Whether a walk from the home page gives the kind of listing that the user named."""
    if not has_prices(start) or start in walk.listings:
        return True
    is_alike = any(map(_built_like(start), walk.listings))
    return is_alike and not walk.is_one_page


async def _walk_from(
    visitor: Visitor,
    entrance: Suggestion,
    is_listing: Callable[[Suggestion], bool],
    *,
    is_alone: bool = False,
) -> Walk | None:
    graph = SiteGraph(entrance, is_listing)
    await Survey(visitor, graph).run(follows_leads=not is_alone)
    # A script may add rows that no page showed.
    buttons = map(paging_button, filter(None, graph.pages.values()))
    may_grow = visitor.renders or any(each is not None for each in buttons)
    return walk_through(graph, entrance, visitor.dead, is_whole=not (may_grow or graph.unread()))
