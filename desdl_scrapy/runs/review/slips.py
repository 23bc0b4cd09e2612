"""Reads a listing's page again, where a lost object may have slipped between it and the next."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from more_itertools import chunked
from sqlalchemy import select

from desdl_scrapy.health import slips
from desdl_scrapy.health.listings import MOVED
from desdl_scrapy.health.visits import Outcome, Visit
from desdl_scrapy.runs.invocations import PendingInvocation, Trail
from desdl_scrapy.runs.review.reviewed_run import VISITS_AT_ONCE, ReviewedRun
from desdl_scrapy.store.history.visits import is_good, read_visits, visits_at
from desdl_scrapy.store.schema import visits

_AHEAD = 20  # pages


def pages_again(run: ReviewedRun) -> Iterator[PendingInvocation]:
    """Each one's trail follows the page itself, since it is asked what follows its last object."""
    if run.script.strict or not run.previous:
        return
    paged = select(visits.c.listing).where(run.is_own, visits.c.follows.is_not(None))
    held = select(visits.c.listing).where(run.is_own, visits.c.hold > 0)
    for listing in sorted(run.connection.scalars(paged.except_(held))):
        for address in _suspects(run, listing):
            for page in _first_readings(run, address)[:1]:
                pending = run.packer.pending(*run.invocations_of([page]))
                if pending.is_plain_get and not pending.held:
                    yield replace(pending, trail=Trail(listing, page.position, address))


def weigh_page(run: ReviewedRun, check: Visit) -> None:
    """If it now ends in an object that its listing did not give, that object has slipped."""
    for page in _first_readings(run, check.address)[:1]:
        has_slipped = _not_given(run, check.listing, slips.moved_up(page.facts, check.facts))
        if has_slipped or check.cause:  # one that could not be read proves nothing
            run.hold_for_a_while(page, MOVED)


def _suspects(run: ReviewedRun, listing: int) -> list[int]:
    """The addresses of its pages that meet the next in a new way, if it may have lost an object."""
    addresses, missing, was_held = list[int](), set[slips.Item](), False
    for pages in chunked(run.visits(visits.c.listing == listing), VISITS_AT_ONCE):
        formers = _formers(run, pages)
        addresses += (each.address for each in slips.before_new_neighbours(pages, formers))
        missing |= _items(formers) - _items(pages)
        was_held |= any(each.hold for each in formers)  # so not all of its objects are on them
    return addresses if addresses and (was_held or _not_given(run, listing, missing)) else []


def _formers(run: ReviewedRun, pages: list[Visit]) -> list[Visit]:
    """What these pages of a listing were, and the next few, whose objects may have moved up."""
    by_address = visits_at(run.connection, run.previous, (each.address for each in pages))
    last = max(each.position for each in pages)
    own = is_good(run.previous), visits.c.listing == pages[0].listing
    is_next = visits.c.position.between(last + 1, last + _AHEAD)
    ahead = read_visits(run.connection, *own, is_next, limit=VISITS_AT_ONCE)
    return [each for each in chain(*by_address.values(), ahead) if each.outcome is Outcome.GOOD]


def _not_given(run: ReviewedRun, listing: int, items: set[slips.Item]) -> set[slips.Item]:
    own = is_good(run.id), visits.c.listing == listing
    left = set(items)
    for page in read_visits(run.connection, *own) if items else ():
        left.difference_update(slips.items_of(page.facts))
    return left


def _items(pages: list[Visit]) -> set[slips.Item]:
    return {item for each in pages for item in slips.items_of(each.facts)}


def _first_readings(run: ReviewedRun, address: int) -> list[Visit]:
    made = visits_at(run.connection, run.id, [address])[address]
    return [each for each in made if each.outcome is Outcome.GOOD and each.invocation]
