"""Where the search for a rule starts: an occurrence of an example value, and a cut of its text."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from desdl_scrapy.wrapper import names
from desdl_scrapy.wrapper.learn import relevance
from desdl_scrapy.wrapper.learn.cuts import Cutter
from desdl_scrapy.wrapper.learn.lesson import ColumnLesson, ExampleValue
from desdl_scrapy.wrapper.learn.marks import Mark, MarkedRow
from desdl_scrapy.wrapper.learn.occurrences import Occurrence
from desdl_scrapy.wrapper.learn.seed_cuts import cutters_for
from desdl_scrapy.wrapper.learn.shapes import is_amount
from desdl_scrapy.wrapper.learn.vocabulary import property_for
from desdl_scrapy.wrapper.places import ReadMode
from desdl_scrapy.wrapper.weights import WEIGHTS

_SEEDS = 12


class SearchStart(NamedTuple):
    cost: float
    seed: Occurrence
    cutter: Cutter


def starts(lesson: ColumnLesson, left: Sequence[ExampleValue]) -> list[SearchStart]:
    """Cheapest first."""
    found = [
        SearchStart(_seed_cost(lesson, seed) + cutter.cost, seed, cutter)
        for row, mark, seed in _seeds(lesson, left)
        for cutter in cutters_for(lesson, left, row, mark, seed)
    ]
    return sorted(found, key=lambda start: start.cost)


def _seeds(
    lesson: ColumnLesson, left: Sequence[ExampleValue]
) -> Iterator[tuple[MarkedRow, Mark, Occurrence]]:
    """One occurrence for each kind of place that a value of the first rows is in."""
    firsts = dict(reversed(left))
    seeds: dict[object, tuple[MarkedRow, Mark, Occurrence]] = {}
    support: dict[object, set[MarkedRow]] = defaultdict(set)
    for row in islice(dict(left), 6):
        mark = firsts[row]
        for occurrence in [mark.occurrence, *lesson.occurrences(row, mark)[:200]]:
            place = occurrence.place
            kind = place.reading, place.element.tag, lesson.look(place), occurrence.is_whole
            seeds.setdefault(kind, (row, mark, occurrence))
            support[kind].add(row)
    costs = {
        kind: seed.cost + _chance_cost(lesson, seed) - WEIGHTS.seed_support * len(support[kind])
        for kind, (_, _, seed) in seeds.items()
    }
    return (seeds[kind] for kind in sorted(costs, key=costs.__getitem__)[:_SEEDS])


def _seed_cost(lesson: ColumnLesson, seed: Occurrence) -> float:
    reading = seed.place.reading
    cost = _reading_cost(lesson, reading) + _chance_cost(lesson, seed)
    if reading.is_visible:
        cost += _nesting_cost(lesson, seed) + WEIGHTS.in_contents * seed.is_in_contents
        cost += WEIGHTS.read_title * (seed.place.element.tag == "title")
    if not seed.is_whole:
        only_drops_sign = lesson.is_amount and is_amount(seed.place.text)
        cost += WEIGHTS.cut_of_attribute * (not reading.is_visible)
        cost += WEIGHTS.needless_cut * (lesson.is_shown_whole and not only_drops_sign)
    return cost


def _reading_cost(lesson: ColumnLesson, reading: ReadMode) -> float:
    lag = WEIGHTS.unshown_amount * lesson.is_amount
    match reading.kind:
        case "text" | "image":
            return 0
        case "own-text":
            return WEIGHTS.read_own_text
        case "text-without":
            return WEIGHTS.read_text_without
        case "lines":
            return WEIGHTS.read_line
        case "state":
            return WEIGHTS.read_state + lag
        case "schema":
            is_other = not reading.detail.startswith(f"{lesson.subject}.")
            return WEIGHTS.read_schema + lag + WEIGHTS.other_subject * is_other
    if reading.is_link:
        return WEIGHTS.read_link * (1 + (reading.kind == "link"))
    is_named = names.resembles(reading.detail, lesson.key.name)
    return WEIGHTS.read_attribute - WEIGHTS.attribute_named * is_named


def _chance_cost(lesson: ColumnLesson, seed: Occurrence) -> float:
    """For a place that may have the examples' values by chance."""
    place, column = seed.place, lesson.key.name
    cost = WEIGHTS.read_drawing * relevance.is_drawing(place)
    cost += WEIGHTS.former_price * (lesson.is_amount and relevance.is_former_price(place, column))
    if lesson.frame.rows != "page":
        return cost
    if relevance.is_in_menu(place.element):
        return cost + WEIGHTS.in_menu + WEIGHTS.unnamed_place * (not lesson.is_distinctive)
    if lesson.is_distinctive or _is_called_so(lesson, seed):
        return cost
    is_price = lesson.is_amount and relevance.has_currency_sign(place)
    return cost + (WEIGHTS.unnamed_price if is_price else WEIGHTS.unnamed_place)


def _is_called_so(lesson: ColumnLesson, seed: Occurrence) -> bool:
    """A headline needs no name, and nor does the property that the column's name stands for."""
    place, column = seed.place, lesson.key.name
    return (
        (seed.is_whole and place.element.closest("h1") is not None)
        or place.reading == ReadMode("schema", property_for(column, lesson.subject))
        or relevance.is_named(place, column, lesson.dom.scan_of(seed.position))
    )


def _nesting_cost(lesson: ColumnLesson, seed: Occurrence) -> float:
    """Chooses among nested elements that show one text.

    A list's items are its links. For an atom it is the innermost link or named element, else the
    outermost element, since a cell outlasts the bold type in it.
    """
    dom, place = lesson.dom, seed.place
    if lesson.is_list and place.element.tag == "li":
        return 0
    if lesson.is_list:
        items = place.element.select("a, li")
        has_item = any(dom.text(dom.position[each]) == seed.value for each in items)
        return (
            WEIGHTS.item_not_link * (place.element.tag != "a") + WEIGHTS.item_around_item * has_item
        )
    at = dom.position[place.element]
    worth = [
        WEIGHTS.around_named
        if lesson.looks.names(each)
        else WEIGHTS.other_nesting * (dom.elements[each].tag == "a")
        for each in dom.elements_in(dom.span(at))
        if dom.text(each) == place.text
    ]
    return max(worth[1:], default=0) + WEIGHTS.other_nesting * (
        dom.outermost(at) != at and not any(worth[:1])
    )
