"""Whole jobs, done as a person does them."""

import json
import re
import shlex
import threading

from playwright.sync_api import expect

from desdl_scrapy.demo.shops.catalogue import stock_of
from desdl_scrapy.prices.comparison import OfferComparison
from desdl_scrapy.store.database import Database
from desdl_scrapy.store.history.loading import store_objects
from desdl_scrapy.tables.notation import format_scheme
from desdl_scrapy.wrapper.pattern import Pattern
from tests.support import ROOT, Reply, json_lines, plain, run_program

FIGURE_2 = ROOT / "tests/wrapper/reported/paper-store-variants"


def test_clicks_lead_from_an_address_to_a_script_a_pattern_a_run_and_a_query(
    person, shops, project
):
    page, source = person.page, person.source
    person.open("navigate")
    page.get_by_label("Name of the site").fill("harbour")
    person.enter_address(f"{shops}/harbour/")
    source.get_by_label("Member").fill("demo")
    source.get_by_label("Password").fill("open-sesame")
    source.get_by_role("button", name="Sign in").click()
    source.get_by_role("button", name="Search").click()
    person.choose("Just this one")
    for stop, column in enumerate(("Category", "Shelf"), 3):
        expect(person.screen.locator(".crumb")).to_have_count(stop)
        source.locator(".sections a").first.click()
        page.get_by_label("Keep each link’s text").fill(column)
        person.choose("like this")
    source.get_by_text("Next").click()
    person.choose("Next page")
    expect(page.get_by_label("Script", exact=True)).to_have_value(re.compile("Next"))

    person.press("Teach this page")
    expect(person.screen.locator(".page-tab").nth(2)).to_be_visible()
    names, prices = source.locator(".results a"), source.locator(".price")
    names.first.click()
    prices.first.click()
    names.first.click()
    expect(page.get_by_label("Link", exact=True)).to_have_value(re.compile(f"^{shops}/harbour/pro"))
    person.rename("Column1", "Name")
    person.reshape("Price", "Price")
    person.press("Add an example")
    for each in (names, prices, names):
        each.nth(1).click()
    expect(page.get_by_label("Link", exact=True).last).to_have_value(re.compile("^http"))
    person.learn()
    expect(person.column(1)).to_have_text(names.all_inner_texts())
    person.press("Save…")
    person.dialog.get_by_label("Name", exact=True).check()
    person.press("Save and add to the script")

    expect(page.get_by_label("Script", exact=True)).to_have_value(re.compile("EXTRACT"))
    person.press("Try")
    expect(person.column(3).first).to_be_visible()
    person.press("Save")
    person.press("Run it")
    person.press("Run")
    expect(person.dialog.get_by_label("password")).to_have_value("open-sesame")
    person.press("Start")
    person.press("Query this table")
    page.get_by_label("Condition on Price").fill("< 60")
    person.press("Project Name")

    cheap = [each.product for each in stock_of("harbour", 0) if round(each.dollars) <= 60]
    expect(person.screen.locator(".results .bar")).to_contain_text(f"of {len(cheap)}")
    assert set(person.column(1).all_inner_texts()) == {
        f"{each.brand} {each.model} {each.english}" for each in cheap
    }
    assert (project / "patterns/harbour/site.desdl").read_text() == SCRIPT.format(shops=shops)
    assert not [
        each
        for each in project.rglob("*")
        if each.is_file() and b"open-sesame" in each.read_bytes()
    ]


SCRIPT = """\
<DESDL NAME="harbour">
  <PARAM NAME="password" ENV="HARBOUR_PASSWORD" SECRET="true"/>
  <INIT SERVICE="Start" URL="{shops}/harbour/"/>
  <SERVICE NAME="Start">
    <FORMPARAM NAME="member" VALUE="demo"/>
    <FORMPARAM NAME="password" VALUE="$password"/>
    <INVOKE SERVICE="SignedIn" PATH="//button[normalize-space()='Sign in']"/>
  </SERVICE>
  <SERVICE NAME="SignedIn">
    <INVOKE SERVICE="Results" PATH="//button[normalize-space()='Search']"/>
  </SERVICE>
  <SERVICE NAME="Results">
    <FOREACH PATH="//ul[contains(@class, 'sections')]/li/a">
      <VAR NAME="Category" PATH="."/>
      <INVOKE SERVICE="Category" PATH="."/>
    </FOREACH>
  </SERVICE>
  <SERVICE NAME="Category">
    <FOREACH PATH="//ul[contains(@class, 'sections')]/li/a">
      <VAR NAME="Shelf" PATH="."/>
      <INVOKE SERVICE="Shelf" PATH="."/>
    </FOREACH>
  </SERVICE>
  <SERVICE NAME="Shelf">
    <EXTRACT PATTERN="shelf.oep.json" KEY="Name"/>
    <INVOKE SERVICE="Shelf" PATH="//a[normalize-space()='Next']"/>
  </SERVICE>
</DESDL>
"""


