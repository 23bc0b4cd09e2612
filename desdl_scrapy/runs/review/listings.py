"""Finds the listings that broke off, or moved while they were read."""

from collections.abc import Iterator
from dataclasses import replace

from more_itertools import chunked
from sqlalchemy import ColumnElement, exists, func, select

from desdl_scrapy.health import listings
from desdl_scrapy.health.facts import Facts
from desdl_scrapy.health.pages import FILTERED_BY_IF
from desdl_scrapy.health.visits import Hold, Outcome, Visit
from desdl_scrapy.runs.invocations import PendingInvocation, Trail
from desdl_scrapy.runs.review.reviewed_run import VISITS_AT_ONCE, ReviewedRun
from desdl_scrapy.script.syntax import Invoke, Script, fold, walk
from desdl_scrapy.script.targets import Fetch
from desdl_scrapy.store.history.visits import is_good, read_visits, save_verdicts, visits_at
from desdl_scrapy.store.schema import visits


def former_next_pages(run: ReviewedRun, spare: int) -> Iterator[PendingInvocation]:
    """A listing that ends sooner than it did is asked for the page that used to come next."""
    connection, is_later_page = run.connection, visits.c.follows.is_not(None)
    lost = is_good(run.previous), is_later_page, visits.c.gives > 0, _is_lost(run)
    for listing in connection.scalars(select(visits.c.listing).where(*lost).distinct()).all():
        own = visits.c.listing == listing
        formers = list(map(_outline, read_visits(connection, *lost, own)))
        now = list(map(_outline, run.visits(own)))
        if any(each.hold is Hold.FOR_GOOD for each in now):
            continue
        for stop, former in listings.former_next_pages(now, formers):
            if not _has_pager(run.script, stop):  # the user has taken those pages out
                continue
            url, lost_pages = former.facts.url, sum(e.position >= former.position for e in formers)
            if url and spare and not run.script.strict:
                spare -= 1
                pending = run.packer.pending(*run.invocations_of([stop]))
                trail = Trail(listing, former.position, stop.address)
                yield replace(pending, target=Fetch(url), scene=None, held=None, trail=trail)
            elif lost_pages > 1 or not url:
                run.hold_for_a_while(stop, listings.CUT_SHORT)


def weigh_next_page(run: ReviewedRun, check: Visit) -> None:
    """If it gives former objects that the listing has not given, the pager is broken."""
    assert check.follows is not None
    connection, own = run.connection, visits.c.listing == check.listing
    found = {*check.facts.records, *check.facts.links}
    for visit in read_visits(connection, is_good(run.id), own) if found else ():
        found.difference_update(visit.facts.records, visit.facts.links)
    formers = read_visits(connection, is_good(run.previous), own) if found else ()
    is_broken = any(found & {*each.facts.records, *each.facts.links} for each in formers)
    before = visits_at(connection, run.id, [check.follows])[check.follows]
    stops = [each for each in before if each.listing == check.listing and each.id != check.id][:1]
    if is_broken:
        run.fail(stops, listings.BROKEN_PAGER)
        save_verdicts(connection, stops)
    elif check.cause and stops:  # it could not be read, which proves nothing
        run.hold_for_a_while(stops[0], listings.CUT_SHORT)


def mark_moved(run: ReviewedRun) -> None:
    connection, giving = run.connection, (is_good(run.id), visits.c.gives > 0)
    grouped = select(visits.c.listing).where(*giving).group_by(visits.c.listing)
    for listing in connection.scalars(grouped.having(func.count() > 1)).all():
        own = *giving, visits.c.listing == listing
        in_order = read_visits(connection, *own, order=[visits.c.position, visits.c.id])
        if listings.has_moved(each.facts for each in in_order):
            run.hold_for_a_while(next(read_visits(connection, *own, limit=1)), listings.MOVED)


def mark_gaps(run: ReviewedRun) -> None:
    """A page that has ceased to give is no end of its listing if the next page gives."""
    later, former = visits.alias(), visits.alias()
    leading = select(later.c.follows).where(later.c.run == run.id, later.c.gives > 0)
    used_to_give = exists().where(
        former.c.address == visits.c.address, former.c.run + 0 == run.previous, former.c.gives > 0
    )
    for gap in run.visits(visits.c.gives == 0, visits.c.address.in_(leading), used_to_give):
        if gap.hold is Hold.NONE and gap.cause != FILTERED_BY_IF:
            gap.conclude(Outcome.UNSURE, listings.GAP)
            save_verdicts(run.connection, [gap])


def mark_shorter_than_in_format_1(run: ReviewedRun) -> None:
    """Format 1 kept no address to ask for, so a listing that has lost a page is in doubt."""
    old = is_good(run.previous), visits.c.service.is_(None), visits.c.gives > 1, _is_lost(run)
    lost = run.connection.execute(select(visits.c.address, visits.c.listing).where(*old)).all()
    addresses, held_by = {each.address for each in lost}, {each.listing for each in lost}
    for some in chunked(run.visits(visits.c.gives > 0) if lost else (), VISITS_AT_ONCE):
        stops = [each for each in some if not each.facts.own_links and _has_pager(run.script, each)]
        formers = visits_at(run.connection, run.previous, (each.address for each in stops))
        for stop in stops:
            links = {link for each in formers[stop.address] for link in each.facts.links}
            if stop.listing in held_by or links & addresses:
                run.hold_for_a_while(stop, listings.CUT_SHORT)


def _has_pager(script: Script, visit: Visit) -> bool:
    """Whether its service goes on for as long as the site says, and not the script alone."""
    service = script.services.get(visit.service or "")  # a sitemap has none
    params = {fold(each.name) for each in script.params}
    return any(
        step not in script.counted or set(map(fold, script.counted[step].variables)) - params
        for step in walk(service.body if service else ())
        if isinstance(step, Invoke) and fold(step.service or "") == visit.service
    )


def _is_lost(run: ReviewedRun) -> ColumnElement[bool]:
    """For a former visit: this run has not come to its address."""
    today = visits.alias()
    return ~exists().where(today.c.address == visits.c.address, today.c.run + 0 == run.id)


def _outline(visit: Visit) -> Visit:
    """Without its bulk, since a listing may have very many pages."""
    facts = visit.facts
    firsts = {name: getattr(facts, name)[:1] for name in ("records", "links", "own_links")}
    return replace(visit, facts=Facts(url=facts.url, **firsts))
