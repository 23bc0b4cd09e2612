"""Prices that a page has crossed out, which are no longer what one would pay."""

import re
from functools import lru_cache
from itertools import islice

from desdl_scrapy.page.tree import Element, ancestors, collapse, visible_text
from desdl_scrapy.wrapper.names import words

_TAGS = ("del", "s", "strike")
_NAMES = frozenset({"old", "was", "struck", "strike", "striked", "strikethrough", "crossed", "rrp"})
_NAMES_OF_HOLDERS = frozenset({"has", "with", "no", "not"})  # as in "has-old-price"
_LINE = re.compile(r"(?i)line-through|compare-?_?at")
_FORMER = re.compile(
    r"\b(?:old|was|list|regular|rrp|msrp|before)(?:price)?\b|\b(?:orig|prev|compare|strike)"
)
_FOR_SCREEN_READERS = ".screen-reader-text, .sr-only, .visually-hidden"
_AMOUNT = re.compile(r"\d[\d.,' ]*")
_LONGEST_OFFER = 200  # characters; a longer text is not searched for struck parts


def names_former_price(name: str) -> bool:
    """Whether a name, of a column or in markup, is like "old price" or "RRP"."""
    return _FORMER.search(" ".join(words(name))) is not None


def is_struck(element: Element) -> bool:
    """Whether the element, or one close around it, is crossed out."""
    return any(map(is_crossed_out, (element, *islice(ancestors(element), 3))))


def without_struck(text: str, element: Element) -> str:
    """A text of the element, less the parts of it that are crossed out."""
    if is_struck(element):
        return ""
    if len(text) > _LONGEST_OFFER:
        return text
    struck = [each for each in element.select("*") if is_crossed_out(each)]
    # What a screen reader is told of a sale repeats both prices.
    for part in struck and [*element.select(_FOR_SCREEN_READERS), *struck]:
        if part.parent == element or not (
            isinstance(part.parent, Element) and is_struck(part.parent)
        ):
            text = text.replace(visible_text(part), " ", 1) if visible_text(part) else text
    return collapse(text)


def is_crossed_out(element: Element) -> bool:
    if element.tag in _TAGS or "line-through" in (element.attr("style") or ""):
        return True
    if not _says_struck(element.attr("class") or ""):
        return False
    # A class may also be on what holds both prices.
    return len(_AMOUNT.findall(visible_text(element)[:_LONGEST_OFFER])) == 1


@lru_cache(maxsize=10_000)
def _says_struck(classes: str) -> bool:
    return any(
        (_NAMES.intersection(words(name)) or _LINE.search(name))
        and _NAMES_OF_HOLDERS.isdisjoint(words(name))
        for name in classes.split()
    )
