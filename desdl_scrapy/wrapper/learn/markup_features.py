"""The features of an element's markup: its tags, names, turn among siblings, and neighbours."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from desdl_scrapy.page.tree import Element, Node, ancestors, child_elements
from desdl_scrapy.wrapper import names
from desdl_scrapy.wrapper.learn.features import Feature
from desdl_scrapy.wrapper.learn.traits import traits
from desdl_scrapy.wrapper.names import NameKind
from desdl_scrapy.wrapper.weights import WEIGHTS

_LEVELS = 4  # ancestors whose exact level may be named; those above are "somewhere around"
_TELLING_TAGS = frozenset({"h1", "title", "address", "time", "article", "caption", "cite"})


def markup_features(element: Element, column: str, reach: int) -> list[Feature]:
    """Only an ancestor below `reach`, the level of the row, tells what a value is."""
    lineage = [element, *ancestors(element)]
    features = []
    for level, each in enumerate(lineage[:16]):
        if level > 1 and each.tag in ("body", "html"):
            break
        step = WEIGHTS.near_level * min(level, 3) + WEIGHTS.far_level * max(level - 3, 0)
        for css, cost, kind in traits(each, column):
            is_name = kind is NameKind.MEANINGFUL
            is_telling = kind <= NameKind.PARTIAL and level < reach and level <= 5
            trait = Feature(cost + step, css, level, is_telling=is_telling, is_name=is_name)
            if level <= _LEVELS:
                features.append(trait)
            if level and kind < NameKind.GENERATED:
                # Being inside a named element outlasts changes of nesting; it says less, too.
                loose = cost + step + WEIGHTS.any_depth * (1 if level == 1 else -1)
                features.append(replace(trait, cost=loose, is_loose=True))
        tag, is_telling = names.tag_css(each), each.tag in _TELLING_TAGS and level < min(reach, 3)
        if level <= _LEVELS:
            cost = WEIGHTS.ancestor_tag + step if level else WEIGHTS.own_tag
            features.append(Feature(cost, tag, level, is_telling=is_telling))
        if level and each.tag not in ("div", "span"):
            is_heading_tag = bool(re.fullmatch(r"h\d", each.tag)) and level < min(reach, 3)
            telling = is_telling or is_heading_tag
            features.append(
                Feature(WEIGHTS.enclosing_tag + step, tag, level, True, is_telling=telling)
            )
        if level <= _LEVELS + 2:
            features += _turns(each, level, step)
        if level <= 2:
            features += _neighbours(each, level, step, column, is_inside=level < reach)
    return features


def _turns(element: Element, level: int, step: float) -> Iterator[Feature]:
    def count(siblings: Iterator[Node]) -> int:
        near = islice(siblings, 120)
        return 1 + sum(isinstance(each, Element) and each.tag == element.tag for each in near)

    number, from_end = count(element.previous_siblings), count(element.next_siblings)
    is_cell = element.tag in ("td", "th")  # a table's columns do keep their places
    if number == 1:
        css, cost = ":first-of-type", WEIGHTS.first_of_type
    else:
        css, cost = f":nth-of-type({number})", WEIGHTS.nth_of_type
    turns = [(css, WEIGHTS.cell_of_type if is_cell else cost)]
    if from_end == 1:
        turns.append((":last-of-type", WEIGHTS.last_of_type))
    elif from_end <= 3:
        turns.append((f":nth-last-of-type({from_end})", WEIGHTS.nth_last_of_type))
    if number > 1:
        turns.append((":not(:first-of-type)", WEIGHTS.not_first))
    if from_end > 1:
        turns.append((":not(:last-of-type)", WEIGHTS.not_last))
    for css, cost in turns:
        yield Feature(cost + step, css, level, is_positional=not is_cell)


def _neighbours(
    element: Element, level: int, step: float, column: str, is_inside: bool
) -> Iterator[Feature]:
    """What comes just before the element, and what it holds: an icon often serves as a label."""
    previous = next((e for e in element.previous_siblings if isinstance(e, Element)), None)
    if previous is not None:
        yield Feature(
            WEIGHTS.previous_tag + step, f"{names.tag_css(previous)} + ", level, is_positional=True
        )
        for css, cost, _ in islice(traits(previous, column), 6):
            is_named = names.resembles(css, column)
            yield Feature(
                cost + WEIGHTS.previous_trait + step, f"{css} + ", level, is_positional=not is_named
            )
    if not element.attr("class"):
        yield Feature(WEIGHTS.no_class + step, ":not([class])", level)
    children = child_elements(element)
    if is_inside and len(children) <= 12:
        if not children:
            yield Feature(WEIGHTS.no_children, ":not(:has(> *))")
        for child in children[:4]:
            yield Feature(WEIGHTS.child_tag + step, f":has(> {names.tag_css(child)})", level)
            for css, cost, _ in islice(traits(child, column), 4):
                yield Feature(cost + WEIGHTS.child_trait + step, f":has(> {css})", level)


def exclusions(wrong: Element, right: Element) -> Iterator[Feature]:
    """What a look-alike has, near itself, that the value lacks."""
    own = {css for each in (right, *ancestors(right)) for css, _, _ in traits(each)}
    lineage = [wrong, *ancestors(wrong)]
    tags = {each.tag for each in ancestors(right)}
    for level, each in enumerate(lineage[:6]):
        found = [
            (css, cost)
            for css, cost, kind in traits(each)
            if css not in own and kind < NameKind.GENERATED
        ]
        if level and each.tag not in tags:
            found.append((names.tag_css(each), WEIGHTS.excluded_tag))
        for css, cost in found[:6]:
            yield Feature(
                cost + WEIGHTS.exclusion + WEIGHTS.exclusion_level * level,
                f":not({css} *)" if level else f":not({css})",
            )
