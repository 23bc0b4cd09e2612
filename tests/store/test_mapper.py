from datetime import date, datetime
from decimal import Decimal
from itertools import count
from unittest.mock import ANY

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from sqlalchemy import inspect

from desdl_scrapy.errors import InputError
from desdl_scrapy.store.database import Database
from desdl_scrapy.store.errors import StoreError
from desdl_scrapy.store.history.loading import store_objects
from desdl_scrapy.store.history.reading import list_tables, read_objects, read_scheme, relations
from desdl_scrapy.store.history.writing import Harvest, Layout
from desdl_scrapy.tables.inference import infer_scheme
from desdl_scrapy.tables.notation import parse_scheme
from tests.store.harvests import PRODUCT_LIST, begin, close, harvest, item, page, sql, state


def column_types(db, relation):
    with db.reading() as connection:
        return {
            each["name"]: str(each["type"]) for each in inspect(connection).get_columns(relation)
        }


def without_blanks(row):
    return {
        name: [without_blanks(each) if isinstance(each, dict) else each for each in cell]
        if isinstance(cell, list)
        else cell
        for name, cell in row.items()
        if cell not in (None, [])
    }


def test_the_papers_product_list_gives_its_five_relations(db):
    store_objects(db, PRODUCT_LIST, "ProductList")
    assert {name: list(column_types(db, name)) for name in relations(db, "ProductList")} == {
        "ProductList": ["OID", "_digest", "Store"],
        "ProductList_Info1": ["OID", "REF", "Title", "Artist", "AudioType"],
        "ProductList_Info2": ["OID", "REF", "Title", "BookType"],
        "ProductList_Info2_Authors1": ["OID", "REF", "Authors"],
        "ProductList_Info3": ["OID", "REF", "Item", "Bid", "Time"],
    }
    with db.reading() as connection:
        [link] = inspect(connection).get_foreign_keys("ProductList_Info2_Authors1")
        [index] = inspect(connection).get_indexes("ProductList_Info2_Authors1")
    assert (link["referred_table"], link["referred_columns"]) == ("ProductList_Info2", ["OID"])
    assert link["constrained_columns"] == index["column_names"] == ["REF"]
    assert state(db, "ProductList") == PRODUCT_LIST
    assert read_scheme(db, "ProductList") == infer_scheme(PRODUCT_LIST, "ProductList")


ODD_NAMES = [
    "a",
    "A",
    "b",
    "OID",
    "ref",
    "select",
    "名稱",
    "a b",
    'q"',
    "%(x)s",
    "5%",
    ":x",
    "?",
    "",
]
ODD_NAMES += ["xmin", "__[POSTCOMPILE_x]", "x__[POSTCOMPILE_x]", "é" * 40, "é" * 41, "a.b", "n\0"]
names = st.sampled_from([name for name in ODD_NAMES if name[:1] != "_"])
atoms = st.one_of(
    st.text(st.characters(), max_size=4),
    st.sampled_from(["", " ", "007", "1e3", "\\N", "\t\r\n", "\0", "\ud800", "null"]),
    st.integers(),
    st.floats(allow_nan=False, allow_infinity=False),
    st.booleans(),
)
cells = st.recursive(
    st.none() | atoms | st.lists(atoms, max_size=3),
    lambda inner: st.lists(st.dictionaries(names, inner, max_size=3), max_size=3),
    max_leaves=8,
)
nested_tables = st.lists(st.dictionaries(names, cells, max_size=4), max_size=4)


def test_any_nested_table_comes_back_equal_and_in_order(db):
    numbers = count()

    @settings(
        max_examples=20, phases=[Phase.generate], suppress_health_check=[HealthCheck.too_slow]
    )
    @given(nested_tables, nested_tables)
    def check(first, second):
        table = f"t{next(numbers)}"
        for objects in (first + first[:2], second + first[::-1]):
            store_objects(db, objects, table)
            assert state(db, table) == [without_blanks(each) for each in objects]

    check()


def test_any_column_name_works_at_any_level(db):
    row = {name: index for index, name in enumerate(ODD_NAMES) if name[:1] != "_"}
    store_objects(db, [{"first": 1}], "T")
    objects = [row, {"inner": [row]}, {name: ["x"] for name in row}]
    store_objects(db, objects, "T")
    assert state(db, "T") == objects
    assert {"a", "A_2", "OID_2", "select", "名稱", "a b", "5%"} <= column_types(db, "T").keys()


def test_a_table_takes_no_name_that_is_in_use(db):
    with db.transaction() as connection:
        connection.exec_driver_sql("CREATE TABLE mine (x INTEGER)")
    tables = ["mine", "Mine", "desdl_runs", "desdl", "sqlite_x", "pg_class", 'a"; --%', "長" * 30]
    for table in tables:
        store_objects(db, [{"Name": table, "Tags": ["x"]}], table)
    assert [state(db, table)[0]["Name"] for table in tables] == tables
    assert sql(db, "SELECT * FROM mine") == []


