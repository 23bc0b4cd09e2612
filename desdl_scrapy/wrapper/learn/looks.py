"""How an element looks to someone who compares records: its tags and its names."""

from typing import NamedTuple

from desdl_scrapy.wrapper.learn import names
from desdl_scrapy.wrapper.learn.survey import Survey

# Tags that an editor adds and drops without changing what a text is.
FORMATTING = frozenset(
    {"b", "strong", "i", "em", "u", "font", "span", "nobr", "center", "big", "mark"}
)
_LONGEST_PATH = 24


class Look(NamedTuple):
    tags: tuple[str, ...] = ()
    names: frozenset[str] = frozenset()


class Looks:
    def __init__(self, survey: Survey) -> None:
        self.survey = survey
        self._known: dict[tuple[int, int], Look] = {}
        self._names: dict[int, list[str]] = {}
        self._cells: dict[int, int] = {}

    def names(self, position: int) -> list[str]:
        if position not in self._names:
            self._names[position] = names.meaningful(self.survey.elements[position])
        return self._names[position]

    def of(self, position: int, base: int = -1) -> Look:
        """The way down from the ancestor `base`, or from the root. Below a base, cells count."""
        survey = self.survey
        trail = []
        while (
            position != base and position in survey.elements and (position, base) not in self._known
        ):
            trail.append(position)
            position = survey.parent[position]
        look = self._known.get((position, base), Look())
        for position in reversed(trail):
            tag, own = survey.elements[position].tag, self.names(position)
            if survey.parent[base] in survey.elements and base >= 0:
                own = [name for name in own if name[0] != "#"]  # no two rows share an id
            if base >= 0 and tag in ("td", "th"):
                tag += str(self._cell_number(position))
            tags = look.tags if tag in FORMATTING else (*look.tags[-_LONGEST_PATH:], tag)
            look = self._known[position, base] = Look(tags, look.names.union(own))
        return look

    def _cell_number(self, position: int) -> int:
        if position not in self._cells:
            row = self.survey.nodes[self.survey.parent[position]]
            cells = [
                p
                for each in row.children
                if (p := self.survey.position[each]) in self.survey.elements
            ]
            self._cells.update((cell, number) for number, cell in enumerate(cells))
        return self._cells[position]

    def inside(self, base: int) -> dict[Look, list[int]]:
        """An element and all that it holds, by look."""
        found: dict[Look, list[int]] = {}
        for position in range(base, self.survey.end[base] + 1):
            if position in self.survey.elements:
                found.setdefault(self.of(position, base), []).append(position)
        return found
