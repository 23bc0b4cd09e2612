"""The pages that are read once more at the end of a run, in place of their first reading."""

from collections.abc import Container, Iterator
from dataclasses import replace

from more_itertools import chunked
from sqlalchemy import ColumnElement

from desdl_scrapy.health.pages import OTHER_CURRENCY
from desdl_scrapy.health.visits import Outcome
from desdl_scrapy.runs.invocations import Purpose
from desdl_scrapy.runs.review.reviewed_run import VISITS_AT_ONCE, ReviewedRun
from desdl_scrapy.store.history.visits import delete_visits
from desdl_scrapy.store.queue.invocations import QueuedInvocation
from desdl_scrapy.store.schema import visits


def failed_pages(run: ReviewedRun) -> Iterator[QueuedInvocation]:
    """Where most of a service's pages failed for their currency, none will fail for it again."""
    is_currency = visits.c.cause.startswith(OTHER_CURRENCY)
    changed = {
        service
        for service in run.script.services
        if 2 * run.count(own := visits.c.service == service, is_currency)
        > run.count(own, visits.c.gives > 0)
    }
    return _again(run, visits.c.outcome == Outcome.FAILED.value, changed)


def unsure_pages(run: ReviewedRun) -> Iterator[QueuedInvocation]:
    """What they gave may be an error's heading, and can now be compared with the failed pages."""
    return _again(run, (visits.c.outcome == Outcome.UNSURE.value) & (visits.c.gives > 0))


def _again(
    run: ReviewedRun, which: ColumnElement[bool], with_new_currency: Container[str | None] = ()
) -> Iterator[QueuedInvocation]:
    for some in chunked(run.visits(visits.c.may_retry > 0, which), VISITS_AT_ONCE):
        firsts = run.invocations_of(some)
        run.withdraw_failures(some)
        delete_visits(run.connection, visits.c.id.in_([each.id for each in some]))
        for visit, first in zip(some, firsts, strict=True):
            purpose = Purpose.NEW_CURRENCY if visit.service in with_new_currency else Purpose.RETRY
            pending = replace(run.packer.pending(first), purpose=purpose)
            yield run.packer.queued(pending, first.depth)
