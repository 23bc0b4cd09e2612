"""Several witnesses for a column: they stand in for each other, and vote."""

import json
from collections import Counter

from desdl_scrapy.page.page import Page
from desdl_scrapy.wrapper import voting
from desdl_scrapy.wrapper.examples import Example, Examples
from desdl_scrapy.wrapper.learn import learn
from tests.wrapper.teaching import learned, page

OLD = '<div class="card"><h1 class="dish">{name}</h1><p class="cook">{author}</p>{items}</div>'
NEW = "<section><b>{name}</b><i>{author}</i></section>"
SOUP = {
    "name": "Leek soup with thyme",
    "author": "Ada Byron",
    "ingredients": ["2 leeks", "1 l stock"],
}
PIE = {"name": "Plum pie", "author": "Kit Marlow", "ingredients": ["8 plums", "1 egg", "Sugar"]}


def script(**item):
    return f'<script type="application/ld+json">{json.dumps(item)}</script>'


def markup(dish):
    recipe = {"name": dish["name"], "author": {"name": dish["author"]}}
    return script(**recipe, recipeIngredient=dish["ingredients"], **{"@type": "Recipe"})


def body(dish, form=OLD):
    items = "".join(f'<li class="ingredient">{each}</li>' for each in dish["ingredients"])
    return form.format(items=f"<ul>{items}</ul>", **dish)


def taught(head=markup):
    return learned(Example(page(body(SOUP), head(SOUP)), [SOUP], complete=True))


def test_structured_data_stands_in_after_a_redesign():
    assert taught().extract(Page(markup(PIE) + body(PIE, NEW))) == [PIE]


def test_microdata_stands_in_for_json_ld():
    items = "".join(f'<p itemprop="recipeIngredient">{each}</p>' for each in PIE["ingredients"])
    html = f"""<div itemscope itemtype="https://schema.org/Recipe"><b itemprop="name">Plum pie</b>
        <i itemprop="author">Kit Marlow</i>{items}</div>"""
    assert taught().extract(html) == [PIE]


def test_a_property_of_the_columns_name_stands_in_though_no_example_had_one():
    assert taught(head=lambda _: "").extract(markup(PIE) + body(PIE, NEW)) == [PIE]


def test_a_property_that_contradicts_an_example_is_no_witness():
    pattern = taught(head=lambda dish: markup(dish | {"author": "The editors"}))
    [found] = pattern.extract(markup(PIE | {"author": "The editors"}) + body(PIE, NEW))
    assert found == {"name": PIE["name"], "ingredients": PIE["ingredients"]}


def test_a_page_about_something_else_has_no_objects():
    notice = script(name="Page not found", author="Kit Marlow", **{"@type": "WebPage"})
    assert taught().extract(f"{notice}<h1>Page not found</h1>") == []


def test_two_witnesses_outvote_a_rule_whose_markup_has_strayed():
    def head(dish):
        return f'{markup(dish)}<meta name="author" content="{dish["author"]}">'

    teaser = '<aside><p class="cook">Somebody else</p></aside>'
    strayed = teaser + body(PIE).replace('class="cook"', 'class="by"')
    assert taught(head).extract(page(strayed, head(PIE))) == [PIE]


def shop(shown, marked):
    head = script(name="Fan", offers={"price": marked}, **{"@type": "Product"})
    head += f'<meta property="product:price:amount" content="{marked}">'
    return page(f'<div class="buy"><h1>Fan</h1><p class="price">{shown}</p></div>', head)


def priced():
    example = Example(shop("$20.50", "20.50"), [{"name": "Fan", "price": "$20.50"}], complete=True)
    return learned(example, types={"price": "price"})


def test_markup_that_lags_behind_a_sale_does_not_outvote_the_price_shown():
    assert priced().extract(shop("$15.00", "20.50"))[0]["price"] == 15


def test_testimony_counts_who_agrees_differs_and_is_silent():
    def heard(page):
        return Counter(
            {t[1:]: n for t, n in priced().testimony(page).items() if t.column == "price"}
        )

    assert heard(shop("$9.00", "9")) == {(0, "agrees"): 1, (1, "agrees"): 1}
    assert heard(shop("$9.00", "20.50")) == {(0, "agrees"): 1, (1, "differs"): 1}
    assert heard(shop("", "9")) == {(0, "silent"): 1, (1, "agrees"): 1}


def test_answers_agree_in_any_spelling_but_not_with_other_figures():
    assert voting.agree(["$1,299.00", "Café noir"], ["cafe NOIR!", "1299"])
    assert not voting.agree(["$12.99"], ["1299"])


def test_values_are_learned_from_the_state_in_an_attribute():
    def app(dish):
        state = json.dumps({"dish": {"parts": [{"line": each} for each in dish["ingredients"]]}})
        return page(f"<div id='app' data-page='{state}'></div>")

    pattern = learned(Example(app(SOUP), [{"lines": SOUP["ingredients"]}], complete=True))
    assert pattern.extract(app(PIE)) == [{"lines": PIE["ingredients"]}]


def test_no_rule_quotes_the_words_of_one_page():
    html = """<p>Power cut in Berlin leaves thousands in the dark</p>
        <ul class="tags"><li>Energy</li><li>Storms</li></ul>"""
    example = Example(page(html), [{"topics": ["Energy", "Storms", "Berlin"]}], complete=True)
    written = learn(Examples([example])).pattern.to_json()
    assert not any(word in written for word in ("Power", "cut in", "leaves", "thousands"))


def test_the_advice_asks_for_a_value_that_is_unlike_the_examples():
    form = '<div class="buy"><h1>{}</h1><p class="price">{}</p></div>'
    example = Example(page(form.format("Fan", "$20")), [{"name": "Fan", "price": "$20"}], True)
    sample = page(form.format("Lamp", "Ask us for a quote"), url="https://shop.example/lamp")
    assert learn(Examples([example]), [sample]).advice == [
        'price: for https://shop.example/lamp the pattern gives "Ask us for a quote", unlike any '
        "example; add it as the next example"
    ]
