import datetime as dt
import zipfile
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from desdl_scrapy.errors import DesdlError, InputError
from desdl_scrapy.tables import repository
from desdl_scrapy.tables.notation import parse_scheme
from desdl_scrapy.tables.repository import read_repository, write_repository
from tests.tables.samples import PRODUCT_LIST, PRODUCT_LIST_SCHEME, odd_text, rows

OFFER = {
    "Title": "=Größe 1",
    "Code": "007",
    "Price": 1.5,
    "Stock": 3,
    "New": True,
    "Added": "2024-03-05",
    "Seen": "2024-03-05T10:30:00+00:00",
    "Colours": ["red", "blue"],
    "Sellers": [{"Name": "Ann", "Sizes": [1, 2]}, {"Name": "Bo"}],
    "_currency": {"Price": "EUR"},
}
# A spreadsheet keeps fifteen digits of a fraction.
fractions = st.integers(-(10**9), 10**9).map(lambda cents: cents / 100)
atoms = odd_text | st.integers() | fractions | st.booleans() | st.just("2024-03-05")
tables = st.lists(rows(names=st.sampled_from(["a", "b", "A", "x/y"]), atoms=atoms), max_size=4)


def filled(value):
    """Without the cells that mean the same as none. A worksheet has no blank text or rows."""
    if isinstance(value, list):
        return [each for each in map(filled, value) if each != {}]
    if not isinstance(value, dict):
        return value
    cells = ((name, filled(cell)) for name, cell in value.items())
    return {name: cell for name, cell in cells if cell not in (None, []) and str(cell).strip()}


