"""A page that is carried over by its STAMP passes the downloader by, and nothing else."""

from tests.support import FAST

OWN = """
import asyncio
from pathlib import Path

class Marks:
    async def process_spider_output(self, response, result):
        async for each in result:
            if isinstance(each, dict) and each["Title"] == "b" and Path("broken").exists():
                raise ValueError("no b today")
            yield each | {"Mark": "x"} if isinstance(each, dict) else each

class Slow:
    async def process_item(self, item):
        await asyncio.sleep(0.7)  # past a turn of the worker
        return item
"""
STEPS = """<FOREACH PATH="//a"><VAR NAME="Seen" PATH="."/>
  <INVOKE SERVICE="Item" PATH="." STAMP="$Seen"/></FOREACH>"""
ITEM = '<SERVICE NAME="Item"><VAR NAME="Title" PATH="//h1"/></SERVICE>'
USED = [
    '-sSPIDER_MIDDLEWARES={"pipelines.own.Marks": 500}',
    '-sITEM_PIPELINES={"pipelines.own.Slow": 500}',
]


def test_its_records_meet_a_users_middleware_and_pipeline(project, serve, desdl):
    pages = {f"/{name}": f"<h1>{name}</h1>" for name in "ab"}
    site = serve({"/": '<a href="/a">1</a><a href="/b">2</a>', **pages})
    (project.folder / "pipelines/own.py").write_text(OWN)
    project.script(site.url, STEPS, ITEM)
    project.run(*USED)
    assert "2 pages unchanged" in project.run(*USED)
    assert sorted((each["Title"], each["Mark"]) for each in project.records()) == [
        ("a", "x"),
        ("b", "x"),
    ]
    assert (site.targets.count("/a"), site.targets.count("/b")) == (1, 1)

    (project.folder / "broken").touch()
    failed = desdl("run", "shop", *FAST, *USED)
    assert (failed.returncode, "/b: ValueError: no b today" in failed.stderr) == (1, True)
    assert len(project.records()) == 2
