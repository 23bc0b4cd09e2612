"""Reads a past run's archived pages with today's script. It requests and stores nothing."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from desdl_scrapy.crawl.offline import replay_arguments, replay_settings, run_for_records
from desdl_scrapy.errors import InputError
from desdl_scrapy.project import project_root, project_settings
from desdl_scrapy.runs.archive import folder_of, read_archived_run
from desdl_scrapy.script.syntax import Script
from desdl_scrapy.store.database import Database
from desdl_scrapy.store.history.runs import Run, check_site, get_run, list_runs
from desdl_scrapy.store.queue.open_runs import counts_so_far
from desdl_scrapy.tables.scheme import Object


@dataclass
class Reextraction:
    """Iterating gives the records, and then `summary` and `exit_code` say how it went."""

    script: Script
    run: Run
    arguments: Mapping[str, str]
    settings: Mapping[str, str]
    database_url: str
    summary: str = ""
    exit_code: int = 0

    def __iter__(self) -> Iterator[Object]:
        run, file = self.run, Path(self.script.at.file)
        origin = {"_site": run.site, "_run": run.id, "_seen": run.started.isoformat("T", "seconds")}
        environment = {"DESDL_DB": self.database_url}  # for its tables and its mended patterns
        with run_for_records(file, self.arguments, self.settings, environment) as done:
            self.summary, self.exit_code = done.summary, done.exit_code
            yield from (record | origin for record in done.records)


def plan_reextraction(
    database: Database,
    script: Script,
    number: int | None,
    arguments: Mapping[str, str],
    settings: Mapping[str, str],
    database_url: str,
) -> Reextraction:
    """With no `number`, of the site's last run that was archived."""
    with database.reading() as connection:
        check_site(connection, script.name)
        for run in [get_run(connection, number)] if number else list_runs(connection, script.name):
            if used := list((counts_so_far(connection, run) or run.counts).archived):
                break
    if run.site != script.name:
        raise InputError(f"run {run.id} is of {run.site}", cure=f"see `desdl runs {script.name}`")
    named = settings.get("DESDL_ARCHIVE") or next(iter(used), None)
    if not (named := named or project_settings().get("DESDL_ARCHIVE")):
        cause = f"run {number} has no archive" if number else f"{run.site} has no archived run"
        raise InputError(cause, cure="run the site with -s DESDL_ARCHIVE=FOLDER")
    folder = folder_of(project_root() / Path(named).expanduser(), run)
    former = replay_arguments(script, read_archived_run(folder).parameters)
    given = {**former, **arguments}
    return Reextraction(script, run, given, replay_settings(folder, settings), database_url)
