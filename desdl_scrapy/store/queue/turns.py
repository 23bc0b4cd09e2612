"""One worker's turn at the database: it hands in finished invocations, and takes new ones.

An invocation's records, children, cookie changes and acknowledgement commit together, so a kill
loses nothing and doubles nothing.

Any turn can be taken under the run's lock. On PostgreSQL, the common turn of a team that has
settled goes side by side with the others' instead.
"""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from sqlalchemy import Connection

from desdl_scrapy.store.counts import Counts
from desdl_scrapy.store.history.writing import Harvest
from desdl_scrapy.store.locks import LockNeededError, clock
from desdl_scrapy.store.queue import invocations, open_runs
from desdl_scrapy.store.queue.invocations import QueuedInvocation, Room
from desdl_scrapy.store.queue.open_runs import OpenRun
from desdl_scrapy.store.queue.results import FinishedInvocation, store_results
from desdl_scrapy.store.queue.workers import (
    WorkerStatus,
    add_worker,
    beat,
    fair_share,
    list_workers,
)
from desdl_scrapy.store.schema import LEASED, WAITING, workers

DEATHS_TO_SET_ASIDE = invocations.DEATHS_TO_SUSPECT + 3  # the last three while it ran alone
MAX_HELD_PAGES = 50  # then they are examined, without waiting for the end of the run
PACED_LEASE_SECONDS = 0.5  # how far ahead a worker may book the site's delay


@dataclass
class Turn:
    finished: Sequence[FinishedInvocation] = ()
    session: Mapping[str, bytes] = field(default_factory=dict)
    running: Collection[int] = ()  # leases that it has begun
    ready: Collection[int] = ()  # leases that it has not
    wanted: int = 0
    room: Room | None = None  # for each host, within what is wanted
    delay: float = 0.0  # between the site's requests
    follow_ups: int = 0  # redirects and retries since its last turn, which had booked no time
    is_halted: bool = False  # it begins no lease until this turn is over


@dataclass
class TurnResult:
    counts: Counts | None = None  # of the whole run, unless it has closed
    leases: list[QueuedInvocation] = field(default_factory=list)
    session: Mapping[str, bytes] = field(default_factory=dict)
    # How many requests it may have under way. None: it is alone, and Scrapy's own limits hold.
    share: int | None = None
    has_more: bool = False  # invocations wait that it could lease, if it had room
    ready_withdrawn: bool = False
    drained: bool = False  # nothing is left to do, for anyone


@dataclass(frozen=True)
class WorkerTerms:
    concurrency: int  # of all workers together
    strict: bool
    patience: float
    job: str | None = None


