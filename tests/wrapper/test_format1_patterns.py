"""A pattern of format 1 gives what it gave in the release that wrote it."""

import json

import pytest

from desdl_scrapy.wrapper.pattern import Pattern
from tests.wrapper.teaching import from_listing

HIDING = "<p>Oak <i hidden>Oak</i> stool<br>4 legs <b>new</b></p>"
LD = '<script type="application/ld+json">{"@type": "Thing", "url": "/a?b&copy=1"}</script>'


def written(version, rule, kind="atom", **more):
    document = {
        "format": "oe-pattern",
        "version": version,
        "scheme": "(x: atom)" if kind == "atom" else "(x: {atom})",
        **more,
        "rows": [{"css": "li, tr"}],
        "columns": [{kind: "x", "rules": [rule]}],
    }
    return json.dumps(document, indent=2) + "\n"


def values(text, html):
    return [each["x"] for each in Pattern.from_json(text, "pattern").extract(html)]


@pytest.mark.parametrize(
    ("rule", "html", "then", "now"),
    [
        ({"css": "p"}, f"<li>{HIDING}", ["Oak Oak stool 4 legs new"], ["Oak stool 4 legs new"]),
        ({"css": "p", "read": "lines"}, f"<li>{HIDING}", ["Oak Oak stool"], ["Oak stool"]),
        (
            {"css": "p", "read": "text-without b"},
            f"<li>{HIDING}",
            ["Oak Oak stool 4 legs"],
            ["Oak stool 4 legs"],
        ),
        (
            {"css": "b"},
            "<ul><li><b>Oak</b></ul><ul hidden><li><b>Oak</b></ul>",
            ["Oak"] * 2,
            ["Oak"],
        ),
    ],
    ids=["hidden text", "hidden in a line", "hidden beside a child", "hidden copy"],
)
def test_format_1_reads_a_page_literally_and_format_2_as_a_reader_does(rule, html, then, now):
    assert values(written(1, rule), html) == then
    assert values(written(2, rule), html) == now


def test_a_type_of_format_1_reads_the_text_without_its_markup():
    typed = {"types": {"x": "price"}}
    html = "<li><p>$14<sup>95</sup></p>"
    assert values(written(1, {"css": "p"}, **typed), html) == [1495]
    assert values(written(2, {"css": "p"}, **typed), html) == [14.95]


def test_a_list_of_format_1_keeps_a_hidden_copy_of_an_item():
    rule, html = {"css": "dd"}, "<li><dl><dd>Oak<dd hidden>Oak</dl>"
    assert values(written(1, rule, "list"), html) == [["Oak", "Oak"]]
    assert values(written(2, rule, "list"), html) == [["Oak"]]


def test_json_of_format_1_has_its_entities_decoded_as_they_were():
    rule = {"css": "script", "read": "json Thing.url"}
    assert values(written(1, rule), f"<li>{LD}") == ["/a?b©=1"]


def test_a_pattern_of_format_1_is_written_back_as_it_was():
    text = written(1, {"css": "td", "column": "Price"})
    assert Pattern.from_json(text, "old").to_json() == text


def test_a_new_pattern_has_a_version_that_the_release_of_format_1_refuses():
    pattern = from_listing("<ul><li><b>Oak</b><li><b>Ash</b></ul>", {"x": "Oak"}, {"x": "Ash"})
    assert json.loads(pattern.to_json())["version"] == 2
