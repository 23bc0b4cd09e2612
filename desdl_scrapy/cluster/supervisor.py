"""Supervises one scheduled run: places its workers, replaces lost ones, and sees it end."""

import logging
import time
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from uuid import uuid4

from desdl_scrapy.cluster.dispatches import Dispatch, close_dispatch, lock_run, save_dispatch
from desdl_scrapy.cluster.endings import RunEnding
from desdl_scrapy.cluster.local_node import LocalNode
from desdl_scrapy.cluster.monitor import NodeMonitor
from desdl_scrapy.cluster.nodes import Job, JobState, NodeError
from desdl_scrapy.cluster.summaries import summarize
from desdl_scrapy.store.database import Database
from desdl_scrapy.store.history.runs import State, get_run
from desdl_scrapy.store.queue.turns import DEATHS_TO_SET_ASIDE, drop_jobs
from desdl_scrapy.store.queue.workers import list_workers, live_workers

START_SECONDS = 300.0  # for a process to start, and join its run
GRACE_SECONDS = 5.0  # for a worker whose lease has run out to send a heartbeat again
QUEUE_SECONDS = 30.0  # in a full node's queue, before a job may move to another node
NO_NODE_SECONDS = 600.0  # for any node to come back
AFTER_RUN_SECONDS = 3600.0  # for a worker's feeds and alerts, once its run has ended
MAX_FAILED_STARTS = 2  # in a row, on one node
# Enough for a page that kills its workers to be set aside, which counts as progress.
MAX_LOSSES_WITHOUT_PROGRESS = 2 * DEATHS_TO_SET_ASIDE

logger = logging.getLogger("desdl")


class TakenOverError(Exception):
    """This scheduler stalled, and another now supervises the run."""


@dataclass
class _PlacedJob:
    job: Job
    monitor: NodeMonitor
    placed: float = field(default_factory=time.monotonic)
    has_joined: bool = False
    silent_since: float | None = None

    @property
    def state(self) -> JobState:
        return self.monitor.state(self.job.id)


