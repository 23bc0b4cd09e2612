"""The way through what is known of a site: from its entrance, by any menus, to each listing."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

from desdl_scrapy.explore.addresses import shape_of
from desdl_scrapy.explore.buttons import row_buttons
from desdl_scrapy.explore.link_paths import paths_to
from desdl_scrapy.explore.links import LinkGroup
from desdl_scrapy.explore.site_graph import Hop, Lead, Role, SiteGraph
from desdl_scrapy.explore.sizes import SizeEstimate, estimate
from desdl_scrapy.wrapper.suggest import Suggestion

_MOST_MENUS = 3  # between the first page and a listing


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
    left_out: Sequence[str]  # listings that only repeat others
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


def walk_through(
    graph: SiteGraph, entrance: Suggestion, dead: Collection[str], *, is_whole: bool
) -> Walk | None:
    """`dead` are addresses that a run must leave alone. None if no page has objects."""
    leads, repeating = _without_repeats(graph) if is_whole else (graph.leads(Role.CATEGORIES), [])
    hops = graph.reach(leads, repeating)
    levels = _menu_levels(graph, hops, is_whole=is_whole)
    on_menus = set(chain(*levels))
    firsts = [url for url in (graph.entrance, *(e.url for e in hops)) if url not in on_menus]
    shunned = {*repeating, *dead, *graph.sending_back}
    unwanted = shunned | _other_pages(graph, hops)
    wanted = [hop for hop in hops if hop.url not in unwanted]

    listed = {url: found for first in firsts for url, found in graph.chain(first)[0].items()}
    listed |= {url: found for url in [graph.last_page] if (found := graph.pages.get(url))}
    listed = {url: found for url, found in listed.items() if graph.objects_on(url)}
    if not listed:
        return None
    objects = [graph.objects_of(url) for url in firsts]
    return Walk(
        entrance,
        [_paths_from(graph, level, wanted, shunned) for level in levels],
        _paths_from(graph, firsts, wanted, shunned),
        [listed[url] for url in firsts if url in listed],
        list(listed.values()),
        _object_links(graph, listed),
        estimate(graph, hops, on_menus),
        repeating,
        is_whole,
        has_repeats=sum(map(len, objects)) > len(set(chain(*objects))),
    )


def _object_links(graph: SiteGraph, listed: Mapping[str, Suggestion]) -> list[LinkGroup]:
    """There are none where the rows' only links are buttons."""
    groups = list(filter(None, map(graph.object_links, listed)))
    buttons = {link for found in listed.values() for link in row_buttons(found)}
    return [] if any(buttons >= set(each.links.values()) for each in groups) else groups


def _paths_from(
    graph: SiteGraph, sources: Sequence[str], hops: Sequence[Hop], shunned: Collection[str]
) -> list[str]:
    """The paths by which some pages lead on."""
    urls = {hop.url for hop in hops}
    leads = dict.fromkeys(hop.lead for hop in hops if hop.source in sources)
    groups = (lead.groups[url] for lead in leads for url in sources if url in lead.groups)
    pages = [found for url in sources if (found := graph.pages.get(url))]
    return paths_to((each.only(urls.__contains__) for each in groups), pages, shunned)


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
        # One that another listing contains is kept: it may be a small category that is all on sale.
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
    while len(levels) < _MOST_MENUS and (below := [e.url for e in hops if e.source in level]):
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


def _other_pages(graph: SiteGraph, hops: Sequence[Hop]) -> set[str]:
    """The addresses in a menu that are shaped like no category's, such as a blog's."""
    sources = {hop.source for hop in hops}
    category_shapes = {
        shape_of(hop.url)
        for hop in hops
        if hop.url in sources or hop.url not in graph.pages or graph.objects_on(hop.url)
    }
    return {hop.url for hop in hops if shape_of(hop.url) not in category_shapes}
