"""Settles the verdicts that could not be given until the whole run had been seen."""

from functools import cache

from more_itertools import chunked

from desdl_scrapy.digests import short_hash
from desdl_scrapy.health.pages import MISFIT
from desdl_scrapy.health.visits import Outcome, Visit
from desdl_scrapy.runs.review.reviewed_run import VISITS_AT_ONCE, ReviewedRun
from desdl_scrapy.store.history.visits import is_good, read_visits, save_verdicts, visits_at
from desdl_scrapy.store.schema import visits

NEARLY_ALL = 0.9  # of a service's pages are good, when its lasting failures count as gone

_IS_DOUBTED = visits.c.doubts.is_not(None)


def settle_doubts(run: ReviewedRun) -> None:
    @cache
    def is_sound(service: str | None) -> bool:
        good = run.count(visits.c.service == service, is_good(run.id))
        failed = run.count(visits.c.service == service, visits.c.outcome == Outcome.FAILED.value)
        return good > failed == 1 or good >= NEARLY_ALL * (good + failed)

    ungiven = _shown_and_not_given(run)
    for some in chunked(run.visits(_IS_DOUBTED), VISITS_AT_ONCE):
        twins = [address for each in some if each.doubts for address in each.doubts.twins]
        today = visits_at(run.connection, run.id, twins)
        misfits, gone = [], []
        for visit in some:
            doubts = visit.doubts
            assert doubts is not None
            if ungiven.intersection(doubts.shown):
                misfits.append(visit)
            elif any(_is_still_empty(each, visit) for at in doubts.twins for each in today[at]):
                visit.conclude(Outcome.GOOD, "it found nothing, as other pages have before")
                visit.since = 0
            elif doubts.is_lasting and is_sound(visit.service):
                gone.append(visit)
                visit.conclude(Outcome.GONE, visit.cause)
        run.withdraw_failures([*misfits, *gone])
        run.fail(misfits, MISFIT)
        save_verdicts(run.connection, some)


def _shown_and_not_given(run: ReviewedRun) -> set[int]:
    """The former objects and links that a doubted page still shows, and no page has given."""
    shown = {item for each in run.visits(_IS_DOUBTED) if each.doubts for item in each.doubts.shown}
    for visit in read_visits(run.connection, is_good(run.id), visits.c.gives > 0) if shown else ():
        shown.difference_update(map(short_hash, visit.facts.labels), visit.facts.links)
    return shown


def _is_still_empty(twin: Visit, visit: Visit) -> bool:
    return twin.outcome is Outcome.GOOD and visit.facts.reads_as(twin.facts)
