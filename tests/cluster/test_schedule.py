"""`desdl schedule` and `desdl status` with no cluster: the workers run on this machine."""

import json
import os
import signal

from desdl_scrapy.store.history.runs import State
from tests.support import Reply, json_lines, wait_until

EVERY_SECOND = '[[run]]\nsite = "shop"\ncron = "* * * * * *"\n'


def states(project):
    return [run.state for run in project.runs()]


def test_sites_run_now_and_a_failed_page_reaches_the_webhook(project, open_shop, serve):
    shop, broken, hook = open_shop(), open_shop(3), serve({"*": ""})
    broken.pages["/item/1"] = Reply("No", 403)
    project.add_site(shop.script())
    project.add_site(broken.script("broken"), "broken")

    scheduler = project.run("schedule", "shop", "broken", DESDL_WEBHOOK=hook.url)

    [message] = [json.loads(request.body) for request in hook.log]
    assert scheduler.returncode == 1
    assert project.titles() == shop.titles
    assert (message["event"], message["site"]) == ("failed", "broken")
    assert message["failures"] == [{"url": f"{broken.url}/item/1", "cause": "HTTP 403 Forbidden"}]


def test_the_timetable_skips_a_running_site_and_a_restarted_scheduler_finishes_its_run(
    project, open_shop
):
    shop = open_shop(gate=10)
    project.add_site(shop.script())
    project.write("deploy/timetable.toml", EVERY_SECOND)
    first = project.start("schedule")
    wait_until(lambda: shop.waiting and "so this turn is skipped" in first.said)
    first.kill()
    first.wait()
    os.kill(project.workers()[0].process, signal.SIGKILL)
    shop.opened.set()
    assert states(project) == [State.RUNNING]
    project.write("deploy/timetable.toml", EVERY_SECOND.replace("* * * * * *", "0 0 29 2 *"))

    second = project.start("schedule")
    wait_until(lambda: "run 1 is published" in second.said, 120)
    second.terminate()

    assert "taking up run 1 again" in second.succeeds().said
    assert (project.titles(), shop.targets.count("/")) == (shop.titles, 1)


def test_a_timetable_prunes_by_itself_and_the_current_objects_stay(project, open_shop):
    shop = open_shop(2)
    project.add_site(shop.script())
    project.write("deploy/timetable.toml", "keep_runs = 1\n" + EVERY_SECOND)
    scheduler = project.start("schedule")

    wait_until(lambda: "Runs pruned: 1" in scheduler.said, 120)

    assert project.runs()[0].pruned
    assert project.titles() == shop.titles


def test_a_running_site_is_shown_is_not_started_twice_and_can_be_stopped(project, open_shop):
    shop = open_shop(gate=0)
    project.add_site(shop.script())
    scheduler = project.start("schedule", "shop")
    wait_until(lambda: shop.waiting)

    [status] = json_lines(project.run("status").succeeds().output)
    again = project.run("schedule", "shop")
    project.run("schedule", "--stop", "shop").succeeds()
    shop.opened.set()

    assert (status["state"], status["done"], status["waiting"]) == ("running", 1, 30)
    assert [worker["state"] for worker in status["workers"]] == ["alive"]
    assert again.returncode == 1 and "shop is running already, as run 1" in again.said
    assert scheduler.finish().returncode == 1 and "run 1 was stopped" in scheduler.said
    assert states(project) == [State.ABANDONED]


def test_status_calls_a_killed_worker_dead(project, open_shop):
    shop = open_shop(gate=0)
    project.add_site(shop.script())
    worker = project.start("run", "shop")
    wait_until(lambda: shop.waiting)
    worker.kill()
    worker.wait()

    [status] = json_lines(project.run("status").succeeds().output)

    assert status["state"] == "interrupted"
    assert [(each["process"], each["state"]) for each in status["workers"]] == [
        (worker.pid, "dead")
    ]


def test_ctrl_c_stops_the_workers_and_leaves_the_run_to_resume(project, open_shop):
    shop = open_shop(300, gate=0)
    project.add_site(shop.script())
    scheduler = project.start("schedule", "shop", "-s", "LOG_LEVEL=INFO")
    wait_until(lambda: shop.waiting)
    scheduler.send_signal(signal.SIGINT)
    wait_until(lambda: "Closing spider" in scheduler.said)
    shop.opened.set()

    assert scheduler.finish().returncode == 1
    assert (states(project), project.workers()) == ([State.RUNNING], [])


def test_a_timetable_warns_at_once_of_a_secret_that_is_not_set(project, open_shop):
    params = "".join(
        f'<PARAM NAME="{name}" ENV="SHOP_{name}" SECRET="true"/>' for name in ("PIN", "TOKEN")
    )
    project.add_site(open_shop().script().replace("<INIT", f"{params}<INIT", 1))
    project.write("deploy/timetable.toml", EVERY_SECOND.replace("* * * * * *", "0 0 29 2 *"))

    scheduler = project.start("schedule", SHOP_PIN="1234")
    wait_until(lambda: "is not set" in scheduler.said or scheduler.poll() is not None)

    assert "shop: SHOP_TOKEN is not set, so its runs will fail" in scheduler.said
    assert "SHOP_PIN" not in scheduler.said
