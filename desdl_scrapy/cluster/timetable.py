"""Reads deploy/timetable.toml, which says which sites run when."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, tzinfo
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError
from tzlocal import get_localzone

from desdl_scrapy.cluster.retention import Retention
from desdl_scrapy.cluster.run_requests import MAX_NODES, ProjectSites, RunRequest, make_request
from desdl_scrapy.errors import InputError, suggest
from desdl_scrapy.files import MEGABYTE, read_text
from desdl_scrapy.project import project_root
from desdl_scrapy.script.parser import load_script

TIMETABLE_FILE = Path("deploy", "timetable.toml")

_SHORTHANDS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
}
_KINDS = {str: "text in quotes", int: "a whole number", dict: "a table", list: "written [[run]]"}
_TOP_KEYS = {"timezone": str, "keep_runs": int, "keep_days": int, "run": list}
_RANGES = {"nodes": (1, MAX_NODES), "keep_runs": (1, 1_000_000), "keep_days": (0, 100_000)}
_RUN_KEYS = {"site": str, "cron": str, "nodes": int, "arguments": dict, "settings": dict}


@dataclass(frozen=True)
class TimetableEntry:
    request: RunRequest
    cron: str
    zone: tzinfo
    variables: Sequence[str] = ()  # of the environment, without which a worker cannot start

    def next_after(self, moment: datetime) -> datetime:
        """The next time that it falls due, in UTC."""
        times = (each.astimezone(UTC) for each in CronSim(self.cron, moment.astimezone(self.zone)))
        # In the hour that the end of summer time repeats, the first may be that hour's earlier one.
        return next(time for time in times if time > moment)


def timetable_file() -> Path:
    return project_root() / TIMETABLE_FILE


def load_timetable(file: Path) -> tuple[list[TimetableEntry], Retention | None]:
    text = read_text(file, MEGABYTE)
    try:
        document = _checked(tomllib.loads(text), _TOP_KEYS)
        zone = _zone(document.get("timezone"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is not TOML ({error})", at=file, cure="mend that line") from error
    except InputError as error:
        raise InputError(error.cause, at=file, cure=error.cure) from error
    entries, sites = [], ProjectSites()
    for index, table in enumerate(document.get("run", [])):
        try:
            entries.append(_entry(table, zone, sites))
        except InputError as error:
            error.at = error.at or _place(file, text, index)
            raise
    kept = document.get("keep_runs"), document.get("keep_days")
    return entries, None if kept == (None, None) else Retention(*kept)


def _entry(table: object, zone: tzinfo, sites: ProjectSites) -> TimetableEntry:
    given = _checked(table, _RUN_KEYS)
    if missing := [key for key in ("site", "cron") if key not in given]:
        raise InputError(f"this run has no {missing[0]}", cure=f'add {missing[0]} = "…"')
    arguments, settings = (_texts(given.get(key, {})) for key in ("arguments", "settings"))
    script, cron = load_script(sites.script(given["site"].strip())), given["cron"].strip()
    request = make_request(script, given.get("nodes", 1), arguments, settings)
    unfilled = (param for param in script.params if param.name not in request.arguments)
    variables = [param.env for param in unfilled if param.env and param.default is None]
    entry = TimetableEntry(request, _SHORTHANDS.get(cron.lower(), cron), zone, variables)
    try:
        entry.next_after(datetime.now(UTC))
    except (CronSimError, StopIteration, ValueError) as error:
        raise InputError(
            f"{cron!r} is not a cron line ({str(error).lower() or 'it never falls due'})",
            cure='write minute, hour, day, month and weekday, as in "30 6 * * mon-fri"',
        ) from error
    return entry


def _checked(table: object, kinds: Mapping[str, type]) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise InputError("a run is not a table", cure="start each with a line [[run]]")
    for key in table:
        if key not in kinds:
            is_misplaced = key in _TOP_KEYS
            cure = "move it above the first [[run]]" if is_misplaced else suggest(key, kinds)
            raise InputError(f"{key} means nothing here", cure=cure)
        if type(table[key]) is not kinds[key]:
            raise InputError(f"{key} must be {_KINDS[kinds[key]]}")
        if (limits := _RANGES.get(key)) and not limits[0] <= table[key] <= limits[1]:
            cure = f"give {limits[0]} to {limits[1]:,}"
            raise InputError(f"{key} cannot be {table[key]}", cure=cure)
    return table


def _texts(table: Mapping[str, object]) -> dict[str, str]:
    for name, value in table.items():
        if not isinstance(value, str | int | float | date):
            raise InputError(f"{name} must be one value", cure="write it as text in quotes")
    return {name: str(value) for name, value in table.items()}


def _zone(name: str | None) -> tzinfo:
    if name is None:
        return get_localzone()
    if name not in (known := available_timezones()):
        cure = suggest(name, known)
        cure = cure if cure.endswith("?") else 'write a name such as "Europe/Lisbon"'
        raise InputError(f"there is no time zone {name}", cure=cure)
    return ZoneInfo(name)


def _place(file: Path, text: str, index: int) -> str:
    """The TOML reader keeps no positions, so a run is found by its heading."""
    lines = enumerate(text.split("\n"), 1)
    headings = [number for number, line in lines if re.match(r"\s*\[\[\s*run\s*\]\]", line)]
    return f"{file}:{headings[index]}" if index < len(headings) else str(file)
