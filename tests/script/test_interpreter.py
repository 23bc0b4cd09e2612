import pytest

from desdl_scrapy.errors import PageError
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.paths import Path
from desdl_scrapy.script import variables
from desdl_scrapy.script.effects import Call, Failure, Output
from desdl_scrapy.script.interpreter import Interpreter
from desdl_scrapy.script.targets import Click
from desdl_scrapy.script.variables import Value, record_of

NEXT = '<SERVICE NAME="Next"/>'


def effects(script, body, content_type=""):
    page = Page(body, "http://shop.test/a/", content_type)
    return list(Interpreter(script, {}).run(script.service("Start"), page, {}))


def records(script, body, content_type=""):
    found = effects(script, body, content_type)
    return [record_of(each.values) for each in found if isinstance(each, Output)]


def test_a_cursor_ends_the_pages_when_it_is_null_and_is_no_column(parse):
    script = parse("""
        <VAR NAME="Town" JSON="town"/><EMIT/>
        <VAR NAME="Next" JSON="next"/><INVOKE SERVICE="Start" URL="?in=$Town&amp;after=$Next"/>""")
    _, call = effects(script, '{"next": "k7"}', "application/json")
    assert call.target.url == "http://shop.test/a/?in=&after=k7"
    assert [name for name, value in call.values.items() if value.is_column] == ["town"]
    assert [type(each) for each in effects(script, "{}", "application/json")] == [Output]


def test_json_alone_reads_the_response_and_then_each_element(parse):
    script = parse("""
        <VAR NAME="Shop" JSON="shop"/>
        <VAR NAME="Items" JSON="items"/>
        <FOREACH FROM="$Items">
          <VAR NAME="Name" JSON="name"/>
          <VAR NAME="Weight" JSON="kg" TYPE="number"/>
          <VAR NAME="Tags" JSON="tags" LIST="true"/>
          <VAR NAME="New" JSON="new"/>
        </FOREACH>""")
    body = """{"shop": "Nook", "items": [
        {"name": "Lamp", "kg": 1.234, "tags": ["red", 7], "new": false}, {"name": "Mat"}]}"""
    assert records(script, body, "application/json") == [
        {"Shop": "Nook", "Name": "Lamp", "Weight": 1.234, "Tags": ["red", "7"], "New": "false"},
        {"Shop": "Nook", "Name": "Mat", "Weight": None, "Tags": [], "New": None},
    ]


def test_json_reads_json_ld_and_embedded_state(parse):
    script = parse(r"""
        <VAR NAME="Price" PATH="//script[@type]" JSON="offers.price" TYPE="price"/>
        <VAR NAME="Digits" PATH="//script[@type]" JSON="sku" REGEX="\d+"/>
        <VAR NAME="Stock" PATH="//script[@id='a']" JSON="stock"/>
        <VAR NAME="User" PATH="//script[@id='b']" REGEX="user = (.*)" JSON="name"/>""")
    body = """<script type="application/ld+json">{broken</script>
        <script type="application/ld+json">{"sku": "A-12", "offers": {"price": 9.5}}</script>
        <script id="a">window.state = {"stock": 3}; start();</script>
        <script id="b">var a = []; var user = {"name": "Guest"};</script>"""
    assert records(script, body) == [{"Price": 9.5, "Digits": "12", "Stock": "3", "User": "Guest"}]


def test_json_on_a_page_that_is_not_json_fails_the_page(parse):
    with pytest.raises(PageError, match="not JSON"):
        records(parse('<VAR NAME="a" JSON="a"/>'), "<h1>Sign in</h1>")


@pytest.mark.parametrize("query", ["a[::0]", "abs(a)", "ceil(a[0])"])
def test_a_json_query_that_cannot_be_answered_fails_the_page(parse, query):
    with pytest.raises(PageError, match="JSON failed"):
        records(parse(f'<VAR NAME="a" JSON="{query}"/>'), '{"a": [1e999]}')


def test_a_value_that_does_not_convert_is_kept_as_text(parse):
    script = parse("""
        <VAR NAME="Price" PATH="//b" TYPE="price"/>
        <VAR NAME="Old" PATH="//s" TYPE="price"/>
        <VAR NAME="Day" PATH="//time" TYPE="date"/>""")
    assert records(script, "<b>1.299,00 €</b><s>on request</s><time>3 March 2024</time>") == [
        {
            "Price": 1299,
            "Old": None,
            "Day": "2024-03-03",
            "_currency": {"Price": "EUR"},
            "_unconverted": {"Old": "on request"},
        }
    ]


