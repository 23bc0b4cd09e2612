"""Learns a table's rules: first what a row is, then each column, then the tables inside it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import mean

from desdl_scrapy.tables.inference import variant_of
from desdl_scrapy.tables.scheme import Atom, Table, Variant
from desdl_scrapy.wrapper.declarations import declared_type
from desdl_scrapy.wrapper.dom_index import Span
from desdl_scrapy.wrapper.learn.claims import contested_values
from desdl_scrapy.wrapper.learn.columns import LearnedColumn, learn_column
from desdl_scrapy.wrapper.learn.frames import Frame, divided, row_frame
from desdl_scrapy.wrapper.learn.headings import shared_keys, without
from desdl_scrapy.wrapper.learn.lesson import ColumnLesson
from desdl_scrapy.wrapper.learn.looks import Looks
from desdl_scrapy.wrapper.learn.marks import Key, Mark, MarkedRow
from desdl_scrapy.wrapper.learn.variants import nearer_to
from desdl_scrapy.wrapper.rules import ColumnRules, Rule, TableRules

Variants = dict[MarkedRow, Variant]


@dataclass
class TableLearner:
    """`complete` are the pages that have no unlabelled values. `wrong` is by column path.

    `foreign` are the example rows of variants that lack a column. Its rules may find something
    there, which the choice of a variant then drops, unless the column is `strict`.
    """

    looks: Looks
    marks: Sequence[tuple[str, Mark]]
    complete: Sequence[Span]
    wrong: dict[str, list[int]]
    types: Mapping[str, str]
    subject: str = ""
    strict: frozenset[str] = frozenset()
    foreign: dict[str, list[Span]] = field(default_factory=dict)
    rivals: dict[str, list[Rule]] = field(default_factory=dict)

    def table(self, name: str, variants: Variants, outer: Frame, above: str) -> TableRules:
        """A table that has many rows to a page."""
        rows = list(variants)
        shared = shared_keys(self.looks, rows)
        headings = [self._heading(key, rows, outer, above) for key in shared]
        own = {without(row, shared): variant for row, variant in variants.items()}
        table = self.columns(
            name, own, row_frame(self.looks, list(own), outer, self.complete), above
        )
        return replace(table, columns=(*headings, *table.columns))

    def _heading(
        self, key: Key, rows: Sequence[MarkedRow], outer: Frame, above: str
    ) -> ColumnRules:
        """A shared column is learned as a table of its own, whose rows are its headings."""
        distinct = {row.marks[key][0].occurrence.position: row for row in rows if key in row.marks}
        headings = [
            MarkedRow(row.example, row.page, {key: row.marks[key]}, keys=[key])
            for row in distinct.values()
        ]
        marked = {
            row: self.looks.dom.span_of(row.marks[key][0].occurrence.place) for row in headings
        }
        frame = replace(outer, rows="order", marked=marked, guessed=())
        learned = self._column(key, dict.fromkeys(headings, (Atom(key.name),)), frame, above)
        return replace(learned.column, shared=True)

    def columns(self, name: str, variants: Variants, frame: Frame, above: str) -> TableRules:
        dom = self.looks.dom
        if frame.rows == "order" and (leader := self._leader(list(variants))):
            frame = divided(dom, frame, self._column(leader, variants, frame, above).likely)
        columns: dict[Key, ColumnRules | TableRules] = {}
        hits: dict[Key, list[tuple[int, int]]] = {}
        values = self._value_columns(variants, frame, above)
        for key in dict.fromkeys(key for row in variants for key in (*row.marks, *row.inner)):
            if key.kind is Table:
                inner = _inner_variants(key, variants)
                columns[key] = self.table(key.name, inner, frame, f"{above}{key.name}.")
                hits[key] = [(row.extent(dom).first, 1 << 30) for row in inner]
            else:
                learned = values[key]
                columns[key] = learned.column
                hits[key] = learned.hits
                self.rivals[above + key.name] = learned.rivals
        return TableRules(name, frame.rows, tuple(columns[key] for key in _page_order(hits, frame)))

    def _value_columns(
        self, variants: Variants, frame: Frame, above: str
    ) -> dict[Key, LearnedColumn]:
        """A column that takes its neighbour's value where it has none is learned again."""
        keys = dict.fromkeys(key for row in variants for key in row.marks)
        lessons = {key: self._lesson(key, variants, frame, above) for key in keys}
        columns = {key: learn_column(lesson) for key, lesson in lessons.items()}
        for variant in dict.fromkeys(variants.values()):
            together = {key: column for key, column in columns.items() if key in _keys(variant)}
            for key, claimed in contested_values(together).items():
                columns[key] = learn_column(replace(lessons[key], claimed=claimed))
        return columns

    def _leader(self, rows: Sequence[MarkedRow]) -> Key | None:
        """The first of the atoms that most rows have."""
        firsts: dict[Key, list[int]] = defaultdict(list)
        for row in rows:
            start = row.extent(self.looks.dom).first
            for key, marks in row.marks.items():
                if key.kind is Atom:
                    firsts[key].append(marks[0].occurrence.position - start)
        return min(firsts, key=lambda key: (-len(firsts[key]), mean(firsts[key])), default=None)

    def _column(self, key: Key, variants: Variants, frame: Frame, above: str) -> LearnedColumn:
        return learn_column(self._lesson(key, variants, frame, above))

    def _lesson(self, key: Key, variants: Variants, frame: Frame, above: str) -> ColumnLesson:
        closed, foreign, own = _gaps(self.complete, sorted(frame.marked.values())), [], []
        for row, span in frame.marked.items():
            if key not in _keys(variants[row]):
                foreign.append(span)
                continue
            own.append(span)
            if key in row.marks or not row.example.partial:
                closed.append(span)
        self.foreign.setdefault(above + key.name, []).extend(foreign)
        if above + key.name in self.strict:
            closed += foreign
        labelled = {span.first for span in frame.marked.values()}
        unlabelled = [span for span in frame.guessed if span.first not in labelled]
        exempt = nearer_to(self.looks, foreign, own, unlabelled)
        # Another variant's column may stand just where this one does.
        every = [_keys(variant) for variant in set(variants.values())]
        apart = set().union(*every).difference(*(keys for keys in every if key in keys))
        unrelated = {above + each.name for each in (key, *apart)}
        others = [
            mark.occurrence
            for column, mark in self.marks
            if column not in unrelated and mark.occurrence.place.reading.is_visible
        ]
        refused = self.wrong.get(above + key.name, [])
        type = declared_type(self.types, above + key.name, key.name)
        return ColumnLesson(
            key, frame, self.looks, closed, foreign, exempt, others, refused, type, self.subject
        )


