import json
import shlex
from collections import Counter
from contextlib import suppress
from copy import deepcopy

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from desdl_scrapy.errors import InputError
from desdl_scrapy.tables.columns import name_of
from desdl_scrapy.tables.notation import format_scheme, parse_scheme
from desdl_scrapy.tables.query import (
    Nest,
    Project,
    Select,
    Unnest,
    command_line,
    condition_under,
    parse_operator,
    run_query,
)
from desdl_scrapy.tables.repository import Repository
from tests.tables.samples import PRODUCT_LIST, odd_text
from tests.tables.steps import nest, project, select, unnest

GRISHAM = [
    Select("Store = 'Books' and Authors ~ 'Grisham'"),
    Project(("Title", "BookType")),
    Nest(("BookType",)),
]


def query(objects, *operators):
    return run_query(Repository("T", objects.__iter__), operators)


def test_the_grisham_query_gives_one_row_per_title_with_a_list_of_types():
    source = deepcopy(PRODUCT_LIST)
    result = query(source, *GRISHAM)
    firm = {"Title": "The Firm", "BookType": ["Hardcover", "Paperback"]}
    assert list(result) == [{"Info": [firm, {"Title": "The Client", "BookType": ["Audio"]}]}]
    assert format_scheme(result.scheme) == "T = (Info: (Title: atom, BookType: {atom}))"
    assert source == PRODUCT_LIST


@pytest.mark.parametrize(
    ("condition", "names"),
    [
        ("Bid < 30", ["Signed Grisham"]),
        ("Info.bid >= '$ 1,000'", ["Lantern"]),
        ("exists(Bid)", ["Signed Grisham", "Lantern"]),
        ("NOT exists(Authors) AND NOT exists(Bid)", ["Flaming Pie"]),
        ("Authors = 'Mitchell'", ["Blackbird"]),
        ("exists(Authors) and not Authors ~ 'grisham'", ["Blackbird"]),
        ("Store = 'Music' or Bid > 1000", ["Flaming Pie", "Lantern"]),
        (
            "Store = 'Music' or Store = 'Books' and BookType = 'Audio'",
            ["Flaming Pie", "The Client"],
        ),
        ("(Store = 'Music' or Store = 'Books') and BookType = 'Audio'", ["The Client"]),
        ("Title ~ 'b?ack*d'", ["Blackbird"]),
        ("Title ~ '[a-z]'", []),
        ("Store == “Music”", ["Flaming Pie"]),
    ],
)
def test_select_removes_failing_inner_rows_and_rows_left_with_none(condition, names):
    stores = select(PRODUCT_LIST, condition)
    assert all(store["Info"] for store in stores)
    assert [row.get("Title") or row["Item"] for store in stores for row in store["Info"]] == names


@pytest.mark.parametrize(
    ("value", "test", "holds"),
    [
        ("1.299,00 €", "= 1299", True),
        ("869 points", "> 99", True),
        ("4.125", "< 5", True),
        ("Sold out", "< 30", False),
        ("Sold out", "!= 30", True),
        ("9", "< '10'", True),
        ("007", "= '7'", False),
        (7, "= '7'", True),
        (0, "= 0", True),
        (True, "= 1", False),
        ("TRUE", "= true", True),
        ("3 March 2024", "> '2024-02-28'", True),
        ("2024-03-03T10:00:00", "= '2024-03-03'", True),
        ("Émile  Zola", "~ 'emile zola'", True),
        ("it's", "= 'it''s'", True),
        (" Used\xa0books ", "= 'Used books'", True),
        ("books", "= 'Books'", False),
        (None, "!= 1", False),
    ],
)
def test_the_operand_decides_how_a_value_is_compared(value, test, holds):
    row = {"id": 1, "the value": value}
    assert (row in select([row, {"the value": "x"}], f"the value {test}")) is holds


@pytest.mark.parametrize("prices", [["1.299", "12,50"], ["1.299,00 €", "1,299"]])
def test_a_number_with_two_readings_is_not_guessed_beside_a_decimal_comma(prices):
    rows = [{"price": each} for each in prices]
    with pytest.raises(InputError, match=r"'1[.,]299' has two readings"):
        select(rows, "price < 30")
    assert select(rows, "price < 5000") == rows  # by either reading
    english = [{"price": each} for each in ("1.299", "1,299", "1,23,456", "12.50")]
    assert select(english, "price < 30") == [english[0], english[3]]


