"""One object's story: each change, the run and the page that made it, and the evidence."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, Table, inspect, null, select

from desdl_scrapy.errors import InputError
from desdl_scrapy.store.database import Database
from desdl_scrapy.store.history.reading import differences, entry_listing, objects_of
from desdl_scrapy.store.history.runs import Run, get_run, last_good_run
from desdl_scrapy.store.history.visits import read_visits
from desdl_scrapy.store.history.writing import key_hash
from desdl_scrapy.store.schema import run_tables, runs, visits
from desdl_scrapy.store.tables.catalogue import StoredTable, find_table
from desdl_scrapy.store.tables.cells import cleaned
from desdl_scrapy.tables.scheme import Object


def read_story(
    database: Database, table: str, key: Sequence[str], site: str | None = None
) -> list[Object]:
    """The events of the objects with a key, the oldest first. `key` has its values as text."""
    with database.reading() as connection:
        stored = find_table(connection, table)
        entries, remembers = stored.entries, inspect(connection).has_table(visits.name)
        listing = entry_listing(connection, stored, site).order_by(runs.c.publication, entries.c.id)
        has_key = entries.c.key.in_(_key_hashes(connection, stored, key))
        listing = listing.where(runs.c.publication.is_not(None))
        listing = _with_earlier_versions(connection, listing, entries, has_key)
        evidence = entries.c.evidence if remembers else null().label("evidence")
        facts = entries.c["oid", "since", "run", "until", "replaces", "replaced", "address"]
        rows = connection.execute(listing.with_only_columns(*facts, evidence)).all()
        if not rows:
            cure = "give its KEY as `desdl export` shows it"
            raise InputError(f"{table} has never had {' '.join(key)}, or it is pruned", cure=cure)
        objects = list(objects_of(connection, stored, listing))
        versions = {row.oid: each for row, each in zip(rows, objects, strict=True)}
        events = [
            event
            for row, each in zip(rows, objects, strict=True)
            for event in _events(connection, row, each, versions.get(row.replaces), remembers)
        ]
    return sorted(events, key=lambda event: event["_run"])


def _with_earlier_versions(
    connection: Connection, listing: Select[Any], entries: Table, has_key: ColumnElement[bool]
) -> Select[Any]:
    """An object's earlier versions may have been stored under another KEY."""
    earlier: set[int] = set()
    while True:
        wanted = listing.where(has_key | entries.c.oid.in_(earlier))
        rows = connection.execute(wanted.with_only_columns(*entries.c["oid", "replaces"])).all()
        replaced = {row.replaces for row in rows if row.replaces}
        if not (missing := replaced - earlier - {row.oid for row in rows}):
            return wanted
        earlier |= missing


def _key_hashes(
    connection: Connection, table: StoredTable, values: Sequence[str]
) -> list[int | None]:
    claimed = connection.scalars(select(run_tables.c.key).where(run_tables.c.table_id == table.id))
    keys = {tuple(each) for each in claimed if each}
    if not keys:
        raise InputError(f"{table.name} has no KEY", cure='give its script one, such as KEY="Sku"')
    if not (fitting := [key for key in keys if len(key) == len(values)]):
        raise InputError(
            f"the KEY of {table.name} is {' '.join(min(keys))}", cure="give a value for each column"
        )
    return [
        key_hash(key, cleaned(dict(zip(key, typed, strict=True))))
        for key in fitting
        for typed in product(*map(_readings, values))
    ]


def _readings(text: str) -> list[object]:
    readings: list[object] = [text]
    for number in (int, float):
        with suppress(ValueError):
            readings.append(number(text))
    return readings


def _events(
    connection: Connection, entry: Any, each: Object, old: Object | None, remembers: bool
) -> Iterator[Object]:
    def event(change: str, run: Run, **more: object) -> Object:
        told = {"_change": change, **each, "_run": run.id, **more}
        return told | {"_time": (run.ended or run.started).isoformat(timespec="seconds")}

    first = get_run(connection, entry.since)
    if entry.replaces is None:
        yield event("added", first)
    else:
        yield event("changed", first, **({"_old": differences(old, each)} if old else {}))
    if entry.until is not None and not entry.replaced:
        yield event(
            "removed",
            get_run(connection, entry.until),
            _evidence=entry.evidence or "none was stored",
        )
    last = last_good_run(connection, first.site, first.parameters)
    if entry.until is None and last and last.id != entry.run:
        yield event(
            "kept",
            last,
            _evidence=_why_kept(connection, last, entry.address)
            if remembers
            else "none was stored",
        )


def _why_kept(connection: Connection, run: Run, address: int) -> str:
    own = visits.c.run == run.id
    listings = select(visits.c.listing).where(own, visits.c.address == address).correlate(None)
    troubled = visits.c.listing.in_(listings), visits.c.hold > 0, visits.c.cause.is_not(None)
    order = [visits.c.address != address, visits.c.hold.desc(), visits.c.id]
    for visit in read_visits(
        connection, own, *troubled, visits.c.read_in == run.id, order=order, limit=1
    ):
        return (
            f"{'its page' if visit.address == address else 'a page of its listing'}: {visit.cause}"
        )
    return (
        "the run was cut short"
        if run.limited
        else "a DESDLet, a pipeline or another listing keeps it"
    )
