import pytest

from tests.wrapper.teaching import from_details, page


def paragraph(text):
    return f'<div class="facts"><p class="line">{text}</p></div>'


@pytest.mark.parametrize(
    "cases",
    [
        [("869 points", "869"), ("12 points", "12"), ("1 point", "1")],
        [
            ("1,582 stars today", "1,582"),
            ("333 stars today", "333"),
            ("12,000 stars this week", "12,000"),
        ],
        [
            ("(kettle.example)", "kettle.example"),
            ("(loom.example)", "loom.example"),
            ("(a.b.example)", "a.b.example"),
        ],
        [
            ("Elm Road 2, Popham, 65026", "65026"),
            ("Ash Lane 14, Loring, 60025", "60025"),
            ("Mill, Oak Way 3, Rye, 00186", "00186"),
        ],
        [
            ("Elm Road 2, Popham, 65026", "Popham"),
            ("Ash Lane 14, Loring, 60025", "Loring"),
            ("Oak Way 3, Rye upon Sea, 00186", "Rye upon Sea"),
        ],
        [
            ("Ames, J. | June 3, 2031", "June 3, 2031"),
            ("Bly, J. | May 29, 2031", "May 29, 2031"),
            ("Cole | July 1, 2031", "July 1, 2031"),
        ],
        [
            ("The Salt Ledger (2019)", "The Salt Ledger"),
            ("Nine Winter Doors (2021)", "Nine Winter Doors"),
            ("Moth (Part One) (2003)", "Moth (Part One)"),
        ],
        [
            ("Fog - Lantern Books", "Fog"),
            ("Tide - Lantern Books", "Tide"),
            ("Moth - A Tale - Lantern Books", "Moth - A Tale"),
        ],
        [
            ("€€ · Fish, Grill", ["Fish", "Grill"]),
            ("€€€ · Pies", ["Pies"]),
            ("€ · Tea, Cake, Hot Soup", ["Tea", "Cake", "Hot Soup"]),
        ],
        [
            ("Genre: Crime", ["Crime"]),
            ("Genre: Drama", ["Drama"]),
            ("Genres: War, Romance", ["War", "Romance"]),
        ],
        [
            ("By Al Finch, Bea Marsh and Cy Dunn", ["Al Finch", "Bea Marsh", "Cy Dunn"]),
            ("By Di Vale", ["Di Vale"]),
            ("By Ed Lo and Flo Kay", ["Ed Lo", "Flo Kay"]),
        ],
        [
            ("Price: 1 299,00 zł net", "1 299,00 zł"),
            ("Price: 12 100,50 zł net", "12 100,50 zł"),
            ("Price: 9,00 zł net", "9,00 zł"),
        ],
        [("作者林秋白著", "林秋白"), ("作者欧阳小满著", "欧阳小满"), ("作者周野著", "周野")],
        [("السعر: ١٢٠ درهم", "١٢٠"), ("السعر: ٧٥ درهم", "٧٥"), ("السعر: ٩ درهم", "٩")],
    ],
    ids=lambda cases: ascii(cases[2][0]),
)
def test_a_value_inside_a_text(cases):
    *taught, (text, value) = cases
    pattern = from_details(*((paragraph(text), {"v": value}) for text, value in taught))
    assert pattern.extract(page(paragraph(text))) == [{"v": value}]


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("IN STOCK", "In stock"),
        ('Holt\'s "Best"', "Holt’s “Best”"),
        ("Cafe\u0301  Racer", "Café Racer"),
        ("Steamboat", "Steam\u00adboat"),
        ("12 kg", "12kg"),
    ],
)
def test_a_value_as_it_was_pasted_is_found_in_the_spelling_of_the_page(typed, shown):
    pattern = from_details((paragraph(shown), {"v": typed}))
    assert pattern.extract(page(paragraph(shown))) == [{"v": shown}]


def test_a_comment_does_not_part_a_text():
    line = "<b>Left:</b> {}<!-- --> <!-- -->days"
    pattern = from_details(*((paragraph(line.format(n)), {"v": f"{n} days"}) for n in (3, 12)))
    assert pattern.extract(page(paragraph(line.format(40)))) == [{"v": "40 days"}]


def test_a_value_in_a_long_text_with_many_commas_is_learned_in_bounded_time():
    filler = "one, two, three, four, " * 2000

    def main(code):
        return paragraph(f"Ref, {code}, end") + f"<p>{filler}{code}, a, b, c</p>"

    pattern = from_details(*((main(code), {"v": code}) for code in ("Alder", "Birch")))
    assert pattern.extract(page(main("Cedar"))) == [{"v": "Cedar"}]
