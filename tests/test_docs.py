"""The manual's examples work, and it leaves out no command, public name or setting.

The tutorial has a test of its own, which runs it from end to end.
"""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import click
import pytest

import desdl_scrapy
from desdl_scrapy.cli import main
from desdl_scrapy.script.parser import parse_script
from tests.support import BIN, ROOT, environment, json_lines, plain

PAGES = {page.name: page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
MANUAL = "\n".join(page.read_text() for page in PAGES.values())

BOOKS = [("The Firm", "Hardcover"), ("The Firm", "Paperback"), ("The Client", "Audio")]
INFO = [{"Title": title, "Authors": ["John Grisham"], "BookType": kind} for title, kind in BOOKS]
FILES = {
    "ProductList.jsonl": json.dumps({"Store": "Books", "Info": INFO}),
    "monday.jsonl": '{"Isbn": "1", "Price": 5}',
    "tuesday.jsonl": '{"Isbn": "1", "Price": 4}',
    "patterns/shop/jugs.html": "<p><b>4.5</b><i>red</i><i>blue</i><p><b>3</b><i>red</i>",
    "patterns/shop/site.desdl": """<DESDL><PARAM NAME="city"/><INIT SERVICE="A" URL="jugs.html"/>
        <SERVICE NAME="A"><FOREACH PATH="//p"><VAR NAME="Price" PATH="b" TYPE="number"/>
        <VAR NAME="Colours" PATH="i" LIST="true"/></FOREACH></SERVICE></DESDL>""",
    "north.jsonl": '{"name": "Norvik K200 kettle"}',
    "south.csv": "name\nKettle Norvik K-200\n",
}


def blocks(language, page=None):
    text = PAGES[page].read_text() if page else MANUAL
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", text)


def commands():
    lines = "".join(blocks("sh")).replace("\\\n", " ").splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("desdl ")]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Has the files that the examples name."""
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def shell(block):
    env = environment(PATH=f"{BIN}{os.pathsep}{os.environ['PATH']}")
    done = subprocess.run(["bash", "-ec", block], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json_lines(done.stdout)


def test_the_first_example_of_queries_gives_what_is_shown(folder):
    assert shell(blocks("sh", "queries.md")[0]) == json_lines(blocks("json", "queries.md")[0])


def test_the_first_example_of_storage_shows_a_change_and_the_earlier_state(folder):
    assert plain(shell(blocks("sh", "storage.md")[0])) == [
        {"Isbn": "1", "Price": 4},
        {"Isbn": "1", "Price": 5},
    ]


def test_the_first_example_of_matching_finds_the_pair_that_is_shown(folder):
    [group] = shell(blocks("sh", "matching.md")[0])
    assert plain(group["members"]) == plain(json.loads(blocks("json", "matching.md")[0])["members"])


def test_every_python_example_runs(folder):
    Path("teas.oep.json").write_text(blocks("json", "extraction.md")[1])
    names = {"response": "<div class=tea><h3>Smoky Pine</h3><i>(loose, smoked)</i></div>"}
    for block in blocks("python"):
        exec(block, names)
    assert names["objects"] == [{"name": "Smoky Pine", "tags": ["loose", "smoked"]}]
    assert names["colours"].to_dict() == {"blue": 4.5, "red": 3.75}
    assert names["by_colour"] == [("blue", 4.5), ("red", 3)]
    assert "The Firm" in Path("grisham.xml").read_text()


@pytest.mark.parametrize("script", [each for each in blocks("xml") if each.startswith("<DESDL")])
def test_every_whole_script_is_valid(script, tmp_path):
    (tmp_path / "codes.csv").touch()
    assert parse_script(script.encode(), tmp_path / "site.desdl").warnings == ()


@pytest.mark.parametrize("words", commands(), ids=" ".join)
def test_every_command_line_has_only_real_commands_and_options(words):
    command = main
    while isinstance(command, click.Group) and words and not words[0].startswith("-"):
        command, words = command.get_command(click.Context(command), words[0]), words[1:]
    known = {name for param in command.params for name in (*param.opts, *param.secondary_opts)}
    assert {word for word in words if word.startswith("-")} <= known


def test_every_command_public_name_and_setting_is_documented():
    source = "".join(file.read_text() for file in ROOT.glob("desdl_scrapy/**/*.py"))
    names = {f"desdl {name}" for name in main.list_commands(click.Context(main))}
    names |= {*desdl_scrapy.__all__, *re.findall(r'"(DESDL_[A-Z_]+)"', source)}
    assert {name for name in names if name not in MANUAL} == set()
    assert all(getattr(desdl_scrapy, name) for name in desdl_scrapy.__all__)


@pytest.mark.parametrize("name", PAGES)
def test_every_link_leads_somewhere(name):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[name].read_text()):
        file = PAGES[name].parent / (target or name)
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", file.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
