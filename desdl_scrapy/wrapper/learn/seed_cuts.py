"""Chooses the few cuts of a seed's text that are worth a search, by trying them on like texts."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from statistics import mean

from desdl_scrapy.wrapper.learn import cuts
from desdl_scrapy.wrapper.learn.cuts import Cutter, SideText
from desdl_scrapy.wrapper.learn.lesson import ColumnLesson, ExampleValue
from desdl_scrapy.wrapper.learn.marks import Mark, MarkedRow
from desdl_scrapy.wrapper.learn.occurrences import Occurrence
from desdl_scrapy.wrapper.learn.separators import separators, split_expression
from desdl_scrapy.wrapper.learn.shapes import are_figures, distance, is_alike, literal
from desdl_scrapy.wrapper.places import OWN_TEXT
from desdl_scrapy.wrapper.rules import Cut
from desdl_scrapy.wrapper.weights import WEIGHTS

_CUTS_TRIED, _CUTS_KEPT = 30, 4


def cutters_for(
    lesson: ColumnLesson, left: Sequence[ExampleValue], row: MarkedRow, mark: Mark, seed: Occurrence
) -> list[Cutter]:
    text, end, split = seed.place.text, seed.end, ""
    if lesson.is_list and mark is row.marks[lesson.key][0]:
        listed = [each.value for each in row.marks[lesson.key]]
        if (joined := separators(text, listed, seed.start)) and (
            split := split_expression(lesson, seed)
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
    may_start = any(each.start == 0 for each in occurrences)
    may_end = any(each.end == len(each.place.text) for each in occurrences)
    sides = SideText(before, fixed_before, may_start), SideText(after, fixed_after, may_end)
    cutters = cuts.cutters(text[seed.start : end], *sides, lesson.values, split)
    return _best_cutters(lesson, left, seed, sorted(cutters, key=lambda cutter: cutter.cost))


def _best_cutters(
    lesson: ColumnLesson, left: Sequence[ExampleValue], seed: Occurrence, cutters: Sequence[Cutter]
) -> list[Cutter]:
    """Of cuts that do the same to every text of the seed's kind, the cheapest stands for all."""

    def values(cutter: Cutter, text: str) -> tuple[str, ...]:
        return tuple(value for value, _ in cutter.values(text))

    examples = [
        (mark.value, {e.place.text for e in lesson.occurrences(row, mark) if e.is_like(seed)})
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
        oddness = 0 if cutter.only_trims else _oddness(outputs, lesson.values)
        cost = cutter.cost + WEIGHTS.odd_cuts * oddness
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
    """The cuts for a whole text. One trims a label that other rows have inside the text."""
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
    return [Cutter(Cut(f"{left}(.+?){right}"), 0), Cutter(Cut(), WEIGHTS.untrimmed_label)]
