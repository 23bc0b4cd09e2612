"""Format 2 remembers each page, says why an object was removed, and gives invocations a priority.

A migration describes its own tables, since `schema.py` will go on changing.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from itertools import groupby
from operator import itemgetter
from typing import Any

import sqlalchemy as sql
from alembic.operations import Operations
from more_itertools import chunked
from sqlalchemy import BigInteger, Column, Connection, Integer, Text

from desdl_scrapy.digests import short_hash
from desdl_scrapy.store.bulk import insert_rows, stream_rows

_OUTCOMES = {"failed": ("failed", 2), "gone": ("gone", 0)}  # with the hold of each
_ROWS_AT_ONCE = 1000


def upgrade(operations: Operations, connection: Connection) -> None:
    has_queue = sql.inspect(connection).has_table("desdl_invocations")
    if has_queue:
        _upgrade_queue(operations)
    entries = _upgrade_stored_tables(operations, connection)
    pages = _create_pages(operations)
    for run in connection.scalars(sql.text("SELECT DISTINCT run FROM desdl_visits")).all():
        rows = _pages_of(connection, run, entries, _waiting_links(connection, run, has_queue))
        for some in chunked(rows, _ROWS_AT_ONCE):
            insert_rows(connection, pages, some)
    operations.drop_table("desdl_visits")
    if has_queue:
        operations.drop_column("desdl_invocations", "parent")


def _upgrade_queue(operations: Operations) -> None:
    priority = Column("priority", Integer, nullable=False, server_default="0")
    operations.add_column("desdl_invocations", priority)
    operations.drop_index("desdl_invocations_in_order")
    order = ["run", "state", sql.text("priority DESC"), sql.text("depth DESC"), "id"]
    operations.create_index("desdl_invocations_in_order", "desdl_invocations", order)  # type: ignore[arg-type]
    operations.drop_index(name := "desdl_invocations_by_fingerprint")
    is_set = sql.text("fingerprint IS NOT NULL")
    operations.create_index(
        name, "desdl_invocations", ["fingerprint", "run"], unique=True, sqlite_where=is_set
    )
    host = Column("host", Text, nullable=False, server_default="")
    operations.add_column("desdl_invocations", host)
    is_waiting = sql.text("state = 0")
    operations.create_index(
        "desdl_invocations_by_host",
        "desdl_invocations",
        ["run", "host", *order[2:]],  # type: ignore[list-item]
        sqlite_where=is_waiting,
        postgresql_where=is_waiting,
    )
    operations.add_column("desdl_failures", Column("invocation", BigInteger))
    run = sql.ForeignKey("desdl_runs.id", ondelete="CASCADE")
    operations.create_table(
        "desdl_tallies",
        Column("run", Integer, run, primary_key=True),
        Column("worker", Integer, primary_key=True),
        Column("tally", sql.JSON, nullable=False),
    )


def _upgrade_stored_tables(operations: Operations, connection: Connection) -> list[str]:
    """Returns the names of their tables of entries."""
    tables = sql.table("desdl_tables", sql.column("id"), sql.column("mapping", sql.JSON))
    names = []
    for id, mapping in connection.execute(sql.select(tables)).all():
        names.append(name := f"desdl_entries_{id}")
        for column, kind in {"context": BigInteger, "label": BigInteger, "evidence": Text}.items():
            operations.add_column(name, Column(column, kind))
        mapping["seen_after"] = len(mapping["root"]["fields"])
        connection.execute(tables.update().where(tables.c.id == id).values(mapping=mapping))
    return names


def _create_pages(operations: Operations) -> sql.Table:
    return operations.create_table(
        "desdl_pages",
        Column("run", Integer, nullable=False),
        Column("address", BigInteger, nullable=False),
        Column("listing", BigInteger, nullable=False),
        Column("outcome", Text, nullable=False),
        Column("hold", Integer, nullable=False),
        Column("gives", Integer, nullable=False),
        Column("facts", Text, nullable=False),
        Column("read_in", Integer, nullable=False),
        Column("since", Integer, nullable=False),
        Column("position", Integer, nullable=False),
        Column("may_retry", Integer, nullable=False),
        Column("service", Text),
        Column("context", BigInteger),
        Column("follows", BigInteger),
        Column("cause", Text),
        Column("invocation", BigInteger),
        Column("doubts", Text),
        Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
        sql.Index("desdl_pages_by_address", "address", "run"),
        sql.Index("desdl_pages_by_listing", "run", "listing", "position"),
    )


def _waiting_links(connection: Connection, run: int, has_queue: bool) -> dict[int, list[int]]:
    """The links of an unfinished run that have not been followed yet."""
    links = defaultdict(list)
    query = sql.text("SELECT parent, address FROM desdl_invocations WHERE run = :run")
    for parent, address in connection.execute(query, {"run": run}) if has_queue else ():
        if parent is not None:
            links[short_hash(parent)].append(short_hash(address))
    return links


def _pages_of(
    connection: Connection, run: int, entries: list[str], waiting: dict[int, list[int]]
) -> Iterator[tuple[Any, ...]]:
    """Format 1 knew of a page how it had answered, its links, and the objects stored from it."""
    of_scope = (
        f"SELECT id FROM desdl_runs WHERE scope = (SELECT scope FROM desdl_runs WHERE id = {run})"
    )
    standing = (
        f"until IS NULL AND (run = {run} OR run IN ({of_scope} AND id < {run} AND publication > 0))"
    )
    parts = [
        f"SELECT address, outcome AS kind, 0 AS item FROM desdl_visits WHERE run = {run}",
        f"SELECT parent, 'link', address FROM desdl_visits WHERE run = {run} AND parent <> 0",
        *(f"SELECT address, 'record', \"key\" FROM {name} WHERE {standing}" for name in entries),
    ]
    query = sql.select(sql.text(f"* FROM ({' UNION ALL '.join(parts)}) AS known ORDER BY address"))
    with closing(stream_rows(connection, query)) as rows:
        for address, group in groupby(rows, key=itemgetter(0)):
            items = defaultdict(list)
            for _, kind, item in group:
                items[kind].append(item or 0)
            records, links = items["record"], items["link"] + waiting.get(address, [])
            facts = {
                "records": records,
                "links": links,
                "values": records[:1],
                "has_key": any(records),
            }
            for outcome, hold in (_OUTCOMES[each] for each in _OUTCOMES if each in items):
                yield run, address, address, outcome, hold, 0, "{}", run, run, 0, 0
            if items.keys() & {"read", "remembered"} or ("failed" in items and (records or links)):
                gives = len(records) + len(links)
                read_in = run if "read" in items else run - 1
                yield run, address, address, "good", 0, gives, json.dumps(facts), read_in, run, 0, 0
