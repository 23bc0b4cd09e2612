"""The runs that `desdl schedule` has started and not yet seen to their end.

They are in the database, so that no two schedulers run one site at once, and so that a scheduler
that restarts takes up its runs again.
"""

import os
import socket
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any
from uuid import uuid4

from sqlalchemy import Connection, Row, select

from desdl_scrapy.cluster.run_requests import RunRequest
from desdl_scrapy.errors import DesdlError
from desdl_scrapy.store.database import Database
from desdl_scrapy.store.history.runs import Run, State, get_run, start_run
from desdl_scrapy.store.locks import clock, has_ended, lock_schema
from desdl_scrapy.store.queue import open_runs
from desdl_scrapy.store.queue.workers import live_workers
from desdl_scrapy.store.schema import dispatches, runs

# A scheduler may wait this long for a slow node without being taken for dead.
SCHEDULER_PATIENCE = 300.0


@dataclass
class Dispatch:
    """A scheduled run, and the jobs that it has on the nodes."""

    run: int
    request: RunRequest
    version: str | None = None  # of the deployed project, the same for all of its workers
    jobs: dict[str, str] = field(default_factory=dict)  # the node of each
    supervisor: str = field(default_factory=lambda: uuid4().hex)


class OverlapError(DesdlError):
    def __init__(self, site: str, run: int, other: RunRequest | None = None) -> None:
        cure = f"wait for it, or end it with `desdl schedule --stop {site}`"
        super().__init__(f"{site} is running already, as run {run}", cure=cure)
        self.other = other  # the request of that run; None if it was started by hand


def open_dispatch(connection: Connection, request: RunRequest) -> Dispatch:
    """Starts a run, unless the site is running. Its first worker will fill its queue."""
    lock_schema(connection)  # schedulers take turns, so each sees what the last one started
    for run in open_runs.running_runs(connection, request.site):
        row = connection.execute(dispatches.select().filter_by(run=run.id)).first()
        if live_workers(connection, run.id) or (row and not _is_orphan(row, clock(connection))):
            raise OverlapError(request.site, run.id, _dispatch(row).request if row else None)
        if row:  # its jobs may yet start, and would then overlap this run
            open_runs.give_up(connection, run.id)
            close_dispatch(connection, _dispatch(row))
    run = start_run(connection, request.site, request.arguments, open_runs.UNPINNED)
    dispatch = Dispatch(run.id, request)
    values = {"run": run.id, "request": asdict(request)} | _columns(connection, dispatch)
    connection.execute(dispatches.insert().values(values))
    return dispatch


def adopt_orphans(connection: Connection, mine: Sequence[Dispatch]) -> list[Dispatch]:
    """Takes over the runs whose scheduler has gone."""
    lock_schema(connection)
    others = dispatches.select().where(dispatches.c.run.not_in([each.run for each in mine]))
    rows, now = connection.execute(others.order_by(dispatches.c.run)).all(), clock(connection)
    orphans = [_dispatch(row) for row in rows if _is_orphan(row, now)]
    for orphan in orphans:
        orphan.supervisor = uuid4().hex
        taking = dispatches.update().filter_by(run=orphan.run)
        connection.execute(taking.values(_columns(connection, orphan)))
    return orphans


def renew_dispatches(connection: Connection, mine: Sequence[Dispatch]) -> set[int]:
    """Writes the scheduler's heartbeat, and returns the runs that are still open and its own."""
    is_mine = dispatches.c.supervisor.in_([each.supervisor for each in mine])
    connection.execute(dispatches.update().where(is_mine).values(heartbeat=clock(connection)))
    own = select(runs.c.id).join_from(dispatches, runs).where(is_mine)
    return set(connection.scalars(own.where(runs.c.state == State.RUNNING.value)))


def save_dispatch(connection: Connection, dispatch: Dispatch, *, release: bool = False) -> bool:
    """False if another scheduler has taken it over. `release` offers it to any other."""
    row = _columns(connection, dispatch) | ({"heartbeat": 0.0} if release else {})
    saving = dispatches.update().filter_by(run=dispatch.run, supervisor=dispatch.supervisor)
    return connection.execute(saving.values(row)).rowcount > 0


def close_dispatch(connection: Connection, dispatch: Dispatch) -> None:
    """Deletes it. A run that no worker has joined has nothing to resume, and is abandoned."""
    lock_run(connection, dispatch.run)  # or a first worker could join it now
    mine = dispatches.delete().filter_by(run=dispatch.run, supervisor=dispatch.supervisor)
    if connection.execute(mine).rowcount and not open_runs.read_open_run(connection, dispatch.run):
        open_runs.give_up(connection, dispatch.run)


def list_dispatches(connection: Connection) -> list[Dispatch]:
    return [_dispatch(row) for row in connection.execute(dispatches.select())]


def lock_run(connection: Connection, run: int) -> Run:
    """Locks the run. It waits only briefly, so that one long publishing delays no other run."""
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql("SET LOCAL lock_timeout = '2s'")
    return get_run(connection, run, lock=True)


def stop_site(database: Database, site: str) -> list[int]:
    """Abandons the site's open runs. Their workers find them closed, and exit."""
    with database.transaction() as connection:
        stopped = [run.id for run in open_runs.running_runs(connection, site)]
        for run in stopped:
            open_runs.give_up(connection, run)
    return stopped


def _dispatch(row: Row[Any]) -> Dispatch:
    return Dispatch(row.run, RunRequest(**row.request), row.version, row.jobs, row.supervisor)


def _is_orphan(row: Row[Any], now: float) -> bool:
    return now - row.heartbeat > SCHEDULER_PATIENCE or has_ended(row.host, row.process)


def _columns(connection: Connection, dispatch: Dispatch) -> dict[str, object]:
    return {
        "version": dispatch.version,
        "jobs": dispatch.jobs,
        "supervisor": dispatch.supervisor,
        "host": socket.gethostname(),
        "process": os.getpid(),
        "heartbeat": clock(connection),
    }
