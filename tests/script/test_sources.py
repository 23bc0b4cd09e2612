"""Requests, and the values and loops that come from more than a page's own tree."""

import json

import pytest

from desdl_scrapy.errors import InputError, PageError
from desdl_scrapy.script.access import Proxies, access_of
from desdl_scrapy.script.effects import Call, Failure
from tests.script.test_interpreter import NEXT, effects, records


def test_a_variable_in_a_json_body_stays_one_value(parse):
    steps = """<VAR NAME="Text" PATH="//b"/><VAR NAME="Count" PATH="//i" TYPE="integer"/>
        <VAR NAME="None" PATH="//u"/><VAR NAME="All" PATH="//i" LIST="true"/>
        <INVOKE SERVICE="Next" URL="/" METHOD="put">
          <BODY TYPE="json">["$Text \\" $$", $Text, ${Count}, $None, $All]</BODY></INVOKE>"""
    [call] = effects(parse(steps, NEXT), '<b>", "x</b><i>7</i>')
    assert json.loads(call.target.body) == ['$Text " $$', '", "x', 7, None, ["7"]]
    assert call.target.method == "PUT"


def test_a_line_break_in_a_header_fails_that_invocation_alone(parse):
    steps = """<INVOKE SERVICE="Next" URL="/a"><HEADER NAME="A" VALUE="b&#10;C: d"/></INVOKE>
        <INVOKE SERVICE="Next" URL="/b"/>"""
    assert [type(each) for each in effects(parse(steps, NEXT), "")] == [Failure, Call]


def test_headers_tell_two_requests_apart(parse):
    step = '<INVOKE SERVICE="Next" URL="/"><HEADER NAME="Market" VALUE="{}"/></INVOKE>'
    one, other = effects(parse(step.format("de") + step.format("fr"), NEXT), "")
    assert one.target.identity != other.target.identity


@pytest.mark.parametrize(
    ("loop", "last", "numbers"),
    [
        ('RANGE="2..$Last"', "4", ["2", "3", "4"]),
        ('RANGE="2..$Last"', "1", []),
        ('RANGE="2..$Last"', "", []),
        ('RANGE="$Last..0" STEP="-2"', "4", ["4", "2", "0"]),
    ],
)
def test_a_range_includes_both_ends(parse, loop, last, numbers):
    steps = f"""<VAR NAME="Last" PATH="//b"/>
        <FOREACH NAME="n" {loop}><VAR NAME="N" VALUE="$n"/><EMIT VARS="N"/></FOREACH>"""
    assert [each["N"] for each in records(parse(steps), f"<b>{last}</b>")] == numbers


def test_a_page_cannot_ask_for_an_endless_range(parse):
    script = parse('<VAR NAME="Last" PATH="//b"/><FOREACH NAME="n" RANGE="1..$Last"/>')
    with pytest.raises(PageError, match="over the limit of 1,000,000"):
        effects(script, "<b>999999999999</b>")


def test_inner_tables_nest_and_leave_out_blank_rows(parse):
    steps = """<FOREACH PATH="//ul" INTO="Colours"><VAR NAME="Colour" PATH="@id"/>
        <FOREACH PATH="li" INTO="Sizes"><VAR NAME="Price" PATH="." TYPE="price"/></FOREACH>
        </FOREACH>"""
    sizes = [{"Price": 4, "_currency": {"Price": "EUR"}}]
    assert records(parse(steps), "<ul id=red><li>€4<li></ul><ul></ul>") == [
        {"Colours": [{"Colour": "red", "Sizes": sizes}]}
    ]


@pytest.mark.parametrize(
    ("language", "markup", "path"),
    [
        ("html", "<tr><td>a<tr><td>b", "$M//TD"),
        ("xml", '<?xml version="1.0"?><All><Item>a</Item><Item>b</Item></All>', "$M/All/Item"),
    ],
)
def test_markup_in_json_is_a_tree(parse, language, markup, path):
    steps = f"""<VAR NAME="M" JSON="m" AS="{language}"/>
        <FOREACH PATH="{path}"><VAR NAME="V" PATH="text()"/><EMIT VARS="V"/></FOREACH>"""
    found = records(parse(steps), json.dumps({"m": markup}), "application/json")
    assert found == [{"V": "a"}, {"V": "b"}]


