"""Rows and items that a page has twice, such as a hidden second list for phones."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import TypeVar

from desdl_scrapy.page.tree import Element, Node, ancestors, is_hidden

T = TypeVar("T")

_LEAST_COPY = 3  # rows; fewer may repeat by chance


def without_copies(
    items: Sequence[T],
    element_of: Callable[[T], Element],
    values_of: Callable[[T], frozenset[object]],
) -> list[T]:
    """Leaves out a second copy of the whole list, and hidden items that repeat shown ones."""
    values = list(map(values_of, items))
    if len(frozenset().union(*values)) == sum(map(len, values)):
        return list(items)
    elements = list(map(element_of, items))
    known: dict[Node, bool] = {}
    hidden = [_is_out_of_sight(each, known) for each in elements]
    shown: dict[object, list[frozenset[object]]] = defaultdict(list)
    for own in {own for own, is_unseen in zip(values, hidden, strict=True) if not is_unseen}:
        for value in own:
            shown[value].append(own)
    kept = [
        index
        for index, own in enumerate(values)
        if not (
            hidden[index] and any(own <= each for each in min(map(shown.__getitem__, own), key=len))
        )
    ]
    half = len(kept) // 2
    first, second = kept[:half], kept[half:]
    if half >= _LEAST_COPY and [values[i] for i in first] == [values[i] for i in second]:
        # A style sheet hides one of them, so all that shows is that each has its own container.
        holders = [_around(elements[each[0]], elements[each[-1]]) for each in (first, second)]
        if holders[0] != holders[1] and len({values[i] for i in first}) > 1:
            kept = first
    return [items[index] for index in kept]


def _is_out_of_sight(element: Element, known: dict[Node, bool]) -> bool:
    trail = []
    is_unseen = False
    for each in (element, *ancestors(element)):
        if each in known or is_hidden(each) or each.attr("aria-hidden") == "true":
            is_unseen = known.get(each, each.tag != "body")
            break
        trail.append(each)
    known.update(dict.fromkeys(trail, is_unseen))
    return is_unseen


def _around(one: Element, other: Element) -> Element | None:
    outer = {other, *ancestors(other)}
    return next((each for each in (one, *ancestors(one)) if each in outer), None)
