"""Finds the other ways in which a page says a column's values, and gives each its votes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import IntEnum
from typing import NamedTuple

from rapidfuzz import fuzz, utils

from desdl_scrapy.wrapper import names
from desdl_scrapy.wrapper.learn.lesson import ColumnLesson
from desdl_scrapy.wrapper.learn.marks import MarkedRow
from desdl_scrapy.wrapper.learn.shapes import literal
from desdl_scrapy.wrapper.learn.vocabulary import property_for
from desdl_scrapy.wrapper.places import ReadMode
from desdl_scrapy.wrapper.rules import Cut, Rule
from desdl_scrapy.wrapper.structured import structured_data
from desdl_scrapy.wrapper.voting import RULES_VOTE, agree
from desdl_scrapy.wrapper.weights import WEIGHTS

_KEPT = {"text": 4, "schema": 2, "meta": 2, "state": 1, "guess": 1}  # witnesses of one source
_SPLITS = (r",\s+|,$", r",\s*", r"\s*[;|]\s*")
_NEAR = 85  # of 100
_SITE_NAME = re.compile(r" [-–—|:·•»]+ .+")


class Agreement(IntEnum):
    """How well a rule gives the examples, from the best."""

    EXACT = 0
    SOMETIMES = 1  # exactly, though some example pages lack it
    RESPELT = 2
    UNSEEN = 3  # a guess, which the examples neither bear out nor contradict


class Witness(NamedTuple):
    """A further rule for a column. It votes only if it `is_apart`: it reads other places."""

    rule: Rule
    match: Agreement = Agreement.EXACT
    is_apart: bool = True


def _source_of(rule: Rule) -> str:
    """The kind of place that a rule reads. Those of one kind are right or wrong together."""
    if rule.reading.is_data:
        return rule.reading.kind
    is_meta = rule.reading == ReadMode("attribute", "content") and "itemprop" not in rule.css
    return "meta" if is_meta or rule.css == "title" else "text"


def page_witnesses(lesson: ColumnLesson) -> list[Witness]:
    """For a column that a page has once: the standard places that agree with it, best first."""
    expected = property_for(lesson.key.name, lesson.subject)
    found = []
    for rule in dict.fromkeys(_standard_rules(lesson)):
        path = rule.reading.detail if rule.reading.is_data else rule.css
        is_named = path == expected or names.resembles(
            " ".join(path.split(".")[-2:]), lesson.key.name
        )
        is_own = path.startswith(f"{lesson.subject}.") or path in ("h1", "title")
        if is_named or lesson.is_distinctive or (is_own and not lesson.is_amount):
            may_respell = path in (expected, "h1") or (
                is_own and lesson.is_distinctive and path != "title"
            )
            witness = _best_cut(rule, lesson)
            if witness and (may_respell or witness.match < Agreement.RESPELT):
                rank = path != expected, witness.match, not is_own, not is_named, path.count(".")
                found.append((rank, witness))
    witnesses = [witness for _, witness in sorted(found, key=lambda each: each[0])]
    guess = Rule("", ReadMode("schema", expected))
    if expected and not any(map(guess.find, lesson.dom.scans)) and _may_guess(lesson):
        witnesses.append(Witness(replace(guess, cut=_likely_cut(guess, lesson)), Agreement.UNSEEN))
    return witnesses


def _best_cut(rule: Rule, lesson: ColumnLesson) -> Witness | None:
    matches = ((each, _match(each, lesson)) for each in dict.fromkeys(_with_cuts(rule, lesson)))
    witnesses = (Witness(each, match) for each, match in matches if match is not None)
    return min(witnesses, key=lambda witness: witness.match, default=None)


def _may_guess(lesson: ColumnLesson) -> bool:
    """Whether to keep an untested witness. It would spell an amount in another way."""
    is_bare = all(re.fullmatch(r"\d+(?:\.\d\d?)?", value) for value in lesson.values)
    return lesson.is_always_there and (not lesson.is_amount or is_bare or lesson.is_typed)


def _standard_rules(lesson: ColumnLesson) -> Iterator[Rule]:
    for row in lesson.frame.marked:
        data = structured_data(lesson.dom.scans[row.page].page)
        yield from (Rule("", ReadMode("schema", path)) for path in data.schema_paths())
        for facts in data.meta.values():
            tag = facts[0].element
            key = "property" if tag.attr("property") else "name"
            css = "meta" + names.attribute_css(key, tag.attr(key) or "")
            yield Rule(css, ReadMode("attribute", "content"))
    for row, mark in dict(reversed(lesson.examples)).items():
        for place in (each.place for each in lesson.occurrences(row, mark)):
            if place.reading.kind == "state":
                attribute = names.escape(place.reading.detail.partition(".")[0])
                yield Rule(
                    "script" if place.element.tag == "script" else f"[{attribute}]", place.reading
                )
    if not lesson.is_list:
        yield from (Rule("h1"), Rule("title"))


def _with_cuts(rule: Rule, lesson: ColumnLesson) -> Iterator[Rule]:
    if lesson.is_list:
        yield replace(rule, cut=_likely_cut(rule, lesson))
        yield from (replace(rule, cut=Cut(split=each)) for each in ("", *_SPLITS))
        return
    yield rule
    if _source_of(rule) == "meta":
        row, mark = lesson.examples[0]
        for text, _, _ in rule.find(lesson.dom.scans[row.page])[:1]:
            if text.startswith(mark.value) and _SITE_NAME.fullmatch(
                rest := text[len(mark.value) :]
            ):
                yield replace(rule, cut=Cut(f"^(.+?){literal(rest)}$"))


def _likely_cut(rule: Rule, lesson: ColumnLesson) -> Cut:
    """Keywords, and any list in a meta tag, are written as one text."""
    is_joined = not rule.reading.is_data or rule.reading.detail.endswith("keywords")
    is_terse = all("," not in each and each.count(" ") < 3 for each in lesson.values)
    return Cut(split=_SPLITS[0]) if lesson.is_list and is_joined and is_terse else Cut()


def _match(rule: Rule, lesson: ColumnLesson) -> Agreement | None:
    """None if the rule contradicts an example, or gives none."""
    matches = []
    for row in lesson.frame.marked:
        wanted = [mark.value for mark in row.marks.get(lesson.key, ())]
        given = [value for value, _, _ in rule.find(lesson.dom.scans[row.page])]
        if given and wanted:
            if (match := _compare(given, wanted, row, lesson)) is None:
                return None
            matches.append(match)
        elif given and not row.example.partial:
            return None
    if not matches:
        return None
    is_always = len(matches) == sum(lesson.key in row.marks for row in lesson.frame.marked)
    return max(*matches, Agreement.EXACT if is_always else Agreement.SOMETIMES)


def _compare(
    given: list[str], wanted: list[str], row: MarkedRow, lesson: ColumnLesson
) -> Agreement | None:
    if not lesson.is_list:
        if len(set(given)) > 1 and lesson.is_amount:
            return None
        given = given[:1]
    elif row.example.partial:
        given = [each for each in given if each in wanted] or given
    elif not row.example.complete:
        given = given[: len(wanted)]
    if sorted(given) == sorted(wanted):
        return Agreement.EXACT
    if lesson.is_amount:
        return Agreement.SOMETIMES if lesson.is_typed and agree(given, wanted) else None
    texts = (" ".join(each) for each in (given, wanted))
    is_near = fuzz.ratio(*texts, processor=utils.default_process) >= _NEAR
    return Agreement.RESPELT if is_near and len(given) <= 1.5 * len(wanted) else None


def kept_witnesses(
    rules: Sequence[Rule], witnesses: Sequence[Witness], lesson: ColumnLesson
) -> tuple[Rule, ...]:
    """The witnesses to keep, in the order in which they are asked. Each source votes once."""
    votes = {
        "text": WEIGHTS.text_votes,
        "schema": WEIGHTS.schema_votes,
        "meta": WEIGHTS.meta_votes,
        "state": WEIGHTS.state_votes,
    }
    if (own := _source_of(rules[0])) != "text":
        del votes[own]
    elif lesson.is_amount:  # markup often lags behind a sale
        votes |= dict.fromkeys(("meta", "state"), 0)
    # Between them, the places that a reader does not see never outvote one that the user chose.
    unshown = RULES_VOTE if rules[0].reading.is_visible and own == "text" else float("inf")
    room = dict(_KEPT)
    if not lesson.is_always_there:  # each further witness may mistake something for an absent value
        room["text"] = 2
    known = {_without_preference(rule) for rule in rules}
    kept = []
    for rule, match, is_apart in sorted(
        witnesses, key=lambda each: each.match > Agreement.SOMETIMES
    ):
        source = _source_of(rule)
        if source == "text" and match is Agreement.UNSEEN:
            source = "guess"  # it is for a case in which all the other texts are silent
        if room[source] and _without_preference(rule) not in known:
            room[source] -= 1
            known.add(_without_preference(rule))
            vote = votes.pop(source, 0) if is_apart and match <= Agreement.SOMETIMES else 0
            if source != "text":
                vote = min(vote, unshown)
                unshown -= vote
            kept.append(replace(rule, votes=round(vote, 2)))
    return tuple(sorted(kept, key=lambda rule: -rule.votes))


def _without_preference(rule: Rule) -> object:
    return rule.css.removeprefix("meta"), rule.reading, rule.labels, rule.cut.regex, rule.cell
