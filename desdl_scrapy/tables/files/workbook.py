"""Repositories as Excel workbooks: a sheet for each table, and a row for each of its rows.

A hidden sheet says which columns hold a list, an inner table or JSON. A workbook without it is
read as one flat table.
"""

import json
import re
from contextlib import suppress
from typing import Any

LAYOUT = "_layout"
LAYOUT_HEADER = ("sheet", "column", "holds", "inner sheet")
# An inner row names its parent by number, so that a user may sort either sheet.
ROW, PARENT = "_row", "_parent_row"

# The format writes _x0007_ for a character that XML forbids.
_FORBIDDEN = "[\0-\x08\x0b-\x1f\ufffe\uffff]"
_TO_ESCAPE = re.compile(f"{_FORBIDDEN}|_(?=x[0-9A-Fa-f]{{4}}(?:_|{_FORBIDDEN}))")
_ESCAPED = re.compile("_x([0-9A-Fa-f]{4})_")


def escaped(text: str) -> str:
    return _TO_ESCAPE.sub(lambda character: f"_x{ord(character[0]):04X}_", text)


def unescaped(text: str) -> str:
    return _ESCAPED.sub(lambda code: chr(int(code[1], 16)), text)


def from_json(cell: Any) -> Any:
    """Text that is not JSON stands for itself."""
    with suppress(TypeError, ValueError, RecursionError):
        return json.loads(cell)
    return cell