def test_a_variable_in_a_path_is_nodes_or_a_value_by_where_it_stands(parse):
    script = parse("""
        <VAR NAME="List" PATH="//ul"/>
        <VAR NAME="Ids" PATH="//i/@id" LIST="true"/>
        <VAR NAME="Budget" PATH="//b" TYPE="price"/>
        <VAR NAME="Second" PATH="$List/li[2]"/>
        <VAR NAME="Count" PATH="count($Ids)"/>
        <VAR NAME="Named" PATH="//li[@data-id = $Ids]" LIST="true"/>
        <IF TEST="$Budget &gt; 1000"><EMIT VARS="Second Count Named"/></IF>""")
    body = """<b>$1,200</b><i id=x></i><i id=z></i>
        <ul><li data-id=x>Awl<li data-id=y>Bit<li data-id=z>Saw</ul>"""
    assert records(script, body) == [{"Second": "Bit", "Count": "2", "Named": ["Awl", "Saw"]}]


def test_a_loop_searches_the_page_again_only_when_a_variable_has_changed(parse, monkeypatch):
    asked, select = [], Path.select
    monkeypatch.setattr(Path, "select", lambda *all_: asked.append(str(all_[0])) or select(*all_))
    script = parse("""<FOREACH PATH="//b"><VAR NAME="Shop" PATH="//h1"/><VAR NAME="Id" PATH="."/>
        <VAR NAME="Name" PATH="//i[@id = $Id]"/></FOREACH>""")
    assert records(script, "<h1>Nook</h1><b>1</b><b>2</b><i id=2>Bit</i><i id=1>Awl</i>") == [
        {"Shop": "Nook", "Id": "1", "Name": "Awl"},
        {"Shop": "Nook", "Id": "2", "Name": "Bit"},
    ]
    assert asked.count("//h1") == 1


def test_only_the_binding_that_a_loop_runs_over_is_left_out_of_records(parse):
    script = parse("""<VAR NAME="Item" PATH="//li"/>
        <FOREACH FROM="$Item"><VAR NAME="Item" PATH="."/></FOREACH>""")
    assert records(script, "<li>Awl<li>Bit") == [{"Item": "Awl"}, {"Item": "Bit"}]


def test_a_block_that_has_bound_nothing_implies_no_record(parse):
    script = parse('<FOREACH PATH="//tr"><IF TEST="td"><VAR NAME="a" PATH="td"/></IF></FOREACH>')
    assert records(script, "<table><tr><th>Name<tr><td>Awl") == [{"a": "Awl"}]


def test_json_false_and_an_empty_value_are_false_in_a_test(parse):
    script = parse("""<VAR NAME="a" JSON="a"/><VAR NAME="b" JSON="b"/><VAR NAME="c" VALUE=""/>
        <IF TEST="$a and not($b or $c)"><EMIT VARS="b"/></IF>""")
    assert records(script, '{"a": true, "b": false}') == [{"b": "false"}]


def test_a_regex_that_calls_itself_for_ever_fails_its_page(parse, monkeypatch):
    monkeypatch.setattr(variables, "MAX_REGEX_SECONDS", 0.05)
    with pytest.raises(PageError, match="REGEX ran past the limit"):
        records(parse('<VAR NAME="a" PATH="//p" REGEX="(?R)"/>'), "<p>a")


def test_an_href_in_a_variable_leads_where_its_link_does(parse):
    steps = """<VAR NAME="a" PATH="//@href"/><INVOKE SERVICE="Next" URL=" $a"/>
        <VAR NAME="a" PATH="//@href" TYPE="url"/><EMIT/>"""
    call, output = effects(parse(steps, NEXT), '<a href=" /bro\nken  b">')
    assert call.target.url == output.values[0].content == "http://shop.test/broken%20%20b"


