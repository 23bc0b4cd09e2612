"""A worker's dealings with its database. They block, so the scheduler calls them in a thread."""

import os
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from typing import TypeVar

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings
from sqlalchemy import Connection

from desdl_scrapy.crawl.listeners import announce_changes
from desdl_scrapy.crawl.logs import logger
from desdl_scrapy.crawl.spider import ScriptSpider
from desdl_scrapy.errors import DesdlError, InputError
from desdl_scrapy.runs.closing import close_crawl, fill_report
from desdl_scrapy.runs.extraction import Mender
from desdl_scrapy.runs.joining import enter_run
from desdl_scrapy.store.database import Database, StoreError
from desdl_scrapy.store.history.runs import State, harvests_beside
from desdl_scrapy.store.history.writing import Harvest, Outcome, Record
from desdl_scrapy.store.queue.schema import QUEUE_TABLES
from desdl_scrapy.store.queue.turns import Delivery, Exchange, Finished, Terms, Turn
from desdl_scrapy.store.urls import database_url

T = TypeVar("T")

MIN_LEASE_SECONDS = 3.0  # a worker speaks once a second
_RETRY_PAUSE_SECONDS = 0.5


class _ProbeDoneError(Exception):
    """Rolls back a write that was only a trial."""


class Ledger:
    def __init__(self, spider: ScriptSpider) -> None:
        self._settings = settings = spider.settings
        self._site, self._report = spider.site, spider.report
        self._crawler = spider.crawler
        self._retry_seconds = _seconds(settings, "DESDL_DB_RETRY_SECONDS", least=0)
        # A worker that is sent to a run waits for the database, as those already in it do.
        enter = partial(self._enter, spider)
        _persist(enter, self._retry_seconds if settings.get("DESDL_RUN") else 0)

    def take(self, turn: Turn) -> Delivery:
        try:
            return self._take(turn)
        except DesdlError as error:
            if _is_transient(error) or not any(each.visit.records for each in turn.finished):
                raise
        # Some record cannot be stored. It fails its own page, and all the others are kept.
        return self._take(replace(turn, finished=[self._storable(each) for each in turn.finished]))

    def finish(self, *, publish: bool) -> None:
        """Publishes the run, or leaves it for `--resume` and the other workers."""
        with self._resources:
            has_published = False
            if publish:
                script, checks = self._report.script, self._settings.getbool("DESDL_HEALTH_CHECK")
                has_published = self._patiently(partial(close_crawl, self._harvest, script, checks))
            else:
                with self._database.transaction() as connection:
                    self._exchange.leave(connection)
            _persist(self._read_verdict, self._retry_seconds)
            if has_published and self._report.run and self._report.database:
                pipelines = self._crawler.engine.scraper.itemproc.middlewares
                self._report.errors += announce_changes(self._database, self._report.run, pipelines)

    def _enter(self, spider: ScriptSpider) -> None:
        settings, strict = self._settings, spider.script.strict
        terms = Terms(
            concurrency=1 if strict else settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN"),
            strict=strict,
            patience=_seconds(settings, "DESDL_LEASE_SECONDS", least=MIN_LEASE_SECONDS),
            job=spider.scrapyd_job,
        )
        with ExitStack() as resources:
            self._database = resources.enter_context(self._open_database(resources))
            self._database.ensure(*QUEUE_TABLES)
            with self._database.transaction() as connection:
                membership = enter_run(connection, spider.site, settings)
                self._run, self.seal = membership.run, membership.seal
                self._harvest = Harvest(self._database, self._run)
                self._exchange = Exchange(self._run.id, self._harvest, terms)
                if self._run.state is State.RUNNING:
                    self._exchange.join(connection)
            spider.mender = Mender(spider.site, self._report, self._database, self._run, self.seal)
            self._resources = resources.pop_all()
        self._report.run = self._run

    def _read_verdict(self) -> None:
        with self._database.reading() as connection:
            fill_report(connection, self._run.id, self._report)
            self._report.beside = harvests_beside(
                connection, self._report.run or self._run, self._site.is_obsolete
            )

    def _open_database(self, resources: ExitStack) -> Database:
        setting: str | None = self._settings.get("DESDL_DB")
        is_given = self._settings.getpriority("DESDL_DB") == SETTINGS_PRIORITIES["cmdline"]
        given = setting if is_given else os.getenv("DESDL_DB")
        if str(given or setting or "").lower() == "none":
            folder = resources.enter_context(tempfile.TemporaryDirectory(prefix="desdl-"))
            return Database(f"sqlite:///{folder}/throwaway.db")
        database = Database(database_url(given, setting))
        self._report.database = database.shown_url
        return database

    def _take(self, turn: Turn) -> Delivery:
        tries = 0

        def take(connection: Connection) -> Delivery:
            nonlocal tries
            if (tries := tries + 1) > 1:
                self._exchange.recover(connection, turn)
            return self._exchange.take(connection, turn)

        return self._patiently(take)

    def _patiently(self, work: Callable[[Connection], T]) -> T:
        def attempt() -> T:
            with self._database.transaction() as connection:
                return work(connection)

        return _persist(attempt, self._retry_seconds)

    def _storable(self, finished: Finished) -> Finished:
        if self._refusal(finished, list(finished.visit.records)) is None:
            return finished
        refusals = [(each, self._refusal(finished, [each])) for each in finished.visit.records]
        kept = [record for record, refusal in refusals if refusal is None]
        causes = dict.fromkeys(f"a record was not stored: {each}" for _, each in refusals if each)
        tally = dict(finished.tally)
        for record in (record for record, refusal in refusals if refusal):
            tally[f"records/{record.layout.table}"] -= 1
        visit = replace(finished.visit, records=kept, outcome=Outcome.FAILED)
        return replace(finished, visit=visit, failures=[*finished.failures, *causes], tally=tally)

    def _refusal(self, finished: Finished, records: list[Record]) -> str | None:
        try:
            with suppress(_ProbeDoneError), self._database.transaction() as connection:
                self._harvest.write(connection, [replace(finished.visit, records=records)])
                raise _ProbeDoneError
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


def _seconds(settings: BaseSettings, name: str, least: float) -> float:
    with suppress(TypeError, ValueError):
        if (seconds := settings.getfloat(name)) >= least:
            return seconds
    raise InputError(f'{name} cannot be "{settings[name]}"', cure=f"give {least:g} seconds or more")


def _is_transient(error: DesdlError) -> bool:
    return isinstance(error, StoreError) and error.transient
