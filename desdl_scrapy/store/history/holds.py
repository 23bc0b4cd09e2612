"""Which former objects stay, though a run did not find them, and the evidence for the others.

A page that failed holds its whole listing, and all that was found beneath it. The former visits
of those pages are carried over into the run, so the next run can do the same.
"""

from collections.abc import Iterable
from dataclasses import replace

from more_itertools import chunked
from sqlalchemy import ColumnElement, Connection, FromClause, case, exists, func, literal, select

from desdl_scrapy.health.visits import Hold, Outcome, Visit
from desdl_scrapy.store.history.runs import Run
from desdl_scrapy.store.history.visits import add_visits, is_good, read_visits, visits_at
from desdl_scrapy.store.schema import visits

UNLINKED = "no link leads to its page any more"
LONG_UNSEEN = "no page has shown it for DESDL_GONE_AFTER runs"
NOT_SHOWN = "its page no longer shows it"

_AT_ONCE = 200
_SAID_TO_BE_GONE = (Outcome.GONE, Outcome.FILTERED)


class Holds:
    def __init__(self, connection: Connection, run: Run, previous: Run | None) -> None:
        self._connection = connection
        self._run = run
        self._previous = previous.id if previous else 0
        self._cutoff: int = run.report.get("cutoff", 0)
        self._keys: dict[int, Hold] = {}  # of objects that a held page shares with another
        self.is_any = run.limited
        if previous is None:
            return
        if connection.dialect.name == "postgresql":
            connection.exec_driver_sql(f"ANALYZE {visits.name}")  # it has not seen this run's rows
        for hold in (Hold.FOR_GOOD, Hold.FOR_A_WHILE):
            self._hold_listings(hold)
            self._hold_renamed(hold)
        self._carry_rest()

    def of_page(self, entries: FromClause) -> ColumnElement[int]:
        """For an entry: the hold on the page that it was last found on."""
        contexts = visits.c.context, entries.c.context
        is_its_own = visits.c.address == entries.c.address, visits.c.run + 0 == self._run.id
        has_context = func.coalesce(contexts[0] == contexts[1], True)
        query = select(func.max(visits.c.hold)).where(*is_its_own, has_context)
        return query.correlate(entries).scalar_subquery()

    def keeps(self, of_page: int | None, last_found: int, *names: int | None) -> bool:
        """`names` are the object's key and label."""
        hold = max(of_page or 0, *(self._keys.get(name or 0, 0) for name in names))
        is_recent = hold == Hold.FOR_A_WHILE and last_found >= self._cutoff
        return self._run.limited or hold == Hold.FOR_GOOD or is_recent

    def evidence(self, entries: FromClause) -> ColumnElement[str]:
        """For an entry that is removed: what its page said in this run."""
        is_today = (visits.c.run + 0 == self._run.id) & (visits.c.read_in == self._run.id)
        said = case(
            (visits.c.hold > 0, LONG_UNSEEN), else_=func.coalesce(visits.c.cause, NOT_SHOWN)
        )
        order = visits.c.outcome != Outcome.FILTERED.value, visits.c.id
        found = (
            select(said).where(is_today, visits.c.address == name).order_by(*order).limit(1)
            for name in entries.c["label", "address"]
        )
        has_visits = self._connection.scalar(select(exists().where(visits.c.run == self._run.id)))
        otherwise = UNLINKED if has_visits else "the run did not have it"
        return func.coalesce(
            *(each.correlate(entries).scalar_subquery() for each in found), otherwise
        )

    def _hold_listings(self, hold: Hold) -> None:
        """Objects move between a listing's pages from day to day, so it is held as a whole."""
        own = visits.alias()
        listings = select(own.c.listing).where(own.c.run == self._run.id, own.c.hold == int(hold))
        listings = listings.where(own.c.read_in == self._run.id)
        in_listing = visits.c.listing.in_(listings)
        members = visits.c.run == self._run.id, in_listing, visits.c.read_in == self._run.id
        is_live = visits.c.outcome.not_in([each.value for each in _SAID_TO_BE_GONE])
        holding = visits.update().where(*members, is_live, visits.c.hold < int(hold))
        self._connection.execute(holding.values(hold=int(hold)))
        self._hold_beneath(read_visits(self._connection, *members), hold)
        formerly = read_visits(self._connection, is_good(self._previous), in_listing)
        self._hold_beneath(formerly, hold)

    def _hold_renamed(self, hold: Hold) -> None:
        """A new address that has failed may be a known page, as when addresses have a token."""
        former, today = visits.alias(), visits.alias()
        is_new = ~exists().where(
            former.c.address == visits.c.address, former.c.run == self._previous
        )
        is_lost = ~exists().where(today.c.address == visits.c.address, today.c.run == self._run.id)
        is_head = visits.c.follows.is_(None)
        has_failed = visits.c.outcome == Outcome.FAILED.value
        is_blank = (visits.c.outcome == Outcome.GOOD.value) & (visits.c.gives == 0)
        counts = func.count(case((has_failed, 1))), func.count(case((is_blank, 1)))
        listing = func.min(case((has_failed | is_blank, visits.c.listing)))
        of_run = visits.c.run == self._run.id, visits.c.read_in == self._run.id, is_head
        new = select(visits.c.service, func.count(), *counts, listing).where(*of_run, is_new)
        for service, count, failed, blank, holder in self._connection.execute(
            new.group_by(visits.c.service)
        ).all():
            if not (failed or blank):
                continue
            of_service = func.coalesce(visits.c.service == service, True)
            total = self._connection.scalar(select(func.count()).where(*of_run, of_service)) or 0
            is_unstable = 2 * count > total
            if (failed and is_unstable) if hold is Hold.FOR_GOOD else (failed or is_unstable):
                lost = is_good(self._previous), of_service, is_head, is_lost
                heads = read_visits(self._connection, *lost)
                self._hold_beneath((replace(each, listing=holder) for each in heads), hold)

    def _hold_beneath(self, pages: Iterable[Visit], hold: Hold) -> None:
        for some in chunked(pages, _AT_ONCE):
            self.is_any = True
            for each in some:
                self._hold_keys(each, hold)
            waiting = self._carry({each.address: each.listing for each in some}, hold, is_top=True)
            while waiting:
                batch = dict(waiting.popitem() for _ in range(min(len(waiting), _AT_ONCE)))
                waiting |= self._carry(batch, hold, is_top=False)

    def _carry(self, listings: dict[int, int], hold: Hold, *, is_top: bool) -> dict[int, int]:
        """Carries over the former visits at these addresses, and returns where they led."""
        today = visits_at(self._connection, self._run.id, listings)
        carried, beneath = [], dict[int, int]()
        for address, formers in visits_at(self._connection, self._previous, listings).items():
            for former in (each for each in formers if each.outcome is Outcome.GOOD):
                is_answered = any(_answers(each, former, is_top) for each in today[address])
                is_expired = hold is Hold.FOR_A_WHILE and former.read_in < self._cutoff
                if is_expired or (is_answered and not is_top):
                    continue
                if not is_answered:
                    carried.append(replace(former, listing=listings[address], hold=hold))
                self._hold_keys(former, hold)
                led_to = (*former.facts.links, *former.facts.own_links)
                beneath |= dict.fromkeys(led_to, listings[address])
        add_visits(self._connection, self._run.id, carried)
        return beneath

    def _hold_keys(self, visit: Visit, hold: Hold) -> None:
        for key in visit.facts.shared:
            self._keys.setdefault(key, hold)

    def _carry_rest(self) -> None:
        """What is known of a gone page is kept, and so is all that a limited run did not reach."""
        today = visits.alias()
        here = today.c.address == visits.c.address, today.c.run == self._run.id
        is_gone = exists().where(*here, today.c.outcome == Outcome.GONE.value)
        is_unread = ~exists().where(*here, today.c.outcome == Outcome.GOOD.value)
        wanted = is_good(self._previous), is_unread, is_gone | literal(self._run.limited)
        names = [each.name for each in visits.c if each.name not in ("id", "run", "hold")]
        rows = select(literal(self._run.id), literal(0), *visits.c[tuple(names)]).where(*wanted)
        self._connection.execute(visits.insert().from_select(["run", "hold", *names], rows))


def _answers(today: Visit, former: Visit, is_in_held_listing: bool) -> bool:
    """Whether a visit of this run takes the place of the former one at its address."""
    if today.outcome in _SAID_TO_BE_GONE:
        # What a listing's last page had may have moved to the page that failed.
        return not (is_in_held_listing and former.follows is not None)
    return today.outcome is Outcome.GOOD and former.context in (None, today.context)
