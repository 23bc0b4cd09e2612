"""Finds the rows of the source on the pages.

A guess names a column and a context in which its values recur. Each such place anchors a row, and
the guess is as good as the rest of those rows' values are found around their anchors.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from desdl_scrapy.wrapper.bootstrap.indexed_pages import PlaceContext, Slot
from desdl_scrapy.wrapper.bootstrap.matcher import EXACT, RESPELT, ValueMatch, ValueMatcher
from desdl_scrapy.wrapper.bootstrap.records import KnownRow, KnownValue
from desdl_scrapy.wrapper.bootstrap.row_areas import RowArea, divide
from desdl_scrapy.wrapper.bootstrap.templates import RowLink, RowTemplate, Scope

_GUESSES = 14  # for each column, of each kind: main headings, other lone places, repeated ones
_MATCHES_TRIED = 60  # of one value on one page
_TEMPLATES = 5
_ITEMS_WEIGHED = 20  # of a list; thrice as many of a row's inner tables
_WHOLE = 0.8  # the share of a row that shows it to be no mere mention
_NEARLY_AS_FULL = 0.85
_LEAST_WEIGHT = 0.2  # of an object's anchor
_LEAST_EVIDENCE = 0.6  # for an object. An inner row has its parent to vouch for it.


class _Anchor(NamedTuple):
    scope: Scope
    record: KnownRow
    match: ValueMatch
    weight: float


_Guess = tuple[str, PlaceContext]


class Linker:
    """`are_pages` says that the scopes are whole pages, and not the insides of rows."""

    def __init__(self, matcher: ValueMatcher, *, are_pages: bool) -> None:
        self.matcher = matcher
        self.are_pages = are_pages
        self.profiles = matcher.source.profiles

    def templates(self, scopes: Sequence[Scope]) -> list[RowTemplate]:
        """The best template, and others for the templates and variants that it does not reach."""
        chosen: list[RowTemplate] = []
        while scopes and len(chosen) < _TEMPLATES:
            templates = [each for each in self._templates(scopes) if _complements(each, chosen)]
            if not templates:
                break
            chosen.append(_best(templates))
            scopes = list(_unexplained(scopes, chosen[-1]))
        return chosen

    def _templates(self, scopes: Sequence[Scope]) -> Iterator[RowTemplate]:
        anchors = self._anchors(scopes)
        tried: Counter[object] = Counter()
        seen = set()
        for column, context in sorted(anchors, key=lambda guess: -_promise(anchors[guess])):
            found = anchors[column, context]
            indexed_pages = dict.fromkeys(anchor.scope.indexed for anchor in found)
            slots = tuple(slot for indexed in indexed_pages for slot in indexed.by_context[context])
            is_single = self.are_pages and len(slots) <= 2 * len(indexed_pages)
            kind = column, is_single, found[0].match.slot.is_heading
            if tried[kind] >= _GUESSES or (column, slots) in seen:
                continue
            tried[kind] += 1
            seen.add((column, slots))
            if self.are_pages:
                subjects = [
                    each for each in found if _may_be_subject(each, column, context, anchors)
                ]
                if links := self._paired(self._page_links(subjects)):
                    yield RowTemplate(column, context, True, links)
            is_repeated = len(slots) > len(indexed_pages) or not self.are_pages
            if is_repeated and (links := self._paired(self._row_links(found, context))):
                yield RowTemplate(column, context, False, links)

    def _anchors(self, scopes: Sequence[Scope]) -> dict[_Guess, list[_Anchor]]:
        anchors: dict[_Guess, list[_Anchor]] = defaultdict(list)
        for scope in scopes:
            for record in scope.records:
                keys = record.keys
                for column, value in keys.items():
                    weight = self.profiles[column].weight(value)
                    if self.are_pages and weight < _LEAST_WEIGHT and len(keys) > 1:
                        continue
                    matches = self.matcher.matches(value, scope.indexed, scope.span)
                    for match in matches[:_MATCHES_TRIED]:
                        for context in match.slot.contexts:
                            anchors[column, context].append(_Anchor(scope, record, match, weight))
        return dict(anchors)

    def _page_links(self, anchors: Sequence[_Anchor]) -> list[RowLink]:
        """Links objects to whole pages, less the pages that show less of one than others do."""
        links = [self._link(anchor, RowArea.whole(anchor.scope.indexed)) for anchor in anchors]
        fullest = {link.record: link.share for link in sorted(links, key=lambda link: link.share)}
        return [link for link in links if link.share >= _NEARLY_AS_FULL * fullest[link.record]]

    def _row_links(self, anchors: Sequence[_Anchor], context: PlaceContext) -> list[RowLink]:
        maps: dict[Scope, dict[Slot, RowArea]] = {
            scope: divide(scope.indexed, scope.span, scope.indexed.within(scope.span, context))
            for scope in {anchor.scope for anchor in anchors}
        }
        return [
            self._link(anchor, area)
            for anchor in anchors
            if (area := maps[anchor.scope].get(anchor.match.slot))
        ]

    def _paired(self, links: Sequence[RowLink]) -> list[RowLink]:
        """The surest first, with each record and each area at most once in a scope."""
        taken: set[object] = set()
        kept = []
        for link in sorted(links, key=lambda link: -link.share * link.evidence):
            claims = {(link.scope, link.record), (link.scope, link.area.core)}
            if taken.isdisjoint(claims) and link.evidence >= _LEAST_EVIDENCE * self.are_pages:
                taken |= claims
                kept.append(link)
        best = max((link.share for link in kept), default=0)
        return [link for link in kept if link.share >= 0.45 * best]

    def _link(self, anchor: _Anchor, area: RowArea) -> RowLink:
        scope, record, match, anchor_weight = anchor
        columns = {column: cell[:_ITEMS_WEIGHED] for column, cell in record.cells.items()}
        for value in islice(record.descendants(), 3 * _ITEMS_WEIGHED):
            columns.setdefault(value.column, []).append(value)
        found = possible = evidence = 0.0
        for column, values in columns.items():
            for value in values:
                weight = self.profiles[column].weight(value)
                presence = self._presence(value, area, match)
                found += (0.5 + weight) * presence / len(values)
                possible += (0.5 + weight) / len(values)
                evidence += weight * presence**2 / len(values) ** 0.5
        evidence += record.is_from(scope.indexed.page)
        return RowLink(record, scope, area, match, anchor_weight, found / possible, evidence)

    def _presence(self, value: KnownValue, area: RowArea, anchor: ValueMatch) -> float:
        best = 0.0
        for match in self.matcher.matches(value, area.indexed, area.reach):
            if match.slot is anchor.slot and match is not anchor and match.likeness < EXACT:
                continue
            score = match.likeness * (0.6 + 0.4 * match.quality)
            score *= 1 if area.core.holds(match.slot.position) else 0.92
            if (best := max(best, score)) == 1:
                break
        is_heading = not best and self.profiles[value.column].counts[value.text] > 1
        if is_heading and self.matcher.matches(value, area.indexed, area.span("above")):
            return 0.4
        return best


def _promise(anchors: Sequence[_Anchor]) -> float:
    """Each text counts once, so that a menu on every page promises little."""
    texts: dict[str, float] = defaultdict(float)
    for _, _, match, weight in anchors:
        texts[match.text] = max(texts[match.text], weight * match.quality**2)
    return sum(texts.values())


def _may_be_subject(
    anchor: _Anchor, column: str, context: PlaceContext, anchors: dict[_Guess, list[_Anchor]]
) -> bool:
    """What a page is about stands alone in its context, and is not one of a row of its peers."""
    slots = anchor.scope.indexed.by_context
    if len(slots[context]) > 12 or len({slot.text for slot in slots[context]}) > 3:
        return False
    looser = anchor.match.slot.contexts[0]
    if len(slots[looser]) <= 3:
        return True
    peers = {
        each.match.text
        for each in anchors[column, looser]
        if each.scope is anchor.scope and each.match.likeness >= RESPELT
    }
    return len(peers) <= 3 and 2 * len(peers) < len(slots[looser])


def _best(templates: Sequence[RowTemplate]) -> RowTemplate:
    """The one of most merit, unless it is only a list of other things on detail pages."""
    best = max(templates, key=lambda template: template.merit)
    fuller = [each for each in templates if _is_coincidence(best, each)]
    best = max(fuller, key=lambda template: template.merit, default=best)
    if best.is_page:
        return best
    subjects = [each for each in templates if each.is_page and _outranks(each, best)]
    return max(subjects, key=lambda template: template.merit, default=best)


def _is_coincidence(template: RowTemplate, listing: RowTemplate) -> bool:
    """Whether a template is only those few of a listing's rows near which a figure agrees too."""
    is_plain = listing.context == listing.links[0].anchor.slot.contexts[0] and not listing.is_page
    if not is_plain or template.is_headline or len(listing.links) < 3 * len(template.links):
        return False
    listed = {(row.scope, row.record) for row in listing.links}
    return all(
        (link.scope, link.record) in listed
        and any(
            row.scope is link.scope and row.area.core.holds(link.anchor.slot.position)
            for row in listing.links
        )
        for link in template.links
    )


def _outranks(subjects: RowTemplate, listing: RowTemplate) -> bool:
    """Whether the pages are about their headlines, and not listings that feature one row."""
    if not subjects.is_headline or subjects.share < listing.share - 0.1:
        return False
    if listing.share < _WHOLE and subjects.column == listing.column:
        return len(subjects.links) > 1
    listed = {(link.scope, link.record) for link in listing.links}
    count = sum((link.scope, link.record) in listed for link in subjects.links)
    return 2 * count <= len(subjects.links)


def _unexplained(scopes: Sequence[Scope], template: RowTemplate) -> Iterator[Scope]:
    """Pages of another template, and the records of another variant."""
    linked = {link.scope for link in template.links}
    placed = {link.record for link in template.links}
    for scope in scopes:
        if template.is_page and scope in linked:
            continue
        records = [record for record in scope.records if record not in placed]
        if scope.indexed.within(scope.span, template.context):
            records = [record for record in records if template.column not in record.keys]
        if records:
            yield Scope(scope.indexed, scope.span, records)


def _complements(template: RowTemplate, chosen: Sequence[RowTemplate]) -> bool:
    return all(
        template.is_page == first.is_page and template.share >= 0.8 * first.share
        for first in chosen[:1]
    )
