"""Picks, among the occurrences of each example value, the ones that stand together as a row."""

from bisect import bisect_left, insort
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import log2
from typing import Any, NamedTuple

from desdl_scrapy.errors import InputError
from desdl_scrapy.page.tree import Element, collapse
from desdl_scrapy.tables.scheme import Atom, AtomList, Object, Table
from desdl_scrapy.wrapper import names
from desdl_scrapy.wrapper.dom_index import DomIndex
from desdl_scrapy.wrapper.examples import Example, Pinned, page_name
from desdl_scrapy.wrapper.learn.marks import Key, Mark, MarkedRow
from desdl_scrapy.wrapper.learn.occurrences import Finder, Occurrence
from desdl_scrapy.wrapper.learn.relevance import is_named
from desdl_scrapy.wrapper.learn.shapes import is_alike
from desdl_scrapy.wrapper.messages import clip
from desdl_scrapy.wrapper.places import TEXT, Place, ReadMode
from desdl_scrapy.wrapper.weights import WEIGHTS

_ANCHORS = 150  # occurrences of a row's rarest value that are tried
_PROSE = 80  # characters
_MOST_OF_LIST = 0.7
_WINDOW = 10  # occurrences of each other value, on either side of it


class _Option(NamedTuple):
    """One way to place a value or a whole row."""

    first: int
    last: int
    cost: float
    used: frozenset[object]
    placed: Mark | MarkedRow
    css: str  # selects the places like this one


def _cells(obj: Object) -> Iterator[tuple[Key, list[Any]]]:
    """An object's filled cells, each as a list of texts or of rows."""
    for name, cell in obj.items():
        items = cell if isinstance(cell, list) else [cell]
        items = [each for each in items if _is_filled(each)]
        if items and not name.startswith("_"):
            kind = Table if isinstance(items[0], dict) else AtomList
            yield Key(name, kind if isinstance(cell, list) or kind is Table else Atom), items


def _is_filled(item: Any) -> bool:
    if isinstance(item, dict):
        return any(True for _ in _cells(item))
    return item is not None and bool(str(item).strip())


def element_at(example: Example, dom: DomIndex, page: int, css: str, source: str) -> Element:
    try:
        element = dom.scans[page].page.document.select_one(css)
    except ValueError:
        element = None
    if element is None:
        cause = f"{page_name(example, page)} has no element at {css}"
        raise InputError(cause, at=source, cure="correct the selector, or leave it out")
    return element


