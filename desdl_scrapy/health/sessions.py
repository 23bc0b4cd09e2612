"""Whether a site was the same at the end of a run as at its start: no logout, no other currency."""

from collections import Counter
from collections.abc import Sequence

from desdl_scrapy.health.facts import Facts

PAGES_COMPARED = 3  # at each end of the run
FEWEST_PAGES_OF_FIRST_RUN = 10


def differences(earlier: Facts, later: Facts) -> set[tuple[str, str]]:
    """Each column that the later page lacks or has in another currency, with which it is."""
    if not later.records:
        return set()
    found = {(column, "it went missing") for column in earlier.columns}
    found -= {(column, "it went missing") for column in later.columns}
    for column, currencies in earlier.currencies.items():
        if set(later.currencies.get(column, ())) - {"", *currencies}:
            found.add((column, "its currency changed"))
    return found


def is_suspect(first: Sequence[Facts], last: Sequence[tuple[Facts, Facts | None]]) -> bool:
    """Whether a last page differs from most first pages, and not as it did in the run before."""
    for now, formerly in last:
        found = _of_most([differences(each, now) for each in first])
        if found & (differences(formerly, now) if formerly else found):
            return True
    return False


def session_changes(pairs: Sequence[tuple[Facts, Facts]]) -> set[tuple[str, str]]:
    """How most of the first pages differ when they are read again."""
    return _of_most([differences(first, again) for first, again in pairs if again.records])


def _of_most(found: Sequence[set[tuple[str, str]]]) -> set[tuple[str, str]]:
    counts = Counter(difference for each in found for difference in each)
    return {difference for difference, count in counts.items() if 2 * count > len(found)}
