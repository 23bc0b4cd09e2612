"""What a run makes of a page that is not as it was."""

import json

import pytest

from desdl_scrapy.errors import InputError, Keep
from desdl_scrapy.store.database import Database
from desdl_scrapy.store.history.runs import State
from tests.runs import shops
from tests.runs.harness import Answer
from tests.runs.shops import DETAIL, LISTING, MAINTENANCE, NOT_FOUND, Shop, framed
from tests.store.harvests import sql


def harvested(harvester, services=LISTING, shop=None, **script):
    shop = shop or Shop()
    assert harvester.use(services, shop, starts=shop.starts, **script).run().exit_code == 0
    return shop


def causes(report):
    return [each["cause"] for each in report.causes]


@pytest.mark.parametrize("key", ["Sku", "Title", None])
@pytest.mark.parametrize("fault", [Answer(503), MAINTENANCE, NOT_FOUND, shops.TO_LOGIN, ""])
def test_a_failed_page_outputs_nothing_keeps_its_object_and_is_retried_once(harvester, fault, key):
    shop = harvested(harvester, DETAIL, key=key)
    shop.faults["/p/105"] = fault
    report = harvester.run()
    assert (report.exit_code, report.counts.failed, harvester.requests.count("/p/105")) == (1, 1, 2)
    assert (harvester.table(), len(harvester.outputs), harvester.changes()) == (shop.skus, 19, [])


def test_a_page_that_is_good_on_its_retry_is_no_failure(harvester):
    shop = harvested(harvester)
    shop.faults["/desk/2"] = lambda page: (
        page if harvester.requests.count("/desk/2") > 1 else MAINTENANCE
    )
    del shop.prices[101]
    assert (harvester.run().exit_code, harvester.changes()) == (0, [("removed", "SK-101")])


def test_an_errors_heading_at_a_new_address_is_no_product(harvester):
    shop = harvested(harvester, DETAIL, key="Title")
    shop.prices[150] = 5.0
    shop.faults = dict.fromkeys(["/p/150", "/p/101"], NOT_FOUND)
    assert (harvester.run().counts.failed, harvester.changes()) == (2, [])


@pytest.mark.parametrize("fault", [Answer(404), Answer(410), Answer(301, location="/desk/1")])
def test_a_known_page_that_is_gone_is_removed_with_no_alarm_run_after_run(harvester, fault):
    shop = harvested(harvester, DETAIL)
    shop.faults["/p/105"] = fault
    assert (harvester.run().exit_code, harvester.changes()) == (0, [("removed", "SK-105")])
    assert (harvester.run().exit_code, harvester.changes()) == (0, [])


def requiring(name):
    return DETAIL.replace(f'<VAR NAME="{name}"', f'<VAR NAME="{name}" REQUIRED="true"')


@pytest.mark.parametrize("landing", ["/desk/1", "/login"])
def test_a_page_that_is_redirected_for_good_is_gone_though_a_value_is_required(harvester, landing):
    shop = harvested(harvester, requiring("Price").replace("//i", "//article/i"))
    shop.faults["/p/105"] = Answer(302, location=landing)
    assert (harvester.run().exit_code, harvester.changes()) == (1, [])
    shop.faults["/p/105"] = Answer(301, location=landing)
    assert (harvester.run().exit_code, harvester.changes()) == (0, [("removed", "SK-105")])
    assert (harvester.run().exit_code, harvester.changes()) == (0, [])


@pytest.mark.parametrize(("required", "tag"), [("Price", "i>"), ("Sku", "b>")])
def test_a_renamed_product_that_lacks_a_required_value_stays(harvester, required, tag):
    shop = harvested(harvester, requiring(required))
    shop.faults["/p/105"] = Answer(301, location="/p/0105")
    shop.faults["/p/0105"] = lambda page: page.replace("Lamp", "Light").replace(tag, "u>")
    assert (harvester.run().exit_code, harvester.changes()) == (1, [])


