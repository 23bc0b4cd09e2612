import pytest

from desdl_scrapy.page.page import Page
from desdl_scrapy.wrapper.suggest import suggest
from tests.wrapper.suggest.layouts import LAYOUTS, ROWS

MENU = "".join(f'<li><a href="/{n}">Office number {n}</a>' for n in range(30))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_field_of_a_listing_is_one_of_its_columns(layout):
    body, fields = LAYOUTS[layout]
    rows = [row for row in ROWS if row.url in body]
    html = f"<title>Opinions</title><ul id=top>{MENU}</ul><h1>Opinions</h1>{body}<p>© The court"
    objects = suggest(Page(html, "https://court.example/")).objects(with_spares=True)
    columns = [[obj.get(name) for obj in objects] for name in {name for e in objects for name in e}]
    missing = [name for name in fields.split() if [getattr(e, name) for e in rows] not in columns]
    assert not missing, (len(objects), objects[:2])
