"""A visit: what became of one page in one run. The last published run's visits are the memory."""

from dataclasses import dataclass, field
from enum import IntEnum, StrEnum

from desdl_scrapy.health.facts import Facts


class Outcome(StrEnum):
    GOOD = "good"
    GONE = "gone"
    FAILED = "failed"
    UNSURE = "unsure"  # it may be right, so there is no alarm; but it proves nothing yet
    KEPT = "kept"  # a user's code raised Keep, or robots.txt forbids it
    FILTERED = "filtered"  # a user's code vetoed or dropped it
    CHECKED = "checked"  # it was read only to test the run, and gave nothing


class Hold(IntEnum):
    """How long the objects that a page had, and that the run did not find, stay current."""

    NONE = 0
    FOR_A_WHILE = 1  # until DESDL_GONE_AFTER runs have not shown them
    FOR_GOOD = 2


HOLDS = {
    Outcome.FAILED: Hold.FOR_GOOD,
    Outcome.KEPT: Hold.FOR_GOOD,
    Outcome.UNSURE: Hold.FOR_A_WHILE,
}


@dataclass(slots=True)
class Doubts:
    """What may still change a page's outcome, once the run has seen all of its pages."""

    # Its listing's former labels and links that it shows. If no page gives one, it has failed.
    shown: list[int] = field(default_factory=list)
    # Pages that were empty before, and that it reads as. If one still is, it is good.
    twins: list[int] = field(default_factory=list)
    # It has failed alike for long enough. If its service is sound, it is gone.
    is_lasting: bool = False


@dataclass(slots=True)
class Visit:
    address: int
    service: str | None  # None: a release that kept no facts made the visit
    listing: int  # the address of the page from which its service reached it, or its own
    context: int | None = None  # a hash of the values that it inherited
    follows: int | None = None  # the address of the page whose pager led to it
    position: int = 0  # how many of its service's own links led to it
    outcome: Outcome = Outcome.GOOD
    cause: str | None = None
    hold: Hold = Hold.NONE
    since: int = 0  # the first run in which it failed in this way, or was empty
    read_in: int = 0  # the run that read it. A later one may carry the visit over.
    invocation: int | None = None
    may_retry: bool = False
    facts: Facts = field(default_factory=Facts)
    doubts: Doubts | None = None
    id: int = 0

    def conclude(self, outcome: Outcome, cause: str | None = None) -> None:
        self.outcome, self.cause, self.hold = outcome, cause, HOLDS.get(outcome, Hold.NONE)
