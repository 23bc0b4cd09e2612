"""What a step can see: its variables, and the node that its paths start from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from desdl_scrapy.page.page import Page
from desdl_scrapy.page.paths import Binder, Css, Match, Path, Snippet
from desdl_scrapy.page.tree import Element
from desdl_scrapy.page.xpath_habits import Reference
from desdl_scrapy.script.syntax import PAGE_VARIABLE, FormParam, fold
from desdl_scrapy.script.variables import (
    Item,
    JsonElement,
    Selection,
    Value,
    Variable,
    as_snippet,
    first_text,
    item_text,
)

T = TypeVar("T")


@dataclass
class Scope:
    page: Page
    parameters: Mapping[str, Value]
    variables: dict[str, Variable]
    tree: Page  # the page, or the markup inside it that `node` is in
    node: Match | None = None  # None: the document, which is parsed only if a path asks
    element: JsonElement | None = None
    fills: list[tuple[FormParam, Item | None, str]] = field(default_factory=list)
    has_bound: bool = False
    # The results of paths that read no context, with the variables that each was given.
    # All the scopes of a page share this.
    answers: dict[Path | Css, tuple[list[Variable | None], Any]] = field(default_factory=dict)

    def inside(self, item: Item | Value, tree: Page) -> "Scope":
        """A round of a loop, which is for a node, a JSON element or a number."""
        inner = replace(
            self, variables=dict(self.variables), fills=list(self.fills), has_bound=False
        )
        if isinstance(item, Value):
            inner.variables[fold(item.name)] = item
        elif isinstance(item, JsonElement):
            inner.element = item
        else:
            inner.tree, inner.node, inner.element = tree, item, None
        return inner

    def variable(self, name: str) -> Variable | None:
        if fold(name) == PAGE_VARIABLE:
            return Value(name, self.page.noise.strip(self.page.url), is_column=False)
        return self.variables.get(fold(name)) or self.parameters.get(fold(name))

    def text_of(self, name: str) -> str | None:
        return first_text(self.variable(name))

    def holds(self, test: Path) -> bool:
        context = Snippet(item_text(self.element)) if self.element else self._context()
        return self._ask(test, test.holds, context)

    def evaluate(self, path: Path | Css) -> Sequence[Item]:
        if self.element and path.source == ".":
            return [self.element]
        return self._ask(path, path.select, self._context())

    def tree_of(self, source: object) -> Page:
        """A path looks in the tree of the first variable whose nodes it uses, if it has one."""
        names = source.node_variables if isinstance(source, Path) else ()
        for name in [source] if isinstance(source, str) else names:
            variable = self.variables.get(fold(name))
            if isinstance(variable, Selection) and any(
                isinstance(each, Element) for each in variable.items[:1]
            ):
                return variable.tree
        return self.tree

    def _context(self) -> Match:
        return self.page.document if self.node is None else self.node

    def _ask(
        self, path: Path | Css, evaluate: Callable[[Page, Match, Binder], T], context: Match
    ) -> T:
        """A loop asks for `//h1` once: searching the page for every row would be quadratic."""
        tree = self.tree_of(path)
        if path.reads_context or tree is not self.page:
            return evaluate(tree, context if tree is self.tree else tree.document, self._bound)
        variables = list(map(self.variable, path.variables))
        if path not in self.answers or self.answers[path][0] != variables:
            self.answers[path] = variables, evaluate(self.page, self.page.document, self._bound)
        answer: T = self.answers[path][1]
        return answer

    def _bound(self, reference: Reference) -> Sequence[Match] | str | float:
        variable = self.variable(reference.name)
        if variable is None:
            return []
        if reference.as_nodes and variable.type == "boolean":
            return [Snippet("true")] * (variable.value.content is True)
        if reference.as_nodes and isinstance(variable, Selection):
            return [_as_match(item) for item in variable.items if not _is_nothing(item)]
        content = variable.value.content
        if not reference.as_nodes and isinstance(content, str | int | float):
            return content
        return [_as_match(item) for item in variable.value.items if item_text(item)]


def _is_nothing(item: Item) -> bool:
    """So that `TEST="$More"` is false for JSON's false, and for a VALUE that came out empty."""
    if isinstance(item, JsonElement):
        return item.data is False or item.data == ""
    return isinstance(item, Snippet) and item.owner is None and not item.text


def _as_match(item: Item) -> Match:
    return as_snippet(item) if isinstance(item, JsonElement) else item
