"""Values as JSON text."""

import json
import math
from datetime import date
from decimal import Decimal
from numbers import Rational, Real
from typing import Any

import orjson


def to_json(value: Any) -> bytes:
    try:
        return orjson.dumps(value, default=_exact_number)
    except TypeError:  # orjson refuses integers past 64 bits, and half a surrogate pair
        return json.dumps(without_nan(value), separators=(",", ":"), default=_nearest_json).encode()


def without_nan(value: Any) -> Any:
    """A copy of a record, or of any value in one, with null for NaN and infinity, as JSON needs."""
    if value is None or type(value) in (str, int):
        return value
    if isinstance(value, dict):
        return {name: without_nan(cell) for name, cell in value.items()}
    if isinstance(value, list | tuple):
        return list(map(without_nan, value))
    if isinstance(value, Decimal):
        return value if value.is_finite() else None
    is_fraction = isinstance(value, Real) and not isinstance(value, Rational)  # numpy's too
    return None if is_fraction and not math.isfinite(value) else value


def _exact_number(value: object) -> orjson.Fragment:
    if not isinstance(value, Decimal):
        raise TypeError
    return orjson.Fragment(str(value) if value.is_finite() else "null")


def _nearest_json(value: Decimal | date) -> float | str:
    return float(value) if isinstance(value, Decimal) else value.isoformat()
