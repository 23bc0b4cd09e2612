"""The example table as the Teach screen holds it, and as the learner does."""

from typing import Any

from pydantic import BaseModel

from desdl_scrapy.tables.scheme import Object
from desdl_scrapy.ui.open_pages import OpenPages
from desdl_scrapy.ui.schemes import Heading
from desdl_scrapy.ui.sources import Source
from desdl_scrapy.wrapper import assembly
from desdl_scrapy.wrapper.declarations import read_types
from desdl_scrapy.wrapper.documents import Part
from desdl_scrapy.wrapper.examples import Example, Examples, Pinned, Wrong
from desdl_scrapy.wrapper.learn import Learned, learn


class ScreenValue(BaseModel):
    text: str
    node: int | None = None  # None: it was typed
    attribute: str | None = None


class ScreenRow(BaseModel):
    cells: dict[str, "ScreenValue | list[ScreenValue] | list[ScreenRow]"]


class Mistake(BaseModel):
    column: str
    node: int


class ScreenSheet(BaseModel):
    """One page's examples. With no rows, and not complete, the page is only a sample."""

    page: str
    rows: list[ScreenRow] = []
    wrong: list[Mistake] = []
    complete: bool = False
    partial: bool = True


class ScreenLesson(BaseModel):
    scheme: Heading
    types: dict[str, str] = {}
    sheets: list[ScreenSheet]

    def learn(self, sources: OpenPages) -> Learned:
        return learn(self.examples(sources), [sources[each.page].page for each in self.sheets])

    def examples(self, sources: OpenPages) -> Examples:
        """One for each sheet that teaches something, named for its tab."""
        examples = []
        for number, sheet in enumerate(self.sheets, 1):
            source = sources[sheet.page]
            objects = [_plain(row, source) for row in sheet.rows]
            wrong = [
                Wrong(each.column, source.element(each.node).css_path()) for each in sheet.wrong
            ]
            partial = sheet.partial and not sheet.complete
            if objects or wrong or sheet.complete:
                name = f"page {number}"
                examples.append(Example(source.page, objects, sheet.complete, partial, wrong, name))
        return Examples(examples, self.scheme.table(), read_types(Part(self.types, "")))


def extracted_row(row: assembly.ExtractedRow, source: Source) -> dict[str, Any]:
    """What the pattern found, in the form of an example, so that it can become one."""

    def shown(cell: Any) -> Any:
        if isinstance(cell, list):
            return list(map(shown, cell))
        if isinstance(cell, assembly.ExtractedRow):
            return extracted_row(cell, source)
        node = source.numbers[cell.place.element]
        return {"text": cell.value, "node": node, "attribute": cell.place.attribute}

    return {"cells": {name: shown(cell) for name, cell in row.cells.items()}}


def _plain(cell: Any, source: Source) -> Any:
    if isinstance(cell, list):
        return [_plain(each, source) for each in cell]
    if isinstance(cell, ScreenRow):
        row: Object = {name: _plain(each, source) for name, each in cell.cells.items()}
        return row
    if cell.node is None:
        return cell.text
    return Pinned.to(source.element(cell.node), cell.text, cell.attribute)
