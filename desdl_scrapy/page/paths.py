"""Paths and CSS selectors: compiled once, and evaluated on the browser's tree."""

import math
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import Any

import turbohtml
from turbohtml import Comment, XPath, XPathString

from desdl_scrapy.errors import InputError, Interruption, PageError
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.tree import BLOCKS, Element, Node, Text, ancestors, collapse, visible_text
from desdl_scrapy.page.xpath_habits import Reference, Rewriter, nearest_sibling
from desdl_scrapy.page.xpath_tokens import (
    Token,
    TokenKind,
    operands,
    reads_context,
    source_of,
    stays_inside,
    tokenize,
)


@dataclass(frozen=True, slots=True)
class Snippet:
    """Text that a path selected or computed, and the element that it belongs to, if any."""

    text: str
    owner: Element | None = None
    attribute: str | None = None


class Computed(Snippet):
    """A number that was computed or converted. It has a decimal point in any language."""

    __slots__ = ()


@dataclass(frozen=True, slots=True)
class Excerpt(Snippet):
    """Text that a function or a REGEX took from `source`, whose markup a TYPE still needs."""

    source: Any = None


Match = Node | Snippet
# What a variable stands for in a path.
Binder = Callable[[Reference], Sequence[Match] | str | float]

_bindings: ContextVar[dict[str, Any]] = ContextVar("bindings")
# Only the rewriter may call these.
_PRIVATE_FUNCTIONS = {"has-text", "rows", "finite", "unprefixed", "namespace-of", "pause"}
_TRIMMING_FUNCTIONS = {"normalize-space", "string", "substring-after", "substring-before"}
_PSEUDO_ELEMENT = re.compile(r"(?s)(.*?)(?:::(text)|::attr\(\s*([^()\s]+)\s*\))?\s*")


def text_of(match: Match) -> str:
    return collapse(match.text) if isinstance(match, Snippet) else visible_text(match)


class Path:
    """XPath 1.0, with the habits of the DESDL paper."""

    def __init__(self, source: str, *, from_zero: bool = False) -> None:
        self.source = source
        self._from_zero = from_zero
        try:
            self._tokens = tokenize(source)
            self.reads_context = reads_context(self._tokens)
            self.stays_inside = stays_inside(self._tokens)
            self._try_out()
        except (InputError, ValueError, TypeError, RecursionError, re.error) as error:
            # The parser's offsets are into the rewritten path, which the user never saw.
            cause = re.sub(r"^xpath: | at offset \d+", "", str(error))
            raise InputError(
                f"{source!r} is not a valid path ({cause})", cure="write it in XPath 1.0"
            ) from error

    def __str__(self) -> str:
        return self.source

    @property
    def variables(self) -> list[str]:
        return [reference.name for reference in self._for_html.references.values()]

    @cached_property
    def node_variables(self) -> list[str]:
        return [each.name for each in self._for_html.references.values() if each.as_nodes]

    def select(self, page: Page, context: Match, bind: Binder) -> list[Match]:
        if self.source == ".":
            return [context]
        if self._shortcut and isinstance(context, Element) and not page.is_xml:
            axis, name, rest = self._shortcut
            sibling = _nearest(context, axis, name)
            return rest.select(page, sibling, bind) if sibling else []
        compiled = self._compiled(page)
        found = self._evaluate(compiled.selection, compiled, page, context, bind)
        match found:
            case [Snippet(text)] if self._trimmed and any(map(str.isdecimal, text)):
                sources = self._trimmed.select(page, context, bind)
                return [Excerpt(text, source=sources[0] if sources else None)]
        if compiled.joined is None:
            return found
        return [Snippet(compiled.joined(each), each) for each in found if isinstance(each, Element)]

    def holds(self, page: Page, context: Match, bind: Binder) -> bool:
        compiled = self._compiled(page)
        return self._evaluate(compiled.test, compiled, page, context, bind) == [Snippet("true")]

    def _compiled(self, page: Page) -> "_Compiled":
        return self._for_xml if page.is_xml else self._for_html

    @cached_property
    def _shortcut(self) -> "tuple[str, str, Path] | None":
        """The parser lists every sibling to find the nearest, which in a loop is quadratic."""
        step = nearest_sibling(self._tokens, self._from_zero)
        return step and (step[0], step[1], Path(step[2], from_zero=self._from_zero))

    @cached_property
    def _trimmed(self) -> "Path | None":
        """X, if the whole path is `normalize-space(X)` or another function that only trims X."""
        match self._tokens:
            case [Token(TokenKind.FUNCTION, name), brackets] if name in _TRIMMING_FUNCTIONS:
                first = takewhile(lambda token: token.text != ",", brackets.inside)
                return Path(source_of(list(first)) or ".", from_zero=self._from_zero)
        return None

    @cached_property
    def _for_html(self) -> "_Compiled":
        return _Compiled(self._tokens, Rewriter(self._from_zero, xml=False))

    @cached_property
    def _for_xml(self) -> "_Compiled":
        return _Compiled(self._tokens, Rewriter(self._from_zero, xml=True))

    def _try_out(self) -> None:
        """The parser finds an unknown function only when it is called, so each is called once."""
        blank = turbohtml.parse("")
        calls = list(_calls(self._tokens))
        if private := {name.text for name, _ in calls} & _PRIVATE_FUNCTIONS:
            raise InputError(f"unknown function {min(private)!r}")
        for call in [self._tokens, *calls]:
            compiled = _Compiled(call, Rewriter(self._from_zero, xml=False))
            _bindings.set({name: [] for name in compiled.references})
            compiled.test(blank, **_bindings.get())

    def _evaluate(
        self, query: XPath, compiled: "_Compiled", page: Page, context: Match, bind: Binder
    ) -> list[Match]:
        bound = {name: bind(each) for name, each in compiled.references.items()}
        values = {name: _bindable(page, value) for name, value in bound.items()}
        numbers = {
            node: match
            for name, value in bound.items()
            if values[name] is not value and not isinstance(value, str | int | float)
            for node, match in zip(values[name], value, strict=True)
            if isinstance(match, Computed)
        }
        _bindings.set(values)
        try:
            if isinstance(context, Snippet):
                with _standing_in(page, context) as node:
                    return _matches(query(node, **values), numbers)
            return _matches(query(context, **values), numbers)
        except (ValueError, TypeError, OverflowError, re.error) as error:
            raise PageError(f"the path {self.source!r} failed ({error})") from error
        except Interruption as interruption:
            interruption.place = f"the path {self.source!r}"
            raise


