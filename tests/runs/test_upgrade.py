"""The first run after an upgrade knows of each page only its links and its stored keys."""

import json
import sqlite3
from contextlib import closing

import pytest

from tests.runs import shops
from tests.runs.shops import DETAIL, LISTING, MAINTENANCE, NOT_FOUND, Shop


def forget(harvester):
    """Leaves what the migration gives."""
    with closing(sqlite3.connect(harvester.folder / "harvest.db")) as connection, connection:
        keys = "SELECT key FROM desdl_entries_1 WHERE address = ?"
        for id, address, facts in connection.execute(
            "SELECT id, address, facts FROM desdl_pages"
        ).fetchall():
            facts, records = (
                json.loads(facts),
                [key or 0 for (key,) in connection.execute(keys, [address])],
            )
            links = facts.get("links", []) + facts.get("own_links", [])
            known = json.dumps(
                {"records": records, "links": links, "values": records[:1], "has_key": any(records)}
            )
            connection.execute(
                """UPDATE desdl_pages SET facts = ?, listing = address, position = 0,
                service = NULL, context = NULL, follows = NULL, invocation = NULL WHERE id = ?""",
                [known, id],
            )
        connection.execute("UPDATE desdl_entries_1 SET context = NULL, label = NULL")


@pytest.fixture(params=["Sku", "Title", None])
def upgraded(harvester, request):
    def harvest(services):
        shop = Shop()
        harvester.use(services, shop, starts=shop.starts, key=request.param).run()
        forget(harvester)
        return shop

    return harvest


@pytest.mark.parametrize("services", [LISTING, DETAIL], ids=["listing", "detail"])
def test_an_ordinary_day_raises_no_alarm(harvester, upgraded, services):
    shop = upgraded(services)
    del shop.prices[103]
    shop.prices |= {110: 1.5, 150: 2.5}
    assert (harvester.run().exit_code, harvester.table("Sku", "Price")) == (0, shop.truth)


@pytest.mark.parametrize("fault", [MAINTENANCE, NOT_FOUND, shops.TO_LOGIN, shops.redesigned])
def test_a_fault_removes_nothing(harvester, upgraded, fault):
    shop = upgraded(DETAIL)
    shop.faults = {"/desk/3": fault, "/p/118": fault}
    harvester.run()
    assert harvester.table("Title") == sorted(map(shops.title_of, shop.prices))


def test_a_broken_pager_removes_nothing(harvester, upgraded):
    shop = upgraded(LISTING)
    shop.faults["/desk/3"] = shops.without_pager
    for _ in range(2):
        assert (harvester.run().exit_code, harvester.table()) == (0, shop.skus)