def test_a_404_at_an_address_that_no_run_knew_may_be_the_scripts_mistake(harvester):
    shop = harvested(harvester, DETAIL)
    shop.prices[150], shop.faults["/p/150"] = 5.0, Answer(404)
    assert [harvester.run().exit_code for _ in range(2)] == [1, 0]


def test_a_product_that_has_moved_to_another_address_is_no_change(harvester):
    shop = harvested(harvester, DETAIL)
    shop.faults = {"/p/105": Answer(301, location="/p/0105")}
    assert (harvester.run().exit_code, harvester.changes()) == (0, [])


def test_a_not_found_page_that_lasts_is_gone_but_only_after_enough_hours(harvester):
    shop = harvested(harvester, DETAIL, key="Title")
    shop.faults["/p/105"] = NOT_FOUND
    assert [harvester.run(gone_after=2, gone_after_hours=1).exit_code for _ in range(3)] == [1] * 3
    assert [harvester.run(gone_after=5).exit_code for _ in range(3)] == [1, 0, 0]
    assert harvester.table() == sorted(set(shop.skus) - {"SK-105"})


@pytest.mark.parametrize(
    ("services", "path"), [(DETAIL, "/p/105"), (DETAIL, "/desk/2"), (LISTING, "/desk/4")]
)
def test_a_page_that_the_script_no_longer_fits_never_counts_as_gone(harvester, services, path):
    shop = harvested(harvester, services)
    shop.faults[path] = shops.redesigned
    for _ in range(3):
        assert causes(harvester.run(gone_after=1)) == [
            "it shows known objects that the script no longer finds"
        ]
    assert harvester.table() == shop.skus


def test_without_a_key_a_record_may_lose_its_price_but_not_most_of_its_columns(harvester):
    shop = harvested(harvester, DETAIL, key=None)
    shop.faults = {"/p/105": shops.redesigned, "/p/106": lambda page: page.replace("i>", "s>")}
    assert causes(harvester.run()) == ["its record has lost most of its columns"]
    assert {("SK-105", 115.5), ("SK-106", None)} <= set(harvester.table("Sku", "Price"))


def test_an_emptied_listing_may_recommend_the_products_of_another(harvester):
    shop = harvested(harvester, shop=Shop(12, ("desk", "wall", "floor"), 10))
    shop.faults["/wall/1"] = framed("wall", "<p>See SK-102 and SK-105</p>")
    assert harvester.run().exit_code == 0
    assert {change for change, _ in harvester.changes()} == {"removed"}


def test_a_failed_page_holds_its_whole_listing_and_no_other(harvester):
    shop = harvested(harvester, DETAIL, Shop(30, ("desk", "wall")))
    del shop.prices[128], shop.prices[129]
    shop.prices |= {200: 1.0, 202: 2.0, 204: 3.0}  # so that page 1's last products slide to page 2
    shop.faults["/desk/2"] = MAINTENANCE
    for _ in range(3):
        harvester.run(gone_after=1)
        assert harvester.table() == sorted([*shop.skus, "SK-128"])
    assert harvester.story("SK-128")[-1] == (
        "kept",
        4,
        "a page of its listing: it gives nothing, and is not the page that it was",
    )
    shop.faults = {}
    harvester.run()
    assert harvester.story("SK-128") == [
        ("added", 1, None),
        ("removed", 5, "no link leads to its page any more"),
    ]


@pytest.mark.parametrize("services", [LISTING, DETAIL])
def test_an_object_in_two_listings_goes_only_when_both_have_lost_it(harvester, services):
    shop = Shop(8, ("desk", "wall"), 10)
    in_wall = {100}
    shop.listed = lambda name: [
        n for n in shop.prices if n % 2 == (name == "wall") or (name == "wall" and n in in_wall)
    ]
    harvested(harvester, services, shop)
    shop.faults = {"/desk/1": lambda page: page.replace('"tile"', '"x"', 1), "/wall/1": Answer(500)}
    harvester.run()
    assert harvester.table() == shop.skus
    del shop.faults["/wall/1"]
    in_wall.clear()
    harvester.run()
    assert harvester.changes() == [("removed", "SK-100")]


