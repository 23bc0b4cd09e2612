"""A worker's dealings with its database. They block, so the worker calls them in a thread."""

import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, TypeVar

from sqlalchemy import Connection

from desdl_scrapy.errors import DesdlError
from desdl_scrapy.health.visits import Hold
from desdl_scrapy.logs import logger
from desdl_scrapy.runs import review
from desdl_scrapy.runs.closing import announce_changes, close_open_run
from desdl_scrapy.runs.extraction import Extractor
from desdl_scrapy.runs.invocations import LeasedInvocation
from desdl_scrapy.runs.joining import enter_run
from desdl_scrapy.runs.memory import SiteMemory
from desdl_scrapy.runs.options import Options
from desdl_scrapy.runs.packing import Packer
from desdl_scrapy.runs.report import Report
from desdl_scrapy.runs.review.reviewed_run import ReviewedRun
from desdl_scrapy.runs.site import Site
from desdl_scrapy.runs.stored_tables import archived_runs_patterns
from desdl_scrapy.store.database import Database
from desdl_scrapy.store.errors import StoreError
from desdl_scrapy.store.history.patterns import copy_versions
from desdl_scrapy.store.history.runs import State, get_run, harvests_beside
from desdl_scrapy.store.history.writing import Harvest, Record
from desdl_scrapy.store.locks import LockNeededError
from desdl_scrapy.store.queue import open_runs
from desdl_scrapy.store.queue.invocations import QueuedInvocation
from desdl_scrapy.store.queue.open_runs import OpenRun
from desdl_scrapy.store.queue.results import FinishedInvocation
from desdl_scrapy.store.queue.turns import Turn, TurnResult, Turns, WorkerTerms
from desdl_scrapy.store.urls import database_url

T = TypeVar("T")

_RETRY_PAUSE_SECONDS = 0.5


