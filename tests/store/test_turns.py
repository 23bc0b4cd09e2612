"""Workers' turns at the database, taken by hand, with a clock that the test moves."""

import random

import pytest

from desdl_scrapy.store.counts import Counts
from desdl_scrapy.store.database import Database
from desdl_scrapy.store.history.reading import read_objects
from desdl_scrapy.store.history.runs import start_run
from desdl_scrapy.store.history.writing import Harvest, Layout, Record
from desdl_scrapy.store.locks import LockNeededError
from desdl_scrapy.store.queue import invocations, open_runs, turns
from desdl_scrapy.store.queue.invocations import QueuedInvocation, Room
from desdl_scrapy.store.queue.results import FinishedInvocation
from desdl_scrapy.store.queue.turns import DEATHS_TO_SET_ASIDE, Turn, Turns, WorkerTerms, drop_jobs

PATIENCE = 30
ROWS_READ = """SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables
    WHERE relname = 'desdl_invocations'"""


def page(name, depth=0, **options):
    return QueuedInvocation(depth, name, b"", **{"fingerprint": name} | options)


def done(lease, children=()):
    records = [Record(Layout("pages"), {"Name": lease.address})]
    return FinishedInvocation(lease.id, lease.address, (), records, children)


def set_aside(lease, cause):
    return FinishedInvocation(lease.id, lease.address, failures=[cause])


def names(result):
    return [lease.address for lease in result.leases]


def ids(leases):
    return [lease.id for lease in leases]


class Seeded:
    def __init__(self, database):
        self.database, self.now = database, 1000.0
        with database.transaction() as connection:
            self.run = start_run(connection, "site", {}, "hash")

    def seed(self, pages, limit=None):
        with self.database.transaction() as connection:
            invocations.add(connection, self.run.id, map(page, pages), strict=False)
            open_runs.add_open_run(connection, open_runs.OpenRun(self.run.id, "", Counts(), limit))

    def join(self, concurrency=8, job=None, strict=False):
        terms = WorkerTerms(concurrency, strict, PATIENCE, job)
        worker = Turns(Harvest(self.run), terms, lambda *_: False, set_aside)
        with self.database.transaction() as connection:
            worker.join(connection)
        return worker

    def turn(self, worker, **turn):
        if worker.may_go_side_by_side(Turn(**turn)):
            try:
                with self.database.transaction() as connection:
                    return worker.take_side_by_side(connection, Turn(**turn))
            except LockNeededError:
                worker._harvest.forget_ids()
        with self.database.transaction() as connection:
            return worker.take(connection, Turn(**turn))

    def kill(self, job):
        with self.database.transaction() as connection:
            drop_jobs(connection, self.run.id, {job})

    def wait(self, seconds, *beating):
        for _ in range(0, seconds, 10):
            self.now += 10
            for worker in beating:
                self.turn(worker)

    def stored(self):
        objects = read_objects(self.database, "pages", run=self.run.id)
        return sorted(each["Name"] for each in objects)


@pytest.fixture
def run(database_url, monkeypatch):
    with Database(database_url) as database:
        run = Seeded(database)
        for module in ("queue.turns", "queue.workers"):
            monkeypatch.setattr(f"desdl_scrapy.store.{module}.clock", lambda *_, **__: run.now)
        yield run


def test_two_workers_never_hold_the_same_page(run):
    run.seed("abc")
    one, other = run.join(), run.join()
    assert names(run.turn(one, wanted=2)) == ["a", "b"]
    assert names(run.turn(other, wanted=2)) == ["c"]


def test_a_host_with_no_room_leaves_its_turn_to_the_hosts_behind_it(run):
    run.seed(f"http://{host}/{n}" for host in ("slow", "ann:pw@quick:81", "z") for n in range(9))
    leased = run.turn(run.join(), wanted=4, room=Room({"slow": 1}, 2))
    assert [each.host for each in leased.leases] == ["slow", "quick", "quick", "z"]


def test_a_run_is_not_drained_while_another_worker_holds_a_page(run):
    run.seed("a")
    one, other = run.join(), run.join()
    [lease] = run.turn(one, wanted=1).leases
    assert not run.turn(other, wanted=1).drained
    run.turn(one, finished=[done(lease)])
    assert run.turn(other, wanted=1).drained


