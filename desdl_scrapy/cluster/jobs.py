"""The jobs of one run: where each starts, and when it counts as lost."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from uuid import uuid4

from desdl_scrapy.cluster.dispatches import Dispatch
from desdl_scrapy.cluster.nodes import Job, JobState, Node, NodeError

START_SECONDS = 300.0  # for a process to start, and join its run
GRACE_SECONDS = 5.0  # for a silent worker to speak again
FAILED_STARTS_TO_BAR = 2

logger = logging.getLogger("desdl")

# Runs that fall due together each see the load that the others have added.
_placing = threading.Lock()


@dataclass
class _Watch:
    node: Node
    has_joined: bool = False
    seen: float = field(default_factory=time.monotonic)


class RunJobs:
    def __init__(self, dispatch: Dispatch, nodes: Sequence[Node], *, share_nodes: bool) -> None:
        """With `share_nodes`, one node may have several of its workers."""
        self._dispatch = dispatch
        self._nodes = nodes
        self._share_nodes = share_nodes
        self._failed_starts: Counter[str] = Counter()
        self.troubles: dict[str, str] = {}  # the last of each node
        by_name = {node.name: node for node in nodes}
        dispatch.jobs = {job: name for job, name in dispatch.jobs.items() if name in by_name}
        self._watches = {job: _Watch(by_name[name]) for job, name in dispatch.jobs.items()}

    def __len__(self) -> int:
        return len(self._watches)

    @property
    def is_barred_everywhere(self) -> bool:
        return not any(map(self._is_welcome, self._nodes))

    def states(self) -> dict[str, JobState]:
        return {job: watch.node.state(self._job(job)) for job, watch in self._watches.items()}

    def excuse(self) -> None:
        """While the database cannot be read, silence tells nothing about a worker."""
        for watch in self._watches.values():
            watch.seen = time.monotonic()

    def drop_lost(self, states: Mapping[str, JobState], beating: Collection[str | None]) -> int:
        """Scrapyd's word is taken only for an ended process. The rest goes by heartbeats."""
        now, lost = time.monotonic(), 0
        for job, state in states.items():
            watch = self._watches[job]
            watch.has_joined |= job in beating
            if job in beating or state is JobState.PENDING:
                watch.seen = now
            is_starting = state is JobState.RUNNING and not watch.has_joined
            patience = START_SECONDS if is_starting else GRACE_SECONDS
            if state is JobState.ENDED or now - watch.seen > patience:
                self._drop(job, state)
                lost += 1
        return lost

    def recruit(self) -> None:
        """Starts the missing workers, on the least busy nodes that answer."""
        dispatch = self._dispatch
        if len(self) >= dispatch.request.nodes:
            return
        with _placing:
            ranked = self._ranked_nodes()
            for node in ranked * (dispatch.request.nodes if self._share_nodes else 1):
                if len(self) < dispatch.request.nodes:
                    self._start(node)

    def stop(self, *, pending_only: bool = False) -> None:
        for job, watch in self._watches.items():
            if not pending_only or watch.node.state(self._job(job)) is JobState.PENDING:
                watch.node.stop(self._job(job))

    def _ranked_nodes(self) -> list[Node]:
        taken = () if self._share_nodes else self._dispatch.jobs.values()
        offers = []
        for node in filter(self._is_welcome, self._nodes):
            try:
                if node.name not in taken:
                    offers.append((node.load(), node, node.versions()))
            except NodeError as error:
                self._note(node, str(error))
        if self._dispatch.version is None:
            newest = (versions[-1] for *_, versions in offers if versions)
            self._dispatch.version = max(filter(None, newest), default=None)
        ranked = []
        for _, node, versions in sorted(offers, key=lambda offer: offer[0]):
            if self._dispatch.version in versions:
                ranked.append(node)
            else:
                self._note(node, f"{node.name}: it lacks the project's version; run `desdl deploy`")
        return ranked

    def _start(self, node: Node) -> None:
        job = self._job(f"run{self._dispatch.run}-{uuid4().hex[:12]}")
        try:
            node.start(job)
        except NodeError as error:
            self._failed_starts[node.name] += 1
            self._note(node, str(error))
            return
        self._watches[job.id] = _Watch(node)
        self._dispatch.jobs[job.id] = node.name
        code = f", with deployed version {job.version}" if job.version else ""
        logger.info("%s: run %s has a worker on %s%s", job.request.site, job.run, node.name, code)

    def _drop(self, id: str, state: JobState) -> None:
        job, watch = self._job(id), self._watches.pop(id)
        del self._dispatch.jobs[id]
        node = watch.node
        if state is not JobState.ENDED:
            node.stop(job)
        if watch.has_joined:
            self._failed_starts[node.name] = 0
        elif state is not JobState.UNKNOWN:
            self._failed_starts[node.name] += 1
        what = "was lost" if watch.has_joined else "did not start"
        why = f" ({node.last_words(job)})" if state is JobState.ENDED else ""
        self._note(node, f"{node.name}: worker {id} {what}{why}")

    def _note(self, node: Node, trouble: str) -> None:
        if self.troubles.get(node.name) != trouble:
            logger.warning("%s: %s", self._dispatch.request.site, trouble)
        self.troubles[node.name] = trouble

    def _is_welcome(self, node: Node) -> bool:
        return self._failed_starts[node.name] < FAILED_STARTS_TO_BAR

    def _job(self, id: str) -> Job:
        return Job(id, self._dispatch.run, self._dispatch.request, self._dispatch.version)
