"""Bottom-up extraction (DEByE section 3.2): find every value, then gather neighbours into rows."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from desdl_scrapy.page.tree import Element, Node
from desdl_scrapy.tables.scheme import AtomList, Column, Object, Table, Variant
from desdl_scrapy.wrapper.cells import ColumnReader, Pair
from desdl_scrapy.wrapper.copies import without_copies
from desdl_scrapy.wrapper.labels import Scan
from desdl_scrapy.wrapper.rules import ColumnRules, TableRules
from desdl_scrapy.wrapper.voting import Testimony


@dataclass
class ExtractedRow:
    """A row whose values still know their places."""

    cells: dict[str, "Pair | list[Pair] | list[ExtractedRow]"]

    def plain(self, *, sourced: bool = False) -> Object:
        """With `sourced`, each text carries the markup that its type may need."""
        return {name: _plain(cell, sourced) for name, cell in self.cells.items()}

    def pairs(self, above: str = "") -> Iterator[tuple[str, Pair]]:
        """Every value, with the dotted path of its column."""
        for name, cell in self.cells.items():
            for each in cell if isinstance(cell, list) else [cell]:
                if isinstance(each, ExtractedRow):
                    yield from each.pairs(f"{above}{name}.")
                else:
                    yield above + name, each


def _plain(cell: Pair | ExtractedRow | list[Pair] | list[ExtractedRow], sourced: bool) -> object:
    if isinstance(cell, list):
        return [_plain(each, sourced) for each in cell]
    if isinstance(cell, ExtractedRow):
        return cell.plain(sourced=sourced)
    return cell.place.sourced.cut(cell.value) if sourced else cell.value


def column_for(variant: Variant, rules: ColumnRules | TableRules) -> Column | None:
    """The variant's column that the rules fill. One name may be an atom here and a list there."""
    is_list = isinstance(rules, ColumnRules) and rules.is_list
    for column in variant:
        if (
            column.name == rules.name
            and isinstance(column, Table) == isinstance(rules, TableRules)
            and isinstance(column, AtomList) == is_list
        ):
            return column
    return None


class Assembly:
    """Extracts from one page.

    If `testimony` is given, every voting witness is asked, and what it says is counted there.
    """

    def __init__(self, scan: Scan, testimony: Counter[Testimony] | None = None) -> None:
        self.scan = scan
        self.testimony = testimony
        self._row_finders: dict[int, _RowFinder] = {}

    def objects(self, table: TableRules, scheme: Table) -> list[ExtractedRow]:
        return self._rows(table, scheme, self._find(table, ()), ())

    def _find(self, table: TableRules, route: tuple[int, ...]) -> list[Pair]:
        """The pairs of a table and its inner tables, less those that lie outside its rows."""
        row_of = None
        if isinstance(table.rows, tuple):
            elements = (element for rule in table.rows for element in rule.elements(self.scan))
            row_of = self._row_finders[id(table)] = _RowFinder(elements)
        pairs: list[Pair] = []
        for index, column in enumerate(table.columns):
            if isinstance(column, TableRules):
                inner = self._find(column, (*route, index))
                pairs += [each for each in inner if not row_of or row_of(each.place.element)]
                continue
            reader = ColumnReader(column, (*route, index), self.scan)
            if table.rows == "page":
                pairs += reader.on_page(ask_all=self.testimony is not None)
            elif row_of is None or column.shared:
                pairs += reader.anywhere()
            else:
                pairs += reader.in_rows(row_of, ask_all=self.testimony is not None)
        return pairs

    def _cell(self, column: ColumnRules, pairs: list[Pair], path: tuple[str, ...]) -> list[Pair]:
        reader = ColumnReader(column, pairs[0].route, self.scan)
        elected = reader.settle(pairs)
        if self.testimony is not None and column.witnesses:
            name = ".".join((*path, column.name))
            self.testimony.update(
                Testimony(name, *each) for each in reader.verdicts(pairs, elected)
            )
        return elected

    def _position(self, pair: Pair) -> tuple[int, int, tuple[int, ...]]:
        return pair.position(self.scan)

    def _rows(
        self, table: TableRules, scheme: Table, pairs: list[Pair], path: tuple[str, ...]
    ) -> list[ExtractedRow]:
        depth = len(path)
        if table.rows == "page":
            groups = [pairs]
        else:
            shared = {
                index
                for index, column in enumerate(table.columns)
                if isinstance(column, ColumnRules) and column.shared
            }
            pairs = sorted(pairs, key=self._position)
            own = [pair for pair in pairs if pair.route[depth] not in shared]
            if table.rows == "order":
                groups = _runs(table, own, depth)
            else:
                row_of = self._row_finders[id(table)]
                by_row: dict[int, list[Pair]] = defaultdict(list)
                for pair in own:
                    by_row[row_of(pair.place.element)].append(pair)
                if not self.scan.is_literal and self.scan.page.document.select_one("[rowspan]"):
                    self._spread(by_row, row_of.numbers)
                groups = list(by_row.values())
            for index in shared:
                self._share([pair for pair in pairs if pair.route[depth] == index], groups)
        rows = [row for group in groups if (row := self._row(table, scheme, group, path)).cells]
        if self.scan.is_literal or len(rows) < 2:
            return rows
        if isinstance(table.rows, tuple) and len(table.columns) > 1:
            rows = [row for row in rows if not _is_hearsay(row)] or rows
        return without_copies(rows, _last_element, _values_of)

    def _spread(self, rows: dict[int, list[Pair]], numbers: dict[Element, int]) -> None:
        """Gives the values of a cell that spans rows to each of those that lacks the column."""
        spread: dict[int, list[Pair]] = defaultdict(list)
        for pair in (pair for pairs in rows.values() for pair in pairs):
            cell = pair.place.element.closest("td, th")
            for row in () if cell is None else self.scan.grid_of(cell).spanned_rows.get(cell, ()):
                own = rows.get(number := numbers.get(row, 0))
                if own and all(each.route != pair.route or each.is_witness for each in own):
                    spread[number].append(pair)
        for number, pairs in spread.items():
            rows[number][:0] = pairs

    def _share(self, headings: list[Pair], groups: list[list[Pair]]) -> None:
        """Gives each row the last heading before its end, or the only one that there is."""
        ends = [self._position(group[-1]) for group in groups]
        passed = 0
        for group, end in zip(groups, ends, strict=True):
            while passed < len(headings) and self._position(headings[passed]) <= end:
                passed += 1
            if passed or len(headings) == 1:
                group.insert(0, headings[max(passed - 1, 0)])

    def _row(
        self, table: TableRules, scheme: Table, pairs: list[Pair], path: tuple[str, ...]
    ) -> ExtractedRow:
        found: dict[int, list[Pair]] = defaultdict(list)
        for pair in pairs:
            found[pair.route[len(path)]].append(pair)
        variant = _fittest(scheme.variants, [table.columns[index] for index in found])
        cells: dict[str, Pair | list[Pair] | list[ExtractedRow]] = {}
        for index, own in found.items():
            rules = table.columns[index]
            column = column_for(variant, rules)
            if isinstance(rules, TableRules):
                if isinstance(column, Table) and (
                    rows := self._rows(rules, column, own, (*path, rules.name))
                ):
                    cells[rules.name] = rows
            elif column is not None:
                values = self._cell(rules, own, path)
                cells[rules.name] = values if rules.is_list else values[0]
        return ExtractedRow(
            {column.name: cells[column.name] for column in variant if column.name in cells}
        )


