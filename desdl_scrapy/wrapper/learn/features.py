"""What can be said of a place's surroundings, and how far each such thing is to be trusted.

A cost is a prior: labels and meaningful names are cheap, looks cost more, and positions and
generated names cost most, since they fit a few examples and then fail.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from desdl_scrapy.page.tree import BLOCKS, Element, Node, Text, collapse
from desdl_scrapy.wrapper import names
from desdl_scrapy.wrapper.labels import HEADINGS, LONGEST_LABEL, Label, Scan, is_heading, stem
from desdl_scrapy.wrapper.learn.traits import traits
from desdl_scrapy.wrapper.names import NameKind
from desdl_scrapy.wrapper.places import Place
from desdl_scrapy.wrapper.weights import WEIGHTS

LEVELS = 4  # ancestors whose exact level may be named; those above are "somewhere around"

_TELLING_TAGS = frozenset({"h1", "title", "address", "time", "article", "caption", "cite"})
_FIELD = re.compile(r"[^\W\d][:：]\W*\w")  # a label that has its own value


@dataclass(frozen=True)
class Feature:
    """One test of a place: a piece of CSS, a label, or another key of a rule.

    The CSS applies to the ancestor at `level` (0 is the element), or to any if `is_loose`.
    A telling feature says what a thing is, and a name does so beyond doubt. A positional one says
    only where it comes.
    """

    cost: float
    css: str = ""
    level: int = 0
    is_loose: bool = False
    label: Label | None = None
    part: int = 0
    like: str = ""
    cell: int = 0
    own_text: bool | None = None
    is_telling: bool = False
    is_positional: bool = False
    is_name: bool = False

    @cached_property
    def selector(self) -> str:
        return selector([self])

    @property
    def is_tag(self) -> bool:
        return bool(self.css) and self.css[0] not in ".#[:" and not self.css.endswith("+ ")

    @property
    def slot(self) -> object:
        """A rule has room for one feature in each slot."""
        if self.label:
            return self.label.relation
        if self.css.endswith("+ "):
            return "sibling", self.level
        if self.css:
            return self.css, self.level
        if self.own_text is not None:
            return "own_text"
        return "part" if self.part else "cell" if self.cell else "like"


def selector(features: Iterable[Feature]) -> str:
    fixed: dict[int, list[str]] = defaultdict(list)
    loose: dict[int, list[str]] = defaultdict(list)
    order = sorted(
        (each for each in features if each.css),
        key=lambda each: (
            not each.css.endswith("+ "),
            not each.is_tag,
            each.css[0] == ":",
            each.css,
        ),
    )
    for feature in order:
        (loose if feature.is_loose else fixed)[feature.level].append(feature.css)
    top = max(fixed, default=0)
    steps = [_compound(fixed[level]) for level in range(top, -1, -1)]
    outer = [_compound(loose[level]) for level in sorted(loose, reverse=True) if level > top]
    inner = [f":is({_compound(loose[level])} *)" for level in sorted(loose) if level <= top]
    return " ".join([*outer, " > ".join(steps)]) + "".join(inner)


def _compound(pieces: list[str]) -> str:
    compound = "".join(dict.fromkeys(pieces))
    return f"{compound}*" if not compound or compound.endswith("+ ") else compound


def markup_features(element: Element, column: str, reach: int) -> list[Feature]:
    """Only an ancestor below `reach`, the level of the row, tells what a value is."""
    lineage = [element, *(each for each in element.ancestors if isinstance(each, Element))]
    features = []
    for level, each in enumerate(lineage[:16]):
        if level and each.tag in ("body", "html") and level > 1:
            break
        step = WEIGHTS.near_level * min(level, 3) + WEIGHTS.far_level * max(level - 3, 0)
        for css, cost, kind in traits(each, column):
            is_name = kind is NameKind.MEANINGFUL
            is_telling = kind <= NameKind.PARTIAL and level < reach and level <= 5
            trait = Feature(cost + step, css, level, is_telling=is_telling, is_name=is_name)
            if level <= LEVELS:
                features.append(trait)
            if level and kind < NameKind.GENERATED:
                # Being inside a named element outlasts changes of nesting; it says less, too.
                loose = cost + step + WEIGHTS.any_depth * (1 if level == 1 else -1)
                features.append(replace(trait, cost=loose, is_loose=True))
        tag, is_telling = names.tag_css(each), each.tag in _TELLING_TAGS and level < min(reach, 3)
        if level <= LEVELS:
            cost = WEIGHTS.ancestor_tag + step if level else WEIGHTS.own_tag
            features.append(Feature(cost, tag, level, is_telling=is_telling))
        if level and each.tag not in ("div", "span"):
            is_heading_tag = bool(re.fullmatch(r"h\d", each.tag)) and level < min(reach, 3)
            telling = is_telling or is_heading_tag
            features.append(
                Feature(WEIGHTS.enclosing_tag + step, tag, level, True, is_telling=telling)
            )
        if level <= LEVELS + 2:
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
    turns = [
        (
            f":nth-of-type({number})",
            WEIGHTS.cell_of_type
            if is_cell
            else WEIGHTS.first_of_type
            if number == 1
            else WEIGHTS.nth_of_type,
        )
    ]
    if from_end <= 3:
        turns.append(
            (
                f":nth-last-of-type({from_end})",
                WEIGHTS.last_of_type if from_end == 1 else WEIGHTS.nth_last_of_type,
            )
        )
    if number > 1:
        turns.append((":not(:first-of-type)", WEIGHTS.not_first))
    if from_end > 1:
        turns.append((":not(:last-of-type)", WEIGHTS.not_last))
    for css, cost in turns:
        css = css.replace("nth-of-type(1)", "first-of-type")
        css = css.replace("nth-last-of-type(1)", "last-of-type")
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
    children = [each for each in element.children if isinstance(each, Element)]
    if is_inside and len(children) <= 12:
        if not children:
            yield Feature(WEIGHTS.no_children, ":not(:has(> *))")
        for child in children[:4]:
            yield Feature(WEIGHTS.child_tag + step, f":has(> {names.tag_css(child)})", level)
            for css, cost, _ in islice(traits(child, column), 4):
                yield Feature(cost + WEIGHTS.child_trait + step, f":has(> {css})", level)


def exclusions(wrong: Element, right: Element) -> Iterator[Feature]:
    """What a look-alike has, near itself, that the value lacks."""
    own = {
        css
        for each in (right, *right.ancestors)
        if isinstance(each, Element)
        for css, _, _ in traits(each)
    }
    lineage = [wrong, *(each for each in wrong.ancestors if isinstance(each, Element))]
    tags = {each.tag for each in right.ancestors if isinstance(each, Element)}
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


def label_features(
    place: Place,
    scan: Scan,
    column: str,
    data: Sequence[str],
    is_near: Callable[[Node], bool],
    is_data: Callable[[Node], bool] = lambda _: False,
) -> list[Feature]:
    """`data` are the examples' values: a text that holds one, or `is_data`, is no label.

    A text that is not near, in the row itself, may be the title of just this page.
    """
    features = []
    costs = {
        "after": WEIGHTS.label_after,
        "beside": WEIGHTS.label_beside,
        "header": WEIGHTS.label_header,
        "reads": WEIGHTS.label_reads,
        "below": WEIGHTS.label_below,
        "under": WEIGHTS.label_under,
        "before": WEIGHTS.label_before,
    }
    for relation, cost in costs.items():
        if place.reading.is_data or (relation == "reads" and not place.reading.is_link):
            continue
        for written, apart, node in scan.labels(place, relation):
            text, key = collapse(written), stem(written)
            if not key or len(text) > LONGEST_LABEL or any(f" {v} " in f" {key} " for v in data):
                continue
            if relation not in ("header", "reads") and is_data(node):
                continue
            is_own = relation == "header" or is_near(node)
            is_title = relation != "after" and node.closest("h1, title") is not None
            if is_title or (not is_own and relation != "under"):
                continue
            if _FIELD.search(text) or (relation == "under" and apart and _has_own_value(node)):
                continue
            if relation == "reads" and any(f" {key} " in f" {value} " for value in data):
                continue
            extra = WEIGHTS.label_distance * max(apart - 2, 0) + WEIGHTS.label_length * max(
                key.count(" ") - 2, 0
            )
            extra += WEIGHTS.label_plain * (
                isinstance(node, Text) and not is_heading(node)
            ) + WEIGHTS.label_outside_row * (not is_own)
            extra += WEIGHTS.label_link * (
                isinstance(node, Text) and bool(node.closest("a")) and ":" not in text
            )
            extra += WEIGHTS.heading_distance * max(apart - 1, 0) * (relation == "under")
            extra -= WEIGHTS.named_like_column * names.resembles(text, column)
            is_telling = is_own and relation != "before" and (relation != "beside" or apart < 3)
            label = Label(relation, text, apart)
            is_set_off = not isinstance(node, Text) or is_heading(node)
            is_name = is_telling and (is_set_off or names.resembles(text, column)) and apart <= 3
            is_name &= relation not in ("below", "under")
            features.append(
                Feature(cost + extra, label=label, is_telling=is_telling, is_name=is_name)
            )
    return features


def _has_own_value(heading: Node) -> bool:
    """Whether an inline label shares its block with other text, and so heads no later block."""
    blocks = (
        each for each in heading.ancestors if isinstance(each, Element) and each.tag in BLOCKS
    )
    block = next(blocks, None)
    if block is None or block.tag in HEADINGS:
        return False
    return stem(block.text[:300]) != stem(heading.text)


def cell_features(place: Place, scan: Scan, is_row: Callable[[Node], bool]) -> Iterator[Feature]:
    """The column says what a value is where each of the table's rows is a record."""
    if number := scan.column_number(place.element):
        row = place.element.closest("tr")
        yield Feature(WEIGHTS.cell_number, cell=number, is_telling=row is not None and is_row(row))


def part_features(place: Place) -> Iterator[Feature]:
    if place.reading.kind in ("own-text", "lines"):
        number, from_end = place.parts
        is_opening = number == 1 and collapse(place.element.text).startswith(place.text[:20])
        yield Feature(
            WEIGHTS.opening_part if is_opening else WEIGHTS.nth_part,
            part=number,
            is_positional=not is_opening,
        )
        yield Feature(
            WEIGHTS.last_part if from_end == -1 else WEIGHTS.nth_last_part,
            part=from_end,
            is_positional=True,
        )


def for_list(feature: Feature) -> Feature:
    """What singles out one place fits a list of one, and loses the rest of a longer list."""
    singles_out = (
        feature.part
        or (feature.label and feature.label.relation in ("after", "before", "below"))
        or (feature.is_positional and feature.level == 0)
        or (feature.css.startswith("#") and feature.level == 0)
    )
    cost = WEIGHTS.singles_out if singles_out else WEIGHTS.label_of_list * bool(feature.label)
    return replace(feature, cost=feature.cost + cost)
