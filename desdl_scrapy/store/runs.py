"""Runs: each harvest of a site, from its start until it is published or given up."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, fields
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import Connection, Executable

from desdl_scrapy.errors import InputError
from desdl_scrapy.store.schema import runs, visits

__all__ = [
    "Run",
    "State",
    "abandon_run",
    "get_run",
    "last_good_run",
    "list_runs",
    "runs",
    "start_run",
    "update_run",
]


class State(StrEnum):
    RUNNING = "running"  # or interrupted: the database cannot tell
    PUBLISHED = "published"
    WITHHELD = "withheld"
    ABANDONED = "abandoned"


@dataclass(frozen=True)
class Run:
    id: int
    site: str
    parameters: dict[str, str]
    script_hash: str
    state: State
    started: datetime
    ended: datetime | None
    report: dict[str, Any]
    limited: bool  # cut short on purpose, so it removes nothing
    accepted: bool  # withheld at first, and published by a person
    pruned: bool  # its state and its changes can no longer be read
    publication: int | None  # its place among the published runs

    @property
    def scope(self) -> str:
        return _scope(self.site, self.parameters)


def start_run(
    connection: Connection, site: str, parameters: Mapping[str, str], script_hash: str
) -> Run:
    start = runs.insert().values(
        site=site,
        parameters=dict(parameters),
        scope=_scope(site, parameters),
        script_hash=script_hash,
        state=State.RUNNING.value,
        started=datetime.now(UTC),
        report={},
    )
    return _read(connection, start.returning(runs))[0]


def get_run(connection: Connection, id: int, *, lock: bool = False) -> Run:
    query = runs.select().where(runs.c.id == id)
    # The weaker lock lets other transactions add rows that refer to the run.
    query = query.with_for_update(key_share=True) if lock else query
    if not (0 < id < 2**31 and (found := _read(connection, query))):
        raise InputError(f"there is no run {id}", cure="`desdl runs` lists them")
    return found[0]


def list_runs(
    connection: Connection, site: str | None = None, limit: int | None = None
) -> list[Run]:
    """The newest first."""
    query = runs.select().order_by(runs.c.id.desc()).limit(limit)
    return _read(connection, query if site is None else query.where(runs.c.site == site))


def last_good_run(
    connection: Connection, site: str, parameters: Mapping[str, str] | None = None
) -> Run | None:
    """The site's last published run: with these parameters or, given None, with any."""
    query = runs.select().where(runs.c.site == site, runs.c.publication.is_not(None))
    if parameters is not None:
        query = query.where(runs.c.scope == _scope(site, parameters))
    return next(iter(_read(connection, query.order_by(runs.c.publication.desc()).limit(1))), None)


def abandon_run(connection: Connection, id: int) -> None:
    """Gives up an unfinished run. What it found stays readable until it is pruned."""
    if get_run(connection, id, lock=True).state is State.RUNNING:
        update_run(connection, id, state=State.ABANDONED.value, ended=datetime.now(UTC))
        connection.execute(visits.delete().where(visits.c.run == id))


def update_run(connection: Connection, id: int, **columns: object) -> None:
    connection.execute(runs.update().where(runs.c.id == id).values(columns))


def _scope(site: str, parameters: Mapping[str, str]) -> str:
    text = json.dumps([site, dict(parameters)], sort_keys=True)
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()


def _read(connection: Connection, query: Executable) -> list[Run]:
    return [
        Run(**{each.name: row[each.name] for each in fields(Run)} | {"state": State(row["state"])})
        for row in connection.execute(query).mappings()
    ]
