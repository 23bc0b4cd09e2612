"""What a pattern's witnesses say of its health: which have died, and which have fallen out."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from desdl_scrapy.page.page import Page
from desdl_scrapy.wrapper.voting import Testimony, Verdict

FIRST_HEARD, THEN_EVERY = 30, 20  # the pages on which all the witnesses are asked
TEACHING_PAGES, TEACHING_ROWS = 2, 10  # the least from which a successor is learned
FEWEST_ROWS = 5
DEAD = 0.9  # of the rows in which a column has a value, those in which a dead witness is silent
RISE = 0.35  # by which the share of rows in which a witness differs must grow
STEADY = 0.65  # of its rows, those in which a witness agrees that still bears a value out

_Verdicts = dict[tuple[str, int], Counter[Verdict]]


class DeadWitnesses(NamedTuple):
    """The columns that have one, and the pages that show it."""

    columns: list[str]
    pages: list[Page]


@dataclass
class Hearing:
    """What one worker has heard from a pattern's witnesses in a run."""

    _read: int = 0
    _pages: list[Page] = field(default_factory=list)
    _testimony: Counter[Testimony] = field(default_factory=Counter)
    _is_over: bool = False

    def is_due(self) -> bool:
        """Counts a page, and says whether to ask all the witnesses about it, which takes time."""
        self._read += 1
        return self._read <= FIRST_HEARD or not self._read % THEN_EVERY

    def add(self, page: Page, heard: Counter[Testimony]) -> DeadWitnesses | None:
        """Takes confirmed pages until there are enough to tell, once, which witnesses are dead."""
        if self._is_over:
            return None
        self._pages.append(page)
        self._testimony += heard
        rows = max((each.total() for each in _by_witness(self._testimony).values()), default=0)
        if len(self._pages) < TEACHING_PAGES or rows < TEACHING_ROWS:
            return None
        pages, self._pages, self._is_over = self._pages, [], True
        columns = dead_witnesses(self._testimony)
        return DeadWitnesses(columns, pages) if columns else None


def dead_witnesses(testimony: Mapping[Testimony, int]) -> list[str]:
    """The columns whose rules, or one of whose voting witnesses, no longer find anything."""
    dead = (
        column
        for (column, _), verdicts in _by_witness(testimony).items()
        if verdicts.total() >= FEWEST_ROWS and _share(verdicts, "silent") >= DEAD
    )
    return list(dict.fromkeys(dead))


def disputed_columns(now: Mapping[Testimony, int], before: Mapping[Testimony, int]) -> list[str]:
    """The columns whose witnesses used to agree, and of which no two do now."""
    former, current = _by_witness(before), _by_witness(now)
    steady = Counter(
        column for (column, _), each in current.items() if _share(each, "agrees") >= STEADY
    )
    disputed = (
        column
        for (column, witness), verdicts in current.items()
        if verdicts["differs"] >= FEWEST_ROWS
        and (was := former.get((column, witness)))
        and _share(verdicts, "differs") - _share(was, "differs") >= RISE
        and steady[column] < 2
    )
    return list(dict.fromkeys(disputed))


def _by_witness(testimony: Mapping[Testimony, int]) -> _Verdicts:
    verdicts: _Verdicts = defaultdict(Counter)
    for (column, witness, verdict), rows in testimony.items():
        verdicts[column, witness][verdict] += rows
    return dict(verdicts)


def _share(verdicts: Counter[Verdict], verdict: Verdict) -> float:
    return verdicts[verdict] / verdicts.total()
