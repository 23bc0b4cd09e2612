"""The command, its manners, and the sites that it must refuse."""

import pytest

from desdl_scrapy.demo.shops import serve_shops
from desdl_scrapy.errors import DesdlError, InputError
from desdl_scrapy.explore.actions import is_action
from desdl_scrapy.explore.exploration import explore
from desdl_scrapy.explore.new_site import name_for
from desdl_scrapy.page.page import Page
from tests.explore.conftest import QUICK
from tests.explore.shops import Shop, offers
from tests.support import FAST, ROOT, Reply, json_lines

SHOP = Shop()
BRIEF = Shop(product="brief")
JSON = "answers with JSON.*docs/recipes.md"
LOGIN = "<title>Sign in</title><form><input type=password></form>"


def test_a_home_page_is_enough_for_a_site_that_runs_tests_and_learns_again(
    desdl, serve, run, tmp_path
):
    done = desdl("new", serve(SHOP.pages()).url, "acme", *FAST)
    assert done.returncode == 0, done.stderr
    assert "An object is known by its sku." in done.stderr
    assert "It has about 47 objects" in done.stderr
    assert set(offers(json_lines(done.stdout))) < set(offers(SHOP.goods))
    assert offers(run("acme")) == offers(SHOP.goods)
    assert desdl("test", "acme").returncode == 0
    folder = tmp_path / "patterns" / "acme"
    assert desdl("learn", folder / "examples.json", "-o", "again.json").returncode == 0


def test_nothing_forbidden_is_asked_for_by_the_exploration_or_by_the_run(serve, harvest):
    shop, other = Shop(cards="threes", product="brief"), serve({"*": "Another site"})
    more = {"/c/private": "Trade", "/c/moved": "Gifts", "/c/logout": "Leave", "/c/bye": "Sign out"}
    more[f"{other.url}/c/toys"] = "Toys"
    menu = '<ul class="top">' + "".join(f'<li><a href="{u}">{text}</a>' for u, text in more.items())
    pages = {url: page.replace('<ul class="top">', menu) for url, page in shop.pages().items()}
    pages["/robots.txt"] = "User-agent: *\nDisallow: /c/private\n"
    pages["/c/moved"] = Reply(status=302, headers={"Location": f"{other.url}/gifts"})
    server = serve(pages)
    site, _, records = harvest(server.url)
    assert offers(records) == offers(shop.goods)
    assert not {"/c/private", "/c/logout", "/c/bye", "/cart", *shop.actions} & set(server.targets)
    assert {each.method for each in server.log} == {"GET"}
    assert other.log == []
    assert b"basket" not in site.files["expected.jsonl"]


def test_a_redirect_to_another_site_is_not_followed(serve):
    other = serve(SHOP.pages())
    away = Reply(status=302, headers={"Location": other.url})
    server = serve({"/": SHOP.frame("Welcome", ""), "*": away})
    with pytest.raises(DesdlError, match="nothing to harvest"):
        explore(server.url, settings=QUICK)
    assert other.log == []


BOXES = "".join(
    f"<div class=box><h3>{e}</h3><p>We are {e}, always.</p></div>"
    for e in ("quick", "kind", "near")
)


@pytest.mark.parametrize(
    ("pages", "said"),
    [
        ({"*": SHOP.frame("Welcome", "<p>We open in May.</p>")}, "nothing to harvest"),
        ({"*": SHOP.frame("Welcome", BOXES)}, "nothing to harvest"),
        ({"*": Reply('{"items": []}', headers={"Content-Type": "application/json"})}, JSON),
        ({"*": '[{"name": "Kettle"}]'}, JSON),
        ({"*": LOGIN}, "a login page"),
        ({"*": Reply(status=302, headers={"Location": "/in"}), "/in": LOGIN}, "a login page"),
        ({"/": SHOP.frame("Trade only", ""), "*": LOGIN}, "a login page"),
        ({"*": Reply("No", 403)}, "a block page"),
        ({"*": Reply("<p>Checking your browser…</p>", 503)}, "a block page"),
        ({"*": "<p>Please confirm that you are a human.</p>"}, "a block page"),
        ({"/": SHOP.pages()["/"], "*": Reply("Slow down", 429)}, "a block page"),
        (SHOP.pages() | {"/robots.txt": "User-agent: *\nDisallow: /\n"}, "robots.txt forbids it"),
    ],
)
def test_a_site_that_cannot_be_harvested_is_explained(serve, pages, said):
    with pytest.raises(DesdlError, match=said) as raised:
        explore(serve(pages).url, settings=QUICK)
    assert raised.value.exit_code == 1


