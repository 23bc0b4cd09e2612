import gzip

import pytest

from desdl_scrapy.errors import PageError
from desdl_scrapy.page.page import MAX_UNPACKED_BYTES, Page
from desdl_scrapy.page.sitemaps import MAX_SITEMAP_ENTRIES, read_sitemap

URL = "http://a.test/p?a=1&b=2"
PICTURE = '<i:loc xmlns:i="i">http://a.test/a.png</i:loc>'


@pytest.mark.parametrize(
    ("body", "entry"),
    [
        (f"User-agent: *\r\nSITEMAP : {URL} # ours\r\n", (URL, True, "")),
        (f"\ufeff\r\n{URL}\r\n\r\n", (URL, False, "")),
        (
            f'\n<?xml version="1.0"?><urlset><url><loc><![CDATA[{URL}]]></loc>{PICTURE}'
            "<lastmod> 2026 </lastmod></url></urlset>",
            (URL, False, "2026"),
        ),
        (
            '<s:sitemapindex xmlns:s="s"><s:sitemap><s:loc>/a&amp;b</s:loc></s:sitemap>'
            "</s:sitemapindex>",
            ("/a&b", True, ""),
        ),
    ],
)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_each_form_gives_its_addresses(body, entry, pack):
    assert read_sitemap(Page(pack(body.encode()))) == [entry]


@pytest.mark.parametrize(
    "body", ["", "Try later", "<html><p>Try later</p></html>", "<urlset><url><loc>/a</loc></url>"]
)
def test_an_error_page_or_half_a_sitemap_is_no_sitemap(body):
    with pytest.raises(PageError):
        read_sitemap(Page(body))


def test_a_sitemap_past_a_limit_is_refused():
    with pytest.raises(PageError, match="unpacks to over 50 MB"):
        read_sitemap(Page(gzip.compress(bytes(MAX_UNPACKED_BYTES + 1), 1)))
    with pytest.raises(PageError, match="over the limit of 500,000"):
        read_sitemap(Page(f"{URL}\n" * (MAX_SITEMAP_ENTRIES + 2)))
