"""The scheduler's rules, with stand-ins for nodes. Real nodes are in test_scrapyd.py."""

import json
import threading
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import Engine, event

from desdl_scrapy.cluster import monitor, scheduler, supervisor, webhook
from desdl_scrapy.cluster.dispatches import (
    OverlapError,
    adopt_orphans,
    open_dispatch,
    save_dispatch,
    stop_site,
)
from desdl_scrapy.cluster.endings import RunEnding
from desdl_scrapy.cluster.nodes import JobState, NodeError, NodeStatus
from desdl_scrapy.cluster.retention import Pruner, Retention
from desdl_scrapy.cluster.run_requests import RunRequest
from desdl_scrapy.cluster.scheduler import Scheduler
from desdl_scrapy.cluster.summaries import summarize
from desdl_scrapy.cluster.targets import find_nodes
from desdl_scrapy.cluster.webhook import Webhook
from desdl_scrapy.errors import InputError
from desdl_scrapy.store.history.runs import State, get_run, start_run, update_run
from desdl_scrapy.store.queue.workers import add_worker
from tests.support import Reply, wait_until


@dataclass
class StandIn:
    """A node that runs `processes` jobs at once, and queues the rest. No job joins its run."""

    name: str
    busy: int = 0  # with another project's jobs
    deployed: tuple = ("1",)
    processes: int = 100
    slots: int | None = None
    is_down: bool = False
    is_deaf: bool = False  # its jobs end only when they are killed
    fate: JobState = JobState.RUNNING
    started: list = field(default_factory=list)
    stopped: list = field(default_factory=list)
    ended: list = field(default_factory=list)
    polls: int = 0

    def status(self):
        self.polls += 1
        if self.is_down:
            raise NodeError("does not answer", at=self.name)
        ids = [*map(str, range(self.busy)), *(job.id for job in self.started)]
        live = enumerate(id for id in ids if id not in self.ended)
        jobs = {id: self.fate if n < self.processes else JobState.PENDING for n, id in live}
        return NodeStatus(jobs | dict.fromkeys(self.ended, JobState.ENDED), self.deployed)

    def start(self, job):
        self.started.append(job)

    def stop(self, job, *, kill=False):
        self.stopped.append((job.id, kill))
        if kill or not self.is_deaf:
            self.ended.append(job.id)

    def last_error(self, job):
        return "the PARAM key has no value"

    def settle(self):
        """Waits until the scheduler has had several more turns."""
        goal = self.polls + 5
        wait_until(lambda: self.polls >= goal)


@pytest.fixture
def schedule(monkeypatch):
    """Runs the requests on the nodes, in the background and at a quick pace."""
    for module, name in [(scheduler, "TICK"), (scheduler, "CHECK"), (monitor, "STOP")]:
        monkeypatch.setattr(module, f"{name}_SECONDS", 0.01)

    def start(project, requests, *nodes, hook=None):
        running = stack.enter_context(Scheduler(project.database, nodes, Webhook(hook)))
        (thread := threading.Thread(target=running.run_now, args=(requests,))).start()
        stack.callback(thread.join)
        stack.callback(running.stopping.set)
        return thread

    with ExitStack() as stack:
        yield start


@pytest.fixture
def transaction(any_project):
    return any_project.database.transaction


