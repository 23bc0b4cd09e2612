"""Values as JSON text."""

import json
from datetime import date
from decimal import Decimal
from typing import Any

import orjson


def to_json(value: Any) -> bytes:
    try:
        return orjson.dumps(value, default=_exact_number)
    except TypeError:  # orjson refuses integers past 64 bits, and half a surrogate pair
        return json.dumps(value, separators=(",", ":"), default=_nearest_json).encode()


def _exact_number(value: object) -> orjson.Fragment:
    if not isinstance(value, Decimal):
        raise TypeError
    return orjson.Fragment(str(value) if value.is_finite() else "null")


def _nearest_json(value: Decimal | date) -> float | str:
    return float(value) if isinstance(value, Decimal) else value.isoformat()
