"""Adaptiveness: the source is another site's harvest. And refusal, where it is of no use."""

import pytest

from desdl_scrapy.errors import InputError
from desdl_scrapy.wrapper.bootstrap import TooLittleOverlapError, bootstrap, source
from tests.wrapper.bootstrap.shop import TYPES, catalogue, extracted, listings, only, page, shown
from tests.wrapper.bootstrap.test_redesigns import CARDS


def album(title, artist, released, price, *genres):
    cells = {"title": title, "artist": artist, "released": released, "price": price}
    return {**cells, "genres": list(genres)}


ALBUMS = [
    album("McCartney", "Paul McCartney", "April 17, 1970", "$9.99", "Rock", "Folk"),
    album("Harbour Lights", "Odile Marsh", "June 3, 1984", "$1,012.00", "Jazz"),
    album("Low Tide Sessions", "Tomás Redfern", "May 9, 2001", "$14.50", "Folk", "Blues", "Live"),
    album("Nine Winter Doors", "Ines Valcourt", "March 30, 2011", "$7.25", "Pop", "Rock"),
    album("Unknown Here", "Yusuf Denholm", "July 1, 2020", "$5.00", "Soul", "Funk"),
]
ELSEWHERE = [
    album("MCCARTNEY", "McCartney, P.", "1970-04-17", "9.99 USD", "rock"),
    album("Harbor Lights (Remastered)", "Marsh, O.", "1984-06-03", "1012 USD", "jazz", "vocal"),
    album("LOW-TIDE SESSIONS", "Redfern, T.", "2001-05-09", "13 USD", "blues"),
    album("NINE WINTER DOORS", "Valcourt, I.", "2011-03-30", "7.25 USD", "pop"),
    album("NOT SOLD THERE", "Aldous, M.", "1999-01-02", "3 USD", "pop"),
]


def draw(album, genre):
    separator = "" if "<" in genre else ", "
    genres = separator.join(genre.format(each) for each in album["genres"])
    return (
        "<div class=album><h2>{title}</h2><p class=by>by {artist}</p><p>Released: {released}</p>"
        "<p class=styles>{styles}</p><p>Our price: <b>{price}</b></p></div>"
    ).format(**album, styles=genres)


@pytest.mark.parametrize("genre", ["{}", "<a href=#>{}</a> "], ids=["in one text", "as links"])
@pytest.mark.parametrize("is_listing", [True, False], ids=["a listing", "a page each"])
def test_values_are_recognised_in_other_spellings_and_taken_in_the_sites_own(genre, is_listing):
    drawn = [draw(each, genre) for each in ALBUMS]
    pages = [page(each) for each in (["".join(drawn)] if is_listing else drawn)]
    assert extracted(bootstrap(ELSEWHERE, pages), pages) == ALBUMS


def test_an_inner_table_that_the_pages_lack_is_not_found_in_their_footer():
    products = only(catalogue(14), "name", "maker", "price")
    stock = ({"shelf": f"Aisle {n}", "day": f"2027-01-{n + 10}", "left": n + 20} for n in range(14))
    known = [
        each | {"code": f"K-{n}77x", "note": f"Sold at the {n}th stall", "stock": [row]}
        for n, (each, row) in enumerate(zip(products, stock, strict=True))
    ]
    card = "<div class=card><h2>{name}</h2><p class=by>{maker}</p><b>${price:.2f}</b></div>"
    cards = "".join(card.format(**each) for each in products)
    pages = [page(f"<main>{cards}</main><div class=foot>Gift vouchers from $33.00</div>")]
    assert extracted(bootstrap(known, pages, types={"price": "price"}), pages) == products


def test_telephone_numbers_and_addresses_are_recognised_in_other_formats():
    names = ["Larkfield College", "Tolliver Institute", "Quarry Hill Academy", "Fenwick School"]
    here = [
        {"name": name, "phone": f"(617) 555-01{n}{n}", "website": f"www.{name[:4].lower()}.example"}
        for n, name in enumerate(names)
    ]
    there = [
        {"name": each["name"], "phone": f"61755501{n}{n}", "website": f"http://{each['website']}/"}
        for n, each in enumerate(here[:3])
    ]
    body = "<h1>{name}</h1><p>Call {phone}</p><p><a href='http://{website}/'>{website}</a></p>"
    pages = [page(body.format(**each)) for each in here]
    assert extracted(bootstrap(there, pages), pages) == here


