"""Estimates how large a site is from the few pages that were read."""

from statistics import mean
from typing import NamedTuple

from desdl_scrapy.explore.pagers import numbered_links
from desdl_scrapy.explore.routes import Walk
from desdl_scrapy.words import plural
from desdl_scrapy.wrapper.suggest import Suggestion


class SizeEstimate(NamedTuple):
    """`is_least` says that a pager did not tell how far it goes."""

    objects: int
    pages: int
    is_least: bool = False

    def __str__(self) -> str:
        size = f"{plural(self.objects, 'object')} on {plural(self.pages, 'page')}"
        return f"at least {size}" if self.is_least else f"about {size}"


def estimate(walk: Walk, *, has_details: bool, has_button: bool) -> SizeEstimate:
    listings, menus = 1.0, 0.0
    for menu in walk.menus:
        menus += listings
        listings *= menu.breadth
    lengths = [_length(each, walk) for each in walk.categories]
    rows = {group.source.page.url: len(group.links) for group in walk.item_links}
    # A listing's last page is half full, on average.
    counts = (
        (len(each.rows) or rows.get(each.page.url, 0)) * (pages - 0.5 * (pages > 1))
        for each, (pages, _) in zip(walk.categories, lengths, strict=True)
    )
    objects = listings * mean(counts)
    pages = menus + listings * mean(each for each, _ in lengths) + objects * has_details
    return SizeEstimate(
        round(objects), round(pages), has_button or any(each for _, each in lengths)
    )


def _length(first: Suggestion, walk: Walk) -> tuple[int, bool]:
    """The pages of a listing, and whether there may be more."""
    later = {each.page.url: each for each in walk.later_pages}
    page, count, highest = first, 1, max(numbered_links(first), default=0)
    while page.next and page.next.url in later:
        page = later.pop(page.next.url)
        count, highest = count + 1, max(highest, *numbered_links(page), 0)
    return max(highest, count + bool(page.next)), bool(page.next) and not highest
