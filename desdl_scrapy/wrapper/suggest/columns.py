"""Reads columns from aligned records: their texts, links and images, and the headings over them."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from desdl_scrapy.page.tree import BLOCKS, collapse
from desdl_scrapy.wrapper import names
from desdl_scrapy.wrapper.labels import EMPHASES, LONGEST_LABEL
from desdl_scrapy.wrapper.suggest.alignment import Part
from desdl_scrapy.wrapper.suggest.forms import (
    DATE,
    TextForm,
    form_of,
    is_lone_price,
    prices_in,
    usual_form,
)
from desdl_scrapy.wrapper.suggest.outline import CELLS, HEADINGS, TEXT_TAG, Box, Outline, Zone
from desdl_scrapy.wrapper.suggest.records import RecordBoxes
from desdl_scrapy.wrapper.suggest.values import SuggestedColumn, SuggestedValue

_SHARING = re.compile(r"(?i)^mailto:\?|[?&](?:u|url|text)=https?(?::|%3A)")
_USUAL = 0.6  # the share of rows that have a part, for it to be a field and not an emphasis
_JOINING_REACH = 10  # columns
_HEADING_REACH, _CAPTION_REACH = 80, 14  # leaves before a record, of a heading and of other text
# Words of class names that say how a thing is built, and not what it is.
_EMPTY_WORDS = frozenset(
    """box card cell col column container content detail details element entry field for formatter
    grid holder info inner item items js label link list listing main meta outer product result
    results row section string text tile value view views wrap wrapper""".split()  # noqa: SIM905
)


def read_columns(parts: Sequence[Part], headings: Sequence[str]) -> list[SuggestedColumn]:
    """`headings` are those of the table that the records are rows of."""
    if len(parts) == 1 and len(parts[0].children) == len(headings):
        cells = zip(parts[0].children, headings, strict=True)
        return [column for cell, name in cells for column in _joined(_read(cell, name, ""))]
    return _joined(_read_all(parts, "", ""))


def _joined(columns: Iterable[SuggestedColumn]) -> list[SuggestedColumn]:
    """Makes one column of neighbours that no row has both of, as when markup is edited by hand."""
    joined: list[SuggestedColumn] = []
    for column in filter(lambda each: each.cells, columns):
        near = [each for each in joined[-_JOINING_REACH:] if _is_like(each, column)][-2:]
        if other := next(
            (each for each in near if each.cells.keys().isdisjoint(column.cells)), None
        ):
            other.cells = dict(sorted((other.cells | column.cells).items()))
        else:
            joined.append(column)
    return joined


def _is_like(one: SuggestedColumn, other: SuggestedColumn) -> bool:
    traits = [(each.name, each.type, each.is_list, each.is_spare) for each in (one, other)]
    if traits[0] != traits[1]:
        return False
    cells = (each.firsts[0][1].element.closest("td") for each in (one, other))
    places = {len(list(cell.previous_siblings)) if cell is not None else 0 for cell in cells}
    forms = {usual_form(each.texts[:20])[0] for each in (one, other)}
    return len(places) == 1 and (len(forms) == 1 or one.type == "url")


def _read_all(parts: Sequence[Part], label: str, hint: str) -> Iterator[SuggestedColumn]:
    own_label = ""
    for number, part in enumerate(parts):
        if number + 1 < len(parts) and _is_label(part, number, len(parts)):
            own_label = part.first.text
            yield from _links_in(part)
        else:
            yield from _read(part, own_label or label, hint)
            own_label = ""


def _read(part: Part, label: str, hint: str) -> Iterator[SuggestedColumn]:
    """`label` is what the page calls the part, and `hint` is what the markup around it does."""
    hint = _markup_name(part) or hint
    if part.is_list:
        yield from _lists(part, label or hint)
        return
    boxes = [(row, boxes[0]) for row, boxes in part.boxes.items()]
    whole = SuggestedColumn.of(label or hint, ((row, box.value) for row, box in boxes))
    is_wide = sum(bool(child.first.size) for child in part.children) > 2
    inner = list(_read_all(part.children, label, "" if is_wide else hint))
    texts = [column for column in inner if column.type != "url"]
    if whole.cells and _is_one_text(part, whole):
        for column in texts:
            column.is_spare = True
        inner.insert(0, whole)
    elif whole.cells and _is_phrase(part):
        whole.is_spare = True
        inner.append(whole)
    if part.first.tag == "button" and len(set(whole.texts)) == 1:
        return
    if part.first.tag in ("a", "img"):
        inner = _with_attributes(boxes, inner, label)
    yield from inner


def _is_one_text(part: Part, whole: SuggestedColumn) -> bool:
    """Whether the markup inside only decorates the text, and does not part it into fields."""
    shown = [child for child in part.children if any(b[0].size for b in child.boxes.values())]
    if not shown or (len(part.children) == 1 and shown[0].first.run):
        return True
    if len(shown) > 1 and all(map(is_lone_price, whole.texts)):
        return True
    if any(child.is_list for child in shown):
        return all(child.first.tag in ("p", TEXT_TAG) for child in shown)
    is_title = part.first.tag == "a" and part.first.element.closest("h1, h2, h3, h4") is not None
    if is_title and all(e.first.tag not in BLOCKS and not prices_in(e.first.text) for e in shown):
        return True
    usual = [child for child in shown if len(child.boxes) >= _USUAL * len(whole.cells)]
    is_running = all(child.first.tag not in BLOCKS - {"p"} for child in shown)
    has_own_text = part.first.tag in CELLS or any(child.first.run for child in shown)
    return is_running and has_own_text and len(usual) <= 1 and len(shown) > 1


def _is_phrase(part: Part) -> bool:
    """Whether a person may want the text whole, though it has fields."""
    is_line = all(child.first.tag not in BLOCKS for child in part.children)
    return part.first.tag in CELLS or (is_line and len(part.children) > 1)


def _is_label(part: Part, number: int, among: int) -> bool:
    texts = {boxes[0].text for boxes in part.boxes.values()}
    text, box = part.first.text, part.first
    if len(texts) > 1 or len(text) > LONGEST_LABEL or form_of(text) is not TextForm.WORDS:
        return False
    if text.endswith((":", "：")):
        return True
    if len(part.boxes) < 2 or box.tag == "a" or (box.tag == "td" and among > 2):
        return False
    is_set_apart = box.tag in (*EMPHASES, "dt", "th", TEXT_TAG) or "label" in box.words
    return is_set_apart or (number == 0 and among == 2)


def _links_in(part: Part) -> Iterator[SuggestedColumn]:
    return (column for column in _read(part, "", "") if column.type == "url")


def _with_attributes(
    boxes: Sequence[tuple[int, Box]], inner: list[SuggestedColumn], label: str
) -> list[SuggestedColumn]:
    """Adds the address of a link or image, and its title, which may be whole where text is cut."""
    is_link = boxes[0][1].tag == "a"
    attribute = "title" if is_link else "alt"
    values = (
        (row, SuggestedValue(collapse(box.element.attr(attribute) or ""), box.element, attribute))
        for row, box in boxes
    )
    titles = SuggestedColumn.of(label or attribute, values)
    titles.is_spare = True
    shown = next((column for column in inner if column.type != "url"), None)
    if shown and len(titles.cells) == len(boxes) and _is_cut_short(shown.texts, titles.texts):
        titles.name, titles.is_spare, shown.is_spare = shown.name, False, True
    if shown and len(set(shown.texts)) == 1 and len(boxes) > 2:
        shown.is_spare = True  # such as "Read more"
    addresses = ((row, box.address) for row, box in boxes if box.address)
    column = SuggestedColumn.of("url" if is_link else "image", addresses, "url")
    is_repeated = len(column.cells) > 2 and 3 * len(set(column.texts)) <= len(column.cells)
    column.is_spare = is_repeated or (is_link and all(map(_SHARING.search, column.texts)))
    return [*inner, titles, column]


def _is_cut_short(texts: Sequence[str], titles: Sequence[str]) -> bool:
    pairs = zip(texts, titles, strict=False)
    starts = all(title.startswith(text.rstrip(".… ")) for text, title in pairs)
    return starts and any(text.endswith(("...", "…")) for text in texts)


def _lists(part: Part, name: str) -> Iterator[SuggestedColumn]:
    texts = {row: [box.value for box in boxes if box.text] for row, boxes in part.boxes.items()}
    links = {
        row: [address for box in boxes if (address := _first_address(box))]
        for row, boxes in part.boxes.items()
    }
    texts, links = ({row: cell for row, cell in each.items() if cell} for each in (texts, links))
    yield SuggestedColumn(name, texts, is_list=True)
    yield SuggestedColumn(f"{name} urls", links, "url", is_list=True, is_spare=bool(texts))
    for cells, type in ((links, "url"), (texts, "text")):
        firsts = {row: cell[:1] for row, cell in cells.items()}
        yield SuggestedColumn(f"first {name or type}", firsts, type, is_spare=True)


def _first_address(box: Box) -> SuggestedValue | None:
    while not box.address and box.children:
        box = box.children[0]
    return box.address


def _markup_name(part: Part) -> str:
    """A class names a part if all its boxes have it, and their neighbours do not."""
    box = part.first
    if box.run:
        return ""
    if name := box.element.attr("itemprop"):
        return " ".join(names.words(name))
    own_boxes = [each for boxes in part.boxes.values() for each in boxes]
    beside = [] if part.is_list or not box.parent else box.parent.children
    others = {name for each in beside if each is not box for name in each.classes}
    for name in reversed(box.classes):
        is_own = name not in others and all(name in each.classes for each in own_boxes)
        if is_own and names.kind_of(name) is names.NameKind.MEANINGFUL:
            own = names.words(name.rpartition("__")[2].partition("--")[0])
            if words := [word for word in own if word not in _EMPTY_WORDS and len(word) > 1]:
                return " ".join(words[-2:])
    return "title" if box.tag in HEADINGS else ""


def heading_columns(outline: Outline, records: Sequence[RecordBoxes]) -> Iterator[SuggestedColumn]:
    """What stands over groups of records, such as their day, and belongs to each of them."""
    between: dict[tuple[int, int], list[Box]] = defaultdict(list)
    end = 0
    for record in records:
        seen: Counter[int] = Counter()
        start = record[0].start
        for leaf in reversed(outline.leaves[max(end, start - _HEADING_REACH) : start]):
            is_near = start - leaf.start <= _CAPTION_REACH or leaf.element.closest("h1, h2, h3, h4")
            if is_near and 0 < len(leaf.run) < 120 and not leaf.zone & Zone.FRAME:
                between[leaf.lineage, seen[leaf.lineage]].append(leaf)
                seen[leaf.lineage] += 1
        end = record[-1].end
    for leaves in between.values():
        texts = [leaf.run for leaf in leaves]
        is_date = all(map(DATE.search, texts))
        if leaves[0].start < records[0][0].start and (is_date or len(set(texts)) > 1):
            starts = [leaf.start for leaf in leaves]
            over = (leaves[bisect_right(starts, record[0].start) - 1] for record in records)
            column = SuggestedColumn.of("group", enumerate(leaf.value for leaf in over))
            column.is_spare = len(leaves) == 1
            yield column


def distinct(columns: Sequence[SuggestedColumn]) -> list[SuggestedColumn]:
    """Leaves out a column that says nothing that a fuller or an earlier one does not."""
    kept: dict[SuggestedColumn, set[object]] = {}
    for column in sorted(columns, key=lambda each: (each.is_spare, -len(each.cells))):
        said: set[object] = {(row, *(v.text for v in cell)) for row, cell in column.cells.items()}
        if said and not any(said <= others for others in kept.values()):
            kept[column] = said
    return [column for column in columns if column in kept]
