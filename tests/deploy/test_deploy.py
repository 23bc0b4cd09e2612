"""The files in deploy/: checked by their own tools, and run as far as can be without Docker."""

import re
import shlex
import shutil
import signal
import subprocess
from configparser import ConfigParser
from contextlib import ExitStack, suppress
from os import killpg
from urllib.parse import urlsplit

import pytest
from ruamel.yaml import YAML

from desdl_scrapy.cluster import monitor, scrapyd, webhook
from desdl_scrapy.cluster.local_cluster import free_ports, wait_until_up
from tests.deploy.image import SECRET, Image
from tests.support import ROOT, json_lines, require, run_program, wait_until

DEPLOY = ROOT / "deploy"
UNITS = ("desdl-node.service", "desdl-schedule.service")
SERVICES = YAML(typ="safe").load(DEPLOY / "compose.yaml")["services"]
PASSWORD = "pass71"
# The scheduler waits for its workers, and may then have a call to a node and a webhook under way.
CLEAN_STOP_SECONDS = (
    monitor.STOP_SECONDS
    + scrapyd.CONNECT_SECONDS
    + scrapyd.ANSWER_SECONDS
    + sum(pause + 2 * webhook.WEBHOOK_SECONDS for pause in webhook.WEBHOOK_PAUSES)
)


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    return Image(tmp_path_factory.mktemp("image"))


def unit_text(name, image):
    return (DEPLOY / name).read_text().replace("/opt/desdl/venv", str(image.venv))


def service_section(text):
    (config := ConfigParser(interpolation=None)).read_string(text)
    return config["Service"]


def env_file(**filled):
    """desdl.env.example, as a user fills it in."""
    example = dict(re.findall(r"(?m)^(\w+)=(.*)", (DEPLOY / "desdl.env.example").read_text()))
    assert filled.keys() <= example.keys()
    return example | filled


class Machine(ExitStack):
    """Runs the services' commands in the image's environment, and in no other."""

    def __init__(self, image, folder):
        super().__init__()
        self.image, self.folder, self.project = image, folder, folder / "project"
        self.run(["desdl", "init", self.project], folder, {})
        timetable = '[[run]]\nsite = "example"\ncron = "* * * * * *"\n'
        (self.project / "deploy/timetable.toml").write_text(timetable)

    def run(self, command, folder, env):
        process = self.start(command, folder, env)
        assert process.wait(120) == 0, self.said(folder)

    def start(self, command, folder, env):
        # Whatever the image or the service says, a test listens on loopback only.
        env = self.image.env | env | {"SCRAPYD_BIND_ADDRESS": "127.0.0.1"}
        with (folder / ".said").open("w") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            process = subprocess.Popen(command, cwd=folder, env=env, process_group=0, **streams)
        self.callback(self._end, process)
        return process

    def start_node(self, name, command, env):
        (folder := self.folder / name).mkdir()
        shutil.copy(self.image.path("/etc/scrapyd/scrapyd.conf"), folder)
        [port] = free_ports(1)
        node = self.start(command, folder, env | {"SCRAPYD_HTTP_PORT": str(port)})
        url, login = f"http://127.0.0.1:{port}", (env["SCRAPYD_USERNAME"], PASSWORD)
        wait_until_up(scrapyd.Scrapyd(name, url, "project", login), node, folder)
        with (self.project / "scrapy.cfg").open("a") as config:
            config.write(f"\n[deploy:{name}]\nurl = {url}/\n")

    def harvest(self, scheduler_command, env):
        """Deploys, serves the timetable until a run is published, and returns its records."""
        self.run(["desdl", "deploy"], self.project, env)
        scheduler = self.start(scheduler_command, self.project, env)
        wait_until(
            lambda: re.search("run 1 (is published|was|failed)", self.said(self.project)), 120
        )
        scheduler.terminate()
        assert scheduler.wait(CLEAN_STOP_SECONDS) == 0
        assert "run 1 is published" in self.said(self.project)
        self.run(["desdl", "export", "example"], self.project, env)
        return json_lines(self.said(self.project))

    def said(self, folder):
        return (folder / ".said").read_text()

    def _end(self, process):
        with suppress(ProcessLookupError):
            killpg(process.pid, signal.SIGKILL)
        process.wait()


