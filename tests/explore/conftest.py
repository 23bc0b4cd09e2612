import asyncio
from typing import NamedTuple

import pytest

from desdl_scrapy.explore.exploration import explore
from desdl_scrapy.explore.new_site import write_files
from desdl_scrapy.explore.planner import Planner
from desdl_scrapy.explore.plans import SitePlan
from desdl_scrapy.explore.trial import files_of
from desdl_scrapy.explore.visitor import Visitor
from tests.runs.harness import Answer, Harvester
from tests.support import FAST, Received, json_lines

QUICK = {"DOWNLOAD_DELAY": "0", "AUTOTHROTTLE_ENABLED": "False"}


class Planned(NamedTuple):
    plan: SitePlan
    script: str
    records: list
    explored: list  # the targets that the exploration asked for
    crawled: list  # and those that the run did


@pytest.fixture
def planned(serve, tmp_path):
    """Plans a site that needs no browser, and runs its script with no crawler, which is quick."""

    def planned(pages, start="/", like=None, *, runs=True):
        server = serve(pages)

        def answer(url):
            reply = server.answer(Received("GET", url.removeprefix(server.url), {}, b"", 0))
            kind = reply.headers.get("Content-Type", "text/html")
            return Answer(reply.status, reply.body, reply.headers.get("Location", ""), kind)

        visitor = Visitor(server.url + start, QUICK, print)
        plan = asyncio.run(Planner(visitor, like, print).plan())
        explored, files = server.targets, files_of(plan, "shop")
        write_files(files, tmp_path)
        script = files["site.desdl"].decode()
        print(script)
        harvester = Harvester(f"sqlite:///{tmp_path / 'harvest.db'}", tmp_path, script, answer)
        if runs:
            harvester.run()
        return Planned(plan, script, harvester.outputs, explored, server.targets[len(explored) :])

    return planned


@pytest.fixture
def run(desdl, tmp_path):
    def run(site, *options):
        done = desdl("run", site, "-O", "out.jsonl", *FAST, *options)
        assert done.returncode == 0, done.stderr
        return json_lines((tmp_path / "out.jsonl").read_text())

    return run


@pytest.fixture
def harvest(run, tmp_path, monkeypatch):
    """Explores a site, writes it and runs it. Gives the new site, its script and its records."""
    monkeypatch.chdir(tmp_path)

    def harvest(url, **options):
        site = explore(url, "shop", settings=QUICK, progress=print, **options)
        site.write(tmp_path / "patterns")
        print(script := site.files["site.desdl"].decode())
        return site, script, run("shop", "--db", "none")

    return harvest
