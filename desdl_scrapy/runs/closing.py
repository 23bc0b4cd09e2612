"""The end of a run: the last worker publishes or withholds it."""

from collections.abc import Iterable
from contextlib import closing
from dataclasses import asdict
from typing import Any

from sqlalchemy import Connection, func, select

from desdl_scrapy.errors import describe
from desdl_scrapy.health.findings import Finding
from desdl_scrapy.health.visits import Hold, Outcome
from desdl_scrapy.runs.checkup import Checkup, output_tables
from desdl_scrapy.script.syntax import Script
from desdl_scrapy.store.counts import Counts
from desdl_scrapy.store.database import Database
from desdl_scrapy.store.history.patterns import PatternVersion, list_versions
from desdl_scrapy.store.history.publishing import close_run
from desdl_scrapy.store.history.reading import read_changes
from desdl_scrapy.store.history.runs import Run, State, get_run, update_run
from desdl_scrapy.store.history.writing import Harvest, Layout
from desdl_scrapy.store.queue import invocations, open_runs
from desdl_scrapy.store.queue.open_runs import MAX_CAUSES_KEPT, OpenRun
from desdl_scrapy.store.schema import visits
from desdl_scrapy.words import plural


def close_open_run(
    connection: Connection,
    open_run: OpenRun,
    harvest: Harvest,
    script: Script,
    reviewed: list[Finding],
    *,
    cutoff: int,
    checks_health: bool,
) -> bool:
    """True if the run is published. `reviewed` is what its review has found wrong."""
    run, counts = harvest.run, open_run.counts
    is_cut = bool(counts.cut) or invocations.has_open(connection, run.id)
    report = _report(connection, run, counts) | {"cutoff": cutoff}
    open_runs.delete_open_run(connection, run.id)
    for table in sorted(output_tables(script) - set(+counts.records)):
        harvest.declare(connection, Layout(table))  # so that it can be exported, and is empty
    checkup = Checkup(connection, script, run)
    # It is published on trial, so that the check sees just what the tables would become.
    with connection.begin_nested() as trial:
        close_run(connection, run, report, limited=is_cut)
        closed = get_run(connection, run.id)
        if closed.state is not State.PUBLISHED:
            return False
        findings = [*reviewed, *checkup.findings(counts, is_cut=is_cut)]
        health = {"health": list(map(asdict, findings))}
        if is_withheld := checks_health and any(each.problem for each in findings):
            trial.rollback()
    if is_withheld:
        close_run(connection, run, report | health, withhold=True, limited=is_cut)
        return False
    update_run(connection, run.id, report=closed.report | health)
    for older in open_runs.unfinished_runs(connection, run.site, run.parameters):
        if older.id < run.id:  # it could no longer be published
            open_runs.abandon_if_deserted(connection, older.id)
    return True


def announce_changes(database: Database, run: Run, pipelines: Iterable[Any]) -> list[str]:
    """Tells the pipelines that have `process_changes`. Returns what went wrong in them."""
    errors = []
    for pipeline in (each for each in pipelines if hasattr(each, "process_changes")):
        for table in run.report.get("changes", ()):
            try:
                with closing(read_changes(database, table, run.id)) as changes:
                    pipeline.process_changes(table, changes)
            except Exception as error:  # noqa: BLE001 (a user's code must not silence the others)
                errors.append(f"{type(pipeline).__name__}: {describe(error)}")
    return errors


def _report(connection: Connection, run: Run, counts: Counts) -> dict[str, Any]:
    repairs = (each for each in list_versions(connection, run.site) if each.run == run.id)
    held = select(func.count()).where(visits.c.run == run.id, visits.c.hold > 0)
    return {
        "tally": counts.to_json(),
        "failures": open_runs.list_failures(connection, run.id),
        "causes": open_runs.group_failures(connection, run.id),
        "kept": connection.scalar(held),
        "doubts": _doubts(connection, run.id),
        "repairs": [_describe_repair(each, counts) for each in repairs if each.parent],
    }


def _doubts(connection: Connection, run: int) -> list[dict[str, Any]]:
    """Why pages that have not failed keep their former objects, grouped by cause."""
    is_doubt = (visits.c.hold == int(Hold.FOR_A_WHILE)) | (visits.c.outcome == Outcome.KEPT.value)
    query = select(visits.c.cause, func.count(), func.min(visits.c.invocation))
    query = query.where(visits.c.run == run, is_doubt).group_by(visits.c.cause)
    causes = connection.execute(query.order_by(func.count().desc()).limit(MAX_CAUSES_KEPT)).all()
    queued = invocations.read_listed(connection, run, [id for *_, id in causes])
    return [
        {"cause": cause, "pages": count, "url": queued[id].address} for cause, count, id in causes
    ]


def _describe_repair(version: PatternVersion, counts: Counts) -> dict[str, object]:
    reread = counts.reread[str(version.version)]
    note = f"{version.note}; {plural(reread, 'page')} reread" if reread else version.note
    return {"pattern": version.file, "version": version.version, "reread": reread, "note": note}
