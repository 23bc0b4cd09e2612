"""Repositories: files of objects, in the format that their suffix names."""

import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import BinaryIO, TextIO

import webencodings

from desdl_scrapy.errors import InputError
from desdl_scrapy.files import reading, writing
from desdl_scrapy.tables.files import csvfiles, dtor, jsonfiles, spreadsheet
from desdl_scrapy.tables.inference import infer_scheme
from desdl_scrapy.tables.scheme import Atom, Object, Table

_FORMATS = {
    ".jsonl": "jsonl",
    ".jl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
    ".csv": "csv",
    ".xml": "dtor",
}
SUFFIXES = tuple(_FORMATS)
# The `_site` of objects that were stored from a file, with no site named.
FILE_SITE = "file"


class Repository:
    """Objects that are read afresh, one at a time, whenever they are iterated."""

    def __init__(
        self,
        name: str,
        objects: Callable[[], Iterable[Object]],
        scheme: Callable[[], Table] | None = None,
    ) -> None:
        self.name = name
        self._objects = objects
        self._scheme = scheme

    def __iter__(self) -> Iterator[Object]:
        return iter(self._objects())

    @cached_property
    def scheme(self) -> Table:
        """Unless the source states its scheme, this takes a pass over the objects."""
        return self._scheme() if self._scheme else infer_scheme(self, self.name)


def read_repository(path: Path | str) -> Repository:
    path = Path(path)
    file_format = format_of(path)
    with reading(path):  # a wrong path is reported now, not halfway through the caller's work
        pass
    match file_format:
        case "dtor":
            return Repository(path.stem, partial(_dtor_objects, path), partial(_dtor_scheme, path))
        case "csv":
            objects = partial(_text_objects, path, csvfiles.read_csv)
            return Repository(path.stem, objects, partial(_csv_scheme, path))
        case "json":
            return Repository(path.stem, partial(_text_objects, path, jsonfiles.read_json))
        case _:
            return Repository(path.stem, partial(_text_objects, path, jsonfiles.read_json_lines))


def write_repository(
    objects: Iterable[Object], path: Path | str, scheme: Table | None = None
) -> None:
    """Replaces the file once all is written. A `scheme` is extended to fit the objects."""
    path = Path(path)
    file_format = format_of(path)
    with writing(path) as file:
        write_objects(objects, file, file_format, scheme)


def write_objects(
    objects: Iterable[Object], file: BinaryIO, file_format: str, scheme: Table | None = None
) -> None:
    """Writes to an open file, in a format that `format_of` gave."""
    if not scheme and isinstance(objects, Repository) and file_format in ("dtor", "csv"):
        scheme = objects.scheme
    match file_format:
        case "dtor":
            dtor.write_dtor(file, objects, scheme)
        case "csv":
            spreadsheet.write_csv(file, objects, scheme)
        case "json":
            jsonfiles.write_json(file, objects)
        case _:
            jsonfiles.write_json_lines(file, objects)


def format_of(path: Path) -> str:
    if file_format := _FORMATS.get(path.suffix.lower()):
        return file_format
    cure = "use a .jsonl, .json, .csv or .xml file"
    raise InputError("the suffix names no format of repository", at=path, cure=cure)


@contextmanager
def _text(path: Path) -> Iterator[TextIO]:
    """Opens UTF-8, or the UTF-16 that a byte-order mark names."""
    with reading(path) as file:
        encoding = webencodings.decode(file.read(2), "utf-8")[1].name
        file.seek(0)
        with io.TextIOWrapper(
            file, "utf-8-sig" if encoding == "utf-8" else "utf-16", newline=""
        ) as text:
            yield text


def _text_objects(path: Path, read: Callable[[TextIO, str], Iterator[Object]]) -> Iterator[Object]:
    with _text(path) as file:
        yield from read(file, str(path))


def _csv_scheme(path: Path) -> Table:
    with _text(path) as file:
        header = csvfiles.read_header(file, str(path))
    return Table(path.stem, (tuple(Atom(name) for name in header if not name.startswith("_")),))


def _dtor_objects(path: Path) -> Iterator[Object]:
    with reading(path) as file:
        yield from dtor.read_dtor(file, str(path))


def _dtor_scheme(path: Path) -> Table:
    with reading(path) as file:
        stated = dtor.read_dtor_scheme(file, str(path))
    # A file that was edited may hold more than its scheme says.
    name = stated.name if stated and stated.name else path.stem
    return infer_scheme(_dtor_objects(path), name, stated)
