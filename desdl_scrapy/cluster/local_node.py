"""This machine as the only node, for a project with no cluster. A worker is a child process."""

import signal
import sys
from contextlib import suppress

from desdl_scrapy.cluster.nodes import Job, JobState
from desdl_scrapy.cluster.run_requests import site_script
from desdl_scrapy.crawl.child_run import ChildRun


class LocalNode:
    name = "this machine"

    def __init__(self, database_url: str) -> None:
        self._database_url = database_url
        self._children: dict[str, _Child] = {}

    def load(self) -> int:
        return sum(child.is_running for child in self._children.copy().values())

    def versions(self) -> list[str | None]:
        return [None]

    def start(self, job: Job) -> None:
        request = job.request
        arguments = {**request.arguments, "_job": job.id}
        settings = {**request.settings, "DESDL_RUN": job.run, "DESDL_DB": self._database_url}
        self._children[job.id] = _Child([str(site_script(request.site)), arguments, settings])

    def state(self, job: Job) -> JobState:
        if (child := self._children.get(job.id)) is None:
            return JobState.UNKNOWN
        return JobState.RUNNING if child.is_running else JobState.ENDED

    def stop(self, job: Job) -> None:
        if child := self._children.get(job.id):
            child.process.send_signal(signal.SIGTERM)

    def last_words(self, job: Job) -> str:
        child = self._children.get(job.id)
        return (child and child.last_line) or "it said nothing"

    def wait(self, seconds: float) -> None:
        """Lets the workers say their last, and kills any that outstays that time."""
        for child in self._children.copy().values():
            child.wait(seconds)
            child.process.kill()

    def forget_ended(self) -> None:
        """For a scheduler that runs for months, while no run is being supervised."""
        children = self._children.items()
        self._children = {job: child for job, child in children if child.is_running}


class _Child(ChildRun):
    def __init__(self, request: list[object]) -> None:
        self.last_line = ""
        super().__init__(request, self._relay)

    def _relay(self, line: str) -> None:
        self.last_line = line.strip() or self.last_line
        with suppress(OSError):
            sys.stderr.write(line)
