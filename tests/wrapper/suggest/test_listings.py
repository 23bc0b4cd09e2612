from desdl_scrapy.page.page import Page
from desdl_scrapy.wrapper.learn import learn
from desdl_scrapy.wrapper.suggest import suggest

TEAS = [("Smoky Pine", "4.50"), ("Morning Mist", "3.25"), ("Red Dune", "12.00"), ("Ash", "7.10")]
MENU = "".join(f'<li><a href="/{n}">Department number {n}</a>' for n in range(30))


def page(body):
    html = f"<html lang=en><nav><ul>{MENU}</ul></nav><main><h1>Teas</h1>{body}</main>"
    return Page(html, "https://shop.example/teas")


def cards(teas):
    return "".join(
        f'<div class=card><a href="/t/{price}"><h3>{name}</h3></a><p>${price}</p></div>'
        for name, price in teas
    )


def test_the_records_are_the_cards_and_not_the_longer_menu():
    found = suggest(page(cards(TEAS)))
    assert found.kind == "listing"
    assert found.objects() == [
        {"title": name, "url": f"/t/{price}", "price": f"${price}"} for name, price in TEAS
    ]
    assert found.types == {"title": "text", "url": "url", "price": "price"}


def test_the_learner_makes_a_pattern_of_a_suggestion():
    pattern = learn(suggest(page(cards(TEAS))).examples(["title", "price"])).pattern
    assert pattern.extract(page(cards([("Fog", "1.50")]))) == [
        {"title": "Fog", "price": 1.5, "_currency": {"price": "$"}}
    ]
