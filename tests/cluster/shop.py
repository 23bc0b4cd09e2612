"""A site with known records, and workers that can be killed at a chosen page."""

import subprocess
import threading
from contextlib import ExitStack
from pathlib import Path

from desdl_scrapy.store.database import Database
from desdl_scrapy.store.history.reading import read_objects
from desdl_scrapy.store.history.runs import list_runs
from desdl_scrapy.store.queue.workers import list_workers
from tests.support import BIN, Site, environment

SCRIPT = """<DESDL NAME="{name}" {attributes}>
  <SETTING NAME="AUTOTHROTTLE_ENABLED" VALUE="False"/>
  <SETTING NAME="ROBOTSTXT_OBEY" VALUE="False"/>
  {head}
  <INIT SERVICE="List" URL="{url}/"/>
  <SERVICE NAME="List">
    <FOREACH PATH="//a"><INVOKE SERVICE="Item" PATH="." {invoke}/></FOREACH>
  </SERVICE>
  <SERVICE NAME="Item">
    <VAR NAME="Title" PATH="//h1"/>
    <EMIT VARS="Title"/>
  </SERVICE>
</DESDL>"""
SETTINGS = """ADDONS = {"desdl_scrapy.Addon": 0}
SPIDER_LOADER_CLASS = "desdl_scrapy.SiteLoader"
COMMANDS_MODULE = "desdl_scrapy.crawl.commands"
"""


class Shop(Site):
    """A list of items. Those from number `gate` on are not served until `opened` is set."""

    def __init__(self, items=30, gate=None):
        super().__init__({"/": self.listing, "*": self.item})
        self.items, self.gate = items, gate
        self.titles = sorted(f"Item {number}" for number in range(items))
        self.opened = threading.Event()
        self.waiting = []

    def __exit__(self, *details):
        self.opened.set()
        super().__exit__(*details)

    def listing(self, request):
        return "".join(f'<a href="/item/{number}">{number}</a>' for number in range(self.items))

    def item(self, request):
        number = int(request.target.rpartition("/")[2])
        if self.gate is not None and number >= self.gate:
            self.waiting.append(request)
            self.opened.wait()
        return f"<h1>Item {number}</h1>"

    def script(self, name="shop", attributes="", head="", invoke=""):
        parts = {"attributes": attributes, "head": head, "invoke": invoke}
        return SCRIPT.format(name=name, url=self.url, **parts)


class Project(ExitStack):
    """A project's folder, its database, and the commands started in it, which it ends."""

    def __init__(self, folder, database_url):
        super().__init__()
        self.folder, self.url = Path(folder), database_url
        self.env = {"DESDL_DB": database_url}
        self.write("scrapy.cfg", "[settings]\ndefault = pipelines.settings\n")
        self.write("pipelines/__init__.py", "")
        self.write("pipelines/settings.py", SETTINGS)
        self.database = self.enter_context(Database(database_url))
        self.started = 0

    def write(self, name, text):
        (file := self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (draft := file.with_name(".draft")).write_text(text)
        return draft.replace(file)

    def add_site(self, script, name="shop"):
        return self.write(f"patterns/{name}/site.desdl", script)

    def start(self, *arguments, **env):
        self.started += 1
        output = self.folder / f".command{self.started}"
        command = Command(arguments, self.folder, environment(**self.env | env), output)
        self.callback(command.end)
        return command

    def run(self, *arguments, **env):
        return self.start(*arguments, **env).finish()

    def runs(self):
        with self.database.reading() as connection:
            return list_runs(connection)[::-1]

    def workers(self, run=1):
        with self.database.reading() as connection:
            return list_workers(connection, run)

    def titles(self, table="shop", **which):
        return sorted(each["Title"] for each in read_objects(self.database, table, **which))


class Command(subprocess.Popen):
    def __init__(self, arguments, folder, env, output):
        self.files = output.with_suffix(".out"), output.with_suffix(".err")
        with self.files[0].open("w") as out, self.files[1].open("w") as err:
            streams = {"stdin": subprocess.DEVNULL, "stdout": out, "stderr": err}
            super().__init__([BIN / "desdl", *map(str, arguments)], cwd=folder, env=env, **streams)

    @property
    def output(self):
        return self.files[0].read_text()

    @property
    def said(self):
        return self.files[1].read_text()

    def finish(self):
        self.wait(180)
        return self

    def succeeds(self):
        assert self.finish().returncode == 0, self.said
        return self

    def end(self):
        """Politely first, so that a scheduler or a cluster takes its own children along."""
        self.terminate()
        try:
            self.wait(10)
        except subprocess.TimeoutExpired:
            self.kill()
            self.wait()
