"""An element's own classes, id and attributes, as selectors with the cost of relying on each."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from desdl_scrapy.page.tree import Element
from desdl_scrapy.wrapper import names
from desdl_scrapy.wrapper.names import NameKind
from desdl_scrapy.wrapper.weights import WEIGHTS

_NAMING = re.compile(
    r"(?:itemprop|property|name|rel|itemtype|headers|for|data-label)$"
    r"|data-(?:test|qa|cy|field|title|th)"
)
_UNTELLING = frozenset({"class", "id", "href", "src", "srcset", "content", "value", "datetime"})
_LAYOUT = frozenset({"style", "width", "colspan", "rowspan", "bgcolor", "color", "size", "face"})
_OWN_WORDS = re.compile(r"\d|\S \S+ \S")  # a number or a phrase, which the next page will not have
_MODULE_CLASS = re.compile(r"([A-Za-z][\w-]{3,}?(?:__|--|_))[\w-]*\d[\w-]*$")
_HASH_SUFFIX = re.compile(r"([A-Za-z][\w-]{3,}(?:__|-))[A-Za-z\d]{5,8}$")


class Trait(NamedTuple):
    css: str
    cost: float
    kind: NameKind


def traits(element: Element, column: str = "") -> Iterator[Trait]:
    """A trait that resembles the column's name is cheaper, and counts as one kind better."""
    for trait, words in (*_classes(element), *_ids(element), *_attributes(element)):
        if column and trait.kind is not NameKind.STATE and names.resembles(words, column):
            kind = NameKind(trait.kind - 1) if trait.kind in _PROMOTED else trait.kind
            yield Trait(trait.css, trait.cost - WEIGHTS.named_like_column, kind)
        else:
            yield trait


_PROMOTED = (NameKind.PARTIAL, NameKind.CLUE)
_Worded = Iterator[tuple[Trait, str]]


def _name_cost(kind: NameKind) -> float:
    return {
        NameKind.MEANINGFUL: WEIGHTS.meaningful_class,
        NameKind.STYLING: WEIGHTS.styling_class,
        NameKind.GENERATED: WEIGHTS.generated_class,
        NameKind.STATE: WEIGHTS.state_class,
    }[kind]


def _classes(element: Element) -> _Worded:
    for name in names.classes(element)[:12]:
        kind = names.kind_of(name)
        yield Trait(names.class_css(name), _name_cost(kind), kind), name
        is_hashed = kind is NameKind.GENERATED and not name.startswith(("emotion-", "svelte-"))
        if module := (is_hashed and _HASH_SUFFIX.match(name)) or _MODULE_CLASS.match(name):
            css = names.attribute_css("class", module[1], "*")
            yield Trait(css, WEIGHTS.class_prefix, NameKind.PARTIAL), module[1]


def _ids(element: Element) -> _Worded:
    if not (name := element.attr("id")):
        return
    if names.kind_of(name) is NameKind.MEANINGFUL:
        yield Trait(names.id_css(name), WEIGHTS.meaningful_id, NameKind.MEANINGFUL), name
    else:
        kind = NameKind.GENERATED if re.search(r"\d", name) else NameKind.STYLING
        yield Trait(names.id_css(name), WEIGHTS.other_id, kind), name
    if (head := re.match(r"\D{3,}(?=\d)", name)) and not head[0].startswith("ctl"):
        css = names.attribute_css("id", head[0], "^")
        yield Trait(css, WEIGHTS.id_prefix, NameKind.PARTIAL), head[0]
    if tail := re.search(r"(?<=\d)\D{5,}$", name):
        css = names.attribute_css("id", tail[0], "$")
        yield Trait(css, WEIGHTS.id_suffix, NameKind.MEANINGFUL), tail[0]


def _attributes(element: Element) -> _Worded:
    for name in islice(element.attrs, 16):
        value = element.attr(name) or ""
        if name in ("href", "src"):
            yield from ((each, each.css[6:]) for each in _link_traits(name, value))
        elif name not in _UNTELLING and not name.startswith("on"):
            if value and len(value) <= 60:
                css = names.attribute_css(name, value)
                if _NAMING.match(name) and not re.search(r"\d\d", value):
                    yield Trait(css, WEIGHTS.naming_attribute, NameKind.MEANINGFUL), value
                elif name in _LAYOUT or not _OWN_WORDS.search(value):
                    yield Trait(css, WEIGHTS.other_attribute, NameKind.STYLING), value
            css = f"[{names.escape(name)}]"
            if name.startswith("data-") or name == "colspan":
                yield Trait(css, WEIGHTS.has_data_attribute, NameKind.CLUE), name
            else:
                yield Trait(css, WEIGHTS.has_attribute, NameKind.STYLING), name


def _link_traits(name: str, link: str) -> Iterator[Trait]:
    """The words of an address, each with the marks that set it off: `/tag/`, `user?`, `.pdf`."""
    host = re.match(r"(?:\w+:)?//[^/]*", link)
    path = link[host.end() :] if host else link
    for word in islice(re.finditer(r"[^\W\d_]{2,}", path), 10):
        piece = path[max(word.start() - 1, 0) : word.end() + 1].rstrip("0123456789")
        css = names.attribute_css(name, piece, "*")
        if piece[-1] in "/?=:." or word.end() == len(path):
            yield Trait(css, WEIGHTS.link_segment, NameKind.CLUE)
        else:
            yield Trait(css, WEIGHTS.link_word, NameKind.STYLING)
    if host:
        yield Trait(names.attribute_css(name, "http", "^"), WEIGHTS.has_attribute, NameKind.STYLING)
    yield Trait(f"[{name}]", WEIGHTS.has_link, NameKind.STYLING)
