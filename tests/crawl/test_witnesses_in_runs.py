"""What a run does when a pattern's witnesses die, or fall out."""

import json

import pytest

from tests.crawl.redesigns import catalogue

PRODUCTS = catalogue(12)
OLD = '<div id="p"><h1>{name}</h1><p class="maker">{maker}<p class="price">${price:.2f}</div>'
NEW = '<div id="q"><h1>{name}</h1><b class="by">{maker}</b> <i class="cost">${price:.2f}</i></div>'


def shop(form=OLD, *, marked_up=True, surcharge=0):
    def detail(each):
        offer = {"price": f"{each.price + surcharge:.2f}", "priceCurrency": "USD"}
        item = {"@type": "Product", "name": each.name, "brand": each.maker, "offers": offer}
        script = f'<script type="application/ld+json">{json.dumps(item)}</script>'
        return f'<html lang="en">{script * marked_up}<main>{form.format(**vars(each))}</main>'

    links = "".join(f'<a href="/{number}">x</a>' for number in range(len(PRODUCTS)))
    return {"/": links} | {f"/{number}": detail(each) for number, each in enumerate(PRODUCTS)}


@pytest.fixture
def site(project, serve):
    """The shop, after one good run."""
    site = serve(shop())
    examples = []
    for number, each in enumerate(PRODUCTS[:2]):
        (project.site / f"{number}.html").write_text(site.pages[f"/{number}"])
        shown = {"name": each.name, "maker": each.maker, "price": f"${each.price:.2f}"}
        examples.append({"page": f"{number}.html", "objects": [shown], "complete": True})
    file = project.site / "examples.json"
    file.write_text(json.dumps({"examples": examples, "types": {"price": "price"}}))
    assert project.desdl("learn", file, "-o", project.site / "item.oep.json").returncode == 0
    project.script(
        site.url,
        '<FOREACH PATH="//a"><INVOKE SERVICE="Item" PATH="."/></FOREACH>',
        '<SERVICE NAME="Item"><EXTRACT PATTERN="item.oep.json"/></SERVICE>',
        root='KEY="name"',
    )
    assert "12 added" in project.run()
    return site


def test_the_surviving_witnesses_teach_a_successor_that_then_stands_alone(project, site):
    site.pages = shop(NEW)
    summary = project.run()
    assert "version 2, replaced a dead witness of" in summary
    assert "(no change)" in summary
    site.pages = shop(NEW, marked_up=False)
    summary = project.run()
    assert "(no change)" in summary
    assert "changed pages" not in summary


def test_witnesses_that_stop_agreeing_withhold_the_run(project, site):
    site.pages = shop(surcharge=3)
    assert "shop.price: the places where the pages say it used to agree" in project.run(status=1)
