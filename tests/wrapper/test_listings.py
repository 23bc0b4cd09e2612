import pytest

from desdl_scrapy.tables.notation import parse_scheme
from desdl_scrapy.wrapper.examples import Example
from tests.wrapper.teaching import each, from_listing, learned, page, rows

TEAS = rows(
    "name origin price",
    ("Smoky Pine", "Fujian", "$4.50"),
    ("Silver Needle", "Yunnan", "$12.00"),
    ("Morning Mist", "Assam", "$3.25"),
    ("Iron Goddess", "Anxi", "$7.80"),
    ("Jade Dew", "Uji", "$15.10"),
    ("Red Robe", "Wuyi", "$9.95"),
)
CARD = '<div class="tea"><h3>{name}</h3><span class="from">{origin}</span><b>{price}</b></div>'
CELLS = "<tr><td>{name}</td><td>{origin}</td><td>{price}</td></tr>"


def assert_learns(main, objects, taught=(0, 1)):
    assert from_listing(main, *(objects[n] for n in taught)).extract(page(main)) == objects


@pytest.mark.parametrize("taught", [(0,), (3,), (0, 1), (2, 3), (0, 2), (1, 5)])
@pytest.mark.parametrize(
    "main",
    [
        each(CARD, TEAS),
        f"<table>{each(CELLS, TEAS)}</table>",
        f"<dl>{each('<dt>{name}</dt><dd>{origin}</dd><dd>{price}</dd>', TEAS)}</dl>",
        each("<h3>{name}</h3><p>{origin}</p><p>Our pick.</p><p>{price}</p><hr>", TEAS),
        f"<p>{each('<b>{name}</b><br>From: {origin}<br>Price: {price}<br><br>', TEAS)}</p>",
        f"<ul>{each('<li>{name} ({origin}) – {price}</li>', TEAS)}</ul>",
        f"<p>{each('{name} | {origin} | {price}<br>', TEAS)}</p>",
        each("<div><div>{name}</div><div>{origin}</div><div>{price}</div></div>", TEAS),
        "<table>"
        + each(
            '<tr><td colspan="2">{name}</td></tr><tr><td>{origin}</td><td>{price}</td></tr>', TEAS
        )
        + "</table>",
        "<table>"
        + "".join(
            f"<tr>{each('<td><b>{name}</b><br><i>{origin}</i><br>{price}</td>', TEAS[n : n + 3])}</tr>"  # noqa: E501
            for n in (0, 3)
        )
        + "</table>",
    ],
    ids="cards table dl siblings breaks sentence lines nameless two-rows grid".split(),  # noqa: SIM905  # noqa: E501
)
def test_any_choice_of_examples_gives_every_record(main, taught):
    assert_learns(main, TEAS, taught)


@pytest.mark.parametrize(
    "header",
    [
        "<tr><th>Tea</th><th>Origin</th><th>Price</th></tr>",
        "<tr><td>Tea</td><td>Origin</td><td>Price</td></tr>",
        '<tr class="head"><td><b>Tea</b></td><td><b>Origin</b></td><td><b>Per 100 g</b></td></tr>',
    ],
)
def test_a_header_and_a_pager_are_no_records(header):
    pager = '<tr><td colspan="3"><a href="?page=2">Next page</a></td></tr>'
    assert_learns(f"<table>{header}{each(CELLS, TEAS)}{pager}</table>", TEAS)


def test_an_empty_cell_leaves_its_column_out():
    teas = [*TEAS, {"name": "House Blend", "price": "$1.00"}]
    last = "<tr><td>House Blend</td><td>&nbsp;</td><td>$1.00</td></tr>"
    assert_learns(f"<table>{each(CELLS, TEAS)}{last}</table>", teas)


def test_a_column_is_followed_by_its_header_when_the_table_gains_one():
    head = "<tr><th>Tea</th><th>Origin</th><th>Price</th></tr>"
    pattern = from_listing(f"<table>{head}{each(CELLS, TEAS)}</table>", *TEAS[:2])
    wider = "<tr><th>Tea</th><th>Year</th><th>Origin</th><th>Price</th></tr>" + each(
        "<tr><td>{name}</td><td>2019</td><td>{origin}</td><td>{price}</td></tr>", TEAS
    )
    assert pattern.extract(page(f"<table>{wider}</table>")) == TEAS


