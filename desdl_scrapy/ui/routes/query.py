"""Query: QSByE, the paper's querying by example (DEByE, section 5)."""

import io
import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Response

from desdl_scrapy.store.history.reading import as_repository, list_tables
from desdl_scrapy.tables import query
from desdl_scrapy.tables.repository import (
    SUFFIXES,
    Repository,
    format_of,
    read_repository,
    write_objects,
)
from desdl_scrapy.tables.scheme import Table
from desdl_scrapy.ui.questions import Question
from desdl_scrapy.ui.schemes import Heading
from desdl_scrapy.ui.state import TheDesk
from desdl_scrapy.ui.workspace import Workspace

router = APIRouter(prefix="/api/query")

PAGE_SIZE = 25
COUNTED_AHEAD = 10_000  # so that a page of a huge table does not wait for its last row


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
