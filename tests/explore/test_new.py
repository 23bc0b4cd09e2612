import pytest

from desdl_scrapy.demo.shops import serve_shops
from desdl_scrapy.errors import DesdlError, InputError
from desdl_scrapy.explore.exploration import explore
from desdl_scrapy.explore.manners import is_action
from desdl_scrapy.explore.new_site import name_for
from tests.explore.shops import (
    GOODS,
    SHELVES,
    as_json,
    cards,
    frame,
    number_in,
    scripted,
    shelf,
    shop,
)
from tests.support import FAST, ROOT, Reply, json_lines

QUICK = {"DOWNLOAD_DELAY": "0", "AUTOTHROTTLE_ENABLED": "False"}
OFFERS = sorted((each["name"], each["price"]) for each in GOODS)


@pytest.fixture
def run(desdl, tmp_path):
    def run(site, *options):
        done = desdl("run", site, "-O", "out.jsonl", *FAST, *options)
        assert done.returncode == 0, done.stderr
        return json_lines((tmp_path / "out.jsonl").read_text())

    return run


@pytest.fixture
def harvest(run, tmp_path, monkeypatch):
    """Explores a site, writes it and runs it. Gives the new site and its records."""
    monkeypatch.chdir(tmp_path)

    def harvest(url, **options):
        site = explore(url, "shop", settings=QUICK, **options)
        site.write(tmp_path / "patterns")
        return site, run("shop", "--db", "none")

    return harvest


def offers(records, name="title"):
    return sorted((each[name], each["price"]) for each in records)


def test_a_home_page_is_enough_for_a_site_that_runs_tests_and_learns_again(
    desdl, serve, run, tmp_path
):
    done = desdl("new", serve(shop()).url, "acme", *FAST)
    assert done.returncode == 0, done.stderr
    assert "An object is known by its sku." in done.stderr
    assert json_lines(done.stdout)[0]["name"] == GOODS[0]["name"]
    records = run("acme")
    assert offers(records, "name") == OFFERS
    assert {each["sku"] for each in records} == {each["sku"] for each in GOODS}
    assert desdl("test", "acme").returncode == 0
    folder = tmp_path / "patterns" / "acme"
    assert desdl("learn", folder / "examples.json", "-o", "again.json").returncode == 0


@pytest.mark.parametrize("start", ["/p/7", "/c/garden"])
def test_one_product_or_category_leads_to_the_whole_shop(serve, harvest, start):
    site, records = harvest(serve(shop()).url + start)
    assert offers(records, "name") == OFFERS
    assert 20 <= site.size.objects <= 40


def test_rows_are_read_from_the_listing_where_their_own_pages_are_missing(serve, harvest):
    site, records = harvest(serve(shop(details=False)).url)
    assert offers(records) == OFFERS
    assert site.route.key == ["url"]


def test_a_category_that_only_names_others_is_passed_through(serve, harvest):
    menu = {"/c/kitchen": "Kitchen", "/c/rest": "The rest"}
    tiles = "".join(
        f'<a class=tile href="/c/rest/{name}">{name}</a>' for name in ("garden", "office")
    )
    pages = shop(details=False, menu=menu) | {"/c/rest": frame("The rest", tiles, menu)}
    pages |= {f"/c/rest/{name}": shelf(name, SHELVES[name], menu) for name in ("garden", "office")}
    assert offers(harvest(serve(pages).url)[1]) == OFFERS


def test_nothing_forbidden_is_asked_for_by_the_exploration_or_by_the_run(serve, harvest):
    other = serve({"*": "Another site"})
    menu = {f"/c/{name}": name for name in (*SHELVES, "private", "moved")}
    menu |= {"/c/logout": "Leave", "/c/bye": "Sign out", f"{other.url}/c/toys": "Toys"}
    pages = shop(details=False, menu=menu, extra='<a href="/cart/add/{n}">Take it</a>')
    pages["/robots.txt"] = "User-agent: *\nDisallow: /c/private\n"
    pages["/c/moved"] = Reply(status=302, headers={"Location": "/c/garden"})
    server = serve(pages)
    site, records = harvest(server.url)
    assert sorted(set(offers(records))) == OFFERS
    assert not [
        each
        for each in server.targets
        if any(w in each for w in ("private", "logout", "bye", "cart"))
    ]
    assert {each.method for each in server.log} == {"GET"}
    assert other.log == []
    assert b"cart" not in site.files["expected.jsonl"]


def test_a_redirect_to_another_site_is_not_followed(serve):
    other = serve({"*": frame("Toys", cards(GOODS))})
    away = Reply(status=302, headers={"Location": other.url})
    server = serve({"/": frame("Welcome", ""), "*": away})
    with pytest.raises(DesdlError, match="nothing to harvest"):
        explore(server.url, settings=QUICK)
    assert other.log == []