def test_typed_values_get_typed_columns(db):
    types = {"Price": "price", "Stock": "integer", "Day": "date", "At": "date", "Zoned": "date"}
    row = {
        "Price": 19.99,
        "Stock": 3,
        "Day": "2024-02-29",
        "At": "2024-02-29T10:30:00",
        "Zoned": "2024-02-29T10:30:00+02:00",
        "New": True,
        "_currency": {"Price": "EUR"},
        "_unconverted": {"Weight": "heavy"},
    }
    harvest(db, page("/", row, layout=Layout("Shop", types=types)))
    found = column_types(db, "Shop")
    kinds = [found[name] for name in ("Price", "Stock", "Day", "Zoned", "New")]
    assert kinds == ["NUMERIC", "BIGINT", "DATE", "TEXT", "BOOLEAN"]
    assert found["At"] in ("DATETIME", "TIMESTAMP")
    assert list(read_objects(db, "Shop")) == [
        row | {"_page": "/", "_site": "shop", "_run": 1, "_seen": ANY}
    ]


def test_prices_add_up_exactly_on_postgresql(postgres_url):
    with Database(postgres_url) as db:
        harvest(db, page("/", item("a", 0.1), item("b", 0.2)))
        assert sql(db, 'SELECT sum("Price") FROM "Shop_current"') == [(Decimal("0.3"),)]


def test_what_a_pipeline_adds_comes_back_as_json_would_have_it(db):
    row = {
        "Price": Decimal("9.90"),
        "Fine": Decimal("0.12345678901234567890"),
        "Seen": datetime(2024, 1, 2, 3, 4),
        "Specs": {"made": date(2020, 1, 1), "sizes": [1, None]},
        "Pair": ("a", "b"),
        "Grid": [[1], [2]],
    }
    harvest(db, page("/", row))
    assert state(db) == [
        {
            "Price": 9.9,
            "Fine": "0.12345678901234567890",
            "Seen": "2024-01-02T03:04:00",
            "Specs": {"made": "2020-01-01", "sizes": [1, None]},
            "Pair": ["a", "b"],
            "Grid": [[1], [2]],
        }
    ]


@pytest.mark.parametrize("row", [{"a": object()}, {1: "a"}, {f"c{n}": 1 for n in range(1001)}])
def test_a_record_that_cannot_be_stored_is_not_worth_retrying(db, row):
    with pytest.raises(StoreError) as caught:
        harvest(db, page("/", row))
    assert not caught.value.transient
    assert list_tables(db) == []


def test_equal_values_spelled_otherwise_are_no_change(db):
    harvest(db, page("/", {"Name": "a", "Price": 10.0, "Tags": [], "S": {"x": 1, "y": 2}}))
    counts = harvest(db, page("/", {"S": {"y": 2, "x": 1}, "Price": 10, "Name": "a", "B": None}))
    assert (counts.added, counts.changed, counts.removed) == (0, 0, 0)


def test_later_runs_add_columns_variants_and_kinds_and_lose_nothing(db):
    before = [{"Name": "a", "Price": 1, "Info": [{"x": 1}]}]
    after = [{"Name": "b", "Price": "ask", "Size": "L", "Info": [{"y": 2}, {"x": 1, "z": 3}]}]
    harvest(db, page("/", *before))
    harvest(db, page("/", *after))
    assert (state(db, run=1), state(db)) == (before, after)
    assert relations(db, "Shop") == ["Shop", "Shop_Info1", "Shop_Info2"]
    assert sql(db, 'SELECT "Price", "Price_text", "Size" FROM "Shop_current"') == [
        (None, "ask", "L")
    ]


def test_a_blank_column_keeps_its_place(db):
    harvest(db, page("/", {"a": 1, "b": None, "c": 3}, {"a": 1, "b": 2, "c": 3}))
    assert list(state(db)[1]) == ["a", "b", "c"]


def test_a_given_scheme_keeps_apart_variants_that_are_much_alike(db):
    scheme = parse_scheme(
        "Shop = (Info: [(a: atom, b: atom, c: atom); (a: atom, b: atom, d: atom)])"
    )
    for number in (1, 2):
        row = {"Info": [{"a": number, "b": 1, "d": 1}, {"a": 2, "b": 2, "c": 2}], "Extra": "x"}
        harvest(db, page("/", row, layout=Layout("Shop", scheme=scheme)))
        assert state(db) == [row]
    assert relations(db, "Shop") == ["Shop", "Shop_Info1", "Shop_Info2"]
    assert sql(db, 'SELECT a FROM "Shop_Info2" ORDER BY a') == [(1,), (2,)]


def test_a_writer_survives_a_rollback_and_another_writers_columns(db):
    run = begin(db, page("/", {"a": 1}))
    one, other = Harvest(run), Harvest(run)
    with pytest.raises(ZeroDivisionError), db.transaction() as connection:
        one.write(connection, page("/", {"a": 1, "lost": ["x"]})[1])
        raise ZeroDivisionError
    rows = [{"a": 1, "b": 2}, {"a": 1, "c": 3, "lost": ["y"]}, {"a": 1, "c": 4}, {"a": 1}, {"a": 1}]
    for writer, row in zip([other, one, other, one, other], rows, strict=True):
        with db.transaction() as connection:
            writer.write(connection, page("/", row)[1])
    close(db, run)
    assert state(db) == [{"a": 1}, *rows]


def test_a_key_that_is_no_column_stores_nothing(db):
    with pytest.raises(InputError, match="did you mean Name"):
        store_objects(db, [item("a")], "Shop", key=["name"])
    assert list_tables(db) == []