def test_nothing_is_written_for_a_site_that_cannot_be_harvested(desdl, serve, tmp_path):
    done = desdl("new", serve({"*": LOGIN}).url, "shop", *FAST)
    assert (done.returncode, "a login page" in done.stderr) == (1, True), done.stderr
    assert list(tmp_path.iterdir()) == []


def test_a_name_that_is_taken_is_refused_before_any_request(desdl, serve, tmp_path):
    (tmp_path / "patterns" / "Shop").mkdir(parents=True)
    server = serve(SHOP.pages())
    done = desdl("new", server.url, "shop")
    assert (done.returncode, server.log) == (2, [])
    assert "there is already a site named shop" in done.stderr


@pytest.mark.parametrize(
    ("url", "name"),
    [("ftp://shop.example/", "a"), ("https://me:pw@shop.example/", "a"), ("shop.example", "../a")],
)
def test_a_bad_address_or_name_is_bad_input(url, name):
    with pytest.raises(InputError):
        explore(url, name)


def test_a_site_is_named_for_its_host_or_else_its_path():
    urls = ["https://shop.example/", "https://www.acme.co.uk/c/1", "http://127.0.0.1:8750/kite/"]
    assert list(map(name_for, urls)) == ["shop", "acme", "kite"]


def test_an_action_is_told_from_a_product_with_a_like_name():
    acting = ["/logout", "/cart/add/3", "/?add-to-cart=3", "/i.php?action=buy_now", "/basket"]
    harmless = ["/fruits-basket-vol-5", "/c/baskets", "/p/golf-cart-cover", "/c/address-books"]
    assert [each for each in acting + harmless if is_action(each)] == acting


@pytest.mark.parametrize(
    ("link", "acts"),
    [
        ("<a>Déconnexion</a>", True),
        ("<a>Logga ut</a>", True),
        ("<a class='btn add_to_cart_button'>Saskira</a>", True),
        ("<a><i class='fa fa-shopping-cart'></i></a>", True),
        ("<a class='cart-free-link'>Golf cart covers</a>", False),
        ("<a><i class='icon-basket'></i> Baskets</a>", False),
    ],
)
def test_an_action_is_told_by_its_words_or_its_markup(link, acts):
    assert is_action("/x", Page(link).document.select_one("a")) == acts


def test_like_takes_the_columns_of_a_table_that_shares_products(planned):
    table = [
        {"Product": each.name, "Code": each.sku, "Cost": each.price + 1} for each in SHOP.goods
    ]
    records = planned(Shop(cards="plugin", product="old").pages(), like=table).records
    assert sorted((each["Product"], each["Code"], each["Cost"]) for each in records) == sorted(
        (each.name, each.sku, each.price) for each in SHOP.goods
    )


def test_like_goes_by_names_and_says_so_where_no_product_is_shared(planned):
    done = planned(BRIEF.pages(), like=[{"Name": "Zither", "Price": 900, "Colour": "teal"}])
    assert sorted((each["Name"], each["Price"]) for each in done.records) == offers(BRIEF.goods)
    assert "Colour was not found on this site" in done.plan.doubts


def test_a_second_shop_in_another_language_is_added_like_a_stored_one(desdl, serve, run):
    second = Shop("de", "hubs", "flat", "plugin", "window", "json-ld")
    assert desdl("new", serve(SHOP.pages()).url, "first", *FAST).returncode == 0
    run("first")
    done = desdl("new", serve(second.pages()).url, "second", "--like", "first", *FAST)
    assert done.returncode == 0, done.stderr
    assert sorted((each["name"], each["sku"], each["price"]) for each in run("second")) == sorted(
        (each.name, each.sku, each.price) for each in second.goods
    )


@pytest.mark.parametrize("name", ["lantern", "kite"])
def test_a_demo_shop_gives_the_same_products_as_its_own_script(request, harvest, run, name):
    if name == "kite":
        request.getfixturevalue("chromium")
    with serve_shops() as origin:
        _, _, records = harvest(f"{origin}/{name}/")
        own = run(ROOT / "patterns" / name, "-a", f"shops={origin}", "--db", "none")
    assert len(own) > 10
    assert offers(records) == sorted((each["name"], each["amount"]) for each in own)


def test_a_dead_product_among_the_first_does_not_lose_the_site(serve):
    pages = SHOP.pages() | {SHOP.goods[3].url: Reply("Gone", 404)}
    site = explore(serve(pages).url, settings=QUICK)
    assert offers(site.samples) == offers(SHOP.goods[:1])
    assert "/p/3" in site.doubts[-1]
