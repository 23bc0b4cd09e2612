"""An open run's own row, its failures and its session, from its start until it closes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Connection, bindparam, func, select

from desdl_scrapy.store.counts import Counts
from desdl_scrapy.store.history.runs import Run, State, abandon_run, get_run, update_run
from desdl_scrapy.store.queue.workers import live_workers
from desdl_scrapy.store.schema import QUEUE_TABLES, failures, open_runs, runs, session_entries

MAX_FAILURES_KEPT = 1000
MAX_CAUSES_KEPT = 100
# The script hash of a run that a scheduler has started. Its first worker gives the real one.
UNPINNED = ""

_READ = open_runs.select().where(open_runs.c.run == bindparam("of"))
# The run's row is locked first, as everywhere, or a worker that joins could deadlock with a turn.
_LOCK = _READ.join_from(runs, open_runs).with_for_update(key_share=True, of=(runs, open_runs))
_SAVE = open_runs.update().where(open_runs.c.run == bindparam("of"))


@dataclass
class OpenRun:
    run: int
    seal: str
    counts: Counts
    page_limit: int | None
    next_send: float = 0.0
    session_version: int = 0
    examiner: int | None = None


def add_open_run(connection: Connection, open_run: OpenRun) -> None:
    connection.execute(
        open_runs.insert().values(run=open_run.run, seal=open_run.seal, **_changing(open_run))
    )


def read_open_run(connection: Connection, run: int, *, lock: bool = False) -> OpenRun | None:
    """None once the run has closed. `lock` takes the run's lock."""
    row = connection.execute(_LOCK if lock else _READ, {"of": run}).first()
    return OpenRun(row.run, row.seal, Counts.from_json(row.tally), *row[3:]) if row else None


def counts_of(connection: Connection, run: Run) -> Counts:
    """So far, if the run is still open."""
    open_run = read_open_run(connection, run.id) if run.state is State.RUNNING else None
    return open_run.counts if open_run else run.counts


def save_open_run(connection: Connection, open_run: OpenRun) -> None:
    connection.execute(_SAVE, {"of": open_run.run} | _changing(open_run))


def _changing(open_run: OpenRun) -> dict[str, object]:
    names = ("page_limit", "next_send", "session_version", "examiner")
    return {"tally": open_run.counts.to_json()} | {name: getattr(open_run, name) for name in names}


def delete_open_run(connection: Connection, run: int) -> None:
    for table in QUEUE_TABLES:
        connection.execute(table.delete().where(table.c.run == run))


def unfinished_runs(connection: Connection, site: str, parameters: Mapping[str, str]) -> list[Run]:
    """Those that can be resumed, the newest first."""
    same = (run for run in running_runs(connection, site) if run.parameters == parameters)
    return [run for run in same if read_open_run(connection, run.id)]


def running_runs(connection: Connection, site: str) -> list[Run]:
    """The newest first."""
    query = select(runs.c.id).filter_by(site=site, state=State.RUNNING.value)
    ids = connection.scalars(query.order_by(runs.c.id.desc())).all()
    return [get_run(connection, id) for id in ids]


def pin_run(connection: Connection, run: Run, parameters: Mapping[str, str], digest: str) -> Run:
    """Only a worker knows the deployed script, and the parameters that its environment gives."""
    run = replace(run, parameters=dict(parameters), script_hash=digest)
    update_run(connection, run.id, parameters=run.parameters, scope=run.scope, script_hash=digest)
    return run


def give_up(connection: Connection, run: int) -> None:
    abandon_run(connection, run)
    delete_open_run(connection, run)


def abandon_if_deserted(connection: Connection, run: int) -> bool:
    if read_open_run(connection, run, lock=True) is None or live_workers(connection, run):
        return False
    give_up(connection, run)
    return True


def add_failures(
    connection: Connection, open_run: OpenRun, found: Iterable[tuple[int | None, str, str]]
) -> None:
    """Each is an invocation's id, its address, and the cause."""
    names = ("invocation", "address", "cause")
    if rows := [{"run": open_run.run, **dict(zip(names, each, strict=True))} for each in found]:
        connection.execute(failures.insert(), rows)
        open_run.counts.failed += len(rows)


def withdraw_failures(connection: Connection, open_run: OpenRun, invocations: list[int]) -> None:
    of_run = failures.delete().where(failures.c.run == open_run.run)
    withdrawal = of_run.where(failures.c.invocation.in_(invocations))
    open_run.counts.failed -= connection.execute(withdrawal).rowcount


def group_failures(connection: Connection, run: int) -> list[dict[str, Any]]:
    """Each cause, with its number of pages and the first of them; the commonest first."""
    count, first = func.count().label("pages"), func.min(failures.c.id).label("first")
    causes = select(count, first).where(failures.c.run == run).group_by(failures.c.cause).subquery()
    query = select(failures.c.cause, causes.c.pages, failures.c.address.label("url"))
    query = query.join(causes, causes.c.first == failures.c.id)
    query = query.order_by(causes.c.pages.desc(), failures.c.id).limit(MAX_CAUSES_KEPT)
    return [dict(row) for row in connection.execute(query).mappings()]


def list_failures(connection: Connection, run: int) -> list[dict[str, str]]:
    query = select(failures.c.address, failures.c.cause).where(failures.c.run == run)
    rows = connection.execute(query.order_by(failures.c.id).limit(MAX_FAILURES_KEPT))
    return [{"url": address, "cause": cause} for address, cause in rows]


def write_session(connection: Connection, open_run: OpenRun, entries: Mapping[str, bytes]) -> None:
    open_run.session_version += 1
    replaced = session_entries.c.run == open_run.run, session_entries.c.name.in_(entries)
    connection.execute(session_entries.delete().where(*replaced))
    common = {"run": open_run.run, "version": open_run.session_version}
    rows = [common | {"name": name, "payload": payload} for name, payload in entries.items()]
    connection.execute(session_entries.insert(), rows)


def read_session(connection: Connection, run: int, after_version: int) -> dict[str, bytes]:
    entry = session_entries.c
    query = select(entry.name, entry.payload).where(entry.run == run, entry.version > after_version)
    return dict(connection.execute(query).all())
