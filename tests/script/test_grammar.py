"""The checker and the XML Schema agree."""

import re

import pytest
from lxml import etree

from desdl_scrapy.errors import InputError
from desdl_scrapy.script.grammar import check_grammar
from desdl_scrapy.script.markup import parse_markup
from desdl_scrapy.script.parser import parse_script
from desdl_scrapy.script.xml_schema import xml_schema
from tests.conformance.test_conformance import CASES
from tests.support import ROOT

SCHEMA = etree.XMLSchema(etree.fromstring(xml_schema()))


def in_upper_case(source):
    root = etree.fromstring(source)
    for element in root.iter("*"):
        named = {name if name[0] == "{" else name.upper(): value for name, value in element.items()}
        element.tag = element.tag.upper()
        element.attrib.clear()
        element.attrib.update(named)
    return root


def test_every_valid_script_passes_the_schema():
    files = [*ROOT.glob("patterns/*/*.desdl"), *ROOT.glob("desdl_scrapy/**/*.desdl")]
    manual = "".join(page.read_text() for page in ROOT.glob("docs/*.md"))
    texts = re.findall(r"(?ms)^```xml\n(<DESDL.*?)^```", manual)
    texts += [case.script for case in CASES.values() if case.exit_code != 2]
    sources = [*(file.read_bytes() for file in files), *map(str.encode, texts)]
    assert len(sources) > 100
    for source in sources:
        SCHEMA.assertValid(in_upper_case(source))


@pytest.mark.parametrize(
    "inside",
    [
        '<INIT URL="x"/>',
        '<INIT SERVICE="S" URL="x" METHOD="fetch"/>',
        '<VAR NAME="a" PATH="b"/>',
        '<FOREACH PATH="a"/>',
        '<SERVICE NAME="S"><VAR NAME="a" PAHT="b"/></SERVICE>',
        '<SERVICE NAME="S"><FOREACH FILE="a"><INIT SERVICE="S" URL="x"/></FOREACH></SERVICE>',
    ],
)
def test_the_schema_and_the_checker_refuse_the_same_mistake(inside):
    source = f"<DESDL>{inside}</DESDL>".encode()
    assert not SCHEMA.validate(etree.fromstring(source))
    with pytest.raises(InputError):
        check_grammar(parse_markup(source, "a.desdl"))


def test_linking_the_schema_does_not_make_it_another_script(tmp_path):
    link = 'xmlns:s="http://www.w3.org/2001/XMLSchema-instance" s:noNamespaceSchemaLocation="a"'
    source = '<DESDL {}><INIT SERVICE="S" URL="http://a.test"/><SERVICE NAME="S"/></DESDL>'
    scripts = [parse_script(source.format(each).encode(), tmp_path / "a") for each in ("", link)]
    assert scripts[0].digest == scripts[1].digest


def invoke(inside="", attributes=""):
    return f'<INVOKE SERVICE="Start" URL="/" {attributes}>{inside}</INVOKE>'


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        (invoke('<BODY TYPE="json">{$a: 1}</BODY>'), "not JSON .* only where a whole value"),
        (invoke('<BODY TYPE="json">[NaN]</BODY>'), "not JSON"),
        (invoke('<BODY TYPE="json">[$Nxt]</BODY>'), r"\$Nxt is not defined"),
        (invoke('<BODY TYPE="form">a</BODY>', 'METHOD="get"'), "a GET has no BODY"),
        (invoke('<BODY TYPE="form">a</BODY>' * 2), "a request has one BODY"),
        (invoke('<HEADER NAME="A: b" VALUE="c"/>'), "cannot name a HEADER"),
        (invoke('<HEADER NAME="cookie" VALUE="c"/>'), "write a COOKIE"),
        (invoke("", 'STAMP="$Price"'), r"\$Price is not defined"),
        ('<INVOKE SERVICE="Start" SCROLL="//body" STAMP="a"/>', "makes no request"),
        ('<VAR NAME="a" PATH="b" REL="next"/>', "VAR has no HEADER"),
        ('<VAR NAME="a" HEADER="Link:"/>', "cannot name a header"),
        ('<VAR NAME="a" PATH="b" VOLATILE="true"/><EMIT KEY="A"/>', "KEY a cannot be VOLATILE"),
        ('<FOREACH RANGE="1..3"/>', "FOREACH has no NAME"),
        ('<FOREACH NAME="n" RANGE="1-3"/>', "write two ends"),
        ('<FOREACH NAME="n" RANGE="1..n"/>', "no whole number"),
        ('<FOREACH NAME="n" RANGE="1..3" STEP="0"/>', "never ends"),
        ('<FOREACH NAME="n" RANGE="0..1000000"/>', "over the limit of 1,000,000"),
        ('<FOREACH FILE="absent.csv"/>', "there is no file absent.csv"),
        ('<VAR NAME="f" PATH="b"/><FOREACH FILE="$f"/>', "only a PARAM may name a FILE"),
        ('<FOREACH PATH="b" INTO="T"><EMIT/></FOREACH>', "only gathers values"),
        ('<FAIL TEST="a" MESSAGE="$Why"/>', r"\$Why is not defined"),
    ],
)
def test_an_error_in_a_request_or_a_loop_names_its_line_and_its_cure(parse, steps, message):
    with pytest.raises(InputError, match=rf"shop\.desdl:4: .*{message}"):
        parse(steps)


def test_a_stamp_with_no_variable_gets_a_warning(parse):
    [warning] = parse('<VAR NAME="Price" PATH="b"/><EMIT/>' + invoke("", 'STAMP="Price"')).warnings
    assert "shop.desdl:4: this STAMP never changes" in warning
