"""What a script's FORMPARAMs do to the controls of a page."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from desdl_scrapy.errors import PageError, suggest
from desdl_scrapy.page.forms.controls import (
    BUTTONS,
    CHECKABLE,
    ControlState,
    choice_value,
    has,
    is_disabled,
    kind_of,
    option_text,
    options_of,
)
from desdl_scrapy.page.forms.owners import FormIndex, index_of
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.tree import Element, Text, collapse, visible_text

_SWITCHES = dict.fromkeys(["on", "true", "yes"], True) | dict.fromkeys(
    ["off", "false", "no"], False
)
_MAX_CHOICES_SHOWN = 20


@dataclass(frozen=True)
class Fill:
    """One FORMPARAM. Its `control`, if it has one, outranks its `name`."""

    name: str | None
    control: Element | None
    value: str = field(repr=False)  # it may be a secret


def settle_fills(page: Page, form: Element | None, fills: Iterable[Fill]) -> list[ControlState]:
    """The new state of each control that is filled. With no form, names are the whole page's.

    The values given for one name are all that it has: they replace the page's ticks and selections.
    """
    index = index_of(page)
    in_reach = index.controls if form is None else index.members[form]
    values: dict[tuple[Element, ...], list[str]] = defaultdict(list)
    for fill in fills:
        named = _named(fill.name or "", in_reach) if fill.control is None else (fill.control,)
        values[named].append(fill.value)
    states: dict[Element, ControlState] = {}
    for controls, given in values.items():
        for state in _fill(index, controls, given):
            states.pop(state.control, None)  # the last to be set comes last, as radio groups need
            states[state.control] = state
    return list(states.values())


def describe(control: Element) -> str:
    name = control.attr("name")
    return f"the control {name}" if name else f"this <{control.tag}>"


def _named(name: str, controls: list[Element]) -> tuple[Element, ...]:
    """Of the controls that share a name, those that a person could fill come first."""
    names = {control: each for control in controls if (each := control.attr("name"))}
    found = [control for control, each in names.items() if each == name] or [
        control for control, each in names.items() if each.casefold() == name.casefold()
    ]
    if not found:
        raise PageError(f"there is no control named {name}", cure=suggest(name, names.values()))
    ranks = {
        control: (kind_of(control) in BUTTONS, is_disabled(control), kind_of(control) == "hidden")
        for control in found
    }
    best = min(ranks.values())
    return tuple(control for control in found if ranks[control] == best)


def _fill(
    index: FormIndex, controls: tuple[Element, ...], values: list[str]
) -> Iterator[ControlState]:
    """Boxes take the values that name them. Other controls take one each, in order."""
    boxes = [control for control in controls if kind_of(control) in CHECKABLE]
    others = [control for control in controls if kind_of(control) not in CHECKABLE]
    ticked: list[Element] = []
    shares: dict[Element, list[str]] = defaultdict(list)
    for value in values:
        matches = _matching(value, boxes, lambda box: _box_labels(index, box))
        if matches:
            ticked.append(next((box for box in matches if box not in ticked), matches[0]))
        elif others:
            shares[others[min(len(shares), len(others) - 1)]].append(value)
        elif len(boxes) == 1 and value.lower() in _SWITCHES:
            ticked = boxes[:] if _SWITCHES[value.lower()] else []
        elif value:
            raise _no_choice(boxes[0], value, boxes, lambda box: _box_labels(index, box))
    yield from (ControlState(box, checked=False) for box in boxes if box not in ticked)
    yield from (ControlState(box, checked=True) for box in ticked)
    yield from (_set(control, share) for control, share in shares.items())


def _set(control: Element, values: list[str]) -> ControlState:
    match kind_of(control):
        case "":
            raise PageError(
                f"a <{control.tag}> cannot be filled", cure="select an input, select or textarea"
            )
        case "file":
            raise PageError(f"{describe(control)} takes a file, and a script cannot upload one")
        case "select":
            return ControlState(control, selected=_selection(control, values))
    return ControlState(control, value=values[-1])


def _selection(select: Element, values: list[str]) -> tuple[int, ...]:
    options = options_of(select)
    enabled = [option for option in options if not is_disabled(option)]
    chosen = []
    for value in values:
        if matches := _matching(value, enabled, _option_labels):
            chosen.append(options.index(matches[0]))
        elif value or not has(select, "multiple"):
            raise _no_choice(select, value, enabled, _option_labels)
    return tuple(sorted(set(chosen)) if has(select, "multiple") else chosen[-1:])


def _matching(
    value: str, choices: list[Element], labels: Callable[[Element], list[str]]
) -> list[Element]:
    """By value, else by label, else by either in any case."""
    if exact := [choice for choice in choices if choice_value(choice) == value]:
        return exact
    if not (label := collapse(value)):
        return []
    return [choice for choice in choices if label in labels(choice)] or [
        choice
        for choice in choices
        if label.casefold() in map(str.casefold, (choice_value(choice), *labels(choice)))
    ]


def _option_labels(option: Element) -> list[str]:
    return [collapse(text) for text in (option.attr("label"), option_text(option)) if text]


def _box_labels(index: FormIndex, box: Element) -> list[str]:
    labels = [visible_text(label, with_hidden=True) for label in index.labels.get(box, ())]
    labels = labels or [_text_after(box)]
    return [label for label in (*labels, collapse(box.attr("aria-label") or "")) if label]


def _text_after(box: Element) -> str:
    """Older pages have no <label>: the words just follow the box."""
    for node in box.next_siblings:
        if isinstance(node, Element) and (node.tag == "br" or kind_of(node)):
            break
        if isinstance(node, Element | Text) and (text := visible_text(node, with_hidden=True)):
            return text
    return ""


def _no_choice(
    control: Element, value: str, choices: list[Element], labels: Callable[[Element], list[str]]
) -> PageError:
    shown = []
    for choice in choices[:_MAX_CHOICES_SHOWN]:
        sent = choice_value(choice)
        label = next(iter(labels(choice)), sent)
        shown.append(f'"{sent}"' if label == sent else f'"{sent}" ({label})')
    if rest := len(choices) - len(shown):
        shown.append(f"and {rest} more")
    cure = f"choose from {', '.join(shown)}" if shown else "it has none"
    return PageError(f'{describe(control)} has no option "{value}"', cure=cure)
