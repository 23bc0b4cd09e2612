"""Finds the sets of things that a page repeats, as MDR does (Liu, Grossman and Zhai, KDD 2003).

A record is one element, or a run of siblings that starts where a certain kind of sibling does.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import islice, pairwise
from math import log2
from statistics import median

from desdl_scrapy.page.tree import BLOCKS
from desdl_scrapy.wrapper.suggest.forms import DATE, TextForm, form_of, prices_in
from desdl_scrapy.wrapper.suggest.outline import CELLS, HEADINGS, Box, Outline, Zone

RecordBoxes = Sequence[Box]  # the siblings that make one record

_ALIKE = 0.5  # the least share of their parts that two records have in common
_ALIKE_WHEN_NAMED = 0.25  # the same, for those of one class
_MOST_KINDS = 12  # of elements in one place, or of siblings that may start a record
_LONGEST_RUN = 40
_MENU_FORMS = (TextForm.WORDS, TextForm.MARKS)
_LONGEST_MENU_ITEM = 22  # characters, on average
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


def _parts_of(outline: Outline, record: RecordBoxes) -> dict[Hashable, Box]:
    """The first leaf in each kind of place."""
    leaves = outline.leaves_of(record)
    return {
        (_place_in(record[0], leaf), leaf.parent and leaf.parent.classes[:1]): leaf
        for leaf in reversed(leaves)
    }


def is_menu(outline: Outline, records: Sequence[RecordBoxes]) -> bool:
    """Whether the records are links and nothing else, with no pictures, dates or prices."""
    leaves = [leaf for each in records for leaf in outline.leaves_of(each)]
    shown = [leaf for leaf in leaves if leaf.tag != "a"]
    words = (e for e in shown if e.run and form_of(e.run) in _MENU_FORMS and not DATE.search(e.run))
    return sum(leaf.element.closest("a") is not None for leaf in words) >= 0.9 * len(shown)


def is_index(outline: Outline, records: Sequence[RecordBoxes]) -> bool:
    """Whether the records are short links with at most a count, as in a calendar or an archive."""
    leaves = [leaf for each in records for leaf in outline.leaves_of(each)]
    if sum(leaf.size for leaf in leaves if leaf.run) > _LONGEST_MENU_ITEM * len(records):
        return False
    telling = (e for e in leaves if e.tag == "img" or (e.run and not _may_be_in_index(e)))
    return 2 * sum(1 for _ in telling) < len(records) <= sum(leaf.tag == "a" for leaf in leaves)


def _may_be_in_index(leaf: Box) -> bool:
    if leaf.element.closest("a") is None:
        return len(leaf.run) < 8 and not re.search(r"[^\W\d]", leaf.run) and not prices_in(leaf.run)
    return form_of(leaf.run) not in (TextForm.DATE, TextForm.PRICE)


def _place_in(record: Box, leaf: Box) -> int:
    """Where the cells of a table are themselves the records, their columns mean nothing."""
    return leaf.lineage if record.tag in CELLS else leaf.path


def _promise(outline: Outline, records: Sequence[RecordBoxes]) -> float:
    places: dict[Hashable, list[Box]] = defaultdict(list)
    for record in records:
        for place, leaf in _parts_of(outline, record).items():
            places[place].append(leaf)
    usual = [leaves for leaves in places.values() if 2 * len(leaves) >= len(records)]
    worth = sum(text_worth(leaf.size) if leaf.run else 0.5 for leaves in usual for leaf in leaves)
    return worth * min(len(usual), 4) * prominence(records)


def _alike_elements(outline: Outline) -> Iterator[list[RecordBoxes]]:
    """Elements under the same tags, in parents of one class: a grid has several of those."""
    by_place: dict[Hashable, list[Box]] = defaultdict(list)
    menus = {box for box in outline.boxes if _is_list_of_links(outline, box)}
    for box in outline.boxes:
        if (parent := box.parent) and box.size and not box.run and not _is_table_head(box):
            zone = box.zone & (Zone.RELATED | Zone.FRAME), parent in menus or parent.parent in menus
            by_place[parent.path, parent.classes[:1], box.tag, zone].append(box)
            if parent.parent and parent.classes:  # the columns of a page may each have a name
                by_place[parent.parent, parent.tag, box.tag, box.classes[:1], zone].append(box)
            if headings := table_headings(box):
                by_place[headings, zone].append(box)
    for boxes in dict.fromkeys(map(tuple, by_place.values())):
        if len(boxes) > 1:
            for kind in _kinds(outline, boxes):
                yield [(box,) for box in kind]


def _is_list_of_links(outline: Outline, box: Box) -> bool:
    items = [[each] for each in box.children] if box.tag == "ul" else []
    return len(items) > 2 and is_index(outline, items)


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
    """Where a box has leaves. A table's row is told by its number of cells, give or take one."""
    if box.tag == "tr" and len(box.children) > 2:
        return frozenset({len(box.children), len(box.children) + 1})
    return frozenset(_place_in(box, leaf) for leaf in outline.leaves[box.start : box.end])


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
    if box.size < 40 and (form := form_of(box.text)) not in _MENU_FORMS:
        yield box.tag, form
    if (first := outline.leaves[box.start].run).endswith(":"):
        yield first
    is_first = not before or (before[-1].tag in BLOCKS - {"br"} and box.tag not in BLOCKS)
    if is_first or before[-1].tag in ("br", "hr"):
        yield "line"
    if is_first or [each.tag for each in before] == ["br", "br"] or before[-1].tag == "hr":
        yield "paragraph"


def _cut(siblings: Sequence[Box], starts: Sequence[int]) -> list[RecordBoxes]:
    """The last run has no next start to end it, so it is no longer than most."""
    runs = [siblings[start:end] for start, end in pairwise(starts)]
    usual = int(median(map(len, runs))) if runs else _LONGEST_RUN
    runs.append(siblings[starts[-1] : starts[-1] + usual])
    return [run[:_LONGEST_RUN] for run in runs]
