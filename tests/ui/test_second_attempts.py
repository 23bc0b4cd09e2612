"""Corrections, reopened work, reloads, restarts and second tabs, in Chromium."""

import re
import threading
from urllib.parse import urlsplit

from playwright.sync_api import expect

from tests.support import Reply
from tests.ui.driving import Person, interface

QUOTES = "".join(
    f"""<div class=quote><span class=text>Saying {number}</span>
    <span>by <small>Author {number}</small>
    <a href=/about/{number}>(about {number})</a></span></div>"""
    for number in range(1, 6)
)
LIST = "".join(
    f"<li><a href=/p/{name}>{name}</a> <i class=price>${cost}</i> <img src=/{name}.png alt={name}>"
    for cost, name in enumerate(("Anvil", "Bell", "Cog", "Drum"), 1)
)


def script_of(person):
    return person.page.get_by_label("Script", exact=True)


def values(person):
    return person.screen.locator("input.value")


def has_values(person, *wanted):
    expect(values(person)).to_have_count(len(wanted))
    for number, text in enumerate(wanted):
        expect(values(person).nth(number)).to_have_value(text)


def teach(person, url, *texts):
    person.open("teach")
    person.enter_address(url)
    for text in texts:
        person.pick(text)


def save(person, **fields):
    person.press("Save…")
    for label, text in fields.items():
        if text is True:
            person.dialog.get_by_label(label, exact=True).check()
        else:
            person.dialog.locator(f"[name={label}]").fill(text)
    person.press("Save", person.dialog)


def test_a_correction_replaces_the_value_that_it_corrects(person, serve):
    teach(person, serve({"/": QUOTES}).url, "Saying 1", "Author 1")
    person.press("Add an example")
    person.pick("Saying 2")
    person.pick("(about 2)")
    person.learn()
    person.click_text("Author 2")
    person.choose("Take as Column2")
    has_values(person, "Saying 1", "Author 1", "Saying 2", "Author 2")
    expect(person.column(2)).to_have_text([f"Author {number}" for number in range(1, 6)])
    for wrong_then_right in ("(about 4)", "Author 4"):
        person.click_text(wrong_then_right)
        person.choose("Take as Column2")
        expect(values(person).last).to_have_value(wrong_then_right)
        expect(person.screen.locator(".scroll[aria-busy=false]")).to_be_visible()
    expect(values(person)).to_have_count(6)


def test_undo_knows_typing_from_steps_and_the_cell_that_was_next(person, serve):
    keyboard = person.page.keyboard
    teach(person, serve({"/": LIST}).url, "Anvil")
    person.source.get_by_text("$1").dblclick()
    has_values(person, "Anvil", "$1")
    heading = person.page.get_by_label("Name of the column Price")
    heading.press_sequentially("X")
    keyboard.press("Control+z")
    expect(heading).to_have_value("Price")
    person.reshape("Price", "Remove the column")
    keyboard.press("Control+z")
    person.press("Add an example")
    for key in ("Shift+Tab",) * 5 + ("Escape",):
        keyboard.press(key)
    keyboard.type("be")
    keyboard.press("Enter")
    has_values(person, "Anvil", "$1", "Bell", "")
    person.pick("$3")
    person.press("Undo")
    person.pick("$2")
    has_values(person, "Anvil", "$1", "Bell", "$2")


def test_reopened_work_keeps_its_habits_and_its_script_follows_it(person, serve, project):
    site = serve({"*": LIST})
    script = project / "patterns/again/site.desdl"
    teach(person, site.url, "Anvil")
    person.take_instead("Link address")
    person.rename("Link", "the url")
    save(person, site="again", **{"the url": True})
    expect(person.page.locator(".toasts")).to_contain_text("Saved")
    assert 'KEY="the_url"' in script.read_text()

    person.press("Close page 1")
    person.press("again / items")
    person.press("Add an example")
    person.source.get_by_text("Bell").click()
    has_values(person, f"{site.url}/p/Anvil", f"{site.url}/p/Bell")
    (project / "more.html").write_text(LIST)
    person.open_files(project / "more.html")
    expect(person.column(1).last).to_have_text(f"{site.url}/p/Drum")
    person.rename("the_url", "link")
    save(person)
    expect(person.screen.locator("h1")).not_to_contain_text("not saved")
    assert 'KEY="link"' in script.read_text()

    person.press("New")
    person.enter_address(f"{site.url}/other")
    person.pick("$1")
    save(person, site="again", Price=True)
    expect(person.page.get_by_role("dialog", name="Replace the file?")).to_be_visible()
    person.press("Cancel")
    expect(person.dialog).to_have_count(0)
    save(person, site="again", name="costs", Price=True)
    expect(person.screen.locator("h1")).to_contain_text("again / costs")
    assert (
        '<EXTRACT PATTERN="costs.oep.json" TABLE="again_costs" KEY="Price"/>' in script.read_text()
    )

    person.open("navigate")
    person.press("again")
    expect(person.source.get_by_text("Cog")).to_be_visible()
    person.press("Teach this page")
    has_values(person, f"{site.url}/p/Anvil", f"{site.url}/p/Bell")
    person.press("Save…")
    person.dialog.locator("[name=name]").fill("links")
    person.press("Save and add to the script")
    expect(script_of(person)).to_have_value(re.compile('PATTERN="links.oep.json" KEY="link"'))
    assert script_of(person).input_value().count("<EXTRACT") == 2


