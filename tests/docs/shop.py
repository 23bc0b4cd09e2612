"""The shop that the manual calls https://shop.example. Every way in leads to the same products."""

import json
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlsplit

from tests.support import Reply, Site

PASSWORD = 'p"w'
PICTURE = b"a picture"
_PAGE_SIZE = 2
_LOGIN = """<form method=post action=/account><input name=user><input name=password type=password>
    <button>Sign in</button></form>"""
_SEARCH = "<form action=/shelf><select name=shelf><option>Top<option>Bottom</select></form>"
_SCROLL = "onscroll = () => scrollY + innerHeight > document.body.scrollHeight - 50 && more();"


@dataclass
class Product:
    sku: str
    title: str
    price: float
    colours: list = field(default_factory=list)

    @property
    def offer(self):
        return f'<b class="sku">{self.sku}</b> <i class="price">€{self.price:.2f}</i>'

    @property
    def row(self):
        link = f'<a href="/p/{self.sku}">{self.title}</a>'
        return f"<tr><td>{self.sku}<td>{link}<td>€{self.price:.2f}"

    @property
    def page(self):
        colours = "".join(f'<li class="colour">{each}' for each in self.colours)
        data = json.dumps({"sku": self.sku, "offers": {"price": self.price}})
        return f"""<h1>{self.title}</h1>{self.offer}<ul>{colours}</ul>
            <p class="stock">Only 12 left<p class="added">01/02/2024
            <dl><dt>Made in<dd>Portugal</dl><img src=/picture><img src=/absent.png>
            <script type="application/ld+json">{data}</script>"""


CUP = Product("B2", "Tea cup", 2, ["red"])
MONDAY = [Product("A1", "Blue jug", 4.5, ["red", "blue"]), CUP, Product("C3", "Oak tray", 7)]
TUESDAY = [Product("A1", "Blue jug", 4, ["red", "blue"]), CUP, Product("D4", "Egg cup", 3, ["red"])]


class Shop(Site):
    def __init__(self):
        super().__init__({})

    def localise(self, text):
        return text.replace("https://shop.example", self.url)

    def sell(self, products):
        self.log.clear()
        self.pages = {
            "/": '<nav><a href="/kitchen">Kitchen</a></nav>',
            "/picture": Reply(PICTURE, headers={"Content-Type": "image/png"}),
            "/robots.txt": f"Sitemap: {self.url}/map.xml",
            "/map.xml": _sitemap(self.url, products),
            "/kitchen": lambda request: _listing(request, products),
            **{f"/p/{each.sku}": each.page for each in products},
            **_forms(products),
            **_apis([{"sku": each.sku, "price": each.price} for each in products]),
            **_scripted([f"<li>{each.offer}" for each in products]),
        }


def _sitemap(url, products):
    paths = ["/help", *(f"/p/{each.sku}" for each in products)]
    return f"<urlset>{''.join(f'<url><loc>{url}{path}</loc></url>' for path in paths)}</urlset>"


def _table(products):
    return f"<h1>Kitchen</h1><table><tr><th>Code{''.join(each.row for each in products)}</table>"


def _listing(request, products):
    number = int(_fields(request).get("page", 1))
    end = number * _PAGE_SIZE
    pager = f'<a rel="next" href="?page={number + 1}">Next</a>' if products[end:] else ""
    return _table(products[end - _PAGE_SIZE : end]) + pager


def _fields(request):
    return dict(parse_qsl(request.body.decode() or urlsplit(request.target).query))


def _forms(products):
    def account(request):
        is_known = _fields(request) == {"user": "ann", "password": PASSWORD}
        return _table(products) if is_known else Reply(status=403)

    def find(request):
        asked = (_fields(request)["q"], *map(request.headers.get, ("accept-language", "cookie")))
        return _table(products if asked == ("kitchen", "de", "currency=EUR") else [])

    def shelf(request):
        return _table({"Top": products[:1], "Bottom": products[1:]}[_fields(request)["shelf"]])

    return {
        "/login": _LOGIN,
        "/account": account,
        "/search": _SEARCH,
        "/shelf": shelf,
        "/find": find,
    }


def _json(data):
    return Reply(json.dumps(data), headers={"Content-Type": "application/json"})


def _apis(products):
    def after(cursor):
        place = int(cursor or 0)
        return [products[place]], str(place + 1) if products[place + 1 :] else None

    def rest(request):
        found, cursor = after(_fields(request).get("after"))
        return _json({"products": found, "next": cursor})

    def graphql(request):
        found, cursor = after(json.loads(request.body).get("variables", {}).get("after"))
        return _json({"data": {"products": {"nodes": found, "next": cursor}}})

    def login(request):
        return _json({"token": "t0k"} if json.loads(request.body)["password"] == PASSWORD else {})

    def prices(request):
        is_known = request.headers.get("authorization") == "Bearer t0k"
        return _json({"products": products}) if is_known else Reply(status=401)

    return {"/api/products": rest, "/graphql": graphql, "/api/login": login, "/api/prices": prices}


def _scripted(rows):
    def page(markup, waiting, script=""):
        return f"""<style>li {{height: 1000px}}</style>{markup}<script>
            const rows = {json.dumps(waiting)};
            const more = () => list.insertAdjacentHTML("beforeend", rows.shift() ?? "");
            {script}</script>"""

    empty, begun = "<ul id=list></ul>", f"<ul id=list>{''.join(rows[:1])}</ul>"
    return {
        "/new": page(begun, rows[1:], _SCROLL),
        "/more": page(f'{begun}<button onclick="more()">Load more</button>', rows[1:]),
        "/app": page(empty, ["".join(rows)], "setTimeout(more, 100)"),
    }
