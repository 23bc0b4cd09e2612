"""The runs that `desdl schedule` has started and not yet seen to their end.

They are in the database, so that no two schedulers run one site at once, and so that a scheduler
that restarts takes up its runs again.
"""

import os
import socket
from dataclasses import asdict, dataclass, field
from uuid import uuid4

from sqlalchemy import JSON, Column, Connection, Double, ForeignKey, Integer, Table, Text, select

from desdl_scrapy.cluster.run_requests import RunRequest
from desdl_scrapy.errors import DesdlError
from desdl_scrapy.store.database import lock_schema, metadata
from desdl_scrapy.store.history.runs import runs, start_run
from desdl_scrapy.store.queue import open_runs
from desdl_scrapy.store.queue.schema import QUEUE_TABLES
from desdl_scrapy.store.queue.workers import clock, has_ended, live_workers

# A supervisor may wait this long for a slow node without being taken for dead.
SUPERVISOR_PATIENCE = 300.0

dispatches = Table(
    "desdl_dispatches",
    metadata,
    Column("run", ForeignKey(runs.c.id, ondelete="CASCADE"), primary_key=True),
    Column("request", JSON, nullable=False),
    Column("version", Text),
    Column("jobs", JSON, nullable=False),
    Column("supervisor", Text, nullable=False),
    Column("host", Text, nullable=False),
    Column("process", Integer, nullable=False),
    Column("heartbeat", Double, nullable=False),
)
CLUSTER_TABLES = (*QUEUE_TABLES, dispatches)


@dataclass
class Dispatch:
    run: int
    request: RunRequest
    version: str | None = None  # all of its workers run the same deployed one
    jobs: dict[str, str] = field(default_factory=dict)  # the node of each
    supervisor: str = field(default_factory=lambda: uuid4().hex)


class OverlapError(DesdlError):
    def __init__(self, site: str, run: int, other: RunRequest | None = None) -> None:
        cure = f"wait for it, or end it with `desdl schedule --stop {site}`"
        super().__init__(f"{site} is running already, as run {run}", cure=cure)
        self.other = other  # None: a person started it


def open_dispatch(connection: Connection, request: RunRequest) -> Dispatch:
    """Starts a run that its first worker will seed, unless the site is running."""
    lock_schema(connection)  # schedulers take turns, so each sees what the last one started
    earlier = {each.run: each for each in list_dispatches(connection)}
    for run in open_runs.open_runs(connection, request.site):
        other = earlier.get(run.id)
        if live_workers(connection, run.id) or (other and _is_supervised(connection, run.id)):
            raise OverlapError(request.site, run.id, other.request if other else None)
        if other:  # its jobs may yet start, and would then overlap this run
            open_runs.give_up(connection, run.id)
            close_dispatch(connection, other)
    dispatch = Dispatch(
        start_run(connection, request.site, request.arguments, open_runs.UNPINNED).id, request
    )
    row = {"run": dispatch.run, "request": asdict(request)} | _changing(connection, dispatch)
    connection.execute(dispatches.insert().values(row))
    return dispatch


def adopt_orphans(connection: Connection) -> list[Dispatch]:
    """Takes over the runs whose supervisor has gone."""
    lock_schema(connection)
    orphans = [d for d in list_dispatches(connection) if not _is_supervised(connection, d.run)]
    for orphan in orphans:
        orphan.supervisor = uuid4().hex
        taking = dispatches.update().where(dispatches.c.run == orphan.run)
        connection.execute(taking.values(_changing(connection, orphan)))
    return orphans


def save_dispatch(connection: Connection, dispatch: Dispatch, *, release: bool = False) -> bool:
    """Also its supervisor's heartbeat. False: another has taken it over."""
    row = _changing(connection, dispatch) | ({"heartbeat": 0.0} if release else {})
    saving = dispatches.update().filter_by(run=dispatch.run, supervisor=dispatch.supervisor)
    return connection.execute(saving.values(row)).rowcount > 0


def close_dispatch(connection: Connection, dispatch: Dispatch) -> None:
    mine = dispatches.delete().filter_by(run=dispatch.run, supervisor=dispatch.supervisor)
    connection.execute(mine)


def list_dispatches(connection: Connection) -> list[Dispatch]:
    rows = connection.execute(dispatches.select().order_by(dispatches.c.run))
    return [Dispatch(r.run, RunRequest(**r.request), r.version, r.jobs, r.supervisor) for r in rows]


def _is_supervised(connection: Connection, run: int) -> bool:
    columns = dispatches.c.host, dispatches.c.process, dispatches.c.heartbeat
    if (row := connection.execute(select(*columns).filter_by(run=run)).first()) is None:
        return True  # its supervisor has just closed it
    is_silent = clock(connection) - row.heartbeat > SUPERVISOR_PATIENCE
    return not (is_silent or has_ended(row.host, row.process))


def _changing(connection: Connection, dispatch: Dispatch) -> dict[str, object]:
    return {
        "version": dispatch.version,
        "jobs": dispatch.jobs,
        "supervisor": dispatch.supervisor,
        "host": socket.gethostname(),
        "process": os.getpid(),
        "heartbeat": clock(connection),
    }
