"""The scheduler's view of one node, which all of its runs share."""

import logging
import time
from concurrent.futures import Executor, Future
from math import inf

from desdl_scrapy.cluster.nodes import Job, JobState, Node, NodeError, NodeStatus

STOP_SECONDS = 30.0  # for a job that is told to stop, before it is killed

logger = logging.getLogger("desdl")


class NodeMonitor:
    """Polls a node in the background, so that one that hangs does not hold up the others."""

    def __init__(self, node: Node, calls: Executor) -> None:
        self.node = node
        self.status: NodeStatus | None = None  # the last answer
        self.error: NodeError | None = None
        self._calls = calls
        self._poll: Future[NodeStatus] | None = None
        self._is_current = False
        self._most_running = 1
        self._last_sent = ""
        self._kill_times: dict[str, tuple[Job, float]] = {}

    def poll(self) -> Future[NodeStatus] | None:
        """Asks for the node's status, unless the last question is still open."""
        if self._poll:
            return None
        self._poll = self._calls.submit(self.node.status)
        return self._poll

    def update(self) -> None:
        """Takes in the answer if it has come, and kills the jobs that are overdue."""
        self._is_current = False
        if self._poll and self._poll.done():
            poll, self._poll = self._poll, None
            try:
                self.status, self.error, self._is_current = poll.result(), None, True
                running = list(self.status.jobs.values()).count(JobState.RUNNING)
                self._most_running = max(self._most_running, running)
            except NodeError as error:
                if not self.error:
                    logger.warning("%s", error)
                self.status, self.error = None, error
        for id, (job, deadline) in list(self._kill_times.items()):
            if self._is_current and self.state(id) in (JobState.ENDED, JobState.UNKNOWN):
                del self._kill_times[id]
            elif time.monotonic() >= deadline:
                logger.warning("%s: worker %s has not stopped, so it is killed", self.node.name, id)
                self._calls.submit(self.node.stop, job, kill=True)
                del self._kill_times[id]

    def state(self, job: str) -> JobState:
        return self.status.jobs.get(job, JobState.UNKNOWN) if self.status else JobState.UNKNOWN

    @property
    def load(self) -> int:
        return self.status.load if self.status else 0

    @property
    def has_free_slot(self) -> bool:
        return self._is_current and self.load < (self.node.slots or self._most_running)

    @property
    def takes_a_job(self) -> bool:
        """Scrapyd does not tell its slots. To find them, one job at a time waits in its queue."""
        may_probe = not self.node.slots and self.state(self._last_sent) is not JobState.PENDING
        return self.has_free_slot or (self._is_current and may_probe)

    def start(self, job: Job) -> None:
        assert self.status
        try:
            self.node.start(job)
        except NodeError:
            self._is_current = False
            raise
        self._last_sent = job.id
        self.status = self.status._replace(jobs={**self.status.jobs, job.id: JobState.PENDING})

    def stop(self, job: Job) -> None:
        """A stuck worker does not hear the request, and would keep its slot, so a kill follows."""
        if self.state(job.id) is not JobState.ENDED:
            self._calls.submit(self.node.stop, job)
            self.kill_after(job, STOP_SECONDS)

    def kill_after(self, job: Job, seconds: float) -> None:
        self._kill_times[job.id] = job, time.monotonic() + seconds

    def hasten_kills(self, moment: float) -> None:
        for id, (job, deadline) in self._kill_times.items():
            self._kill_times[id] = job, min(deadline, moment)

    def has_kill_due(self, by: float = inf) -> bool:
        """Whether the node is up, with a job that is to be killed by then."""
        return not self.error and any(when <= by for _, when in self._kill_times.values())
