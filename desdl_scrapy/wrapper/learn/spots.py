"""Where on its page an example value occurs."""

import unicodedata
from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import regex
from rapidfuzz import fuzz, process

from desdl_scrapy.page.tree import BLOCKS, UNSEEN, Element, visible_text
from desdl_scrapy.wrapper.learn import names
from desdl_scrapy.wrapper.learn.survey import Survey
from desdl_scrapy.wrapper.places import (
    JSON_SCRIPTS,
    LINES,
    LINK_ATTRIBUTES,
    TEXT,
    Place,
    Reading,
    json_places,
    readings_of,
)

# Scripts that put no spaces between words may be cut anywhere.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Hangul}"
_LETTER = rf"(?![{UNSPACED}])[\p{{L}}\p{{M}}]"
_INSIDE_TOKEN = regex.compile(rf"(?<={_LETTER}){_LETTER}|(?<=\d)[.,]?\d|(?<=\d[.,])\d")
_LABEL_ROOM = 60  # characters that an ancestor may add to a text, and still be a place for its part
_ANY_BLOCK = ", ".join(sorted(BLOCKS))
_PLAIN = str.maketrans("‘’‚“”„–—−‐", "'''\"\"\"----")


class Spot(NamedTuple):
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

    @property
    def cost(self) -> float:
        """How unlikely a user is to have copied the value from here."""
        reading = self.place.reading
        cost = 0 if self.is_whole else 2.5 - 1.5 * len(self.value) / len(self.place.text)
        if reading.is_visible:
            return cost
        return 1.5 * cost + (0.3 if reading.detail in LINK_ATTRIBUTES else 1.5)


class Finder:
    """Finds values on one page of a survey."""

    def __init__(self, survey: Survey, page: int) -> None:
        self.survey = survey
        self.page = survey.scans[page].page
        texts = survey.shelf(TEXT)
        self.places = [
            place
            for index in texts.indexes(survey.pages[page])
            for place in self._places_in(texts.places[index])
        ]
        self._found: dict[str, list[Spot]] = {}

    def _places_in(self, whole: Place) -> Iterator[Place]:
        element = whole.element
        if whole.text and element.tag not in ("html", "head"):
            yield whole
        readings = [] if element.tag in UNSEEN else readings_of(element)[1:]
        for name in element.attrs:
            if name != "style":
                readings.append(Reading("attribute", name))
            if name in LINK_ATTRIBUTES:
                readings.append(Reading("link", name))
        for reading in readings:
            for place in reading.places(element, self.page):
                if reading.kind != "link" or place.text != element.attr(reading.detail):
                    yield place
        if element.tag == "script" and element.matches(JSON_SCRIPTS):
            yield from json_places(element)

    def spots(self, value: str) -> list[Spot]:
        """In page order. A value that is nowhere as typed is looked for in other spellings."""
        if value not in self._found:
            spots = self._exact(value, whole_tokens=True)
            if not spots and (spelling := self._respell(value)):
                spots = self._exact(spelling, whole_tokens=True)
                if not spots and any(map(str.isalpha, value)):  # 4.5 is no part of 4.50
                    spots = self._exact(spelling, whole_tokens=False)
            self._found[value] = sorted(spots, key=lambda spot: spot.position)
        return self._found[value]

    def _exact(self, value: str, whole_tokens: bool) -> list[Spot]:
        position = self.survey.position
        spots = []
        shortest: dict[int, int] = {}  # for an element, the shortest text in it that has the value
        for place in reversed([place for place in self.places if value in place.text]):
            text = place.text
            if place.reading.kind == "link" and text != value:
                continue
            starts = [
                start
                for start in _starts(text, value)
                if not whole_tokens or _is_token(text, start, start + len(value))
            ]
            if place.reading == TEXT and starts:
                at = position[place.element]
                least = shortest.get(at, len(text))
                parent = self.survey.parent[at]
                shortest[parent] = min(shortest.get(parent, least), least)
                if text != value and len(text) < least + 4 * _LABEL_ROOM:
                    spots += self._without_children(place, value)
                if len(text) > least + _LABEL_ROOM or (spots and self._has_line_with(place, value)):
                    continue
            spots += [Spot(place, position[place.first], s, s + len(value)) for s in starts]
        return spots[::-1]

    def _has_line_with(self, place: Place, value: str) -> bool:
        """A cut is made within one line or block, if the value is. The rest is other fields."""
        if place.text == value or place.element.select_one(_ANY_BLOCK) is None:
            return False
        at = self.survey.position[place.element]
        inside = self.survey.elements_in(self.survey.span(at))
        blocks = (p for p in inside if p != at and self.survey.elements[p].tag in BLOCKS)
        texts = chain(self.survey.texts(at, LINES), map(self.survey.text, blocks))
        return any(value in text and text != place.text for text in texts)

    def _without_children(self, place: Place, value: str) -> list[Spot]:
        """An element that is the value, but for a label, badge or link at its edge."""
        children = [each for each in place.element.children if isinstance(each, Element)]
        extra = [each for each in children if (text := visible_text(each)) and text not in value]
        if not 0 < len(extra) <= 3 or any(visible_text(each) == value for each in children):
            return []
        reading = Reading("text-without", ", ".join(sorted(set(map(names.step, extra)))))
        return [
            Spot(bare, self.survey.position[bare.first], 0, len(value))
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


def _starts(text: str, value: str) -> Iterator[int]:
    start = -1
    for _ in range(8):
        if (start := text.find(value, start + 1)) < 0:
            return
        yield start


def _is_token(text: str, start: int, end: int) -> bool:
    return not (_INSIDE_TOKEN.match(text, start) or _INSIDE_TOKEN.match(text, end))


def _fold(text: str) -> str:
    plain = unicodedata.normalize("NFKD", text).casefold().translate(_PLAIN)
    return regex.sub(r"[\s\p{Cf}\p{Cc}]+", "", plain)