def test_a_link_that_differs_at_each_request_is_not_the_key(serve, harvest):
    def listing(request):
        return frame("All", cards(GOODS).replace('"><h3>', f'?t={request.time}"><h3>'))

    site, records = harvest(serve({"/all": listing}).url + "/all")
    assert offers(records) == OFFERS
    assert site.route.key == ["title"]
    assert "url differs from one request to the next" in site.doubts


@pytest.mark.parametrize(
    ("pages", "said"),
    [
        ({"*": frame("Welcome", "<p>We open in May.</p>")}, "nothing to harvest"),
        ({"*": "<title>Sign in</title><form><input type=password></form>"}, "a login page"),
        ({"*": Reply("No", 403)}, "a block page"),
        ({"*": "<p>Please confirm that you are a human.</p>"}, "a block page"),
        (shop() | {"/robots.txt": "User-agent: *\nDisallow: /\n"}, "robots.txt forbids it"),
    ],
)
def test_a_site_that_cannot_be_harvested_is_explained_and_not_written(
    desdl, serve, tmp_path, pages, said
):
    done = desdl("new", serve(pages).url, "shop", *FAST)
    assert (done.returncode, said in done.stderr) == (1, True), done.stderr
    assert list(tmp_path.iterdir()) == []


def test_a_name_that_is_taken_is_refused_before_any_request(desdl, serve, tmp_path):
    (tmp_path / "patterns" / "Shop").mkdir(parents=True)
    server = serve(shop())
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


def test_like_takes_the_columns_of_a_table_that_shares_products(serve, harvest):
    table = [
        {"Product": each["name"], "Code": each["sku"], "Cost": each["price"] + 1} for each in GOODS
    ]
    _, records = harvest(serve(shop()).url, like=table)
    assert sorted((each["Product"], each["Code"], each["Cost"]) for each in records) == sorted(
        (each["name"], each["sku"], each["price"]) for each in GOODS
    )


def test_like_goes_by_names_and_says_so_where_no_product_is_shared(serve, harvest):
    table = [{"Name": "Zither", "Price": 900, "Colour": "teal"}]
    site, records = harvest(serve(shop(details=False)).url, like=table)
    assert sorted((each["Name"], each["Price"]) for each in records) == OFFERS
    assert "Colour was not found on this site" in site.doubts


def by_offset(request):
    start = number_in(request, "offset", 0)
    return as_json({"total": len(GOODS), "data": {"items": GOODS[start : start + 8]}})


def by_cursor(request):
    start = int(request.target.partition("after=c")[2] or 0)
    cursor = f"c{start + 8}" if start + 8 < len(GOODS) else None
    return as_json({"data": {"items": GOODS[start : start + 8]}, "end": cursor})


@pytest.mark.parametrize(
    ("answer", "next_url"),
    [
        (by_offset, "loads < 4 && `/api?offset=${loads * 8}`"),
        (by_cursor, "got.end && `/api?after=${got.end}`"),
    ],
)
def test_the_json_behind_a_page_is_called_without_a_browser(
    chromium, serve, harvest, answer, next_url
):
    server = serve({"/": scripted("/api", "got.data.items", next_url), "/api": answer})
    site, records = harvest(server.url)
    assert offers(records) == OFFERS
    assert (b"BROWSER" in site.files["site.desdl"], site.route.key) == (False, ["sku"])


def test_a_page_whose_json_has_other_values_is_read_in_the_browser(chromium, serve, harvest):
    def in_cents(request):
        goods = GOODS[number_in(request, "at", 0) :][:15]
        return as_json([{"name": each["name"], "cents": each["price"] * 100} for each in goods])

    rows = "got.map(it => ({name: it.name, price: it.cents / 100}))"
    server = serve({"/": scripted("/api", rows, "loads < 2 && '/api?at=15'"), "/api": in_cents})
    site, records = harvest(server.url)
    assert offers(records) == OFFERS
    assert site.route.renders


@pytest.mark.parametrize("name", ["lantern", "kite"])
def test_a_demo_shop_gives_the_same_products_as_its_own_script(request, harvest, run, name):
    if name == "kite":
        request.getfixturevalue("chromium")
    with serve_shops() as origin:
        _, records = harvest(f"{origin}/{name}/")
        own = run(ROOT / "patterns" / name, "-a", f"shops={origin}", "--db", "none")
    assert len(own) > 10
    assert offers(records) == sorted((each["name"], each["amount"]) for each in own)