@pytest.mark.parametrize("fault", [shops.without_pager, Answer(404)])
def test_a_listing_that_ends_early_is_asked_for_its_next_page(harvester, fault):
    shop = harvested(harvester)
    shop.faults["/desk/2"] = fault
    for _ in range(2):
        [cause] = causes(harvester.run())
        assert cause.startswith("its pager is broken") and "/desk/3" in harvester.requests
        assert harvester.table() == shop.skus


def test_a_listing_that_has_shrunk_costs_one_request_more(harvester):
    shop = harvested(harvester)
    shop.prices = dict(list(shop.prices.items())[:14])
    assert (harvester.run().exit_code, harvester.table()) == (0, shop.skus)
    assert harvester.requests == [f"/desk/{n}" for n in (1, 2, 3, 4)]


def with_numbered_pager(shop):
    links = "".join(f'<a class="n" href="/desk/{n}">{n}</a>' for n in range(2, 6))
    shop.faults["/desk/1"] = lambda page: page + links
    return LISTING.replace(
        shops.NEXT,
        """<FOREACH PATH="//a[@class='n']"><INVOKE SERVICE="List" PATH="."/></FOREACH>""",
    )


@pytest.mark.parametrize("added", [0, 1, 4])  # since the last run, so that the pages have moved
@pytest.mark.parametrize("size", [16, 20])  # of 16, the one that slips was alone on its page
@pytest.mark.parametrize(
    ("services", "key"),
    [(LISTING, "Sku"), (LISTING, None), (DETAIL, "Sku"), (with_numbered_pager, "Sku")],
    ids=["listing", "no key", "detail pages", "numbered pager"],
)
def test_a_sale_during_the_run_removes_no_other_product(harvester, services, key, size, added):
    shop = Shop(size)
    harvested(harvester, services(shop) if callable(services) else services, shop, key=key)
    for number in range(200, 200 + added):
        shop.prices[number] = 5.0
    shop.sell_after("/desk/3", 110)
    assert harvester.run().exit_code == 0
    assert set(harvester.table()) >= set(shop.skus)
    harvester.run()
    assert harvester.table() == shop.skus


@pytest.mark.parametrize(("sold", "again"), [(112, []), (114, ["/desk/1"])])
def test_only_a_product_that_went_from_a_pages_edge_costs_a_request(harvester, sold, again):
    shop = harvested(harvester)
    del shop.prices[sold]
    assert (harvester.run().exit_code, harvester.changes()) == (0, [("removed", f"SK-{sold}")])
    assert harvester.requests[4:] == again


def test_a_post_is_never_made_again_and_each_has_its_own_memory(harvester):
    services = f"""<SERVICE NAME="List">
        <FOREACH PATH="//form"><INVOKE SERVICE="Found" PATH="."/></FOREACH>
        </SERVICE><SERVICE NAME="Found"><FOREACH PATH="//li">{shops.ROW}</FOREACH></SERVICE>"""
    shop = Shop(8, ("desk", "wall"))
    forms = "".join(
        f"<form method=post action=/find><input name=q value={each}></form>"
        for each in shop.categories
    )
    harvester.use(services, lambda path: forms if path == "/" else shop(f"/{path[8:]}/1")).run()
    shop.faults["/desk/1"] = MAINTENANCE
    for number in (101, 103):
        del shop.prices[number]
        assert (harvester.run().exit_code, len(harvester.requests), harvester.table()) == (
            1,
            3,
            shop.skus,
        )


def test_a_failure_under_a_new_token_in_every_address_removes_nothing(harvester):
    shop, day = Shop(8, ("desk", "wall")), [0]
    services = """<SERVICE NAME="List">
        <FOREACH PATH="//a"><INVOKE SERVICE="Shelf" PATH="."/></FOREACH>
        </SERVICE>""" + LISTING.replace('"List"', '"Shelf"')

    def answer(path):
        links = "".join(f'<a href="{each}?sid={day[0]}">x</a>' for each in shop.starts)
        return links if path == "/" else shop(path.partition("?")[0])

    harvester.use(services, answer).run()
    for day[0], shop.faults["/desk/1"] in enumerate([Answer(500), MAINTENANCE], 1):
        harvester.run()
        assert harvester.table() == shop.skus


