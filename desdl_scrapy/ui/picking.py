"""What a click or a selection on a page may mean, read as the learner reads it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from desdl_scrapy.page.tree import Element, Text, ancestors, visible_text
from desdl_scrapy.page.values.prices import read_price
from desdl_scrapy.ui.sources import Source
from desdl_scrapy.wrapper import names
from desdl_scrapy.wrapper.places import OWN_TEXT, ReadMode

_SEPARATORS = " ~|•·-–—:;,/"
_BRACKETED = re.compile(r"\(([^()]+)\)|\[([^\[\]]+)\]|“([^“”]+)”")
_LABEL = re.compile(r"([^\W\d_][\w .()-]{0,29}?)\s*[:：]")
_NUMBER = re.compile(r"\d(?:[\d.,]*\d)?")
_LONGEST_WIDER_TEXT = 400
_ADDRESSES = {"href": "Link address", "data-src": "Image address", "src": "Image address"}
_ATTRIBUTES = {"alt": "Alt text", "title": "Tooltip", "datetime": "Date", "content": "Content"}


@dataclass(frozen=True)
class Choice:
    kind: str
    text: str
    node: int
    attribute: str | None = None


def choices(
    source: Source, element: Element, piece: str, *, is_selection: bool = False
) -> list[Choice]:
    """The likeliest first. `piece` is the selected text, or the text node under the pointer."""
    found = [*_texts(source, element, piece, is_selection), *_attributes(source, element)]
    whole = visible_text(element)
    for outer in ancestors(element):
        if (text := visible_text(outer)) != whole:
            if len(text) <= _LONGEST_WIDER_TEXT:
                found.append(Choice("Text around it", text, source.numbers[outer]))
            break
    distinct: dict[str, Choice] = {}
    for choice in found:
        distinct.setdefault(choice.text, choice)
    return [choice for choice in distinct.values() if choice.text]


def column_name(element: Element) -> str:
    """What the page itself calls the element, if anything."""
    if label := _label_of(element):
        return label
    text = visible_text(element)
    if len(text.split()) <= 2 and (price := read_price(text)) and price.currency:
        return "Price"
    for each in (element, *list(ancestors(element))[:1]):
        own = [
            name for name in names.classes(each) if names.kind_of(name) == names.NameKind.MEANINGFUL
        ]
        if words := names.words(each.attr("itemprop") or next(iter(own), "")):
            return words[-1].capitalize()
        if each.tag in ("h1", "h2", "h3", "h4", "img"):
            return "Image" if each.tag == "img" else "Title"
    return ""


def _label_of(element: Element) -> str:
    """The words before a value: "ISBN:", a row's heading, or a term of a definition list."""
    if own := _LABEL.match(visible_text(element)):
        return own[1] if _has_parts(element) else ""
    for each in (element, *list(ancestors(element))[:1]):
        siblings = list(each.parent.children) if each.parent else [each]
        for before in reversed(siblings[: siblings.index(each)]):
            is_heading = isinstance(before, Element) and before.tag in ("th", "dt")
            text = visible_text(before) if isinstance(before, Element) else ""
            if text := (before.data.strip() if isinstance(before, Text) else text):
                found = _LABEL.fullmatch(text.rstrip(":") + ":" if is_heading else text)
                return found[1] if found else ""
    return ""


def _texts(source: Source, element: Element, piece: str, is_selection: bool) -> Iterator[Choice]:
    node, whole = source.numbers[element], visible_text(element)
    text = whole
    if is_selection:
        text = _as_spaced_in(whole, piece)
        yield Choice("Selection", text, node)
    elif (pointed := _as_spaced_in(whole, piece)) not in ("", whole) and _has_parts(element):
        runs = (place.text for place in OWN_TEXT.places(element, source.page))
        text = next((run for run in runs if pointed in run), whole).strip(_SEPARATORS)
        yield Choice("This part", text, node)
    yield Choice("Text", whole, node)
    if bracketed := _BRACKETED.fullmatch(text):
        yield Choice("Without brackets", bracketed[bracketed.lastindex or 0].strip(), node)
    if len(numbers := _NUMBER.findall(text)) == 1 and len(text.split()) <= 4:
        yield Choice("Number", numbers[0], node)


def _has_parts(element: Element) -> bool:
    """Emphasis inside a sentence does not divide it, but a link or a line break does."""
    return any(
        isinstance(child, Element) and child.tag not in ("em", "mark", "sub", "sup", "wbr")
        for child in element.children
    )


def _as_spaced_in(whole: str, piece: str) -> str:
    """A browser's selection has no space where a block ends, and keeps the source's line breaks."""
    places = [index for index, character in enumerate(whole) if character != " "]
    wanted = "".join(piece.split())
    start = whole.replace(" ", "").find(wanted)
    return (
        whole[places[start] : places[start + len(wanted) - 1] + 1] if wanted and start >= 0 else ""
    )


def _attributes(source: Source, element: Element) -> Iterator[Choice]:
    image = element if element.tag == "img" else element.select_one("img")
    link = element.closest("a[href]") or element.select_one("a[href]")
    for holder in filter(None, dict.fromkeys((element, link, image))):
        for name, kind in (_ADDRESSES | _ATTRIBUTES).items():
            # A file does not say where it came from, so its addresses stay as they are written.
            reading = ReadMode(
                "link" if name in _ADDRESSES and source.is_on_web else "attribute", name
            )
            for place in reading.places(holder, source.page):
                if not place.text.startswith(("data:", "javascript:")):
                    yield Choice(kind, place.text, source.numbers[holder], name)
