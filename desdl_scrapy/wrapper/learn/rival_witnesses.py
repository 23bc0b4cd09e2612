"""Makes witnesses of the candidates that lost, and of looser forms of the one that won."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from desdl_scrapy.page.tree import Element
from desdl_scrapy.wrapper import names
from desdl_scrapy.wrapper.learn.candidates import Candidate
from desdl_scrapy.wrapper.learn.witnesses import Agreement, Witness
from desdl_scrapy.wrapper.masks import members
from desdl_scrapy.wrapper.places import OWN_TEXT, TEXT
from desdl_scrapy.wrapper.rules import Rule

_CHILD = re.compile(r"(?: > \*)* > ")


def rival_witnesses(candidates: Sequence[Candidate], is_whole: bool) -> Iterator[Witness]:
    """Rules that find the value in another way than the best candidate does.

    They may vote only if that candidate `is_whole`: it gives all the examples by itself.
    """
    best = candidates[0]
    used = _grounds(best)
    for each in candidates[1:]:
        if _is_safe(each, best) and used.isdisjoint(_grounds(each)):
            used |= _grounds(each)
            yield Witness(each.rule, is_apart=is_whole and _is_apart(each, best))
    rule = best.rule
    lesson = best.trial.lesson
    is_run = lesson.is_list or lesson.frame.rows == "order"
    if is_run and lesson.is_always_there and not lesson.frame.has_row_elements:
        # The depth of a list inside its container is the first thing that a template changes.
        yield Witness(replace(rule, css=_CHILD.sub(" ", rule.css)), Agreement.UNSEEN)
    for heading in (each for each in rule.labels if each.relation == "under"):
        if lesson.is_list and best.trial.seed.place.element.tag == "p":
            # What one author types as lines under a heading, another sets as a list.
            yield Witness(Rule("li", labels=(replace(heading, apart=None),)), is_apart=False)
    if [label.relation for label in rule.labels] == ["after"] and not lesson.is_list:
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
