"""What the learner says of a pattern: its rules, what they find, and what to teach next."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

from desdl_scrapy.page.page import Page
from desdl_scrapy.tables.scheme import Table
from desdl_scrapy.words import plural
from desdl_scrapy.wrapper.examples import Example, page_name
from desdl_scrapy.wrapper.learn.doubts import Doubt, ReadPage, find_doubts
from desdl_scrapy.wrapper.learn.faults import faults_of
from desdl_scrapy.wrapper.learn.marks import MarkedRow
from desdl_scrapy.wrapper.learn.wording import describe_column, describe_rows
from desdl_scrapy.wrapper.messages import printable_lines
from desdl_scrapy.wrapper.pattern import Pattern
from desdl_scrapy.wrapper.rules import Rule, TableRules, join_path

_PAGES_COMPARED = 30
_FAULTS_SHOWN = 10


@dataclass(frozen=True)
class ColumnReport:
    """`column` is a dotted path; "" is the objects themselves. For a table, `found` counts rows."""

    column: str
    rules: Sequence[str]
    found: int
    is_table: bool = False


@dataclass(frozen=True)
class Learned:
    """The counts are over all `pages`. `faults` are examples that do not come back."""

    pattern: Pattern
    columns: Sequence[ColumnReport]
    pages: int
    faults: Sequence[str]
    advice: Sequence[str]
    doubts: Sequence[Doubt] = ()  # `advice` ends with these, in words

    def report(self) -> str:
        """All of it as lines for a terminal. A page's control characters are not passed on."""
        lines = [f"Found on {plural(self.pages, 'page')}:"]
        for column in self.columns:
            noun = "value" if not column.is_table else "row" if column.column else "object"
            name = f"{column.column}: " if column.column else ""
            lines.append(f"  {name}{plural(column.found, noun)}")
            lines += [f"      {rule}" for rule in column.rules]
        if self.faults:
            lines.append("Warning: the pattern does not reproduce these examples:")
            lines += [f"  {fault}" for fault in self.faults[:_FAULTS_SHOWN]]
            if unshown := self.faults[_FAULTS_SHOWN:]:
                lines.append(f"  and {len(unshown)} more")
        else:
            lines.append("The pattern reproduces every example.")
        lines += [f"Advice: {advice}" for advice in self.advice]
        return printable_lines(lines)


def explain(
    pattern: Pattern,
    examples: Sequence[Example],
    marked: Sequence[Sequence[MarkedRow]],
    samples: Sequence[Page],
    rivals: Mapping[str, Sequence[Rule]],
) -> Learned:
    pages = [(page_name(each, number), each.page) for number, each in enumerate(examples)]
    pages += [(_sample_name(page, number), page) for number, page in enumerate(samples)]
    found = [pattern.rows(page) for _, page in pages]
    counts = Counter(path for rows in found for path in _paths([row.plain() for row in rows], ""))
    advice = [
        f'no example has the column "{column}", so it has no rule; add one that has it'
        for column in _untaught(pattern.scheme, {path for path, _ in pattern.table.walk()}, "")
    ]
    empty = [
        name
        for (name, _), rows in list(zip(pages, found, strict=True))[len(examples) :]
        if not rows
    ]
    if empty:
        others = f" and {len(empty) - 1} more" * (len(empty) > 1)
        advice.append(
            f"nothing is found on {empty[0]}{others}; if it has objects, add it as an example"
        )
    known = {each.page for each in examples if each.complete}
    compared = [
        ReadPage(name, page, rows)
        for (name, page), rows in zip(pages, found, strict=True)
        if rows and page not in known
    ]
    values = defaultdict(list)
    for column, mark in (each for rows in marked for row in rows for each in row.all_marks()):
        values[column].append(mark.value)
    doubts = find_doubts(pattern, compared[:_PAGES_COMPARED], rivals, values)
    advice += [doubt.advice(is_first=not number) for number, doubt in enumerate(doubts)]
    reports = [
        ColumnReport(path, [describe_rows(rules)], counts[path], is_table=True)
        if isinstance(rules, TableRules)
        else ColumnReport(path, describe_column(rules), counts[path])
        for path, rules in pattern.table.walk()
    ]
    faults = faults_of(pattern, examples, marked)
    return Learned(pattern, reports, len(pages), faults, advice, doubts)


def _sample_name(page: Page, number: int) -> str:
    if page.url.startswith("file:"):
        return PurePosixPath(unquote(page.url)).name
    return page.url or f"sample {number + 1}"


def _untaught(table: Table, taught: set[str], path: str) -> Iterator[str]:
    for column in dict.fromkeys(each for variant in table.variants for each in variant):
        if join_path(path, column.name) not in taught:
            yield join_path(path, column.name)
        elif isinstance(column, Table):
            yield from _untaught(column, taught, join_path(path, column.name))


def _paths(cell: Any, path: str) -> Iterator[str]:
    """A column's path, once for each value or row that it has."""
    for each in cell if isinstance(cell, list) else [cell]:
        yield path
        for name, inner in each.items() if isinstance(each, dict) else ():
            yield from _paths(inner, join_path(path, name))
