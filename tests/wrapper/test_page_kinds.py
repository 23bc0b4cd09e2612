"""Pages on which only some of a detail pattern's columns are found."""

import pytest

from tests.wrapper.teaching import from_details, page, rows

FORM = (
    '<div class="product"><h1>{name}</h1><span class="sku">{sku}</span>'
    '<span class="brand">{brand}</span><p class="buy"><b class="price">{price}</b></p></div>'
)
SHOWN = rows("name sku brand price", ("Mat", "K-101", "Reed", "$3"), ("Urn", "K-7", "Ash", "$9"))


@pytest.fixture(scope="module")
def pattern():
    return from_details(*((FORM.format(**one), one) for one in SHOWN))


def test_the_plainer_page_of_a_sold_out_product_has_its_object(pattern):
    html = '<div><h1>Jug</h1><span class="sku">K-5</span> <span class="brand">Elm</span></div>'
    assert pattern.extract(html) == [{"name": "Jug", "sku": "K-5", "brand": "Elm"}]


@pytest.mark.parametrize("frame", [page, str], ids=["in the site's frame", "bare"])
def test_a_listing_in_the_same_classes_has_none(pattern, frame):
    html = "<h1>Jugs</h1>" + '<li><span class="sku">K-5</span><b class="price">$1</b>' * 2
    assert pattern.extract(frame(html)) == []


def test_a_home_page_with_a_headline_and_a_price_has_none(pattern):
    assert pattern.extract('<h1>Welcome</h1><b class="price">$1</b>') == []
