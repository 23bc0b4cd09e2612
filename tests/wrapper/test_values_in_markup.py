import pytest

from desdl_scrapy.wrapper.examples import Example
from tests.wrapper.teaching import from_listing, learned, page

LISTING = """<ul>
  <li><h3>Jug<span hidden>Jug</span></h3><p>$14<sup>95</sup></p></li>
  <li><h3>Cup<span hidden>Cup</span></h3><p>$3<sup>50</sup></p></li>
  <li><h3>Urn</h3><p>$1,200<sup>00</sup></p></li>
  <li><h3>Mat</h3><p>$8</p></li></ul>"""


def test_a_price_with_raised_cents_is_taught_as_it_is_read():
    pattern = from_listing(
        LISTING, {"Name": "Jug", "Price": "$14.95"}, {"Name": "Cup", "Price": "$3.50"}
    )
    assert [tuple(each.values()) for each in pattern.extract(page(LISTING))] == [
        ("Jug", "$14.95"),
        ("Cup", "$3.50"),
        ("Urn", "$1,200.00"),
        ("Mat", "$8"),
    ]


@pytest.mark.parametrize("typed", [("$14.95", "$3.50"), ("$1495", "$350")])
def test_a_typed_price_has_its_raised_cents_however_it_was_taught(typed):
    objects = [{"Name": "Jug", "Price": typed[0]}, {"Name": "Cup", "Price": typed[1]}]
    pattern = learned(Example(page(LISTING), objects), types={"Price": "price"})
    found = pattern.extract(page(LISTING))
    assert [each["Price"] for each in found] == [14.95, 3.5, 1200, 8]
    assert {type(each["Name"]) for each in found} == {str}
