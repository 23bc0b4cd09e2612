"""An open run's own row, its failures and its session, from its start until it closes."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from sqlalchemy import Connection, bindparam, select

from desdl_scrapy.store.history.runs import Run, State, abandon_run, get_run, runs, update_run
from desdl_scrapy.store.queue.schema import QUEUE_TABLES, crawls, failures, session_entries
from desdl_scrapy.store.queue.workers import live_workers

MAX_FAILURES_KEPT = 1000
# The script hash of a run that a scheduler has started. Its first worker gives the real one.
UNPINNED = ""

_READ = crawls.select().where(crawls.c.run == bindparam("of"))
# The run's row is locked first, as everywhere, or a worker that joins could deadlock with a turn.
_LOCK = _READ.join_from(runs, crawls).with_for_update(key_share=True, of=(runs, crawls))
_SAVE = crawls.update().where(crawls.c.run == bindparam("of"))


@dataclass
class Crawl:
    run: int
    seal: str
    tally: Counter[str]
    page_limit: int | None
    next_send: float = 0.0
    session_version: int = 0
    examiner: int | None = None


def open_crawl(connection: Connection, crawl: Crawl) -> None:
    connection.execute(crawls.insert().values(vars(crawl)))


def read_crawl(connection: Connection, run: int, *, lock: bool = False) -> Crawl | None:
    """None once the run has closed. `lock` takes the run's lock."""
    row = connection.execute(_LOCK if lock else _READ, {"of": run}).mappings().first()
    return Crawl(**{**row, "tally": Counter(row["tally"])}) if row else None


def save_crawl(connection: Connection, crawl: Crawl) -> None:
    changing = ("tally", "page_limit", "next_send", "session_version", "examiner")
    connection.execute(_SAVE, {"of": crawl.run} | {name: getattr(crawl, name) for name in changing})


def delete_crawl(connection: Connection, run: int) -> None:
    for table in QUEUE_TABLES:
        connection.execute(table.delete().where(table.c.run == run))


def unfinished_runs(connection: Connection, site: str, parameters: Mapping[str, str]) -> list[Run]:
    """Those that can be resumed, the newest first."""
    same = (run for run in open_runs(connection, site) if run.parameters == parameters)
    return [run for run in same if read_crawl(connection, run.id)]


def open_runs(connection: Connection, site: str) -> list[Run]:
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
    delete_crawl(connection, run)


def abandon_if_deserted(connection: Connection, run: int) -> bool:
    if read_crawl(connection, run, lock=True) is None or live_workers(connection, run):
        return False
    give_up(connection, run)
    return True


def add_failures(connection: Connection, run: int, found: Iterable[tuple[str, str]]) -> None:
    if rows := [{"run": run, "address": address, "cause": cause} for address, cause in found]:
        connection.execute(failures.insert(), rows)


def list_failures(connection: Connection, run: int) -> list[dict[str, str]]:
    query = select(failures.c.address, failures.c.cause).where(failures.c.run == run)
    rows = connection.execute(query.order_by(failures.c.id).limit(MAX_FAILURES_KEPT))
    return [{"url": address, "cause": cause} for address, cause in rows]


def write_session(connection: Connection, crawl: Crawl, entries: Mapping[str, bytes]) -> None:
    crawl.session_version += 1
    replaced = session_entries.c.run == crawl.run, session_entries.c.name.in_(entries)
    connection.execute(session_entries.delete().where(*replaced))
    common = {"run": crawl.run, "version": crawl.session_version}
    rows = [common | {"name": name, "payload": payload} for name, payload in entries.items()]
    connection.execute(session_entries.insert(), rows)


def read_session(connection: Connection, run: int, after_version: int) -> dict[str, bytes]:
    entry = session_entries.c
    query = select(entry.name, entry.payload).where(entry.run == run, entry.version > after_version)
    return dict(connection.execute(query).all())
