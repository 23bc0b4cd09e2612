"""The text of a condition as a syntax tree. None of it is ever run as code."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from desdl_scrapy.errors import InputError
from desdl_scrapy.tables.columns import QUOTED, enquote, unquote

MAX_NESTING = 64


@dataclass(frozen=True)
class OtherColumn:
    name: str


Operand = str | int | float | bool | OtherColumn


@dataclass(frozen=True)
class Comparison:
    column: str
    operator: str
    operand: Operand


@dataclass(frozen=True)
class Exists:
    column: str


@dataclass(frozen=True)
class Not:
    condition: "Condition"


@dataclass(frozen=True)
class And:
    conditions: tuple["Condition", ...]


@dataclass(frozen=True)
class Or:
    conditions: tuple["Condition", ...]


Test = Comparison | Exists
Condition = Test | Not | And | Or

_OPERATOR = r"<=|>=|!=|<>|==|[=<>~≤≥≠]"
_SYNONYMS = {"==": "=", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">="}
_WORD = r"""[^\s()=<>~!≤≥≠'"`‘“]+"""
_TOKEN = re.compile(rf"(?P<quoted>{QUOTED})|(?P<operator>{_OPERATOR})|(?P<word>{_WORD})|\S")
_NUMBER = re.compile(r"[-+]?(?:[0-9]{1,40}(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?")
_KEYWORDS = ("and", "or", "not")


def parse_condition(text: str) -> Condition:
    parser = _Parser(text)
    condition = parser.either(0)
    if parser.next.text:
        raise parser.unexpected("join tests with `and` or `or`, and put text in 'quotes'")
    return condition


def has_leading_zero(text: str) -> bool:
    """007 is a code, and not the number seven."""
    return text.startswith("0") and text[1:2].isdecimal()


def tests_in(condition: Condition) -> Iterator[Test]:
    match condition:
        case Not(inner):
            yield from tests_in(inner)
        case And(parts) | Or(parts):
            for part in parts:
                yield from tests_in(part)
        case _:
            yield condition


def condition_under(column: str, typed: str) -> str:
    """The condition for what is typed under a column of the skeleton.

    That is a value, with or without an operator before it, or `exists`, or `not exists`.
    """
    is_plain = re.fullmatch(r"[\w.]+", column) and column.lower() not in _KEYWORDS
    name = column if is_plain else enquote(column, "`")
    typed = typed.strip()
    if (words := " ".join(typed.lower().split())) in ("exists", "not exists"):
        return f"{words}({name})"
    operator = found[0] if (found := re.match(_OPERATOR, typed)) else ""
    value = typed.removeprefix(operator).strip()
    is_literal = _NUMBER.fullmatch(value) or re.fullmatch(QUOTED, value)
    return " ".join([name, operator or "=", value if is_literal else enquote(value, "'")])


class _Token(NamedTuple):
    kind: str | None
    text: str
    start: int


class _Parser:
    def __init__(self, text: str) -> None:
        self.tokens = [_Token(t.lastgroup, t[0], t.start()) for t in _TOKEN.finditer(text)]
        self.tokens.append(_Token(None, "", len(text)))
        self.position = 0

    def either(self, depth: int) -> Condition:
        parts = [self.both(depth)]
        while self.accept("or"):
            parts.append(self.both(depth))
        return Or(tuple(parts)) if len(parts) > 1 else parts[0]

    def both(self, depth: int) -> Condition:
        parts = [self.single(depth)]
        while self.accept("and"):
            parts.append(self.single(depth))
        return And(tuple(parts)) if len(parts) > 1 else parts[0]

    def single(self, depth: int) -> Condition:
        if depth > MAX_NESTING:
            raise InputError(f"the condition is nested deeper than the limit of {MAX_NESTING}")
        if self.accept("not"):
            return Not(self.single(depth + 1))
        if self.accept("("):
            return self.closed(self.either(depth + 1))
        column = self.column()
        if column.lower() == "exists" and self.accept("("):
            return self.closed(Exists(self.column()))
        if self.next.kind != "operator":
            raise self.unexpected(f"write one of = != < <= > >= ~ after the column {column!r}")
        operator = self.take()
        return Comparison(column, _SYNONYMS.get(operator, operator), self.operand(operator))

    def closed(self, condition: Condition) -> Condition:
        if not self.accept(")"):
            raise self.unexpected("close the bracket there")
        return condition

    def column(self) -> str:
        if self.next.kind == "quoted":
            return unquote(self.take())
        words = []
        while self.next.kind == "word" and self.next.text.lower() not in _KEYWORDS:
            words.append(self.take())
        if not words:
            raise self.unexpected("name a column there")
        return " ".join(words)

    def operand(self, operator: str) -> Operand:
        kind, text, _ = self.next
        if kind == "quoted":
            self.take()
            return OtherColumn(unquote(text)) if text[0] == "`" else unquote(text)
        if kind != "word" or text.lower() in _KEYWORDS:
            raise self.unexpected("write a number, or text in 'quotes', there")
        if text.lower() == "null":
            raise self.unexpected("test for a value with exists(COLUMN) or not exists(COLUMN)")
        if _NUMBER.fullmatch(self.take()):
            return text if operator == "~" or has_leading_zero(text) else _number(text)
        return {"true": True, "false": False}.get(text.lower(), OtherColumn(text))

    @property
    def next(self) -> _Token:
        return self.tokens[self.position]

    def take(self) -> str:
        self.position += 1
        return self.tokens[self.position - 1].text

    def accept(self, word: str) -> bool:
        found = self.next.text.lower() == word
        self.position += found
        return found

    def unexpected(self, cure: str) -> InputError:
        _, text, start = self.next
        found = f"has {text[:40]!r}" if text else "ends"
        if text in tuple("'\"`‘“"):
            found, cure = "opens a quote", "close it, and double any quote inside the text"
        return InputError(f"the condition {found} at character {start + 1}", cure=cure)


def _number(text: str) -> int | float:
    return int(text) if text.lstrip("+-").isdecimal() else float(text)
