"""Estimates how large a site is from the few pages that were read."""

from collections.abc import Collection, Sequence
from statistics import mean
from typing import NamedTuple

from desdl_scrapy.explore.pagers import pages_named
from desdl_scrapy.explore.site_graph import Hop, SiteGraph
from desdl_scrapy.words import plural


class SizeEstimate(NamedTuple):
    """`is_least` says that a pager did not tell how far it goes."""

    objects: int
    pages: int
    is_least: bool = False

    def __str__(self) -> str:
        size = f"{plural(self.objects, 'object')} on {plural(self.pages, 'page')}"
        return f"at least {size}" if self.is_least else f"about {size}"


def estimate(graph: SiteGraph, hops: Sequence[Hop], menus: Collection[str]) -> SizeEstimate:
    """A category that was not read is taken to be as large as those beside it."""

    def beneath(url: str) -> SizeEstimate:
        sizes = [SizeEstimate(0, 1) if url in menus else _of_listing(graph, url)]
        below = [hop.url for hop in hops if hop.source == url]
        read = [beneath(each) for each in below if each in graph.pages]
        alike = read or [_of_listing(graph, e.url) for e in hops if graph.objects_on(e.url)]
        if alike:
            objects, pages = (mean(each[n] for each in alike) * len(below) for n in (0, 1))
            sizes.append(SizeEstimate(round(objects), round(pages), any(e.is_least for e in read)))
        objects, pages, least = map(sum, zip(*sizes, strict=True))
        return SizeEstimate(objects, pages, bool(least))

    size = beneath(graph.entrance)
    if graph.unread():
        return size
    firsts = {graph.entrance, *(hop.url for hop in hops)} - set(menus)
    return size._replace(objects=len({each for url in firsts for each in graph.objects_of(url)}))


def _of_listing(graph: SiteGraph, url: str) -> SizeEstimate:
    pages, unread = graph.chain(url)
    if not unread:
        return SizeEstimate(len(graph.objects_of(url)), len(pages))
    count = max(named := pages_named(pages.values()), len(pages) + 1)
    # The last page is half full, on average.
    return SizeEstimate(round(len(graph.objects_on(url)) * (count - 0.5)), count, not named)
