"""Learns the rules of one column, from its examples and from the rows that nobody labelled."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from desdl_scrapy.wrapper.dom_index import Span
from desdl_scrapy.wrapper.learn.candidates import Candidate, find_candidates, with_preference
from desdl_scrapy.wrapper.learn.goals import is_alternative
from desdl_scrapy.wrapper.learn.lesson import Claim, ColumnLesson
from desdl_scrapy.wrapper.learn.rival_witnesses import rival_witnesses
from desdl_scrapy.wrapper.learn.witnesses import Agreement, Witness, kept_witnesses, page_witnesses
from desdl_scrapy.wrapper.masks import members
from desdl_scrapy.wrapper.rules import ColumnRules, Rule

_MOST_RULES = 8
_MOST_RIVALS = 3
_CLOSE_CALL = 0.7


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
    while left and len(rules) < _MOST_RULES and (candidates := find_candidates(lesson, left)):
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
            else [*witnesses, *rival_witnesses(candidates, is_whole=not (rules or left))]
        )
        rules.append(replace(with_preference(best), fallback=is_fallback))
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


def _rivals(candidates: Sequence[Candidate]) -> list[Rule]:
    limit = candidates[0].draft.score + _CLOSE_CALL
    return [each.rule for each in candidates[1:] if each.draft.score < limit][:_MOST_RIVALS]
