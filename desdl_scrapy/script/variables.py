"""Variables: the nodes that a VAR selects on its page, and the value that outlives the page."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from desdl_scrapy.errors import PageError
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.paths import Match, Snippet, text_of
from desdl_scrapy.page.tree import collapse
from desdl_scrapy.page.values import apply_types
from desdl_scrapy.script.syntax import Var
from desdl_scrapy.tables.scheme import Object

MAX_REGEX_SECONDS = 2

_LENIENT_JSON = json.JSONDecoder(strict=False)  # sites leave line breaks inside strings


@dataclass(frozen=True, slots=True)
class JsonElement:
    data: Any


Item = Match | JsonElement


@dataclass(frozen=True, slots=True)
class Value:
    """A variable away from its page: what a record holds and an invoked service inherits."""

    name: str
    content: Any  # None, a scalar, or a list of scalars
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
        return [Snippet(_json_text(each)) for each in scalars if each is not None]


class Selection:
    """A variable on its own page. Its text is read only if something asks for it."""

    def __init__(self, var: Var, items: Sequence[Item], page: Page, is_column: bool) -> None:
        self.name = var.name
        self.is_column = is_column
        self.items = items
        self._var = var
        self._page = page

    @cached_property
    def value(self) -> Value:
        var = self._var
        scalars = (scalar for scalar in map(self._scalar, self.items) if scalar != "")
        content = list(scalars) if var.is_list else next(scalars, None)
        if var.type in (None, "text"):
            return Value(var.name, content, self.is_column)
        typed = apply_types({"cell": content}, {"cell": var.type}, self._page)
        notes = (typed.get(note, {}).get("cell") for note in ("_currency", "_unconverted"))
        return Value(var.name, typed.get("cell"), self.is_column, var.type, *notes)

    def _scalar(self, item: Item) -> Any:
        # A JSON number needs no reading, so no locale can make it ambiguous.
        wants_number = self._var.type in ("integer", "number", "price")
        if wants_number and isinstance(item, JsonElement) and type(item.data) in (int, float):
            return item.data
        return _address_in(item) if self._var.type == "url" else item_text(item)


Variable = Value | Selection


def item_text(item: Item) -> str:
    return collapse(_json_text(item.data)) if isinstance(item, JsonElement) else text_of(item)


def first_text(variable: Variable | None) -> str | None:
    content = variable.value.content if variable else None
    scalars = content if isinstance(content, list) else [content]
    return next((_json_text(each) for each in scalars if each is not None), None)


def first_address(variable: Variable | None) -> str | None:
    if isinstance(variable, Selection) and variable.value.type is None:
        return next(filter(None, map(_address_in, variable.items)), None)
    return first_text(variable)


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
    return [Snippet(match[min(var.regex.groups, 1)] or "") for match in matches if match]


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
    return [JsonElement(each) for result in lists for each in result if each is not None]


def _is_json(item: Item) -> bool:
    return isinstance(item, JsonElement) or item_text(item).startswith(("{", "["))


def _as_json(item: Item) -> JsonElement | None:
    """The first object or array in the text, as in `window.state = {…};`."""
    if isinstance(item, JsonElement):
        return item
    text = item.text  # as written: white space inside a string is data
    start = re.search(r"[{\[]|$", text)
    try:
        return start and JsonElement(_LENIENT_JSON.raw_decode(text, start.start())[0])
    except (ValueError, RecursionError):
        return None


def _json_text(data: Any) -> str:
    text = data if isinstance(data, str) else json.dumps(data, ensure_ascii=False, default=str)
    return text.encode(errors="replace").decode()  # JSON may hold half of a surrogate pair
