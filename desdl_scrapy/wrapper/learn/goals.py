"""Sets a trial's search going: the goal that it has to meet, and the features that it may use."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from desdl_scrapy.page.regexes import compile_regex
from desdl_scrapy.wrapper import names
from desdl_scrapy.wrapper.dom_index import Span
from desdl_scrapy.wrapper.learn import features
from desdl_scrapy.wrapper.learn.features import Feature
from desdl_scrapy.wrapper.learn.guesses import guess
from desdl_scrapy.wrapper.learn.lesson import ColumnLesson, ExampleValue
from desdl_scrapy.wrapper.learn.markup_features import exclusions
from desdl_scrapy.wrapper.learn.search import Goal
from desdl_scrapy.wrapper.learn.shapes import likenesses, literal
from desdl_scrapy.wrapper.learn.trial import RuleTrial
from desdl_scrapy.wrapper.masks import RowCounter, members, union
from desdl_scrapy.wrapper.places import TEXT, has_own_text
from desdl_scrapy.wrapper.weights import WEIGHTS

_OPENING = re.compile(r"©|[^\d\s]{8,}(?= \d|$)|[^\d\s]+ [^\d\s]+")
_OPENINGS = 8  # wrong places whose first words are looked at


def goal_of(trial: RuleTrial, left: Sequence[ExampleValue]) -> Goal:
    """`left` are the example values that the column's earlier rules do not find."""
    lesson, indexed, frame = trial.lesson, trial.indexed, trial.lesson.frame
    dom = lesson.dom
    refused = indexed.within(dom.span(dom.outermost(each)) for each in lesson.refused)
    unlabelled = trial.usable & ~(trial.wrong | trial.right | trial.dashes | refused)
    guesses = guess(trial, unlabelled)
    # A list, or a row with no element, takes every hit. Any other row takes its first.
    takes_all = frame.rows == "order" or lesson.is_list
    taken, wrong = _taken(trial, whole_rows=not takes_all), trial.wrong
    late = 0 if takes_all else trial.wrong & (_after_values(trial) | taken) & ~refused
    if is_alternative(lesson, left):
        taken = _taken(trial, whole_rows=True)
        refused &= ~taken
        wrong &= ~taken
    claimed = unlabelled & _claimed(trial)
    likely = guesses.likely & ~taken & ~claimed & ~indexed.within(lesson.exempt)
    expected = len(frame.guessed) - len(frame.marked) - len(lesson.exempt)
    return Goal(
        wanted=[trial.yielding[mark] for _, mark in left],
        forbidden=(wrong & ~late) | refused,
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
        namelessness=WEIGHTS.nameless_in_row if frame.has_row_elements else WEIGHTS.nameless,
    )


def is_alternative(lesson: ColumnLesson, left: Sequence[ExampleValue]) -> bool:
    """Whether a list's next rule is for rows that its earlier ones find nothing in."""
    if not (lesson.is_list and lesson.taken) or lesson.frame.rows == "order":
        return False
    spans = {lesson.frame.marked[row] for row, _ in left}
    return not any(span.holds(position) for span in spans for position in lesson.taken)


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
    lesson = trial.lesson
    options = []
    for feature in _features(trial, goal):
        mask = trial.mask(feature)
        if not goal.covered(mask) or _has_own_words(feature, goal.count_rows(mask), lesson):
            continue
        if feature.label and mask.bit_count() < 2 and not feature.is_name:
            # Plain text that is seen once may be someone's data.
            cost = feature.cost + WEIGHTS.label_seen_once
            feature = replace(feature, cost=cost, is_telling=False)
        label, is_on_page = feature.label, lesson.frame.rows == "page"
        if is_on_page and label and not names.resembles(label.text, lesson.key.name):
            feature = replace(feature, cost=feature.cost + WEIGHTS.label_unrelated)
        if lesson.is_list and not trial.cutter.cut.split:
            feature = features.for_list(feature)
        options.append((feature, mask))
    return sorted(options, key=lambda option: option[0].cost)


def _has_own_words(feature: Feature, rows: int, lesson: ColumnLesson) -> bool:
    """Whether a feature quotes an example, or a word that the links of most rows lack."""
    if feature.label and feature.label.relation == "reads":
        return 2 * rows <= len(lesson.frame.guessed)
    return any(value in feature.css for value in lesson.values if len(value) > 8)


def _features(trial: RuleTrial, goal: Goal) -> Iterator[Feature]:
    indexed, place = trial.indexed, trial.seed.place
    yield from trial.markup
    yield from trial.labels
    yield from features.part_features(place)
    dom, bases = trial.dom, trial.lesson.frame.bases
    scan = dom.scan_of(trial.seed.position)
    yield from features.cell_features(place, scan, lambda row: dom.position[row] in bases)
    if len(place.text) < 200:
        # A test that only some items of a list pass is fitted to this page's items.
        items = trial.lesson.values if trial.lesson.is_list and trial.seed.is_whole else []
        for like, cost in likenesses(place.text):
            if all(map(compile_regex(like).search, items)):
                yield Feature(cost, like=like)
    unwanted = (goal.forbidden | goal.late | goal.unlikely) & trial.usable
    strays = members(indexed.matching(names.step(place.element)) & unwanted)
    nearest = sorted(strays, key=lambda i: abs(indexed.positions[i] - trial.seed.position))
    if place.reading == TEXT and nearest:
        yield Feature(WEIGHTS.own_text, own_text=has_own_text(place.element))
        if openings := _fixed_openings(trial, nearest[:_OPENINGS]):
            yield Feature(WEIGHTS.fixed_opening, like=f"^(?!{'|'.join(map(literal, openings))})")
    for index in nearest[:3]:
        yield from exclusions(indexed.places[index].element, place.element)


def _fixed_openings(trial: RuleTrial, wrong: Sequence[int]) -> list[str]:
    """The first words of wrong places, such as "Read also", if the site has them more than once."""
    openings = (_OPENING.match(trial.indexed.places[index].text) for index in wrong)
    values = [mark.value for _, mark in trial.lesson.examples]
    alike = trial.indexed.matching(names.tag_css(trial.seed.place.element))
    texts = [trial.indexed.places[index].text for index in members(alike)]
    return [
        opening
        for opening in dict.fromkeys(each[0].strip() for each in openings if each)
        if not any(value.startswith(opening) for value in values)
        and sum(text.startswith(opening) for text in texts) > 1
    ]