@pytest.fixture
def hook(serve, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(webhook, "WEBHOOK_PAUSES", (0, 0, 0))
    return serve({"*": "thanks"})


def sites(count):
    return [RunRequest(f"site{number}") for number in range(count)]


def test_workers_go_to_the_least_busy_nodes_that_are_up_and_have_the_newest_version(
    project, schedule
):
    nodes = [StandIn(str(busy), busy, ("1", "2")) for busy in (3, 1, 2)]
    nodes += [StandIn("outdated"), StandIn("down", 0, ("1", "2"), is_down=True)]
    schedule(project, [RunRequest("shop", 2)], *nodes)
    nodes[0].settle()
    assert [[job.version for job in node.started] for node in nodes] == [[], ["2"], ["2"], [], []]


def test_a_run_makes_do_with_fewer_nodes_and_takes_on_one_that_comes_back(project, schedule):
    early, late = StandIn("early"), StandIn("late", is_down=True)
    schedule(project, [RunRequest("shop", 2)], early, late)
    early.settle()
    late.is_down = False
    wait_until(lambda: late.started)
    assert len(early.started) == 1


def test_a_node_that_hangs_does_not_hold_up_the_others(project, schedule, monkeypatch):
    monkeypatch.setattr(scheduler, "POLL_SECONDS", 0.05)
    hanging, well, released = StandIn("hanging"), StandIn("well"), threading.Event()
    hanging.status = lambda: released.wait(60) and StandIn.status(hanging)
    schedule(project, sites(3), hanging, well)
    wait_until(lambda: len(well.started) == 3, 30)
    released.set()


@pytest.mark.parametrize(("slots", "sent"), [(3, 3), (None, 4)])
def test_a_node_is_sent_a_job_a_slot_and_one_more_if_its_slots_are_not_known(
    project, schedule, slots, sent
):
    schedule(project, sites(10), node := StandIn("a", processes=3, slots=slots))
    wait_until(lambda: len(node.started) >= sent)
    node.settle()
    assert len(node.started) == sent

    stop_site(project.database, "site0")
    wait_until(lambda: len(node.started) > sent)
    node.settle()
    assert [job.run for job in node.started] == list(range(1, sent + 2))


def test_every_run_gets_a_first_worker_before_any_gets_a_second(project, schedule):
    nodes = StandIn("a", slots=1), StandIn("b", slots=1)
    schedule(project, [RunRequest("wide", 2), RunRequest("narrow")], *nodes)
    nodes[0].settle()
    assert [job.request.site for node in nodes for job in node.started] == ["wide", "narrow"]


def test_a_job_that_is_queued_on_a_full_node_moves_to_a_free_one(project, schedule, monkeypatch):
    monkeypatch.setattr(supervisor, "QUEUE_SECONDS", 0)
    full, free = StandIn("full", busy=1, processes=1), StandIn("free", is_down=True)
    schedule(project, sites(1), full, free)
    full.settle()
    assert (len(full.started), full.stopped) == (1, [])
    free.is_down = False
    wait_until(lambda: free.started and full.stopped)


def test_runs_that_wait_for_a_slot_cost_no_thread_connection_or_query(any_project, schedule):
    threads, queries = threading.active_count(), []
    schedule(any_project, sites(60), node := StandIn("a", slots=1))
    node.settle()

    def note(connection, *details):
        queries.append(connection.connection.dbapi_connection)

    event.listen(Engine, "before_cursor_execute", note)
    polls = node.polls
    node.settle()
    event.remove(Engine, "before_cursor_execute", note)

    assert 0 < len(queries) < 30 * (node.polls - polls + 1)
    assert len(set(queries)) == 1
    assert threading.active_count() - threads <= 1 + scheduler.NODE_THREADS


def test_a_silent_worker_that_will_not_stop_is_killed_and_its_slot_is_used_again(
    project, schedule, monkeypatch
):
    monkeypatch.setattr(supervisor, "GRACE_SECONDS", 0)
    schedule(project, sites(1), node := StandIn("a", slots=1, is_deaf=True))
    node.settle()
    [job] = node.started  # it is still starting, so its silence is no loss
    with project.database.transaction() as connection:
        add_worker(connection, job.run, job.id, patience=2)

    wait_until(lambda: len(node.started) == 2)

    assert node.stopped == [(job.id, False), (job.id, True)]


def test_a_worker_with_a_heartbeat_is_kept_while_its_node_does_not_answer(
    project, schedule, monkeypatch
):
    monkeypatch.setattr(supervisor, "GRACE_SECONDS", 0)
    schedule(project, sites(1), node := StandIn("a"))
    [job] = wait_until(lambda: node.started)
    with project.database.transaction() as connection:
        add_worker(connection, job.run, job.id, patience=300)
    node.is_down = True
    node.settle()
    assert node.stopped == []


def test_a_run_that_is_being_published_does_not_hold_up_the_others(postgres_project, schedule):
    schedule(postgres_project, sites(2), node := StandIn("a"))
    node.settle()
    with postgres_project.database.transaction() as connection:
        get_run(connection, 1, lock=True)
        node.ended.append(node.started[1].id)
        wait_until(lambda: len(node.started) == 3, 25)
    assert node.stopped == []


def test_a_run_whose_workers_cannot_start_is_given_up_with_their_words(project, hook, schedule):
    node = StandIn("a", fate=JobState.ENDED)

    schedule(project, [RunRequest("shop")], node, hook=hook.url).join(60)

    [message] = [json.loads(request.body) for request in hook.log]
    assert (message["event"], message["text"]) == ("failed", "shop: run 1 was given up")
    assert message["state"] == "abandoned"
    assert "did not start (the PARAM key has no value)" in message["cause"]
    assert (len(node.started), project.runs()[0].state) == (2, State.ABANDONED)


@pytest.mark.parametrize(
    ("retention", "pruned"),
    [
        (Retention(runs=3, days=None), [True, False, False, False]),
        (Retention(runs=None, days=25), [True, True, False, False]),
        (Retention(runs=3, days=5), [True, False, False, False]),
        (Retention(runs=None, days=0), [True, True, True, False]),
    ],
)
def test_retention_keeps_a_run_that_either_of_its_limits_keeps(project, retention, pruned):
    with project.database.transaction() as connection:
        for days in (40, 30, 20, 10):
            run = start_run(connection, "shop", {}, "").id
            started = datetime.now(UTC) - timedelta(days=days)
            update_run(connection, run, state="published", publication=run, started=started)

    Pruner(project.database).tick(retention, has_run_ended=False)

    wait_until(lambda: project.runs()[0].pruned)
    assert [run.pruned for run in project.runs()] == pruned


def test_of_schedulers_that_start_a_site_at_once_only_one_does(any_project, transaction):
    together, refusals = threading.Barrier(4), []

    def start():
        together.wait()
        try:
            with transaction() as connection:
                open_dispatch(connection, RunRequest("shop"))
        except OverlapError as error:
            refusals.append(error.cause)

    threads = [threading.Thread(target=start) for _ in range(4)]
    [thread.start() for thread in threads], [thread.join() for thread in threads]
    assert refusals == ["shop is running already, as run 1"] * 3


def test_a_run_that_a_person_started_is_not_overlapped_and_other_sites_go_ahead(transaction):
    with transaction() as connection:
        add_worker(connection, start_run(connection, "shop", {}, "hash").id, None, 300)
        assert open_dispatch(connection, RunRequest("other")).run == 2
        with pytest.raises(OverlapError):
            open_dispatch(connection, RunRequest("shop"))


def test_only_a_run_without_a_supervisor_is_adopted_and_the_old_one_is_then_shut_out(transaction):
    with transaction() as connection:
        old = open_dispatch(connection, RunRequest("shop", 2, {"a": "b"}))
        assert adopt_orphans(connection, []) == []
        old.jobs["job"] = "node1"
        save_dispatch(connection, old, release=True)
        [new] = adopt_orphans(connection, [])
        assert replace(new, supervisor=old.supervisor) == old
        assert (save_dispatch(connection, old), save_dispatch(connection, new)) == (False, True)


def test_nodes_on_other_machines_cannot_share_sqlite(inside):
    inside.write("scrapy.cfg", "[deploy:far]\nurl = http://node.invalid")
    with pytest.raises(InputError, match="cannot share a SQLite file"):
        find_nodes(inside.url)


def test_slots_are_set_for_this_machine_or_for_each_node(inside, monkeypatch):
    monkeypatch.setenv("DESDL_SLOTS", "3")
    assert [node.slots for node in find_nodes(inside.url)] == [3]
    config = "[deploy:a]\nurl = http://localhost\n[deploy:b]\nurl = http://localhost\nslots = "
    inside.write("scrapy.cfg", config + "2")
    assert [node.slots for node in find_nodes(inside.url)] == [None, 2]
    inside.write("scrapy.cfg", config + "0")
    with pytest.raises(InputError, match='the slots of b cannot be "0"'):
        find_nodes(inside.url)


@pytest.mark.parametrize(
    ("state", "report", "events"),
    [
        (State.PUBLISHED, {"tally": {"pages": 3}}, []),
        (State.PUBLISHED, {"tally": {"failed": 1}}, ["failed"]),
        (State.PUBLISHED, {"repairs": [{"pattern": "p.oep.json"}]}, ["repaired"]),
        (State.WITHHELD, {"health": [{"column": "Price"}]}, ["failed"]),
    ],
)
def test_the_webhook_hears_of_failures_and_repairs_only(project, hook, state, report, events):
    with project.database.transaction() as connection:
        run = replace(start_run(connection, "shop", {}, ""), state=state, report=report)
        summary = summarize(connection, run)

    Webhook(hook.url).announce(RunEnding("shop", summary))

    messages = [json.loads(request.body) for request in hook.log]
    assert [message["event"] for message in messages] == events
    for message in messages:
        assert [message[key] for key in ("health", "repairs")] == [
            report.get(key, []) for key in ("health", "repairs")
        ]


def test_a_webhook_that_fails_is_tried_again_and_its_address_is_not_logged(hook, caplog):
    hook.pages["*"] = Reply("busy", 503)
    Webhook(f"{hook.url}/hush").announce(RunEnding("shop", None, "no database"))
    assert len(hook.log) == 3
    assert "the webhook was not told (HTTP 503)" in caplog.text
    assert "hush" not in caplog.text
