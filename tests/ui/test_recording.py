"""What a step does to a script's text."""

import pytest

from desdl_scrapy.errors import InputError
from desdl_scrapy.explore.xpaths import groups_like, select
from desdl_scrapy.page.page import Page
from desdl_scrapy.script.parser import parse_script
from desdl_scrapy.ui.picking import column_name
from desdl_scrapy.ui.recorder import Recorder
from desdl_scrapy.ui.script_files import read_script, write_script
from desdl_scrapy.ui.script_text import ScriptElement
from desdl_scrapy.ui.sources import Source
from desdl_scrapy.ui.steps import RecordedStep, record

PAGE = """<nav><a href=/a>A</a> <a href=/b>B</a></nav>
<form action=/find><input name=user><input type=password name=pw><button>Go</button></form>
<p class=pager><a href=?page=1>1</a> <a href=?page=2>2</a> <a href=?page=3>3</a></p>"""
SOURCE = Source(Page(PAGE, "http://127.0.0.1/"))
WRITTEN = """<?xml version='1.0'?>
<!-- <SERVICE NAME="S"> is mine -->
<desdl name='shop'>
\t<param name='user' default='ann'/><param name='secret' secret='true'/>
\t<init service='S'
\t      url='http://127.0.0.1/?a=1&amp;b=>'/>

\t<service name='S'>
\t\t{}  <!-- why -->
\t</service>
\t<service name='Next' />
</desdl>
<!-- end -->
"""
LOGIN = """<formparam name='user' value='$user'/><formparam name='pw' value='$secret'/>
<invoke service='Next' path="//form/*[3]"/>"""


def node(css):
    return SOURCE.numbers[SOURCE.page.document.select_one(css)]


def step(script, css, action, typed=(), **more):
    entries = [{"node": node(f"[name={name}]"), "value": value} for name, value in typed]
    path = groups_like(SOURCE.page, SOURCE.element(node(css)))[0].path
    given = {"page": "", "script": script, "service": "S", "path": path, "entries": entries}
    recorder = Recorder(script)
    move = record(RecordedStep(node=node(css), action=action, **given, **more), SOURCE, recorder)
    return recorder.text, move


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_step_adds_lines_and_leaves_the_others_byte_for_byte(line_end):
    script = WRITTEN.format("<var name='x' value='1'/>").replace("\n", line_end)
    assert str(ScriptElement.parse(script)) == script
    lines = step(script, "nav a", "one")[0].splitlines(keepends=True)
    added = [
        f"""\t\t<INVOKE SERVICE="Page" PATH="//a[normalize-space()='A']"/>{line_end}""",
        f'\t<SERVICE NAME="Page"/>{line_end}',
    ]
    assert [each for each in lines if each in added] == added
    assert "".join(each for each in lines if each not in added) == script


@pytest.mark.parametrize("action", ["one", "all"])
@pytest.mark.parametrize(
    "written",
    [
        "<foreach path='//nav/a'><invoke service='Next' path='.'/></foreach>",
        "<foreach path='//nav'><foreach path='a'><invoke service='Next' path='@href'/>"
        "</foreach></foreach>",
        "<var name='L' css='nav a' list='true'/><foreach from='$L'><if test='1'>"
        "<invoke service='Next' path='.'/></if></foreach>",
    ],
)
def test_a_step_that_the_script_makes_is_followed_however_it_is_spelt(written, action):
    text, move = step(script := WRITTEN.format(written), "nav a", action)
    assert (text, move.service) == (script, "Next")


def test_a_form_that_the_script_fills_is_sent_as_a_run_sends_it_and_stays():
    script = WRITTEN.format(LOGIN)
    text, move = step(script, "button", "one", arguments={"secret": "tide"})
    assert (text, move.target.url) == (script, "http://127.0.0.1/find?user=ann&pw=tide")
    text, move = step(script, "button", "one", [("user", "bo"), ("pw", "ebb")])
    assert (text, move.arguments) == (script, {"user": "bo", "secret": "ebb"})
    with pytest.raises(InputError, match=r"needs a value for \$secret"):
        step(script, "button", "one")


def test_a_second_try_corrects_the_first():
    script = WRITTEN.format("")
    first = step(script, "button", "one", [("user", "an")])[0]
    assert step(first, "button", "one", [("user", "bo")])[0] == first.replace('"an"', '"bo"')
    for css, action in (("nav a", "all"), (".pager a + a", "next")):
        corrected = step(step(script, css, "one")[0], css, action)[0]
        assert (corrected.count("<INVOKE"), corrected.count("<FOREACH")) == (1, 1)
        assert step(corrected, css, action)[0] == corrected


@pytest.mark.parametrize("action", ["one", "all"])
def test_a_column_is_named_on_a_step_that_is_there(action):
    script = step(WRITTEN.format(""), "nav a", action)[0]
    assert step(script, "nav a", action, column="Aisle")[0].count('<VAR NAME="Aisle"') == 1


def test_a_plain_link_records_nothing_that_was_typed():
    assert "FORMPARAM" not in step(WRITTEN.format(""), "nav a", "one", [("user", "x")])[0]


