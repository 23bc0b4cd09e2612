"""Deploying to real Scrapyd servers, and running sites on them."""

import json
import os
import signal
from contextlib import ExitStack

import pytest
import requests
from sqlalchemy import select

from desdl_scrapy.cluster.local_cluster import free_ports, scrapyd_server, wait_until_up
from desdl_scrapy.cluster.nodes import Job, JobState
from desdl_scrapy.cluster.run_requests import RunRequest
from desdl_scrapy.cluster.scrapyd import Scrapyd
from desdl_scrapy.store.history.runs import State
from desdl_scrapy.store.locks import has_ended
from desdl_scrapy.store.schema import invocations
from tests.support import environment, json_lines, wait_until

LOGIN = {"SCRAPYD_USERNAME": "desdl", "SCRAPYD_PASSWORD": "node-pass-71"}
SECRET = "tok-93-hush"
PIPELINE = """from pathlib import Path

def Allow(invocation):
    return (Path(__file__).parent / "allow.txt").read_text() == "yes"
"""
HANGING = """import pathlib, signal, time

def Hang(invocation):
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, signal.SIGTERM])
    pathlib.Path({file!r}).touch()
    time.sleep(300)
"""


class Nodes(ExitStack):
    """Scrapyd servers outside the project's folder, named in its scrapy.cfg."""

    def __init__(self, project, folder, count, **env):
        super().__init__()
        self.folder, self.servers, self.targets = folder, {}, {}
        env = environment(**LOGIN, **project.env, **env)
        config = "[settings]\ndefault = pipelines.settings\n[deploy]\nproject = shops\n"
        for number, port in enumerate(free_ports(count), 1):
            name, url = f"node{number}", f"http://127.0.0.1:{port}"
            self.servers[name] = self.enter_context(scrapyd_server(folder / name, port, env))
            self.targets[name] = Scrapyd(name, url, "shops", tuple(LOGIN.values()))
            config += f"[deploy:{name}]\nurl = {url}/\n"
        project.write("scrapy.cfg", config)
        project.env |= LOGIN
        for name, target in self.targets.items():
            wait_until_up(target, self.servers[name], folder / name)

    def call(self, method, action, **fields):
        url = f"{self.targets['node1'].url}/{action}.json"
        sent = {"params" if method == "GET" else "data": {"project": "shops", **fields}}
        return requests.request(method, url, auth=tuple(LOGIN.values()), timeout=120, **sent).json()


