"""Learns the rules of one column, from its examples and from the rows that nobody labelled."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from statistics import median
from typing import NamedTuple

from desdl_scrapy.page.tree import Element
from desdl_scrapy.wrapper import names
from desdl_scrapy.wrapper.dom_index import Span, members
from desdl_scrapy.wrapper.learn import features
from desdl_scrapy.wrapper.learn.features import Feature
from desdl_scrapy.wrapper.learn.goals import goal_of, is_alternative, options_of
from desdl_scrapy.wrapper.learn.lesson import Claim, ColumnLesson, ExampleValue
from desdl_scrapy.wrapper.learn.search import MARGIN, DraftRule, Goal, search
from desdl_scrapy.wrapper.learn.seeds import SearchStart, starts
from desdl_scrapy.wrapper.learn.trial import FILLED, RuleTrial
from desdl_scrapy.wrapper.learn.witnesses import Agreement, Witness, kept_witnesses, page_witnesses
from desdl_scrapy.wrapper.places import OWN_TEXT, TEXT
from desdl_scrapy.wrapper.rules import ColumnRules, Cut, Rule

MOST_RULES = 8
MOST_RIVALS = 3
_CLOSE_CALL = 0.7
_NO_HEADING = "[^:]$"  # as "For the sauce:" is, among ingredients
_PROSE = 80  # characters
_CHILD = re.compile(r"(?: > \*)* > ")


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
        """Shuts out what HTML often has among values, though no example need show it."""
        trial, values = self.trial, self.trial.lesson.values
        if self.draft.mask & trial.dashes:
            return FILLED
        is_plain_list = trial.lesson.is_list and trial.cutter.cut == Cut() and len(values) > 2
        is_terse = median(map(len, values)) < _PROSE and not any(v.endswith(":") for v in values)
        return _NO_HEADING * (is_plain_list and is_terse and trial.indexed.reading.is_visible)


@dataclass
class LearnedColumn:
    """`rivals` fit nearly as well as the first rule. `hits` and `likely` are positions.

    `claims`, by row, and `weakness` are the first rule's.
    """

    column: ColumnRules
    rivals: list[Rule] = field(default_factory=list)
    hits: list[tuple[int, int]] = field(default_factory=list)
    likely: list[int] = field(default_factory=list)
    claims: dict[Span, Claim] = field(default_factory=dict)
    weakness: tuple[bool, float] = (False, 0)


def learn_column(lesson: ColumnLesson) -> LearnedColumn:
    """Adds the best rule for the examples that are left, until none is, and then witnesses."""
    learned = LearnedColumn(
        ColumnRules(lesson.key.name, (), lesson.is_list, skip_struck=lesson.skips_struck)
    )
    standard = page_witnesses(lesson) if lesson.frame.rows == "page" else []
    whole = next((each.rule for each in standard if each.match is Agreement.EXACT), None)
    left = lesson.examples
    rules: list[Rule] = []
    witnesses: list[Witness] = []
    while left and len(rules) < MOST_RULES and (candidates := _candidates(lesson, left)):
        trial, goal, draft = best = candidates[0]
        if not rules:
            learned.rivals = _rivals(candidates)
            learned.claims = dict(_claims(best))
            learned.weakness = any(each.is_positional for each in draft.features), draft.score
        learned.hits += trial.hits(draft.mask & trial.right)
        learned.likely += [position for position, _ in trial.hits(draft.mask & goal.likely)]
        is_fallback = is_alternative(lesson, left)
        left = [(row, mark) for row, mark in left if not trial.yielding[mark] & draft.mask]
        if whole and (left or goal.errors(draft.mask)):
            break  # one standard place that says it all is better than a patchwork
        is_partial = lesson.is_list and not is_fallback and bool(rules)
        witnesses = (
            []
            if is_partial
            else [*witnesses, *_witnesses(candidates, is_whole=not (rules or left))]
        )
        rules.append(replace(_with_preference(best), fallback=is_fallback))
        taken = [position for position, _ in trial.hits(draft.mask)]
        lesson = replace(lesson, taken=[*lesson.taken, *taken])
    if rules := rules or ([whole] if whole else []):
        kept = kept_witnesses(rules, [*standard, *witnesses], lesson)
        learned.column = replace(learned.column, rules=tuple(rules), witnesses=kept)
    return learned


def _claims(candidate: Candidate) -> Iterator[tuple[Span, Claim]]:
    trial, indexed = candidate.trial, candidate.trial.indexed
    if trial.lesson.is_list or not indexed.reading.is_visible:
        return
    hits = set(members(candidate.draft.mask))
    examples = set(members(trial.right))
    for row in trial.lesson.frame.guessed:
        for index in islice(filter(hits.__contains__, indexed.indexes(row)), 1):
            place, value = indexed.places[index], trial.values(index)[0]
            if place.text.count(value) == 1:
                yield row, Claim(value, trial.dom.span_of(place), index in examples)


def _candidates(lesson: ColumnLesson, left: Sequence[ExampleValue]) -> list[Candidate]:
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


def _with_preference(candidate: Candidate) -> Rule:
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


def _witnesses(candidates: Sequence[Candidate], is_whole: bool) -> Iterator[Witness]:
    """Rules that name the value in another way than the best. That `is_whole` if it gives all."""
    best = candidates[0]
    used = _grounds(best)
    for each in candidates[1:]:
        if _is_safe(each, best) and used.isdisjoint(_grounds(each)):
            used |= _grounds(each)
            yield Witness(each.rule, is_apart=is_whole and _is_apart(each, best))
    rule = best.rule
    lesson = best.trial.lesson
    is_run = lesson.is_list or lesson.frame.rows == "order"
    if is_run and lesson.is_always_there and not lesson.frame.is_wrapped:
        # The depth of a list inside its container is the first thing that a template changes.
        yield Witness(replace(rule, css=_CHILD.sub(" ", rule.css)), Agreement.UNSEEN)
    for heading in (each for each in rule.labels if each.relation == "under"):
        if best.trial.lesson.is_list and best.trial.seed.place.element.tag == "p":
            # What one author types as lines under a heading, another sets as a list.
            yield Witness(Rule("li", labels=(replace(heading, apart=None),)), is_apart=False)
    if [label.relation for label in rule.labels] == ["after"] and not best.trial.lesson.is_list:
        # What follows a label may be bare text in one row, and a link in the next.
        element = best.trial.seed.place.element
        if rule.reading == OWN_TEXT:
            yield Witness(
                replace(rule, css=f"{rule.css} > a", reading=TEXT, part=0), is_apart=False
            )
        elif rule.reading == TEXT and element.tag == "a" and isinstance(element.parent, Element):
            yield Witness(
                replace(rule, css=names.step(element.parent), reading=OWN_TEXT), is_apart=False
            )


def _is_apart(one: Candidate, other: Candidate) -> bool:
    """Whether two rules read different parts of the page, and not one text in two ways."""
    dom = one.trial.dom
    places = [
        each.trial.indexed.places[next(members(each.draft.mask & each.trial.right))]
        for each in (one, other)
    ]
    if places[0].reading.is_visible != places[1].reading.is_visible:
        return True
    first, second = sorted(map(dom.span_of, places))
    return first.last < second.first


def _is_safe(candidate: Candidate, best: Candidate) -> bool:
    """A witness stands in just where a column may be absent, so it must not reach a neighbour."""
    trial, goal, draft = candidate
    is_labelled = trial.cutter.is_telling and not trial.lesson.is_shown_whole
    reading = trial.indexed.reading
    is_named = names.resembles(f"{reading.detail} {candidate.rule.css}", trial.lesson.key.name)
    is_in_step = draft.mask.bit_count() == best.draft.mask.bit_count()
    return (
        draft.is_telling
        and (reading.is_visible or reading.is_link or trial.lesson.is_distinctive or is_named)
        and not any(feature.is_positional for feature in draft.features)
        and goal.covered(draft.mask) == len(goal.wanted)
        and not draft.mask & (goal.forbidden | ~(trial.right | goal.likely))
        and (is_labelled or trial.cutter.cut.regex in ("", best.trial.cutter.cut.regex))
        and (is_in_step or trial.lesson.frame.rows == "page")
    )


def _grounds(candidate: Candidate) -> set[object]:
    """What a rule leans on. One that leans on the same things fails when it does."""
    trial = candidate.trial
    label = "label", trial.seed.place.element.tag
    telling = (feature for feature in candidate.draft.features if feature.is_telling)
    grounds: set[object] = {
        label if feature.label else feature.css or "cell" for feature in telling
    }
    if trial.cutter.is_telling:
        grounds.add(label)
    return grounds | {trial.indexed.reading} if trial.indexed.reading.is_data else grounds


def _rivals(candidates: Sequence[Candidate]) -> list[Rule]:
    limit = candidates[0].draft.score + _CLOSE_CALL
    return [each.rule for each in candidates[1:] if each.draft.score < limit][:MOST_RIVALS]
