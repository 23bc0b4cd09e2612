"""Applies a script's patterns, and mends one that has stopped fitting.

Doubtful pages are held back in the queue, examined together, and then extracted afresh.
"""

import asyncio
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import islice

from desdl_scrapy.digests import digest
from desdl_scrapy.errors import DesdlError
from desdl_scrapy.health.fit import Fit, Judgement, Memory
from desdl_scrapy.health.witnesses import DeadWitnesses, Hearing
from desdl_scrapy.page.page import Page
from desdl_scrapy.runs.invocations import LeasedInvocation
from desdl_scrapy.runs.packing import Packer
from desdl_scrapy.runs.renamings import former_names
from desdl_scrapy.runs.report import Report
from desdl_scrapy.runs.site import Site
from desdl_scrapy.runs.testimony import count_testimony
from desdl_scrapy.script.syntax import Extract
from desdl_scrapy.store.counts import Counts
from desdl_scrapy.store.database import Database
from desdl_scrapy.store.history import patterns
from desdl_scrapy.store.history.reading import read_objects
from desdl_scrapy.store.history.runs import Run, last_good_run
from desdl_scrapy.store.locks import lock_schema
from desdl_scrapy.store.queue import invocations
from desdl_scrapy.store.queue.open_runs import read_open_run
from desdl_scrapy.tables.scheme import Object
from desdl_scrapy.wrapper.pattern import Pattern

MAX_REMEMBERED = 20_000  # objects of the last good harvest
MAX_EXAMINATIONS = 5  # that mend nothing; after them no page is held
MAX_PAGES_LEARNED_FROM = 30
TRUSTED_AFTER = 5  # confirmed pages; from then on a new page that looks right is not held
_UNCHANGED_PAGES = 3  # on which a repair is checked


@dataclass(frozen=True)
class PatternInUse:
    version: patterns.PatternVersion
    pattern: Pattern

    @property
    def label(self) -> str:
        return f"{self.version.file} v{self.version.version}"


@dataclass(frozen=True)
class Extraction:
    used: PatternInUse
    objects: list[Object]
    judgement: Judgement

    @property
    def misreading(self) -> str | None:
        """Why the objects cannot be believed: known values are on the page, and were missed."""
        if self.judgement.fit is not Fit.BROKEN:
            return None
        file, columns = self.used.version.file, ", ".join(self.judgement.columns)
        return (
            f"{file} misreads {columns}"
            if columns
            else f"{file} no longer finds the objects that are on it"
        )


@dataclass
class _ExtractStep:
    """One EXTRACT: its pattern's versions, the newest first, and what this worker has seen."""

    table: str
    memory: Memory | None
    lineage: list[PatternInUse] = field(default_factory=list)
    fits: Counter[Fit] = field(default_factory=Counter)
    unchanged: list[tuple[Page, list[Object]]] = field(default_factory=list)
    hearing: Hearing = field(default_factory=Hearing)


