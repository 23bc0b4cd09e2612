"""Extraction that mends itself: doubtful pages are held back, examined, and extracted afresh."""

import asyncio
from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field
from itertools import islice

from desdl_scrapy.crawl.renamings import former_names
from desdl_scrapy.crawl.work import Child, Work
from desdl_scrapy.digests import digest
from desdl_scrapy.errors import DesdlError
from desdl_scrapy.health.fit import Fit, Judgement, Memory
from desdl_scrapy.health.profiles import count_name
from desdl_scrapy.page.page import Page
from desdl_scrapy.runs.encryption import Seal
from desdl_scrapy.runs.invocations import Scene, Task
from desdl_scrapy.runs.reading import Reading
from desdl_scrapy.runs.report import Report
from desdl_scrapy.runs.site import Site
from desdl_scrapy.script.effects import Output
from desdl_scrapy.script.syntax import Extract, fold
from desdl_scrapy.script.targets import Fetch
from desdl_scrapy.store.database import Database, lock_schema
from desdl_scrapy.store.history import patterns
from desdl_scrapy.store.history.reading import read_objects
from desdl_scrapy.store.history.runs import Run, last_good_run
from desdl_scrapy.store.queue import invocations
from desdl_scrapy.store.queue.open_runs import read_crawl
from desdl_scrapy.tables.scheme import Object
from desdl_scrapy.wrapper.pattern import Pattern

MAX_REMEMBERED = 20_000  # objects of the last good harvest
MAX_EXAMINATIONS = 5  # that mend nothing; after them no page is held
MAX_PAGES_LEARNED_FROM = 30
TRUSTED_AFTER = 5  # confirmed pages; from then on a new page that looks right is not held
_WITNESSES = 3


@dataclass(frozen=True)
class InUse:
    version: patterns.Version
    pattern: Pattern

    @property
    def label(self) -> str:
        return f"{self.version.file} v{self.version.version}"


@dataclass
class _Wrapper:
    """One EXTRACT: its pattern's versions, the newest first, and what this worker has seen."""

    table: str
    memory: Memory | None
    lineage: list[InUse] = field(default_factory=list)
    fits: Counter[Fit] = field(default_factory=Counter)
    witnesses: deque[tuple[Page, list[Object]]] = field(default_factory=deque)

    def extract(self, page: Page) -> tuple[InUse, list[Object], Judgement]:
        """A redesign may reach only some pages, so the older versions stand behind the newest."""
        results = []
        for each in self.lineage:
            objects = each.pattern.extract(page)
            unjudged = Judgement(Fit.NEW if objects else Fit.DOUBTFUL)
            judgement = self.memory.judge(page, objects) if self.memory else unjudged
            results.append((each, objects, judgement))
            if judgement.fit >= Fit.NEW:
                break
        return max(results, key=lambda result: (bool(result[1]), result[2].fit))


def reread_count(version: patterns.Version) -> str:
    """The name under which a run counts the held pages that a version has extracted."""
    return f"reread/{version.version}"