def test_a_numbered_pager_does_not_lead_back_to_the_first_page():
    loop = ScriptElement.parse(step(WRITTEN.format(""), ".pager a + a", "next")[0]).find("FOREACH")
    assert [each.text for each in select(SOURCE.page, loop["PATH"])] == ["2", "3"]


@pytest.mark.parametrize("holder", ["<DESDL{}", "<EXTRACT{}"])
def test_a_rename_reaches_the_key_wherever_it_is_written(holder):
    script = "<DESDL><SERVICE NAME='S'><EXTRACT PATTERN='p'/></SERVICE></DESDL>"
    script = script.replace(holder.format(""), holder.format(" KEY='aisle url'"))
    recorder = Recorder(script)
    recorder.set_columns("p", None, {"URL": "link"})
    assert recorder.text == script.replace("aisle url", "aisle link")


@pytest.mark.parametrize(
    ("markup", "name"),
    [
        ("<p>ISBN: <i>978</i>", "ISBN"),
        ("<p><b>Shelf mark:</b> <i>978</i>", "Shelf mark"),
        ("<table><tr><th>UPC<td><i>978</i></table>", "UPC"),
        ("<p>By <i class=price_color>£5.10</i>", "Price"),
        ("<p>A sentence. <i>978</i>", ""),
    ],
)
def test_a_column_is_named_by_its_label_before_its_class(markup, name):
    assert column_name(Page(markup).document.select_one("i")) == name


def test_a_variable_is_dropped_or_renamed_in_its_var_its_emit_and_the_key():
    script = """<DESDL KEY="{0}"><SERVICE NAME="S"><VAR NAME="{0}" JSON="$.id"/>{1}
    <VAR NAME="Cents" JSON="$.c"/><VAR NAME="price" PATH="$Cents div 100"/>
    <EMIT VARS="{0} {2}price"/></SERVICE></DESDL>"""
    recorder = Recorder(script.format("sku", '<VAR NAME="stock" JSON="$.n"/>', "stock "))
    recorder.choose_variables({"sku": "code", "price": "price"}, ["code"])
    assert recorder.text == script.format("code", "", "")


def test_a_second_scroll_corrects_the_first_and_neither_outlasts_the_browser():
    recorder = Recorder(script := WRITTEN.format("<var name='x' value='1'/>"))
    for path in ("//body", "//ul"):
        recorder.scroll("S", path)
    assert [each["SCROLL"] for each in recorder.service("S").find_all("INVOKE")] == ["//ul"]
    recorder.set_rendered("S", False)
    assert recorder.text == script


@pytest.mark.parametrize(
    ("mark", "encoding", "declared"),
    [
        ("", "utf-8", "UTF-8"),
        ("\ufeff", "utf-8", "UTF-8"),
        ("\ufeff", "utf-16-le", "UTF-16"),
        ("\ufeff", "utf-16-be", "UTF-16"),
        ("", "latin-1", "ISO-8859-1"),
    ],
)
def test_a_script_is_saved_in_the_encoding_that_it_had(tmp_path, mark, encoding, declared):
    text = f"""{mark}<?xml version="1.0" encoding="{declared}"?>\r
<DESDL NAME="café"><INIT SERVICE="S" URL="http://127.0.0.1/"/><SERVICE NAME="S"/></DESDL>"""
    (file := tmp_path / "site.desdl").write_bytes(text.encode(encoding))
    recorder = Recorder(read_script(file))
    recorder.service("S")["WAIT"] = "//b['€']"
    write_script(file, recorder.text)
    assert file.read_bytes().startswith(text.partition("<SERVICE")[0].encode(encoding))
    assert str(parse_script(file.read_bytes(), file).service("S").wait) == "//b['€']"


def test_a_column_may_not_take_the_name_of_a_variable_that_another_is_worked_out_from():
    recorder = Recorder(
        """<DESDL><VAR NAME="title" JSON="name"/><VAR NAME="Cents" JSON="cents"/>
        <VAR NAME="price" PATH="$Cents div 100"/><EMIT VARS="title price"/></DESDL>"""
    )
    with pytest.raises(InputError, match='uses "cents" for something else'):
        recorder.choose_variables({"title": "cents", "price": "price"}, [])


def test_a_dollar_that_names_no_variable_is_text_as_it_is_in_a_run():
    script = WRITTEN.format(LOGIN.replace("$user", "$5"))
    _, move = step(script, "button", "one", [("pw", "x")])
    assert move.target.url == "http://127.0.0.1/find?user=%245&pw=x"
    corrected, _ = step(script, "button", "one", [("user", "bob"), ("pw", "x")])
    assert corrected == script.replace("$5", "bob")


@pytest.mark.parametrize(("root", "path"), [("<desdl index='0'", "//p"), ("<desdl", "//p[0]")])
def test_no_step_is_recorded_in_a_script_that_counts_from_zero(root, path):
    script = WRITTEN.format(f"<var name='x' path='{path}'/>").replace("<desdl", root)
    with pytest.raises(InputError, match="counts from 0"):
        step(script, "nav a", "one")
