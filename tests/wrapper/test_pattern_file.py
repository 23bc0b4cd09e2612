import copy
import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scrapy.http import HtmlResponse

from desdl_scrapy.errors import DesdlError, InputError, PageError
from desdl_scrapy.wrapper import rules
from desdl_scrapy.wrapper.pattern import Pattern

VERSION_1 = {
    "format": "oe-pattern",
    "version": 1,
    "scheme": "(name: atom, price: atom, tags: {atom})",
    "types": {"price": "number"},
    "landmarks": ["div.tea"],
    "rows": [{"css": ".tea"}],
    "columns": [
        {"atom": "name", "rules": [{"css": "h3"}]},
        {"atom": "price", "rules": [{"css": "p", "read": "own-text", "after": "Price"}]},
        {"list": "tags", "rules": [{"css": "i", "regex": "\\((.+)\\)", "split": ", "}]},
    ],
}
HTML = '<div class="tea"><h3>Thé</h3><p><b>Price:</b> 4.50</p><i>(black, loose)</i></div>'
TEA = {"name": "Thé", "price": 4.5, "tags": ["black", "loose"]}


def read(document):
    return Pattern.from_json(json.dumps(document), "tea.oep.json")


def with_rule(**rule):
    return {**VERSION_1, "columns": [{"atom": "name", "rules": [{"css": "h3", **rule}]}]}


def test_a_pattern_of_version_1_reads_text_bytes_and_responses():
    headers = {"Content-Type": "text/html; charset=utf-16le"}
    response = HtmlResponse("http://127.0.0.1/", body=HTML.encode("utf-16le"), headers=headers)
    for page in (HTML, f"<meta charset=latin1>{HTML}".encode("latin-1"), response):
        assert read(VERSION_1).extract(page) == [TEA]


def test_a_pattern_is_written_as_it_was_read(tmp_path):
    read(VERSION_1).save(tmp_path / "tea.oep.json")
    assert json.loads(Pattern.load(tmp_path / "tea.oep.json").to_json()) == VERSION_1


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ([], "is not a pattern; make one with desdl learn"),
        ({**VERSION_1, "version": 3}, "version 3, and this release reads up to version 2"),
        ({**VERSION_1, "scheme": "(name"}, "scheme cannot be read"),
        ({**VERSION_1, "scheme": "(price: atom)"}, 'the atom "name", which the scheme lacks'),
        ({**VERSION_1, "types": {"price": "numbr"}}, "did you mean number?"),
        ({**VERSION_1, "rows": "lines"}, "rows does not say what a row is"),
        (with_rule(css="h3["), "columns[0].rules[0].css is no CSS selector"),
        (with_rule(regex="("), "columns[0].rules[0].regex '(' is not a valid regular expression"),
        (with_rule(regex="(a{999}){999}"), "has counted repeats"),
        (with_rule(afterr="x"), "did you mean after?"),
        (with_rule(read="attribute"), "names no attribute"),
        (with_rule(part="1"), "part is not a whole number"),
    ],
)
def test_a_broken_pattern_is_refused_with_the_place_of_the_fault(document, message):
    with pytest.raises(InputError) as error:
        read(document)
    assert str(error.value).startswith("tea.oep.json: ")
    assert message in str(error.value)


def test_broken_json_names_its_line():
    with pytest.raises(InputError, match=r"^tea\.oep\.json:2: this is not JSON"):
        Pattern.from_json('{"format":\n oe}', "tea.oep.json")


def test_an_expression_that_runs_away_is_stopped(monkeypatch):
    monkeypatch.setattr(rules, "REGEX_SECONDS", 0.05)
    pattern = read(with_rule(regex=r"^((a|aa)+\2?)+$"))
    with pytest.raises(PageError, match="a regular expression of the pattern ran for over"):
        pattern.extract(f'<div class="tea"><h3>{"a" * 80}!</h3></div>')


def test_an_expression_that_exhausts_memory_is_stopped(monkeypatch):
    def exhaust(*_):  # as "(?R)" does, after a gigabyte
        raise MemoryError

    monkeypatch.setattr(rules.Cut, "values", exhaust)
    with pytest.raises(PageError, match="ran out of memory; simplify it in the rule for h3"):
        read(with_rule(regex="(?R)")).extract(HTML)


def test_any_label_keeps_its_distance_when_it_is_written():
    pattern = read(with_rule(below={"text": "Name", "apart": 1}))
    assert Pattern.from_json(pattern.to_json(), "again") == pattern


def containers(value):
    if isinstance(value, dict | list):
        yield value
        for each in value.values() if isinstance(value, dict) else value:
            yield from containers(each)


KEYS = "css read part after under column regex split prefer shared table rows order page json lines"
WORDS = st.sampled_from([*KEYS.split(), "link", "(a)|b", "(", "*", "h3", "name", "\ud800", "\0"])
JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5) | WORDS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=2),
    max_leaves=4,
)


@settings(max_examples=300)
@given(st.data(), JUNK)
def test_a_damaged_pattern_raises_only_our_errors(data, junk):
    document = copy.deepcopy(VERSION_1)
    holder = data.draw(st.sampled_from(list(containers(document))))
    is_object = isinstance(holder, dict)
    holder[data.draw(st.sampled_from(list(holder)) | WORDS) if is_object else 0] = junk
    with suppress(DesdlError):
        assert isinstance(read(document).extract(HTML), list)


def test_a_scheme_may_have_a_variant_with_no_columns():
    scheme = f"[{VERSION_1['scheme']}; ()]"
    assert read({**VERSION_1, "scheme": scheme}).extract(HTML) == [TEA]
