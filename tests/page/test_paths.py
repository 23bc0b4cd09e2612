import pytest
from hypothesis import given
from hypothesis import strategies as st

from desdl_scrapy.errors import DesdlError, InputError
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.paths import Css, Excerpt, Path, Snippet, text_of

TABLES = """<table id="a"><thead><tr><td>head</thead><tr><td>one<tr><td>two
    <table id="b"><tr><td>inner</table><tfoot><tr><td>foot</table>"""


def texts(path, html, content_type="", **options):
    page = Page(html, "http://shop.test/", content_type)
    query = Path(path, **options) if isinstance(path, str) else path
    return [text_of(each) for each in query.select(page, page.document, lambda name: "two")]


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("//table/tr[1]", ["head", "inner"]),
        ("//table/tr[2]", ["one"]),
        ("//*[@id='a']/tr[last()]", ["foot"]),
        ("//table/tbody/tr[1]", ["one", "inner"]),
        ("//table/tr", ["head", "one", "two inner", "inner", "foot"]),
        ("//table[tr/td = 'inner']/@id", ["b"]),
        ("//table/tr[starts-with(td, $word)]/td/text()", ["two"]),
        ("count(//table[@id='a']/tr)", ["4"]),
        ("(//TABLE/TR)[3]/TD/TABLE/TR", ["inner"]),
    ],
)
def test_rows_are_counted_through_the_row_groups_of_one_table(path, expected):
    assert texts(path, TABLES) == expected


@pytest.mark.parametrize(
    "test",
    [
        "following::td",
        "preceding-sibling::*[1][self::tr]",
        "../@id = 'a'",
        "@id/../..//table",
        ".//ancestor::table[2]",
        "count(//td) = 5 and not(/html/head/*)",
        "*[.//td[ancestor::tfoot]]",
        "(.. | descendant::tr)[last()][td]",
    ],
)
def test_a_predicate_that_can_be_interrupted_means_what_it_did(test):
    page = Page(TABLES, "http://shop.test/")
    plain = [text_of(each) for each in page.document.xpath(f"//*[{test}]")]
    assert plain and texts(f"//*[{test}]", TABLES) == plain


def test_from_zero_shifts_only_a_bare_number():
    html = "<i>a</i><i>b</i><i x='[0]'>c</i>"
    paths = ["//i[0]", "//i[last()]", "//i[@x='[0]']", "(//i)[1]", "//i[position() = 1]"]
    assert [texts(path, html, from_zero=True) for path in paths] == [[each] for each in "accba"]


def test_operators_and_elements_of_the_same_name_are_told_apart():
    assert texts("//DIV div //div * 3", "<div>6</div>") == ["3"]


def test_names_with_a_prefix_or_an_inner_capital_match():
    html = '<svg viewBox="0 1"></svg><o:p onClick="go">x</o:p>'
    assert texts("//svg/@viewBox | //O:P/@onClick", html) == ["0 1", "go"]


def test_a_string_predicate_reads_visible_text_in_any_case():
    html = "<a>NÄCHSTE&nbsp;Seite</a><a><script>nächste seite</script>Back</a>"
    assert texts("//a['nächste seite']", html) == ["NÄCHSTE Seite"]


def test_text_at_the_end_joins_for_each_element():
    html = "<p>a<br>b <i>c</i></p><b>d<i>e</i></b>"
    assert texts("//p/text() | //b/text()", html) == ["a b", "d"]
    assert texts("//p//text()", html) == ["a b c"]
    assert texts("//p/text()[2]", html) == ["b"]


def test_xml_names_need_no_namespace_declarations():
    feed = b'<feed xmlns="urn:a" xmlns:g="urn:g"><entry><g:price>5</g:price></entry></feed>'
    assert texts("//entry/g:price", feed, "application/atom+xml") == ["5"]


