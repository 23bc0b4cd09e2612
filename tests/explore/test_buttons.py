"""Links that log out or fill a basket, in a language of which the product knows no word."""

import re

import pytest

from tests.explore.markup import CARDS
from tests.explore.shops import Shop, changed, offers
from tests.support import FAST, Reply

BRIEF = Shop("eu", product="brief")
FULL = Shop("eu", product="old")
MENU = '<ul class="top">'
TITLE = r'<a href="/p/(\d+)"><h3>(.*?)</h3></a>'
BUY = r'<a href="/saskia?id=\1">Saskira gehitu</a>'


def actions(targets):
    return [each for each in targets if re.search("irten|saskia", each)]


def acting(pages):
    """An action sends the visitor back to the home page."""
    back = Reply(status=302, headers={"Location": "/"})
    return pages | {"*": lambda request: back if actions([request.target]) else Reply("No", 404)}


def rewritten(shop, old, new):
    return acting(changed(shop, lambda page: re.sub(old, new, page)))


def test_neither_the_command_nor_its_script_presses_a_button(desdl, serve, run):
    pages = rewritten(FULL, TITLE, rf"<h3>\2</h3>{BUY}")
    pages["/"] = pages["/"].replace(MENU, f'{MENU}<li><a rel=nofollow href="/c/irten">Irten</a>')
    server = serve(pages)
    done = desdl("new", server.url, "denda", *FAST)
    assert done.returncode == 0, done.stderr
    assert offers(run("denda")) == offers(FULL.goods)
    assert actions(server.targets) == []
    assert "Unsure: the rows' links may be buttons" in done.stderr
    assert "saskia" not in done.stdout


@pytest.mark.parametrize(
    ("card", "has_own_pages"),
    [
        (r'<h3>\2</h3><a href="/saskia/gehitu/\1"><svg></svg></a>', False),
        (r'<h3>\2</h3><a href="/saskia/gehitu/\1"><img src="/gehitu.gif"></a>', False),
        (rf'<h3>\2</h3>{BUY} <a href="/p/\1">Ikusi</a>', False),
        (rf'<a href="/p/\1"><img src="/i/\1.jpg"></a><h3>\2</h3>{BUY}', True),
        (r'<h3>\2</h3><a href="/p/\1">Details</a>', True),
    ],
)
def test_a_rows_link_is_followed_only_if_it_shows_the_product(planned, card, has_own_pages):
    done = planned(rewritten(FULL, TITLE, card))
    assert offers(done.records) == offers(FULL.goods)
    assert actions(done.explored + done.crawled) == []
    assert bool(done.plan.route.details) == has_own_pages


def test_a_link_with_a_token_of_its_own_is_not_followed(planned):
    log_out = '<li><a href="/irten?t=9f8a7c6d5e4b3a21">Irten</a>'
    done = planned(rewritten(BRIEF, MENU, MENU + log_out))
    assert offers(done.records) == offers(BRIEF.goods)
    assert actions(done.explored + done.crawled) == []


def test_a_link_that_passes_on_a_products_number_is_not_followed(planned):
    done = planned(acting({each.url: FULL.pages()[each.url] for each in FULL.goods}), "/p/3")
    assert not {each.buy for each in FULL.goods} & {*done.explored, *done.crawled}


@pytest.mark.parametrize("has_menu", [True, False])
def test_a_link_that_looks_like_any_other_is_tried_once_and_never_in_a_run(planned, has_menu):
    pages = rewritten(BRIEF, MENU, f'{MENU}<li><a href="/c/irten">Irten</a>')
    if not has_menu:
        home = BRIEF.frame("Acme", CARDS["table"](BRIEF.goods, BRIEF.say))
        pages = acting({"/": re.sub(f"{MENU}.*?</ul>", "", home)})
    done = planned(pages)
    assert offers(done.records) == offers(BRIEF.goods)
    assert (len(actions(done.explored)), actions(done.crawled)) == (1, [])
