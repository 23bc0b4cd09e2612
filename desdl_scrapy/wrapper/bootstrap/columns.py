"""Finds, for the rows of one template, the context in which each column stands."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from math import log2
from statistics import mean
from typing import NamedTuple

from desdl_scrapy.page.tree import ancestors
from desdl_scrapy.wrapper.bootstrap.linking import Link
from desdl_scrapy.wrapper.bootstrap.matcher import EXACT, RESPELT, Match, Matcher
from desdl_scrapy.wrapper.bootstrap.sheet import Context, Slot
from desdl_scrapy.wrapper.bootstrap.source import Value
from desdl_scrapy.wrapper.bootstrap.territory import ZONES, Zone
from desdl_scrapy.wrapper.learn import names

_ZONE_WORTH: dict[Zone, float] = {"inside": 1, "after": 0.95, "before": 0.9, "above": 0.8}
_CONTENDERS = 40
_STRUCK = re.compile(r"(?i)(?<![a-z])(old|was|strike\w*|struck|crossed|line-through|rrp)(?![a-z])")


class Home(NamedTuple):
    """Where a column stands in a row's territory."""

    zone: Zone
    context: Context

    def slots(self, link: Link) -> list[Slot]:
        return link.territory.slots(self.zone, self.context)


@dataclass
class Placement:
    """A column's home, and its values there. `agreement` is how often the source has the same."""

    home: Home
    cells: dict[Link, list[Match]] = field(default_factory=dict)
    agreement: float = 0.0
    score: float = 0.0


def place_column(column: str, links: Sequence[Link], matcher: Matcher) -> Placement | None:
    """The home in which the most rows have their own value, and little else."""
    links = [link for link in links if column in link.record.cells]
    votes: dict[Home, dict[Link, dict[int, Match]]] = defaultdict(lambda: defaultdict(dict))
    for link in links:
        for index, value in enumerate(link.record.cells[column]):
            for home, match in _sightings(value, link, matcher):
                cell = votes[home][link]
                if index not in cell or match.quality > cell[index].quality:
                    cell[index] = match

    def support(home: Home) -> float:
        return _ZONE_WORTH[home.zone] * sum(
            sum(match.quality for match in cell.values()) / len(link.record.cells[column])
            for link, cell in votes[home].items()
        )

    placements = []
    for home in sorted(votes, key=support, reverse=True)[: _CONTENDERS * 5]:
        cells = {link: list(cell.values()) for link, cell in votes[home].items()}
        score = support(home) * _fitness(column, home, cells, links, matcher)
        placements.append(Placement(home, cells, len(cells) / len(links), score))
    best = max(placements, key=lambda each: each.score, default=None)
    if best is None or not _is_beyond_chance(best, column, links, matcher):
        return None
    for link in links:
        if link not in best.cells and not best.home.slots(link):
            if cell := _elsewhere(column, link, best, matcher):
                best.cells[link] = cell
    best.agreement = len(best.cells) / len(links)
    return best


def _sightings(value: Value, link: Link, matcher: Matcher) -> Iterator[tuple[Home, Match]]:
    territory = link.territory
    for zone in ZONES:
        matches = matcher.matches(value, territory.sheet, territory.span(zone))
        for match in matches[-20:] if zone == "above" else matches[:200]:
            for context in match.slot.contexts:
                if zone != "above" or match.slot in territory.slots(zone, context):
                    yield Home(zone, context), match


def _fitness(
    column: str, home: Home, cells: dict[Link, list[Match]], links: Sequence[Link], matcher: Matcher
) -> float:
    """What tells a column's true home from a menu, a sentence or a neighbour that has its words."""
    purity = mean(
        len({match.slot.text for match in cell}) / len({slot.text for slot in home.slots(link)})
        for link, cell in cells.items()
    )
    if any(column in link.record.lists for link in cells):
        purity **= 0.5  # a list may have grown
    contradicted = sum(link not in cells and bool(home.slots(link)) for link in links)
    link, (match, *_) = next(iter(cells.items()))
    distance = log2(1 + abs(match.slot.position - link.anchor.slot.position))
    return float(
        purity**0.5
        * (1 - 0.3 * contradicted / len(links))
        * (1 + 0.15 * is_named(match.slot, matcher.source.names[column]))
        * (1 - 0.2 * is_struck(match.slot))
        * (1 - 0.005 * distance)
        * (1 - 0.02 * bool(home.context.ordinals))
    )


def _is_beyond_chance(
    placement: Placement, column: str, links: Sequence[Link], matcher: Matcher
) -> bool:
    profile = matcher.source.profiles[column]
    best = {link: max(match.quality for match in cell) for link, cell in placement.cells.items()}
    evidence = sum(
        profile.weight(link.record.cells[column][0]) * each for link, each in best.items()
    )
    if placement.agreement >= 0.5 and len(best) >= min(2, len(links)):
        return placement.score >= 0.3 * len(best)
    return placement.agreement >= 0.2 and evidence >= 0.7 and placement.score >= 0.4 * len(best)


def _elsewhere(column: str, link: Link, placement: Placement, matcher: Matcher) -> list[Match]:
    """A row that lacks the column's usual markup may have the very value in other markup."""
    span = link.territory.span(placement.home.zone)
    usual = next(iter(placement.cells.values()))[0]
    cell = []
    for value in link.record.cells[column]:
        matches = [
            match
            for match in matcher.matches(value, link.territory.sheet, span)
            if match.likeness >= (RESPELT if value.is_typed else EXACT)
            and match.slot.place.reading.is_visible == usual.slot.place.reading.is_visible
            and is_struck(match.slot) <= is_struck(usual.slot)
            and match.quality >= usual.quality - 0.15
        ]
        if not matches or placement.home.zone == "above":
            return []
        cell.append(max(matches, key=lambda match: match.quality))
    return cell


def is_named(slot: Slot, name: str) -> bool:
    """Whether the page calls the place what the source calls the column."""
    markup = " ".join(slot.contexts[0].markup)
    return names.resembles(f"{slot.label[-30:]} {markup} {slot.place.reading.detail}", name)


def is_struck(slot: Slot) -> bool:
    """A price that is crossed out is the last harvest's, and the one beside it is today's."""
    element = slot.place.element
    return slot.label.endswith(("was", "rrp")) or any(
        each.tag in ("del", "s", "strike")
        or _STRUCK.search(f"{each.attr('class')} {each.attr('style')}")
        for each, _ in zip((element, *ancestors(element)), range(2), strict=False)
    )
