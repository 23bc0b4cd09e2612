"""Puts the evidence on a page before the rules of `health.pages`, and notes their verdict."""

import asyncio
from dataclasses import replace

from desdl_scrapy.digests import short_hash
from desdl_scrapy.health import pages
from desdl_scrapy.health.facts import Facts, has_markup, shown_labels
from desdl_scrapy.health.pages import PageBefore, PageEvidence, PageVerdict
from desdl_scrapy.health.visits import Doubts, Outcome
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.urls import without_fragment
from desdl_scrapy.runs.describing import Description
from desdl_scrapy.runs.invocations import LeasedInvocation, Purpose
from desdl_scrapy.runs.memory import SiteMemory
from desdl_scrapy.runs.packing import may_retry
from desdl_scrapy.runs.reading import Reading
from desdl_scrapy.runs.site import Site
from desdl_scrapy.script.syntax import Init, fold
from desdl_scrapy.store.history.writing import key_hash
from desdl_scrapy.store.tables.cells import cleaned

_PERMANENT = (301, 308)
_MOST_SHOWN = 50


class Judge:
    def __init__(self, site: Site, memory: SiteMemory, run: int) -> None:
        self._site = site
        self._memory = memory
        self._run = run
        # One of the many addresses that a loop lists may go, as one that a page links to may.
        inits = (step for step in site.script.start.body if isinstance(step, Init))
        self._first_services = {fold(each.service) for each in inits}

    def judge_gone(self, invocation: LeasedInvocation, cause: str) -> None:
        """A 404 is news, unless it may be the script's mistake."""
        invocation.visit.conclude(Outcome.GONE, cause)
        invocation.counts.gone += 1
        is_first = invocation.queued.depth == 0 and invocation.visit.service in self._first_services
        if is_first or not (invocation.formers or invocation.visit.follows):
            invocation.fail(cause)

    async def is_redirected_away(self, reading: Reading, description: Description) -> bool:
        """For a page that lacks a REQUIRED value: whether it is another kind of page, for good.

        Its service was broken off, so a renamed object gives nothing either. But it still shows.
        """
        evidence = await self.gather(reading, description)
        if not (evidence.is_moved_for_good and pages.leads_elsewhere(evidence)):
            return False
        known, page = evidence.known or Facts(), reading.page
        has_same_markup = bool(known.markup) and has_markup(page, known.markup)
        return not (has_same_markup or shown_labels(page, known.labels))

    async def gather(self, reading: Reading, description: Description) -> PageEvidence:
        invocation, facts, trail = reading.invocation, description.facts, reading.pending.trail
        former, service = invocation.former, invocation.visit.service
        evidence = PageEvidence(facts, self._memory.habits[service or ""], former)
        evidence.is_first_run = not self._memory.previous
        evidence.has_body = bool(reading.page.body.strip())
        evidence.takes_any_currency = invocation.pending.purpose is Purpose.NEW_CURRENCY
        if trail and trail.follows is not None:
            evidence.before = PageBefore(
                trail.name, trail.position == 1 or trail.size < trail.first_size
            )
        if records := description.records:
            evidence.lacks_keys = bool(description.keyless) and all(
                c.lacks_key(r) for r, c in records
            )
            if evidence.lacks_keys or len(records) == 1:
                evidence.lacking = min(columns.lacking(record) for record, columns in records)
            evidence.has_figure = len(records) == 1 and any(c.has_figure(r) for r, c in records)
        if former and not evidence.known and len(records) == 1:  # it knows only the stored key
            [(record, columns)] = records
            facts.values.append(key_hash(columns.key, cleaned(record)) or 1)
        if reading.has_false_test and evidence.known and not facts.gives:
            if markup := evidence.known.markup:
                evidence.is_filtered = has_markup(reading.page, markup)
            else:  # JSON has none
                evidence.is_filtered = reading.has_value or facts.name == evidence.known.name
        if facts.landing is not None:
            evidence.is_moved_for_good = all(each in _PERMANENT for each in reading.redirects)
            could_matter = pages.leads_elsewhere(replace(evidence, lands_on_other_service=True))
            if could_matter and (evidence.known or reading.pending.is_plain_get):
                is_read = self._memory.is_read_by_another
                evidence.lands_on_other_service = await asyncio.to_thread(
                    is_read, facts.landing, service
                )
        return evidence

    async def judge(
        self, reading: Reading, description: Description, evidence: PageEvidence
    ) -> None:
        invocation, facts = reading.invocation, description.facts
        visit, verdict = invocation.visit, pages.judge_page(evidence)
        can_retry = may_retry(self._site, invocation)
        if verdict.outcome is Outcome.GOOD and pages.may_be_error_page(evidence):
            # By the end of the run, an error page is known from the addresses that it has replaced.
            if await asyncio.to_thread(
                self._memory.is_name_of_failed_page, facts.name, visit.service
            ):
                verdict = PageVerdict(Outcome.FAILED, pages.ERROR_PAGE)
            elif can_retry:
                verdict = PageVerdict(Outcome.UNSURE, pages.ERROR_PAGE)
        visit.conclude(*verdict)
        doubts = Doubts(is_lasting=self._weigh_past(invocation, evidence))
        is_doubtful = description.keyless or not (facts.gives or evidence.is_filtered)
        if is_doubtful and self._memory.previous and not pages.leads_elsewhere(evidence):
            twins = [] if facts.gives else evidence.twins
            doubts.twins = [each.address for each in twins if visit.outcome is Outcome.UNSURE]
            doubts.shown = [] if twins else await self._shown(reading, evidence)
        visit.doubts = doubts if doubts != Doubts() else None
        is_failure = visit.outcome is Outcome.FAILED
        is_unproven = (
            verdict == PageVerdict(Outcome.UNSURE, pages.ERROR_PAGE) and not evidence.former
        )
        visit.may_retry = can_retry and (is_failure or is_unproven or not facts.gives)
        if is_failure:
            invocation.fail(verdict.cause)
        elif visit.outcome is Outcome.GONE:
            invocation.counts.gone += 1
        elif visit.outcome is Outcome.GOOD:
            evidence.habits.learn(facts)

    def _weigh_past(self, invocation: LeasedInvocation, evidence: PageEvidence) -> bool:
        """Notes since when the page has been as it is. True if it has failed for long enough."""
        visit, known = invocation.visit, evidence.known
        if visit.outcome is Outcome.GOOD:
            if not evidence.facts.gives and known and evidence.facts.reads_as(known):
                visit.since = evidence.former.since if evidence.former else 0
            elif not (evidence.facts.gives or evidence.is_first_run or visit.cause):
                visit.since = self._run
            return False
        alike = (each.since for each in invocation.formers if each.cause == visit.cause)
        visit.since = min(alike, default=self._run)
        if visit.since > self._memory.cutoff or visit.outcome is Outcome.GONE:
            return False
        if visit.outcome is Outcome.UNSURE or (visit.cause or "").startswith(pages.OTHER_CURRENCY):
            visit.conclude(Outcome.GOOD, visit.cause if not evidence.facts.gives else None)
            return False
        former = evidence.former
        return former is None or not (former.facts.links or former.facts.own_links)

    async def _shown(self, reading: Reading, evidence: PageEvidence) -> list[int]:
        """The former objects and links of its listing that the page shows, and did not give."""
        visit, facts, formers = reading.invocation.visit, evidence.facts, []
        if visit.position or (evidence.habits.most_given > 1 and visit.listing == visit.address):
            formers = await asyncio.to_thread(self._memory.listing_around, visit)
        known = [each.facts for each in (*formers, evidence.former) if each]
        labels = {label for each in known for label in each.labels}.difference(facts.labels)
        shown = list(map(short_hash, shown_labels(reading.page, sorted(labels))))
        links = {link for each in known for link in each.links}.difference(facts.links)
        if links and not facts.gives:
            shown += links.intersection(self._addresses_on(reading.page))
        return shown[:_MOST_SHOWN]

    def _addresses_on(self, page: Page) -> set[int]:
        anchors = page.document.select("a[href]") if page.is_readable and not page.is_json else ()
        urls = filter(None, (page.resolve(each.attr("href") or "") for each in anchors))
        return {short_hash(self._site.secrets.redact(without_fragment(url))) for url in urls}