def _keys(variant: Variant) -> set[Key]:
    return {Key(column.name, type(column)) for column in variant}


def _gaps(pages: Sequence[Span], rows: Sequence[Span]) -> list[Span]:
    gaps = []
    for page in pages:
        first = page.first
        for row in rows:
            if page.holds(row.first):
                gaps.append(Span(first, row.first - 1))
                first = max(first, row.last + 1)
        gaps.append(Span(first, page.last))
    return gaps


def variants_of(scheme: Table, rows: Sequence[MarkedRow]) -> Variants:
    return {row: scheme.variants[variant_of(scheme, row.plain())] for row in rows}


def _inner_variants(key: Key, variants: Variants) -> Variants:
    inner: Variants = {}
    for row, variant in variants.items():
        for column in variant:
            if isinstance(column, Table) and column.name == key.name:
                inner |= variants_of(column, row.inner.get(key, []))
    return inner


def _page_order(hits: dict[Key, list[tuple[int, int]]], frame: Frame) -> list[Key]:
    """Each column goes before the first of those that it mostly precedes in a row."""
    rows = []
    for span in list(frame.marked.values())[:50]:
        inside = {key: [hit for hit in found if span.holds(hit[0])] for key, found in hits.items()}
        rows.append({key: min(found) for key, found in inside.items() if found})

    def lead(one: Key, other: Key) -> int:
        both = [row for row in rows if one in row and other in row]
        return sum((row[one] < row[other]) - (row[one] > row[other]) for row in both)

    order: list[Key] = []
    for key in hits:
        after = [index for index, other in enumerate(order) if lead(key, other) > 0]
        order.insert(min(after, default=len(order)), key)
    return order
