"""Variables: the nodes that a VAR selects on its page, and the value that outlives the page."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from desdl_scrapy.errors import PageError
from desdl_scrapy.page.embedded_json import decode_entities, find_json
from desdl_scrapy.page.fragments import parse_fragments
from desdl_scrapy.page.next_payloads import payload_data, payload_rows
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.paths import Computed, Excerpt, Match, Snippet, text_of
from desdl_scrapy.page.tree import Element, collapse
from desdl_scrapy.page.values import apply_types
from desdl_scrapy.page.values.markup import NUMERIC_TYPES, Notation, Sourced, notation_of
from desdl_scrapy.script.grammar import FILE_TYPE
from desdl_scrapy.script.syntax import Var
from desdl_scrapy.tables.scheme import Object

MAX_REGEX_SECONDS = 2


@dataclass(frozen=True, slots=True)
class JsonElement:
    data: Any
    is_json_ld: bool = False


Item = Match | JsonElement


@dataclass(frozen=True, slots=True)
class Value:
    """A variable away from its page: what a record holds and an invoked service inherits."""

    name: str
    content: Any  # None, a scalar, a list of scalars, or an inner table's rows
    is_column: bool = True
    type: str | None = None
    currency: Any = None
    unconverted: Any = None

    @property
    def value(self) -> "Value":
        return self

    @property
    def items(self) -> Sequence[Item]:
        scalars = self.content if isinstance(self.content, list) else [self.content]
        return [
            JsonElement(each)
            if isinstance(each, dict | bool)
            else (Computed if _is_number(each) else Snippet)(_json_text(each))
            for each in scalars
            if each is not None
        ]


class Selection:
    """A variable on its own page. Its text is read only if something asks for it."""

    def __init__(
        self, var: Var, items: Sequence[Item], page: Page, is_column: bool, tree: Page
    ) -> None:
        """`tree` is the page that its nodes are in, which may be markup inside `page`."""
        if var.markup:
            sources = filter(str.strip, map(_source_in, items))
            tree, items = parse_fragments(sources, var.markup, page.base_url)
        self.name = var.name
        self.type = var.type
        self.is_column = is_column
        self.items = items
        self.tree = tree
        self._var = var
        self._page = page

    @property
    def address(self) -> str | None:
        """With its noise, which is sent though it is in no value."""
        written = next(filter(None, map(_address_in, self.items)), None)
        return self._page.resolve(written) if written and self._var.type else written

    @cached_property
    def value(self) -> Value:
        var = self._var
        scalars = (scalar for scalar in map(self._scalar, self.items) if scalar != "")
        content = list(scalars) if var.is_list else next(scalars, None)
        if var.type in (None, "text"):
            return Value(var.name, content, self.is_column)
        if var.type == FILE_TYPE:  # its address, until a record is output and the run downloads it
            found = filter(
                None, map(self._page.resolve, filter(None, map(_address_in, self.items)))
            )
            content = list(found) if var.is_list else next(found, None)
            return Value(var.name, content, self.is_column, var.type)
        typed = apply_types({"cell": content}, {"cell": var.type}, self._page)
        notes = (typed.get(note, {}).get("cell") for note in ("_currency", "_unconverted"))
        return Value(var.name, typed.get("cell"), self.is_column, var.type, *notes)

    def _scalar(self, item: Item) -> Any:
        if self._var.type not in NUMERIC_TYPES:
            return _address_in(item) if self._var.type == "url" else item_text(item)
        return (
            item.data if isinstance(item, JsonElement) and _is_number(item.data) else _sourced(item)
        )


Variable = Value | Selection


def item_text(item: Item) -> str:
    if not isinstance(item, JsonElement):
        return text_of(item)
    text = _json_text(item.data)
    return collapse(decode_entities(text) if item.is_json_ld and type(item.data) is str else text)


def as_snippet(element: JsonElement) -> Snippet:
    """A JSON value as a path takes it."""
    return (Computed if _is_number(element.data) else Snippet)(item_text(element))


def holds_number(variable: "Variable | None") -> bool:
    return variable is not None and _is_number(variable.value.content)


def _is_number(data: Any) -> bool:
    return type(data) in (int, float)


def _sourced(item: Item) -> Sourced:
    """The item's text, with what its place on the page says about a number in it."""
    text = item_text(item)
    match item:
        case Excerpt(source=source) if source is not None:
            return _sourced(source).cut(text)
        case JsonElement(is_json_ld=False):
            return Sourced(text, Notation.STANDARD if _is_number(item.data) else Notation.PROGRAMS)
        case JsonElement() | Computed():
            return Sourced(text, Notation.STANDARD)
        case Snippet(owner=owner, attribute=attribute):
            return Sourced(text, notation_of(owner, attribute), None if attribute else owner)
        case Element():
            return Sourced(text, notation_of(item), item)
    return Sourced(text)


