import subprocess
import sys

import pytest
from click.testing import CliRunner

from desdl_scrapy.cli import main
from desdl_scrapy.tables.repository import read_repository, write_repository
from tests.support import BIN, json_lines, plain
from tests.tables.samples import PRODUCT_LIST, PRODUCT_LIST_SCHEME

GRISHAM = ["--where", "Authors ~ 'Grisham'", "--project", "Title,BookType", "--nest", "BookType"]
TITLES = [
    {"Title": "The Firm", "BookType": ["Hardcover", "Paperback"]},
    {"Title": "The Client", "BookType": ["Audio"]},
]
MATCH = ["match", "north.jsonl", "south.csv", "--on", "name"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("DESDL_DB", raising=False)
    write_repository(PRODUCT_LIST, "ProductList.jsonl")
    write_repository([{"_id": 1, "name": "Norvik K200 kettle"}, {"name": "Hose"}], "north.jsonl")
    write_repository([{"name": "Kettle Norvik K-200", "price": "9"}, {"name": "Tube"}], "south.csv")


def run(*arguments, stdin=None):
    return CliRunner().invoke(main, arguments, input=stdin, catch_exceptions=False)


def output(*arguments, stdin=None):
    result = run(*arguments, stdin=stdin)
    assert result.exit_code == 0, result.stderr
    return json_lines(result.stdout)


def names(groups):
    return [[member["name"] for member in group["members"]] for group in groups]


def test_operators_apply_in_the_order_given_and_may_repeat():
    steps = ["--unnest", "Info", *GRISHAM, "--where=BookType = 'Paperback'", "--unnest", "BookType"]
    assert output("query", "ProductList.jsonl", *steps) == [
        {"Title": "The Firm", "BookType": "Hardcover"},
        {"Title": "The Firm", "BookType": "Paperback"},
    ]


def test_a_stored_table_answers_as_its_file_does(database_url):
    output("store", "ProductList.jsonl", "--table", "Shop", "--db", database_url)
    assert output("query", "Shop", *GRISHAM, "--db", database_url) == [{"Info": TITLES}]
    assert plain(output("query", "Shop", "--db", database_url)) == PRODUCT_LIST
    assert "did you mean Shop?" in run("query", "Shops", "--db", database_url).stderr


def test_with_no_operator_it_converts_or_shows_the_skeleton():
    assert output("query", "ProductList.jsonl", "-o", "copy.xml") == []
    assert list(read_repository("copy.xml")) == PRODUCT_LIST
    assert run("query", "copy.xml", "--skeleton").stdout == f"{PRODUCT_LIST_SCHEME}\n"


def test_a_dash_reads_standard_input():
    assert output("query", "-", "--where", "a > 1", stdin='{"a": 1}\n{"a": 2}') == [{"a": 2}]
    assert run("query", "-", stdin="{}\n{]").stderr.startswith("standard input:2: this is not JSON")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            ["query", "north.jsonl", "--project", "nme"],
            "no object has a column 'nme'; did you mean",
        ),
        (["query", "gone.csv"], "gone.csv: cannot be read"),
        (["query", "north.jsonl", "-o", "out.ods"], "out.ods: the suffix names no format"),
        (["match", "north.jsonl", "--on", "name"], "north.jsonl: these are the offers of one shop"),
        ([*MATCH, "--same", "north:1", "south:2"], "no offer has the key 'north:1'"),
        ([*MATCH, "--db", "south.csv"], "is not a SQLite database"),
    ],
)
def test_bad_input_exits_2_with_the_cause(arguments, message):
    result = run(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_query_on_a_file_loads_no_heavy_library():
    code = (
        "import sys; from desdl_scrapy.cli import main\n"
        "main(['query', 'north.jsonl', '--where', 'name = 1'], standalone_mode=False)\n"
        "print(sorted({'scrapy', 'sqlalchemy', 'numpy'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


def test_a_reader_that_leaves_early_causes_no_complaint():
    write_repository(({"n": n} for n in range(50_000)), "long.jsonl")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([BIN / "desdl", "query", "long.jsonl"], **pipes) as process:
        assert process.stdout.readline() == b'{"n":0}\n'
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_match_gives_a_group_a_line_and_creates_no_database(tmp_path):
    before = set(tmp_path.iterdir())
    (group,) = output(*MATCH)
    assert group["score"] > 0.9
    assert group["reason"].startswith("same model K200")
    assert [member.pop("_offer").split(":")[0] for member in group["members"]] == ["north", "south"]
    assert group["members"] == [
        {"_id": 1, "name": "Norvik K200 kettle"},
        {"name": "Kettle Norvik K-200", "price": "9"},
    ]
    assert set(tmp_path.iterdir()) == before


def test_decisions_are_obeyed_next_time_though_prices_change():
    key = {m["name"]: m["_offer"] for g in output(*MATCH, "--unmatched") for m in g["members"]}
    kettles = key["Norvik K200 kettle"], key["Kettle Norvik K-200"]
    output(*MATCH, "--same", key["Hose"], key["Tube"], "--not-same", *kettles)
    write_repository([{"name": "Tube", "price": 1}, {"name": "Kettle Norvik K-200"}], "south.csv")
    assert names(output(*MATCH)) == [["Hose", "Tube"]]
    assert len(output(*MATCH, "--forget", *kettles)) == 2
    assert "nothing is recorded about" in run(*MATCH, "--forget", *kettles).stderr


def test_decisions_that_a_renamed_file_has_lost_are_reported(tmp_path):
    kettles = [each["_offer"] for each in output(*MATCH)[0]["members"]]
    assert "not applied" not in run(*MATCH, "--not-same", *kettles).stderr
    (tmp_path / "south.csv").rename("new.csv")
    report = run("match", "north.jsonl", "new.csv", "--on", "name").stderr
    assert "Decisions about the shop south are not applied" in report


def test_match_takes_stored_tables():
    output("store", "north.jsonl", "--table", "North")
    output("store", "south.csv", "--table", "South")
    groups = output("match", "North", "South", "--on", "name")
    assert names(groups) == [["Norvik K200 kettle", "Kettle Norvik K-200"]]
    assert [each["_offer"].split(":")[0] for each in groups[0]["members"]] == ["North", "South"]


@pytest.mark.parametrize(
    ("condition", "found"),
    [
        ("Code = 007", ["007"]),
        ("Code = '007'", ["007"]),
        ("Code = 7", ["007", "7", 7, "$ 7", "7 points", "USD7", "7点"]),
        ("Code > 100", ["7k"]),
    ],
)
def test_a_code_is_no_number(condition, found):
    codes = ["007", "7", 7, "A7", "R7", "7b2", "SKU-7", "$ 7", "7 points", "USD7", "7点", "7k"]
    write_repository([{"Code": code} for code in codes], "codes.jsonl")
    assert [each["Code"] for each in output("query", "codes.jsonl", "--where", condition)] == found


def test_bom_starts_a_csv_with_the_mark_that_excel_needs(tmp_path):
    assert run("store", "south.csv").exit_code == 0
    for command in (["query", "south.csv"], ["export", "south"]):
        assert run(*command, "--bom", "-o", "out.csv").exit_code == 0
        assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbfname,price")
    assert run("query", "south.csv", "--bom", "-o", "out.json").exit_code == 2
    assert run("query", "south.csv", "--bom").exit_code == 2


def test_a_file_url_names_the_output_and_any_other_url_is_refused(tmp_path):
    wanted = tmp_path / "my files" / "out.jsonl"
    assert run("query", "south.csv", "-o", wanted.as_uri()).exit_code == 0
    assert output("query", wanted.as_uri()) == output("query", "south.csv")
    refused = run("query", "south.csv", "-o", "s3://bucket/out.jsonl")
    assert (refused.exit_code, list(tmp_path.glob("*:"))) == (2, [])
    assert "is not on this machine" in refused.stderr


def test_a_last_row_of_totals_is_kept_and_mentioned_once(desdl, tmp_path):
    (tmp_path / "sums.csv").write_text("name,price\nJug,2\nCup,3\nTOTAL:,5\n\n")
    done = desdl("query", "sums.csv", "--where", "price > 0")
    assert len(json_lines(done.stdout)) == 3
    assert done.stderr.count("sums.csv:4: the last row, 'TOTAL:', looks like a total") == 1


@pytest.mark.parametrize("suffix", ["parquet", "xlsx"])
def test_a_table_is_stored_from_and_exported_to_parquet_and_workbooks(suffix):
    assert run("query", "ProductList.jsonl", "-o", f"in.{suffix}").exit_code == 0
    assert run("store", f"in.{suffix}", "--table", "products").exit_code == 0
    assert run("export", "products", "-o", f"out.{suffix}").exit_code == 0
    assert plain(output("query", f"out.{suffix}")) == PRODUCT_LIST


def test_a_spreadsheets_count_of_days_is_not_passed_over_as_no_date():
    write_repository([{"Added": "45356"}], "days.csv")
    result = run("query", "days.csv", "--where", "Added >= '2024-03-01'")
    assert result.exit_code == 2
    assert "format the column as a date" in result.stderr
