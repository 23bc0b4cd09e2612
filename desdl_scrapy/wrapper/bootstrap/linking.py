"""Finds the rows of the source on the pages.

A guess names a column and a context in which its values recur. Each such place anchors a row, and
the guess is as good as the rest of those rows' values are found around their anchors.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from math import log2
from statistics import mean
from urllib.parse import urlsplit

from desdl_scrapy.page.urls import without_fragment
from desdl_scrapy.wrapper.bootstrap.matcher import EXACT, Match, Matcher
from desdl_scrapy.wrapper.bootstrap.records import Record, Value
from desdl_scrapy.wrapper.bootstrap.sheet import Context, Sheet, Slot
from desdl_scrapy.wrapper.bootstrap.territory import Territory, divide
from desdl_scrapy.wrapper.learn.survey import Span

_GUESSES = 14  # contexts tried for each column
_TEMPLATES = 4
_ITEMS_WEIGHED = 20  # of a row's lists and inner tables


@dataclass(eq=False)
class Scope:
    """Where some records are sought: a page, or the territory of the row that holds them."""

    sheet: Sheet
    span: Span
    records: Sequence[Record]


@dataclass(eq=False)
class Link:
    """A record and its place. `share` is how much of it is there, `evidence` how much that says."""

    record: Record
    scope: Scope
    territory: Territory
    anchor: Match
    anchor_weight: float
    share: float
    evidence: float

    @property
    def is_same_site(self) -> bool:
        """Whether the record was harvested from the host that the page is from."""
        host = urlsplit(self.territory.sheet.page.url).netloc
        return bool(host) and f"//{host}/" in f"{self.record.url}/"

    def is_headline(self, match: Match) -> bool:
        """Whether a text is what its page is about."""
        sheet = self.territory.sheet
        words = sheet.words.get(match.slot.text, ())
        return sum(word in sheet.headline for word in words) > 0.7 * len(words)


@dataclass(eq=False)
class Family:
    """The links that one guess gives: the rows of one template."""

    column: str
    context: Context
    is_page: bool
    links: list[Link] = field(default_factory=list)

    @cached_property
    def share(self) -> float:
        """Of the better half, since a site's stray look-alikes do not make its true rows worse."""
        shares = sorted((link.share for link in self.links), reverse=True)
        return mean(shares[: max(3, len(shares) // 2)])

    @cached_property
    def merit(self) -> float:
        evidence = sum(link.share * min(link.evidence, 2) for link in self.links)
        anchors = mean(link.anchor.quality * link.anchor_weight for link in self.links)
        return float(self.share**2 * log2(1 + evidence) * anchors**0.35)

    @cached_property
    def is_headline(self) -> bool:
        """Whether the anchors are what their pages are about."""
        return 2 * sum(link.is_headline(link.anchor) for link in self.links) > len(self.links)


class Linker:
    def __init__(self, matcher: Matcher) -> None:
        self.matcher = matcher
        self.profiles = matcher.source.profiles

    def families(self, scopes: Sequence[Scope], *, are_pages: bool) -> list[Family]:
        """The best family, and others for the templates and variants that it does not reach."""
        chosen: list[Family] = []
        while scopes and len(chosen) < _TEMPLATES:
            guesses = list(self._guesses(scopes, are_pages))
            if chosen:
                guesses = [each for each in guesses if _complements(each, chosen)]
            if not guesses:
                break
            chosen.append(best := _best(guesses))
            scopes = list(_unexplained(scopes, best))
        return chosen

    def _guesses(self, scopes: Sequence[Scope], are_pages: bool) -> Iterator[Family]:
        anchors: dict[tuple[str, Context], list[tuple[Scope, Record, Match]]] = defaultdict(list)
        worth: dict[tuple[str, Context], dict[object, float]] = defaultdict(dict)
        for scope in scopes:
            for record in scope.records:
                for column, values in record.cells.items():
                    weight = self.profiles[column].weight(values[0])
                    if (are_pages and weight < 0.2 and len(record.cells) > 1) or (
                        column in record.lists and len(record.lists) < len(record.cells)
                    ):
                        continue
                    for match in self.matcher.matches(values[0], scope.sheet, scope.span)[:60]:
                        score, text = weight * match.quality**2, match.text
                        for context in match.slot.contexts:
                            anchors[column, context].append((scope, record, match))
                            texts = worth[column, context]
                            texts[text] = max(texts.get(text, 0), score)
        tried: Counter[tuple[str, bool]] = Counter()
        seen = set()
        for column, context in sorted(worth, key=lambda guess: -sum(worth[guess].values())):
            found = anchors[column, context]
            sheets = dict.fromkeys(scope.sheet for scope, _, _ in found)
            slots = tuple(slot for sheet in sheets for slot in sheet.by_context[context])
            is_single = are_pages and len(slots) <= 2 * len(sheets)
            if tried[column, is_single] >= _GUESSES or (column, slots) in seen:
                continue
            tried[column, is_single] += 1
            seen.add((column, slots))
            for is_page in (True, False) if are_pages else (False,):
                family = Family(column, context, is_page)
                family.links = self._links(family, found, are_pages)
                if family.links and (is_page or not are_pages or len(slots) > len(sheets)):
                    yield family

    def _links(
        self, family: Family, anchors: Sequence[tuple[Scope, Record, Match]], are_pages: bool
    ) -> list[Link]:
        """Pairs records with territories, the surest first, and each at most once in a scope."""
        maps: dict[Scope, dict[Slot, Territory]] = {}
        links = []
        for scope, record, match in anchors:
            if scope not in maps:
                slots = scope.sheet.within(scope.span, family.context)
                if not family.is_page:
                    maps[scope] = divide(scope.sheet, scope.span, slots)
                elif len({slot.text for slot in slots}) <= 3:
                    maps[scope] = dict.fromkeys(slots, Territory.whole(scope.sheet))
                else:
                    maps[scope] = {}
            if territory := maps[scope].get(match.slot):
                links.append(self._link(family.column, record, scope, territory, match))
        taken: set[object] = set()
        kept = []
        for link in sorted(links, key=lambda link: -link.share * link.evidence):
            claims = {(link.scope, link.record), (link.scope, link.territory.core)}
            if taken.isdisjoint(claims) and (link.evidence >= 0.6 or not are_pages):
                taken |= claims
                kept.append(link)
        best = max((link.share for link in kept), default=0)
        return [link for link in kept if link.share >= 0.45 * best]

    def _link(
        self, column: str, record: Record, scope: Scope, territory: Territory, anchor: Match
    ) -> Link:
        groups = [values[:_ITEMS_WEIGHED] for values in record.cells.values()]
        inner: dict[str, list[Value]] = defaultdict(list)
        for value in islice(record.descendants(), 3 * _ITEMS_WEIGHED):
            inner[value.column].append(value)
        found = possible = evidence = 0.0
        for values in [*groups, *inner.values()]:
            profile = self.profiles[values[0].column]
            for value in values:
                weight = profile.weight(value)
                presence = self._presence(value, territory, anchor)
                found += (0.5 + weight) * presence / len(values)
                possible += (0.5 + weight) / len(values)
                evidence += weight * presence**2 / len(values) ** 0.5
        if record.url and record.url == without_fragment(scope.sheet.page.url):
            evidence += 1
        weight = self.profiles[column].weight(record.cells[column][0])
        return Link(record, scope, territory, anchor, weight, found / possible, evidence)

    def _presence(self, value: Value, territory: Territory, anchor: Match) -> float:
        best = 0.0
        for match in self.matcher.matches(value, territory.sheet, territory.reach):
            if match.slot is anchor.slot and match is not anchor and match.likeness < EXACT:
                continue
            score = match.likeness * (0.6 + 0.4 * match.quality)
            score *= 1 if territory.core.holds(match.slot.position) else 0.92
            if (best := max(best, score)) == 1:
                break
        if not best and self.matcher.matches(value, territory.sheet, territory.span("above")):
            return 0.4 * (self.profiles[value.column].counts[value.text] > 1)
        return best


def _best(guesses: Sequence[Family]) -> Family:
    """A page about one thing may list others in passing, as fully, and far more of them."""
    best = max(guesses, key=lambda family: family.merit)
    if best.is_page:
        return best
    listed = {(link.scope, link.record) for link in best.links}
    subjects = [
        family
        for family in guesses
        if family.is_page
        and family.column == best.column
        and family.is_headline
        and family.share >= best.share - 0.1
        and 2 * sum((link.scope, link.record) in listed for link in family.links)
        <= len(family.links)
    ]
    return max(subjects, key=lambda family: family.merit, default=best)


def _unexplained(scopes: Sequence[Scope], family: Family) -> Iterator[Scope]:
    """Pages of another template, and the records of another variant."""
    linked = {link.scope for link in family.links}
    placed = {link.record for link in family.links}
    for scope in scopes:
        records = [record for record in scope.records if record not in placed]
        if family.is_page and scope in linked:
            continue
        if scope.sheet.within(scope.span, family.context):
            records = [record for record in records if family.column not in record.cells]
        if records:
            yield Scope(scope.sheet, scope.span, records)


def _complements(family: Family, chosen: Sequence[Family]) -> bool:
    first = chosen[0]
    return family.is_page == first.is_page and family.share >= 0.8 * first.share
