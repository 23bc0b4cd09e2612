"""From a shop's address to a stored table."""

import json

import pytest
from playwright.sync_api import expect

from desdl_scrapy.store.database import Database
from desdl_scrapy.store.history.reading import read_objects
from tests.support import Reply, plain

GOODS = [
    {"name": f"{wood} {thing}", "sku": f"AB-{7000 + 37 * n + m}", "price": 5.25 + 4 * n + m}
    for n, wood in enumerate(("Ash", "Birch", "Cedar", "Elm", "Oak", "Pine"))
    for m, thing in enumerate(("stool", "lamp", "easel", "tray"))
]
SHELVES = {"Kitchen": GOODS[:12], "Garden": GOODS[12:18], "Office": GOODS[18:]}
FED_PAGE = """<!doctype html><ul id=list></ul><script>
fetch("/api").then((answer) => answer.json()).then(({items}) => {
  for (const each of items) list.innerHTML += `<li><b>${each.name}</b> <i>$${each.price}</i>`;
})</script>"""


def plain_shop():
    """A menu of categories, one of which has two pages."""
    menu = "".join(f"<li><a href=/c/{name}>{name}</a>" for name in SHELVES)

    def page(title, goods, pager=""):
        cards = "".join(
            f"<div class=card><h3><a href=/p/{each['sku']}>{each['name']}</a></h3>"
            f"<span class=price>${each['price']}</span></div>"
            for each in goods
        )
        return f"<nav><ul>{menu}</ul></nav><main><h1>{title}</h1><div>{cards}</div>{pager}</main>"

    pages = {f"/c/{name}": page(name, goods) for name, goods in SHELVES.items()}
    pages["/c/Kitchen"] = page("Kitchen", GOODS[:6], '<a rel=next href="?page=2">Next</a>')
    return pages | {"/": page("Welcome", []), "/c/Kitchen?page=2": page("Kitchen", GOODS[6:12])}


def suggest(person, url, name):
    person.open("start")
    person.page.get_by_label("Name for it").fill(name)
    person.screen.locator(".address").fill(url)
    person.press("Suggest a table")


def json_shop(goods):
    answer = Reply(json.dumps({"items": goods}), headers={"Content-Type": "application/json"})
    return {"/": FED_PAGE, "/api": answer}


def stored(project, table):
    with Database(f"sqlite:///{project}/harvest.db") as database:
        return plain(read_objects(database, table))


def test_a_plain_shop_takes_three_clicks_and_its_suggestion_can_be_taken_again(
    person, serve, project
):
    site = serve(plain_shop())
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
    price = person.source.locator(".price").nth(1)
    for choice, marks in (("Wrong: remove from price", 1), ("Take as price", 0)):
        price.click()
        person.choose(choice)
        person.press("Examples")
        expect(person.screen.locator(".sheet-notes .chip")).to_have_count(marks)
        person.press("Columns")
    person.rename("url", "link")
    person.press("Save")
    expect(person.screen.locator("h1")).to_have_text("plain")
    assert 'KEY="link"' in (project / "patterns/plain/site.desdl").read_text()


def test_a_site_that_is_read_from_json_has_its_columns_unticked_and_renamed(person, serve, project):
    suggest(person, serve(json_shop(GOODS)).url, "fed")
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
    assert 'KEY="code"' in (project / "patterns/fed/site.desdl").read_text()
    assert '"code"' in (project / "patterns/fed/expected.jsonl").read_text()


@pytest.mark.parametrize(("site", "suggested"), [("shelves", "url"), ("feed", "sku")])
def test_the_suggested_key_can_be_changed(person, serve, project, site, suggested):
    suggest(person, serve(plain_shop() if site == "shelves" else json_shop(GOODS)).url, site)
    keep = person.page.get_by_label(f"Keep the column {suggested}")
    expect(keep).to_be_disabled()
    person.press(f"Use {suggested} in the key")
    person.press("Use title in the key")
    expect(person.screen.locator(".key[aria-pressed=true]")).to_have_count(1)
    keep.uncheck()
    person.press("Run")
    expect(person.screen.get_by_role("button", name="History of…")).to_be_visible()
    assert 'KEY="title"' in (project / f"patterns/{site}/site.desdl").read_text()
    assert [suggested in each for each in stored(project, site)] == [False] * len(GOODS)