def test_a_silent_workers_pages_pass_on_and_it_cannot_commit_them_too(run):
    run.seed("ab")
    stalled, other = run.join(), run.join()
    old = run.turn(stalled, wanted=2).leases
    run.wait(PATIENCE + 10, other)
    new = run.turn(other, wanted=8).leases

    run.turn(stalled, finished=[done(old[0], [page("stale child")])])
    run.turn(other, finished=[done(lease) for lease in new])
    last = run.turn(stalled, finished=[done(old[1])], wanted=8)

    assert (run.stored(), last.drained) == (["a", "b"], True)


def test_a_worker_taken_for_dead_gets_no_page_until_its_old_ones_have_ended(run):
    """Or a download that timed out in the stall would be taken for the new lease's result."""
    run.seed("a")
    stalled = run.join(job="stalled")
    [lease] = run.turn(stalled, wanted=1).leases
    run.kill("stalled")
    assert names(run.turn(stalled, running=[lease.id], wanted=8)) == []
    assert names(run.turn(stalled, finished=[done(lease)], wanted=8)) == ["a"]


def test_a_worker_taken_for_dead_gives_up_its_cookies_for_the_runs(run):
    run.seed("a")
    stalled, other = run.join(job="stalled"), run.join()
    run.kill("stalled")
    run.turn(other, session={"sid": b"fresh"})
    assert run.turn(stalled, session={"sid": b"stale"}).session == {"sid": b"fresh"}
    assert run.turn(other).session == {}


def test_an_outage_that_silences_every_worker_buries_none(run):
    run.seed("ab")
    one, other = run.join(), run.join()
    [lease] = run.turn(other, wanted=1).leases
    run.wait(2 * PATIENCE)
    assert names(run.turn(one, wanted=8)) == ["b"]
    assert names(run.turn(one, wanted=8)) == []
    assert run.turn(other, finished=[done(lease)]).counts.done == 1


def test_a_turn_whose_answer_was_lost_can_be_taken_again(run):
    run.seed("ab")
    worker = run.join()
    [lease] = run.turn(worker, wanted=1).leases
    turn = {"finished": [done(lease)], "wanted": 1}
    run.turn(worker, **turn)
    with run.database.transaction() as connection:
        worker.recover(connection, Turn(**turn))
    assert (names(run.turn(worker, **turn)), run.stored()) == (["b"], ["a"])


def test_repeats_are_skipped_whichever_worker_found_them_first(run):
    run.seed("ab")
    one, other = run.join(), run.join()
    [a], [b] = run.turn(one, wanted=1).leases, run.turn(other, wanted=1).leases
    run.turn(one, finished=[done(a, [page("x"), page("y", mark="y", once=True)])])
    again = [page("x"), page("y", fingerprint="y, other values", mark="y", once=True)]
    result = run.turn(other, finished=[done(b, again)], wanted=8)
    assert (names(result), result.counts.skipped) == (["x", "y"], 2)


def test_a_higher_priority_goes_first_and_then_the_deepest(run):
    run.seed("a")
    worker = run.join()
    [lease] = run.turn(worker, wanted=1).leases
    children = [page("plain"), page("deep", 2), page("urgent", priority=1)]
    assert names(run.turn(worker, finished=[done(lease, children)], wanted=2)) == ["urgent", "deep"]


def test_one_death_does_not_slow_the_run(run):
    run.seed("abc")
    run.turn(run.join(job="first"), wanted=3)
    run.kill("first")
    assert names(run.turn(run.join(), wanted=3)) == ["a", "b", "c"]


def test_a_page_that_keeps_killing_is_set_aside_and_its_neighbours_are_not(run):
    run.seed(["a", "poison", "z"])
    deaths, worker, finished = 0, run.join(job="job"), []
    while not (result := run.turn(worker, finished=finished, wanted=8)).drained:
        finished = [done(lease) for lease in result.leases]
        if "poison" in names(result):
            run.kill("job")
            deaths, worker, finished = deaths + 1, run.join(job="job"), []
    with run.database.reading() as connection:
        [failure] = open_runs.list_failures(connection, run.run.id)
    assert (run.stored(), deaths) == (["a", "z"], DEATHS_TO_SET_ASIDE)
    assert failure == {"url": "poison", "cause": "set aside, as 5 workers died while they held it"}


