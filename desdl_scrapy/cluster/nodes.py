"""What a supervisor needs of a place where workers run."""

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
    UNKNOWN = auto()  # the node is down, or has restarted and forgotten it


class Job(NamedTuple):
    """One worker of one run."""

    id: str
    run: int
    request: RunRequest
    version: str | None  # of the deployed project


class Node(Protocol):
    @property
    def name(self) -> str: ...

    def load(self) -> int:
        """How many jobs it has, running or pending."""

    def versions(self) -> list[str | None]:
        """Those of the project that it has, the newest last. None: the project's own files."""

    def start(self, job: Job) -> None: ...

    def state(self, job: Job) -> JobState: ...

    def stop(self, job: Job) -> None:
        """Asks it to commit what it has and leave. Never fails: it may be gone already."""

    def last_words(self, job: Job) -> str:
        """The end of its log, or else where to look."""
