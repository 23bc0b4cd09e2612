"""XPath 1.0 text as tokens, nested by their brackets."""

import re
from dataclasses import dataclass, field
from enum import Enum, auto

from desdl_scrapy.errors import InputError

MAX_NESTING = 32

_NAME = r"[^\W\d][\w.\-]*"
_TOKEN = re.compile(
    rf"""\s*(?:
      (?P<STRING>"[^"]*"|'[^']*')
    | (?P<NUMBER>[0-9]+\.?[0-9]*|\.[0-9]+)
    | (?P<VARIABLE>\${_NAME})
    | (?P<NAME>{_NAME}(?::(?:{_NAME}|\*))?|\*)
    | (?P<SYMBOL>//|::|\.\.|[/.@()\[\]])
    | (?P<OPERATOR>!=|<=|>=|[|+\-=<>,])
    )""",
    re.VERBOSE,
)
_JOINERS = ("::", "/", "//")
_CLOSERS = {"(": ")", "[": "]"}
_INWARD_AXES = ("self", "child", "attribute", "descendant", "descendant-or-self")


class TokenKind(Enum):
    STRING = auto()
    NUMBER = auto()
    VARIABLE = auto()
    NAME = auto()  # of an element or attribute, or "*"
    FUNCTION = auto()  # or a node type, such as text
    AXIS = auto()
    SYMBOL = auto()
    OPERATOR = auto()  # what parts one path from the next: "|", "=", "and", ","
    BRACKETS = auto()  # its text is the opening one


_OUTWARD = {(TokenKind.SYMBOL, ".."), (TokenKind.FUNCTION, "id"), (TokenKind.FUNCTION, "lang")}


@dataclass
class Token:
    kind: TokenKind
    text: str
    inside: list["Token"] = field(default_factory=list)

    def __str__(self) -> str:
        if self.kind is TokenKind.BRACKETS:
            return f"{self.text}{source_of(self.inside)}{_CLOSERS[self.text]}"
        return f" {self.text} " if self.kind is TokenKind.OPERATOR else self.text


def source_of(tokens: list[Token]) -> str:
    return "".join(map(str, tokens))


def tokenize(path: str) -> list[Token]:
    levels = [Token(TokenKind.BRACKETS, "")]
    path, offset = path.rstrip(), 0
    while offset < len(path):
        match = _TOKEN.match(path, offset)
        if match is None or match.lastgroup is None:
            raise InputError(f"cannot read {path[offset:].strip()[:20]!r}")
        offset, text = match.end(), match[match.lastgroup]
        tokens = levels[-1].inside
        if text in ("(", "::") and tokens and tokens[-1].kind is TokenKind.NAME:
            tokens[-1].kind = TokenKind.FUNCTION if text == "(" else TokenKind.AXIS
        if text in _CLOSERS:
            levels.append(Token(TokenKind.BRACKETS, text))
            tokens.append(levels[-1])
            if len(levels) > MAX_NESTING:
                raise InputError(f"its brackets nest past the limit of {MAX_NESTING}")
        elif text in _CLOSERS.values():
            if _CLOSERS.get(levels.pop().text) != text:
                raise InputError(f"a {text} closes nothing")
        elif match.lastgroup == "NAME" and _ends_operand(tokens):
            tokens.append(Token(TokenKind.OPERATOR, text))  # XPath 1.0, section 3.7
        elif match.lastgroup != "OPERATOR" and text not in _JOINERS and _ends_operand(tokens):
            raise InputError(f"{text[:20]} cannot follow {str(tokens[-1])[-20:]}")
        else:
            tokens.append(Token(TokenKind[match.lastgroup], text))
    if len(levels) > 1:
        raise InputError(f"a {levels[-1].text} is not closed")
    return levels[0].inside


def operands(tokens: list[Token]) -> list[list[Token]]:
    """What stands between the operators."""
    parts: list[list[Token]] = [[]]
    for token in tokens:
        if token.kind is TokenKind.OPERATOR:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def reads_context(tokens: list[Token]) -> bool:
    """False for a path that gives the same from every node of a page."""
    for operand in operands(tokens):
        match operand:
            case [] | [
                Token(TokenKind.STRING | TokenKind.NUMBER | TokenKind.VARIABLE)
                | Token(_, "/" | "//"),
                *_,
            ]:
                continue
            case [Token(TokenKind.FUNCTION, "lang" | "processing-instruction"), *_]:
                return True
            case [Token(_, "(", inside), *_] | [Token(TokenKind.FUNCTION), Token(_, _, inside), *_]:
                if inside and not reads_context(inside):
                    continue
        return True
    return False


def stays_inside(tokens: list[Token]) -> bool:
    """Whether a path sees only its context node, what is in it, and its variables."""
    if any(each[0].text in ("/", "//") for each in operands(tokens) if each):
        return False
    for token in tokens:
        if token.kind is TokenKind.AXIS and token.text not in _INWARD_AXES:
            return False
        if (token.kind, token.text) in _OUTWARD or not stays_inside(token.inside):
            return False
    return True


def _ends_operand(tokens: list[Token]) -> bool:
    if not tokens or tokens[-1].kind is TokenKind.OPERATOR:
        return False
    return tokens[-1].text not in ("@", *_JOINERS)
