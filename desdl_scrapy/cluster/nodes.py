"""A node is a place where workers run: a Scrapyd server, or this machine."""

from collections.abc import Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple, Protocol

from desdl_scrapy.cluster.run_requests import RunRequest
from desdl_scrapy.errors import DesdlError


class NodeError(DesdlError):
    """A node cannot be reached, or refuses what it is asked."""


class JobState(Enum):
    PENDING = auto()
    RUNNING = auto()
    ENDED = auto()  # well or badly: Scrapyd does not say
    UNKNOWN = auto()  # the node is down, or has restarted and forgotten the job


class Job(NamedTuple):
    """The process of one worker of one run."""

    id: str
    run: int
    request: RunRequest
    version: str | None  # of the deployed project


class NodeStatus(NamedTuple):
    jobs: Mapping[str, JobState]  # of every project, by id
    versions: Sequence[str | None]  # of this project, the newest last; None is its own folder

    @property
    def load(self) -> int:
        return sum(state is not JobState.ENDED for state in self.jobs.values())


class Node(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def slots(self) -> int | None:
        """How many jobs it runs at once, if that is known."""

    def status(self) -> NodeStatus: ...

    def start(self, job: Job) -> None: ...

    def stop(self, job: Job, *, kill: bool = False) -> None:
        """Asks the job to commit what it has and exit, or kills it. It may be gone already."""

    def last_error(self, job: Job) -> str:
        """The line of its log that says why it ended, or else where to look."""
