"""Whether a listing was read whole. A listing is the pages that a service reaches from its own."""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence

from desdl_scrapy.health.facts import Facts
from desdl_scrapy.health.visits import Visit

MOVED = "its listing changed while it was read"
BROKEN_PAGER = "its pager is broken: the listing goes on, but no link leads there"
GAP = "its listing has a gap: a page gives nothing, though the next one does"
CUT_SHORT = "its listing ends sooner than it did"

_NEIGHBOURS = 50  # objects move between pages that are near one another


def has_moved(pages: Iterable[Facts]) -> bool:
    """Whether a listing shows something on two pages of one name, so that it has skipped others.

    What has the same place on several pages, like a sponsored product, is no such sign.
    """
    recent: deque[Facts] = deque(maxlen=_NEIGHBOURS)
    for number, page in enumerate(pages, 1):
        recent.append(page)
        if number % (_NEIGHBOURS // 2) == 0 and number >= _NEIGHBOURS and _has_repeat(recent):
            return True
    return _has_repeat(recent)


def _has_repeat(pages: Iterable[Facts]) -> bool:
    places: dict[tuple[str, int], list[set[int]]] = defaultdict(list)
    for page in pages:
        for items in (page.records, page.links):
            on_page: dict[int, set[int]] = defaultdict(set)
            for place, item in enumerate(items):
                on_page[item].add(place)
            for item, own in on_page.items():
                places[page.name, item].append(own)
    repeated = (each for each in places.values() if len(each) > 1)
    return any(sum(map(len, each)) == len(set().union(*each)) for each in repeated)


def former_next_pages(now: Sequence[Visit], lost: Sequence[Visit]) -> list[tuple[Visit, Visit]]:
    """Where a listing stops, each with the page that used to come next.

    `now` is its pages in this run, and `lost` those of its former pages that were not reached.
    """
    by_address = {each.address: each for each in now}
    leading = {each.follows for each in now if each.facts.gives or each.facts.own_links}
    stops = [
        (by_address[each.follows], each)
        for each in lost
        if each.follows in by_address and each.follows not in leading
    ]
    if stops or not now:
        return stops
    # A pager with cursors has new addresses in each run, so its pages are known by their number.
    last = max(now, key=lambda each: (bool(each.facts.gives), each.position))
    return [(last, each) for each in lost if each.position == last.position + 1][:1]
