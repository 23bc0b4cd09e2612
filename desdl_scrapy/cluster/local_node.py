"""This machine as the only node, for a project with no cluster. A worker is a child process."""

import os
import sys
from contextlib import suppress

from desdl_scrapy.cluster.nodes import Job, JobState, NodeError, NodeStatus
from desdl_scrapy.cluster.run_requests import ProjectSites
from desdl_scrapy.crawl.child_run import ChildRun
from desdl_scrapy.errors import InputError

# As many as Scrapyd runs, up to a number that leaves PostgreSQL most of its connections.
DEFAULT_SLOTS = min(4 * (os.cpu_count() or 1), 16)

_ENDED_JOBS_KEPT = 100


class LocalNode:
    name = "this machine"

    def __init__(self, database_url: str, slots: int) -> None:
        self.slots = slots
        self._database_url = database_url
        self._workers: dict[str, _LocalWorker] = {}

    def status(self) -> NodeStatus:
        states = {True: JobState.RUNNING, False: JobState.ENDED}
        workers = self._workers.copy().items()
        return NodeStatus({id: states[worker.is_running] for id, worker in workers}, [None])

    def start(self, job: Job) -> None:
        ended = [id for id, worker in self._workers.items() if not worker.is_running]
        for id in ended[: -_ENDED_JOBS_KEPT - self.slots]:
            del self._workers[id]
        arguments = {**job.request.arguments, "_job": job.id}
        settings = {**job.request.settings, "DESDL_RUN": job.run, "DESDL_DB": self._database_url}
        try:
            script = ProjectSites().script(job.request.site)
            self._workers[job.id] = _LocalWorker([str(script), arguments, settings])
        except (InputError, OSError) as error:
            raise NodeError(f"a worker cannot start ({error})", at=self.name) from error

    def stop(self, job: Job, *, kill: bool = False) -> None:
        if worker := self._workers.get(job.id):
            (worker.process.kill if kill else worker.process.terminate)()

    def last_error(self, job: Job) -> str:
        worker = self._workers.get(job.id)
        return (worker and worker.last_line) or "it said nothing"


class _LocalWorker(ChildRun):
    def __init__(self, request: list[object]) -> None:
        self.last_line = ""
        super().__init__(request, self._relay)

    def _relay(self, line: str) -> None:
        self.last_line = line.strip() or self.last_line
        with suppress(OSError):
            sys.stderr.write(line)
