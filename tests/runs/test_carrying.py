"""A second harvest: what carries over, and what the script's own tests of a page do to it."""

import re
from datetime import UTC, datetime, timedelta

import pytest

from desdl_scrapy.store.database import Database
from tests.runs.harness import ORIGIN, Answer
from tests.store.harvests import sql

LIST = """<SERVICE NAME="List"><VAR NAME="Aisle" PATH="//h2"/><FOREACH PATH="//a">
  <VAR NAME="Seen" PATH="@title"/><INVOKE SERVICE="Item" PATH="." {}/></FOREACH></SERVICE>"""
ITEM = """<SERVICE NAME="Item">{}<VAR NAME="Sku" PATH="//b"/>
  <VAR NAME="Price" PATH="//i" TYPE="price"/>{}</SERVICE>"""
EMIT = '<EMIT VARS="Aisle Sku Price"/>'
STAMP = 'STAMP="$Seen"'


class Shop:
    def __init__(self, has_etag=False):
        self.prices, self.aisle, self.pages = {"a": 1, "b": 2, "c": 3}, "Jugs", {}
        self.has_etag, self.shows_prices = has_etag, True

    def __call__(self, path):
        if path in self.pages:
            return self.pages[path]
        if path == "/":
            shown = {sku: price if self.shows_prices else "" for sku, price in self.prices.items()}
            links = "".join(f'<a href="/{sku}" title="{shown[sku]}">x</a>' for sku in shown)
            return Answer(body=f"<h2>{self.aisle}</h2>{links}", has_etag=self.has_etag)
        body = f"<h1>Item</h1><b>{path[1]}</b><i>€{self.prices[path[1]]}</i>"
        return Answer(body=body, has_etag=self.has_etag)


def harvested(harvester, shop, stamp=STAMP, before="", after=EMIT, more=""):
    harvester.use(LIST.format(stamp) + ITEM.format(before, after) + more, shop).run()
    return harvester


def test_only_a_page_whose_stamp_has_changed_is_fetched(harvester):
    harvested(harvester, shop := Shop())
    shop.prices["b"] = 5
    del shop.prices["c"]
    assert harvester.run().counts.unchanged == 1
    assert harvester.requests == ["/", "/b"]
    assert sorted(harvester.changes()) == [("changed", "b"), ("removed", "c")]
    assert [each["_currency"] for each in harvester.outputs] == [{"Price": "EUR"}] * 2
    harvester.run()
    assert (harvester.requests, harvester.changes()) == (["/"], [])


def test_a_carried_record_takes_new_inherited_values_and_meets_its_pipeline_once(harvester):
    harvester.pipeline = lambda item: item | {"Price": item["Price"] * 10}
    harvested(harvester, shop := Shop())
    shop.aisle = "Cups"
    harvester.run()
    assert harvester.requests == ["/"]
    assert harvester.table("Aisle", "Price") == [("Cups", 10), ("Cups", 20), ("Cups", 30)]


def test_a_page_is_read_again_if_a_variable_that_it_reads_has_changed(harvester):
    harvested(harvester, shop := Shop(), after='<VAR NAME="Aisle" VALUE="All $Aisle"/>' + EMIT)
    shop.aisle = "Cups"
    harvester.run()
    assert harvester.table("Aisle") == ["All Cups"] * 3


def test_the_pages_beneath_a_stamp_carry_over_too(harvester):
    more = f'<SERVICE NAME="More"><VAR NAME="Heading" PATH="//h1"/>{EMIT}</SERVICE>'
    harvested(harvester, shop := Shop(), after='<INVOKE SERVICE="More" URL="/$Sku/x"/>', more=more)
    shop.prices["b"], shop.aisle = 5, "Cups"
    harvester.run()
    assert harvester.requests == ["/", "/b", "/b/x"]
    assert harvester.table("Aisle", "Price") == [("Cups", 1), ("Cups", 3), ("Cups", 5)]


def test_an_unmodified_page_still_leads_to_its_links(harvester):
    shop = Shop(has_etag=True)
    shop.shows_prices = False
    harvested(harvester, shop, stamp="")
    shop.prices["b"] = 5
    assert harvester.run().counts.unchanged == 3
    assert harvester.table("Price") == [1, 3, 5]


def test_a_blank_stamp_carries_nothing(harvester):
    shop = Shop()
    shop.shows_prices = False
    assert harvested(harvester, shop).run().counts.unchanged == 0


@pytest.mark.parametrize("options", [{"full": True}, {"max_age_days": 0}, {}])
def test_nothing_carries_over_in_a_full_run_or_when_old_or_after_an_edit(harvester, options):
    harvested(harvester, Shop())
    if not options:
        harvester.script = harvester.script.replace("//i", "//i[1]")
    assert harvester.run(**options).counts.unchanged == 0
    assert harvester.run().counts.unchanged == 3


