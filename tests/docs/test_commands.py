"""Each page's commands, in order, against the results that it shows."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner

from desdl_scrapy.cli import main
from desdl_scrapy.cluster.timetable import load_timetable
from desdl_scrapy.demo.new_project import create_project
from tests.crawl import redesigns
from tests.crawl.conftest import Project
from tests.docs.manual import examples, is_part_of
from tests.support import json_lines, run_program

pytestmark = pytest.mark.slow

# A crawl needs a process of its own, and so does whatever imports a project's pipelines/.
IN_A_PROCESS = {"run", "test", "schedule", "reextract", "deploy"}


def call(words, status=0):
    """Gives what the command printed: its objects, and everything."""
    if words[1] in IN_A_PROCESS:
        done = run_program(*words, cwd=Path.cwd())
        code = done.returncode
    else:
        done = CliRunner().invoke(main, words[1:], catch_exceptions=False)
        code = done.exit_code
    assert code == status, (words, done.stderr)
    return done.stdout, done.stdout + done.stderr


@pytest.fixture
def follow(shop):
    """Types a page's commands, or one task's, and checks the last one's result in each block."""

    def follow(page, heading=None, **placeholders):
        blocks = [each for each in examples("sh", page) if heading in (None, each.heading)]
        assert blocks
        for block in blocks:
            for line, words in zip(block.lines, block.commands, strict=True):
                # tests/cluster has the servers, and Scrapyd's own API.
                if words[0] == "desdl" and not line.endswith("# until Ctrl-C"):
                    words = [placeholders.get(word, word) for word in words]
                    objects, printed = call(words, int(line.endswith("# exits with 1")))
            if block.result_language == "json":
                found = json_lines(objects)
                for shown in json_lines(block.result):
                    assert any(is_part_of(shown, each) for each in found), (str(block), found)
            elif block.result:
                assert shop.localise(block.result) in printed, (str(block), printed)

    return follow


@pytest.mark.parametrize(
    "page", ["testing.md", "storage.md", "queries.md", "files.md", "archive.md", "operations.md"]
)
def test_a_page_does_what_it_says(page, harvested, follow):
    follow(page)


def test_the_clusters_page_does_what_it_says(harvested, follow):
    create_project(Path.cwd())
    follow("cluster.md")
    assert Path("shops.egg").is_file()


def test_the_timetable_is_valid(harvested):
    timetable, retention = (each.code for each in examples("toml", "operations.md"))
    Path("timetable.toml").write_text(retention + timetable)
    entries, kept = load_timetable(Path("timetable.toml"))
    assert (len(entries), kept is None) == (1, False)


@pytest.mark.parametrize("page", ["matching.md", "comparison.md"])
def test_a_match_is_found_and_then_overruled(page, harvested, follow):
    if page == "matching.md":
        listing, members = "desdl match north.jsonl south.csv --on name", "members"
    else:
        listing, members = "desdl compare --search k200", "offers"
        for file in ("north.jsonl", "south.csv"):
            call(["desdl", "store", file, "--table", "offers", "--site", Path(file).stem])
    [group] = json_lines(call(listing.split())[0])
    first, second = (each["_offer"] for each in group[members])
    follow(page, NORTH_OFFER=first, SOUTH_OFFER=second)
    assert all(len(each[members]) == 1 for each in json_lines(call(listing.split())[0]))


def test_a_broken_page_is_kept_and_an_emptied_shop_can_be_accepted(harvested, follow, shop):
    shop.pages["/p/B2"] = "<h1>Back soon</h1>"
    follow("health.md", "See what a run kept, and why")
    assert len(json_lines(call(["desdl", "export", "shop"])[0])) == 3
    shop.sell([])
    follow("health.md", "Accept a change that is real")
    assert json_lines(call(["desdl", "export", "shop"])[0]) == []


def test_a_repair_can_be_seen_and_undone(follow, serve, desdl, tmp_path, monkeypatch):
    project, site = Project(tmp_path, desdl), serve(redesigns.pages(redesigns.catalogue()))
    redesigns.teach(project, site, redesigns.PER_PAGE)
    project.run()
    site.pages = redesigns.pages(redesigns.next_day(), redesigns.REDESIGNS["table to cards"])
    project.run()
    (tmp_path / "scrapy.cfg").unlink()  # or this process would import the project's pipelines/
    monkeypatch.chdir(tmp_path)
    follow("repair.md")
    assert Path("new.oep.json").is_file()


def test_the_sql_gives_each_products_colours(harvested):
    [query] = examples("sql", "sql.md")
    with closing(sqlite3.connect("harvest.db")) as database:
        rows = database.execute(query.code).fetchall()
    assert sorted(rows) == [("A1", "blue"), ("A1", "red"), ("B2", "red"), ("D4", "red")]


def test_the_python_examples_run(harvested):
    Path("teas.oep.json").write_text(examples("json", "extraction.md")[1].code)
    names = {"response": "<div class=tea><h3>Smoky Pine</h3><i>(loose, smoked)</i></div>"}
    for block in examples("python"):
        exec(block.code, names)
    assert names["objects"] == [{"name": "Smoky Pine", "tags": ["loose", "smoked"]}]
    assert names["colours"].to_dict() == {"blue": 4, "red": 3}
    assert names["by_colour"] == [("blue", 4), ("red", 2)]
    assert "The Firm" in Path("grisham.xml").read_text()
