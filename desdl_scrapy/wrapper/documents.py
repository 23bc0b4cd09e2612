"""JSON files that people write and edit, with errors that say where the fault is."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, NoReturn, TypeVar

from desdl_scrapy.errors import InputError, Location, suggest

T = TypeVar("T")

MAX_DEPTH = 40

_NAMES = {
    dict: "an object",
    list: "a list",
    str: "text",
    bool: "true or false",
    int: "a whole number",
}


@dataclass(frozen=True)
class Part:
    """A value in a JSON file, which knows the way to itself."""

    value: Any
    source: str
    path: str = ""
    depth: int = 0

    def fail(self, cause: str, cure: str) -> NoReturn:
        raise InputError(f"{self.path or 'the file'} {cause}", at=self.source, cure=cure)

    def expect(self, kind: type[T]) -> T:
        if self.value is None:
            self.fail("is missing", f"give {_NAMES[kind]}")
        if type(self.value) is not kind:
            self.fail(f"is not {_NAMES[kind]}", f"make it {_NAMES[kind]}")
        if isinstance(self.value, str) and not _is_unicode(self.value):
            self.fail("holds half of a surrogate pair", "remove it")
        value: T = self.value
        return value

    def get(self, key: str, default: Any = None) -> "Part":
        value = self.expect(dict).get(key)
        path = f"{self.path}.{key}" if self.path else key
        return self._inner(default if value is None else value, path)

    def items(self) -> list["Part"]:
        return [self._inner(v, f"{self.path}[{n}]") for n, v in enumerate(self.expect(list))]

    def keys(self) -> list[str]:
        return [self._inner(key, f"a key of {self.path}").expect(str) for key in self.expect(dict)]

    def allow(self, keys: Collection[str]) -> None:
        for key in self.keys():
            if key not in keys:
                self.fail(f'has an unknown key "{key}"', suggest(key, keys))

    def _inner(self, value: Any, path: str) -> "Part":
        if self.depth >= MAX_DEPTH:
            self.fail(f"is nested over {MAX_DEPTH} deep", "flatten it")
        return Part(value, self.source, path, self.depth + 1)


def _is_unicode(text: str) -> bool:
    return text.isascii() or not any("\ud800" <= each <= "\udfff" for each in text)


def parse_json(text: str, source: str, *, numbers_as_text: bool = False) -> Part:
    number = str if numbers_as_text else None
    try:
        return Part(json.loads(text, strict=False, parse_float=number, parse_int=number), source)
    except json.JSONDecodeError as error:
        cause = f"this is not JSON ({error.msg.removesuffix(' at')}, column {error.colno})"
        cure = "check the commas, quotes and brackets there"
        raise InputError(cause, at=Location(source, error.lineno), cure=cure) from error
    except (RecursionError, ValueError) as error:
        cause = "has a number too long or a nesting too deep to read"
        raise InputError(cause, at=source, cure="check that it is the right file") from error
