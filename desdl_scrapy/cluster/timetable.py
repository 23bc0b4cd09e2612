"""deploy/timetable.toml: which sites run when."""

import logging
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, tzinfo
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError
from tzlocal import get_localzone

from desdl_scrapy.cluster.run_requests import MAX_NODES, RunRequest, make_request
from desdl_scrapy.cluster.webhook import RunEnding, Webhook
from desdl_scrapy.errors import DesdlError, InputError, suggest
from desdl_scrapy.files import MEGABYTE, read_text
from desdl_scrapy.project import project_root
from desdl_scrapy.store.database import StoreError

TIMETABLE_FILE = Path("deploy", "timetable.toml")

_SHORTHANDS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
}
_KINDS = {str: "text in quotes", int: "a whole number", dict: "a table", list: "written [[run]]"}
_TOP_KEYS = {"timezone": str, "run": list}
_RUN_KEYS = {"site": str, "cron": str, "nodes": int, "arguments": dict, "settings": dict}

logger = logging.getLogger("desdl")


@dataclass(frozen=True)
class TimetableEntry:
    request: RunRequest
    cron: str
    zone: tzinfo

    def next_after(self, moment: datetime) -> datetime:
        """In UTC, where the hour that a clock change repeats can be told from its twin."""
        return next(CronSim(self.cron, moment.astimezone(self.zone))).astimezone(UTC)


class Timetable:
    def __init__(self, file: Path) -> None:
        self.due: list[RunRequest] = []
        self._file = file
        self._stamp = self._read_stamp()
        self._delayed: list[RunRequest] = []
        self._moment = datetime.now(UTC)
        self._plan(load_timetable(file))
        if not self._times:
            raise InputError("it lists no run", at=file, cure="add a [[run]], or name a site")

    def advance(self, now: datetime) -> None:
        if (stamp := self._read_stamp()) != self._stamp:
            self._stamp = stamp
            try:
                self._plan(load_timetable(self._file))
            except DesdlError as error:
                logger.error("%s. The last timetable stays in force", error)
        for index, (entry, time) in enumerate(self._times):
            if time <= now:
                self._times[index] = entry, entry.next_after(now)
                self.due += [] if entry.request in self.due else [entry.request]
        self._delayed = [request for request in self._delayed if request in self.due]
        self._moment = now

    def note_outage(self, error: StoreError, webhook: Webhook) -> None:
        """Tells once of each request that the database holds up. It stays due."""
        for request in self.due:
            if request not in self._delayed:
                webhook.announce(RunEnding(request.site, None, str(error)))
        self._delayed = list(self.due)

    def _plan(self, entries: list[TimetableEntry]) -> None:
        self._times = [(entry, entry.next_after(self._moment)) for entry in entries]
        for entry, time in self._times:
            logger.info("%s: next at %s", entry.request.site, time.astimezone(entry.zone))

    def _read_stamp(self) -> int | None:
        try:
            return self._file.stat().st_mtime_ns
        except OSError:
            return None


def timetable_file() -> Path:
    return project_root() / TIMETABLE_FILE


def load_timetable(file: Path) -> list[TimetableEntry]:
    text = read_text(file, MEGABYTE)
    try:
        document = _checked(tomllib.loads(text), _TOP_KEYS)
        zone = _zone(document.get("timezone"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is not TOML ({error})", at=file, cure="mend that line") from error
    except InputError as error:
        raise InputError(error.cause, at=file, cure=error.cure) from error
    entries = []
    for index, table in enumerate(document.get("run", [])):
        try:
            entries.append(_entry(table, zone))
        except InputError as error:
            error.at = error.at or _place(file, text, index)
            raise
    return entries


def _entry(table: object, zone: tzinfo) -> TimetableEntry:
    given = _checked(table, _RUN_KEYS)
    if missing := [key for key in ("site", "cron") if key not in given]:
        raise InputError(f"this run has no {missing[0]}", cure=f'add {missing[0]} = "…"')
    if not 0 < (nodes := given.get("nodes", 1)) <= MAX_NODES:
        raise InputError(f"nodes cannot be {nodes}", cure=f"give 1 to {MAX_NODES:,}")
    arguments, settings = (_texts(given.get(key, {})) for key in ("arguments", "settings"))
    cron = given["cron"].strip()
    request = make_request(given["site"].strip(), nodes, arguments, settings)
    entry = TimetableEntry(request, _SHORTHANDS.get(cron.lower(), cron), zone)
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
    for key, value in table.items():
        if key not in kinds:
            is_misplaced = key in _TOP_KEYS
            cure = "move it above the first [[run]]" if is_misplaced else suggest(key, kinds)
            raise InputError(f"{key} means nothing here", cure=cure)
        if type(value) is not kinds[key]:
            raise InputError(f"{key} must be {_KINDS[kinds[key]]}")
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
