"""Opening a database, and its transactions."""

import os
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
    create_engine,
    event,
    exc,
    make_url,
)

from desdl_scrapy.errors import DesdlError, InputError
from desdl_scrapy.store import migrations
from desdl_scrapy.store.errors import NothingStoredError, StoreError, postgresql_error, sqlite_error
from desdl_scrapy.store.locks import STALL_SECONDS
from desdl_scrapy.store.schema import FORMAT_VERSION
from desdl_scrapy.store.urls import URL_FORMS, database_url

LOCK_SECONDS = 30.0
CONNECT_SECONDS = 10
OLDEST_SQLITE = (3, 35)  # the first with RETURNING

_DRIVERS = {
    "sqlite": "sqlite",
    "sqlite+pysqlite": "sqlite",
    "postgres": "postgresql+psycopg",
    "postgresql": "postgresql+psycopg",
    "postgresql+psycopg": "postgresql+psycopg",
}


class Database:
    """A SQLite or PostgreSQL database, which many threads and processes may use at once."""

    def __init__(self, url: str, *, create: bool = True) -> None:
        address = _parse(database_url(url))
        self._is_up_to_date = False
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
        """Writes all or nothing. The first one brings an older database up to date."""
        self.upgrade()
        return self._writing()

    def reading(self) -> AbstractContextManager[Connection]:
        """Sees the database as it is at one moment, whatever is written meanwhile."""
        if self._is_sqlite:
            return self._begin("BEGIN")
        return self._begin("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")

    def upgrade(self) -> None:
        if not self._is_up_to_date:
            with self._writing() as connection:
                migrations.upgrade(connection, self.shown_url)
            self._is_up_to_date = True

    def _writing(self) -> AbstractContextManager[Connection]:
        if self._is_sqlite:
            return self._begin("BEGIN IMMEDIATE")
        return self._begin(
            f"SET LOCAL lock_timeout = {LOCK_SECONDS * 1000:.0f};"
            f"SET LOCAL idle_in_transaction_session_timeout = {STALL_SECONDS * 1000:.0f}"
        )

    def _open(self, create: bool) -> None:
        with self.reading() as connection:
            version = migrations.stored_version(connection, self.shown_url)
        self._is_up_to_date = version == FORMAT_VERSION
        if version is None and not create:
            raise _nothing_stored(self.shown_url)
        if create and self._is_sqlite:
            self._use_write_ahead_log()
        if create:
            self.upgrade()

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
        worded = sqlite_error(error) if self._is_sqlite else postgresql_error(error)
        worded.at = self.shown_url
        return worded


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
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        cause = f"this Python has SQLite {sqlite3.sqlite_version}, and 3.35 or later is needed"
        raise InputError(cause, cure="use a newer Python, or PostgreSQL")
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
