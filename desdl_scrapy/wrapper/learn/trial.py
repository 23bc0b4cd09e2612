"""One attempt at a rule: a seed and a cut, and the verdict on every place that they could read."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from itertools import islice
from operator import and_

from desdl_scrapy.page.tree import Node, collapse
from desdl_scrapy.tables.scheme import AtomList
from desdl_scrapy.wrapper.labels import stem
from desdl_scrapy.wrapper.learn import cuts, features, names
from desdl_scrapy.wrapper.learn.cuts import Offer
from desdl_scrapy.wrapper.learn.features import Feature
from desdl_scrapy.wrapper.learn.frames import Frame
from desdl_scrapy.wrapper.learn.looks import Look, Looks
from desdl_scrapy.wrapper.learn.marking import Key, Mark, MarkedRow
from desdl_scrapy.wrapper.learn.search import Goal, is_subject
from desdl_scrapy.wrapper.learn.spots import Spot
from desdl_scrapy.wrapper.learn.survey import RowCounter, Span, members
from desdl_scrapy.wrapper.places import TEXT, Place
from desdl_scrapy.wrapper.rules import compiled

_LONG_TEXT = 1000  # no cut is tried on a longer text, unless the seed's own is as long
_ELLIPSES = ("...", "…")


@dataclass
class Lesson:
    """All that is known of one column.

    `closed` is where nothing but the examples' values may be found, `foreign` are rows of other
    variants, and `taken` are the positions that earlier rules of the column have found.
    """

    key: Key
    frame: Frame
    looks: Looks
    closed: Sequence[Span]
    foreign: Sequence[Span] = ()
    others: Sequence[Span] = ()
    wrong: Sequence[int] = ()
    data: Sequence[str] = ()
    taken: Sequence[int] = ()
    _known: dict[int, Look] = field(default_factory=dict)

    @cached_property
    def values(self) -> list[str]:
        return [mark.value for row in self.frame.marked for mark in row.marks.get(self.key, ())]

    @cached_property
    def shown(self) -> list[str]:
        marks = (mark for row in self.frame.marked for mark in row.marks.get(self.key, ()))
        return [mark.value for mark in islice(marks, 100) if mark.spot.place.reading.is_visible]

    @cached_property
    def stems(self) -> list[str]:
        return [
            each for each in dict.fromkeys(map(stem, [*self.data, *self.shown])) if len(each) > 2
        ]

    @cached_property
    def is_shown_whole(self) -> bool:
        """Whether every example has a visible place that needs no cut."""
        return all(
            any(spot.is_whole and spot.place.reading.is_visible for spot in self.spots(row, mark))
            for row in self.frame.marked
            for mark in row.marks.get(self.key, ())
        )

    @cached_property
    def longest_text(self) -> int:
        """No cut is tried on a longer text than this: it would be slow, and wrong."""
        marks = (mark for row in self.frame.marked for mark in row.marks.get(self.key, ()))
        return max(_LONG_TEXT, *(4 * len(mark.spot.place.text) for mark in marks))

    @cached_property
    def right_tags(self) -> set[tuple[str, ...]]:
        position = self.looks.survey.position
        marks = (mark for row in self.frame.marked for mark in row.marks.get(self.key, ()))
        return {self.look(position[mark.spot.place.element]).tags for mark in marks}

    def spots(self, row: MarkedRow, mark: Mark) -> list[Spot]:
        span = self.frame.marked[row]
        return [spot for spot in mark.spots if span.holds(spot.position)] or [mark.spot]

    def look(self, position: int) -> Look:
        if position not in self._known:
            base = self.frame.base_of(self.looks.survey, position)
            self._known[position] = self.looks.of(position, base)
        return self._known[position]

    def texts_like(self, seed: Spot) -> list[str]:
        """A sample of the texts that stand as the seed's does, one of each shape."""
        survey = self.looks.survey
        shelf = survey.shelf(seed.place.reading)
        own = self.look(survey.position[seed.place.element])
        alike = shelf.matching(names.step(seed.place.element)) & shelf.within(self.frame.region)
        texts = {"": seed.place.text}
        for index in islice(members(alike & shelf.filled), 1000):
            place = shelf.places[index]
            if len(place.text) < _LONG_TEXT and self.look(survey.position[place.element]) == own:
                texts.setdefault(re.sub(r"\w+", "", place.text)[:12] + "-", place.text)
        return list(texts.values())[:30]

    def labels(self, place: Place, column: str) -> list[Feature]:
        survey = self.looks.survey
        at = survey.position[place.first]
        row = next((span for span in self.frame.marked.values() if span.holds(at)), Span(at, at))

        def is_near(node: Node) -> bool:
            # A row with no element around it may begin with a label that is not marked.
            room = 4 * (self.frame.rows == "order" and node.closest("h1") is None)
            return row.first - room <= survey.position[node] <= row.last

        return features.label_features(place, survey.scan_of(at), column, self.stems, is_near)


