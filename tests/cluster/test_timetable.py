"""Reading the timetable, and telling what is due."""

import os
import re
import tomllib
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from packaging.requirements import Requirement

from desdl_scrapy.cluster.agenda import Agenda
from desdl_scrapy.cluster.retention import Retention
from desdl_scrapy.cluster.run_requests import RunRequest
from desdl_scrapy.cluster.timetable import TIMETABLE_FILE, load_timetable
from desdl_scrapy.errors import InputError
from desdl_scrapy.script import sites
from tests.cluster.shop import SCRIPT
from tests.support import ROOT

PARAMS = '<PARAM NAME="Category" DEFAULT=""/><PARAM NAME="key" SECRET="true" ENV="SHOP_KEY"/>'
RUN = '[[run]]\nsite = "shop"\ncron = "0 6 * * *"\n'


@pytest.fixture
def write(inside):
    for name, attributes in {"shop": "", "serial": 'ORDER="strict"'}.items():
        parts = {"attributes": attributes, "head": PARAMS, "invoke": ""}
        inside.add_site(SCRIPT.format(name=name, url="http://127.0.0.1", **parts), name)
    return lambda text: inside.write(TIMETABLE_FILE, text)


def times(file, start, count):
    ([entry], _), moment = load_timetable(file), datetime.fromisoformat(start)
    return [f"{(moment := entry.next_after(moment)):%a %d %H:%M}" for _ in range(count)]


def test_the_shipped_timetable_is_empty_until_its_example_is_uncommented(write):
    shipped = (ROOT / TIMETABLE_FILE).read_text()
    assert load_timetable(write(shipped)) == ([], None)
    [entry], retention = load_timetable(write(re.sub(r"(?m)^# (?=\[\[|\w+ = )", "", shipped)))
    assert entry.request == RunRequest("shop", 2, {"Category": "books"}, {"DOWNLOAD_DELAY": "2"})
    assert retention == Retention(runs=10, days=365)


def test_a_strict_site_takes_one_worker(write):
    [entry], _ = load_timetable(write(RUN.replace("shop", "serial") + "nodes = 3"))
    assert entry.request.nodes == 1


@pytest.mark.parametrize(
    ("cron", "expected"),
    [
        ("0 6 * * 0", ["Sun 07 06:00", "Sun 14 06:00"]),
        ("0 6 2 * FRI", ["Tue 02 06:00", "Fri 05 06:00"]),
        ("@daily", ["Tue 02 00:00", "Wed 03 00:00"]),
    ],
)
def test_a_line_means_what_it_does_in_a_crontab(write, cron, expected):
    file = write('timezone = "UTC"\n' + RUN.replace("0 6 * * *", cron))
    assert times(file, "2027-02-01T12:00Z", 2) == expected


def test_a_daily_run_happens_once_on_each_day_that_the_clocks_change(write):
    file = write('timezone = "Europe/Lisbon"\n' + RUN.replace("0 6", "30 1"))
    assert times(file, "2027-03-27T12:00Z", 2) == ["Sun 28 01:00", "Mon 29 00:30"]
    assert times(file, "2027-10-30T12:00Z", 2) == ["Sun 31 00:30", "Mon 01 01:30"]


@pytest.mark.parametrize(
    ("cron", "expected"),
    [
        ("30 2 * * *", ["Mon 26 01:30", "Tue 27 01:30"]),
        ("30 * * * *", ["Sun 25 01:30", "Sun 25 02:30"]),
    ],
)
def test_in_the_hour_that_the_clocks_repeat_the_next_time_is_not_in_the_past(write, cron, expected):
    file = write('timezone = "Europe/Berlin"\n' + RUN.replace("0 6 * * *", cron))
    assert times(file, "2026-10-25T01:10Z", 2) == expected


def test_the_oldest_cronsim_that_we_allow_reads_seconds():
    needs = map(
        Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    )
    [allowed] = [each.specifier for each in needs if each.name == "cronsim"]
    assert "2.6" not in allowed and "2.7" in allowed


def test_the_sites_are_listed_once_however_many_runs_there_are(write, monkeypatch):
    read, site_name = [], sites.site_name
    monkeypatch.setattr(sites, "site_name", lambda file: read.append(file) or site_name(file))
    entries, _ = load_timetable(write(RUN * 20))
    assert (len(entries), len(read)) == (20, 2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (RUN + RUN.replace("shop", "shpo"), ":4: there is no site shpo in patterns; did you mean"),
        (RUN.replace("0 6", "0 25"), ":1: '0 25 * * *' is not a cron line (bad hour)"),
        (RUN.replace("* * *", "31 2 *"), "is not a cron line"),
        (RUN + "node = 2", "node means nothing here; did you mean nodes?"),
        (RUN + 'nodes = "2"', "nodes must be a whole number"),
        ("keep_runs = 0\n" + RUN, "keep_runs cannot be 0; give 1 to"),
        (RUN + "keep_days = 30", "move it above the first [[run]]"),
        (RUN + "nodes = 0", "nodes cannot be 0"),
        (RUN + 'timezone = "UTC"', "move it above the first [[run]]"),
        ('timezone = "Europe/Lisboa"', "did you mean Europe/Lisbon?"),
        (RUN.replace("[[run]]", "[run]"), "run must be written [[run]]"),
        (RUN.replace('"shop"', "shop"), "it is not TOML (Invalid value (at line 2"),
        ('[[run]]\nsite = "shop"', "this run has no cron"),
        (RUN + 'arguments = {KEY = "x"}', "secret key cannot be a job's argument; set SHOP_KEY"),
        (RUN + "arguments = {colour = 1}", "shop has no PARAM colour"),
        (RUN + 'settings = {DESDL_DB = "x"}', "DESDL_DB cannot be set for a scheduled run"),
        (RUN + 'settings = {DOWNLOAD_DELAY = "slow"}', 'DOWNLOAD_DELAY cannot be "slow"'),
    ],
)
def test_a_mistake_is_named_with_its_place(write, text, message):
    with pytest.raises(InputError, match=re.escape(message)) as raised:
        load_timetable(write(text))
    assert "timetable.toml" in str(raised.value)


@settings(max_examples=150, suppress_health_check=list(HealthCheck))
@given(st.lists(st.text("0123456789*/-,#LWmon", min_size=1, max_size=4) | st.just("*"), max_size=6))
def test_any_cron_line_is_read_or_refused(write, fields):
    try:
        [entry], _ = load_timetable(write(RUN.replace("0 6 * * *", " ".join(fields))))
    except InputError as error:
        assert "is not a cron line" in error.cause
    else:
        assert entry.next_after(now := datetime.now(UTC)) > now


def test_times_that_were_missed_fall_due_once(write):
    timetable = Agenda(write(RUN))
    timetable.advance(datetime.now(UTC) + timedelta(days=3))
    timetable.advance(datetime.now(UTC) + timedelta(days=5))
    assert timetable.due == [RunRequest("shop")]


def test_an_edited_timetable_is_read_again_and_a_broken_one_leaves_the_last_in_force(write, caplog):
    timetable = Agenda(write(RUN))
    for stamp, text in enumerate([RUN.replace("shop", "serial"), "[[run"]):
        os.utime(write(text), (stamp, stamp))
        timetable.advance(datetime.now(UTC))
    timetable.advance(datetime.now(UTC) + timedelta(days=2))
    assert timetable.due == [RunRequest("serial")]
    assert "The last timetable stays in force" in caplog.text
