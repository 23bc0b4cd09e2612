"""Finds a session that changed in mid-run, by reading a service's first pages again."""

from collections.abc import Iterator
from dataclasses import replace

from desdl_scrapy.health import sessions
from desdl_scrapy.health.facts import Facts
from desdl_scrapy.health.findings import Finding
from desdl_scrapy.health.visits import Outcome, Visit
from desdl_scrapy.runs.invocations import PendingInvocation
from desdl_scrapy.runs.review.reviewed_run import ReviewedRun
from desdl_scrapy.store.history.visits import is_good, read_visits, visits_at
from desdl_scrapy.store.schema import visits


def first_pages_again(run: ReviewedRun) -> Iterator[PendingInvocation]:
    """Of each service whose last pages give cause for suspicion."""
    connection, newest_first = run.connection, [visits.c.id.desc()]
    for service in () if run.script.strict else run.script.services:
        own = visits.c.service == service, visits.c.gives > 0
        count = run.count(*own)
        if not run.previous and count < sessions.FEWEST_PAGES_OF_FIRST_RUN:
            continue
        size = min(sessions.PAGES_COMPARED, count // 2)
        first = list(read_visits(connection, is_good(run.id), *own, limit=size))
        last = list(read_visits(connection, run.is_own, *own, order=newest_first, limit=size))
        formers = visits_at(connection, run.previous, (each.address for each in last))
        pairs = [(each.facts, _good_facts(formers[each.address])) for each in last]
        if sessions.is_suspect([each.facts for each in first], pairs):
            for pending in map(run.packer.pending, run.invocations_of(first)):
                if pending.is_plain_get and not pending.held:
                    yield replace(pending, trail=None)


def changes(run: ReviewedRun, checks: list[Visit]) -> Iterator[Finding]:
    """`checks` are one service's pages, as they were when they were read again."""
    firsts = visits_at(run.connection, run.id, (each.address for each in checks))
    pairs = [(first, each.facts) for each in checks if (first := _good_facts(firsts[each.address]))]
    [example] = run.invocations_of(checks[:1])
    for column, change in sorted(sessions.session_changes(pairs)):
        cause = f"the session changed during the run: {change}"
        yield Finding(run.script.name, column, cause, example.address)


def _good_facts(made: list[Visit]) -> Facts | None:
    good = (each.facts for each in made if each.outcome is Outcome.GOOD and each.service)
    return next(good, None)