def test_unsaved_examples_outlast_a_reload_and_a_restart(tab, serve, tmp_path):
    with interface(tmp_path) as url:
        teach(person := Person(tab, url), serve({"/": LIST}).url, "Anvil", "$1")
    with interface(tmp_path, "--port", str(urlsplit(url).port)):
        tab.once("dialog", lambda dialog: dialog.accept())
        tab.reload()
        person.press("Undo")
        has_values(person, "Anvil")
        person.pick("$1")
        save(person, site="late")
        expect(tab.locator(".toasts")).to_contain_text("patterns/late/items.oep.json")


def test_a_wrong_password_is_not_recorded_and_a_changed_file_is_asked_about(person, serve, project):
    form = "<form method=post action=/in><input type=password name=pw><button>Go</button></form>"
    site = serve({"/": form, "/in": lambda sent: "<h1>In</h1>" if b"right" in sent.body else form})
    person.open("navigate")
    person.page.get_by_label("Name of the site").fill("door")
    person.enter_address(site.url)
    for typed, shown in (("wrong", "nothing was recorded"), ("right", "SignedIn")):
        person.source.locator("input").fill(typed)
        person.source.get_by_text("Go").click()
        expect(person.screen).to_contain_text(shown)
    assert script_of(person).input_value().count("<INVOKE") == 1
    assert "right" not in person.page.evaluate("JSON.stringify(sessionStorage)")

    person.press("Save")
    expect(person.page.locator(".toasts")).to_contain_text("Saved")
    file = project / "patterns/door/site.desdl"
    file.write_text(file.read_text() + "<!-- theirs -->")
    person.press("Save")
    expect(person.dialog).to_contain_text("Replace the file?")
    assert "theirs" in file.read_text()


def test_what_is_typed_during_a_slow_step_stays_and_so_does_a_columns_name(person, serve):
    is_released = threading.Event()
    site = serve({"/": "<a href=/a>First</a>", "/a": lambda sent: is_released.wait(60) and "Late"})
    person.open("navigate")
    person.enter_address(site.url)
    person.source.get_by_text("First").click()
    person.page.get_by_label("Keep each link’s text").press_sequentially("Top")
    person.page.get_by_role("menuitem", name="Next page").hover()
    person.page.keyboard.type("_aisle")
    person.choose("Just this one")
    script_of(person).fill(script_of(person).input_value() + "<!-- mine -->")
    is_released.set()
    expect(script_of(person)).to_have_value(re.compile('"Top_aisle".*INVOKE.*mine', re.S))
    assert site.targets == ["/", "/a"]


def test_a_list_that_comes_late_is_waited_for_then_and_when_reopened(person, serve):
    page = f"""<p>{"A long footer. " * 60}</p><ul></ul><script>setTimeout(
    () => document.querySelector("ul").innerHTML = "<li class=row>Anvil", 4000)</script>"""
    person.open("navigate")
    person.page.get_by_label("Name of the site").fill("late")
    person.enter_address(serve({"/": page}).url)
    person.press("Wait for more")
    expect(script_of(person)).to_have_value(re.compile('BROWSER="always" WAIT="//[^"]*li'))
    person.press("Save")
    expect(person.page.locator(".toasts")).to_contain_text("Saved")
    person.press("New")
    person.press("late")
    expect(person.source.get_by_text("Anvil")).to_be_visible()
    person.page.get_by_label("Run scripts").click()
    expect(script_of(person)).to_have_value(re.compile('<SERVICE NAME="Start"/>'))