class Extractor:
    def __init__(
        self, site: Site, report: Report, database: Database, run: Run, packer: Packer
    ) -> None:
        """Blocks while it reads the database."""
        self._site = site
        self._report = report
        self._database = database
        self.run = run
        self._packer = packer
        self.steps = [step for step in site.script.steps() if isinstance(step, Extract)]
        self._states = {step: self._new_state(step) for step in self.steps}
        self._examinations = 0
        self._may_hold = False
        if self.steps:
            self._load_versions()

    async def extract(self, step: Extract, page: Page, counts: Counts) -> Extraction:
        """Adds to `counts` what the pattern's witnesses say."""
        if (examinations := self._report.counts.examined) != self._examinations:
            await asyncio.to_thread(self._load_versions)  # some worker may have made a new one
            self._examinations = examinations
        extraction = self.apply(step, page)
        if extraction.judgement.fit >= Fit.NEW and self._states[step].hearing.is_due():
            await self._hear(step, page, extraction, counts)
        return extraction

    async def _hear(
        self, step: Extract, page: Page, extraction: Extraction, counts: Counts
    ) -> None:
        """Asks all of the pattern's witnesses, and replaces those that have died."""
        state, used = self._states[step], extraction.used
        if not used.pattern.has_witnesses:
            return
        heard = used.pattern.testimony(page)
        count_testimony(counts, state.table, used.version.version, heard)
        is_confirmed = extraction.judgement.fit is Fit.CONFIRMED and used == state.lineage[0]
        may_repair = step.repair and self._may_hold
        if is_confirmed and may_repair and (death := state.hearing.add(page, heard)):
            try:
                await asyncio.to_thread(self._replace_witnesses, step, used, death)
            except DesdlError as error:
                counts.unmended[self._reason(step, error)] += 1

    def _replace_witnesses(self, step: Extract, old: PatternInUse, death: DeadWitnesses) -> None:
        from desdl_scrapy.health.repair import teach_successor

        repair, columns = teach_successor(old.pattern, death.pages), ", ".join(death.columns)
        note = f"replaced a dead witness of {columns}, checked on {repair.checked_on} objects"
        self._add_version(step, old, repair.pattern, note)

    def _reason(self, step: Extract, error: DesdlError) -> str:
        return f"{step.file}: {self._site.secrets.redact(error.cause)}"

    def apply(self, step: Extract, page: Page) -> Extraction:
        """A redesign may reach only some pages, so the older versions stand behind the newest."""
        state, results = self._states[step], []
        for each in state.lineage:
            objects = each.pattern.extract(page)
            unjudged = Judgement(Fit.NEW if objects else Fit.DOUBTFUL)
            judgement = state.memory.judge(page, objects) if state.memory else unjudged
            results.append(Extraction(each, objects, judgement))
            if judgement.fit >= Fit.NEW:
                break
        return max(results, key=lambda result: (bool(result.objects), result.judgement.fit))

    def newest_labels(self) -> list[str]:
        return [state.lineage[0].label for state in self._states.values()]

    def as_before(self, step: Extract, label: str, objects: list[Object]) -> Extraction:
        """For an unchanged page, from which that version has extracted these objects."""
        lineage = self._states[step].lineage
        used = next((each for each in lineage if each.label == label), lineage[0])
        return Extraction(used, objects, Judgement(Fit.CONFIRMED))

    def should_hold(self, step: Extract, page: Page, extraction: Extraction) -> bool:
        """Counts how the page fits, and says whether it must wait for an examination."""
        state, counts, fit = self._states[step], self._report.counts, extraction.judgement.fit
        state.fits[fit] += 1
        if fit is Fit.CONFIRMED and len(state.unchanged) < _UNCHANGED_PAGES:
            state.unchanged.append((page, extraction.objects))
        is_spent = counts.examined - counts.repaired >= MAX_EXAMINATIONS
        if not (step.repair and state.memory and self._may_hold) or is_spent:
            return False
        if fit is Fit.NEW:  # two columns may have changed places, unseen
            is_proven = counts.examined or state.fits[Fit.CONFIRMED] >= TRUSTED_AFTER
            return not is_proven or state.fits[Fit.BROKEN] > 0
        return fit < Fit.NEW

    async def examine(self, invocation: LeasedInvocation) -> None:
        """Mends what the held pages show to be broken. They are released when it commits."""
        invocation.counts.add(await asyncio.to_thread(self._examine, invocation))
        self._examinations = -1

    def _examine(self, invocation: LeasedInvocation) -> Counts:
        self._load_versions()
        with self._database.reading() as connection:
            held = [invocation.queued, *invocations.read_held(connection, self.run.id)]
        pages = defaultdict(list)
        for pending in map(self._packer.pending, held):
            assert pending.held and pending.scene
            pages[pending.held.step].append(pending.scene.document)
        counts = Counts(examined=1)
        for number, step in enumerate(self.steps):
            try:
                counts.repaired += self._mend(step, pages[number])
            except DesdlError as error:
                counts.unmended[self._reason(step, error)] += 1
        return counts

    def _mend(self, step: Extract, pages: list[Page]) -> bool:
        from desdl_scrapy.health.repair import mend

        state = self._states[step]
        fits = [(self.apply(step, page).judgement.fit, page) for page in pages]
        broken = [page for fit, page in fits if fit is Fit.BROKEN]
        doubtful = [page for fit, page in fits if fit is Fit.DOUBTFUL]
        # A few doubtful pages are an ordinary day's: an empty category, a product without a price.
        is_widespread = 3 * len(doubtful) >= max(state.fits.total(), len(pages), 1)
        state.fits.clear()
        if state.memory is None or not (broken or is_widespread):
            return False
        old, samples = state.lineage[0], [*broken, *doubtful][:MAX_PAGES_LEARNED_FROM]
        repair = mend(old.pattern, state.memory, samples, state.unchanged)
        note = f"learned from {len(samples)} changed pages, checked on {repair.checked_on} objects"
        self._add_version(step, old, repair.pattern, note)
        return True

    def _add_version(self, step: Extract, old: PatternInUse, pattern: Pattern, note: str) -> None:
        site, run, parent = self.run.site, self.run.id, old.version.version
        text = self._site.secrets.redact(pattern.to_json())
        with self._database.transaction() as connection:
            lock_schema(connection)
            versions = patterns.list_versions(connection, site)
            for each in versions:
                if each.rolled_back and each.text == text:
                    raise DesdlError(f"its repair would be version {each.version}, rolled back")
            # Another worker may have come first.
            if not any((each.parent, each.run) == (parent, run) for each in versions):
                patterns.add_version(connection, site, step.file, text, run, parent, note)
        self._load_versions()  # another EXTRACT may use the same file

    def _load_versions(self) -> None:
        site, run = self.run.site, self.run.id
        with self._database.transaction() as connection:
            lock_schema(connection)
            # A trial on a few pages is no ground for a new version.
            open_run = read_open_run(connection, run)
            self._may_hold = open_run is not None and open_run.page_limit is None
            for step, state in self._states.items():
                text = step.pattern.to_json()
                state.lineage = [
                    PatternInUse(each, Pattern.from_json(each.text, f"version {each.version}"))
                    for each in patterns.versions_for(connection, site, step.file, text, run)
                ]

    def _new_state(self, step: Extract) -> _ExtractStep:
        table = self._site.script.table_of(step)
        return _ExtractStep(table, self._remember(table, _columns_of(step)))

    def _remember(self, table: str, columns: list[str]) -> Memory | None:
        run = self.run
        with self._database.reading() as connection:
            good = last_good_run(connection, run.site, run.parameters)
        if not good or table not in good.report.get("changes", {}):
            return None
        names = {name: name for name in ("_page", *columns)}
        renamed = former_names(good.counts.renamed, table)
        names |= {stored: former for stored, former in renamed.items() if former in columns}
        stored = islice(read_objects(self._database, table, site=run.site), MAX_REMEMBERED)
        objects = ({names[name]: each[name] for name in each if name in names} for each in stored)
        # One product in two categories is one object of the page.
        distinct = {digest(each): each for each in objects if each.keys() - {"_page"}}
        return Memory(distinct.values()) if distinct else None


def _columns_of(step: Extract) -> list[str]:
    variants = step.pattern.scheme.variants
    return list(dict.fromkeys(column.name for variant in variants for column in variant))
