"""A query is a list of operators. Each is plain data, and has a form on the command line."""

import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

from desdl_scrapy.errors import InputError
from desdl_scrapy.tables.columns import find_columns, format_names, parse_names
from desdl_scrapy.tables.inference import infer_scheme
from desdl_scrapy.tables.query import reshaping
from desdl_scrapy.tables.query.conditions import parse_condition
from desdl_scrapy.tables.query.reshaping import Step
from desdl_scrapy.tables.query.selection import RowSelection
from desdl_scrapy.tables.repository import Repository
from desdl_scrapy.tables.scheme import (
    Atom,
    AtomList,
    Column,
    ColumnPath,
    Object,
    Table,
    columns_of,
)


@dataclass(frozen=True)
class Select:
    flag: ClassVar = "where"
    condition: str

    def __str__(self) -> str:
        return self.condition


@dataclass(frozen=True)
class _OnColumns:
    columns: Sequence[str]  # or one name

    def __post_init__(self) -> None:
        names = (self.columns,) if isinstance(self.columns, str) else tuple(self.columns)
        object.__setattr__(self, "columns", names)

    def __str__(self) -> str:
        return format_names(self.columns)


class Project(_OnColumns):
    flag: ClassVar = "project"


@dataclass(frozen=True)
class Nest(_OnColumns):
    """One column becomes a list. Several, or one with a `name`, become an inner table."""

    flag: ClassVar = "nest"
    name: str = ""

    def __str__(self) -> str:
        return super().__str__() + (f"={format_names([self.name])}" if self.name else "")


class Unnest(_OnColumns):
    flag: ClassVar = "unnest"


Operator = Select | Project | Nest | Unnest


def parse_operator(flag: str, argument: str) -> Operator:
    """The operator that `--FLAG ARGUMENT` stands for."""
    try:
        match flag:
            case Select.flag:
                parse_condition(argument)
                return Select(argument)
            case Project.flag:
                return Project(parse_names(argument)[0])
            case Nest.flag:
                return Nest(*parse_names(argument, named=True))
            case Unnest.flag:
                return Unnest(parse_names(argument)[0])
    except InputError as error:
        error.at = f"--{flag}"
        raise
    raise InputError(f"{flag!r} is no operator", cure="use where, project, nest or unnest")


def command_line(source: str, operators: Iterable[Operator]) -> str:
    """The command that runs this query, quoted for a POSIX shell."""
    words = [f"--{each.flag} {_shell_word(str(each))}" for each in operators]
    if source.startswith("-"):
        return " ".join(["desdl query", *words, "--", _shell_word(source)])
    return " ".join(["desdl query", _shell_word(source), *words])


def _shell_word(text: str) -> str:
    # Single quotes inside single quotes are correct, but nobody can read them.
    reads_better_doubled = "'" in text and set(text).isdisjoint('"$`\\!')
    return f'"{text}"' if reads_better_doubled else shlex.quote(text)


def run_query(source: Iterable[Object], operators: Iterable[Operator]) -> Repository:
    """Checks the whole query at once. The result is computed as it is iterated."""
    if not isinstance(source, Repository):
        source = Repository("", list(source).__iter__)
    if not (operators := list(operators)):
        return source
    plan = _Plan(source.scheme)
    for operator in operators:
        try:
            plan.add(operator)
        except InputError as error:
            error.at = f"--{operator.flag}"
            raise
    return Repository(source.name, partial(plan.run, source), lambda: plan.scheme)


class _Plan:
    """The steps of a query so far, and the scheme of their result."""

    def __init__(self, scheme: Table) -> None:
        self.scheme = scheme
        self.steps: list[Step] = []
        # An engine's key that was projected by name, such as _site, is a column from then on.
        self.named_keys: tuple[str, ...] = ()

    def run(self, objects: Iterable[Object]) -> Iterable[Object]:
        for step in self.steps:
            objects = step(objects)
        return objects

    def add(self, operator: Operator) -> None:
        match operator:
            case Select(condition):
                self.steps.append(RowSelection(parse_condition(condition), self.scheme))
            case _ if not operator.columns:
                raise InputError("no column is named", cure="name at least one")
            case Project(columns):
                paths = [path for name in columns for path in find_columns(name, self.scheme)]
                self.named_keys = tuple(name for name in columns if name.startswith("_"))
                self.reshape((), partial(reshaping.project_rows, reshaping.wanted_tree(paths)))
            case Nest(columns, name):
                self.nest(columns, name)
            case Unnest(columns):
                for column in columns:
                    self.unnest(column)

    def nest(self, columns: Sequence[str], name: str) -> None:
        if name.startswith("_"):
            raise InputError("names that start with _ are the engine's", cure="choose another")
        found = [{p[:-1]: p[-1] for p in find_columns(each, self.scheme)} for each in columns]
        tables = [table for table in found[0] if all(table in each for each in found)]
        if not tables:
            cause = f"{' and '.join(columns)} are not columns of one table"
            raise InputError(cause, cure="unnest the inner table first")
        for table in sorted(tables, key=len, reverse=True):
            names = list(dict.fromkeys(each[table] for each in found))
            target = name or ("_".join(names).lstrip("_") if len(names) > 1 else "")
            if target and target not in names and target in self.names_in(table):
                cure = f"name the inner table, as in {format_names(columns)}=Other"
                raise InputError(f"there is already a column {target!r}", cure=cure)
            self.reshape(table, partial(reshaping.nest_rows, names, target, self.named_keys))

    def unnest(self, column: str) -> None:
        for path in sorted(find_columns(column, self.scheme), key=len, reverse=True):
            outer, inner = self.names_in(path[:-1]) - {path[-1]}, self.names_in(path)
            renamed = {}
            for name in sorted(outer & inner):
                new_name = f"{path[-1]}.{name}"
                while new_name in outer | inner:
                    new_name = f"{path[-1]}.{new_name}"
                renamed[name] = new_name
            self.reshape(path[:-1], partial(reshaping.unnest_rows, path[-1], renamed))

    def names_in(self, table: ColumnPath) -> set[str]:
        return {path[-1] for path, _ in columns_of(self.scheme) if path[:-1] == table}

    def reshape(self, table: ColumnPath, step: Step) -> None:
        """Adds a step, and learns what it does to the scheme by running it on made-up rows."""
        self.steps.append(partial(reshaping.within, table, step))
        self.scheme = infer_scheme(self.steps[-1](_specimens(self.scheme)), self.scheme.name)


def _specimens(table: Table) -> Iterator[Object]:
    """Rows that fill every column of every variant, with each kind of cell that it can hold."""
    for variant in table.variants:
        row = {column.name: _specimen(column) for column in variant}
        yield row
        if len(row) < len(variant):
            yield from (row | {column.name: _specimen(column)} for column in variant)


def _specimen(column: Column) -> object:
    match column:
        case Atom():
            return ""
        case AtomList():
            return [""]
        case Table():
            return list(_specimens(column))
