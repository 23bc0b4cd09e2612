import pytest

from desdl_scrapy.health.fit import Fit, Judgement, Memory
from desdl_scrapy.page.page import Page

LAMP = {"Title": "Brass lamp", "Maker": "Norda", "Price": 20}
MEMORY = Memory([LAMP | {"_page": "/lamp"}, {"Title": "Oak stool", "Maker": "Pell", "Price": 35}])


@pytest.mark.parametrize(
    ("text", "objects", "expected"),
    [
        ("Brass lamp Norda $20", [LAMP], Judgement(Fit.CONFIRMED)),
        ("Brass lamp Norda was $20 now $9", [LAMP | {"Price": 9}], Judgement(Fit.CONFIRMED)),
        ("Brass lamp XL Norda $20", [LAMP | {"Title": "Brass lamp XL"}], Judgement(Fit.CONFIRMED)),
        ("", [{"Title": "Jute mat", "Maker": "Oakum", "Price": 7}], Judgement(Fit.NEW)),
        ("Brass lamp is no longer sold", [], Judgement(Fit.DOUBTFUL)),
        ("Brass lamp Norda", [LAMP | {"Price": None}], Judgement(Fit.DOUBTFUL, ("Price",))),
        ("Brass lamp Norda $20.00", [LAMP | {"Price": None}], Judgement(Fit.BROKEN, ("Price",))),
        ("Brass lamp Norda $20", [], Judgement(Fit.BROKEN)),
        (
            "Norda Brass lamp $20",
            [LAMP | {"Title": "Norda", "Maker": "Brass lamp"}],
            Judgement(Fit.BROKEN, ("Title", "Maker")),
        ),
    ],
)
def test_a_page_is_judged_by_what_it_is_known_to_have_had(text, objects, expected):
    assert MEMORY.judge(Page(text, "/lamp"), objects) == expected


def test_an_object_whose_name_grows_as_its_price_moves_was_not_missed():
    page = Page("Brass lamp XL Norda was $20 now $9", "/lamp")
    grown = LAMP | {"Title": "Brass lamp XL", "Price": 9}
    usual = [{"Title": f"Stool {each}", "Maker": "Norda", "Price": 35} for each in "abcd"]
    memory = Memory([LAMP | {"_page": "/lamp"}, *usual])
    assert memory.judge(page, [grown]) == Judgement(Fit.NEW)
    assert memory.judge(page, [grown | {"Title": "Basket"}]) == Judgement(Fit.BROKEN)


def dated(title, *days):
    sessions = [{"Day": f"2027-01-{day}", "Room": "Hall"} for day in days]
    return {"Title": title, "Tutor": "Greta Sund", "Sessions": sessions, "_page": f"/{title}"}


def test_an_object_is_still_shown_though_its_dates_are_spelled_otherwise():
    page = Page("Pottery Greta Sund Hall 14 Jan, 15 Jan, 16 Jan", "/Pottery")
    assert Memory([dated("Pottery", 14, 15, 16)]).judge(page, []) == Judgement(Fit.BROKEN)


def test_a_new_object_is_not_taken_for_one_with_which_it_shares_a_little():
    new = dated("Weaving", *range(16, 25))
    page = Page("Weaving. You may like: Pottery", "/Weaving")
    assert Memory([dated("Pottery", 14, 15, 16)]).judge(page, [new]) == Judgement(Fit.NEW)
