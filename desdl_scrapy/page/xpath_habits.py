"""Rewrites the DESDL paper's way of writing paths into standard XPath."""

import re
from dataclasses import dataclass, field

from desdl_scrapy.page.xpath_tokens import Token, TokenKind, operands, source_of

ROW_GROUPS = ("tbody", "thead", "tfoot")

_ROWS = f"(tr|{'|'.join(f'{group}/tr' for group in ROW_GROUPS)})"
_TAKES_NODES = frozenset({"count", "not", "boolean", "name", "local-name", "namespace-uri"})
_JOINS_NODES = frozenset({"|", "and", "or"})
# The tree of an XML page has no namespaces, only names as they are written.
_NAMESPACE_AWARE = {"local-name": "unprefixed(name({}))", "namespace-uri": "namespace-of({})"}
# The parser's native code runs no signal handler and no other thread, except in a function of ours.
_PAUSE = "self::node()[pause()]"
_NEAR_AXES = ("self", "child", "attribute")
_CAMEL_CASE = re.compile("[a-z][A-Z]")


@dataclass(frozen=True)
class Reference:
    """A `$Name` in a path, which stands for the variable's nodes or for their text."""

    name: str
    as_nodes: bool


@dataclass
class Rewriter:
    """The result may call the functions that `paths` adds."""

    from_zero: bool
    xml: bool
    references: dict[str, Reference] = field(default_factory=dict)  # by rewritten name
    row_paths: list[str] = field(default_factory=list)
    _predicates: int = 0  # how many are around the tokens that are being rewritten

    def rewrite(self, tokens: list[Token], takes_nodes: bool = True) -> str:
        operators = [n for n, token in enumerate(tokens) if token.kind is TokenKind.OPERATOR]
        pieces = []
        for before, after in zip([-1, *operators], [*operators, len(tokens)], strict=True):
            beside = {tokens[n].text for n in (before, after) if 0 <= n < len(tokens)}
            as_nodes = "|" in beside or (beside <= _JOINS_NODES if beside else takes_nodes)
            pieces.append(self._operand(tokens[before + 1 : after], as_nodes))
            pieces.append(source_of(tokens[after : after + 1]))
        return "".join(pieces)

    def _operand(self, tokens: list[Token], as_nodes: bool) -> str:
        written, index = "", 0
        while index < len(tokens):
            token, before = tokens[index], [each.text for each in tokens[max(index - 2, 0) : index]]
            if self._predicates and self._may_be_costly(tokens, index):
                written += f"/{_PAUSE}" if token.text in ("/", "//") else f"{_PAUSE}/"
            index += 1
            if token.kind is TokenKind.VARIABLE:
                written += self._variable(token, as_nodes or len(tokens) > 1)
            elif self.xml and token.kind is TokenKind.FUNCTION and token.text in _NAMESPACE_AWARE:
                nodes = self.rewrite(tokens[index].inside) or "."
                written += _NAMESPACE_AWARE[token.text].format(nodes)
                index += 1
            elif token.kind is TokenKind.FUNCTION and token.text == "substring":
                written += self._substring(tokens[index].inside)
                index += 1
            elif token.kind is TokenKind.BRACKETS and token.text == "[":
                written += self._predicate(token.inside)
            elif token.kind is TokenKind.BRACKETS:
                takes_nodes = before[-1] in _TAKES_NODES if before else as_nodes or len(tokens) > 1
                written += f"({self.rewrite(token.inside, takes_nodes)})"
            elif token.kind is TokenKind.NAME and self._is_row_step(token, before):
                rows = _ROWS
                while index < len(tokens) and tokens[index].text == "[":
                    rows += self._predicate(tokens[index].inside)
                    index += 1
                written = self._rows_of(written.removesuffix("/"), rows) if written else rows
            elif token.kind is TokenKind.NAME:
                is_attribute = before[-1:] == ["@"] or before == ["attribute", "::"]
                written += self._name_test(token.text, is_attribute)
            else:
                written += token.text
        return written

    def _may_be_costly(self, tokens: list[Token], index: int) -> bool:
        """Whether this step of a predicate may search the page again for each node."""
        token = tokens[index]
        if token.kind is TokenKind.AXIS:
            return token.text not in _NEAR_AXES
        if token.text in ("/", "//") and index == 0:
            return len(tokens) > 1
        return token.text == ".." or (token.text == "//" and self._predicates > 1)

    def _variable(self, token: Token, as_nodes: bool) -> str:
        name = f"v{len(self.references)}"
        self.references[name] = Reference(token.text[1:], as_nodes)
        return f"${name}"

    def _substring(self, arguments: list[Token]) -> str:
        """The parser runs out of memory on a length that is no number, as a missing node's is."""
        commas = [index for index, token in enumerate(arguments) if token.text == ","]
        if len(commas) != 2:
            return f"substring({self.rewrite(arguments, takes_nodes=False)})"
        parts = arguments[: commas[1]], arguments[commas[1] + 1 :]
        start, length = (self.rewrite(each, takes_nodes=False) for each in parts)
        return f"substring({start}, finite(number({length or '()'})))"

    def _predicate(self, tokens: list[Token]) -> str:
        match tokens:
            case [Token(TokenKind.STRING, text)]:
                return f"[has-text(., {text})]"
            case [Token(TokenKind.NUMBER, text)] if self.from_zero:
                return f"[{text} + 1]" if "." in text else f"[{int(text) + 1}]"
        self._predicates += 1
        test = self.rewrite(tokens)
        self._predicates -= 1
        return f"[{test}]"

    def _is_row_step(self, token: Token, before: list[str]) -> bool:
        if self.xml or token.text.lower() != "tr":
            return False
        return not before or (before[1:] == ["/"] and before[0].lower() not in ROW_GROUPS)

    def _rows_of(self, tables: str, rows: str) -> str:
        # A position counts through all of one table's row groups, which no XPath 1.0 step can say.
        # The last step puts the rows of nested tables into document order.
        self.row_paths.append(rows)
        return f"rows({tables}, {len(self.row_paths) - 1})/self::*"

    def _name_test(self, name: str, is_attribute: bool) -> str:
        if name == "*":
            return name
        if name.endswith(":*"):
            return f"*[starts-with(name(), '{name[:-1]}')]"
        # Names are compared as written, so that a script need not declare a page's namespaces.
        if self.xml:
            return name if is_attribute and ":" not in name else f"*[name() = '{name}']"
        if ":" in name or _CAMEL_CASE.search(name):  # SVG keeps the case of names like viewBox
            return f"*[lower-case(name()) = '{name.lower()}']"
        return name.lower()


def nearest_sibling(tokens: list[Token], from_zero: bool) -> tuple[str, str, str] | None:
    """For a path that starts like `following-sibling::dd[1]`: its axis, its name, and the rest."""
    if len(operands(tokens)) > 1 or source_of(tokens[4:5]) not in ("", "/", "//"):
        return None
    match [str(token) for token in tokens[:4]]:
        case ["following-sibling" | "preceding-sibling" as axis, "::", name, place]:
            if place == ("[0]" if from_zero else "[1]") and (name == "*" or name.isalnum()):
                return axis, name.lower(), f".{source_of(tokens[4:])}"
    return None


def has_zero_index(tokens: list[Token]) -> bool:
    """Whether there is a literal `[0]`, which standard XPath never matches."""
    return any(str(token) == "[0]" or has_zero_index(token.inside) for token in tokens)
