import pytest

from desdl_scrapy.errors import InputError
from desdl_scrapy.prices.comparison import Columns, OfferComparison
from desdl_scrapy.prices.matching import Decision
from desdl_scrapy.store.history.loading import store_objects

KETTLE, TOASTER = "Brinmore KT-200 Kettle", "Brinmore TS-410 Toaster"


def offer(amount, currency="USD", name=KETTLE, **more):
    return {"name": name, "amount": amount, "currency": currency, **more}


def stock(db, shop, *offers, table="offers", key=("name",)):
    return store_objects(db, offers, table, site=shop, key=key)[0].id


def ranking(db, *tables, **options):
    (product,) = OfferComparison(db, tables, **options).products
    return [(each.shop, each.amount, each.currency, each.is_cheapest) for each in product.offers]


def amounts_over_time(db, shop="north"):
    comparison = OfferComparison(db)
    (product,) = comparison.search("KT-200")
    (key,) = {each.key for each in product.offers if each.shop == shop}
    return [(each.amount, each.until is None) for each in comparison.history([product])[key]]


def test_a_products_offers_come_cheapest_first_whatever_their_names(db):
    stock(db, "north", offer(30), offer(50, name=TOASTER))
    stock(db, "south", offer(25.5, name="Kettle, Brinmore KT200"))
    kettle, toaster = OfferComparison(db).products
    assert (kettle.name, toaster.name) == (KETTLE, TOASTER)
    assert [(each.shop, each.is_cheapest) for each in kettle.offers] == [
        ("south", True),
        ("north", False),
    ]
    assert not toaster.offers[0].is_cheapest  # it has no rival


def test_currencies_are_ranked_apart_until_they_have_rates(db):
    stock(db, "north", offer(30))
    stock(db, "south", offer(28))
    stock(db, "east", offer(800, "TWD"))
    stock(db, "west", offer(26, "GBP"))
    stock(db, "moon", offer(None))
    assert ranking(db) == [
        ("south", 28, "USD", True),
        ("north", 30, "USD", False),
        ("west", 26, "GBP", False),
        ("east", 800, "TWD", False),
        ("moon", None, "USD", False),
    ]
    assert ranking(db, rates={"usd": 1, "TWD": "0.031"})[:4] == [
        ("east", 800, "TWD", True),
        ("south", 28, "USD", False),
        ("north", 30, "USD", False),
        ("west", 26, "GBP", False),
    ]


def test_a_bare_dollar_sign_is_not_taken_for_any_one_dollar(db):
    stock(db, "north", offer(30, "USD"))
    stock(db, "south", offer(28, "$"))
    assert [is_cheapest for *_, is_cheapest in ranking(db)] == [False, False]


@pytest.mark.parametrize("rate", ["", "a lot", "0", -1, "nan", "inf", None, "0,031"])
def test_a_rate_is_a_number_above_zero(db, rate):
    with pytest.raises(InputError, match=r"the rate of TWD is .*, not a number above 0"):
        OfferComparison(db, rates={"TWD": rate})


def test_tables_of_any_shape_are_compared_and_others_passed_over(db):
    stock(db, "north", {"Title": KETTLE, "Price": "1.299,00 €"}, table="a", key=())
    noted = {"Product": KETTLE, "price": 999, "_currency": {"price": "EUR"}}
    stock(db, "south", noted, table="b", key=())
    stock(db, "west", {"walk": "Mill Lane"}, table="walks", key=())
    assert ranking(db) == [("south", 999, "EUR", True), ("north", 1299, "EUR", False)]
    with pytest.raises(InputError, match=r"walks: no column is called name .* with --on \(walk\)"):
        OfferComparison(db, ["walks"])


def test_words_are_no_price_and_a_currency_has_many_spellings(db):
    stock(db, "north", offer("30,50", "€"), offer(55.5, name=None))
    stock(db, "south", offer("25", "eur"))
    stock(db, "west", offer("Ships in 3 days", "EUR"))
    assert ranking(db) == [
        ("south", 25, "EUR", True),
        ("north", 30.5, "EUR", False),
        ("west", None, "EUR", False),
    ]