def test_classes_of_turn_and_state_are_not_leaned_on():
    main = "".join(
        CARD.replace('"tea"', f'"tea {"even" if n % 2 else "odd"} stock-{n // 3}"').format(**tea)
        for n, tea in enumerate(TEAS)
    )
    assert_learns(main, TEAS, (0, 2))


def test_generated_classes_may_change():
    card = '<article class="css-1x9k2"><h3 class="css-8d7f1">{name}</h3><p>{origin}</p><b class="css-3k3j4">{price}</b></article>'  # noqa: E501
    pattern = from_listing(each(card, TEAS), *TEAS[:2])
    assert pattern.extract(page(each(card.replace("css-", "css-77"), TEAS))) == TEAS


def test_records_in_later_sections_are_found():
    item = '<li><a href="#">{name}</a> <i>{origin}</i> <b>{price}</b></li>'
    main = "".join(
        f'<section id="{name}"><h2>{name}</h2><ul>{each(item, teas)}</ul></section>'
        for name, teas in (("black", TEAS[:3]), ("green", TEAS[3:]))
    )
    assert_learns(main, TEAS)


def test_an_advert_among_the_records_and_a_box_beside_them_are_left_out():
    advert = '<div class="promo"><h3>Join the club</h3><b>Save 10%</b></div>'
    box = '<aside><div class="mini"><h3>Kettle</h3><b>$30.00</b></div></aside>'
    assert_learns(each(CARD, TEAS[:3]) + advert + each(CARD, TEAS[3:]) + box, TEAS)


def test_a_featured_record_in_other_markup_gets_rules_of_its_own():
    lead = '<section class="lead"><h1>{name}</h1><p>Grown in <em>{origin}</em></p><p class="cost">{price}</p></section>'  # noqa: E501
    assert_learns(each(lead, TEAS[:1]) + each(CARD, TEAS[1:]), TEAS, (0, 1, 2))


def test_a_highlighted_word_stays_in_its_value():
    assert_learns(each(CARD, TEAS).replace("Jade Dew", "<mark>Jade</mark> Dew"), TEAS)


def test_a_badge_is_left_out_of_a_title_that_has_other_markup():
    card = CARD.replace("</h3>", ' <span class="badge">New</span></h3>')
    assert_learns(each(card, TEAS).replace("Silver Needle", "<em>Silver</em> Needle"), TEAS)


def test_labelled_fields_may_be_missing_or_in_another_order():
    teas = [
        *TEAS[:2],
        *rows("name price", ("Plain", "$1.00")),
        *rows("name price origin", ("Odd", "$2.00", "Kent")),
    ]

    def card(name, **fields):
        items = "".join(f"<li><b>{key.title()}:</b> {value}</li>" for key, value in fields.items())
        return f"<div><h3>{name}</h3><ul>{items}<li><b>Packed:</b> by hand</li></ul></div>"

    assert_learns(each(card, teas), teas)


def test_an_absent_column_does_not_take_the_next_element_of_its_kind():
    def card(name, origin=None, price=None):
        place = f'<span><span itemprop="origin">{origin}</span></span>' if origin else ""
        return f"<article><h3>{name}</h3><div>{place}<span>Sold by us</span></div></article>"

    teas = rows("name origin", ("Ash", "Kent"), ("Elm", "Fife"), ("Oak", None), ("Yew", "Cork"))
    assert_learns(each(card, teas), teas)


def test_a_number_is_not_taken_from_a_neighbour_that_starts_with_one():
    def story(title, age, votes=None):
        score = f'<span class="score">{votes}</span> votes, ' if votes else ""
        return f'<h3>{title}</h3><p class="meta">{score}<span class="age">{age}</span></p>'

    stories = rows(
        "title votes age",
        ("Kettles", "212", "3 hours ago"),
        ("Looms", "87", "5 hours ago"),
        ("Weavers wanted", None, "6 hours ago"),
        ("Benches", "1", "1 hour ago"),
    )
    assert_learns(each(story, stories), stories)


def test_a_word_in_the_place_of_a_number_is_a_value():
    teas = [*TEAS, {"name": "Sample", "origin": "Kent", "price": "Free"}]
    assert_learns(each(CARD, teas), teas)


