import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from desdl_scrapy.errors import InputError
from desdl_scrapy.prices.matching import Decision, match, read_offers
from desdl_scrapy.tables.repository import Repository

KETTLE, OTHER_GTIN = "4006381333931", "5901234123457"


def offers_of(*shops, on=("name",), by=""):
    """The shops are a, b, c..., and an offer given as text is its name."""
    sources = [
        Repository(label, [{"name": o} if isinstance(o, str) else o for o in shop].__iter__)
        for label, shop in zip("abcdef", shops, strict=False)
    ]
    return read_offers(sources, on, by)


def names(groups):
    return [[each.object["name"] for each in g.members] for g in groups if len(g.members) > 1]


def matched(*shops, **options):
    return names(match(offers_of(*shops), **options))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Norvik Cordless Phone - KXTS208W", "NORVIK KX-TS208W 2-line telephone"),
        ("Pear Phone 15 128 GB Black", "pear phone15 (128GB) - black"),
        ("Datum portable drive 1 TB", "Datum 1000GB Portable Drive"),
        ("Olio Verde olive oil 0,75 l", "Olio Verde Olive Oil 750ml"),
        ("Café Crème Müller™ mug", "cafe creme muller mug"),
        ("大同電鍋10人份不鏽鋼", "【大同】不鏽鋼電鍋 10人份"),
        ("星辰手機X5 128GB黑色", "星辰 Ｘ５ 智慧型手機 128GB 黑"),
        ("Ledger Maker 2007", "softco inc 284216 ledger maker 2007 for pc"),
        ("Ledger Maker Deluxe 2007 v3", "Ledger Maker 07 DLX 3.0"),
        ("Datum Ultra 64GB memory card", "DatumUltra64GBMemoryCard"),
        ("Case for Pear Phone S23", "Pear Phone S23 case"),
        ("Star Quest II", "Star Quest 2"),
        ("Norvik portable multimedia player", "NORVIK PRTBL MLTIMDIA PLYR"),
        ("Ledger Maker 3 users (Macintosh)", "ledger maker 3u for mac"),
    ],
)
def test_one_product_is_known_under_two_names(one, other):
    assert matched([one], [other]) == [[one, other]]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Pear Phone PX1500 64 GB Black", "Pear Phone PX1500 128 GB Black"),
        ("星辰手機 64G", "星辰手機 128GB"),
        ("Pear Phone 14 in black", "Pear Phone 15 w/ case"),
        ("Pear Phone 8GB 128GB", "Pear Phone 8GB 256GB"),
        ("星辰手機64GB黑色", "星辰手機128GB黑色"),
        ("Pear Phone 14 128GB", "Pear Phone 15 128GB"),
        ("Pear Phone 15 128GB", "Pear Phone 15 Pro 128GB"),
        ("Norvik WH-1000XM4 wireless headphones", "Norvik WH1000XM5 Wireless Headphones Black"),
        ("Norvik A50 camera", "Norvik A500 camera"),
        ("Norvik AA batteries, pack of 4", "Norvik AA batteries 12-pack"),
        ("Norvik ink cartridge cyan", "Norvik ink cartridge magenta"),
        ("Norvik stainless kettle", "Norvik stainless toaster"),
        ("Pear Phone S23 256GB", "Pear Phone S23+ 256GB"),
        ("Pear Phone S23", "Case for Pear Phone S23"),
        ("Norvik WH-1000XM4 headphones", "norvikwh1000xm5headphones"),
        ("Norvik T-shirt, size M", "Norvik T-shirt, size L"),
        ("Ledger Maker 5 licenses", "Ledger Maker 10u"),
        ("Otter Math Voyage 3rd Grade", "Otter Math Voyage 5th Grade"),
        ("Garden hose", "Espresso machine"),
        ("", ""),
        ("???", "!!!"),
    ],
)
def test_two_products_stay_apart_even_with_nothing_else_to_match(one, other):
    assert matched([one, {"name": "x"}], [other, {"name": "y"}]) == []