def test_a_page_that_failed_is_fetched_again_under_the_same_stamp(harvester):
    harvested(harvester, shop := Shop())
    shop.prices["b"], shop.pages["/b"] = 5, Answer(503)
    harvester.run()
    shop.pages.clear()
    harvester.run()
    assert harvester.table("Price") == [1, 3, 5]


def test_a_rejected_page_keeps_its_objects_and_a_gone_one_loses_them(harvester):
    after = EMIT + '<FAIL TEST="//u" MESSAGE="busy at $Sku"/>'
    harvested(harvester, shop := Shop(), "", '<GONE TEST="//s"/>', after)
    shop.pages = {"/a": "<b>a</b><i>€9</i><u></u>", "/b": "<s></s>"}
    report = harvester.run()
    assert [each["cause"] for each in report.causes] == ["busy at a"]
    assert harvester.table("Sku", "Price") == [("a", 1), ("c", 3)]


def test_a_volatile_column_alone_makes_no_change(harvester):
    views = '<VAR NAME="Views" PATH="//u" VOLATILE="true"/>'
    harvested(harvester, shop := Shop(), "", views, '<EMIT VARS="Sku Price Views"/>')
    shop.pages = {"/a": shop("/a").body + "<u>7</u>", "/b": "<h1>Item</h1><b>b</b><i>€5</i><u>8"}
    harvester.run()
    assert harvester.changes() == [("changed", "b")]
    assert ("b", "8") in harvester.table("Sku", "Views")


@pytest.mark.parametrize("fault", [Answer(404), Answer(503), "<p>Try later</p>", "<urlset/>"])
def test_a_sitemap_that_cannot_be_read_removes_nothing(harvester, fault):
    shop = Shop()
    shop.pages = {"/map": "Sitemap: /1\nSitemap: /2", "/1": f"{ORIGIN}/a", "/2": f"{ORIGIN}/b"}
    init = f'<INIT SERVICE="Item" SITEMAP="{ORIGIN}/map"/>'
    harvester.use(init + ITEM.format("", ""), shop, starts=()).run()
    shop.pages["/2"] = fault
    harvester.run()
    assert harvester.table() == ["a", "b"]
    shop.pages["/2"] = f"{ORIGIN}/c"
    harvester.run()
    assert harvester.table() == ["a", "c"]


@pytest.mark.parametrize(("fault", "skus"), [(Answer(404), "ac"), (Answer(503), "abc")])
def test_a_stamp_does_not_bring_back_a_page_that_was_last_gone_or_failed(harvester, fault, skus):
    harvested(harvester, shop := Shop())
    shop.pages["/b"] = fault
    harvester.run(full=True)
    assert (harvester.run().counts.unchanged, harvester.table()) == (2, list(skus))


@pytest.mark.parametrize(("days_ago", "price"), [(0, 5), (3, 1)])
def test_a_lastmod_with_no_time_is_no_stamp_until_its_day_is_over(harvester, days_ago, price):
    shop, day = Shop(), datetime.now(UTC).date() - timedelta(days_ago)
    entry = f"<url><loc>{ORIGIN}/a</loc><lastmod>{day}</lastmod></url>"
    shop.pages["/map"] = f"<urlset>{entry}</urlset>"
    init = f'<INIT SERVICE="Item" SITEMAP="{ORIGIN}/map" STAMP="lastmod"/>'
    harvester.use(init + ITEM.format("", ""), shop, starts=()).run()
    shop.prices["a"] = 5
    harvester.run()
    assert harvester.table("Price") == [price]


@pytest.mark.parametrize("value", ["$password", "Bearer $Token"])
def test_what_a_link_sends_to_log_in_is_not_remembered(harvester, value):
    secret = '<PARAM NAME="password" DEFAULT="sésame&quot;1234" SECRET="true"/>'
    sent = f'<HEADER NAME="Authorization" VALUE="{value}"/>'
    if value == "$password":
        sent = '<BODY TYPE="json">{"password": $password}</BODY>'
    home = f"""<SERVICE NAME="List"><VAR NAME="Token" PATH="//h2"/>
        <INVOKE SERVICE="Item" URL="/a">{sent}</INVOKE></SERVICE>"""
    shop = Shop(has_etag=True)
    shop.aisle = "tok1234" if "Token" in value else "Jugs"
    harvester.use(secret + home + ITEM.format("", '<EMIT VARS="Sku"/>'), shop).run()
    with Database(harvester.url) as database:
        remembered = sql(database, "SELECT facts FROM desdl_pages")
    assert (len(remembered), re.findall(r"(?:ame\W+|tok)1234", str(remembered))) == (2, [])
