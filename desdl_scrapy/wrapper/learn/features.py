"""What can be said of a place's surroundings, and how far each such thing is to be trusted.

A cost is a prior: labels and meaningful names are cheap, looks cost more, and positions and
generated names cost most, since they fit a few examples and then fail.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from desdl_scrapy.page.tree import Node, collapse
from desdl_scrapy.wrapper.labels import (
    Label,
    Scan,
)
from desdl_scrapy.wrapper.places import Place
from desdl_scrapy.wrapper.weights import WEIGHTS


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
