"""The rules of the server, tried without a browser."""

import json
import shlex

import pytest

from desdl_scrapy.errors import InputError
from desdl_scrapy.store.database import Database
from desdl_scrapy.store.history.loading import store_objects
from desdl_scrapy.ui.app import listen
from desdl_scrapy.ui.routes import query
from desdl_scrapy.ui.state import Desk
from desdl_scrapy.ui.workspace import Workspace
from desdl_scrapy.wrapper.examples import Examples
from tests.support import Reply
from tests.ui.asking import node_of, refusal, script, start_walk, take_step, teach_heading


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "shop.example"},
        {"Host": "127.0.0.1.shop.example"},
        {"Host": "localhost:1@shop.example"},
        {"Origin": "https://shop.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_a_foreign_host_or_origin_is_refused(api, ui, project, headers):
    draft = {"site": "forged", "script": script('URL="http://127.0.0.1/"')}
    assert api.post("navigate/save", json=draft, headers=headers).status_code == 403
    assert api.get(ui, headers=headers).status_code == 403
    assert not (project / "patterns/forged").exists()


def test_a_route_answers_only_what_a_script_of_ours_can_send(api, ui):
    assert api.get("runs/sites", headers={"X-Desdl-UI": None}).status_code == 403
    assert api.get("runs/sites", headers={"Origin": ui}).status_code == 200


def test_a_port_that_is_taken_is_named():
    with listen(0) as taken, pytest.raises(InputError, match=r"port \d+ is in use"):
        listen(taken.getsockname()[1])


@pytest.mark.parametrize("is_named", [True, False])
def test_the_equal_command_names_the_database_as_the_interface_was_told_it(tmp_path, is_named):
    url = f"sqlite:///{tmp_path}/my shop.db"
    with Database(url) as database:
        store_objects(database, [{"a": 1}], "things")
    desk = Desk(Workspace(tmp_path, tmp_path, url, is_named, {}))
    command = query.answer(desk, query.Question(source="things"))["command"]
    assert shlex.split(command) == ["desdl", "query", *["--db", url] * is_named, "things"]


def test_no_route_reads_or_writes_outside_the_project(api, project, tmp_path):
    outside = tmp_path / "outside.jsonl"
    outside.write_text('{"a": 1}\n')
    (project / "link.jsonl").symlink_to(outside)
    (project / "patterns/own").mkdir(parents=True)
    (project / "patterns/linked").symlink_to(tmp_path)
    examples = {"examples": [{"page": str(outside), "objects": []}]}
    (project / "patterns/own/examples.json").write_text(json.dumps(examples))
    on_web = 'URL="http://127.0.0.1/"'

    for source in (str(outside), f"../{tmp_path.name}/outside.jsonl", "link.jsonl"):
        assert "outside" in refusal(api.post("query", json={"source": source, "is_file": True}))
    assert "link.jsonl" not in api.get("query/sources").json()["files"]
    opening = {"site": "own", "file": "examples.json"}
    assert "outside" in refusal(api.get("teach/examples", params=opening))
    assert "not a web address" in refusal(api.post("pages", json={"url": outside.as_uri()}))
    for route, site, text, cause in [
        ("save", "..", script(on_web), "cannot name a file"),
        ("save", "a/../../b", script(on_web), "cannot name a file"),
        ("save", "linked", script(on_web), "outside"),
        ("check", "own", script(on_web, f'<EXTRACT PATTERN="{outside}"/>'), "outside"),
        ("try", "own", script(f'URLS="{outside}"'), "outside"),
        ("try", "own", script(f'URL="{outside.as_uri()}"'), "start on the web"),
    ]:
        assert cause in refusal(api.post(f"navigate/{route}", json={"site": site, "script": text}))
    assert list(tmp_path.iterdir()) == [outside]


def test_a_file_is_replaced_only_when_that_is_asked_for(api, project):
    first, second = (script(f'URL="http://127.0.0.1/{each}"') for each in "12")
    file = project / "patterns/twice/site.desdl"
    api.post("navigate/save", json={"site": "twice", "script": first})
    again = {"site": "twice", "script": second}
    assert api.post("navigate/save", json=again).json() == {"exists": "patterns/twice/site.desdl"}
    assert file.read_text() == first
    api.post("navigate/save", json=again | {"replace": True})
    assert file.read_text() == second


def test_a_password_does_not_follow_a_redirect_to_another_host(api, serve):
    other = serve({"*": "taken"})
    elsewhere = Reply("", 307, {"Location": other.url.replace("127.0.0.1", "localhost")})
    form = "<form method=post action=/in><input type=password name=pw><button>Go</button></form>"
    walk = start_walk(api, serve({"/": form, "/in": elsewhere}).url)
    entries = [{"node": node_of(api, walk["page"], "input"), "value": "tide-7"}]
    assert "may not be sent" in refusal(take_step(api, walk, "button", "one", entries=entries))
    assert other.log == []


def test_a_password_that_a_site_repeats_is_in_no_saved_file(api, serve, project):
    form = "<form action=/in><input type=password name=pw><button>Go</button></form>"
    walk = start_walk(api, serve({"/": form, "/in": "<h1>Welcome</h1><p>Yours is tide-7"}).url)
    entries = [{"node": node_of(api, walk["page"], "input"), "value": "tide-7"}]
    inside = take_step(api, walk, "button", "one", entries=entries).json()["page"]
    teach_heading(api, inside, "Welcome", site="members")
    saved = "".join(each.read_text() for each in (project / "patterns/members").rglob("*.*"))
    assert "Yours is [secret]" in saved
    assert "tide-7" not in saved


def test_a_scripted_pager_is_clicked_in_a_browser(api, shops, chromium):
    walk = start_walk(api, f"{shops}/kite/")
    turned = take_step(api, walk, "button", "next").json()
    assert (
        """<INVOKE SERVICE="Start" PATH="//button[normalize-space()='Next']"/>"""
        in (turned["script"])
    )
    assert "Back" in api.get(f"pages/{turned['page']['id']}").text


def test_a_script_whose_first_page_is_rendered_opens_again_so(api):
    text = script('URL="http://127.0.0.1/"').replace('NAME="A"', 'NAME="A" BROWSER="always"')
    api.post("navigate/save", json={"site": "scripted", "script": text})
    assert api.get("navigate/script", params={"site": "scripted"}).json()["isRendered"]


def test_recording_keeps_what_was_written_by_hand(api, serve):
    walk = start_walk(api, serve({"*": "<a href=/2>2</a> <a href=/3>3</a>"}).url)
    walk["script"] = """<!-- mine --><desdl><init service="start" url="http://127.0.0.1/"/>
        <service name="start"><var name="x" value="1"/></service></desdl>"""
    assert take_step(api, walk, "a", "next").json()["script"].splitlines() == [
        '<!-- mine --><desdl><init service="start" url="http://127.0.0.1/"/>',
        '        <service name="start"><var name="x" value="1"/>',
        """          <FOREACH PATH="//a[number(translate(., '[]()', '')) &gt; 1]">""",
        '            <INVOKE SERVICE="Start" PATH="."/>',
        "          </FOREACH></service></desdl>",
    ]


def test_a_page_whose_header_named_its_charset_is_saved_to_read_the_same(api, serve, project):
    body = "<meta charset=utf-8><h1>耳機</h1>".encode("big5")
    site = serve({"/": Reply(body, headers={"Content-Type": "text/html; charset=big5"})})
    page = api.post("pages", json={"url": site.url}).json()
    assert teach_heading(api, page, "耳機", site="big5", with_script=True)["hasScript"]
    (example,) = Examples.load(project / "patterns/big5/items.examples.json").examples
    assert example.page.document.select_one("h1").text == "耳機"
