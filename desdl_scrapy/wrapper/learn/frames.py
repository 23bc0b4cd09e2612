"""What makes a row of a table: a whole page, an element around it, or only the order of values."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal

from desdl_scrapy.wrapper.learn import features
from desdl_scrapy.wrapper.learn.kin import Kin, find_kin
from desdl_scrapy.wrapper.learn.looks import Look, Looks
from desdl_scrapy.wrapper.learn.marking import MarkedRow
from desdl_scrapy.wrapper.learn.search import Draft, Goal, search
from desdl_scrapy.wrapper.learn.survey import Span, Survey, members
from desdl_scrapy.wrapper.places import TEXT
from desdl_scrapy.wrapper.rules import Rule


@dataclass
class Frame:
    """What is known of where a table's rows are.

    A value counts only in `inside`, and is expected only in `region`. `guessed` are all the rows,
    labelled or not. `bases` are the elements from which the looks of values are taken.
    """

    rows: Literal["page", "order"] | tuple[Rule, ...]
    marked: dict[MarkedRow, Span]
    inside: Sequence[Span]
    region: Sequence[Span]
    guessed: Sequence[Span] = ()
    bases: set[int] = field(default_factory=set)

    def base_of(self, survey: Survey, position: int) -> int:
        return next((each for each in survey.lineage(position) if each in self.bases), -1)


def page_frame(survey: Survey, rows: Sequence[MarkedRow]) -> Frame:
    roots = {p for p in survey.elements if survey.parent[p] not in survey.elements}
    marked = {row: survey.pages[row.page] for row in rows}
    return Frame("page", marked, survey.pages, survey.pages, survey.pages, roots)


def is_one_a_page(looks: Looks, pages: Sequence[Sequence[MarkedRow]]) -> bool:
    """Whether the examples are of detail pages, though they may not say that they are complete."""
    rows = [row for page in pages for row in page]
    if any(len(page) > 1 for page in pages):
        return False
    if all(row.example.complete for row in rows):
        return True
    wrappers = _wrappers(looks, rows, set())
    if wrappers is None:
        return False
    ids = {looks.survey.elements[wrapper].attr("id") for wrapper in wrappers.values()}
    if len(rows) > 1 and len(ids) == 1 and all(ids):
        return True
    kin = find_kin(looks, {w: [row] for row, w in wrappers.items()}, looks.survey.pages)
    return max(Counter(map(looks.survey.page_of, kin.sure)).values()) == 1


def row_frame(
    looks: Looks, rows: Sequence[MarkedRow], outer: Frame, complete: Sequence[Span]
) -> Frame:
    """The frame of a table that has many rows to a page. `complete` has no unlabelled rows."""
    survey = looks.survey
    wrappers = _wrappers(looks, rows, outer.bases if isinstance(outer.rows, tuple) else set())
    if wrappers is None:
        return _unwrapped(looks, rows, outer)
    kin = find_kin(looks, {wrapper: [row] for row, wrapper in wrappers.items()}, outer.region)
    rules, selected = _wrapper_rules(looks, wrappers, kin, outer, complete)
    known = {*kin.sure, *kin.maybe}
    held = [survey.span(position) for position in selected if position in known]
    marked = {row: survey.span(wrapper) for row, wrapper in wrappers.items()}
    inside = [survey.span(position) for position in selected]
    return Frame(rules, marked, inside, held, _disjoint(held), set(selected))


def _disjoint(spans: Sequence[Span]) -> list[Span]:
    """A row that holds others, as a comment holds its replies, ends where they begin."""
    clipped = [Span(one.first, min(one.last, other.first - 1)) for one, other in pairwise(spans)]
    return [*clipped, *spans[-1:]]


def _wrappers(
    looks: Looks, rows: Sequence[MarkedRow], outer: set[int]
) -> dict[MarkedRow, int] | None:
    """For each row the element that holds it and no other row, if all have one."""
    survey = looks.survey
    extents = {row: row.extent(survey) for row in rows}
    least = {row: survey.around(*extent) for row, extent in extents.items()}
    top = min(least.values(), key=lambda position: len(list(survey.lineage(position))))
    wrappers = {
        row: next((p for p in survey.lineage(least[row]) if _is_level(looks, p, top)), least[row])
        for row in rows
    }
    if len(set(wrappers.values())) < len(rows) or not outer.isdisjoint(wrappers.values()):
        return None
    for one, other in pairwise(sorted(rows, key=wrappers.__getitem__)):
        if extents[one].last >= wrappers[other]:
            return None
    lifts = [
        lift
        for each in list(wrappers.values())[:8]
        if (lift := _lift(looks, each, outer)) is not None
    ]
    lifted = {
        row: [*survey.lineage(p)][: min(lifts, default=0) + 1][-1] for row, p in wrappers.items()
    }
    if len(set(lifted.values())) == len(rows):
        wrappers = lifted
    are_siblings = len({survey.parent[each] for each in wrappers.values()}) < len(rows)
    repeats = [_repeats(looks, row, wrapper) for row, wrapper in list(wrappers.items())[:8]]
    return None if max(repeats) >= (4 if are_siblings else 2) else wrappers


def _is_level(looks: Looks, one: int, other: int) -> bool:
    elements, parent = looks.survey.elements, looks.survey.parent
    return (
        elements[one].tag == elements[other].tag
        and looks.of(one).tags == looks.of(other).tags
        and looks.of(parent[one]).tags == looks.of(parent[other]).tags
    )


def _lift(looks: Looks, wrapper: int, outer: set[int]) -> int | None:
    """How many levels above the wrapper is the element that repeats."""
    survey = looks.survey
    for lift, (inner, around) in enumerate(pairwise(survey.lineage(wrapper))):
        if inner in outer or lift > 5:
            break
        own = (
            looks.of(wrapper).tags,
            [n for n in looks.names(wrapper) if n[0] != "#"][:1],
            survey.elements[wrapper].tag,
        )
        for position in range(around + 1, survey.end[around] + 1):
            if position in survey.elements and not survey.span(inner).holds(position):
                if survey.elements[position].tag == own[2] and looks.of(position).tags == own[0]:
                    if all(name in looks.names(position) for name in own[1]):
                        return lift
    return None


def _repeats(looks: Looks, row: MarkedRow, wrapper: int) -> float:
    """How many rows like this one the element seems to hold."""
    survey = looks.survey
    atoms: dict[tuple[Look, str], set[int]] = defaultdict(set)
    for key, marks in row.marks.items():
        for mark in marks:
            position = survey.position[mark.spot.place.element]
            atoms[looks.of(position, wrapper), survey.elements[position].tag].add(position)
        if key.kind.__name__ == "AtomList" and len(row.marks) == 1:
            return 1
    inside = looks.inside(wrapper)
    counts = [
        sum(survey.elements[each].tag == tag for each in inside[look]) / len(positions)
        for (look, tag), positions in atoms.items()
    ]
    return min(counts, default=1)


def _wrapper_rules(
    looks: Looks, wrappers: dict[MarkedRow, int], kin: Kin, outer: Frame, complete: Sequence[Span]
) -> tuple[tuple[Rule, ...], list[int]]:
    """The rules that select the rows' elements, and the positions of all that they select."""
    survey = looks.survey
    shelf = survey.shelf(TEXT)

    def mask(positions: Sequence[int]) -> int:
        return shelf.mask(shelf.indexes(Span(each, each))[0] for each in positions)

    inside, marked = shelf.within(outer.inside), mask(list(wrappers.values()))
    harmless = marked | mask(kin.blank) | ~shelf.filled
    forbidden = shelf.within(complete) & ~harmless
    forbidden |= shelf.within(row.extent(survey) for row in wrappers) & ~marked & shelf.filled
    likely = mask(kin.sure) & ~forbidden
    unlikely = inside & ~likely & ~mask(kin.maybe) & ~harmless & ~forbidden
    pages = {row.page for row in wrappers}
    rules: list[Rule] = []
    left, selected = list(wrappers.values()), 0
    while left:
        wanted = [mask([position]) for position in left]
        goal = Goal(wanted, forbidden, likely & ~selected, unlikely, rows=likely.bit_count())
        place = shelf.places[wanted[0].bit_length() - 1]
        offered = features.markup_features(place.element, "", reach=99)
        scan = survey.scan_of(left[0])
        labels = features.label_features(place, scan, "", (), lambda _: len(pages) > 1)
        offered += [each for each in labels if each.label and each.label.relation == "under"]
        among = inside & shelf.matching(features.names.tag_css(place.element))
        for index in list(members(among & (forbidden | unlikely) & _near(shelf, left[0])))[:4]:
            offered += features.exclusions(shelf.places[index].element, place.element)
        options = [
            (
                each,
                shelf.bearing(each.label, among) if each.label else shelf.matching(each.selector),
            )
            for each in offered
        ]
        best = search(goal, Draft(0, inside | marked, 0, (), False), options, float("inf"))[0]
        labelled = tuple(each.label for each in best.features if each.label)
        rules.append(Rule(features.selector(best.features), labels=labelled))
        selected |= best.mask
        left = [each for each, bit in zip(left, wanted, strict=True) if not bit & selected]
    return tuple(rules), [shelf.positions[index] for index in members(selected)]


