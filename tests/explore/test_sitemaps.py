import gzip
import re

import pytest

from tests.explore.shops import Shop, offers
from tests.support import Reply

SHOP = Shop()


def sitemap(targets, kind="urlset", entry="url"):
    def answer(request):
        origin = f"http://{request.headers.get('host', '')}".removesuffix("http://")
        entries = "".join(
            f"<{entry}><loc>{origin}{each}</loc><lastmod>2025-03-1{n % 9}</lastmod></{entry}>"
            for n, each in enumerate(targets)
        )
        return Reply(f"<{kind}>{entries}</{kind}>", headers={"Content-Type": "application/xml"})

    return answer


def everything(shop):
    return sitemap([url for url in shop.pages() if "page" not in url and "&" not in url])


@pytest.mark.parametrize("addresses", ["folders", "nested", "query"])
def test_a_whole_sitemap_saves_reading_the_listings(planned, addresses):
    shop = Shop(addresses=addresses)
    done = planned(shop.pages() | {"/sitemap.xml": everything(shop)})
    assert offers(done.records) == offers(shop.goods)
    assert set(done.crawled) == {"/sitemap.xml", *(each.url for each in shop.goods)}
    assert "STAMP" not in done.script


@pytest.mark.parametrize(
    "targets",
    [[each.url for each in SHOP.goods[5:]], [*(each.url for each in SHOP.goods), "/p/99"]],
    ids=["it lacks some", "it has a dead one"],
)
def test_a_stale_sitemap_is_not_used(planned, targets):
    done = planned(SHOP.pages() | {"/sitemap.xml": sitemap(targets)})
    assert offers(done.records) == offers(SHOP.goods)
    assert "SITEMAP" not in done.script


def test_a_sitemap_is_not_used_where_the_listings_say_as_much(planned):
    shop = Shop(product="brief")
    assert "SITEMAP" not in planned(shop.pages() | {"/sitemap.xml": everything(shop)}).script


@pytest.mark.parametrize("product", ["brief", "unmarked"])
def test_links_and_a_sitemap_that_each_lack_products_are_both_used(planned, product):
    shop = Shop(product=product)
    link = f'<li><a href="{shop.category(4)}">Toys</a>'
    pages = {url: page.replace(link, "") for url, page in shop.pages().items()}
    pages["/sitemap.xml"] = sitemap([each.url for each in shop.goods[5:]])
    assert offers(planned(pages).records) == offers(shop.goods)


def test_a_shop_with_only_a_search_box_is_found_by_the_index_in_its_robots_txt(serve, harvest):
    pages = {each.url: SHOP.pages()[each.url] for each in SHOP.goods}
    pages["/"] = "<h1>Acme</h1><form action=/find><input name=q></form>"
    pages["/maps/index.xml"] = sitemap(["/maps/a.xml", "/maps/b.gz"], "sitemapindex", "sitemap")
    pages["/maps/a.xml"] = sitemap(["/"])
    products = sitemap([each.url for each in SHOP.goods])
    pages["/maps/b.gz"] = lambda request: gzip.compress(products(request).body.encode())
    server = serve(pages)
    pages["/robots.txt"] = f"Sitemap: {server.url}/maps/index.xml\n"
    site, script, records = harvest(server.url)
    assert offers(records) == offers(SHOP.goods)
    assert f'SITEMAP="{server.url}/robots.txt" MATCH="/p/"' in script
    assert str(site.size) == "about 47 objects on 47 pages"


def test_a_large_sitemap_with_dates_is_stamped_and_says_so(planned):
    pages = SHOP.pages()
    pages["/sitemap.xml"] = sitemap([f"/p/{n}" for n in range(600)])
    pages["*"] = lambda request: pages[f"/p/{int(request.target[3:]) % 47}"]
    done = planned(pages, runs=False)
    assert 'STAMP="lastmod"' in done.script
    assert any("STAMP" in each for each in done.plan.doubts)


def test_pages_that_no_expression_tells_from_products_give_nothing(planned):
    shop = Shop(addresses="flat", product="old")
    pages = {url: re.sub("<header>.*</header>", "", page) for url, page in shop.pages().items()}
    names = {each.url: each.url.replace(".html", "-x.html") for each in shop.goods}
    pages = {names.get(url, url): page for url, page in pages.items() if "?" not in url}
    pages["/"] = "<h1>Acme</h1>"
    pages["/sitemap.xml"] = sitemap([*pages, "/cart"])
    done = planned(pages)
    assert offers(done.records) == offers(shop.goods)
    assert "/cart" not in done.crawled
