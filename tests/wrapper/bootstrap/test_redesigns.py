"""Resilience: the source is the site's own last harvest."""

import pytest

from desdl_scrapy.tables.notation import parse_scheme
from desdl_scrapy.wrapper.bootstrap import bootstrap
from tests.wrapper.bootstrap.shop import (
    HOST,
    TYPES,
    a_day_later,
    catalogue,
    details,
    extracted,
    listings,
    only,
    page,
    shown,
)

TABLE = (
    "<tr><td>{link}<td>{maker}<td>{colour}<td>{price}<td>{reviews}<td>{added}",
    "<table><tr><th>Item<th>Maker<th>Colour<th>Price<th>Reviews<th>Added{}</table>",
)
SWAPPED_TABLE = (TABLE[0].replace("{maker}<td>{colour}", "{colour}<td>{maker}"), TABLE[1])
CARDS = (
    "<article class=card><h3>{link}</h3><span class=cost>{price}</span><p class=by>by {maker}</p>"
    "<p class=tint>{colour}</p><small>{reviews} reviews</small><time>{added}</time></article>",
    "<section>{}</section>",
)
HASHED = (
    "<div class=css-1x9k><div class=css-77a>{added}</div><div class=css-9z1>{price}</div>"
    "<div class=css-0p3>{link}</div><div class=css-4r4>{colour}</div>"
    "<div class=css-8u2>{maker}</div><div class=css-5t6>({reviews})</div></div>",
    "<div>{}</div>",
)
SIBLINGS = (
    "<dt>{link}</dt><dd>Made by: {maker}</dd><dd>Finish: {colour}</dd><dd>Yours for {price}</dd>"
    "<dd>Opinions: {reviews}</dd><dd>Since: {added}</dd>",
    "<dl>{}</dl>",
)
ONE_LINE = (
    "<li>{link} <i>{maker}</i>, <em>{colour}</em> - {price} ({reviews} reviews), added {added}",
    "<ol>{}</ol>",
)
LISTINGS = {
    "a table": [TABLE],
    "two fields swapped in place": [SWAPPED_TABLE],
    "table to cards": [CARDS],
    "generated classes, and fields reordered": [HASHED],
    "labels reworded, and no element around a row": [SIBLINGS],
    "one line a row": [ONE_LINE],
    "half of the pages in cards": [TABLE, CARDS],
    "half of the pages with other classes": [CARDS, HASHED],
    "half of the pages with classes renamed": [
        CARDS,
        (CARDS[0].replace("class=", "class=new"), CARDS[1]),
    ],
}

SPECS = (
    "<h1>{name}</h1><table><tr><th>Maker<td>{maker}<tr><th>Colour<td>{colour}"
    "<tr><th>Price<td>{price}<tr><th>Reviews<td>{reviews}<tr><th>Added<td>{added}</table>"
)
REWORDED = (
    "<h1>{name}</h1><table><tr><th>On sale since<td>{added}<tr><th>Finish<td>{colour}"
    "<tr><th>Brand<td>{maker}<tr><th>You pay<td>{price}<tr><th>Opinions<td>{reviews}</table>"
)
PANEL = (
    "<div class=panel><h2 class=heading>{name}</h2><b class=cost>{price}</b><ul><li>From: {maker}"
    "<li>Shade: {colour}<li>Listed: {added}</ul><a href=#reviews>{reviews} reviews</a></div>"
)
DETAILS = {
    "labels reworded and reordered": [REWORDED],
    "table to a panel": [PANEL],
    "half of the pages in a panel": [SPECS, PANEL],
    "half of the pages reworded": [SPECS, REWORDED],
}
DETAIL_TYPES = {"price": "price", "added": "date", "reviews": "integer"}
DETAIL_COLUMNS = "name", "maker", "colour", "price", "reviews", "added"


def known(products):
    """A harvest from before every seventh product was new."""
    return [each for number, each in enumerate(products) if number % 7 != 3]


def harvest_of_details(products):
    objects = only(products, *DETAIL_COLUMNS)
    return known(
        [{**obj, "_page": each["url"]} for obj, each in zip(objects, products, strict=True)]
    )


@pytest.mark.parametrize("templates", LISTINGS.values(), ids=LISTINGS)
def test_a_redesigned_listing_is_learned_again(templates):
    before = catalogue(24)
    now = a_day_later(before)
    pages = listings(now, *templates)
    result = bootstrap(known(before), pages, types=TYPES)
    assert extracted(result, pages) == now
    assert result.pattern.types == TYPES
    assert min(result.confidence.values()) > 0.9