def test_a_search_that_finds_nothing_is_known_by_another_that_never_did(harvester):
    found = {"lamp": ["SK-100", "SK-101"], "stool": ["SK-102", "SK-103"], "zeppelin": []}

    def answer(path):
        term = path.removeprefix("/?q=")
        tiles = "".join(f'<li class="tile"><b>{each}</b></li>' for each in found[term])
        return framed(f"Results for {term}", tiles) if tiles else framed("Sorry", f"No {term} here")

    harvester.use(LISTING, answer, starts=[f"/?q={each}" for each in found]).run()
    found["stool"] = []
    assert (harvester.run().exit_code, harvester.table()) == (0, found["lamp"])


def test_a_block_page_at_a_new_address_is_not_learned_as_an_empty_search(harvester):
    shop = harvested(harvester, shop=Shop(12, ("desk", "wall"), 10))
    harvester.use(LISTING, shop, starts=[*shop.starts, "/new/1"])
    shop.faults["/new/1"] = MAINTENANCE
    harvester.run()
    shop.faults["/desk/1"] = MAINTENANCE
    assert (harvester.run().exit_code, harvester.table()) == (1, shop.skus)


def test_a_json_error_with_status_200_is_no_end_of_the_list(harvester):
    shop = harvested(harvester, shops.API, Shop(is_api=True))
    shop.faults["/desk/3"] = lambda page: json.dumps({"items": None, "next": None})
    assert (harvester.run().exit_code, harvester.table()) == (1, shop.skus)


def test_a_tree_of_categories_is_followed_through_pages_that_give_nothing(harvester):
    services = LISTING.replace(
        shops.NEXT, '<FOREACH PATH="//nav/a"><INVOKE SERVICE="List" PATH="."/></FOREACH>'
    )
    shop = Shop(8, ("desk", "wall"))
    hubs = {"/": ["/lamps", "/soon"], "/lamps": shop.starts, "/soon": []}
    pages = {
        path: framed(path.upper(), "".join(f"<nav><a href={to}>x</a></nav>" for to in links))
        for path, links in hubs.items()
    }
    harvester.use(services, lambda path: pages.get(path) or shop(path))
    assert [harvester.run().exit_code for _ in range(2)] == [0, 0]
    pages["/lamps"] = MAINTENANCE
    assert (harvester.run().exit_code, harvester.table()) == (1, shop.skus)


def test_a_banner_among_the_tiles_is_counted_and_not_stored(harvester):
    shop = Shop()
    shop.faults["/desk/1"] = lambda page: page.replace(
        "<ul>", '<ul><li class="tile">Join our club</li>'
    )
    harvester.use(LISTING, shop, starts=shop.starts)
    for _ in range(2):
        report = harvester.run()
        assert (report.exit_code, report.counts.banners, harvester.table()) == (0, 1, shop.skus)


def test_a_pager_stops_where_its_last_page_repeats(harvester):
    shop = Shop(10)

    def answer(path):
        number = int(path[6:])
        return (
            shops.without_pager(shop(f"/desk/{min(number, 2)}").body)
            + f'<a rel="next" href="/desk/{number + 1}">»</a>'
        )

    assert harvester.use(LISTING, answer, key=None, starts=shop.starts).run().exit_code == 0
    assert (len(harvester.requests), len(harvester.outputs)) == (3, 10)


def test_a_page_in_another_currency_fails_until_it_has_lasted(harvester):
    shop = harvested(harvester, DETAIL)
    shop.faults["/p/110"] = lambda page: page.replace("$", "€")
    assert [causes(harvester.run(gone_after=2)) for _ in range(3)] == [
        ["it has another currency in Price"],
        [],
        [],
    ]


