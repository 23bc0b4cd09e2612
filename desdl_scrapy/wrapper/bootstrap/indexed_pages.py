"""A sample page made ready for matching: its texts, indexed, and the contexts that each is in."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise
from typing import NamedTuple

from desdl_scrapy.page.page import Page
from desdl_scrapy.page.tree import BLOCKS, UNSEEN, Element, Text
from desdl_scrapy.wrapper import names
from desdl_scrapy.wrapper.bootstrap.formats import Format, Written, written
from desdl_scrapy.wrapper.bootstrap.words import Words, label_length, words_of
from desdl_scrapy.wrapper.dom_index import DomIndex, Span
from desdl_scrapy.wrapper.labels import LONGEST_LABEL, stem
from desdl_scrapy.wrapper.places import (
    LINK_ATTRIBUTES,
    TEXT,
    Place,
    ReadMode,
    data_places,
    readings_of,
)
from desdl_scrapy.wrapper.script_state import holds_json

_LONGEST_TEXT = 20_000
_LONGEST_SECTION = 200  # a longer text of several blocks is matched only whole, and to the letter
_LONGEST_ATTRIBUTE = 2000
_NAMING = re.compile(r"name|property|headers|data-(?:test.*|qa|cy|field|label|th|stat)")
_FORMATTING = frozenset({"b", "strong", "i", "em", "u", "font", "nobr", "mark"})
_LAYOUT = frozenset(
    "style width height align valign colspan rowspan cellpadding cellspacing border size color "  # noqa: SIM905
    "bgcolor face target rel type role tabindex d points viewBox fill transform".split()
)


class PlaceContext(NamedTuple):
    """One description of a place's surroundings. A place fits several, from loose to exact."""

    reading: ReadMode
    route: int = 0  # the tags from the root down
    markup: tuple[str, ...] = ()
    label: str = ""
    ordinals: tuple[int, ...] = ()


@dataclass(eq=False)
class Slot:
    """A place, with its position among the nodes, the words before it, and its markup's names."""

    place: Place
    position: int
    label: str
    names: str
    is_section: bool
    contexts: tuple[PlaceContext, ...]

    @property
    def text(self) -> str:
        return self.place.text

    @property
    def is_heading(self) -> bool:
        """Whether it is in the page's main heading."""
        return self.place.element.closest("h1") is not None

    @property
    def is_shown(self) -> bool:
        """Whether a reader sees it in the page itself."""
        return self.place.reading.is_visible and self.place.element.tag not in ("title", "option")

    @property
    def is_link(self) -> bool:
        reading = self.place.reading
        return reading.kind == "attribute" and reading.detail in LINK_ATTRIBUTES

    def is_called(self, name: str) -> bool:
        """Whether its label or its markup is like a column's name."""
        return names.resembles(f"{self.label[-30:]} {self.names}", name)


class _Setting(NamedTuple):
    """What an element inherits from those around it."""

    route: int = 0
    steps: tuple[str, ...] = ()
    named: str = ""
    ordinals: tuple[int, ...] = ()
    called: tuple[str, ...] = ()  # all the names of the element, and of its parent


