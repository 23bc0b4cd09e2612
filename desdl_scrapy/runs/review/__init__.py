"""The review of a run whose queue is empty: it settles doubts, and reads a few pages again."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from desdl_scrapy.health.findings import Finding
from desdl_scrapy.health.visits import Outcome
from desdl_scrapy.runs.invocations import Purpose
from desdl_scrapy.runs.review import listings, retries, sessions, slips
from desdl_scrapy.runs.review.doubts import settle_doubts
from desdl_scrapy.runs.review.reviewed_run import ReviewedRun
from desdl_scrapy.store.counts import Counts
from desdl_scrapy.store.history.visits import delete_visits
from desdl_scrapy.store.queue import invocations
from desdl_scrapy.store.queue.invocations import QueuedInvocation
from desdl_scrapy.store.schema import visits

SPARE_REQUESTS = 10  # for checking listings, besides a twentieth of the run's own


def ask_for_more(run: ReviewedRun) -> bool:
    """Queues the retries or, after them, the checks. False when nothing more is needed."""
    counts, rounds = run.counts, (retries.failed_pages, _checks)
    while counts.reviews < len(rounds) and not invocations.has_open(run.connection, run.id):
        settle_doubts(run)
        wanted = rounds[counts.reviews](run)
        added, _ = invocations.add(run.connection, run.id, wanted, strict=False)
        counts.add(Counts(invoked=added, reviews=1))
        if added:
            return True
    return False


def conclude(run: ReviewedRun) -> list[Finding]:
    """Marks the listings that were not read whole. Returns the changes of session."""
    settle_doubts(run)
    is_check = visits.c.outcome == Outcome.CHECKED.value
    read_again = defaultdict(list)
    for check in run.visits(is_check):
        if check.follows is None:
            read_again[check.service].append(check)
        elif check.follows == check.address:
            slips.weigh_page(run, check)
        else:
            listings.weigh_next_page(run, check)
    findings = [each for checks in read_again.values() for each in sessions.changes(run, checks)]
    delete_visits(run.connection, run.is_own, is_check)
    if run.previous:
        listings.mark_moved(run)
        listings.mark_gaps(run)
        listings.mark_shorter_than_in_format_1(run)
    return findings


def _checks(run: ReviewedRun) -> Iterator[QueuedInvocation]:
    spare = SPARE_REQUESTS + run.counts.done // 20
    pages = list(listings.former_next_pages(run, spare))
    pages += islice(slips.pages_again(run), spare - len(pages))
    for pending in (*sessions.first_pages_again(run), *pages):
        yield run.packer.queued(replace(pending, purpose=Purpose.CHECK), depth=1)
    yield from retries.unsure_pages(run)