def test_the_few_shared_objects_are_found_late_in_a_source_that_is_read_once(monkeypatch):
    monkeypatch.setattr(source, "PROFILED", 50)
    products = only(catalogue(6), "name", "maker", "price")
    filler = [
        {"name": f"Copper Widget {n}", "maker": "Norda", "price": n + 0.5} for n in range(900)
    ]
    pages = listings(catalogue(6), CARDS)
    result = bootstrap(iter(filler + products[:4]), pages, types={"price": "price"})
    assert extracted(result, pages) == products


@pytest.mark.parametrize(
    "body",
    [
        "<h1>Verify you are human</h1>",
        "<form><label>Name <input name=user></label></form>",
        "".join(f"<p>{each['name']}</p>" for each in catalogue(12)),
        "".join(draw(each, "{}") for each in ALBUMS),
    ],
    ids=["a block page", "a login wall", "names alone", "another trade"],
)
def test_pages_with_too_little_of_the_source_give_no_pattern(body):
    with pytest.raises(TooLittleOverlapError, match="too little overlap"):
        bootstrap(catalogue(12), [page(body)], types=TYPES)


def test_values_that_are_scattered_over_a_page_are_not_objects():
    products = catalogue(12)
    clouds = (
        "".join(f"<li>{value}" for value in sorted(str(shown(each)[column]) for each in products))
        for column in ("name", "maker", "price")
    )
    pages = [page("".join(f"<ul>{cloud}</ul>" for cloud in clouds))]
    with pytest.raises(TooLittleOverlapError):
        bootstrap(only(products, "name", "maker", "price"), pages, types={"price": "price"})


@pytest.mark.parametrize("objects", [[], [{}], [{"name": " ", "tags": [], "_page": "x"}]])
def test_a_source_with_no_values_is_bad_input(objects):
    with pytest.raises(InputError, match="no values to look for"):
        bootstrap(objects, [page("<p>Hello</p>")])


def test_a_few_known_subjects_outrank_many_known_recommendations():
    products = catalogue(30)
    books = [{**each, "code": f"97800000{n:05}"} for n, each in enumerate(products)]
    books = only(books, "name", "maker", "code")
    other_editions = [{**each, "code": each["code"].replace("9780", "9791")} for each in books]
    pages = []
    for number, book in enumerate(books[:5]):
        related = [book, *books[5 + 5 * number :][:5]]
        body = "<h1>{name}</h1><p class=by>{maker}</p><p>Code: {code}</p>".format(**book)
        body += "".join("<aside><b>{name}</b> <i>{maker}</i></aside>".format(**o) for o in related)
        pages.append(page(body))
    assert extracted(bootstrap(other_editions[2:], pages), pages) == books[:5]


def test_a_title_that_the_source_has_shorter_is_taken_whole():
    books = only(catalogue(5), "name", "maker", "price")
    source = [{**each, "price": round(each["price"] * 1.07, 2)} for each in books]
    for book, series in zip(books, [" (Book 1)", "", ": A Novel", "", " (Vintage)"], strict=True):
        book["name"] += series
    body = "<h1>{name}</h1><p class=by>{maker}</p><p>Price: ${price:.2f}</p>"
    pages = [page(body.format(**each)) for each in books]
    assert extracted(bootstrap(source, pages, types={"price": "price"}), pages) == books


def test_stored_prices_that_all_differ_are_found_beside_their_currency():
    stored = [
        {"title": each["title"], "amount": 20.5 + n, "unit": "USD", "_currency": {"amount": "USD"}}
        for n, each in enumerate(ALBUMS)
    ]
    offers = [{"title": each["title"], "amount": 19 + n} for n, each in enumerate(ALBUMS)]
    row = "<div class=album><h2>{title}</h2><b class=amount>{amount}.00 USD</b></div>"
    pages = [page("".join(row.format(**each) for each in offers))]
    found = extracted(bootstrap(stored, pages), pages)
    assert [(each["amount"], each.get("unit", "USD")) for each in found] == [
        (each["amount"], "USD") for each in offers
    ]


@pytest.mark.parametrize("agreeing", [(2,), (1, 7)], ids=["one", "one a page"])
def test_a_price_that_happens_to_agree_does_not_outweigh_many_names(agreeing):
    products = catalogue(12)
    known = [
        {"name": f"{each['name']} {each['maker']}", "price": each["price"]} for each in products
    ]
    here = [
        {
            "name": f"{each['maker']} {each['name']}",
            "price": each["price"] + 3 * (number not in agreeing),
        }
        for number, each in enumerate(products)
    ]
    card = "<div class=card><h3>{name}</h3><b class=price>${price:.2f}</b></div>"
    pages = [page("".join(card.format(**each) for each in half)) for half in (here[:6], here[6:])]
    result = bootstrap(known, pages, types={"price": "price"})
    assert extracted(result, pages) == here
