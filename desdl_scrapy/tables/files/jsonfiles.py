"""Repositories as JSON Lines and as one JSON array. Both are read an object at a time."""

import json
import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import BinaryIO, TextIO

import orjson

from desdl_scrapy.errors import InputError, Location
from desdl_scrapy.files import MEGABYTE
from desdl_scrapy.tables.json_text import to_json
from desdl_scrapy.tables.scheme import MAX_DEPTH, Object

MAX_OBJECT_SIZE = 256 * MEGABYTE

_ATOMS = frozenset({str, int, float, Decimal, bool, type(None)})
_SPACE = re.compile(r"\s*")
# Python's own json module writes NaN for a missing number.
_DECODER = json.JSONDecoder(parse_constant=lambda name: None)
_DIGITS_AS_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_LONG_NUMBER = b"0" * 19
_TOO_DEEP = f"this object is nested deeper than the limit of {MAX_DEPTH} tables"


def write_json_lines(file: BinaryIO, objects: Iterable[Object]) -> None:
    for each in objects:
        file.write(to_json(each) + b"\n")


def write_json(file: BinaryIO, objects: Iterable[Object]) -> None:
    file.write(b"[")
    for index, each in enumerate(objects):
        file.write((b",\n" if index else b"\n") + to_json(each))
    file.write(b"\n]\n")


def read_json_lines(file: TextIO, name: str) -> Iterator[Object]:
    number = 0
    while line := file.readline(MAX_OBJECT_SIZE):
        number += 1
        if line.isspace():
            continue
        data = line.encode()
        try:
            # orjson would round an integer of more than 64 bits.
            is_long = _LONG_NUMBER in data.translate(_DIGITS_AS_ZEROS)
            value = _DECODER.decode(line) if is_long else orjson.loads(data)
        except (ValueError, RecursionError):
            value = None
        if type(value) is not dict:
            # The slower reader takes all that orjson refuses, or says what is wrong with it.
            yield from _Reader(file, name, line, number).objects()
            return
        try:
            yield conform(value)
        except InputError as error:
            error.at = Location(name, number)
            raise


def read_json(file: TextIO, name: str) -> Iterator[Object]:
    return _Reader(file, name).objects()


def conform(row: Object, depth: int = 1) -> Object:
    """Checks that the row is one of a nested table. A lone inner object becomes a table of one."""
    if _ATOMS.issuperset(map(type, row.values())):
        return row
    for name, cell in row.items():
        if type(cell) in _ATOMS or name.startswith("_"):
            continue
        if type(cell) is dict:
            cell = row[name] = [cell] if cell else []
        if _ATOMS.issuperset(map(type, cell)):
            continue
        if depth >= MAX_DEPTH:
            raise InputError(_TOO_DEEP)
        for inner in cell:
            if type(inner) is not dict:
                held = "a list of lists" if type(inner) is list else "both values and objects"
                cure = "make it a list of values or a list of objects"
                raise InputError(f"the column {name!r} holds {held}", cure=cure)
            conform(inner, depth + 1)
    return row


class _Reader:
    """Objects, and arrays of objects, one after another in any layout."""

    def __init__(self, file: TextIO, name: str, text: str = "", line: int = 1) -> None:
        self.file = file
        self.name = name
        self.text = text
        self.first_line = line
        self.position = 0

    def objects(self) -> Iterator[Object]:
        while self.peek():
            if not self.accept("["):
                yield self.object()
                continue
            while not self.accept("]"):
                yield self.object()
                if not self.accept(",") and self.peek() != "]":
                    raise self.unexpected("a comma or ]")

    def object(self) -> Object:
        if self.peek() != "{":
            raise self.unexpected('an object, such as {"title": "Emma"},')
        while True:
            try:
                value, end = _DECODER.raw_decode(self.text, self.position)
                conform(value)
            except json.JSONDecodeError as error:
                # No token spans lines, so only a fault in the last line may be for want of text.
                if self.text.find("\n", error.pos) < 0 and self.read_more():
                    continue
                self.position = error.pos
                cause = f"this is not JSON ({error.msg.removesuffix(' at').lower()})"
                raise self.error(cause, "correct the line, or save the file again") from error
            except RecursionError as error:
                raise self.error(_TOO_DEEP) from error
            except ValueError as error:
                raise self.error("this object has a number with too many digits") from error
            except InputError as error:
                raise self.error(error.cause, error.cure) from error
            self.position = end
            return dict(value)

    def peek(self) -> str:
        while True:
            if space := _SPACE.match(self.text, self.position):
                self.position = space.end()
            if self.position < len(self.text) or not self.read_more():
                return self.text[self.position : self.position + 1]

    def accept(self, mark: str) -> bool:
        found = self.peek() == mark
        self.position += found
        return found

    def read_more(self) -> bool:
        unread = len(self.text) - self.position
        if unread >= MAX_OBJECT_SIZE:
            raise self.error(f"this object is over the limit of {MAX_OBJECT_SIZE // MEGABYTE} MB")
        if more := self.file.read(max(MEGABYTE, unread)):
            self.first_line = self.line
            self.text, self.position = self.text[self.position :] + more, 0
        return bool(more)

    @property
    def line(self) -> int:
        return self.first_line + self.text.count("\n", 0, self.position)

    def unexpected(self, wanted: str) -> InputError:
        found = self.text[self.position : self.position + 20].partition("\n")[0]
        return self.error(
            f"this is not a JSON repository: {wanted} should be here",
            f"correct {found!r}" if found else "the file may have been cut short",
        )

    def error(self, cause: str, cure: str = "") -> InputError:
        return InputError(cause, at=Location(self.name, self.line), cure=cure)
