"""The JSON that a page's scripts work with, in a script or in an attribute."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from desdl_scrapy.page.tree import Element

MAX_ASSIGNMENTS = 50  # that are tried in one script
_ASSIGNMENT = re.compile(r"""(\w{1,80})["']?\]?\s{0,9}=\s{0,9}(?=\{\s*"|\[\s*\{\s*")""")
_JSON_START = re.compile(r'\s*(?:\[\s*)?\{\s*"')
_VARYING_KEY = re.compile(r"^\d+$|\d{3}|[:({/]")  # an id or a query, as caches have for keys
_DECODER = json.JSONDecoder(strict=False, parse_float=str, parse_int=str)


def holds_json(attribute: str) -> bool:
    return bool(_JSON_START.match(attribute) and json_at(attribute.lstrip(), 0))


def json_at(text: str, start: int) -> Any:
    """The JSON value that starts there, with its numbers as text. None if there is none."""
    try:
        return _DECODER.raw_decode(text, start)[0]
    except (ValueError, RecursionError):
        return None


def state_roots(element: Element) -> Iterator[tuple[str, Any]]:
    """Each JSON document, with the variable or the attribute that it is the value of."""
    if element.tag != "script":
        for name in element.attrs:
            if holds_json(text := element.attr(name) or ""):
                yield name, json_at(text.lstrip(), 0)
    elif "ld+json" not in (element.attr("type") or "").lower():
        text = element.text.lstrip()
        if _JSON_START.match(text):
            yield "", json_at(text, 0)
            return
        for assignment in islice(_ASSIGNMENT.finditer(text), MAX_ASSIGNMENTS):
            yield assignment[1], json_at(text, assignment.end())


def state_values(root: str, document: Any) -> Iterator[tuple[str, str]]:
    """Each value with its path, which skips arrays, and has `*` for a key that varies by page."""
    waiting = [(root, document)]
    while waiting:
        path, value = waiting.pop()
        if isinstance(value, list):
            waiting.extend((path, each) for each in reversed(value))
        elif isinstance(value, dict):
            for key, each in reversed(value.items()):
                step = "*" if _VARYING_KEY.search(key) else key
                waiting.append((f"{path}.{step}" if path else step, each))
        elif isinstance(value, str) and value.strip():
            yield path, value