def test_the_papers_figure_2_is_built_with_its_three_variants_and_opens_again(person, project):
    def start_store(name, renamed):
        person.press("Add an example")
        person.pick(name)
        person.press("Options for this row of Info")
        person.choose("Split into a new variant")
        for column, name in renamed.items():
            person.rename(column, name)

    person.open("teach")
    person.open_files(FIGURE_2 / "pages/0000.html")
    for text in ("Popular Music", "Harbour Lights", "Odile Marsh", "(Audio CD)"):
        person.pick(text)
    person.take_instead("Without brackets")
    names = {"Title": "Store", "Column2": "Title", "Column3": "Artist", "Column4": "AudioType"}
    for column, name in names.items():
        person.rename(column, name)
    person.reshape("Title", "Group into an inner table")
    person.dialog.get_by_label("Name").fill("Info")
    person.press("Group")
    person.press("Add a row to Info")
    for text in ("Low Tide", "The Pale Ferrymen", "(Vinyl)"):
        person.pick(text)

    start_store("Books", {"Artist": "Authors", "AudioType": "BookType"})
    person.reshape("Authors", "A list of values")
    person.page.get_by_label("Title", exact=True).last.click()
    for text in ("A Harbour Almanac", "Ines Valcourt", "Tom Redfern"):
        person.pick(text)
    person.press("Done")
    person.select_text("Hardcover")
    expect(person.page.get_by_label("BookType", exact=True)).to_have_value("Hardcover")
    person.press("Add a row to Info")
    for text in ("Ropes and Knots", "Bram Oyelaran"):
        person.pick(text)
    person.press("Done")
    person.select_text("Paperback")
    expect(person.page.get_by_label("BookType", exact=True).last).to_have_value("Paperback")

    start_store("Auctions", {"Title": "Item", "Artist": "Bid", "AudioType": "Time"})
    for text in ("Brass harbour", "$ 26.50", "1 days, 20"):
        person.pick(text)
    person.press("Add a row to Info")
    for text in ("Signed tide", "$ 8.00", "0 days, 03"):
        person.pick(text)
    person.page.get_by_label("These are all the objects").check()
    person.reshape("Time", "Remove the column")
    person.press("Undo")
    person.learn()
    person.press("Save…")
    person.dialog.get_by_label("Site").fill("market")
    person.press("Save", person.dialog)
    expect(person.page.locator(".toasts")).to_contain_text("patterns/market/items.oep.json")

    saved = project / "patterns/market/items.oep.json"
    pattern = Pattern.load(saved)
    assert format_scheme(pattern.scheme) == (
        "(Store: atom, Info: [(Title: atom, Artist: atom, AudioType: atom); "
        "(Title: atom, Authors: {atom}, BookType: atom); (Item: atom, Bid: atom, Time: atom)])"
    )
    truth = json_lines((FIGURE_2 / "truth.jsonl").read_text())
    extracted = [pattern.extract((FIGURE_2 / each["page"]).read_bytes()) for each in truth]
    assert extracted == [each["objects"] for each in truth]
    examples = saved.with_name("items.examples.json")
    assert run_program("desdl", "learn", examples, "-o", "again", cwd=project).returncode == 0
    assert (project / "again").read_text() == saved.read_text()

    person.press("New")
    person.press("market / items")
    expect(person.page.get_by_label("Time", exact=True).first).to_have_value("1 days, 20:14:03")
    expect(person.column(1)).to_have_text(["Popular Music", "Books", "Auctions"])


