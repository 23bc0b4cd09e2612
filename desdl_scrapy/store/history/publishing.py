"""Closing a run: all of its objects become current together, or none do."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, exists, func, select

from desdl_scrapy.errors import InputError
from desdl_scrapy.store.errors import StoreError
from desdl_scrapy.store.history.changes import TableChanges, TableComparison
from desdl_scrapy.store.history.holds import Holds
from desdl_scrapy.store.history.runs import (
    Run,
    State,
    abandon_run,
    get_run,
    last_good_run,
    start_run,
    update_run,
)
from desdl_scrapy.store.history.visits import delete_visits
from desdl_scrapy.store.schema import header, run_tables, runs, tables, visits
from desdl_scrapy.store.tables.catalogue import find_table

Changes = dict[str, TableChanges]


def close_run(
    connection: Connection,
    run: Run,
    report: Mapping[str, Any],
    *,
    withhold: bool = False,
    limited: bool = False,
) -> Changes:
    """Publishes or withholds a run. A `limited` one was cut short, so it removes nothing.

    If a run that started later has been published, this one is out of date, and is abandoned.
    """
    run = get_run(connection, run.id, lock=True)
    if run.state is not State.RUNNING:
        raise StoreError(f"run {run.id} cannot be closed: it is {run.state} already")
    run = replace(run, report=dict(report), limited=limited)
    later = _later_run(connection, run)
    if later:
        run.report["overtaken_by"] = later
    update_run(connection, run.id, ended=datetime.now(UTC), report=run.report, limited=limited)
    if later:
        abandon_run(connection, run.id)
    elif withhold:
        update_run(connection, run.id, state=State.WITHHELD.value)
        _forget_withheld(connection, run)
    else:
        return _publish(connection, run)
    return {
        name: TableComparison(connection, find_table(connection, name), run).count()
        for name in keys_by_table(connection, run)
    }


def accept_run(connection: Connection, run_id: int) -> Changes:
    """Publishes a run that failed its health check."""
    run = get_run(connection, run_id, lock=True)
    if run.state is not State.WITHHELD:
        cure = "only a withheld run can be accepted"
        raise InputError(f"run {run.id} is {run.state}", cure=cure)
    if run.pruned or _later_run(connection, run):
        cause = f"run {run.id} is out of date: a later run of {run.site} has replaced it"
        raise InputError(cause, cure="run the site again")
    update_run(connection, run.id, accepted=True)
    return _publish(connection, run)


def retire_harvest(connection: Connection, run_id: int) -> Changes:
    """Publishes a run that finds nothing, with the site and the parameters of another."""
    run = get_run(connection, run_id)
    if last_good_run(connection, run.site, run.parameters) is None:
        raise InputError(f"nothing of run {run.id}'s site and parameters has been published")
    last = start_run(connection, run.site, run.parameters, script_hash="")
    update_run(connection, last.id, accepted=True)  # or the health check would expect the rest
    return close_run(connection, last, {})


def keys_by_table(connection: Connection, run: Run | None) -> dict[str, list[str]]:
    """The tables that a run speaks for, each with its key."""
    if run is None:
        return {}
    query = select(tables.c.name, run_tables.c.key).join_from(run_tables, tables)
    rows = connection.execute(query.where(run_tables.c.run == run.id).order_by(tables.c.id))
    return {row.name: row.key for row in rows}


def _later_run(connection: Connection, run: Run) -> int | None:
    """A published run that started after this one. None is published until the caller commits."""
    connection.execute(header.select().with_for_update())
    later = runs.c.scope == run.scope, runs.c.publication.is_not(None), runs.c.id > run.id
    found: int | None = connection.scalar(select(func.max(runs.c.id)).where(*later))
    return found


def _forget_withheld(connection: Connection, run: Run) -> None:
    """Without its visits an earlier withheld run can still be accepted, but removes nothing."""
    earlier = runs.c.scope == run.scope, runs.c.state == State.WITHHELD.value, runs.c.id < run.id
    has_visits = exists().where(visits.c.run == runs.c.id)
    for id in connection.scalars(select(runs.c.id).where(*earlier, has_visits)).all():
        update_run(connection, id, limited=True)
        delete_visits(connection, visits.c.run == id)


def _publish(connection: Connection, run: Run) -> Changes:
    count = header.update().values(publications=header.c.publications + 1)
    publication = connection.execute(count.returning(header.c.publications)).scalar_one()
    previous = last_good_run(connection, run.site, run.parameters)
    holds = Holds(connection, run, previous)
    keys, old_keys = keys_by_table(connection, run), keys_by_table(connection, previous)
    changes = {}
    for name, key in (old_keys | keys).items():
        table = find_table(connection, name)
        if name not in keys:  # finding nothing in a table is news too
            connection.execute(run_tables.insert().values(run=run.id, table_id=table.id, key=key))
        new_key = key if key != old_keys.get(name) else ()
        comparison = TableComparison(connection, table, run)
        changes[name] = comparison.publish(holds, new_key, merges=bool(run.script_hash))
    _forget_withheld(connection, run)
    delete_visits(connection, visits.c.run == (previous.id if previous else 0))
    published = {"publication": publication, "published": datetime.now(UTC)}
    report = run.report | {"changes": {name: asdict(each) for name, each in changes.items()}}
    update_run(connection, run.id, state=State.PUBLISHED.value, report=report, **published)
    return changes
