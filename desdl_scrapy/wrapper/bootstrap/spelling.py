"""Settles how much of a text is the value, in the same way for all of a column's rows."""

from collections.abc import Mapping

from desdl_scrapy.page.values import convert
from desdl_scrapy.wrapper.bootstrap.columns import Placement
from desdl_scrapy.wrapper.bootstrap.linking import Link
from desdl_scrapy.wrapper.bootstrap.matcher import EXACT, RESPELT, Match
from desdl_scrapy.wrapper.bootstrap.source import Source
from desdl_scrapy.wrapper.bootstrap.words import label_length

Cells = dict[Link, list[Match]]


def respell(
    column: str, placement: Placement, placed: Mapping[str, Placement], source: Source
) -> Cells:
    """The cells that can be taught.

    Where the pages have the source's own spelling, that is the value. Where they have another
    site's, a value is all of its place but the label, unless the place holds something else too.
    """
    cells = placement.cells
    matches = [match for cell in cells.values() for match in cell]
    link = next(iter(cells))
    if link.record.cells[column][0].is_typed:
        type = source.type_of(column) or "number"
        return {link: [_typed(match, type, link) for match in cell] for link, cell in cells.items()}
    if not placement.agreement:
        return cells
    exact = [match for match in matches if match.likeness == EXACT]
    whole = sum(map(_fills, matches))
    is_own = len(exact) >= 0.75 * len(matches)
    is_shared = any(
        match.slot is other.slot and (other.end <= match.start or match.end <= other.start)
        for link, cell in cells.items()
        for each in placed.values()
        for other in each.cells.get(link, ())
        for match in cell
    )
    is_formatted = link.record.cells[column][0].format is not None
    if is_own and (
        is_shared or is_formatted or whole in (0, len(matches)) or len(exact) == len(matches)
    ):
        return _only(cells, EXACT)
    if is_formatted:
        return cells
    if is_shared:
        return _only(cells, RESPELT)
    labelled = sum(label_length(match.slot.text) > 0 for match in matches) >= 0.8 * len(matches)
    return {
        link: list({match.slot: _widened(match, labelled) for match in cell}.values())
        for link, cell in cells.items()
    }


def _fills(match: Match) -> bool:
    return match.end == len(match.slot.text) and match.start <= label_length(match.slot.text)


def _only(cells: Cells, least: float) -> Cells:
    kept = {link: [each for each in cell if each.likeness >= least] for link, cell in cells.items()}
    return {link: cell for link, cell in kept.items() if cell}


def _widened(match: Match, labelled: bool) -> Match:
    text = match.slot.text
    return match._replace(
        start=min(label_length(text), match.start) if labelled else 0, end=len(text)
    )


def _typed(match: Match, type: str, link: Link) -> Match:
    """The whole text where that converts as well, since it keeps a currency or a time of day."""
    page = link.territory.sheet.page
    part, whole = convert(match.text, type, page), convert(match.slot.text, type, page)
    is_same = (
        part
        and whole
        and (
            part.value == whole.value
            or (type == "date" and str(whole.value).startswith(str(part.value)))
        )
    )
    return match._replace(start=0, end=len(match.slot.text)) if is_same else match
