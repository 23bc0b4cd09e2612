"""Mends a pattern from the site's last good harvest. A wrong repair is worse than none."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from desdl_scrapy.errors import DesdlError
from desdl_scrapy.health.fit import Cells, Fit, Memory
from desdl_scrapy.health.shapes import FIGURES, cells_of, shape_of
from desdl_scrapy.health.witnesses import dead_witnesses
from desdl_scrapy.page.page import Page
from desdl_scrapy.tables.scheme import Object
from desdl_scrapy.wrapper.bootstrap import TooLittleOverlapError, bootstrap
from desdl_scrapy.wrapper.pattern import Pattern
from desdl_scrapy.wrapper.struck import is_struck
from desdl_scrapy.wrapper.voting import Testimony

KEPT_BACK = 3  # one object in this many is never shown to the learner, and checks the result
FOUND = 0.8  # of the checked objects that had a column must have it again
AGREEING = 0.5  # and of those, this many with the same value

UnchangedPage = tuple[Page, list[Object]]  # one that the old pattern still fits, and its objects


class RepairError(DesdlError):
    """No pattern was found that can be trusted."""


@dataclass(frozen=True)
class Repair:
    pattern: Pattern
    checked_on: int  # objects that it was not learned from


def mend(
    old: Pattern, memory: Memory, pages: Sequence[Page], unchanged: Sequence[UnchangedPage]
) -> Repair:
    """Each try keeps back other objects, as a rare column may be in those alone."""
    errors = []
    for turn in range(KEPT_BACK):
        source = [each for n, each in enumerate(memory.objects) if n % KEPT_BACK != turn]
        try:
            pattern = bootstrap(source, pages, scheme=old.scheme, types=old.types).pattern
            pairs = _recognised(pattern, memory, pages)
            unseen = [(new, memory.cells[n]) for n, new in pairs.items() if n % KEPT_BACK == turn]
            _check_columns(unseen, memory)
            _check_pages(pattern, memory, pages)
            _check_unchanged(pattern, unchanged)
        except TooLittleOverlapError as error:
            errors.append(
                f"the last good harvest is not found on the changed pages: {error.finding}"
            )
        except DesdlError as error:
            errors.append(error.cause)
        else:
            return Repair(pattern, len(unseen))
    raise RepairError(errors[0])


def teach_successor(old: Pattern, pages: Sequence[Page]) -> Repair:
    """Learns a pattern from what the old one's surviving witnesses still find on the pages.

    It must give the same on all of the pages, though it is taught the objects of only half.
    """
    taught = pages[: len(pages) // 2]
    source = [each | {"_page": page.url} for page in taught for each in old.extract(page)]
    pattern = bootstrap(source, pages, scheme=old.scheme, types=old.types).pattern
    checked_on = 0
    for page in pages:
        if (objects := pattern.extract(page)) != old.extract(page):
            raise RepairError(
                f"the successor of a dead witness would find other values on {page.url}"
            )
        checked_on += len(objects) * (page not in taught)
    testimony = sum(map(pattern.testimony, pages), Counter[Testimony]())
    if dead := dead_witnesses(testimony):
        raise RepairError(f"no successor is found for the dead witness of {', '.join(dead)}")
    return Repair(pattern, checked_on)


def _recognised(pattern: Pattern, memory: Memory, pages: Sequence[Page]) -> dict[int, Cells]:
    found = (cells_of(each) for page in pages for each in pattern.extract(page))
    return {n: cells for cells in found if (n := memory.recognise(cells)) is not None}


def _check_columns(pairs: list[tuple[Cells, Cells]], memory: Memory) -> None:
    if not pairs:
        raise RepairError("the new pattern finds no known object that it was not learned from")
    for column, had in Counter(column for _, old in pairs for column in old).items():
        both = [(new[column], old[column]) for new, old in pairs if column in new and column in old]
        if len(both) < FOUND * had:
            raise RepairError(f"{column} is not found on the changed pages")
        agreeing = sum(2 * len(new & old) > len(new | old) for new, old in both)
        # Prices may all have changed, and then their shape is all that can be checked.
        shapes = {shape_of(value) for new, _ in both for value in new}
        if agreeing < AGREEING * len(both) and not shapes <= FIGURES & memory.shapes[column]:
            raise RepairError(f"{column} would get values that are not its own")


def _check_pages(pattern: Pattern, memory: Memory, pages: Sequence[Page]) -> None:
    judgements = [memory.judge(page, pattern.extract(page)) for page in pages]
    if sum(each.fit is Fit.BROKEN for each in judgements) > (1 - FOUND) * len(pages):
        raise RepairError("the new pattern fits only some of the changed pages")
    for found in (each for page in pages for each in pattern.locate(page)):
        if (
            found.column in memory.usual
            and shape_of(found.value) in FIGURES
            and is_struck(found.element)
        ):
            raise RepairError(f"{found.column} would get a value that is struck out")


def _check_unchanged(pattern: Pattern, unchanged: Sequence[UnchangedPage]) -> None:
    """On a page that has not changed it may find less, but nothing else, such as a sidebar's."""
    for page, objects in unchanged:
        right = {(c, v) for each in objects for c, values in cells_of(each).items() for v in values}
        for each in pattern.extract(page):
            for column, values in cells_of(each).items():
                if any((column, value) not in right for value in values):
                    raise RepairError(f"{column} would get other values on {page.url}")