@pytest.fixture
def machine(image, tmp_path):
    with Machine(image, tmp_path) as machine:
        yield machine


def test_the_compose_file_follows_its_schema(tmp_path):
    schema = ("--builtin-schema", "vendor.compose-spec")
    done = run_program(
        "python", "-m", "check_jsonschema", *schema, DEPLOY / "compose.yaml", cwd=tmp_path
    )
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("name", UNITS)
def test_systemd_has_no_complaint_about_a_unit(name, image, tmp_path):
    analyze = require(shutil.which("systemd-analyze"), "systemd-analyze")
    (unit := tmp_path / name).write_text(unit_text(name, image))
    done = subprocess.run([analyze, "verify", unit], capture_output=True, text=True)
    # It only warns of a key or a value that it does not know.
    assert (done.returncode, name in done.stdout + done.stderr) == (0, False), done.stderr


@pytest.mark.parametrize("name", UNITS)
def test_a_unit_goes_on_when_one_worker_runs_out_of_memory(name):
    assert service_section((DEPLOY / name).read_text())["OOMPolicy"] == "continue"


def test_every_service_is_given_time_for_a_clean_stop():
    times = [service_section((DEPLOY / name).read_text())["TimeoutStopSec"] for name in UNITS]
    times += [each["stop_grace_period"] for each in SERVICES.values() if "build" in each]
    assert min(int(time.removesuffix("s")) for time in times) > CLEAN_STOP_SECONDS


def test_the_env_file_is_not_installed_in_the_image(image):
    files = [file for file in (image.packages / "desdl_scrapy").rglob("*") if file.is_file()]
    assert "compose.yaml" in [file.name for file in files]
    assert [file for file in files if SECRET.encode() in file.read_bytes()] == []


def test_a_node_does_not_start_without_a_password(image, tmp_path):
    check = service_section(unit_text(UNITS[0], image))["ExecStartPre"].replace("$$", "$")
    env = image.env | env_file() | {"SCRAPYD_BIND_ADDRESS": "127.0.0.1"}
    for command in (image.command, shlex.split(check)):
        assert subprocess.run(command, cwd=tmp_path, env=env, timeout=60).returncode in (1, 2)


def test_the_compose_services_harvest_a_site(machine, postgres, postgres_url):
    database = SERVICES["database"]
    _, program, *options = database["healthcheck"]["test"]
    subprocess.run([postgres.programs / program, *options, f"--port={postgres.port}"], check=True)
    envs = {}
    for name, service in SERVICES.items():
        if "build" in service:
            url = urlsplit(re.sub(r"\$\{.*?\}", PASSWORD, service["environment"]["DESDL_DB"]))
            user = database["environment"]["POSTGRES_USER"]  # which also names the database
            assert (url.hostname, url.username, url.path) == ("database", user, f"/{user}")
            given = env_file(SCRAPYD_PASSWORD=PASSWORD) | service["environment"]
            envs[name] = given | {"DESDL_DB": postgres_url}
    for name in ("node1", "node2"):
        assert SERVICES[name]["volumes"] == [f"{name}:{machine.image.workdir}"]
        machine.start_node(name, SERVICES[name].get("command", machine.image.command), envs[name])

    assert len(machine.harvest(SERVICES["scheduler"]["command"], envs["scheduler"])) == 3


def test_the_systemd_services_harvest_a_site(machine, postgres_url):
    node, scheduler = (service_section(unit_text(name, machine.image)) for name in UNITS)
    env = env_file(SCRAPYD_PASSWORD=PASSWORD, DESDL_DB=postgres_url)
    machine.run(shlex.split(node["ExecStartPre"].replace("$$", "$")), machine.folder, env)
    machine.start_node("node", shlex.split(node["ExecStart"]), env)

    assert len(machine.harvest(shlex.split(scheduler["ExecStart"]), env)) == 3
