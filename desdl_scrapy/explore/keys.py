"""Chooses the columns that identify an object from run to run."""

import re
from collections.abc import Mapping, Sequence
from itertools import combinations

from desdl_scrapy.tables.scheme import Object
from desdl_scrapy.wrapper.suggest import vocabulary

_CODE = re.compile(r"(?=.*\d.*\d)(?:[A-Z]{1,3} )?[A-Za-z\d][A-Za-z\d./_-]{3,}")
# These are shaped like codes: 1998, 12.50, 128GB, 60x40 and 10-20.
_MEASURE = re.compile(r"(?i)\d{1,4}(?:\.\d{1,2})?(?:(?:x\d+)+|[/-]\d{1,2})?[a-z]{0,3}")
_CODE_NAMES = ("sku", "id", "gtin", "gtin13", "ean", "isbn", "upc")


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
    if name.lower() in _CODE_NAMES or vocabulary.SKU_LABEL.fullmatch(name.replace("_", " ")):
        return 0
    if type == "url":
        return 5 if "image" in name else 1
    if type in (None, "text") and all(_is_code(each[name]) for each in objects):
        return 2
    return 3 if name.lower() in ("name", "title", "code") else 4


def _is_code(text: str) -> bool:
    return bool(_CODE.fullmatch(text)) and not _MEASURE.fullmatch(text)
