"""One worker's turn at the database: it hands in finished invocations, and takes new ones.

An invocation's records, children, cookie changes and acknowledgement commit together, so a kill
loses nothing and doubles nothing.
"""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from sqlalchemy import Connection

from desdl_scrapy.store.history.writing import Harvest, Outcome, Visit
from desdl_scrapy.store.queue import invocations, open_runs
from desdl_scrapy.store.queue.invocations import Lease, Pending
from desdl_scrapy.store.queue.open_runs import Crawl
from desdl_scrapy.store.queue.schema import workers
from desdl_scrapy.store.queue.workers import Worker, add_worker, clock, fair_share, list_workers

DEATHS_TO_SET_ASIDE = invocations.DEATHS_TO_SUSPECT + 3  # the last three while it ran alone
MAX_HELD_PAGES = 50  # then they are examined, without waiting for the end of the run
PACED_LEASE_SECONDS = 0.5  # how far ahead a worker may book the site's delay


@dataclass
class Finished:
    lease: int
    visit: Visit
    children: Sequence[Pending] = ()
    scenes: Mapping[str, bytes] = field(default_factory=dict)
    failures: Sequence[str] = ()
    tally: Mapping[str, int] = field(default_factory=dict)


@dataclass
class Turn:
    finished: Sequence[Finished] = ()
    session: Mapping[str, bytes] = field(default_factory=dict)
    running: Collection[int] = ()  # leases that it has begun
    ready: Collection[int] = ()  # leases that it has not
    wanted: int = 0
    delay: float = 0.0  # between the site's requests
    follow_ups: int = 0  # redirects and retries since its last turn, which had booked no time
    is_halted: bool = False  # it begins no lease until this turn is over


@dataclass
class Delivery:
    tally: Counter[str] = field(default_factory=Counter)
    leases: list[Lease] = field(default_factory=list)
    session: Mapping[str, bytes] = field(default_factory=dict)
    # How many requests it may have under way. None: it is alone, and Scrapy's own limits hold.
    share: int | None = None
    ready_withdrawn: bool = False
    drained: bool = False  # nothing is left to do, for anyone


@dataclass(frozen=True)
class Terms:
    concurrency: int  # of all workers together
    strict: bool
    patience: float
    job: str | None = None


