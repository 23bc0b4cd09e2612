"""Lines up the parts of records, level by level, as DEPTA does (Zhai and Liu, WWW 2005)."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from desdl_scrapy.wrapper.labels import LONGEST_LABEL
from desdl_scrapy.wrapper.suggest.forms import TextForm, form_of
from desdl_scrapy.wrapper.suggest.outline import CELLS, HEADINGS, TEXT_TAG, Box, Outline
from desdl_scrapy.wrapper.suggest.records import RecordBoxes

_DEEPEST = 30
_MOST_PARTS = 60  # of one element; one with more is read whole


class _Signature(NamedTuple):
    """What is compared of two boxes. `opening` and `label` are fixed words in it and before it."""

    tag: str
    classes: tuple[str, ...]
    opening: str
    label: str
    form: TextForm | None
    first_path: int
    is_list: bool


@dataclass(eq=False)
class Part:
    """The boxes that play one part in their records, by row. Only a list has several in a row."""

    boxes: dict[int, list[Box]] = field(default_factory=dict)
    is_list: bool = False
    children: list["Part"] = field(default_factory=list)

    @property
    def first(self) -> Box:
        return next(iter(self.boxes.values()))[0]


class Aligner:
    def __init__(self, outline: Outline, records: Sequence[RecordBoxes]) -> None:
        self._outline = outline
        self._records = records
        rows_with = Counter(
            text for record in records for text in {leaf.run for leaf in outline.leaves_of(record)}
        )
        self._fixed = {
            text
            for text, rows in rows_with.items()
            if 0 < len(text) <= LONGEST_LABEL
            and form_of(text) is TextForm.WORDS
            and (text.endswith((":", "：")) or rows >= max(len(records) / 2, 2))
        }

    def parts(self) -> list[Part]:
        if all(len(record) == 1 for record in self._records):
            whole = Part({row: list(record) for row, record in enumerate(self._records)})
            whole.children = self._aligned(_children_of(whole), 1)
            return [whole]
        return self._aligned(dict(enumerate(self._records)), 0)

    def _aligned(self, rows: dict[int, RecordBoxes], depth: int) -> list[Part]:
        lists = self._list_kinds(list(rows.values()))
        signed = {row: self._signed(boxes, lists) for row, boxes in rows.items()}
        sequences = {row: tuple(each for each, _ in pairs) for row, pairs in signed.items()}
        template: list[tuple[Part, set[_Signature]]] = []
        places = {}
        for sequence, _ in Counter(sequences.values()).most_common():
            if len(sequence) <= _MOST_PARTS and len(template) <= 2 * _MOST_PARTS:
                places[sequence] = _merge(template, sequence)
        for row, pairs in signed.items():
            for part, (_, boxes) in zip(places.get(sequences[row], ()), pairs, strict=False):
                part.boxes[row] = boxes
        for part, _ in template:
            if depth < _DEEPEST and not part.is_list and (children := _children_of(part)):
                part.children = self._aligned(children, depth + 1)
        return [part for part, _ in template]

    def _signed(
        self, boxes: RecordBoxes, lists: set[tuple[str, ...]]
    ) -> list[tuple[_Signature, list[Box]]]:
        """Each box with its signature. The items of a list, and their commas, count as one."""
        signed: list[tuple[_Signature, list[Box]]] = []
        items: dict[tuple[str, ...], list[Box]] = {}
        label = ""
        for number, box in enumerate(boxes):
            if box.tag in CELLS:
                signed.append((_Signature("td", (str(number),), "", "", None, 0, False), [box]))
                continue
            if box.end == box.start or (box.run and form_of(box.run) is TextForm.MARKS):
                continue
            opening = self._opening(box)
            is_item = _kind(box) in lists and not opening
            if is_item and _kind(box) in items:
                items[_kind(box)].append(box)
                continue
            tag = "h" if box.tag in HEADINGS else box.tag
            path = self._outline.leaves[box.start].path
            signature = _Signature(tag, box.classes, opening, label, _form(box), path, is_item)
            signed.append((signature, [box]))
            if is_item:
                items[_kind(box)] = signed[-1][1]
            label = opening if len(opening) == box.size else ""
        return signed

    def _opening(self, box: Box) -> str:
        leaves = self._outline.leaves[box.start : min(box.end, box.start + 3)]
        text = next((leaf.run for leaf in leaves if leaf.run), "")
        if text in self._fixed:
            return text
        words, colon, _ = text[:30].partition(": ")
        return words + ":" if colon and box.run and words.count(" ") < 2 else ""

    def _list_kinds(self, rows: Sequence[RecordBoxes]) -> set[tuple[str, ...]]:
        """The kinds of sibling that are items of a list, and not fields in the same markup."""
        runs: dict[tuple[str, ...], list[list[Box]]] = defaultdict(list)
        for boxes in rows:
            by_kind = defaultdict(list)
            for box in boxes:
                if box.tag not in (*CELLS, TEXT_TAG) and box.end > box.start:
                    by_kind[_kind(box)].append(box)
            for kind, alike in by_kind.items():
                runs[kind].append([box for box in alike if not self._opening(box)])
        return {kind for kind, each in runs.items() if self._is_list(each)}

    def _is_list(self, runs: Sequence[Sequence[Box]]) -> bool:
        pairs = [pair for run in runs for pair in pairwise(run)]
        if not pairs:
            return False
        looks = [[self._look(box) for box in pair] for pair in pairs]
        if sum(one == other for one, other in looks) < 0.7 * len(pairs):
            return False
        lengths = Counter(map(len, runs))
        is_steady = lengths.most_common(1)[0][1] >= 0.8 * len(runs)
        is_rich = all(box.end - box.start > 2 for box, _ in pairs)
        return is_rich or pairs[0][0].tag == "li" or (not is_steady and max(lengths) > 2)

    def _look(self, box: Box) -> tuple[object, ...]:
        leaves = self._outline.leaves[box.start : box.end]
        return leaves[0].path, _form(box) if len(leaves) <= 2 else None


def _kind(box: Box) -> tuple[str, ...]:
    return box.tag, *box.classes[:2]


def _form(box: Box) -> TextForm | None:
    if not box.size:
        return None
    return form_of(box.text) if box.size < 80 else TextForm.WORDS


def _children_of(part: Part) -> dict[int, RecordBoxes]:
    return {row: boxes[0].children for row, boxes in part.boxes.items() if boxes[0].children}


def _likeness(one: _Signature, other: _Signature) -> float:
    """0 for boxes that cannot play the same part."""
    if one.tag != other.tag or one.is_list != other.is_list:
        return 0
    if one.tag == "td":
        return float(one.classes == other.classes)
    for own, others in ((one.opening, other.opening), (one.label, other.label)):
        if own != others and own.endswith(":") and others.endswith(":"):
            return 0
    shared = len(set(one.classes) & set(other.classes))
    named = max(len(one.classes), len(other.classes))
    if one.classes and other.classes and not shared and one.first_path != other.first_path:
        return 0
    return (
        0.2
        + 2 * (shared / named if named else 0.5)
        + (one.opening == other.opening) * (2 if one.opening else 1)
        + (one.label == other.label) * (2 if one.label else 0.5)
        + (one.form == other.form)
        + (one.first_path == other.first_path) / 2
    )


def _merge(template: list[tuple[Part, set[_Signature]]], new: Sequence[_Signature]) -> list[Part]:
    """The part of each new box, by the best alignment. A box with no match adds a part."""
    likeness = [
        [max(_likeness(each, one) for each in known) for one in new] for _, known in template
    ]
    best = [[0.0] * (len(new) + 1) for _ in range(len(template) + 1)]
    for i in reversed(range(len(template))):
        for j in reversed(range(len(new))):
            best[i][j] = max(best[i + 1][j], best[i][j + 1], best[i + 1][j + 1] + likeness[i][j])
    merged, parts = [], []
    i = 0
    for j, signature in enumerate(new):
        while i < len(template) and best[i][j] > best[i][j + 1] - 1e-9:
            if likeness[i][j] and best[i][j] == best[i + 1][j + 1] + likeness[i][j]:
                break
            if best[i][j] != best[i + 1][j]:
                break
            merged.append(template[i])
            i += 1
        if (
            i < len(template)
            and likeness[i][j]
            and best[i][j] == best[i + 1][j + 1] + likeness[i][j]
        ):
            merged.append(template[i])
            i += 1
        else:
            merged.append((Part(is_list=signature.is_list), set()))
        if len(merged[-1][1]) < 6:
            merged[-1][1].add(signature)
        parts.append(merged[-1][0])
    template[:] = merged + template[i:]
    return parts
