"""One leased invocation, and all that it has given so far. It is committed whole or not at all."""

from collections import Counter
from dataclasses import dataclass, field

from scrapy import Request
from scrapy.http import Response

from desdl_scrapy.page.page import Page
from desdl_scrapy.runs.invocations import Scene, Task
from desdl_scrapy.store.history.writing import Outcome, Record
from desdl_scrapy.store.queue.invocations import Lease

# Keys of a request's meta.
WORK = "desdl_work"  # the Work that it belongs to, through redirects and retries
CHILD = "desdl_child"  # the Child that it proposes, which is stored and not yet sent


@dataclass(slots=True)
class Child:
    task: Task
    repeat: bool = False
    once: bool = False
    scene: Scene | None = None


@dataclass(eq=False)
class Work:
    lease: Lease
    task: Task
    scene: Scene | None = None  # for a click, or a page that was held
    page: Page | None = None  # the last that its service read
    outcome: Outcome = Outcome.READ
    records: list[Record] = field(default_factory=list)
    children: list[Child] = field(default_factory=list)
    held: list[Child] = field(default_factory=list)  # its pages that wait for an examination
    broken: list[tuple[str, str]] = field(default_factory=list)  # tables, with misread columns
    failures: list[str] = field(default_factory=list)
    tally: Counter[str] = field(default_factory=Counter)
    given: list[str] = field(default_factory=list)  # digests of its records
    tickets: list[int] = field(default_factory=list)  # of its items
    # The request whose callback has run. The work is done once its items have left the scraper.
    answered: Request | None = None
    response: Response | None = None

    def fail(self, cause: object, outcome: Outcome = Outcome.FAILED) -> None:
        """What it gave is kept; but what was last found on or beneath it will not look removed."""
        if str(cause) not in self.failures[-1:]:  # as when each of its records fails alike
            self.failures.append(str(cause))
        self.outcome = outcome