class Mender:
    def __init__(
        self, site: Site, report: Report, database: Database, run: Run, seal: Seal
    ) -> None:
        """Blocks while it reads the database."""
        self._site = site
        self._report = report
        self._database = database
        self._run = run
        self._seal = seal
        self.steps = [step for step in site.script.steps() if isinstance(step, Extract)]
        self._wrappers = {step: self._new_wrapper(step) for step in self.steps}
        self._examinations = 0
        self._may_hold = False
        if self.steps:
            database.ensure(patterns.patterns)
            self._load_versions()

    async def extract(self, reading: Reading, output: Output) -> tuple[InUse, list[Object]]:
        """The page's objects: none for now, if it is held back."""
        step, work, tally = output.step, reading.work, self._report.tally
        assert isinstance(step, Extract)
        if tally["examined"] != self._examinations:  # some worker may have made a new version
            examinations = tally["examined"]
            await asyncio.to_thread(self._load_versions)
            self._examinations = examinations
        wrapper = self._wrappers[step]
        used, objects, judgement = wrapper.extract(reading.page)
        if work.task.held is None:
            wrapper.fits[judgement.fit] += 1
            if judgement.fit is Fit.CONFIRMED and len(wrapper.witnesses) < _WITNESSES:
                wrapper.witnesses.append((reading.page, objects))
            if self._should_hold(step, judgement):
                self._hold(reading, output, step)
                reading.pass_over(output, objects)
                return used, []
        else:
            work.tally[reread_count(used.version)] += bool(objects)
            if work.scene and work.scene.before:
                reading.pass_over(output, wrapper.extract(work.scene.before)[1], is_earlier=True)
        if judgement.fit is Fit.BROKEN:
            self._note_broken(work, step, judgement)
        return used, objects

    async def examine(self, work: Work) -> None:
        """Mends what the held pages show to be broken. They are released when `work` commits."""
        work.tally.update(await asyncio.to_thread(self._examine, work), examined=1)
        self._examinations = -1

    def _should_hold(self, step: Extract, judgement: Judgement) -> bool:
        wrapper, tally = self._wrappers[step], self._report.tally
        is_spent = tally["examined"] - tally["repaired"] >= MAX_EXAMINATIONS
        if not (step.repair and wrapper.memory and self._may_hold) or is_spent:
            return False
        if judgement.fit is Fit.NEW:  # two columns may have changed places, unseen
            is_proven = tally["examined"] or wrapper.fits[Fit.CONFIRMED] >= TRUSTED_AFTER
            return not is_proven or wrapper.fits[Fit.BROKEN] > 0
        return judgement.fit < Fit.NEW

    def _hold(self, reading: Reading, output: Output, step: Extract) -> None:
        values = {fold(value.name): value for value in output.values}
        page = reading.page
        task = Task(reading.service.name, Fetch(page.url), values, held=self.steps.index(step))
        reading.work.held.append(Child(task, repeat=True, scene=Scene(page, before=reading.before)))

    def _note_broken(self, work: Work, step: Extract, judgement: Judgement) -> None:
        columns = ", ".join(judgement.columns or _columns_of(step))
        work.broken.append((self._wrappers[step].table, columns))
        if not judgement.columns:
            work.fail(f"{step.file} no longer finds the objects that are on it ({columns})")

    def _examine(self, work: Work) -> Counter[str]:
        self._load_versions()
        with self._database.reading() as connection:
            held = [work.lease, *invocations.read_held(connection, self._run.id)]
        pages = defaultdict(list)
        for lease in held:
            number = Task.from_bytes(self._seal.open(lease.payload)).held
            pages[number].append(Scene.from_bytes(self._seal.open(lease.scene_payload)).document)
        outcomes: Counter[str] = Counter()
        for number, step in enumerate(self.steps):
            try:
                outcomes["repaired"] += self._mend(step, pages[number])
            except DesdlError as error:
                cause = self._site.secrets.redact(error.cause)
                outcomes[count_name("unmended", self._wrappers[step].table, cause)] += 1
        return outcomes

    def _mend(self, step: Extract, pages: list[Page]) -> bool:
        from desdl_scrapy.health.repair import RepairError, mend

        wrapper = self._wrappers[step]
        fits = [(wrapper.extract(page)[2].fit, page) for page in pages]
        broken = [page for fit, page in fits if fit is Fit.BROKEN]
        doubtful = [page for fit, page in fits if fit is Fit.DOUBTFUL]
        # A few doubtful pages are an ordinary day's: an empty category, a product without a price.
        is_widespread = 3 * len(doubtful) >= max(wrapper.fits.total(), len(pages), 1)
        wrapper.fits.clear()
        if wrapper.memory is None or not (broken or is_widespread):
            return False
        old, samples = wrapper.lineage[0], [*broken, *doubtful][:MAX_PAGES_LEARNED_FROM]
        repair = mend(old.pattern, wrapper.memory, samples, list(wrapper.witnesses))
        text = self._site.secrets.redact(repair.pattern.to_json())
        note = f"learned from {len(samples)} changed pages, checked on {repair.checked_on} objects"
        site = self._run.site
        with self._database.transaction() as connection:
            lock_schema(connection)
            for each in patterns.list_versions(connection, site):
                if each.rolled_back and each.text == text:
                    raise RepairError(f"its repair would be version {each.version}, rolled back")
            parent = old.version.version
            patterns.add_version(connection, site, step.file, text, self._run.id, parent, note)
        self._load_versions()  # another EXTRACT may use the same file
        return True

    def _load_versions(self) -> None:
        site, run = self._run.site, self._run.id
        with self._database.transaction() as connection:
            lock_schema(connection)
            # A trial on a few pages is no ground for a new version.
            crawl = read_crawl(connection, run)
            self._may_hold = crawl is not None and crawl.page_limit is None
            for step, wrapper in self._wrappers.items():
                text = step.pattern.to_json()
                wrapper.lineage = [
                    InUse(each, Pattern.from_json(each.text, f"version {each.version}"))
                    for each in patterns.versions_for(connection, site, step.file, text, run)
                ]

    def _new_wrapper(self, step: Extract) -> _Wrapper:
        table = self._site.script.table_of(step)
        return _Wrapper(table, self._remember(table, _columns_of(step)))

    def _remember(self, table: str, columns: list[str]) -> Memory | None:
        run = self._run
        with self._database.reading() as connection:
            good = last_good_run(connection, run.site, run.parameters)
        if not good or table not in good.report.get("changes", {}):
            return None
        names = {name: name for name in ("_page", *columns)}
        renamed = former_names(good.report.get("tally", {}), table)
        names |= {stored: former for stored, former in renamed.items() if former in columns}
        stored = islice(read_objects(self._database, table, site=run.site), MAX_REMEMBERED)
        objects = ({names[name]: each[name] for name in each if name in names} for each in stored)
        # One product in two categories is one object of the page.
        distinct = {digest(each): each for each in objects if each.keys() - {"_page"}}
        return Memory(distinct.values()) if distinct else None


def _columns_of(step: Extract) -> list[str]:
    variants = step.pattern.scheme.variants
    return list(dict.fromkeys(column.name for variant in variants for column in variant))
