"""Repositories: files of objects, in the format that their suffix names."""

import codecs
import io
import logging
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property, partial
from importlib.util import find_spec
from pathlib import Path
from typing import BinaryIO, TextIO

import webencodings

from desdl_scrapy.errors import InputError
from desdl_scrapy.files import local_path, reading, writing
from desdl_scrapy.tables.files import csv_reader, csv_writer, dtor, jsonfiles
from desdl_scrapy.tables.files.grid import Notify
from desdl_scrapy.tables.inference import infer_scheme
from desdl_scrapy.tables.scheme import Atom, Object, Table

logger = logging.getLogger(__name__)

_FORMATS = {
    ".jsonl": "jsonl",
    ".jl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
    ".csv": "csv",
    ".xlsx": "xlsx",
    ".parquet": "parquet",
    ".xml": "dtor",
}
SUFFIXES = tuple(_FORMATS)
# The formats that hold a scheme, or at least a header, beside their objects.
FORMATS_WITH_SCHEME = ("csv", "dtor", "parquet", "xlsx")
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
    path = local_path(path)
    file_format = format_of(path)
    with reading(path):  # a wrong path is reported now, not halfway through the caller's work
        pass
    notify = cache(partial(logger.warning, "%s"))  # once, though the file is read many times
    objects = partial(_objects, path, file_format, notify)
    if file_format in FORMATS_WITH_SCHEME:
        return Repository(path.stem, objects, partial(_scheme, path, file_format, objects))
    return Repository(path.stem, objects)


def write_repository(
    objects: Iterable[Object], path: Path | str, scheme: Table | None = None, *, bom: bool = False
) -> None:
    """Replaces the file once all is written. A `scheme` is extended to fit the objects.

    `bom` starts a CSV file with the byte-order mark that tells Excel that it is UTF-8.
    """
    path = local_path(path)
    file_format = format_of(path)
    if bom and file_format != "csv":
        raise InputError("only CSV takes a byte-order mark", at=path, cure="write a .csv file")
    with writing(path) as file:
        file.write(codecs.BOM_UTF8 * bom)
        write_objects(objects, file, file_format, scheme)


def write_objects(
    objects: Iterable[Object], file: BinaryIO, file_format: str, scheme: Table | None = None
) -> None:
    """Writes to an open file, in a format that `format_of` gave."""
    if not scheme and isinstance(objects, Repository) and file_format in FORMATS_WITH_SCHEME:
        scheme = objects.scheme
    match file_format:
        case "dtor":
            dtor.write_dtor(file, objects, scheme)
        case "csv":
            csv_writer.write_csv(file, objects, scheme)
        case "parquet":
            from desdl_scrapy.tables.files.parquet import write_parquet

            write_parquet(file, objects, scheme)
        case "xlsx":
            from desdl_scrapy.tables.files.workbook_writer import write_workbook

            write_workbook(file, objects, scheme)
        case "json":
            jsonfiles.write_json(file, objects)
        case _:
            jsonfiles.write_json_lines(file, objects)


def format_of(path: Path) -> str:
    if not (file_format := _FORMATS.get(path.suffix.lower())):
        cure = "use a .jsonl, .json, .csv, .xlsx, .parquet or .xml file"
        raise InputError("the suffix names no format of repository", at=path, cure=cure)
    if file_format == "parquet" and not find_spec("pyarrow"):
        cure = "install the extra: pip install 'desdl-scrapy[parquet]'"
        raise InputError("Parquet needs pyarrow", at=path, cure=cure)
    return file_format


def _objects(path: Path, file_format: str, notify: Notify) -> Iterator[Object]:
    name = str(path)
    with reading(path) as file:
        match file_format:
            case "dtor":
                yield from dtor.read_dtor(file, name)
            case "parquet":
                from desdl_scrapy.tables.files.parquet import read_parquet

                yield from read_parquet(file, name)
            case "xlsx":
                from desdl_scrapy.tables.files.workbook_reader import read_workbook

                yield from read_workbook(file, name, notify)
            case "csv":
                yield from csv_reader.read_csv(_text(file), name, notify)
            case "json":
                yield from jsonfiles.read_json(_text(file), name)
            case _:
                yield from jsonfiles.read_json_lines(_text(file), name)


def _scheme(path: Path, file_format: str, objects: Callable[[], Iterable[Object]]) -> Table:
    with reading(path) as file:
        match file_format:
            case "csv":
                return _flat_table(path.stem, csv_reader.read_header(_text(file), str(path)))
            case "xlsx":
                from desdl_scrapy.tables.files.workbook_reader import read_workbook_header

                header = read_workbook_header(file, str(path))
                stated = _flat_table(path.stem, header) if header else None
            case "parquet":
                from desdl_scrapy.tables.files.parquet import read_parquet_scheme

                stated = read_parquet_scheme(file, str(path))
            case _:
                stated = dtor.read_dtor_scheme(file, str(path))
    # A file that was edited may hold more than its scheme says.
    return infer_scheme(objects(), (stated and stated.name) or path.stem, stated)


def _flat_table(name: str, header: list[str]) -> Table:
    return Table(name, (tuple(Atom(each) for each in header if each and not each.startswith("_")),))


def _text(file: BinaryIO) -> TextIO:
    """The file as UTF-8, or as the UTF-16 that a byte-order mark names."""
    encoding = webencodings.decode(file.read(2), "utf-8")[1].name
    file.seek(0)
    return io.TextIOWrapper(file, "utf-8-sig" if encoding == "utf-8" else "utf-16", newline="")