def test_a_new_currency_on_most_pages_withholds_the_run_until_it_is_accepted(harvester):
    shop = harvested(harvester)
    shop.money = lambda price: f"€{price + 1:.2f}"
    report = harvester.run()
    assert (report.run.state, report.counts.failed) == (State.WITHHELD, 0)
    assert "shop.Price: most of its figures have another currency" in report.summary()
    harvester.accept(report)
    assert (len(harvester.changes()), harvester.run().exit_code) == (20, 0)


def test_a_logout_late_in_the_run_withholds_it_and_a_product_without_a_price_does_not(harvester):
    shop = harvested(harvester, DETAIL)
    shop.money = lambda price: f"${price}" if len(harvester.requests) < 22 else ""
    assert "shop.Price: the session changed during the run" in harvester.run().summary()
    shop.money = lambda price: f"${price}" if price > 111 else ""
    assert (harvester.run().exit_code, harvester.changes()) == (0, [("changed", "SK-100")])


def test_a_slow_decay_of_a_column_is_noticed(harvester):
    shop, states = harvested(harvester, shop=Shop(100, per_page=100)), []
    for limit in (125, 140, 155):
        shop.money = lambda price, limit=limit: f"${price}" if price > limit else ""
        states.append(harvester.run().run.state)
    assert states == [State.PUBLISHED, State.PUBLISHED, State.WITHHELD]


def test_a_column_that_was_filled_only_during_a_sale_may_go(harvester):
    shop = harvested(
        harvester, LISTING.replace("</FOREACH>", '<VAR NAME="Was" PATH="del"/></FOREACH>')
    )
    shop.money = lambda price: f"${price * 0.7:.2f}</i><del>{price}</del><i>"
    assert harvester.run().exit_code == 0
    shop.money = lambda price: f"${price}"
    assert harvester.run().exit_code == 0


@pytest.mark.parametrize("key", ["Sku", None])
def test_figures_that_move_by_a_factor_of_ten_are_withheld(harvester, key):
    shop = harvested(harvester, key=key)
    shop.prices = {number: price * 10 for number, price in shop.prices.items()}
    assert "factor of ten" in harvester.run().summary()
    assert harvester.run(checks_health=False).exit_code == 0


def test_a_run_that_finds_nothing_is_ordinary_once_one_is_accepted(harvester):
    report = harvester.use(LISTING, lambda path: framed("Watch")).run()
    assert (report.exit_code, report.run.state) == (1, State.WITHHELD)
    harvester.accept(report)
    assert harvester.run().exit_code == 0


def test_what_an_if_filters_out_is_removed(harvester):
    services = DETAIL.replace(
        '"price"/></SERVICE>', '"price"/><IF TEST="$Price"><EMIT/></IF></SERVICE>'
    )
    shop = harvested(harvester, services)
    shop.faults["/p/110"] = lambda page: page.replace("<i>", "<s>")
    assert harvester.run().exit_code == 0
    assert harvester.story("SK-110")[-1] == ("removed", 2, "filtered by an IF")


@pytest.mark.parametrize("services", [LISTING, DETAIL])
def test_a_pipeline_may_keep_one_object_and_filter_out_another(harvester, services):
    shop = harvested(harvester, services)

    def pipeline(item):
        if item["Sku"] == "SK-101":
            raise Keep("implausible")
        return None if item["Sku"] == "SK-102" else item

    harvester.pipeline, shop.prices[101] = pipeline, 0.01
    del shop.prices[103]
    report = harvester.run()
    assert (report.exit_code, sorted(harvester.changes())) == (
        0,
        [("removed", "SK-102"), ("removed", "SK-103")],
    )
    assert "Keep: implausible" in report.summary()
    assert harvester.story("SK-102")[-1] == ("removed", 2, "filtered by a DESDLet or a pipeline")


