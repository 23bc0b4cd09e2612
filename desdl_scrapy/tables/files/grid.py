"""Rows under a header, as a CSV file and a worksheet both hold them, read as objects."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from desdl_scrapy.errors import InputError, Location
from desdl_scrapy.page.folding import fold_text
from desdl_scrapy.tables.scheme import CELL_NOTES, Object

MAX_ROWS = 1_048_575  # all that a spreadsheet holds under its header

# A row that is not blank, with the number of the line that it starts on. A blank cell is "".
Row = tuple[int, Sequence[Any]]
# Tells the user of something that is no error.
Notify = Callable[[str], None]

_TOTAL = re.compile(
    r"""(?x)(?:grand[ ]|sub-?)?
    (?:tota(?:l[es]?|al|lt)|sum(?:me|ma|a)?|gesamt(?:summe|ergebnis)?|ergebnis|razem|celkem|toplam
      |итого|всего|合計|合计|総計|总计|總計|합계)
    (?:[ ](?:general|geral|generale|\(.*\)))?[ ]?:?"""
)


def read_grid(rows: Iterator[Row], name: str, notify: Notify | None = None) -> Iterator[Object]:
    """The first row names the columns."""
    header_line, cells = next(rows, (1, ()))
    header = header_of(cells, Location(name, header_line))
    notes = [column for column in header if column.partition(".")[0] in CELL_NOTES]
    line = header_line
    for line, cells in rows:
        row = {column: cell for column, cell in zip(header, cells, strict=False) if cell != ""}
        if "" in row or any(cell != "" for cell in cells[len(header) :]):
            raise InputError(
                f"this row has a value in a column that line {header_line} gives no name",
                at=Location(name, line),
                cure="name every column in the first row, delete any title above that row, "
                "and put quotes around a value that holds the delimiter",
            )
        for column in notes:
            note, dot, described = column.partition(".")
            if dot and column in row and note not in header:
                row.setdefault(note, {})[described] = row.pop(column)
        yield row
    label = next((cell for cell in cells if cell != ""), "")
    if notify and line != header_line and _TOTAL.fullmatch(fold_text(str(label))):
        notify(
            f"{Location(name, line)}: the last row, {label!r}, looks like a total, and is read as "
            "an object; delete it if it is none"
        )


def header_of(cells: Sequence[Any], at: Location) -> list[str]:
    header = [str(cell).strip() for cell in cells]
    if header and not header[0] and all(header[1:]):  # as pandas and R write their row labels
        header[0] = "column1"
    for column, uses in Counter(header).items():
        if column and uses > 1:
            raise InputError(f"two columns are named {column!r}", at=at, cure="rename one")
    return header