def test_columns_can_be_named(db):
    rows = [{"what": KETTLE, "cost": cost, "seller": str(cost)} for cost in (30, 20)]
    stock(db, "market", *rows, key=())
    assert ranking(db, columns=Columns("What", "cost", "seller")) == [
        ("20", 20, None, True),
        ("30", 30, None, False),
    ]
    with pytest.raises(InputError, match="no top-level column cots; did you mean cost"):
        OfferComparison(db, columns=Columns("what", "cots"))


def test_a_product_in_two_categories_is_one_offer(db):
    stock(db, "north", offer(30, category="Kitchen"), offer(30, category="Sale"))
    assert ranking(db) == [("north", 30, "USD", False)]
    assert amounts_over_time(db) == [(30, True)]


@pytest.mark.parametrize(
    ("words", "found"),
    [("", 2), ("kt200 BRINMORE", 1), ("水壺", 1), ("tóaster", 1), ("kettle toaster", 0)],
)
def test_a_search_needs_every_word_in_one_of_the_names(db, words, found):
    stock(db, "north", offer(30), offer(50, name=TOASTER))
    stock(db, "east", offer(800, "TWD", "BRINMORE 電水壺 KT-200"))
    assert len(OfferComparison(db).search(words)) == found


def test_history_has_a_point_for_each_price_and_a_gap_when_out_of_stock(db):
    toaster = offer(50, name=TOASTER)
    for day in ([offer(30)], [offer(30, colour="red")], [offer(25)], [], [offer(25)]):
        stock(db, "north", toaster, *day)
    assert amounts_over_time(db) == [(30, False), (25, False), (25, True)]


def test_history_follows_the_tables_key_through_a_new_name(db):
    stock(db, "north", offer(30, sku="7"), key=["sku"])
    stock(db, "north", offer(25, name=f"New! {KETTLE}", sku="7"), key=["sku"])
    assert amounts_over_time(db) == [(30, False), (25, True)]


def test_a_doubt_is_settled_for_good_by_a_decision(db):
    stock(db, "north", offer(30, name="Brinmore Kettle Steel"))
    stock(db, "south", offer(25, name="Brinmore Kettle Steel Tall"))
    stock(db, "south", offer(26, name="Brinmore Kettle Steel Wide"), table="more")
    comparison = OfferComparison(db, ["offers", "more"])
    (doubt,) = comparison.doubts()
    comparison.decide([Decision(doubt.one.key, doubt.other.key, same=True)])
    assert comparison.doubts() == []
    product = OfferComparison(db, ["offers", "more"]).products[0]
    assert {each.key for each in product.offers} == {doubt.one.key, doubt.other.key}
    assert product.reason == "you said they are the same"

    comparison.decide([Decision(doubt.one.key, doubt.other.key, same=False)])
    assert not any(
        {doubt.one.key, doubt.other.key} <= {one.key for one in each.offers}
        for each in comparison.products
    )
    with pytest.raises(InputError, match="no offer has the key 'north:0'"):
        comparison.decide([Decision("north:0", doubt.one.key, same=True)])


def test_rows_of_one_name_and_two_sizes_are_two_products_each_with_its_history(db):
    def colas(small):
        sizes = {"330 ml": small, "2 l": 3}
        return [offer(sizes[each], name="Acme Cola", size=each, sku=each[0]) for each in sizes]

    for small in (1, 3):
        stock(db, "north", *colas(small), key=["sku"])
    stock(db, "south", offer(2.5, name="Acme Cola 2 l"))
    comparison = OfferComparison(db)
    bottle, can = comparison.products
    assert [each.name for each in bottle.offers] == ["Acme Cola 2 l", "Acme Cola (2 l)"]
    assert can.name == "Acme Cola (330 ml)"
    assert [each.amount for each in comparison.history([can])[can.offers[0].key]] == [1, 3]


@pytest.mark.parametrize(("price", "names"), [(5, ["Mug"]), (6, ["Mug (blue)", "Mug (red)"])])
def test_rows_of_one_name_and_two_keys_are_two_products_if_their_prices_differ(db, price, names):
    rows = offer(5, name="Mug", kind="red"), offer(price, name="Mug", kind="blue")
    stock(db, "north", *rows, key=["name", "kind"])
    assert [each.name for each in OfferComparison(db).products] == names
