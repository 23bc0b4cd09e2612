"""The DESDLets in pipelines/."""

import json
import re

import pytest

from desdl_scrapy import Invocation
from desdl_scrapy.demo.new_project import create_project
from desdl_scrapy.demo.shops import serve_shops
from pipelines.alerts import PriceAlert, has_dropped
from pipelines.offers import AsOffer
from pipelines.tracking import without_tracking
from tests.support import Reply, json_lines

PAGE = {"_table": "offers", "_page": "https://north.example/list"}


def test_an_offer_is_brought_to_one_shape_with_its_notes():
    record = {"Title": "Kettle", "Price": 30, "colour": "red", "_currency": {"Price": "EUR"}}
    assert AsOffer("north").process_item(record | PAGE) == {
        "name": "Kettle",
        "amount": 30,
        "currency": "EUR",
        "shop": "north",
        "link": "https://north.example/list",
        "colour": "red",
        "_currency": {"amount": "EUR"},
        **PAGE,
    }


def test_a_scripts_currency_outranks_a_bare_sign():
    record = {"price": 30, "currency": "CAD", "_currency": {"price": "$"}}
    assert AsOffer("north").process_item(record | PAGE)["currency"] == "CAD"


def test_a_price_that_was_left_as_text_is_refused():
    with pytest.raises(ValueError, match='give that column the type "price"'):
        AsOffer("north").process_item({"price": "$30"} | PAGE)


def test_other_tables_are_left_alone():
    review = {"title": "Boils well", "_table": "reviews"}
    assert AsOffer("north").process_item(dict(review)) == review


@pytest.mark.parametrize(
    ("url", "clean"),
    [
        ("https://a.example/p?utm_source=x", "https://a.example/p"),
        ("https://a.example/p?id=%A4%D1&gclid=1&b#top", "https://a.example/p?id=%A4%D1&b#top"),
        (None, None),
    ],
)
def test_only_tracking_is_taken_from_an_address(url, clean):
    without_tracking(invocation := Invocation({}, "Product", url, {}, None))
    assert invocation.url == clean


@pytest.fixture
def run_lantern(desdl, tmp_path):
    """Runs it on each of the days, at one address."""
    create_project(tmp_path, demo=True)
    ports = [0]

    def run(day, **env):
        with serve_shops(ports[-1], day) as origin:
            ports.append(int(origin.rpartition(":")[2]))
            return desdl("run", "lantern", env={"DEMO_SHOPS": origin, **env})

    return run


def test_the_webhook_hears_once_of_each_watched_drop(run_lantern, desdl, serve):
    hook = serve({"/hook": ""})
    env = {"PRICE_WEBHOOK": f"{hook.url}/hook", "PRICE_WATCH": "vantry, no such thing"}
    assert [run_lantern(day, **env).returncode for day in (0, 1)] == [0, 0]
    changed = [each for each in json_lines(desdl("changes", "offers").stdout) if "_old" in each]
    watched = [each for each in changed if "VANTRY" in each["name"]]
    assert 0 < len(watched) < len(changed)
    assert run_lantern(1, **env).returncode == 0

    (call,) = hook.log
    columns = ("name", "shop", "amount", "currency", "link")
    drops = [
        {name: each[name] for name in columns} | {"was": each["_old"]["amount"]} for each in watched
    ]
    message = json.loads(call.body)
    assert re.fullmatch(
        rf"lantern: {len(drops)} price(s have| has) dropped in run 2", message.pop("text")
    )
    assert message == {"site": "lantern", "run": 2, "drops": drops}


@pytest.mark.parametrize(
    ("amount", "old", "is_drop"),
    [
        (25, {"amount": 30}, True),
        (35, {"amount": 30}, False),
        (29, {"amount": 900, "currency": "TWD"}, False),
        (None, {"amount": 30}, False),
        (25, {"name": "Kettle"}, False),
    ],
)
def test_a_drop_is_a_lower_amount_in_the_same_currency(amount, old, is_drop):
    assert has_dropped({"amount": amount, "currency": "USD", "_old": old}) is is_drop


def test_a_drop_is_found_in_any_table_that_has_prices(serve):
    hook = serve({"/": ""})
    change = {"Title": "Saw", "Price": 8, "_currency": {"Price": "EUR"}, "_old": {"Price": 9}}
    PriceAlert(hook.url, []).process_changes("tools", [change | PAGE | {"_site": "n", "_run": 2}])
    assert json.loads(hook.log[0].body)["drops"] == [
        {
            "name": "Saw",
            "shop": "n",
            "amount": 8,
            "currency": "EUR",
            "link": PAGE["_page"],
            "was": 9,
        }
    ]


def test_a_webhook_that_fails_is_reported_and_the_harvest_is_kept(run_lantern, serve):
    hook = serve({"*": Reply("", 503)})
    run_lantern(0)
    done = run_lantern(1, PRICE_WEBHOOK=f"{hook.url}/t0ken")
    assert done.returncode == 1
    assert "PriceAlert: could not call PRICE_WEBHOOK (HTTP 503)" in done.stderr
    assert "Run 2 is stored" in done.stderr
    assert "t0ken" not in done.stderr


def test_a_webhook_that_is_no_address_stops_the_run_before_it_starts(run_lantern):
    done = run_lantern(0, PRICE_WEBHOOK="hooks.example/t0ken")
    assert (done.returncode, done.stderr) == (
        1,
        "PRICE_WEBHOOK is not an address; start it with https://\n",
    )
