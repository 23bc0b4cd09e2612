"""The interface's own requests, over HTTP and from its headless browser."""

import asyncio
import gzip
import socket

import pytest

from desdl_scrapy.errors import PageError
from desdl_scrapy.page.page import MAX_PAGE_BYTES
from desdl_scrapy.script.navigation import Navigator
from desdl_scrapy.script.syntax import Browser
from desdl_scrapy.script.targets import Fetch
from desdl_scrapy.ui.browsing import go
from desdl_scrapy.ui.client import PersonClient
from desdl_scrapy.ui.rendering import Renderer
from desdl_scrapy.web.guard import PrivateAddresses
from desdl_scrapy.web.messages import HttpRequest
from tests.support import Reply

BOMB = gzip.compress(bytes(MAX_PAGE_BYTES + 1), 1)


class Browsing:
    def __init__(self, runner):
        self.run = runner.run
        self.renderer = Renderer()

    def open(self, url, render=None, **settings):
        return self.run(go(self.renderer, PersonClient(url, settings), Fetch(url), render=render))

    def click(self, source, css):
        element = source.page.document.select_one(css)
        target = Navigator(source.page, Browser.AUTO).act(element, [])
        return self.run(go(self.renderer, source.client, target, source))


@pytest.fixture(scope="module")
def browsing():
    with asyncio.Runner() as runner:
        browsing = Browsing(runner)
        yield browsing
        runner.run(browsing.renderer.close())


@pytest.fixture
def serve_public(serve, monkeypatch):
    """Gives the address of a site that the guard takes for public, though it is on loopback."""

    async def is_private(self, host):
        return host != "localhost"

    monkeypatch.setattr(PrivateAddresses, "_is_private", is_private)
    return lambda pages: f"http://localhost:{serve(pages).server_port}/"


def heading(source):
    return source.page.document.select_one("h1").text


def moved(location, status=302, **headers):
    return Reply("", status, {"Location": location, **headers})


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply("Gone", 404), "HTTP 404"),
        (moved("/"), "redirects without end"),
        (moved("file:///x"), "may not lead to file:"),
        (moved("http://["), "is no address"),
        (Reply("<meta http-equiv=refresh content='0;file:///x'>"), "may not lead to file:"),
        (Reply(BOMB, headers={"Content-Encoding": "gzip"}), "over the size limit"),
        (Reply("plain", headers={"Content-Encoding": "gzip"}), "cut short or damaged"),
        (Reply(b"%PDF-1.7", headers={"Content-Type": "application/pdf"}), "not a web page"),
    ],
)
def test_a_page_that_cannot_be_opened_says_why(browsing, serve, reply, cause):
    with pytest.raises(PageError, match=cause):
        browsing.open(serve({"/": reply}).url)


def test_a_server_that_refuses_or_never_answers_is_given_up_on(browsing):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{ours.getsockname()[1]}/"
        with pytest.raises(PageError, match=r"cannot be fetched \(Connection refused\)"):
            browsing.open(url)
        ours.listen()
        with pytest.raises(PageError, match=r"took over 0\.05 s"):
            browsing.run(PersonClient(url, {}).download(HttpRequest(url), seconds=0.05))


def test_a_form_is_sent_and_its_redirects_are_followed_as_in_a_run(browsing, serve):
    site = serve(
        {
            "/": "<form method=post action=/in><input name=q value=1><button>Go</button></form>",
            "/in": moved("/again", 307, **{"Set-Cookie": "seen=1"}),
            "/again": moved("/end", 303),
            "/end": "<h1>End</h1>",
        }
    )
    assert heading(browsing.click(browsing.open(site.url, USER_AGENT="ours"), "button")) == "End"
    sent = [
        (each.method, each.body, *map(each.headers.get, ("cookie", "origin", "user-agent")))
        for each in site.log[1:]
    ]
    assert sent == [
        ("POST", b"q=1", None, site.url, "ours"),
        ("POST", b"q=1", "seen=1", site.url, "ours"),
        ("GET", b"", "seen=1", None, "ours"),
    ]