class Turns:
    """One worker's turns.

    `review` is called when nothing is left to do, and says whether it has queued more.
    `set_aside` gives the result of an invocation that is not to be tried again.
    """

    def __init__(
        self,
        harvest: Harvest,
        terms: WorkerTerms,
        review: Callable[[Connection, OpenRun], bool],
        set_aside: Callable[[QueuedInvocation, str], FinishedInvocation],
    ) -> None:
        self._run = harvest.run.id
        self._review = review
        self._set_aside = set_aside
        self._harvest = harvest
        self._terms = terms
        self._worker = 0
        self._session_version = 0
        self._may_share = False  # as its last turn under the lock found the run
        self._exclusive: set[int] = set()  # it takes no more leases until these have ended

    def join(self, connection: Connection) -> None:
        now = clock(connection)
        open_run = open_runs.lock_open_run(connection, self._run)
        assert open_run is not None
        for worker in list_workers(connection, self._run):
            if worker.is_dead(now):
                _drop_worker(connection, open_run, worker)
        open_runs.save_open_run(connection, open_run)
        self._worker = add_worker(connection, self._run, self._terms.job, self._terms.patience)

    def leave(self, connection: Connection) -> None:
        if open_runs.lock_open_run(connection, self._run):
            invocations.release(connection, self._worker)
            connection.execute(workers.delete().where(workers.c.id == self._worker))

    def check_in(self, connection: Connection, renew: bool) -> bool:
        """False if the worker has been taken for dead, or its run has closed."""
        is_me = workers.c.id == self._worker, workers.c.run == self._run
        if renew:
            now = clock(connection, stall_seconds=self._terms.patience)
            connection.execute(workers.update().where(*is_me).values(heartbeat=now))
        return connection.execute(workers.select().where(*is_me)).first() is not None

    def recover(self, connection: Connection, turn: Turn) -> None:
        """After a failed turn, which may or may not have committed, forgets what it was given."""
        self._session_version = 0
        if open_runs.lock_open_run(connection, self._run):
            held = [*turn.running, *turn.ready, *(each.id for each in turn.finished)]
            invocations.release(connection, self._worker, keep=held)

    def take(self, connection: Connection, turn: Turn) -> TurnResult:
        open_run = open_runs.lock_open_run(connection, self._run)
        if open_run is None:
            return TurnResult(drained=True)
        now = clock(connection, stall_seconds=self._terms.patience)
        result = TurnResult(open_run.counts)
        team = list_workers(connection, self._run)
        if all(worker.id != self._worker for worker in team):
            turn = self._rejoin(connection, turn, result)
            team = list_workers(connection, self._run)
        me = next(worker for worker in team if worker.id == self._worker)
        team = _drop_silent(connection, open_run, me, team, now)
        self._hand_in_alone(connection, open_run, turn.finished)
        self._share_session(connection, turn, result)
        share = self._settle_share(connection, open_run, me, team, turn, result, now)
        beat(connection, me, now, share)
        if open_run.counts.held and open_run.examiner is None:
            at_end = open_run.counts.held < MAX_HELD_PAGES
            open_run.examiner = invocations.choose_examiner(
                connection, self._run, only_at_end=at_end
            )
        if result.share is not None and turn.follow_ups:
            open_run.next_send = max(open_run.next_send, now) + turn.follow_ups * turn.delay
        if result.share != 0:
            result.leases = self._lease(connection, open_run, turn, result.share, now)
            result.has_more = invocations.has_any(connection, self._run, WAITING)
        for lease in result.leases:
            lease.examines = lease.id == open_run.examiner
        if not (result.leases or turn.running or turn.ready) and is_drained(connection, open_run):
            result.drained = not self._review(connection, open_run)
        open_runs.save_open_run(connection, open_run)
        self._may_share = connection.dialect.name == "postgresql" and len(team) > 1
        return result

    def may_go_side_by_side(self, turn: Turn) -> bool:
        """A delay is booked, and `RemoveRepeated` decided, by one worker at a time."""
        has_once = any(child.once for each in turn.finished for child in each.children)
        return self._may_share and not (turn.delay or has_once or self._terms.strict)

    def take_side_by_side(self, connection: Connection, turn: Turn) -> TurnResult:
        """Raises `LockNeededError` if the turn proves not to be a common one."""
        open_run = open_runs.lock_open_run(connection, self._run, shared=True)
        now = clock(connection, stall_seconds=self._terms.patience)
        team = list_workers(connection, self._run)
        me = next((worker for worker in team if worker.id == self._worker), None)
        if not (open_run and me and self._is_settled(connection, open_run, me, team, now)):
            raise LockNeededError
        if gained := self._hand_in(connection, turn.finished, shared=True):
            open_runs.add_to_tally(connection, open_run, me.id, gained)
            open_run.counts.add(gained)
        result = TurnResult(open_run.counts, share=me.share)
        if me.share:
            result.leases = self._lease(connection, open_run, turn, me.share, now)
            result.has_more = invocations.has_any(connection, self._run, WAITING)
        is_idle = not (result.leases or turn.running or turn.ready)
        is_at_end = is_idle and not invocations.has_any(connection, self._run, WAITING, LEASED)
        if is_at_end or open_run.counts.held >= MAX_HELD_PAGES:
            raise LockNeededError
        beat(connection, me, now, me.share)
        # Last, so that the leases come with the cookies of the pages that invoked them.
        self._share_session(connection, turn, result)
        return result

    def _is_settled(
        self,
        connection: Connection,
        open_run: OpenRun,
        me: WorkerStatus,
        team: list[WorkerStatus],
        now: float,
    ) -> bool:
        return (
            len(team) > 1
            and me.share == fair_share(me, team, self._terms.concurrency)
            and not any(worker.is_silent(now) for worker in team)
            and open_run.examiner is None
            and open_run.page_limit is None
            and not (open_run.counts.deaths and invocations.first_suspect(connection, self._run))
        )

    def _rejoin(self, connection: Connection, turn: Turn, result: TurnResult) -> Turn:
        """It stalled, and was taken for dead. Its old leases and cookies count for nothing."""
        self._worker = add_worker(connection, self._run, self._terms.job, self._terms.patience)
        self._session_version = 0
        self._exclusive = {*turn.running, *turn.ready}
        result.ready_withdrawn = True
        return replace(turn, session={})

    def _hand_in_alone(
        self, connection: Connection, open_run: OpenRun, finished: Sequence[FinishedInvocation]
    ) -> None:
        if gained := self._hand_in(connection, finished, shared=False):
            open_run.counts.add(gained)
            if open_run.examiner and invocations.is_done(connection, open_run.examiner):
                invocations.release_held(connection, self._run)
                open_run.examiner, open_run.counts.held = None, 0

    def _hand_in(
        self, connection: Connection, finished: Sequence[FinishedInvocation], *, shared: bool
    ) -> Counts | None:
        """Returns what the run has gained, if any of them is still this worker's."""
        owned = invocations.acknowledge(connection, self._worker, (each.id for each in finished))
        if not (counted := [each for each in finished if each.id in owned]):
            return None
        return store_results(
            connection, self._harvest, counted, strict=self._terms.strict, shared=shared
        )

    def _share_session(self, connection: Connection, turn: Turn, result: TurnResult) -> None:
        if turn.session:
            open_runs.write_session(connection, self._run, turn.session)
        news, self._session_version = open_runs.read_session(
            connection, self._run, self._session_version
        )
        result.session = {name: news[name] for name in news.keys() - turn.session.keys()}

    def _settle_share(
        self,
        connection: Connection,
        open_run: OpenRun,
        me: WorkerStatus,
        team: list[WorkerStatus],
        turn: Turn,
        result: TurnResult,
        now: float,
    ) -> int:
        """A share is given up only once it is idle, so the site never sees more than its limit."""
        fair = fair_share(me, team, self._terms.concurrency)
        if me.share > fair:
            result.share = 0
            if not turn.is_halted:  # what it calls ready may have begun by now
                return me.share
            invocations.release(connection, me.id, keep=turn.running)
            result.ready_withdrawn = True
            open_run.next_send = max(open_run.next_send, now + turn.delay)
            return me.share if turn.running else fair
        free = self._terms.concurrency - sum(worker.share for worker in team if worker is not me)
        share = max(0, min(fair, free))
        result.share = share if len(team) > 1 else None
        return share

    def _lease(
        self, connection: Connection, open_run: OpenRun, turn: Turn, share: int | None, now: float
    ) -> list[QueuedInvocation]:
        count, room = turn.wanted, turn.room
        if open_run.examiner is not None:  # the run waits, or the held pages would have no bound
            room = None
            count = min(count, int(invocations.is_waiting(connection, open_run.examiner)))
        if open_run.page_limit is not None:
            begun = open_run.counts.done + invocations.count_leased(connection, self._run)
            count = min(count, open_run.page_limit - begun)
        is_paced = share is not None and turn.delay > 0
        if is_paced:
            open_run.next_send = max(open_run.next_send, now)
            count = min(
                count, math.ceil((now + PACED_LEASE_SECONDS - open_run.next_send) / turn.delay)
            )
        if count <= 0 or self._exclusive & {*turn.running, *turn.ready}:
            return []
        self._exclusive = set()
        if open_run.counts.deaths and invocations.first_suspect(connection, self._run):
            leases = [] if turn.running or turn.ready else self._lease_suspect(connection, open_run)
        else:
            leases = invocations.lease(connection, self._run, self._worker, count, room)
        for lease in leases if is_paced else ():
            lease.wait = open_run.next_send - now
            open_run.next_send += turn.delay
        return leases

    def _lease_suspect(self, connection: Connection, open_run: OpenRun) -> list[QueuedInvocation]:
        """It runs alone, so that if this worker dies too, no other page shares the blame."""
        while suspect := invocations.first_suspect(connection, self._run):
            [lease] = invocations.lease_listed(connection, self._run, self._worker, [suspect])
            if lease.deaths < DEATHS_TO_SET_ASIDE:
                self._exclusive = {suspect}
                return [lease]
            cause = f"set aside, as {lease.deaths} workers died while they held it"
            self._hand_in_alone(connection, open_run, [self._set_aside(lease, cause)])
        return []