def test_a_link_after_the_last_unwrapped_record_is_no_record():
    story = '<tr><td>-</td><td>-</td><td class="title"><a href="/{origin}">{name}</a></td></tr><tr><td></td><td><a href="/buy">{price}</a></td></tr>'  # noqa: E501
    more = '<tr><td></td><td class="title"><a href="/more">More</a></td></tr>'
    teas = [{"name": tea["name"], "price": tea["price"]} for tea in TEAS]
    assert_learns(f"<table>{each(story, TEAS)}{more}</table>", teas)


def test_an_optional_first_field_stays_with_its_own_record():
    def dish(name, counter=None):
        return (f"<dt>{counter}</dt>" if counter else "") + f"<dd>{name}</dd>"

    dishes = rows(
        "counter name", ("Wok", "Noodles"), (None, "Rice"), ("Grill", "Tofu"), (None, "Corn")
    )
    assert_learns(f"<dl>{each(dish, dishes)}</dl>", dishes)


def test_a_value_that_every_record_repeats_goes_to_the_record_that_it_follows():
    teas = [{"name": tea["name"], "stock": "In stock"} for tea in TEAS]
    filler = "<ul>" + "<li><a href='#'>Note</a></li>" * 6 + "</ul>"
    assert_learns(each("<h3>{name}</h3>" + filler + "<p>{stock}</p>", teas), teas, (2, 4))


def test_two_columns_with_equal_values_are_told_apart_by_another_example():
    teams = rows("team won lost", ("Otters", "3", "3"), ("Herons", "5", "1"), ("Voles", "0", "6"))
    cells = "<tr><td>{team}</td><td>6</td><td>{won}</td><td>{lost}</td></tr>"
    assert_learns(f"<table>{each(cells, teams)}</table>", teams)


def test_a_whole_title_in_an_attribute_beats_a_text_that_is_cut_short():
    books = rows("title", ("Moth",), ("Tin Orchard",), ("A Field Guide to Leaving Early",))

    def item(title):
        shown = title if len(title) < 15 else f"{title[:12]}..."
        return f'<article><a title="{title}" href="#">{shown}</a><p>In stock</p></article>'

    assert_learns(each(item, books), books)


def test_values_may_be_attributes_and_parts_of_attributes():
    books = rows(
        "title cover stars",
        ("Moth", "/i/1.jpg", "Three"),
        ("Tin", "/i/2.jpg", "One"),
        ("Ferry", "/i/3.jpg", "Five"),
    )
    item = '<li><img src="/blank.gif" data-src="{cover}"><p class="rating {stars}"></p><h3>{title}</h3></li>'  # noqa: E501
    assert_learns(f"<ol>{each(item, books)}</ol>", books)


def test_a_sale_price_takes_the_place_of_the_plain_one():
    def card(name, price, was=None):
        if not was:
            return f'<div class="tea"><h3>{name}</h3><span class="price">{price}</span></div>'
        return f'<div class="tea"><h3>{name}</h3><del><span class="price">{was}</span></del><ins>{price}</ins></div>'  # noqa: E501

    teas = rows(
        "name price was",
        ("Ash", "$4", None),
        ("Elm", "$5", None),
        ("Oak", "$6", "$9"),
        ("Yew", "$2", "$3"),
        ("Fir", "$7", None),
    )
    assert_learns(each(card, teas), teas, (0, 1, 2))


def test_a_list_that_the_example_cuts_short_comes_whole():
    def post(title, tags=()):
        links = ", ".join(f'<a href="/t">{tag}</a>' for tag in tags)
        return f'<div><h3><a href="/p">{title}</a></h3><p>{links}</p><p><a href="/s">Share</a></p></div>'  # noqa: E501

    posts = rows(
        "title tags",
        ("Kettles", ["steam", "sound", "tea", "physics"]),
        ("Looms", ["wool"]),
        ("Benches", None),
        ("Tides", ["sea", "moon"]),
    )
    pattern = from_listing(each(post, posts), {**posts[0], "tags": ["steam", "sound"]}, posts[1])
    assert pattern.extract(page(each(post, posts))) == posts