def test_the_papers_grisham_query_with_refine(person, project):
    def book(title, authors, kind):
        return {"Title": title, "Authors": authors, "BookType": kind}

    stores = [
        {"Store": "Music", "Info": [{"Title": "Grisham Blues", "Artist": "O. Marsh"}]},
        {
            "Store": "Books",
            "Info": [
                book("The Firm", ["John Grisham"], "Paperback"),
                book("Windfall", ["Edith Karume"], "Paperback"),
                book("The Firm", ["John Grisham"], "Hardcover"),
                book("The Client", ["John Grisham", "Len Fairlie"], "Audio"),
            ],
        },
        {"Store": "Auctions", "Info": [{"Item": "Signed Grisham", "Bid": "$ 26.99"}]},
    ]
    (project / "stores.json").write_text(json.dumps(stores))
    person.open("query")
    person.page.get_by_label("Table or file").select_option(label="stores.json")
    person.page.get_by_label("Condition on Store").fill("Books")
    person.page.get_by_label("Condition on Info.Authors").fill("~ Grisham")
    person.press("Project Info.Title")
    person.press("Project Info.BookType")
    person.press("Refine")
    expect(person.screen.locator(".column-name")).to_have_text(["Info", "Title", "BookType"])
    person.press("Nest Info.BookType")

    command = person.screen.locator(".command code")
    expect(command).to_have_text(
        "desdl query stores.json --where \"Store = 'Books' and Authors ~ 'Grisham'\" "
        "--project Title,BookType --nest BookType"
    )
    expect(person.screen.locator(".inner li")).to_have_text(["Paperback", "Hardcover", "Audio"])
    person.press("Download")
    with person.page.expect_download() as download:
        person.choose("JSON Lines")
    titles = [
        {"Title": "The Firm", "BookType": ["Paperback", "Hardcover"]},
        {"Title": "The Client", "BookType": ["Audio"]},
    ]
    assert json_lines(download.value.path().read_text()) == [{"Info": titles}]
    printed = run_program(*shlex.split(command.inner_text()), cwd=project).stdout
    assert plain(json_lines(printed)) == [{"Info": titles}]


def test_a_wrong_and_a_missed_value_are_corrected_with_a_click(person, serve):
    page = """<ul><li><b>Anvil</b> <i class=price>$1</i> <li><b>Bell</b> <i class=price>$2</i>
    <li><b>Cog</b> <em class=sale>$3</em> <li><b>Drum</b> <i class="price boxed">$4</i>
    <li><b>Eel</b> <em class=sale>$5</em> <li><b>Fan</b> <i class="price boxed">$6</i></ul>"""
    person.open("teach")
    style = Reply("b { font-size: 30px }", headers={"Content-Type": "text/css"})
    site = serve({"/": f"<link rel=stylesheet href=look.css>{page}", "/look.css": style})
    site.pages["/robots.txt"] = "User-agent: *\nDisallow: /"
    person.enter_address(site.url)
    expect(person.screen.locator(".notice")).to_contain_text("robots.txt forbids")
    expect(person.source.get_by_text("Anvil")).to_have_css("font-size", "30px")
    person.pick("Anvil")
    person.pick("$1")
    person.learn()
    expect(person.column(2)).to_have_text(["$1", "$2", "–", "$4", "–", "$6"])
    highlighted = "[...CSS.highlights.get('found-1')].map(String)"
    assert person.source.locator("ul").evaluate(f"() => {highlighted}") == ["$1", "$2", "$4", "$6"]

    person.click_text("$3")
    person.choose("Take as Price")
    expect(person.column(2)).to_have_text(["$1", "$2", "$3", "$4", "$5", "$6"])
    person.click_text("$4")
    person.choose("Wrong: remove from Price")
    expect(person.column(2)).to_have_text(["$1", "$2", "$3", "–", "$5", "–"])


def test_teaching_needs_no_mouse_and_a_page_of_scripts_is_rendered_first(person, serve):
    page = """<div id=app></div><script>app.innerHTML = ["Anvil", "Bell", "Cog"].map(
        (name, index) => `<p><b>${name}</b> <i>${index + 1} kg</i>`).join("")</script>"""
    keyboard = person.page.keyboard
    person.open("teach")
    person.enter_address(serve({"/": page}).url)
    expect(person.source.get_by_text("Cog")).to_be_visible()
    for _ in range(6):
        if person.page.evaluate("document.activeElement.localName") != "iframe":
            keyboard.press("Tab")
    keyboard.type("be")
    for key in ("Enter", "ArrowDown", "Enter"):
        keyboard.press(key)
    expect(person.page.get_by_label("Column2", exact=True)).to_have_value("2 kg")
    for _ in range(8):
        if person.page.evaluate("document.activeElement.textContent") != "Learn pattern":
            keyboard.press("Tab")
    keyboard.press("Enter")
    expect(person.column(2)).to_have_text(["1 kg", "2 kg", "3 kg"])


