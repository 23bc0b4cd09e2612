"""Finds a list whose words a redesign has kept, but has divided into other items."""

from collections.abc import Iterable, Iterator

from rapidfuzz import fuzz, utils

from desdl_scrapy.wrapper.bootstrap.indexed_pages import Slot
from desdl_scrapy.wrapper.bootstrap.matcher import RESPELT, SIMILAR, ValueMatch
from desdl_scrapy.wrapper.bootstrap.placements import ColumnLocation, Placement
from desdl_scrapy.wrapper.bootstrap.templates import RowLink

_LEAST_LENGTH = 200  # characters; a shorter list is too like other texts
_INTACT = 0.7  # of a list's items, those that are found whole if it is divided as it was
_LEAST_RATIO, _LEAST_GAIN = 90, 2  # of 100


def place_redivided(column: str, link: RowLink, found: list[ValueMatch]) -> Placement | None:
    """The places that have, between them, more of the list's text than those that were `found`."""
    known = link.record.cells[column]
    wanted = _joined(value.text for value in known)
    intact = sum(match.likeness >= RESPELT for match in found)
    if len(wanted) < _LEAST_LENGTH or intact >= _INTACT * len(known):
        return None
    ratios = (
        (fuzz.ratio(wanted, _joined(slot.text for slot in slots)), location, slots)
        for location, slots in _lists_of_length(link, len(wanted))
    )
    best = max(ratios, key=lambda each: (each[0], each[2][0].is_shown), default=None)
    present = fuzz.ratio(wanted, _joined(match.text for match in found))
    if best is None or best[0] < max(_LEAST_RATIO, present + _LEAST_GAIN):
        return None
    ratio, location, slots = best
    cell = [ValueMatch(slot, 0, len(slot.text), SIMILAR * ratio / 100) for slot in slots]
    return Placement(location, {link: cell}, agreement=1, score=ratio / 100)


def _lists_of_length(link: RowLink, length: int) -> Iterator[tuple[ColumnLocation, list[Slot]]]:
    indexed = link.scope.indexed
    for context in indexed.by_context:
        slots = indexed.within(link.scope.span, context)
        if len(slots) > 1 and 0.8 < sum(len(slot.text) for slot in slots) / length < 1.3:
            yield ColumnLocation("inside", context), slots


def _joined(texts: Iterable[str]) -> str:
    return utils.default_process(" ".join(texts))