class IndexedPage:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.dom = DomIndex([page])
        self.span = self.dom.pages[0]
        self._data: dict[Element, list[Place]] = defaultdict(list)
        for place in data_places(page):
            self._data[place.element].append(place)
        self.slots = sorted(self._slots(), key=lambda slot: slot.position)
        self.by_text: dict[str, list[Slot]] = defaultdict(list)
        self.by_context: dict[PlaceContext, list[Slot]] = defaultdict(list)
        for slot in self.slots:
            self.by_text[slot.text].append(slot)
            for context in slot.contexts:
                self.by_context[context].append(slot)
        self.words: dict[str, Words] = {
            slot.text: words_of(slot.text)
            for slot in self.slots
            if not slot.is_section or len(slot.text) <= _LONGEST_SECTION
        }
        self.by_word: dict[str, list[str]] = defaultdict(list)
        for text, words in self.words.items():
            for word in dict.fromkeys(words):
                self.by_word[word].append(text)
        self._written: dict[Format, dict[str, list[tuple[str, Written]]]] = {}

    def written(self, format: Format) -> dict[str, list[tuple[str, Written]]]:
        """The texts that hold each value of a format, by its key."""
        if format not in self._written:
            index = self._written[format] = defaultdict(list)
            for text in self.words:
                for each in written(text, format, self.page):
                    index[each.key].append((text, each))
        return self._written[format]

    def within(self, span: Span, context: PlaceContext | None = None) -> list[Slot]:
        slots = self.slots if context is None else self.by_context.get(context, [])
        first = bisect_left(slots, span.first, key=lambda slot: slot.position)
        return slots[first : bisect_right(slots, span.last, key=lambda slot: slot.position)]

    def run_around(self, slots: Sequence[Slot]) -> list[Slot]:
        """The slots, and the like ones that follow each other with no words between them."""
        alike = self.by_context[slots[0].contexts[0]]
        runs = [[alike[0]]]
        for before, slot in pairwise(alike):
            if self._are_adjacent(before, slot):
                runs[-1].append(slot)
            else:
                runs.append([slot])
        found = [slot for run in runs if any(each in run for each in slots) for slot in run]
        return sorted({*found, *slots}, key=lambda slot: slot.position)

    def _are_adjacent(self, one: Slot, other: Slot) -> bool:
        dom = self.dom
        between = dom.nodes[dom.end[one.position] + 1 : other.position]
        words = words_of(" ".join(node.data for node in between if isinstance(node, Text)))
        is_near = len(between) < 8 and dom.around(one.position, other.position) in islice(
            dom.lineage(one.position), 3
        )
        return is_near and words in ((), ("and",))

    @cached_property
    def headline(self) -> set[str]:
        """The words with which the page says what it is about."""
        headings = self.page.document.select("title, h1")
        return {word for each in headings for word in words_of(each.text)}

    def _slots(self) -> Iterator[Slot]:
        dom = self.dom
        labels, sections = self._labels(), self._sections()
        settings: dict[int, _Setting] = {}
        siblings: Counter[tuple[int, str]] = Counter()
        unseen_until = -1
        for position, element in dom.elements.items():
            if position <= unseen_until:
                continue
            parent = dom.parent[position]
            siblings[parent, element.tag] += 1
            outer = settings.get(parent, _Setting())
            setting = settings[position] = _inside(outer, element, siblings[parent, element.tag])
            if element.tag in UNSEEN:
                unseen_until = dom.end[position]
            for place in self._places(element, position):
                at = dom.position[place.first]
                is_section = place.reading == TEXT and position in sections
                label = labels[at]
                if place.reading.is_visible and (length := label_length(place.text)) > 3:
                    label = stem(place.text[:length])
                called = " ".join((place.reading.detail, setting.named, *setting.called))
                yield Slot(place, at, label, called, is_section, _contexts(place, setting, label))

    def _places(self, element: Element, position: int) -> Iterator[Place]:
        if element.tag not in UNSEEN:
            text = self.dom.text(position)
            if 0 < len(text) <= _LONGEST_TEXT and element.tag not in ("html", "head"):
                yield Place.whole(element, text)
            for reading in readings_of(element)[1:] if text else ():
                yield from reading.places(element, self.page)
        yield from self._data.get(element, ())
        for name in element.attrs:
            if name not in _LAYOUT and not name.startswith("on"):
                for place in ReadMode("attribute", name).places(element, self.page):
                    if len(place.text) <= _LONGEST_ATTRIBUTE and not holds_json(place.text):
                        yield place

    def _labels(self) -> list[str]:
        """For each node, the last short text before it."""
        labels = []
        label = ""
        for node in self.dom.nodes:
            labels.append(label)
            if isinstance(node, Text) and any(map(str.isalnum, words := node.data.strip())):
                label = stem(words) if len(words) <= LONGEST_LABEL else ""
        return labels

    def _sections(self) -> set[int]:
        """The elements that hold blocks, and not just a line or two of text."""
        dom = self.dom
        sections = set()
        for position, element in reversed(dom.elements.items()):
            if position in sections or (element.tag in BLOCKS and dom.end[position] > position):
                sections.add(dom.parent[position])
        return sections


def _inside(outer: _Setting, element: Element, ordinal: int) -> _Setting:
    tag = element.tag
    called = [
        *names.meaningful(element),
        *(element.attr(name) or "" for name in element.attrs if _NAMING.fullmatch(name)),
    ]
    step = tag + "".join(called[:1])
    cell = ordinal if tag in ("td", "th") else 0
    return _Setting(
        outer.route if tag in _FORMATTING else hash((outer.route, tag, cell)),
        (*outer.steps[-2:], step),
        step if step != tag and tag not in ("html", "body") else outer.named,
        (*outer.ordinals[-2:], ordinal),
        (" ".join(called), *outer.called[:1]),
    )


def _contexts(place: Place, setting: _Setting, label: str) -> tuple[PlaceContext, ...]:
    reading, route = place.reading, setting.route
    own = setting.steps[-1], setting.named
    ordinals = (*setting.ordinals, place.number)
    return (
        PlaceContext(reading, route, own),
        PlaceContext(reading, 0, (*setting.steps, setting.named)),
        PlaceContext(reading, route, own, ordinals=ordinals[-2:]),
        PlaceContext(reading, route, own, ordinals=(0, *ordinals[-3:])),
        PlaceContext(reading, 0, (place.element.tag, *setting.called)),
        PlaceContext(reading, route),
        *(
            [PlaceContext(reading, 0, own[:1], label), PlaceContext(reading, route, own, label)]
            if label
            else ()
        ),
    )