def test_xml_names_have_a_local_part_and_a_namespace():
    feed = b'<feed xmlns="urn:a" xmlns:g="urn:g"><g:price g:unit="kg">5</g:price><b>6</b></feed>'
    paths = [
        "//*[local-name() = 'price']/@*[local-name() = 'unit']",
        "/*/*[namespace-uri() = 'urn:g']",
        "namespace-uri(//b)",
    ]
    assert [texts(path, feed, "text/xml") for path in paths] == [["kg"], ["5"], ["urn:a"]]


@pytest.mark.parametrize("axis", ["following-sibling", "preceding-sibling"])
@pytest.mark.parametrize("step", ["DD[1]", "*[1]/b", "dd[1]/text()", "dd[1]//text()", "dd[1][b]"])
def test_the_short_way_to_the_nearest_sibling_gives_what_the_long_way_does(axis, step):
    page = Page("<dl><dt>a</dt> <dd>1<b>x</b><dd>2<dt>b<dt>c</dt><!----><dd>3<b>y</b></dl>")
    for term in page.document.select("dt"):
        short, long = (Path(f"{way}{axis}::{step}").select(page, term, None) for way in ("", "./"))
        assert short == long


@pytest.mark.parametrize(
    ("bounds", "expected"),
    [
        ("1.5, 2.6", "234"),
        ("2, //p/@length", ""),
        ("-42, 1 div 0", "12345"),
        ("-1 div 0, 1 div 0", ""),
        ("4", "45"),
    ],
)
def test_a_substring_takes_any_length(bounds, expected):
    page = Page("<p>12345")
    found = Path(f"substring(//p, {bounds})").select(page, page.document, None)
    assert found == [Snippet(expected)]


def test_a_path_runs_from_an_attribute_and_leaves_the_tree_as_it_was():
    page = Page('<a href="/p?id=7" title="Lamp">x</a>')
    [href] = Path("//a/@href").select(page, page.document, None)
    assert Path("substring-after(., '=')").select(page, href, None) == [Excerpt("7", source=href)]
    assert [text_of(each) for each in Path("../@title").select(page, href, None)] == ["Lamp"]
    assert page.document.select_one("a").inner_html == "x"


def test_a_template_is_not_part_of_the_tree():
    assert texts("//li", "<li>real</li><template><li>{{name}}</li></template>") == ["real"]


def test_css_takes_parsels_endings():
    html = '<a href="/x">own <b>bold</b></a>'
    selectors = ["a", "a::text", "a ::text", "a::attr(href)"]
    found = [texts(Css(each), html) for each in selectors]
    assert found == [["own bold"], ["own"], ["own bold"], ["/x"]]


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("//a[@href", r"a \[ is not closed"),
        ("//a]", "closes nothing"),
        ("//a[has-class('x')]", "unknown function 'has-class'"),
        ("//a[contains(.)]", "contains"),
        ("//a[@x='y]", "cannot read"),
        ("//div .price", r"\. cannot follow div"),
        ("rows(/, position())", "unknown function 'rows'"),
        ("//td[1 2]", "2 cannot follow 1"),
        ("(" * 100 + "a" + ")" * 100, "limit of 32"),
    ],
)
def test_a_bad_path_is_refused_before_it_meets_a_page(path, cause):
    with pytest.raises(InputError, match=cause):
        Path(path)


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        *((each, False) for each in ["//h1[b]", "(//a)[1]/@id", "count($v) > -1", "/a | $v/b"]),
        *(
            (each, True)
            for each in ["b", ".//b", "//a | b", "concat(//a, @b)", "name()", "lang('x')"]
        ),
    ],
)
def test_a_path_knows_whether_it_reads_its_context(path, expected):
    assert Path(path).reads_context is expected


PIECES = "a tr TR table / // [ ] ( ) 0 1 'x' @ * . .. | = $v text() count( , :: self and - :"


@given(st.lists(st.sampled_from(PIECES.split()), max_size=10).map("".join), st.booleans())
def test_any_path_runs_or_is_refused_in_our_words(path, from_zero):
    try:
        found = texts(path, TABLES, from_zero=from_zero)
    except DesdlError as error:
        assert repr(path) in str(error)
    else:
        assert all(isinstance(text, str) for text in found)