def test_a_desdlet_may_spare_one_request_and_veto_another(harvester):
    def decide(invocation):
        if is_second and invocation.url.endswith("101"):
            raise Keep("read lately")
        return not (is_second and invocation.url.endswith("102"))

    is_second, harvester.desdlets = False, {"decide": decide}
    harvested(harvester, DETAIL.replace('PATH="a"', 'PATH="a" DESDLET="decide"'))
    is_second = True
    for changes in ([("removed", "SK-102")], []):
        assert (harvester.run().exit_code, harvester.changes()) == (0, changes)
    assert harvester.story("SK-101")[-1] == ("kept", 3, "its page: Keep: read lately")
    assert harvester.story("SK-102")[-1][2] == "filtered by a DESDLet or a pipeline"


def test_a_run_is_judged_alike_after_a_resume_and_a_new_comment(harvester):
    shop = harvested(harvester, DETAIL)
    shop.faults["/p/118"] = MAINTENANCE
    del shop.prices[100]
    assert harvester.run(stop_after=8).run.state is State.RUNNING
    harvester.script = harvester.script.replace("<SERVICE", "\n  <!-- why -->\n<SERVICE")
    report = harvester.run(resume=True)
    assert (report.run.id, report.counts.failed, harvester.table()) == (2, 1, shop.skus)
    assert "/p/115" not in harvester.requests


def test_a_run_does_not_resume_with_another_script(harvester):
    harvester.use(LISTING, Shop(), starts=["/desk/1"]).run(stop_after=1)
    harvester.script = harvester.script.replace('PATH="b"', 'PATH="u"')
    with pytest.raises(InputError, match="another version of this script"):
        harvester.run(resume=True)


def test_what_is_remembered_does_not_grow_with_the_number_of_runs(harvester):
    shop, sizes = harvested(harvester, DETAIL), []
    for day in range(6):
        shop.faults = {"/desk/2": MAINTENANCE}
        shop.money = lambda price, day=day: (
            f"${price * 100 ** (day % 2)}" if day < 4 else f"${price}"
        )
        harvester.run()
        with Database(harvester.url) as database:
            sizes.append(sql(database, "SELECT count(*) FROM desdl_pages")[0][0])
    assert sizes[-1] == sizes[0] < 30


@pytest.mark.parametrize("error", [None, {"shop": None}, {"shop": {"items": None}}])
def test_an_error_in_the_envelope_of_a_json_list_is_no_empty_list(harvester, error):
    shop = Shop(12, ("desk", "wall", "floor"), is_api=True)
    shop.faults = dict.fromkeys(shop.starts, lambda page: f'{{"data": {{"shop": {page}}}}}')
    harvested(harvester, shops.API.replace('"items"', '"data.shop.items"'), shop)
    shop.faults["/wall/1"] = lambda page: json.dumps({"data": error})
    assert (harvester.run().exit_code, harvester.table()) == (1, shop.skus)
    shop.faults["/wall/1"] = lambda page: json.dumps({"data": {"shop": {"items": []}}})
    assert (harvester.run().exit_code, len(harvester.table())) == (0, 8)


def test_a_last_page_repeats_though_its_volatile_column_differs(harvester):
    shop = Shop(10)

    def answer(path):
        number = int(path[6:])
        page = shops.without_pager(shop(f"/desk/{min(number, 2)}").body)
        return f'{page}<u>{number}</u><a rel="next" href="/desk/{number + 1}">»</a>'

    views = '<VAR NAME="Views" PATH="//u" VOLATILE="true"/></FOREACH>'
    harvester.use(LISTING.replace("</FOREACH>", views), answer, key=None, starts=shop.starts)
    assert (harvester.run(max_depth=9).exit_code, len(harvester.outputs)) == (0, 10)


@pytest.mark.parametrize(
    "prices",
    [
        '<FOREACH PATH="//i" INTO="Sizes"><VAR NAME="Price" PATH="." TYPE="price"/></FOREACH>',
        '<VAR NAME="Price" PATH="//i" TYPE="price" LIST="true"/>',
    ],
    ids=["inner table", "list"],
)
def test_another_currency_is_noticed_at_any_depth(harvester, prices):
    services = DETAIL.replace('<VAR NAME="Price" PATH="//i" TYPE="price"/>', prices)
    shop = harvested(harvester, services)
    shop.faults["/p/110"] = lambda page: page.replace("$", "€")
    assert (harvester.run().counts.failed, harvester.changes()) == (1, [])
    shop.money = lambda price: f"€{price + 1:.2f}"
    assert "Price: most of its figures have another currency" in harvester.run().summary()


