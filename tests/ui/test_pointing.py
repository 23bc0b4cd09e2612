"""What a click is taken to mean."""

import pytest

from desdl_scrapy.explore.xpaths import groups_like, path_to
from desdl_scrapy.page.page import Page
from desdl_scrapy.ui.picking import choices
from desdl_scrapy.ui.sources import Source

URL = "http://127.0.0.1/shop/"


@pytest.mark.parametrize(
    "markup",
    [
        """<div id=top><a href=/help>x</a></div><div id=main><a href=/1>A</a><a href=/2>B</a></div>
        <div id=foot><a href=/about>x</a></div>""",
        """<table><tr><td><a href=/p?id=1>A</a><td><a href=/cart?add=1>x</a>
        <tr class=sale><td><a href=/p?id=2>B</a><td><a href=/cart?add=2>x</a></table>""",
        "<p><a href=/item/1>A</a> <a href=/user/1>x</a><p><a href=/item/2>B</a> <a href=/user/2>x",
        "<ul><li class=active><a href=/a>A</a><li><a href=/b>B</a></ul><p><a href=/c>x</a>",
    ],
)
def test_all_like_this_means_the_links_in_its_place_that_lead_to_its_kind_of_page(markup):
    page = Page(markup, URL)
    clicked = next(each for each in page.document.select("a") if each.text == "A")
    assert [each.text for each in groups_like(page, clicked)[0].members] == ["A", "B"]


@pytest.mark.parametrize(
    ("markup", "path"),
    [
        ("<a href=/1>1</a><a rel=next href=/2>2</a>", "//a[@rel='next']"),
        ("<a href=/2>More</a><p><a href=/2>More</a>", "//a[normalize-space()='More']"),
        ("<a href=/1>More</a><nav><a href=/2>More</a></nav>", "//nav//a[normalize-space()='More']"),
        ("<a href=/1></a><a href=/2><img alt=On></a>", "//a[.//img/@alt='On']"),
        ("<a href=/2>a'b\"c</a>", """//a[normalize-space()=concat('a', "'", 'b"c')]"""),
    ],
)
def test_one_link_is_found_by_what_it_says_not_where_it_stands(markup, path):
    page = Page(markup, URL)
    assert path_to(page, page.document.select("a")[-1]) == path


def test_a_link_offers_its_text_and_its_addresses():
    source = Source(Page("<a href=p/1><img src=1.png>Bell</a>", URL))
    found = choices(source, source.page.document.select_one("a"), "Bell", is_selection=False)
    assert [(each.kind, each.text) for each in found] == [
        ("Text", "Bell"),
        ("Link address", f"{URL}p/1"),
        ("Image address", f"{URL}1.png"),
    ]


def test_a_selection_is_spaced_as_the_learner_reads_it():
    source = Source(Page("<div><p>12 Quay\n Road</p><p>Leith, UK</p></div>"))
    element = source.page.document.select_one("div")
    assert choices(source, element, "Quay\n RoadLeith", is_selection=True)[0].text == (
        "Quay Road Leith"
    )
