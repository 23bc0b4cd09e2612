"""Dropping old history. What is current is never dropped."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, bindparam, exists, select

from desdl_scrapy.store.database import Database
from desdl_scrapy.store.history.runs import State, check_site, list_runs
from desdl_scrapy.store.schema import header, runs, tables, visits
from desdl_scrapy.store.tables.catalogue import find_table, lock_table


@dataclass(frozen=True)
class Pruned:
    runs: int
    objects: int


def prune(
    database: Database, *, keep: int = 1, before: datetime | None = None, site: str | None = None
) -> Pruned:
    """Drops the runs that are older than both `before` and their scope's last `keep` published."""
    with database.transaction() as connection:
        connection.execute(header.select().with_for_update())  # no run is published meanwhile
        check_site(connection, site)
        old = _old_runs(connection, max(keep, 1), before, site)
        if not old:
            return Pruned(0, 0)
        connection.execute(
            runs.update().where(runs.c.id == bindparam("old")).values(pruned=True),
            [{"old": run_id} for run_id in old],
        )
        pruned = select(runs.c.id).where(runs.c.pruned)
        connection.execute(visits.delete().where(visits.c.run.in_(pruned)))
        names = connection.scalars(select(tables.c.name)).all()
        return Pruned(len(old), sum(_prune_table(connection, name) for name in sorted(names)))


def _old_runs(
    connection: Connection, keep: int, before: datetime | None, site: str | None
) -> list[int]:
    later_publications = Counter[str]()
    every = list_runs(connection, site)
    published = sorted(every, key=lambda run: run.publication or 0, reverse=True)
    old, newest = [], dict[str, int]()
    for run in published:
        if run.state is State.PUBLISHED:
            later_publications[run.scope] += 1
            is_old = later_publications[run.scope] > keep
            newest.setdefault(run.scope, run.id)
        else:
            is_replaced = run.state is State.WITHHELD and run.id < newest.get(run.scope, 0)
            is_old = is_replaced or run.state is State.ABANDONED
        if is_old and not run.pruned and (before is None or run.started < before):
            old.append(run.id)
    return old


def _prune_table(connection: Connection, name: str) -> int:
    lock_table(connection, name)
    table = find_table(connection, name)
    entries, top = table.entries, table.sql[table.root]
    pruned = select(runs.c.id).where(runs.c.pruned)
    never_published = entries.c.run.in_(pruned.where(runs.c.publication.is_(None)))
    connection.execute(entries.delete().where(entries.c.until.in_(pruned) | never_published))
    # Inner rows follow by their foreign keys.
    unlisted = ~exists().where(entries.c.oid == top.c.OID)
    return connection.execute(top.delete().where(unlisted)).rowcount
