"""What kind of control an element is, and the state that its markup gives it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from desdl_scrapy.page.tree import Element, Node, Text, ancestors, is_html

CONTROLS = ("button", "input", "select", "textarea")
CHECKABLE = ("checkbox", "radio")
BUTTONS = ("button", "image", "reset", "submit")
SPACE = " \t\n\f\r"

_INPUT_TYPES = frozenset(
    """button checkbox color date datetime-local email file hidden image month number password radio
    range reset search submit tel text time url week""".split()  # noqa: SIM905
)
_LIST_BOX_SIZE = re.compile(rf"[{SPACE}]*\+?0*(?:[2-9]|[1-9][0-9])")


@dataclass(frozen=True)
class ControlState:
    """A control with its new value, its checkedness, or the indexes of its selected options."""

    control: Element
    value: str | None = None
    checked: bool | None = None
    selected: tuple[int, ...] | None = None


def keyword(element: Element, attribute: str) -> str:
    return (element.attr(attribute) or "").lower()


def has(element: Element, attribute: str) -> bool:
    return attribute in element.attrs


def kind_of(element: Element) -> str:
    """An input's or a button's type, "select", "textarea", or nothing if it is no control."""
    if element.tag not in CONTROLS or not is_html(element):
        return ""
    written = keyword(element, "type")
    if element.tag == "input":
        return written if written in _INPUT_TYPES else "text"
    if element.tag != "button":
        return element.tag
    if written in ("submit", "reset", "button"):
        return written
    return "button" if has(element, "command") or has(element, "commandfor") else "submit"


def is_submit_control(element: Element) -> bool:
    return kind_of(element) in ("submit", "image")


def is_disabled(element: Element) -> bool:
    """By its own attribute, or by a fieldset's unless it stands in that one's first legend."""
    if element.tag == "option":
        groups = (each for each in ancestors(element) if each.tag == "optgroup")
        return any(has(each, "disabled") for each in (element, *groups))
    if element.tag not in CONTROLS:
        return False
    child = element
    for parent in ancestors(element):
        if parent.tag == "fieldset" and has(parent, "disabled") and not _is_first_legend(child):
            return True
        child = parent
    return has(element, "disabled")


def options_of(select: Element) -> list[Element]:
    """In the order of the browser's `select.options`."""
    return [option for option in select.select("option") if _is_listed(option, select)]


def option_text(option: Element) -> str:
    return re.sub(f"[{SPACE}]+", " ", "".join(texts(option, skipping=("script",)))).strip(SPACE)


def choice_value(choice: Element) -> str:
    """What an option, a radio button or a checkbox sends."""
    if has(choice, "value"):
        return choice.attr("value") or ""
    return option_text(choice) if choice.tag == "option" else "on"


def default_selection(select: Element, options: list[Element]) -> tuple[int, ...]:
    marked = tuple(index for index, option in enumerate(options) if has(option, "selected"))
    if has(select, "multiple"):
        return marked
    if marked or _LIST_BOX_SIZE.match(select.attr("size") or ""):
        return marked[-1:]
    return next(((index,) for index, each in enumerate(options) if not is_disabled(each)), ())


def texts(root: Element, skipping: tuple[str, ...]) -> Iterator[str]:
    """The text nodes inside an element, but for those inside the tags that are skipped."""
    waiting: list[Node] = [root]
    while waiting:
        node = waiting.pop()
        if isinstance(node, Text):
            yield node.data
        elif isinstance(node, Element) and node.tag not in skipping:
            waiting.extend(reversed(node.children))


def _is_first_legend(element: Element) -> bool:
    earlier = (each for each in element.previous_siblings if isinstance(each, Element))
    return element.tag == "legend" and all(each.tag != "legend" for each in earlier)


def _is_listed(option: Element, select: Element) -> bool:
    groups = 0
    for parent in ancestors(option):
        groups += parent.tag == "optgroup"
        if parent.tag in ("select", "option", "datalist") or groups > 1:
            return parent == select
    return False
