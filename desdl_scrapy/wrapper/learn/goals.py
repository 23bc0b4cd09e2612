"""Sets a trial's search going: the goal that it has to meet, and the features that it may use."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from desdl_scrapy.wrapper.learn import features, names
from desdl_scrapy.wrapper.learn.features import Feature
from desdl_scrapy.wrapper.learn.guesses import guess
from desdl_scrapy.wrapper.learn.lesson import Value
from desdl_scrapy.wrapper.learn.search import Goal
from desdl_scrapy.wrapper.learn.shapes import likenesses
from desdl_scrapy.wrapper.learn.survey import RowCounter, Span, members, union
from desdl_scrapy.wrapper.learn.trial import Trial


def goal_of(trial: Trial, left: Sequence[Value]) -> Goal:
    """`left` are the example values that the column's earlier rules do not find."""
    lesson, shelf, frame = trial.lesson, trial.shelf, trial.lesson.frame
    survey = lesson.survey
    refused = shelf.within(survey.span(survey.outermost(each)) for each in lesson.refused)
    unlabelled = trial.usable & ~(trial.wrong | trial.right | refused)
    guesses = guess(trial, unlabelled)
    # An unwrapped row or a list takes every hit. Any other row takes its first.
    takes_all = frame.rows == "order" or lesson.is_list
    taken = _taken(trial, whole_rows=not takes_all)
    late = 0 if takes_all else trial.wrong & (_after_values(trial) | taken) & ~refused
    claimed = unlabelled & _claimed(trial)
    likely = guesses.likely & ~taken & ~claimed & ~shelf.within(lesson.exempt)
    expected = len(frame.guessed) - len(frame.marked) - len(lesson.exempt)
    return Goal(
        wanted=[trial.yielding[mark] for _, mark in left],
        forbidden=(trial.wrong & ~late) | refused,
        late=late,
        likely=likely,
        unlikely=guesses.unlikely | claimed,
        doubtful=guesses.doubtful | (shelf.within(lesson.foreign) & ~trial.right),
        odd=guesses.odd,
        crowded=0 if lesson.is_list else unlabelled & shelf.within(frame.guessed),
        spare_hits=0.4 if frame.rows == "order" else 0,
        count_rows=RowCounter(map(shelf.indexes, frame.guessed))
        if frame.guessed
        else int.bit_count,
        rows=expected if frame.guessed else likely.bit_count(),
        is_once=takes_all and not trial.offer.cut.split,
        is_list=lesson.is_list,
        namelessness=1.2 if frame.is_wrapped else 2.0,
    )


def _taken(trial: Trial, whole_rows: bool) -> int:
    """What the column's earlier rules have settled."""
    shelf = trial.shelf
    hits = [Span(each, each) for each in trial.lesson.taken]
    if not (hits and whole_rows):
        return shelf.within(hits)
    taken = set(trial.lesson.taken)
    rows = trial.lesson.frame.guessed
    return shelf.within(row for row in rows if not taken.isdisjoint(range(row.first, row.last + 1)))


def _claimed(trial: Trial) -> int:
    """The places, in or around another column's, that would give its value."""
    survey, shelf = trial.survey, trial.shelf
    found: list[int] = []
    for value, span, _ in trial.lesson.claimed if shelf.reading.is_visible else ():
        around = islice(survey.lineage(survey.around(*span)), 3)
        near = [i for each in around for i in shelf.in_element.get(survey.elements[each], ())]
        found += [i for i in (*shelf.indexes(span), *near) if trial.values(i) == [value]]
    return shelf.mask(found)


def _after_values(trial: Trial) -> int:
    marked, shelf = trial.lesson.frame.marked, trial.shelf
    after = (
        range(mask.bit_length(), shelf.indexes(marked[row]).stop)
        for row, mark in trial.lesson.examples
        if (mask := trial.yielding[mark])
    )
    return union((1 << run.stop) - (1 << run.start) for run in after if run)


def options_of(trial: Trial, goal: Goal) -> list[tuple[Feature, int]]:
    """The seed's features that some example has, each with its mask, cheapest first."""
    options = []
    for feature in _features(trial, goal):
        mask = trial.mask(feature)
        if feature.label and mask.bit_count() < 2 and feature.cost >= 0.9:
            # Plain text that is seen once may be someone's data.
            feature = replace(feature, cost=feature.cost + 0.8, is_telling=False)
        if trial.lesson.is_list and not trial.offer.cut.split:
            feature = features.for_list(feature)
        if goal.covered(mask):
            options.append((feature, mask))
    return sorted(options, key=lambda option: option[0].cost)


def _features(trial: Trial, goal: Goal) -> Iterator[Feature]:
    shelf, place = trial.shelf, trial.seed.place
    yield from trial.markup
    yield from trial.labels
    yield from features.part_features(place)
    if len(place.text) < 200:
        yield from (Feature(cost, like=like) for like, cost in likenesses(place.text))
    unwanted = (goal.forbidden | goal.late | goal.unlikely) & trial.usable
    strays = members(shelf.matching(names.step(place.element)) & unwanted)
    for index in sorted(strays, key=lambda i: abs(shelf.positions[i] - trial.seed.position))[:3]:
        yield from features.exclusions(shelf.places[index].element, place.element)
