import csv
import json
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from desdl_scrapy.errors import DesdlError, InputError
from desdl_scrapy.tables.files import jsonfiles
from desdl_scrapy.tables.files.csv_writer import as_cell, from_cell
from desdl_scrapy.tables.inference import infer_scheme
from desdl_scrapy.tables.notation import format_scheme, parse_scheme
from desdl_scrapy.tables.repository import read_repository, write_repository
from tests.tables.samples import PRODUCT_LIST, tables

VERSION_1 = Path(__file__).parent / "data/version1.xml"
BOOKS = [{"title": "Émile; or, On Education", "price": "12,50"}, {"title": 'The "Firm"\nII'}]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("repositories")


@pytest.fixture
def read(folder):
    def read(name, content, encoding="utf-8"):
        (folder / name).write_bytes(content.encode(encoding))
        return list(read_repository(folder / name))

    return read


@pytest.fixture
def as_csv(folder):
    def as_csv(objects, scheme=None):
        write_repository(objects, folder / "out.csv", scheme)
        with (folder / "out.csv").open(newline="", encoding="utf-8") as file:
            return list(csv.reader(file))

    return as_csv


@pytest.mark.parametrize("suffix", [".xml", ".jsonl", ".json"])
@given(objects=tables)
def test_any_nested_table_comes_back_equal_and_in_order(folder, suffix, objects):
    write_repository(iter(objects), folder / f"t{suffix}")
    repository = read_repository(folder / f"t{suffix}")
    assert json.dumps(list(repository)) == json.dumps(list(repository)) == json.dumps(objects)
    assert repository.scheme == infer_scheme(objects, "t")


def test_a_dtor_of_version_1_opens_and_is_written_the_same(tmp_path):
    repository = read_repository(VERSION_1)
    book = {"Title": "Blackbird", "Authors": ["McCartney", "bell\a"]}
    lot = {"Item": "Lantern", "Last bid": 26.5, "Sold": False, "_currency": {"Last bid": "USD"}}
    assert list(repository) == [{"Store": "Books & 書", "Info": [book, lot]}]
    write_repository(repository, tmp_path / "again.xml")
    assert (tmp_path / "again.xml").read_bytes() == VERSION_1.read_bytes()


def test_a_dtor_keeps_variants_that_the_rule_would_merge(tmp_path):
    text = "T = [(a: atom, b: atom, c: atom); (a: atom, b: atom, d: atom)]"
    write_repository([{"a": 1, "b": 1, "d": 1}], tmp_path / "t.xml", parse_scheme(text))
    assert format_scheme(read_repository(tmp_path / "t.xml").scheme) == text


def test_a_dtor_holds_a_long_value_but_expands_no_entities(read, folder):
    write_repository([{"a": "x" * 11_000_000}], folder / "long.xml")
    assert len(next(iter(read_repository(folder / "long.xml")))["a"]) == 11_000_000
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(7))
    with pytest.raises(InputError, match="amplification"):
        read("t.xml", f'<!DOCTYPE dtor [<!ENTITY e0 "x">{entities}]><dtor version="1" a="&e7;"/>')


def test_a_dtor_reads_no_other_file(read, folder):
    (folder / "secret").write_text("hidden")
    doctype = f'<!DOCTYPE dtor [<!ENTITY e SYSTEM "{(folder / "secret").as_uri()}">]>'
    with pytest.raises(InputError, match="<atom> holds markup or an entity, not text"):
        read(
            "t.xml", f'{doctype}<dtor version="1"><object><atom name="a">&e;</atom></object></dtor>'
        )


@pytest.mark.parametrize("name", ["t.jsonl", "t.JSON"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "\r\n\r\n".join(json.dumps(each, ensure_ascii=False) for each in BOOKS) + "\r\n",
        json.dumps(BOOKS),
        json.dumps(BOOKS, indent=2),
        "\n".join(json.dumps(each, indent=2) for each in BOOKS),
    ],
    ids=["lines", "array", "indented array", "indented objects"],
)
def test_json_reads_the_same_in_any_layout(read, monkeypatch, name, encoding, text):
    monkeypatch.setattr(jsonfiles, "MEGABYTE", 3)  # so that every value is cut by some read
    assert read(name, text, encoding) == BOOKS


def test_a_lone_inner_object_is_a_table_of_one_and_nan_is_blank(read):
    text = '{"at": {"city": "Oslo"}, "_currency": {"p": "NOK"}}\n{"p": NaN}\n'
    assert read("t.jsonl", text) == [
        {"at": [{"city": "Oslo"}], "_currency": {"p": "NOK"}},
        {"p": None},
    ]


