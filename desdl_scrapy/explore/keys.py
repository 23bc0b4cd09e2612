"""Chooses the columns that identify an object from run to run."""

import re
from collections.abc import Mapping, Sequence
from itertools import combinations

from desdl_scrapy.tables.scheme import Object
from desdl_scrapy.wrapper.suggest import vocabulary

_CODE = re.compile(r"(?=.*\d{3})[A-Z\d][A-Z\d/-]{4,}")
_CODES = ("sku", "id", "gtin", "gtin13", "ean", "isbn", "upc")


def choose_key(objects: Sequence[Object], types: Mapping[str, str]) -> list[str]:
    """One column, or else two, that all the objects have and that no two share. Never a figure."""
    distinct = list({repr(each): each for each in objects}.values())
    usable = [
        name
        for name in distinct[0]
        if types.get(name) not in ("price", "number", "integer", "boolean")
        if not name.startswith("_") and all(isinstance(each.get(name), str) for each in distinct)
    ]
    usable.sort(key=lambda name: (_rank(name, types.get(name), distinct), name[-1].isdecimal()))
    for names in (*combinations(usable, 1), *combinations(usable, 2)):
        if len({tuple(each[name] for name in names) for each in distinct}) == len(distinct):
            return list(names)
    return []


def _rank(name: str, type: str | None, objects: Sequence[Object]) -> int:
    """A SKU outlasts an address, which outlasts some other code, and that a name."""
    if name.lower() in _CODES or vocabulary.SKU_LABEL.fullmatch(name.replace("_", " ")):
        return 0
    if type == "url":
        return 5 if "image" in name else 1
    if type in (None, "text") and all(_CODE.fullmatch(each[name]) for each in objects):
        return 2
    return 3 if name.lower() in ("name", "title", "code") else 4
