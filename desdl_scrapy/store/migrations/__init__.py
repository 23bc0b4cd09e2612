"""Brings a database up to date. The module `formatN` turns format N - 1 into format N."""

from importlib import import_module

from sqlalchemy import Connection, inspect, select

from desdl_scrapy.errors import InputError
from desdl_scrapy.store.errors import StoreError
from desdl_scrapy.store.locks import clock, has_ended, lock_schema
from desdl_scrapy.store.schema import FORMAT_VERSION, header, metadata, tables, workers
from desdl_scrapy.store.tables.catalogue import find_table


def stored_version(connection: Connection, place: str) -> int | None:
    """None for a database that holds nothing of ours. A newer one is refused."""
    if not inspect(connection).has_table(header.name):
        return None
    version: int | None = connection.scalar(select(header.c.version))
    if version is not None and version > FORMAT_VERSION:
        cause = f"has format version {version}, and this release reads up to {FORMAT_VERSION}"
        raise InputError(cause, at=place, cure="upgrade desdl-scrapy")
    return version


def upgrade(connection: Connection, place: str) -> None:
    """In the caller's one transaction, so a kill in the middle leaves the database as it was."""
    lock_schema(connection)  # of several workers that start at once, the others find it done
    version = stored_version(connection, place)
    if version is None:
        metadata.create_all(connection)
        connection.execute(header.insert().values(version=FORMAT_VERSION, publications=0))
    elif version < FORMAT_VERSION:
        _refuse_while_in_use(connection, place)
        _migrate(connection, version)


def _migrate(connection: Connection, version: int) -> None:
    from alembic.migration import MigrationContext
    from alembic.operations import Operations

    operations = Operations(MigrationContext.configure(connection))
    for number in range(version + 1, FORMAT_VERSION + 1):
        import_module(f"{__name__}.format{number}").upgrade(operations, connection)
    metadata.create_all(connection)  # format 1 made some tables only when they were first needed
    for name in connection.scalars(select(tables.c.name)).all():
        find_table(connection, name).create_view(connection)
    connection.execute(header.update().values(version=FORMAT_VERSION))


def _refuse_while_in_use(connection: Connection, place: str) -> None:
    """Any worker that is alive is of an older release, or it would have upgraded the database."""
    if not inspect(connection).has_table(workers.name):
        return
    now, listed = clock(connection), workers.c["run", "node", "process", "heartbeat", "patience"]
    for run, node, process, heartbeat, patience in connection.execute(select(*listed)).all():
        if now - heartbeat <= patience and not has_ended(node, process):
            cause = f"it needs an upgrade, but a worker of an older release is busy with run {run}"
            cure = f"let it finish, or stop process {process} on {node}, and try again"
            raise StoreError(cause, at=place, cure=cure)
