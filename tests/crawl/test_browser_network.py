"""What the browser sends by itself, and what happens when it dies."""

import os
import signal
import subprocess
from pathlib import Path
from threading import Event

import pytest

from tests.support import BIN, FAST, Reply, environment, wait_until

pytestmark = pytest.mark.usefixtures("chromium")

TITLE = '<VAR NAME="Title" PATH="//h1"/>'
ITEM = f'<SERVICE NAME="Item">{TITLE}</SERVICE>'
ALWAYS = 'BROWSER="always"'
LOGIN = "Basic YW5uOnBAc3M="  # ann:p@ss
FILLED = """<h1 id=name></h1><script>fetch("/name").then((answer) => answer.text())
    .then((text) => document.querySelector("h1").append(text))</script>"""


def sent_for(site, target, *names):
    [request] = [each for each in site.log if each.target.endswith(target)]
    return tuple(map(request.headers.get, names))


def test_a_pages_own_requests_have_our_headers_but_other_hosts_only_the_language(project, serve):
    other = serve({"*": ""})
    script = f'<script src="{other.url.replace("127.0.0.1", "localhost")}/lib.js"></script>'
    site = serve({"/": script + FILLED, "/name": "Jug"})
    project.script(site.url, TITLE, root=ALWAYS)
    ours = '{"X-Key": "7", "Accept-Language": "de", "Accept": "text/html"}'
    project.run(f"-sDEFAULT_REQUEST_HEADERS={ours}", "-sREFERER_ENABLED=False")
    names = "x-key", "accept-language", "accept", "referer"
    assert sent_for(site, "/name", *names) == ("7", "de", "*/*", None)
    assert sent_for(other, "/lib.js", *names) == (None, "de", "*/*", None)


def test_a_pages_own_requests_have_the_login_of_its_address(project, serve):
    site = serve({"/": FILLED, "/name": "Jug"})
    project.script(site.url.replace("//", "//ann:p%40ss@"), TITLE, root=ALWAYS)
    project.run()
    assert sent_for(site, "/name", "authorization") == (LOGIN,)
    assert project.records() == [{"Title": "Jug"}]


def test_a_pages_own_requests_have_the_proxys_login(project, serve):
    def answer(request):
        if request.headers.get("proxy-authorization") != LOGIN:
            return Reply("", 407, {"Proxy-Authenticate": 'Basic realm="proxy"'})
        return "Jug" if request.target.endswith("/name") else FILLED

    proxy, site = serve({"*": answer}), serve({})
    project.script(site.url, TITLE, root=ALWAYS)
    project.run(env={"http_proxy": proxy.url.replace("//", "//ann:p%40ss@"), "no_proxy": ""})
    assert (project.records(), site.log) == ([{"Title": "Jug"}], [])


def test_a_cookie_keeps_its_same_site_in_the_browser(project, serve):
    page = """<h1></h1><script>cookieStore.get("a")
        .then((cookie) => document.querySelector("h1").append(cookie.sameSite))</script>"""
    site = serve({"/": Reply(page, headers={"Set-Cookie": "a=1; SameSite=Strict"})})
    project.script(site.url, TITLE, root=ALWAYS)
    project.run()
    assert project.records() == [{"Title": "strict"}]


def test_a_link_that_would_download_is_followed_however_it_is_clicked(project, serve):
    page = """<a class=go href=/plain download=list.html>x</a>
        <span class=go><a href=/inner download>x</a></span>
        <b class=go onclick="hidden_link.click()">x</b><a id=hidden_link href=/hidden download></a>
        <b class=go onclick="Object.assign(document.createElement('a'),
            {href: '/made', download: 'list.html'}).click()">x</b>"""
    site = serve({"/": page, "*": lambda request: f"<h1>{request.target}</h1>"})
    steps = """<FOREACH PATH="//*[@class='go']"><INVOKE SERVICE="Item" PATH="."/></FOREACH>"""
    project.script(site.url, steps, ITEM, root=ALWAYS)
    project.run()
    reached = [each.get("Title") for each in project.records()]
    assert reached == ["/hidden", "/inner", "/made", "/plain"]


def test_a_page_that_is_clicked_is_not_cached_empty(project, serve):
    site = serve({"/": """<b onclick="location = '/jug'">x</b>""", "/jug": "<h1>Jug</h1>"})
    project.script(site.url, '<INVOKE SERVICE="Item" PATH="//b"/>', ITEM)
    for _ in range(2):
        project.run("-sHTTPCACHE_ENABLED=True")
    assert (project.records(), site.targets) == ([{"Title": "Jug"}], ["/", "/jug"])


def descendants(pid):
    """Each process that this one started, at any depth, with its command line."""
    found = {}
    for task in Path(f"/proc/{pid}/task").glob("*/children"):
        for child in map(int, task.read_text().split()):
            found |= {child: Path(f"/proc/{child}/cmdline").read_text()} | descendants(child)
    return found


def is_running(pid):
    try:
        return "State:\tZ" not in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return False


@pytest.mark.parametrize(
    "victim", ["--type=renderer", "--remote-debugging-pipe", "run-driver", None]
)
def test_a_chain_of_clicks_outlives_the_browser_and_no_browser_outlives_the_worker(
    project, serve, victim
):
    page = """<ul id=list></ul><button id=more>More</button><script>let shown = 0;
        more.onclick = async () => {
          list.innerHTML += await (await fetch("/row?n=" + ++shown)).text();
          more.hidden = shown === 4;
        }</script>"""
    reached, killed = Event(), Event()

    def row(request):
        if request.target.endswith("3"):
            reached.set()
            killed.wait(60)
        return f"<li>{request.target[-1]}</li>"

    steps = """<FOREACH PATH="//li"><VAR NAME="Row" PATH="."/></FOREACH>
        <INVOKE SERVICE="Start" PATH="//button"/>"""
    project.script(serve({"/": page, "/row": row}).url, steps, root=ALWAYS)
    command = [BIN / "desdl", "run", "shop", *FAST]
    options = {"cwd": project.folder, "env": environment(), "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **options) as run:
        try:
            assert reached.wait(60)
            started = descendants(run.pid)
            victims = (
                [pid for pid, line in started.items() if victim in line] if victim else [run.pid]
            )
            assert victims
            for pid in victims:
                os.kill(pid, signal.SIGKILL)
            killed.set()
            said = run.communicate(timeout=100)[1]
        finally:
            run.kill()
    wait_until(lambda: not any(map(is_running, started)))
    if victim:
        assert (run.returncode, "Traceback" in said) == (0, False), said
        assert project.records() == [{"Row": number} for number in "1234"]
