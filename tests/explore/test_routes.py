import re

import pytest

from tests.explore.markup import CARDS
from tests.explore.shops import Shop, changed, offers
from tests.support import Reply

SHOP = Shop()
BRIEF = Shop(product="brief")


@pytest.mark.parametrize(
    ("shop", "start"),
    [
        (Shop("de", "uneven", "folders", "utility", "numbers", "old"), "category"),
        (Shop("fr", "hubs", "query", "table", "arrows", "json-ld"), "home"),
        (Shop("pl", "teasers", "nested", "plugin", "arrows", "brief"), "product"),
        (Shop("ru", "sale", "flat", "threes", "numbers", "brief"), "home"),
        (Shop("ja", "dropdown", "nested", "generated", "window", "brief"), "category"),
        (Shop("en", "doorway", "flat", "loose", "icon", "microdata"), "product"),
        (Shop("eu", "uneven", "folders", "generated", "words", "unmarked"), "product"),
        (Shop("eu", "flat", "query", "plain", "words", "json-ld"), "home"),
    ],
    ids=lambda each: each if isinstance(each, str) else f"{each.language}-{each.plan}",
)
def test_any_page_of_a_shop_leads_to_each_of_its_products_once(planned, shop, start):
    starts = {"home": "/", "category": shop.category(2), "product": shop.goods[9].url}
    done = planned(shop.pages(), starts[start])
    assert offers(done.records) == offers(shop.goods)
    assert done.plan.size.objects == len(shop.goods)
    assert not {each.buy for each in shop.goods} & {*done.explored, *done.crawled}
    if shop.product != "brief":
        values = {cell for each in done.records for cell in each.values() if isinstance(cell, str)}
        assert {each.sku for each in shop.goods} <= values


@pytest.mark.parametrize("seed", range(200, 204))
def test_a_shop_that_is_drawn_by_lot_gives_its_products_with_no_doubt_of_a_price(planned, seed):
    shop = Shop.drawn(seed)
    done = planned(shop.pages())
    assert offers(done.records) == offers(shop.goods)
    assert not [each for each in done.plan.doubts if "price" in each]


def test_a_price_that_differs_from_that_of_its_row_is_doubted(planned):
    pages = changed(SHOP, lambda page: page.replace("<strong>£", "<strong>£1"))
    assert "but its row has" in planned(pages, runs=False).plan.doubts[0]


def test_a_products_own_page_is_not_read_where_it_adds_nothing(planned):
    done = planned(BRIEF.pages())
    assert not [each for each in done.crawled if each.startswith("/p/")]
    assert done.plan.route.key == ["url"]


def test_rows_are_read_from_the_listing_where_their_own_pages_are_missing(planned):
    pages = {url: page for url, page in SHOP.pages().items() if not url.startswith("/p/")}
    assert offers(planned(pages).records) == offers(SHOP.goods)


def test_a_listing_with_no_prices_leads_to_the_pages_that_have_them(planned):
    pages = {
        url: re.sub(
            r'<s>[^<]*</s> <span class="amount">|<span class="amount">[^<]*', "<span hidden>", page
        )
        for url, page in SHOP.pages().items()
    }
    assert offers(planned(pages).records) == offers(SHOP.goods)


def test_the_siblings_at_the_side_of_the_only_category_in_the_menu_are_found(planned):
    shop = Shop(plan="doorway", product="brief")
    side = "".join(f'<a href="{shop.category(n)}">Shelf {"ABCDEF"[n]}</a>' for n in range(6))
    pages = {
        url: page.replace(shop.category(9), shop.category(0)).replace(
            "<main>", f"<aside>{side}</aside><main>" if url.startswith("/c/") else "<main>"
        )
        for url, page in shop.pages().items()
    }
    assert offers(planned(pages).records) == offers(shop.goods)


def test_filters_and_orders_of_a_listing_are_not_taken_for_categories(planned):
    pages = BRIEF.pages()
    for url in map(BRIEF.category, range(6)):
        ways = [f"{url}?colour={each}" for each in ("red", "teal")] + [f"{url}/cheap"]
        links = "".join(f'<li><a href="{each}">Only some</a>' for each in ways)
        pages[url] = pages[url].replace("<main>", f"<main><ul class=refine>{links}</ul>")
        pages |= dict.fromkeys(ways, pages[url])
    assert offers(planned(pages).records) == offers(BRIEF.goods)


def test_a_listing_that_only_repeats_others_is_left_out_and_named(planned):
    done = planned(Shop(plan="sale", product="brief").pages())
    assert "/c/sale" not in done.crawled
    assert done.plan.doubts[0].endswith("/c/sale is left out, as its objects are listed elsewhere")


def test_a_dead_link_in_the_menu_is_left_out_of_the_run_and_named(planned):
    pages = BRIEF.pages() | {BRIEF.category(1): Reply("Gone", 404)}
    done = planned(pages)
    assert BRIEF.category(1) not in done.crawled
    assert any(each.startswith("1 link led nowhere") for each in done.plan.doubts)


def test_a_large_shop_is_only_sampled_and_its_size_is_estimated(planned):
    def page(request):
        shelf, number = map(int, [*re.findall(r"\d+", request.target), 1, 1][:2])
        goods = (e._replace(url=f"/p/{shelf}-{number}-{e.n}") for e in SHOP.goods[:10])
        menu = "".join(f'<li><a href="/c/{n}">Shelf {n}</a>' for n in range(60))
        pager = " ".join(
            f'<a href="?page={n}">{n}</a>' if n != number else f"<b>{n}</b>" for n in range(1, 21)
        )
        listing = f"<h1>Shelf</h1>{CARDS['plain'](list(goods), SHOP.say)}<p>{pager}</p>"
        return f"<ul class=menu>{menu}</ul>" + listing * request.target.startswith("/c/")

    done = planned({"*": page}, runs=False)
    assert len(done.explored) < 30
    assert done.plan.size.objects == pytest.approx(60 * 20 * 10, rel=0.1)


