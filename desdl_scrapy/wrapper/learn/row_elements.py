"""The elements that each hold one row, and the rules that select them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import islice, pairwise

from desdl_scrapy.tables.scheme import Atom
from desdl_scrapy.wrapper import names
from desdl_scrapy.wrapper.dom_index import DomIndex, Span
from desdl_scrapy.wrapper.learn import features
from desdl_scrapy.wrapper.learn.label_features import label_features
from desdl_scrapy.wrapper.learn.looks import Look, Looks
from desdl_scrapy.wrapper.learn.marks import MarkedRow
from desdl_scrapy.wrapper.learn.markup_features import exclusions, markup_features
from desdl_scrapy.wrapper.learn.search import DraftRule, Goal, search
from desdl_scrapy.wrapper.learn.shapes import is_alike
from desdl_scrapy.wrapper.learn.similar_rows import SimilarRows
from desdl_scrapy.wrapper.masks import members
from desdl_scrapy.wrapper.places import LINES, OWN_TEXT, TEXT, Place, ReadMode
from desdl_scrapy.wrapper.rules import Rule

_ROWS_STUDIED = 8
_HIGHEST_LIFT = 5


def find_row_elements(
    looks: Looks, rows: Sequence[MarkedRow], outer: frozenset[int]
) -> dict[MarkedRow, int] | None:
    """For each row the element that holds it and no other, if all have one below `outer`."""
    dom = looks.dom
    extents = {row: row.extent(dom) for row in rows}
    least = {row: dom.around(*extent) for row, extent in extents.items()}
    top = min(least.values(), key=lambda position: len(list(dom.lineage(position))))
    row_elements = {row: level_with(looks, least[row], top) for row in rows}
    if len(set(row_elements.values())) < len(rows) or not outer.isdisjoint(row_elements.values()):
        return None
    for one, other in pairwise(sorted(rows, key=row_elements.__getitem__)):
        if extents[one].last >= row_elements[other]:
            return None
    studied = list(islice(row_elements.items(), _ROWS_STUDIED))
    lifts = [_lift(looks, row_element, outer) for _, row_element in studied]
    lift = min((each for each in lifts if each is not None), default=0)
    lifted = {row: [*islice(dom.lineage(each), lift + 1)][-1] for row, each in row_elements.items()}
    if len(set(lifted.values())) < len(rows):
        lifted = row_elements
    are_siblings = len({dom.parent[each] for each in lifted.values()}) < len(rows)
    is_container = max(_repeats(looks, *each) for each in studied) >= (4 if are_siblings else 2)
    return None if is_container else lifted


def level_with(looks: Looks, position: int, model: int) -> int:
    """The element or its ancestor that is what the model is, for a row with fewer columns."""
    dom = looks.dom
    classes = looks.classes(model)
    for each in dom.lineage(position):
        if looks.level(each) == looks.level(model) or (classes and looks.classes(each) == classes):
            return each
    return position


def _lift(looks: Looks, row_element: int, outer: frozenset[int]) -> int | None:
    """How many levels above a row's element is the element that repeats."""
    dom = looks.dom
    level, classes = looks.level(row_element), set(looks.classes(row_element)[:1])
    for lift, (inner, around) in enumerate(pairwise(dom.lineage(row_element))):
        is_unique = looks.names(inner) != looks.classes(inner)
        if inner in outer or lift > _HIGHEST_LIFT or (lift and is_unique):
            break
        for position in dom.elements_in(dom.span(around)):
            is_peer = looks.level(position) == level and classes.issubset(looks.classes(position))
            if is_peer and not dom.span(inner).holds(position):
                return lift
    return None


def _repeats(looks: Looks, row: MarkedRow, row_element: int) -> float:
    """How many rows like this one the element seems to hold."""
    dom = looks.dom
    used: dict[tuple[Look, str, ReadMode], set[Place]] = defaultdict(set)
    for key, marks in row.marks.items():
        if key.kind is Atom:
            place = marks[0].occurrence.place
            look = looks.of(dom.position[place.element], row_element)
            used[look, place.element.tag, place.reading].add(place)
    inside = looks.inside(row_element)
    counts = [
        sum(
            not reading.is_visible or is_alike(text, [place.text for place in places])
            for each in inside.get(look, ())
            if dom.elements[each].tag == tag
            for text in dom.texts(each, reading)
        )
        / len(places)
        for (look, tag, reading), places in used.items()
    ]
    # Lines that are left over in a cell are likelier to be unwanted fields than further rows.
    has_lines_only = all(reading in (OWN_TEXT, LINES) for _, _, reading in used)
    return min(counts, default=1) - has_lines_only


def row_rules(
    dom: DomIndex,
    row_elements: Mapping[MarkedRow, int],
    similar: SimilarRows,
    inside: Sequence[Span],
    complete: Sequence[Span],
) -> tuple[tuple[Rule, ...], list[int]]:
    """The rules that select the rows' elements, and the positions of all that they select."""
    indexed = dom.place_index(TEXT)

    def mask(positions: Sequence[int]) -> int:
        return indexed.within(Span(each, each) for each in positions)

    left = list(row_elements.values())
    usable = indexed.within(inside) | mask(left)
    harmless = mask(left) | mask(similar.blank) | ~indexed.filled
    forbidden = indexed.within([*complete, *(row.extent(dom) for row in row_elements)]) & ~harmless
    likely = mask(similar.sure) & ~forbidden
    unlikely = usable & ~(likely | mask(similar.maybe) | harmless | forbidden)
    is_heading_fixed = len({row.page for row in row_elements}) > 1
    rules: list[Rule] = []
    selected = 0
    while left:
        wanted = [1 << indexed.indexes(Span(each, each))[0] for each in left]
        goal = Goal(wanted, forbidden, likely & ~selected, unlikely, rows=likely.bit_count())
        options = _options(dom, left[0], usable, forbidden | unlikely, is_heading_fixed)
        best = search(goal, DraftRule(0, usable, 0, (), False), options, float("inf"))[0]
        labels = tuple(each.label for each in best.features if each.label)
        rules.append(Rule(features.selector(best.features), labels=labels))
        selected |= best.mask
        left = [each for each, bit in zip(left, wanted, strict=True) if not bit & selected]
    return tuple(rules), [indexed.positions[index] for index in members(selected)]


def _options(
    dom: DomIndex, row_element: int, usable: int, unwanted: int, is_heading_fixed: bool
) -> list[tuple[features.Feature, int]]:
    indexed = dom.place_index(TEXT)
    place = indexed.places[indexed.indexes(Span(row_element, row_element))[0]]
    among = usable & indexed.matching(names.tag_css(place.element))
    offered = markup_features(place.element, "", reach=99)
    labels = label_features(place, dom.scan_of(row_element), "", (), lambda _: is_heading_fixed)
    offered += [each for each in labels if each.label and each.label.relation == "under"]
    strays = sorted(
        members(among & unwanted), key=lambda i: abs(indexed.positions[i] - row_element)
    )
    for index in strays[:3]:
        offered += exclusions(indexed.places[index].element, place.element)
    return [
        (
            each,
            indexed.bearing(each.label, among) if each.label else indexed.matching(each.selector),
        )
        for each in offered
    ]