@pytest.mark.parametrize("templates", DETAILS.values(), ids=DETAILS)
def test_redesigned_detail_pages_are_learned_again(templates):
    before = catalogue(14)
    now = a_day_later(before)
    pages = details(now, *templates)
    result = bootstrap(harvest_of_details(before), pages, types=DETAIL_TYPES)
    assert extracted(result, pages) == only(now, *DETAIL_COLUMNS)


@pytest.mark.parametrize("template", [TABLE, CARDS, HASHED, SIBLINGS, ONE_LINE])
def test_a_column_whose_values_have_all_changed_is_found_by_its_shape(template):
    before = catalogue(18)
    now = [{**each, "price": round(each["price"] * 1.1 + 1, 2)} for each in before]
    pages = listings(now, template)
    result = bootstrap(before, pages, types=TYPES)
    assert extracted(result, pages) == now
    assert 0.5 < result.confidence["price"] <= 0.7 < result.confidence["name"]


def test_two_columns_of_numbers_that_have_all_changed_are_told_apart_by_their_size():
    before = [
        {"name": each["name"], "sold": 9000 + 7 * each["reviews"], "left": each["reviews"]}
        for each in catalogue(8)
    ]
    now = [{**each, "sold": each["sold"] + 501, "left": each["left"] + 401 % 7} for each in before]
    rows = "".join(f"<tr><td>{each['name']}<td>{each['left']}<td>{each['sold']}" for each in now)
    pages = [page(f"<table>{rows}</table>")]
    assert extracted(bootstrap(before, pages), pages) == now


@pytest.mark.parametrize("every", [1, 3])
def test_a_price_that_is_crossed_out_is_not_the_price(every):
    before = only(catalogue(12), "name", "maker", "price")
    now, rows = [], []
    for number, each in enumerate(before):
        price = f"<span class=price>${each['price']:,.2f}</span>"
        if number % every == 0:
            each = {**each, "price": round(each["price"] * 0.8, 2)}
            price = f"<del>{price}</del> <ins>${each['price']:,.2f}</ins>"
        now.append(each)
        rows.append(f"<li><h3>{each['name']}</h3><p>{each['maker']}</p><div>{price}</div>")
    pages = [page(f"<ul>{''.join(rows)}</ul>")]
    assert extracted(bootstrap(before, pages, types={"price": "price"}), pages) == now


def test_a_column_that_is_gone_is_missing_and_no_other_amount_stands_in_for_it():
    products = catalogue(8)
    pages = details(products, SPECS.replace("<tr><th>Price<td>{price}", ""))
    result = bootstrap(harvest_of_details(products), pages, types=DETAIL_TYPES)
    assert result.missing == ("price",)
    assert extracted(result, pages) == only(products, "name", "maker", "colour", "reviews", "added")


@pytest.mark.parametrize("has_urls", [True, False])
def test_related_products_are_not_taken_for_the_subject_of_the_page(has_urls):
    products = catalogue(10)
    pages = []
    for number, each in enumerate(products):
        others = [products[(number + step) % 10] for step in (1, 2, 3, 4)]
        related = "".join("<li><h4>{name}</h4><i>{price}</i>".format(**shown(o)) for o in others)
        body = "<h1>{name}</h1><p class=price>{price}</p>".format(**shown(each))
        pages.append(page(f"{body}<ul>{related}</ul>", each["url"].removeprefix(HOST)))
    source = [
        {"name": each["name"], "price": each["price"], "_page": each["url"] * has_urls}
        for each in known(products)
    ]
    result = bootstrap(source, pages, types={"price": "price"})
    assert extracted(result, pages) == only(products, "name", "price")


def test_products_that_have_moved_to_other_pages_are_still_found():
    products = catalogue(18)
    source = [
        {**each, "_page": f"{HOST}/all/{number // 6}"} for number, each in enumerate(products)
    ]
    now = products[6:] + products[:6]
    pages = listings(now, CARDS)
    assert extracted(bootstrap(source, pages, types=TYPES), pages) == now


def test_one_object_is_enough_to_learn_its_own_page_again():
    [product] = catalogue(1)
    pages = details([product], PANEL)
    result = bootstrap(harvest_of_details([product]), pages, types=DETAIL_TYPES)
    assert extracted(result, pages) == only([product], *DETAIL_COLUMNS)


