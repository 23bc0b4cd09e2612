"""Finds the unlabelled records of a page: the elements that are built like the examples' rows."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from desdl_scrapy.page.tree import Element, child_elements
from desdl_scrapy.wrapper import names
from desdl_scrapy.wrapper.dom_index import Span
from desdl_scrapy.wrapper.learn.looks import FORMATTING, Look, Looks
from desdl_scrapy.wrapper.learn.marks import MarkedRow
from desdl_scrapy.wrapper.learn.shapes import has_digits, has_words, is_alike
from desdl_scrapy.wrapper.places import Place

_MODELS = 12  # example rows that a candidate is compared with

Models = Mapping[int, Sequence[MarkedRow]]


class SimilarRows(NamedTuple):
    """Positions of elements. A `blank` one stands among the rows but holds no value."""

    sure: list[int]
    maybe: list[int]
    blank: list[int]


class _Need(NamedTuple):
    """What a row has if it has a column, and the examples' places there."""

    look: Look
    places: Sequence[Place]


def find_similar_rows(looks: Looks, models: Models, region: Sequence[Span]) -> SimilarRows:
    """`models` maps each element that holds example rows to those rows."""
    dom = looks.dom
    judge = _RowJudge(looks, models)
    similar = SimilarRows([], [], [])
    for position in sorted({p for span in region for p in dom.elements_in(span)}):
        verdict = "sure" if position in models else judge(position)
        if verdict:
            getattr(similar, verdict).append(position)
    headers = _headers(looks, similar.sure, models)
    return similar._replace(sure=[position for position in similar.sure if position not in headers])


class _RowJudge:
    def __init__(self, looks: Looks, models: Models) -> None:
        self.looks, self.dom = looks, looks.dom
        self.needs = _needs(looks, models)
        self.builds = [set(looks.inside(model)) for model in list(models)[:_MODELS]]
        self.parents = {self.dom.parent[model] for model in models}
        self.levels = {looks.level(model) for model in models}
        self.outer_names = frozenset.intersection(*(looks.of(model).names for model in models))
        self.own_names = set.intersection(*(set(looks.classes(model)) for model in models))
        self.headers = set(map(self._header, models))
        self.firsts = {self.dom.page_of(model): model for model in sorted(models, reverse=True)}

    def __call__(self, position: int) -> str:
        """The field of `SimilarRows` that the element belongs in, if any."""
        looks = self.looks
        is_named = bool(self.own_names) and self.own_names.issubset(looks.classes(position))
        is_level = looks.level(position) in self.levels
        header = self._header(position)
        is_under_header = header is not None and header in self.headers
        if not (is_named or is_level or is_under_header):
            return ""
        inside = looks.inside(position)
        fit, clashes = max(self._fit(inside, needs) for needs in self.needs)
        likeness = max(
            len(each & inside.keys()) / len(each | inside.keys()) for each in self.builds
        )
        is_copy = fit >= 0.75 and likeness >= 0.6 and max(map(len, self.needs)) > 1
        is_sibling = self.dom.parent[position] in self.parents
        if is_under_header and fit >= 0.5:
            return "sure"
        if header is None and None not in self.headers and not is_sibling and fit < 1:
            return ""  # a row of some other table
        if is_level and (is_sibling or self.outer_names <= looks.of(position).names):
            if not fit and not clashes:
                return "blank"
            if fit >= 0.5 and (is_named or not self.own_names):
                return "sure"
            if fit > 0 and not clashes and (is_named or is_sibling):
                return "sure" if is_named or is_copy else "maybe"
        if is_level and is_copy:
            return "sure"
        # People take examples from the top of a list, so what stands above them is not a row.
        is_below = position > self.firsts.get(self.dom.page_of(position), -1)
        return "maybe" if is_named and fit >= 0.5 and is_below else ""

    def _header(self, position: int) -> tuple[str, ...] | None:
        """The words that head the columns of a table row."""
        if (row := self.dom.elements[position]).tag != "tr":
            return None
        scan = self.dom.scan_of(position)
        headers = (scan.grid_of(cell).header_of(cell) for cell in child_elements(row))
        return (
            tuple(self.dom.text(self.dom.position[each]) for each in headers if each is not None)
            or None
        )

    def _fit(self, inside: Mapping[Look, list[int]], needs: Sequence[_Need]) -> tuple[float, int]:
        """The share of the columns that are there, less those whose text is of another sort."""
        verdicts = [self._meets(inside, need) for need in needs]
        clashes = verdicts.count(False)
        shown = [
            v for v, need in zip(verdicts, needs, strict=True) if need.places[0].reading.is_visible
        ]
        if shown and not any(shown):  # any paragraph may have a link
            return -0.5 * clashes / len(needs), clashes
        return (verdicts.count(True) - 0.5 * clashes) / len(needs), clashes

    def _meets(self, inside: Mapping[Look, list[int]], need: _Need) -> bool | None:
        """None if there is nothing in the column's place."""
        model = need.places[0]
        is_formatted = model.element.tag in FORMATTING
        alike = [
            position
            for look, positions in inside.items()
            if look.tags == need.look.tags and need.look.names <= look.names
            for position in positions[:8]
            if look.tags or (self.dom.elements[position].tag in FORMATTING) == is_formatted
        ]
        if not model.reading.is_visible:
            return bool(alike) or None
        examples = [place.text for place in need.places]
        is_clash = False
        for position in alike:
            element = self.dom.elements[position]
            for text in self.dom.texts(position, model.reading)[:8]:
                if is_alike(text, examples):
                    return True
                is_in_place = bool(need.look.tags) or element.tag == model.element.tag
                is_clash |= is_in_place and has_words(text)
        return False if is_clash else None


