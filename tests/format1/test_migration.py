"""A database of format 1 becomes the one that this release would have made."""

import os
import socket
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from desdl_scrapy.store import migrations
from desdl_scrapy.store.database import Database
from desdl_scrapy.store.errors import StoreError
from desdl_scrapy.store.history.reading import read_objects
from desdl_scrapy.store.history.stories import read_story
from desdl_scrapy.store.schema import FORMAT_VERSION, metadata
from desdl_scrapy.store.tables.catalogue import find_table
from tests.store.harvests import sql


@pytest.fixture
def file(tmp_path):
    with closing(sqlite3.connect(tmp_path / "harvest.db")) as connection:
        connection.executescript((Path(__file__).parent / "harvest.sql").read_text("utf-8"))
    return str(tmp_path / "harvest.db")


def dump(file):
    with closing(sqlite3.connect(file)) as connection:
        return list(connection.iterdump())


def test_the_migrated_tables_are_those_of_the_schema(file):
    with Database(file) as database, database.reading() as connection:
        entries = find_table(connection, "shop").entries
        ours = {*metadata.tables, entries.name}
        options = {"include_object": lambda _, name, kind, *__: kind != "table" or name in ours}
        context = MigrationContext.configure(connection, opts=options)
        assert compare_metadata(context, [metadata, entries.metadata]) == []
        assert sql(database, "SELECT count(_seen) FROM shop_current") == [(24,)]


def test_reading_leaves_an_older_database_as_it_is_and_gives_what_the_newer_does(file, desdl):
    before = dump(file)
    with Database(file, create=False) as database:
        objects = list(read_objects(database, "shop"))
        story = read_story(database, "shop", [objects[0]["name"]])
    assert desdl("status", "--db", file).returncode == 0
    assert (dump(file), story[0]["_change"]) == (before, "added")
    with Database(file) as database:
        assert list(read_objects(database, "shop")) == objects


def test_workers_that_start_at_once_upgrade_it_once(file):
    def version(_):
        with Database(file) as database:
            return sql(database, "SELECT version FROM desdl_format")

    with ThreadPoolExecutor(4) as workers:
        assert list(workers.map(version, range(4))) == [[(FORMAT_VERSION,)]] * 4


def test_an_upgrade_that_is_broken_off_leaves_nothing_behind(file, monkeypatch):
    def kill(*arguments):
        raise KeyboardInterrupt

    before = dump(file)
    monkeypatch.setattr(migrations, "find_table", kill)  # the last step
    with pytest.raises(KeyboardInterrupt):
        Database(file)
    assert dump(file) == before


def test_it_is_not_upgraded_under_a_live_worker_of_the_older_release(file):
    row = (99, 3, socket.gethostname(), os.getpid(), None, time.time(), 30, 0)
    with closing(sqlite3.connect(file)) as connection, connection:
        connection.execute("INSERT INTO desdl_workers VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)
    with pytest.raises(StoreError, match=f"older release.*stop process {os.getpid()}"):
        Database(file)
