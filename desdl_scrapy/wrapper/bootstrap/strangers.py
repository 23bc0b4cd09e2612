"""Reads the pages of objects that the source lacks, where the layout leaves no doubt.

A few known objects do not show all the ways in which a site's pages vary. The other pages do.
"""

from collections.abc import Iterator

from desdl_scrapy.wrapper.bootstrap.columns import Placement, is_struck
from desdl_scrapy.wrapper.bootstrap.families import Link, Scope
from desdl_scrapy.wrapper.bootstrap.layout import Layout
from desdl_scrapy.wrapper.bootstrap.matcher import Match
from desdl_scrapy.wrapper.bootstrap.records import Record, Value
from desdl_scrapy.wrapper.bootstrap.shapes import Shape
from desdl_scrapy.wrapper.bootstrap.sheet import Sheet
from desdl_scrapy.wrapper.bootstrap.territory import Territory
from desdl_scrapy.wrapper.bootstrap.words import label_length

_SURE_FIT = 0.8  # a value that the column has had, or one of a telling format


def strangers(layout: Layout) -> Iterator[tuple[Link, dict[str, list[Match]]]]:
    """For each such page of the layout's template, a made-up link and the cells that are sure."""
    source = layout.matcher.source
    linked = {link.scope.sheet for link in layout.links}
    lists = {column for link in layout.links for column in link.record.lists}
    anchor_contexts = [each for each in layout.links[0].anchor.slot.contexts if each.markup]
    readable = {
        column: (homes[0], Shape(column, source))
        for column, homes in layout.homes.items()
        if len(homes) == 1 and column not in lists and _fills_its_places(homes[0])
    }
    for sheet in source.candidates:
        if sheet in linked:
            continue
        cells = {
            column: [match]
            for column, (placement, shape) in readable.items()
            if (match := _read(placement, shape, sheet))
        }
        is_akin = any(context in sheet.by_context for context in anchor_contexts)
        if cells and is_akin:
            record = Record(
                {column: [Value(column, cell[0].text)] for column, cell in cells.items()}
            )
            anchor = next(iter(cells.values()))[0]
            scope = Scope(sheet, sheet.span, [record])
            yield Link(record, scope, Territory.whole(sheet), anchor, 0, 0, 0), cells


def _fills_its_places(placement: Placement) -> bool:
    return all(match.fills_slot for cell in placement.cells.values() for match in cell)


def _read(placement: Placement, shape: Shape, sheet: Sheet) -> Match | None:
    """The value, if the homes that fit the known pages all have the same here."""
    homes = placement.equals
    found = [slots for home in homes if (slots := sheet.by_context.get(home.context))]
    texts = {slot.text[label_length(slot.text) :] for slots in found for slot in slots}
    if len(texts) != 1:
        return None
    fit = shape.fit(found[0][0])
    if fit and fit.weight >= _SURE_FIT and fit.match.fills_slot:
        return fit.match if is_struck(fit.match) == placement.is_struck else None
    return None
