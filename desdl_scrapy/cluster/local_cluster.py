"""A cluster on this machine, for trying a project out: real Scrapyd servers on loopback."""

import json
import os
import secrets
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

from desdl_scrapy.cluster.local_node import DEFAULT_SLOTS
from desdl_scrapy.cluster.nodes import NodeError
from desdl_scrapy.cluster.scrapyd import Scrapyd
from desdl_scrapy.cluster.targets import configured_targets, local_cluster_file, local_targets
from desdl_scrapy.errors import InputError
from desdl_scrapy.files import writing
from desdl_scrapy.project import CONFIG_FILE

STARTING_SECONDS = 120
STOPPING_SECONDS = 30

_LOG_FILE = "scrapyd.log"
_CONFIG = f"[scrapyd]\npoll_interval = 0.5\nmax_proc = {DEFAULT_SLOTS}\n".encode()


@contextmanager
def local_cluster(count: int, database_url: str) -> Iterator[list[Scrapyd]]:
    """Starts the nodes. While they last, the project's commands use them."""
    if find_spec("scrapyd") is None:
        raise InputError("Scrapyd is not installed", cure="pip install 'desdl-scrapy[cluster]'")
    if configured_targets():
        cure = "comment out its [deploy:…] sections, to try a local one"
        raise InputError("this project has a cluster already", at=CONFIG_FILE, cure=cure)
    if local_targets():
        raise InputError("this project's local cluster is running already")
    folder = local_cluster_file().parent
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    # Even on loopback it needs a password: without one, any web page could post it an egg.
    login = {"username": "desdl", "password": secrets.token_urlsafe()}
    environment = {f"SCRAPYD_{key.upper()}": value for key, value in login.items()}
    environment = {**os.environ, **environment, "DESDL_DB": database_url}
    ports = {f"node{number}": port for number, port in enumerate(free_ports(count), 1)}
    with ExitStack() as stack:
        servers = {
            name: stack.enter_context(scrapyd_server(folder / name, port, environment))
            for name, port in ports.items()
        }
        shared = login | {"slots": str(DEFAULT_SLOTS)}
        nodes = {name: shared | {"url": f"http://127.0.0.1:{port}"} for name, port in ports.items()}
        cluster = {"host": socket.gethostname(), "process": os.getpid(), "nodes": nodes}
        with writing(local_cluster_file()) as file:
            file.write(json.dumps(cluster, indent=1).encode())
        stack.callback(local_cluster_file().unlink, missing_ok=True)
        for target in (targets := local_targets()):
            wait_until_up(target, servers[target.name], folder / target.name)
        yield targets


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        probes = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [probe.getsockname()[1] for probe in probes]


@contextmanager
def scrapyd_server(
    folder: Path, port: int, environment: Mapping[str, str]
) -> Iterator[subprocess.Popen[bytes]]:
    """Runs Scrapyd in a process group of its own, so that its jobs can be ended with it."""
    with writing(folder / "scrapyd.conf") as file:
        file.write(_CONFIG)
    address = {"SCRAPYD_BIND_ADDRESS": "127.0.0.1", "SCRAPYD_HTTP_PORT": str(port)}
    with (folder / _LOG_FILE).open("wb") as log:
        server = subprocess.Popen(
            [sys.executable, "-m", "desdl_scrapy.cluster.local_scrapyd", "--pidfile="],
            cwd=folder,
            env={**environment, **address},
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    try:
        yield server
    finally:
        with server:
            with suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGTERM)
            try:
                server.wait(STOPPING_SECONDS)
            except subprocess.TimeoutExpired:
                os.killpg(server.pid, signal.SIGKILL)


def wait_until_up(target: Scrapyd, server: subprocess.Popen[bytes], folder: Path) -> None:
    deadline = time.monotonic() + STARTING_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(NodeError):
            target.status()
            return
        time.sleep(0.1)
    raise NodeError("Scrapyd did not start", at=target.name, cure=f"see {folder / _LOG_FILE}")