class Supervisor:
    """It has no thread: the scheduler calls it. A run that waits for a slot makes no queries."""

    def __init__(
        self, database: Database, dispatch: Dispatch, monitors: Sequence[NodeMonitor], *, wait: bool
    ) -> None:
        """Without `wait`, the run is given up at once if no node can run it."""
        self.dispatch = dispatch
        self.ending: RunEnding | None = None
        self._database = database
        self._monitors = monitors
        by_name = {monitor.node.name: monitor for monitor in monitors}
        placed = ((id, by_name[name]) for id, name in dispatch.jobs.items() if name in by_name)
        self.jobs = {id: _PlacedJob(self._job(id), monitor) for id, monitor in placed}
        self._failed_starts = Counter[NodeMonitor]()
        self._troubles: dict[NodeMonitor, str] = {}  # the last on each node
        self._pages_done = self._losses = 0
        self._deadline = time.monotonic() + (NO_NODE_SECONDS if wait else 0)

    @property
    def has_ended_job(self) -> bool:
        return any(each.state is JobState.ENDED for each in self.jobs.values())

    def check(self) -> None:
        """Reads the run from the database, and notes its end or drops its lost workers."""
        # The nodes were polled first, so a job that ended while the run is open did not close it.
        ended = {id for id, each in self.jobs.items() if each.state is JobState.ENDED}
        with self._database.transaction() as connection:
            # A worker is silent while it publishes, but it holds this lock.
            run = lock_run(connection, self.dispatch.run)
            if not save_dispatch(connection, self._current_dispatch()):
                raise TakenOverError
            summary = summarize(connection, run)
            if run.state is not State.RUNNING:
                self._end(RunEnding(run.site, summary))
                return
            dead = ended.intersection(worker.job for worker in list_workers(connection, run.id))
            heard = {worker.job for worker in live_workers(connection, run.id)} | dead
            drop_jobs(connection, run.id, dead)
        if summary.done > self._pages_done:
            self._pages_done, self._losses = summary.done, 0
        self._drop_lost(heard)
        if self._losses >= MAX_LOSSES_WITHOUT_PROGRESS * self.dispatch.request.nodes:
            self._give_up(f"{self._losses} workers in a row were lost without finishing a page")

    def forget_silence(self) -> None:
        """While the database is away, a worker's silence says nothing about the worker."""
        for each in self.jobs.values():
            each.silent_since = None

    def add_worker(self) -> bool:
        """Starts a missing worker on the least busy node that has room. True if it did."""
        version = self.dispatch.version or self._newest_version()
        usable = [each for each in self._monitors if not self._obstacle(each, version)]
        now = time.monotonic()
        if self.jobs or any(each.status for each in usable):
            self._deadline = now + NO_NODE_SECONDS
        is_hopeless = all(self._failed_starts[each] >= MAX_FAILED_STARTS for each in self._monitors)
        if not (self.jobs or usable) and (is_hopeless or now >= self._deadline):
            self._give_up("no node can run it")
            return False
        taken = [each.monitor for each in self.jobs.values()]
        others = [m for m in usable if m not in taken or isinstance(m.node, LocalNode)]
        if any(each.has_free_slot for each in others):
            self._withdraw_queued_job()
        if len(self.jobs) >= self.dispatch.request.nodes:
            return False
        others.sort(key=lambda each: (not each.has_free_slot, each.load))
        return any(self._start(each, version) for each in others if each.takes_a_job)

    def fail(self, error: Exception) -> None:
        self._end(RunEnding(self.dispatch.request.site, cause=str(error)))

    def stop_workers(self) -> None:
        for each in self.jobs.values():
            each.monitor.stop(each.job)
        self.jobs.clear()

    def close(self, *, hand_over: bool = False) -> None:
        """Ends the supervision. With `hand_over`, the next scheduler takes the run up."""
        with self._database.transaction() as connection:
            if hand_over:
                save_dispatch(connection, self._current_dispatch(), release=True)
            else:
                close_dispatch(connection, self.dispatch)

    def _drop_lost(self, heard: Collection[str | None]) -> None:
        """A node is believed when it says that a process has ended. All else goes by heartbeats."""
        now = time.monotonic()
        for id, each in list(self.jobs.items()):
            each.has_joined |= id in heard
            is_well = id in heard or each.state is JobState.PENDING
            each.silent_since = None if is_well else each.silent_since or now
            is_starting = each.state is JobState.RUNNING and not each.has_joined
            patience = START_SECONDS if is_starting else GRACE_SECONDS
            is_overdue = each.silent_since and now - each.silent_since >= patience
            if each.state is JobState.ENDED or is_overdue:
                self._drop(self.jobs.pop(id))

    def _drop(self, lost: _PlacedJob) -> None:
        monitor, node = lost.monitor, lost.monitor.node
        monitor.stop(lost.job)
        self._losses += 1
        if lost.has_joined:
            self._failed_starts[monitor] = 0
        elif lost.state is not JobState.UNKNOWN:
            self._failed_starts[monitor] += 1
        what = "was lost" if lost.has_joined else "did not start"
        why = f" ({node.last_error(lost.job)})" if lost.state is JobState.ENDED else ""
        self._note(monitor, f"{node.name}: worker {lost.job.id} {what}{why}")

    def _withdraw_queued_job(self) -> None:
        for id, each in self.jobs.items():
            if each.state is JobState.PENDING and time.monotonic() - each.placed > QUEUE_SECONDS:
                each.monitor.stop(self.jobs.pop(id).job)
                return

    def _start(self, monitor: NodeMonitor, version: str | None) -> bool:
        job = self._job(f"run{self.dispatch.run}-{uuid4().hex[:12]}")._replace(version=version)
        try:
            monitor.start(job)
        except NodeError as error:
            self._failed_starts[monitor] += 1
            self._note(monitor, str(error))
            return False
        self.dispatch.version, self.jobs[job.id] = version, _PlacedJob(job, monitor)
        place = monitor.node.name + (f", with deployed version {version}" if version else "")
        logger.info("%s: run %s has a worker on %s", job.request.site, job.run, place)
        self.check()  # which saves the job, for the scheduler that may take the run up
        return True

    def _newest_version(self) -> str | None:
        deployed = (each.status.versions for each in self._monitors if each.status)
        return max(filter(None, (versions[-1] for versions in deployed if versions)), default=None)

    def _obstacle(self, monitor: NodeMonitor, version: str | None) -> str | None:
        """Why the node cannot have this run, however many slots are free."""
        if self._failed_starts[monitor] >= MAX_FAILED_STARTS:
            return self._troubles[monitor]
        if monitor.status and version not in monitor.status.versions:
            cause = "it lacks the project's version; run `desdl deploy`"
            self._note(monitor, f"{monitor.node.name}: {cause}")
            return self._troubles[monitor]
        return str(monitor.error) if monitor.error else None

    def _note(self, monitor: NodeMonitor, trouble: str) -> None:
        if self._troubles.get(monitor) != trouble:
            logger.warning("%s: %s", self.dispatch.request.site, trouble)
        self._troubles[monitor] = trouble

    def _give_up(self, cause: str) -> None:
        troubles = (each.error or self._troubles.get(each) for each in self._monitors)
        cause = "; ".join([cause, *map(str, filter(None, troubles))])
        with self._database.reading() as connection:
            summary = summarize(connection, get_run(connection, self.dispatch.run))
        if summary.run.state is State.RUNNING and not summary.has_queue:  # `close` abandons it
            summary = replace(summary, run=replace(summary.run, state=State.ABANDONED))
        self._end(RunEnding(self.dispatch.request.site, summary, cause))

    def _end(self, ending: RunEnding) -> None:
        self.ending = ending
        run = ending.summary and ending.summary.run
        is_stopped = not run or run.state in (State.RUNNING, State.ABANDONED)
        for each in self.jobs.values():
            if is_stopped or each.state is JobState.PENDING:
                each.monitor.stop(each.job)
            else:
                each.monitor.kill_after(each.job, AFTER_RUN_SECONDS)
        self.jobs.clear()

    def _current_dispatch(self) -> Dispatch:
        self.dispatch.jobs = {id: each.monitor.node.name for id, each in self.jobs.items()}
        return self.dispatch

    def _job(self, id: str) -> Job:
        return Job(id, self.dispatch.run, self.dispatch.request, self.dispatch.version)
