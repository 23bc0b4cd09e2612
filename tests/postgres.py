"""A private PostgreSQL server on loopback."""

import itertools
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import psycopg

from tests.support import require


def find_programs():
    """The folder of PostgreSQL's server programs, which Debian keeps off the PATH."""
    on_path = shutil.which("pg_ctl")
    found = [Path(on_path)] if on_path else sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"))
    return found[-1].resolve().parent if found else None


class Postgres:
    """A context manager. Its data lasts over `stop` and `start`, and is deleted at the end."""

    def __init__(self):
        self.programs = require(find_programs(), "PostgreSQL's pg_ctl")
        # The server refuses to run as root, and another user cannot enter pytest's folders.
        self.user = "nobody" if os.geteuid() == 0 else None
        self.numbers = itertools.count(1)

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="desdl-postgres-"))
        if self.user:
            shutil.chown(self.folder, self.user)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self._run("initdb", "-U", "desdl", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        self.start()
        return self

    def __exit__(self, *details):
        if (self.folder / "data/postmaster.pid").exists():
            self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -c unix_socket_directories= -c fsync=off"
        self._run("pg_ctl", "start", "--wait", "-o", options, "-l", "server.log")

    def stop(self):
        """Stops as in a crash: clients are cut off, and the next start recovers."""
        self._run("pg_ctl", "stop", "--wait", "-m", "immediate")

    def restart(self):
        self.stop()
        self.start()

    def create_database(self):
        """The URL of a new, empty database."""
        name = f"harvest{next(self.numbers)}"
        server = f"postgresql://desdl@127.0.0.1:{self.port}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"

    def _run(self, program, *arguments):
        command = [self.programs / program, "-D", "data", *arguments]
        done = subprocess.run(
            command, cwd=self.folder, user=self.user, capture_output=True, text=True, timeout=120
        )
        assert done.returncode == 0, done.stdout + done.stderr
