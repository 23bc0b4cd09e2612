"""What a FOREACH may run over besides its page: numbers, a file's objects, or a table's."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from desdl_scrapy.errors import InputError, Location, PageError, suggest
from desdl_scrapy.script.template import Lookup, Template, parse_template
from desdl_scrapy.tables.scheme import Object

MAX_RANGE = 1_000_000

# Gives a stored table's current objects.
TableReader = Callable[[str], Iterable[Object]]

_WHOLE_NUMBER = re.compile(r"([-+]?\d{1,18})(?:\.0*)?")


@dataclass(frozen=True)
class NumberRange:
    name: str
    parts: tuple[Template, ...]  # the first number, the last, and the step

    @property
    def variables(self) -> list[str]:
        return [name for part in self.parts for name in part.variables]

    def numbers(self, lookup: Lookup, at: Location | None = None) -> range:
        """None at all if a variable of it is null."""
        if not all(map(lookup, self.variables)):
            return range(0)
        first, last, step = (_whole_number(part.text(lookup), at) for part in self.parts)
        if step == 0:
            raise PageError("a STEP of 0 never ends", at=at, cure="give another number")
        numbers = range(first, last + (1 if step > 0 else -1), step)
        if len(numbers) > MAX_RANGE:
            cause = f"the RANGE {first}..{last} is over the limit of {MAX_RANGE:,} numbers"
            raise PageError(cause, at=at, cure="check its ends, or split it")
        return numbers


@dataclass(frozen=True)
class FileRows:
    file: Template

    @property
    def variables(self) -> tuple[str, ...]:
        return self.file.variables


@dataclass(frozen=True)
class TableRows:
    table: str


def file_objects(path: Path, columns: Iterable[str]) -> Iterable[Object]:
    """A misspelt column would be null in every row, and the run would ask for the wrong pages."""
    from desdl_scrapy.tables.repository import read_repository  # slow to import

    objects = read_repository(path)
    known = [column.name for variant in objects.scheme.variants for column in variant]
    for name in columns if known else ():
        if name not in known and not name.startswith("_"):
            raise InputError(f"it has no column {name}", at=path, cure=suggest(name, known))
    return objects


def parse_range(name: str, ends: str, step: str) -> NumberRange:
    first, is_range, last = ends.partition("..")
    if not is_range:
        raise InputError(f'RANGE cannot be "{ends}"', cure="write two ends, as 1..$Last")
    parsed = NumberRange(name, tuple(parse_template(each.strip()) for each in (first, last, step)))
    try:
        for part in parsed.parts:
            _whole_number(part.text(lambda _: "1"))
        parsed.numbers(lambda _: None)
    except PageError as error:
        raise InputError(error.cause, cure=error.cure) from error
    return parsed


def _whole_number(text: str, at: Location | None = None) -> int:
    if not (number := _WHOLE_NUMBER.fullmatch(text.strip())):
        cure = 'write digits, or a variable that has TYPE="integer"'
        raise PageError(f"{text[:40]!r} in a RANGE is no whole number", at=at, cure=cure)
    return int(number[1])