def test_a_token_in_local_storage_reaches_the_next_page(person, serve):
    inside = f"""<h1>You are signed out</h1><p>{"A long footer. " * 60}<script>
    if (localStorage.token) document.querySelector("h1").textContent = "Members"</script>"""
    door = """<button onclick="localStorage.token = 1; location = '/in'">Enter</button>
    <a href=/closed>Staff</a>"""
    person.open("navigate")
    person.enter_address(serve({"/": door, "/in": inside, "/closed": Reply("", 401)}).url)
    for text in ("Staff", "Enter"):
        person.source.get_by_text(text).click()
        person.choose("Just this one")
        expect(person.screen).to_contain_text("wants a login" if text == "Staff" else "always")
    expect(person.source.locator("h1")).to_have_text("Members")


def test_a_name_a_list_and_a_wrong_mark_follow_the_next_click(person, serve):
    page = "".join(
        f"<li><b>Tool {n}</b> <img src=/{n}.png height=20 width=20> <u>red{n}</u> <u>big{n}</u>"
        f" <i class=price>${n}</i>"
        for n in range(1, 5)
    )
    teach(person, serve({"/": page}).url, "Tool 1", "$1", "red1")
    person.reshape("Column3", "A list of values")
    person.pick("big1")
    person.press("Done")
    person.press("Add a column")
    person.rename("Column4", "photo_1")
    person.source.locator("img").first.click()
    expect(person.page.get_by_label("photo_1", exact=True)).to_have_value(re.compile("1.png"))
    person.learn()
    expect(person.column(3).last).to_have_text("red4big4")
    for choice, chips in (("Wrong: remove from Price", 1), ("Take as Price", 0)):
        person.click_text("$3")
        person.choose(choice)
        expect(person.screen.locator(".sheet-notes .chip")).to_have_count(chips)


def test_a_doubt_of_the_learner_is_shown_on_its_page_and_settled_there(person, serve):
    page = "<h1>{}</h1><p class=price>{}</p>".format
    site = serve({"/": page("Fan", "$20"), "/2": page("Lamp", "Ask us for a quote")})
    teach(person, site.url, "Fan", "$20")
    person.enter_address(f"{site.url}/2")
    expect(person.screen.locator(".page-tab")).to_have_count(2)
    person.screen.locator(".page-tab > button").first.click()
    person.learn()
    expect(person.screen.locator(".results")).to_contain_text("Check Price next")
    person.press("Look at it")
    expect(person.source.locator("[data-desdl-mark]")).to_have_text(["Lamp", "Ask us for a quote"])
    person.press("The outlined object is right")
    has_values(person, "Lamp", "Ask us for a quote")
    expect(person.screen.locator(".results .notice")).to_have_text([re.compile("add more pages")])


def test_scripts_that_are_ticked_in_teach_and_a_scroll_reach_the_script(person, serve):
    page = f"""<!doctype html><style>li {{ height: 100px }}</style><ul id=list></ul>
    <p>{"A long footer. " * 60}<script>let n = 0;
    function more() {{
      for (const end = Math.min(n + 8, 24); n < end; )
        list.insertAdjacentHTML("beforeend", `<li><b>Tool ${{++n}}</b> <i>$${{n}}</i>`);
    }}
    onscroll = () => scrollY + innerHeight > document.body.scrollHeight - 50 && more();
    more()</script>"""
    person.open("navigate")
    person.page.get_by_label("Name of the site").fill("endless")
    person.enter_address(serve({"/": page}).url)
    person.press("Teach this page")
    expect(person.screen.locator(".page-tab")).to_have_count(1)
    person.screen.get_by_label("Run scripts").click()
    person.pick("Tool 1")
    expect(person.screen.get_by_label("Run scripts")).to_be_checked()
    person.press("Save…")
    person.press("Save and add to the script")
    expect(script_of(person)).to_have_value(re.compile('BROWSER="always"'))
    expect(person.source.locator("li")).to_have_count(8)
    person.press("Scroll for more")
    expect(script_of(person)).to_have_value(re.compile('EXTRACT.*SCROLL="//body"', re.S))
    person.press("Try")
    expect(person.column(1)).to_have_count(24)
    person.press("Save")
    expect(person.page.locator(".toasts")).to_contain_text("Saved")
    person.press("Teach this page")
    expect(person.screen.locator(".scroll[aria-busy=false]")).to_be_visible()
    expect(person.screen.get_by_label("Run scripts")).to_be_checked()
