"""Opening a database, its transactions, and the wording of what goes wrong with it."""

import os
import re
import sqlite3
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, Self

from sqlalchemy import (
    URL,
    Connection,
    Engine,
    Table,
    create_engine,
    event,
    exc,
    func,
    inspect,
    make_url,
    select,
)

from desdl_scrapy.errors import DesdlError, InputError
from desdl_scrapy.store.schema import CORE_TABLES, FORMAT_VERSION, header, metadata
from desdl_scrapy.store.urls import URL_FORMS, database_url

__all__ = [
    "Database",
    "NothingStoredError",
    "StoreError",
    "database_url",
    "lock_schema",
    "metadata",
]

LOCK_SECONDS = 30.0
STALL_SECONDS = 60.0
CONNECT_SECONDS = 10

_DRIVERS = {
    "sqlite": "sqlite",
    "sqlite+pysqlite": "sqlite",
    "postgres": "postgresql+psycopg",
    "postgresql": "postgresql+psycopg",
    "postgresql+psycopg": "postgresql+psycopg",
}
_SCHEMA_LOCK = int.from_bytes(b"desdl")


class StoreError(DesdlError):
    """The database did not do what was asked. A transient error is worth another try."""

    def __init__(
        self, cause: str, *, at: object = None, cure: str = "", transient: bool = False
    ) -> None:
        super().__init__(cause, at=at, cure=cure)
        self.transient = transient


class NothingStoredError(InputError):
    """The database is not there, or holds nothing of ours."""


class Database:
    """A SQLite or PostgreSQL database, which many threads and processes may use at once."""

    def __init__(self, url: str, *, create: bool = True) -> None:
        address = _parse(database_url(url))
        self.shown_url = _without_password(address)
        self._is_sqlite = address.drivername == "sqlite"
        self._engine = _sqlite(address, create) if self._is_sqlite else _postgresql(address)
        try:
            self._open(create)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    def close(self) -> None:
        self._engine.dispose()

    def transaction(self) -> AbstractContextManager[Connection]:
        """Writes all or nothing."""
        if self._is_sqlite:
            return self._begin("BEGIN IMMEDIATE")
        return self._begin(
            f"SET LOCAL lock_timeout = {LOCK_SECONDS * 1000:.0f};"
            f"SET LOCAL idle_in_transaction_session_timeout = {STALL_SECONDS * 1000:.0f}"
        )

    def reading(self) -> AbstractContextManager[Connection]:
        """Sees the database as it is at one moment, whatever is written meanwhile."""
        if self._is_sqlite:
            return self._begin("BEGIN")
        return self._begin("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")

    def ensure(self, *tables: Table) -> None:
        """Creates those of the tables that are missing."""
        with self.reading() as connection:
            if {table.name for table in tables} <= set(inspect(connection).get_table_names()):
                return
        with self.transaction() as connection:
            lock_schema(connection)
            metadata.create_all(connection, tables)
            if header in tables and connection.scalar(select(header.c.version)) is None:
                connection.execute(header.insert().values(version=FORMAT_VERSION, publications=0))

    def _open(self, create: bool) -> None:
        with self.reading() as connection:
            is_ours = inspect(connection).has_table(header.name)
            version = connection.scalar(select(header.c.version)) if is_ours else None
        if version is not None and version > FORMAT_VERSION:
            cause = f"has format version {version}, and this release reads up to {FORMAT_VERSION}"
            raise InputError(cause, at=self.shown_url, cure="upgrade desdl-scrapy")
        if create:
            if self._is_sqlite:
                self._use_write_ahead_log()
            self.ensure(*CORE_TABLES)
        elif not is_ours:
            raise _nothing_stored(self.shown_url)

    def _use_write_ahead_log(self) -> None:
        """Lets readers and a writer work at once. SQLite does not wait for this change's lock."""
        deadline = time.monotonic() + LOCK_SECONDS
        while True:
            try:
                with self._begin("PRAGMA journal_mode = WAL"):
                    return
            except StoreError as error:
                if not error.transient or time.monotonic() > deadline:
                    raise
                time.sleep(0.05)

    @contextmanager
    def _begin(self, opening: str) -> Iterator[Connection]:
        try:
            with self._engine.begin() as connection:
                connection.exec_driver_sql(opening)
                yield connection
        except exc.DBAPIError as error:
            raise self._worded(error.orig or error) from error
        except self._engine.dialect.loaded_dbapi.Error as error:  # bulk loads bypass SQLAlchemy
            raise self._worded(error) from error

    def _worded(self, error: BaseException) -> DesdlError:
        worded = _sqlite_error(error) if self._is_sqlite else _postgresql_error(error)
        worded.at = self.shown_url
        return worded


