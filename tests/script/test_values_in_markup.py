"""What the markup around a value says about it, through a script's VAR."""

import json

import pytest

from desdl_scrapy.page.page import Page
from desdl_scrapy.script.effects import Output
from desdl_scrapy.script.interpreter import Interpreter
from desdl_scrapy.script.variables import record_of


@pytest.fixture
def record(parse):
    def first_record(variables, body, language="en"):
        script = parse(variables)
        page = Page(f'<html lang="{language}">{body}', "http://shop.test/")
        effects = Interpreter(script, {}).run(script.service("Start"), page, {})
        return next(record_of(each.values) for each in effects if isinstance(each, Output))

    return first_record


@pytest.mark.parametrize(
    ("markup", "price"),
    [
        ("$14<sup>95</sup>", 14.95), ("46 <sup>90</sup> zł", 46.9), ("$14<sup>.95</sup>", 14.95),
        ("€ 1.249 <sup>50</sup>", 1249.5), ("$1,249<sup>50</sup>", 1249.5),
        ("1 249<sup>50 €</sup>", 1249.5), ("14 zł<sup>95</sup>", 14.95),
        ("<sup>$</sup><b>14</b><sup>00</sup>", 14), ("<b>14</b>95 €", 14.95),
        ("$14<small>95</small> each", 14.95), ("14,<sup>95</sup> €", 14.95),
        ('Now $14 <span class="price-cents">95</span> a box', 14.95),
        ("<div>$14</div><div>95</div>", 14.95), ("$3.45<sup>9</sup>", 3.459),
        ("$14.95<sup>1</sup>", 14.95), ("$14.95<sup>12</sup>", 14.95), ("$14<sup>1</sup>", None),
        ("$14<sup>*</sup>", 14), ("$14<!-- -->95", 1495), ("$<b>1</b><b>495</b>", 1495),
        ("$14 <span>20</span> reviews", 14), ("$14 <small>20% off</small>", 14),
        ("<del>$30</del><ins>25</ins>", None), ("12 €/m<sup>2</sup>", 12),
        ("$14<sup>95</sup> <s>$19<sup>95</sup></s>", None),
        ('<span hidden>30</span>25 USD', 25), ('$1<i style="DISPLAY: none">7</i>49', 149),
    ],
)  # fmt: skip
def test_markup_sets_cents_apart(record, markup, price):
    found = record('<VAR NAME="P" PATH="//main" TYPE="price"/>', f"<main>{markup}</main>")
    assert found["P"] == price


@pytest.mark.parametrize(
    "source", ['PATH="//p" REGEX="Now (\\S+)"', 'PATH="//p//text()" REGEX="Now (\\S+)"']
)
def test_raised_cents_survive_a_regex(record, source):
    body = "<p>Was $19<sup>00</sup> Now $14<sup>95</sup></p>"
    assert record(f'<VAR NAME="P" {source} TYPE="price"/>', body)["P"] == 14.95


@pytest.mark.parametrize(("markup", "number"), [("10<sup>6</sup>", None), ("85 m<sup>2</sup>", 85)])
def test_a_power_is_not_more_digits(record, markup, number):
    assert record('<VAR NAME="N" PATH="//p" TYPE="number"/>', f"<p>{markup}")["N"] == number


def test_hidden_text_is_no_part_of_a_value_but_still_finds_an_element(record):
    body = """<h1>Oak<b style="color:red; visibility:hidden">Oak</b><b hidden="until-found">en</b>
        <b hidden style="display:inline">stool</b></h1><p hidden>Soon<i hidden>er</i></p>
        <a><span hidden>next</span>›</a>"""
    variables = """<VAR NAME="Title" PATH="//h1"/><VAR NAME="When" PATH="//p"/>
        <VAR NAME="Link" PATH="//a['next']"/>"""
    assert record(variables, body) == {"Title": "Oaken stool", "When": "Soon", "Link": "›"}


@pytest.mark.parametrize(
    ("source", "body", "in_german", "in_english"),
    [
        ('PATH="//script" JSON="price"',
         '<script type="application/ld+json">{"price": "85.000"}</script>', 85, 85),
        ('PATH="//script" REGEX="price\\W+([\\d.]+)"',
         '<script type="application/ld+json">{"price": "85.000"}</script>', 85, 85),
        ('PATH="//meta/@content"', '<meta itemprop="price" content="85.000">', 85, 85),
        ('CSS="data::attr(value)"', '<data value="85.000">', 85, 85),
        ('PATH="//script" JSON="price"', '<script>a = {"price": "85.000"}</script>', 85000, 85),
        ('PATH="//p/@data-price"', '<p data-price="85.000">', 85000, 85),
        ('PATH="//meta/@content" REGEX="[\\d.]+"', '<meta content="Nur 85.000 €">', 85000, 85000),
        ('PATH="//p/@title"', '<p title="85.000">', 85000, 85000),
    ],
)  # fmt: skip
def test_a_number_for_machines_has_a_decimal_point(record, source, body, in_german, in_english):
    variable = f'<VAR NAME="P" {source} TYPE="price"/>'
    assert record(variable, body, "de")["P"] == in_german
    assert record(variable, body, "en")["P"] == in_english


@pytest.mark.parametrize(
    "source", ['PATH="9 div 8"', 'PATH="$N"', 'PATH="$N * 1"', 'VALUE="$N"', 'VALUE="1.125"']
)
def test_a_computed_number_is_not_read_in_the_pages_language(record, source):
    variables = f'<VAR NAME="N" PATH="//p" TYPE="number"/><VAR NAME="M" {source} TYPE="number"/>'
    assert record(variables, "<p>1,125", "de")["M"] == 1.125


def test_a_pages_text_is_still_in_its_language_after_a_value(record):
    variables = '<VAR NAME="T" PATH="//p"/><VAR NAME="M" VALUE="$T" TYPE="number"/>'
    assert record(variables, "<p>1.125", "de")["M"] == 1125


def test_entities_are_decoded_in_json_ld_alone(record):
    data = json.dumps({"offers": [{"name": "Jug &amp; cup &#8211; ?a=1&copy=2"}]})
    body = f'<script type="application/ld+json">{data}</script><script>{data}</script>'
    variables = """<VAR NAME="A" PATH="(//script)[1]" JSON="offers[0].name"/>
        <VAR NAME="B" PATH="(//script)[2]" JSON="offers[0].name"/>"""
    assert record(variables, body) == {
        "A": "Jug & cup – ?a=1&copy=2",
        "B": "Jug &amp; cup &#8211; ?a=1&copy=2",
    }


@pytest.mark.parametrize(
    "path",
    [
        "normalize-space(//p)",
        "string(//p)",
        "normalize-space(substring-after(//p, 'Now'))",
        "substring-before(normalize-space(//p[contains(., 'Now')]), ' each')",
    ],
)
def test_raised_cents_outlast_a_function_that_trims(record, path):
    variables = f'<VAR NAME="Price" PATH="{path}" TYPE="price"/>'
    assert record(variables, "<p> Now $14<sup>95</sup> each</p>")["Price"] == 14.95
