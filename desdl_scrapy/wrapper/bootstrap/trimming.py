"""Settles how much of a text is the value, in the same way for all of a column's rows."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from desdl_scrapy.page.values import convert
from desdl_scrapy.wrapper.bootstrap.layout import ColumnLayout
from desdl_scrapy.wrapper.bootstrap.matcher import EXACT, LEAST, RESPELT, ValueMatch
from desdl_scrapy.wrapper.bootstrap.placements import Cells, Placement
from desdl_scrapy.wrapper.bootstrap.templates import RowLink
from desdl_scrapy.wrapper.bootstrap.words import label_length, words_of
from desdl_scrapy.wrapper.names import resembles

_ITEM = re.compile(r"(?:^|(?<=[,;/|•·]))\s*([^,;/|•·]*[^,;/|•·\s])")
_SAME_OBJECT = 0.8
_LONGEST_REST = 30  # what a place may have beside a value, and still be all one value


@dataclass
class Trimmer:
    """Trims or widens the matches of one placement.

    Where the pages have the source's own spelling, that is the value. Where they have another
    site's, a value is all of its place but the label, unless the place holds something else too.
    """

    column: str
    placement: Placement
    layout: ColumnLayout

    def cells(self) -> Cells:
        """Those that can be taught."""
        cells = self.placement.cells
        matches = [match for cell in cells.values() for match in cell]
        record = next(iter(cells)).record
        value = record.cells[self.column][0]
        if value.is_typed:
            return self._each(self._convertible)
        if not self.placement.agreement:
            return cells
        if (
            self.column in record.lists
            and self.layout.is_own_site
            and all(each.is_whole for each in matches)
        ):
            return {link: self._whole_list(link, cell) for link, cell in cells.items()}
        exact = sum(match.likeness == EXACT for match in matches)
        if self.layout.is_own_site and exact >= 0.6 * len(matches) and not self._is_shorthand():
            return self._as_alike_as(EXACT)
        if value.format and value.format[0] in ("price", "date", "code"):
            return cells
        if self.column in record.lists:
            return {link: list(self._items(link, cell)) for link, cell in cells.items()}
        if self._is_cut_out(matches):
            return self._as_alike_as(RESPELT)
        has_labels = sum(label_length(each.slot.text) > 0 for each in matches) >= 0.8 * len(matches)
        return self._each(lambda match, _: _widened(match, has_labels))

    def _is_shorthand(self) -> bool:
        """Another site's "Twilight" is in this one's "Twilight (Book 1)" to the letter too.

        It shows in that only some values fill their places, and the objects differ elsewhere.
        """
        cells = self.placement.cells
        is_mixed = len({cell[0].fills_slot for cell in cells.values()}) > 1
        differs = all(link.share < _SAME_OBJECT and not link.is_same_site for link in cells)
        return is_mixed and differs

    def _each(self, change: Callable[[ValueMatch, RowLink], ValueMatch]) -> Cells:
        cells = self.placement.cells
        return {link: [change(match, link) for match in cell] for link, cell in cells.items()}

    def _as_alike_as(self, least: float) -> Cells:
        cells = self.placement.cells.items()
        kept = {link: [each for each in cell if each.likeness >= least] for link, cell in cells}
        return {link: cell for link, cell in kept.items() if cell}

    def _is_cut_out(self, matches: list[ValueMatch]) -> bool:
        """Whether the values share their places with another column, a sentence or fixed words."""
        rests = [
            each.slot.text[min(label_length(each.slot.text), each.start) : each.start]
            + each.slot.text[each.end :]
            for each in matches
            if each.likeness >= RESPELT
        ]
        if 2 * len(rests) < len(matches) or not all(map(words_of, rests)):
            return False
        if len({each.text for each in matches}) == 1 < len(set(rests)):
            return True  # a fixed word beside what varies, as a currency is beside its amount
        is_unit = all(each.text[-1].isdecimal() and each.start == 0 for each in matches)
        is_fixed = len(rests) > 1 and len(set(rests)) == 1 and not is_unit
        # A sentence that has the column's name for its label is this site's way to write the value.
        name = self.layout.matcher.source.names[self.column]
        is_field = all(resembles(each.slot.label, name) for each in matches)
        is_sentence = min(map(len, rests)) > _LONGEST_REST and (
            self.layout.is_own_site or not is_field
        )
        return is_fixed or is_sentence or self._has_company()

    def _has_company(self) -> bool:
        return any(
            other.slot.place.element == match.slot.place.element
            and other.text in match.slot.text
            and other.text not in match.text
            and other.text != match.slot.text
            for link, (match, *_) in self.placement.cells.items()
            for column in self.layout.placements.keys() - {self.column}
            for other in self.layout.cell(column, link)
        )

    def _items(self, link: RowLink, cell: list[ValueMatch]) -> Iterator[ValueMatch]:
        """Another site's list is seldom the same list, so the items beside those known count."""
        slots = list(dict.fromkeys(match.slot for match in cell))
        if self._is_run_together():
            text = slots[0].text
            start = label_length(text)
            for item in _ITEM.finditer(text[start:]):
                yield ValueMatch(
                    slots[0], start + item.start(1), start + item.end(1), cell[0].likeness
                )
        elif all(match.is_whole for match in cell):
            for slot in link.area.indexed.run_around(slots):
                yield ValueMatch(slot, 0, len(slot.text), cell[0].likeness)
        else:
            yield from {match.slot: _widened(match, has_label=True) for match in cell}.values()

    def _whole_list(self, link: RowLink, cell: list[ValueMatch]) -> list[ValueMatch]:
        """The known items and, if the list is as long as it was, those that were reworded."""
        known = link.record.cells[self.column]
        slots = self.placement.location.slots(link)
        if len(slots) == len(known) and 2 * len(cell) > len(known):
            found = {match.slot: match for match in cell}
            return [found.get(slot) or ValueMatch(slot, 0, len(slot.text), LEAST) for slot in slots]
        return cell

    def _is_run_together(self) -> bool:
        return any(
            not match.is_whole
            and len(items := _ITEM.findall(match.slot.text[label_length(match.slot.text) :])) > 1
            and match.text in items
            for cell in self.placement.cells.values()
            for match in cell
        )

    def _convertible(self, match: ValueMatch, link: RowLink) -> ValueMatch:
        """The whole text where that converts as well, since it has a currency or a time of day."""
        type = self.layout.matcher.source.type_of(self.column) or "number"
        wide = _widened(match, has_label=True)
        part, whole = (convert(each.text, type, link.area.indexed.page) for each in (match, wide))
        if part is None or whole is None or len(wide.text) - len(match.text) > _LONGEST_REST:
            return match
        is_finer = type == "date" and str(whole.value).startswith(str(part.value))
        return wide if part.value == whole.value or is_finer else match


def _widened(match: ValueMatch, has_label: bool) -> ValueMatch:
    text = match.slot.text
    start = min(label_length(text), match.start) if has_label else 0
    return match._replace(start=start, end=len(text))