class Css:
    """A CSS selector, which may end in parsel's `::text` or `::attr(name)`."""

    variables: Sequence[str] = ()
    reads_context = True

    def __init__(self, source: str) -> None:
        self.source = source
        parts = _PSEUDO_ELEMENT.fullmatch(source)
        assert parts is not None
        self._selector, self._wants_text, self._attribute = parts[1].strip(), parts[2], parts[3]
        self._joined = visible_text if parts[1].endswith(" ") else _own_text
        try:
            if self._selector or not (self._wants_text or self._attribute):
                turbohtml.parse("").select(self._selector)
        except ValueError as error:
            raise InputError(
                f"{source!r} is not a valid selector ({error})", cure="write it in CSS"
            ) from error

    def __str__(self) -> str:
        return self.source

    def select(self, page: Page, context: Match, bind: Binder) -> list[Match]:
        if isinstance(context, Snippet):
            return []
        found = context.select(self._selector) if self._selector else [context]
        elements = [each for each in found if isinstance(each, Element)]
        if self._wants_text:
            return [Snippet(self._joined(each), each) for each in elements]
        if name := self._attribute:
            values = ((each.attr(name), each) for each in elements)
            return [Snippet(value, each, name) for value, each in values if value is not None]
        return list(elements)


class _Compiled:
    def __init__(self, tokens: list[Token], rewriter: Rewriter) -> None:
        owners, self.joined = _text_owners(tokens)
        selection, test = rewriter.rewrite(owners), rewriter.rewrite(tokens)
        self.references = rewriter.references
        self.selection = self._compile(selection)
        self.test = self._compile(f"boolean({test})")
        self._row_paths = [self._compile(path) for path in rewriter.row_paths]

    def _compile(self, path: str) -> XPath:
        functions: Any = {
            (None, "has-text"): _has_text,
            (None, "rows"): self._rows,
            (None, "pause"): lambda _context: True,
            (None, "finite"): _finite,
            (None, "unprefixed"): lambda _context, name: name.rpartition(":")[2],
            (None, "namespace-of"): _namespace_of,
        }
        return XPath(path, smart_strings=True, extensions=functions)

    def _rows(self, _context: object, tables: list[Any], index: float) -> list[Any]:
        rows: Any = self._row_paths[int(index)]
        owners = (table for table in tables if isinstance(table, Element))
        return [row for table in owners for row in rows(table, **_bindings.get())]


