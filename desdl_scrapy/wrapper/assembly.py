"""Bottom-up extraction (DEByE section 3.2): find every value, then gather neighbours into rows."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from desdl_scrapy.page.tree import Element, Node
from desdl_scrapy.tables.scheme import AtomList, Column, Object, Table, Variant
from desdl_scrapy.wrapper.labels import Scan
from desdl_scrapy.wrapper.places import Place
from desdl_scrapy.wrapper.rules import ColumnRules, Rule, TableRules


class Pair(NamedTuple):
    """An attribute-value pair. `route` numbers its column at each level of the pattern."""

    value: str
    offset: int
    place: Place
    route: tuple[int, ...]
    rule: Rule
    rank: int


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


def assemble(table: TableRules, scheme: Table, scan: Scan) -> list[ExtractedRow]:
    assembly = _Assembly(scan)
    return assembly.rows(table, scheme, assembly.find(table, ()), 0)


class _Assembly:
    def __init__(self, scan: Scan) -> None:
        self.scan = scan
        self.wrappers: dict[int, dict[Node, Element | None]] = {}

    def find(self, table: TableRules, route: tuple[int, ...]) -> list[Pair]:
        """The pairs of a table and its inner tables, less those that lie outside its rows."""
        pairs: list[Pair] = []
        shared: list[Pair] = []
        for index, column in enumerate(table.columns):
            if isinstance(column, TableRules):
                pairs += self.find(column, (*route, index))
            else:
                found = self._find_column(column, (*route, index), table.rows == "page")
                (shared if column.shared else pairs).extend(found)
        if isinstance(table.rows, tuple):
            self.wrappers[id(table)] = {
                element: element for rule in table.rows for element in rule.elements(self.scan)
            }
            pairs = [pair for pair in pairs if self._wrapper(table, pair) is not None]
        return pairs + shared

    def _find_column(self, column: ColumnRules, route: tuple[int, ...], once: bool) -> list[Pair]:
        """A column that a page has `once` needs no more rules after one has found it."""
        pairs: list[Pair] = []
        for rank, rule in enumerate(column.rules):
            if once and pairs and (rule.fallback or not column.is_list):
                break
            found = rule.find(self.scan, rule.prefer) if once and rule.prefer else []
            found = found or rule.find(self.scan)
            pairs += [Pair(*each, route, rule, rank) for each in found]
        return pairs

    def _wrapper(self, table: TableRules, pair: Pair) -> Element | None:
        known = self.wrappers[id(table)]
        trail = []
        node: Node | None = pair.place.element
        while node is not None and node not in known:
            trail.append(node)
            node = node.parent
        wrapper = None if node is None else known[node]
        known.update(dict.fromkeys(trail, wrapper))
        return wrapper

    def _position(self, pair: Pair) -> tuple[int, int, tuple[int, ...]]:
        return self.scan.positions[pair.place.first], pair.place.offset + pair.offset, pair.route

    def rows(
        self, table: TableRules, scheme: Table, pairs: list[Pair], depth: int
    ) -> list[ExtractedRow]:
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
                wrapped = defaultdict(list)
                for pair in own:
                    wrapped[self._wrapper(table, pair)].append(pair)
                groups = list(wrapped.values())
            for index in shared:
                self._share([pair for pair in pairs if pair.route[depth] == index], groups)
        rows = (self._row(table, scheme, group, depth) for group in groups)
        return [row for row in rows if row.cells]

    def _share(self, headings: list[Pair], groups: list[list[Pair]]) -> None:
        """Gives each row the last heading before its end, or the only one that there is."""
        ends = [self._position(group[-1]) for group in groups]
        passed = 0
        for group, end in zip(groups, ends, strict=True):
            while passed < len(headings) and self._position(headings[passed]) <= end:
                passed += 1
            if passed or len(headings) == 1:
                group.insert(0, headings[max(passed - 1, 0)])

    def _row(self, table: TableRules, scheme: Table, pairs: list[Pair], depth: int) -> ExtractedRow:
        found: dict[int, list[Pair]] = defaultdict(list)
        for pair in pairs:
            found[pair.route[depth]].append(pair)
        variant = _fittest(scheme.variants, [table.columns[index] for index in found])
        cells: dict[str, Pair | list[Pair] | list[ExtractedRow]] = {}
        for index, own in found.items():
            rules = table.columns[index]
            column = column_for(variant, rules)
            if isinstance(rules, TableRules):
                if isinstance(column, Table) and (rows := self.rows(rules, column, own, depth + 1)):
                    cells[rules.name] = rows
            elif column is not None:
                cells[rules.name] = self._list(own) if rules.is_list else _best(own)
        return ExtractedRow(
            {column.name: cells[column.name] for column in variant if column.name in cells}
        )

    def _list(self, pairs: list[Pair]) -> list[Pair]:
        """A text that holds a whole list counts once, though a page may show it twice."""
        originals: dict[str, Place] = {}
        pairs = [
            pair
            for pair in pairs
            if not pair.rule.cut.split
            or originals.setdefault(pair.place.text, pair.place) is pair.place
        ]
        first = min(pairs, key=lambda pair: pair.rank)
        if first.rule.fallback or all(pair.rank == first.rank for pair in pairs):
            return [pair for pair in pairs if pair.rank == first.rank]
        owners: dict[Node, int] = {}
        kept = [
            pair
            for pair in pairs
            if not pair.rule.fallback
            and owners.setdefault(pair.place.first, pair.rank) == pair.rank
        ]
        return sorted(kept, key=self._position)


def _best(pairs: list[Pair]) -> Pair:
    if len(pairs) == 1:
        return pairs[0]

    def standing(pair: Pair) -> tuple[int, bool]:
        return pair.rank, not (pair.rule.prefer and pair.place.element.matches(pair.rule.prefer))

    return min(pairs, key=standing)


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
