"""The manual leaves out no page, command, public name or setting, and names nothing unreal."""

import re

import click
import pytest

import desdl_scrapy
from desdl_scrapy.cli import main
from tests.docs.manual import PAGES, examples
from tests.support import ROOT

COMMANDS = [
    words[1:] for each in examples("sh") for words in each.commands if words[:1] == ["desdl"]
]


def links(page):
    found = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text())
    return [((page.parent / (target or page.name)).resolve(), anchor) for target, anchor in found]


@pytest.mark.parametrize("words", COMMANDS, ids=" ".join)
def test_every_command_line_has_only_real_commands_and_options(words):
    command = main
    while isinstance(command, click.Group) and words and not words[0].startswith("-"):
        command, words = command.get_command(click.Context(command), words[0]), words[1:]
    known = {name for param in command.params for name in (*param.opts, *param.secondary_opts)}
    assert {word for word in words if word.startswith("-")} <= known


def test_every_command_and_public_name_is_explained_outside_the_reference():
    text = "".join(page.read_text() for name, page in PAGES.items() if "reference/" not in name)
    names = {f"desdl {name}" for name in main.list_commands(click.Context(main))}
    assert {name for name in (*names, *desdl_scrapy.__all__) if name not in text} == set()
    assert all(getattr(desdl_scrapy, name) for name in desdl_scrapy.__all__)


def test_the_manual_and_the_code_have_the_same_settings():
    source = "".join(file.read_text() for file in ROOT.glob("desdl_scrapy/**/*.py"))
    text = "".join(page.read_text() for page in PAGES.values())
    assert set(re.findall(r"DESDL_[A-Z_]+", text)) == set(re.findall(r'"(DESDL_[A-Z_]+)"', source))


def test_the_contents_list_every_page():
    listed = {file for file, _ in links(PAGES["README.md"])}
    assert [name for name, page in PAGES.items() if page.resolve() not in listed] == [
        "README.md",
        "../README.md",
    ]


@pytest.mark.parametrize("name", PAGES)
def test_every_link_leads_somewhere(name):
    for file, anchor in links(PAGES[name]):
        assert file.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", file.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
