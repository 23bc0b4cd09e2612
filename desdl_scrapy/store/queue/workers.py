"""The workers of an open run: their heartbeats, and their shares of the site's concurrency."""

import os
import socket
from dataclasses import dataclass

from sqlalchemy import Connection, bindparam

from desdl_scrapy.store.locks import clock, has_ended
from desdl_scrapy.store.schema import workers

_OF_RUN = workers.select().where(workers.c.run == bindparam("of")).order_by(workers.c.id)


@dataclass(frozen=True)
class WorkerStatus:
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


def list_workers(connection: Connection, run: int) -> list[WorkerStatus]:
    """In the order of their joining. Those that left are not listed; those that died may be."""
    return [WorkerStatus(*row) for row in connection.execute(_OF_RUN, {"of": run})]


def live_workers(connection: Connection, run: int) -> list[WorkerStatus]:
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


def beat(connection: Connection, worker: WorkerStatus, now: float, share: int) -> None:
    """Notes that it is alive, if that was not noted lately, and its share."""
    if share != worker.share or now - worker.heartbeat > worker.patience / 10:
        own = workers.update().where(workers.c.id == worker.id)
        connection.execute(own.values(heartbeat=now, share=share))


def fair_share(worker: WorkerStatus, team: list[WorkerStatus], concurrency: int) -> int:
    """With more workers than the site allows requests, the last to join stand by."""
    each, spare = divmod(concurrency, len(team))
    return each + (team.index(worker) < spare)
