"""What the markup around a number says about it: raised cents, and numbers meant for machines."""

import re
from enum import Enum, auto
from itertools import takewhile
from typing import Self

from desdl_scrapy.page.page import Page
from desdl_scrapy.page.tree import Element, Node, Text, ancestors, collapse, text_nodes
from desdl_scrapy.page.values.locales import decimal_mark
from desdl_scrapy.page.values.prices import currency_of, join_raised_cents

# Private characters, which go into an element's text until the value has been cut out of it.
_RAISED, _PARTED = "\ue000", "\ue001"
_MARKS = str.maketrans({_RAISED: "^", _PARTED: "|"})

_LEADING_DIGITS = re.compile(r"\s*(?P<digits>\d+)(?![.,]\d)\s*(?P<rest>.*)", re.DOTALL)
_ENDS_IN_AMOUNT = re.compile(r"\d(?P<sign> ?[^\s\d.,]{1,3})?\s*$")
_CENTS_CLASS = re.compile(r"(?i)cent(?:s|avos|imes)?(?![a-z])|decimal|fraction|penn|minor|super")
_MACHINE_NUMBER = re.compile(r"-?[0-9]{1,15}\.[0-9]{1,15}")
NUMERIC_TYPES = ("integer", "number", "price")


class Notation(Enum):
    """Whom a text was written for."""

    PEOPLE = auto()
    PROGRAMS = auto()  # any JSON or data- attribute, which may yet be a copy of what is shown
    STANDARD = auto()  # schema.org, HTML and XPath all prescribe a decimal point


class Sourced(str):
    """A text that knows where on its page it was read."""

    notation: Notation
    element: Element | None

    def __new__(
        cls, text: str, notation: Notation = Notation.PEOPLE, element: Element | None = None
    ) -> Self:
        sourced = super().__new__(cls, text)
        sourced.notation, sourced.element = notation, element
        return sourced

    def cut(self, part: str) -> "Sourced":
        """A part of the text. A number inside a sentence is for people, wherever that is kept."""
        is_own_value = self.notation is Notation.PEOPLE or (
            _MACHINE_NUMBER.fullmatch(self)
            or part == self
            or re.search(rf"""(?:["']\s*:|=|\w:(?! ))\s*["']?{re.escape(part)}""", self)
        )
        return Sourced(part, self.notation, self.element) if is_own_value else Sourced(part)

    def as_meant(self, type: str, page: Page | None) -> str | float:
        """A number, if the notation leaves no doubt. Else the text, with ^ before raised digits."""
        text = str(self)
        if type not in NUMERIC_TYPES:
            return text
        if self.notation is Notation.PEOPLE:
            return _with_marks(text, self.element, type == "price") if self.element else text
        if not _MACHINE_NUMBER.fullmatch(text) or (type == "integer" and float(text) % 1):
            return text
        if self.notation is Notation.PROGRAMS and (
            type == "integer" or decimal_mark(page.language if page else "") == ","
        ):
            return text
        return float(text)


def notation_of(element: Element | None, attribute: str | None = None) -> Notation:
    """The notation of an element's text, or of one of its attributes."""
    if element is None:
        return Notation.PEOPLE
    kind = (element.attr("type") or "").lower() if element.tag in ("script", "input") else ""
    if attribute is None:
        if element.tag != "script":
            return Notation.PEOPLE
        return Notation.STANDARD if "ld+json" in kind else Notation.PROGRAMS
    if attribute == "content" or (
        attribute in ("value", "min", "max")
        and (element.tag in ("data", "meter", "progress") or kind in ("number", "range"))
    ):
        return Notation.STANDARD
    return (
        Notation.PROGRAMS if attribute.startswith("data-") or kind == "hidden" else Notation.PEOPLE
    )


def text_with_cents(element: Element, mark: str) -> str:
    """The element's text, with `mark` before cents that only the markup sets apart."""
    marked = _marked_text(element, is_price=True).replace(_PARTED, "").translate(_MARKS)
    return re.sub(r"\^(?=\d)", "", join_raised_cents(marked, mark))


def _with_marks(text: str, element: Element, is_price: bool) -> str:
    """`text` is the element's, or a part that a regular expression has cut from it."""
    if len(element) < 2 and not element.select_one("*"):
        return text
    marked = _marked_text(element, is_price)
    if _RAISED not in marked and _PARTED not in marked:
        return text
    if marked.replace(_RAISED, "").replace(_PARTED, "") == text:
        return marked.translate(_MARKS)
    part = f"[{_RAISED}{_PARTED}]?".join(map(re.escape, text))
    found = re.search(rf"(?<!\d){part}(?!\d)", marked)
    return found[0].translate(_MARKS) if found else text


def _marked_text(element: Element, is_price: bool) -> str:
    runs = text_nodes(element)
    pieces = [" " if run is None else run.data for run in runs]
    previous: Text | None = None
    before = ""
    for index, run in enumerate(runs):
        piece = pieces[index]
        if run is not None and piece.strip():
            after = "".join(pieces[index + 1 : index + 3])
            if previous is not None and (mark := _mark(previous, before, run, after, is_price)):
                pieces[index] = piece.replace(piece.lstrip(), mark + piece.lstrip(), 1)
            previous = run
        before = re.sub(r"\s+", " ", before + piece)[-8:]
    return collapse("".join(pieces))


def _mark(previous: Text, before: str, run: Text, after: str, is_price: bool) -> str:
    """What goes before the digits that `run` starts with. `before` and `after` are its context."""
    if not run.data.lstrip()[0].isdecimal() or run.parent == previous.parent:
        return ""
    own, other = _around_only(run, previous), _around_only(previous, run)
    touches = before[-1].isdecimal() and run.data[0].isdecimal()
    if touches and any(each.tag in ("s", "del", "strike") for each in own + other):
        return _PARTED
    if not (found := _LEADING_DIGITS.match(run.data)):
        return ""
    amount, rest = _ENDS_IN_AMOUNT.search(before), found["rest"].strip(" \n\t\xa0.*")
    is_raised = any(each.tag == "sup" for each in own)
    if len(found["digits"]) == 1:
        return (
            _RAISED
            if is_raised and (touches or before[-1].isalpha() or (amount and not amount["sign"]))
            else ""
        )
    if (
        len(found["digits"]) > 2
        or not amount
        or (rest or after.lstrip())[:1] in ("%", *"0123456789")
    ):
        return ""
    if amount["sign"] and not currency_of(amount["sign"].strip()):
        return ""
    if is_raised and not rest:
        return _RAISED
    if not is_price or (not rest and re.match(r"[.,]\d", after)):
        return ""
    is_styled = is_raised or any(map(_is_styled_as_cents, own))
    return _RAISED if touches or (is_styled and (not rest or currency_of(rest))) else ""


def _around_only(node: Node, other: Node) -> list[Element]:
    """The elements around one node that are not around the other."""
    shared = set(other.ancestors)
    return list(takewhile(lambda each: each not in shared, ancestors(node)))


def _is_styled_as_cents(element: Element) -> bool:
    style = f"{element.attr('class') or ''} {element.attr('style') or ''}"
    return element.tag in ("small", "sub") or bool(_CENTS_CLASS.search(style))
