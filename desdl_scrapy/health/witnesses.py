"""What a pattern's witnesses say of its health: which have died, and which have fallen out."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from desdl_scrapy.wrapper.voting import Testimony, Verdict

FEWEST_ROWS = 5
DEAD = 0.9  # of the rows in which a column has a value, those in which a dead witness is silent
RISE = 0.35  # by which the share of rows in which a witness differs must grow
STEADY = 0.65  # of its rows, those in which a witness agrees that still bears a value out

_Verdicts = dict[tuple[str, int], Counter[Verdict]]


def dead_witnesses(testimony: Mapping[Testimony, int]) -> list[str]:
    """The columns whose rules, or one of whose voting witnesses, no longer find anything."""
    dead = (
        column
        for (column, _), verdicts in _by_witness(testimony).items()
        if verdicts.total() >= FEWEST_ROWS and _share(verdicts, "silent") >= DEAD
    )
    return list(dict.fromkeys(dead))


def most_rows(testimony: Mapping[Testimony, int]) -> int:
    """The rows on which the most heard witness was heard."""
    return max((each.total() for each in _by_witness(testimony).values()), default=0)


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
