import pytest

from desdl_scrapy.errors import InputError
from desdl_scrapy.script.arguments import bind_parameters, first_pages
from desdl_scrapy.script.parser import load_script, parse_script, site_name
from desdl_scrapy.script.sites import find_script, list_sites

WHOLE = """<?xml version="1.0" encoding="UTF-8"?>
<DESDL><INIT SERVICE="S" URL="http://shop.test/"/>
<SERVICE NAME="S"><VAR NAME="Preço" PATH="//b"/></SERVICE></DESDL>"""


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ('<VAR NAME=a PATH="b"/>', "NAME=a has no quotes; put the value in straight quotes"),
        ("<VAR NAME=“a” PATH=“b”/>", "curly quote; type straight quotes"),
        ('<INVOKE SERVICE="Start" URL="/?a=1&b=2"/>', "bare &; write it as &amp;"),
        ('<VAR NAME="a" VALUE="&nbsp;"/>', "XML does not know &nbsp;"),
        ('<IF TEST="a < 3"/>', "bare <; write it as &lt;"),
        ('<VAR NAME="a" PATH="//a[@id="x"]"/>', "a quote inside an attribute ends it early"),
        ('<VAR NAME="a" PAHT="b"/>', "VAR has no attribute PAHT; did you mean PATH"),
        ('<FOREAHC PATH="b"/>', "FOREAHC cannot stand inside SERVICE; did you mean FOREACH"),
        ('<VAR NAME="a"/>', "VAR has no PATH or CSS or VALUE"),
        ('<VAR NAME="a" PATH="b" CSS="b"/>', "has both PATH and CSS"),
        ('<VAR NAME="a" PATH="b">text</VAR>', "holds the text 'text'"),
        ('<VAR NAME="_page" PATH="b"/>', "_page cannot name a variable"),
        ('<VAR NAME="a" PATH="b" TYPE="money"/>', 'TYPE cannot be "money"'),
        ('<VAR NAME="a" PATH="b" LIST="yes"/>', "choose from true, false"),
        ('<VAR NAME="a" PATH="b["/>', "is not a valid path"),
        ('<VAR NAME="a" CSS="b["/>', "is not a valid selector"),
        ('<VAR NAME="a" JSON="b["/>', "is not valid JMESPath"),
        ('<VAR NAME="a" PATH="b" REGEX="("/>', "is not a valid regular expression"),
        ('<VAR NAME="a" PATH="b" REGEX="((a{999}){999}){99}"/>', "has counted repeats"),
        ('<VAR NAME="Rows" PATH="b"/><FOREACH FROM="$Row"/>', "did you mean Rows"),
        ('<FOREACH PATH="b"><VAR NAME="a" PATH="."/></FOREACH><IF TEST="$a"/>', r"\$a is not def"),
        ('<INVOKE SERVICE="Strat" PATH="a"/>', "no service Strat; did you mean Start"),
        ('<INVOKE SERVICE="Start"/>', "INVOKE has no URL or PATH"),
        ('<FORMPARAM NAME="q" VALUE="x"/>', "no click uses this FORMPARAM"),
        ('<VAR NAME="Title" PATH="b"/><EMIT KEY="Titel"/>', "KEY Titel .* did you mean Title"),
        ('<EXTRACT PATTERN="absent.oep.json"/>', "there is no pattern absent.oep.json"),
        pytest.param(f'<EXTRACT PATTERN="{"x" * 300}"/>', "there is no pattern", id="long-name"),
    ],
)
def test_an_error_names_the_line_the_cause_and_the_cure(parse, steps, message):
    with pytest.raises(InputError, match=rf"shop\.desdl:4: .*{message}"):
        parse(steps)


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("ITEM_PIPELINES", "{}", "not one of the settings that tune a crawl"),
        ("LOG_FILE", "x", "not one of the settings that tune a crawl"),
        ("DOWNLOAD_DELAY", "soon", "give a number"),
        ("USER_AGENT", "a&#10;Injected: b", "give one line of text"),
    ],
)
def test_a_script_sets_only_what_tunes_a_crawl(parse, name, value, message):
    with pytest.raises(InputError, match=message):
        parse("", f'<SETTING NAME="{name}" VALUE="{value}"/>')


@pytest.mark.parametrize("host", ["[x", "*.shop.test"])
def test_hosts_lists_whole_hosts(parse, host):
    with pytest.raises(InputError, match="is not a host"):
        parse("", f'<PARAM NAME="key" SECRET="true" HOSTS="{host}"/>')


