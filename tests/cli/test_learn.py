import json

import pytest

from desdl_scrapy.cli import batch
from tests.support import Reply, json_lines

TOOL = '<div class="tool"><h1>{}</h1><p><b>Maker:</b> {}</p></div>'


@pytest.fixture
def taught(tmp_path, desdl):
    (tmp_path / "drill.html").write_text(TOOL.format("Drill", "Torvik"))
    example = {"page": "drill.html", "objects": [{"name": "Drill", "maker": "Torvik"}]}
    (tmp_path / "examples.json").write_text(json.dumps({"examples": [example]}))
    return desdl("learn", "examples.json", "-o", "tools.oep.json", env={"PYTHONHASHSEED": "1"})


def test_learn_explains_itself_and_writes_equal_bytes(taught, desdl, tmp_path):
    assert (taught.returncode, taught.stdout) == (0, "")
    assert "  name: 1 value\n      the text of `h1`\n" in taught.stderr
    assert "The pattern reproduces every example." in taught.stderr
    desdl("learn", "examples.json", "-o", "again.oep.json", env={"PYTHONHASHSEED": "2"})
    assert (tmp_path / "again.oep.json").read_bytes() == (tmp_path / "tools.oep.json").read_bytes()


def test_extract_takes_files_and_urls_and_goes_on_after_a_failure(taught, desdl, serve):
    site = serve(
        {
            "/saw": TOOL.format("Saw", "Penrose"),
            "/local": Reply(status=302, headers={"Location": "file:///drill.html"}),
            "/lost": "<h1>Not found</h1>",
        }
    )
    pages = [f"{site.url}/{name}" for name in ("gone", "local", "lost", "saw")]
    done = desdl("extract", "tools.oep.json", *pages, "./drill.html")
    assert json_lines(done.stdout) == [
        {"name": "Saw", "maker": "Penrose", "_page": pages[3]},
        {"name": "Drill", "maker": "Torvik", "_page": "./drill.html"},
    ]
    assert done.returncode == 1
    assert f"{pages[0]}: cannot be fetched (HTTP 404 Not Found)" in done.stderr
    assert f"{pages[1]}: this page may not lead to file:" in done.stderr
    assert f"No objects on {pages[2]}." in done.stderr
    assert site.log[0].headers["user-agent"].startswith("desdl-scrapy/")


def test_a_large_folder_comes_back_in_order(taught, desdl, tmp_path):
    names = [f"Tool {number:03}" for number in range(batch.LARGE_BATCH + 5)]
    (tmp_path / "saved pages").mkdir()
    for name in names:
        (tmp_path / "saved pages" / f"{name}.HTML").write_text(TOOL.format(name, "Ash"))
    done = desdl("extract", "tools.oep.json", "saved pages")
    assert [each["name"] for each in json_lines(done.stdout)] == names


def test_a_missing_page_is_refused_before_any_is_read(taught, desdl):
    done = desdl("extract", "tools.oep.json", "drill.html", "saw.html")
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr == "saw.html: there is no such file or folder; check the path\n"
