"""Reads the pages of objects that the source lacks, where the layout leaves no doubt.

A few known objects do not show all the ways in which a site's pages vary. The other pages do.
"""

from collections.abc import Iterator

from desdl_scrapy.wrapper.bootstrap.indexed_pages import IndexedPage
from desdl_scrapy.wrapper.bootstrap.layout import ColumnLayout
from desdl_scrapy.wrapper.bootstrap.matcher import ValueMatch
from desdl_scrapy.wrapper.bootstrap.placements import Placement
from desdl_scrapy.wrapper.bootstrap.records import KnownRow, KnownValue
from desdl_scrapy.wrapper.bootstrap.row_areas import RowArea
from desdl_scrapy.wrapper.bootstrap.shapes import Shape
from desdl_scrapy.wrapper.bootstrap.templates import RowLink, Scope
from desdl_scrapy.wrapper.bootstrap.words import label_length

_SURE_FIT = 0.8  # a value that the column has had, or one of a telling format


def unknown_objects(layout: ColumnLayout) -> Iterator[tuple[RowLink, dict[str, list[ValueMatch]]]]:
    """For each such page of the layout's template, a made-up link and the cells that are sure."""
    source = layout.matcher.source
    linked = {link.scope.indexed for link in layout.links}
    lists = {column for link in layout.links for column in link.record.lists}
    anchor_contexts = [each for each in layout.links[0].anchor.slot.contexts if each.markup]
    readable = {
        column: (placements[0], Shape(column, source))
        for column, placements in layout.placements.items()
        if len(placements) == 1 and column not in lists and _fills_its_places(placements[0])
    }
    for indexed in source.candidates:
        if indexed in linked:
            continue
        cells = {
            column: [match]
            for column, (placement, shape) in readable.items()
            if (match := _read(placement, shape, indexed))
        }
        is_alike = any(context in indexed.by_context for context in anchor_contexts)
        if cells and is_alike:
            record = KnownRow(
                {column: [KnownValue(column, cell[0].text)] for column, cell in cells.items()}
            )
            anchor = next(iter(cells.values()))[0]
            scope = Scope(indexed, indexed.span, [record])
            yield RowLink(record, scope, RowArea.whole(indexed), anchor, 0, 0, 0), cells


def _fills_its_places(placement: Placement) -> bool:
    return all(match.fills_slot for cell in placement.cells.values() for match in cell)


def _read(placement: Placement, shape: Shape, indexed: IndexedPage) -> ValueMatch | None:
    """The value, if the locations that fit the known pages all have the same here."""
    locations = placement.equals
    found = [slots for location in locations if (slots := indexed.by_context.get(location.context))]
    texts = {slot.text[label_length(slot.text) :] for slots in found for slot in slots}
    if len(texts) != 1:
        return None
    fit = shape.fit(found[0][0])
    if fit and fit.weight >= _SURE_FIT and fit.match.fills_slot:
        return fit.match if fit.match.is_struck == placement.is_struck else None
    return None