@pytest.mark.parametrize(
    ("source", "message"), [("", "it is empty"), (f"\n{WHOLE}", r"white space before <\?xml")]
)
def test_a_script_that_does_not_start_right_says_so(tmp_path, source, message):
    with pytest.raises(InputError, match=message):
        parse_script(source.encode(), tmp_path / "a.desdl")


def test_a_bad_first_address_does_not_show_its_secret(parse):
    more = '<PARAM NAME="key" SECRET="true"/><INIT SERVICE="Start" URL="shop.test/$key"/>'
    with pytest.raises(InputError, match=r"'shop\.test/\$key' is no address"):
        list(first_pages(parse("", more), {"key": "hush" * 100}))


def test_a_secret_cannot_be_emitted(parse):
    with pytest.raises(InputError, match="a secret cannot be output"):
        parse('<EMIT VARS="key"/>', '<PARAM NAME="key" SECRET="true"/>')


def test_an_unreachable_service_is_a_warning(parse):
    script = parse("<EMIT/>", '<SERVICE NAME="Spare"/>')
    assert [each.partition(": ")[2] for each in script.warnings] == [
        "nothing invokes the service Spare"
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_script_reads_the_same_however_an_editor_saved_it(tmp_path, encoding, newline):
    script = parse_script(WHOLE.replace("\n", newline).encode(encoding), tmp_path / "a.desdl")
    assert [(step.name, step.at.line) for step in script.service("s").body[:1]] == [("Preço", 3)]


def test_a_script_in_a_legacy_charset_says_so(tmp_path):
    with pytest.raises(InputError, match=":3: this is not UTF-8 text; save the script as UTF-8"):
        parse_script(WHOLE.encode("cp1252"), tmp_path / "a.desdl")


def test_entities_are_never_read(tmp_path):
    (tmp_path / "private").write_text("private")
    source = f'<!DOCTYPE DESDL [<!ENTITY e SYSTEM "{tmp_path}/private">]><DESDL>&e;</DESDL>'
    with pytest.raises(InputError, match="a script has no DOCTYPE"):
        parse_script(source.encode(), tmp_path / "a.desdl")


def test_a_script_past_the_size_limit_is_refused(tmp_path):
    (tmp_path / "a.desdl").write_text(WHOLE + " " * 2**20)
    with pytest.raises(InputError, match="over the limit of 1 MB"):
        load_script(tmp_path / "a.desdl")


def test_a_site_is_named_by_its_script_or_else_its_folder(tmp_path):
    for folder, text in {"café shop": WHOLE, "b": '<DESDL NAME="books"/>', "broken": "<"}.items():
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "site.desdl").write_text(text)
    assert list(list_sites(tmp_path)) == ["books", "broken", "café shop"]
    assert find_script("b", tmp_path) == find_script("books", tmp_path)
    assert site_name(tmp_path / "other.desdl") == "other"
    with pytest.raises(InputError, match="did you mean books"):
        find_script("boks", tmp_path)


def test_an_argument_that_no_param_declares_is_refused(parse):
    script = parse("", '<PARAM NAME="region" DEFAULT="eu"/>')
    assert bind_parameters(script, {"REGION": "us"}, {}) == {"region": "us"}
    with pytest.raises(InputError, match="no PARAM regoin; did you mean region"):
        bind_parameters(script, {"regoin": "us"}, {})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_urls_lists_first_pages_one_a_line(parse, tmp_path, encoding):
    lines = "# shops\r\nHTTP://A.test/x y\r\n\r\n  http://b.test  # the other\r\nsaved.html\r\n"
    (tmp_path / "list.txt").write_bytes(lines.encode(encoding))
    (tmp_path / "saved.html").touch()
    script = parse("", '<INIT SERVICE="Start" URLS="list.txt"/>')
    assert [url for _, url in first_pages(script, {})][1:] == [
        "http://a.test/x%20y",
        "http://b.test/",
        (tmp_path / "saved.html").as_uri(),
    ]


def test_a_listed_address_without_a_scheme_names_its_line(parse, tmp_path):
    (tmp_path / "list.txt").write_text("http://a.test\nwww.b.test/x\n")
    with pytest.raises(InputError, match=r"list\.txt:2: 'www\.b\.test/x' .* start it with https"):
        list(first_pages(parse("", '<INIT SERVICE="Start" URLS="list.txt"/>'), {}))