def test_html_in_a_feed_is_read_beside_the_feeds_own_elements(parse):
    steps = """<FOREACH PATH="//item"><VAR NAME="M" PATH="body" AS="html"/>
        <VAR NAME="Price" PATH="$M//B"/><VAR NAME="Day" PATH="pubDate"/><EMIT VARS="Price Day"/>
        </FOREACH>"""
    feed = "<rss><item><pubDate>Mon</pubDate><body><![CDATA[<p><b>4]]></body></item></rss>"
    assert records(parse(steps), feed, "text/xml") == [{"Price": "4", "Day": "Mon"}]


def next_scripts(payload, cut):
    pieces = (payload[:cut], payload[cut:])
    return "".join(f"<script>self.__next_f.push([1,{json.dumps(p)}])</script>" for p in pieces)


ROWS = '1:I[7,[]]\n2:T3,é\n3:["$","div",null,{"children":["$","$L1",null,{"a":{"b":"x"}}]}]\n'


@pytest.mark.parametrize(
    ("page", "value"),
    [
        ("<script>s = {a: {b: 'x', /* it's } */ c: [1,],}}</script>", "x"),
        ("<script>s = {\n// the shop's\na: {b: 'x'}}</script>", "x"),
        ("<script>s = {a: {b: undefined}, c: 1}</script>", None),
        ("<script>s = {a: {b: some.name}, c: 1}</script>", None),
        ("<script>s = {a: {b: !0}}</script>", "true"),
        ('<script>o = {a: {b: 1}}; s = {"a": {"b": "x"}}</script>', "x"),
        (r'<script>s = JSON.parse("{\"n\":[1],\"a\":{\"b\":\"\u00e9\"}}")</script>', "é"),
        (r"""<script>s = JSON.parse('{"a":{"b":"it\'s \\"x\\""}}')</script>""", 'it\'s "x"'),
        (r"""<script>s = JSON.parse('\x7b\x22a\x22:{"b":"x"}}')</script>""", "x"),
        (next_scripts(ROWS, 50), "x"),
    ],
)
def test_data_in_a_script_is_read_without_running_it(parse, page, value):
    assert records(parse('<VAR NAME="V" PATH="//script" JSON="a.b"/>'), page) == [{"V": value}]


def test_json_lines_are_an_array_unless_one_is_cut(parse):
    script = parse('<VAR NAME="V" JSON="[].a" LIST="true"/>')
    assert records(script, '{"a": 1}\r\n{"a": 2}\n') == [{"V": ["1", "2"]}]
    with pytest.raises(PageError, match="not JSON"):
        records(script, '{"a": 1}\n{"a": ')


@pytest.mark.parametrize("is_sold", [True, False])
def test_a_boolean_is_a_test(parse, is_sold):
    steps = """<VAR NAME="Sold" PATH="boolean(//s)" TYPE="boolean" REQUIRED="true"/>
        <IF TEST="$Sold"><VAR NAME="Seen" VALUE="yes"/></IF><EMIT VARS="Sold Seen"/>"""
    expected = {"Sold": is_sold, "Seen": "yes" if is_sold else None}
    assert records(parse(steps), "<s>x</s>" * is_sold) == [expected]


def test_noise_is_sent_but_is_in_no_value(parse):
    steps = '<VAR NAME="Link" PATH="//a/@href" TYPE="url"/><INVOKE SERVICE="Next" URL="$Link"/>'
    [call] = effects(parse(steps, NEXT, 'STRIP="utm_*"'), '<a href="/p?utm_a=1#top">')
    assert call.target.url == "http://shop.test/p?utm_a=1#top"
    assert call.values["link"].content == "http://shop.test/p#top"


def test_a_declarative_shadow_root_has_its_slots_filled(parse):
    inner = "<x-b><template shadowrootmode=open>(<slot></slot>)</template><slot></slot></x-b>"
    shadow = f"<slot name=a></slot> {inner} <slot name=c>none</slot>"
    page = f"<x-a><template shadowrootmode=open>{shadow}</template>jug<b slot=a>A</b></x-a>"
    assert records(parse('<VAR NAME="V" PATH="//x-a"/>'), page) == [{"V": "A (jug) none"}]


def test_proxies_take_turns_and_one_that_fails_is_rested():
    proxies = Proxies("abc")
    assert [proxies.take() for _ in range(4)] == list("abca")
    proxies.rest("b")
    assert [proxies.take() for _ in range(3)] == list("cac")


def test_a_bad_proxy_is_refused_without_showing_its_password(parse):
    with pytest.raises(InputError, match="not the address of an HTTP proxy") as refusal:
        access_of(parse("", root='PROXY="socks5://ann:hush@a.test:1"'), {})
    assert "hush" not in str(refusal.value)