@pytest.fixture
def start_nodes(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ExitStack() as stack:
        yield lambda project, count, **env: stack.enter_context(
            Nodes(project, tmp_path_factory.mktemp("nodes"), count, **env)
        )


def test_a_run_on_two_nodes_is_exact_when_one_is_killed_with_its_job(
    postgres_project, open_shop, start_nodes
):
    project, shop = postgres_project, open_shop(200, gate=60)
    project.add_site(shop.script())
    nodes = start_nodes(project, 2)
    project.run("deploy").succeeds()
    lease = ("-s", "DESDL_LEASE_SECONDS=10")
    scheduler = project.start("schedule", "shop", "--nodes", 2, *lease)
    wait_until(lambda: shop.waiting, 120)
    wait_until(lambda: len(project.workers()) == 2, 120)
    holder = select(invocations.c.worker).filter_by(address=shop.url + shop.waiting[0].target)
    with project.database.reading() as connection:
        [victim] = [each for each in project.workers() if each.id == connection.scalar(holder)]
    name = next(name for name, node in nodes.targets.items() if victim.job in node.status().jobs)

    os.killpg(nodes.servers[name].pid, signal.SIGKILL)
    status = json_lines(project.run("status").succeeds().output)
    shop.opened.set()

    scheduler.succeeds()
    assert project.titles() == shop.titles
    assert [run.state for run in project.runs()] == [State.PUBLISHED]
    assert project.runs()[0].report["tally"]["deaths"] >= 1
    states = {each["node"]: each["state"] for each in status if "url" in each}
    assert states == {"node1": "up", "node2": "up"} | {name: "down"}


def test_scrapyds_own_api_lists_and_runs_the_sites_with_secrets_from_the_nodes_environment(
    project, open_shop, start_nodes
):
    shop = open_shop(3)
    head = '<PARAM NAME="token" SECRET="true" ENV="SHOP_TOKEN"/>'
    script = shop.script(head=head, invoke='DESDLET="Allow"')
    project.add_site(script.replace(f'{shop.url}/"', f'{shop.url}/?t=$token"'))
    project.add_site(shop.script("other"), "other")
    project.write("pipelines/rules.py", PIPELINE)
    project.write("pipelines/allow.txt", "yes")
    nodes = start_nodes(project, 1, SHOP_TOKEN=SECRET)

    refused = project.run("deploy", SCRAPYD_PASSWORD="wrong")
    assert refused.returncode == 1
    assert "node1: it refuses the user name and password" in refused.said
    project.run("deploy").succeeds()

    assert nodes.call("GET", "listspiders")["spiders"] == ["other", "shop"]
    job = nodes.call("POST", "schedule", spider="shop")["jobid"]
    wait_until(lambda: nodes.call("GET", "status", job=job)["currstate"] == "finished", 120)
    assert project.titles() == shop.titles
    assert shop.targets[0] == f"/?t={SECRET}"
    files = [file for file in nodes.folder.rglob("*") if file.is_file()]
    assert [file for file in files if SECRET.encode() in file.read_bytes()] == []
    ended = Job(job, 1, RunRequest("shop"), None)
    assert "Run 1 is stored" in nodes.targets["node1"].last_error(ended)


def test_a_killed_job_is_replaced_by_one_of_the_version_that_began_the_run(
    project, open_shop, start_nodes
):
    shop = open_shop(gate=10)
    script = shop.script(head='<PARAM NAME="project"/>')  # a name that Scrapyd uses too
    project.add_site(script.replace(f'{shop.url}/"', f'{shop.url}/?p=$project"'))
    start_nodes(project, 1)
    project.run("deploy").succeeds()
    scheduler = project.start("schedule", "shop", "-a", "project=x")
    wait_until(lambda: shop.waiting, 120)
    project.add_site(script.replace("//h1", "//h2"))
    project.run("deploy").succeeds()

    os.kill(project.workers()[0].process, signal.SIGKILL)
    shop.opened.set()

    assert "was lost" in scheduler.succeeds().said
    assert project.titles() == shop.titles
    assert (shop.targets[0], project.runs()[0].parameters) == ("/?p=x", {"project": "x"})


def test_a_job_that_does_not_hear_a_request_to_stop_can_be_killed(project, open_shop, start_nodes):
    project.add_site(open_shop(1).script(invoke='DESDLET="Hang"'))
    project.write("pipelines/rules.py", HANGING.format(file=str(project.folder / "hanging")))
    nodes = start_nodes(project, 1)
    project.run("deploy").succeeds()
    job = Job(nodes.call("POST", "schedule", spider="shop")["jobid"], 1, RunRequest("shop"), None)
    wait_until((project.folder / "hanging").exists, 120)

    (node := nodes.targets["node1"]).stop(job, kill=True)

    wait_until(lambda: node.status().jobs == {job.id: JobState.ENDED}, 20)


@pytest.mark.parametrize("variable", ["http_proxy", "ALL_PROXY"])
def test_calls_to_a_node_do_not_go_through_the_crawls_proxy(serve, monkeypatch, variable):
    answer = {"status": "ok", "node_name": "n", "versions": ["1"]}
    node = serve({"*": json.dumps(answer | {"pending": [], "running": [], "finished": []})})
    proxy = serve({"*": "a proxy"})
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv(variable, proxy.url)

    assert Scrapyd("node", node.url, "shops").status().versions == ["1"]
    assert proxy.log == []


def test_an_egg_that_a_node_cannot_load_is_reported_and_withdrawn(project, open_shop, start_nodes):
    project.add_site(open_shop().script())
    project.write("pipelines/settings.py", "import os\nos.environ['ONLY_HERE']\n")
    nodes = start_nodes(project, 1)

    refused = project.run("deploy", ONLY_HERE="1")
    unstaffed = project.run("schedule", "shop", ONLY_HERE="1")

    assert (refused.returncode, refused.said) == (1, "node1: it refuses: KeyError: 'ONLY_HERE'\n")
    assert nodes.targets["node1"].status().versions == []
    assert unstaffed.returncode == 1
    assert "run `desdl deploy`" in unstaffed.said


def test_one_command_starts_a_local_cluster_that_the_other_commands_find(project, open_shop):
    shop = open_shop()
    project.add_site(shop.script())
    cluster = project.start("cluster")
    wait_until(lambda: "is ready" in cluster.said or cluster.poll() is not None, 120)

    said = project.run("schedule", "shop", "--nodes", 2).succeeds().said
    *nodes, run = json_lines(project.run("status").succeeds().output)
    anonymous = requests.Session()
    anonymous.trust_env = False

    assert "on node1" in said and "on node2" in said
    assert project.titles() == shop.titles
    assert [(node["node"], node["state"]) for node in nodes] == [("node1", "up"), ("node2", "up")]
    assert (run["site"], run["state"], run["records"]) == ("shop", "published", 30)
    assert anonymous.get(nodes[0]["url"], timeout=60).status_code == 401
    cluster.send_signal(signal.SIGINT)
    cluster.succeeds()
    with pytest.raises(requests.ConnectionError):
        anonymous.get(nodes[0]["url"], timeout=60)


def test_a_local_cluster_that_is_killed_leaves_no_scrapyd_and_no_job(project, open_shop):
    shop = open_shop(gate=0)
    project.add_site(shop.script())
    cluster = project.start("cluster", "--nodes", 1)
    wait_until(lambda: "is ready" in cluster.said or cluster.poll() is not None, 120)
    project.start("schedule", "shop")
    wait_until(lambda: shop.waiting, 120)
    [worker] = project.workers()
    scrapyd = os.getpgid(worker.process)

    cluster.kill()
    shop.opened.set()

    wait_until(lambda: all(has_ended(worker.node, each) for each in (scrapyd, worker.process)))
