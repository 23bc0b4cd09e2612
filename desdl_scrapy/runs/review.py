"""The review of a run whose queue is empty: it settles doubts, and reads a few pages again."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from dataclasses import replace
from itertools import islice

from sqlalchemy import ColumnElement, Connection, exists, func, select

from desdl_scrapy.digests import short_hash
from desdl_scrapy.health import listings, pages, sessions
from desdl_scrapy.health.facts import Facts
from desdl_scrapy.health.findings import Finding
from desdl_scrapy.health.visits import Hold, Outcome, Visit
from desdl_scrapy.runs.invocations import PendingInvocation, Purpose, Trail
from desdl_scrapy.runs.memory import SiteMemory
from desdl_scrapy.runs.packing import Packer
from desdl_scrapy.runs.site import Site
from desdl_scrapy.script.syntax import Invoke, fold, walk
from desdl_scrapy.script.targets import Fetch
from desdl_scrapy.store.counts import Counts
from desdl_scrapy.store.history.visits import (
    delete_visits,
    is_good,
    read_visits,
    save_verdicts,
    visits_at,
)
from desdl_scrapy.store.queue import invocations, open_runs
from desdl_scrapy.store.queue.invocations import QueuedInvocation
from desdl_scrapy.store.queue.open_runs import OpenRun
from desdl_scrapy.store.schema import visits

NEARLY_ALL = 0.9  # of a service's pages are good, when its lasting failures count as gone
SPARE_REQUESTS = 10  # for asking after next pages, besides a twentieth of the run's own

_AT_ONCE = 200


class Review:
    """Made for one transaction, which holds the run's lock."""

    def __init__(
        self,
        connection: Connection,
        open_run: OpenRun,
        site: Site,
        memory: SiteMemory,
        packer: Packer,
    ) -> None:
        self._connection = connection
        self._open_run = open_run
        self._run = open_run.run
        self._site = site
        self._previous = memory.previous
        self._packer = packer
        self._of_run = visits.c.run == open_run.run

    def ask_for_more(self) -> bool:
        """Queues the retries or, after them, the checks. False when nothing more is needed."""
        counts, rounds = self._open_run.counts, (self._retries, self._checks)
        while counts.reviews < len(rounds) and not invocations.has_open(
            self._connection, self._run
        ):
            self._settle_doubts()
            added, _ = invocations.add(
                self._connection, self._run, rounds[counts.reviews](), strict=False
            )
            counts.add(Counts(invoked=added, reviews=1))
            if added:
                return True
        return False

    def conclude(self) -> list[Finding]:
        """Marks the listings that were not read whole. Returns the changes of session."""
        self._settle_doubts()
        findings: list[Finding] = []
        again = defaultdict(list)
        for check in self._visits(visits.c.outcome == Outcome.CHECKED.value):
            if check.follows is None:
                again[check.service].append(check)
            else:
                self._weigh_next_page(check)
        for checks in again.values():
            findings += self._session_changes(checks)
        delete_visits(self._connection, self._of_run, visits.c.outcome == Outcome.CHECKED.value)
        if self._previous:
            self._mark_moved_listings()
            self._mark_shorter_listings_of_format_1()
        return findings

    def _settle_doubts(self) -> None:
        ungiven = {item for each in self._doubted() if each.doubts for item in each.doubts.shown}
        for visit in (
            read_visits(self._connection, is_good(self._run), visits.c.gives > 0) if ungiven else ()
        ):
            ungiven.difference_update(map(short_hash, visit.facts.labels), visit.facts.links)
        is_sound: dict[str | None, bool] = {}
        for some in _chunks(self._doubted()):
            twins = [address for each in some if each.doubts for address in each.doubts.twins]
            today = visits_at(self._connection, self._run, twins)
            withdrawn, misfits = [], []
            for visit in some:
                assert visit.doubts is not None
                if visit.doubts.is_lasting and visit.service not in is_sound:
                    is_sound[visit.service] = self._is_sound(visit.service)
                if ungiven.intersection(visit.doubts.shown):
                    withdrawn.append(visit)
                    misfits.append(visit)
                elif any(
                    _is_still_empty(each, visit) for at in visit.doubts.twins for each in today[at]
                ):
                    visit.conclude(Outcome.GOOD, "it found nothing, as other pages have before")
                    visit.since = 0
                elif visit.doubts.is_lasting and is_sound[visit.service]:
                    withdrawn.append(visit)
                    visit.conclude(Outcome.GONE, visit.cause)
            self._withdraw_failures(withdrawn)
            self._fail(misfits, pages.MISFIT)
            save_verdicts(self._connection, some)

    def _doubted(self) -> Iterator[Visit]:
        return self._visits(visits.c.doubts.is_not(None))

    def _is_sound(self, service: str | None) -> bool:
        good = self._count(visits.c.service == service, is_good(self._run))
        failed = self._count(visits.c.service == service, visits.c.outcome == Outcome.FAILED.value)
        return good > failed == 1 or good >= NEARLY_ALL * (good + failed)

    def _retries(self) -> Iterator[QueuedInvocation]:
        """A page that failed is read once more. Where most failed for their currency, none does."""
        is_currency = visits.c.cause.startswith(pages.OTHER_CURRENCY)
        changed = {
            service
            for service in self._site.script.services
            if 2 * self._count(own := visits.c.service == service, is_currency)
            > self._count(own, visits.c.gives > 0)
        }
        return self._again(visits.c.outcome == Outcome.FAILED.value, changed)

    def _again(
        self, which: ColumnElement[bool], with_new_currency: Container[str | None] = ()
    ) -> Iterator[QueuedInvocation]:
        for some in _chunks(self._visits(visits.c.may_retry > 0, which)):
            queued = self._queued(some)
            self._withdraw_failures(some)
            delete_visits(self._connection, visits.c.id.in_([each.id for each in some]))
            for visit in some:
                purpose = (
                    Purpose.NEW_CURRENCY if visit.service in with_new_currency else Purpose.RETRY
                )
                first = queued[visit.invocation or 0]
                yield self._packer.queued(
                    replace(self._packer.pending(first), purpose=purpose), first.depth
                )

    def _checks(self) -> Iterator[QueuedInvocation]:
        for pending in (*self._first_pages_again(), *self._former_next_pages()):
            yield self._packer.queued(replace(pending, purpose=Purpose.CHECK), depth=1)
        # Those that may be an error's heading can now be compared with the pages that failed.
        yield from self._again((visits.c.outcome == Outcome.UNSURE.value) & (visits.c.gives > 0))

    def _first_pages_again(self) -> Iterator[PendingInvocation]:
        for service in self._site.script.services:
            own = visits.c.service == service, visits.c.gives > 0
            count = self._count(*own)
            size = min(sessions.PAGES_COMPARED, count // 2)
            if not self._previous and count < sessions.FEWEST_PAGES_OF_FIRST_RUN:
                continue
            first = list(read_visits(self._connection, is_good(self._run), *own, limit=size))
            last = list(
                read_visits(
                    self._connection, self._of_run, *own, order=[visits.c.id.desc()], limit=size
                )
            )
            formers = visits_at(self._connection, self._previous, (each.address for each in last))
            pairs = [(each.facts, _good_facts(formers[each.address])) for each in last]
            if sessions.is_suspect([each.facts for each in first], pairs):
                pendings = map(self._packer.pending, self._queued(first).values())
                yield from (replace(each, trail=None) for each in pendings if self._may_ask(each))

    def _former_next_pages(self) -> Iterator[PendingInvocation]:
        """A listing that ends sooner than it did is asked for the page that used to come next."""
        lost = (
            is_good(self._previous),
            visits.c.follows.is_not(None),
            visits.c.gives > 0,
            self._is_lost(),
        )
        spare = SPARE_REQUESTS + self._open_run.counts.done // 20
        for listing in self._connection.scalars(
            select(visits.c.listing).where(*lost).distinct()
        ).all():
            formers = [
                _outline(each)
                for each in read_visits(self._connection, *lost, visits.c.listing == listing)
            ]
            now = [_outline(each) for each in self._visits(visits.c.listing == listing)]
            if any(each.hold is Hold.FOR_GOOD for each in now):
                continue
            for stop, former in listings.former_next_pages(now, formers):
                pending = self._packer.pending(self._queued([stop])[stop.invocation or 0])
                asked = replace(pending, target=Fetch(former.facts.url), scene=None, held=None)
                if former.facts.url and spare and not self._site.script.strict:
                    spare -= 1
                    yield replace(asked, trail=Trail(listing, former.position, stop.address))
                elif (
                    sum(each.position >= former.position for each in formers) > 1
                    or not former.facts.url
                ):
                    self._hold_for_a_while(stop, listings.CUT_SHORT)

    def _weigh_next_page(self, check: Visit) -> None:
        """If it gives former objects that the listing has not given, the pager is broken."""
        assert check.follows is not None
        own = visits.c.listing == check.listing
        found = {*check.facts.records, *check.facts.links}
        for visit in read_visits(self._connection, is_good(self._run), own) if found else ():
            found.difference_update(visit.facts.records, visit.facts.links)
        formers = read_visits(self._connection, is_good(self._previous), own) if found else ()
        is_broken = any(
            found.intersection([*each.facts.records, *each.facts.links]) for each in formers
        )
        stops = visits_at(self._connection, self._run, [check.follows])[check.follows]
        stops = [each for each in stops if each.listing == check.listing and each.id != check.id][
            :1
        ]
        if is_broken:
            self._fail(stops, listings.BROKEN_PAGER)
            save_verdicts(self._connection, stops)
        elif check.cause and stops:  # it could not be read, which proves nothing
            self._hold_for_a_while(stops[0], listings.CUT_SHORT)

    def _session_changes(self, checks: list[Visit]) -> Iterator[Finding]:
        firsts = visits_at(self._connection, self._run, (each.address for each in checks))
        pairs = [
            (first, each.facts) for each in checks if (first := _good_facts(firsts[each.address]))
        ]
        url = self._queued(checks[:1])[checks[0].invocation or 0].address
        for column, change in sorted(sessions.session_changes(pairs)):
            yield Finding(
                self._site.script.name, column, f"the session changed during the run: {change}", url
            )

    def _mark_moved_listings(self) -> None:
        giving = is_good(self._run), visits.c.gives > 0
        several = (
            select(visits.c.listing)
            .where(*giving)
            .group_by(visits.c.listing)
            .having(func.count() > 1)
        )
        for listing in self._connection.scalars(several).all():
            own = *giving, visits.c.listing == listing
            in_order = read_visits(self._connection, *own, order=[visits.c.position, visits.c.id])
            if listings.has_moved(each.facts for each in in_order):
                self._hold_for_a_while(
                    next(read_visits(self._connection, *own, limit=1)), listings.MOVED
                )

    def _mark_shorter_listings_of_format_1(self) -> None:
        """Format 1 kept no address to ask for, so a listing that has lost a page is in doubt."""
        old = (
            is_good(self._previous),
            visits.c.service.is_(None),
            visits.c.gives > 1,
            self._is_lost(),
        )
        lost = self._connection.execute(
            select(visits.c.address, visits.c.listing).where(*old)
        ).all()
        addresses, held_by = {each.address for each in lost}, {each.listing for each in lost}
        for some in _chunks(self._visits(visits.c.gives > 0) if lost else ()):
            stops = [
                each for each in some if not each.facts.own_links and self._is_paged(each.service)
            ]
            formers = visits_at(self._connection, self._previous, (each.address for each in stops))
            for stop in stops:
                links = {link for each in formers[stop.address] for link in each.facts.links}
                if stop.listing in held_by or links & addresses:
                    self._hold_for_a_while(stop, listings.CUT_SHORT)

    def _is_paged(self, service: str | None) -> bool:
        steps = walk(self._site.script.services[service or ""].body)
        return any(
            isinstance(each, Invoke) and fold(each.service or "") == service for each in steps
        )

    def _is_lost(self) -> ColumnElement[bool]:
        """For a former visit: this run has not come to its address."""
        today = visits.alias()
        return ~exists().where(today.c.address == visits.c.address, today.c.run + 0 == self._run)

    def _may_ask(self, pending: PendingInvocation) -> bool:
        return pending.is_plain_get and not pending.held and not self._site.script.strict

    def _hold_for_a_while(self, visit: Visit, cause: str) -> None:
        if visit.hold is Hold.NONE:
            save_verdicts(self._connection, [replace(visit, hold=Hold.FOR_A_WHILE, cause=cause)])

    def _fail(self, failed: list[Visit], cause: str) -> None:
        """A page that has given something is still remembered as good, but holds its listing."""
        queued = self._queued(failed)
        for visit in failed:
            has_given = visit.outcome is Outcome.GOOD and visit.facts.gives
            visit.conclude(Outcome.GOOD if has_given else Outcome.FAILED, cause)
            visit.hold, visit.since = Hold.FOR_GOOD, self._run
        found = [(each.invocation, queued[each.invocation or 0].address, cause) for each in failed]
        self._open_run.counts.failed += open_runs.add_failures(self._connection, self._run, found)

    def _withdraw_failures(self, failed: list[Visit]) -> None:
        if ids := [each.invocation for each in failed if each.invocation]:
            open_runs.withdraw_failures(self._connection, self._open_run, ids)

    def _queued(self, made: list[Visit]) -> dict[int, QueuedInvocation]:
        return invocations.read_listed(
            self._connection, self._run, [each.invocation or 0 for each in made]
        )

    def _visits(self, *conditions: ColumnElement[bool]) -> Iterator[Visit]:
        # A run that an older release began has visits with no invocation.
        return read_visits(
            self._connection, self._of_run, visits.c.invocation.is_not(None), *conditions
        )

    def _count(self, *conditions: ColumnElement[bool]) -> int:
        return self._connection.execute(
            select(func.count()).where(self._of_run, *conditions)
        ).scalar_one()


def _is_still_empty(twin: Visit, visit: Visit) -> bool:
    return twin.outcome is Outcome.GOOD and visit.facts.reads_as(twin.facts)


def _good_facts(made: list[Visit]) -> Facts | None:
    return next(
        (each.facts for each in made if each.outcome is Outcome.GOOD and each.service), None
    )


def _outline(visit: Visit) -> Visit:
    """Without its bulk, since a listing may have very many pages."""
    facts = visit.facts
    return replace(
        visit,
        facts=Facts(
            records=facts.records[:1],
            links=facts.links[:1],
            own_links=facts.own_links[:1],
            url=facts.url,
        ),
    )


def _chunks(made: Iterable[Visit]) -> Iterator[list[Visit]]:
    remaining = iter(made)
    while some := list(islice(remaining, _AT_ONCE)):
        yield some
