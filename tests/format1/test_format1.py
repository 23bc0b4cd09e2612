"""A user's project of format version 1. Its files are a promise: they are never made again.

Run 1 harvested a shop, run 2 repaired its pattern, and run 3 was interrupted.
"""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from desdl_scrapy.cluster.timetable import load_timetable, timetable_file
from desdl_scrapy.prices.decisions import read_decisions
from desdl_scrapy.store.database import Database
from tests.support import FAST, json_lines

HERE = Path(__file__).parent
REPLAY = (*FAST, "-s", "ROBOTSTXT_OBEY=False", "-s", "DESDL_REPLAY=patterns/shop/recorded")


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    shutil.copytree(HERE / "project", tmp_path, dirs_exist_ok=True)
    with closing(sqlite3.connect(tmp_path / "harvest.db")) as connection:
        connection.executescript((HERE / "harvest.sql").read_text("utf-8"))
    monkeypatch.chdir(tmp_path)


def test_its_interrupted_run_resumes_from_its_recording_with_its_repair(desdl, database_url):
    if not database_url.startswith("sqlite"):
        assert desdl("copy", database_url).returncode == 0
    env = {"SHOP_TOKEN": "open-sesame", "DESDL_DB": database_url}
    done = desdl("run", "shop", "--resume", *REPLAY, env=env)
    assert "24 records (1 changed)\nRun 3 is stored" in done.stderr
    [change] = json_lines(desdl("changes", env=env).stdout)
    assert (change["price"], change["_pattern"]) == (1.5, "shelf.oep.json v2")


def test_its_examples_teach_a_pattern_that_reads_what_its_own_does(desdl):
    assert desdl("learn", "patterns/shop/examples.json", "-o", "new.oep.json").returncode == 0
    old, new = (
        json_lines(desdl("extract", pattern, "patterns/shop/0.html").stdout)
        for pattern in ("patterns/shop/shelf.oep.json", "new.oep.json")
    )
    assert (len(old), old) == (8, new)


def test_its_timetable_and_its_decisions_open():
    [entry], _ = load_timetable(timetable_file())
    assert (entry.request.site, entry.cron) == ("shop", "30 6 * * mon-fri")
    with Database("harvest.db") as database:
        [decision] = read_decisions(database)
    assert (decision.one, decision.other, decision.same) == ("north:1", "south:2", False)