def test_a_newcomer_gets_its_share_only_once_the_first_worker_has_halted_and_is_idle(run):
    run.seed("abcdef")
    first = run.join(concurrency=4)
    alone = run.turn(first, wanted=6)
    held = ids(alone.leases)
    second = run.join(concurrency=4)

    told = run.turn(first, ready=held)
    assert (alone.share, told.share, told.ready_withdrawn) == (None, 0, False)
    assert run.turn(first, running=held[:3], ready=held[3:], is_halted=True).ready_withdrawn
    assert run.turn(second, wanted=6).share == 0

    run.turn(first, finished=[done(lease) for lease in alone.leases[:3]], is_halted=True)
    result = run.turn(second, wanted=6)
    assert (result.share, names(result), run.turn(first).share) == (2, ["d", "e", "f"], 2)


def test_workers_book_the_sites_delay_in_turn_and_pay_for_their_redirects(run):
    run.seed("abcdefgh")
    one, other = run.join(), run.join()

    def booked(worker, **turn):
        return [lease.wait for lease in run.turn(worker, delay=0.125, **turn).leases]

    assert booked(one, wanted=1) == [0]
    assert booked(other, wanted=1) == [0.125]
    assert booked(one, wanted=8, follow_ups=1) == [0.375]
    assert booked(other, wanted=8) == []


def test_in_strict_order_a_second_worker_stands_by_until_the_first_is_dead(run):
    run.seed("ab")
    first, second = (run.join(1, job, strict=True) for job in ("first", "second"))
    assert (names(run.turn(second, wanted=1)), names(run.turn(first, wanted=1))) == ([], ["a"])
    run.kill("first")
    assert names(run.turn(second, wanted=1)) == ["a"]


def test_a_limit_holds_for_the_workers_together(run):
    run.seed("abcdef", limit=3)
    one, other = run.join(), run.join()
    assert names(run.turn(one, wanted=2)) + names(run.turn(other, wanted=2)) == ["a", "b", "c"]


def test_a_turn_reads_few_rows_though_postgresqls_statistics_are_of_another_run(postgres_url):
    with Database(postgres_url) as database:
        Seeded(database).seed(map(str, range(2000)))
        with database.transaction() as connection:
            connection.exec_driver_sql("ALTER TABLE desdl_invocations SET (autovacuum_enabled=off)")
            connection.exec_driver_sql("ANALYZE")
        (run := Seeded(database)).seed(map(str, range(5000)))
        run.turn(run.join(job="dead"), wanted=1)
        run.kill("dead")
        [lease] = run.turn(worker := run.join(), wanted=1).leases
        with database.transaction() as connection:
            before = connection.exec_driver_sql(ROWS_READ).scalar()
            worker.take(connection, Turn([done(lease, [page("new")])], wanted=8))
            assert 0 < connection.exec_driver_sql(ROWS_READ).scalar() - before < 200


@pytest.mark.parametrize("seed", range(3))
def test_any_order_of_turns_stalls_and_lost_answers_stores_each_page_once(run, seed, monkeypatch):
    monkeypatch.setattr(turns, "DEATHS_TO_SET_ASIDE", 1000)
    chance, size = random.Random(seed), 60
    run.seed(["1"])
    holding = {job: [] for job in "xyz"}
    workers = {job: run.join(job=job) for job in holding}
    halted = dict.fromkeys(holding, True)

    def finish(lease):
        number = int(lease.address)
        links = [each for each in (2 * number, 2 * number + 1, number - 1) if 0 < each <= size]
        return done(lease, [page(str(each)) for each in links])

    for _ in range(5000):
        job = chance.choice("xyz")
        if chance.random() < 0.1:
            run.kill(job)  # wrongly: it goes on as if nothing had happened
        count = chance.randint(0, len(holding[job]))
        ended, holding[job] = holding[job][:count], holding[job][count:]
        turn = {"finished": [*map(finish, ended)], "running": ids(holding[job]), "wanted": 3}
        turn["is_halted"] = halted[job]
        if chance.random() < 0.1:
            run.turn(workers[job], **turn)
            with run.database.transaction() as connection:
                workers[job].recover(connection, Turn(**turn))
        if (result := run.turn(workers[job], **turn)).drained:
            break
        holding[job] += result.leases
        halted[job] = result.share == 0

    assert run.stored() == sorted(str(number) for number in range(1, size + 1))
