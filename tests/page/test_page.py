import codecs
import contextlib
import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from desdl_scrapy.errors import PageError
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.tree import visible_text

FEED = "<rss><channel><link>/home</link><pubDate><![CDATA[é & <b>]]></pubDate></channel></rss>"


def text_of(body, content_type=""):
    return visible_text(Page(body, content_type=content_type).document)


@pytest.mark.parametrize(
    ("body", "content_type", "text"),
    [
        ("é€".encode(), "", "é€"),
        (b"\xe9\x80 ", "", "é€"),
        (b"\xe9\x80", 'text/html; Charset="ISO-8859-1"', "é€"),
        ("é".encode(), "text/html; charset=nonsense", "é"),
        (b"<meta charset=big5>\xb3\x5c", "text/html", "許"),
        (b"<meta charset=big5>\xe9", "text/html; charset=latin1", "é"),
        (b" " * 2000 + b"<meta charset=gb2312>\x80\xa2\xe3", "", "€€"),
        (codecs.BOM_UTF8 + "é".encode(), "text/html; charset=latin1", "é"),
        (codecs.BOM_UTF16_BE + "<p>é".encode("utf-16-be"), "", "é"),
        ("<p>é".encode("utf-16-le"), "text/html; charset=utf-16", "é"),
        (b"a\xff", "text/html; charset=utf-8", "a\ufffd"),
        ("\ufeff<p>é", "text/html; charset=big5", "é"),
    ],
    ids=range(12),
)
def test_bytes_are_decoded_as_in_a_browser(body, content_type, text):
    page = Page(body, content_type=content_type)
    assert visible_text(page.document) == text
    assert page.text.strip().endswith(text)
    assert "\ufeff" not in page.text


@pytest.mark.parametrize("content_type", ["application/rss+xml", "text/html", "text/plain", ""])
@pytest.mark.parametrize(
    "body",
    [
        FEED,
        FEED.encode("utf-8-sig"),
        f'<?xml version="1.0" encoding="UTF-16"?>{FEED}'.encode("utf-16"),
        f'\n<?xml version="1.0" encoding="ISO-8859-1"?>\n<!-- x -->{FEED}'.encode("latin-1"),
    ],
    ids=["text", "marked", "utf-16", "declared"],
)
def test_a_feed_is_xml_however_it_is_labelled(body, content_type):
    page = Page(body, content_type=content_type)
    assert page.document.xpath("string(//link)") == "/home"
    assert page.document.xpath("string(//pubDate)") == "é & <b>"
    assert page.selector.xpath("//link/text()").get() == "/home"


def test_xhtml_is_html_in_spite_of_its_declaration():
    page = Page('<?xml version="1.0"?><!DOCTYPE html><html xml:lang="de"><p>a<br>b')
    assert (page.is_xml, page.language, visible_text(page.document)) == (False, "de", "a b")


def test_entities_become_text_and_none_is_fetched(tmp_path):
    (tmp_path / "private").write_text("private")
    page = Page(
        f"""<!DOCTYPE a SYSTEM "absent.dtd" [<!ENTITY co "A &amp; B"><!ENTITY ltd "&co; Ltd">
        <!ENTITY file SYSTEM "{(tmp_path / "private").as_uri()}">]>
        <a by="&ltd;">&ltd;, caf&eacute;&file; &amp;co;</a>""",
        content_type="text/xml",
    )
    assert page.document.xpath("string(/a)") == "A & B Ltd, café &co;"
    assert page.document.xpath("string(/a/@by)") == "A & B Ltd"


@pytest.mark.parametrize("uses", ["&e9;", "&e5;" * 50, "", "<b>"])
def test_entities_that_multiply_are_refused(uses):
    levels = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    with pytest.raises(PageError):
        text_of(f'<!DOCTYPE a [<!ENTITY e0 "ha">{levels}]><a>{uses}</a>', "text/xml")


@pytest.mark.parametrize("body", ["", "<a><b></a>", "<a>" * 100_000], ids=len)
def test_broken_xml_is_a_page_error(body):
    with pytest.raises(PageError, match="not well-formed XML"):
        text_of(body, "text/xml")


@pytest.mark.parametrize("content_type", ["application/json", "text/html"])
@pytest.mark.parametrize("charset", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_is_not_read_as_html(content_type, charset):
    body = '{"a": "<meta charset=big5><base href=/b>é"}'.encode(charset)
    page = Page(body, "https://shop.example/", content_type)
    assert page.json == {"a": "<meta charset=big5><base href=/b>é"}
    assert (page.resolve("?c"), page.language) == ("https://shop.example/?c", "")
    assert "document" not in vars(page)


@pytest.mark.parametrize("body", ["<p>", "[" * 100_000], ids=len)
def test_what_is_not_json_is_a_page_error(body):
    with pytest.raises(PageError, match="not JSON"):
        assert Page(body).json


@pytest.mark.parametrize(
    ("base", "address"),
    [("/b/", "https://shop.example/b/c"), ("http://[", "https://shop.example/a/c"),
     ("javascript:0", "https://shop.example/a/c")],
)  # fmt: skip
def test_links_follow_a_base_that_is_an_address(base, address):
    assert Page(f'<base href="{base}">', "https://shop.example/a/").resolve("c") == address


def test_visible_text_is_what_a_reader_sees():
    body = "<p> a<b>b</b>&nbsp;c<br>d<script>x</script><!--x--><template>x</template></p>e"
    assert text_of(body) == "ab c d e"


def test_a_hundred_thousand_levels_are_refused_and_every_level_under_the_limit_is_whole():
    assert Page("<span>" * 508 + "<b>deep").document.select_one("b").text == "deep"
    for levels in (509, 100_000):
        with pytest.raises(PageError, match="nested over the limit of 511"):
            text_of("<span>" * levels + "<b>deep")


def test_a_hidden_input_stays_between_the_rows_of_a_table():
    hidden = '<input type="hidden" value="許">'
    table = f"<table>{hidden}<tbody><tr></tr>{hidden}</tbody></table>"
    assert Page(table.encode()).document.select_one("body").inner_html == table


STARTS = [b"", b"<?xml ", b"<rss>", b"\xff\xfe", b"\x89PNG\r\n", b"<meta charset=iso-2022-kr>"]
TYPES = ["", "text/xml", "application/json", "text/html; charset=x-user-defined", ";charset=\0"]


@given(st.sampled_from(STARTS), st.binary(), st.sampled_from(TYPES))
def test_any_bytes_give_a_page_or_a_page_error(start, rest, content_type):
    page = Page(start + rest, "https://shop.example/", content_type)
    assert isinstance(page.text, str)
    with contextlib.suppress(PageError):
        assert isinstance(visible_text(page.document) + page.language, str)
        assert page.resolve("/?é").startswith("https://shop.example/?")
        assert page.selector is not None


def test_a_gzip_file_is_read_as_what_it_holds():
    sitemap = gzip.compress(b"<urlset><url><loc>") + gzip.compress(b"/jug</loc></url></urlset>")
    page = Page(sitemap, content_type="application/x-gzip")
    assert page.is_xml
    assert visible_text(page.document) == "/jug"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (gzip.compress(b"<urlset></urlset>")[:-12], "cut short"),
        (gzip.compress(b" " * 2**20) * 4000, "unpacks to over 50 MB"),
    ],
    ids=["cut", "bomb"],
)
def test_a_broken_or_endless_gzip_file_fails_its_page(body, cause):
    with pytest.raises(PageError, match=cause):
        assert Page(body).document
