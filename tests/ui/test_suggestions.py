"""From a shop's address to a stored table."""

from playwright.sync_api import expect

from desdl_scrapy.store.database import Database
from desdl_scrapy.store.history.reading import read_objects
from tests.explore.shops import GOODS, as_json, number_in, scripted, shop
from tests.support import plain


def suggest(person, url, name):
    person.open("start")
    person.page.get_by_label("Name for it").fill(name)
    person.screen.locator(".address").fill(url)
    person.press("Suggest a table")


def stored(project, table):
    with Database(f"sqlite:///{project}/harvest.db") as database:
        return plain(read_objects(database, table))


def test_a_plain_shop_takes_three_clicks_and_its_suggestion_can_be_taken_again(
    person, serve, project
):
    site = serve(shop(details=False))
    suggest(person, site.url, "plain")
    expect(person.screen.locator(".route")).to_contain_text("Follow the categories")
    expect(person.screen.locator(".scroll[aria-busy=false]")).to_be_visible()
    person.press("Run")
    person.press("Query this table")
    expect(person.screen.locator(".results .bar")).to_contain_text(f"of {len(GOODS)}")
    rows = sorted((each["title"], each["price"]) for each in stored(project, "plain"))
    assert rows == sorted((each["name"], each["price"]) for each in GOODS)

    person.open("teach")
    person.press("Undo")
    person.rename("url", "link")
    person.press("Save")
    expect(person.screen.locator("h1")).to_have_text("plain")
    assert 'KEY="link"' in (project / "patterns/plain/site.desdl").read_text()


def test_a_site_that_is_read_from_json_has_its_columns_unticked_and_renamed(person, serve, project):
    def answer(request):
        return as_json({"items": GOODS[number_in(request, "offset", 0) :][:15]})

    page = scripted("/api?offset=0", "got.items", "loads < 2 && '/api?offset=15'")
    suggest(person, serve({"/": page, "/api": answer}).url, "fed")
    person.page.get_by_label("Keep the column price").uncheck()
    for column, name in (("sku", "title"), ("title", "title")):
        person.page.get_by_label(f"Name of the column {column}").fill(name)
    person.press("Run")
    expect(person.screen).to_contain_text('Two columns are named "title"')
    person.page.get_by_label("Name of the column sku").fill("code")
    person.press("Run")
    expect(person.screen.get_by_role("button", name="Query this table")).to_be_visible()
    assert {
        (each["code"], each["title"], each.get("price")) for each in stored(project, "fed")
    } == {(each["sku"], each["name"], None) for each in GOODS}
    assert '"code"' in (project / "patterns/fed/expected.jsonl").read_text()