class _RowFinder:
    """Gives the number, from 1, of the innermost row element around an element. Outside it is 0."""

    def __init__(self, rows: Iterable[Element]) -> None:
        self.numbers = {row: number for number, row in enumerate(dict.fromkeys(rows), 1)}
        self._known: dict[Node, int] = dict(self.numbers.items())

    def __call__(self, element: Element) -> int:
        trail = []
        node: Node | None = element
        while node is not None and node not in self._known:
            trail.append(node)
            node = node.parent
        number = 0 if node is None else self._known[node]
        self._known.update(dict.fromkeys(trail, number))
        return number


def _is_hearsay(row: ExtractedRow) -> bool:
    """Whether a row has only one value, and that is from a witness."""
    pairs = [pair for _, pair in row.pairs()]
    return len(pairs) == 1 and pairs[0].is_witness


def _last_element(row: ExtractedRow) -> Element:
    """An element of the row's own. Its first value may be a heading that other rows share."""
    return [*row.pairs()][-1][1].place.element


def _values_of(row: ExtractedRow) -> frozenset[object]:
    return frozenset((column, pair.value) for column, pair in row.pairs())


def _fittest(variants: Sequence[Variant], found: list[ColumnRules | TableRules]) -> Variant:
    """The variant that explains most of what was found, and lacks least."""
    if len(variants) == 1:
        return variants[0]
    return max(
        variants,
        key=lambda variant: (
            sum(column_for(variant, rules) is not None for rules in found),
            -len(variant),
        ),
    )


def _runs(table: TableRules, pairs: list[Pair], depth: int) -> list[list[Pair]]:
    """Rows with no element around them.

    One ends where an atom comes again, or where a column comes that belongs before all of its own.
    """
    runs: list[list[Pair]] = []
    seen: dict[int, Pair] = {}
    for pair in pairs:
        index = pair.route[depth]
        column = table.columns[index]
        is_atom = isinstance(column, ColumnRules) and not column.is_list
        earlier = seen.get(index)
        if is_atom and earlier and earlier.rank != pair.rank and earlier.value == pair.value:
            continue  # two rules have found one value
        is_back = bool(seen) and index <= min(seen) and index < runs[-1][-1].route[depth]
        if not runs or (is_atom and earlier) or is_back:
            runs.append([])
            seen = {}
        runs[-1].append(pair)
        seen[index] = pair
    return runs