class Exchange:
    def __init__(self, run: int, harvest: Harvest, terms: Terms) -> None:
        self._run = run
        self._harvest = harvest
        self._terms = terms
        self._worker = 0
        self._session_version = 0
        self._exclusive: set[int] = set()  # it takes no more leases until these have ended

    def join(self, connection: Connection) -> None:
        now = clock(connection)
        crawl = open_runs.read_crawl(connection, self._run, lock=True)
        assert crawl is not None
        for worker in list_workers(connection, self._run):
            if worker.is_dead(now):
                _bury(connection, crawl, worker)
        open_runs.save_crawl(connection, crawl)
        self._worker = add_worker(connection, self._run, self._terms.job, self._terms.patience)

    def leave(self, connection: Connection) -> None:
        if open_runs.read_crawl(connection, self._run, lock=True):
            invocations.release(connection, self._worker)
            connection.execute(workers.delete().where(workers.c.id == self._worker))

    def recover(self, connection: Connection, turn: Turn) -> None:
        """After a failed turn, which may or may not have committed, forgets what it was given."""
        self._session_version = 0
        if open_runs.read_crawl(connection, self._run, lock=True):
            held = [*turn.running, *turn.ready, *(each.lease for each in turn.finished)]
            invocations.release(connection, self._worker, keep=held)

    def take(self, connection: Connection, turn: Turn) -> Delivery:
        crawl = open_runs.read_crawl(connection, self._run, lock=True)
        if crawl is None:
            return Delivery(drained=True)
        now = clock(connection, stall_seconds=self._terms.patience)
        delivery = Delivery(crawl.tally)
        crew = list_workers(connection, self._run)
        if all(worker.id != self._worker for worker in crew):
            turn = self._rejoin(connection, turn, delivery)
            crew = list_workers(connection, self._run)
        me = next(worker for worker in crew if worker.id == self._worker)
        crew = _muster(connection, crawl, me, crew, now)
        self._hand_in(connection, crawl, turn.finished)
        self._share_session(connection, crawl, turn, delivery)
        share = self._settle_share(connection, crawl, me, crew, turn, delivery, now)
        if share != me.share or now - me.heartbeat > me.patience / 10:
            mine = workers.update().where(workers.c.id == me.id)
            connection.execute(mine.values(heartbeat=now, share=share))
        if crawl.tally["held"] and crawl.examiner is None:
            at_end = crawl.tally["held"] < MAX_HELD_PAGES
            crawl.examiner = invocations.choose_examiner(connection, self._run, only_at_end=at_end)
        if delivery.share is not None and turn.follow_ups:
            crawl.next_send = max(crawl.next_send, now) + turn.follow_ups * turn.delay
        if delivery.share != 0:
            delivery.leases = self._lease(connection, crawl, turn, delivery.share, now)
        for lease in delivery.leases:
            lease.examines = lease.id == crawl.examiner
        if not (delivery.leases or turn.running or turn.ready):
            delivery.drained = is_drained(connection, crawl)
        open_runs.save_crawl(connection, crawl)
        return delivery

    def _rejoin(self, connection: Connection, turn: Turn, delivery: Delivery) -> Turn:
        """It stalled, and was taken for dead. Its old leases and cookies count for nothing."""
        self._worker = add_worker(connection, self._run, self._terms.job, self._terms.patience)
        self._session_version = 0
        self._exclusive = {*turn.running, *turn.ready}
        delivery.ready_withdrawn = True
        return replace(turn, session={})

    def _hand_in(self, connection: Connection, crawl: Crawl, finished: Sequence[Finished]) -> None:
        by_lease = {each.lease: each for each in finished}
        owned = invocations.acknowledge(connection, self._worker, by_lease)
        counted = [each for lease, each in by_lease.items() if lease in owned]
        if not counted:
            return
        self._harvest.write(connection, [each.visit for each in counted])
        children = (child for each in counted for child in each.children)
        added, skipped = invocations.add(connection, self._run, children, self._terms.strict)
        if scenes := {name: data for each in counted for name, data in each.scenes.items()}:
            invocations.add_scenes(connection, self._run, scenes)
        failures = [(each.visit.address, cause) for each in counted for cause in each.failures]
        open_runs.add_failures(connection, self._run, failures)
        crawl.tally.update(done=len(counted), invoked=added, skipped=skipped, failed=len(failures))
        for each in counted:
            crawl.tally.update(each.tally)
            crawl.tally["held"] += sum(child.is_held for child in each.children)
        if crawl.examiner in owned:
            invocations.release_held(connection, self._run)
            crawl.examiner, crawl.tally["held"] = None, 0

    def _share_session(
        self, connection: Connection, crawl: Crawl, turn: Turn, delivery: Delivery
    ) -> None:
        if crawl.session_version > self._session_version:
            news = open_runs.read_session(connection, self._run, self._session_version)
            delivery.session = {name: news[name] for name in news.keys() - turn.session.keys()}
        if turn.session:
            open_runs.write_session(connection, crawl, turn.session)
        self._session_version = crawl.session_version

    def _settle_share(
        self,
        connection: Connection,
        crawl: Crawl,
        me: Worker,
        crew: list[Worker],
        turn: Turn,
        delivery: Delivery,
        now: float,
    ) -> int:
        """A share is given up only once it is idle, so the site never sees more than its limit."""
        fair = fair_share(me, crew, self._terms.concurrency)
        if me.share > fair:
            delivery.share = 0
            if not turn.is_halted:  # what it calls ready may have begun by now
                return me.share
            invocations.release(connection, me.id, keep=turn.running)
            delivery.ready_withdrawn = True
            crawl.next_send = max(crawl.next_send, now + turn.delay)
            return me.share if turn.running else fair
        free = self._terms.concurrency - sum(worker.share for worker in crew if worker is not me)
        share = max(0, min(fair, free))
        delivery.share = share if len(crew) > 1 else None
        return share

    def _lease(
        self, connection: Connection, crawl: Crawl, turn: Turn, share: int | None, now: float
    ) -> list[Lease]:
        count = turn.wanted
        if crawl.examiner is not None:  # the crawl waits, or the held pages would have no bound
            count = min(count, int(invocations.is_waiting(connection, crawl.examiner)))
        if crawl.page_limit is not None:
            begun = crawl.tally["done"] + invocations.count_leased(connection, self._run)
            count = min(count, crawl.page_limit - begun)
        is_paced = share is not None and turn.delay > 0
        if is_paced:
            crawl.next_send = max(crawl.next_send, now)
            count = min(
                count, math.ceil((now + PACED_LEASE_SECONDS - crawl.next_send) / turn.delay)
            )
        if count <= 0 or self._exclusive & {*turn.running, *turn.ready}:
            return []
        self._exclusive = set()
        if crawl.tally["deaths"] and invocations.first_suspect(connection, self._run):
            leases = [] if turn.running or turn.ready else self._lease_suspect(connection, crawl)
        else:
            leases = invocations.lease(connection, self._run, self._worker, count)
        for lease in leases if is_paced else ():
            lease.wait = crawl.next_send - now
            crawl.next_send += turn.delay
        return leases

    def _lease_suspect(self, connection: Connection, crawl: Crawl) -> list[Lease]:
        """It runs alone, so that if this worker dies too, no other page shares the blame."""
        while suspect := invocations.first_suspect(connection, self._run):
            [lease] = invocations.lease_listed(connection, self._run, self._worker, [suspect])
            if lease.deaths < DEATHS_TO_SET_ASIDE:
                self._exclusive = {suspect}
                return [lease]
            visit = Visit(lease.address, lease.parent, Outcome.FAILED, ())
            cause = f"set aside, as {lease.deaths} workers died while they held it"
            self._hand_in(connection, crawl, [Finished(lease.id, visit, failures=[cause])])
        return []


def is_drained(connection: Connection, crawl: Crawl) -> bool:
    at_limit = crawl.page_limit is not None and crawl.tally["done"] >= crawl.page_limit
    return at_limit or not invocations.has_open(connection, crawl.run)


def bury_jobs(connection: Connection, run: int, ended: Collection[str | None]) -> None:
    """Passes on the leases of workers that are known to be dead, without waiting for silence."""
    if ended and (crawl := open_runs.read_crawl(connection, run, lock=True)):
        for worker in list_workers(connection, run):
            if worker.job in ended:
                _bury(connection, crawl, worker)
        open_runs.save_crawl(connection, crawl)


def _muster(
    connection: Connection, crawl: Crawl, me: Worker, crew: list[Worker], now: float
) -> list[Worker]:
    """Buries the silent, and returns the rest."""
    if me.is_silent(now):  # the database may have been away, and that silences everyone
        connection.execute(workers.update().filter_by(run=crawl.run).values(heartbeat=now))
        return crew
    for worker in crew:
        if worker.is_silent(now):
            _bury(connection, crawl, worker)
    return [worker for worker in crew if not worker.is_silent(now)]


def _bury(connection: Connection, crawl: Crawl, worker: Worker) -> None:
    invocations.release(connection, worker.id, has_died=True)
    connection.execute(workers.delete().where(workers.c.id == worker.id))
    crawl.tally["deaths"] += 1
