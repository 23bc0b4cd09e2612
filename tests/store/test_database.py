import sqlite3
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from desdl_scrapy.errors import DesdlError, InputError
from desdl_scrapy.store import database as module
from desdl_scrapy.store.database import Database
from desdl_scrapy.store.errors import StoreError
from desdl_scrapy.store.history.loading import store_objects
from desdl_scrapy.store.history.reading import read_objects
from desdl_scrapy.store.urls import database_url
from tests.postgres import Postgres
from tests.store.harvests import PRODUCT_LIST, changes, harvest, item, page, state


def test_the_url_is_the_given_one_then_the_environments_then_the_default(monkeypatch):
    monkeypatch.delenv("DESDL_DB", raising=False)
    assert database_url(None) == "sqlite:///harvest.db"
    monkeypatch.setenv("DESDL_DB", "postgresql://host/shop")
    assert database_url(None) == "postgresql://host/shop"
    assert database_url("/data/my shop.db") == "sqlite:////data/my shop.db"


@pytest.mark.parametrize("name", ["my shop é.db", "what?.db", "50%20off.db"])
def test_a_bare_path_is_taken_as_it_is(tmp_path, name):
    Database(str(tmp_path / name)).close()
    assert [each.name for each in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("mysql://me:hush@127.0.0.1/x", "not supported"),
        ("postgresql://me:hush@127.0.0.1:port/x", "cannot be read"),
        ("postgresql://me:a@hush@127.0.0.1/x", "%40"),
        ("sqlite://harvest.db", "three slashes"),
        ("/no/such/folder/x.db", "does not exist"),
        ("none", "no database"),
        (__file__, "not a SQLite database"),
    ],
)
def test_a_bad_url_is_refused_without_showing_its_password(url, cause):
    with pytest.raises(InputError, match=cause) as caught:
        Database(url)
    assert "hush" not in str(caught.value)


def test_the_shown_url_has_no_password(postgres_url):
    with Database(postgres_url.replace("@", ":hush@") + "?password=hush") as database:
        assert database.shown_url == postgres_url


def test_a_missing_driver_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    with pytest.raises(InputError, match=r"desdl-scrapy\[postgresql\]"):
        Database("postgresql://127.0.0.1/x")


def test_reading_creates_nothing(database_url, tmp_path):
    with pytest.raises(InputError, match="no harvest is stored"):
        Database(database_url, create=False)
    assert list(tmp_path.iterdir()) == []


def test_a_newer_format_is_refused(db, database_url):
    with db.transaction() as connection:
        connection.exec_driver_sql("UPDATE desdl_format SET version = 99")
    with pytest.raises(InputError, match=r"format version 99.*upgrade"):
        Database(database_url)


def test_many_workers_may_create_one_database_and_one_table_at_once(database_url):
    def work(number):
        with Database(database_url) as database:
            harvest(database, page("/", {"Name": "a", f"c{number}": [1]}), site=f"s{number}")

    with ThreadPoolExecutor(4) as workers:
        list(workers.map(work, range(4)))
    with Database(database_url) as database:
        assert len(state(database)) == 4


def test_a_reader_keeps_its_view_while_a_run_is_published(db):
    before = [item(str(n)) | {"Tags": ["x"]} for n in range(1500)]
    harvest(db, page("/", *before))
    with closing(read_objects(db, "Shop")) as objects:
        next(objects)
        harvest(db, page("/", item("new")))
        assert [each["Tags"] for each in objects] == [["x"]] * 1499


def test_a_lock_that_lasts_is_a_transient_error(database_url, monkeypatch):
    monkeypatch.setattr(module, "LOCK_SECONDS", 0.1)
    with Database(database_url) as database, database.transaction() as holder:
        holder.exec_driver_sql("UPDATE desdl_format SET publications = 0")
        with pytest.raises(StoreError, match="locked by another program") as caught:
            harvest(database, page("/"))
    assert caught.value.transient


