"""The elements that each hold one row, and the rules that select them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import islice, pairwise

from desdl_scrapy.tables.scheme import Atom
from desdl_scrapy.wrapper.learn import features, names
from desdl_scrapy.wrapper.learn.kin import Kin
from desdl_scrapy.wrapper.learn.looks import Look, Looks
from desdl_scrapy.wrapper.learn.marks import MarkedRow
from desdl_scrapy.wrapper.learn.search import Draft, Goal, search
from desdl_scrapy.wrapper.learn.survey import Span, Survey, members
from desdl_scrapy.wrapper.places import LINES, OWN_TEXT, TEXT, Place, Reading
from desdl_scrapy.wrapper.rules import Rule

_ROWS_STUDIED = 8
_HIGHEST_LIFT = 5


def find_wrappers(
    looks: Looks, rows: Sequence[MarkedRow], outer: frozenset[int]
) -> dict[MarkedRow, int] | None:
    """For each row the element that holds it and no other, if all have one below `outer`."""
    survey = looks.survey
    extents = {row: row.extent(survey) for row in rows}
    least = {row: survey.around(*extent) for row, extent in extents.items()}
    top = min(least.values(), key=lambda position: len(list(survey.lineage(position))))
    wrappers = {row: level_with(looks, least[row], top) for row in rows}
    if len(set(wrappers.values())) < len(rows) or not outer.isdisjoint(wrappers.values()):
        return None
    for one, other in pairwise(sorted(rows, key=wrappers.__getitem__)):
        if extents[one].last >= wrappers[other]:
            return None
    studied = list(islice(wrappers.items(), _ROWS_STUDIED))
    lifts = [_lift(looks, wrapper, outer) for _, wrapper in studied]
    lift = min((each for each in lifts if each is not None), default=0)
    lifted = {row: [*islice(survey.lineage(each), lift + 1)][-1] for row, each in wrappers.items()}
    if len(set(lifted.values())) < len(rows):
        lifted = wrappers
    are_siblings = len({survey.parent[each] for each in lifted.values()}) < len(rows)
    is_container = max(_repeats(looks, *each) for each in studied) >= (4 if are_siblings else 2)
    return None if is_container else lifted


def level_with(looks: Looks, position: int, model: int) -> int:
    """The element or its ancestor that is what the model is, for a row with fewer columns."""
    survey = looks.survey
    classes = looks.classes(model)
    for each in survey.lineage(position):
        if looks.level(each) == looks.level(model) or (classes and looks.classes(each) == classes):
            return each
    return position


def _lift(looks: Looks, wrapper: int, outer: frozenset[int]) -> int | None:
    """How many levels above the wrapper is the element that repeats."""
    survey = looks.survey
    level, classes = looks.level(wrapper), set(looks.classes(wrapper)[:1])
    for lift, (inner, around) in enumerate(pairwise(survey.lineage(wrapper))):
        is_unique = looks.names(inner) != looks.classes(inner)
        if inner in outer or lift > _HIGHEST_LIFT or (lift and is_unique):
            break
        for position in survey.elements_in(survey.span(around)):
            is_twin = looks.level(position) == level and classes.issubset(looks.classes(position))
            if is_twin and not survey.span(inner).holds(position):
                return lift
    return None


def _repeats(looks: Looks, row: MarkedRow, wrapper: int) -> float:
    """How many rows like this one the element seems to hold."""
    survey = looks.survey
    used: dict[tuple[Look, str, Reading], set[Place]] = defaultdict(set)
    for key, marks in row.marks.items():
        if key.kind is Atom:
            place = marks[0].spot.place
            look = looks.of(survey.position[place.element], wrapper)
            used[look, place.element.tag, place.reading].add(place)
    inside = looks.inside(wrapper)
    counts = [
        sum(
            len(survey.texts(each, reading))
            for each in inside.get(look, ())
            if survey.elements[each].tag == tag
        )
        / len(places)
        for (look, tag, reading), places in used.items()
    ]
    # Lines that are left over in a cell are likelier to be unwanted fields than further rows.
    has_lines_only = all(reading in (OWN_TEXT, LINES) for _, _, reading in used)
    return min(counts, default=1) - has_lines_only


def wrapper_rules(
    survey: Survey,
    wrappers: Mapping[MarkedRow, int],
    kin: Kin,
    inside: Sequence[Span],
    complete: Sequence[Span],
) -> tuple[tuple[Rule, ...], list[int]]:
    """The rules that select the rows' elements, and the positions of all that they select."""
    shelf = survey.shelf(TEXT)

    def mask(positions: Sequence[int]) -> int:
        return shelf.within(Span(each, each) for each in positions)

    left = list(wrappers.values())
    usable = shelf.within(inside) | mask(left)
    harmless = mask(left) | mask(kin.blank) | ~shelf.filled
    forbidden = shelf.within([*complete, *(row.extent(survey) for row in wrappers)]) & ~harmless
    likely = mask(kin.sure) & ~forbidden
    unlikely = usable & ~(likely | mask(kin.maybe) | harmless | forbidden)
    is_heading_fixed = len({row.page for row in wrappers}) > 1
    rules: list[Rule] = []
    selected = 0
    while left:
        wanted = [1 << shelf.indexes(Span(each, each))[0] for each in left]
        goal = Goal(wanted, forbidden, likely & ~selected, unlikely, rows=likely.bit_count())
        options = _options(survey, left[0], usable, forbidden | unlikely, is_heading_fixed)
        best = search(goal, Draft(0, usable, 0, (), False), options, float("inf"))[0]
        labels = tuple(each.label for each in best.features if each.label)
        rules.append(Rule(features.selector(best.features), labels=labels))
        selected |= best.mask
        left = [each for each, bit in zip(left, wanted, strict=True) if not bit & selected]
    return tuple(rules), [shelf.positions[index] for index in members(selected)]


def _options(
    survey: Survey, wrapper: int, usable: int, unwanted: int, is_heading_fixed: bool
) -> list[tuple[features.Feature, int]]:
    shelf = survey.shelf(TEXT)
    place = shelf.places[shelf.indexes(Span(wrapper, wrapper))[0]]
    among = usable & shelf.matching(names.tag_css(place.element))
    offered = features.markup_features(place.element, "", reach=99)
    labels = features.label_features(
        place, survey.scan_of(wrapper), "", (), lambda _: is_heading_fixed
    )
    offered += [each for each in labels if each.label and each.label.relation == "under"]
    strays = sorted(members(among & unwanted), key=lambda i: abs(shelf.positions[i] - wrapper))
    for index in strays[:3]:
        offered += features.exclusions(shelf.places[index].element, place.element)
    return [
        (each, shelf.bearing(each.label, among) if each.label else shelf.matching(each.selector))
        for each in offered
    ]
