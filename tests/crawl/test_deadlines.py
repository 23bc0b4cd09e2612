"""Nothing that a page makes a worker do lasts for ever."""

import signal
import subprocess
import time
from contextlib import contextmanager

import pytest

from desdl_scrapy.store.database import Database
from desdl_scrapy.store.queue.open_runs import give_up
from tests.support import BIN, FAST, environment, wait_until

OWN = """
import asyncio, pathlib, re, time

def stuck(how):
    def desdlet(invocation):
        if invocation.page_url.endswith("/stuck"):
            pathlib.Path("begun").touch()
            return how()
    return desdlet

def swallow():
    while True:
        try:
            time.sleep(1e6)
        except BaseException:
            pass

sleeps = stuck(lambda: time.sleep(1e6))
awaits = stuck(lambda: asyncio.Event().wait())
leaves_a_thread = stuck(lambda: asyncio.to_thread(time.sleep, 1e6))
searches = stuck(lambda: re.match("(a+)+b", "a" * 99))
swallows = stuck(swallow)
computes = stuck(lambda: sum(range(10**15)))
dawdles = stuck(lambda: time.sleep(5))

class Sleepy:
    def process_item(self, item):
        if item["T"] == "/stuck":
            time.sleep(1e6)
        return item

class Blocks:
    def process_response(self, request, response):
        if request.url.endswith("/stuck"):
            pathlib.Path("begun").touch()
            time.sleep(1e6)
        return response
"""
CUBIC = "count(//p[count(following::p[count(preceding::p) > 2]) > 2])"
OTHERS = [{"T": "/a"}, {"T": "/b"}]


def desdlet(name):
    return f'<INVOKE DESDLET="{name}"/>'


@pytest.fixture
def shop(project, serve):
    """Writes a script with this step for each of three pages, of which one is `/stuck`."""
    (project.folder / "pipelines/own.py").write_text(OWN)
    site = serve(
        {
            "/": "".join(f'<a href="/{each}">x</a>' for each in ("a", "stuck", "b")),
            "/stuck": "<h1>/stuck</h1>" + "<p>x</p>" * 5000,
            "*": lambda request: f"<h1>{request.target}</h1>",
        }
    )

    def write(step=""):
        links = '<FOREACH PATH="//a"><INVOKE SERVICE="Item" PATH="."/></FOREACH>'
        item = f'<SERVICE NAME="Item"><VAR NAME="T" PATH="//h1"/>{step}<EMIT/></SERVICE>'
        project.script(site.url, links, item, 'KEY="T"')
        return site

    return write


@contextmanager
def worker(project, *arguments):
    command = [BIN / "desdl", "run", "shop", *FAST, *arguments]
    options = {"cwd": project.folder, "env": environment(), "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize(
    ("step", "place"),
    [
        (f'<FOREACH PATH="/html[{CUBIC} = -1]"><EMIT/></FOREACH>', "the path '/html[count("),
        *((desdlet(name), f"the DESDLet {name}") for name in ("sleeps", "awaits", "searches")),
        (desdlet("leaves_a_thread"), "the DESDLet leaves_a_thread"),
        (desdlet("Sleepy"), "the pipeline Sleepy"),
    ],
)
def test_a_page_past_its_deadline_fails_alone_and_keeps_its_object(project, shop, step, place):
    shop()
    project.run()
    site = shop(step)
    site.log.clear()

    said = project.run("-sDESDL_READ_TIMEOUT=1", status=1)

    assert f"/stuck: it was not read within 1 s, in {place}" in said
    assert "2 records, 1 failed" in said and "Run 2 is stored" in said
    assert project.records() == [*OTHERS, {"T": "/stuck"}]
    assert site.targets.count("/stuck") == 1


def test_the_wait_for_a_pages_files_does_not_count_against_it(project, serve):
    site = serve({"/": '<a href="/a.pdf">x</a>', "/a.pdf": lambda _: time.sleep(2) or b"%PDF"})
    project.script(site.url, '<VAR NAME="Sheet" PATH="//a/@href" TYPE="file"/>')
    assert "1 record" in project.run("-sDESDL_READ_TIMEOUT=1")


def test_a_long_page_within_its_deadline_keeps_its_lease(project, shop):
    site = shop(desdlet("dawdles"))
    with worker(project, "-sDESDL_LEASE_SECONDS=3") as first:
        wait_until(lambda: "/stuck" in site.targets)
        project.run("--join", 1, "-sDESDL_LEASE_SECONDS=3")
        assert first.wait(60) == 0
    assert site.targets.count("/stuck") == 1


@pytest.mark.parametrize(("name", "status"), [("swallows", 1), ("computes", -signal.SIGPROF)])
def test_a_worker_whose_page_cannot_be_interrupted_ends_and_says_where(project, shop, name, status):
    shop(desdlet(name))
    with worker(project, "-sDESDL_READ_TIMEOUT=0.5", "-sDESDL_LEASE_SECONDS=3") as process:
        assert process.wait(60) == status
        assert 'own.py", line' in process.stderr.read()


def test_a_stuck_worker_exits_once_another_has_its_leases(project, shop):
    shop()
    blocks = '-sDOWNLOADER_MIDDLEWARES={"pipelines.own.Blocks": 1}'
    with worker(project, blocks, "-sDESDL_LEASE_SECONDS=3") as stuck:
        wait_until((project.folder / "begun").exists)
        project.run("--join", 1, "-sDESDL_LEASE_SECONDS=3")
        assert stuck.wait(60) == 1
        assert "its leases have passed on or its run has ended" in stuck.stderr.read()
    assert project.records() == [*OTHERS, {"T": "/stuck"}]


def test_a_worker_with_no_deadline_exits_once_its_run_has_ended(project, shop):
    shop(desdlet("sleeps"))
    with worker(project, "-sDESDL_READ_TIMEOUT=0", "-sDESDL_LEASE_SECONDS=3") as stuck:
        wait_until((project.folder / "begun").exists)
        with Database(str(project.folder / "harvest.db")) as db, db.transaction() as connection:
            give_up(connection, 1)
        assert stuck.wait(60) == 1


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_second_signal_ends_a_worker_even_in_native_code(project, shop, number):
    shop(desdlet("computes"))
    with worker(project) as process:
        wait_until((project.folder / "begun").exists)
        process.send_signal(number)
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.5)
        process.send_signal(number)
        assert process.wait(10) == -number
