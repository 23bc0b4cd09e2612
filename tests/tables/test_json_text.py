import json
from decimal import Decimal

import numpy as np

from desdl_scrapy.tables.json_text import to_json, without_nan


def test_nan_and_infinity_are_null_at_any_depth():
    record = {"a": float("nan"), "b": [{"c": -float("inf"), "d": 1.5}], "e": Decimal("NaN")}
    assert without_nan(record | {"f": np.float32("nan"), "g": "NaN"}) == {
        "a": None,
        "b": [{"c": None, "d": 1.5}],
        "e": None,
        "f": None,
        "g": "NaN",
    }


def test_nan_beside_a_huge_integer_is_still_json():
    assert json.loads(to_json([10**30, float("nan")])) == [10**30, None]