@pytest.mark.parametrize(
    ("one", "other", "reason"),
    [
        ({"isbn": "0-306-40615-2"}, {"ISBN13": "978-0-306-40615-7"}, "same ISBN 9780306406157"),
        (
            {"isbn": "080442957x"},
            {"name": "Book, ISBN-13: 9780804429573"},
            "same ISBN 9780804429573",
        ),
        ({"upc": 36000291452}, {"productGtin": "00036000291452"}, "same GTIN 0036000291452"),
    ],
)
def test_an_identifier_outranks_names_in_any_of_its_forms(one, other, reason):
    groups = match(offers_of([{"name": "Emma", **one}], ["Emma", {"name": "Lot 7", **other}]))
    assert [(g.score, g.reason) for g in groups if len(g.members) > 1] == [(1, reason)]


@pytest.mark.parametrize("code", ["4006381333932", "0000000000000", "n/a"])
def test_a_wrong_check_digit_or_a_placeholder_identifies_nothing(code):
    assert matched([{"name": "Hose", "ean": code}], [{"name": "Kettle", "ean": code}]) == []


def test_identifiers_alone_can_be_matched_on():
    shops = [{"ean": KETTLE}, {"ean": OTHER_GTIN}], [{"ean": int(KETTLE)}, {"ean": "4006381333932"}]
    groups = match(offers_of(*shops, on=["ean"]))
    assert [len(group.members) for group in groups] == [2, 1, 1]


def test_different_identifiers_part_equal_names():
    assert (
        matched([{"name": "Kettle", "ean": KETTLE}], [{"name": "Kettle", "ean": OTHER_GTIN}]) == []
    )


def test_the_engines_keys_are_never_evidence():
    assert matched([{"name": "Hose", "_ean": KETTLE}], [{"name": "Mug", "_ean": KETTLE}]) == []
    with pytest.raises(InputError, match="--on: _id is the engine's"):
        offers_of(["Hose"], ["Mug"], on=["_id"])


def test_a_group_has_one_offer_of_each_shop_unless_many():
    first, second = ["Norvik K200 kettle"], ["Norvik K200 kettle", "Norvik K200 kettle, boxed"]
    assert matched(first, second, first) == [first * 3]
    assert matched(first, second, many=True) == [first + second]


def test_an_offer_listed_many_times_is_still_matched():
    assert (
        matched(["Norvik kettle"] * 2, ["Norvik Kettle"] * 9)
        == [["Norvik kettle", "Norvik Kettle"]] * 2
    )


def test_a_vague_offer_does_not_join_two_that_clash():
    groups = matched(["Pear Phone 64 GB"], ["Pear Phone"], ["Pear Phone 128 GB"])
    assert [len(group) for group in groups] == [2]


def test_an_offer_with_two_equally_good_partners_is_doubtful():
    groups = match(
        offers_of(["Norvik K200 kettle"], ["Norvik K200 kettle red", "Norvik K200 kettle tan"])
    )
    assert (len(groups[0].members), groups[0].is_doubtful) == (2, True)
    assert groups[0].reason.startswith("same model K200, names ")


def test_shops_are_the_sites_of_one_source_or_a_named_column():
    rows = [{"name": "Kettle", "_site": "north", "seller": s} for s in ("x", "y")]
    assert names(match(offers_of(rows))) == []
    assert [offer.shop for offer in offers_of(rows, by="seller")] == ["x", "y"]
    assert [offer.shop for offer in offers_of(rows[:1], rows[1:])] == ["north", "north-2"]


def test_shops_may_name_their_columns_differently():
    shops = [{"name": "Norvik kettle"}], [{"maker": "Norvik", "title": "Kettle"}]
    assert len(match(offers_of(*shops, on=["name", "maker", "title"]))) == 1
    with pytest.raises(InputError, match=r"b: no object has a column name; .* \(maker, title\)"):
        offers_of(*shops)


