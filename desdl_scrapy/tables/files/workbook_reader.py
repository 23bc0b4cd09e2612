"""Reading a workbook, ours or a user's own. `workbook` describes the layout."""

import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time
from typing import Any, BinaryIO

import openpyxl

from desdl_scrapy.errors import DesdlError, InputError, Location
from desdl_scrapy.files import MEGABYTE
from desdl_scrapy.tables.files.column_types import as_json_values
from desdl_scrapy.tables.files.grid import Notify, Row, header_of, read_grid
from desdl_scrapy.tables.files.jsonfiles import conform
from desdl_scrapy.tables.files.workbook import LAYOUT, PARENT, ROW, from_json, unescaped
from desdl_scrapy.tables.scheme import MAX_DEPTH, Object

MAX_UNPACKED_BYTES = 2048 * MEGABYTE


def read_workbook(file: BinaryIO, name: str, notify: Notify) -> Iterator[Object]:
    with _reader(file, name) as reader:
        for row in reader.objects(notify):
            yield conform(row)


def read_workbook_header(file: BinaryIO, name: str) -> list[str]:
    """The first sheet's headings, where each is one plain column."""
    with _reader(file, name) as reader:
        return reader.header()


@contextmanager
def _reader(file: BinaryIO, name: str) -> Iterator["_WorkbookReader"]:
    try:
        if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) > MAX_UNPACKED_BYTES:
            cause = f"unpacks to over the limit of {MAX_UNPACKED_BYTES // MEGABYTE} MB"
            raise InputError(cause, at=name, cure="save it as CSV")
        yield _WorkbookReader(file, name)
    except DesdlError as error:
        error.at = error.at or name
        raise
    except Exception as error:  # openpyxl lets out whatever the zip and XML readers raise
        raise InputError(
            f"cannot be read as a workbook ({str(error)[:200]})",
            at=name,
            cure="save it as .xlsx, without a password",
        ) from error


class _WorkbookReader:
    def __init__(self, file: BinaryIO, name: str) -> None:
        self._file, self._name = file, name
        self._book = self._load(data_only=False)
        self._shown = [
            each.title for each in self._book.worksheets if each.sheet_state == "visible"
        ]
        self._layout: dict[str, list[Object]] = defaultdict(list)
        if LAYOUT in self._book.sheetnames:
            for entry in read_grid(self._rows(LAYOUT), name):
                self._layout[entry["sheet"]].append(entry)
        inner = {each.get("inner sheet") for entries in self._layout.values() for each in entries}
        self._top, *self._others = [title for title in self._shown if title not in inner]

    def header(self) -> list[str]:
        _, cells = next(self._rows(self._top), (1, ()))
        return [] if self._layout else header_of(cells, Location(self._name, 1))

    def objects(self, notify: Notify) -> Iterator[Object]:
        filled = [title for title in self._others if next(self._rows(title), None)]
        if filled:
            notify(
                f"{self._name}: only the sheet {self._top!r} is read, and not {filled[0]!r}; "
                "put the one that you want first"
            )
        return self._table(self._top, notify, 1)

    def _table(self, title: str, notify: Notify, depth: int) -> Iterator[Object]:
        if title not in self._book.sheetnames or depth > MAX_DEPTH:
            raise InputError(f"the sheet {title!r} of an inner table is gone", cure="restore it")
        entries = self._layout[title]
        inner: dict[str, dict[Any, list[Object]]] = {}
        for entry in (each for each in entries if each["holds"] == "table"):
            by_parent = inner[entry["column"]] = defaultdict(list)
            for row in self._table(entry["inner sheet"], notify, depth + 1):
                by_parent[row.pop(PARENT, None)].append(row)
            if None in by_parent:
                cause = f"a row of the sheet {entry['inner sheet']!r} has no {PARENT}"
                raise InputError(cause, cure=f"give it the {ROW} of the row that it belongs to")
        place = self._name if depth == 1 else f"{self._name} [{title}]"
        for row in read_grid(self._rows(title), place, notify):
            number = row.pop(ROW, None) if inner else None
            for entry in entries:
                column, holds = entry["column"], entry["holds"]
                if holds == "table" and (rows := inner[column].get(number)):
                    row[column] = rows
                elif holds == "table":
                    row.pop(column, None)
                elif (cell := row.get(column)) is not None and holds == "lines":
                    row[column] = [line for line in re.split(r"\r?\n", str(cell)) if line]
                elif cell is not None:
                    row[column] = from_json(cell)
            yield row

    def _load(self, *, data_only: bool) -> Any:
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions, which are unread
            return openpyxl.load_workbook(self._file, read_only=True, data_only=data_only)

    def _rows(self, title: str) -> Iterator[Row]:
        results: Iterator[tuple[int, Any]] | None = None  # opened at the first formula
        for line, cells in _numbered(self._book[title]):
            if formulas := [at for at, cell in enumerate(cells) if cell.data_type == "f"]:
                results = results or _numbered(self._load(data_only=True)[title])
                cells = next(row for number, row in results if number == line)
                if any(cells[at].value is None and cells[at].data_type == "n" for at in formulas):
                    raise InputError(
                        "a formula in this row has no saved result",
                        at=Location(self._name, line),
                        cure="open the workbook in a spreadsheet, and save it",
                    )
            values = list(map(_value, cells))
            if any(str(value).strip() for value in values):
                yield line, values


def _numbered(sheet: Any) -> Iterator[tuple[int, Any]]:
    sheet.reset_dimensions()  # some programs state them wrongly, which would cut the table short
    return enumerate(sheet.iter_rows(), 1)


def _value(cell: Any) -> Any:
    match cell.value:
        case None:
            return ""
        case str(text):
            return unescaped(text)
        case int(number) if type(number) is int and re.fullmatch("00+", cell.number_format):
            return str(number).zfill(len(cell.number_format))  # a code, shown as 007
        case datetime() as moment if moment.time() == time() and "h" not in cell.number_format:
            return moment.date().isoformat()
    return as_json_values(cell.value)
