"""Chooses the way from a first page, through any menus, to each of a site's listings."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from desdl_scrapy.explore.link_paths import paths_to
from desdl_scrapy.explore.links import (
    LinkGroup,
    address_of,
    has_shop_links,
    markup_of,
    shape_of,
    target_of,
)
from desdl_scrapy.explore.listings import has_prices, is_table, is_worth_harvesting, lists_offers
from desdl_scrapy.explore.more_rows import paging_button
from desdl_scrapy.explore.site_graph import Hop, Lead, Role, SiteGraph
from desdl_scrapy.explore.sizes import SizeEstimate, estimate
from desdl_scrapy.explore.survey import Survey
from desdl_scrapy.explore.visitor import Visitor
from desdl_scrapy.wrapper.suggest import Suggestion

MOST_MENUS = 3  # between the first page and a listing


@dataclass(frozen=True)
class Walk:
    """Each of `menus` has the paths that lead on from one level of pages, starting at `start`.

    The last leads to the listings, and `inner` leads from those to further ones. `categories` are
    the first pages of the listings that were read, and `listings` are all their pages.
    """

    start: Suggestion
    menus: Sequence[Sequence[str]]
    inner: Sequence[str]
    categories: Sequence[Suggestion]
    listings: Sequence[Suggestion]
    object_links: Sequence[LinkGroup]
    size: SizeEstimate
    is_whole: bool  # every listing was read to its end
    has_repeats: bool  # some object is in two listings
    is_last_resort: bool = False  # no products were found, and these are some other objects

    @property
    def longest(self) -> Suggestion:
        """The first page of the listing that is likeliest to have more."""
        return max(self.categories, key=lambda each: (each.next is not None, len(each.rows)))

    @property
    def is_one_page(self) -> bool:
        return len(self.listings) == 1 and not (self.menus or self.inner or self.start.next)


async def find_walk(visitor: Visitor) -> Walk | None:
    """A shop's products come first, unless the first page plainly lists something else."""
    start = await visitor.start()
    is_home = target_of(start.page.url) == "/"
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
    linked = filter(None, (address_of(page, each) for each in page.document.select("a[href]")))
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
    may_grow = visitor.renders or any(
        e and paging_button(e) is not None for e in graph.pages.values()
    )
    return _walk_through(graph, entrance, visitor.dead, is_whole=not (may_grow or graph.unread()))


def _walk_through(
    graph: SiteGraph, entrance: Suggestion, dead: Collection[str], *, is_whole: bool
) -> Walk | None:
    leads, repeating = _without_repeats(graph) if is_whole else (graph.leads(Role.CATEGORIES), [])
    hops = graph.reach(leads, repeating)
    levels = _menu_levels(graph, hops, is_whole=is_whole)
    on_menus = set(chain(*levels))
    firsts = [url for url in (graph.entrance, *(e.url for e in hops)) if url not in on_menus]
    shunned = {*repeating, *dead}
    wanted = {hop.url for hop in hops} - _of_barren_shapes(graph, hops) - shunned

    def paths_from(sources: Collection[str]) -> list[str]:
        used = {hop.lead for hop in hops if hop.source in sources and hop.url in wanted}
        groups = [e.groups[url] for e in leads if e in used for url in sources if url in e.groups]
        kept = (
            LinkGroup(g.page, {u: e for u, e in g.links.items() if u in wanted}) for g in groups
        )
        pages = [found.page for url in sources if (found := graph.pages.get(url))]
        return paths_to(kept, pages, shunned)

    listed = {url: found for first in firsts for url, found in graph.chain(first)[0].items()}
    listed |= {url: found for url in [graph.last_page] if (found := graph.pages.get(url))}
    listed = {url: found for url, found in listed.items() if graph.objects_on(url)}
    if not listed:
        return None
    objects = [graph.objects_of(url) for url in firsts]
    return Walk(
        entrance,
        list(map(paths_from, levels)),
        paths_from(firsts),
        [listed[url] for url in firsts if url in listed],
        list(listed.values()),
        list(filter(None, map(graph.object_links, listed))),
        estimate(graph, hops, on_menus),
        is_whole,
        has_repeats=sum(map(len, objects)) > len(set(chain(*objects))),
    )


def _without_repeats(graph: SiteGraph) -> tuple[list[Lead], list[str]]:
    """The leads that are needed, and the listings that only repeat others, as a sale does."""

    def objects(leads: Sequence[Lead], left_out: Sequence[str]) -> list[str]:
        urls = [hop.url for hop in graph.reach(leads, left_out)]
        urls += [graph.entrance] * graph.is_paged(graph.entrance)
        return [each for url in urls for each in graph.objects_of(url)]

    leads, left_out = graph.leads(Role.CATEGORIES), list[str]()
    whole = set(objects(leads, left_out))
    while True:
        sets = {e.url: graph.objects_of(e.url) for e in graph.reach(leads, left_out)}
        # A listing that is within one other may be a small category, with its only product on sale.
        listings = (url for url in sets if sum(sets[url] <= each for each in sets.values()) == 1)
        cuts = [([each for each in leads if each is not lead], left_out) for lead in leads]
        cuts += [(leads, [*left_out, url]) for url in listings]
        if not (cuts := [cut for cut in cuts if set(objects(*cut)) == whole]):
            return leads, left_out
        leads, left_out = min(cuts, key=lambda cut: len(objects(*cut)))


def _menu_levels(graph: SiteGraph, hops: Sequence[Hop], *, is_whole: bool) -> list[list[str]]:
    """The pages, level by level from the entrance, that are read only for their links."""
    levels: list[list[str]] = []
    level = [graph.entrance]
    while len(levels) < MOST_MENUS and (below := [e.url for e in hops if e.source in level]):
        above = {*chain(*levels), *level}
        others = {each for e in hops if e.url not in above for each in graph.objects_of(e.url)}
        own = {each for url in level for each in graph.objects_of(url)}
        # The few products that an entrance shows are taken to be in the categories too.
        is_passage = own <= others or not (levels or is_whole or graph.is_paged(graph.entrance))
        if not (is_passage and all(url in graph.pages for url in level)):
            break
        levels.append(level)
        level = below
    return levels


def _of_barren_shapes(graph: SiteGraph, hops: Sequence[Hop]) -> set[str]:
    """The addresses in a menu that are shaped like those of its texts, and not its categories."""
    sources = {hop.source for hop in hops}
    fruitful = {
        shape_of(hop.url)
        for hop in hops
        if hop.url in sources or hop.url not in graph.pages or graph.objects_on(hop.url)
    }
    return {hop.url for hop in hops if shape_of(hop.url) not in fruitful}
