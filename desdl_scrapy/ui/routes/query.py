"""Query: QSByE, the paper's querying by example (DEByE, section 5)."""

import io
import os
import shlex
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from desdl_scrapy.store.history.reading import as_repository, list_tables
from desdl_scrapy.tables import query
from desdl_scrapy.tables.columns import name_of
from desdl_scrapy.tables.repository import (
    SUFFIXES,
    Repository,
    format_of,
    read_repository,
    write_objects,
)
from desdl_scrapy.tables.scheme import Table, columns_of
from desdl_scrapy.ui.conditions import read_condition
from desdl_scrapy.ui.schemes import Heading
from desdl_scrapy.ui.state import TheDesk
from desdl_scrapy.ui.workspace import Workspace

router = APIRouter(prefix="/api/query")

PAGE_SIZE = 25
_OBJECTS_SAMPLED = 500  # to tell what kind of values a column has
COUNTED_AHEAD = 10_000  # so that a page of a huge table does not wait for its last row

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


@router.get("/sources")
def sources(desk: TheDesk) -> Any:
    workspace = desk.workspace
    with workspace.database_if_any() as database:
        tables = list_tables(database) if database else []
    files = [
        file.relative_to(workspace.root).as_posix()
        for file in sorted([*workspace.root.glob("*.*"), *workspace.root.glob("[!.]*/*.*")])
        if file.suffix.lower() in SUFFIXES
        and not file.name.startswith(".")
        and workspace.holds(file)
    ]
    return {"tables": tables, "files": files}


@router.post("")
def answer(desk: TheDesk, question: Question) -> Any:
    with _opened(desk.workspace, question) as source:
        skeleton, operators = _plan(source, question)
        result = query.run_query(source, operators)
        start, rows = question.page * PAGE_SIZE, iter(result)
        objects = list(islice(rows, start, start + PAGE_SIZE))
        ahead = sum(1 for _ in islice(rows, COUNTED_AHEAD))
        scheme = result.scheme
        del rows  # a half-read table must let go of its connection before the database closes
    return {
        "skeleton": Heading.of(skeleton),
        "scheme": Heading.of(scheme),
        "objects": objects,
        "start": start,
        "total": start + len(objects) + ahead,
        "hasMore": ahead == COUNTED_AHEAD,
        "operators": [(each.flag, str(each)) for each in operators],
        "command": _command(desk.workspace, question, operators),
    }


@router.post("/download")
def download(desk: TheDesk, question: Question, suffix: str) -> Response:
    file_format, file = format_of(Path(f"result.{suffix}")), io.BytesIO()
    with _opened(desk.workspace, question) as source:
        write_objects(query.run_query(source, _plan(source, question)[1]), file, file_format)
    return Response(file.getvalue(), media_type="application/octet-stream")


def _plan(source: Repository, question: Question) -> tuple[Table, list[query.Operator]]:
    refined = [query.parse_operator(*each) for each in question.refined]
    skeleton = query.run_query(source, refined)
    return skeleton.scheme, [*refined, *question.operators(skeleton)]


def _command(workspace: Workspace, question: Question, operators: list[query.Operator]) -> str:
    if question.is_file:
        return query.command_line(os.path.relpath(workspace.root / question.source), operators)
    command = query.command_line(question.source, operators)
    if not workspace.is_database_named:
        return command
    with workspace.database() as database:  # its shown URL has no password
        return command.replace("query", f"query --db {shlex.quote(database.shown_url)}", 1)


@contextmanager
def _opened(workspace: Workspace, question: Question) -> Iterator[Repository]:
    name = question.source
    if question.is_file:
        yield read_repository(os.path.relpath(workspace.inside(workspace.root / name)))
        return
    with workspace.database() as database:
        yield as_repository(database, name)
