import pytest
from hypothesis import given
from hypothesis import strategies as st

from desdl_scrapy.page.page import Page
from desdl_scrapy.page.tree import visible_text
from desdl_scrapy.wrapper.learn import learn
from desdl_scrapy.wrapper.suggest import suggest

TEAS = [("Smoky Pine", "4.50"), ("Morning Mist", "3.25"), ("Red Dune", "12.00"), ("Ash", "7.10")]
MENU = "".join(f'<li><a href="/{n}">Department number {n}</a>' for n in range(30))


def page(body):
    html = f"<html lang=en><nav><ul>{MENU}</ul></nav><main><h1>Teas</h1>{body}</main>"
    return Page(html, "https://shop.example/teas")


def cards(teas):
    return "".join(
        f'<div class=card><a href="/t/{price}"><h3>{name}</h3></a><p>${price}</p></div>'
        for name, price in teas
    )


def test_the_records_are_the_cards_and_not_the_longer_menu():
    found = suggest(page(cards(TEAS)))
    assert found.kind == "listing"
    assert found.objects() == [
        {"title": name, "url": f"/t/{price}", "price": f"${price}"} for name, price in TEAS
    ]
    assert found.types == {"title": "text", "url": "url", "price": "price"}


def test_the_url_is_the_link_of_the_title_and_not_a_wordier_one_that_all_have():
    body = "".join(
        f"<div><a href=/t/{n}>{name}</a> <i>${price}</i> <a href=/take/{n}>Get it now</a></div>"
        for n, (name, price) in enumerate(TEAS)
    )
    assert [each["url"] for each in objects(body)] == [f"/t/{n}" for n in range(4)]


def test_the_learner_makes_a_pattern_of_a_suggestion():
    pattern = learn(suggest(page(cards(TEAS))).examples(["title", "price"])).pattern
    assert pattern.extract(page(cards([("Fog", "1.50")]))) == [
        {"title": "Fog", "price": 1.5, "_currency": {"price": "$"}}
    ]


def objects(body):
    return suggest(page(body)).objects()


def test_what_you_may_also_like_is_not_the_listing_though_it_is_longer():
    others = cards([(f"Other {name}", price) for name, price in TEAS * 2])
    body = f"<div>{cards(TEAS)}</div><section><h2>You may also like</h2>{others}</section>"
    assert [each["title"] for each in objects(body)] == [name for name, _ in TEAS]


def test_a_grid_of_several_rows_is_one_listing():
    rows = f"<div class=row>{cards(TEAS[:2])}</div><div class=row>{cards(TEAS[2:])}</div>"
    assert objects(rows) == objects(cards(TEAS))


def test_a_table_is_named_by_its_headings_and_typed_by_its_values():
    rows = "".join(
        f"<tr><td>00{n}<td>{name}<td>{n * 11}<td>May {n}, 2024"
        for n, (name, _) in enumerate(TEAS, 1)
    )
    found = suggest(page(f"<table><tr><th>Lot no.<th>Tea<th>In stock<th>Picked{rows}</table>"))
    assert found.types == {"lot_no": "text", "tea": "text", "in_stock": "integer", "picked": "date"}
    assert found.objects()[1] == {
        "lot_no": "002",
        "tea": "Morning Mist",
        "in_stock": "22",
        "picked": "May 2, 2024",
    }


def test_the_last_heading_of_a_table_is_no_label_of_its_first_cell():
    rows = "".join(f"<tr><td>A9{n}0<td>{name}<td>${price}" for n, (name, price) in enumerate(TEAS))
    found = objects(f"<table><tr><th>Code<th>Tea<th>Price{rows}</table>")
    assert [each["price"] for each in found] == [f"${price}" for _, price in TEAS]


def test_a_missing_field_does_not_shift_the_others():
    def record(n, name):
        origin = f"<b>Origin:</b> Hill {'ABCD'[n]}<br>" * (n != 1)
        return f"<div><h3>{name}</h3>{origin}<b>Grade:</b> Leaf {'WXYZ'[n]}</div>"

    found = objects("".join(record(n, name) for n, (name, _) in enumerate(TEAS)))
    assert [each.get("origin") for each in found] == ["Hill A", None, "Hill C", "Hill D"]
    assert [each["grade"] for each in found] == ["Leaf W", "Leaf X", "Leaf Y", "Leaf Z"]


