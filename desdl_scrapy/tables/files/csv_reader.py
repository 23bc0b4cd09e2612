"""Reading CSV as programs, people and spreadsheets save it. Every cell stays text."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice
from statistics import median_low
from typing import TextIO

from desdl_scrapy.errors import InputError, Location
from desdl_scrapy.files import MEGABYTE
from desdl_scrapy.tables.files.csv_writer import from_cell
from desdl_scrapy.tables.files.grid import Notify, Row, header_of, read_grid
from desdl_scrapy.tables.scheme import Object

MAX_CELL_SIZE = 64 * MEGABYTE

_DELIMITERS = ",;\t|"
_EXCEL_HINT = re.compile(r'"?sep=([,;\t|])"?\s*', re.IGNORECASE)
_SAMPLE_LINES = 50


def read_csv(file: TextIO, name: str, notify: Notify | None = None) -> Iterator[Object]:
    return read_grid(_rows(file, name), name, notify)


def read_header(file: TextIO, name: str) -> list[str]:
    """The names of the columns. The first rows are read too, lest a title be taken for them."""
    list(islice(read_csv(file, name), _SAMPLE_LINES))
    file.seek(0)
    line, cells = next(_rows(file, name), (1, []))
    return header_of(cells, Location(name, line))


def _rows(file: TextIO, name: str) -> Iterator[Row]:
    """The rows that are not empty, each with the line that it starts on."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_SIZE))
    sample = list(islice(file, _SAMPLE_LINES))
    if hint := _EXCEL_HINT.fullmatch(sample[0] if sample else ""):
        sample[0] = "\n"
    delimiter = hint[1] if hint else max(_DELIMITERS, key=lambda each: _fit(sample, each))
    # Some people type a space after every delimiter. In other files, such a space is data.
    header = next((line for line in sample if line.strip()), "")
    is_spaced = 0 < header.count(delimiter) == header.count(f"{delimiter} ")
    reader = csv.reader(
        chain(sample, file), delimiter=delimiter, skipinitialspace=is_spaced, strict=True
    )
    line = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield line, list(map(from_cell, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"this row is not CSV ({error})",
            at=Location(name, line),
            cure="close each quote, and double a quote that is part of a value",
        ) from error


def _fit(sample: list[str], delimiter: str) -> tuple[bool, int, int]:
    """How well a delimiter cuts the sample into a header and rows of the same width."""
    try:
        widths = [len(row) for row in csv.reader(sample, delimiter=delimiter) if any(row)] or [0]
    except csv.Error:
        return False, 0, 0
    # Under a title, the rows still show the delimiter, and so that the title is no header.
    width = widths[0] if widths[0] > 1 else median_low(widths)
    return widths[0] > 1, widths.count(width) * (width > 1), width
