"""Records of the source, linked to the places on the pages that show them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import log2
from statistics import mean
from urllib.parse import urlsplit

from desdl_scrapy.wrapper.bootstrap.indexed_pages import IndexedPage, PlaceContext
from desdl_scrapy.wrapper.bootstrap.matcher import ValueMatch
from desdl_scrapy.wrapper.bootstrap.records import KnownRow
from desdl_scrapy.wrapper.bootstrap.row_areas import RowArea
from desdl_scrapy.wrapper.dom_index import Span


@dataclass(eq=False)
class Scope:
    """Where some records are sought: a page, or the area of the row that holds them."""

    indexed: IndexedPage
    span: Span
    records: Sequence[KnownRow]


@dataclass(eq=False)
class RowLink:
    """A record and its place. `share` is how much of it is there, `evidence` how much that says."""

    record: KnownRow
    scope: Scope
    area: RowArea
    anchor: ValueMatch
    anchor_weight: float
    share: float
    evidence: float

    @property
    def is_same_page(self) -> bool:
        return self.record.is_from(self.scope.indexed.page)

    @property
    def is_same_site(self) -> bool:
        """Whether the record was harvested from the host that the page is from."""
        host = urlsplit(self.scope.indexed.page.url).netloc
        return bool(host) and f"//{host}/" in f"{self.record.url}/"

    def is_headline(self, match: ValueMatch) -> bool:
        """Whether a text is what its page is about."""
        indexed = self.scope.indexed
        words = indexed.words.get(match.slot.text, ())
        return sum(word in indexed.headline for word in words) > 0.7 * len(words)


@dataclass(eq=False)
class RowTemplate:
    """The rows of one template: each has a value of `column` in `context`, or is a whole page."""

    column: str
    context: PlaceContext
    is_page: bool
    links: Sequence[RowLink]

    @cached_property
    def share(self) -> float:
        """Of the better half, since stray look-alikes do not make the true rows worse."""
        shares = sorted((link.share for link in self.links), reverse=True)
        return mean(shares[: max(3, len(shares) // 2)])

    @cached_property
    def merit(self) -> float:
        """A few whole rows outweigh many that are only a name."""
        evidence = sum(link.share * min(link.evidence, 2) for link in self.links)
        anchors = mean(link.anchor.quality * link.anchor_weight for link in self.links)
        return float(self.share**2 * log2(1 + evidence) * anchors**0.35)

    @cached_property
    def is_headline(self) -> bool:
        return 2 * sum(link.is_headline(link.anchor) for link in self.links) > len(self.links)