def test_a_key_outlasts_a_new_price_and_is_the_same_in_every_release():
    rows = [{"name": "Kettle", "cost": "$ 5", "_page": "1"}, {"name": "KETTLE", "cost": "$ 6"}]
    assert {offer.key for offer in offers_of(rows, on=["name", "cost"])} == {"a:ee424577f3cd"}


def test_not_the_same_frees_an_offer_for_its_next_best_partner():
    offers = offers_of(["Norvik K200 kettle"], ["Norvik K200 kettle", "K200 kettle by Norvik"])
    groups = match(offers, [Decision(offers[0].key, offers[1].key, same=False)])
    assert names(groups) == [["Norvik K200 kettle", "K200 kettle by Norvik"]]


def test_decisions_outrank_identifiers_and_hold_through_a_third_shop():
    offers = offers_of(*[[{"name": "Kettle", "ean": KETTLE}]] * 3)
    groups = match(offers, [Decision(offers[0].key, offers[2].key, same=False)])
    assert [[each.shop for each in group.members] for group in groups] == [["a", "b"], ["c"]]


def test_same_joins_any_two_and_the_later_decision_wins():
    offers = offers_of(["Hose 5 m"], ["Tube 9 m"])
    keys = [offer.key for offer in offers]
    yes, no = [Decision(*keys, same=True)], [Decision(*keys, same=False)]
    assert [(g.score, g.reason) for g in match(offers, no + yes)] == [
        (1, "you said they are the same")
    ]
    assert names(match(offers, yes + no)) == []


def test_offers_without_a_partner_are_left_alone_among_look_alikes():
    draw = random.Random(1)
    kinds = ["kettle", "steam iron", "hand blender", "toaster"]
    products = [
        (f"{draw.choice('KTX')}{n}", draw.choice(kinds)) for n in draw.sample(range(100, 999), 450)
    ]
    first = [f"Norvik {kind} - {model}" for model, kind in products[:250]]
    second = [f"Norvik {model[0]}-{model[1:]} electric {kind}" for model, kind in products[200:]]
    assert matched(first, second) == [
        list(pair) for pair in zip(first[200:], second[:50], strict=True)
    ]


def test_a_title_goes_to_the_offer_for_its_own_platform():
    second = ["Ledger Maker Mac", "softco ledger maker win 2000 xp"]
    assert matched(["Ledger Maker (PC)"], second) == [["Ledger Maker (PC)", second[1]]]


def test_a_shops_own_stock_numbers_and_prefixes_do_not_hide_its_partners():
    draw = random.Random(1)
    words = ["".join(draw.choices("abcdefghiklmnoprstu", k=6)) for _ in range(400)]
    titles = [" ".join(draw.sample(words, 3)) for _ in range(600)]
    first = [f"{title} {draw.randrange(2001, 2009)}" for title in titles[:300]]
    second = [f"{draw.choice(words)} inc {draw.randrange(10**6, 10**7)} {t}" for t in titles[240:]]
    assert matched(first, second) == [
        list(pair) for pair in zip(first[240:], second[:60], strict=True)
    ]


WORDS = [
    "Norvik",
    "kettle",
    "K200",
    "k-201",
    "64GB",
    "1/2",
    "pro",
    "+",
    "黑色",
    "²",
    "٣",
    KETTLE,
    "\ud800",
]
shops = st.lists(st.lists(st.sampled_from(WORDS), max_size=4).map(" ".join), max_size=4)


@given(st.lists(shops, min_size=1, max_size=4))
def test_every_offer_is_in_one_group_with_at_most_one_of_each_other_shop(shops):
    offers = offers_of(*shops)
    groups = match(offers)
    assert sorted(id(each) for g in groups for each in g.members) == sorted(map(id, offers))
    for group in groups:
        assert len({each.shop for each in group.members}) == len(group.members)
        assert 0 < group.score <= 1
