"""Where on its page an example value occurs."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import regex
from rapidfuzz import fuzz, process

from desdl_scrapy.page.folding import UNSPACED_SCRIPTS, fold_text
from desdl_scrapy.page.tree import BLOCKS, UNSEEN, child_elements, visible_text
from desdl_scrapy.wrapper import names
from desdl_scrapy.wrapper.dom_index import DomIndex
from desdl_scrapy.wrapper.places import (
    LINES,
    LINK_ATTRIBUTES,
    TEXT,
    Place,
    ReadMode,
    cents_readings,
    data_places,
    readings_of,
)
from desdl_scrapy.wrapper.script_state import holds_json
from desdl_scrapy.wrapper.structured import plain_text
from desdl_scrapy.wrapper.weights import WEIGHTS

# A text in one of these may be cut anywhere.
UNSPACED = UNSPACED_SCRIPTS + r"\p{Hangul}"
_LETTER = rf"(?![{UNSPACED}])[\p{{L}}\p{{M}}]"
_INSIDE_TOKEN = regex.compile(rf"(?<={_LETTER}){_LETTER}|(?<=\d)[.,]?\d|(?<=\d[.,])\d")
_LABEL_ROOM = 60  # characters that an ancestor may add to a text, and still be a place for its part
_LONGEST_ITEM = 200
_PUNCTUATION = re.compile(r"(?<!\d)[^\w%$€£]+|[^\w%$€£]+(?!\d)")
_ANY_BLOCK = ", ".join(sorted(BLOCKS))


class Occurrence(NamedTuple):
    """An occurrence of a value, from `start` to `end` of a place's text."""

    place: Place
    position: int
    start: int
    end: int

    @property
    def is_whole(self) -> bool:
        return self.end - self.start == len(self.place.text)

    @property
    def value(self) -> str:
        return self.place.text[self.start : self.end]

    def is_like(self, other: "Occurrence") -> bool:
        """Whether it is in the same kind of place, so that one cut may serve for both."""
        place, model = self.place, other.place
        is_read_alike = place.reading == model.reading or (
            place.reading.is_visible and model.reading.is_visible
        )
        is_as_short = len(place.text) < 3 * len(model.text) + 200
        return is_read_alike and is_as_short and place.element.tag == model.element.tag

    @property
    def is_in_contents(self) -> bool:
        """Whether it is a link within the page, as a table of contents has."""
        element = self.place.element
        is_jump = element.closest('a[href^="#"]:not([href="#"])') is not None
        return is_jump and element.closest("h1, h2, h3, h4, h5, h6") is None

    @property
    def cost(self) -> float:
        """How unlikely a user is to have copied the value from here."""
        reading = self.place.reading
        cost = 0.0
        if not self.is_whole:
            credit = WEIGHTS.partial_cover * len(self.value) / len(self.place.text)
            cost = WEIGHTS.partial_occurrence - credit
        if reading.is_visible:
            return cost + WEIGHTS.in_contents * self.is_in_contents
        return WEIGHTS.partial_unseen * cost + (
            WEIGHTS.link_occurrence if reading.is_link else WEIGHTS.unseen_occurrence
        )


