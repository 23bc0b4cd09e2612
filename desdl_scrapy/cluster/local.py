"""This machine as the only node, for a project with no cluster. A worker is a child process."""

import json
import signal
import subprocess
import sys
import threading
from contextlib import suppress

from desdl_scrapy.cluster.nodes import Job, JobState
from desdl_scrapy.cluster.orders import site_script


class LocalNode:
    name = "this machine"

    def __init__(self, database_url: str) -> None:
        self._database_url = database_url
        self._children: dict[str, _Child] = {}

    def load(self) -> int:
        return sum(child.relay.is_alive() for child in self._children.copy().values())

    def versions(self) -> list[str | None]:
        return [None]

    def start(self, job: Job) -> None:
        order = job.order
        arguments = {**order.arguments, "_job": job.id}
        settings = {**order.settings, "DESDL_RUN": job.run, "DESDL_DB": self._database_url}
        self._children[job.id] = _Child([str(site_script(order.site)), arguments, settings])

    def state(self, job: Job) -> JobState:
        if (child := self._children.get(job.id)) is None:
            return JobState.UNKNOWN
        return JobState.RUNNING if child.relay.is_alive() else JobState.ENDED

    def stop(self, job: Job) -> None:
        if child := self._children.get(job.id):
            child.process.send_signal(signal.SIGTERM)

    def last_words(self, job: Job) -> str:
        child = self._children.get(job.id)
        return (child and child.last_line) or "it said nothing"

    def wait(self, seconds: float) -> None:
        """Lets the workers say their last, and kills any that outstays that time."""
        for child in self._children.copy().values():
            child.relay.join(seconds)
            child.process.kill()

    def forget_ended(self) -> None:
        """For a scheduler that runs for months, while no run is being supervised."""
        children = self._children.items()
        self._children = {job: child for job, child in children if child.relay.is_alive()}


class _Child:
    def __init__(self, request: object) -> None:
        self.last_line = ""
        self.process = subprocess.Popen(
            [sys.executable, "-m", "desdl_scrapy.crawl.child"],
            stdin=subprocess.PIPE,
            stderr=subprocess.PIPE,
            errors="replace",
            # Or it would get Ctrl-C twice, and Scrapy takes the second as "stop at once".
            start_new_session=True,
        )
        self.relay = threading.Thread(target=self._relay, args=(request,), daemon=True)
        self.relay.start()

    def _relay(self, request: object) -> None:
        with self.process as process:
            assert process.stdin and process.stderr
            with suppress(BrokenPipeError), process.stdin:
                json.dump(request, process.stdin)
            for line in process.stderr:
                self.last_line = line.strip() or self.last_line
                with suppress(OSError):
                    sys.stderr.write(line)
