"""What each part of a review reads and changes of the run."""

from collections.abc import Iterator
from dataclasses import replace

from sqlalchemy import ColumnElement, Connection, func, select

from desdl_scrapy.health.visits import Hold, Outcome, Visit
from desdl_scrapy.runs.packing import Packer
from desdl_scrapy.script.syntax import Script
from desdl_scrapy.store.history.visits import read_visits, save_verdicts
from desdl_scrapy.store.queue import invocations, open_runs
from desdl_scrapy.store.queue.invocations import QueuedInvocation
from desdl_scrapy.store.queue.open_runs import OpenRun
from desdl_scrapy.store.schema import visits

VISITS_AT_ONCE = 200


class ReviewedRun:
    """Made for one transaction, which holds the run's lock."""

    def __init__(
        self,
        connection: Connection,
        open_run: OpenRun,
        previous: int,
        script: Script,
        packer: Packer,
    ) -> None:
        self.connection = connection
        self.id = open_run.run
        self.counts = open_run.counts
        self.previous = previous  # the last published run, or 0
        self.script = script
        self.packer = packer
        self.is_own = visits.c.run == self.id

    def visits(self, *conditions: ColumnElement[bool]) -> Iterator[Visit]:
        # A run that an older release began has visits with no invocation.
        has_invocation = visits.c.invocation.is_not(None)
        return read_visits(self.connection, self.is_own, has_invocation, *conditions)

    def count(self, *conditions: ColumnElement[bool]) -> int:
        query = select(func.count()).where(self.is_own, *conditions)
        return self.connection.execute(query).scalar_one()

    def invocations_of(self, made: list[Visit]) -> list[QueuedInvocation]:
        """In the same order. A visit that an older release made has none."""
        ids = [each.invocation for each in made if each.invocation]
        queued = invocations.read_listed(self.connection, self.id, ids)
        return [queued[id] for id in ids]

    def fail(self, failed: list[Visit], cause: str) -> None:
        """A page that has given something is still remembered as good, but holds its listing."""
        for visit in failed:
            has_given = visit.outcome is Outcome.GOOD and visit.facts.gives
            visit.conclude(Outcome.GOOD if has_given else Outcome.FAILED, cause)
            visit.hold, visit.since = Hold.FOR_GOOD, self.id
        found = [(each.id, each.address, cause) for each in self.invocations_of(failed)]
        self.counts.failed += open_runs.add_failures(self.connection, self.id, found)

    def withdraw_failures(self, failed: list[Visit]) -> None:
        if ids := [each.invocation for each in failed if each.invocation]:
            self.counts.failed -= open_runs.withdraw_failures(self.connection, self.id, ids)

    def hold_for_a_while(self, visit: Visit, cause: str) -> None:
        if visit.hold is Hold.NONE:
            save_verdicts(self.connection, [replace(visit, hold=Hold.FOR_A_WHILE, cause=cause)])
