"""Stores what finished invocations gave: their records, visits, children and failures."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from sqlalchemy import Connection

from desdl_scrapy.health.visits import Visit
from desdl_scrapy.store.counts import Counts
from desdl_scrapy.store.history.visits import add_visits
from desdl_scrapy.store.history.writing import Harvest, Record
from desdl_scrapy.store.queue import invocations, open_runs
from desdl_scrapy.store.queue.invocations import QueuedInvocation


@dataclass
class FinishedInvocation:
    """All that an invocation gave, ready to be committed."""

    id: int
    address: str
    visits: Sequence[Visit] = ()
    records: Sequence[Record] = ()
    children: Sequence[QueuedInvocation] = ()
    scenes: Mapping[str, bytes] = field(default_factory=dict)
    failures: Sequence[str] = ()
    counts: Counts = field(default_factory=Counts)


def store_results(
    connection: Connection,
    harvest: Harvest,
    finished: Sequence[FinishedInvocation],
    *,
    strict: bool,
    shared: bool,
) -> Counts:
    """Returns what the run has gained."""
    run, merged = harvest.run.id, defaultdict(set)
    records = (record for each in finished for record in each.records)
    for address, key in harvest.write(connection, records, shared=shared):
        merged[address].add(key)
    visits = [visit for each in finished for visit in each.visits]
    for visit in (each for each in visits if each.address in merged):
        visit.facts.shared = sorted(merged[visit.address])
    add_visits(connection, run, visits)

    children = (child for each in finished for child in each.children)
    added, skipped = invocations.add(connection, run, children, strict)
    if scenes := {name: data for each in finished for name, data in each.scenes.items()}:
        invocations.add_scenes(connection, run, scenes)
    failures = (
        (each.visits[0].invocation if each.visits else each.id, each.address, cause)
        for each in finished
        for cause in each.failures
    )
    failed = open_runs.add_failures(connection, run, failures)

    gained = Counts(done=len(finished), invoked=added, skipped=skipped, failed=failed)
    for each in finished:
        gained.add(each.counts)
    return gained
