"""`desdl schedule`: one loop that starts runs, now or by the timetable, and supervises them all."""

import logging
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import Self

from desdl_scrapy.cluster.agenda import Agenda
from desdl_scrapy.cluster.dispatches import (
    Dispatch,
    OverlapError,
    adopt_orphans,
    open_dispatch,
    renew_dispatches,
)
from desdl_scrapy.cluster.endings import RunEnding
from desdl_scrapy.cluster.local_node import LocalNode
from desdl_scrapy.cluster.monitor import STOP_SECONDS, NodeMonitor
from desdl_scrapy.cluster.nodes import Node
from desdl_scrapy.cluster.retention import Pruner
from desdl_scrapy.cluster.run_requests import RunRequest
from desdl_scrapy.cluster.supervisor import Supervisor, TakenOverError
from desdl_scrapy.cluster.webhook import Webhook
from desdl_scrapy.errors import DesdlError
from desdl_scrapy.store.database import Database
from desdl_scrapy.store.errors import StoreError

TICK_SECONDS = 0.5
CHECK_SECONDS = 2.0  # between readings of the workers' heartbeats
POLL_SECONDS = 2.0  # how long the loop waits for a node, before it goes on without
ADOPTION_SECONDS = 10.0
NODE_THREADS, WEBHOOK_THREADS = 8, 2

logger = logging.getLogger("desdl")


