"""Reading stored tables: as they are, as they were, and what changed."""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, func, select

from desdl_scrapy.errors import InputError, suggest
from desdl_scrapy.store.database import Database
from desdl_scrapy.store.history.changes import is_keyed_copy
from desdl_scrapy.store.history.runs import Run, check_site, get_run
from desdl_scrapy.store.history.writing import PROVENANCE
from desdl_scrapy.store.schema import is_current, run_tables, runs, tables
from desdl_scrapy.store.tables.assembly import Query, assemble
from desdl_scrapy.store.tables.catalogue import StoredTable, find_table
from desdl_scrapy.tables.repository import Repository
from desdl_scrapy.tables.scheme import Object, Table


@dataclass(frozen=True)
class ObjectVersion:
    """An object, and the time for which it was current. Its other versions share `identity`."""

    identity: str
    object: Object
    since: datetime
    until: datetime | None


def list_tables(database: Database) -> list[str]:
    with database.reading() as connection:
        return sorted(connection.scalars(select(tables.c.name)))


def only_table(database: Database, site: str | None = None) -> str:
    """The table that is meant when none is named."""
    names = list_tables(database)
    if site is not None:
        with database.reading() as connection:
            check_site(connection, site)
            spoken_for = select(tables.c.name).join_from(run_tables, tables).join(runs)
            names = list(connection.scalars(spoken_for.where(runs.c.site == site).distinct()))
    if len(names) != 1:
        raise InputError("name a table", at=database.shown_url, cure=suggest("", names))
    return names[0]


def read_scheme(database: Database, table: str) -> Table:
    with database.reading() as connection:
        return find_table(connection, table).root.scheme()


def as_repository(database: Database, table: str) -> Repository:
    """The table's current objects, for as long as the database is open."""
    scheme = read_scheme(database, table)
    return Repository(table, lambda: read_objects(database, table), lambda: scheme)


def relations(database: Database, table: str) -> list[str]:
    """The names of the table's relations, each parent before its children."""
    with database.reading() as connection:
        return [relation.name for relation in find_table(connection, table).root.walk()]


def current_view(database: Database, table: str) -> str:
    """The name of the view that has the table's current top-level rows."""
    with database.reading() as connection:
        return find_table(connection, table).view


def read_objects(
    database: Database,
    table: str,
    *,
    run: int | None = None,
    site: str | None = None,
    seen_since: datetime | None = None,
) -> Generator[Object, None, None]:
    """The current objects, or those that were current once `run` was published.

    For a run that is not published, they are the objects that it found.
    """
    with database.reading() as connection:
        stored = find_table(connection, table)
        listing = _state(connection, stored, run, site)
        if seen_since:
            fresh = select(runs.c.id).where(runs.c.started >= seen_since).correlate(None)
            listing = listing.where(stored.entries.c.run.in_(fresh))
        yield from objects_of(connection, stored, listing)


