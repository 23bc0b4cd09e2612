"""Storing a repository. It is a run like any other, so a newer file gives changes."""

from collections.abc import Iterable, Sequence

from more_itertools import chunked
from sqlalchemy import Connection

from desdl_scrapy.errors import InputError, suggest
from desdl_scrapy.store.database import Database
from desdl_scrapy.store.history.changes import TableChanges
from desdl_scrapy.store.history.publishing import close_run, keys_by_table
from desdl_scrapy.store.history.runs import Run, get_run, last_good_run, start_run
from desdl_scrapy.store.history.writing import Harvest, Layout, Record
from desdl_scrapy.store.tables.catalogue import NAME_RULE, find_table, is_name
from desdl_scrapy.tables.repository import FILE_SITE
from desdl_scrapy.tables.scheme import Object, Table

_OBJECTS_AT_ONCE = 1000
# The index of digests is written at random places, which SQLite's 2 MB would keep rereading.
_SQLITE_CACHE_KB = 64_000


def store_objects(
    database: Database,
    objects: Iterable[Object],
    table: str,
    *,
    key: Sequence[str] = (),
    site: str = FILE_SITE,
    scheme: Table | None = None,
) -> tuple[Run, TableChanges]:
    """Replaces what the site last stored in the table: wholly or, on an error, not at all.

    With no `key`, the key is the one that was last given. No objects at all, where there were
    some, is more often a failed step upstream than news, so that run is withheld.
    """
    for what, name in {"table": table, "site": site}.items():
        if not is_name(name):
            raise InputError(f"{name!r} cannot name a {what}", cure=NAME_RULE)
    parameters = {"table": table}
    with database.transaction() as connection:
        if connection.dialect.name == "sqlite":
            connection.exec_driver_sql(f"PRAGMA cache_size = -{_SQLITE_CACHE_KB}")
        last = last_good_run(connection, site, parameters)
        last_keys = keys_by_table(connection, last)
        layout = Layout(table, tuple(key or last_keys.get(table, ())), scheme=scheme)
        run = start_run(connection, site, parameters, script_hash="")
        harvest, count = Harvest(run), 0
        harvest.declare(connection, layout)
        for records in chunked((Record(layout, each) for each in objects), _OBJECTS_AT_ONCE):
            harvest.write(connection, records)
            count += len(records)
        if count:
            _check_key(connection, table, key)
        is_emptied = not count and last and last.report["changes"][table]["records"]
        changes = close_run(connection, run, {}, withhold=bool(is_emptied))
        return get_run(connection, run.id), changes[table]


def _check_key(connection: Connection, table: str, key: Sequence[str]) -> None:
    known = [name for variant in find_table(connection, table).root.variants for name in variant]
    for name in key:
        if name not in known:
            raise InputError(f"the key {name} is not a top-level column", cure=suggest(name, known))