def test_a_json_error_is_not_filtered_out_by_an_if(harvester):
    services = """<SERVICE NAME="List"><VAR NAME="Sku" JSON="sku"/><VAR NAME="Sale" JSON="sale"/>
        <IF TEST="$Sale"><EMIT/></IF></SERVICE>"""
    pages = {f"/{each}": {"sku": each, "sale": 5} for each in "abc"}
    harvester.use(
        services,
        lambda path: Answer(body=json.dumps(pages[path]), content_type="application/json"),
        starts=pages,
    ).run()
    pages |= {"/a": {"error": "slow down"}, "/b": {"sku": "b"}}
    assert (harvester.run().counts.failed, harvester.table()) == (1, ["a", "c"])


def test_a_page_that_an_if_has_emptied_is_no_gap_in_its_listing(harvester):
    services = LISTING.replace("</FOREACH>", '<IF TEST="$Price &lt; 500"><EMIT/></IF></FOREACH>')
    shop = harvested(harvester, services)
    shop.prices |= dict.fromkeys(range(110, 115), 900.0)
    assert (harvester.run().exit_code, len(harvester.table())) == (0, 15)


@pytest.mark.parametrize(
    ("source", "before", "after"),
    [
        ('PATH="//{}"', "<h1>Lamp</h1><i>$9</i>", '<h1>Lamp</h1><p class="sale"><i>$7</i></p>'),
        ('JSON="{}"', '{"i": "$7", "del": "$8"}', '{"i": "$9"}'),
    ],
    ids=["a sale begins", "a sale ends"],
)
def test_a_page_that_gives_only_its_prices_may_change_them_all(harvester, source, before, after):
    steps = "".join(
        f'<VAR NAME="{name}" {source.format(tag)} TYPE="price"/>'
        for name, tag in [("Price", "i"), ("Was", "del")]
    )
    pages = {"/a": before, "/b": before.replace("7", "5"), "/c": before.replace("7", "6")}
    kind = "application/json" if "JSON" in source else "text/html"
    harvester.use(
        f'<SERVICE NAME="List"><VAR NAME="Sku" VALUE="$_page"/>{steps}</SERVICE>',
        lambda path: Answer(body=pages[path], content_type=kind),
        starts=pages,
    ).run()
    pages["/a"] = after
    assert (harvester.run().exit_code, [each for each, _ in harvester.changes()]) == (
        0,
        ["changed"],
    )


@pytest.mark.parametrize("key", ["Sku", "Title", None])
def test_a_new_address_that_is_redirected_to_the_home_page_is_no_product(harvester, key):
    shop = Shop()
    shop.faults = {"/p/100": Answer(301, location="/"), "/": framed("Welcome")}
    harvester.use(DETAIL, shop, key=key, starts=shop.starts)
    for _ in range(2):
        assert (harvester.run().exit_code, harvester.table()) == (0, shop.skus[1:])


def test_one_unchecked_run_settles_a_pager_that_the_user_has_cut_short(harvester):
    services = """<SERVICE NAME="List"><FOREACH PATH="//li"><VAR NAME="Sku" PATH="."/></FOREACH>
      <IF TEST="{}"><INVOKE SERVICE="List" PATH="//a"/></IF></SERVICE>"""

    def shop(path):
        page = int(path[1:] or 1)
        return f"<h1>Jugs</h1><li>a{page}<li>b{page}</li>" + f'<a href="/{page + 1}">' * (page < 3)

    harvester.use(services.format("true()"), shop).run()
    assert harvester.use(services.format("//li = 'a1'"), shop).run().counts.failed == 1
    harvester.run(checks_health=False)
    assert (harvester.run().counts.failed, harvester.table()) == (0, ["a1", "a2", "b1", "b2"])
