"""Runs: the sites, their runs as they go, and what each found."""

import os
from collections.abc import Mapping
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field
from sqlalchemy import Connection

from desdl_scrapy.cluster.summaries import summarize
from desdl_scrapy.errors import InputError, suggest
from desdl_scrapy.files import read_bytes
from desdl_scrapy.runs.trace import unmatched_paths
from desdl_scrapy.script.arguments import bind_parameters
from desdl_scrapy.script.parser import MAX_SCRIPT_BYTES, site_name
from desdl_scrapy.script.sites import site_files
from desdl_scrapy.script.syntax import Script
from desdl_scrapy.store.history.publishing import accept_run, keys_by_table
from desdl_scrapy.store.history.reading import read_changes, read_scheme
from desdl_scrapy.store.history.runs import Run, State, get_run, last_good_run, list_runs
from desdl_scrapy.store.history.stories import read_story
from desdl_scrapy.store.queue.open_runs import (
    UNPINNED,
    counts_so_far,
    group_failures,
    list_failures,
)
from desdl_scrapy.store.queue.workers import live_workers
from desdl_scrapy.ui.processes import Crawl
from desdl_scrapy.ui.schemes import Heading
from desdl_scrapy.ui.state import TheDesk
from desdl_scrapy.ui.workspace import Workspace, describe_param

router = APIRouter(prefix="/api/runs")

RUNS_SHOWN = 30
CHANGES_SHOWN = 200


class NamedSite(BaseModel):
    site: str


class RunStart(NamedSite):
    arguments: dict[str, str] = {}
    limit: int | None = Field(None, ge=1)
    resume: bool = False


class WantedObject(NamedSite):
    table: str
    key: list[str]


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
            "clash": _clash(workspace, name, files) if files[1:] else None,
        }
        for name, files in scripts.items()
        for file in files
    ]


@router.get("/params")
def params(desk: TheDesk, site: str) -> Any:
    return [describe_param(each) for each in _load(desk.workspace, site)[0].params]


@router.post("/start")
def start(desk: TheDesk, start: RunStart) -> None:
    script, file = _load(desk.workspace, start.site)
    desk.workspace.check_start(script, file, bind_parameters(script, start.arguments, os.environ))
    settings = {
        "DESDL_DB": desk.workspace.database_url,
        "DESDL_LIMIT": start.limit,
        "DESDL_RESUME": start.resume,
    }
    with desk.starting:
        if (last := desk.crawls.get(start.site)) and last.is_running:
            raise InputError(f"{start.site} is running already", cure="wait for it, or stop it")
        desk.crawls[start.site] = Crawl(file, start.arguments, settings)


@router.post("/stop")
def stop(desk: TheDesk, named: NamedSite) -> None:
    if named.site not in desk.crawls:
        raise InputError(f"{named.site} was not started here", cure="stop it where it runs")
    desk.crawls[named.site].stop()


@router.get("/{id}")
def details(desk: TheDesk, id: int) -> Any:
    with desk.workspace.database() as database, database.reading() as connection:
        run = get_run(connection, id)
        summary, is_open = summarize(connection, run), run.state is State.RUNNING
        script = _script_of(desk.workspace, run)
        return _summary(connection, run) | {
            "failures": list_failures(connection, id) if is_open else summary.failures,
            "causes": group_failures(connection, id) if is_open else summary.causes,
            "keptObjects": summary.kept_objects,
            "unmatched": _unmatched(desk.workspace, script, run) if script else [],
            "hasOwnScript": script is not None,
            "hasGoodRun": last_good_run(connection, run.site) is not None,
            "keys": keys_by_table(connection, run),
            "health": summary.health,
            "repairs": summary.repairs,
        }


@router.post("/story")
def story(desk: TheDesk, wanted: WantedObject) -> Any:
    with desk.workspace.database() as database:
        events = read_story(database, wanted.table, wanted.key, wanted.site)
        return {"scheme": Heading.of(read_scheme(database, wanted.table)), "objects": events}


@router.get("/{id}/changes")
def changes(desk: TheDesk, id: int, table: str) -> Any:
    with desk.workspace.database() as database, closing(read_changes(database, table, id)) as found:
        # Each kind has its own limit, so that many added objects do not hide a few changed ones.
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


def _scripts(workspace: Workspace) -> dict[str, list[Path]]:
    """By name. Two sites of one name cannot run, but the others can."""
    scripts: dict[str, list[Path]] = {}
    for file in filter(workspace.holds, site_files(workspace.sites)):
        scripts.setdefault(site_name(file), []).append(file)
    return scripts


def _clash(workspace: Workspace, name: str, files: list[Path]) -> str:
    return f"{' and '.join(map(workspace.shown, files))} are both named {name}"


def _load(workspace: Workspace, site: str) -> tuple[Script, Path]:
    if (files := (scripts := _scripts(workspace)).get(site)) is None:
        raise InputError(f"there is no site {site}", cure=suggest(site, scripts))
    if files[1:]:
        raise InputError(_clash(workspace, site, files), cure="change the NAME of one")
    return workspace.parse(read_bytes(files[0], MAX_SCRIPT_BYTES), files[0]), files[0]


def _script_of(workspace: Workspace, run: Run) -> Script | None:
    """The site's script, unless it or its patterns have changed since the run began."""
    with suppress(InputError):
        script, _ = _load(workspace, run.site)
        if run.script_hash in (script.digest, script.text_digest, UNPINNED):
            return script
    return None


def _unmatched(workspace: Workspace, script: Script, run: Run) -> list[str]:
    paths = unmatched_paths(script, run.counts)
    return [each.removeprefix(f"{workspace.root}{os.sep}") for each in paths]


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
    if so_far := counts_so_far(connection, run):
        counts, workers = so_far, len(live_workers(connection, run.id))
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
        "kept": run.report.get("kept", 0),
        "changes": run.report.get("changes", {}),
        **{
            name: getattr(counts, name)
            for name in ("pages", "done", "invoked", "failed", "forbidden")
        },
    }
