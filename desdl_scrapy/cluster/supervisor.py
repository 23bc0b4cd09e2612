"""Sees one run to its end: keeps it staffed, and tells how it went."""

import logging
import threading
import time
from collections.abc import Sequence
from contextlib import suppress

from sqlalchemy import Connection

from desdl_scrapy.cluster.dispatches import Dispatch, close_dispatch, save_dispatch
from desdl_scrapy.cluster.jobs import RunJobs
from desdl_scrapy.cluster.local_node import LocalNode
from desdl_scrapy.cluster.nodes import JobState, Node
from desdl_scrapy.cluster.webhook import RunEnding, Webhook
from desdl_scrapy.errors import DesdlError
from desdl_scrapy.store.database import Database, StoreError
from desdl_scrapy.store.history.runs import State, get_run
from desdl_scrapy.store.queue import open_runs
from desdl_scrapy.store.queue.turns import DEATHS_TO_SET_ASIDE, bury_jobs
from desdl_scrapy.store.queue.workers import list_workers, live_workers

TICK_SECONDS = 0.5
RECRUIT_SECONDS = 5.0  # between tries, while a run has fewer workers than it asked for
UNSTAFFED_SECONDS = 600.0  # how long a run waits for any node to come back
# Enough for a page that kills its workers to be set aside, which counts as progress.
FRUITLESS_LOSSES = 2 * DEATHS_TO_SET_ASIDE

logger = logging.getLogger("desdl")


class _DisownedError(Exception):
    """This supervisor stalled, and another has taken the run over."""


class Supervisor(threading.Thread):
    def __init__(
        self,
        database: Database,
        dispatch: Dispatch,
        nodes: Sequence[Node],
        webhook: Webhook,
        *,
        waits_for_nodes: bool,
    ) -> None:
        super().__init__(daemon=True)
        self.outcome: RunEnding | None = None
        self.dispatch = dispatch
        self._database = database
        self._webhook = webhook
        self._is_local = isinstance(nodes[0], LocalNode)
        self._crew = RunJobs(dispatch, nodes, share_nodes=self._is_local)
        self._leaving = threading.Event()
        self._hands_over = False
        self._done = self._losses = 0
        self._next_recruiting = 0.0
        self._deadline = time.monotonic() + (UNSTAFFED_SECONDS if waits_for_nodes else 0)

    def leave(self, *, hand_over: bool) -> None:
        """Stops the workers; or, with `hand_over`, leaves the run to the next scheduler."""
        self._hands_over = hand_over
        self._leaving.set()

    def run(self) -> None:
        with suppress(_DisownedError):
            self.outcome = self._watch()
            if self.outcome:
                self._crew.stop(pending_only=self.outcome.cause is None)
                self._webhook.announce(self.outcome)
            elif self._is_local or not self._hands_over:
                self._crew.stop()
            with suppress(StoreError), self._database.transaction() as connection:
                self._sign_off(connection)

    def _watch(self) -> RunEnding | None:
        is_cut_off = False
        while not self._leaving.is_set():
            try:
                if outcome := self._tick():
                    return outcome
                is_cut_off = False
            except DesdlError as error:
                if not (isinstance(error, StoreError) and error.transient):
                    return RunEnding(self.dispatch.request.site, None, str(error))
                if not is_cut_off:
                    logger.warning("%s: %s; waiting for it", error.at, error.cause)
                is_cut_off = True
                self._crew.excuse()
            self._leaving.wait(TICK_SECONDS)
        return None

    def _tick(self) -> RunEnding | None:
        # Nodes are asked first: a job that ended before the run is seen open did not close it.
        states = self._crew.states()
        with self._database.transaction() as connection:
            run = get_run(connection, self.dispatch.run, lock=True)
            self._save(connection)
            if run.state is not State.RUNNING:
                return RunEnding(run.site, run)
            joined = {worker.job for worker in list_workers(connection, run.id)}
            ended = {job for job, state in states.items() if state is JobState.ENDED}
            beating = {worker.job for worker in live_workers(connection, run.id)} | (joined & ended)
            bury_jobs(connection, run.id, joined & ended)
            crawl = open_runs.read_crawl(connection, run.id)
        if crawl and crawl.tally["done"] > self._done:
            self._done, self._losses = crawl.tally["done"], 0
        if lost := self._crew.drop_lost(states, beating):
            self._losses += lost
            self._next_recruiting = 0.0
        if cause := self._staff():
            return RunEnding(run.site, run, "; ".join([cause, *self._crew.troubles.values()]))
        return None

    def _staff(self) -> str | None:
        """Returns why the run cannot go on, if it cannot."""
        crew, now = self._crew, time.monotonic()
        if self._losses >= FRUITLESS_LOSSES * self.dispatch.request.nodes:
            return f"{self._losses} workers in a row were lost without finishing a page"
        if now >= self._next_recruiting:
            crew.recruit()
            self._next_recruiting = time.monotonic() + RECRUIT_SECONDS
            with self._database.transaction() as connection:
                self._save(connection)
        if crew:
            self._deadline = time.monotonic() + UNSTAFFED_SECONDS
        elif crew.is_barred_everywhere or time.monotonic() >= self._deadline:
            return "no node can run it"
        return None

    def _save(self, connection: Connection) -> None:
        if not save_dispatch(connection, self.dispatch):
            raise _DisownedError

    def _sign_off(self, connection: Connection) -> None:
        if self.outcome is None and self._hands_over:
            if self._is_local:
                self.dispatch.jobs.clear()
            save_dispatch(connection, self.dispatch, release=True)
            return
        get_run(connection, self.dispatch.run, lock=True)  # or a first worker could seed it now
        close_dispatch(connection, self.dispatch)
        if open_runs.read_crawl(connection, self.dispatch.run) is None:  # nothing to resume
            open_runs.give_up(connection, self.dispatch.run)
