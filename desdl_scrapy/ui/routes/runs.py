"""Runs: the sites, their runs as they go, and what each found."""

import os
from collections.abc import Mapping
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field
from sqlalchemy import Connection

from desdl_scrapy.errors import InputError, suggest
from desdl_scrapy.files import read_bytes
from desdl_scrapy.script.arguments import bind_parameters
from desdl_scrapy.script.parser import MAX_SCRIPT_BYTES
from desdl_scrapy.script.sites import list_sites
from desdl_scrapy.script.syntax import Script
from desdl_scrapy.store.history.publishing import accept_run
from desdl_scrapy.store.history.reading import read_changes, read_scheme
from desdl_scrapy.store.history.runs import Run, State, get_run, list_runs
from desdl_scrapy.store.queue.open_runs import list_failures, read_open_run
from desdl_scrapy.store.queue.workers import live_workers
from desdl_scrapy.ui.processes import Crawl
from desdl_scrapy.ui.schemes import Heading
from desdl_scrapy.ui.state import TheDesk
from desdl_scrapy.ui.workspace import Workspace, describe_param

router = APIRouter(prefix="/api/runs")

RUNS_SHOWN = 30
CHANGES_SHOWN = 200


class Named(BaseModel):
    site: str


class Start(Named):
    arguments: dict[str, str] = {}
    limit: int | None = Field(None, ge=1)
    resume: bool = False


@router.get("/sites")
def sites(desk: TheDesk, chosen: str = "") -> Any:
    """Every site with its last run, and the chosen one with its earlier ones too."""
    workspace = desk.workspace
    scripts = _scripts(workspace)
    runs: dict[str, list[Any]] = {name: [] for name in scripts}
    with workspace.database_if_any() as database:
        if database:
            with database.reading() as connection:
                for name, shown in runs.items():
                    found = list_runs(connection, name, RUNS_SHOWN if name == chosen else 1)
                    shown.extend(_summary(connection, run) for run in found)
    return [
        {
            "name": name,
            "folder": file.parent.name,
            "runs": runs[name],
            "process": _process(desk.crawls.get(name)),
        }
        for name, file in scripts.items()
    ]


@router.get("/params")
def params(desk: TheDesk, site: str) -> Any:
    return [describe_param(each) for each in _load(desk.workspace, site)[0].params]


@router.post("/start")
def start(desk: TheDesk, start: Start) -> None:
    script, file = _load(desk.workspace, start.site)
    desk.workspace.check_start(script, file, bind_parameters(script, start.arguments, os.environ))
    if (last := desk.crawls.get(start.site)) and last.is_running:
        raise InputError(f"{start.site} is running already", cure="wait for it, or stop it")
    settings = {
        "DESDL_DB": desk.workspace.database_url,
        "DESDL_LIMIT": start.limit,
        "DESDL_RESUME": start.resume,
    }
    desk.crawls[start.site] = Crawl(file, start.arguments, settings)


@router.post("/stop")
def stop(desk: TheDesk, named: Named) -> None:
    if named.site not in desk.crawls:
        raise InputError(f"{named.site} was not started here", cure="stop it where it runs")
    desk.crawls[named.site].stop()


@router.get("/{id}")
def details(desk: TheDesk, id: int) -> Any:
    with desk.workspace.database() as database, database.reading() as connection:
        run = get_run(connection, id)
        is_open = run.state is State.RUNNING
        return _summary(connection, run) | {
            "failures": list_failures(connection, id)
            if is_open
            else run.report.get("failures", []),
            "health": run.report.get("health", []),
            "repairs": run.report.get("repairs", []),
        }


@router.get("/{id}/changes")
def changes(desk: TheDesk, id: int, table: str) -> Any:
    with desk.workspace.database() as database, closing(read_changes(database, table, id)) as found:
        # The rarer kinds are the news, so each kind has its share.
        kinds: dict[str, list[Any]] = {"changed": [], "removed": [], "added": []}
        for each in islice(found, 100 * CHANGES_SHOWN):
            if len(kind := kinds[each["_change"]]) < CHANGES_SHOWN:
                kind.append(each)
        objects = [each for kind in kinds.values() for each in kind]
        return {"scheme": Heading.of(read_scheme(database, table)), "objects": objects}


@router.post("/{id}/accept")
def accept(desk: TheDesk, id: int) -> None:
    with desk.workspace.database() as database, database.transaction() as connection:
        accept_run(connection, id)


def _scripts(workspace: Workspace) -> dict[str, Path]:
    found = list_sites(workspace.sites)
    return {name: file for name, file in found.items() if workspace.holds(file)}


def _load(workspace: Workspace, site: str) -> tuple[Script, Path]:
    if (file := (scripts := _scripts(workspace)).get(site)) is None:
        raise InputError(f"there is no site {site}", cure=suggest(site, scripts))
    return workspace.parse(read_bytes(file, MAX_SCRIPT_BYTES), file), file


def _process(crawl: Crawl | None) -> Mapping[str, Any] | None:
    if crawl is None:
        return None
    has_failed = not crawl.is_running and not crawl.is_stopping and crawl.exit_code != 0
    return {
        "isRunning": crawl.is_running,
        "isStopping": crawl.is_stopping,
        "log": crawl.log if has_failed else "",
    }


def _summary(connection: Connection, run: Run) -> dict[str, Any]:
    state, counts, workers = run.state.value, run.counts, 0
    if run.state is State.RUNNING and (open_run := read_open_run(connection, run.id)):
        counts, workers = open_run.counts, len(live_workers(connection, run.id))
        state = state if workers else "interrupted"
    return {
        "id": run.id,
        "state": state,
        "isLimited": run.limited,
        "isPruned": run.pruned,
        "parameters": run.parameters,
        "started": run.started,
        "ended": run.ended,
        "workers": workers,
        "records": counts.records.total(),
        "changes": run.report.get("changes", {}),
        **{
            name: getattr(counts, name)
            for name in ("pages", "done", "invoked", "failed", "forbidden")
        },
    }