def test_decimals_and_long_integers_keep_every_digit(tmp_path):
    write_repository(
        [{"p": Decimal("0.10000000000000000001")}, {"id": 10**25 + 1}], tmp_path / "t.jsonl"
    )
    assert (tmp_path / "t.jsonl").read_text().startswith('{"p":0.10000000000000000001}\n')
    assert list(read_repository(tmp_path / "t.jsonl"))[1] == {"id": 10**25 + 1}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        'title,price\n"Émile; or, On Education","12,50"\n"The ""Firm""\nII",\n',
        'title;price;;\r\n"Émile; or, On Education";12,50;;\r\n"The ""Firm""\nII";;;\r\n;;;\r\n',
        'sep=;\r\ntitle;price\r\n"Émile; or, On Education";12,50\r\n"The ""Firm""\nII"',
        '\ntitle\tprice\nÉmile; or, On Education\t12,50\n\n"The ""Firm""\nII"\t\n',
        'title, price\n"Émile; or, On Education", "12,50"\n"The ""Firm""\nII", \n',
    ],
    ids=["clean", "semicolons", "hint", "tabs", "spaces"],
)
def test_csv_as_spreadsheets_save_it_reads_as_a_clean_one(read, text, encoding):
    assert read("t.csv", text, encoding) == BOOKS


def test_an_unnamed_first_column_of_row_labels_gets_a_name(read):
    assert read("t.csv", ",title\n0,Emma\n") == [{"column1": "0", "title": "Emma"}]


def test_csv_is_unnested_with_every_column_in_a_stable_order(as_csv):
    objects = [
        {"_page": "1", "name": "A", "tags": ["x", "y"]},
        {"name": "B", "offers": [{"name": "new", "price": 1.5, "_currency": {"price": "EUR"}}]},
    ]
    assert as_csv(iter(objects)) == [
        ["name", "tags", "offers.name", "price", "_page", "_currency.price"],
        ["A", "x", "", "", "1", ""],
        ["A", "y", "", "", "1", ""],
        ["B", "", "new", "1.5", "", "EUR"],
    ]


def test_csv_has_the_schemes_columns_even_with_no_objects(as_csv):
    assert as_csv([], parse_scheme("(b: atom, t: (a: {atom}))")) == [["b", "a"]]


def test_a_formula_stays_text_and_reads_back(as_csv, folder):
    texts = ["=1+1", "@SUM(A1)", "-2+3", " +x", "\tx", "'=1", "-5.5", "it's"]
    objects = [{"=name": text, "_currency": {"p": "EUR"}} for text in texts]
    written = [row[0] for row in as_csv(objects)]
    assert written == [f"'{text}" for text in ["=name", *texts[:6]]] + texts[6:]
    assert list(read_repository(folder / "out.csv")) == objects


@given(st.text("'=+-@\t 1a"))
def test_guarding_a_cell_loses_nothing(text):
    assert from_cell(as_cell(text)) == text


def test_lists_that_multiply_past_a_spreadsheet_are_refused_and_the_old_file_stays(tmp_path):
    (tmp_path / "t.csv").write_text("old")
    with pytest.raises(DesdlError, match="unnest to 10,000,000,000 rows"):
        write_repository([{name: list(range(100)) for name in "abcde"}], tmp_path / "t.csv")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_a_file_can_be_rewritten_from_itself(tmp_path):
    write_repository(PRODUCT_LIST, tmp_path / "t.xml")
    write_repository(read_repository(tmp_path / "t.xml"), tmp_path / "t.xml")
    assert list(read_repository(tmp_path / "t.xml")) == PRODUCT_LIST


FAULTS = {
    "t.jsonl:3: this is not JSON (expecting ',' delimiter)": '{}\n\n{"a": 1 "b"}\n{}',
    "t.jsonl:2: this is not a JSON repository: an object": '{}\n"text"',
    "t.jsonl:1: the column 'a' holds a list of lists": '{"a": [[1]]}',
    "t.jsonl:1: the column 'a' holds both values and objects": '{"a": [1, {}]}',
    "t.jsonl:1: this object is nested deeper than the limit": '{"a":' * 40 + "1" + "}" * 40,
    "t.json:1: this object is nested deeper than the limit": '{"a":' * 100_000,
    "t.json:2: this is not a JSON repository: a comma or ] should be here; the file may": "[\n{}",
    "t.csv:1: two columns are named 'a'": "a,a\n1,2",
    "t.csv:3: this row has a value in a column that line 1 gives no name": "a,b\n1,2\n1,2,3",
    "t.csv:2: this row is not CSV (unexpected end of data)": 'a,b\n1,"2\n3,4',
    "t.xml:1: this XML is not a DTOR": "<items/>",
    "t.xml:1: this DTOR has format version 2, and this release reads 1": '<dtor version="2"/>',
    "t.xml:2: this is not XML": '<dtor version="1">\n<object>',
    "t.xml:1: the text 'x' is in no column": '<dtor version="1"><object>x</object></dtor>',
    "t.ods: the suffix names no format of repository": "",
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_faulty_file_is_refused_with_its_line(read, folder, message):
    with pytest.raises(InputError) as caught:
        read(message.partition(":")[0], FAULTS[message])
    assert str(caught.value).startswith(str(folder / message))


@pytest.mark.parametrize("text", ["Report\na;b\n1;2\n", "Report,\na,b\n1,2\n"])
def test_a_title_above_the_header_is_not_taken_for_the_scheme(tmp_path, text):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(InputError, match="delete any title above that row"):
        format_scheme(read_repository(tmp_path / "t.csv").scheme)


def test_a_legacy_encoding_is_refused_with_the_cure(read):
    with pytest.raises(InputError, match="is not UTF-8 text; save it as UTF-8"):
        read("t.csv", "title\nÉmile", "cp1252")
