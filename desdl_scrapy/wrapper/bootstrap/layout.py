"""Works out a template's layout: a location for each column, such that they make sense together."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from statistics import median_high

from desdl_scrapy.wrapper.bootstrap.formats import has_currency
from desdl_scrapy.wrapper.bootstrap.matcher import EXACT, ValueMatch, ValueMatcher
from desdl_scrapy.wrapper.bootstrap.placements import ColumnPlacer, Placement
from desdl_scrapy.wrapper.bootstrap.redivided import place_redivided
from desdl_scrapy.wrapper.bootstrap.shapes import Shape, place_by_shape
from desdl_scrapy.wrapper.bootstrap.templates import RowLink
from desdl_scrapy.wrapper.struck import names_former_price

_PLACEMENTS = 3  # of one column


@dataclass
class ColumnLayout:
    """A column has several placements where its markup varies, and none if it was not found."""

    links: Sequence[RowLink]
    matcher: ValueMatcher
    is_own_site: bool
    placements: dict[str, list[Placement]] = field(default_factory=dict)

    @classmethod
    def of(cls, links: Sequence[RowLink], matcher: ValueMatcher) -> "ColumnLayout":
        """A first layout shows which links were look-alikes, and the second does without them."""
        draft = cls(links, matcher, is_own_site=False)
        draft._place_by_values()
        links = draft._borne_out()
        layout = cls(links, matcher, draft._is_spelt_alike(links))
        layout._place_by_values()
        for column in layout.columns:
            layout._place_redivided(column)
            layout._place_the_rest(column)
        for column in layout.columns:
            layout._place_by_shape(column)
        return layout

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(column for link in self.links for column in link.record.cells))

    def cell(self, column: str, link: RowLink) -> list[ValueMatch]:
        placements = self.placements.get(column, ())
        return next((each.cells[link] for each in placements if link in each.cells), [])

    def is_taken(self, link: RowLink, match: ValueMatch) -> bool:
        return any(
            _overlap(match, other, link)
            for column in self.placements
            for other in self.cell(column, link)
            # A price may have its currency in it, though that is a column too.
            if not (other.text.isalpha() and has_currency(other.text) and other.text != match.text)
        )

    def _lacking(self, column: str) -> list[RowLink]:
        return [
            link
            for link in self.links
            if column in link.record.cells and not self.cell(column, link)
        ]

    def _place_by_values(self) -> None:
        found = {
            column: placement
            for column in self.columns
            if (placement := self._placer(column).place(self._lacking(column)))
        }
        for column, placement in found.items():
            if not any(_takes_place_of(placement, other) for other in found.values()):
                if not placement.is_struck:
                    cells = placement.cells.items()
                    placement.cells = {k: cell for k, cell in cells if not cell[0].is_struck}
                self.placements[column] = [placement]

    def _placer(self, column: str) -> ColumnPlacer:
        return ColumnPlacer(column, self.matcher, self.is_own_site)

    def _borne_out(self) -> list[RowLink]:
        """Drops the links whose rows have other values than the source's where those belong."""

        def accord(link: RowLink) -> float:
            agreed = contested = 0.0
            for column, (placement, *_) in self.placements.items():
                if values := link.record.cells.get(column):
                    weight = 0.2 + self.matcher.source.profiles[column].weight(values[0])
                    cell = placement.cells.get(link, ())
                    agreed += weight * max((match.likeness**2 for match in cell), default=0)
                    contested += weight * (1 if placement.location.slots(link) else 0.3)
            return agreed and min(agreed / contested, 1)

        accords = {link: accord(link) for link in self.links}
        usual = median_high(accords.values())
        return [link for link in self.links if accords[link] >= 0.6 * usual or self._is_sure(link)]

    def _is_sure(self, link: RowLink) -> bool:
        """Whether a row's values are all there, even if not where other rows have theirs."""
        return link.share >= 0.9 and link.anchor.likeness == EXACT and link.anchor_weight >= 0.5

    def _is_spelt_alike(self, links: Sequence[RowLink]) -> bool:
        """Whether the source is this site's own harvest, which a saved page does not say."""
        columns = (
            [self._is_verbatim(column, link) for link in links if self.cell(column, link)]
            for column in self.placements
        )
        is_alike = all(sum(rows) >= 0.7 * len(rows) for rows in columns)
        return is_alike or any(link.is_same_site for link in links)

    def _is_verbatim(self, column: str, link: RowLink) -> bool:
        matches = self.matcher.matches(link.record.cells[column][0], link.area.indexed)
        return any(match.likeness == EXACT for match in matches)

    def _place_redivided(self, column: str) -> None:
        """Moves a list that is divided anew, if each page has one row and all of them agree."""
        links = [link for link in self.links if column in link.record.lists]
        if not links or len({link.scope for link in links}) < len(links):
            return
        found = [place_redivided(column, link, self.cell(column, link)) for link in links]
        if (first := found[0]) and all(each and each.location == first.location for each in found):
            cells = {link: cell for each in found if each for link, cell in each.cells.items()}
            self.placements[column] = [replace(first, cells=cells)]

    def _place_the_rest(self, column: str) -> None:
        """Looks for further placements of a column in the rows that lack it in the first."""
        if not (placements := self.placements.get(column)):
            return
        placer = self._placer(column)
        while len(placements) < _PLACEMENTS and len(lacking := self._lacking(column)) > 1:
            other = placer.place(lacking)
            if not other or not self._is_further_placement(other, placements):
                break
            placements.append(other)
        strays = {link: placer.stray(link, placements[0]) for link in self._lacking(column)}
        cells = {k: cell for k, cell in strays.items() if cell and not self.is_taken(k, cell[0])}
        if cells:
            placements.append(replace(placements[0], cells=cells))

    def _is_further_placement(self, other: Placement, placements: Sequence[Placement]) -> bool:
        """Needs more evidence where the first location is filled too: a value may have changed."""
        cells = other.cells
        if len(cells) < 2 or other.agreement < 0.5 or other.is_struck > placements[0].is_struck:
            return False
        if any(self.is_taken(link, cell[0]) for link, cell in cells.items()):
            return False
        occupied = [link for link in cells if any(each.location.slots(link) for each in placements)]
        return not occupied or (self.is_own_site and other.score >= 0.7 * len(cells))

    def _place_by_shape(self, column: str) -> None:
        source = self.matcher.source
        shape = Shape(column, source)
        placements = self.placements.get(column, [])
        is_former = names_former_price(source.names[column])

        def is_barred(link: RowLink, match: ValueMatch) -> bool:
            return self.is_taken(link, match) or (not is_former and match.is_struck)

        if placements and placements[0].is_struck and not is_former:
            rows = [link for link in self.links if column in link.record.cells]
            if current := place_by_shape(shape, rows, is_barred):
                self.placements[column] = placements = [current]
        while len(placements) < _PLACEMENTS:
            rows = [
                link for link in self._lacking(column) if not _has_value(placements, link, shape)
            ]
            # Once a column is known, only a price is told surely enough from the rest of a row.
            if not rows or (placements and (shape.format != "price" or placements[0].is_struck)):
                return
            if (placement := place_by_shape(shape, rows, is_barred)) is None:
                return
            self.placements[column] = placements = [*placements, placement]


def _has_value(placements: Sequence[Placement], link: RowLink, shape: Shape) -> bool:
    """Whether a row has a value, though a new one, where the others have theirs."""
    fits = (shape.fit(slot) for each in placements for slot in each.location.slots(link))
    return any(fit and not fit.match.is_struck for fit in fits)


def _takes_place_of(one: Placement, other: Placement) -> bool:
    """Whether two columns that are often equal share a place, and `other` agrees better."""
    same = sum(
        link in other.cells and cell[0][:3] == other.cells[link][0][:3]
        for link, cell in one.cells.items()
    )
    return other.agreement > one.agreement + 0.2 and 2 * same > len(one.cells)


def _overlap(one: ValueMatch, other: ValueMatch, link: RowLink) -> bool:
    if one.slot is other.slot:
        return one.start < other.end and other.start < one.end
    if not (one.slot.place.reading.is_visible and other.slot.place.reading.is_visible):
        return False
    dom = link.area.indexed.dom
    first, second = sorted((one.slot, other.slot), key=lambda slot: slot.position)
    is_nested = second.position <= dom.end[dom.position[first.place.last]]
    return is_nested and (one.text in other.text or other.text in one.text)