def test_a_label_holds_for_its_own_record_only():
    def event(title, kinds):
        links = ", ".join(f'<a href="#">{kind}</a>' for kind in kinds)
        return f'<div><h3><a href="#">{title}</a></h3><p><b>Kind:</b> {links}</p></div>'

    events = rows("title kinds", ("Walk", ["Fit"]), ("Talk", ["Art", "Kids"]), ("Fair", ["Food"]))
    assert_learns(each(event, events), events)


def test_replies_inside_comments_are_records_too():
    def comment(who, says, *replies):
        return f'<div class="comment"><b class="who">{who}</b><p>{says}</p>{"".join(replies)}</div>'

    main = comment("ann", "First.", comment("bo", "Why?", comment("cy", "Luck."))) + comment(
        "di", "Late."
    )
    expected = rows("who says", ("ann", "First."), ("bo", "Why?"), ("cy", "Luck."), ("di", "Late."))
    assert_learns(main, expected)


SHELVES = [
    {"kind": "Black", "teas": TEAS[:2]},
    {"kind": "Green", "teas": TEAS[2:5]},
    {"kind": "Oolong", "teas": TEAS[5:]},
]


@pytest.mark.parametrize("taught", [(0,), (0, 1), (1, 2)])
@pytest.mark.parametrize(
    "shelf",
    [
        lambda kind, teas: f"<section><h2>{kind}</h2>{each(CARD, teas)}</section>",
        lambda kind, teas: f"<h2>{kind}</h2>{each(CARD, teas)}",
        lambda kind, teas: (
            f"<h2>{kind}</h2>{each('<h3>{name}</h3><p>{origin}, {price}</p>', teas)}"
        ),
        lambda kind, teas: f"<table><caption>{kind}</caption>{each(CELLS, teas)}</table>",
        lambda kind, teas: f"<p>{kind}{each('<br>{name} <i>{origin}</i> {price}', teas)}</p>",
    ],
    ids=["wrapped", "headings", "flat", "tables", "lines"],
)
def test_inner_tables(shelf, taught):
    assert_learns(each(shelf, SHELVES), SHELVES, taught)


def test_three_levels_with_no_element_around_any():
    years = [{"year": "2031", "shelves": SHELVES[:2]}, {"year": "2032", "shelves": SHELVES[2:]}]
    years.append(
        {
            "year": "2033",
            "shelves": [
                {"kind": "White", "teas": rows("name origin price", ("Moon", "Ilam", "$8.00"))}
            ],
        }
    )

    def shelf(kind, teas):
        return f"<h3>{kind}</h3>{each('<b>{name}</b> from {origin}, {price}<br>', teas)}"

    assert_learns(
        each(lambda year, shelves: f"<h2>{year}</h2>{each(shelf, shelves)}", years), years
    )


def test_a_heading_is_shared_by_the_rows_under_it():
    main = each(lambda kind, teas: f"<h2>{kind}</h2>{each(CARD, teas)}", SHELVES)
    assert_learns(main, [{"kind": s["kind"], **tea} for s in SHELVES for tea in s["teas"]])


def test_a_cell_is_shared_by_the_rows_that_it_spans():
    cells = '<td class="n">{name}</td><td class="o">{origin}</td><td class="p">{price}</td></tr>'

    def shelf(kind, teas):
        return f'<tr><td rowspan="{len(teas)}">{kind}</td>' + "<tr>".join(
            cells.format(**t) for t in teas
        )

    flat = [{"kind": s["kind"], **tea} for s in SHELVES for tea in s["teas"]]
    assert_learns(f"<table>{each(shelf, SHELVES)}</table>", flat)


def test_hand_edited_lines_lose_links_and_gain_bold_type():
    main = """
    <p>2031<br>March 7, 2031 <a href="/a1">Agenda</a> – <a href="/m1">Minutes</a>
    <br>June 6, 2031 <a href="/a2">Agenda</a> – <a href="/m2">Minutes</a>
    <br>July 9, 2031 Agenda – Minutes</p>
    <p>2030<br>May 2, 2030 <a href="/a3">Agenda </a>– <a href="/m3">Minutes</a></p>
    <p><b>2029<br></b>May 4, 2029 Agenda – <a href="/m4">Minutes</a> – <a href="/s">Slides</a></p>
    <p><a href="/old">Archive, 2008 to 2028</a></p>"""
    columns = "date agenda minutes"
    years = [
        {
            "year": "2031",
            "meetings": rows(
                columns,
                ("March 7, 2031", "/a1", "/m1"),
                ("June 6, 2031", "/a2", "/m2"),
                ("July 9, 2031", None, None),
            ),
        },
        {"year": "2030", "meetings": rows(columns, ("May 2, 2030", "/a3", "/m3"))},
        {"year": "2029", "meetings": rows(columns, ("May 4, 2029", None, "/m4"))},
    ]
    pattern = from_listing(main, {**years[0], "meetings": years[0]["meetings"][:2]}, years[1])
    assert pattern.extract(page(main)) == years


