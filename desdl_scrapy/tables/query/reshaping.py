"""What project, nest and unnest do to rows, once their columns are known."""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from typing import Any

from desdl_scrapy.tables.scheme import CELL_NOTES, ColumnPath, Object, is_blank, is_inner_table

Step = Callable[[Iterable[Object]], Iterable[Object]]
# Each column to keep maps to None for all of it, or to what is kept of its inner table.
Wanted = dict[str, "Wanted | None"]


def within(table: ColumnPath, step: Step, rows: Iterable[Object]) -> Iterable[Object]:
    """Applies the step to each instance of the table at that path."""
    if not table:
        return step(rows)
    name = table[0]
    return (
        row | {name: list(within(table[1:], step, row[name]))}
        if is_inner_table(row.get(name))
        else row
        for row in rows
    )


def wanted_tree(paths: Iterable[ColumnPath]) -> Wanted:
    tails: dict[str, list[ColumnPath]] = {}
    for path in paths:
        tails.setdefault(path[0], []).append(path[1:])
    return {name: wanted_tree(rest) if all(rest) else None for name, rest in tails.items()}


def project_rows(wanted: Wanted, rows: Iterable[Object]) -> Iterator[Object]:
    for row in rows:
        kept = {}
        for name, inner in wanted.items():
            if name not in row:
                continue
            if inner is None:
                kept[name] = row[name]
            elif is_inner_table(row[name]) and (table := list(project_rows(inner, row[name]))):
                kept[name] = table
        notes = _notes_on(row, kept)
        if notes or not all(map(is_blank, kept.values())):
            yield kept | notes


def nest_rows(
    columns: Collection[str], name: str, keys: Collection[str], rows: Iterable[Object]
) -> list[Object]:
    """Makes an inner table called `name` or, with no name, a list of the one column's values.

    Of the engine's keys only `keys` keep rows apart. The others stay where the rows agree.
    """
    target = name or next(iter(columns))
    result: list[Object] = []
    groups: dict[Hashable, Object] = {}
    for row in rows:
        if all(is_blank(row.get(column)) for column in columns):
            result.append(row)
            continue
        rest = _gathered(row, columns, name) if name else row | {target: list(_items(row[target]))}
        # A list of values and an inner table cannot be joined into one cell.
        identity = (_frozen(rest | {target: None}, keys), is_inner_table(rest[target]))
        if (group := groups.setdefault(identity, rest)) is rest:
            result.append(group)
            continue
        group[target] += rest[target]
        for key in [key for key in group if key != target and key.startswith("_")]:
            if group[key] != rest.get(key):
                del group[key]
    return result


def unnest_rows(
    column: str, renamed: Mapping[str, str], rows: Iterable[Object]
) -> Iterator[Object]:
    """`renamed` has new names for the inner columns whose own are taken at the outer level."""
    for row in rows:
        cell = row.get(column)
        if is_inner_table(cell):
            yield from (_spliced(row, column, _renamed(inner, renamed)) for inner in row[column])
        elif isinstance(cell, list) and cell:
            for index, atom in enumerate(cell):
                yield row | {column: atom} | _own_currency(row, column, index)
        else:
            yield row if cell != [] else {name: row[name] for name in row if name != column}


def _items(cell: Any) -> list[Any]:
    return cell if isinstance(cell, list) else [cell]


def _frozen(cell: Any, keys: Collection[str] = ()) -> Hashable:
    if isinstance(cell, dict):
        return frozenset(
            (name, _frozen(value))
            for name, value in cell.items()
            if not is_blank(value) and (name[:1] != "_" or name in keys or name in CELL_NOTES)
        )
    if isinstance(cell, list):
        return tuple(map(_frozen, cell))
    return (bool, cell) if isinstance(cell, bool) else cell  # to Python, True is 1


def _gathered(row: Object, columns: Collection[str], name: str) -> Object:
    """The row with those columns moved into an inner table, where the first of them stood."""
    inner = {column: row[column] for column in columns if column in row}
    table = [inner | _notes_on(row, inner)]
    outer = {}
    for column, cell in row.items():
        if column in inner:
            outer[name] = table
        elif column != name and column not in CELL_NOTES:
            outer[column] = cell
    return outer | _notes_on(row, row.keys() - inner.keys())


def _spliced(row: Object, column: str, inner: Object) -> Object:
    """The row with the inner row's cells in place of the column."""
    spliced: Object = {}
    for name, cell in row.items():
        if name == column:
            spliced |= {key: v for key, v in inner.items() if not is_blank(v) or key not in row}
        elif is_blank(spliced.get(name)):
            spliced[name] = cell
    for note in CELL_NOTES:
        if isinstance(row.get(note), dict) and isinstance(inner.get(note), dict):
            spliced[note] = row[note] | inner[note]
    return spliced


def _renamed(row: Object, names: Mapping[str, str]) -> Object:
    if not names:
        return row
    return {
        names.get(name, name): _renamed(cell, names) if isinstance(cell, dict) else cell
        for name, cell in row.items()
    }


def _notes_on(row: Object, columns: Collection[str]) -> Object:
    notes = {}
    for note in CELL_NOTES:
        if isinstance(by_column := row.get(note), dict) and (
            kept := {name: text for name, text in by_column.items() if name in columns}
        ):
            notes[note] = kept
    return notes


def _own_currency(row: Object, column: str, index: int) -> Object:
    """A list of prices in several currencies has a list of those."""
    by_column = row.get("_currency")
    currencies = by_column.get(column) if isinstance(by_column, dict) else None
    if isinstance(currencies, list) and len(currencies) == len(row[column]):
        return {"_currency": row["_currency"] | {column: currencies[index]}}
    return {}
