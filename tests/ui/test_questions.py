"""What the marks on a skeleton mean."""

import json

import pytest

from desdl_scrapy.errors import InputError
from desdl_scrapy.ui.routes import query
from desdl_scrapy.ui.state import Desk
from desdl_scrapy.ui.workspace import Workspace

GOODS = [
    {"Code": "007", "Name": "FD-64 Flash Drive", "amount": 1299.5, "Price": "$ 26.99"},
    {"Code": "7", "Name": "Salt and pepper", "amount": 64, "Price": "$ 1,500"},
    {"Code": "A7", "Name": "64", "amount": 19.99, "Price": "$ 3"},
]
STORES = [{"Store": "N", "Title": "Firm", "Editions": [{"Type": "Paper"}, {"Type": "Audio"}]}]


@pytest.fixture
def answer(tmp_path):
    def answer(objects, **marks):
        (tmp_path / "given.json").write_text(json.dumps(objects))
        desk = Desk(Workspace(tmp_path, tmp_path, "", False, {}))
        found = query.answer(desk, query.Question(source="given.json", is_file=True, **marks))
        return [{k: v for k, v in each.items() if k[0] != "_"} for each in found["objects"]]

    return answer


@pytest.mark.parametrize(
    ("column", "typed", "codes"),
    [
        ("amount", "> 1,000", ["007"]),
        ("amount", "> 50 and < 100", ["7"]),
        ("amount", "< 20 or = 1,299.50", ["007", "A7"]),
        ("Price", "> 1,000", ["7"]),
        ("Price", "26.99", ["007"]),
        ("Code", "007", ["007"]),
        ("Code", "7", ["7"]),
        ("Name", "64", ["A7"]),
        ("Name", "Salt and pepper", ["7"]),
    ],
)
def test_a_condition_is_read_by_its_columns_type(answer, column, typed, codes):
    assert [each["Code"] for each in answer(GOODS, conditions=[([column], typed)])] == codes


@pytest.mark.parametrize("typed", ["< 19,99", "cheap", ">", "> 5 and < x"])
def test_an_unclear_condition_is_refused_at_its_column(answer, typed):
    with pytest.raises(InputError) as refusal:
        answer(GOODS, conditions=[(["amount"], typed)])
    assert refusal.value.at == "amount"


def test_marks_are_grouped_after_the_unnest(answer):
    marks = {"project": [["Store"]], "nest": [["Title"], ["Editions", "Type"]]}
    inner = [{"Title": "Firm", "Type": each} for each in ("Paper", "Audio")]
    assert answer(STORES, **marks, unnest=[["Editions"]]) == [{"Store": "N", "Title_Type": inner}]


def test_an_unnested_column_is_kept_by_a_projection(answer):
    assert answer(STORES, project=[["Store"]], unnest=[["Editions"]]) == [
        {"Store": "N", "Type": each} for each in ("Paper", "Audio")
    ]
