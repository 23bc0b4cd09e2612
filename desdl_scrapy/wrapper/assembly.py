"""Bottom-up extraction (DEByE section 3.2): find every value, then gather neighbours into rows."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from desdl_scrapy.page.tree import Element, Node
from desdl_scrapy.tables.scheme import AtomList, Column, Object, Table, Variant
from desdl_scrapy.wrapper.copies import without_copies
from desdl_scrapy.wrapper.labels import Scan
from desdl_scrapy.wrapper.places import TEXT, Place
from desdl_scrapy.wrapper.rules import ColumnRules, Rule, TableRules
from desdl_scrapy.wrapper.voting import RULES_VOTE, STRAYED_VOTE, Testimony, elect, verdict_on


class Pair(NamedTuple):
    """An attribute-value pair.

    `route` numbers its column at each level of the pattern. `rank` numbers its rule among the
    column's rules and then its witnesses.
    """

    value: str
    offset: int
    place: Place
    route: tuple[int, ...]
    rule: Rule
    rank: int
    is_witness: bool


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

    With `is_literal`, as format 1 needs, copies of rows are kept and a cell belongs to one row.
    If `testimony` is given, every voting witness is asked, and what it says is counted there.
    """

    def __init__(
        self, scan: Scan, *, is_literal: bool, testimony: Counter[Testimony] | None = None
    ) -> None:
        self.scan = scan
        self.is_literal = is_literal
        self.testimony = testimony
        self.wrappers: dict[int, dict[Node, Element | None]] = {}

    def objects(self, table: TableRules, scheme: Table) -> list[ExtractedRow]:
        return self._rows(table, scheme, self._find(table, ()), ())

    def _find(self, table: TableRules, route: tuple[int, ...]) -> list[Pair]:
        """The pairs of a table and its inner tables, less those that lie outside its rows."""
        pairs: list[Pair] = []
        shared: list[Pair] = []
        for index, column in enumerate(table.columns):
            if isinstance(column, TableRules):
                pairs += self._find(column, (*route, index))
            else:
                found = self._find_column(column, (*route, index), table)
                (shared if column.shared else pairs).extend(found)
        if isinstance(table.rows, tuple):
            self.wrappers[id(table)] = {
                element: element for rule in table.rows for element in rule.elements(self.scan)
            }
            pairs = [pair for pair in pairs if self._wrapper(table, pair) is not None]
        return pairs + shared

    def _find_column(
        self, column: ColumnRules, route: tuple[int, ...], table: TableRules
    ) -> list[Pair]:
        """A column that a page has once needs no more rules after it is settled."""
        once = table.rows == "page"

        def find(rank: int) -> list[Pair]:
            rule = (*column.rules, *column.witnesses)[rank]
            # A list's items may stand in several containers, of which `prefer` knows one.
            is_one_text = self.is_literal or not column.is_list or rule.cut.split
            for css in (rule.prefer, "") if once and rule.prefer and is_one_text else ("",):
                if found := rule.find(self.scan, css, skip_struck=column.skip_struck):
                    return [
                        Pair(*each, route, rule, rank, rank >= len(column.rules)) for each in found
                    ]
            return []

        pairs: list[Pair] = []
        for rank, rule in enumerate(column.rules):
            if once and pairs and (rule.fallback or not column.is_list):
                break
            pairs += find(rank)
        answers = map(find, range(len(column.rules), len(column.rules) + len(column.witnesses)))
        if table.rows == "order" or column.shared:  # with no rows yet, the page is settled as one
            return pairs or next(filter(None, answers), [])
        if once and self.testimony is None:
            return self._elect(column, pairs, find) if column.witnesses else pairs
        return pairs + [pair for answer in answers for pair in answer]

    def _elect(
        self, column: ColumnRules, own: list[Pair], find: Callable[[int], list[Pair]]
    ) -> list[Pair]:
        def ask(number: int) -> list[Pair]:
            return self._answer(column, find(len(column.rules) + number))

        own = self._answer(column, own)
        # A sale changes a price's markup, and is just when the site's other copies of it lag.
        vote = RULES_VOTE if column.skip_struck or not all(map(_has_strayed, own)) else STRAYED_VOTE
        return elect(own, [each.votes for each in column.witnesses], ask, vote)

    def _answer(self, column: ColumnRules, pairs: list[Pair]) -> list[Pair]:
        if len(pairs) < 2:
            return pairs
        return self._list(pairs) if column.is_list else [_best(pairs)]

    def _cell(self, column: ColumnRules, pairs: list[Pair], path: tuple[str, ...]) -> list[Pair]:
        """A row's values for one column, from all that its rules and witnesses found there."""
        if not column.witnesses:
            return self._answer(column, pairs)

        def find(rank: int) -> list[Pair]:
            return [pair for pair in pairs if pair.rank == rank]

        own = [pair for pair in pairs if not pair.is_witness]
        elected = self._elect(column, own, find)
        if self.testimony is not None:
            voters = {
                n: find(len(column.rules) + n - 1)
                for n, each in enumerate(column.witnesses, 1)
                if each.votes
            }
            for number, found in {0: own, **voters}.items():
                verdict = verdict_on(self._answer(column, found), elected)
                self.testimony[Testimony(".".join((*path, column.name)), number, verdict)] += 1
        return elected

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
                wrapped: dict[Element | None, list[Pair]] = defaultdict(list)
                for pair in own:
                    wrapped[self._wrapper(table, pair)].append(pair)
                if not self.is_literal and self.scan.page.document.select_one("[rowspan]"):
                    self._spread(wrapped)
                groups = list(wrapped.values())
            for index in shared:
                self._share([pair for pair in pairs if pair.route[depth] == index], groups)
        rows = [row for group in groups if (row := self._row(table, scheme, group, path)).cells]
        if self.is_literal or len(rows) < 2:
            return rows
        if isinstance(table.rows, tuple) and len(table.columns) > 1:
            rows = [row for row in rows if not _is_hearsay(row)] or rows
        return without_copies(rows, _last_element, _values_of)

    def _spread(self, rows: dict[Element | None, list[Pair]]) -> None:
        """Gives the values of a cell that spans rows to each of those that lacks the column."""
        spread: dict[int, list[Pair]] = defaultdict(list)
        for pairs in rows.values():
            for pair in pairs:
                cell = pair.place.element.closest("td, th")
                below = [] if cell is None else self.scan.grid_of(cell).spanned_rows.get(cell, [])
                for others in filter(None, map(rows.get, below)):
                    if all(each.route != pair.route for each in others):
                        spread[id(others)].append(pair)
        for pairs in rows.values():
            pairs[:0] = spread[id(pairs)]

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

    def _list(self, pairs: list[Pair]) -> list[Pair]:
        """An item that holds a list of further items would give their text twice."""
        items = self._items(pairs)
        if self.is_literal:
            return items
        holders = {
            each.place.element.parent.closest("li")
            for each in items
            if each.place.element.tag == "li" and isinstance(each.place.element.parent, Element)
        }
        items = [e for e in items if e.place.element not in holders or e.place.reading != TEXT]
        return without_copies(
            items, lambda each: each.place.element, lambda each: frozenset({each.value})
        )

    def _items(self, pairs: list[Pair]) -> list[Pair]:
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


def _is_hearsay(row: ExtractedRow) -> bool:
    """Whether all that a row has is one value, which a witness found."""
    pairs = [pair for _, pair in row.pairs()]
    return len(pairs) == 1 and pairs[0].is_witness


def _last_element(row: ExtractedRow) -> Element:
    """One that is the row's own, as a shared heading at its start is not."""
    return [*row.pairs()][-1][1].place.element


def _values_of(row: ExtractedRow) -> frozenset[object]:
    return frozenset((column, pair.value) for column, pair in row.pairs())


def _has_strayed(pair: Pair) -> bool:
    return bool(pair.rule.prefer) and not pair.place.element.matches(pair.rule.prefer)


def _best(pairs: list[Pair]) -> Pair:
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