def test_types_that_are_not_declared_are_told_from_a_harvest():
    products = catalogue(12)
    source = [{**each, "_page": f"{HOST}/", "_currency": {"price": "USD"}} for each in products]
    source[0]["reviews"] = "n/a"
    pages = listings(products, CARDS)
    result = bootstrap(source, pages)
    assert result.pattern.types == {**TYPES, "reviews": "number"}
    assert extracted(result, pages) == products


def test_a_heading_that_rows_share_is_a_column_of_each():
    products = sorted(
        only(catalogue(16), "maker", "name", "reviews"), key=lambda each: each["maker"]
    )
    body = ""
    for maker in dict.fromkeys(each["maker"] for each in products):
        rows = [
            f"<li><b>{e['name']}</b> <i>{e['reviews']}</i>" for e in products if e["maker"] == maker
        ]
        body += f"<h2>{maker}</h2><ul>{''.join(rows)}</ul>"
    pages = [page(body)]
    assert extracted(bootstrap(known(products), pages), pages) == products


AUTHORS = [
    {
        "Name": "Marit Aldous",
        "Book": [
            {"Title": "The Salt Ledger", "Price": "$7.95", "Tags": ["sea", "crime"]},
            {"Title": "Nine Winter Doors", "Price": "$12.50", "Tags": ["snow"]},
        ],
    },
    {
        "Name": "Yusuf Denholm",
        "Book": [
            {"Title": "Letters to a Lighthouse", "Price": "$8.10", "Tags": ["sea", "letters"]},
            {"Title": "Unfinished Maps", "Tags": ["travel"]},
            {"Title": "Copper Sunday", "Price": "$11.30", "Tags": ["crime", "city", "snow"]},
        ],
    },
    {
        "Name": "Ines Valcourt",
        "Book": [{"Title": "A Slow Orchard", "Price": "$9.00", "Tags": ["farm"]}],
    },
]


def books_of(author):
    return "".join(
        f"<li><cite>{book['Title']}</cite>"
        + (f"<span class=cost>{book['Price']}</span>" if "Price" in book else "")
        + "".join(f" <a class=tag href=#>{tag}</a>" for tag in book["Tags"])
        for book in author["Book"]
    )


@pytest.mark.parametrize(
    "author", ["<section><h2>{}</h2><ul>{}</ul></section>", "<h2>{}</h2><ul>{}</ul>"]
)
def test_inner_tables_and_lists_keep_their_nesting(author):
    pages = [page("".join(author.format(each["Name"], books_of(each)) for each in AUTHORS))]
    result = bootstrap(AUTHORS[:2], pages)
    assert extracted(result, pages) == AUTHORS
    assert list(result.confidence) == ["Name", "Book.Title", "Book.Price", "Book.Tags"]


def test_an_inner_table_on_a_page_of_its_own_may_have_grown():
    pages = [page(f"<h1>{each['Name']}</h1><ul>{books_of(each)}</ul>") for each in AUTHORS]
    source = [{**each, "Book": each["Book"][:2]} for each in AUTHORS[:2]]
    assert extracted(bootstrap(source, pages), pages) == AUTHORS


def test_objects_may_be_nothing_but_an_inner_table():
    shelves = [{"Book": each["Book"]} for each in AUTHORS]
    pages = [page(f"<ul>{books_of(each)}</ul>") for each in AUTHORS]
    assert extracted(bootstrap(shelves[:2], pages), pages) == shelves


def test_the_scheme_keeps_its_variants_and_says_which_columns_to_seek():
    scheme = parse_scheme("Stock = [(Title: atom, Artist: atom); (Item: atom, Bid: atom)]")
    objects = [
        {"Title": "Harbour Lights", "Artist": "Odile Marsh"},
        {"Item": "Brass harbour lantern", "Bid": "$ 26.50"},
        {"Title": "Low Tide Sessions", "Artist": "The Pale Ferrymen"},
        {"Item": "Signed tide chart", "Bid": "$ 8.00"},
        {"Title": "Nine Bells", "Artist": "Tom Redfern"},
        {"Item": "Oak sea chest", "Bid": "$ 140.00"},
    ]
    rows = [
        "<li class=disc><cite>{Title}</cite> <i>{Artist}</i>".format(**each)
        if "Title" in each
        else "<li class=lot><b>{Item}</b> <u>{Bid}</u>".format(**each)
        for each in objects
    ]
    pages = [page(f"<ul>{''.join(rows)}</ul>", title="Second hand")]
    source = [{**each, "Section": "Second hand"} for each in objects[:4]]
    result = bootstrap(source, pages, scheme=scheme)
    assert result.pattern.scheme == scheme
    assert extracted(result, pages) == objects
