import pytest

from desdl_scrapy.page.embedded_json import find_json


@pytest.mark.parametrize(
    "script",
    [
        "// <![CDATA[\n%s\n// ]]>",
        "/* <![CDATA[ */ var product = %s; /* ]]> */",
        'x["y"] = %s;',
        "x[0][1] = %s;",
        "dataLayer = dataLayer || []; dataLayer.push(%s);",
        "shop = shop || {}; shop.item = %s",
        "(function () { if (a) { b() } return %s })()",
        'options = {theme: {"name": "dark}"}}; product = %s',
        '%s; other = {"name": "Cup"}',
    ],
)
def test_json_is_found_after_other_brackets(script):
    assert find_json(script % '{"name": "Jug"}') == {"name": "Jug"}


@pytest.mark.parametrize(
    "script",
    ['{"name": "Jug" "brand": {"name": "Acme"}}', '{"name": "Jug", "brand": {"name": "Acme"}', "a"],
)
def test_a_part_of_broken_json_is_not_taken_for_the_whole(script):
    assert find_json(script) is None


def test_an_empty_array_is_json_where_there_is_no_other():
    assert find_json("items = [];") == []