def test_a_session_in_the_links_is_stripped_and_a_counter_is_no_column(planned):
    visits = iter(range(1000, 9999))

    def listing(request):
        visit = next(visits)
        cards = CARDS["plain"]([e._replace(url=f"{e.url}?sid={visit}") for e in SHOP.goods], None)
        return re.sub("</h3></a>", lambda end: f"{end[0]}<i>{next(visits)} views</i>", cards)

    done = planned({"/all": listing}, "/all")
    assert 'KEY="url" STRIP="sid"' in done.script
    assert [each["url"].partition("/p/")[2] for each in done.records[:2]] == ["0", "1"]
    assert "views" not in done.records[0]


def test_a_price_list_with_no_links_is_known_by_its_codes(planned):
    rows = "".join(f"<tr><td>{each.sku}<td>{each.name}<td>{each.now}" for each in SHOP.goods)
    done = planned({"/": f"<table><tr><th>Lot<th>Article<th>Price{rows}</table>"})
    assert offers(done.records) == offers(SHOP.goods)
    assert done.plan.route.key == ["lot"]


def test_a_directory_with_no_prices_is_harvested_through_its_sections(planned):
    def section(name):
        rows = "".join(
            f"<tr><td>{name} v. {each.name}<td>{each.sku}<td>{2000 + each.n}-03-04"
            for each in SHOP.goods[:6]
        )
        return f"{menu}<h1>{name}</h1><table><tr><th>Case<th>Docket<th>Filed{rows}</table>"

    names = ["Civil", "Criminal", "Family"]
    menu = "<nav>" + "".join(f'<a href="/court/{each}">{each}</a>' for each in names) + "</nav>"
    done = planned({"/": f"{menu}<h1>The court</h1>"} | {f"/court/{e}": section(e) for e in names})
    assert len({each["case"] for each in done.records}) == len(done.records) == 18


def test_the_shop_in_another_language_is_left_alone(planned):
    def translation(code):
        switch = '<header><a href="/en/">EN</a> <a href="/de/">DE</a>'
        pages = changed(BRIEF, lambda page: page.replace('href="/', f'href="/{code}/'))
        return {f"/{code}{url}": page.replace("<header>", switch) for url, page in pages.items()}

    pages = translation("en") | translation("de")
    done = planned(pages | {"/": Reply(status=302, headers={"Location": "/en/"})})
    assert offers(done.records) == offers(BRIEF.goods)
    assert not [each for each in done.explored if each.startswith("/de/")]


def test_a_product_with_an_address_under_each_category_is_one_product(planned):
    shop = Shop(plan="sale")
    pages = shop.pages()
    for url, page in shop.pages().items():
        if url.startswith("/c/"):
            shelf = url.partition("?")[0]
            pages[url] = page.replace('href="/p/', f'href="{shelf}/p/')
            pages |= {shelf + each.url: pages[each.url] for each in shop.goods}
    assert offers(planned(pages).records) == offers(shop.goods)


def test_a_sidebar_in_the_markup_of_the_listing_is_not_harvested(planned):
    side = f"</main><aside>{CARDS['plain'](BRIEF.goods[:3], None)}</aside>"
    pages = changed(BRIEF, lambda page: page.replace("</main>", side))
    assert offers(planned(pages).records) == offers(BRIEF.goods)


def test_categories_that_show_their_lowest_prices_are_no_products(planned):
    def priced(tiles):
        return tiles[0].replace("</a>", "</a><span>from £5.00</span>")

    shop = Shop(plan="hubs", product="brief")
    pages = changed(shop, lambda page: re.sub('<ul class="tiles">.*?</ul>', priced, page))
    assert offers(planned(pages).records) == offers(shop.goods)


def test_one_category_may_be_a_table_where_the_others_are_cards(planned):
    tables = Shop(product="brief", cards="table").pages()
    toys = {url: page for url, page in tables.items() if url.startswith(BRIEF.category(4))}
    assert offers(planned(BRIEF.pages() | toys).records) == offers(BRIEF.goods)


def test_a_shop_comes_before_the_news_on_its_home_page(planned):
    posts = "".join(
        f"<article><h2>News of {each.name}</h2><time>2024-03-0{each.n + 1}</time></article>"
        for each in SHOP.goods[:6]
    )
    home = SHOP.frame("Acme", f'{posts}<a href="/?page=2">Older posts</a>')
    assert offers(planned(SHOP.pages() | {"/": home}).records) == offers(SHOP.goods)


def test_a_later_page_leads_to_the_earlier_ones_too(planned):
    everything = BRIEF.category(9)
    pages = changed(BRIEF, lambda page: re.sub("<(header|aside|footer)>.*</\\1>", "", page))
    pages = {url: page for url, page in pages.items() if url.startswith(everything)}
    assert offers(planned(pages, f"{everything}?page=3").records) == offers(BRIEF.goods)


def test_products_that_no_page_lists_are_followed_from_one_to_the_next(planned):
    def page(good):
        following = f'<a href="/p/{(good.n + 1) % len(SHOP.goods)}">Another</a></main>'
        return SHOP.pages()[good.url].replace("</main>", following)

    done = planned({each.url: page(each) for each in SHOP.goods}, "/p/1")
    assert offers(done.records) == offers(SHOP.goods)
    assert done.plan.doubts[0].startswith("no listing was found")
