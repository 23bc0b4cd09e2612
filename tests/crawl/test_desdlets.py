from tests.support import FAST, run_program

PLUGINS = """
import asyncio

def tidy(invocation):
    invocation.variables["Title"] = invocation.variables["Title"].upper()
    invocation.variables["Heading"] = invocation.selector.css("h2::text").get()

class EveryOther:
    seen = 0

    async def __call__(self, invocation):
        await asyncio.sleep(0)
        self.seen += 1
        return self.seen % 2 == 1

    def close(self):
        open("closed.txt", "w").write(str(self.seen))

def printable_version(invocation):
    if invocation.url.endswith("/c"):
        raise KeyError("c")
    invocation.url += "?print=1"
    invocation.service = "Print"
"""
LIST = "<h2>Tools</h2>" + "".join(f'<a href="/{name}">{name}</a>' for name in "abc")


def test_desdlets_change_and_veto_invocations_and_keep_state(project, serve):
    (project.folder / "pipelines/mine.py").write_text(PLUGINS)
    site = serve({"/": LIST, "*": lambda request: f"<h1>{request.target}</h1>"})
    steps = """<FOREACH PATH="//a"><VAR NAME="Title" PATH="."/>
        <INVOKE DESDLET="Tidy.dll"/>
        <INVOKE SERVICE="Item" PATH="." DESDLET="everyother printable_version"/></FOREACH>"""
    services = """<SERVICE NAME="Item"/>
        <SERVICE NAME="Print"><VAR NAME="Read" PATH="//h1"/><EMIT/></SERVICE>"""
    project.script(site.url, steps, services)
    said = project.run(status=1)
    assert "site.desdl:5: the DESDLet printable_version raised KeyError: 'c'" in said
    assert project.records() == [{"Title": "A", "Heading": "Tools", "Read": "/a?print=1"}]
    assert (project.folder / "closed.txt").read_text() == "3"


def test_scrapy_crawl_takes_the_projects_own_desdlets_and_settings(project, serve):
    (project.folder / "pipelines/mine.py").write_text("def stamp(call): call.variables['A'] = 'b'")
    with (project.folder / "pipelines/settings.py").open("a") as settings:
        settings.write('USER_AGENT = "mine"')
    site = serve({"/": "x"})
    project.script(site.url, '<INVOKE DESDLET="stamp save2db"/>')
    assert run_program("scrapy", "crawl", "shop", *FAST, cwd=project.folder).returncode == 0
    assert (project.records(), site.log[0].headers["user-agent"]) == ([{"A": "b"}], "mine")


RENAMING = """
class Rename:
    def process_item(self, item):
        return {"name": item.pop("Title"), **item}
"""


def test_the_root_names_a_sites_pipelines_and_the_key_is_of_what_they_leave(project, serve):
    (project.folder / "pipelines/mine.py").write_text(RENAMING)
    url, steps = serve({"/": "<h1>Saw</h1>"}).url, '<VAR NAME="Title" PATH="//h1"/>'
    project.script(url, steps, root='DESDLET="Rename" KEY="name"')
    assert "KEY" not in project.run()
    assert project.records() == [{"name": "Saw"}]
    project.script(url, steps, root='DESDLET="Rename" KEY="Title"')
    assert "the KEY Title is missing from 1 record" in project.run()
    project.script(url, steps, root='DESDLET="log"')
    assert "site.desdl:1: the DESDLet log is no item pipeline" in project.desdl("check").stderr


FAULTY = """
from scrapy.exceptions import DropItem

class Faulty:
    def process_item(self, item):
        if item["Title"] == "drop":
            raise DropItem("unwanted")
        return item["Titel"] if item["Title"] == "raise" else None
"""


def test_a_pipelines_faults_are_each_told_once(project, serve):
    (project.folder / "pipelines/mine.py").write_text(FAULTY)
    site = serve({"/": "<li>drop" + "<li>raise" * 30 + "<li>forget" * 30})
    steps = '<FOREACH PATH="//li"><VAR NAME="Title" PATH="."/></FOREACH>'
    project.script(site.url, steps, root='DESDLET="Faulty"')
    said = project.desdl("run", "shop", *FAST).stderr
    assert "0 records, 2 failed, 1 dropped by a pipeline" in said
    assert said.count("Traceback") == said.count("a pipeline returned nothing") == 1


def test_a_desdlet_is_found_by_its_entry_point(project, serve, tmp_path):
    installed = tmp_path / "installed"
    (metadata := installed / "stamps-1.0.dist-info").mkdir(parents=True)
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: stamps\nVersion: 1.0\n")
    (metadata / "entry_points.txt").write_text("[desdl_scrapy.desdlets]\nStamp = stamps:stamp\n")
    (installed / "stamps.py").write_text("def stamp(call): call.variables['Stamp'] = 'yes'")
    project.script(serve({"/": "x"}).url, '<INVOKE DESDLET="stamp save2db"/>')
    project.run(env={"PYTHONPATH": str(installed)})
    assert project.records() == [{"Stamp": "yes"}]


def test_an_unknown_desdlet_is_refused_before_any_request(project, serve):
    site = serve({"/": "x"})
    project.script(site.url, '<INVOKE DESDLET="RemoveRepeatd"/>')
    for command in (["check"], ["run", "shop", *FAST]):
        done = project.desdl(*command)
        assert done.returncode == 2
        assert "site.desdl:3: there is no DESDLet RemoveRepeatd" in done.stderr
        assert "did you mean RemoveRepeated" in done.stderr
    assert site.log == []


def test_a_nan_from_a_pipeline_is_null_in_a_feed(project, serve):
    (project.folder / "pipelines/own.py").write_text("""
class Ratio:
    def process_item(self, item):
        return item | {"Ratio": float("nan")}
""")
    project.script(
        serve({"/": "<h1>Awl</h1>"}).url, '<VAR NAME="T" PATH="//h1"/>', root='DESDLET="Ratio"'
    )
    project.run("-O", "out.jsonl")
    assert '"Ratio": null' in (project.folder / "out.jsonl").read_text()
