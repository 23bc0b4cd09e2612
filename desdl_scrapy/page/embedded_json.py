"""JSON as pages embed it: among a script's statements, and with HTML's entities in its text."""

import html
import json
import re
from contextlib import suppress
from typing import Any

import chompjs

_LENIENT_JSON = json.JSONDecoder(strict=False)  # sites leave line breaks inside strings
# A bracket that opens data, and not a block of statements, a subscript or a CDATA section.
_DATA_START = re.compile(
    r"""(?x) \{ (?=\s*(?:["'}]|[\w$]+\s*:|/[/*].*\s*["']?[\w$]+["']?\s*:))
           | (?:(?<![\w$\])])|(?<=return)) \[ (?=\s*(?:[-\d"'\[\]{]|true|false|null))"""
)
_BRACKET_OR_STRING = re.compile(
    r"""[{\[]|[}\]]|"(?:[^"\\]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'"""
    r"|(?<![:\\])//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)"
)
_STRING = r""" "(?:[^"\\]|\\.)*+" | '(?:[^'\\\n]|\\.)*+' | `(?:[^`\\]|\\.)*+` """
_PARSED_STRING = re.compile(rf"(?x) JSON\.parse\( \s* ({_STRING})")
# A name in the place of a value is a variable, which chompjs would take for text.
_STRING_OR_NAME = re.compile(
    rf"""(?sx) {_STRING} | //[^\n]* | /\*.*?(?:\*/|\Z)
    | (?<=[:,\[]) \s*+ (![01] | void\ 0 | [A-Za-z_$][\w$.]*+) (?=\s*[,}}\]])"""
)
_ESCAPE = re.compile(r"\\(?:x([0-9A-Fa-f]{2})|.)")  # JSON has no \x
_CONSTANTS = {"true": "true", "!0": "true", "false": "false", "!1": "false"}
_ENTITY = re.compile(r"&#?\w+;")  # without the semicolon, "?a=1&copy=2" would gain a ©
_MAX_ATTEMPTS = 1000


def find_json(text: str) -> Any:
    """The first object or array that is not empty, else an empty one, else None.

    JSON outranks a JavaScript literal. Data that is neither is passed over whole, so that a part
    is never taken for it.
    """
    found, position, literals = None, 0, []
    parsed = _PARSED_STRING.search(text)
    for _ in range(_MAX_ATTEMPTS):
        start = _DATA_START.search(text, position)
        if parsed and not found and (start is None or parsed.start() < start.start()):
            with suppress(ValueError, RecursionError, TypeError):
                found = _LENIENT_JSON.decode(_literal(f"[{parsed[1]}]")[0])
            position = parsed.end()
            parsed = _PARSED_STRING.search(text, position)
            continue
        if found or not start:
            break
        with suppress(ValueError, RecursionError):
            found, position = _LENIENT_JSON.raw_decode(text, start.start())
            continue
        found, position = None, _end_of_brackets(text, start.start())
        literals.append(text[start.start() : position])
    return found or next(filter(None, map(_literal, literals)), found)


def json_lines(text: str) -> list[Any] | None:
    """The objects and arrays of a text that has one on each line."""
    lines = [line for line in map(str.strip, text.split("\n")) if line]
    with suppress(ValueError, RecursionError):
        if all(line.startswith(("{", "[")) for line in lines):
            return list(map(json.loads, lines))
    return None


def _literal(source: str) -> Any:
    """A JavaScript literal's value, or None. Nothing is run."""
    plain = _STRING_OR_NAME.sub(
        lambda it: _CONSTANTS.get(it[1], "null") if it[1] else it[0], source
    )
    plain = _ESCAPE.sub(lambda it: rf"\u00{it[1]}" if it[1] else it[0], plain)
    with suppress(ValueError, RecursionError):
        return chompjs.parse_js_object(plain, loader_kwargs={"strict": False})
    return None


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
