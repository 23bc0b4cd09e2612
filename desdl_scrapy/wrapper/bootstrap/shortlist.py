"""Picks from any number of objects the few that each page may show, in one pass."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from desdl_scrapy.page.urls import without_fragment
from desdl_scrapy.tables.scheme import Object
from desdl_scrapy.wrapper.bootstrap.indexed_pages import IndexedPage
from desdl_scrapy.wrapper.bootstrap.records import url_of

_SHORTLISTED = 150  # the objects that are sought on one page

_LEAST_SHARE = 0.2  # of an object's words, by weight, that a page must have
_LEAST_OF_BEST = 0.45


class Shortlists:
    """Ranks objects by the share of their words that a page has, a rare word counting for more.

    It is the pages that are indexed, so memory does not grow with the source.
    """

    def __init__(self, indexed_pages: Sequence[IndexedPage], word_counts: Counter[str]) -> None:
        self._rarity = {word: count**-0.5 for word, count in word_counts.items()}
        self._pages_with: dict[str, list[int]] = defaultdict(list)
        for index, indexed in enumerate(indexed_pages):
            for word in indexed.by_word:
                self._pages_with[word].append(index)
        self._page_at = {
            without_fragment(indexed.page.url): index
            for index, indexed in enumerate(indexed_pages)
            if indexed.page.url
        }
        self._heaps: list[list[tuple[float, int, Object]]] = [[] for _ in indexed_pages]

    def offer(self, number: int, obj: Object, words: Collection[str]) -> None:
        shares = [0.0] * len(self._heaps)
        total = everywhere = 0.0
        for word in words:
            total += (weight := self._rarity.get(word, 1.0))
            pages = self._pages_with.get(word, ())
            if len(pages) == len(shares):
                everywhere += weight
            else:
                for index in pages:
                    shares[index] += weight
        least = _LEAST_SHARE * total - everywhere
        own = self._page_at.get(url_of(obj))
        for index, share in enumerate(shares):
            if share > least or index == own:
                # Of two objects that are wholly there, the one with more to show is the surer.
                score = (share + everywhere) / (total + 1) + 0.3 * (index == own)
                heap = self._heaps[index]
                push = heapq.heappush if len(heap) < _SHORTLISTED else heapq.heappushpop
                push(heap, (score, -number, obj))

    def by_page(self) -> list[dict[int, Object]]:
        """For each page its objects, by their numbers and in the source's order."""
        shortlists = []
        for heap in self._heaps:
            least = _LEAST_OF_BEST * max((score for score, _, _ in heap), default=0)
            kept = {-number: obj for score, number, obj in heap if score >= least}
            shortlists.append(dict(sorted(kept.items())))
        return shortlists
