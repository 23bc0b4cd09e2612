"""JSON as pages embed it: among a script's statements, and with HTML's entities in its text."""

import html
import json
import re
from contextlib import suppress
from typing import Any

_LENIENT_JSON = json.JSONDecoder(strict=False)  # sites leave line breaks inside strings
# A bracket that opens data, and not a block of statements, a subscript or a CDATA section.
_DATA_START = re.compile(
    r"""(?x) \{ (?=\s*(?:["'}]|[\w$]+\s*:))
           | (?:(?<![\w$\])])|(?<=return)) \[ (?=\s*(?:[-\d"'\[\]{]|true|false|null))"""
)
_BRACKET_OR_STRING = re.compile(r"""[{\[]|[}\]]|"(?:[^"\\]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'""")
_ENTITY = re.compile(r"&#?\w+;")  # without the semicolon, "?a=1&copy=2" would gain a ©
_MAX_ATTEMPTS = 1000


def find_json(text: str) -> Any:
    """The first object or array that is not empty, else an empty one, else None.

    Data that is not JSON is passed over whole, so that a part is never taken for it.
    """
    found, position = None, 0
    for _ in range(_MAX_ATTEMPTS):
        if found or not (start := _DATA_START.search(text, position)):
            break
        with suppress(ValueError, RecursionError):
            found, position = _LENIENT_JSON.raw_decode(text, start.start())
            continue
        found, position = None, _end_of_brackets(text, start.start())
    return found


def decode_entities(text: str) -> str:
    """Shops escape the text of JSON-LD as if it were HTML."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def _end_of_brackets(text: str, start: int) -> int:
    depth = 0
    for token in _BRACKET_OR_STRING.finditer(text, start):
        depth += (token[0] in "{[") - (token[0] in "}]")
        if not depth:
            return token.end()
    return len(text)