def test_variants_that_differ_only_in_a_class():
    def item(**fields):
        kind = "disc" if "album" in fields else "book"
        return '<li class="{}"><b>{}</b> <i>{}</i></li>'.format(kind, *fields.values())

    items = [
        {"album": "Low Tide", "band": "Ferrymen"},
        {"title": "Ropes", "author": "Bram Oak"},
        {"title": "Windfall", "author": "Edith Kay"},
        {"album": "Blossom", "band": "Nine Ladders"},
    ]
    assert_learns(f"<ul>{each(item, items)}</ul>", items)


def test_a_given_scheme_keeps_its_variants_and_its_order_of_columns():
    scheme = parse_scheme("Teas = (price: atom, name: atom, origin: atom)")
    pattern = learned(Example(page(each(CARD, TEAS)), TEAS[:2]), scheme=scheme)
    assert pattern.scheme == scheme
    assert list(pattern.extract(page(each(CARD, TEAS)))[0]) == ["price", "name", "origin"]


def test_a_complete_example_makes_the_other_records_counter_examples():
    def listing(teas, gone):
        sold_out = CARD.replace('"tea"', '"tea gone"')
        return page("".join((sold_out if t in gone else CARD).format(**t) for t in teas))

    pattern = learned(Example(listing(TEAS[:3], [TEAS[1]]), [TEAS[0], TEAS[2]], complete=True))
    assert pattern.extract(listing(TEAS[3:], [TEAS[3]])) == TEAS[4:]


def test_partial_objects_may_leave_out_columns_that_the_page_has():
    main = each(CARD, TEAS)
    partial = [
        {"name": "Smoky Pine", "price": "$4.50"},
        {"name": "Jade Dew", "origin": "Uji"},
        TEAS[2],
    ]
    assert learned(Example(page(main), partial, partial=True)).extract(page(main)) == TEAS


def test_records_may_be_in_json_ld_alone():
    def listing(teas):
        items = ",".join(
            '{{"item": {{"name": "{name}", "offers": {{"price": "{price}"}}}}}}'.format(**tea)
            for tea in teas
        )
        data = f'{{"@type": "ItemList", "itemListElement": [{items}]}}'
        return page("<p>Loading</p>", f'<script type="application/ld+json">{data}</script>')

    teas = [{"name": tea["name"], "price": tea["price"]} for tea in TEAS]
    assert learned(Example(listing(teas[:3]), teas[:2])).extract(listing(teas[2:])) == teas[2:]


def test_an_old_price_is_not_the_price_where_nothing_is_on_sale():
    def card(name, price, was=None):
        amount = '<span class="amount">{}</span>'.format
        shown = f"<del>{amount(was)}</del> <ins>{amount(price)}</ins>" if was else amount(price)
        return f'<li class="product"><h2>{name}</h2><span class="price">{shown}</span></li>'

    teas = [{"name": tea["name"], "price": tea["price"]} for tea in TEAS]
    teas[1]["was"], teas[4]["was"] = "$14.00", "$19.50"
    assert_learns(f"<ul>{each(card, teas)}</ul>", teas)


def test_a_row_that_lacks_its_first_figure_does_not_give_the_second_for_it():
    def card(address, **figures):
        units = {"beds": "bds", "baths": "ba"}
        items = "".join(
            f"<li><b>{n}</b> <abbr>{units[key]}</abbr></li>" for key, n in figures.items()
        )
        return f"<article><address>{address}</address><ul>{items}</ul></article>"

    homes = rows(
        "address beds baths",
        ("Oak Road", "3", "2"),
        ("Elm Way", "4", "1"),
        ("Mill Yard", None, "1"),
        ("Quay Side", "2", "1"),
    )
    assert_learns(each(card, homes), homes)