class Trial:
    def __init__(
        self, lesson: Lesson, left: Sequence[tuple[MarkedRow, Mark]], seed: Spot, offer: Offer
    ) -> None:
        self.lesson, self.left, self.seed, self.offer = lesson, left, seed, offer
        self.survey = lesson.looks.survey
        self.shelf = shelf = self.survey.shelf(seed.place.reading)
        self.is_list = lesson.key.kind is AtomList
        self._outputs: dict[int, list[tuple[str, int]]] = {}
        self._markup = features.markup_features(seed.place.element, lesson.key.name, self._reach())
        subjects = 0
        for feature in filter(is_subject, self._markup):
            subjects |= shelf.matching(feature.selector)
        self.usable = subjects & shelf.filled & shelf.within(lesson.frame.inside)
        if offer.cut.regex:
            self.usable = shelf.passing(
                offer.cut, lambda p: [bool(self._cut(p.text))], True, self.usable
            )
        self._wanted = [self._yielding(row, mark) for row, mark in left]

    def _reach(self) -> int:
        """The level of the row's own element above the seed."""
        if not isinstance(self.lesson.frame.rows, tuple):
            return 99
        lineage = self.survey.lineage(self.survey.position[self.seed.place.element])
        return next((n for n, p in enumerate(lineage) if p in self.lesson.frame.bases), 99) or 1

    def _cut(self, text: str) -> list[tuple[str, int]]:
        is_long = len(text) > self.lesson.longest_text
        return [(text, 0)] if is_long else self.offer.values(text)

    def output(self, index: int) -> list[tuple[str, int]]:
        if index not in self._outputs:
            self._outputs[index] = self._cut(self.shelf.places[index].text)
        return self._outputs[index]

    def position(self, index: int) -> tuple[int, int]:
        return self.shelf.positions[index], self.shelf.places[index].offset + self.output(index)[0][
            1
        ]

    def positions(self, mask: int) -> list[int]:
        return [self.shelf.positions[index] for index in members(mask)]

    def uncovered(self, mask: int) -> list[tuple[MarkedRow, Mark]]:
        return [each for each, bits in zip(self.left, self._wanted, strict=True) if not bits & mask]

    def _yielding(self, row: MarkedRow, mark: Mark) -> int:
        """The places of a row that give this example value, and no wrong one with it."""
        span = self.lesson.frame.marked[row]
        listed = [each.value for each in row.marks[self.lesson.key]]
        found = []
        for element in {spot.place.element for spot in self.lesson.spots(row, mark)}:
            for index in self.shelf.in_element.get(element, ()):
                values = [value for value, _ in self.output(index)]
                if len(values) > 1 and not row.example.complete:
                    values = values if row.example.partial else values[: len(listed)]
                is_right = row.example.partial or set(values) <= set(listed)
                if mark.value in values and is_right and span.holds(self.shelf.positions[index]):
                    found.append(index)
        return self.shelf.mask(found) & self.usable

    @cached_property
    def right(self) -> dict[MarkedRow, int]:
        right: dict[MarkedRow, int] = defaultdict(int)
        for row in self.lesson.frame.marked:
            for mark in row.marks.get(self.lesson.key, ()):
                right[row] |= self._yielding(row, mark)
        return right

    @cached_property
    def goal(self) -> Goal:
        lesson, shelf, frame = self.lesson, self.shelf, self.lesson.frame
        right = reduce(int.__or__, self.right.values(), 0)
        wrong = shelf.within(lesson.closed) & ~self._unlisted()
        if shelf.reading.is_visible:
            wrong |= shelf.within(lesson.others)
        wrong &= self.usable & ~right
        late = wrong & self._late()
        refused = self._refused()
        goal = Goal(
            self._wanted,
            (wrong & ~late) | refused,
            late=late,
            right=right & ~refused,
            is_once=(frame.rows == "order" or self.is_list) and not self.offer.cut.split,
            is_list=self.is_list,
            namelessness=1.2 if isinstance(frame.rows, tuple) else 2.0,
        )
        unlabelled = self.usable & ~wrong & ~right & ~refused
        rows = frame.guessed
        count_rows = RowCounter(map(shelf.indexes, rows)) if rows else int.bit_count
        likely, unlikely, doubtful, odd = self._judge(unlabelled, right, wrong)
        if lesson.taken:
            likely &= ~self._rows_taken()
        return replace(
            goal,
            likely=likely,
            unlikely=unlikely,
            odd=odd,
            doubtful=doubtful | (shelf.within(lesson.foreign) & self.usable & ~right),
            count_rows=count_rows,
            rows=(len(rows) - len(frame.marked)) if rows else likely.bit_count(),
            crowded=0 if self.is_list or not rows else unlabelled & shelf.within(rows),
            spare_hits=0.4 if frame.rows == "order" else 0,
        )

    def _rows_taken(self) -> int:
        taken = self.lesson.taken
        if self.is_list or not self.lesson.frame.guessed:
            return self.shelf.within(Span(each, each) for each in taken)
        rows = self.lesson.frame.guessed
        return self.shelf.within(row for row in rows if any(map(row.holds, taken)))

    def _refused(self) -> int:
        """The places that the user has marked as wrong, and those that only repeat them."""
        refused = 0
        for position in self.lesson.wrong:
            text = self.survey.text(position)
            around = [p for p in self.survey.lineage(position) if self.survey.text(p) == text]
            refused |= self.shelf.within([self.survey.span(around[-1] if text else position)])
        return refused

    def _unlisted(self) -> int:
        """Where a list that is cut short may go on."""
        spans = []
        for row, span in self.lesson.frame.marked.items():
            marks = row.marks.get(self.lesson.key)
            if self.is_list and marks and not row.example.complete:
                first, last = (
                    min(m.spot.position for m in marks),
                    max(m.spot.position for m in marks),
                )
                around = self.survey.around(first, last)
                text = self.survey.text(around)
                if len(marks) == 1:
                    lineage = self.survey.lineage(around)
                    around = next((p for p in lineage if self.survey.text(p) != text), around)
                start = around if row.example.partial else last + 1
                spans.append(Span(max(start, span.first), min(self.survey.end[around], span.last)))
        return self.shelf.within(spans)

    def _late(self) -> int:
        if self.is_list or self.lesson.frame.rows == "order":
            return 0
        return self.shelf.within(
            Span(self.shelf.positions[mask.bit_length() - 1], self.lesson.frame.marked[row].last)
            for row, mask in self.right.items()
            if mask
        ) & ~reduce(
            int.__or__,
            (
                (1 << m.bit_length()) - 1 & self.shelf.within([self.lesson.frame.marked[r]])
                for r, m in self.right.items()
            ),
            0,
        )

    def _look(self, index: int) -> Look:
        return self.lesson.look(self.survey.position[self.shelf.places[index].element])

    def _judge(self, unlabelled: int, right: int, wrong: int) -> tuple[int, int, int, int]:
        """Sorts the unlabelled places: likely values, unlikely ones, and ones of an odd shape."""
        shelf = self.shelf
        region = shelf.within(self.lesson.frame.region)
        if not unlabelled & region:
            return 0, unlabelled, 0, 0
        own = self.lesson.look(self.survey.position[self.seed.place.element])
        kin = [index for index in members(right) if self._look(index).tags == own.tags]
        if self.lesson.frame.rows == "page":
            kin = [
                index for index in kin if self._look(index).names & own.names == own.names
            ] or kin
        common = reduce(and_, (self._look(index).names for index in kin), own.names)
        groups: dict[Look, list[int]] = defaultdict(list)
        for index in members((unlabelled & region) | wrong):
            groups[self._look(index)].append(index)
        twins = bad = 0
        right_tags = self.lesson.right_tags
        wrong_tags = {self._look(index).tags for index in members(wrong)}
        for look, indexes in groups.items():
            mask = shelf.mask(indexes)
            if look.tags == own.tags and common <= look.names:
                twins |= mask
            elif (look.tags in wrong_tags - right_tags) or (mask & wrong and look.names - common):
                bad |= mask
        suspect = self._suspects(twins & wrong, twins & unlabelled, right, kin)
        repeated = Counter(shelf.places[index].text for index in members(wrong & twins))
        template = {text for text, count in repeated.items() if count > 1} - set(self.lesson.values)
        suspect |= shelf.mask(i for i in members(twins) if shelf.places[i].text in template)
        twins &= unlabelled & ~suspect
        values = self.lesson.values[:20]
        odd = self._giving(twins, lambda value: not cuts.is_alike(value, values))
        doubtful = 0
        if not any(value.endswith(_ELLIPSES) for value in values):
            doubtful = self._giving(twins, lambda value: value.endswith(_ELLIPSES))
        doubtful |= self._imitations(twins)
        if self.offer.cut.regex:
            doubtful |= odd
        return twins & ~odd & ~doubtful, (bad | suspect | ~region) & unlabelled, doubtful, odd

    def _giving(self, among: int, test: Callable[[str], bool]) -> int:
        return self.shelf.mask(i for i in members(among) if any(test(v) for v, _ in self.output(i)))

    def _imitations(self, twins: int) -> int:
        """Where the seed's value is really an inner element's, the twins whose value is not."""
        place, looks = self.seed.place, self.lesson.looks
        at = self.survey.position[place.element]
        inside = range(at + 1, self.survey.end[at] + 1) if place.reading.is_visible else ()
        inner = [
            p
            for p in inside
            if p in self.survey.elements and self.seed.value in self.survey.text(p)
        ]
        if not inner:
            return 0
        way = [
            p
            for p in self.survey.lineage(inner[-1])
            if p > at and (p == inner[-1] or looks.names(p))
        ]
        if self.survey.text(inner[-1]) == self.survey.text(at) and (
            looks.names(at) or not any(map(looks.names, way))
        ):
            return 0
        step = " ".join(names.step(self.survey.elements[each]) for each in reversed(way))

        def is_held(index: int) -> bool:
            holders = self.shelf.places[index].element.select(step)
            return any(self.output(index)[0][0] in collapse(each.text) for each in holders)

        return self.shelf.mask(index for index in members(twins) if not is_held(index))

    def _suspects(self, wrong: int, twins: int, right: int, kin: Sequence[int]) -> int:
        """Twins of the values that lack the values' label, or bear a look-alike's label or name."""
        if not twins:
            return 0
        suspects = 0
        own = self.shelf.mask(kin)
        for feature in self._labels if len(kin) > 1 or self.lesson.frame.rows == "page" else ():
            is_plain = feature.cost < 0.8 and feature.label and feature.label.relation != "before"
            if is_plain and wrong and not own & ~(mask := self._mask(feature)) and not wrong & mask:
                suspects = suspects & ~mask if suspects else twins & ~mask
        for index in islice(members(wrong), 6):
            place = self.shelf.places[index]
            marks = [Feature(cost, css) for css, cost in features.traits(place.element)]
            for feature in [*marks, *self.lesson.labels(place, "")]:
                if feature.cost <= (1.0 if feature.label else 1.3):
                    mask = self._mask(feature)
                    if not mask & right and ((mask & wrong).bit_count() > 1 or feature.cost < 0.7):
                        suspects |= mask
        return suspects & twins

    @cached_property
    def _labels(self) -> list[Feature]:
        return self.lesson.labels(self.seed.place, self.lesson.key.name)

    def _mask(self, feature: Feature) -> int:
        shelf = self.shelf
        if feature.label:
            return shelf.bearing(feature.label, self.usable)
        if feature.css:
            return shelf.matching(feature.selector) & self.usable
        if feature.like:
            search = compiled(feature.like).search
            return shelf.passing(
                feature.like, lambda p: [bool(search(p.text[:300]))], True, self.usable
            )
        return shelf.passing(
            "part", lambda p: [p.number, p.number - p.among - 1], feature.part, self.usable
        )

    def options(self) -> list[tuple[Feature, int]]:
        return self._options

    @cached_property
    def _options(self) -> list[tuple[Feature, int]]:
        """The seed's features with their masks. Of those that select alike, the cheapest stay."""
        options = []
        for feature in self._features():
            mask = self._mask(feature)
            if feature.label and mask.bit_count() < 2 and feature.cost >= 0.9:
                feature = replace(feature, cost=feature.cost + 0.8, is_telling=False)
            if self.is_list and not self.offer.cut.split:
                feature = features.for_list(feature)
            if self.goal.covered(mask):
                options.append((feature, mask))
        return sorted(options, key=lambda option: option[0].cost)

    def _features(self) -> Iterator[Feature]:
        place = self.seed.place
        yield from self._markup
        yield from self._labels
        yield from features.part_features(place)
        if len(place.text) < 200:
            yield from (Feature(cost, like=like) for like, cost in cuts.likenesses([place.text]))
        same = self.shelf.matching(names.step(place.element)) & self.usable
        strays = list(members(same & (self.goal.forbidden | self.goal.late | self.goal.unlikely)))
        strays.sort(key=lambda index: abs(self.shelf.positions[index] - self.seed.position))
        for index in strays[:3]:
            yield from features.exclusions(self.shelf.places[index].element, place.element)
