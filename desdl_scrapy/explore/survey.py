"""Reads a site outwards from one page, to learn which of its links lead to listings.

A lead is probed by reading a few of its pages. It is one of categories once it shows objects that
no other lead has shown, and so are the leads by which it was reached. A site that is small enough
is then read whole, and a larger one is sampled.
"""

from collections import Counter
from collections.abc import Collection, Iterator
from math import inf

from desdl_scrapy.explore.addresses import is_within, shape_of
from desdl_scrapy.explore.pagers import numbered_links, pages_named
from desdl_scrapy.explore.sampling import spread
from desdl_scrapy.explore.site_graph import Hop, Role, SiteGraph
from desdl_scrapy.explore.visitor import Visitor

_PAGES_KEPT = 7  # of the visitor's allowance, for the objects' own pages and the sitemap
_PAGES_FOR_PAGER = 3
_CATEGORIES_READ = 10  # of a site that is too large to be read whole
_MOST_PROBES = 18
_PROBES_OF_LEAD, _PROBES_OF_FURTHER_LEAD = 4, 2
_DEEPEST = 4  # links from the entrance to a listing
_FEW_CATEGORIES = 3
# What a lead's promise loses for each of its pages that showed nothing, and for each link above it.
_MISS_COST, _DEPTH_COST = 0.7, 0.2
_LEAST_PROMISE = -0.6  # of a lead that is probed once there are categories; a footer has less
_PRODUCT_BONUS = 1.4  # for a lead that has shown one product, since a second settles its role


class Survey:
    def __init__(self, visitor: Visitor, graph: SiteGraph) -> None:
        self._visitor = visitor
        self._graph = graph
        self._hops: dict[str, Hop] = {}  # by which each page was first read
        self._probes = 0

    async def run(self, *, follows_leads: bool) -> None:
        """Without `follows_leads`, only the entrance's own pager is followed."""
        while self._visitor.pages_left > _PAGES_KEPT:
            if follows_leads and (hop := self._next_probe(is_late=False)):
                await self._probe(hop)
            elif hop := self._unread_category():
                await self._read(hop)
            elif url := self._unread_later_page():
                self._graph.add(url, await self._visitor.visit(url), has_leads=False)
            elif (
                follows_leads
                and not self._graph.unread()
                and (hop := self._next_probe(is_late=True))
            ):
                await self._probe(hop)
            else:
                break

    async def _read(self, hop: Hop) -> None:
        graph, found = self._graph, await self._visitor.visit(hop.url)
        self._hops[hop.url] = hop
        if found and any(found is graph.pages[url] for url in (hop.source, graph.entrance)):
            graph.sending_back.add(hop.url)
            found = None
        graph.add(hop.url, found)

    async def _probe(self, hop: Hop) -> None:
        graph, lead = self._graph, hop.lead
        known = {each for first in graph.first_pages() for each in graph.objects_of(first)}
        await self._read(hop)
        self._probes += 1
        lead.probed.append(hop.url)
        kinds = [found.kind for url in lead.probed if (found := graph.pages[url])]
        if kinds == ["product"] * 2:
            lead.role = Role.OBJECTS
            for url in filter(graph.objects_on, lead.groups):
                if not self._is_product(url):
                    self._mark_categories(url)
        elif not self._is_product(hop.url) and graph.objects_on(hop.url) - known:
            self._mark_categories(hop.url)

    def _mark_categories(self, url: str) -> None:
        for hop in self._hops_to(url):
            hop.lead.role = Role.CATEGORIES

    def _hops_to(self, url: str) -> Iterator[Hop]:
        while hop := self._hops.get(url):
            yield hop
            url = hop.source

    def _next_probe(self, *, is_late: bool) -> Hop | None:
        """The most promising page to try. A late probe comes when all else has been read."""
        graph = self._graph
        if self._probes == _MOST_PROBES:
            return None
        reached = set(graph.first_pages())
        most = _PROBES_OF_FURTHER_LEAD if reached else _PROBES_OF_LEAD
        best: tuple[float, Hop | None] = (_LEAST_PROMISE if reached else -inf, None)
        for lead in (e for e in graph.leads(Role.UNKNOWN) if len(e.probed) < most):
            for source, group in lead.groups.items():
                depth = len(list(self._hops_to(source)))
                worth = group.promise - _MISS_COST * len(lead.probed) - _DEPTH_COST * depth
                worth += _PRODUCT_BONUS * any(map(self._is_product, lead.probed))
                if depth < _DEEPEST and worth > best[0]:
                    urls = [e for e in group.links if e not in graph.pages and e not in reached]
                    if urls := self._worth_probing(source, urls, reached, is_late=is_late):
                        tried = Counter(map(shape_of, lead.probed))
                        url = min(spread(urls), key=lambda each: tried[shape_of(each)])
                        best = worth, Hop(url, lead, source)
        return best[1]

    def _is_product(self, url: str) -> bool:
        return (found := self._graph.pages[url]) is not None and found.kind == "product"

    def _worth_probing(
        self, source: str, urls: list[str], reached: Collection[str], *, is_late: bool
    ) -> list[str]:
        """Once there are categories, a page is probed only where it may well show more objects."""
        graph = self._graph
        is_aside = self._is_product(source) or (reached and source not in reached)
        if is_aside and source != graph.entrance:
            return []
        if graph.is_paged(source):
            # A listing has the objects of its subcategories and filters, but not its siblings'.
            urls = [url for url in urls if not is_within(url, source)]
            siblings = [url for url in urls if shape_of(url) == shape_of(source)]
            has_few = source != graph.entrance and len(reached) < _FEW_CATEGORIES
            return urls if is_late else siblings if has_few else []
        if reached and source == graph.entrance and len(urls) == 1:  # a banner, or a button
            is_category = shape_of(urls[0]) in map(shape_of, reached)
            return urls if is_category and (is_late or len(reached) < _FEW_CATEGORIES) else []
        return urls

    def _unread_category(self) -> Hop | None:
        graph = self._graph
        hops = graph.reach(graph.leads(Role.CATEGORIES))
        unread = [hop for hop in hops if hop.url not in graph.pages]
        spare = self._visitor.pages_left - _PAGES_KEPT - _PAGES_FOR_PAGER
        is_sampling = len(hops) - len(unread) < _CATEGORIES_READ and spare > 0
        return spread(unread)[0] if unread and (is_sampling or self._can_finish()) else None

    def _unread_later_page(self) -> str | None:
        """The longest listing's first few pages and its last, or every page if they are few."""
        graph = self._graph
        chains = [graph.chain(first) for first in graph.first_pages()]
        if not (unfinished := [(pages, url) for pages, url in chains if pages and url]):
            return None
        pages, url = max(unfinished, key=lambda each: pages_named(each[0].values()))
        if self._can_finish() or max(len(each) for each, _ in chains) < _PAGES_FOR_PAGER:
            return url
        numbered = numbered_links(next(iter(pages.values())))
        if graph.last_page or not numbered:
            return None
        last = graph.last_page = numbered[max(numbered)]
        return None if last in graph.pages else last

    def _can_finish(self) -> bool:
        """Whether the allowance is enough to read every listing to its end."""
        chains = (self._graph.chain(first) for first in self._graph.first_pages())
        left = (max(pages_named(pages.values()) - len(pages), 1) for pages, url in chains if url)
        return sum(left) <= self._visitor.pages_left - _PAGES_KEPT
