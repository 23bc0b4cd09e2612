import sys

import pytest

from desdl_scrapy.cli.output import emit, emit_skeleton
from desdl_scrapy.tables.notation import parse_scheme


@pytest.fixture
def shown(capsys, monkeypatch):
    """What a terminal of 50 columns, with no styles, shows of some objects."""

    def shown(objects, show=emit):
        monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
        monkeypatch.setenv("TTY_COMPATIBLE", "0")
        monkeypatch.setenv("COLUMNS", "50")
        show(objects)
        return "".join(capsys.readouterr())

    return shown


def test_a_terminal_gets_nested_tables_with_one_for_each_variant(shown):
    info = [{"Title": "Emma", "Tags": ["old", "long"]}, {"Bid": 5}]
    assert shown([{"Store": "A", "Info": info}]).splitlines() == [
        "╭───────┬──────────────────╮",
        "│ Store │ Info             │",
        "├───────┼──────────────────┤",
        "│ A     │ ╭───────┬──────╮ │",
        "│       │ │ Title │ Tags │ │",
        "│       │ ├───────┼──────┤ │",
        "│       │ │ Emma  │ old  │ │",
        "│       │ │       │ long │ │",
        "│       │ ╰───────┴──────╯ │",
        "│       │ ╭─────╮          │",
        "│       │ │ Bid │          │",
        "│       │ ├─────┤          │",
        "│       │ │ 5   │          │",
        "│       │ ╰─────╯          │",
        "╰───────┴──────────────────╯",
    ]


def test_harvested_text_is_neither_markup_nor_an_escape_code(shown):
    text = shown([{"[b]\x1b[2J": "[red]:smile:\x1b]0;x\x07\u202e"}])
    assert r"│ [b]\x1b[2J " in text
    assert r"│ [red]:smile:\x1b]0;x\x07\u202e │" in text


def test_too_many_columns_become_a_card_for_each_object(shown):
    text = shown([{f"column{n}": f"value number {n}" for n in range(9)}])
    assert all(f"│ column{n} │ value number {n} │" in text for n in range(9))


def test_a_long_result_says_how_much_is_left_out(shown):
    assert "The first 200 of 1,000 objects." in shown({"n": n} for n in range(1000))


def test_the_skeleton_is_an_empty_table(shown):
    lines = shown(parse_scheme("(Title: atom, Tags: {atom})"), emit_skeleton).splitlines()
    assert lines[1::2] == ["│ Title │ Tags   │", "│ atom  │ {atom} │"]
