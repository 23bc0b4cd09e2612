"""Whether the page calls a place what the user calls the column.

A short value such as 20 is on a page many times by chance: as a size, a width, or a day.
"""

import re
from itertools import islice

import regex

from desdl_scrapy.page.tree import Element, ancestors, visible_text
from desdl_scrapy.wrapper import names
from desdl_scrapy.wrapper.labels import Scan
from desdl_scrapy.wrapper.learn.shapes import is_amount
from desdl_scrapy.wrapper.places import Place
from desdl_scrapy.wrapper.struck import names_former_price

_NAMING = re.compile(r"class|id|itemprop|property|name|rel|data-(?:test|qa|cy|field).*")
_DRAWING = re.compile(
    r"(?i)width|height|(?:max|min)(?:length)?|size|tabindex|(?:col|row)span|cols|rows|border"
    r"|cell\w+|viewbox|d|points|[cr]?[xy]\d?|r|transform|stroke.*|opacity|sizes"
)
_MENUS = frozenset({"nav", "navbar", "menu", "dropdown", "footer", "select"})
_CURRENCY = regex.compile(r"\p{Sc}")
_LEVELS = 3  # of the ancestors whose names count


def is_named(place: Place, column: str, scan: Scan) -> bool:
    """Whether the column's name is in the place's markup, its label or its own text."""
    if not place.reading.is_visible:
        return names.resembles(_own_names(place), column)
    labels = (text for text, _, _ in scan.labels(place, "after"))
    around = map(_names_of, islice(ancestors(place.element), _LEVELS))
    return names.resembles(" ".join([_own_names(place), *around, *labels, place.text[:40]]), column)


def has_currency_sign(place: Place) -> bool:
    """Whether it is an amount with a sign, in its own text or in its parent's."""
    texts = (place.text, *map(visible_text, islice(ancestors(place.element), 1)))
    return place.reading.is_visible and any(is_amount(t) and _CURRENCY.search(t) for t in texts)


def is_former_price(place: Place, column: str) -> bool:
    """Whether it is called an old price. That equals the price on every day but a sale's."""
    return names_former_price(_own_names(place)) and not names_former_price(column)


def is_drawing(place: Place) -> bool:
    """Whether it is an attribute that says how to draw its element, as `width` does."""
    return bool(_DRAWING.fullmatch(place.attribute or ""))


def is_in_menu(element: Element) -> bool:
    """Whether it is a menu's item. A menu of all brands has an example's brand by chance."""

    def is_menu(each: Element) -> bool:
        classes, id = (names.words(each.attr(name) or "")[:2] for name in ("class", "id"))
        return not _MENUS.isdisjoint([each.tag, *classes, *id])

    return element.tag in ("a", "li", "option") and any(map(is_menu, islice(ancestors(element), 4)))


def _own_names(place: Place) -> str:
    if place.reading.is_data:
        return " ".join(place.reading.detail.split(".")[-2:])
    return f"{place.attribute or ''} {_names_of(place.element)}"


def _names_of(element: Element) -> str:
    return " ".join(element.attr(name) or "" for name in element.attrs if _NAMING.fullmatch(name))
