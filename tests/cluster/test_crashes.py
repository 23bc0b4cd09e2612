"""Real workers that are killed, stopped, or cut off from their database."""

import signal
import sqlite3
from contextlib import closing
from urllib.parse import parse_qs

from sqlalchemy import MetaData

from desdl_scrapy.store.history.runs import State
from desdl_scrapy.store.queue.turns import DEATHS_TO_SET_ASIDE
from desdl_scrapy.store.schema import QUEUE_TABLES, open_runs
from tests.cluster.shop import Project
from tests.postgres import Postgres
from tests.support import Reply, wait_until

PASSWORD, TOKEN = "pw-Zq81-hush", "sid-Kx27-hush"
LOGIN_SCRIPT = """<DESDL NAME="shop">
  <SETTING NAME="AUTOTHROTTLE_ENABLED" VALUE="False"/>
  <PARAM NAME="password" SECRET="true" ENV="PASSWORD"/>
  <INIT SERVICE="Login" URL="{url}/login"/>
  <SERVICE NAME="Login">
    <FORMPARAM NAME="password" VALUE="$password"/><INVOKE SERVICE="List" PATH="//form"/>
  </SERVICE>
  <SERVICE NAME="List"><FOREACH PATH="//a"><INVOKE SERVICE="Item" PATH="."/></FOREACH></SERVICE>
  <SERVICE NAME="Item"><VAR NAME="Title" PATH="//h1"/><EMIT VARS="Title"/></SERVICE>
</DESDL>"""
POISON = """import os

class Poison:
    def process_item(self, item):
        if item["Title"] == "Item 2":
            os._exit(9)
        return item
"""


def committed(project):
    """How many invocations the open run has finished."""
    with project.database.reading() as connection:
        crawl = connection.execute(open_runs.select()).first()
    return crawl.tally["done"] if crawl else 0


def start_until_gate(project, shop, *arguments):
    """A worker that has committed every page before the gate, and waits for some behind it."""
    worker = project.start("run", "shop", *arguments)
    wait_until(lambda: shop.waiting and committed(project) > shop.gate)
    return worker


def kill(worker):
    worker.kill()
    worker.wait()


def everything_in(project):
    with project.database.reading() as connection:
        (schema := MetaData()).reflect(connection)
        return {name: connection.execute(t.select()).all() for name, t in schema.tables.items()}


def test_resume_after_a_kill_loses_nothing_and_fetches_no_finished_page_again(
    any_project, open_shop
):
    project, shop = any_project, open_shop(gate=10)
    project.add_site(shop.script())
    kill(start_until_gate(project, shop))
    assert (project.titles(), len(project.titles(run=1))) == ([], 10)
    shop.opened.set()

    project.run("run", "shop", "--resume").succeeds()

    assert project.titles() == shop.titles
    assert [shop.targets.count(each) for each in ("/", "/item/0", "/item/10")] == [1, 1, 2]


def test_ctrl_c_leaves_a_run_that_resumes(project, open_shop):
    shop = open_shop(300, gate=10)
    project.add_site(shop.script())
    worker = start_until_gate(project, shop, "-s", "LOG_LEVEL=INFO")
    worker.send_signal(signal.SIGINT)
    wait_until(lambda: "Closing spider" in worker.said)
    shop.opened.set()

    assert worker.finish().returncode == 1
    assert "Run 1 is unfinished; --resume goes on with it" in worker.said
    assert project.workers() == []
    project.run("run", "shop", "--resume").succeeds()
    assert project.titles() == shop.titles


def test_an_unfinished_run_refuses_a_changed_script_and_is_mentioned_by_a_new_one(
    project, open_shop
):
    shop = open_shop(gate=10)
    project.add_site(shop.script())
    kill(start_until_gate(project, shop))
    shop.opened.set()
    project.add_site(shop.script(attributes='KEY="Title"'))

    refused = project.run("run", "shop", "--resume")
    fresh = project.run("run", "shop").succeeds()

    assert refused.returncode == 2
    assert "run 1 began with another version of this script" in refused.said
    assert "Run 1 is unfinished, and a new one starts" in fresh.said
    assert [run.state for run in project.runs()] == [State.ABANDONED, State.PUBLISHED]
    assert project.titles() == shop.titles


def test_repeats_are_still_skipped_after_a_kill(project, open_shop):
    shop = open_shop(4, gate=2)
    shop.pages["*"] = lambda request: shop.item(request) + '<a href="/item/0"></a><b>/</b>'
    links = '<INVOKE SERVICE="Item" PATH="//a" DESDLET="RemoveRepeated" REPEAT="true"/>'
    links += '<INVOKE SERVICE="List" PATH="//b/text()"/>'
    project.add_site(shop.script().replace('<EMIT VARS="Title"/>', f'<EMIT VARS="Title"/>{links}'))
    kill(start_until_gate(project, shop))
    shop.opened.set()

    said = project.run("run", "shop", "--resume").succeeds().said

    assert project.titles() == shop.titles
    assert "8 skipped as repeats" in said