class Scheduler:
    """A context manager. Its threads and connections do not grow with the number of runs."""

    def __init__(self, database: Database, nodes: Sequence[Node], webhook: Webhook) -> None:
        database.upgrade()
        self.stopping = threading.Event()
        self._database = database
        self._webhook = webhook
        self._node_calls = ThreadPoolExecutor(NODE_THREADS)
        self._webhook_calls = ThreadPoolExecutor(WEBHOOK_THREADS)
        self._monitors = [NodeMonitor(node, self._node_calls) for node in nodes]
        self._is_local = isinstance(nodes[0], LocalNode)
        self._supervisors: list[Supervisor] = []  # of open runs, the oldest first
        # An ended run's dispatch stays until the webhook is told, so that a crash loses no message.
        self._announcements: dict[Supervisor, Future[None]] = {}
        self._delayed: list[RunRequest] = []  # due, and held up by the database; announced once
        self._is_serving = self._is_database_away = False
        self._next_check = self._next_adoption = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        """A timetable's runs go on in the cluster, and are left to the next scheduler."""
        fate = "is left to the next scheduler" if self._is_serving else "is unfinished"
        for each in self._supervisors:
            if not self._is_serving or self._is_local:
                each.stop_workers()
            logger.warning("%s: run %s %s", each.dispatch.request.site, each.dispatch.run, fate)
        deadline = time.monotonic() + STOP_SECONDS
        if self._is_local:  # no child outlives the scheduler, even one whose run has ended
            self._monitors[0].hasten_kills(deadline)
        wait(self._announcements.values(), STOP_SECONDS)
        self._close_announced()
        self._webhook_calls.shutdown(wait=False, cancel_futures=True)
        with suppress(StoreError):
            for each in (*self._supervisors, *self._announcements):
                each.close(hand_over=self._is_serving)
        while any(each.has_kill_due(deadline) for each in self._monitors):
            self._poll_nodes()
            time.sleep(TICK_SECONDS / 5)
        self._node_calls.shutdown()

    def run_now(self, requests: Sequence[RunRequest]) -> bool:
        """Starts the runs and waits for them to end. True if all went well."""
        for request in requests:
            try:
                self._start(request)
            except OverlapError as error:
                logger.error("%s", error)
        started = list(self._supervisors)
        while (self._supervisors or self._announcements) and not self.stopping.is_set():
            self._tick()
            self.stopping.wait(TICK_SECONDS)
        return sum(not each.ending.has_failed for each in started if each.ending) == len(requests)

    def serve(self, agenda: Agenda) -> None:
        """Starts each run as it falls due, until `stopping` is set."""
        self._is_serving, pruner = True, Pruner(self._database)
        while not self.stopping.is_set():
            agenda.advance(datetime.now(UTC))
            try:
                self._start_due(agenda.due)
            except StoreError as error:
                for request in agenda.due:
                    if request not in self._delayed:
                        ending = RunEnding(request.site, cause=str(error))
                        self._webhook_calls.submit(self._webhook.announce, ending)
                self._delayed = list(agenda.due)
            self._tick()
            pruner.tick(agenda.retention, has_run_ended=bool(self._announcements))
            self.stopping.wait(TICK_SECONDS)

    def _start_due(self, due: list[RunRequest]) -> None:
        """Starts or skips each. One that waits for a run with other arguments stays in the list."""
        if due or time.monotonic() > self._next_adoption:
            self._next_adoption = time.monotonic() + ADOPTION_SECONDS
            self._adopt()
        running: dict[str, RunRequest] = {}
        for request in list(due):
            if running.get(request.site, request) != request:
                continue
            try:
                self._start(request)
            except OverlapError as error:
                if error.other and error.other != request:
                    running[request.site] = error.other
                    continue
                logger.warning("%s, so this turn is skipped", error.cause)
            due.remove(request)
        self._delayed = [request for request in self._delayed if request in due]

    def _start(self, request: RunRequest) -> None:
        with self._database.transaction() as connection:
            dispatch = open_dispatch(connection, request)
        self._supervise(dispatch)

    def _adopt(self) -> None:
        mine = [each.dispatch for each in (*self._supervisors, *self._announcements)]
        with self._database.transaction() as connection:
            orphans = adopt_orphans(connection, mine)
        for orphan in orphans:
            logger.info("%s: taking up run %s again", orphan.request.site, orphan.run)
            self._supervise(orphan)

    def _supervise(self, dispatch: Dispatch) -> None:
        supervisor = Supervisor(self._database, dispatch, self._monitors, wait=self._is_serving)
        self._supervisors.append(supervisor)

    def _tick(self) -> None:
        self._close_announced()
        self._poll_nodes()
        try:
            for supervisor in self._needing_check():
                with self._guarding(supervisor):
                    supervisor.check()
        except StoreError as error:
            self._wait_for_database(error)
            return
        # One worker at a time, so that every run has a first before any has a second.
        turns = sorted(self._supervisors, key=lambda each: len(each.jobs))
        for supervisor in turns:
            with self._guarding(supervisor):
                if supervisor.add_worker() and not supervisor.ending:
                    turns.append(supervisor)

    def _poll_nodes(self) -> None:
        if self._supervisors or any(each.has_kill_due() for each in self._monitors):
            wait([poll for each in self._monitors if (poll := each.poll())], POLL_SECONDS)
        for monitor in self._monitors:
            monitor.update()

    def _needing_check(self) -> list[Supervisor]:
        """The runs to read from the database now. It also writes the scheduler's heartbeat."""
        everyone = [*self._supervisors, *self._announcements]
        if time.monotonic() < self._next_check or not everyone:
            return [each for each in self._supervisors if each.has_ended_job]
        try:
            with self._database.transaction() as connection:
                still_open = renew_dispatches(connection, [each.dispatch for each in everyone])
        except StoreError as error:
            if error.transient:
                raise
            still_open = set()  # each check meets the error, and fails its run
        self._next_check, self._is_database_away = time.monotonic() + CHECK_SECONDS, False
        return [s for s in self._supervisors if s.jobs or s.dispatch.run not in still_open]

    @contextmanager
    def _guarding(self, supervisor: Supervisor) -> Iterator[None]:
        """Keeps one run's error from the other runs, and announces the run if it has ended."""
        try:
            yield
        except TakenOverError:
            self._supervisors.remove(supervisor)
        except DesdlError as error:
            if isinstance(error, StoreError) and error.transient:
                supervisor.forget_silence()
                self._next_check = 0.0  # to learn whether the database is away, or the run busy
            else:
                supervisor.fail(error)
        if ending := supervisor.ending:
            self._supervisors.remove(supervisor)
            announcement = self._webhook_calls.submit(self._webhook.announce, ending)
            self._announcements[supervisor] = announcement

    def _wait_for_database(self, error: StoreError) -> None:
        if not self._is_database_away:
            logger.warning("%s: %s; waiting for it", error.at, error.cause)
        self._is_database_away = True
        for supervisor in self._supervisors:
            supervisor.forget_silence()

    def _close_announced(self) -> None:
        for supervisor in [each for each, sent in self._announcements.items() if sent.done()]:
            try:
                supervisor.close()
            except StoreError as error:
                if error.transient:
                    return
            self._announcements.pop(supervisor).result()
