"""Choosing nodes, keeping runs apart, and the webhook. Real nodes are in test_scrapyd.py."""

import json
import threading
from dataclasses import dataclass, field, replace

import pytest

from desdl_scrapy.cluster import jobs, supervisor, webhook
from desdl_scrapy.cluster.dispatches import (
    CLUSTER_TABLES,
    Dispatch,
    OverlapError,
    adopt_orphans,
    open_dispatch,
    save_dispatch,
)
from desdl_scrapy.cluster.jobs import RunJobs
from desdl_scrapy.cluster.nodes import JobState, NodeError
from desdl_scrapy.cluster.run_requests import RunRequest
from desdl_scrapy.cluster.scheduler import Scheduler
from desdl_scrapy.cluster.scrapyd import Scrapyd
from desdl_scrapy.cluster.supervisor import Supervisor
from desdl_scrapy.cluster.webhook import RunEnding, Webhook
from desdl_scrapy.errors import InputError
from desdl_scrapy.store.history.runs import State, start_run
from desdl_scrapy.store.queue.workers import add_worker
from tests.support import Reply


@dataclass
class StandIn:
    name: str
    busy: int | None = 0  # None: it is down
    deployed: tuple = ("1",)
    fate: JobState = JobState.RUNNING
    started: list = field(default_factory=list)
    stopped: list = field(default_factory=list)

    def load(self):
        if self.busy is None:
            raise NodeError("does not answer", at=self.name)
        return self.busy

    def versions(self):
        return list(self.deployed)

    def start(self, job):
        self.started.append(job.id)

    def state(self, job):
        return self.fate

    def stop(self, job):
        self.stopped.append(job.id)

    def last_words(self, job):
        return "the PARAM key has no value"


def recruited(count, *nodes):
    dispatch = Dispatch(1, RunRequest("shop", count))
    team = RunJobs(dispatch, nodes, share_nodes=False)
    team.recruit()
    return team, dispatch


@pytest.fixture
def transaction(any_project):
    any_project.database.ensure(*CLUSTER_TABLES)
    return any_project.database.transaction


@pytest.fixture
def hook(serve, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(webhook, "WEBHOOK_PAUSES", (0, 0, 0))
    return serve({"*": "thanks"})


def test_workers_go_to_the_least_busy_nodes_that_are_up_and_have_the_newest_version():
    nodes = [
        StandIn(name, busy, ("1", "2")) for name, busy in zip("abcd", [3, None, 1, 2], strict=True)
    ]
    _, dispatch = recruited(2, *nodes, StandIn("outdated"))
    assert (list(dispatch.jobs.values()), dispatch.version) == (["c", "d"], "2")


def test_a_run_makes_do_with_fewer_nodes_and_takes_on_one_that_comes_back():
    late = StandIn("late", None)
    team, dispatch = recruited(2, StandIn("a"), late)
    assert list(dispatch.jobs.values()) == ["a"]
    late.busy = 0
    team.recruit()
    assert list(dispatch.jobs.values()) == ["a", "late"]


def test_heartbeats_outrank_what_a_node_says_of_a_job(monkeypatch):
    monkeypatch.setattr(jobs, "GRACE_SECONDS", 0)
    team, _ = recruited(1, node := StandIn("a"))
    [job] = node.started
    assert team.drop_lost({job: JobState.RUNNING}, beating=[]) == 0  # it is still starting
    assert team.drop_lost({job: JobState.UNKNOWN}, beating=[job]) == 0
    assert team.drop_lost({job: JobState.RUNNING}, beating=[]) == 1
    assert node.stopped == [job]


def test_a_run_whose_workers_cannot_start_is_given_up_with_their_words(project, hook, monkeypatch):
    monkeypatch.setattr(supervisor, "TICK_SECONDS", 0.01)
    project.database.ensure(*CLUSTER_TABLES)
    with project.database.transaction() as connection:
        dispatch = open_dispatch(connection, RunRequest("shop"))
    node = StandIn("a", fate=JobState.ENDED)

    Supervisor(project.database, dispatch, [node], Webhook(hook.url), waits_for_nodes=True).run()

    [message] = [json.loads(request.body) for request in hook.log]
    assert (message["event"], message["text"]) == ("failed", "shop: run 1 was given up")
    assert "did not start (the PARAM key has no value)" in message["cause"]
    assert (len(node.started), project.runs()[0].state) == (2, State.ABANDONED)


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
        assert adopt_orphans(connection) == []
        old.jobs["job"] = "node1"
        save_dispatch(connection, old, release=True)
        [new] = adopt_orphans(connection)
        assert replace(new, supervisor=old.supervisor) == old
        assert (save_dispatch(connection, old), save_dispatch(connection, new)) == (False, True)


def test_nodes_on_other_machines_cannot_share_sqlite(project):
    with pytest.raises(InputError, match="cannot share a SQLite file"):
        Scheduler(project.url, [Scrapyd("far", "http://node.invalid", "shops")], Webhook(None))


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

    Webhook(hook.url).announce(RunEnding("shop", run))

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