class Marker:
    def __init__(self, dom: DomIndex, examples: Sequence[Example], source: str) -> None:
        self.dom = dom
        self.examples = examples
        self.source = source
        self.finders = [Finder(dom, page) for page in range(len(examples))]
        self._selectors: dict[Element, str] = {}
        self._placings: dict[tuple[int, str, str], list[_Option]] = {}
        # By column, and by page and column: how many of its values occur in each setting.
        self.support: dict[object, Counter[object]] = defaultdict(Counter)
        self._lists: set[tuple[int, str]] = set()  # whose items a page may repeat, respelt
        self._texts: set[str] = set()  # all the values
        self._unshown: set[str] = set()  # columns of which some value is not shown whole
        for page, example in enumerate(examples):
            for obj in example.objects:
                self._count(obj, page, "")

    def rows(self, page: int) -> list[MarkedRow]:
        top = self._options({"": list(self.examples[page].objects)}, page, "")
        row = min(top, key=lambda option: option.cost).placed if top else None
        return next(iter(row.inner.values())) if isinstance(row, MarkedRow) else []

    def _count(self, obj: Object, page: int, above: str) -> None:
        for key, items in _cells(obj):
            column = above + key.name
            if key.kind is AtomList and len(items) > 1:
                self._lists.add((page, column))
            for item in items:
                if key.kind is Table:
                    self._count(item, page, f"{column}.")
                    continue
                occurrences = self._occurrences(item, page, column)
                typed = self._as_typed(item, page, column, occurrences)
                if not any(each.is_whole and each.place.reading.is_visible for each in typed):
                    self._unshown.add(column)
                self._texts.add(typed[0].value)
                for scope in (column, (page, column)):
                    self.support[scope].update({None, *map(self._surroundings, occurrences)})

    def _as_typed(
        self, value: Any, page: int, column: str, occurrences: list[Occurrence]
    ) -> list[Occurrence]:
        """The occurrences that are spelt as the user typed the value."""
        spelling = self.finders[page].occurrences(self._text(value, page, column))[0].value
        return [each for each in occurrences if each.value == spelling]

    def _text(self, value: Any, page: int, column: str) -> str:
        """The text to look for. A price typed as 26 is the "26.00" that the page calls a price."""
        text, finder, scan = collapse(str(value)), self.finders[page], self.dom.scans[page]
        if isinstance(value, Pinned) or not (text.isdecimal() and finder.occurrences(text)):
            return text
        for spelling in (text, f"{text}.00", f"{text},00"):
            shown = (e.place for e in finder.occurrences(spelling) if e.place.reading.is_visible)
            if any(is_named(place, column.rpartition(".")[2], scan) for place in shown):
                return spelling
        return text

    def _surroundings(self, occurrence: Occurrence) -> tuple[ReadMode, str]:
        element = occurrence.place.element
        if element not in self._selectors:
            parent = element.parent
            outer = f"{names.step(parent)} > " if isinstance(parent, Element) else ""
            self._selectors[element] = outer + names.step(element)
        return occurrence.place.reading, self._selectors[element]

    def _occurrences(self, value: Any, page: int, column: str) -> list[Occurrence]:
        example, finder = self.examples[page], self.finders[page]
        text = self._text(value, page, column)
        occurrences = finder.occurrences(text)
        if not occurrences:
            nearest = finder.nearest(text)
            cause = f'{column}: "{clip(text)}" is not on {page_name(example, page)}'
            cure = "copy the value from the saved page"
            if nearest:
                cure = f'the nearest text is "{clip(nearest)}"; {cure}'
            raise InputError(cause, at=self.source, cure=cure)
        if isinstance(value, Pinned):
            occurrences = self._pinned(occurrences, value, page)
            if not occurrences:
                cause = f'{column}: "{clip(text)}" is not at {value.at}'
                cure = f"point at it again on {page_name(example, page)}"
                raise InputError(cause, at=self.source, cure=cure)
        elif (page, column) in self._lists:
            wholes = [each.position for each in occurrences if each.is_whole]
            others = [
                each
                for each in finder.respellings(occurrences[0].value)
                if not any(map(self.dom.span_of(each.place).holds, wholes))
            ]
            occurrences = sorted([*occurrences, *others], key=lambda each: each.position)
        return occurrences

    def _pinned(self, occurrences: list[Occurrence], pin: Pinned, page: int) -> list[Occurrence]:
        """An element inside or around the pinned one may show the same text, and may serve."""
        dom = self.dom
        at = dom.position[element_at(self.examples[page], dom, page, pin.at, self.source)]
        if pin.attribute:
            return [
                s for s in occurrences if s.position == at and s.place.attribute == pin.attribute
            ]
        kept = [s for s in occurrences if dom.span(at).holds(dom.position[s.place.element])]
        visible = [occurrence for occurrence in kept if occurrence.place.reading.is_visible]
        if not visible:
            return kept
        return [
            occurrence
            for occurrence in occurrences
            if occurrence in visible
            or (occurrence.place.reading == TEXT and dom.span(occurrence.position).holds(at))
        ]

    def _options(self, obj: Object, page: int, above: str) -> list[_Option]:
        """The ways to place a row: one for each occurrence of its rarest part."""
        parts: list[tuple[Key, int, list[_Option]]] = []
        for key, items in _cells(obj):
            path = above + key.name
            for number, item in enumerate(items):
                if key.kind is Table:
                    options = self._options(item, page, f"{path}." if path else "")
                elif isinstance(item, Pinned):
                    options = self._value_options(item, page, path)
                elif not (options := self._placings.get((page, path, item), [])):
                    options = self._value_options(item, page, path)
                    self._placings[page, path, item] = options
                parts.append((key, number, sorted(options, key=lambda option: option.first)))
        if not parts:
            return []
        keys = list(dict.fromkeys(key for key, _, _ in parts))
        parts.sort(key=lambda part: len(part[2]))
        anchors = sorted(parts[0][2], key=lambda option: option.cost)[:_ANCHORS]
        rows = [
            self._grow(anchor, parts, keys, page) for anchor in anchors[: 3 + 3000 // len(parts)]
        ]
        least = min(row.cost for row in rows)
        return [row._replace(cost=row.cost - least) for row in rows if row.cost < least + 8]

    def _value_options(self, value: Any, page: int, column: str) -> list[_Option]:
        occurrences = self._occurrences(value, page, column)
        typed = self._as_typed(value, page, column, occurrences)[0].value
        spellings = defaultdict(list)
        for each in occurrences:
            spellings[each.value].append(each)
        options = []
        for spelling, same in spellings.items():
            for occurrence in _innermost(same, self.dom):
                place, at = occurrence.place, occurrence.position
                is_respelt = spelling != typed
                if self._is_echo(occurrence, column) or (
                    is_respelt and self._share(occurrence, (page, column)) < _MOST_OF_LIST
                ):
                    continue
                cost = occurrence.cost + WEIGHTS.respelt_occurrence * is_respelt
                cost += WEIGHTS.unusual_setting * (1 - self._share(occurrence, column))
                detail = "" if place.reading.is_visible else place.attribute or place.reading.detail
                used = frozenset({(at, detail, place.offset, occurrence.start)})
                mark = Mark(spelling, occurrence, same)
                options.append(_Option(at, at, cost, used, mark, self._surroundings(occurrence)[1]))
        return options

    def _share(self, occurrence: Occurrence, scope: object) -> float:
        """How many of the column's values occur in such surroundings, from 0 to 1."""
        return self.support[scope][self._surroundings(occurrence)] / self.support[scope][None]

    def _is_echo(self, occurrence: Occurrence, column: str) -> bool:
        """Whether a column that is shown whole is only repeated here, in data or in another value.

        Such a place holds much else of the row, and so would always seem the tightest.
        """
        place = occurrence.place
        is_quoted = (
            not occurrence.is_whole and place.text in self._texts and len(place.text) > _PROSE
        )
        return column not in self._unshown and (place.reading.is_data or is_quoted)

    def _grow(
        self,
        anchor: _Option,
        parts: list[tuple[Key, int, list[_Option]]],
        keys: list[Key],
        page: int,
    ) -> _Option:
        """Adds the other parts to the anchor, each where it stretches the row least."""
        chosen: dict[Key, dict[int, _Option]] = defaultdict(dict)
        chosen[parts[0][0]][parts[0][1]] = anchor
        first, last, total, used = anchor.first, anchor.last, anchor.cost, set(anchor.used)
        edges = [first, last]
        is_atom = parts[0][0].kind is Atom
        for key, number, options in parts[1:]:
            before, after = chosen[key].get(number - 1), chosen[key].get(number + 1)
            middle = bisect_left(options, (before or after or anchor).first, key=lambda o: o.first)
            scored = []
            for option in options[max(middle - _WINDOW, 0) : middle + _WINDOW]:
                reused = len(used & option.used)
                cost = option.cost + WEIGHTS.reused_occurrence * reused / len(option.used)
                cost += WEIGHTS.out_of_order * bool(before and option.first < before.first)
                cost += WEIGHTS.out_of_order * bool(after and option.first > after.first)
                stretch = self._size(min(first, option.first), max(last, option.last))
                distance = WEIGHTS.row_gap * log2(1 + _gap(edges, option))
                distance += WEIGHTS.before_row * (option.last < first)
                distance += WEIGHTS.apart_in_tree * self._nearest_size(edges, option)
                distance += WEIGHTS.out_of_turn * self._is_out_of_turn(anchor, option)
                distance += WEIGHTS.beyond_next_row * (
                    is_atom and self._is_beyond_next(anchor, option)
                )
                scored.append((cost + stretch + distance, cost, option))
            _, cost, option = min(scored, key=lambda each: each[0])
            chosen[key][number] = option
            first, last, total = min(first, option.first), max(last, option.last), total + cost
            used |= option.used
            insort(edges, option.first)
            insort(edges, option.last)
        row = MarkedRow(self.examples[page], page, keys=keys)
        for key in keys:
            placed = [option.placed for _, option in sorted(chosen[key].items())]
            if key.kind is Table:
                row.inner[key] = [each for each in placed if isinstance(each, MarkedRow)]
            else:
                row.marks[key] = [replace(each) for each in placed if isinstance(each, Mark)]
        total += self._size(first, last) + WEIGHTS.row_length * log2(1 + last - first)
        return _Option(first, last, total, frozenset(used), row, anchor.css)

    def _is_out_of_turn(self, anchor: _Option, option: _Option) -> bool:
        """In a run of records, the first one shows whether a part comes before the anchor."""
        around = self.dom.around(min(anchor.first, option.first), max(anchor.last, option.last))
        one, other = (self._first_like(each.css, around) for each in (anchor, option))
        is_nested = max(one, other) <= self.dom.end[min(one, other)]
        return not is_nested and (one < other) != (anchor.first < option.first)

    def _is_beyond_next(self, anchor: _Option, option: _Option) -> bool:
        """Whether the anchor of another record stands between the two."""
        low, high = sorted((anchor.first, option.first))
        between = self._first_like(anchor.css, low + 1)
        if option.css == anchor.css or between <= low + 1 or self.dom.end[between] >= high:
            return False
        model = self.dom.text(self.dom.around(anchor.first, anchor.first))
        return not model or is_alike(self.dom.text(between), [model])  # and is not a mere label

    def _first_like(self, css: str, start: int) -> int:
        elements, position = self.dom.select(css), self.dom.position
        index = bisect_left(elements, start, key=position.__getitem__)
        return position[elements[index]] if index < len(elements) else start

    def _nearest_size(self, edges: list[int], option: _Option) -> float:
        """The size of the least element that holds both the option and a part already placed."""
        index = bisect_left(edges, option.first)
        beside = edges[max(index - 1, 0) : index + 1]
        return min(self._size(min(each, option.first), max(each, option.last)) for each in beside)

    def _size(self, first: int, last: int) -> float:
        around = self.dom.around(first, last)
        return log2(2 + self.dom.end[around] - around)


def _gap(edges: list[int], option: _Option) -> int:
    index = bisect_left(edges, option.first)
    gaps = [option.first - edges[index - 1]] if index else []
    if index < len(edges):
        gaps.append(max(edges[index] - option.last, 0))
    return min(gaps)


def _innermost(occurrences: Sequence[Occurrence], dom: DomIndex) -> list[Occurrence]:
    """Each occurrence once, though the elements around it show it too."""

    def breadth(occurrence: Occurrence) -> tuple[int, int, bool]:
        place = occurrence.place
        return len(place.text), -dom.position[place.element], place.reading != TEXT

    kept = [occurrence for occurrence in occurrences if not occurrence.place.reading.is_visible]
    owners: dict[int, Place] = {}
    for occurrence in sorted(
        (each for each in occurrences if each.place.reading.is_visible), key=breadth
    ):
        extent = range(occurrence.position, dom.end[dom.position[occurrence.place.last]] + 1)
        if all(owners.get(position, occurrence.place) is occurrence.place for position in extent):
            owners.update(dict.fromkeys(extent, occurrence.place))
            kept.append(occurrence)
    return kept
