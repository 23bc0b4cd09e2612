"""A user's own middlewares and extensions, which also try our uses of the engine's insides."""

import json

from tests.support import Reply

OWN = """
import asyncio, json
from scrapy import Request, signals
from scrapy.exceptions import IgnoreRequest

class Marks:
    async def process_spider_output(self, response, result):
        async for each in result:
            if isinstance(each, Request):
                each.meta["mark"] = object() if each.url.endswith("odd") else ["kept"]
                each.cookies["added"] = "1"
                each.priority = each.url.endswith("/c")
            yield each

class Reads:
    def process_request(self, request):
        request.headers["X-Mark"] = request.meta.get("mark", ["lost"])[0]

class Slow:
    async def process_item(self, item):
        await asyncio.sleep(0.3)  # past several of the worker's turns
        return item

class Watches:
    @classmethod
    def from_crawler(cls, crawler):
        self = cls()
        self.stats = crawler.stats
        crawler.signals.connect(self.closed, signals.spider_closed)
        crawler.signals.connect(self.refuse, signals.request_scheduled)
        return self

    def refuse(self, request):
        if request.url.endswith("refused"):
            raise IgnoreRequest

    def closed(self):
        with open("stats.json", "w") as file:
            json.dump(self.stats.get_stats(), file, default=str)
"""
KINDS = {
    "SPIDER_MIDDLEWARES": "Marks",
    "DOWNLOADER_MIDDLEWARES": "Reads",
    "ITEM_PIPELINES": "Slow",
    "EXTENSIONS": "Watches",
}


def test_requests_keep_what_users_put_on_them_and_stats_have_our_counts(project, serve):
    (project.folder / "pipelines/own.py").write_text(OWN)
    links = "".join(f'<a href="/{each}">x</a>' for each in ("a", "moved", "refused", "odd", "c"))
    moved = Reply("", 302, {"Location": "/also-refused"})
    site = serve({"/": links, "/moved": moved, "*": lambda request: f"<h1>{request.target}</h1>"})
    steps = '<FOREACH PATH="//a"><INVOKE SERVICE="Item" PATH="."/></FOREACH>'
    project.script(site.url, steps, '<SERVICE NAME="Item"><VAR NAME="T" PATH="//h1"/></SERVICE>')
    settings = [f'-s{kind}={{"pipelines.own.{name}": 543}}' for kind, name in KINDS.items()]

    said = project.run("-sCONCURRENT_REQUESTS=1", "-sROBOTSTXT_OBEY=False", *settings, status=1)

    assert "meta['mark'] cannot be stored in the queue" in said
    assert site.targets == ["/", "/c", "/a", "/moved"]
    assert {(each.headers["x-mark"], each.headers["cookie"]) for each in site.log[1:]} == {
        ("kept", "added=1")
    }
    assert project.records() == [{"T": "/a"}, {"T": "/c"}]
    stats = json.loads((project.folder / "stats.json").read_text())
    assert (stats["downloader/request_count"], stats["desdl/records/shop"]) == (4, 2)


def test_a_pipeline_keeps_an_object_and_why_and_export_tell_of_it(project, serve):
    (project.folder / "pipelines/own.py").write_text("""
from desdl_scrapy import Keep

class Plausible:
    def process_item(self, item):
        if not item["Price"]:
            raise Keep("it is free")
        return item
""")
    site = serve({"/": "<p><b>7</b><i>4</i><p><b>8</b><i>5</i>"})
    steps = """<FOREACH PATH="//p"><VAR NAME="Id" PATH="b" TYPE="integer"/>
        <VAR NAME="Price" PATH="i" TYPE="price"/></FOREACH>"""
    project.script(site.url, steps, root='KEY="Id" DESDLET="Plausible"')
    project.run()
    site.pages["/"] = "<p><b>7</b><i>0</i><p><b>8</b><i>6</i>"
    assert "(1 changed, 1 kept)\n  kept: " in project.run()
    assert [(each["_change"], each["Price"]) for each in project.stored("why", "shop", 7)] == [
        ("added", 4),
        ("kept", 4),
    ]
    assert project.stored("why", "shop", 8)[-1]["_old"] == {"Price": 5}
    assert [len(project.stored("export", "--fresh", hours)) for hours in (0, 1)] == [0, 2]
    assert project.desdl("why", "shop", 9).returncode == 2


def test_a_file_that_scrapys_pipeline_finds_up_to_date_is_no_change(project, serve):
    site = serve({"/": '<a href="/a.pdf">x</a>', "/a.pdf": b"%PDF"})
    project.script(site.url, '<VAR NAME="file_urls" PATH="//a/@href" TYPE="url" LIST="true"/>')
    files = '-sITEM_PIPELINES={"scrapy.pipelines.files.FilesPipeline": 1}', "-sFILES_STORE=files"
    project.run(*files)
    project.run(*files)
    assert [each["url"] for each in project.records()[0]["files"]] == [f"{site.url}/a.pdf"]
    assert (site.targets.count("/a.pdf"), project.stored("changes", "shop")) == (1, [])


def test_a_file_that_a_pipeline_leaves_open_is_written_out_as_under_scrapy(project, serve):
    (project.folder / "pipelines/own.py").write_text("""
class Careless:
    def __init__(self):
        self.file = open("titles", "w")

    def process_item(self, item):
        self.file.write(item["T"])
        return item
""")
    project.script(serve({"/": "<h1>Awl</h1>"}).url, '<VAR NAME="T" PATH="//h1"/>')
    project.run('-sITEM_PIPELINES={"pipelines.own.Careless": 1}')
    assert (project.folder / "titles").read_text() == "Awl"