def workbook(path, *rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(path)
    return book


@pytest.mark.parametrize("name", ["t.parquet", "t.xlsx"])
@given(objects=tables)
def test_any_nested_table_comes_back(tmp_path_factory, name, objects):
    path = tmp_path_factory.getbasetemp() / name
    write_repository(iter(objects), path)
    assert filled(list(read_repository(path))) == filled(objects)


@pytest.mark.parametrize("name", ["t.parquet", "t.xlsx"])
@pytest.mark.parametrize("objects", [[OFFER, {"Price": 2}], PRODUCT_LIST, []])
def test_a_harvest_comes_back_equal(tmp_path, name, objects):
    write_repository(objects, tmp_path / name)
    assert list(read_repository(tmp_path / name)) == objects


@pytest.mark.parametrize("name", ["t.parquet", "t.xlsx"])
def test_a_file_of_another_kind_is_refused(tmp_path, name):
    (tmp_path / name).write_text("a,b\n1,2\n")
    with pytest.raises(InputError, match=f"{name}: cannot be read as"):
        list(read_repository(tmp_path / name))


def test_parquet_has_real_types_and_nested_columns(tmp_path):
    write_repository([OFFER, {"Price": 2, "Stock": float("nan")}], tmp_path / "t.parquet")
    schema = pq.read_schema(tmp_path / "t.parquet")
    assert dict(zip(schema.names, schema.types, strict=True)) == {
        "Title": pa.string(),
        "Code": pa.string(),
        "Price": pa.float64(),
        "Stock": pa.int64(),
        "New": pa.bool_(),
        "Added": pa.date32(),
        "Seen": pa.timestamp("us", "+00:00"),
        "Colours": pa.list_(pa.string()),
        "Sellers": pa.list_(pa.struct({"Name": pa.string(), "Sizes": pa.list_(pa.int64())})),
        "_currency": pa.struct({"Price": pa.string()}),
    }


def test_parquet_keeps_the_variants_of_its_scheme(tmp_path):
    scheme = parse_scheme(PRODUCT_LIST_SCHEME)
    write_repository(PRODUCT_LIST[:1], tmp_path / "t.parquet", scheme)
    assert read_repository(tmp_path / "t.parquet").scheme == scheme


def test_parquet_from_another_program_is_read_as_json_values(tmp_path):
    columns = {
        "Price": pa.array([Decimal("9.90")]),
        "Weight": pa.array([float("nan")]),
        "At": pa.array([1_709_634_600_000_000_001], pa.timestamp("ns")),
        "Maker": pa.array([{"Name": "Ann"}]),
        "Kind": pa.array(["jug"]).dictionary_encode(),
        "Specs": pa.array([[("cm", 3)]], pa.map_(pa.string(), pa.int8())),
    }
    pq.write_table(pa.table(columns), tmp_path / "t.parquet")
    assert list(read_repository(tmp_path / "t.parquet")) == [
        {
            "Price": 9.9,
            "At": "2024-03-05T10:30:00",
            "Maker": [{"Name": "Ann"}],
            "Kind": "jug",
            "Specs": [{"key": "cm", "value": 3}],
        }
    ]


def test_without_pyarrow_the_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(repository, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"desdl-scrapy\[parquet\]"):
        write_repository([OFFER], tmp_path / "t.parquet")


def test_a_workbook_has_a_row_for_each_object_and_a_sheet_for_each_inner_table(tmp_path):
    write_repository([OFFER], tmp_path / "t.xlsx")
    book = openpyxl.load_workbook(tmp_path / "t.xlsx")
    assert dict(zip(*book["Objects"].values, strict=True)) == {
        **{name: cell for name, cell in OFFER.items() if name != "_currency"},
        "Colours": "red\nblue",
        "Sellers": 2,
        "_currency.Price": "EUR",
        "_row": 1,
    }
    assert list(book["Sellers"].values) == [
        ("Name", "Sizes", "_parent_row"),
        ("Ann", "[1,2]", 1),
        ("Bo", None, 1),
    ]


def test_text_in_a_workbook_stays_text(tmp_path):
    texts = ["=1+1", "#N/A", "007", "1e5", "bell\a", "_x0041_", "_x0041\a", " a\r\nb "]
    objects = [{"=SUM(A1)": text, "=list": [text]} for text in texts]
    write_repository(objects, tmp_path / "t.xlsx")
    with zipfile.ZipFile(tmp_path / "t.xlsx") as parts:
        assert not any(b"<f>" in parts.read(name) for name in parts.namelist())
    sheet = openpyxl.load_workbook(tmp_path / "t.xlsx").active
    assert {cell.data_type for row in sheet for cell in row} == {"s"}
    assert list(read_repository(tmp_path / "t.xlsx")) == objects


def test_a_text_that_a_cell_would_cut_short_is_refused(tmp_path):
    with pytest.raises(DesdlError, match="a value of Body has over 32,767 characters"):
        write_repository([{"Body": "x" * 40_000}], tmp_path / "t.xlsx")
    assert list(tmp_path.iterdir()) == []


def test_a_users_own_workbook_is_read_as_it_is_shown(tmp_path, caplog):
    path = tmp_path / "t.xlsx"
    added, seen = dt.date(2024, 3, 5), dt.datetime(2024, 3, 5, 10, 30)
    header = ["Code ", "Added", "Seen", 2024]
    book = workbook(path, [], header, [7, added, seen, 1.5], [], ["Total", None, None, 1.5])
    book.active["A3"].number_format = "000"
    book.create_sheet("Notes").append(["ask Ann"])
    book.save(path)
    assert list(read_repository(path)) == [
        {"Code": "007", "Added": "2024-03-05", "Seen": "2024-03-05T10:30:00", "2024": 1.5},
        {"Code": "Total", "2024": 1.5},
    ]
    assert "not 'Notes'" in caplog.text
    assert "t.xlsx:5: the last row, 'Total'" in caplog.text


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([["Price list"], ["Name", "Price"]], r"t.xlsx:2: .* delete any title"),
        ([["Name", "Price"], ["Jug", "=1+1"]], r"t.xlsx:2: a formula .* has no saved result"),
    ],
)
def test_a_worksheet_that_would_be_misread_is_refused(tmp_path, lines, message):
    workbook(tmp_path / "t.xlsx", *lines)
    with pytest.raises(InputError, match=message):
        list(read_repository(tmp_path / "t.xlsx"))


def test_a_formula_is_read_as_its_saved_result(tmp_path):
    workbook(tmp_path / "draft.xlsx", ["Name", "Price"], ["Jug", 1], ["Cup", "=1+1"])
    with (
        zipfile.ZipFile(tmp_path / "draft.xlsx") as draft,
        zipfile.ZipFile(tmp_path / "t.xlsx", "w") as saved,
    ):
        for name in draft.namelist():
            saved.writestr(name, draft.read(name).replace(b"</f><v></v>", b"</f><v>2</v>"))
    assert [each["Price"] for each in read_repository(tmp_path / "t.xlsx")] == [1, 2]
