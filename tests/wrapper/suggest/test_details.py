import json

import pytest

from desdl_scrapy.page.page import Page
from desdl_scrapy.wrapper.suggest import suggest

BUTTON = "<button>Add to cart</button>"


def found(body, data=None, lang="en"):
    markup = f'<script type="application/ld+json">{json.dumps(data)}</script>' if data else ""
    html = (
        f"<html lang={lang}><title>Amber kettle | Acme</title>{markup}"
        f"<header>Free delivery over $50</header><main><h1>Amber kettle</h1>{body}</main>"
    )
    return suggest(Page(html, "https://shop.example/p/1"))


def product(body, lang="en", **offer):
    data = {"@type": "Product", "name": "Amber kettle", "sku": "77", "offers": offer}
    [obj] = found(body, data if offer else None, lang).objects()
    return obj


def test_a_product_comes_from_its_markup_and_its_text_together():
    body = f"<p class=price>$24.50</p>{BUTTON}<dl><dt>Colour<dd>Amber</dl>"
    offer = {"price": "24.50", "priceCurrency": "CAD", "availability": "https://schema.org/InStock"}
    assert product(body, **offer) == {
        "name": "Amber kettle",
        "price": 24.5,
        "currency": "CAD",
        "sku": "77",
        "availability": "InStock",
        "colour": "Amber",
    }


@pytest.mark.parametrize(
    "shown",
    [
        "<s>$30.00</s> <b>$24.50</b>",
        "<p>Was <b>$30.00</b></p><p>Now <b>$24.50</b></p>",
        "<p class=price>$24<sup>50</sup></p><p>You save $5.50</p>",
        "<p>$24.50</p><p>or 4 payments of $6.13</p><p>Delivery $3.00</p>",
        "<p class=price>24.50</p>",
        "<p>Price: 24.50</p>",
        "<p>£20.42 ex VAT</p><p>£24.50 inc VAT</p>",
        "<p>24,50 € inkl. MwSt., zzgl. Versand</p><p>(49,00 € / 1 kg)</p>",
        "<p>List: <i>$30.00</i></p><p>Our price: <i>$24.50</i></p><p>You save <i>$5.50</i></p>",
        "<p>R$ 30,00</p><p>por R$ 24,50</p><p>ou 3x de R$ 8,17 sem juros</p>",
        "<style>.x { text-decoration: line-through }</style><p class=x>$99.00<p class=y>$24.50",
        "<p>$24.50</p><p>Members $22.00</p>",
        "<p>$24.50</p><table><tr><td>10+<td>$22.00<tr><td>50+<td>$20.00</table>",
        "<p>$24.50</p><h2>Related products</h2><a href=/2>Mug</a> <p class=price>$9.00</p>",
    ],
)
def test_the_price_is_what_one_pays_today_with_no_markup_to_say_so(shown):
    assert product(BUTTON + shown)["price"] == 24.5


def test_markup_that_has_the_former_price_is_overruled_by_the_page():
    body = f"<p class=price><del>$30.00</del> <ins>$24.50</ins></p>{BUTTON}"
    assert product(body, price="30.00")["price"] == 24.5


def test_a_price_is_read_in_the_page_s_language():
    obj = product("<p>1.299,00 €</p><button>In den Warenkorb</button>", lang="de")
    assert (obj["price"], obj["currency"]) == (1299, "EUR")


def test_a_product_with_no_price_does_not_take_that_of_another():
    others = "".join(
        f"<div><a href=/{n}>Mug {n}</a><b class=price>${n}.00</b></div>" for n in range(3, 9)
    )
    assert "price" not in product(f"<p>Withdrawn</p>{others}", availability="OutOfStock")


@pytest.mark.parametrize(
    "shown", ["Product code: AB-12", "<b>Artikel-Nr.</b> <i>AB-12</i>", "Brand: Acme | SKU: AB-12"]
)
def test_the_sku_that_is_shown_outranks_the_one_in_the_markup(shown):
    assert product(f"<p>$5.00</p><p>{shown}</p>", price="5")["sku"] == "AB-12"


@pytest.mark.parametrize(
    ("body", "stated", "availability"),
    [
        ("<p>Sold out</p>", None, "OutOfStock"),
        (f"<p>In stock</p>{BUTTON}", None, "InStock"),
        (f"<p>Availability: <b>Out of stock</b></p>{BUTTON}", None, "OutOfStock"),
        (BUTTON, None, None),
        ("<button disabled>Add to cart</button>", "OutOfStock", "OutOfStock"),
        (f"<p>Sold out</p>{BUTTON}", "OutOfStock", "OutOfStock"),
        (BUTTON, "OutOfStock", None),
    ],
)
def test_availability_is_given_only_where_the_page_is_clear(body, stated, availability):
    obj = product(f"<p>$5.00</p>{body}", price="5", availability=stated)
    assert obj.get("availability") == availability


def test_an_article_that_names_an_amount_is_no_product_and_no_listing():
    text = "".join(
        f"<p>In year {n} the kettle cost them ${n}0 million to make.</p>" for n in range(6)
    )
    suggestion = found(
        text, {"@type": "NewsArticle", "headline": "Amber kettle", "author": "Ann Lee"}
    )
    assert suggestion.kind == "detail"
    assert suggestion.objects() == [{"name": "Amber kettle", "author": "Ann Lee"}]


def test_a_code_that_the_markup_leaves_blank_after_its_prefix_is_none():
    data = {"@type": "Product", "name": "Amber kettle", "productID": "sku:"}
    assert found(f"<p class=price>$24.50</p>{BUTTON}", data).objects() == [
        {"name": "Amber kettle", "price": 24.5, "currency": "$"}
    ]