def test_a_refresh_that_ends_an_idle_session_is_not_followed(browsing, serve):
    page = "<meta http-equiv=refresh content='1800;url=/out'><h1>Here</h1>"
    assert heading(browsing.open(serve({"/": page, "/out": "<h1>Out</h1>"}).url)) == "Here"


def test_a_page_that_robots_txt_forbids_opens_with_a_warning(browsing, serve):
    rules = "User-agent: desdl-scrapy\nDisallow: /closed"
    site = serve({"/robots.txt": rules, "/hop": moved("/closed"), "*": "<h1>Shop</h1>"})
    assert browsing.open(f"{site.url}/open").notes == []
    assert browsing.open(f"{site.url}/closed", ROBOTSTXT_OBEY=False).notes == []
    for path in ("closed", "hop"):
        (note,) = browsing.open(f"{site.url}/{path}").notes
        assert f"robots.txt forbids {site.url}/closed," in note


def test_a_blank_page_is_said_to_be_so(browsing, serve):
    assert "is blank" in browsing.open(serve({"/": "<div></div>"}).url).notes[0]


def test_a_public_site_does_not_redirect_to_a_private_address(browsing, serve, serve_public):
    inside = serve({"*": "<h1>Inside</h1>"})
    with pytest.raises(PageError, match="is a private address"):
        browsing.open(serve_public({"/": moved(inside.url)}))
    assert inside.log == []


@pytest.mark.parametrize(
    ("allowed", "reached"), [(False, []), (True, ["/moved", "/part", "/socket", "/worker"])]
)
def test_a_public_pages_scripts_reach_a_private_address_only_if_told_and_never_a_file(
    browsing, serve, serve_public, chromium, tmp_path, allowed, reached
):
    inside, file = serve({"*": ""}), tmp_path / "ours.js"
    file.write_text("document.title = 'read'")
    sockets = inside.url.replace("http", "ws")
    page = f"""<h1>Shop</h1><script src="{inside.url}/part"></script><script src="/hop"></script>
    <script src="{file.as_uri()}"></script><script src="/hop-to-file"></script><script>
        const [opening, done] = [setTimeout(() => {{}}, 3000), () => clearTimeout(opening)];
        new WebSocket("{sockets}/socket").onclose = () => new Worker("/worker.js").onmessage = done;
    </script>"""
    worker = f'new WebSocket("{sockets}/worker").onclose = () => postMessage("")'
    pages = {
        "/": page,
        "/hop": moved(f"{inside.url}/moved"),
        "/hop-to-file": moved(file.as_uri()),
        "/worker.js": Reply(worker, headers={"Content-Type": "text/javascript"}),
    }
    shown = browsing.open(serve_public(pages), True, DESDL_ALLOW_PRIVATE_ADDRESSES=allowed)
    assert sorted(inside.targets) == reached
    assert shown.page.document.select_one("title") is None


def test_the_page_that_a_script_sends_the_reader_to_is_rendered_too(browsing, serve, chromium):
    filled = "<h1></h1><script>document.querySelector('h1').append('Filled')</script>"
    site = serve({"/": "<script>location = '/on'</script>", "/on": filled})
    shown = browsing.open(site.url)
    assert (heading(shown), shown.is_rendered) == ("Filled", True)


def test_a_cookie_that_a_script_deletes_is_not_sent_again(browsing, serve, chromium):
    page = """<button onclick="document.cookie = 'a=; max-age=0'; location = '/on'">Go</button>"""
    site = serve({"/": Reply(page, headers={"Set-Cookie": "a=1"}), "/on": "<h1>On</h1>"})
    assert heading(browsing.click(browsing.open(site.url), "button")) == "On"
    assert "cookie" not in site.log[-1].headers
