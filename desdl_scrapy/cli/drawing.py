"""Nested tables on a terminal. Harvested text never acts as markup or as an escape code."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby, islice
from typing import Any

from rich import box
from rich.cells import cell_len
from rich.console import Console, Group, RenderableType
from rich.table import Table as Grid
from rich.text import Text

from desdl_scrapy.tables.changes import spread_changes
from desdl_scrapy.tables.inference import infer_scheme, variant_finder
from desdl_scrapy.tables.json_text import to_json
from desdl_scrapy.tables.scheme import (
    Atom,
    AtomList,
    Column,
    Object,
    Table,
    Variant,
    is_blank,
    is_inner_table,
)

# Drawing is slow, and nobody reads a million rows. A pipe or a file gets everything.
MAX_ROWS = 200
_MAX_CHARACTERS = 500

# Control characters, the marks that reverse the direction of text, and halves of surrogate pairs.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_NARROWEST_COLUMN = 12
_BORDERS = 3


def show_objects(objects: Iterable[Object], scheme: Table | None = None) -> None:
    remaining = iter(objects)
    shown = list(map(spread_changes, islice(remaining, MAX_ROWS)))
    console = Console()
    if shown:
        console.print(draw_objects(shown, scheme, console.width))
    if more := sum(1 for _ in remaining):
        note = f"The first {len(shown)} of {len(shown) + more:,} objects. A pipe or -o gets all."
        Console(stderr=True).print(Text(note, "dim"))
    elif not shown:
        Console(stderr=True).print(Text("No objects.", "dim"))


def show_skeleton(scheme: Table) -> None:
    Console().print(_skeleton(scheme))


def draw_objects(
    objects: Sequence[Object], scheme: Table | None = None, width: int = 80
) -> RenderableType:
    return _table(infer_scheme(objects, given=scheme), objects, width)


def _skeleton(table: Table) -> RenderableType:
    """The scheme as an empty table, with one for each variant."""
    grids = []
    for variant in table.variants:
        grid = _grid(column.name for column in variant)
        grid.add_row(*map(_empty_cell, variant))
        grids.append(grid)
    return Group(*grids)


def safe_text(value: Any, style: str = "") -> Text:
    text = value if isinstance(value, str) else to_json(value).decode()
    if len(text) > _MAX_CHARACTERS:
        text = f"{text[:_MAX_CHARACTERS]}…"
    text = _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))
    return Text(text, style, overflow="fold")


def _empty_cell(column: Column) -> RenderableType:
    match column:
        case Atom():
            return Text("atom", "dim")
        case AtomList():
            return Text("{atom}", "dim")
        case Table():
            return _skeleton(column)


def _grid(names: Iterable[str]) -> Grid:
    grid = Grid(box=box.ROUNDED, border_style="dim")
    for name in names:
        grid.add_column(safe_text(name), overflow="fold")
    return grid


def _table(table: Table, rows: Sequence[Object], width: int) -> RenderableType:
    runs = groupby(rows[:MAX_ROWS], key=variant_finder(table))
    parts = [_rows(table.variants[index], list(run), width) for index, run in runs]
    return Group(*parts, *_rest(rows))


def _rest(items: Sequence[object]) -> list[Text]:
    return [Text(f"and {len(items) - MAX_ROWS:,} more", "dim")] if len(items) > MAX_ROWS else []


def _rows(variant: Variant, rows: list[Object], width: int) -> RenderableType:
    """Rows of one variant: side by side where the columns fit, else each as a card."""
    filled = dict.fromkeys(name for row in rows for name in row if not is_blank(row[name]))
    names = list({column.name: None for column in variant if column.name in filled} | filled)
    tables = {column.name: column for column in variant if isinstance(column, Table)}

    def cell(row: Object, name: str, room: int) -> RenderableType:
        return _cell(row.get(name), tables.get(name), room)

    needs = {name: _least_width(name, rows) for name in names}
    if (spare := width - 1 - sum(needs.values())) >= 0:
        grid = _grid(names)
        grid.show_lines = any(isinstance(row.get(name), list) for row in rows for name in names)
        for row in rows:
            grid.add_row(*(cell(row, name, needs[name] - _BORDERS + spare) for name in names))
        return grid
    cards = _grid(["", ""])
    cards.show_header = False
    room = width - 1 - 2 * _BORDERS - max(map(cell_len, names), default=0)
    for row in rows:
        for name in names:
            if not is_blank(row.get(name)):
                cards.add_row(safe_text(name, "bold"), cell(row, name, room))
        cards.add_section()
    return cards


def _least_width(name: str, rows: Sequence[Object]) -> int:
    """The width, with its border, below which a column is hard to read."""
    width = cell_len(name)
    for cell in (row.get(name) for row in rows[:MAX_ROWS]):
        if cell and is_inner_table(cell):
            inner = (1 + sum(_least_width(each, [row]) for each in row) for row in cell[:MAX_ROWS])
            width = max(width, *inner)
        elif not is_blank(cell):
            width = max(width, min(cell_len(str(cell)), _NARROWEST_COLUMN))
    return width + _BORDERS


def _cell(cell: Any, table: Table | None, width: int) -> RenderableType:
    if is_blank(cell):
        return ""
    if is_inner_table(cell):
        return _table(table or infer_scheme(cell), cell, width)
    if isinstance(cell, list):
        return Text("\n").join([*map(safe_text, cell[:MAX_ROWS]), *_rest(cell)])
    if isinstance(cell, dict):
        return Text("\n").join(safe_text(f"{name}: {value}") for name, value in cell.items())
    return safe_text(cell)