def is_drained(connection: Connection, open_run: OpenRun) -> bool:
    at_limit = open_run.page_limit is not None and open_run.counts.done >= open_run.page_limit
    return at_limit or not invocations.has_open(connection, open_run.run)


def drop_jobs(connection: Connection, run: int, ended: Collection[str | None]) -> None:
    """Passes on the leases of workers that are known to be dead, without waiting for silence."""
    if ended and (open_run := open_runs.lock_open_run(connection, run)):
        for worker in list_workers(connection, run):
            if worker.job in ended:
                _drop_worker(connection, open_run, worker)
        open_runs.save_open_run(connection, open_run)


def _drop_silent(
    connection: Connection,
    open_run: OpenRun,
    me: WorkerStatus,
    team: list[WorkerStatus],
    now: float,
) -> list[WorkerStatus]:
    """Takes the silent workers for dead, and returns the rest."""
    if me.is_silent(now):  # the database may have been away, and that silences everyone
        connection.execute(workers.update().filter_by(run=open_run.run).values(heartbeat=now))
        return team
    for worker in team:
        if worker.is_silent(now):
            _drop_worker(connection, open_run, worker)
    return [worker for worker in team if not worker.is_silent(now)]


def _drop_worker(connection: Connection, open_run: OpenRun, worker: WorkerStatus) -> None:
    invocations.release(connection, worker.id, has_died=True)
    connection.execute(workers.delete().where(workers.c.id == worker.id))
    open_run.counts.deaths += 1
