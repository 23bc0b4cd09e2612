"""Starts runs, now or by the timetable, and gives each a supervisor."""

import logging
import threading
import time
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Self
from urllib.parse import urlsplit

from desdl_scrapy.cluster.dispatches import (
    CLUSTER_TABLES,
    Dispatch,
    OverlapError,
    adopt_orphans,
    open_dispatch,
)
from desdl_scrapy.cluster.local_node import LocalNode
from desdl_scrapy.cluster.nodes import Node
from desdl_scrapy.cluster.run_requests import RunRequest
from desdl_scrapy.cluster.scrapyd import Scrapyd
from desdl_scrapy.cluster.supervisor import TICK_SECONDS, Supervisor
from desdl_scrapy.cluster.timetable import Timetable
from desdl_scrapy.cluster.webhook import Webhook
from desdl_scrapy.errors import InputError
from desdl_scrapy.store.database import Database, StoreError
from desdl_scrapy.store.queue import open_runs

ADOPTION_SECONDS = 10.0
LEAVING_SECONDS = 30.0

_LOOPBACK = ("127.0.0.1", "localhost", "::1")

logger = logging.getLogger("desdl")


class Scheduler:
    """A context manager. Only local workers are given `url`: a node has its own DESDL_DB."""

    def __init__(self, url: str, targets: Sequence[Scrapyd], webhook: Webhook) -> None:
        is_remote = any(urlsplit(target.url).hostname not in _LOOPBACK for target in targets)
        if is_remote and url.startswith("sqlite"):
            cause = "nodes on other machines cannot share a SQLite file"
            raise InputError(cause, at=url, cure="set DESDL_DB to PostgreSQL's URL")
        self.stopping = threading.Event()
        self._database = Database(url)
        self._database.ensure(*CLUSTER_TABLES)
        self._targets = targets
        self._local = LocalNode(url)
        self._webhook = webhook
        self._supervisors: list[Supervisor] = []
        self._is_serving = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        with self._database:
            self._leave(hand_over=self._is_serving)

    def run_now(self, requests: Sequence[RunRequest]) -> bool:
        """Waits for the runs to end. True: all went well."""
        for request in requests:
            try:
                self._supervise(self._open(request), waits_for_nodes=False)
            except OverlapError as error:
                logger.error("%s", error)
        while any(map(Supervisor.is_alive, self._supervisors)) and not self.stopping.is_set():
            self.stopping.wait(TICK_SECONDS / 5)
        outcomes = [each.outcome for each in self._supervisors]
        return sum(not each.has_failed for each in outcomes if each) == len(requests)

    def serve(self, timetable: Timetable) -> None:
        """Until it is told to stop. Times that passed while it was not running are not made up."""
        self._is_serving, next_adoption = True, 0.0
        while not self.stopping.is_set():
            self._supervisors = [each for each in self._supervisors if each.is_alive()]
            if not self._supervisors:
                self._local.forget_ended()
            timetable.advance(datetime.now(UTC))
            try:
                if timetable.due or time.monotonic() > next_adoption:
                    next_adoption = time.monotonic() + ADOPTION_SECONDS
                    self._adopt()
                timetable.due = [request for request in timetable.due if not self._settle(request)]
            except StoreError as error:
                timetable.note_outage(error, self._webhook)
            self.stopping.wait(TICK_SECONDS)

    def _adopt(self) -> None:
        with self._database.transaction() as connection:
            orphans = adopt_orphans(connection)
        for orphan in orphans:
            logger.info("%s: taking up run %s again", orphan.request.site, orphan.run)
            self._supervise(orphan, waits_for_nodes=True)

    def _settle(self, request: RunRequest) -> bool:
        """Starts it, or skips it. False: it waits for a harvest of the site's with other terms."""
        try:
            self._supervise(self._open(request), waits_for_nodes=True)
        except OverlapError as error:
            if error.other not in (None, request):
                return False
            logger.warning("%s, so this turn is skipped", error.cause)
        return True

    def _open(self, request: RunRequest) -> Dispatch:
        with self._database.transaction() as connection:
            return open_dispatch(connection, request)

    def _supervise(self, dispatch: Dispatch, *, waits_for_nodes: bool) -> None:
        nodes: Sequence[Node] = self._targets or [self._local]
        supervisor = Supervisor(
            self._database, dispatch, nodes, self._webhook, waits_for_nodes=waits_for_nodes
        )
        self._supervisors.append(supervisor)
        supervisor.start()

    def _leave(self, *, hand_over: bool) -> None:
        for supervisor in self._supervisors:
            supervisor.leave(hand_over=hand_over)
        for supervisor in self._supervisors:
            supervisor.join(LEAVING_SECONDS)
            if supervisor.outcome is None:
                dispatch = supervisor.dispatch
                fate = "is left to the next scheduler" if hand_over else "is unfinished"
                logger.warning("%s: run %s %s", dispatch.request.site, dispatch.run, fate)
        self._local.wait(LEAVING_SECONDS)


def stop_site(database: Database, site: str) -> list[int]:
    """Gives up the site's open runs. Their workers find them closed, and leave."""
    database.ensure(*CLUSTER_TABLES)
    with database.transaction() as connection:
        stopped = [run.id for run in open_runs.open_runs(connection, site)]
        for run in stopped:
            open_runs.give_up(connection, run)
    return stopped
