"""The names and values that a form sends: the HTML standard's entry list."""

import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from desdl_scrapy.page.forms.controls import (
    BUTTONS,
    CHECKABLE,
    ControlState,
    choice_value,
    default_selection,
    has,
    is_disabled,
    keyword,
    kind_of,
    options_of,
    texts,
)
from desdl_scrapy.page.forms.sanitise import sanitise
from desdl_scrapy.page.html_pages import place_in_source
from desdl_scrapy.page.tree import Element, ancestors

_WITH_DIRECTION = ("email", "hidden", "password", "search", "tel", "text", "textarea", "url")
_STRONG_DIRECTIONS = {"L": "ltr", "R": "rtl", "AL": "rtl"}


class FormEntry(NamedTuple):
    name: str
    value: str
    is_file: bool = False


def entry_list(
    controls: list[Element], submitter: Element | None, filled: list[ControlState], charset: str
) -> Iterator[FormEntry]:
    states = {state.control: state for state in filled}
    checked = _checked(controls, filled)
    for control in controls:
        kind = kind_of(control)
        if is_disabled(control) or (kind in CHECKABLE and control not in checked):
            continue
        state = states.get(control) or ControlState(control)
        if kind == "submit":  # Chromium sends its direction first, pressed or not
            yield from _direction_entry(control, _value(state))
        if kind not in BUTTONS or control == submitter:
            yield from _entries(state, charset)


def _checked(controls: list[Element], filled: list[ControlState]) -> set[Element]:
    """In a group of radio buttons, the last to be checked unchecks the rest."""
    boxes = dict.fromkeys(control for control in controls if kind_of(control) in CHECKABLE)
    changes = [(box, True) for box in sorted(boxes, key=place_in_source) if has(box, "checked")]
    changes += [(state.control, bool(state.checked)) for state in filled if state.control in boxes]
    groups: dict[Element | str | None, Element] = {}
    for box, checked in changes:
        group = box.attr("name") if kind_of(box) == "radio" else box
        if checked:
            groups[group] = box
        elif groups.get(group) == box:
            del groups[group]
    return set(groups.values())


def _entries(state: ControlState, charset: str) -> Iterator[FormEntry]:
    control = state.control
    kind, name = kind_of(control), control.attr("name") or ""
    if kind == "image":
        yield from (FormEntry(f"{name}.{axis}" if name else axis, "0") for axis in "xy")
    elif not name:
        return
    elif kind == "select":
        options = options_of(control)
        indexes = default_selection(control, options) if state.selected is None else state.selected
        selected = (options[index] for index in indexes)
        yield from (
            FormEntry(name, choice_value(each)) for each in selected if not is_disabled(each)
        )
    elif kind in CHECKABLE:
        yield FormEntry(name, choice_value(control))
    elif kind == "file":
        yield FormEntry(name, "", is_file=True)
    elif kind == "hidden" and name.lower() == "_charset_":
        yield FormEntry(name, charset)
    else:
        yield FormEntry(name, value := _value(state))
        if kind in _WITH_DIRECTION:
            yield from _direction_entry(control, value)


def _value(state: ControlState) -> str:
    control = state.control
    if state.value is not None:
        return sanitise(control, state.value)
    if control.tag == "textarea":
        return control.text
    if control.tag == "input" and kind_of(control) == "submit" and not has(control, "value"):
        return "Submit"
    return sanitise(control, control.attr("value") or "")


def _direction_entry(control: Element, value: str) -> Iterator[FormEntry]:
    if has(control, "dirname") and control.attr("name") and control.tag != "button":
        yield FormEntry(control.attr("dirname") or "", _direction(control, value))


def _direction(control: Element, value: str) -> str:
    for element in (control, *ancestors(control)):
        direction = keyword(element, "dir")
        if direction in ("ltr", "rtl"):
            return element.attr("dir") or direction
        if direction == "auto" or element.tag == "bdi":
            unread = ("script", "style", "textarea")
            text = value if element == control else "".join(texts(element, skipping=unread))
            strong = (_STRONG_DIRECTIONS.get(unicodedata.bidirectional(each)) for each in text)
            return next(filter(None, strong), "ltr")
        if kind_of(element) == "tel":
            break
    return "ltr"
