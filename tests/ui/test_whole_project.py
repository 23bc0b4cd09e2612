"""A project on PostgreSQL, from a shop's address to its runs, its table and its comparison."""

import json
import os
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from desdl_scrapy.store.database import Database
from desdl_scrapy.store.history.loading import store_objects
from desdl_scrapy.store.history.reading import read_objects
from tests.support import Reply, run_program
from tests.ui.driving import LAPTOP, WINDOW, Person, interface
from tests.web.test_certificates import SecureSite

STYLE = "li { display: inline-block; width: 40%; margin: 8px } h3 { font-size: 21px }"
NOUNS = ("Anvil", "Bell", "Cog", "Drum", "Easel", "Fan", "Gong", "Harp")
NAMES = [f"{metal} {noun}" for metal in ("Brass", "Iron", "Steel") for noun in NOUNS]
# Whatever lies past the window's edge or is wider than its frame, unless that is a table's frame.
OUT_OF_REACH = """[...document.querySelectorAll("button, input, select, textarea, a")]
  .filter((each) => each.checkVisibility() && !each.closest("table, .skeleton"))
  .filter((each) => each.getBoundingClientRect().right > innerWidth + 1)
  .concat([...document.querySelectorAll("html, .screen, .detail, .pane, .card, .scroll")]
    .filter((each) => each.matches("html, .screen, .detail, .pane") || !each.querySelector("table"))
    .filter((each) => each.scrollWidth > each.clientWidth + 1))
  .map((each) => each.outerHTML.slice(0, 90))"""


def shop(price="<p class=price>${}.50</p>", rise=0):
    def page(number):
        cards = "".join(
            f"""<li class=card><h3><a href="/p/{index}">{name}</a></h3>
            {price.format(10 + index + rise * (index == 0))}
            <p class=stock>{index + 2} in stock</p>"""
            for index, name in list(enumerate(NAMES))[8 * number - 8 : 8 * number]
        )
        pager = f'<a rel=next href="/?page={number + 1}">Next</a>' * (number < 3)
        return f"""<!doctype html><title>Ironmonger</title><link rel=stylesheet href=/look.css>
        <h1>Ironmonger</h1><ul>{cards}</ul>{pager}"""

    pages = {f"/?page={number}": page(number) for number in (2, 3)}
    return pages | {"/": page(1), "/look.css": Reply(STYLE, headers={"Content-Type": "text/css"})}


def fits_every_width(person, name):
    """With DESDL_SCREENSHOTS set to a folder, it also keeps a picture of each."""
    for width, scheme in ((1280, "light"), (768, "dark"), (390, "light")):
        person.page.set_viewport_size({"width": width, "height": 800})
        person.page.emulate_media(color_scheme=scheme)
        if folder := os.environ.get("DESDL_SCREENSHOTS"):
            person.page.screenshot(path=Path(folder, f"{name}-{width}.png"))
        assert person.page.evaluate(OUT_OF_REACH) == [], (name, width)
    person.page.set_viewport_size(LAPTOP)


@pytest.fixture
def context(tab):
    with tab.context.browser.new_context(**WINDOW, ignore_https_errors=True) as context:
        errors = []
        context.on("weberror", lambda each: errors.append(each.error.stack))
        yield context
        assert errors == []


def run(person, number):
    person.press("Run")
    expect(person.screen.locator(".summary h2")).to_have_text(f"Run {number}")
    expect(person.screen.get_by_role("button", name="Options…")).to_be_visible()


def test_a_shop_goes_from_its_address_to_a_table_and_its_runs_explain_themselves(
    context, postgres_url, tmp_path
):
    site = SecureSite(shop(), tmp_path / "site.pem")
    with site, interface(tmp_path, "--db", postgres_url, SSL_CERT_FILE=str(site.file)) as url:
        person = Person(page := context.new_page(), url)
        page.goto(url)
        fits_every_width(person, "start")
        person.enter_address(site.url)
        expect(person.screen.locator(".route")).to_contain_text("Turn pages")
        expect(person.source.locator("h3").first).to_have_css("font-size", "21px")
        expect(person.screen.locator(".scroll")).to_contain_text("Steel Harp")
        assert person.source.locator("ul").evaluate("() => CSS.highlights.size") > 1
        fits_every_width(person, "suggestion")
        page.get_by_label(re.compile("Keep the column .*(stock|availab)")).uncheck()
        person.rename("url", "link")
        person.rename("title", "name")
        page.reload()
        person.press("Run")
        expect(person.screen.locator(".figure dd")).to_have_text(["3", "24", "0", "24", "0", "0"])
        with Database(postgres_url) as database:
            stored = sorted(read_objects(database, "site"), key=lambda each: each["price"])
        assert [each["name"] for each in stored] == NAMES
        assert {name for name in stored[0] if name[0] != "_"} == {"name", "link", "price"}
        assert run_program("desdl", "test", "site", cwd=tmp_path).returncode == 0

        site.pages = shop("<div><b data-cost>${}.50</b></div>", rise=5)
        run(person, 2)
        fits_every_width(person, "runs")
        person.press("History")
        expect(person.dialog.locator("tbody tr")).to_contain_text(["Added", "Changed"])
        person.press("Close")
        person.press("History of…")
        person.dialog.get_by_label("link").fill(stored[1]["link"])
        person.press("Show")
        expect(person.dialog.locator("tbody tr").first).to_contain_text("Brass Bell")
        person.press("Close")
        person.screen.get_by_role("button", name="Repairs").click()
        expect(person.screen.locator(".report")).to_contain_text("objects.oep.json")

        site.pages = {"*": "<h1>Access denied</h1><p>Are you a robot?"}
        run(person, 3)
        expect(person.screen.locator(".summary .notice").first).to_contain_text("1 page: ")
        expect(person.screen.locator(".summary")).to_contain_text("24 objects kept")
        expect(person.screen.get_by_role("button", name="Accept this run")).to_have_count(0)

        site.pages = shop()
        person.press("Edit the script")
        expect(person.source.get_by_text("Brass Bell")).to_be_visible()
        fits_every_width(person, "navigate")
        person.press("Teach this page")
        expect(person.screen.locator(".scroll")).to_contain_text("Brass Bell")
        fits_every_width(person, "teach")

        person.open("query")
        page.get_by_label("Condition on price").fill("< 19,99")
        page.reload()
        expect(person.screen.locator(".refusal")).to_contain_text("19,99 is not a number")
        page.get_by_label("Condition on price").fill("> 20 and < 25")
        page.get_by_label("Condition on _site").fill("site")
        page.reload()
        expect(person.screen.locator(".results .bar")).to_contain_text("of 5")
        fits_every_width(person, "query")


