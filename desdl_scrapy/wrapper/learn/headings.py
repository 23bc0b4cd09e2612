"""Finds the columns that are written once for several rows, as a heading is."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from desdl_scrapy.tables.scheme import Atom
from desdl_scrapy.wrapper import names
from desdl_scrapy.wrapper.learn.looks import Looks
from desdl_scrapy.wrapper.learn.marks import Key, Mark, MarkedRow
from desdl_scrapy.wrapper.learn.occurrences import Occurrence
from desdl_scrapy.wrapper.learn.row_elements import find_row_elements
from desdl_scrapy.wrapper.learn.similar_rows import find_similar_rows

_MOST_HEADINGS = 2


def shared_keys(looks: Looks, rows: Sequence[MarkedRow]) -> list[Key]:
    """The columns whose one occurrence serves several rows, of the examples or of the page."""
    shared = _shared_in_examples(rows)
    own = [without(row, shared) for row in rows]
    atoms = [
        key for key in own[0].marks if key.kind is Atom and all(key in row.marks for row in own)
    ]
    atoms.sort(key=lambda key: own[0].marks[key][0].occurrence.position)
    spare = min(len(row.marks) + len(row.inner) for row in own) - 2  # a row needs two columns
    for count in range(1, min(_MOST_HEADINGS, spare, len(atoms)) + 1):
        if _are_headings(looks, own, atoms[:count]):
            return [*shared, *atoms[:count]]
    return shared


def without(row: MarkedRow, keys: Sequence[Key]) -> MarkedRow:
    return replace(row, marks={key: marks for key, marks in row.marks.items() if key not in keys})


def _shared_in_examples(rows: Sequence[MarkedRow]) -> list[Key]:
    users: dict[tuple[Key, Occurrence], list[Mark]] = defaultdict(list)
    for row in rows:
        for key, marks in row.marks.items():
            if key.kind is Atom:
                users[key, marks[0].occurrence].append(marks[0])
    shared = [key for (key, _), marks in users.items() if len(marks) > _copies(marks[0])]
    is_any_left = all(row.inner or set(row.marks).difference(shared) for row in rows)
    return list(dict.fromkeys(shared)) if is_any_left else []


def _copies(mark: Mark) -> int:
    """How often the page shows the value in just this way."""

    def setting(occurrence: Occurrence) -> object:
        place = occurrence.place
        return place.reading, place.text, names.step(place.element)

    return sum(setting(each) == setting(mark.occurrence) for each in mark.occurrences)


def _are_headings(looks: Looks, rows: Sequence[MarkedRow], keys: Sequence[Key]) -> bool:
    """Whether the other columns make rows of their own, several of which follow one such value."""
    dom = looks.dom
    rests = {without(row, keys): row.marks[keys[-1]][0].occurrence for row in rows}
    elements = find_row_elements(looks, list(rests), frozenset())
    if elements is None or any(rests[rest].position >= at for rest, at in elements.items()):
        return False
    similar = find_similar_rows(looks, {at: [rest] for rest, at in elements.items()}, dom.pages)
    rest, model = next(iter(elements.items()))
    heading = dom.position[rests[rest].place.element]
    group = looks.level(dom.around(heading, model))
    level, classes = looks.level(heading), looks.classes(heading)
    headings = [
        each
        for each in dom.elements
        if dom.elements[each].tag == dom.elements[heading].tag
        and looks.level(each) == level
        and looks.classes(each) == classes
    ]
    followers: dict[int, int] = defaultdict(int)
    for position in similar.sure:
        before = bisect_left(headings, position) - 1
        if before >= 0 and looks.level(dom.around(headings[before], position)) == group:
            followers[before] += 1
    return sum(followers.values()) >= 1.3 * len(followers) > 0
