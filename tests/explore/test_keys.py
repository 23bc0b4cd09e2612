import re

import pytest

from desdl_scrapy.explore.keys import choose_key
from tests.explore.shops import Shop, changed


def key_beside_a_name(form):
    objects = [{"name": f"Kettle {n}", "other": form.format(n)} for n in range(10, 15)]
    return choose_key(objects, {})


@pytest.mark.parametrize("form", ["K0{}", "47.110.{}", "ab-70{}", "AB 70{}", "AB{}X", "4711{}"])
def test_a_code_comes_before_a_name(form):
    assert key_beside_a_name(form) == ["other"]


@pytest.mark.parametrize("form", ["1{}GB", "1{}.50", "{}x40", "19{}", "{}-20", "Size {}", "3.{}kg"])
def test_a_measure_is_no_code(form):
    assert key_beside_a_name(form) == ["name"]


def test_an_article_number_is_the_key_under_a_label_in_any_language(planned):
    pages = changed(Shop("eu"), lambda page: re.sub(r"AB-(\d\d)", r"47.\1.", page))
    assert planned(pages, runs=False).plan.route.key == ["erreferentzia"]
