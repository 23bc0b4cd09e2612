import json

import pytest

from desdl_scrapy.page.page import Page
from desdl_scrapy.wrapper.structured import structured_data


def json_ld(*documents):
    return "".join(
        f'<script type="application/ld+json">{json.dumps(d)}</script>' for d in documents
    )


def schema(html, path):
    return [fact.text for fact in structured_data(Page(html)).schema(path)]


def step(text):
    return {"@type": "HowToStep", "name": "A step", "text": text}


@pytest.mark.parametrize(
    "steps",
    [
        ["Boil &amp; stir.", "Pour."],
        [step("<p>Boil &amp; <b>stir</b>.</p>"), step("Pour.")],
        [
            {"@type": "HowToSection", "name": "Tea", "itemListElement": [step("Boil & stir.")]},
            "Pour.",
        ],
    ],
)
def test_one_path_reads_each_way_of_writing_a_list(steps):
    html = json_ld({"@type": "Recipe", "recipeInstructions": steps})
    assert schema(html, "Recipe.recipeInstructions") == ["Boil & stir.", "Pour."]


@pytest.mark.parametrize(
    "html",
    [
        json_ld({"@type": "Article", "author": "Ada"}),
        json_ld([{"@type": ["NewsArticle"], "author": [{"@type": "Person", "name": "Ada"}]}]),
        json_ld({"@type": "WebPage", "mainEntity": {"@type": "BlogPosting", "author": "Ada"}}),
        json_ld(
            {
                "@graph": [
                    {"@type": "Article", "author": {"@id": "#a"}},
                    {"@id": "#a", "name": "Ada"},
                ]
            }
        ),
        json_ld({"@type": "Article", "author": "Ada"}, {"@type": "Article", "author": ["Ada"]}),
        '<script type="application/ld+json">//<![CDATA[\n{"@type": "Article", "author": "Ada"}'
        ";</script>",
        """<div itemscope itemtype="https://schema.org/Article">
        <p itemprop="author" itemscope><a href="/ada" itemprop="name">Ada</a></p></div>""",
    ],
)
def test_one_path_reads_each_way_of_naming_an_author(html):
    assert schema(html, "Article.author") == ["Ada"]


def test_a_number_keeps_its_spelling():
    html = '<script type="application/ld+json">{"@type":"Product","offers":{"price":4.50}}</script>'
    assert schema(html, "Product.offers.price") == ["4.50"]


def test_references_that_go_in_a_circle_end():
    loop = {"@type": "Product", "@id": "a", "name": [{"@id": "a"}] * 50, "sku": "K1"}
    data = structured_data(Page(json_ld(loop)))
    assert [fact.text for fact in data.schema("Product.sku")] == ["K1"]
    assert data.schema("Product.name") == []


def test_a_subject_is_alone_of_its_type_and_not_the_sites_own():
    products = ({"@type": "Product", "name": name} for name in ("Lamp", "Fan"))
    html = json_ld(
        *products, {"@type": "WebSite", "name": "Shop"}, {"@type": "Recipe", "name": "Tea"}
    )
    assert list(structured_data(Page(html)).subjects) == ["Recipe"]


def test_meta_tags_go_by_name_or_property():
    meta = structured_data(Page('<meta property="OG:title" content="Tea"><meta content="x">')).meta
    assert {name: [fact.text for fact in facts] for name, facts in meta.items()} == {
        "og:title": ["Tea"]
    }


@pytest.mark.parametrize(
    ("html", "path"),
    [
        ('<script id="s" type="application/json">{"tea": [{"sku": "K1"}]}</script>', "tea.sku"),
        ('<script id="s">go(); window.STATE = {"Tea:17": {"sku": "K1"}};</script>', "STATE.*.sku"),
        ("""<div id="s" data-page='{"sku": "K1"}'></div>""", "data-page.sku"),
    ],
)
def test_state_is_read_from_scripts_and_attributes(html, path):
    page = Page(html)
    state = structured_data(page).state(page.document.select_one("#s"))
    assert {key: [fact.text for fact in facts] for key, facts in state.items()} == {path: ["K1"]}
