"""The scheme of some objects, and the variant that a row belongs to.

Two structures are one variant when they share more than half of the smaller one's columns.
"""

from collections.abc import Callable, Iterable, Sequence
from collections.abc import Set as AbstractSet
from dataclasses import dataclass, field
from itertools import combinations

from desdl_scrapy.errors import InputError
from desdl_scrapy.tables.scheme import Atom, AtomList, Column, Object, Table, Variant

# Past this many variants of one table, a row joins the nearest.
MAX_VARIANTS = 100
MAX_COLUMNS = 10_000

# A filled cell: the name of its column, and the kind of thing that it holds.
_Cell = tuple[str, type[Column]]
# Rows with many optional columns have countless shapes, so only the latest are remembered.
_SHAPES_REMEMBERED = 4096


def infer_scheme(objects: Iterable[Object], name: str = "", given: Table | None = None) -> Table:
    """A scheme that has a variant for every row, found in one pass.

    The variants and columns of a `given` scheme keep their places; new ones follow them.
    """
    level = _Level(given)
    level.add(objects)
    return level.finish(name or (given.name if given else ""))


def variant_of(table: Table, row: Object) -> int:
    """The index of the smallest variant that holds the row or, with none, of the nearest."""
    return variant_finder(table)(row) if len(table.variants) > 1 else 0


def variant_finder(table: Table) -> Callable[[Object], int]:
    """`variant_of` for many rows of one table."""
    variants = [{(column.name, type(column)) for column in each} for each in table.variants]
    known: dict[tuple[object, ...], list[int]] = {}

    def find(row: Object) -> int:
        shape = _shape(row)
        if (holders := known.get(shape)) is None:
            if len(known) > _SHAPES_REMEMBERED:
                known.clear()
            cells = set(_cells(row))
            holders = known[shape] = _holders(variants, cells) or [_nearest(variants, cells)]
        if len(holders) == 1:
            return holders[0]
        # Variants that are alike at this level may differ in their inner tables.
        return next((each for each in holders if _holds(table.variants[each], row)), holders[0])

    return find if len(variants) > 1 else lambda row: 0


def _shape(row: Object) -> tuple[object, ...]:
    """Equal for rows that fill the same cells, and quicker to make than the cells."""
    kinds = [
        type(cell) if type(cell) is not list else (type(cell[0]),) if cell else None
        for cell in row.values()
    ]
    return (*row, *kinds)


def _cells(row: Object) -> list[_Cell]:
    cells: list[_Cell] = []
    for name, cell in row.items():
        if cell is None or name.startswith("_"):
            continue
        if not isinstance(cell, list):
            cells.append((name, Atom))
        elif cell:
            cells.append((name, Table if isinstance(cell[0], dict) else AtomList))
    return cells


def _holds(variant: Variant, row: Object) -> bool:
    columns = {(column.name, type(column)): column for column in variant}
    held = [columns.get(cell) for cell in _cells(row)]
    return all(held) and all(
        any(_holds(each, inner) for each in column.variants)
        for column in held
        if isinstance(column, Table)
        for inner in row[column.name]
    )


def _holders(variants: Sequence[AbstractSet[_Cell]], cells: AbstractSet[_Cell]) -> list[int]:
    holders = (index for index, variant in enumerate(variants) if cells <= variant)
    return sorted(holders, key=lambda index: len(variants[index]))


def _nearest(variants: Sequence[AbstractSet[_Cell]], cells: AbstractSet[_Cell]) -> int:
    return max(range(len(variants)), key=lambda index: _likeness(variants[index], cells))


def _likeness(one: Iterable[_Cell], other: Iterable[_Cell]) -> float:
    """The share of the smaller structure's columns that the other one has too."""
    smaller, larger = sorted(({name for name, _ in each} for each in (one, other)), key=len)
    return len(smaller & larger) / len(smaller) if smaller else 1


@dataclass(eq=False)
class _Draft:
    """A variant that is still growing."""

    cells: dict[_Cell, None] = field(default_factory=dict)
    inner: dict[str, "_Level"] = field(default_factory=dict)
    # Blank cells are named here too, so that a column's place does not depend on the first row.
    order: dict[str, None] = field(default_factory=dict)
    given: int | None = None

    @classmethod
    def of(cls, variant: Variant) -> "_Draft":
        cells = dict.fromkeys((column.name, type(column)) for column in variant)
        inner = {column.name: _Level(column) for column in variant if isinstance(column, Table)}
        return cls(cells, inner, given=len(variant))

    def absorb(self, other: "_Draft") -> None:
        self.cells |= other.cells
        self.order |= other.order
        for name, level in other.inner.items():
            self.inner.setdefault(name, _Level()).drafts += level.drafts

    def finish(self) -> Variant:
        cells, given = list(self.cells), self.given or 0
        places = {name: place for place, name in enumerate(self.order)}
        cells[given:] = sorted(cells[given:], key=lambda cell: places[cell[0]])
        return tuple(self.column(name, kind) for name, kind in cells)

    def column(self, name: str, kind: type[Column]) -> Column:
        if kind is Table:
            return self.inner[name].finish(name)
        return Atom(name) if kind is Atom else AtomList(name)


class _Level:
    """The variants of one table."""

    def __init__(self, given: Table | None = None) -> None:
        self.drafts = [_Draft.of(variant) for variant in given.variants] if given else []
        self.inner_by_shape: dict[tuple[object, ...], list[tuple[str, _Level]]] = {}

    def add(self, rows: Iterable[Object]) -> None:
        known = self.inner_by_shape
        for row in rows:
            shape = _shape(row)
            if (inner := known.get(shape)) is None:
                if len(known) > _SHAPES_REMEMBERED:
                    known.clear()
                inner = known[shape] = self.place(row)
            for name, level in inner:
                level.add(row[name])

    def place(self, row: Object) -> list[tuple[str, "_Level"]]:
        """Makes room for the row in a variant, and returns the levels for its inner tables."""
        cells = dict.fromkeys(_cells(row))
        draft = self.draft_for(cells.keys())
        draft.cells |= cells
        if len(draft.cells) > MAX_COLUMNS:
            cause = f"a table has more than the limit of {MAX_COLUMNS:,} columns"
            raise InputError(
                cause, cure=f"if keys like {next(reversed(cells))[0]!r} are data, make them values"
            )
        draft.order |= dict.fromkeys(row)
        tables = (name for name, kind in cells if kind is Table)
        return [(name, draft.inner.setdefault(name, _Level())) for name in tables]

    def draft_for(self, cells: AbstractSet[_Cell]) -> _Draft:
        variants = [draft.cells.keys() for draft in self.drafts]
        if holders := _holders(variants, cells):
            return self.drafts[holders[0]]
        if variants:
            nearest = _nearest(variants, cells)
            if len(variants) >= MAX_VARIANTS or _likeness(variants[nearest], cells) > 0.5:
                return self.drafts[nearest]
        self.drafts.append(_Draft())
        return self.drafts[-1]

    def finish(self, name: str) -> Table:
        while pair := self.grown_together():
            earlier, later = pair
            earlier.absorb(later)
            self.drafts.remove(later)
        return Table(name, tuple(draft.finish() for draft in self.drafts))

    def grown_together(self) -> tuple[_Draft, _Draft] | None:
        """Two variants that began apart, and that later rows have made one."""
        for earlier, later in combinations(self.drafts, 2):
            if later.given is None and _likeness(earlier.cells, later.cells) > 0.5:
                return earlier, later
        return None
