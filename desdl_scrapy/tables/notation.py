"""Schemes as text, in the two notations of the DEByE paper."""

import json
import re
from dataclasses import replace
from itertools import groupby

from desdl_scrapy.errors import InputError
from desdl_scrapy.tables.scheme import MAX_DEPTH, Atom, AtomList, Column, Table, Variant

_MARKS = r'\s:;,=(){}\[\]"'
_TOKEN = re.compile(rf'"(?:[^"\\]|\\.)*"|[^{_MARKS}]+(?: +[^{_MARKS}]+)*|\S')
_BARE_NAME = re.compile(rf"[^{_MARKS}]")


def parse_scheme(text: str) -> Table:
    """Reads `Name = (A: atom, B: {atom}, C: [(D: atom); (E: atom)], {F: (G: atom)})`."""
    return _Parser(text).scheme()


def format_scheme(table: Table) -> str:
    """The text that `parse_scheme` reads as this table."""
    body = _structure(table)
    return f"{_name(table.name)} = {body}" if table.name else body


def quote(name: str) -> str:
    """A JSON string, which holds no character that a terminal or an XML file would reject."""
    return json.dumps(name, ensure_ascii=not name.isprintable())


def _name(name: str) -> str:
    return name if name.isidentifier() and name.isprintable() else quote(name)


def _structure(column: Column) -> str:
    match column:
        case Atom():
            return "atom"
        case AtomList():
            return "{atom}"
        case Table():
            return _one_of([_variant(variant) for variant in column.variants])


def _variant(variant: Variant) -> str:
    columns = (
        f"{_name(name)}: {_one_of([_structure(each) for each in structures])}"
        for name, structures in groupby(variant, key=lambda column: column.name)
    )
    return f"({', '.join(columns)})"


def _one_of(choices: list[str]) -> str:
    return choices[0] if len(choices) == 1 else f"[{'; '.join(choices)}]"


class _Parser:
    def __init__(self, text: str) -> None:
        self.tokens = [(token[0], token.start()) for token in _TOKEN.finditer(text)]
        self.tokens.append(("", len(text)))
        self.position = 0

    def scheme(self) -> Table:
        name = ""
        if self.next not in ("(", "[", "{"):
            name = self.name()
            self.expect("=")
        start = self.position
        match self.structure(name, 0):
            case [Table() as table]:
                if self.next:
                    raise self.unexpected("nothing more")
                return table
        self.position = start
        raise self.unexpected("columns in round brackets")

    def structure(self, name: str, depth: int) -> list[Column]:
        # A level takes up to three brackets: `[atom; [(`.
        if depth > 3 * MAX_DEPTH:
            raise self.error(f"is nested deeper than the limit of {MAX_DEPTH} tables")
        if self.next.lower() == "atom":
            self.position += 1
            return [Atom(name)]
        if self.accept("("):
            return [Table(name, (self.variant(depth + 1),))]
        if self.accept("{"):
            return self.repeated(self.structure(name, depth + 1))
        if self.accept("["):
            return self.choices(name, depth + 1)
        raise self.unexpected("atom, {atom} or columns in round brackets")

    def repeated(self, columns: list[Column]) -> list[Column]:
        self.expect("}")
        return [AtomList(each.name) if isinstance(each, Atom) else each for each in columns]

    def choices(self, name: str, depth: int) -> list[Column]:
        if self.accept("]"):
            return [Table(name, ())]
        choices = self.structure(name, depth)
        while self.accept(";"):
            choices += self.structure(name, depth)
        self.expect("]")
        variants = tuple(v for each in choices if isinstance(each, Table) for v in each.variants)
        merged = (replace(c, variants=variants) if isinstance(c, Table) else c for c in choices)
        return list({type(each): each for each in merged}.values())

    def variant(self, depth: int) -> Variant:
        columns: dict[tuple[str, type], Column] = {}
        while not self.accept(")"):
            if columns and not self.accept(","):
                raise self.unexpected("a comma or )")
            start = self.position
            for column in self.column(depth):
                if columns.setdefault((column.name, type(column)), column) is not column:
                    self.position = start
                    raise self.error(f"has the column {_name(column.name)} twice", "rename one")
        return tuple(columns.values())

    def column(self, depth: int) -> list[Column]:
        is_repeated = self.accept("{")
        name = self.name()
        self.expect(":")
        columns = self.structure(name, depth)
        return self.repeated(columns) if is_repeated else columns

    def name(self) -> str:
        name = self.next
        if not _BARE_NAME.match(name):
            try:
                name = json.loads(name)
            except ValueError:
                raise self.unexpected("a name") from None
        self.position += 1
        return name

    @property
    def next(self) -> str:
        return self.tokens[self.position][0]

    def accept(self, mark: str) -> bool:
        found = self.next == mark
        self.position += found
        return found

    def expect(self, mark: str) -> None:
        if not self.accept(mark):
            raise self.unexpected(quote(mark))

    def unexpected(self, wanted: str) -> InputError:
        found = f"has {quote(self.next[:40])}" if self.next else "ends"
        return self.error(found, f"write {wanted} there")

    def error(self, cause: str, cure: str = "") -> InputError:
        character = self.tokens[self.position][1] + 1
        return InputError(f"the scheme {cause} at character {character}", cure=cure)
