import json

import pytest
import requests

from desdl_scrapy.errors import InputError
from desdl_scrapy.page.page import Page
from desdl_scrapy.wrapper.examples import Example, Examples, Pinned, Wrong
from desdl_scrapy.wrapper.learn import learn
from desdl_scrapy.wrapper.places import readings_of
from tests.wrapper.teaching import learned, page

SHOP = '<h1>{}</h1><p class="list-price">{}</p><p><u>{}</u></p><a href="/buy">Buy</a>'


def load(tmp_path, document):
    (tmp_path / "a.html").write_text("<h1>Smoky Pine</h1><b>12</b><i>4.50</i>")
    (tmp_path / "examples.json").write_text(json.dumps(document), encoding="utf-16")
    return Examples.load(tmp_path / "examples.json")


def one(*objects, **more):
    return {"examples": [{"page": "a.html", "objects": objects, **more}]}


def test_numbers_nulls_and_keys_of_the_engine_may_be_pasted_back(tmp_path):
    pasted = {"name": " Smoky\u00a0Pine", "price": 12, "tags": [], "note": None, "_page": "x"}
    examples = load(tmp_path, one(pasted) | {"types": {"price": "number"}})
    assert learn(examples).pattern.extract("<h1>Jade</h1><b>7.25</b>") == [
        {"name": "Jade", "price": 7.25}
    ]


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ([], "is not an examples file"),
        (one({"price": 4.5}), 'the nearest text is "4.50"'),
        ({"examples": []}, "there is nothing to learn from"),
        (one({"name": "Smoky Pine"}, complet=True), "did you mean complete?"),
        (one({"name": {"first": "Smoky"}}), "examples[0].objects[0].name is an object"),
        (one({"name": ["Smoky", {"a": "b"}]}), "mixes values and objects"),
        (one({"name": "Smoky Pine"}, page="b.html"), "b.html: cannot be read"),
        (one({"name": "Smoky Pine"}) | {"types": {"nme": "url"}}, "did you mean name?"),
        (one({"name": {"_value": "Smoky Pine", "_at": "h2"}}), "a.html has no element at h2"),
        (one({"name": {"_value": "Smoky Pine", "_at": "b"}}), '"Smoky Pine" is not at b'),
        (
            one({"name": "Smokey Pine"}),
            'name: "Smokey Pine" is not on a.html; the nearest text is "Smoky Pine"',
        ),
    ],
)
def test_a_bad_examples_file_says_what_is_wrong(tmp_path, document, message):
    with pytest.raises(InputError) as error:
        learn(load(tmp_path, document))
    assert message in str(error.value)


def test_an_example_page_over_the_limit_is_refused():
    with pytest.raises(InputError, match="example 1 has over 50,000 elements"):
        learn(Examples([Example(Page("<br>" * 100_000 + "Long"), [{"name": "Long"}])]))
    with pytest.raises(InputError, match="example 1: its elements are nested over the limit"):
        learn(Examples([Example(Page("<div>" * 100_000 + "Deep"), [{"name": "Deep"}])]))


def test_examples_are_saved_as_they_were_read(tmp_path):
    pinned = {"_value": "Smoky Pine", "_at": "h1"}
    wrong = [{"column": "name", "at": "b"}]
    document = {"version": 1, **one({"name": pinned}, url="https://tea.example/", wrong=wrong)}
    load(tmp_path, document).save(tmp_path / "again.json")
    assert json.loads((tmp_path / "again.json").read_text()) == json.loads(json.dumps(document))


def test_a_pin_or_a_value_marked_wrong_settles_which_occurrence_is_meant():
    taught, other = page(SHOP.format("Drill", "$40", "$40")), page(SHOP.format("Saw", "$9", "$7"))
    pin = Pinned.to(taught.document.select_one("u"), "$40")
    plain = Example(taught, [{"price": "$40"}], complete=True)
    pinned = Example(taught, [{"price": pin}], complete=True)
    corrected = Example(taught, plain.objects, True, wrong=[Wrong("price", ".list-price")])
    assert learned(plain).extract(other) == [{"price": "$9"}]
    assert learned(pinned).extract(other) == [{"price": "$7"}]
    assert learned(corrected).extract(other) == [{"price": "$7"}]


def test_each_value_is_located_in_its_element_and_attribute():
    taught = page(SHOP.format("Drill", "$40", "$35"))
    pattern = learned(Example(taught, [{"name": "Drill", "link": "/buy"}], complete=True))
    found = [(f.column, f.value, f.element.tag, f.attribute) for f in pattern.locate(taught)]
    assert found == [("name", "Drill", "h1", None), ("link", "/buy", "a", "href")]


def test_a_pattern_reads_a_saved_file_and_a_response_of_requests(tmp_path, serve):
    pattern = learned(Example(Page("<h1>Drill</h1>"), [{"name": "Drill"}], complete=True))
    (file := tmp_path / "saw.html").write_text("<h1>Säge</h1>", encoding="utf-8-sig")
    response = requests.get(serve({"/": "<h1>Säge</h1>"}).url, timeout=60)
    assert pattern.extract(file) == pattern.extract(response) == [{"name": "Säge"}]


def test_an_element_is_read_whole_by_its_own_texts_and_by_its_lines():
    page = Page("<p><b>A</b> b<br>c</p>")
    element = page.document.select_one("p")
    places = [place for each in readings_of(element) for place in each.places(element, page)]
    assert [(str(place.reading), place.text) for place in places] == [
        ("text", "A b c"),
        ("own-text", "b"),
        ("own-text", "c"),
        ("lines", "A b"),
        ("lines", "c"),
    ]


def test_where_two_rules_disagree_the_advice_names_the_page():
    both = '<h1>{}</h1><p class="list">{}</p><p class="ours">{}</p>'
    example = Example(page(both.format("Drill", "$40", "$40")), [{"cost": "$40"}], complete=True)
    sample = page(both.format("Saw", "$9", "$7"), url="https://tools.example/saw")
    [advice] = learn(Examples([example]), [sample]).advice
    assert advice.startswith("cost: for https://tools.example/saw the pattern gives")
    assert advice.endswith("add it as the next example")
    assert '"$9"' in advice
    assert '"$7"' in advice


def test_examples_that_contradict_each_other_are_reported():
    main = "<h1>Drill</h1><h2>Cordless</h2>"
    examples = [Example(page(main), [{"name": name}], True) for name in ("Drill", "Cordless")]
    result = learn(Examples(examples))
    assert result.faults == [
        'example 2: the pattern misses a row with "Cordless"',
        'example 2: the pattern also finds a row with "Drill"',
    ]
    assert "Warning: the pattern does not reproduce" in result.report()
