"""Where the search for a rule starts: an occurrence of an example value, and a cut of its text."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from statistics import mean
from typing import NamedTuple

import regex

from desdl_scrapy.wrapper import names
from desdl_scrapy.wrapper.learn import cuts, relevance
from desdl_scrapy.wrapper.learn.cuts import Cutter, SideText
from desdl_scrapy.wrapper.learn.lesson import ColumnLesson, ExampleValue
from desdl_scrapy.wrapper.learn.marks import Mark, MarkedRow
from desdl_scrapy.wrapper.learn.occurrences import Occurrence
from desdl_scrapy.wrapper.learn.shapes import are_figures, distance, is_alike, is_amount, literal
from desdl_scrapy.wrapper.learn.vocabulary import property_for
from desdl_scrapy.wrapper.places import OWN_TEXT, ReadMode
from desdl_scrapy.wrapper.rules import Cut
from desdl_scrapy.wrapper.weights import WEIGHTS

_SEEDS = 12
_CUTS_TRIED, _CUTS_KEPT = 30, 4
_NAME = regex.compile(r"\p{Lu}\S*(?: \S+){0,2} \p{Lu}\S+")  # of a person
_CONJUNCTIONS = (" and ", " und ", " et ", " og ", " och ")


class SearchStart(NamedTuple):
    cost: float
    seed: Occurrence
    cutter: Cutter


def starts(lesson: ColumnLesson, left: Sequence[ExampleValue]) -> list[SearchStart]:
    """Cheapest first."""
    found = [
        SearchStart(_seed_cost(lesson, seed) + cutter.cost, seed, cutter)
        for row, mark, seed in _seeds(lesson, left)
        for cutter in _cutters(lesson, left, row, mark, seed)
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
        WEIGHTS.around_named if lesson.looks.names(each) else 0.1 * (dom.elements[each].tag == "a")
        for each in dom.elements_in(dom.span(at))
        if dom.text(each) == place.text
    ]
    return max(worth[1:], default=0) + 0.1 * (dom.outermost(at) != at and not any(worth[:1]))


def _cutters(
    lesson: ColumnLesson, left: Sequence[ExampleValue], row: MarkedRow, mark: Mark, seed: Occurrence
) -> list[Cutter]:
    text, end, split = seed.place.text, seed.end, ""
    if lesson.is_list and mark is row.marks[lesson.key][0]:
        listed = [each.value for each in row.marks[lesson.key]]
        if (joined := cuts.separators(text, listed, seed.start)) and (
            split := _splitter(lesson, seed)
        ):
            end = joined[1]
    if seed.is_whole and not split:
        return _uncut(lesson, seed)
    before = fixed_before = text[: seed.start]
    after = fixed_after = text[end:]
    for key, marks in row.marks.items():
        for other in marks if key != lesson.key else ():
            if any(occurrence.place == seed.place for occurrence in other.occurrences):
                fixed_before = fixed_before.rpartition(other.value)[2]
                fixed_after = fixed_after.partition(other.value)[0]
    occurrences = [each.occurrence for _, each in lesson.examples]
    sides = (
        SideText(before, fixed_before, any(occurrence.start == 0 for occurrence in occurrences)),
        SideText(
            after,
            fixed_after,
            any(occurrence.end == len(occurrence.place.text) for occurrence in occurrences),
        ),
    )
    cutters = cuts.cutters(text[seed.start : end], *sides, lesson.values, split)
    return _best_cutters(lesson, left, seed, sorted(cutters, key=lambda cutter: cutter.cost))


def _best_cutters(
    lesson: ColumnLesson, left: Sequence[ExampleValue], seed: Occurrence, cutters: Sequence[Cutter]
) -> list[Cutter]:
    """Of cuts that do the same to every text of the seed's kind, the cheapest stands for all."""

    def values(cutter: Cutter, text: str) -> tuple[str, ...]:
        return tuple(value for value, _ in cutter.values(text))

    examples = [
        (
            mark.value,
            {
                occurrence.place.text
                for occurrence in lesson.occurrences(row, mark)
                if _is_similar(occurrence, seed)
            },
        )
        for row, mark in left[:12]
    ]
    probes = lesson.texts_like(seed.place)
    distinct: dict[object, tuple[float, Cutter]] = {}
    working = (cutter for cutter in cutters if seed.value in values(cutter, seed.place.text))
    for cutter in islice(working, _CUTS_TRIED):
        misses = sum(
            all(value not in values(cutter, t) for t in texts) for value, texts in examples
        )
        outputs = tuple(values(cutter, probe) for probe in probes)
        barren = sum(not (each and is_alike(each[0], lesson.values)) for each in outputs)
        if misses == len(examples) - 1 and _has_own_words(cutter, lesson, sum(map(bool, outputs))):
            continue
        cost = cutter.cost + WEIGHTS.odd_cuts * _oddness(outputs, lesson.values) * (
            not cutter.only_trims
        )
        score = cost + WEIGHTS.cut_misses_example * misses + barren / len(probes)
        distinct.setdefault(
            (outputs, cutter.is_telling, misses), (score, replace(cutter, cost=cost))
        )
    return [
        cutter for _, cutter in sorted(distinct.values(), key=lambda each: each[0])[:_CUTS_KEPT]
    ]


