"""A fetched page is read, it is judged, and only then do its records and links go on."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from desdl_scrapy.errors import PageError
from desdl_scrapy.health.facts import Facts
from desdl_scrapy.health.pages import OTHER_CURRENCY, REDIRECTED_FOR_GOOD, leads_elsewhere
from desdl_scrapy.health.visits import Outcome
from desdl_scrapy.page.page import Page
from desdl_scrapy.runs.carrying import Carrier, Unchanged
from desdl_scrapy.runs.describing import Describer, Description
from desdl_scrapy.runs.desdlets import Desdlets
from desdl_scrapy.runs.downloads import Downloads
from desdl_scrapy.runs.extraction import Extractor
from desdl_scrapy.runs.invocations import (
    HeldPage,
    LeasedInvocation,
    PendingInvocation,
    Purpose,
    Scene,
)
from desdl_scrapy.runs.items import Items, reason_of
from desdl_scrapy.runs.judging import Judge
from desdl_scrapy.runs.memory import SiteMemory
from desdl_scrapy.runs.options import Options
from desdl_scrapy.runs.packing import may_retry
from desdl_scrapy.runs.pagers import Pagers, record_name
from desdl_scrapy.runs.reading import (
    FoundRecords,
    Reading,
    ServiceRunner,
    lacking_required,
)
from desdl_scrapy.runs.releasing import Outgoing, Releaser, only_new
from desdl_scrapy.runs.site import Site
from desdl_scrapy.runs.sitemaps import follow_sitemap
from desdl_scrapy.runs.trace import Tracer
from desdl_scrapy.script.effects import GonePageError, MissingValueError, RejectedPageError
from desdl_scrapy.script.syntax import Extract, fold
from desdl_scrapy.script.targets import Fetch

_GONE = (404, 410)


class Reader:
    def __init__(
        self,
        site: Site,
        options: Options,
        memory: SiteMemory,
        extractor: Extractor,
        desdlets: Desdlets,
        items: Items,
        downloads: Downloads | None = None,
    ) -> None:
        self.site = site
        self.options = options
        self._judge = Judge(site, memory, extractor.run.id)
        self._extractor = extractor
        self._tracer = Tracer(site.script, site.secrets, verbose=options.trace)
        self._runner = ServiceRunner(site, desdlets, extractor, self._tracer, downloads)
        self.carrier = Carrier(site, options, extractor, self._runner)
        self._describer = Describer(site)
        self._pagers = Pagers(site, options.max_barren_pages)
        self._releaser = Releaser(site, options, memory, self._runner, items)

    def note_status(self, invocation: LeasedInvocation, status: int, cause: str) -> None:
        """For an answer that is not to be read."""
        if status in _GONE and invocation.pending.sitemap is None:
            self._judge.judge_gone(invocation, cause)
        else:
            invocation.fail(cause)

    def read_sitemap(self, invocation: LeasedInvocation, page: Page) -> Iterable[Outgoing]:
        return follow_sitemap(self.site, invocation, page)

    async def read_page(
        self, invocation: LeasedInvocation, page: Page, redirects: Sequence[object] = ()
    ) -> list[Outgoing]:
        return await self.read(
            Reading(invocation, invocation.pending, page, Scene(page), None, redirects)
        )

    async def read_unchanged(
        self, invocation: LeasedInvocation, unchanged: Unchanged
    ) -> list[Outgoing]:
        """Gives what the page gave when it was last read. It was judged then."""
        visit, former = invocation.visit, unchanged.former
        try:
            reading = await self.carrier.restore(invocation, unchanged)
        except PageError as error:  # a file that it inherits cannot be had
            invocation.fail(error)
            return []
        description = self._describer.describe_records(reading)
        visit.facts, visit.since = replace(former.facts, shared=[]), former.since
        invocation.is_judged = True
        invocation.counts.pages += 1
        invocation.counts.unchanged += 1
        if not self._pagers.lead_on(reading, visit.facts):
            return self._pass_over(reading, description, visit.facts)
        return list(self._releaser.release(reading, description))

    async def read_held(self, invocation: LeasedInvocation) -> list[Outgoing]:
        """Extracts a page that has waited for an examination. The first of them makes it."""
        scene = invocation.pending.scene
        assert scene is not None
        if invocation.queued.examines:
            await self._extractor.examine(invocation)
        return await self.read(
            Reading(invocation, invocation.pending, scene.document, scene, scene.before)
        )

    async def read(self, reading: Reading) -> list[Outgoing]:
        invocation = reading.invocation
        is_first_state = reading.pending is invocation.pending
        await self._runner.find(reading, self.options.read_seconds)
        description = self._describer.describe(reading)
        facts, visit = description.facts, invocation.visit
        visit.facts = facts if is_first_state else _extended(visit.facts, facts)
        if invocation.pending.purpose is Purpose.CHECK:
            return []
        invocation.counts.pages += not reading.pending.held
        is_judged = is_first_state and self.options.checks_health
        if rejection := reading.rejection:
            is_missing = is_judged and isinstance(rejection, MissingValueError)
            if is_missing and await self._judge.is_redirected_away(reading, description):
                rejection = GonePageError(REDIRECTED_FOR_GOOD)
            return _rejected(invocation, rejection)
        if reading.keep:
            invocation.counts.kept += 1
            visit.conclude(Outcome.KEPT, reason_of(reading.keep))
            return []
        found = reading.found
        if not reading.pending.held and not self._pagers.lead_on(reading, facts):
            return self._pass_over(reading, description, facts)
        evidence = await self._judge.gather(reading, description) if is_judged else None
        is_elsewhere = evidence is not None and leads_elsewhere(evidence)
        is_whole = is_elsewhere or self._settle_extractions(reading, description)
        if not (is_elsewhere or invocation.held) and (lack := lacking_required(reading)):
            return _rejected(invocation, lack)
        invocation.is_judged |= is_whole
        if evidence and is_whole and (is_elsewhere or not reading.is_broken_off):
            await self._judge.judge(reading, description, evidence)
        if visit.outcome is Outcome.FAILED and (visit.cause or "").startswith(OTHER_CURRENCY):
            # It is the right page, so its listing is read on, to see how many pages are like it.
            reading.found = [
                each for each in reading.links if each.pending.trail and each.pending.is_plain_get
            ]
        elif visit.outcome in (Outcome.FAILED, Outcome.GONE):
            return []
        elif is_whole and is_first_state:
            self.carrier.remember(reading, found)
        return list(self._releaser.release(reading, description))

    def _pass_over(
        self, reading: Reading, description: Description, facts: Facts
    ) -> list[Outgoing]:
        """A page that repeats an earlier one gives only its pager."""
        invocation = reading.invocation
        invocation.counts.skipped += 1
        invocation.is_judged, invocation.visit.facts = True, Facts(own_links=facts.own_links)
        reading.found = [each for each in reading.links if each.pending.trail]
        return list(self._releaser.release(reading, description))

    def _settle_extractions(self, reading: Reading, description: Description) -> bool:
        """Takes out the objects that are held back or misread. True if there are none such."""
        invocation, is_whole = reading.invocation, True
        for found in reading.records:
            step, extraction = found.output.step, found.extraction
            if extraction is None or not isinstance(step, Extract):
                continue
            if not reading.pending.held and self._extractor.should_hold(
                step, reading.page, extraction
            ):
                invocation.held.append(self._held(reading, found, step, description.facts))
                invocation.counts.held += 1
                only_new(reading, found.records)  # a later state of the page must not give them
                found.records, is_whole = [], False
                continue
            self._tracer.count(invocation.counts, step, has_matched=bool(found.records))
            if reading.pending.held:
                invocation.counts.reread[str(extraction.used.version.version)] += bool(
                    found.records
                )
                if reading.before:
                    earlier = self._extractor.apply(step, reading.before).objects
                    given = self._runner.records_of(found.output, reading.page, earlier)
                    reading.scene.given.update(map(record_name, given))
            if (cause := extraction.misreading) and self.options.checks_health:
                invocation.fail(cause)
                found.records, is_whole = [], False
        return is_whole

    def _held(
        self, reading: Reading, found: FoundRecords, step: Extract, facts: Facts
    ) -> PendingInvocation:
        invocation, visit, page = reading.invocation, reading.invocation.visit, reading.page
        can_retry = may_retry(self.site, invocation) and len(reading.records) == 1
        held = HeldPage(
            self._extractor.steps.index(step),
            (visit.address, visit.context or 0),
            facts.links,
            facts.own_links,
            invocation.queued.id if can_retry else None,
        )
        values = {fold(value.name): value for value in found.output.values}
        pending = PendingInvocation(reading.pending.service, Fetch(page.url), values, held=held)
        pending.scene, pending.trail = Scene(page, before=reading.before), invocation.pending.trail
        pending.purpose, pending.repeat = (
            invocation.pending.purpose,
            not invocation.pending.is_plain_get,
        )
        return pending


def _rejected(invocation: LeasedInvocation, error: RejectedPageError) -> list[Outgoing]:
    """The script's own word on a page outranks the rules that would judge it."""
    invocation.is_judged = True
    if isinstance(error, GonePageError):
        invocation.visit.conclude(Outcome.GONE, str(error))
        invocation.counts.gone += 1
    else:
        invocation.fail(error)
    return []


def _extended(facts: Facts, later: Facts) -> Facts:
    """A page's facts, with what a later state of it has added."""
    for name in ("records", "labels", "links", "columns"):
        setattr(facts, name, list(dict.fromkeys([*getattr(facts, name), *getattr(later, name)])))
    facts.currencies, facts.values = {}, []
    return facts
