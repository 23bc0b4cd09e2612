"""An invocation in a worker's memory: pending until it is queued, and leased while it is read."""

from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from desdl_scrapy.errors import OverdueError
from desdl_scrapy.health.visits import Outcome, Visit
from desdl_scrapy.page.page import Page
from desdl_scrapy.script.targets import Fetch, Gesture, Target
from desdl_scrapy.script.variables import Value
from desdl_scrapy.store.counts import Counts
from desdl_scrapy.store.history.writing import Record
from desdl_scrapy.store.queue.invocations import QueuedInvocation


class Purpose(StrEnum):
    HARVEST = "harvest"
    RETRY = "retry"  # of a page that failed earlier in the run
    NEW_CURRENCY = "new currency"  # the same, where most pages failed for their currency
    CHECK = "check"  # it is read to test the run, and outputs and invokes nothing


@dataclass
class Scene:
    """How a browser gets to a page that was read: a document, and the clicks made on it since."""

    document: Page
    gestures: tuple[Gesture, ...] = ()
    # Digests of the records and clicks that the page has given, in any of its states.
    given: Counter[str] = field(default_factory=Counter)
    before: Page | None = None  # of a held page: as it was before a click changed it


@dataclass(frozen=True, slots=True)
class Trail:
    """What a page of a listing must know of the pages before it."""

    listing: int
    position: int = 0  # 0 unless its own service invoked it
    follows: int | None = None  # the page before, if this one is its next page
    name: str = ""  # of the page before
    size: int = 0  # how much that page gave, if that is known
    gist: str = ""  # a digest of what it gave or, if nothing, of its words
    alike: int = 0  # how many pages in a row up to it gave nothing new
    first_size: int = 0
    first_gist: str = ""


@dataclass(frozen=True, slots=True)
class HeldPage:
    """A page that waits for an examination, with what is already known of it."""

    step: int  # which of the script's EXTRACTs is still to run on it
    visit: tuple[int, int] | None = None  # its address and context
    links: list[int] = field(default_factory=list)
    own_links: list[int] = field(default_factory=list)
    retry: int | None = None  # the invocation that would fetch it again, if that is safe


@dataclass(slots=True)
class PendingInvocation:
    service: str
    target: Target
    values: dict[str, Value] = field(default_factory=dict)  # by folded name
    headers: dict[str, str] = field(default_factory=dict)
    invoker: str = ""  # the invoking service's folded name
    repeat: bool = False
    once: bool = False  # RemoveRepeated has asked that its request be new to the run
    scene: Scene | None = None  # for a click, or a page that is held
    trail: Trail | None = None
    held: HeldPage | None = None
    purpose: Purpose = Purpose.HARVEST
    sitemap: int | None = None  # the number of the INIT, if this is one of its sitemaps
    stamp: str = ""  # its page is taken to be unchanged while this is
    # What a user's Scrapy components have put on its request.
    meta: dict[str, Any] = field(default_factory=dict)
    cookies: Any = None
    priority: int = 0

    @property
    def is_plain_get(self) -> bool:
        is_get = isinstance(self.target, Fetch) and self.target.method == "GET"
        return is_get and not self.repeat


@dataclass(eq=False)
class LeasedInvocation:
    """An invocation, and all that it has given so far. It is committed whole or not at all."""

    queued: QueuedInvocation
    pending: PendingInvocation
    visit: Visit
    formers: list[Visit] = field(default_factory=list)  # the last published run's, at its address
    lease: object = field(default_factory=object)  # tells this lease from another of the same row
    is_judged: bool = False
    is_overdue: bool = False
    records: list[Record] = field(default_factory=list)
    children: list[PendingInvocation] = field(default_factory=list)
    held: list[PendingInvocation] = field(default_factory=list)
    other_visits: list[Visit] = field(default_factory=list)  # for what was kept or filtered
    failures: list[str] = field(default_factory=list)
    counts: Counts = field(default_factory=Counts)

    @property
    def former(self) -> Visit | None:
        """Its address's last good visit. A page that is read in parts has one for each."""
        good = (each for each in self.formers if each.outcome is Outcome.GOOD)
        return max(good, key=lambda each: (each.read_in, each.facts.gives), default=None)

    def fail(self, cause: object) -> None:
        """What it gave is kept; but what was last found on or beneath it will not be removed."""
        self.is_overdue |= isinstance(cause, OverdueError)
        if str(cause) not in self.failures[-1:]:  # as when each of its records fails alike
            self.failures.append(str(cause))
