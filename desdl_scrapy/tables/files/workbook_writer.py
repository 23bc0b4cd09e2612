"""Writing a workbook, in which text stays text. `workbook` describes the layout."""

import re
from collections.abc import Iterable
from typing import Any, BinaryIO

import openpyxl
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Font

from desdl_scrapy.errors import DesdlError
from desdl_scrapy.tables.files.column_types import (
    ColumnType,
    Kind,
    as_json_values,
    kind_of,
    row_type,
)
from desdl_scrapy.tables.files.grid import MAX_ROWS
from desdl_scrapy.tables.files.spool import Spool
from desdl_scrapy.tables.files.workbook import (
    LAYOUT,
    LAYOUT_HEADER,
    PARENT,
    ROW,
    escaped,
    from_json,
)
from desdl_scrapy.tables.json_text import to_json
from desdl_scrapy.tables.scheme import CELL_NOTES, Object, Table

MAX_COLUMNS = 16_384
MAX_CELL_LENGTH = 32_767

_PLAIN = (Kind.NOTHING, Kind.BOOLEAN, Kind.INTEGER, Kind.FLOAT, Kind.TEXT)
_NOT_IN_TITLE = re.compile(r"[\\/*?:\[\]'\0-\x1f]")


def write_workbook(file: BinaryIO, objects: Iterable[Object], scheme: Table | None) -> None:
    book = openpyxl.Workbook(write_only=True)
    layout: list[tuple[str, ...]] = [LAYOUT_HEADER]
    try:
        with Spool() as spool:
            row = row_type(spool.keep(map(as_json_values, objects)), scheme)
            sheet = _SheetWriter(book, (scheme and scheme.name) or "Objects", row, layout)
            for each in spool:
                sheet.write(each)
    except DesdlError:
        for unfinished in book.worksheets:
            unfinished.close()
        raise
    hidden = book.create_sheet(LAYOUT)
    hidden.sheet_state = "hidden"
    for line in layout:
        hidden.append([_text_cell(hidden, text) for text in line])
    book.save(file)


class _SheetWriter:
    """Writes the rows of one table, and hands inner rows to the writers of their own sheets."""

    def __init__(
        self, book: Any, name: str, row: ColumnType, layout: list[Any], *, is_inner: bool = False
    ) -> None:
        self._sheet = book.create_sheet(_free_title(book, name))
        self._count = 0
        self._inner: dict[str, _SheetWriter] = {}
        self._holds: dict[str, str] = {}
        self._notes = [name for name in CELL_NOTES if _is_flat(row.columns.get(name))]
        for heading, column in self._flat(row.columns, lambda notes: notes.columns).items():
            holds = self._holds[heading] = _holds(column)
            if holds == "table" and column.items:
                inner = _SheetWriter(book, heading, column.items, layout, is_inner=True)
                self._inner[heading] = inner
                layout.append((self._sheet.title, heading, holds, inner._sheet.title))
            elif holds != "value":
                layout.append((self._sheet.title, heading, holds))
        self._links = [ROW] * bool(self._inner) + [PARENT] * is_inner
        if len(self._holds) + len(self._links) > MAX_COLUMNS:
            raise _too_large(f"a table has over {MAX_COLUMNS:,} columns")
        self._sheet.freeze_panes = "A2"
        header = [_text_cell(self._sheet, heading) for heading in (*self._holds, *self._links)]
        for cell in header:
            cell.font = Font(bold=True)
        self._sheet.append(header)

    def write(self, row: Object, parent: int = 0) -> None:
        self._count += 1
        if self._count > MAX_ROWS:
            raise _too_large(f"{self._sheet.title} has over {MAX_ROWS:,} rows")
        flat = self._flat(row, lambda notes: notes or {})
        links = [self._count if name == ROW else parent for name in self._links]
        self._sheet.append([*(self._cell(name, flat.get(name)) for name in self._holds), *links])

    def _flat(self, row: Object, parts: Any) -> Object:
        """`_currency` as a column for each of the columns that it describes, as in CSV."""
        flat = {name: cell for name, cell in row.items() if name not in self._notes}
        for note in filter(row.__contains__, self._notes):
            flat |= {f"{note}.{name}": cell for name, cell in parts(row[note]).items()}
        return flat

    def _cell(self, heading: str, value: Any) -> Any:
        if value is None or value == [] or value == {}:
            return None
        match self._holds[heading]:
            case "table":
                for inner in value:
                    self._inner[heading].write(inner or {}, self._count)
                return len(value)
            case "lines":
                value = "\n".join(each for each in value if each is not None)
            case "json" if kind_of(value) not in _PLAIN or from_json(value) != value:
                value = to_json(value).decode()
        if isinstance(value, str) and len(escaped(value)) > MAX_CELL_LENGTH:
            raise _too_large(f"a value of {heading} has over {MAX_CELL_LENGTH:,} characters")
        return _text_cell(self._sheet, value) if isinstance(value, str) else value


def _holds(column: ColumnType) -> str:
    if column.kind is Kind.LIST and column.items:
        if column.items.kind is Kind.OBJECT:
            return "table"
        if column.items.kind is Kind.TEXT and "line" in column.items.forms:
            return "lines"
    return "value" if column.kind in _PLAIN else "json"


def _is_flat(notes: ColumnType | None) -> bool:
    return (
        notes is not None
        and notes.kind is Kind.OBJECT
        and all(each.kind in _PLAIN for each in notes.columns.values())
    )


def _text_cell(sheet: Any, text: str) -> Any:
    """Marked as text, so that =1+1 is no formula, and 007 keeps its zeros when it is edited."""
    cell = WriteOnlyCell(sheet, escaped(text))
    cell.data_type, cell.number_format = "s", "@"
    return cell


def _free_title(book: Any, name: str) -> str:
    taken = {title.lower() for title in (*book.sheetnames, LAYOUT, "History")}  # Excel's own
    stem = _NOT_IN_TITLE.sub("_", name)[:25] or "_"
    titles = (f"{stem} {number}" if number > 1 else stem for number in range(1, len(taken) + 2))
    return next(title for title in titles if title.lower() not in taken)


def _too_large(cause: str) -> DesdlError:
    return DesdlError(f"{cause}, more than a workbook holds", cure="write .parquet or .jsonl")