def lock_schema(connection: Connection) -> None:
    """Makes this the only transaction that creates tables. On SQLite it is so already."""
    if connection.dialect.name == "postgresql":
        connection.execute(select(func.pg_advisory_xact_lock(_SCHEMA_LOCK)))


def _parse(text: str) -> URL:
    # These messages do not quote the text: it may hold a password.
    try:
        url = make_url(text)
    except (exc.ArgumentError, ValueError):
        raise InputError("the database's URL cannot be read", cure=URL_FORMS) from None
    driver = _DRIVERS.get(url.drivername.lower())
    if driver is None:
        raise InputError(f"{url.drivername} databases are not supported", cure=URL_FORMS)
    if driver == "sqlite" and (url.host or url.database in (None, "", ":memory:")):
        cure = "write sqlite:///FILE, with three slashes"
        raise InputError("the database's URL names no file", cure=cure)
    if "@" in (url.host or ""):
        raise InputError("the database's URL has two @ signs", cure="write a password's @ as %40")
    return url.set(drivername=driver)


def _without_password(url: URL) -> str:
    if url.drivername == "sqlite":
        return f"sqlite:///{url.database}"
    query = {name: value for name, value in url.query.items() if "password" not in name}
    return str(
        URL.create("postgresql", url.username, None, url.host, url.port, url.database, query)
    )


def _nothing_stored(place: str) -> InputError:
    cure = "name another database with --db, or run a site first"
    return NothingStoredError("no harvest is stored here", at=place, cure=cure)


def _sqlite(url: URL, create: bool) -> Engine:
    path = Path(os.path.expanduser(url.database or "")).absolute()  # noqa: PTH111 (never raises)
    if not create and not path.exists():
        raise _nothing_stored(_without_password(url))
    if path.is_dir() or not path.parent.is_dir():
        cause = "is a folder" if path.is_dir() else "is in a folder that does not exist"
        raise InputError(cause, at=_without_password(url), cure="check the path")
    engine = create_engine(
        URL.create("sqlite", database=str(path)),
        # The driver's own transactions would leave out reads and changes of schema.
        connect_args={"timeout": LOCK_SECONDS, "isolation_level": None},
        max_overflow=-1,
    )

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, record: Any) -> None:
        connection.executescript(
            "PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL;"
            "PRAGMA journal_size_limit = 67108864"
        )

    return engine


def _postgresql(url: URL) -> Engine:
    defaults = {
        "connect_timeout": CONNECT_SECONDS,
        "keepalives_idle": 30,
        "client_encoding": "utf8",
    }
    options = {name: value for name, value in defaults.items() if name not in url.query}
    try:
        return create_engine(
            url,
            # A plan prepared while a table was small would be kept when it is large.
            connect_args={**options, "prepare_threshold": None},
            pool_pre_ping=True,
            max_overflow=-1,
        )
    except ImportError as error:
        cure = "run: pip install 'desdl-scrapy[postgresql]'"
        raise InputError("PostgreSQL's driver is not installed", cure=cure) from error


def _sqlite_error(error: BaseException) -> DesdlError:
    match getattr(error, "sqlite_errorcode", 0) & 0xFF:
        case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
            return _locked()
        case sqlite3.SQLITE_FULL:
            return _disk_full()
        case sqlite3.SQLITE_IOERR:
            return StoreError("the disk failed, or is full", cure="check its free space")
        case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_PERM:
            cure = "check the permissions of the file and of its folder"
            return StoreError("the file cannot be opened for writing", cure=cure)
        case sqlite3.SQLITE_NOTADB:
            return InputError("is not a SQLite database", cure="check the path")
        case sqlite3.SQLITE_CORRUPT:
            return StoreError("the file is damaged", cure="restore it from a backup")
    return StoreError(f"the database refused the work ({error})")


def _postgresql_error(error: BaseException) -> StoreError:
    state = getattr(error, "sqlstate", None) or ""
    detail = " ".join(str(error).partition("\n")[0].split())
    if state == "53100":
        return _disk_full()
    if state in ("55P03", "40P01", "40001"):
        return _locked()
    # The driver gives no state when it cannot connect, or the server has simply gone.
    is_silent = not state and type(error).__name__ in ("OperationalError", "ConnectionTimeout")
    if is_silent and re.search("authentication failed|no password|does not exist|pg_hba", detail):
        return StoreError(f"the server refused the connection ({detail})", cure="check the URL")
    if is_silent or state.startswith(("08", "57P")) or state in ("25P03", "53300"):
        cure = "check that the server is running, and try again"
        return StoreError(f"no connection to the server ({detail})", cure=cure, transient=True)
    return StoreError(f"the database refused the work ({detail})")


def _locked() -> StoreError:
    cure = "try again when it has finished"
    return StoreError("the database is locked by another program", cure=cure, transient=True)


def _disk_full() -> StoreError:
    return StoreError("the disk is full", cure="free some space, and try again")
