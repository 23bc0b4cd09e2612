"""What processes that share a database agree on: locks, the time, and who is alive."""

import os
import socket
import time

from sqlalchemy import Connection, func, select

from desdl_scrapy.digests import short_hash

STALL_SECONDS = 60.0

_SCHEMA_LOCK = int.from_bytes(b"desdl")


class LockNeededError(Exception):
    """This work cannot go side by side with other workers'. Roll it back, and take the lock."""


def take_lock(connection: Connection, name: str, *, shared: bool = False) -> None:
    """Until the transaction ends. SQLite has one writer at a time, so it needs no more.

    These locks are granted in the order of asking. A row's are not, and those who share one
    could keep out for ever one who wants it alone.
    """
    if connection.dialect.name == "postgresql":
        function = "pg_advisory_xact_lock_shared" if shared else "pg_advisory_xact_lock"
        connection.exec_driver_sql(f"SELECT {function}({short_hash(name)})")


def lock_schema(connection: Connection) -> None:
    """Makes this the only transaction that creates tables. On SQLite it is so already."""
    if connection.dialect.name == "postgresql":
        connection.execute(select(func.pg_advisory_xact_lock(_SCHEMA_LOCK)))


def has_ended(host: str, process: int) -> bool:
    """False where that cannot be told: on another machine, or on Windows."""
    if host != socket.gethostname() or os.name != "posix":
        return False
    try:
        os.kill(process, 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False


def clock(connection: Connection, *, stall_seconds: float | None = None) -> float:
    """The database's time, since the clocks of a cluster's nodes may differ.

    With `stall_seconds`, PostgreSQL also ends this transaction if it stays idle for so long. A
    worker that stalls under the run's lock then holds the others up no longer than its leases do.
    """
    if connection.dialect.name == "sqlite":
        return time.time()
    query = "SELECT extract(epoch FROM clock_timestamp())"
    if stall_seconds:
        milliseconds = min(stall_seconds, STALL_SECONDS) * 1000
        query += f", set_config('idle_in_transaction_session_timeout', '{milliseconds:.0f}', true)"
    return float(connection.exec_driver_sql(query).scalar_one())