class RunQueue:
    """Opens the database, and enters a run."""

    def __init__(self, site: Site, options: Options, report: Report) -> None:
        self._site = site
        self._options = options
        self._report = report
        self.is_in_order = site.script.strict or options.in_order  # one page at a time
        # A worker that is sent to a run waits for the database, as those already in it do.
        _persist(self._enter, options.database_retry_seconds if options.run else 0)

    def take(self, turn: Turn) -> tuple[TurnResult, list[LeasedInvocation]]:
        try:
            return self._take(turn)
        except DesdlError as error:
            if _is_transient(error) or not any(each.records for each in turn.finished):
                raise
        # Some record cannot be stored. It fails its own page, and all the others are kept.
        return self._take(replace(turn, finished=[self._storable(each) for each in turn.finished]))

    def check_in(self, renew: bool) -> bool:
        """Between turns: whether the worker is still in an open run. `renew` is a heartbeat."""
        with (self._database.transaction if renew else self._database.reading)() as connection:
            return self._turns.check_in(connection, renew)

    def finish(self, listeners: Iterable[Any], *, publish: bool) -> None:
        """Closes the run, or leaves it for `--resume` and the other workers."""
        report = self._report
        with self._resources:
            has_published = publish and self._patiently(self._close)
            if not publish:
                with self._database.transaction() as connection:
                    self._turns.leave(connection)
            _persist(self._read_verdict, self._options.database_retry_seconds)
            if has_published and report.run and report.database:
                report.errors += announce_changes(self._database, report.run, listeners)

    def _enter(self) -> None:
        site, options = self._site, self._options
        strict = self.is_in_order
        terms = WorkerTerms(
            1 if strict else options.site_concurrency, strict, options.lease_seconds, options.job
        )
        with ExitStack() as resources:
            self._database = database = resources.enter_context(self._open_database(resources))
            with database.transaction() as connection:
                self._run, self.cipher = enter_run(connection, site, options)
                if self._report.database is None:
                    borrowed = archived_runs_patterns(options, site.script.name)
                    copy_versions(connection, borrowed, self._run.id)
                self.packer = Packer(site, self.cipher)
                self._harvest = Harvest(self._run, merges=True)
                self._turns = Turns(self._harvest, terms, self._ask_for_more, self._set_aside)
                if self._run.state is State.RUNNING:
                    self._turns.join(connection)
            self.memory = SiteMemory(database, site.script, self._run, options)
            self.extractor = Extractor(site, self._report, database, self._run, self.packer)
            self._resources = resources.pop_all()
        self._report.run = self._run

    def _open_database(self, resources: ExitStack) -> Database:
        given, setting = self._options.database, self._options.project_database
        if str(given or setting or "").lower() == "none":
            folder = resources.enter_context(tempfile.TemporaryDirectory(prefix="desdl-"))
            return Database(f"sqlite:///{folder}/throwaway.db")
        database = Database(database_url(given, setting))
        self._report.database = database.shown_url
        return database

    def _take(self, turn: Turn) -> tuple[TurnResult, list[LeasedInvocation]]:
        may_have_committed = False
        if self._turns.may_go_side_by_side(turn):
            try:
                with self._database.transaction() as connection:
                    return self._unpack(connection, self._turns.take_side_by_side(connection, turn))
            except (LockNeededError, DesdlError) as error:  # a clash with another worker, too
                self._harvest.forget_ids()
                may_have_committed = _is_transient(error)

        def take(connection: Connection) -> tuple[TurnResult, list[LeasedInvocation]]:
            nonlocal may_have_committed
            if may_have_committed:
                self._turns.recover(connection, turn)
            may_have_committed = True
            return self._unpack(connection, self._turns.take(connection, turn))

        return self._patiently(take)

    def _unpack(
        self, connection: Connection, result: TurnResult
    ) -> tuple[TurnResult, list[LeasedInvocation]]:
        leased = [self.packer.leased(each) for each in result.leases]
        self.memory.recall(connection, leased)
        return result, leased

    def _reviewed(self, connection: Connection, open_run: OpenRun) -> ReviewedRun:
        previous, script = self.memory.previous, self._site.script
        return ReviewedRun(connection, open_run, previous, script, self.packer)

    def _ask_for_more(self, connection: Connection, open_run: OpenRun) -> bool:
        run = self._reviewed(connection, open_run)
        return self._options.checks_health and review.ask_for_more(run)

    def _set_aside(self, queued: QueuedInvocation, cause: str) -> FinishedInvocation:
        invocation = self.packer.leased(queued)
        invocation.fail(cause)
        return self.packer.finished(invocation)

    def _close(self, connection: Connection) -> bool:
        if (open_run := open_runs.lock_open_run(connection, self._run.id)) is None:
            return False  # another worker has closed it
        checks = self._options.checks_health
        reviewed = review.conclude(self._reviewed(connection, open_run)) if checks else []
        closing = connection, open_run, self._harvest, self._site.script, reviewed
        return close_open_run(*closing, cutoff=self.memory.cutoff, checks_health=checks)

    def _read_verdict(self) -> None:
        report = self._report
        with self._database.reading() as connection:
            report.run = run = get_run(connection, self._run.id)
            report.counts = open_runs.counts_so_far(connection, run) or run.counts
            report.causes = run.report.get("causes") or open_runs.group_failures(connection, run.id)
            report.beside = harvests_beside(connection, run, self._site.is_obsolete)

    def _patiently(self, work: Callable[[Connection], T]) -> T:
        def attempt() -> T:
            with self._database.transaction() as connection:
                return work(connection)

        return _persist(attempt, self._options.database_retry_seconds)

    def _storable(self, finished: FinishedInvocation) -> FinishedInvocation:
        if self._refusal(list(finished.records)) is None:
            return finished
        refusals = [(each, self._refusal([each])) for each in finished.records]
        causes = list(
            dict.fromkeys(f"a record was not stored: {each}" for _, each in refusals if each)
        )
        finished.counts.records.subtract(record.layout.table for record, each in refusals if each)
        for visit in finished.visits[:1]:
            visit.hold, visit.cause = Hold.FOR_GOOD, next(iter(causes), None)
        kept = [record for record, refusal in refusals if refusal is None]
        return replace(finished, records=kept, failures=[*finished.failures, *causes])

    def _refusal(self, records: list[Record]) -> str | None:
        try:
            with self._database.transaction() as connection, connection.begin_nested() as trial:
                self._harvest.write(connection, records)
                trial.rollback()
        except DesdlError as error:
            if _is_transient(error):
                raise
            return error.cause
        return None


def _persist(attempt: Callable[[], T], seconds: float) -> T:
    """Outlasts a restart of the server, or another program's lock."""
    deadline, has_warned = time.monotonic() + seconds, False
    while True:
        try:
            return attempt()
        except StoreError as error:
            if not error.transient or time.monotonic() >= deadline:
                raise
            if not has_warned:
                logger.warning("%s: %s; waiting for it", error.at, error.cause)
            has_warned = True
            time.sleep(_RETRY_PAUSE_SECONDS)


def _is_transient(error: Exception) -> bool:
    return isinstance(error, StoreError) and error.transient
