"""How an element looks to someone who compares records: its tags and its names."""

from typing import NamedTuple

from desdl_scrapy.wrapper import names
from desdl_scrapy.wrapper.dom_index import DomIndex

# Tags that an editor adds and drops without changing what a text is.
FORMATTING = frozenset("b big center em font i mark nobr span strong u".split())  # noqa: SIM905
_LONGEST_PATH = 24


class Look(NamedTuple):
    tags: tuple[str, ...] = ()
    names: frozenset[str] = frozenset()


class Looks:
    def __init__(self, dom: DomIndex) -> None:
        self.dom = dom
        self._known: dict[tuple[int, int], Look] = {}
        self._names: dict[int, list[str]] = {}

    def names(self, position: int) -> list[str]:
        if position not in self._names:
            self._names[position] = names.meaningful(self.dom.elements[position])
        return self._names[position]

    def classes(self, position: int) -> list[str]:
        """The names that one row can share with another, which an id is not."""
        return [name for name in self.names(position) if not name.startswith(("#", "[id="))]

    def of(self, position: int, base: int = -1) -> Look:
        """The tags and names from `base`, or the root, down. Below a base, cells are numbered."""
        dom = self.dom
        is_in_row = base >= 0 and dom.parent[base] in dom.elements
        trail = []
        while position != base and position in dom.elements:
            if (position, base) in self._known:
                break
            trail.append(position)
            position = dom.parent[position]
        look = self._known.get((position, base), Look())
        for position in reversed(trail):
            tag = dom.elements[position].tag
            if base >= 0 and tag in ("td", "th"):
                span = dom.elements[position].attr("colspan") or "1"
                cell = dom.elements[position]
                tag += f"{dom.scan_of(position).grid_of(cell).turn.get(cell)}x{span}"
            tags = look.tags if tag in FORMATTING else (*look.tags[-_LONGEST_PATH:], tag)
            own = self.classes(position) if is_in_row else self.names(position)
            look = Look(tags, look.names.union(own) if own else look.names)
            self._known[position, base] = look
        return look

    def level(self, position: int) -> object:
        """Equal for elements of one tag that are nested alike."""
        return self.dom.elements[position].tag, self.of(self.dom.parent[position]).tags

    def inside(self, base: int) -> dict[Look, list[int]]:
        """An element and all that it holds, by look."""
        found: dict[Look, list[int]] = {}
        for position in self.dom.elements_in(self.dom.span(base)):
            found.setdefault(self.of(position, base), []).append(position)
        return found