def test_a_page_that_keeps_killing_its_worker_is_set_aside_and_reported(project, open_shop):
    shop = open_shop(5)
    project.write("pipelines/poison.py", POISON)
    project.add_site(shop.script().replace("<EMIT", '<INVOKE DESDLET="Poison"/><EMIT'))

    scheduler = project.run("schedule", "shop")

    assert scheduler.returncode == 1
    assert scheduler.said.count("was lost") == DEATHS_TO_SET_ASIDE
    assert f"failed: {shop.url}/item/2: set aside" in scheduler.said
    assert project.titles() == ["Item 0", "Item 1", "Item 3", "Item 4"]


def test_a_stopped_worker_that_wakes_cannot_commit_its_pages_again(postgres_project, open_shop):
    project, shop = postgres_project, open_shop(gate=10)
    project.add_site(shop.script())
    last_page = open_shop(gate=0)
    shop.pages["/item/29"] = last_page.item  # keeps the run open until the sleeper has woken
    stalled = start_until_gate(project, shop, "-s", "DESDL_LEASE_SECONDS=3")
    [sleeper] = project.workers()
    stalled.send_signal(signal.SIGSTOP)
    shop.opened.set()
    other = project.start("run", "shop", "--join", 1)
    wait_until(lambda: committed(project) == shop.items)

    stalled.send_signal(signal.SIGCONT)
    wait_until(
        lambda: any(w.process == stalled.pid and w.id != sleeper.id for w in project.workers())
    )
    last_page.opened.set()

    stalled.succeeds(), other.succeeds()
    assert project.titles() == shop.titles
    assert shop.targets.count("/item/10") == 2


def test_a_login_reaches_later_workers_and_no_secret_is_ever_in_the_database(project, open_shop):
    shop = open_shop(gate=10)

    def sign_in(request):
        assert parse_qs(request.body.decode()) == {"password": [PASSWORD]}
        listing = shop.listing(request).replace('">', f'?echo={PASSWORD}">')
        return Reply(listing, headers={"Set-Cookie": f"sid={TOKEN}"})

    def members_only(request):
        request.target = request.target.partition("?")[0]
        is_member = request.headers.get("cookie") == f"sid={TOKEN}"
        return shop.item(request) if is_member else Reply("Sign in", 403)

    form = '<form method="post" action="/session"><input name="password" type="password"></form>'
    shop.pages |= {"/login": form, "/session": sign_in, "*": members_only}
    project.add_site(LOGIN_SCRIPT.format(url=shop.url))
    project.env["PASSWORD"] = PASSWORD
    kill(start_until_gate(project, shop))
    midway = everything_in(project)
    wrong = project.run("run", "shop", "--resume", PASSWORD="another")
    workers = [project.start("run", "shop", *how) for how in (["--resume"], ["--join", 1])]
    wait_until(lambda: {w.process for w in project.workers()} == {w.pid for w in workers})
    shop.opened.set()

    assert [worker.finish().returncode for worker in workers] == [0, 0]
    assert project.titles() == shop.titles
    assert shop.targets.count("/session") == 1
    assert midway["desdl_session"] and "hush" not in repr(midway)
    assert "began with other values of the secrets" in wrong.said
    assert not any(everything_in(project)[table.name] for table in QUEUE_TABLES)


def test_a_run_outlasts_a_restart_of_postgresql(tmp_path, open_shop):
    shop = open_shop(gate=10)
    with Postgres() as server, Project(tmp_path, server.create_database()) as project:
        project.add_site(shop.script())
        worker = start_until_gate(project, shop, "-s", "DESDL_DB_RETRY_SECONDS=300")
        server.stop()
        shop.opened.set()
        latecomer = project.start("run", "shop", "--join", 1)
        wait_until(lambda: all("waiting for it" in each.said for each in (worker, latecomer)))
        server.start()

        worker.succeeds(), latecomer.succeeds()
        assert project.titles() == shop.titles


def test_a_database_that_stays_locked_ends_the_worker_clearly_and_loses_nothing(project, open_shop):
    shop = open_shop(gate=10)
    project.add_site(shop.script())
    impatient = "from desdl_scrapy.store import database\ndatabase.LOCK_SECONDS = 1\n"
    project.write("pipelines/__init__.py", impatient)
    worker = start_until_gate(project, shop, "-s", "DESDL_DB_RETRY_SECONDS=1")
    with closing(sqlite3.connect(project.folder / "harvest.db", timeout=60)) as other_program:
        other_program.execute("BEGIN IMMEDIATE")
        shop.opened.set()
        worker.finish()

    assert worker.returncode == 1
    assert "the database is locked by another program" in worker.said
    assert "Traceback" not in worker.said
    project.run("run", "shop", "--resume").succeeds()
    assert project.titles() == shop.titles
