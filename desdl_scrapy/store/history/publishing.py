"""Closing a run: all of its objects become current together, or none do."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from datetime import UTC, datetime
from enum import Enum, auto
from typing import Any

from sqlalchemy import Connection, select

from desdl_scrapy.errors import InputError
from desdl_scrapy.store.database import StoreError
from desdl_scrapy.store.history.changes import Comparison, TableChanges
from desdl_scrapy.store.history.reach import unreached_addresses
from desdl_scrapy.store.history.runs import (
    Run,
    State,
    get_run,
    last_good_run,
    start_run,
    update_run,
)
from desdl_scrapy.store.schema import header, run_tables, tables
from desdl_scrapy.store.tables.catalogue import find_table

__all__ = ["Changes", "TableChanges", "Verdict", "accept_run", "close_run", "retire_harvest"]

Changes = dict[str, TableChanges]


class Verdict(Enum):
    ENDED = auto()
    LIMITED = auto()
    WITHHELD = auto()


def close_run(
    connection: Connection,
    run: Run,
    verdict: Verdict,
    report: Mapping[str, Any],
    *,
    limited: bool = False,
) -> Changes:
    """`limited` marks a withheld run that was also cut short: accepting it removes nothing."""
    run = get_run(connection, run.id, lock=True)
    if run.state is not State.RUNNING:
        raise StoreError(f"run {run.id} cannot be closed: it is {run.state} already")
    run = replace(run, report=dict(report), limited=limited or verdict is Verdict.LIMITED)
    update_run(connection, run.id, ended=datetime.now(UTC), report=run.report, limited=run.limited)
    if verdict is not Verdict.WITHHELD:
        return _publish(connection, run, _next_publication(connection))
    update_run(connection, run.id, state=State.WITHHELD.value)
    return {
        name: Comparison(connection, find_table(connection, name), run).count()
        for name in keys_by_table(connection, run)
    }


def accept_run(connection: Connection, run_id: int) -> Changes:
    """Publishes a run that failed its health check."""
    run = get_run(connection, run_id, lock=True)
    if run.state is not State.WITHHELD:
        cure = "only a withheld run can be accepted"
        raise InputError(f"run {run.id} is {run.state}", cure=cure)
    publication = _next_publication(connection)
    latest = last_good_run(connection, run.site, run.parameters)
    if run.pruned or (latest and latest.id > run.id):
        cause = f"run {run.id} is out of date: a later run of {run.site} has replaced it"
        raise InputError(cause, cure="run the site again")
    update_run(connection, run.id, accepted=True)
    return _publish(connection, run, publication)


def retire_harvest(connection: Connection, run_id: int) -> Changes:
    """Publishes a run that finds nothing, with the site and the parameters of another."""
    run = get_run(connection, run_id)
    if last_good_run(connection, run.site, run.parameters) is None:
        raise InputError(f"nothing of run {run.id}'s site and parameters has been published")
    last = start_run(connection, run.site, run.parameters, script_hash="")
    update_run(connection, last.id, accepted=True)  # or the health check would expect the rest
    return close_run(connection, last, Verdict.ENDED, {})


def keys_by_table(connection: Connection, run: Run | None) -> dict[str, list[str]]:
    """The tables that a run speaks for, each with its key."""
    if run is None:
        return {}
    query = select(tables.c.name, run_tables.c.key).join_from(run_tables, tables)
    rows = connection.execute(query.where(run_tables.c.run == run.id).order_by(tables.c.id))
    return {row.name: row.key for row in rows}


def _next_publication(connection: Connection) -> int:
    count = header.update().values(publications=header.c.publications + 1)
    number: int = connection.execute(count.returning(header.c.publications)).scalar_one()
    return number


def _publish(connection: Connection, run: Run, publication: int) -> Changes:
    previous = last_good_run(connection, run.site, run.parameters)
    unreached = unreached_addresses(connection, run, previous)
    keys, old_keys = keys_by_table(connection, run), keys_by_table(connection, previous)
    changes = {}
    for name, key in (old_keys | keys).items():
        table = find_table(connection, name)
        if name not in keys:  # finding nothing in a table is news too
            connection.execute(run_tables.insert().values(run=run.id, table_id=table.id, key=key))
        new_key = key if key != old_keys.get(name) else ()
        changes[name] = Comparison(connection, table, run).publish(unreached, new_key)
    published = {"publication": publication, "published": datetime.now(UTC)}
    report = run.report | {"changes": {name: asdict(each) for name, each in changes.items()}}
    update_run(connection, run.id, state=State.PUBLISHED.value, report=report, **published)
    return changes