def first_text(variable: Variable | None) -> str | None:
    content = variable.value.content if variable else None
    scalars = content if isinstance(content, list) else [content]
    return next((_json_text(each) for each in scalars if each is not None), None)


def first_address(variable: Variable | None) -> str | None:
    if isinstance(variable, Selection) and variable.value.type in (None, "url"):
        return variable.address
    return first_text(variable)


def content_of(variable: Variable | None) -> Any:
    return variable.value.content if variable else None


def _source_in(item: Item) -> str:
    return _json_text(item.data) if isinstance(item, JsonElement) else item.text


def _address_in(item: Item) -> str:
    """An attribute as it is written: a browser does not collapse the white space in an href."""
    return item.text.strip() if isinstance(item, Snippet) and item.attribute else item_text(item)


def record_of(values: Iterable[Value]) -> Object:
    record: Object = {}
    notes: dict[str, Object] = {}
    for value in values:
        record[value.name] = list(value.content) if type(value.content) is list else value.content
        if value.currency:
            notes.setdefault("_currency", {})[value.name] = value.currency
        if value.unconverted:
            notes.setdefault("_unconverted", {})[value.name] = value.unconverted
    return record | notes


def refine(var: Var, items: Sequence[Item]) -> Sequence[Item]:
    """Applies JSON, then REGEX; but where the text is not JSON, REGEX says where the JSON is."""
    if var.json is None:
        return _matched(var, items) if var.regex else items
    documents = [item for item in items if isinstance(item, JsonElement) or item_text(item)]
    scripts = (each.text for each in documents if not isinstance(each, JsonElement))
    if not (rows := list(payload_rows(scripts))):
        return _queried(var, documents)
    with suppress(PageError):  # a query that reads the scripts as they stand keeps its meaning
        if found := _queried(var, documents):
            return found
    if var.regex and (cut := _matched(var, list(map(Snippet, rows)))):
        with suppress(PageError):
            if found := _searched(var, cut):
                return found
    return _queried(var, [JsonElement(each) for row in rows for each in payload_data(row)])


def _queried(var: Var, documents: Sequence[Item]) -> Sequence[Item]:
    if var.regex and not any(map(_is_json, documents)):
        return _searched(var, _matched(var, documents))
    found = _searched(var, documents)
    return _matched(var, found) if var.regex else found


def _matched(var: Var, items: Sequence[Item]) -> list[Item]:
    assert var.regex is not None
    try:
        matches = [var.regex.search(item_text(each), timeout=MAX_REGEX_SECONDS) for each in items]
    except (TimeoutError, MemoryError) as error:
        cause = f"REGEX ran past the limit of {MAX_REGEX_SECONDS} s"
        raise PageError(cause, at=var.at, cure="avoid a repeat inside a repeat") from error
    group = min(var.regex.groups, 1)
    found = zip(matches, items, strict=True)
    return [Excerpt(match[group] or "", source=item) for match, item in found if match]


def _searched(var: Var, documents: Sequence[Item]) -> list[Item]:
    assert var.json is not None
    # One broken block of JSON-LD among several is common, and is not the one that is wanted.
    parsed = [element for element in map(_as_json, documents) if element]
    if documents and not parsed:
        raise PageError(f"the text of ${var.name} is not JSON", at=var.at)
    try:
        results = [var.json.search(element.data) for element in parsed]
    except (ValueError, TypeError, OverflowError, RecursionError) as error:
        raise PageError(f"JSON failed ({str(error)[:200]})", at=var.at) from error
    lists = (result if isinstance(result, list) else [result] for result in results)
    return [
        JsonElement(each, document.is_json_ld)
        for document, result in zip(parsed, lists, strict=True)
        for each in result
        if each is not None
    ]


def _is_json(item: Item) -> bool:
    return isinstance(item, JsonElement) or item_text(item).startswith(("{", "["))


def _as_json(item: Item) -> JsonElement | None:
    """The object or array in the text, as in `window.state = {…};`."""
    if isinstance(item, JsonElement):
        data, is_labelled = item.data, item.is_json_ld
    elif (data := find_json(item.text)) is None:  # as written: white space in a string is data
        return None
    else:
        script = item.owner if isinstance(item, Snippet) else item
        is_labelled = isinstance(script, Element) and notation_of(script) is Notation.STANDARD
    return JsonElement(data, is_labelled or (isinstance(data, dict) and "@context" in data))


def _json_text(data: Any) -> str:
    text = data if isinstance(data, str) else json.dumps(data, ensure_ascii=False, default=str)
    return text.encode(errors="replace").decode()  # JSON may hold half of a surrogate pair
