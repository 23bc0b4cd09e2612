"""The rules that could find a column's remaining examples, from the best down."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import median
from typing import NamedTuple

from desdl_scrapy.wrapper.learn import features
from desdl_scrapy.wrapper.learn.features import Feature
from desdl_scrapy.wrapper.learn.goals import goal_of, options_of
from desdl_scrapy.wrapper.learn.lesson import ColumnLesson, ExampleValue
from desdl_scrapy.wrapper.learn.search import MARGIN, DraftRule, Goal, search
from desdl_scrapy.wrapper.learn.seeds import SearchStart, starts
from desdl_scrapy.wrapper.learn.trial import FILLED, RuleTrial
from desdl_scrapy.wrapper.rules import Cut, Rule

_NO_HEADING = "[^:]$"  # as "For the sauce:" is, among ingredients
_PROSE = 80  # characters


class Candidate(NamedTuple):
    trial: RuleTrial
    goal: Goal
    draft: DraftRule

    @property
    def rule(self) -> Rule:
        chosen = self.draft.features
        css, reading = features.selector(chosen), self.trial.indexed.reading
        return Rule(
            "" if reading.kind == "schema" and css == "script" else css,
            reading,
            sum(each.part for each in chosen),
            tuple(sorted(each.label for each in chosen if each.label)),
            "".join(each.like for each in chosen) or self._unasked_test(),
            self.trial.cutter.cut,
            cell=sum(each.cell for each in chosen),
            own_text=next((each.own_text for each in chosen if each.own_text is not None), None),
        )

    def _unasked_test(self) -> str:
        """A test that shuts out dashes or subheadings, though no example may have one."""
        trial, values = self.trial, self.trial.lesson.values
        if self.draft.mask & trial.dashes:
            return FILLED
        is_plain_list = trial.lesson.is_list and trial.cutter.cut == Cut() and len(values) > 2
        is_terse = median(map(len, values)) < _PROSE and not any(v.endswith(":") for v in values)
        return _NO_HEADING * (is_plain_list and is_terse and trial.indexed.reading.is_visible)


def find_candidates(lesson: ColumnLesson, left: Sequence[ExampleValue]) -> list[Candidate]:
    """The best rule, and those that come within a margin of it, best first."""
    found: list[Candidate] = []
    bound = float("inf")
    for start, trial, goal in _trials(lesson, left):
        if start.cost >= bound:
            break
        if start.cost + goal.losses(trial.usable)[0] < bound:
            is_telling = start.cutter.is_telling or trial.indexed.reading.is_data
            root = DraftRule(0, trial.usable, start.cost, (), is_telling)
            drafts = search(goal, root, options_of(trial, goal), bound)
            found += [Candidate(trial, goal, draft) for draft in drafts]
            bound = min([bound, *(draft.score + MARGIN for draft in drafts)])
    return sorted((each for each in found if each.draft.score < bound), key=lambda c: c.draft.score)


def _trials(
    lesson: ColumnLesson, left: Sequence[ExampleValue]
) -> Iterator[tuple[SearchStart, RuleTrial, Goal]]:
    tried = ((start, RuleTrial(lesson, start.seed, start.cutter)) for start in starts(lesson, left))
    trials = ((start, trial, goal_of(trial, left)) for start, trial in tried if trial.right)
    if lesson.frame.guessed:
        return trials
    # While the rows are not known, there are as many as any reading of the leading value finds.
    every = list(trials)
    rows = max((goal.rows for _, _, goal in every), default=0)
    return ((start, trial, replace(goal, rows=rows)) for start, trial, goal in every)


def with_preference(candidate: Candidate) -> Rule:
    """Adds the narrow selector that settles a tie, and that finds a value on a page quickly."""
    trial, goal, draft = candidate
    rule = candidate.rule
    if trial.lesson.frame.rows != "page" or rule.reading.is_data:
        return rule
    right = draft.mask & trial.right
    shared = [
        feature
        for feature in sorted(trial.markup, key=lambda each: -each.cost)
        if (feature.is_tag or feature.is_name)
        and goal.covered(right & trial.mask(feature)) == goal.covered(right)
    ]
    near = {(f.level, f.is_tag): f for f in shared if not f.is_loose and f.level <= 2}
    far = [f for f in shared if f.is_loose and f.is_name and f.level > 2]
    extra: list[Feature] = [*near.values(), *sorted(far, key=lambda each: each.level)[:1]]
    slots = {each.slot for each in extra}
    prefer = features.selector([*extra, *(f for f in draft.features if f.slot not in slots)])
    return replace(rule, prefer="" if prefer == rule.css else prefer)
