"""Where an object may have slipped between two pages of a listing.

When a product is sold while its listing is read, the rest move up. The first object of the next
page then stands on one that has been read already, and no page shows anything twice.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from desdl_scrapy.health.facts import Facts
from desdl_scrapy.health.visits import Hold, Visit

Item = str | int
Neighbours = tuple[Item, Item | None]  # None: nothing comes after it


def items_of(facts: Facts) -> Sequence[Item]:
    """In the page's order, and by what outlasts a change of price."""
    return facts.labels or facts.links


def before_new_neighbours(pages: Sequence[Visit], formers: Sequence[Visit]) -> list[Visit]:
    """The pages whose last item was not formerly followed by the next page's first."""
    known: set[Neighbours] = {pair for each in formers for pair in pairwise(items_of(each.facts))}
    # A listing that was held may have had more between its pages.
    known.update(pair for page, pair in _page_breaks(formers) if page.hold is Hold.NONE)
    return [page for page, pair in _page_breaks(pages) if pair not in known]


def moved_up(first: Facts, again: Facts) -> set[Item]:
    """What a page, when it is read again, has after all that it had at first."""
    had = set(items_of(first))
    return set(takewhile(lambda item: item not in had, reversed(items_of(again))))


def _page_breaks(pages: Sequence[Visit]) -> Iterator[tuple[Visit, Neighbours]]:
    """Each page that has a next one, with the items on either side of the break."""
    # All that a pager of numbers leads to follow one page, but they are invoked in their order.
    latest = {page.address: page for page in pages}
    for page in sorted(pages, key=lambda each: each.invocation or 0):
        if page.follows is not None and (before := latest.get(page.follows)):
            latest[page.follows] = page
            if items := items_of(before.facts):
                yield before, (items[-1], next(iter(items_of(page.facts)), None))