def _calls(tokens: list[Token]) -> Iterator[list[Token]]:
    for index, token in enumerate(tokens):
        if token.kind is TokenKind.FUNCTION:
            yield tokens[index : index + 2]
        yield from _calls(token.inside)


def _text_owners(tokens: list[Token]) -> tuple[list[Token], Callable[[Node], str] | None]:
    """For a path that ends in `text()`: the path to its elements, and how to join their text."""
    if any(token.kind is TokenKind.OPERATOR and token.text != "|" for token in tokens):
        return tokens, None
    owners: list[Token] = []
    separators = set()
    for branch in operands(tokens):
        if source_of(branch[-2:]) != "text()":
            return tokens, None
        separators.add(source_of(branch[-3:-2]) or "/")
        owners += [Token(TokenKind.OPERATOR, "|")] if owners else []
        owners += branch[:-3] or tokenize("/*" if branch[:-2] else ".")
    if separators == {"/"}:
        return owners, _own_text
    return (owners, visible_text) if separators == {"//"} else (tokens, None)


def _own_text(element: Node) -> str:
    return "".join(
        child.data if isinstance(child, Text) else " " * (getattr(child, "tag", "") in BLOCKS)
        for child in element.children
    )


def _nearest(element: Element, axis: str, name: str) -> Element | None:
    siblings = element.next_siblings if axis == "following-sibling" else element.previous_siblings
    elements = (each for each in siblings if isinstance(each, Element))
    return next((each for each in elements if name in ("*", each.tag.lower())), None)


def _namespace_of(_context: object, nodes: list[Node | str]) -> str:
    if not nodes or not isinstance(element := nodes[0], Element):
        return ""
    declaration = f"xmlns:{element.tag.rpartition(':')[0]}".removesuffix(":")
    declared = (each.attr(declaration) for each in (element, *ancestors(element)))
    return next((uri for uri in declared if uri is not None), "")


def _finite(_context: object, length: float) -> float:
    return 0.0 if math.isnan(length) else min(max(length, 0.0), sys.float_info.max)


def _has_text(_context: object, nodes: list[Node | str], wanted: str) -> bool:
    texts = (
        node if isinstance(node, str) else visible_text(node, with_hidden=True) for node in nodes
    )
    return any(collapse(wanted).casefold() in collapse(text).casefold() for text in texts)


def _matches(result: Any, numbers: dict[Any, Computed]) -> list[Match]:
    """`numbers` has the variables' numbers, by the nodes that stood for them."""
    match result:
        case list():
            return [numbers.get(each) or _match(each) for each in result]
        case bool():
            return [Snippet(str(result).lower())]
        case float() if not math.isfinite(result):
            return []
        case float():
            return [Computed(str(int(result) if result.is_integer() else result))]
    return [Snippet(result)]


def _match(found: Node | str) -> Match:
    if isinstance(found, XPathString):
        return Snippet(str(found), found.getparent(), found.attrname)
    if isinstance(found, Comment):
        return Snippet(found.data)
    return Snippet(found) if isinstance(found, str) else found


def _bindable(page: Page, value: Sequence[Match] | str | float) -> Any:
    """A path takes only nodes of its own document, so text is given nodes there."""
    if isinstance(value, str | int | float) or not any(isinstance(each, Snippet) for each in value):
        return value
    assert page.document.root is not None
    holder = Element("values", {}, [Comment(text_of(each)) for each in value])
    page.document.root.append(holder)
    return holder.extract().children


@contextmanager
def _standing_in(page: Page, snippet: Snippet) -> Iterator[Node]:
    """A node from which paths run as they would from the text or attribute itself."""
    owner = snippet.owner or page.document.root
    assert owner is not None
    for child in () if snippet.attribute else owner.children:
        if isinstance(child, Text) and child.data == snippet.text:
            yield child
            return
    stand_in = Comment(snippet.text)  # unlike text, it adds nothing to its parent's value
    owner.append(stand_in)
    try:
        yield stand_in
    finally:
        stand_in.extract()
