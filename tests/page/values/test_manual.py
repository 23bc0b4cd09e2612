"""Each row of the table in docs/types.md."""

import json
import re

import pytest

from desdl_scrapy.page.page import Page
from desdl_scrapy.page.tree import visible_text
from desdl_scrapy.page.values import TYPES, apply_types, why_unconverted
from desdl_scrapy.page.values.markup import Sourced
from tests.support import ROOT

TABLE = (ROOT / "docs/types.md").read_text().partition("## What is read")[2].partition("\n## ")[0]
ROWS = [
    [cell.strip(" `") for cell in line.split("|")[1:-1]]
    for line in TABLE.splitlines()
    if line.startswith("|")
][2:]


def test_the_table_shows_every_type():
    assert {row[0] for row in ROWS} == set(TYPES)


@pytest.mark.parametrize(("type", "language", "markup", "result"), ROWS)
def test_a_row_gives_its_result(type, language, markup, result):
    page = Page(f'<html lang="{language}"><p>{markup}', "https://shop.example/a/b")
    element = page.document.select_one("p")
    typed = apply_types({"A": Sourced(visible_text(element), element=element)}, {"A": type}, page)
    if refused := re.fullmatch("null, because (.*)", result):
        assert typed["A"] is None
        assert why_unconverted(typed["_unconverted"]["A"], type) == refused[1]
    else:
        value, _, currency = result.partition("`, ")
        assert typed["A"] == json.loads(value)
        assert typed.get("_currency", {}).get("A", "") == currency
