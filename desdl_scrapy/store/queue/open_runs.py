"""An open run's own row, its failures and its session, from its start until it closes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from sqlalchemy import Connection, bindparam, func, inspect, select

from desdl_scrapy.store.counts import Counts
from desdl_scrapy.store.history.runs import Run, State, abandon_run, get_run, update_run
from desdl_scrapy.store.locks import take_lock
from desdl_scrapy.store.queue.workers import live_workers
from desdl_scrapy.store.schema import (
    QUEUE_TABLES,
    failures,
    open_runs,
    runs,
    session_entries,
    tallies,
)

MAX_FAILURES_KEPT = 1000
MAX_CAUSES_KEPT = 100
# The script hash of a run that a scheduler has started. Its first worker gives the real one.
UNPINNED = ""

_STATE = ("page_limit", "next_send", "examiner")
# In one statement, since the tallies may be added into the run's own at any moment.
_READ = (
    select(*open_runs.c["seal", "tally", *_STATE], tallies.c.worker, tallies.c.tally.label("own"))
    .outerjoin_from(open_runs, tallies, tallies.c.run == open_runs.c.run)
    .where(open_runs.c.run == bindparam("of"))
)
_LOCK_ROW = select(runs.c.id).where(runs.c.id == bindparam("of")).with_for_update(key_share=True)
_SAVE = open_runs.update().where(open_runs.c.run == bindparam("of"))
_SAVE_TALLY = tallies.update().where(
    tallies.c.run == bindparam("of"), tallies.c.worker == bindparam("by")
)
_NEWS = select(*session_entries.c["name", "payload", "version"]).where(
    session_entries.c.run == bindparam("of"), session_entries.c.version > bindparam("after")
)


@dataclass
class OpenRun:
    run: int
    seal: str
    counts: Counts
    page_limit: int | None
    next_send: float = 0.0
    examiner: int | None = None
    tallies: dict[int, Counts] = field(default_factory=dict)  # by worker; they are in `counts`


def add_open_run(connection: Connection, open_run: OpenRun) -> None:
    fixed = {"run": open_run.run, "seal": open_run.seal, "session_version": 0}
    connection.execute(open_runs.insert(), fixed | _changing(open_run))


def read_open_run(connection: Connection, run: int) -> OpenRun | None:
    """None once the run has closed."""
    if not (rows := connection.execute(_READ, {"of": run}).all()):
        return None
    seal, tally, *state, _, _ = rows[0]
    open_run = OpenRun(run, seal, Counts.from_json(tally), *state)
    open_run.tallies = {row.worker: Counts.from_json(row.own) for row in rows if row.own}
    for each in open_run.tallies.values():
        open_run.counts.add(each)
    return open_run


def lock_open_run(connection: Connection, run: int, *, shared: bool = False) -> OpenRun | None:
    """Takes the run's lock, and reads it. Those who have it `shared` may not save it."""
    if not shared:  # its row first, as one who joins the run has that already
        connection.execute(_LOCK_ROW, {"of": run})
    take_lock(connection, f"run {run}", shared=shared)
    return read_open_run(connection, run)


def counts_so_far(connection: Connection, run: Run) -> Counts | None:
    """None for a run that is not open. It reads a database of format 1 too."""
    if run.state is not State.RUNNING:
        return None
    if not inspect(connection).has_table(tallies.name):
        tally = connection.scalar(select(open_runs.c.tally).where(open_runs.c.run == run.id))
        return None if tally is None else Counts.from_json(tally)
    open_run = read_open_run(connection, run.id)
    return open_run.counts if open_run else None


def save_open_run(connection: Connection, open_run: OpenRun) -> None:
    connection.execute(_SAVE, {"of": open_run.run} | _changing(open_run))
    if open_run.tallies:
        connection.execute(tallies.delete().where(tallies.c.run == open_run.run))
        open_run.tallies = {}


def add_to_tally(connection: Connection, open_run: OpenRun, worker: int, counts: Counts) -> None:
    """Each worker has its own row, so that none waits for another."""
    if own := open_run.tallies.get(worker):
        own.add(counts)
        connection.execute(_SAVE_TALLY, {"of": open_run.run, "by": worker, "tally": own.to_json()})
    else:
        row = {"run": open_run.run, "worker": worker, "tally": counts.to_json()}
        connection.execute(tallies.insert(), row)


def _changing(open_run: OpenRun) -> dict[str, object]:
    return {"tally": open_run.counts.to_json()} | {name: getattr(open_run, name) for name in _STATE}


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
    lock_open_run(connection, run)
    abandon_run(connection, run)
    delete_open_run(connection, run)


def abandon_if_deserted(connection: Connection, run: int) -> bool:
    if lock_open_run(connection, run) is None or live_workers(connection, run):
        return False
    give_up(connection, run)
    return True


def add_failures(
    connection: Connection, run: int, found: Iterable[tuple[int | None, str, str]]
) -> int:
    """Each is an invocation's id, its address, and the cause. Returns how many they are."""
    names = ("invocation", "address", "cause")
    if rows := [{"run": run, **dict(zip(names, each, strict=True))} for each in found]:
        connection.execute(failures.insert(), rows)
    return len(rows)


def withdraw_failures(connection: Connection, run: int, invocations: list[int]) -> int:
    """Returns how many they were."""
    of_run = failures.delete().where(failures.c.run == run)
    return connection.execute(of_run.where(failures.c.invocation.in_(invocations))).rowcount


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


def write_session(connection: Connection, run: int, entries: Mapping[str, bytes]) -> None:
    """The row stays locked until the commit, so versions come to be seen in their order."""
    counting = _SAVE.values(session_version=open_runs.c.session_version + 1)
    version = connection.scalar(counting.returning(open_runs.c.session_version), {"of": run})
    replaced = session_entries.c.run == run, session_entries.c.name.in_(entries)
    connection.execute(session_entries.delete().where(*replaced))
    common = {"run": run, "version": version}
    rows = [common | {"name": name, "payload": payload} for name, payload in entries.items()]
    connection.execute(session_entries.insert(), rows)


def read_session(connection: Connection, run: int, after: int) -> tuple[dict[str, bytes], int]:
    """The entries that are newer than this version, and the version that they bring it to."""
    rows = connection.execute(_NEWS, {"of": run, "after": after}).all()
    return {row.name: row.payload for row in rows}, max([after, *(row.version for row in rows)])
