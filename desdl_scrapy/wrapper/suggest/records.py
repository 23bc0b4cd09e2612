"""Finds the sets of things that a page repeats, as MDR does (Liu, Grossman and Zhai, KDD 2003).

A record is one element, or a run of siblings that starts where a certain kind of sibling does.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import islice, pairwise
from math import log2
from statistics import median

from desdl_scrapy.wrapper.suggest.outline import CELLS, HEADINGS, Box, Outline, Zone

RecordBoxes = Sequence[Box]  # the siblings that make one record

_ALIKE = 0.5  # the least share of their parts that two records have in common
_ALIKE_WHEN_NAMED = 0.25  # the same, for those of one class
_MOST_KINDS = 12  # of elements in one place, or of siblings that may start a record
_LONGEST_RUN = 40
_ZONE_SHARES = {Zone.FRAME: 0.08, Zone.RELATED: 0.15, Zone.HIDDEN: 0.45}


def likely_record_sets(outline: Outline, most: int) -> list[list[RecordBoxes]]:
    """The sets whose records have most in the same places. Aligning them tells which is best."""
    found = {
        tuple((record[0].start, record[-1].end) for record in records): records
        for records in (*_runs(outline), *reversed(list(_alike_elements(outline))))
        if len(records) > 1
    }
    return sorted(found.values(), key=lambda records: -_promise(outline, records))[:most]


def prominence(records: Sequence[RecordBoxes]) -> float:
    """1 for records in the main part of their page, and less elsewhere."""
    zones = Counter(record[0].zone for record in records)
    shares = (
        count * min((share for each, share in _ZONE_SHARES.items() if each in zone), default=1)
        for zone, count in zones.items()
    )
    return sum(shares) / len(records)


def text_worth(length: int) -> float:
    """A long text says more than a short one, though far from in proportion."""
    return log2(2 + min(length, 300) / 8)


def parts_of(outline: Outline, record: RecordBoxes) -> dict[Hashable, Box]:
    """The first leaf in each kind of place."""
    leaves = outline.leaves[record[0].start : record[-1].end]
    return {(leaf.path, leaf.parent and leaf.parent.classes[:1]): leaf for leaf in reversed(leaves)}


def _promise(outline: Outline, records: Sequence[RecordBoxes]) -> float:
    places: dict[Hashable, list[Box]] = defaultdict(list)
    for record in records:
        for place, leaf in parts_of(outline, record).items():
            places[place].append(leaf)
    usual = [leaves for leaves in places.values() if 2 * len(leaves) >= len(records)]
    worth = sum(text_worth(leaf.size) if leaf.run else 0.5 for leaves in usual for leaf in leaves)
    return worth * min(len(usual), 4) * prominence(records)


def _alike_elements(outline: Outline) -> Iterator[list[RecordBoxes]]:
    """Elements under the same tags, in parents of one class: a grid has several of those."""
    by_place: dict[Hashable, list[Box]] = defaultdict(list)
    for box in outline.boxes:
        if box.parent and box.size and not box.run and not _is_table_head(box):
            zone = box.zone & (Zone.RELATED | Zone.FRAME)
            by_place[box.parent.path, box.parent.classes[:1], box.tag, zone].append(box)
            if headings := table_headings(box):
                by_place[headings, zone].append(box)
    for boxes in by_place.values():
        if len(boxes) > 1:
            for kind in _kinds(outline, boxes):
                yield [(box,) for box in kind]


def _kinds(outline: Outline, boxes: Sequence[Box]) -> list[list[Box]]:
    """Each box joins the first kind whose commonest build is like its own."""
    builds = {box: (box.classes[:1], _build(outline, box)) for box in boxes}
    leaders: list[tuple[tuple[str, ...], frozenset[Hashable]]] = []
    kind_of = {}
    for build, _ in Counter(builds.values()).most_common():
        for number, (name, parts) in enumerate(leaders):
            least = _ALIKE_WHEN_NAMED if name and name == build[0] else _ALIKE
            if len(parts & build[1]) >= least * max(len(parts), len(build[1])):
                kind_of[build] = number
                break
        else:
            if len(leaders) < _MOST_KINDS:
                kind_of[build] = len(leaders)
                leaders.append(build)
    kinds = defaultdict(list)
    for box in boxes:
        if builds[box] in kind_of:
            kinds[kind_of[builds[box]]].append(box)
    return list(kinds.values())


def _build(outline: Outline, box: Box) -> frozenset[Hashable]:
    """Where a box has leaves. A table's row is told by its number of cells alone."""
    if box.tag == "tr" and len(box.children) > 2:
        return frozenset({len(box.children)})
    return frozenset(leaf.path for leaf in outline.leaves[box.start : box.end])


def table_headings(row: Box) -> tuple[str, ...]:
    """The heading of each cell, if this is a row of a table that has headings."""
    table = row.parent and row.parent.parent
    if row.tag != "tr" or not table:
        return ()
    for each in islice((each for part in table.children for each in part.children), 4):
        if len(each.children) == len(row.children) > 1 and _is_table_head(each):
            return tuple(cell.text for cell in each.children)
    return ()


def _is_table_head(box: Box) -> bool:
    if box.tag != "tr" or not box.parent:
        return False
    is_all_headings = all(cell.tag == "th" or not cell.size for cell in box.children)
    return box.parent.tag in ("thead", "tfoot") or is_all_headings


def _runs(outline: Outline) -> Iterator[list[RecordBoxes]]:
    by_place: dict[int, list[Box]] = defaultdict(list)
    for box in outline.boxes:
        if len(box.children) > 3 and box.children[0].tag not in CELLS:
            by_place[box.lineage].append(box)
    for parents in by_place.values():
        starts: dict[Hashable, dict[Box, list[int]]] = defaultdict(lambda: defaultdict(list))
        for parent in parents:
            for number, child in enumerate(parent.children):
                for kind in _start_kinds(
                    outline, child, parent.children[max(number - 2, 0) : number]
                ):
                    starts[kind][parent].append(number)
        repeated = [each for each in starts.values() if max(map(len, each.values())) > 1]
        repeated.sort(key=lambda each: -sum(map(len, each.values())))
        for numbers in repeated[:_MOST_KINDS]:
            runs = [run for parent, each in numbers.items() for run in _cut(parent.children, each)]
            if 2 * sum(len(run) > 1 for run in runs) > len(runs) > 2:
                yield runs


def _start_kinds(outline: Outline, box: Box, before: Sequence[Box]) -> Iterator[Hashable]:
    """The ways in which a sibling may be known as the start of a record."""
    if box.end == box.start:
        return
    if not box.run:
        yield box.tag, box.classes[:1]
        if box.tag not in HEADINGS:
            yield box.tag, outline.leaves[box.start].path, len(box.children) > 1
    rules = [each.tag for each in before if each.tag in ("br", "hr")]
    if not before or before[-1].tag in ("br", "hr"):
        yield "line"
    if not before or rules == ["br", "br"] or before[-1].tag == "hr":
        yield "paragraph"


def _cut(siblings: Sequence[Box], starts: Sequence[int]) -> list[RecordBoxes]:
    """The last run has no next start to end it, so it is no longer than most."""
    runs = [siblings[start:end] for start, end in pairwise(starts)]
    usual = int(median(map(len, runs))) if runs else _LONGEST_RUN
    runs.append(siblings[starts[-1] : starts[-1] + usual])
    return [run[:_LONGEST_RUN] for run in runs]
