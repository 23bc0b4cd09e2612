"""Runs: each harvest of a site, from its start until it is published or given up."""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from typing import Any

from sqlalchemy import Connection, Executable, select

from desdl_scrapy.errors import InputError, suggest
from desdl_scrapy.store.counts import Counts
from desdl_scrapy.store.schema import runs, visits
from desdl_scrapy.tables.scheme import Object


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
    def counts(self) -> Counts:
        """Of a run that has closed."""
        return Counts.from_json(self.report.get("tally", {}))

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


def published_runs(connection: Connection, run: Run, limit: int | None = None) -> list[Run]:
    """The other published runs with this one's site and parameters, the last one first."""
    query = runs.select().where(runs.c.scope == run.scope, runs.c.publication.is_not(None))
    query = query.where(runs.c.id != run.id).order_by(runs.c.publication.desc())
    return _read(connection, query.limit(limit))


def cutoff_run(connection: Connection, run: Run, count: int, hours: float) -> int:
    """The latest run such that what has lasted since it has lasted `count` runs and `hours`."""
    whole = (runs.c.scope == run.scope) & runs.c.publication.is_not(None) & ~runs.c.limited
    query = select(runs.c.id).where(whole | (runs.c.id == run.id), runs.c.id <= run.id)
    query = query.order_by(runs.c.id.desc()).limit(1)
    by_count = connection.scalar(query.offset(count - 1))
    by_time = connection.scalar(query.where(runs.c.started <= run.started - timedelta(hours=hours)))
    return min(by_count or 0, by_time or 0)


def harvests_beside(
    connection: Connection, run: Run, is_obsolete: Callable[[Mapping[str, str]], bool]
) -> list[Run]:
    """The last run of each of the site's other harvests that fill one of this run's tables.

    After the first run with its parameters, only those whose own parameters are obsolete.
    """
    earlier = (each for each in list_runs(connection, run.site) if each.id != run.id)
    published = sorted(earlier, key=lambda each: each.publication or 0)
    latest = {each.scope: each for each in published if each.publication}
    is_first = latest.pop(run.scope, None) is None
    beside = (each for each in latest.values() if _filled_tables(each) & _filled_tables(run))
    return [each for each in beside if is_first or is_obsolete(each.parameters)]


def _filled_tables(run: Run) -> set[str]:
    changes = run.report.get("changes", {}).items()
    return {table for table, counts in changes if counts["records"] or counts["removals_withheld"]}


def abandon_run(connection: Connection, id: int) -> None:
    """Gives up an unfinished run. What it found stays readable until it is pruned."""
    if get_run(connection, id, lock=True).state is State.RUNNING:
        update_run(connection, id, state=State.ABANDONED.value, ended=datetime.now(UTC))
        connection.execute(visits.delete().where(visits.c.run == id))


def update_run(connection: Connection, id: int, **columns: object) -> None:
    connection.execute(runs.update().where(runs.c.id == id).values(columns))


def check_site(connection: Connection, site: str | None) -> None:
    """Tells a misspelled site from one that has nothing to show."""
    if site is not None and site not in (sites := set(connection.scalars(select(runs.c.site)))):
        raise InputError(f"{site} has no runs", cure=suggest(site, sorted(sites)))


def describe_run(run: Run, *, with_failures: bool = False) -> Object:
    """A run as a row of a nested table."""
    tally = run.report.get("tally", {})
    flags = {"limited": run.limited, "accepted": run.accepted, "pruned": run.pruned}
    row = {
        "run": run.id,
        "site": run.site,
        "parameters": [f"{name}={value}" for name, value in run.parameters.items()],
        "state": run.state.value,
        "notes": [flag for flag, is_set in flags.items() if is_set],
        "started": run.started.isoformat(timespec="seconds"),
        "ended": run.ended and run.ended.isoformat(timespec="seconds"),
        "pages": tally.get("pages"),
        "failed": tally.get("failed"),
        "kept": run.report.get("kept"),
        "tables": [
            {"table": table} | {name: n for name, n in counts.items() if n or name == "records"}
            for table, counts in run.report.get("changes", {}).items()
        ],
        "failures": run.report.get("failures") if with_failures else None,
    }
    return {name: cell for name, cell in row.items() if cell not in (None, [])}


def _scope(site: str, parameters: Mapping[str, str]) -> str:
    text = json.dumps([site, dict(parameters)], sort_keys=True)
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()


def _read(connection: Connection, query: Executable) -> list[Run]:
    rows = connection.execute(query).mappings()
    found = (Run(**{each.name: row[each.name] for each in fields(Run)}) for row in rows)
    return [replace(run, state=State(run.state)) for run in found]
