"""The orders that have fallen due, by a timetable that is read again when it changes."""

import logging
from datetime import UTC, datetime
from pathlib import Path

from desdl_scrapy.cluster.orders import Order
from desdl_scrapy.cluster.outcomes import Outcome, Webhook
from desdl_scrapy.cluster.timetable import Entry, load_timetable
from desdl_scrapy.errors import DesdlError, InputError
from desdl_scrapy.store.database import StoreError

logger = logging.getLogger("desdl")


class Agenda:
    def __init__(self, file: Path) -> None:
        self.due: list[Order] = []
        self._file = file
        self._stamp = self._read_stamp()
        self._delayed: list[Order] = []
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
                self.due += [] if entry.order in self.due else [entry.order]
        self._delayed = [order for order in self._delayed if order in self.due]
        self._moment = now

    def note_outage(self, error: StoreError, webhook: Webhook) -> None:
        """Tells once of each order that the database holds up. It stays due."""
        for order in self.due:
            if order not in self._delayed:
                webhook.announce(Outcome(order.site, None, str(error)))
        self._delayed = list(self.due)

    def _plan(self, entries: list[Entry]) -> None:
        self._times = [(entry, entry.next_after(self._moment)) for entry in entries]
        for entry, time in self._times:
            logger.info("%s: next at %s", entry.order.site, time.astimezone(entry.zone))

    def _read_stamp(self) -> int | None:
        try:
            return self._file.stat().st_mtime_ns
        except OSError:
            return None