def test_two_tabs_compare_apart_and_a_decision_is_undone_to_the_one_before(context, tmp_path):
    def harvest(shop, prices):
        rows = [{"name": name, "price": price} for name, price in prices.items()]
        with Database(f"sqlite:///{tmp_path}/harvest.db") as database:
            store_objects(database, rows, shop, key=["name"], site=shop)

    def shows(person, *shops):
        expect(person.screen.locator(".offers td:first-child")).to_have_text(list(shops))

    harvest("north", {"Aurelo NC-700 Headphones": "US$260", "Sofa": "US$25000000"})
    harvest("south", {"AURELO NC700 headphones": "8000", "Couch": "300"})
    with interface(tmp_path) as url:
        first, second = (Person(context.new_page(), url) for _ in range(2))
        first.open("compare")
        first.press("Set rates…")
        first.dialog.get_by_label("USD").fill("1")
        first.dialog.get_by_label("No stated currency").fill("0.025")
        first.press("Compare")
        shows(first, "south", "north")
        second.open("compare")
        expect(second.screen).to_contain_text("ranked apart")
        expect(second.screen).to_contain_text("In no stated currency")
        harvest("east", {"Aurelo NC-700 headphones": "US$230"})
        first.page.reload()
        shows(first, "south", "east", "north")
        fits_every_width(first, "compare")

        first.page.get_by_label("Search the products").fill("sofa")
        shows(first, "north")
        first.press("Same as…")
        first.dialog.get_by_label("Couch").check()
        first.press("Same")
        shows(first, "south", "north")
        first.press("Not this product")
        first.press("Keep apart")
        shows(first, "north")
        first.press("Undo")
        shows(first, "south", "north")


def test_a_clash_of_names_and_a_path_that_never_matches_are_shown(person, api, serve, project):
    script = """<DESDL NAME="{}"><INIT SERVICE="A" URL="{}/"/><SERVICE NAME="A">
    <FOREACH PATH="//li"><VAR NAME="name" PATH="."/></FOREACH></SERVICE></DESDL>"""
    for folder, name in {"one": "twin", "two": "twin", "bare": "bare"}.items():
        (project / "patterns" / folder).mkdir(parents=True)
        text = script.format(name, serve({"/": "<h1>Shop</h1>"}).url)
        (project / "patterns" / folder / "site.desdl").write_text(text)
    person.open("runs")
    expect(person.screen.locator(".entry", has_text="Same name")).to_have_count(2)
    person.screen.locator(".entry", has_text="bare").click()
    expect(person.screen.locator("h1")).to_have_text("bare")
    person.press("Run")
    expect(person.screen.locator(".summary")).to_contain_text("//li never matched")
    expect(person.screen.locator(".summary")).to_contain_text("It found no record")
    assert api.post("suggestions", json={"url": serve({}).url, "name": "third"}).ok


def test_a_long_id_keeps_its_digits_and_every_column_is_in_reach(person, project):
    wide = {"id": 9007199254740993} | {f"column number {each}": each for each in range(16)}
    (project / "wide.jsonl").write_text(json.dumps(wide))
    person.open("query")
    person.page.get_by_label("Table or file").select_option(label="wide.jsonl")
    expect(person.column(1)).to_have_text(["9007199254740993"])
    last = person.page.get_by_label("Condition on column number 15")
    person.screen.locator(".question").evaluate("(frame) => frame.scrollTo(1e5, 0)")
    expect(last).to_be_in_viewport()

    held = []
    person.page.route("**/download?*", lambda route: held.append(route), times=1)
    person.press("Download")
    person.choose("JSON Lines")
    expect(person.screen).to_contain_text("Writing the file…")
    expect(person.screen.get_by_role("button", name="Download")).to_be_disabled()
    with person.page.expect_download() as download:
        held[0].continue_()
    assert json.loads(download.value.path().read_text()) == wide