def test_a_hostile_page_runs_nothing_and_a_hostile_value_stays_text(person, serve, ui, project):
    value = "<img src=x onerror=top.document.title='hit'>"
    hit = "top.document.title='hit'"
    site = serve({"*": "reached"})
    page = f"""<title>&lt;b id=hit></title><base href="{ui}/"><body onload="{hit}">
    <meta http-equiv=refresh content="0;{site.url}/refresh"><script>{hit}</script>
    <svg onload="{hit}"><script>{hit}</script></svg><img src=x onerror="{hit}" name=createRange>
    <iframe srcdoc="<script>{hit}</script>"></iframe><object data="{site.url}/object"></object>
    <img src="{ui}/api/runs/sites"><link rel=stylesheet href="{ui}/api/query/sources">
    <img src="{site.url}/another-port"><style>@import "{ui}/api/teach/saved";</style>
    <img src="http://127.0.0.1/router"><form action="{ui}/api/runs/stop" method=post>
    <input name=appendChild><button>Go</button></form>
    <p><a href="javascript:{hit}" target=_top ping="{site.url}/ping">Click me</a>
    <p><b>{value.replace("<", "&lt;")}</b>"""
    (project / "hostile.html").write_text(page)
    answered = []
    person.page.on("response", lambda each: answered.append((each.request.frame, each.url)))
    asked = []
    person.page.route("**/router", lambda route: (asked.append(route.request.url), route.abort()))
    person.open("teach")
    person.open_files(project / "hostile.html")
    person.source.get_by_text("Go").click()
    person.source.get_by_text("Click me").click()
    person.source.locator("b").click()
    expect(person.page.get_by_label("Column3", exact=True)).to_have_value(value)
    person.rename("Column3", "<i id=hit>")
    person.learn()
    expect(person.column(3)).to_have_text([value])
    assert person.page.title() == "Teach · desdl"

    hostile = {value: value, "_page": f"javascript:{hit}"}
    (project / "hostile.jsonl").write_text(json.dumps(hostile))
    person.open("query")
    person.page.get_by_label("Table or file").select_option(label="hostile.jsonl")
    expect(person.column(1)).to_have_text([value])
    assert person.page.locator("main :is(img, #hit, a)").count() == 0
    from_frame = [url for frame, url in answered if frame != person.page.main_frame]
    assert [url for url in from_frame if "/frame/" not in url] == site.log == asked == []


def test_a_run_shows_its_progress_and_failures_and_is_stopped_and_resumed(person, serve, project):
    is_released = threading.Event()

    def item(request):
        if request.target != "/item/0":
            is_released.wait(60)
        return f"<h1>{request.target}</h1>"

    links = "".join(f"<a href=/item/{number}>x</a>" for number in range(40))
    pages = {f"/item/{number}": item for number in range(39)}
    site = serve({"/": links, **pages})
    (project / "patterns/slow").mkdir(parents=True)
    (project / "patterns/slow/site.desdl").write_text(f"""<DESDL>
      <INIT SERVICE="List" URL="{site.url}/"/>
      <SERVICE NAME="List"><FOREACH PATH="//a"><INVOKE SERVICE="Item" PATH="."/></FOREACH></SERVICE>
      <SERVICE NAME="Item"><VAR NAME="title" PATH="//h1"/></SERVICE></DESDL>""")
    person.open("runs")
    person.screen.locator(".entry", has_text="slow").click()
    expect(person.screen.locator("h1")).to_have_text("slow")
    person.press("Run")
    expect(person.screen.locator(".progress")).to_contain_text("of 41 pages")
    person.press("Stop")
    expect(person.screen).to_contain_text("Stopping…")
    is_released.set()
    expect(person.screen.get_by_role("button", name="Resume")).to_be_visible()
    file = project / "patterns/slow/site.desdl"
    written = file.read_text()
    for text in (written.replace("//h1", "//h2"), f"<!-- A comment. -->{written}"):
        file.write_text(text)
        person.screen.locator(".entry", has_text="slow").click()
        is_changed = "//h2" in text
        expect(person.screen.get_by_text("cannot be resumed")).to_have_count(int(is_changed))
    person.press("Resume")

    expect(person.screen.locator(".figure dd")).to_have_text(["40", "39", "1", "39", "0", "0"])
    expect(person.screen.locator(".report")).to_contain_text(f"{site.url}/item/39")


