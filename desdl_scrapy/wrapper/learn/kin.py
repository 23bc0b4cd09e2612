"""Finds the unlabelled records of a page: the elements that are built like the examples' rows."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from desdl_scrapy.page.tree import Element
from desdl_scrapy.wrapper.learn.cuts import is_alike
from desdl_scrapy.wrapper.learn.looks import FORMATTING, Look, Looks
from desdl_scrapy.wrapper.learn.marking import MarkedRow
from desdl_scrapy.wrapper.learn.survey import Span

_MODELS = 12  # example rows that a candidate is compared with


class Kin(NamedTuple):
    """Positions of elements. A `blank` one stands among the rows but holds no value."""

    sure: list[int]
    maybe: list[int]
    blank: list[int]


class _Need(NamedTuple):
    """What a row has if it has a column. `texts` are the examples' whole texts there."""

    look: Look
    tag: str
    texts: tuple[str, ...]


def find_kin(
    looks: Looks, models: Mapping[int, Sequence[MarkedRow]], region: Sequence[Span]
) -> Kin:
    """`models` maps each element that holds example rows to those rows."""
    survey = looks.survey
    needs = _needs(looks, models)
    tags = {survey.elements[model].tag for model in models}
    parents = {survey.parent[model] for model in models}
    paths = {looks.of(model).tags for model in models}
    path_names = frozenset.intersection(*(looks.of(model).names for model in models))
    own_names = set.intersection(*(set(looks.names(model)) for model in models))
    own_names = {name for name in own_names if name[0] != "#"}
    builds = [set(looks.inside(model)) for model in list(models)[:_MODELS]]
    kin = Kin([], [], [])
    for position in _candidates(looks, region):
        look = looks.of(position)
        is_named = bool(own_names) and own_names.issubset(looks.names(position))
        is_level = look.tags in paths and survey.elements[position].tag in tags
        if position in models:
            kin.sure.append(position)
        if position in models or not (is_named or is_level):
            continue
        inside = looks.inside(position)
        fit, clashes = max(_fit(looks, inside, each) for each in needs)
        likeness = max(len(build & inside.keys()) / len(build | inside.keys()) for build in builds)
        is_near = is_level and (survey.parent[position] in parents or path_names <= look.names)
        is_copy = fit >= 0.75 and likeness >= 0.6 and max(map(len, needs)) > 1
        if is_near and not fit and not clashes:
            kin.blank.append(position)
        elif is_near and fit >= 0.5 and (is_named or not own_names or likeness >= 0.6):
            kin.sure.append(position)
        elif is_level and is_copy:
            kin.sure.append(position)
        elif (
            is_near and fit > 0 and not clashes and (is_named or survey.parent[position] in parents)
        ):
            (kin.sure if is_named else kin.maybe).append(position)
        elif (is_named and fit >= 0.5) and not _precedes(looks, position, models):
            kin.maybe.append(position)
    headers = _headers(looks, kin.sure, models)
    return kin._replace(sure=[position for position in kin.sure if position not in headers])


def _candidates(looks: Looks, region: Sequence[Span]) -> list[int]:
    elements = looks.survey.elements
    return sorted({p for span in region for p in range(span.first, span.last + 1) if p in elements})


def _needs(looks: Looks, models: Mapping[int, Sequence[MarkedRow]]) -> list[list[_Need]]:
    """For each build of example row, what its columns look like."""
    position = looks.survey.position
    seen: dict[tuple[str, tuple[str, ...]], list[tuple[Look, str, str]]] = defaultdict(list)
    builds = []
    for model, rows in models.items():
        for row in rows:
            build = {}
            for column, mark in row.all_marks():
                place = mark.spot.place
                look = looks.of(position[place.element], model)
                is_whole = place.reading.kind == "text" and mark.spot.is_whole
                seen[column, look.tags].append((look, place.element.tag, place.text * is_whole))
                build[column] = look.tags
            builds.append(tuple(build.items()))
    needs = {
        key: _Need(
            Look(key[1], frozenset.intersection(*(look.names for look, _, _ in found))),
            found[0][1],
            tuple(text for _, _, text in found[:20]) if all(each[2] for each in found) else (),
        )
        for key, found in seen.items()
    }
    return [[needs[key] for key in build] for build in dict.fromkeys(builds)][:_MODELS]


def _fit(
    looks: Looks, inside: Mapping[Look, list[int]], needs: Sequence[_Need]
) -> tuple[float, int]:
    """The share of the columns that are there, less those whose text is of another sort."""
    elements = looks.survey.elements
    matches = clashes = 0
    for need in needs:
        twins = [
            position
            for look, positions in inside.items()
            if look.tags == need.look.tags and need.look.names <= look.names
            for position in positions[:8]
            if look.tags or (elements[position].tag in FORMATTING) == (need.tag in FORMATTING)
        ]
        texts = {each: text for each in twins if need.texts and (text := looks.survey.text(each))}
        if any(is_alike(text, need.texts) for text in texts.values()) or (twins and not need.texts):
            matches += 1
        elif need.look.tags or any(elements[each].tag == need.tag for each in texts):
            clashes += any(any(map(str.isalpha, text)) for text in texts.values())
    return (matches - 0.5 * clashes) / len(needs), clashes


def _precedes(looks: Looks, position: int, models: Mapping[int, object]) -> bool:
    """People take their examples from the top of a list, so what comes before is something else."""
    page = looks.survey.page_of(position)
    own = [model for model in models if looks.survey.page_of(model) == page]
    return bool(own) and position < min(own)


def _headers(looks: Looks, rows: Sequence[int], models: Mapping[int, object]) -> set[int]:
    """First rows of tables that are dressed as no later row is."""
    survey = looks.survey
    firsts = {
        position
        for position in rows
        if survey.elements[position].tag == "tr"
        and position not in models
        and not any(isinstance(each, Element) for each in survey.nodes[position].previous_siblings)
    }
    if not firsts:
        return firsts
    dress = {position: _dress(looks, position) for position in rows}
    usual = Counter(each for position in rows if position not in firsts for each in dress[position])
    return {position for position in firsts if any(each not in usual for each in dress[position])}


def _dress(looks: Looks, row: int) -> set[str]:
    elements = looks.survey.elements
    inside = [p for p in range(row, looks.survey.end[row] + 1) if p in elements]
    bold = {"bold" for p in inside if elements[p].tag in ("b", "strong", "th")}
    colours = {elements[p].attr("bgcolor") or "" for p in inside}
    return (
        bold
        | colours
        | {name for p in inside if elements[p].tag in ("tr", "td") for name in looks.names(p)}
    )
