import re

import pytest

from tests.explore.markup import CARDS
from tests.explore.shops import Shop, offers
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
