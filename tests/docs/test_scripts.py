"""Each whole script in the manual, run against the shop."""

import json
from dataclasses import replace

import pytest

from desdl_scrapy.demo.new_project import create_project
from desdl_scrapy.script.parser import parse_script
from tests.docs.manual import examples, is_part_of
from tests.docs.shop import MONDAY, PASSWORD, PICTURE, TUESDAY
from tests.support import FAST, json_lines, plain, run_program

pytestmark = pytest.mark.slow

SCRIPTS = [each for each in examples("xml") if each.code.startswith("<DESDL")]
TASKS = {each.heading: each.code for each in SCRIPTS}
# These pages have tests of their own, or name files that the shop does not have.
OTHER_PAGES = {"from-scrapy.md", "desdlets.md", "extraction.md", "bootstrapping.md", "ui.md"}


@pytest.fixture
def run(shop, desdl, tmp_path):
    """Runs a script in a new project, and gives its records."""
    create_project(tmp_path)

    def run(script, *options, **env):
        (tmp_path / "shop.desdl").write_text(shop.localise(script))
        env["SHOP_PASSWORD"] = PASSWORD
        done = desdl("run", "shop.desdl", "-O", "out.jsonl", *FAST, *options, env=env)
        assert done.returncode == 0, done.stderr
        run.printed = done.stdout
        records = json_lines((tmp_path / "out.jsonl").read_text())
        return sorted((each for each in records if "Sku" in each), key=lambda each: each["Sku"])

    return run


@pytest.mark.parametrize("script", SCRIPTS, ids=str)
def test_a_script_is_valid(script, tmp_path):
    (tmp_path / "codes.csv").touch()
    assert parse_script(script.code.encode(), tmp_path / "site.desdl").warnings == ()


@pytest.mark.parametrize(
    "script", [each for each in SCRIPTS if each.page not in OTHER_PAGES], ids=str
)
def test_a_script_harvests_the_shop(script, run, shop, tmp_path, request):
    if script.page == "browser.md":
        request.getfixturevalue("chromium")
    (tmp_path / "codes.csv").write_text(examples("csv", "recipes.md")[0].code)
    records = run(script.code)
    assert [(each["Sku"], each["Price"]) for each in records] == [
        (each.sku, each.price) for each in MONDAY
    ]
    if script.result:
        assert is_part_of(json.loads(script.result), records[0]), records[0]
    if 'TYPE="file"' in script.code:
        [file] = (tmp_path / "files").iterdir()
        assert (file.suffix, file.read_bytes()) == (".png", PICTURE)
        assert [each["Pictures"] for each in records] == [[file.name]] * 3
        assert shop.targets.count("/picture") == 1


def test_a_stamp_spares_the_page_whose_price_is_the_same(run, shop):
    script = TASKS["Fetch only what has changed"]
    run(script)
    shop.sell(TUESDAY)
    assert [each["Sku"] for each in run(script)] == ["A1", "B2", "D4"]
    assert ("/p/A1" in shop.targets, "/p/B2" in shop.targets) == (True, False)


def test_a_drop_in_price_is_announced(run, shop):
    script = TASKS["Be told when a price drops"]
    for products in (MONDAY, TUESDAY):
        shop.sell(products)
        shop.pages["/hook"] = "Thanks"
        run(script, PRICE_WEBHOOK=f"{shop.url}/hook")
    [message] = [json.loads(each.body) for each in shop.log if each.target == "/hook"]
    shown = json.loads(examples("json", "comparison.md")[-1].code)
    assert (message.keys(), message["drops"][0].keys()) == (shown.keys(), shown["drops"][0].keys())
    assert is_part_of([{"name": "Blue jug", "amount": 4, "was": 4.5}], message["drops"])


def test_the_desdlets_veto_clean_keep_and_announce(run, shop, tmp_path):
    code = "\n".join(each.code for each in examples("python", "desdlets.md"))
    (tmp_path / "pipelines/mine.py").write_text(code)
    script = TASKS["Skip a page before it is fetched"]
    script = script.replace("<DESDL ", '<DESDL DESDLET="Shout Plausible Announce" ')
    script = script.replace('<VAR NAME="Sku"', '<VAR NAME="Title" CSS="h1"/><VAR NAME="Sku"')
    assert [each["Title"] for each in run(script)] == ["BLUE JUG", "TEA CUP"]
    assert sorted(run.printed.splitlines()) == ["shop added A1", "shop added B2"]
    assert "/p/C3" not in shop.targets

    shop.sell([MONDAY[0], replace(MONDAY[1], price=0)])
    assert [each["Sku"] for each in run(script)] == ["A1"]
    assert run.printed == ""  # B2 is neither changed nor removed


def test_a_spider_and_its_script_give_the_same_records_in_one_scrapy_project(shop, tmp_path):
    page = "from-scrapy.md"
    (spider, settings), [script] = examples("python", page), examples("xml", page)
    files = {
        "scrapy.cfg": "[settings]\ndefault = mine.settings",
        "mine/__init__.py": "",
        "mine/settings.py": f"""{settings.code}
SPIDER_MODULES = ["mine.spiders"]
ITEM_PIPELINES = {{"mine.pipelines.Mark": 300}}""",
        "mine/spiders.py": spider.code,
        "mine/pipelines.py": """class Mark:
            def process_item(self, item):
                return item | {"Marked": True}""",
        "patterns/shop/site.desdl": script.code,
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(shop.localise(text))
    feeds = []
    for words in examples("sh", page)[0].commands:
        done = run_program(*words, *FAST, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        records = plain(json_lines((tmp_path / words[-1]).read_text()))
        feeds.append(sorted(records, key=lambda each: each["Sku"]))
    expected = [
        {"Category": "Kitchen", "Sku": each.sku, "Price": each.price, "Colours": each.colours}
        | {"Marked": True}
        for each in MONDAY
    ]
    assert feeds == [expected, expected]