def test_a_full_disk_leaves_the_table_as_it_was(tmp_path):
    with Database(str(tmp_path / "x.db")) as database:
        store_objects(database, PRODUCT_LIST, "T")
        with database.transaction() as connection:
            connection.exec_driver_sql("PRAGMA max_page_count = 100")
        with pytest.raises(StoreError, match="the disk is full") as caught:
            store_objects(database, PRODUCT_LIST * 3000, "T")
        assert (caught.value.exit_code, caught.value.transient) == (1, False)
        assert state(database, "T") == PRODUCT_LIST


def test_a_full_disk_on_the_server_leaves_the_table_as_it_was(postgres_url):
    with Database(postgres_url) as database:
        store_objects(database, PRODUCT_LIST, "T")
        # A test cannot fill the server's disk, so the last relation to be loaded gives its error.
        with database.transaction() as connection:
            connection.exec_driver_sql("""
                CREATE FUNCTION fill() RETURNS trigger LANGUAGE plpgsql
                AS 'BEGIN RAISE disk_full; END';
                CREATE TRIGGER fill BEFORE INSERT ON "T_Info3" EXECUTE FUNCTION fill()""")
        with pytest.raises(StoreError, match="the disk is full") as caught:
            store_objects(database, PRODUCT_LIST * 500, "T")
        assert (caught.value.exit_code, caught.value.transient) == (1, False)
        assert state(database, "T") == PRODUCT_LIST
        with database.reading() as connection:
            assert connection.exec_driver_sql('SELECT count(*) FROM "T"').scalar() == 3


@pytest.mark.slow
def test_a_lost_connection_stores_nothing_and_the_next_try_works():
    with Postgres() as server, Database(server.create_database()) as database:

        def interrupted():
            yield from PRODUCT_LIST * 500
            server.stop()

        store_objects(database, PRODUCT_LIST, "T")
        for objects in (interrupted(), PRODUCT_LIST):
            with pytest.raises(StoreError, match="no connection to the server") as caught:
                store_objects(database, objects, "T")
            assert caught.value.transient
        server.start()
        assert state(database, "T") == PRODUCT_LIST
        server.restart()
        assert state(database, "T") == PRODUCT_LIST


def test_a_stalled_writer_loses_its_locks(postgres_url, monkeypatch):
    with Database(postgres_url) as database:
        monkeypatch.setattr(module, "STALL_SECONDS", 0.05)
        with pytest.raises(StoreError) as caught, database.transaction():
            time.sleep(0.5)
    assert caught.value.transient


def test_a_database_that_does_not_exist_is_not_worth_retrying(postgres_url):
    with pytest.raises(StoreError, match="does not exist") as caught:
        Database(postgres_url + "x")
    assert not caught.value.transient


def test_a_database_of_format_1_can_be_read_and_harvested_into(tmp_path):
    """The dump is a promise to users: it is never made again."""
    with closing(sqlite3.connect(tmp_path / "old.db")) as connection:
        connection.executescript(Path(__file__).with_name("format1.sql").read_text("utf-8"))
    with Database(str(tmp_path / "old.db")) as database:
        assert state(database, "ProductList") == PRODUCT_LIST
        assert state(database, run=2) == [item("a", 9.99), item("b"), item("b")]
        assert changes(database) == [("changed", "a")]
        assert store_objects(database, PRODUCT_LIST, "ProductList")[1].added == 0
        counts = harvest(database, page("/", item("a", 7), item("b"), item("b")))
        assert (counts.added, counts.changed, counts.removed) == (0, 1, 0)


def test_an_sqlite_that_is_too_old_is_refused_with_its_version(monkeypatch, tmp_path):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.34.1")
    with pytest.raises(InputError, match=r"SQLite 3\.34\.1, and 3\.35 or later is needed"):
        Database(str(tmp_path / "harvest.db"))


def test_a_row_that_is_too_wide_for_postgresql_is_explained(postgres_url):
    row = {f"column{n}": f"twenty letters {n:05}" for n in range(480)}
    with Database(postgres_url) as database, pytest.raises(DesdlError, match="too wide for Post"):
        store_objects(database, [row], "wide")
