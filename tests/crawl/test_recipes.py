"""Each script in docs/recipes.md, run against a shop that offers all of those ways in."""

import json
import re

import pytest

from tests.support import FAST, ROOT, Reply, json_lines

SECTIONS = (ROOT / "docs/recipes.md").read_text().split("\n## ")[1:]
RECIPES = {section.partition("\n")[0]: section for section in SECTIONS}
PRICES = {"A1": 4.5, "B2": 2, "C3": 7}
PRODUCTS = [{"sku": sku, "price": price} for sku, price in PRICES.items()]
SCROLLER = """<style>li {height: 1000px}</style><ul id=list></ul><script>
    const rows = ROWS, more = () => list.insertAdjacentHTML("beforeend", rows.shift() ?? "");
    onscroll = () => scrollY + innerHeight > document.body.scrollHeight - 50 && more();
    more()</script>"""


def as_json(data):
    return Reply(json.dumps(data), headers={"Content-Type": "application/json"})


def offer(sku):
    return f'<b class="sku">{sku}</b> <i class="price">${PRICES[sku]}</i>'


def after(cursor):
    place = int(cursor or 0)
    return [PRODUCTS[place]], str(place + 1) if place + 1 < len(PRODUCTS) else None


def products(request):
    found, cursor = after(request.target.partition("=")[2])
    return as_json({"products": found, "next": cursor})


def graphql(request):
    found, cursor = after(json.loads(request.body).get("variables", {}).get("after"))
    return as_json({"data": {"products": {"nodes": found, "next": cursor}}})


def login(request):
    return as_json({"token": "t0k"} if json.loads(request.body)["password"] == 'p"w' else {})


def prices(request):
    is_known = request.headers.get("authorization") == "Bearer t0k"
    return as_json({"products": PRODUCTS}) if is_known else Reply(status=401)


@pytest.fixture
def shop(serve):
    site = serve({"/api/products": products, "/graphql": graphql, "/api/login": login})
    entries = "".join(f"<url><loc>{site.url}/p/{sku}</loc></url>" for sku in PRICES)
    site.pages |= {
        "/api/prices": prices,
        "/robots.txt": f"Sitemap: {site.url}/map.xml",
        "/map.xml": f"<urlset>{entries}<url><loc>{site.url}/help</loc></url></urlset>",
        "/new": SCROLLER.replace("ROWS", json.dumps([f"<li>{offer(sku)}" for sku in PRICES])),
        "/": "".join(f'<a href="/p/{sku}">{sku}</a>' for sku in PRICES),
        "/jug": Reply(b"a picture", headers={"Content-Type": "image/png"}),
        **{f"/p/{sku}": offer(sku) + "<img src=/jug><img src=/absent.png>" for sku in PRICES},
    }
    return site


@pytest.mark.parametrize("name", RECIPES)
def test_a_recipe_harvests_the_shop(name, shop, desdl, tmp_path, request):
    blocks = dict(re.findall(r"(?ms)^```(\w+)\n(.*?)^```", RECIPES[name]))
    if "SCROLL" in blocks["xml"]:
        request.getfixturevalue("chromium")
    (tmp_path / "shop.desdl").write_text(blocks["xml"].replace("https://shop.example", shop.url))
    (tmp_path / "codes.csv").write_text(blocks.get("csv", ""))
    done = desdl("run", "shop.desdl", "-O", "out.jsonl", *FAST, env={"SHOP_PASSWORD": 'p"w'})
    assert done.returncode == 0, done.stderr
    records = json_lines((tmp_path / "out.jsonl").read_text())
    assert sorted((each["Sku"], each["Price"]) for each in records) == list(PRICES.items())
    if "Pictures" in blocks["xml"]:
        [file] = (tmp_path / "files").iterdir()
        assert (file.suffix, file.read_bytes()) == (".png", b"a picture")
        assert [each["Pictures"] for each in records] == [[file.name]] * 3
        assert shop.targets.count("/jug") == 1
