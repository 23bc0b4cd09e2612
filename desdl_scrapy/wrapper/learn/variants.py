"""Tells variants apart by how their rows are built, where the examples' columns do not say."""

from collections.abc import Sequence

from desdl_scrapy.page.tree import Element, Text
from desdl_scrapy.tables.scheme import Object
from desdl_scrapy.wrapper.dom_index import Span
from desdl_scrapy.wrapper.learn.looks import Looks
from desdl_scrapy.wrapper.learn.marks import Key, MarkedRow
from desdl_scrapy.wrapper.learn.row_elements import find_row_elements

_SAME_BUILD = 0.7

_Build = frozenset[tuple[str, ...]]


def _build(looks: Looks, row: Span) -> _Build:
    """The row's elements, and the signs that open or close its texts."""
    parts: set[tuple[str, ...]] = set()
    for position in range(row.first, row.last + 1):
        node = looks.dom.nodes[position]
        if isinstance(node, Element):
            parts.add((node.tag, *looks.classes(position)))
        elif isinstance(node, Text) and (text := node.data.strip()):
            parts.update((sign,) for sign in (text[0], text[-1]) if not sign.isalnum())
    return frozenset(parts)


def _likeness(one: _Build, other: _Build) -> float:
    return len(one & other) / (len(one | other) or 1)


def nearer_to(
    looks: Looks, these: Sequence[Span], those: Sequence[Span], rows: Sequence[Span]
) -> list[Span]:
    """The rows that are built more like one of `these` than like any of `those`."""
    if not (these and those):
        return []
    sides = [{_build(looks, each) for each in side} for side in (these, those)]

    def is_nearer(build: _Build) -> bool:
        one, other = (max(_likeness(build, model) for model in side) for side in sides)
        return one > other

    return [row for row in rows if is_nearer(_build(looks, row))]


def outlines(looks: Looks, rows: Sequence[MarkedRow]) -> dict[MarkedRow, Object]:
    """The objects to infer a scheme from.

    Partial rows that fill other columns are no variants for that alone: each takes the columns of
    the rows that are built as it is.
    """
    objects = {row: row.plain() for row in rows}
    for key in {key for row in rows for key in row.inner}:
        inner = outlines(looks, [each for row in rows for each in row.inner.get(key, ())])
        for row in rows:
            if key in row.inner:
                objects[row][key.name] = [inner[each] for each in row.inner[key]]
    models = {frozenset(row.keys): row for row in rows}.values()
    partial = [row for row in rows if row.example.partial]
    if not (
        partial
        and len(models) > 1
        and (row_elements := find_row_elements(looks, rows, frozenset()))
    ):
        return objects
    builds = {row: _build(looks, looks.dom.span(row_elements[row])) for row in rows}
    places = {row: _column_places(row, row_elements[row]) for row in rows}
    filled = dict(objects)
    for row in partial:
        for model in models:
            is_at_odds = any(places[row].get(at, key) != key for at, key in places[model].items())
            if not is_at_odds and _likeness(builds[row], builds[model]) >= _SAME_BUILD:
                filled[row] = filled[row] | objects[model] | filled[row]
    return filled


def _column_places(row: MarkedRow, row_element: int) -> dict[object, Key]:
    """Which column is where in the row."""
    occurrences = {key: marks[0].occurrence for key, marks in row.marks.items()}
    return {
        (occurrence.position - row_element, occurrence.place.reading, occurrence.start): key
        for key, occurrence in occurrences.items()
    }
