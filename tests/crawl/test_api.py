import asyncio
import signal
import threading

import pytest

import desdl_scrapy
from desdl_scrapy import DesdlError
from tests.support import Reply, plain

UNPACED = {"AUTOTHROTTLE_ENABLED": False}
EACH_LINK = '<FOREACH PATH="//a"><INVOKE SERVICE="Item" PATH="."/></FOREACH>'
ITEM = '<SERVICE NAME="Item"><VAR NAME="T" PATH="//h1"/></SERVICE><PARAM NAME="page" DEFAULT=""/>'


@pytest.fixture
def site(project, serve, monkeypatch):
    site = serve({"/a": "<h1>A</h1>", "/b": "<h1>B</h1>", "*": '<a href="a"></a><a href="b"></a>'})
    project.script(f"{site.url}/$page", EACH_LINK, ITEM)
    monkeypatch.chdir(project.folder)
    monkeypatch.delenv("DESDL_DB", raising=False)
    return site


def test_a_site_runs_twice_in_an_event_loop_and_each_state_can_be_read(site, capsys):
    async def cell():
        first = desdl_scrapy.run("shop", arguments={"page": 7}, settings=UNPACED)
        before = desdl_scrapy.read_table("shop")
        site.pages |= {"/a": "<h1>New</h1>", "/b": Reply("", 403)}
        return first, before, desdl_scrapy.run("shop", {"page": 7}, UNPACED)

    first, before, second = asyncio.run(cell())

    def titles(objects):
        return sorted(each["T"] for each in objects)

    assert site.targets[0] == "/7"
    assert (first.ok, first.run, first.state, first.pages, first.records) == (
        (True, 1, "published", 3, 2)
    )
    assert (second.ok, second.run, second.failed) == (False, 2, 1)
    assert "HTTP 403" in second.summary and second.summary in capsys.readouterr().err
    assert titles(before) == titles(desdl_scrapy.read_table("shop", run=1)) == ["A", "B"]
    assert titles(desdl_scrapy.read_table("shop")) == ["B", "New"]


def test_a_run_takes_a_limit_and_another_database(site, tmp_path):
    db = tmp_path / "other.db"
    assert desdl_scrapy.run(tmp_path / "patterns/shop", settings=UNPACED, db=db, limit=2).ok
    assert plain(desdl_scrapy.read_table("shop", db=db)) == [{"T": "A"}]
    with pytest.raises(DesdlError, match="did you mean shop"):
        desdl_scrapy.read_table("shoq", db=db)
    with pytest.raises(DesdlError, match="no harvest is stored here"):
        desdl_scrapy.read_table("shop")


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("shoq", {}, "did you mean shop"),
        ("shop", {"arguments": {"size": 1}}, "there is no PARAM size"),
        ("shop", {"settings": {"ITEM_PIPELINES": {dict: 1}}}, "name a class by its dotted path"),
    ],
)
def test_what_keeps_a_run_from_starting_is_raised(site, name, options, cause):
    with pytest.raises(DesdlError, match=cause):
        desdl_scrapy.run(name, **options)
    assert site.log == []


def test_an_interrupted_run_stops_and_can_be_resumed(site):
    listing, main, begun = site.pages["*"], threading.get_ident(), threading.Event()

    def interrupt(request):
        signal.pthread_kill(main, signal.SIGINT)
        begun.wait(1)  # for the signal to reach the run
        return listing

    site.pages["/"] = interrupt
    with pytest.raises(KeyboardInterrupt):
        desdl_scrapy.run("shop", settings=UNPACED)
    site.pages["/"] = listing
    assert site.targets == ["/"]

    result = desdl_scrapy.run("shop", settings=UNPACED, resume=True)
    assert (result.ok, result.run, result.records) == (True, 1, 2)
