"""Turns the marks on a skeleton into the operators of a query."""

from collections.abc import Iterable
from itertools import islice
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from desdl_scrapy.tables import query
from desdl_scrapy.tables.columns import name_of
from desdl_scrapy.tables.repository import (
    Repository,
)
from desdl_scrapy.tables.scheme import Table, columns_of
from desdl_scrapy.ui.conditions import read_condition

_OBJECTS_SAMPLED = 500  # to tell what kind of values a column has

ColumnPath = Annotated[tuple[str, ...], Field(min_length=1)]


class Question(BaseModel):
    """The marks on a skeleton, and the operators that were refined into it before."""

    source: str
    is_file: bool = False
    refined: list[tuple[str, str]] = []
    conditions: list[tuple[ColumnPath, str]] = []
    joiner: Literal["and", "or"] = "and"
    project: list[ColumnPath] = []
    nest: list[ColumnPath] = []
    unnest: list[ColumnPath] = []
    page: int = Field(0, ge=0, le=10**9)

    def operators(self, skeleton: Repository) -> list[query.Operator]:
        def names(paths: Iterable[tuple[str, ...]], scheme: Table) -> tuple[str, ...]:
            return tuple(name_of(path, scheme) for path in dict.fromkeys(paths))

        scheme, operators = skeleton.scheme, list[query.Operator]()
        if typed := [(path, text) for path, text in self.conditions if text.strip()]:
            sample = list(islice(skeleton, _OBJECTS_SAMPLED))
            tests = (
                read_condition(name_of(path, scheme), path, text, sample) for path, text in typed
            )
            operators.append(query.parse_operator("where", f" {self.joiner} ".join(tests)))
        if self.project:
            kept = [*self.project, *self.nest]
            kept += [each for each in self.unnest if all(k[: len(each)] != each for k in kept)]
            operators.append(query.Project(names(kept, scheme)))
        for path in sorted(dict.fromkeys(self.unnest), key=len, reverse=True):
            operators.append(
                query.Unnest(names([path], query.run_query(skeleton, operators).scheme))
            )
        # The marks are grouped by the tables that their columns are in after the unnests.
        scheme = query.run_query(skeleton, operators).scheme
        nested = [self._moved(path, scheme) for path in self.nest]
        for table in dict.fromkeys(path[:-1] for path in nested):
            operators.append(query.Nest(names((p for p in nested if p[:-1] == table), scheme)))
        return operators

    def _moved(self, path: tuple[str, ...], scheme: Table) -> tuple[str, ...]:
        """Where a column is once the marked tables are unnested. A clash gives it a longer name."""
        above = tuple(
            name for end, name in enumerate(path[:-1], 1) if path[:end] not in self.unnest
        )
        longer = (*above, ".".join(path[-2:]))
        return (
            longer if any(each == longer for each, _ in columns_of(scheme)) else (*above, path[-1])
        )
