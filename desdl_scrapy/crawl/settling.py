"""From a work in memory to what the database commits for it, and back from a lease."""

from collections.abc import Iterator
from dataclasses import replace

from scrapy.settings import BaseSettings

from desdl_scrapy.crawl.work import Child, Work
from desdl_scrapy.health.profiles import Profiler
from desdl_scrapy.page.urls import without_fragment
from desdl_scrapy.page.walls import wall_of
from desdl_scrapy.runs.encryption import Seal
from desdl_scrapy.runs.invocations import Scene, Task
from desdl_scrapy.runs.pagers import Pagers
from desdl_scrapy.runs.site import Site
from desdl_scrapy.script.syntax import fold
from desdl_scrapy.script.targets import Fetch
from desdl_scrapy.store.history.writing import Outcome, Visit
from desdl_scrapy.store.queue.invocations import Lease, Pending
from desdl_scrapy.store.queue.turns import Finished


class Settler:
    def __init__(self, site: Site, seal: Seal, settings: BaseSettings) -> None:
        self._site = site
        self._seal = seal
        self._max_depth = settings.getint("DESDL_MAX_DEPTH")
        self._wanted_depth = settings.getint("DEPTH_LIMIT")
        self._checks_health = settings.getbool("DESDL_HEALTH_CHECK")
        self._profiler = Profiler()
        self._pagers = Pagers(site.interpreter, settings.getint("DESDL_MAX_BARREN_PAGES"))

    def first(self) -> Iterator[Pending]:
        for init, url in self._site.first_pages:
            yield self._pending(Child(Task(init.service, Fetch(url))), depth=0, parent=None)

    def work(self, lease: Lease) -> Work:
        scene = Scene.from_bytes(self._seal.open(lease.scene_payload)) if lease.scene else None
        return Work(lease, Task.from_bytes(self._seal.open(lease.payload)), scene)

    def finished(self, work: Work) -> Finished:
        lease = work.lease
        self._check_for_wall(work)
        self._count_health(work)
        children = self._within_limits(work)
        scenes = {id(each.scene): each.scene for each in (*children, *work.held) if each.scene}
        packed = {key: scene.to_bytes() for key, scene in scenes.items()}
        names = {key: self._seal.name_of(data.hex()) for key, data in packed.items()}
        return Finished(
            lease.id,
            Visit(lease.address, lease.parent, work.outcome, work.records),
            [
                self._pending(child, lease.depth + 1, lease.address, names.get(id(child.scene)))
                for child in children
            ]
            + [self._held(child, lease, names[id(child.scene)]) for child in work.held],
            {names[key]: self._seal.close(data) for key, data in packed.items()},
            [self._site.secrets.redact(cause).replace("\0", "")[:1000] for cause in work.failures],
            work.tally,
        )

    def _check_for_wall(self, work: Work) -> None:
        """A wall answers 200, so without this the objects behind it would look removed."""
        if work.children or work.held or work.failures or work.page is None:
            return
        missed, matched = _total(work, "missed/"), _total(work, "matched/")
        found_little = not work.records or missed >= max(matched, 1)
        if found_little and self._checks_health and (wall := wall_of(work.page)):
            work.fail(f"it answered with {wall}")
            work.tally.subtract(f"records/{record.layout.table}" for record in work.records)
            work.records = []

    def _count_health(self, work: Work) -> None:
        service, url, counts = fold(work.task.service), work.lease.address, work.tally
        for table, columns in work.broken:
            self._profiler.count_broken(counts, service, table, url, columns)
        if work.outcome is not Outcome.READ and not work.broken:
            return
        found = [] if _is_hollow(work) else work.records
        is_empty = not (found or work.children or work.held)
        if work.task.held is None:
            self._profiler.count_page(counts, service, url, is_empty=is_empty)
        elif is_empty:  # it was counted as a page when it was held
            self._profiler.count_empty(counts, service, url)
        for table in {record.layout.table for record in found}:
            records = [each.values for each in found if each.layout.table == table]
            self._profiler.count_records(counts, service, table, url, records)

    def _held(self, child: Child, lease: Lease, scene: str) -> Pending:
        """It stands for the same page as the work that held it."""
        pending = self._pending(child, lease.depth, lease.parent, scene)
        return replace(pending, address=lease.address, mark=None, is_held=True)

    def _within_limits(self, work: Work) -> list[Child]:
        if not work.children:
            return []
        if 0 < self._wanted_depth <= work.lease.depth:
            work.tally["cut"] += 1
            return []
        if work.lease.depth >= self._max_depth:
            work.fail(f"it is {self._max_depth:,} pages deep, and leads on (DESDL_MAX_DEPTH)")
            return []
        return self._pagers.worth_following(work)

    def _pending(
        self, child: Child, depth: int, parent: str | None, scene: str | None = None
    ) -> Pending:
        site, task = self._site, child.task
        identity = task.target.identity
        values = site.interpreter.values_that_matter(task.service, task.values)
        fingerprint = self._seal.name_of(fold(task.service), identity, sorted(values.items()))
        return Pending(
            depth=depth,
            address=site.secrets.redact(without_fragment(task.target.url)),
            parent=parent,
            payload=self._seal.close(task.to_bytes()),
            fingerprint=None if child.repeat else fingerprint,
            mark=self._seal.name_of(identity) if site.removes_repeated else None,
            once=child.once,
            scene=scene,
        )


def _is_hollow(work: Work) -> bool:
    """A script outputs its records even from a page on which it recognises nothing."""
    missed, matched = _total(work, "missed/"), _total(work, "matched/")
    has_no_key = _total(work, "keyless/") >= len(work.records)
    return missed > matched and (has_no_key or not matched)


def _total(work: Work, kind: str) -> int:
    return sum(count for name, count in work.tally.items() if name.startswith(kind))
