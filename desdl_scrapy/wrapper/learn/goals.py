"""Sets a trial's search going: the goal that it has to meet, and the features that it may use."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from desdl_scrapy.wrapper import names
from desdl_scrapy.wrapper.dom_index import RowCounter, Span, members, union
from desdl_scrapy.wrapper.learn import features
from desdl_scrapy.wrapper.learn.features import Feature
from desdl_scrapy.wrapper.learn.guesses import guess
from desdl_scrapy.wrapper.learn.lesson import ExampleValue
from desdl_scrapy.wrapper.learn.search import Goal
from desdl_scrapy.wrapper.learn.shapes import likenesses
from desdl_scrapy.wrapper.learn.trial import RuleTrial
from desdl_scrapy.wrapper.weights import WEIGHTS


def goal_of(trial: RuleTrial, left: Sequence[ExampleValue]) -> Goal:
    """`left` are the example values that the column's earlier rules do not find."""
    lesson, indexed, frame = trial.lesson, trial.indexed, trial.lesson.frame
    dom = lesson.dom
    refused = indexed.within(dom.span(dom.outermost(each)) for each in lesson.refused)
    unlabelled = trial.usable & ~(trial.wrong | trial.right | refused)
    guesses = guess(trial, unlabelled)
    # An unwrapped row or a list takes every hit. Any other row takes its first.
    takes_all = frame.rows == "order" or lesson.is_list
    taken = _taken(trial, whole_rows=not takes_all)
    late = 0 if takes_all else trial.wrong & (_after_values(trial) | taken) & ~refused
    claimed = unlabelled & _claimed(trial)
    likely = guesses.likely & ~taken & ~claimed & ~indexed.within(lesson.exempt)
    expected = len(frame.guessed) - len(frame.marked) - len(lesson.exempt)
    return Goal(
        wanted=[trial.yielding[mark] for _, mark in left],
        forbidden=(trial.wrong & ~late) | refused,
        late=late,
        likely=likely,
        unlikely=guesses.unlikely | claimed,
        doubtful=guesses.doubtful | (indexed.within(lesson.foreign) & ~trial.right),
        odd=guesses.odd,
        crowded=0 if lesson.is_list else unlabelled & indexed.within(frame.guessed),
        spare_hits=0.4 if frame.rows == "order" else 0,
        count_rows=RowCounter(map(indexed.indexes, frame.guessed))
        if frame.guessed
        else int.bit_count,
        rows=expected if frame.guessed else likely.bit_count(),
        is_once=takes_all and not trial.cutter.cut.split,
        is_list=lesson.is_list,
        namelessness=WEIGHTS.nameless_in_row if frame.is_wrapped else WEIGHTS.nameless,
    )


def _taken(trial: RuleTrial, whole_rows: bool) -> int:
    """What the column's earlier rules have settled."""
    indexed = trial.indexed
    hits = [Span(each, each) for each in trial.lesson.taken]
    if not (hits and whole_rows):
        return indexed.within(hits)
    taken = set(trial.lesson.taken)
    rows = trial.lesson.frame.guessed
    return indexed.within(
        row for row in rows if not taken.isdisjoint(range(row.first, row.last + 1))
    )


def _claimed(trial: RuleTrial) -> int:
    """The places, in or around another column's, that would give its value."""
    dom, indexed = trial.dom, trial.indexed
    found: list[int] = []
    for value, span, _ in trial.lesson.claimed if indexed.reading.is_visible else ():
        around = islice(dom.lineage(dom.around(*span)), 3)
        near = [i for each in around for i in indexed.in_element.get(dom.elements[each], ())]
        found += [i for i in (*indexed.indexes(span), *near) if trial.values(i) == [value]]
    return indexed.mask(found)


def _after_values(trial: RuleTrial) -> int:
    marked, indexed = trial.lesson.frame.marked, trial.indexed
    after = (
        range(mask.bit_length(), indexed.indexes(marked[row]).stop)
        for row, mark in trial.lesson.examples
        if (mask := trial.yielding[mark])
    )
    return union((1 << run.stop) - (1 << run.start) for run in after if run)


def options_of(trial: RuleTrial, goal: Goal) -> list[tuple[Feature, int]]:
    """The seed's features that some example has, each with its mask, cheapest first."""
    options = []
    for feature in _features(trial, goal):
        mask = trial.mask(feature)
        if feature.label and mask.bit_count() < 2 and not feature.is_name:
            # Plain text that is seen once may be someone's data.
            feature = replace(
                feature, cost=feature.cost + WEIGHTS.label_seen_once, is_telling=False
            )
        if trial.lesson.is_list and not trial.cutter.cut.split:
            feature = features.for_list(feature)
        if goal.covered(mask):
            options.append((feature, mask))
    return sorted(options, key=lambda option: option[0].cost)


def _features(trial: RuleTrial, goal: Goal) -> Iterator[Feature]:
    indexed, place = trial.indexed, trial.seed.place
    yield from trial.markup
    yield from trial.labels
    yield from features.part_features(place)
    if len(place.text) < 200:
        yield from (Feature(cost, like=like) for like, cost in likenesses(place.text))
    unwanted = (goal.forbidden | goal.late | goal.unlikely) & trial.usable
    strays = members(indexed.matching(names.step(place.element)) & unwanted)
    for index in sorted(strays, key=lambda i: abs(indexed.positions[i] - trial.seed.position))[:3]:
        yield from features.exclusions(indexed.places[index].element, place.element)