class Finder:
    """Finds values on one page of a DOM index."""

    def __init__(self, dom: DomIndex, page: int) -> None:
        self.dom = dom
        self.page = dom.scans[page].page
        texts = dom.place_index(TEXT)
        self.places = [
            place
            for index in texts.indexes(dom.pages[page])
            for place in self._places_in(texts.places[index])
        ]
        self.places += data_places(self.page)
        self._found: dict[str, list[Occurrence]] = {}

    def _places_in(self, whole: Place) -> Iterator[Place]:
        element = whole.element
        if whole.text and element.tag not in ("html", "head"):
            yield whole
        readings = [] if element.tag in UNSEEN else readings_of(element)[1:] + cents_readings(whole)
        if element.tag == "img":
            readings += [ReadMode("image"), ReadMode("image", "link")]
        for name in element.attrs:
            if name != "style" and not holds_json(element.attr(name) or ""):
                readings.append(ReadMode("attribute", name))
            if name in LINK_ATTRIBUTES:
                readings.append(ReadMode("link", name))
        for reading in readings:
            for place in reading.places(element, self.page):
                if not _is_resolved(reading) or place.text != element.attr(place.attribute or ""):
                    yield place

    def occurrences(self, value: str) -> list[Occurrence]:
        """In page order. A value that is nowhere as typed is looked for in other spellings."""
        if value not in self._found:
            occurrences = self._exact(value, whole_tokens=True)
            if not occurrences and (plain := plain_text(value)) not in (value, ""):
                occurrences = self._exact(plain, whole_tokens=True)  # copied from JSON's source
            if not occurrences and (spelling := self._respell(value)):
                occurrences = self._exact(spelling, whole_tokens=True)
                if not occurrences and any(map(str.isalpha, value)):  # 4.5 is no part of 4.50
                    occurrences = self._exact(spelling, whole_tokens=False)
            self._found[value] = sorted(occurrences, key=lambda occurrence: occurrence.position)
        return self._found[value]

    def respellings(self, value: str) -> list[Occurrence]:
        """The shown texts that differ from a value only in capitals and punctuation."""
        return [
            Occurrence(place, self.dom.position[place.first], 0, len(place.text))
            for place in self._by_letters.get(_letters(value), ())
            if place.text != value
        ]

    @cached_property
    def _by_letters(self) -> dict[str, list[Place]]:
        found = defaultdict(list)
        for place in self.places:
            if place.reading.is_visible and len(place.text) <= _LONGEST_ITEM:
                found[_letters(place.text)].append(place)
        found.pop("", None)
        return found

    def _exact(self, value: str, whole_tokens: bool) -> list[Occurrence]:
        position = self.dom.position
        occurrences = []
        shortest: dict[int, int] = {}  # for an element, the shortest text in it that has the value
        for place in reversed([place for place in self.places if value in place.text]):
            text = place.text
            if _is_resolved(place.reading) and text != value:
                continue
            starts = [
                start
                for start in _starts(text, value)
                if not whole_tokens or _is_token(text, start, start + len(value))
            ]
            if place.reading == TEXT and starts:
                at = position[place.element]
                least = shortest.get(at, len(text))
                parent = self.dom.parent[at]
                shortest[parent] = min(shortest.get(parent, least), least)
                if text != value and len(text) < least + 4 * _LABEL_ROOM:
                    occurrences += self._without_children(place, value)
                if len(text) > least + _LABEL_ROOM or (
                    occurrences and self._has_line_with(place, value)
                ):
                    continue
            occurrences += [
                Occurrence(place, position[place.first], s, s + len(value)) for s in starts
            ]
        return occurrences[::-1]

    def _has_line_with(self, place: Place, value: str) -> bool:
        """A cut is made within one line or block, if the value is. The rest is other fields."""
        if place.text == value or place.element.select_one(_ANY_BLOCK) is None:
            return False
        at = self.dom.position[place.element]
        inside = self.dom.elements_in(self.dom.span(at))
        blocks = (p for p in inside if p != at and self.dom.elements[p].tag in BLOCKS)
        texts = chain(self.dom.texts(at, LINES), map(self.dom.text, blocks))
        return any(value in text and text != place.text for text in texts)

    def _without_children(self, place: Place, value: str) -> list[Occurrence]:
        """An element that is the value, but for a label, badge or link at its edge."""
        children = child_elements(place.element)
        extra = [each for each in children if (text := visible_text(each)) and text not in value]
        if not 0 < len(extra) <= 3 or any(visible_text(each) == value for each in children):
            return []
        reading = ReadMode("text-without", ", ".join(sorted(set(map(names.step, extra)))))
        return [
            Occurrence(bare, self.dom.position[bare.first], 0, len(value))
            for bare in reading.places(place.element, self.page)
            if bare.text == value
        ]

    @cached_property
    def _folded(self) -> list[tuple[str, str]]:
        texts = dict.fromkeys(place.text for place in self.places)
        return [(_fold(text), text) for text in sorted(texts, key=len)]

    def _respell(self, value: str) -> str:
        """The page's own spelling: a style sheet changes case, and an editor changes quotes."""
        wanted = _fold(value)
        for folded, text in self._folded if wanted else ():
            if (start := folded.find(wanted)) >= 0:
                origins = [index for index, each in enumerate(text) for _ in _fold(each)]
                return text[origins[start] : origins[start + len(wanted) - 1] + 1]
        return ""

    def nearest(self, value: str) -> str:
        texts = [place.text for place in self.places if len(place.text) < 3 * len(value) + 200]
        best = process.extractOne(value, texts, scorer=fuzz.ratio, processor=str.casefold)
        longer = sorted((text for text in texts if len(text) > len(value)), key=len)
        part = process.extractOne(value, longer, scorer=fuzz.partial_ratio, score_cutoff=80)
        if part and (not best or part[1] > best[1] + 10):
            best = part
        return best[0] if best else ""


def _is_resolved(reading: ReadMode) -> bool:
    return reading.kind == "link" or reading == ReadMode("image", "link")


def _starts(text: str, value: str) -> Iterator[int]:
    start = -1
    for _ in range(8):
        if (start := text.find(value, start + 1)) < 0:
            return
        yield start


def _is_token(text: str, start: int, end: int) -> bool:
    return not (_INSIDE_TOKEN.match(text, start) or _INSIDE_TOKEN.match(text, end))


def _letters(text: str) -> str:
    return _PUNCTUATION.sub("", text.casefold())


def _fold(text: str) -> str:
    return regex.sub(r"[\s\p{Cf}\p{Cc}]+", "", fold_text(text))
