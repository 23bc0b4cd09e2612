"""The data that Next.js streams into a page, cut across `self.__next_f.push` scripts."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

_PIECE = re.compile(r'__next_f[^;]{0,40}?\.push\(\[1,\s*("(?:[^"\\]|\\.)*+")')
# A row of text states its length in bytes. Any other ends with its line.
_ROW = re.compile(rb"[0-9a-f]*:(?:T([0-9a-f]+),|([^\n]*)\n?)")


def payload_rows(scripts: Iterable[str]) -> Iterator[str]:
    """The rows of the joined payload that hold JSON."""
    pieces = ",".join(piece for each in scripts for piece in _PIECE.findall(each))
    try:
        text = "".join(json.loads(f"[{pieces}]", strict=False))
    except ValueError:
        return
    payload, position = text.encode(errors="replace"), 0
    while row := _ROW.search(payload, position):
        position = row.end() + int(row[1] or "0", 16)
        if row[2] and row[2].startswith((b"[", b"{")):
            yield row[2].decode(errors="replace")


def payload_data(row: str) -> Iterator[Any]:
    """A row, and then the properties of each React element in it, however deep that is."""
    with suppress(ValueError, RecursionError):
        waiting = [json.loads(row)]
        yield waiting[0]
        while waiting:
            match data := waiting.pop():
                case ["$", _, _, dict(properties), *_]:
                    yield properties
                    waiting.append(properties)
                case list():
                    waiting += reversed(data)
                case dict():
                    waiting += reversed(data.values())
