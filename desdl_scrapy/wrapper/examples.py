"""What a user teaches with: pages, and some or all of the objects on them."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from desdl_scrapy.files import read_text, writing
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.tree import Element, collapse
from desdl_scrapy.tables.notation import format_scheme
from desdl_scrapy.tables.scheme import Object, Table
from desdl_scrapy.wrapper.declarations import read_scheme, read_types
from desdl_scrapy.wrapper.documents import Part, parse_json

VERSION = 1


class Pinned(str):
    """A value that says where it stands: `at` is a CSS selector, whose first match is meant."""

    at: str
    attribute: str | None

    def __new__(cls, value: str, at: str = "", attribute: str | None = None) -> "Pinned":
        pinned = super().__new__(cls, value)
        pinned.at, pinned.attribute = at, attribute
        return pinned

    @classmethod
    def to(cls, element: Element, value: str, attribute: str | None = None) -> "Pinned":
        return cls(value, element.css_path(), attribute)


@dataclass(frozen=True)
class Wrong:
    """Says that the element at a CSS selector holds no value of a column (a dotted path)."""

    column: str
    at: str


@dataclass(frozen=True)
class Example:
    """A page and objects on it. A value is text, or `Pinned` text.

    With `complete`, there are no other objects, rows or list items. With `partial`, an object may
    lack columns that the page has for it; otherwise a column that it lacks is not there.
    `name` is the page's file, relative to the examples file.
    """

    page: Page
    objects: Sequence[Object]
    complete: bool = False
    partial: bool = False
    wrong: Sequence[Wrong] = ()
    name: str = ""


@dataclass(frozen=True)
class Examples:
    """`source` names them in messages."""

    examples: Sequence[Example]
    scheme: Table | None = None
    types: Mapping[str, str] = field(default_factory=dict)
    source: str = ""

    @classmethod
    def load(cls, path: Path) -> "Examples":
        document = parse_json(read_text(path), str(path), numbers_as_text=True)
        if not isinstance(document.value, dict) or "examples" not in document.value:
            document.fail(
                "is not an examples file", 'write {"examples": [{"page": …, "objects": […]}]}'
            )
        document.allow(("version", "examples", "scheme", "types"))
        if (version := document.get("version", str(VERSION))).value != str(VERSION):
            version.fail(f"is not {VERSION}", "upgrade desdl-scrapy")
        scheme = document.get("scheme")
        return cls(
            [_example(part, path.parent) for part in document.get("examples").items()],
            None if scheme.value is None else read_scheme(scheme),
            read_types(document.get("types", {})),
            str(path),
        )

    def to_json(self) -> str:
        document: dict[str, Any] = {"version": VERSION}
        if self.scheme:
            document["scheme"] = format_scheme(self.scheme)
        if self.types:
            document["types"] = dict(self.types)
        document["examples"] = [_example_json(example) for example in self.examples]
        return json.dumps(document, ensure_ascii=False, indent=2) + "\n"

    def save(self, path: Path) -> None:
        """Writes the examples file. The pages must be where each example's `name` says."""
        with writing(path) as file:
            file.write(self.to_json().encode())


def _example(part: Part, folder: Path) -> Example:
    part.allow(("page", "url", "objects", "complete", "partial", "wrong"))
    name = part.get("page").expect(str)
    if "\0" in name:
        part.get("page").fail("is no file name", "name the saved page")
    objects = [_object(each) for each in part.get("objects").items()]
    wrong = []
    for each in part.get("wrong", []).items():
        each.allow(("column", "at"))
        wrong.append(Wrong(each.get("column").expect(str), each.get("at").expect(str)))
    complete, partial = (part.get(key, False).expect(bool) for key in ("complete", "partial"))
    url = part.get("url", "").expect(str)
    page = Page.read(folder / name.replace("\\", "/"), url or None)
    return Example(page, objects, complete, partial, wrong, name)


def _object(part: Part) -> Object:
    """Keys of the engine's are passed over, so that extracted objects can be pasted back."""
    obj: Object = {}
    for name in part.keys():  # noqa: SIM118
        cell = part.get(name)
        if not name.strip():
            part.fail("has a column with no name", "name it")
        if name.startswith("_") or cell.value is None:
            continue
        if not isinstance(cell.value, list):
            obj[name] = _value(cell)
            continue
        items = [item for item in cell.items() if item.value is not None]
        is_row = [isinstance(item.value, dict) and "_value" not in item.value for item in items]
        if any(is_row) and not all(is_row):
            cell.fail("mixes values and objects", "make it a list of the one or the other")
        obj[name] = [(_object if any(is_row) else _value)(item) for item in items]
    return obj


def _value(part: Part) -> str:
    if isinstance(part.value, dict) and "_value" in part.value:
        part.allow(("_value", "_at", "_attribute"))
        attribute = part.get("_attribute", "").expect(str) or None
        return Pinned(part.get("_value").expect(str), part.get("_at").expect(str), attribute)
    if isinstance(part.value, dict):
        part.fail("is an object", "put it in a list, [{…}], to make an inner table")
    if not isinstance(part.value, str):
        part.fail("is not text", "copy the value from the page, in quotes")
    return collapse(part.expect(str))


def _example_json(example: Example) -> dict[str, Any]:
    url = example.page.url
    entries = {
        "page": example.name,
        "url": "" if url.startswith("file:") else url,
        "complete": example.complete,
        "partial": example.partial,
        "wrong": [{"column": each.column, "at": each.at} for each in example.wrong],
    }
    filled = {key: value for key, value in entries.items() if value}
    return {**filled, "objects": _cell_json(list(example.objects))}


def _cell_json(cell: Any) -> Any:
    if isinstance(cell, Pinned):
        pin = {"_value": str(cell), "_at": cell.at}
        return {**pin, "_attribute": cell.attribute} if cell.attribute else pin
    if isinstance(cell, dict):
        return {name: _cell_json(each) for name, each in cell.items()}
    return [_cell_json(each) for each in cell] if isinstance(cell, list) else cell


def page_name(example: Example, number: int) -> str:
    """What a message calls the page of an example, which is counted from 0."""
    return example.name or example.page.url or f"example {number + 1}"