def _near(shelf, position):  # type: ignore
    survey = shelf.survey
    return shelf.within([survey.span(survey.parent[position])])


def _unwrapped(looks: Looks, rows: Sequence[MarkedRow], outer: Frame) -> Frame:
    """Rows that are runs of siblings. Where the unlabelled ones begin is found later."""
    survey = looks.survey
    extents = {row: row.extent(survey) for row in rows}
    least = {row: survey.around(*extent) for row, extent in extents.items()}
    widest = max(least.values(), key=lambda position: survey.end[position] - position)
    containers: dict[int, list[MarkedRow]] = defaultdict(list)
    marked: dict[MarkedRow, Span] = {}
    floor = 0
    for row in sorted(rows, key=extents.__getitem__):
        lineage = survey.lineage(least[row])
        container = next((p for p in lineage if _is_level(looks, p, widest)), least[row])
        containers[container].append(row)
        first, last = (child_holding(survey, container, each) for each in extents[row])
        first = first if first >= floor else extents[row].first
        marked[row] = Span(first, extents[row].last if last == container else survey.end[last])
        floor = extents[row].last + 1
    marked = dict(zip(marked, _disjoint_runs(list(marked.values())), strict=True))
    kin = find_kin(looks, containers, [*outer.region, *map(survey.span, containers)])
    bases = {*kin.sure, *kin.maybe}
    return Frame("order", marked, outer.inside, [survey.span(p) for p in sorted(bases)], (), bases)


def _disjoint_runs(spans: Sequence[Span]) -> list[Span]:
    return [Span(each.first, max(each)) for each in _disjoint(spans)]


def child_holding(survey: Survey, container: int, position: int) -> int:
    while position != container and survey.parent[position] not in (container, -1):
        position = survey.parent[position]
    return position


def divide(survey: Survey, frame: Frame, leaders: Sequence[int]) -> None:
    """Cuts an unwrapped table's region into rows, given where each row's first value is."""
    starts = {span.first: row for row, span in frame.marked.items()}
    firsts = sorted(starts)
    begun: dict[int, int] = {}
    for position in leaders:
        at = bisect_right(firsts, position) - 1
        element = survey.around(position, position)
        container = frame.base_of(survey, element)
        if container >= 0 and not (at >= 0 and frame.marked[starts[firsts[at]]].holds(position)):
            first = child_holding(survey, container, position)
            begun[position if first in begun or first in starts else first] = container
    for first in starts:
        begun[first] = frame.base_of(survey, survey.around(first, first))
    frame.guessed = _disjoint([Span(first, survey.end[begun[first]]) for first in sorted(begun)])
    for span in frame.guessed:
        if span.first in starts and span.last + 1 in starts:
            frame.marked[starts[span.first]] = span
