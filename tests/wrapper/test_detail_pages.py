import json

import pytest

from desdl_scrapy.page.page import Page
from desdl_scrapy.wrapper.examples import Example
from tests.wrapper.teaching import each, from_details, learned, page, rows

TOOLS = rows(
    "name maker weight",
    ("Cordless Drill", "Torvik", "1.4 kg"),
    ("Orbital Sander", "Haldane", "2.1 kg"),
    ("Hand Plane", "Ashgrove", "1.8 kg"),
)
SAW = {"name": "Mitre Saw", "maker": "Penrose", "weight": "14 kg"}
LAYOUTS = {
    "cells": ("<table>{}</table>", "<tr><td>{}</td><td>{}</td></tr>"),
    "terms": ("<dl>{}</dl>", "<dt>{}</dt><dd>{}</dd>"),
    "bold": ("<ul>{}</ul>", "<li><b>{}</b>: {}</li>"),
    "plain": ("<ul>{}</ul>", "<li>{}: {}</li>"),
    "breaks": ("<p>{}</p>", "<b>{}:</b> {}<br>"),
    "lines": ("<p>{}</p>", "{}: {}<br>"),
    "divs": ("<div>{}</div>", '<div class="row"><div>{}</div><div>{}</div></div>'),
    "spacers": (
        "<table>{}</table>",
        "<tr><td><font>{}:</font></td><td></td><td><font>{}</font></td></tr>",
    ),
}


def sheet(layout, name, **fields):
    outer, inner = LAYOUTS[layout]
    specs = "".join(inner.format(label.title(), value) for label, value in fields.items())
    return f'<div class="tool"><h1>{name}</h1>{outer.format(specs)}</div>'


def from_sheets(layout):
    return from_details(*((sheet(layout, **tool, colour="Teal"), tool) for tool in TOOLS))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_labelled_values_may_move_be_missing_or_be_blank(layout):
    pattern = from_sheets(layout)
    moved = sheet(layout, "Mitre Saw", volts="230", weight="14 kg", maker="Penrose")
    assert pattern.extract(page(moved)) == [SAW]
    without = [{"name": "Mitre Saw", "weight": "14 kg"}]
    assert (
        pattern.extract(page(sheet(layout, "Mitre Saw", colour="Red", weight="14 kg"))) == without
    )
    assert pattern.extract(page(sheet(layout, "Mitre Saw", maker="", weight="14 kg"))) == without


def test_labels_may_stand_above_their_values():
    def table(name, **fields):
        heads = "".join(f"<td>{label}</td>" for label in fields)
        cells = "".join(f"<td>{value}</td>" for value in fields.values())
        return f"<h1>{name}</h1><table><tr>{heads}</tr><tr>{cells}</tr></table>"

    pattern = from_details(*((table(**tool), tool) for tool in TOOLS))
    assert pattern.extract(
        page(table("Mitre Saw", weight="14 kg", volts="230", maker="Penrose"))
    ) == [SAW]


@pytest.mark.parametrize(
    "other",
    [
        page("<h1>Page not found</h1><p>Try the menu.</p>"),
        Page("<h1>Mitre Saw</h1><table><tr><td>Maker</td><td>Penrose</td></tr></table>"),
        Page(""),
        Page(bytes(range(256)) * 50),
        Page("<div>" * 500 + "<h1>Deep</h1>"),
    ],
    ids=["error", "other-site", "empty", "binary", "deep"],
)
def test_a_page_of_another_kind_has_no_objects(other):
    assert from_sheets("cells").extract(other) == []


def test_examples_need_not_say_that_they_are_complete():
    pattern = learned(*(Example(page(sheet("cells", **tool)), [tool]) for tool in TOOLS[:2]))
    assert pattern.extract(page(sheet("cells", **SAW))) == [SAW]


def film(title, directors, stars="<a href='#'>Ida Roe</a>"):
    label = "Directors:" if len(directors) > 1 else "Director:"
    links = ", ".join(f"<a href='#'>{name}</a>" for name in directors)
    return f"<h1>{title}</h1><div><h4>{label}</h4>{links}</div><div><h4>Stars:</h4>{stars}</div>"


def test_a_list_is_learned_from_lists_of_one_and_its_label_may_be_plural():
    films = rows("title directors", ("Fog", ["Al Finch"]), ("Tide", ["Bea Marsh"]))
    pattern = from_details(*((film(**each), each) for each in films))
    pair = {"title": "Moth", "directors": ["Cy Dunn", "Di Vale"]}
    assert pattern.extract(page(film(**pair))) == [pair]


def test_a_list_that_the_page_shows_twice_comes_once():
    def twice(name, kinds):
        return f"<h1>{name}</h1>{f'<p class=kinds>€€ · {chr(44).join(kinds)}</p>' * 2}"

    inns = rows(
        "name kinds",
        ("Anchor", ["Fish", "Grill"]),
        ("Plough", ["Pies"]),
        ("Swan", ["Tea", "Cake", "Soup"]),
    )
    pattern = from_details(*((twice(**inn), inn) for inn in inns[:2]))
    assert pattern.extract(page(twice(**inns[2]))) == inns[2:]


