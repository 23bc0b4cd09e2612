"""One short example is on its page several times, and only one of those places is meant."""

import pytest

from tests.wrapper.teaching import from_details, page

PRICE = '<h1>Boot</h1><div><span class="price">€{}</span></div>'


@pytest.mark.parametrize(
    "chance",
    [
        '<input name="search" maxlength="26">',
        '<svg class="basket" width="26"></svg>',
        '<span class="size">26</span>',
        '<meta property="product:original_price:amount" content="26">',
    ],
)
def test_a_price_is_learned_from_the_place_that_is_called_so(chance):
    pattern = from_details((chance + PRICE.format(26), {"price": "26"}))
    assert pattern.extract(page(chance + PRICE.format(19))) == [{"price": "19"}]


def test_a_price_that_is_typed_without_its_cents_is_not_taken_for_a_size():
    size = '<span class="size">26</span>'
    pattern = from_details((size + PRICE.format("26,00"), {"price": "26"}))
    assert pattern.extract(page(size + PRICE.format("19,50"))) == [{"price": "19,50"}]


def test_an_author_is_not_the_site_that_wrote_the_example_itself():
    def marked_up(author):
        site = '{"@type": "Organization", "name": "Leek Weekly"}'
        recipe = f'{{"@type": "Recipe", "name": "Soup", "author": "{author}"}}'
        return f'<script type="application/ld+json">[{site}, {recipe}]</script><h1>Soup</h1>'

    pattern = from_details((marked_up("Leek Weekly"), {"title": "Soup", "author": "Leek Weekly"}))
    assert pattern.extract(page(marked_up("Ada Lane")))[0]["author"] == "Ada Lane"


def test_an_item_that_is_one_child_is_read_without_its_checkbox_as_the_others_are():
    def listed(*items):
        lines = (f'<li><i class="box">[]</i> {item}</li>' for item in items)
        return f'<ul class="needs">{"".join(lines)}</ul>'

    shown = listed("<b>2</b> <span>eggs</span>", "<b>1</b> <span>leek</span>", "<span>Salt</span>")
    pattern = from_details((shown, {"needs": ["2 eggs", "1 leek", "Salt"]}))
    other = listed("<span>Oil</span>", "<b>3</b> <span>figs</span>")
    assert pattern.extract(page(other)) == [{"needs": ["Oil", "3 figs"]}]
