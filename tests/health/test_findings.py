import pytest

from desdl_scrapy.health.findings import TableProfile, check_table
from desdl_scrapy.health.shapes import shape_of


def shelf(count=10, page="/1", **columns):
    return [{"Title": "Oak stool", "Price": "$12.00", "_page": page} | columns] * count


def problems(now, before):
    now, before = TableProfile(len(now), now), TableProfile(len(before), before)
    fills = {column: [before.fill(column)] for column in list(before.shapes)}
    findings = check_table("shop", now, before, fills)
    return [(each.column, each.problem, each.sample_url) for each in findings if each.problem]


@pytest.mark.parametrize(
    ("value", "shape"),
    [
        ("1,299", "number"),
        (12.5, "number"),
        ("NT$1,200", "amount"),
        ("9 900,00 zł", "amount"),
        ("/item/7", "address"),
        ("Saw 3", "text"),
    ],
)
def test_shapes_are_coarse(value, shape):
    assert shape_of(value) == shape


def test_an_ordinary_day_is_healthy():
    now = shelf(Price="$6") + shelf(22) + shelf(2, Price=None)
    assert problems(now, shelf(30) + shelf(Was="$15.00")) == []


def test_a_column_that_half_of_the_objects_have_lost_is_named_with_a_page():
    assert problems(shelf() + shelf(page="/2", Price=None), shelf(20)) == [
        ("Price", "filled in 50% of the objects, where it was in 100%", "/2")
    ]


def test_a_column_of_an_inner_table_is_measured_against_its_own_rows():
    before = shelf(Offers=[{"Shop": "Nook", "Fee": "$1"}] * 3)
    assert problems(shelf(Offers=[{"Shop": "Nook", "Fee": "$1"}]), before) == []
    assert [each[0] for each in problems(shelf(Offers=[{"Shop": "Nook"}]), before)] == [
        "Offers.Fee"
    ]


def test_a_column_whose_values_change_their_shape_is_unhealthy():
    [(_, problem, _)] = problems(shelf(Price="Add to basket"), shelf())
    assert problem == "its values look like text, where they were amount"


def test_under_half_of_the_objects_is_unhealthy_unless_there_were_few():
    assert problems(shelf(19), shelf(40)) == [(None, "19 objects where there were 40", None)]
    assert problems(shelf(20), shelf(40)) == problems(shelf(1), shelf(9)) == []