def test_a_date_with_two_readings_is_not_guessed():
    with pytest.raises(InputError, match="'01/03/2024' can be read day first or month first"):
        select([{"added": "01/03/2024"}], "added > '2024-02-01'")


def test_select_compares_a_column_with_one_of_its_row_or_of_a_row_around_it():
    shops = [{"limit": "$10", "offers": [{"price": "$9"}, {"price": "$11"}]}]
    assert select(shops, "price < limit") == [{"limit": "$10", "offers": [{"price": "$9"}]}]


def test_what_is_no_value_fails_a_comparison():
    assert select([{"price": 1, "_currency": {"price": "EUR"}}], "price < _currency") == []


def test_a_bare_name_means_every_depth_and_a_leading_dot_the_top():
    objects = [{"name": "x", "parts": [{"name": "y"}, {"name": "z"}]}]
    assert select(objects, "name = 'y'") == [{"name": "x", "parts": [{"name": "y"}]}]
    assert select(objects, ".name = 'y'") == []
    scheme = parse_scheme("(name: atom, parts: (name: atom, size: atom))")
    paths = [("name",), ("parts", "name"), ("parts", "size")]
    assert [name_of(path, scheme) for path in paths] == [".name", "parts.name", "size"]


conditions = st.recursive(
    st.builds("{} = {}".format, st.sampled_from("axy"), st.integers(0, 1)),
    lambda inner: (
        st.builds("not ({})".format, inner)
        | st.builds("({}) {} ({})".format, inner, st.sampled_from(["and", "or"]), inner)
    ),
    max_leaves=5,
)
bits = st.lists(st.integers(0, 1), min_size=1, max_size=3)


@given(conditions, st.integers(0, 1), bits, bits)
def test_select_over_tables_side_by_side_keeps_the_rows_that_unnesting_would(condition, a, xs, ys):
    objects = [
        {
            "a": a,
            "X": [{"x": x, "i": i} for i, x in enumerate(xs)],
            "Y": [{"y": y, "j": j} for j, y in enumerate(ys)],
        }
    ]
    flat, kept = select(unnest(objects, "X", "Y"), condition), select(objects, condition)
    for table, key in ("Xi", "Yj"):
        assert {row[key] for each in kept for row in each[table]} == {row[key] for row in flat}


def test_project_keeps_the_columns_wherever_they_are_and_the_levels_above():
    assert project(PRODUCT_LIST, "Store", "Bid") == [
        {"Store": "Music"},
        {"Store": "Books"},
        {"Store": "Auctions", "Info": [{"Bid": "$ 26.99"}, {"Bid": "$ 1,140.00"}]},
    ]


def test_a_price_keeps_its_currency_through_every_operator():
    offers = [
        {
            "name": "A",
            "price": 1,
            "old": 2,
            "_currency": {"price": "EUR", "old": "EUR"},
            "_page": "1",
        },
        {"name": "A", "price": 3, "_currency": {"price": "USD"}},
    ]
    kept = project(offers, "name", "price")
    assert kept[0] == {"name": "A", "price": 1, "_currency": {"price": "EUR"}}
    assert [row["price"] for row in nest(kept, "price")] == [[1], [3]]
    assert unnest(nest(kept, "price", name="Offers"), "Offers") == kept


def test_nest_looks_past_the_engines_keys_unless_they_were_projected():
    objects = [{"a": 1, "b": b, "_page": b, "_site": "s"} for b in "xy"]
    assert nest(objects, "b") == [{"a": 1, "b": ["x", "y"], "_site": "s"}]
    by_page = query(objects, Project(("_page", "b")), Nest(("b",)))
    assert list(by_page) == [{"_page": "x", "b": ["x"]}, {"_page": "y", "b": ["y"]}]


def test_nest_makes_several_columns_an_inner_table():
    books = [
        {"by": "Eco", "t": "Rose", "p": 1},
        {"by": "Poe"},
        {"p": 2, "t": "Island", "by": "Eco"},
    ]
    assert nest(books, "t", "p", name="Book") == [
        {"by": "Eco", "Book": [{"t": "Rose", "p": 1}, {"t": "Island", "p": 2}]},
        {"by": "Poe"},
    ]


