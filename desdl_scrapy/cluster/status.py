"""The nodes and the open runs, as our own heartbeats show them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

from sqlalchemy import Connection, func, select

from desdl_scrapy.cluster.dispatches import CLUSTER_TABLES, list_dispatches
from desdl_scrapy.cluster.nodes import NodeError
from desdl_scrapy.cluster.scrapyd import Scrapyd
from desdl_scrapy.runs.report import records_by_table
from desdl_scrapy.store.database import Database
from desdl_scrapy.store.history.runs import Run, State, get_run, runs
from desdl_scrapy.store.queue import open_runs
from desdl_scrapy.store.queue.workers import clock, list_workers
from desdl_scrapy.tables.scheme import Object


def cluster_status(
    database: Database | None, targets: Sequence[Scrapyd]
) -> tuple[list[Object], list[Object]]:
    """The nodes; and each site's last run, with any earlier one that is still open."""
    with ThreadPoolExecutor() as pool:
        answers = list(pool.map(_ask, targets))
    places = {job: node["node"] for node, jobs in answers for job in jobs}
    shown: list[Object] = []
    if database:
        database.ensure(*CLUSTER_TABLES)
        with database.reading() as connection:
            for dispatch in list_dispatches(connection):
                places |= dispatch.jobs
            shown = [_describe(connection, run, places) for run in _runs_to_show(connection)]
    alive = [w["node"] for run in shown for w in run.get("workers", []) if w["state"] == "alive"]
    return [node | {"workers": alive.count(node["node"])} for node, _ in answers], shown


def _ask(target: Scrapyd) -> tuple[Object, list[str]]:
    node = {"node": target.name, "url": target.url}
    try:
        load, versions, jobs = target.load(), target.versions(), target.jobs()
    except NodeError as error:
        return node | {"state": "down", "cause": error.cause}, []
    return node | {"state": "up", "version": versions[-1] if versions else None, "jobs": load}, jobs


def _runs_to_show(connection: Connection) -> list[Run]:
    newest = select(func.max(runs.c.id)).group_by(runs.c.site)
    wanted = runs.c.id.in_(newest) | (runs.c.state == State.RUNNING.value)
    ids = connection.scalars(select(runs.c.id).where(wanted).order_by(runs.c.id.desc())).all()
    return [get_run(connection, id) for id in ids]


def _describe(connection: Connection, run: Run, places: Mapping[str, str]) -> Object:
    now, crawl = clock(connection), open_runs.read_crawl(connection, run.id)
    tally = crawl.tally if crawl else Counter(run.report.get("tally", {}))
    workers = [
        {
            "node": places.get(worker.job or "", worker.node),
            "process": worker.process,
            "state": "dead" if worker.is_dead(now) else "alive",
            "silent_seconds": round(now - worker.heartbeat),
        }
        for worker in list_workers(connection, run.id)
    ]
    state = run.state.value
    if run.state is State.RUNNING and all(worker["state"] == "dead" for worker in workers):
        state = "interrupted" if crawl else "starting"
    described = {
        "run": run.id,
        "site": run.site,
        "state": state,
        "started": run.started.isoformat(timespec="seconds"),
        "done": tally["done"],
        "waiting": tally["invoked"] - tally["done"] if crawl else 0,
        "records": sum(records_by_table(tally).values()),
        "failed": tally["failed"],
    }
    return described | ({"workers": workers} if workers else {})
