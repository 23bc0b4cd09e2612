"""Cases that no example shows, and that what is known of HTML must settle."""

import pytest

from tests.wrapper.teaching import each, from_details, from_listing, page, rows

STOOLS = rows("name price", ("Oak stool", "$12"), ("Ash stool", "$19"), ("Elm stool", "$26"))
CARD = '<li class="card"><h3>{name}</h3><p class="price">{price}</p></li>'


@pytest.mark.parametrize(
    "sale",
    [
        "<del>$30</del> <ins>$21</ins>",
        "$21 <s>$30</s>",
        '<span style="text-decoration: line-through">$30</span>$21',
        '<span class="price--old">$30</span> <span>$21</span>',
        '<del>$30</del><span class="screen-reader-text">It was $30.</span> <ins>$21</ins>',
    ],
)
def test_a_struck_price_is_left_out(sale):
    pattern = from_listing(each(CARD, STOOLS), *STOOLS[:2])
    assert pattern.extract(page(CARD.format(name="Fir stool", price=sale))) == rows(
        "name price", ("Fir stool", "$21")
    )


def test_a_column_of_struck_prices_keeps_them():
    form = '<li class="card"><h3>{name}</h3><del>{was}</del> <b>$5</b></li>'
    offers = rows("name was", ("Oak stool", "$12"), ("Ash stool", "$19"), ("Elm stool", "$26"))
    assert from_listing(each(form, offers), *offers[:2]).extract(page(each(form, offers))) == offers


@pytest.mark.parametrize(
    "image",
    [
        'src="data:image/gif;base64,R0lG" data-src="/fir.jpg"',
        'src="/theme/blank.gif" data-original="/fir.jpg"',
        'data-lazy-src="/fir.jpg"',
        'src="/img/placeholder.png" data-srcset="/fir.jpg 1x, /fir2.jpg 2x"',
    ],
)
def test_a_lazy_image_gives_its_real_address(image):
    form = '<li class="card"><img src="{image}"><h3>{name}</h3></li>'
    shown = rows("image name", ("/oak.jpg", "Oak"), ("/ash.jpg", "Ash"))
    pattern = from_listing(each(form, shown), *shown)
    lazy = page(f'<li class="card"><img {image}><h3>Fir</h3></li>')
    assert pattern.extract(lazy) == [{"image": "/fir.jpg", "name": "Fir"}]


@pytest.mark.parametrize("hiding", ["hidden", 'style="display:none"', 'class="phones"'])
def test_a_second_copy_of_a_list_is_left_out(hiding):
    cards = each(CARD, STOOLS)
    pattern = from_listing(f"<ul>{cards}</ul>", *STOOLS[:2])
    assert pattern.extract(page(f"<ul {hiding}>{cards}</ul><ul>{cards}</ul>")) == STOOLS


def test_hidden_rows_that_are_new_and_rows_that_repeat_in_one_list_are_kept():
    pattern = from_listing(f"<ul>{each(CARD, STOOLS)}</ul>", *STOOLS[:2])
    more = f"<ul>{each(CARD, STOOLS[:1])}</ul><ul hidden>{each(CARD, STOOLS[1:])}</ul>"
    assert pattern.extract(page(more)) == STOOLS
    assert pattern.extract(page(f"<ul>{each(CARD, STOOLS * 2)}</ul>")) == STOOLS * 2


@pytest.mark.parametrize("head", ["<tr><th>Wood<th>Item<th>Price", ""], ids=["header", "none"])
def test_a_cell_that_spans_rows_belongs_to_each(head):
    plain = rows("wood item price", ("Oak", "Stool", "$12"), ("Ash", "Bench", "$19"))
    table = each("<tr><td>{wood}<td>{item}<td>{price}", plain)
    pattern = from_listing(f"<table>{head}{table}</table>", *plain)
    spanned = f'<table>{head}<tr><td rowspan="2">Elm<td>Tray<td>$5<tr><td>Mat<td>$7</table>'
    assert pattern.extract(page(spanned)) == rows(
        "wood item price", ("Elm", "Tray", "$5"), ("Elm", "Mat", "$7")
    )


def test_a_heading_is_shared_though_each_example_is_under_another():
    days = {"May 2, 2024": STOOLS, "May 3, 2024": rows("name price", ("Mat", "$3"), ("Tray", "$4"))}
    html = "".join(
        f"<div><h2>{day}</h2><ul>{each(CARD, its)}</ul></div>" for day, its in days.items()
    )
    objects = [{"day": day} | row for day, its in days.items() for row in its]
    assert from_listing(html, objects[1], objects[3]).extract(page(html)) == objects


def test_paragraphs_with_links_are_kept_though_a_wholly_linked_one_was_not():
    story = '<div class="story"><p>One.</p><p><a href="/x">Buy our paper</a></p><p>Two.</p></div>'
    pattern = from_details((story, {"text": ["One.", "Two."]}))
    linked = '<div class="story"><p>See <a href="/y">this</a>.</p><p>Four.</p></div>'
    assert pattern.extract(page(linked)) == [{"text": ["See this.", "Four."]}]


def test_a_heading_among_the_items_of_a_list_is_no_item():
    items = ["2 eggs", "1 leek", "Salt"]
    form = '<ul class="needs">{}</ul>'.format
    pattern = from_details((form("".join(f"<li>{item}" for item in items)), {"needs": items}))
    grouped = page(form("<li>For the sauce:<li>Milk<li>Flour"))
    assert pattern.extract(grouped) == [{"needs": ["Milk", "Flour"]}]


def test_two_authors_in_one_byline_are_parted_though_the_example_had_one():
    form = '<h1>{}</h1><span class="byline">{}</span>'.format
    pattern = from_details((form("Rain", "Ada Lane"), {"title": "Rain", "authors": ["Ada Lane"]}))
    [story] = pattern.extract(page(form("Sun", "Bo Reed, Cy Moss and Di Fern")))
    assert story["authors"] == ["Bo Reed", "Cy Moss", "Di Fern"]


def test_a_list_is_found_at_another_depth_however_many_names_its_container_has():
    form = '<div class="story article prose copy words">{}</div>'.format
    story = form("<p>One.</p><p>Two.</p><aside><p>Buy!</p></aside>")
    pattern = from_details((story, {"text": ["One.", "Two."]}))
    deeper = form("<section><p>Three.</p><p>Four.</p></section>")
    assert pattern.extract(page(deeper)) == [{"text": ["Three.", "Four."]}]


def test_a_code_of_another_shape_is_taken_whole_after_the_same_label():
    codes = ["AB-12", "AB-15", "AB-17", "AB-19", "90210", "77001", "C-2024-7"]
    html = "".join(f'<li><h3>Case {n}</h3><p class="no">No. {c}</p>' for n, c in enumerate(codes))
    taught = ({"name": f"Case {n}", "code": codes[n]} for n in range(2))
    assert [each["code"] for each in from_listing(html, *taught).extract(page(html))] == codes


def test_a_dash_in_one_example_row_does_not_narrow_its_column():
    cells = [("Oak", "12 Md. 4"), ("Ash", "-"), ("Elm", "slip op."), ("Fir", "13 Md. 9")]
    html = f"<table>{''.join(f'<tr><td>{name}<td>{cite}' for name, cite in cells)}</table>"
    pattern = from_listing(html, {"name": "Oak", "cite": "12 Md. 4"}, {"name": "Ash"})
    found = [each.get("cite") for each in pattern.extract(page(html))]
    assert found == ["12 Md. 4", None, "slip op.", "13 Md. 9"]