def test_offers_are_compared_with_their_history_and_a_doubt_is_settled(person, project):
    def harvest(shop, prices):
        rows = [{"name": name, "price": price} for name, price in prices.items()]
        with Database(f"sqlite:///{project}/harvest.db") as database:
            store_objects(database, rows, "offers", key=["name"], site=shop)

    harvest("north", {"Aurelo NC-700 Headphones": "US$260", "Pellam steel kettle": "US$30"})
    harvest("south", {"AURELO NC700 headphones": "NT$8,000", "Pellam kettle lid": "NT$300"})
    harvest("north", {"Aurelo NC-700 Headphones": "US$240", "Pellam steel kettle": "US$30"})
    person.open("compare")
    person.page.get_by_label("Search the products").fill("nc700")
    expect(person.screen.locator(".entry")).to_have_count(1)
    expect(person.screen.locator(".chart")).to_have_count(2)
    person.press("Set rates…")
    person.dialog.get_by_label("USD").fill("1")
    person.dialog.get_by_label("TWD").fill("0.025")
    for table in person.dialog.get_by_role("checkbox").all():
        table.set_checked(table.get_attribute("value") == "offers")
    person.press("Compare")

    expect(person.screen.locator(".chart")).to_have_count(1)
    expect(person.screen.locator(".offers td:first-child")).to_have_text(["south", "north"])
    history = "south: 8000 TWD. north: 260 USD, then 240 USD"
    expect(person.screen.locator(".chart svg")).to_have_accessible_name(history)
    person.screen.get_by_text("Doubtful matches").click()
    expect(person.screen.locator(".pair")).to_contain_text(["Pellam kettle lid"])
    person.screen.get_by_role("button", name="Not the same").dblclick()
    expect(person.screen.locator(".pair [aria-pressed=true]")).to_have_text("Not the same")
    with Database(f"sqlite:///{project}/harvest.db") as database:
        products = OfferComparison(database, ["offers"]).products
    assert [len(each.offers) for each in products] == [2, 1, 1]
    person.press("Your decisions")
    expect(person.screen.locator(".pair")).to_contain_text(["Not the same product"])
    person.press("Take back")
    expect(person.screen.get_by_role("button", name="Doubtful matches")).to_contain_text("1")
    expect(person.screen.locator(".pair")).to_have_count(0)


def test_an_empty_file_is_not_blamed_on_the_query(person, project):
    (project / "nothing.jsonl").write_text("")
    person.open("query")
    person.page.get_by_label("Table or file").select_option(label="nothing.jsonl")
    expect(person.screen).to_contain_text("nothing.jsonl has no objects")


def test_a_step_that_is_under_way_is_dropped_when_the_trail_is_gone_back_along(person, serve):
    is_released = threading.Event()
    site = serve(
        {
            "/": "<a href=/a>First</a>",
            "/a": "<a href=/b>Second</a>",
            "/b": lambda request: is_released.wait(60) and "Late",
        }
    )
    person.open("navigate")
    person.enter_address(site.url)
    for link in ("First", "Second"):
        person.source.get_by_text(link).click()
        person.choose("Just this one")
    person.press("Start")
    with person.page.expect_response("**/step"):
        is_released.set()
    person.source.get_by_text("First").click()
    expect(person.page.get_by_role("menu")).to_be_visible()
    expect(person.screen.locator(".crumb")).to_have_text(["Start", "Page"])


def test_a_recorded_form_sends_what_was_filled_in_both_now_and_when_tried(person, serve):
    form = """<table><form action=/find><tr><td><input name=q aria-label=Words>
    <select name=in><option>All<option value=b>Books</select><td>
    <label><input type=checkbox name=new checked>New</label>
    <label><input type=radio name=by value=p checked>Price</label>
    <label><input type=radio name=by value=d>Date</label>
    <input type=submit value=Find></form></table>"""
    site = serve({"/": form, "/find": "<h1>Found</h1>"})
    person.open("navigate")
    person.enter_address(site.url)
    person.source.get_by_label("Words").fill('$5 <"tea">')
    person.source.locator("select").select_option(label="Books")
    person.source.get_by_label("New").uncheck()
    person.source.get_by_label("Date").check()
    person.source.get_by_text("Find").click()
    expect(person.source.get_by_text("Found")).to_be_visible()
    person.press("Try")
    person.press("Trace")
    expect(person.screen.locator(".log")).to_contain_text("Results reads")
    assert site.targets == ["/", "/find?q=%245+%3C%22tea%22%3E&in=b&by=d"] * 2
