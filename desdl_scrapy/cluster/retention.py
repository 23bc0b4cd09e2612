"""Prunes history by the timetable's `keep_runs` and `keep_days`."""

import logging
import threading
import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from desdl_scrapy.errors import DesdlError
from desdl_scrapy.store.database import Database
from desdl_scrapy.store.history.pruning import prune

# No run is published during a pruning, so each is followed by a rest this many times as long.
REST_FACTOR = 50

logger = logging.getLogger("desdl")


@dataclass(frozen=True)
class Retention:
    """A run stays if either of these keeps it."""

    runs: int | None
    days: int | None


class Pruner:
    """Prunes in the background: when the retention is first seen, and after runs have ended."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._applied: Retention | None = None
        self._not_before = 0.0

    def tick(self, retention: Retention | None, *, has_run_ended: bool) -> None:
        if has_run_ended:
            self._applied = None
        if retention and retention != self._applied and time.monotonic() >= self._not_before:
            self._applied, self._not_before = retention, float("inf")
            threading.Thread(target=self._prune, args=(retention,), daemon=True).start()

    def _prune(self, retention: Retention) -> None:
        began, days = time.monotonic(), retention.days
        before = None if days is None else datetime.now(UTC) - timedelta(days=days)
        try:
            pruned = prune(self._database, keep=retention.runs or 1, before=before)
            if pruned.runs:
                logger.info("Runs pruned: %s. Old objects dropped: %s", pruned.runs, pruned.objects)
        except DesdlError as error:
            logger.error("History was not pruned: %s", error)
        finally:
            self._not_before = time.monotonic() + REST_FACTOR * (time.monotonic() - began)
