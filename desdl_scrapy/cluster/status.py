"""`desdl status`: the nodes, and the runs with their workers."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

from sqlalchemy import Connection, func, inspect, select

from desdl_scrapy.cluster.dispatches import list_dispatches
from desdl_scrapy.cluster.nodes import NodeError
from desdl_scrapy.cluster.scrapyd import Scrapyd
from desdl_scrapy.cluster.summaries import summarize
from desdl_scrapy.store.database import Database
from desdl_scrapy.store.history.runs import Run, State, get_run
from desdl_scrapy.store.locks import clock
from desdl_scrapy.store.queue.workers import list_workers
from desdl_scrapy.store.schema import dispatches, runs
from desdl_scrapy.tables.scheme import Object


def cluster_status(
    database: Database, targets: Sequence[Scrapyd]
) -> tuple[list[Object], list[Object]]:
    """The nodes; and each site's last run, with any earlier one that is still open."""
    with ThreadPoolExecutor() as pool:
        answers = list(pool.map(_ask, targets))
    places = {job: node["node"] for node, jobs in answers for job in jobs}
    with database.reading() as connection:
        # Format 1 made the table only when a scheduler first needed it.
        for dispatch in (
            list_dispatches(connection) if inspect(connection).has_table(dispatches.name) else ()
        ):
            places |= dispatch.jobs
        shown = [_describe(connection, run, places) for run in _runs_to_show(connection)]
    alive = [w["node"] for run in shown for w in run.get("workers", []) if w["state"] == "alive"]
    return [node | {"workers": alive.count(node["node"])} for node, _ in answers], shown


def _ask(target: Scrapyd) -> tuple[Object, list[str]]:
    node = {"node": target.name, "url": target.url}
    try:
        status = target.status()
    except NodeError as error:
        return node | {"state": "down", "cause": error.cause}, []
    version = status.versions[-1] if status.versions else None
    return node | {"state": "up", "version": version, "jobs": status.load}, list(status.jobs)


def _runs_to_show(connection: Connection) -> list[Run]:
    newest = select(func.max(runs.c.id)).group_by(runs.c.site)
    wanted = runs.c.id.in_(newest) | (runs.c.state == State.RUNNING.value)
    ids = connection.scalars(select(runs.c.id).where(wanted).order_by(runs.c.id.desc())).all()
    return [get_run(connection, id) for id in ids]


def _describe(connection: Connection, run: Run, places: Mapping[str, str]) -> Object:
    now, summary = clock(connection), summarize(connection, run)
    workers = [
        {
            "node": places.get(worker.job or "", worker.node),
            "process": worker.process,
            "state": "dead" if worker.is_dead(now) else "alive",
            "silent_seconds": round(now - worker.heartbeat),
        }
        for worker in (list_workers(connection, run.id) if summary.has_queue else ())
    ]
    state = run.state.value
    if run.state is State.RUNNING and all(worker["state"] == "dead" for worker in workers):
        state = "interrupted" if summary.has_queue else "starting"
    described = {
        "run": run.id,
        "site": run.site,
        "state": state,
        "started": run.started.isoformat(timespec="seconds"),
        "done": summary.done,
        "waiting": summary.waiting,
        "records": summary.records,
        "failed": summary.failed,
        "kept": summary.kept_objects,
    }
    inner = {"workers": workers, "causes": summary.causes}
    return described | {name: rows for name, rows in inner.items() if rows}
