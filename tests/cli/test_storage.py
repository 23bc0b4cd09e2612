import csv
import json
import resource
import subprocess
from functools import partial

import pytest
from click.testing import CliRunner

from desdl_scrapy.cli import main
from desdl_scrapy.store.database import Database
from tests.store.harvests import PRODUCT_LIST, harvest, item, page
from tests.support import BIN, environment, json_lines, plain


@pytest.fixture
def cli(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("DESDL_DB", raising=False)

    def run(line, exit_code=0, **options):
        result = CliRunner().invoke(main, line, catch_exceptions=False, **options)
        assert result.exit_code == exit_code, result.output
        return result

    return run


@pytest.fixture
def save(tmp_path):
    return lambda objects: (tmp_path / "shop.json").write_text(json.dumps(objects))


def objects_of(result):
    return json_lines(result.stdout)


@pytest.mark.parametrize("suffix", ["jsonl", "json", "xml"])
def test_an_export_can_be_stored_again(cli, save, suffix):
    save(PRODUCT_LIST)
    assert "shop_Info2_Authors1" in cli("store shop.json").stderr
    cli(f"export -o out.{suffix}")
    cli(f"store out.{suffix} --table Copy")
    assert plain(objects_of(cli("export Copy"))) == PRODUCT_LIST


def test_a_newer_file_gives_changes_by_the_key_that_was_last_given(cli, save):
    save([item("a"), item("b")])
    cli("store shop.json --key Name")
    save([item("a", 2)])
    assert "shop: 1 record (1 changed, 1 removed)" in cli("store shop.json").stderr
    assert [(each["_change"], each.get("_old")) for each in objects_of(cli("changes shop"))] == [
        ("changed", {"Price": 1}),
        ("removed", None),
    ]
    assert plain(objects_of(cli("export shop --run 1"))) == [item("a"), item("b")]
    assert [each["tables"][0]["records"] for each in objects_of(cli("runs"))] == [1, 2]
    assert "Old objects dropped: 0" in cli("prune --days 1").stderr
    assert "Runs pruned: 1" in cli("prune --keep 1").stderr
    assert "pruned" in cli("export shop --run 1", 2).stderr


def test_changes_as_csv_set_each_inner_row_beside_its_own_past(cli, tmp_path):
    def store(tags, **prices):
        sizes = [{"size": size, "price": price} for size, price in prices.items()]
        (tmp_path / "hats.json").write_text(json.dumps({"id": 1, "tags": tags, "sizes": sizes}))
        cli("store hats.json --key id")

    store(["new", "wool"], xs=4, s=5, m=6, l=7)
    store(["wool"], s=5, m=3, l=7, xl=8)
    cli("changes -o changes.csv")
    rows = list(csv.DictReader((tmp_path / "changes.csv").read_text().splitlines()))
    assert [(r["size"], r["price"], r["sizes._change"], r["_old.price"]) for r in rows] == [
        ("xs", "4", "removed", ""),
        ("s", "5", "", ""),
        ("m", "3", "changed", "6"),
        ("l", "7", "", ""),
        ("xl", "8", "added", ""),
    ]
    assert {(r["_change"], r["_old.tags"]) for r in rows} == {("changed", '["new","wool"]')}


def test_a_file_with_a_bad_last_line_stores_nothing(cli, tmp_path):
    cli("store - --table T", input='{"a": 1}\n')
    (tmp_path / "bad.jsonl").write_text('{"a": 2}\n' * 2500 + "{oops\n")
    assert "bad.jsonl:2501" in cli("store bad.jsonl --table T", 2).stderr
    assert plain(objects_of(cli("export T"))) == [{"a": 1}]


def test_a_csv_keeps_its_blank_columns_and_their_order(cli, tmp_path):
    (tmp_path / "in.csv").write_text('Note,"Code, old",Blank,Name\n,1,,a\nx,2,,\n')
    cli(["store", "in.csv", "--key", "`Code, old`"])
    cli("export -o out.csv")
    lines = (tmp_path / "out.csv").read_text(encoding="utf-8-sig").splitlines()
    assert [each.rpartition(",")[0] for each in lines] == [
        'Note,"Code, old",Blank,Name,_site,_run',
        ",1,,a,file,1",
        "x,2,,,file,1",
    ]


def test_an_empty_file_removes_nothing_until_it_is_accepted(cli):
    cli("store - --table T", input="")
    cli("store - --table T", input='{"a": 1}')
    assert "`desdl accept 3`" in cli("store - --table T", 1, input="").stderr
    assert plain(objects_of(cli("export"))) == [{"a": 1}]
    assert "1 removed" in cli("accept 3").stderr
    assert objects_of(cli("export")) == []


def test_a_site_with_one_table_needs_no_table_named(cli):
    cli("store - --table T --site north", input='{"a": 1}')
    cli("store - --table U --site south", input='{"a": 2}')
    assert plain(objects_of(cli("changes --site south"))) == [{"a": 2}]
    assert "choose from T, U" in cli("export", 2).stderr


def test_a_withheld_run_is_listed_and_accepted(cli):
    with Database("harvest.db") as database:
        harvest(database, page("/", item("a")), withhold=True)
    assert objects_of(cli("runs shop"))[0]["state"] == "withheld"
    assert objects_of(cli("export Shop")) == objects_of(cli("changes Shop")) == []
    assert "Shop: 1 record (1 added)" in cli("accept 1").stderr
    assert objects_of(cli("runs --run 1"))[0]["notes"] == ["accepted"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("export shops", "no table shops is stored; did you mean shop?"),
        ("export shop --run 9", "there is no run 9"),
        ("export shop --db other.db", "no harvest is stored here"),
        ("runs files", "did you mean file?"),
        ("accept 1", "run 1 is published"),
        ("prune", "--keep or --days"),
        ("store missing.json", "missing.json: cannot be read"),
        ("store shop.json --table ''", "cannot name a table"),
    ],
)
def test_a_mistake_exits_2_and_says_why(cli, save, line, message):
    save([item("a")])
    cli("store shop.json")
    assert message in cli(line, 2).stderr


def test_a_file_that_cannot_grow_exits_1_and_keeps_what_was_stored(cli, save):
    save(PRODUCT_LIST)
    cli("store shop.json")
    save(PRODUCT_LIST * 3000)
    done = subprocess.run(
        [BIN / "desdl", "store", "shop.json"],
        preexec_fn=partial(resource.setrlimit, resource.RLIMIT_FSIZE, (300_000, 300_000)),
        env=environment(),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    assert "is full" in done.stderr
    assert plain(objects_of(cli("export"))) == PRODUCT_LIST