def test_a_record_may_be_a_run_of_siblings():
    body = "".join(
        f"<h3>{name}</h3><p>From the {name} garden</p><i>${price}</i>" for name, price in TEAS
    )
    assert [(each["title"], each["price"]) for each in objects(body)] == [
        (name, f"${price}") for name, price in TEAS
    ]


def test_the_price_of_a_record_on_offer_is_the_present_one():
    body = cards(TEAS).replace("<p>$3.25</p>", "<p><s>$5.00</s> <b>$3.25</b></p>")
    assert [each["price"] for each in objects(body)] == [f"${price}" for _, price in TEAS]


def test_links_that_repeat_inside_a_record_are_a_list():
    tags = [
        ["smoked", "black", "loose"],
        ["green"],
        ["red", "sweet"],
        ["grey", "old", "rare", "dry"],
    ]
    body = "".join(
        f"<div><h3>{name}</h3><i>${price}</i><p class=tags>"
        + ", ".join(f"<a href=/{tag}>{tag}</a>" for tag in own)
        + "</div>"
        for (name, price), own in zip(TEAS, tags, strict=True)
    )
    assert [each["tags"] for each in objects(body)] == tags


def test_a_heading_over_a_group_belongs_to_each_of_its_records():
    days = {"May 1, 2024": TEAS[:2], "May 2, 2024": TEAS[2:]}
    body = "".join(f"<h2>{day}</h2><div>{cards(teas)}</div>" for day, teas in days.items())
    assert [each["date"] for each in objects(body)] == [day for day in days for _ in range(2)]


def test_fields_in_one_text_are_parted_and_the_whole_text_is_a_spare():
    lines = [f"24-10{n}, June {n + 1}, 2024" for n in range(4)]
    body = "".join(
        f"<p><b>{name}</b> {line}</p>" for (name, _), line in zip(TEAS, lines, strict=True)
    )
    found = suggest(page(body))
    assert found.objects()[0] == {"title": "Smoky Pine", "code": "24-100", "date": "June 1, 2024"}
    assert lines[0] in found.objects(with_spares=True)[0].values()


def test_each_value_knows_its_element():
    [_, link, _] = [each for each in suggest(page(cards(TEAS))).columns if not each.is_spare]
    [value] = link.cells[2]
    assert (value.element.text, value.attribute) == ("Red Dune", "href")


_TAGS = [
    "div",
    "p",
    "a href=/x",
    "td",
    "tr",
    "table",
    "li",
    "b",
    "h1",
    "dt",
    "dd",
    "s",
    "br",
    "img src=i",
]
_TEXTS = ["$4.50", "Price:", "May 1, 2024", "Tea, 24-1", "-", "2", "Next", "(x)", "SKU: A-12", " "]
_PIECES = [f"<{each}>" for each in _TAGS] + [f"</{each.split()[0]}>" for each in _TAGS] + _TEXTS


@given(st.lists(st.lists(st.sampled_from(_PIECES), max_size=12), max_size=4), st.integers(1, 5))
def test_any_markup_gives_values_that_are_on_the_page_under_distinct_names(records, times):
    body = "".join(f"<div>{''.join(each)} {n}</div>" for n in range(times) for each in records)
    found = suggest(Page(body, "https://shop.example/"))
    assert len(found.types) == len(found.columns)
    for value in (
        value for each in found.columns for cell in each.cells.values() for value in cell
    ):
        source = (
            value.element.attr(value.attribute) if value.attribute else visible_text(value.element)
        )
        assert value.text in source


@pytest.mark.parametrize(
    "lazy", ['data-src="/i/{}.jpg"', 'data-lazy="/i/{}.jpg"', 'data-srcset="/i/{}.jpg 2x"']
)
def test_a_lazy_image_is_suggested_and_learned_by_its_real_address(lazy):
    body = "".join(
        f'<div><img src="/blank.gif" {lazy.format(n)}><h3>{name}</h3><p>${price}</p></div>'
        for n, (name, price) in enumerate(TEAS)
    )
    found = suggest(page(body))
    assert [each["image"] for each in found.objects()] == [f"/i/{n}.jpg" for n in range(4)]
    extracted = learn(found.examples()).pattern.extract(page(body))
    assert [each["image"] for each in extracted] == [
        f"https://shop.example/i/{n}.jpg" for n in range(4)
    ]