def test_a_site_may_have_two_templates():
    old = "<table><tr><td><font size=5>{name}</font></td></tr><tr><td>Made by {maker}</td><td>{weight}</td></tr></table>"  # noqa: E501
    new = '<h1>{name}</h1><a class="brand">{maker}</a><span class="mass">{weight}</span>'
    pattern = from_details(
        *((t.format(**tool), tool) for t, tool in zip((new, old, new), TOOLS, strict=True))
    )
    assert pattern.extract(page(old.format(**SAW))) == [SAW]
    assert pattern.extract(page(new.format(**SAW))) == [SAW]


def test_a_second_name_for_the_value_serves_when_the_first_is_gone():
    offer = '<div class="buy"><h1>{name}</h1><p><b>Price:</b> <span class="amount">{price}</span></p></div>'  # noqa: E501
    tools = rows("name price", ("Drill", "$40"), ("Sander", "$55"), ("Saw", "$99"))
    pattern = from_details(*((offer.format(**tool), tool) for tool in tools[:2]))
    for change in (("Price:", "Sale:"), ("amount", "reduced")):
        assert pattern.extract(page(offer.format(**tools[2]).replace(*change))) == tools[2:]


def test_a_text_node_is_preferred_to_cutting_off_words_that_the_examples_happen_to_share():
    book = "<h2>{title}<span> {note}</span></h2><p>A book.</p>"
    pattern = from_details(
        *((book.format(title=t, note="(Cloth)"), {"title": t}) for t in ("Fog", "Tide"))
    )
    assert pattern.extract(page(book.format(title="Moth", note=": A Tale (Cloth)"))) == [
        {"title": "Moth"}
    ]


def test_the_named_element_is_preferred_to_the_box_around_it():
    box = '<h1>{}</h1><div class="box"><p class="price">{}</p>{}</div>'
    tools = rows("name price", ("Drill", "$40"), ("Sander", "$55"), ("Saw", "$99"))
    pattern = from_details(*((box.format(*tool.values(), ""), tool) for tool in tools[:2]))
    assert pattern.extract(page(box.format("Saw", "$99", "<p>Save 10%</p>"))) == tools[2:]


def test_values_may_be_in_json_ld_and_meta_tags():
    def product(name, maker, weight):
        graph = [
            {"@type": "WebSite", "name": "Benchside"},
            {"@type": "Product", "name": name, "brand": {"@type": "Brand", "name": maker}},
        ]
        head = f"""<meta property="shop:colour" content="Teal">
            <meta property="shop:weight" content="{weight}">
            <script type="application/ld+json">{{broken</script>
            <script type="application/ld+json">{json.dumps({"@graph": graph})}</script>"""
        return page("<p>Loading</p>", head)

    pattern = learned(*(Example(product(**tool), [tool], complete=True) for tool in TOOLS[:2]))
    assert pattern.extract(product(**SAW)) == [SAW]


def test_a_link_may_be_given_as_the_browser_copies_it():
    def tool(name):
        main = f'<h1>{name}</h1><a class="manual" href="../docs/{name}.pdf">Manual</a>'
        return page(main, url=f"https://shop.example/tools/{name}")

    given = {"name": "drill", "manual": "https://shop.example/docs/drill.pdf"}
    pattern = learned(Example(tool("drill"), [given], complete=True))
    assert pattern.extract(tool("saw")) == [
        {"name": "saw", "manual": "https://shop.example/docs/saw.pdf"}
    ]


def test_a_detail_page_may_hold_a_table():
    def recipe(title, parts):
        lines = each("<tr><td>{amount}</td><td>{what}</td></tr>", parts)
        return f"<h1>{title}</h1><h2>You need</h2><table>{lines}</table><h2>Energy</h2><table><tr><td>90</td><td>kcal</td></tr></table>"  # noqa: E501

    recipes = [
        {"title": "Soup", "parts": rows("amount what", ("2", "leeks"), ("1 l", "stock"))},
        {"title": "Toast", "parts": rows("amount what", ("1", "slice"))},
        {
            "title": "Tea",
            "parts": rows("amount what", ("3 g", "leaves"), ("1", "cup"), ("1", "lemon")),
        },
    ]
    pattern = from_details(*((recipe(**each), each) for each in recipes[:2]))
    assert pattern.extract(page(recipe(**recipes[2]))) == recipes[2:]


def test_samples_show_which_of_two_fitting_rules_holds_up():
    def tool(name, maker, has_box=True):
        box = f'<p class="maker">{maker}</p>' if has_box else ""
        return page(f"<h1>{name}</h1>{box}<div><div><u>{maker}</u></div></div>")

    examples = [
        Example(tool(t["name"], t["maker"]), [{"name": t["name"], "maker": t["maker"]}], True)
        for t in TOOLS[:2]
    ]
    pattern = learned(*examples, samples=[tool("Plane", "Ash", False), tool("Rasp", "Elm", False)])
    assert pattern.extract(tool("Saw", "Penrose", False)) == [{"name": "Saw", "maker": "Penrose"}]


def test_a_value_that_the_examples_share_is_not_taken_from_a_menu():
    menu = '<nav><h4>By country:</h4><a href="/w">Wales</a><a href="/p">Peru</a></nav>'
    course = menu + '<h1>{name}</h1><p><a class="place" href="#">{country}</a></p>'
    courses = rows("name country", ("Law", "Wales"), ("Art", "Wales"), ("Botany", "Peru"))
    pattern = from_details(*((course.format(**each), each) for each in courses[:2]))
    assert pattern.extract(page(course.format(**courses[2]))) == courses[2:]
