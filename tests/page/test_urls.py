import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from desdl_scrapy.page import urls
from tests.support import Reply

STARTS = ["", "", "/", " ", "?", "//Bücher.example/", "HTTPS://shop.example:443/"]
PIECES = [*"a/?#&=+ \t\n\\'\"<é許功€😀я", "../", "%41", "%", "\xa0"]
# The links are only read, never followed.
HREFS = """references => references.map(reference => {
    const link = document.createElement("a");
    link.setAttribute("href", reference);
    return link.href;
})"""


@pytest.mark.parametrize("charset", ["utf-8", "latin1", "big5", "sjis", "gbk", "iso-2022-jp"])
def test_links_lead_where_they_do_in_chromium(charset, tab, serve):
    site = serve({"*": Reply(b"<p>", headers={"Content-Type": f"text/html; charset={charset}"})})
    base = f"{site.url}/shop/page?old=1"
    tab.goto(base)
    seeded = random.Random(charset)
    references = [
        f"{seeded.choice(STARTS)}x{''.join(seeded.choices(PIECES, k=seeded.randint(0, 8)))}"
        for _ in range(500)
    ]
    theirs = dict(zip(references, tab.evaluate(HREFS, references), strict=True))
    assert {each: urls.resolve(each, base, charset) for each in references} == theirs


@pytest.mark.parametrize("reference", ["http://[", "http://", "https://a b/", "no/base"])
def test_what_is_no_address_is_none(reference):
    assert urls.resolve(reference) is None


@given(st.text(st.characters(codec=None)), st.sampled_from(["utf-8", "big5", "iso-2022-jp"]))
def test_an_address_is_ascii_and_resolves_to_itself(reference, charset):
    url = urls.resolve(f"/{reference}?{reference}", "https://shop.example/", charset)
    assert url is None or (url.isascii() and urls.resolve(url) == url)
