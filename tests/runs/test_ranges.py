"""Listings whose pages a RANGE counts, and first pages that a loop lists."""

import json

import pytest

from tests.runs import shops
from tests.runs.harness import ORIGIN, Answer
from tests.runs.shops import MAINTENANCE, Shop

ROWS = f"""<FOREACH PATH="//li[@class='tile']">{shops.ROW}<EMIT VARS="Sku Price"/></FOREACH>"""
COUNT = '<VAR NAME="Pages" PATH="//output" TYPE="integer"/>'
MORE = f'<SERVICE NAME="More">{ROWS}</SERVICE>'


def counted(ends, service, url="/desk/$n", body=""):
    step = f'<INVOKE SERVICE="{service}" URL="{url}">{body}</INVOKE>'
    return f'<FOREACH NAME="n" RANGE="{ends}">{step}</FOREACH>'


def listing(*steps):
    return f'<SERVICE NAME="List">{"".join(steps)}</SERVICE>'


OWN = listing(ROWS, COUNT, counted("2..$Pages", "List"))
OWN_WITH_SIZE = listing(ROWS, COUNT, counted("2..$Pages", "List", "/desk/$n?size=5&amp;by=name"))
OWN_POSTED = listing(
    ROWS, COUNT, counted("2..$Pages", "List", "/desk/", '<BODY TYPE="json">{"page": $n}</BODY>')
)
FIXED = listing(ROWS, counted("2..8", "List"))
REST = listing(ROWS, COUNT, counted("2..$Pages", "More")) + MORE
ALL = listing(COUNT, counted("1..$Pages", "More")) + MORE
INITS = (
    f'<FOREACH NAME="n" RANGE="1..8"><INIT SERVICE="More" URL="{ORIGIN}/desk/$n"/></FOREACH>{MORE}'
)


class CountedShop(Shop):
    count = None  # what its pages claim

    def __call__(self, path):
        path, _, body = path.partition("?")[0].partition(" ")
        return super().__call__(path + (str(json.loads(body)["page"]) if body else ""))

    def _listing(self, path, category, page):
        count = len(self.listing_pages()) if self.count is None else self.count
        return f"{super()._listing(path, category, page)}<output>{count}</output>"


def harvested(harvester, services):
    shop = CountedShop(30)
    starts = () if services is INITS else shop.starts
    assert harvester.use(services, shop, starts=starts).run().exit_code == 0
    assert harvester.table() == shop.skus
    return shop


EVERY_KIND = pytest.mark.parametrize(
    "services",
    [OWN, OWN_WITH_SIZE, OWN_POSTED, FIXED, REST, ALL, INITS],
    ids=["own", "with size", "posted", "fixed", "rest", "all", "inits"],
)


@EVERY_KIND
def test_an_object_that_has_slid_to_a_failed_page_stays(harvester, services):
    shop = harvested(harvester, services)
    shop.prices |= {200: 1.0, 201: 2.0}
    shop.faults["/desk/2"] = MAINTENANCE
    assert (harvester.run().exit_code, harvester.table()) == (1, shop.skus)


@EVERY_KIND
def test_counted_pages_that_move_while_they_are_read_remove_nothing(harvester, services):
    shop = harvested(harvester, services)
    shop.order = lambda path, numbers: [*numbers[1:], 0] if path == "/desk/3" else numbers
    assert (harvester.run().exit_code, harvester.table()) == (0, shop.skus)


@EVERY_KIND
def test_counted_pages_shrink_and_grow_with_no_alarm(harvester, services):
    shop = harvested(harvester, services)
    prices = shop.prices
    for size in (22, 22, 30, 18):
        shop.prices = dict(list(prices.items())[:size])
        assert harvester.run(gone_after=1).exit_code == 0
        assert harvester.table() == shop.skus or services is OWN_POSTED  # never guessed at


@pytest.mark.parametrize("services", [OWN, OWN_WITH_SIZE, OWN_POSTED], ids=["own", "size", "post"])
@pytest.mark.parametrize("count", ["", 4])
def test_a_count_of_pages_that_is_missing_or_too_low_removes_nothing(harvester, services, count):
    shop = harvested(harvester, services)
    shop.count = count
    report = harvester.run()
    assert (report.run.state, harvester.table()) == ("published", shop.skus)
    assert report.exit_code == (services is not OWN_POSTED)


@pytest.mark.parametrize("fault", ["gone", "empty", "first"])
def test_a_gap_in_a_listing_is_not_its_end(harvester, fault):
    shop = harvested(harvester, OWN)
    faults = {"gone": Answer(404), "empty": shops.framed("desk"), "first": shop("/desk/1")}
    shop.faults["/desk/3"] = faults[fault]
    for _ in range(2):
        report = harvester.run()
        assert (report.exit_code, harvester.table()) == (0, shop.skus)
        assert "its listing has a gap" in report.summary()


@pytest.mark.parametrize(
    ("before", "after"),
    [(FIXED, FIXED.replace("2..8", "2..4")), (shops.LISTING, listing(ROWS))],
    ids=["fewer", "no pager"],
)
def test_pages_that_the_user_takes_out_of_the_script_are_no_broken_pager(harvester, before, after):
    shop = harvested(harvester, before)
    report = harvester.use(after, shop, starts=shop.starts).run()
    assert (report.counts.failed, "/desk/5" in harvester.requests) == (0, False)


def test_a_listed_code_that_is_gone_is_no_alarm_but_a_first_page_is(harvester):
    (harvester.folder / "codes.csv").write_text("code\n100\n101\n102\n")
    init = f'<VAR NAME="Code" JSON="code"/><INIT SERVICE="Item" URL="{ORIGIN}/p/$Code"/>'
    shop = Shop(3)
    services = f'<FOREACH FILE="codes.csv">{init}</FOREACH>{listing()}'
    services += '<SERVICE NAME="Item"><VAR NAME="Sku" PATH="//b"/></SERVICE>'
    harvester.use(services, shop, starts=shop.starts).run()
    del shop.prices[101]
    assert [(harvester.run().exit_code, harvester.table()) for _ in "12"] == [(0, shop.skus)] * 2
    shop.faults["/desk/1"] = Answer(404)
    assert harvester.run().exit_code == 1
