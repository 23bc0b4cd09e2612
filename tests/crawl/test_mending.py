"""A second run, after the site has changed."""

import json
import re
import shutil
from contextlib import ExitStack
from dataclasses import replace
from functools import cache, partial
from subprocess import CompletedProcess

import pytest
from click.testing import CliRunner

from desdl_scrapy.cli import main
from desdl_scrapy.wrapper.pattern import Pattern
from tests.crawl import redesigns
from tests.crawl.conftest import Project
from tests.crawl.redesigns import REDESIGNS, as_records, catalogue, framed, next_day, pages, table
from tests.support import FAST, ROOT, Reply, Site, plain, run_program

BLOCK = "<title>One moment</title><h1>Please verify you are human</h1>"


@pytest.fixture
def desdl(desdl, tmp_path, monkeypatch):
    """Only a crawl needs a process of its own."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        if arguments[0] == "run":
            return desdl(*arguments)
        runner = CliRunner(env={"DESDL_DB": f"sqlite:///{tmp_path}/harvest.db"})
        done = runner.invoke(main, list(map(str, arguments)), catch_exceptions=False)
        return CompletedProcess(arguments, done.exit_code, done.stdout, done.stderr)

    return call


@pytest.fixture(scope="module")
def first_harvest(tmp_path_factory):
    """The shop and a project that has harvested it, made once for each size of page."""

    @cache
    def harvest(per_page):
        folder = tmp_path_factory.mktemp("harvested")
        project = Project(folder, partial(run_program, "desdl", cwd=folder))
        site = sites.enter_context(Site(pages(catalogue(), per_page=per_page)))
        redesigns.teach(project, site, per_page)
        assert "24 added" in project.run()
        return site, folder

    with ExitStack() as sites:
        yield harvest


@pytest.fixture
def harvested(project, first_harvest):
    """The shop, after one good run."""

    def harvest(per_page=redesigns.PER_PAGE):
        site, folder = first_harvest(per_page)
        shutil.copytree(folder, project.folder, dirs_exist_ok=True)
        site.pages = pages(catalogue(), per_page=per_page)
        return site

    return harvest


def changes(project):
    return sorted((each["_change"], each["name"]) for each in project.stored("changes", "shop"))


@pytest.mark.parametrize(
    ("redesign", "per_page"),
    [*((name, 8) for name in REDESIGNS), ("table to cards", 1), ("two fields swapped in place", 1)],
)
def test_a_redesign_is_mended_and_only_the_real_changes_show(
    project, harvested, redesign, per_page
):
    site = harvested(per_page)
    taught = (project.site / "shelf.oep.json").read_bytes()
    site.pages = pages(next_day(), REDESIGNS[redesign], per_page)
    site.log.clear()
    project.run()
    assert project.records() == as_records(next_day())
    assert changes(project) == sorted(
        [("added", each.name) for each in next_day()[24:]]
        + [("changed", each.name) for each in next_day()[:24:5]]
    )
    assert sorted(site.targets) == sorted(site.pages)  # held pages are not fetched again
    assert (project.site / "shelf.oep.json").read_bytes() == taught


def test_a_repair_lasts_and_can_be_listed_compared_saved_and_rolled_back(project, harvested):
    site = harvested()
    site.pages = pages(catalogue(), REDESIGNS["half of the pages"])
    assert re.search("mended shelf.oep.json: version 2, .*; 1 page reread", project.run())
    assert "+++ version 2" in project.desdl("patterns", "diff", "shop", 2).stdout

    # It knows only the changed page, so the version before it must go on reading the others.
    file = project.site / "shelf.oep.json"
    taught = file.read_bytes()
    project.desdl("patterns", "save", "shop", 2, "-o", file)
    assert len(Pattern.load(file).extract(site.pages["/1"])) == 8
    assert "24 records (no change)\nRun 3 is stored" in project.run()
    versions = project.stored("patterns")
    assert [(each["version"], each["state"]) for each in versions] == [(1, "old"), (2, "in use")]

    file.write_bytes(taught)
    project.desdl("patterns", "rollback", "shop", 1)
    assert "would be version 2, rolled back" in project.run(status=1)
    assert project.records() == as_records(catalogue())


def test_a_scheduled_run_on_postgresql_is_mended_and_the_webhook_hears(
    project, harvested, postgres_url, serve
):
    site, hook = harvested(), serve({"/": ""})
    assert project.desdl("copy", postgres_url).returncode == 0
    site.pages = pages(catalogue(), REDESIGNS["table to cards"])
    env = {"DESDL_DB": postgres_url, "DESDL_WEBHOOK": hook.url}
    done = run_program("desdl", "schedule", "shop", *FAST, cwd=project.folder, env=env)
    assert (done.returncode, "24 records (no change)" in done.stderr) == (0, True), done.stderr
    [message] = [json.loads(each.body) for each in hook.log]
    assert (message["event"], message["repairs"][0]["version"]) == ("repaired", 2)


def test_a_column_that_a_pipeline_renames_is_mended_too(project, harvested):
    site, script = harvested(), project.site / "site.desdl"
    shutil.copy(ROOT / "pipelines/offers.py", project.folder / "pipelines")
    text = script.read_text().replace("<DESDL", '<DESDL DESDLET="AsOffer"')
    script.write_text(text.replace("<EXTRACT", '<EXTRACT TABLE="offers"'))
    project.run()
    site.pages = pages(catalogue(), REDESIGNS["table to cards"])
    assert re.search(r"(?s)offers: 24 records \(no change\).*mended", project.run())


def test_a_first_run_in_which_the_pattern_finds_nothing_says_so(project, harvested):
    harvested().pages = pages(catalogue(), REDESIGNS["table to cards"])
    said = project.run("--db", "new.db", status=1)
    assert "site.desdl:4: EXTRACT shelf.oep.json never matched, in 3 tries" in said


@pytest.mark.parametrize("blocked", ["/", "/1"])
def test_a_block_page_removes_nothing(project, harvested, blocked):
    site = harvested()
    site.pages[blocked] = BLOCK
    assert f"{site.url}{blocked}: it gives nothing, and is not" in project.run(status=1)
    assert project.records() == as_records(catalogue())


def test_a_wall_in_unknown_words_is_caught_even_on_the_day_after_an_outage(project, harvested):
    site = harvested()
    site.pages |= dict.fromkeys(["/0", "/1", "/2"], Reply(status=403))
    assert "24 kept" in project.run(status=1)
    site.pages |= dict.fromkeys(["/0", "/1", "/2"], "<h1>Zutritt nur für Mitglieder</h1>")
    said = project.run(status=1)
    assert "3 failed" in said
    assert project.records() == as_records(catalogue())


def test_an_ordinary_day_triggers_no_repair(project, harvested):
    site = harvested()
    on_sale = [replace(each, price=round(each.price / 2, 2)) for each in catalogue()[:16]]
    best = "".join(f"<li>{each.name} ${each.price:.2f}" for each in on_sale[:4])
    site.pages |= pages(on_sale) | {
        "/": site.pages["/"],
        "/2": framed(f"<p>Nothing here today.</p><aside><ol>{best}</ol></aside>"),
    }
    assert "16 changed, 8 removed" in project.run()
    assert len(project.stored("patterns")) == 1


def test_a_column_that_is_really_gone_waits_to_be_accepted(project, harvested):
    site = harvested()

    def without_prices(products, page):
        return (
            table(products).replace('<td class="price">', "<td><!--").replace("</tr>", "--></tr>")
        )

    site.pages = pages(catalogue(), without_prices)
    said = project.run(status=1)
    assert f"shop.price: filled in 0% of the objects, where it was in 100%; see {site.url}/" in said
    assert project.records() == as_records(catalogue())
    assert project.desdl("accept", 2).returncode == 0
    assert {"price" in each for each in project.records()} == {False}
    project.run()


def test_with_repair_never_a_swap_is_reported_and_not_mended(project, harvested):
    site, script = harvested(), project.site / "site.desdl"
    script.write_text(script.read_text().replace("<EXTRACT", '<EXTRACT REPAIR="never"'))
    site.pages = pages(catalogue(), REDESIGNS["two fields swapped in place"])
    assert "shelf.oep.json misreads maker, colour (and 2 more)" in project.run(status=1)
    assert project.records() == as_records(catalogue())


def test_blank_records_do_not_pass_for_a_harvest_and_vars_may_drop_a_column(project, serve):
    index = "".join(f'<a href="/{number}">x</a>' for number in range(48))
    site = serve({"/": index, "*": lambda request: f"<h1>{request.target}</h1><b>New</b>"})
    steps = '<FOREACH PATH="//a"><INVOKE SERVICE="Item" PATH="."/></FOREACH>'
    item = '<SERVICE NAME="Item"><VAR NAME="A" PATH="//h1"/><VAR NAME="B" PATH="//b"/>{}</SERVICE>'
    for output in ("<EMIT/>", '<EMIT VARS="A"/>'):
        project.script(site.url, steps, item.format(output))
        project.run()
    site.pages |= {f"/{number}": "<p>Redesigned" for number in range(12)}
    said = project.run(status=1)
    assert "36 records (12 kept)" in said


def test_health_covers_var_columns(project, serve):
    site = serve({"/": table(catalogue())})
    steps = """<FOREACH PATH="//tr"><VAR NAME="Name" PATH="td[1]"/>
        <VAR NAME="Maker" PATH=".//p[1]/span"/><VAR NAME="Colour" PATH=".//p[2]/span"/>
        <VAR NAME="Price" PATH="td[3]"/></FOREACH>"""
    project.script(site.url, steps)
    project.run()
    site.pages["/"] = redesigns.swapped(catalogue()).replace("$", "Ask us, not for ")
    said = project.run(status=1)
    assert "shop.Maker: it holds another column's values" in said
    assert "shop.Price: its values look like text, where they were amount" in said


@pytest.mark.parametrize("redesign", ["two fields swapped in place", "half of the pages"])
def test_an_archived_run_is_read_again_with_the_repairs_that_it_had(project, harvested, redesign):
    site = harvested()
    project.run("-sDESDL_ARCHIVE=archive")
    site.pages = pages(catalogue(), REDESIGNS[redesign])
    assert "mended" in project.run("-sDESDL_ARCHIVE=archive")
    for run in (2, 3):
        records = plain(project.stored("reextract", "shop", "--run", run))
        assert sorted(records, key=str) == as_records(catalogue())
