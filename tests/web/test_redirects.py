import pytest
from scrapy.settings import default_settings

from desdl_scrapy.errors import PageError
from desdl_scrapy.page.page import Page
from desdl_scrapy.web.messages import HttpResponse
from desdl_scrapy.web.profile import DEFAULTS
from desdl_scrapy.web.redirects import RedirectRules

HERE = "https://shop.test/a"


def step(status=200, body="", method="GET", earlier=(), settings=(), is_page=True, **headers):
    response = HttpResponse(status, headers, Page(body, HERE, "text/html"))
    return RedirectRules(dict(settings)).next_step(method, response, earlier, is_page=is_page)


def test_the_defaults_outside_a_crawl_are_scrapys():
    assert {name: getattr(default_settings, name) for name in DEFAULTS} == DEFAULTS


@pytest.mark.parametrize(
    ("status", "becomes_get"), [(301, True), (302, True), (303, True), (307, False), (308, False)]
)
def test_a_post_stays_one_only_after_307_and_308(status, becomes_get):
    redirect = step(status, method="POST", location="/b")
    assert (redirect.reason, redirect.becomes_get) == (status, becomes_get)
    assert redirect.keeps_header("content-type", "text/plain") is not becomes_get


def test_a_location_is_escaped_no_more_than_a_browser_escapes_it():
    assert (
        step(302, location="/b?sig=a|b[1]&t=\xe9#c").url == "https://shop.test/b?sig=a|b[1]&t=%E9"
    )


@pytest.mark.parametrize(
    ("location", "kept"),
    [
        ("/b", ["authorization", "cookie", "referer"]),
        ("https://shop.test:8443/", ["referer"]),
        ("https://other.test/", ["referer"]),
        ("http://shop.test/", []),
    ],
)
def test_a_login_stays_in_its_origin_and_a_secure_referer_on_secure_pages(location, kept):
    redirect, names = step(302, location=location), ("authorization", "cookie", "referer")
    assert [name for name in names if redirect.keeps_header(name, HERE)] == kept


def test_a_refresh_header_is_followed_before_the_element():
    element = "<meta http-equiv=refresh content='0; url=/element'>"
    assert step(body=element).url == "https://shop.test/element"
    assert step(body=element, refresh="0; url=/header").url == "https://shop.test/header"
    assert step(body=element, refresh="soon").url == "https://shop.test/element"


def test_a_refresh_is_left_if_it_is_slow_or_turned_off_or_not_a_pages():
    assert step(refresh="100; url=/b") is None
    assert step(refresh="0; url=/b", settings={"METAREFRESH_ENABLED": "False"}) is None
    assert step(refresh="0; url=/b", is_page=False) is None


def test_a_page_that_reloads_itself_soon_is_asked_for_three_more_times():
    assert step(refresh="2", earlier=[HERE] * 2).wait_seconds == 2
    assert step(refresh="2", earlier=[HERE] * 3) is None
    assert step(refresh="30") is None


def test_a_redirect_leads_neither_to_a_file_nor_on_for_ever():
    with pytest.raises(PageError, match="may not lead to file:"):
        step(302, location="file:///x")
    with pytest.raises(PageError, match="redirects without end"):
        step(302, location="/b", earlier=[HERE] * 20)
