import pytest

from desdl_scrapy.errors import InputError
from desdl_scrapy.prices.decisions import read_decisions, record_decisions
from desdl_scrapy.prices.matching import Decision
from desdl_scrapy.store.copying import copy_database
from desdl_scrapy.store.database import Database
from desdl_scrapy.store.history.loading import store_objects
from desdl_scrapy.store.history.reading import read_changes, read_objects
from desdl_scrapy.store.history.runs import list_runs
from desdl_scrapy.store.history.writing import Layout
from desdl_scrapy.store.schema import dispatches
from tests.store.harvests import PRODUCT_LIST, changes, harvest, item, page, sql

DATED = Layout("Odd", types={"day": "date", "time": "date"})
ODD = {"day": "2024-02-29", "time": "2024-02-29T06:30:00", "is": False, "sum": 0.1, "big": 10**30}


def everything(database):
    with database.reading() as connection:
        runs = list_runs(connection)
    objects = [list(read_objects(database, table)) for table in ("ProductList", "Shop", "Odd")]
    history = list(read_objects(database, "Shop", run=2)), list(read_changes(database, "Shop"))
    return runs, objects, history, read_decisions(database)


def test_a_database_goes_to_postgresql_and_back_whole_and_can_be_harvested_into(
    tmp_path, postgres_url
):
    with (
        Database(str(tmp_path / "old.db")) as old,
        Database(postgres_url) as server,
        Database(str(tmp_path / "back.db")) as back,
    ):
        store_objects(old, PRODUCT_LIST, "ProductList")
        harvest(old, page("/", item("a", 9.99), item("b")))
        harvest(old, page("/", item("a", 7), item("b"), item("b")))
        harvest(old, page("/", ODD, {"sum": "ask\0"}, layout=DATED), site="other")
        record_decisions(old, [Decision("n:1", "s:1", True)])

        copy_database(old, server)
        copy_database(server, back)

        assert everything(server) == everything(back) == everything(old)
        for copy in (server, back):
            assert sql(copy, 'SELECT count(*) FROM "Shop_current"') == [(3,)]
            harvest(copy, page("/", item("a", 6), item("b"), item("b")))
            record_decisions(copy, [Decision("n:2", "s:2", False)])
            assert changes(copy) == [("changed", "a")]


def test_a_run_that_a_scheduler_has_started_is_copied_with_its_dispatch(db, tmp_path):
    harvest(db, page("/", item("a")))
    row = (1, {"site": "shop"}, "v1", [], "scheduler", "host", 7, 1000.0)
    with db.transaction() as connection:
        connection.execute(dispatches.insert().values(row))
    with Database(str(tmp_path / "copy.db")) as copy:
        copy_database(db, copy)
        with copy.reading() as connection:
            assert connection.execute(dispatches.select()).all() == [row]


def test_a_database_that_holds_a_harvest_is_not_copied_into(db, tmp_path):
    harvest(db, page("/", item("kept")))
    with Database(str(tmp_path / "other.db")) as other, pytest.raises(InputError, match="already"):
        copy_database(other, db)
    assert changes(db) == [("added", "kept")]
