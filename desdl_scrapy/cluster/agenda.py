"""Follows the timetable as time passes, and keeps the runs that have fallen due."""

import logging
import os
from datetime import UTC, datetime
from pathlib import Path

from desdl_scrapy.cluster.run_requests import RunRequest
from desdl_scrapy.cluster.timetable import load_timetable
from desdl_scrapy.errors import DesdlError, InputError

logger = logging.getLogger("desdl")


class Agenda:
    """`due` has the requests that are yet to start. The file is read again when it changes."""

    def __init__(self, file: Path, *, is_local: bool = False) -> None:
        """With `is_local`, the workers will have this process's environment, so that is checked."""
        self.due: list[RunRequest] = []
        self._file = file
        self._is_local = is_local
        self._stamp = self._read_stamp()
        self._moment = datetime.now(UTC)
        self._load()
        if not self._times:
            raise InputError("it lists no run", at=file, cure="add a [[run]], or name a site")

    def advance(self, now: datetime) -> None:
        if (stamp := self._read_stamp()) != self._stamp:
            self._stamp = stamp
            try:
                self._load()
            except DesdlError as error:
                logger.error("%s. The last timetable stays in force", error)
        for index, (entry, time) in enumerate(self._times):
            if time <= now:
                self._times[index] = entry, entry.next_after(now)
                if entry.request not in self.due:
                    self.due.append(entry.request)
        self._moment = now

    def _load(self) -> None:
        entries, self.retention = load_timetable(self._file)
        self._times = [(entry, entry.next_after(self._moment)) for entry in entries]
        for entry, time in self._times:
            site = entry.request.site
            logger.info("%s: next at %s", site, time.astimezone(entry.zone))
            for name in entry.variables if self._is_local else ():
                if name not in os.environ:
                    logger.warning("%s: %s is not set, so its runs will fail", site, name)

    def _read_stamp(self) -> int | None:
        try:
            return self._file.stat().st_mtime_ns
        except OSError:
            return None
