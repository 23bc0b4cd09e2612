"""From a work in memory to what the database commits for it, and back from a lease."""

import re
from collections.abc import Iterator
from dataclasses import replace

from scrapy.settings import BaseSettings

from desdl_scrapy.crawl.job import Job
from desdl_scrapy.crawl.seal import Seal
from desdl_scrapy.crawl.tasks import Scene, Task
from desdl_scrapy.crawl.work import Child, Work
from desdl_scrapy.digests import digest
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.tree import visible_text
from desdl_scrapy.page.urls import without_fragment
from desdl_scrapy.script.syntax import fold
from desdl_scrapy.script.targets import Fetch
from desdl_scrapy.store.exchange import Finished
from desdl_scrapy.store.frontier import Lease, Pending
from desdl_scrapy.store.harvest import Visit

MAX_BARREN_PAGES = 50
ENDLESS = f"a pager seems to have no end: {MAX_BARREN_PAGES} pages in a row gave nothing new"


class Settler:
    def __init__(self, job: Job, seal: Seal, settings: BaseSettings) -> None:
        self._job = job
        self._seal = seal
        self._max_depth = settings.getint("DESDL_MAX_DEPTH")
        self._wanted_depth = settings.getint("DEPTH_LIMIT")

    def first(self) -> Iterator[Pending]:
        for init, url in self._job.first_pages:
            yield self._pending(Child(Task(init.service, Fetch(url))), depth=0, parent=None)

    def work(self, lease: Lease) -> Work:
        scene = Scene.from_bytes(self._seal.open(lease.scene_payload)) if lease.scene else None
        return Work(lease, Task.from_bytes(self._seal.open(lease.payload)), scene)

    def finished(self, work: Work) -> Finished:
        lease = work.lease
        children = self._within_limits(work)
        scenes = {id(child.scene): child.scene for child in children if child.scene}
        packed = {key: scene.to_bytes() for key, scene in scenes.items()}
        names = {key: self._seal.name_of(data.hex()) for key, data in packed.items()}
        return Finished(
            lease.id,
            Visit(lease.address, lease.parent, work.outcome, work.records),
            [
                self._pending(child, lease.depth + 1, lease.address, names.get(id(child.scene)))
                for child in children
            ],
            {names[key]: self._seal.close(data) for key, data in packed.items()},
            [self._job.secrets.redact(cause).replace("\0", "")[:1000] for cause in work.failures],
            work.tally,
        )

    def _within_limits(self, work: Work) -> list[Child]:
        if not work.children:
            return []
        if 0 < self._wanted_depth <= work.lease.depth:
            work.tally["cut"] += 1
            return []
        if work.lease.depth >= self._max_depth:
            work.fail(f"it is {self._max_depth:,} pages deep, and leads on (DESDL_MAX_DEPTH)")
            return []
        service = fold(work.task.service)
        pagers = [child for child in work.children if fold(child.task.service) == service]
        others = [child for child in work.children if fold(child.task.service) != service]
        if pagers and work.page:
            gist, repeats = _gist(work, work.page, others)
            if repeats >= MAX_BARREN_PAGES:
                work.fail(ENDLESS)
                return others
            for child in pagers:
                child.task = replace(child.task, gist=gist, repeats=repeats)
        return work.children

    def _pending(
        self, child: Child, depth: int, parent: str | None, scene: str | None = None
    ) -> Pending:
        job, task = self._job, child.task
        identity = task.target.identity
        values = job.interpreter.values_that_matter(task.service, task.values)
        fingerprint = self._seal.name_of(fold(task.service), identity, sorted(values.items()))
        return Pending(
            depth=depth,
            address=job.secrets.redact(without_fragment(task.target.url)),
            parent=parent,
            payload=self._seal.close(task.to_bytes()),
            fingerprint=None if child.repeat else fingerprint,
            mark=self._seal.name_of(identity) if job.removes_repeated else None,
            once=child.once,
            scene=scene,
        )


def wording_of(page: Page) -> str:
    """Pages past the end of a list differ, if at all, in their numbers."""
    return digest(re.sub(r"[\d\s]+", "", visible_text(page.document)))


def _gist(work: Work, page: Page, others: list[Child]) -> tuple[str, int]:
    """What a page gave, and for how many pages in a row. Its text is read only under suspicion."""
    gave = digest(work.given, [child.task.target.identity for child in others])
    if not work.task.gist.startswith(gave):
        return gave, 0
    gist = gave + wording_of(page)
    return gist, work.task.repeats + 1 if gist == work.task.gist else 1