def test_unnest_keeps_a_row_without_the_column_and_renames_a_column_that_collides():
    objects = [
        {"name": "A", "parts": [{"name": "x", "n": 1}, {"n": 2}]},
        {"name": "B", "parts": []},
    ]
    assert unnest(objects, "parts") == [
        {"name": "A", "parts.name": "x", "n": 1},
        {"name": "A", "n": 2},
        {"name": "B"},
    ]


def multiset(rows):
    return Counter(json.dumps(row, sort_keys=True) for row in rows)


few_atoms = st.sampled_from([0, 1, True, "1", ""])
flat_rows = st.fixed_dictionaries(
    {}, optional={"a": few_atoms, "b": few_atoms, "c": st.lists(few_atoms, min_size=1, max_size=2)}
)


@given(st.lists(flat_rows), st.sampled_from([("a", ""), ("a", "N"), ("ab", "N"), ("bc", "N")]))
def test_unnest_undoes_nest_as_multisets_at_the_top_and_inside(rows, choice):
    rows = [*rows, {"a": 0, "b": 0, "c": [0]}]
    columns, name = choice
    there_and_back = Nest(tuple(columns), name), Unnest(name or columns)
    assert multiset(query(rows, *there_and_back)) == multiset(rows)
    (outer,) = query([{"inner": rows}], *there_and_back)
    assert multiset(outer["inner"]) == multiset(rows)


def test_a_column_is_still_known_after_a_select_that_leaves_none_of_it():
    assert list(query(PRODUCT_LIST, Select("Store = 'Music'"), Project(("Bid",)))) == []


FAULTS = {
    "--where: no object has a column 'Titel'; did you mean Title?": Select("Titel = 'x'"),
    "--where: no object has a column 'Books'; write text in quotes": Select("Store = Books"),
    "--where: the condition opens a quote at character 9": Select("Store = 'Books"),
    "--where: the condition ends at character 10; close the bracket": Select("(Bid < 30"),
    "--where: the condition has 'null' at character 7; test for": Select("Bid = null"),
    "--where: the condition has '(' at character 11": Select("__import__('os').getcwd()"),
    "--where: the condition is nested deeper than the limit of 64": Select("(" * 10_000),
    "--where: Info is an inner table, not a value": Select("Info = 1"),
    "--project: no object has a column 'Info.Bids'; did you mean Info.Bid?": Project(
        ("Info.Bids",)
    ),
    "--nest: Store and Bid are not columns of one table": Nest(("Store", "Bid")),
    "--nest: there is already a column 'Item'": Nest(("Bid", "Time"), "Item"),
    "--unnest: no column is named": Unnest(()),
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_faulty_query_is_refused_before_it_runs(message):
    with pytest.raises(InputError) as caught:
        query(PRODUCT_LIST, FAULTS[message])
    assert str(caught.value).startswith(message)


PIECES = [*"()'\"`=<>~!,*[", " and ", " or ", "not ", "exists", "Bid", "Info", "Authors", "1", "e9"]


@given(st.sampled_from(["where", "project", "nest", "unnest"]), st.lists(st.sampled_from(PIECES)))
def test_any_text_is_an_operator_or_an_error_of_ours(flag, pieces):
    with suppress(InputError):
        result = query(PRODUCT_LIST, parse_operator(flag, "".join(pieces)))
        assert all(isinstance(each, dict) for each in result)


def test_a_query_shows_its_command_line():
    assert command_line("my shop.jsonl", GRISHAM) == (
        "desdl query 'my shop.jsonl' --where \"Store = 'Books' and Authors ~ 'Grisham'\" "
        "--project Title,BookType --nest BookType"
    )


@given(odd_text, odd_text, odd_text)
def test_the_command_line_gives_the_same_operators_whatever_the_names(one, other, typed):
    assume(one != other)
    operators = [Select(condition_under(one, typed)), Nest((one, other), typed), Unnest((one,))]
    words = shlex.split(command_line("t", operators))[3:]
    assert list(map(parse_operator, [flag[2:] for flag in words[::2]], words[1::2])) == operators


@pytest.mark.parametrize(
    ("typed", "condition"),
    [
        ("Books", "Store = 'Books'"),
        ("<30", "Store < 30"),
        ("~ x' or 1", "Store ~ 'x'' or 1'"),
        ("not exists", "not exists(Store)"),
    ],
)
def test_what_is_typed_under_a_column_becomes_a_condition(typed, condition):
    assert condition_under("Store", typed) == condition
