"""The Data Matcher (DEByE section 4): where on a page a value of the source stands, roughly."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from math import sqrt
from typing import NamedTuple

from desdl_scrapy.wrapper.bootstrap.indexed_pages import IndexedPage, Slot
from desdl_scrapy.wrapper.bootstrap.records import KnownValue
from desdl_scrapy.wrapper.bootstrap.source import KnownObjects
from desdl_scrapy.wrapper.bootstrap.words import (
    extents_of,
    label_length,
    likeness,
    runs,
    without_asides,
    words_of,
)
from desdl_scrapy.wrapper.dom_index import Span
from desdl_scrapy.wrapper.learn.shapes import has_digits
from desdl_scrapy.wrapper.struck import without_struck

# How alike a match is: to the letter or the same converted value; the same words or number in
# another spelling; and, from there down, only some of the same words.
EXACT, RESPELT, SIMILAR, LEAST = 1.0, 0.95, 0.85, 0.4

_PROBES = 3  # the rarest words of a value that are looked up
_TEXTS_TRIED = 400
_LONGEST_OFFER = 100
_WAS = re.compile(r"(?i)\b(?:was|rrp|statt|uvp|antes|avant)\W*$")


class ValueMatch(NamedTuple):
    """The value is from `start` to `end` of the slot's text."""

    slot: Slot
    start: int
    end: int
    likeness: float

    @property
    def text(self) -> str:
        return self.slot.text[self.start : self.end]

    @property
    def is_whole(self) -> bool:
        return self.end - self.start == len(self.slot.text)

    @property
    def fills_slot(self) -> bool:
        """Whether it is all of the text but its label."""
        text = self.slot.text
        return self.end == len(text) and self.start in (0, label_length(text))

    @property
    def is_struck(self) -> bool:
        """Whether it is crossed out, or called a former price. It may be the last harvest's."""
        slot = self.slot
        is_first = self.start <= label_length(slot.text)
        if _WAS.search(slot.text[max(self.start - 12, 0) : self.start]) or (
            is_first and _WAS.search(slot.label)
        ):
            return True
        is_figure = has_digits(self.text) and len(slot.text) < _LONGEST_OFFER
        return is_figure and self.text not in without_struck(slot.text, slot.place.element)

    @property
    def quality(self) -> float:
        """A value that fills its place is less of a coincidence than one in a sentence."""
        cover = (self.end - self.start) / len(self.slot.text)
        is_shown = self.slot.place.reading.is_visible or (self.slot.is_link and self.is_whole)
        return (
            self.likeness
            * (0.6 + 0.4 * sqrt(cover))
            * (1 if is_shown else 0.85 if self.is_whole else 0.6)
        )


class _Hit(NamedTuple):
    start: int
    end: int
    likeness: float


