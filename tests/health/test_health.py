from collections import Counter

import pytest

from desdl_scrapy.health.findings import compare
from desdl_scrapy.health.fit import Fit, Judgement, Memory
from desdl_scrapy.health.profiles import Profile, Profiler
from desdl_scrapy.health.shapes import shape_of
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.walls import wall_of


def profile(pages, menus=()):
    """`menus` says of each page that only has links whether it had any."""
    counts, profiler = Counter(), Profiler()
    for number, has_links in enumerate(menus):
        profiler.count_page(counts, "menu", f"/menu/{number}", is_empty=not has_links)
    for number, records in enumerate(pages):
        profiler.count_page(counts, "list", f"/{number}", is_empty=not records)
        if records:
            profiler.count_records(counts, "list", "shop", f"/{number}", records)
    return Profile(counts)


def problems(now, before, unreached=0, **run):
    findings = compare(profile(now), profile(before), Counter(shop=unreached), **run)
    return [(each.column, each.problem, each.sample_url) for each in findings if each.problem]


def shelf(count=10, **columns):
    return [{"Title": "Oak stool", "Price": "$12.00"} | columns] * count


@pytest.mark.parametrize(
    ("value", "shape"),
    [
        ("1,299", "number"),
        (12.5, "number"),
        ("NT$1,200", "amount"),
        ("9 900,00 zł", "amount"),
        ("/item/7", "address"),
        ("Saw 3", "text"),
    ],
)
def test_shapes_are_coarse(value, shape):
    assert shape_of(value) == shape


def test_an_ordinary_day_is_healthy():
    before = [shelf(), shelf(Was="$15.00"), shelf(), shelf()]
    now = [shelf(Price="$6"), shelf(14), [], shelf(8) + shelf(2, Price=None)]
    assert problems(now, before) == []


def test_a_column_that_half_of_the_pages_have_lost_is_named_with_one_of_them():
    assert problems([shelf(), shelf(Price=None)], [shelf(), shelf()]) == [
        ("Price", "filled in 50% of the records, where it was in 100%", "/1")
    ]


def test_a_column_of_an_inner_table_is_measured_against_its_own_rows():
    before = [shelf(Offers=[{"Shop": "Nook", "Fee": "$1"}] * 3)]
    assert problems([shelf(Offers=[{"Shop": "Nook", "Fee": "$1"}])], before) == []
    assert [each[0] for each in problems([shelf(Offers=[{"Shop": "Nook"}])], before)] == [
        "Offers.Fee"
    ]


def test_many_pages_that_give_nothing_are_unhealthy():
    assert problems([shelf(20), []] * 3, [shelf()] * 6) == [
        (None, "50% of the pages gave records, where 100% did, for Title, Price", "/1")
    ]


def test_totals_are_compared_only_for_a_whole_run():
    assert problems([shelf()], [shelf()] * 4, is_cut=True) == []
    assert problems([shelf()], [shelf()] * 4, unreached=30) == []
    assert "10 records where there were 40" in problems([shelf()], [shelf()] * 4, unreached=5)[0][1]


def test_a_chain_that_ends_early_on_an_empty_page_is_unhealthy():
    assert "60 records where there were 100" in problems([*[shelf()] * 6, []], [shelf()] * 10)[0][1]
    assert problems([shelf()] * 6, [shelf()] * 10) == []


def test_among_many_pages_a_quarter_that_give_nothing_is_no_chance():
    assert "75% of the pages" in problems([shelf(1)] * 45 + [[]] * 15, [shelf(1)] * 60)[0][1]
    assert problems([shelf(1)] * 9 + [[]] * 3, [shelf(1)] * 12) == []


def test_menus_that_stop_leading_to_records_are_unhealthy():
    now, before = profile([shelf()] * 3, [True, False] * 3), profile([shelf()] * 6, [True] * 6)
    findings = compare(now, before, Counter())
    assert [(each.problem, each.sample_url) for each in findings if each.problem] == [
        ("30 records where there were 60, for Title, Price", "/menu/1")
    ]


LAMP = {"Title": "Brass lamp", "Maker": "Norda", "Price": 20}
MEMORY = Memory([LAMP | {"_page": "/lamp"}, {"Title": "Oak stool", "Maker": "Pell", "Price": 35}])


@pytest.mark.parametrize(
    ("text", "objects", "expected"),
    [
        ("Brass lamp Norda $20", [LAMP], Judgement(Fit.CONFIRMED)),
        ("Brass lamp Norda was $20 now $9", [LAMP | {"Price": 9}], Judgement(Fit.CONFIRMED)),
        ("Brass lamp XL Norda $20", [LAMP | {"Title": "Brass lamp XL"}], Judgement(Fit.CONFIRMED)),
        ("", [{"Title": "Jute mat", "Maker": "Oakum", "Price": 7}], Judgement(Fit.NEW)),
        ("Brass lamp is no longer sold", [], Judgement(Fit.DOUBTFUL)),
        ("Brass lamp Norda", [LAMP | {"Price": None}], Judgement(Fit.DOUBTFUL, ("Price",))),
        ("Brass lamp Norda $20.00", [LAMP | {"Price": None}], Judgement(Fit.BROKEN, ("Price",))),
        ("Brass lamp Norda $20", [], Judgement(Fit.BROKEN)),
        (
            "Norda Brass lamp $20",
            [LAMP | {"Title": "Norda", "Maker": "Brass lamp"}],
            Judgement(Fit.BROKEN, ("Title", "Maker")),
        ),
    ],
)
def test_a_page_is_judged_by_what_it_is_known_to_have_had(text, objects, expected):
    assert MEMORY.judge(Page(text, "/lamp"), objects) == expected


def dated(title, *days):
    sessions = [{"Day": f"2027-01-{day}", "Room": "Hall"} for day in days]
    return {"Title": title, "Tutor": "Greta Sund", "Sessions": sessions, "_page": f"/{title}"}


def test_an_object_is_still_shown_though_its_dates_are_spelled_otherwise():
    page = Page("Pottery Greta Sund Hall 14 Jan, 15 Jan, 16 Jan", "/Pottery")
    assert Memory([dated("Pottery", 14, 15, 16)]).judge(page, []) == Judgement(Fit.BROKEN)


def test_a_new_object_is_not_taken_for_one_with_which_it_shares_a_little():
    new = dated("Weaving", *range(16, 25))
    page = Page("Weaving. You may like: Pottery", "/Weaving")
    assert Memory([dated("Pottery", 14, 15, 16)]).judge(page, [new]) == Judgement(Fit.NEW)


@pytest.mark.parametrize(
    ("html", "wall"),
    [
        ("<h1>Verify you are human</h1>", "a block page"),
        ("<p>Bestätigen Sie, dass Sie ein Mensch sind</p>", "a block page"),
        ("<p>Confirmez que vous êtes un humain</p>", "a block page"),
        ("<h1>Подтвердите, что вы не робот</h1>", "a block page"),
        ("<h1>请求过于频繁，请稍后再试</h1>", "a block page"),
        ("<title>会員ログイン</title><input type=password>", "a login page"),
        ("<h1>Kein Treffer für Roboter</h1>", None),
        ("<title>Sign in</title><input type=password>", "a login page"),
        ("<h1>Lamps</h1><p>None today</p><aside>Sign in <input type=password></aside>", None),
        ("<h1>No results</h1><footer>Protected by reCAPTCHA</footer>", None),
        ("<h1>Access denied: a history</h1>" + "<p>Chapter and verse.</p>" * 100, None),
    ],
)
def test_a_wall_is_short_and_asks_for_proof(html, wall):
    assert wall_of(Page(html)) == wall
