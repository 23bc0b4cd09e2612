"""What the crawl benchmarks share: a site of any size, and workers to send at it."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from desdl_scrapy.store.database import Database
from desdl_scrapy.store.history.reading import read_objects
from desdl_scrapy.store.history.runs import start_run
from desdl_scrapy.store.queue import open_runs
from tests.postgres import Postgres
from tests.support import Received, Site, environment

__all__ = ["Bench", "Catalogue", "Postgres", "open_bench"]

RECORDS_PER_PAGE = 5
SCRIPT = """<DESDL NAME="catalogue">
  <SETTING NAME="AUTOTHROTTLE_ENABLED" VALUE="False"/>
  <SETTING NAME="ROBOTSTXT_OBEY" VALUE="False"/>
  <INIT SERVICE="Page" URL="{url}/0"/>
  <SERVICE NAME="Page">
    <FOREACH PATH="//a"><INVOKE SERVICE="Page" PATH="."/></FOREACH>
    <FOREACH PATH="//li">
      <VAR NAME="Name" PATH="b"/><VAR NAME="Price" PATH="i" TYPE="price"/><EMIT/>
    </FOREACH>
  </SERVICE>
</DESDL>"""


class Catalogue(Site):
    """Pages in a tree. Each links to its children, and to its parent, which is a repeat."""

    def __init__(self, size: int, latency: float, branching: int) -> None:
        super().__init__({"*": self.page})
        self.size, self.latency, self.branching = size, latency, branching

    def page(self, request: Received) -> str:
        time.sleep(self.latency)
        number = int(request.target[1:])
        first = number * self.branching + 1
        links = [*range(first, min(first + self.branching, self.size))]
        links.append(max(number - 1, 0) // self.branching)
        rows = (f"<li><b>{name}</b> <i>${number}.50</i></li>" for name in self.names_on(number))
        return "".join([*(f'<a href="/{each}">more</a>' for each in links), *rows])

    def names_on(self, number: int) -> list[str]:
        return [f"Article {number}-{row}" for row in range(RECORDS_PER_PAGE)]


class Bench:
    def __init__(self, site: Catalogue, folder: Path, url: str, stack: ExitStack) -> None:
        self.site, self._folder, self._url, self._stack = site, folder, url, stack
        self.database = stack.enter_context(Database(url))
        (folder / "catalogue.desdl").write_text(SCRIPT.format(url=site.url))
        self._log = stack.enter_context((folder / "log").open("a+"))

    def open_run(self) -> int:
        with self.database.transaction() as connection:
            return start_run(connection, "catalogue", {}, open_runs.UNPINNED).id

    def start_worker(self, run: int, **settings: object) -> subprocess.Popen[bytes]:
        command = [sys.executable, "-m", "desdl_scrapy", "run", "catalogue.desdl", f"--join={run}"]
        command += [f"-s{name}={value}" for name, value in settings.items()]
        env = environment(DESDL_DB=self._url)
        worker = subprocess.Popen(command, cwd=self._folder, env=env, stderr=self._log)
        self._stack.callback(worker.kill)
        return worker

    def finish(self, worker: subprocess.Popen[bytes]) -> resource.struct_rusage:
        _, status, usage = os.wait4(worker.pid, 0)
        worker.returncode = os.waitstatus_to_exitcode(status)
        if worker.returncode:
            sys.exit(f"A worker failed:\n{(self._folder / 'log').read_text()}")
        return usage

    def pages_done(self, run: int) -> int:
        with self.database.reading() as connection:
            crawl = open_runs.read_open_run(connection, run)
        return crawl.counts.done if crawl else 0

    def lost_and_doubled(self) -> tuple[int, int]:
        site = self.site
        expected = Counter(name for number in range(site.size) for name in site.names_on(number))
        found = Counter(each["Name"] for each in read_objects(self.database, "catalogue"))
        return (expected - found).total(), (found - expected).total()


@contextmanager
def open_bench(
    size: int, server: Postgres | None, latency: float = 0, branching: int = 20
) -> Iterator[Bench]:
    """On a new database of the server's or, given None, on SQLite."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        url = server.create_database() if server else f"sqlite:///{folder}/harvest.db"
        yield Bench(stack.enter_context(Catalogue(size, latency, branching)), folder, url, stack)