class ValueMatcher:
    def __init__(self, source: KnownObjects) -> None:
        self.source = source
        self._known: dict[tuple[KnownValue, IndexedPage], list[ValueMatch]] = {}

    def matches(
        self, value: KnownValue, indexed: IndexedPage, span: Span | None = None
    ) -> list[ValueMatch]:
        """In page order."""
        if (found := self._known.get((value, indexed))) is None:
            found = self._known[value, indexed] = sorted(self._find(value, indexed), key=_position)
        if span is None:
            return found
        first = bisect_left(found, span.first, key=_position)
        return found[first : bisect_right(found, span.last, key=_position)]

    def _find(self, value: KnownValue, indexed: IndexedPage) -> Iterator[ValueMatch]:
        hits = {} if value.is_typed and value.format else self._by_words(value, indexed)
        for text, hit in _by_format(value, indexed):
            if text not in hits or hit.likeness >= hits[text].likeness < EXACT:
                hits[text] = hit
        if value.text in indexed.by_text:
            hits[value.text] = _Hit(0, len(value.text), EXACT)
        for text, hit in hits.items():
            for slot in indexed.by_text[text]:
                match = ValueMatch(slot, *hit)
                if _is_credible(match, value):
                    yield match

    def _by_words(self, value: KnownValue, indexed: IndexedPage) -> dict[str, _Hit]:
        present = [word for word in dict.fromkeys(value.words) if word in indexed.by_word]
        present.sort(key=lambda word: len(indexed.by_word[word]))
        hits = {}
        if present and len(present) == len(set(value.words)):
            for text in indexed.by_word[present[0]]:
                if hit := _contained(value, text, indexed):
                    hits[text] = hit
        if value.format or 3 * len(present) < len(set(value.words)):
            return hits
        weigh = self.source.profiles[value.column].word_weight
        wanted = set(value.words)
        bare = words_of(without_asides(value.text))
        probed = dict.fromkeys(
            text for word in present[:_PROBES] for text in indexed.by_word[word][:_TEXTS_TRIED]
        )
        for text in probed:
            words = indexed.words[text]
            shared = len(wanted.intersection(words))
            if text in hits or 4 * shared < len(wanted) or len(words) > 4 * shared + 6:
                continue
            start = 0 if ":" in value.text else label_length(text)
            words = words_of(text[start:]) if start else words
            score = likeness(value.words, words, weigh)
            if "(" in text or bare != value.words:
                score = max(
                    score, 0.95 * likeness(bare, words_of(without_asides(text[start:])), weigh)
                )
            if SIMILAR * score >= LEAST:
                hits[text] = _Hit(start, len(text), SIMILAR * score)
        return hits


def _position(match: ValueMatch) -> int:
    return match.slot.position


def _is_credible(match: ValueMatch, value: KnownValue) -> bool:
    """False for a value that is in a long section, an address or a class name by chance."""
    slot = match.slot
    if slot.place.reading.is_visible:
        return match.is_whole or not slot.is_section or len(slot.text) - len(match.text) < 30
    if match.likeness == EXACT:
        return match.is_whole or len(value.text) > 2
    if slot.is_link:
        return value.format is not None and value.format[0] == "url"
    return slot.place.reading.detail not in ("class", "id", "name")


def _contained(value: KnownValue, text: str, indexed: IndexedPage) -> _Hit | None:
    """The value's words, in their order, and with its own punctuation if the text has that."""
    indexes = list(runs(value.words, indexed.words[text]))
    if not indexes:
        return None
    extents = extents_of(text)
    lead = extents_of(value.text)[0][0]
    for index in indexes:
        start = extents[index][0] - lead
        ends_with_word = start + len(value.text) >= extents[index + len(value.words) - 1][1]
        if start >= 0 and text.startswith(value.text, start) and ends_with_word:
            return _Hit(start, start + len(value.text), EXACT)
    start, end = extents[indexes[0]][0], extents[indexes[0] + len(value.words) - 1][1]
    if indexes[0] == 0 and " " not in text[:start]:
        start = 0
    if end == extents[-1][1] and " " not in text[end:]:
        end = len(text)
    return _Hit(start, end, RESPELT)


def _by_format(value: KnownValue, indexed: IndexedPage) -> Iterator[tuple[str, _Hit]]:
    if value.format is None:
        return
    format, key = value.format
    equal = EXACT if value.is_typed else RESPELT
    for text, each in indexed.written(format).get(key, ()):
        if format == "price" and not (each.is_signed(text) or value.is_typed or each.fills(text)):
            continue
        if format != "url" or indexed.page.resolve(text) == value.text:
            yield text, _Hit(each.start, each.end, EXACT if format == "url" else equal)
        elif len(path := text.strip("./")) > 1 and value.text.rstrip("/").endswith(path):
            yield text, _Hit(each.start, each.end, RESPELT)  # a saved page has lost its address
    if format == "date":
        for other, texts in indexed.written(format).items():
            if other != key and (other.startswith(key) or key.startswith(other)):
                yield from ((text, _Hit(each.start, each.end, 0.7)) for text, each in texts)