def sample_objects(
    connection: Connection, table: str, scope: str, size: int
) -> tuple[int, list[Object]]:
    """How many objects are current in a scope, and about `size` of them, alike from run to run."""
    stored = find_table(connection, table)
    entries = stored.entries
    current = is_current(entries, scope) & ~is_keyed_copy(entries)
    count = connection.execute(select(func.count()).where(current)).scalar_one()
    is_chosen = func.coalesce(entries.c.key, entries.c.oid) % (count // size + 1) == 0
    listing = entry_listing(connection, stored, None).where(current, is_chosen)
    return count, list(
        objects_of(connection, stored, listing.order_by(entries.c.id).limit(2 * size))
    )


def read_changes(
    database: Database, table: str, run: int | None = None, *, site: str | None = None
) -> Generator[Object, None, None]:
    """What the last published run did, or `run`: each object with its `_change`.

    A changed object has `_old`: the former value of each column that differs.
    """
    with database.reading() as connection:
        stored = find_table(connection, table)
        run = _last_run(connection, stored, site) if run is None else run
        if run is None:
            return
        if _readable_run(connection, run).publication is None:
            cure = f"see what it found with `desdl export {table} --run {run}`"
            raise InputError(f"run {run} is not published, so it changed nothing", cure=cure)
        entries = stored.entries
        listing = entry_listing(connection, stored, site).order_by(_first_found(stored))
        new, was_there = listing.where(entries.c.since == run), entries.c.replaces.is_not(None)
        for each in objects_of(connection, stored, new.where(~was_there)):
            yield {"_change": "added", **each}
        changed = new.where(was_there)
        with closing(assemble(connection, stored, changed, entries.c.replaces)) as olds:
            for each in objects_of(connection, stored, changed):
                yield {"_change": "changed", **each, "_old": differences(next(olds)[1], each)}
        removed = listing.where(entries.c.until == run, entries.c.replaced.is_(None))
        for each in objects_of(connection, stored, removed):
            yield {"_change": "removed", **each}


def read_history(
    database: Database, table: str, *, site: str | None = None
) -> Iterator[ObjectVersion]:
    """Each published version of each object that has a key, the oldest first."""
    with database.reading() as connection:
        stored = find_table(connection, table)
        entries = stored.entries
        starts = _starts(connection)
        times = {row.id: row.published for row in connection.execute(_published("published"))}
        listing = (
            entry_listing(connection, stored, site)
            .add_columns(runs.c.scope, entries.c.key, entries.c.until)
            .where(runs.c.publication.is_not(None), entries.c.key.is_not(None))
            .order_by(runs.c.publication, entries.c.id)
        )
        with closing(assemble(connection, stored, listing, entries.c.oid)) as rows:
            for (*origin, scope, key, until), each in rows:
                _add_origin(each, origin, starts)
                yield ObjectVersion(f"{scope}:{key:x}", each, times[each["_run"]], times.get(until))


def _published(*more: str) -> Query:
    query = select(runs.c.id, *(runs.c[name] for name in more))
    return query.where(runs.c.publication.is_not(None)).correlate(None)


def _speaking_for(table: StoredTable, site: str | None, column: ColumnElement[Any]) -> Select[Any]:
    query = select(column).join_from(runs, run_tables).where(run_tables.c.table_id == table.id)
    return query if site is None else query.where(runs.c.site == site)


def _last_run(connection: Connection, table: StoredTable, site: str | None) -> int | None:
    _check_site(connection, table, site)
    query = _speaking_for(table, site, runs.c.id).where(runs.c.publication.is_not(None))
    last: int | None = connection.scalar(query.order_by(runs.c.publication.desc()).limit(1))
    return last


def _check_site(connection: Connection, table: StoredTable, site: str | None) -> None:
    if site is not None:
        sites = connection.scalars(_speaking_for(table, None, runs.c.site).distinct()).all()
        if site not in sites:
            raise InputError(f"{table.name} has nothing from {site}", cure=suggest(site, sites))


def _readable_run(connection: Connection, run_id: int) -> Run:
    run = get_run(connection, run_id)
    if run.pruned:
        raise InputError(f"run {run.id} has been pruned", cure="`desdl runs` lists the others")
    return run


def entry_listing(connection: Connection, table: StoredTable, site: str | None) -> Query:
    """Every entry, with its origin, joined to the run that first found it."""
    _check_site(connection, table, site)
    entries = table.entries
    query = select(entries.c.page, runs.c.site, entries.c.since, entries.c.pattern, entries.c.run)
    query = query.join_from(entries, runs, runs.c.id == entries.c.since)
    return query if site is None else query.where(runs.c.site == site)


def _state(connection: Connection, table: StoredTable, run: int | None, site: str | None) -> Query:
    entries, listing = table.entries, entry_listing(connection, table, site)
    if run is None or run == _last_run(connection, table, site):
        # The sum hides the index on `until`, by which SQLite would read and then have to sort.
        stands = (entries.c.until + 0).is_(None) & runs.c.publication.is_not(None)
        return listing.where(stands).order_by(entries.c.id)
    publication = _readable_run(connection, run).publication
    if publication is None:
        return listing.where(entries.c.until.is_(None), entries.c.run == run).order_by(entries.c.id)
    later = runs.c.publication > publication
    if other := connection.scalar(
        _speaking_for(table, site, runs.c.id).where(later, runs.c.pruned)
    ):
        cause = f"{table.name} cannot be rebuilt as it was at run {run}, as run {other} is pruned"
        raise InputError(cause, cure="choose a later run, or one site with --site")
    lasted = entries.c.until.is_(None) | entries.c.until.in_(_published().where(later))
    return listing.where(runs.c.publication <= publication, lasted).order_by(_first_found(table))


def _first_found(table: StoredTable) -> ColumnElement[int]:
    return func.coalesce(table.entries.c.first_id, table.entries.c.id)


def objects_of(connection: Connection, table: StoredTable, listing: Query) -> Iterator[Object]:
    starts = _starts(connection)
    with closing(assemble(connection, table, listing, table.entries.c.oid)) as rows:
        for origin, each in rows:
            _add_origin(each, origin, starts)
            yield each


def _starts(connection: Connection) -> Callable[[int], str]:
    """When a run began. A page is taken to be as old as its run, so it never seems too fresh."""

    @cache
    def start(run: int) -> str:
        started = connection.execute(select(runs.c.started).where(runs.c.id == run)).scalar_one()
        return str(started.isoformat(timespec="seconds"))

    return start


def _add_origin(target: Object, origin: Any, starts: Callable[[int], str]) -> None:
    page, site, run, pattern, last_found = origin
    if page is not None:
        target["_page"] = page
    target["_site"] = site
    target["_run"] = run
    target["_seen"] = starts(last_found)
    if pattern is not None:
        target["_pattern"] = pattern


def differences(old: Object, new: Object) -> Object:
    names = (name for name in old | new if name not in PROVENANCE)
    return {name: old.get(name) for name in names if _differ(old.get(name), new.get(name))}


def _differ(one: object, other: object) -> bool:
    return one != other or type(one) is not type(other)  # True == 1