def test_a_runaway_regex_fails_its_page(parse, monkeypatch):
    monkeypatch.setattr(variables, "MAX_REGEX_SECONDS", 0.05)
    with pytest.raises(PageError, match="REGEX ran past the limit"):
        records(parse('<VAR NAME="a" PATH="//p" REGEX="^(a|aa)+$"/>'), f"<p>{'a' * 60}b")


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ('<a href="b"><i id=it>x</i></a>', "GET http://shop.test/a/b"),
        ('<form action="/f"><input name=q value=1><button id=it>', "GET http://shop.test/f?q=1"),
        ('<a href="b"><button id=it>x</button></a>', "GET http://shop.test/a/b"),
        ('<form id=it method=post action="/f">', "POST http://shop.test/f"),
        ('<a id=it href="b" onclick="go()">', "click"),
        ('<p onclick="go()"><a id=it href="b">', "click"),
        ('<a id=it href=" JavaScript:go()">', "click"),
        ('<form onsubmit="go()"><button id=it>', "click"),
        ('<form action="javascript:go()"><button id=it>', "click"),
        ("<form><button id=it type=button>", "click"),
        ("<span id=it>More</span>", "click"),
        ("<form><button id=it disabled>", None),
        ('<a id=it href="mailto:shop@shop.test">', None),
        ('<a id=it href="file:///etc/hosts">', "fails"),
        ('<form action="file:///etc/hosts"><button id=it>', "fails"),
    ],
)
def test_links_submits_and_scripted_clicks_are_told_apart(parse, markup, expected):
    script = parse("""<INVOKE SERVICE="Next" PATH="//*[@id='it']"/>""", NEXT)
    match effects(script, markup):
        case []:
            action = None
        case [Failure()]:
            action = "fails"
        case [Call(target=Click())]:
            action = "click"
        case [Call(target=target)]:
            action = f"{target.method} {target.url}"
    assert action == expected


def test_controls_filled_before_a_loop_are_filled_in_every_round(parse):
    steps = """
        <FORMPARAM NAME="q" VALUE="lamp"/>
        <FOREACH PATH="//option">
          <VAR NAME="Town" PATH="."/>
          <FORMPARAM NAME="town" VALUE="$Town"/>
          <INVOKE SERVICE="Next" PATH="//form"/>
        </FOREACH>
        <INVOKE SERVICE="Next" PATH="//form"/>"""
    body = "<form><input name=q><select name=town><option>Ayr<option>Ely</select></form>"
    queries = [each.target.url.partition("?")[2] for each in effects(parse(steps, NEXT), body)]
    assert queries == ["q=lamp&town=Ayr", "q=lamp&town=Ely", "q=&town=Ayr"]


@pytest.mark.parametrize("path", ["//form", "//a"])
def test_a_missing_control_fails_its_invocation_and_no_other(parse, path):
    steps = f"""<FORMPARAM NAME="qq" VALUE="x"/><INVOKE SERVICE="Next" PATH="{path}"/>
        <INVOKE SERVICE="Next" URL="/on"/>"""
    failure, call = effects(parse(steps, NEXT), "<form><input name=q></form><a href=b>b</a>")
    assert "qq" in str(failure.error)
    assert call.target.url == "http://shop.test/on"


@pytest.mark.parametrize(
    ("next_steps", "expected"),
    [
        ("<EMIT/>", ["a", "b"]),
        ('<VAR NAME="a" PATH="."/><EMIT/>', ["b"]),
        ('<IF TEST="x"><VAR NAME="a" PATH="."/></IF><EMIT/>', ["a", "b"]),
        ('<VAR NAME="a" PATH="p[. = $a]"/><EMIT VARS="a"/>', ["a"]),
        ('<FOREACH PATH="p"><VAR NAME="a" PATH="."/><EMIT/></FOREACH>', ["b"]),
        ('<INVOKE SERVICE="Last" URL="/"/>', ["b"]),
        ('<INVOKE DESDLET="mine"/>', ["a", "b"]),
    ],
)
def test_an_inherited_variable_matters_until_it_is_bound_again(parse, next_steps, expected):
    script = parse(
        '<VAR NAME="a" PATH="."/><VAR NAME="b" PATH="."/><INVOKE SERVICE="Next" URL="/"/>',
        f'<SERVICE NAME="Next">{next_steps}</SERVICE>'
        '<SERVICE NAME="Last"><EMIT VARS="b"/></SERVICE>',
    )
    values = {name: Value(name, "text") for name in "ab"}
    assert list(Interpreter(script, {}).values_that_matter("Next", values)) == expected
