"""Sends on the records and links of a page that has been judged, less its junk and repeats."""

from collections import Counter
from collections.abc import Iterator

from desdl_scrapy.health.visits import Outcome, Visit
from desdl_scrapy.runs.describing import Description
from desdl_scrapy.runs.fingerprints import address_of, click_name, context_of
from desdl_scrapy.runs.invocations import (
    LeasedInvocation,
    PendingInvocation,
)
from desdl_scrapy.runs.items import FILTERED, Items, Origin, reason_of
from desdl_scrapy.runs.memory import SiteMemory
from desdl_scrapy.runs.options import Options
from desdl_scrapy.runs.pagers import record_name
from desdl_scrapy.runs.reading import (
    FoundLink,
    FoundRecords,
    Reading,
    ServiceRunner,
)
from desdl_scrapy.runs.site import Site
from desdl_scrapy.script.syntax import fold
from desdl_scrapy.script.targets import Click
from desdl_scrapy.tables.scheme import Object

Outgoing = Object | PendingInvocation  # an item for the pipelines, or a request to be queued


class Releaser:
    def __init__(
        self, site: Site, options: Options, memory: SiteMemory, runner: ServiceRunner, items: Items
    ) -> None:
        self._site = site
        self._options = options
        self._memory = memory
        self._runner = runner
        self._items = items

    def release(self, reading: Reading, description: Description) -> Iterator[Outgoing]:
        junk = self._junk(reading, description)
        # The rows that were left out count as seen, so that a new row with the same values is new.
        left_out = reading.rounds.left_out if reading.rounds else ()
        seen = Counter(
            record_name(*self._runner.records_of(output, reading.page)) for output in left_out
        )
        may_change = reading.scene.given or any(each.pending.scene for each in reading.links)
        may_lead_on = bool(reading.links) and self._may_lead_on(reading.invocation)
        for found in reading.found:
            if isinstance(found, FoundLink):
                if found.ruling:
                    self._note_stopped(reading.invocation, found)
                elif self._goes_to_queue(reading, found.pending, seen) and may_lead_on:
                    yield found.pending
                continue
            records = [each for each in found.records if id(each) not in junk]
            if may_change:
                records = only_new(reading, records, seen)
            yield from self._items_of(reading, found, records, description.labels)

    def _junk(self, reading: Reading, description: Description) -> set[int]:
        """The `id` of each record that is not to be output, though its page has not failed."""
        invocation, visit = reading.invocation, reading.invocation.visit
        if visit.outcome is Outcome.UNSURE:
            return {id(each) for found in reading.records for each in found.records}
        if not self._options.checks_health:
            return set()
        may_be_misfit = visit.doubts and visit.doubts.shown
        banners = [
            each
            for each, columns in description.keyless
            if may_be_misfit or columns.is_banner(each)
        ]
        invocation.counts.banners += len(banners)
        has_given = self._memory.previous and self._memory.habits[visit.service or ""].most_given
        return set(map(id, [*banners, *(description.blanks if has_given else ())]))

    def _items_of(
        self, reading: Reading, found: FoundRecords, records: list[Object], labels: dict[int, int]
    ) -> list[Object]:
        invocation, page, items = reading.invocation, reading.page, self._items
        origins = [Origin(invocation, page, found, each, labels.get(id(each))) for each in records]
        if found.ruling:
            for origin in origins:
                if found.ruling.keep:
                    items.keep(origin, found.ruling.keep)
                else:
                    items.filter_out(origin)
            return []
        issued = [items.issue(each, origin) for each, origin in zip(records, origins, strict=True)]
        if found.extraction is None or not issued:
            return issued
        [whole] = self._runner.records_of(found.output, page)
        return [items.issue(whole, Origin(invocation, page, found, objects=issued))]

    def _note_stopped(self, invocation: LeasedInvocation, link: FoundLink) -> None:
        """A link that a DESDLet has vetoed or spared gets a visit, which says so."""
        assert link.ruling is not None
        keep, trail = link.ruling.keep, link.pending.trail
        invocation.counts.kept += keep is not None
        if keep or (link.ruling.is_vetoed and self._memory.previous):
            address, context = (
                address_of(self._site, link.pending),
                context_of(self._site, link.pending),
            )
            listing = trail.listing if trail and keep else address
            visit = Visit(address, fold(link.pending.service), listing, context)
            visit.invocation = invocation.queued.id
            visit.conclude(
                *((Outcome.KEPT, reason_of(keep)) if keep else (Outcome.FILTERED, FILTERED))
            )
            invocation.other_visits.append(visit)

    def _goes_to_queue(
        self, reading: Reading, pending: PendingInvocation, seen: Counter[str]
    ) -> bool:
        """False for a click that was made on an earlier state of the page, or is made at once."""
        if not isinstance(click := pending.target, Click):
            return True
        gestures = reading.scene.gestures
        # "Next" and "More" are clicked again and again; every other element, once.
        is_again = (
            bool(gestures) and gestures[-1].element.likeness == click.gesture.element.likeness
        )
        if not (
            _is_new(reading, click_name(self._site, pending, click), seen)
            or pending.repeat
            or is_again
        ):
            return False
        # On a page that clicks have changed, the service's next click needs no fresh start.
        if gestures and fold(pending.service) == pending.invoker and reading.live_click is None:
            reading.live_click = pending
        return reading.live_click is not pending

    def _may_lead_on(self, invocation: LeasedInvocation) -> bool:
        depth, options = invocation.queued.depth, self._options
        if 0 < options.depth_limit <= depth:
            invocation.counts.cut += 1
            return False
        if depth >= options.max_depth:
            invocation.fail(
                f"it is {options.max_depth:,} pages deep, and leads on (DESDL_MAX_DEPTH)"
            )
        return depth < options.max_depth


def only_new(
    reading: Reading, records: list[Object], seen: Counter[str] | None = None
) -> list[Object]:
    """Without those that the page had already given before a click changed it."""
    seen = Counter() if seen is None else seen
    return [each for each in records if _is_new(reading, record_name(each), seen)]


def _is_new(reading: Reading, name: str, seen: Counter[str]) -> bool:
    seen[name] += 1
    if is_new := seen[name] > reading.scene.given[name]:
        reading.scene.given[name] = seen[name]
    return is_new
