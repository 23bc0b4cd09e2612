import pytest

from desdl_scrapy.page.page import Page
from desdl_scrapy.wrapper.suggest.next_links import next_link

HERE = "https://shop.example/teas?page=2"


def following(body, url=HERE):
    link = next_link(Page(body, url))
    return link and link.url


@pytest.mark.parametrize(
    "pager",
    [
        *(
            f"<a href=?page=3>{word}</a>"
            for word in ("Next", "Weiter", "Далее", "下一页", "التالي", "›", "Hurrengoa")
        ),
        "<link rel=next href=?page=3>",
        "<a href=?page=3><img src=/arrow.png alt=Suivant></a>",
        "<a class=pager-next href=?page=3></a>",
        "<a href=?page=3><i class='fa fa-angle-right'></i></a>",
        "<p><a href=?page=1>1</a> <b>2</b> <a href=?page=3>3</a> <a href=?page=9>»</a>",
        "<p><a href=?page=1>1</a> [2] <a href=?page=3>3</a>",
        "<ul><li class=active><a href=?page=2>2</a><li><a href=?page=3>3</a>",
        "<p><b>11-20</b> <a href=?page=3>21-30</a> <a href=?page=4>31-40</a>",
    ],
)
def test_the_next_page_is_found_by_words_markup_or_numbers(pager):
    assert following(f"<a href=?page=1>Previous</a>{pager}") == "https://shop.example/teas?page=3"


@pytest.mark.parametrize(
    "body",
    [
        "<p><a href=?page=1>Previous</a> <a href=?page=1>1</a> <b>2</b>",
        "<a href=#>Next</a>",
        "<a class=disabled href=?page=3>Next</a>",
        "<a href=/delivery>Next day delivery</a>",
        "<a rel=next href=/how-to-brew>Next article</a>",
        "<table class=calendar><tr><td><a href=?month=6>Next</a></table>",
        "<a href=https://other.example/?page=3>Next</a>",
    ],
)
def test_a_link_to_something_else_is_no_next_page(body):
    assert following(body) is None


@pytest.mark.parametrize(
    ("body", "target"),
    [
        ("<p><a href=?p=1>1</a> <a href=?p=2>2</a> <a href=?p=3>3</a>", "/teas?p=2"),
        ("<a href=/teas/2>»</a>", "/teas/2"),
        ("<a href=/more/k9x>Next page</a>", "/more/k9x"),
        ("<a href=?ab=5>›</a> <a href=?ab=20>»</a>", "/teas?ab=5"),
        ("<p>Columns <b>2</b> <a href=?cols=3>3</a> <a href=?cols=4>4</a>", None),
    ],
)
def test_a_first_page_has_no_number_of_its_own(body, target):
    assert following(body, "https://shop.example/teas") == (
        target and f"https://shop.example{target}"
    )