def _needs(looks: Looks, models: Models) -> list[list[_Need]]:
    """For each build of example row, what its columns look like."""
    position = looks.dom.position
    seen: dict[object, list[tuple[Look, Place]]] = defaultdict(list)
    builds = []
    for model, rows in models.items():
        for row in rows:
            build = {}
            for column, mark in row.all_marks():
                look = looks.of(position[mark.occurrence.place.element], model)
                build[column] = column, look.tags
                seen[build[column]].append((look, mark.occurrence.place))
            builds.append(tuple(build.values()))
    needs = {
        key: _Need(
            Look(found[0][0].tags, frozenset.intersection(*(look.names for look, _ in found))),
            [place for _, place in found[:20]],
        )
        for key, found in seen.items()
    }
    return [[needs[key] for key in build] for build in dict.fromkeys(builds)][:_MODELS]


def _headers(looks: Looks, rows: Sequence[int], models: Models) -> set[int]:
    """First rows of tables that are dressed as no later row is, or hold only words."""
    elements = looks.dom.elements
    firsts = {
        position
        for position in rows
        if elements[position].tag == "tr"
        and position not in models
        and not any(isinstance(each, Element) for each in elements[position].previous_siblings)
    }
    if not firsts:
        return firsts
    usual = {
        each for position in rows if position not in firsts for each in _styling(looks, position)
    }
    columns = {key.name for held in models.values() for row in held for key in row.marks}
    have_digits = all(has_digits(looks.dom.text(model)) for model in models)

    def is_header(row: int) -> bool:
        text = looks.dom.text(row)
        is_wordy = not has_digits(text)
        is_naming = 2 * sum(names.resembles(text, column) for column in columns) > len(columns)
        is_styled = not usual.issuperset(_styling(looks, row))
        return is_styled or (is_wordy and (have_digits or is_naming))

    return set(filter(is_header, firsts))


def _styling(looks: Looks, row: int) -> set[str]:
    """The cells that are bold, and the colours and classes of the row and its cells."""
    styling = set()
    for position in looks.dom.elements_in(looks.dom.span(row)):
        element = looks.dom.elements[position]
        if element.tag in ("b", "strong", "th"):
            styling.add(" ".join(looks.of(position, row).tags))
        if element.tag in ("tr", "td"):
            styling.update([element.attr("bgcolor") or "", *looks.classes(position)])
    return styling
