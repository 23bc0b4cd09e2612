import gzip

import pytest

from desdl_scrapy.errors import PageError
from desdl_scrapy.page.page import MAX_PAGE_BYTES
from desdl_scrapy.web.client import fetch_page
from tests.support import Reply

GZIP = {"Content-Encoding": "gzip"}
CUT_OFF = {"Content-Length": "1000", "Connection": "close"}


def test_a_redirect_is_followed_with_its_cookie_and_without_waiting_for_its_body(serve):
    moved = {"Location": "/there", "Set-Cookie": "seen=1", "Content-Length": "1000"}
    site = serve({"/": Reply("", 302, moved), "/there": Reply(gzip.compress(b"<p>Hi"), 200, GZIP)})
    page = fetch_page(site.url)
    assert (page.url, page.text) == (f"{site.url}/there", "<p>Hi")
    assert site.log[1].headers["cookie"] == "seen=1"


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply("", 503), "HTTP 503"),
        (Reply("<p>Half", 200, CUT_OFF), "broke before"),
        (Reply(gzip.compress(b"<p>Half")[:-9], 200, GZIP), "cut short"),
        (Reply("", 302, {"Location": "/"}), "redirects"),
        (Reply("", 302, {"Location": "file:///page.html"}), "may not lead to file:"),
        (Reply(gzip.compress(bytes(MAX_PAGE_BYTES + 1), 1), 200, GZIP), "over the size limit"),
    ],
)
def test_a_page_that_does_not_arrive_whole_is_refused(serve, reply, cause):
    with pytest.raises(PageError, match=cause):
        fetch_page(serve({"/": reply}).url)


@pytest.mark.parametrize(
    "reply", ["<meta http-equiv=refresh content='0;/jug'>", Reply("", 200, {"Refresh": "0;/jug"})]
)
def test_a_refresh_is_followed_as_in_a_run(serve, reply):
    assert fetch_page(serve({"/": reply, "/jug": "Jug"}).url).text == "Jug"


def test_a_login_in_the_address_is_sent_to_its_origin_alone(serve):
    other = serve({"/": "Jug"})
    site = serve({"/": Reply("", 302, {"Location": other.url})})
    fetch_page(site.url.replace("//", "//ann:p%40ss@"))
    sent = [each.headers.get("authorization") for each in site.log + other.log]
    assert sent == ["Basic YW5uOnBAc3M=", None]


@pytest.mark.parametrize("odd", [{"X Served By": "2"}, {"Policy": "x" * 20_000}])
def test_a_header_that_a_browser_bears_costs_neither_the_page_nor_the_next_header(serve, odd):
    assert fetch_page(serve({"/": Reply(gzip.compress(b"Jug"), 200, odd | GZIP)}).url).text == "Jug"


def test_the_environments_proxy_is_used_with_its_login(serve, monkeypatch):
    proxy, site = serve({"*": "Jug"}), serve({})
    monkeypatch.setenv("http_proxy", proxy.url.replace("//", "//ann:p%40ss@"))
    monkeypatch.setenv("no_proxy", "")
    assert fetch_page(site.url).text == "Jug"
    assert proxy.log[0].headers["proxy-authorization"] == "Basic YW5uOnBAc3M="
