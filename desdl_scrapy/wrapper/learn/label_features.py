"""The features that test for a label, each with what it costs to trust those words."""

import re
from collections.abc import Callable, Sequence

from desdl_scrapy.page.tree import BLOCKS, Node, Text, ancestors, collapse
from desdl_scrapy.wrapper import names
from desdl_scrapy.wrapper.labels import (
    HEADING_LIKE_TAGS,
    LONGEST_LABEL,
    Label,
    Scan,
    is_heading,
    stem,
)
from desdl_scrapy.wrapper.learn.features import Feature
from desdl_scrapy.wrapper.places import Place
from desdl_scrapy.wrapper.weights import WEIGHTS

_FIELD = re.compile(r"[^\W\d][:：]\W*\w")  # a label that has its own value


def label_features(
    place: Place,
    scan: Scan,
    column: str,
    data: Sequence[str],
    is_near: Callable[[Node], bool],
    is_data: Callable[[Node], bool] = lambda _: False,
) -> list[Feature]:
    """A text is no label if it holds one of `data`, the examples' values, or if it `is_data`.

    `is_near` says whether a text is in the row itself. One that is not may be this page's title.
    """
    features = []
    costs = {
        "after": WEIGHTS.label_after,
        "beside": WEIGHTS.label_beside,
        "header": WEIGHTS.label_header,
        "reads": WEIGHTS.label_reads,
        "below": WEIGHTS.label_below,
        "under": WEIGHTS.label_under,
        "before": WEIGHTS.label_before,
    }
    for relation, cost in costs.items():
        if place.reading.is_data or (relation == "reads" and not place.reading.is_link):
            continue
        for written, apart, node in scan.labels(place, relation):
            text, key = collapse(written), stem(written)
            if not key or len(text) > LONGEST_LABEL or any(f" {v} " in f" {key} " for v in data):
                continue
            if relation not in ("header", "reads") and is_data(node):
                continue
            is_own = relation == "header" or is_near(node)
            is_title = relation != "after" and node.closest("h1, title") is not None
            if is_title or (not is_own and relation != "under"):
                continue
            if _FIELD.search(text) or (relation == "under" and apart and _has_own_value(node)):
                continue
            if relation == "reads" and any(f" {key} " in f" {value} " for value in data):
                continue
            is_plain = isinstance(node, Text) and not is_heading(node)
            is_link = isinstance(node, Text) and bool(node.closest("a")) and ":" not in text
            extra = WEIGHTS.label_distance * max(apart - 2, 0)
            extra += WEIGHTS.label_length * max(key.count(" ") - 2, 0)
            extra += WEIGHTS.label_plain * is_plain + WEIGHTS.label_outside_row * (not is_own)
            extra += WEIGHTS.label_link * is_link
            extra += WEIGHTS.heading_distance * max(apart - 1, 0) * (relation == "under")
            extra -= WEIGHTS.named_like_column * names.resembles(text, column)
            is_telling = is_own and relation != "before" and (relation != "beside" or apart < 3)
            label = Label(relation, text, apart)
            is_name = is_telling and (not is_plain or names.resembles(text, column)) and apart <= 3
            is_name &= relation not in ("below", "under")
            features.append(
                Feature(cost + extra, label=label, is_telling=is_telling, is_name=is_name)
            )
    return features


def _has_own_value(heading: Node) -> bool:
    """Whether an inline label shares its block with other text, and so heads no later block."""
    block = next((each for each in ancestors(heading) if each.tag in BLOCKS), None)
    if block is None or block.tag in HEADING_LIKE_TAGS:
        return False
    return stem(block.text[:300]) != stem(heading.text)