def _has_own_words(cutter: Cutter, lesson: ColumnLesson, texts_cut: int) -> bool:
    """Whether a cut that gives one example rests on a sentence that other pages will lack."""
    if lesson.is_list and len(lesson.examples) > 1 and not cutter.cut.split:
        return bool(cutter.words)
    is_label = ":" in cutter.cut.regex.replace("(?:", "")
    return texts_cut <= 1 and len(cutter.words) > (4 if is_label else 2)


def _oddness(outputs: Sequence[tuple[str, ...]], values: Sequence[str]) -> float:
    """From 0 to 1: how unlike the examples' outlines the cut texts are, if they are figures."""
    return (
        mean(distance(each[0], values) if each else 0.5 for each in outputs)
        if are_figures(values)
        else 0
    )


def _uncut(lesson: ColumnLesson, seed: Occurrence) -> list[Cutter]:
    """A text node ends at a label or a link. Where an editor left that tag out, the words do."""
    left, right = "^", "$"
    if seed.place.reading == OWN_TEXT:
        texts = lesson.texts_like(seed.place, with_label=False)
        for label in filter(None, (each.label for each in lesson.labels(seed.place))):
            if label.relation == "after" and any(each.startswith(label.text) for each in texts):
                left = f"^(?:{literal(label.text)})?"
            if label.relation == "before" and any(f" {label.text}" in each for each in texts):
                right = f"(?: {literal(label.text)}|$)"
    if (left, right) == ("^", "$"):
        return [Cutter(Cut(), 0)]
    return [Cutter(Cut(f"{left}(.+?){right}"), 0), Cutter(Cut(), 0.5)]


def _is_similar(occurrence: Occurrence, seed: Occurrence) -> bool:
    place, model = occurrence.place, seed.place
    is_read_alike = place.reading == model.reading or (
        place.reading.is_visible and model.reading.is_visible
    )
    is_as_short = len(place.text) < 3 * len(model.text) + 200
    return is_read_alike and is_as_short and place.element.tag == model.element.tag


def _may_be_joined(seed: Occurrence) -> bool:
    """Structured data has arrays for its lists, but for keywords."""
    reading = seed.place.reading
    return (
        names.resembles(reading.detail, "keywords tags") if reading.is_data else not reading.is_link
    )


def _splitter(lesson: ColumnLesson, seed: Occurrence) -> str:
    """What parts the list's items where they are in one text, in places like the seed."""
    lists = {row: marks for row in lesson.frame.marked if (marks := row.marks.get(lesson.key))}
    found: list[str] = []
    for row, marks in lists.items():
        values = [mark.value for mark in marks]
        similar = (
            occurrence
            for occurrence in lesson.occurrences(row, marks[0])
            if _is_similar(occurrence, seed)
        )
        joined = filter(None, (cuts.separators(s.place.text, values, s.start) for s in similar))
        found += next(joined, ([], 0))[0]
    if " " in found and any(" " in value for value in lesson.values):
        return ""
    # With one item in every example, a comma is the best guess at what a second would follow.
    is_single = all(len(marks) == 1 for marks in lists.values())
    is_terse = all("," not in value and value.count(" ") < 4 for value in lesson.values)
    is_item = seed.is_whole and seed.place.element.tag in ("a", "li")
    if is_single and is_terse and not is_item and _may_be_joined(seed):
        found = [", "]
    if (
        found
        and all(map(_NAME.fullmatch, lesson.values))
        and names.resembles("authors writers byline", lesson.key.name)
    ):
        found += [", ", *_CONJUNCTIONS]
    # Whoever parts short items with a comma today may use a semicolon tomorrow.
    is_open = ", " in found and is_terse and not any(";" in value for value in lesson.values)
    return cuts.splitter([*found, *[";"] * is_open])
