"""The workers of an open run: their heartbeats, and their shares of the site's concurrency."""

import os
import socket
import time
from dataclasses import dataclass

from sqlalchemy import Connection, bindparam

from desdl_scrapy.store.database import STALL_SECONDS
from desdl_scrapy.store.queue.schema import workers

_OF_RUN = workers.select().where(workers.c.run == bindparam("of")).order_by(workers.c.id)


@dataclass(frozen=True)
class Worker:
    id: int
    run: int
    node: str
    process: int
    job: str | None
    heartbeat: float
    patience: float
    share: int

    def is_silent(self, now: float) -> bool:
        return now - self.heartbeat > self.patience

    def is_dead(self, now: float) -> bool:
        """On its own machine a killed worker can be told at once, without waiting for silence."""
        return self.is_silent(now) or has_ended(self.node, self.process)


def has_ended(host: str, process: int) -> bool:
    """False where that cannot be told: on another machine, or on Windows."""
    if host != socket.gethostname() or os.name != "posix":
        return False
    try:
        os.kill(process, 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False


def clock(connection: Connection, *, stall_seconds: float | None = None) -> float:
    """The database's time, since the clocks of a cluster's nodes may differ.

    With `stall_seconds`, PostgreSQL also ends this transaction if it stays idle for so long. A
    worker that stalls under the run's lock then holds the others up no longer than its leases do.
    """
    if connection.dialect.name == "sqlite":
        return time.time()
    query = "SELECT extract(epoch FROM clock_timestamp())"
    if stall_seconds:
        milliseconds = min(stall_seconds, STALL_SECONDS) * 1000
        query += f", set_config('idle_in_transaction_session_timeout', '{milliseconds:.0f}', true)"
    return float(connection.exec_driver_sql(query).scalar_one())


def list_workers(connection: Connection, run: int) -> list[Worker]:
    """In the order of their joining. Those that left are not listed; those that died may be."""
    return [Worker(*row) for row in connection.execute(_OF_RUN, {"of": run})]


def live_workers(connection: Connection, run: int) -> list[Worker]:
    now = clock(connection)
    return [worker for worker in list_workers(connection, run) if not worker.is_dead(now)]


def add_worker(connection: Connection, run: int, job: str | None, patience: float) -> int:
    joining = workers.insert().values(
        run=run,
        node=socket.gethostname(),
        process=os.getpid(),
        job=job,
        heartbeat=clock(connection),
        patience=patience,
        share=0,
    )
    worker: int = connection.execute(joining.returning(workers.c.id)).scalar_one()
    return worker


def fair_share(worker: Worker, crew: list[Worker], concurrency: int) -> int:
    """With more workers than the site allows requests, the last to join stand by."""
    each, spare = divmod(concurrency, len(crew))
    return each + (crew.index(worker) < spare)
