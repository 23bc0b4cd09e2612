"""The places in a JSON document."""

import json
import re
from collections.abc import Iterator
from typing import Any

Keys = tuple[str | int, ...]

_DEEPEST = 6


def arrays(value: Any, keys: Keys = ()) -> Iterator[tuple[Keys, list[Any]]]:
    """The arrays of objects. One of a single object may be only a wrapper."""
    if isinstance(value, list) and all(isinstance(each, dict) for each in value):
        yield keys, value
        if len(value) == 1:
            yield from arrays(value[0], (*keys, 0))
    elif isinstance(value, dict) and len(keys) < _DEEPEST:
        for key, inner in value.items():
            yield from arrays(inner, (*keys, key))


def scalars(value: Any, keys: Keys = ()) -> Iterator[tuple[Keys, Any]]:
    """Of an array, only the first item counts, such as a product's first offer."""
    if not isinstance(value, dict | list):
        yield keys, value
    elif len(keys) < _DEEPEST:
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value[:1]):
            yield from scalars(inner, (*keys, key))


def query_of(keys: Keys) -> str:
    """The keys as JMESPath."""

    def step(key: str | int) -> str:
        if isinstance(key, int):
            return f"[{key}]"
        return f".{key if re.fullmatch('[A-Za-z_][A-Za-z_0-9]*', key) else json.dumps(key)}"

    return "".join(map(step, keys)).removeprefix(".") or "@"
