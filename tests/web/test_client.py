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
        (Reply("", 302, {"Location": "/"}), "redirects"),
        (Reply("", 302, {"Location": "file:///page.html"}), "may not lead to file:"),
        (Reply(gzip.compress(bytes(MAX_PAGE_BYTES + 1), 1), 200, GZIP), "over the size limit"),
    ],
)
def test_a_page_that_does_not_arrive_whole_is_refused(serve, reply, cause):
    with pytest.raises(PageError, match=cause):
        fetch_page(serve({"/": reply}).url)
