"""A page that grows with each click: which rows are read again."""

import pytest

from desdl_scrapy.page.page import Page
from desdl_scrapy.script.effects import Output
from desdl_scrapy.script.interpreter import Interpreter
from desdl_scrapy.script.rounds import Rounds

NEXT = '<SERVICE NAME="Next"/>'
TITLE = '<VAR NAME="Title" PATH="b"/>'


def rows(*names):
    return "".join(f"<li><b>{name}</b><a href=/{name}>x</a><i>x</i></li>" for name in names)


@pytest.fixture
def last_state(parse):
    """What the last of a page's states gives, and the first values of what it leaves out."""

    def run(body, *states, before=""):
        script = parse(f'{before}<FOREACH PATH="//li">{body}</FOREACH>', NEXT)
        interpreter, rounds = Interpreter(script, {}), Rounds()
        for state in states:
            page = Page(state, "http://shop.test/")
            effects = list(interpreter.run(script.service("Start"), page, {}, rounds=rounds))
        return list(map(gist, effects)), list(map(gist, rounds.left_out))

    return run


def gist(effect):
    return effect.values[-1].content if isinstance(effect, Output) else effect.target.url


def test_only_new_rows_are_read_even_if_they_look_like_old_ones(last_state):
    states = rows("a"), rows("a", "b"), rows("a", "b", "a", "c")
    assert last_state(TITLE, *states) == (["a", "c"], ["a", "b"])


def test_an_old_rows_link_is_not_followed_again(last_state):
    body = '<INVOKE SERVICE="Next" PATH="a"/>'
    assert last_state(body, rows("a"), rows("a", "b")) == (["http://shop.test/b"], [])


@pytest.mark.parametrize(
    "step",
    [
        '<VAR NAME="Other" PATH="following-sibling::li[1]"/>',
        '<VAR NAME="Other" PATH="../li[last()]"/>',
        '<VAR NAME="Other" PATH="b[count(//li) > 1]"/>',
        '<VAR NAME="Other" PATH="$List/li[last()]"/>',
        '<INVOKE SERVICE="Next" PATH="i"/>',
        '<INVOKE SERVICE="Next" PATH="a" REPEAT="true"/>',
        '<INVOKE SERVICE="Start" PATH="a"/>',
    ],
)
def test_a_row_that_depends_on_more_than_itself_is_read_again(last_state, step):
    before = '<VAR NAME="List" PATH="//ul"/>' if "$List" in step else ""
    states = f"<ul>{rows('a')}", f"<ul>{rows('a')}<li></li>"
    assert last_state(f"{TITLE}{step}<EMIT/>", *states, before=before)[1] == []


def test_every_row_is_read_again_when_a_variable_around_it_has_changed(last_state):
    before, row = '<VAR NAME="Town" PATH="//h1"/>', rows("a")
    assert last_state(TITLE, f"<h1>A</h1>{row}", f"<h1>A</h1>{row}", before=before) == ([], ["a"])
    assert last_state(TITLE, f"<h1>A</h1>{row}", f"<h1>B</h1>{row}", before=before) == (["a"], [])
