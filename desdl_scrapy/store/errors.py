"""What goes wrong with a database, in plain words."""

import re
import sqlite3

from desdl_scrapy.errors import DesdlError, InputError


class StoreError(DesdlError):
    """The database did not do what was asked. A transient error is worth another try."""

    def __init__(
        self, cause: str, *, at: object = None, cure: str = "", transient: bool = False
    ) -> None:
        super().__init__(cause, at=at, cure=cure)
        self.transient = transient


class NothingStoredError(InputError):
    """The database is not there, or holds nothing of ours."""


def sqlite_error(error: BaseException) -> DesdlError:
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


def postgresql_error(error: BaseException) -> StoreError:
    state = getattr(error, "sqlstate", None) or ""
    detail = " ".join(str(error).partition("\n")[0].split())
    if state == "53100":
        return _disk_full()
    if state == "54011" or (state == "54000" and "row is too big" in detail):
        cause = f"a row is too wide for PostgreSQL ({detail})"
        return StoreError(
            cause, cure="put some of its columns in an inner table, or leave them out"
        )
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
