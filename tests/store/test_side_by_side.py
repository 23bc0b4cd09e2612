"""Turns that go side by side on PostgreSQL, with both transactions open at once."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from time import sleep

import pytest

from desdl_scrapy.store.database import Database
from desdl_scrapy.store.errors import StoreError
from desdl_scrapy.store.history.writing import Layout, Record
from desdl_scrapy.store.locks import LockNeededError
from desdl_scrapy.store.queue.results import FinishedInvocation
from desdl_scrapy.store.queue.turns import Turn
from tests.store.test_turns import Seeded, done, names, page

pytestmark = pytest.mark.slow


@pytest.fixture
def team(postgres_url):
    """A run and two settled workers, each of which has stored a page and holds another."""
    with Database(postgres_url) as database:
        (run := Seeded(database)).seed("abcdefgh")
        workers, held = [run.join(), run.join()], []
        for worker in workers:
            for _ in range(2):  # the second reserves its ids
                held += run.turn(worker, wanted=1).leases
        for worker, lease in zip(workers, held[::2], strict=True):
            run.turn(worker, finished=[done(lease)], running=[0])
        run.turn(workers[0], finished=[done(*run.turn(workers[0], wanted=1).leases)], running=[0])
        yield run, *zip(workers, held[1::2], strict=True)


@contextmanager
def open_turn(run, worker, **turn):
    with run.database.transaction() as connection:
        yield worker.take_side_by_side(connection, Turn(**turn))


def committed_turn(run, worker, **turn):
    with open_turn(run, worker, **turn) as result:
        return result


def wait_until_one_waits(run):
    for _ in range(1000):
        with run.database.reading() as connection:
            if connection.exec_driver_sql("SELECT 1 FROM pg_locks WHERE NOT granted").first():
                return
        sleep(0.01)
    pytest.fail("no transaction waits")


def test_neither_waits_for_the_other_and_their_counts_add_up(team):
    run, (one, b), (other, d) = team
    with open_turn(run, one, finished=[done(b, [page("x")])], wanted=1) as first:
        second = committed_turn(run, other, finished=[done(d, [page("y")])], wanted=1)
    assert (names(first), names(second)) == (["f"], ["g"])
    assert run.stored() == ["a", "b", "c", "d", "e"]
    for _ in range(2):  # a newcomer's turn adds the workers' tallies into the run's, once
        counts = run.turn(run.join()).counts
        assert (counts.done, counts.invoked) == (5, 2)


@pytest.mark.parametrize(
    "same",
    [{"children": [page("x")]}, {"records": [Record(Layout("pages"), {"Name": "twin"})]}],
    ids=["link", "object"],
)
def test_of_two_that_bring_the_same_at_once_one_is_refused(team, same):
    run, (one, b), (other, d) = team
    first, second = ([FinishedInvocation(each.id, each.address, **same)] for each in (b, d))
    with ThreadPoolExecutor() as pool:
        with open_turn(run, one, finished=first):
            late = pool.submit(committed_turn, run, other, finished=second)
            wait_until_one_waits(run)
        with pytest.raises(StoreError, match="duplicate key"):
            late.result()
    again = run.turn(other, finished=second, wanted=8)
    assert (names(again).count("x"), run.stored().count("twin")) == (
        (1, 0) if "children" in same else (0, 2)
    )


def test_a_new_column_needs_the_lock(team):
    run, (one, b), _ = team
    wider = [Record(Layout("pages"), {"Name": "b", "Price": 1})]
    with pytest.raises(LockNeededError):
        committed_turn(run, one, finished=[FinishedInvocation(b.id, "b", records=wider)])


def test_a_lease_comes_with_the_cookies_of_the_page_that_invoked_it(team):
    run, (one, b), (other, _) = team
    committed_turn(run, one, finished=[done(b, [page("x", 1)])], session={"sid": b"new"})
    result = committed_turn(run, other, wanted=1)
    assert (names(result), result.session) == (["x"], {"sid": b"new"})
