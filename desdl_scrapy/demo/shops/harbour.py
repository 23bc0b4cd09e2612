"""For members (demo, password open-sesame): a search, categories, lists and product pages."""

from collections.abc import Mapping, Sequence
from html import escape

from desdl_scrapy.demo.shops.catalogue import DEPARTMENTS, Section, StockItem, stock_of
from desdl_scrapy.demo.shops.web import ShopReply, ShopRequest, document, link, list_page, missing

NAME = "Harbour Supply"
MEMBER, PASSWORD = "demo", "open-sesame"

_HOME = "/harbour/"
_SESSION = "harbour_session=7c1f09d2"
TOKEN = "b41e6a"
_PAGE_SIZE = 4
_CATEGORIES = {each.key: each for each in DEPARTMENTS}
_SHELVES = {each.key: each for shelves in DEPARTMENTS.values() for each in shelves}
_DELIVERIES = (("Collect in store", 1), ("Standard post", 4), ("Courier", 2))
_STYLE = """
body { background: #f3f6f9 } a { color: #0b5c8a }
header { padding: 1rem 2rem; background: #0b3954 } header a { color: #fff; font-weight: 700 }
main { max-width: 46rem; margin: 2rem auto; padding: 1rem 2rem 2rem; background: #fff }
label { display: block; margin: .75rem 0 } input, button { padding: .45rem .7rem; font: inherit }
button { border: 0; background: #0b5c8a; color: #fff } .error { color: #b42318 }
.sections, .results { padding: 0; list-style: none }
.sections li, .results li { display: flex; justify-content: space-between; padding: .7rem 0 }
.price { font-weight: 700; color: #0a7a4b } p.price { font-size: 1.6rem; margin: .5rem 0 }
table { width: 100%; border-collapse: collapse; text-align: left } th, td { padding: .4rem 0 }
tr, .sections li, .results li { border-bottom: 1px solid #dde5ec } .pager a { margin-left: 1rem }
"""


def answer(path: list[str], request: ShopRequest, day: int) -> ShopReply:
    if _SESSION not in request.cookies:
        return _sign_in(request)
    words = request.fields.get("q", "")
    stock = [each for each in stock_of("harbour", day) if _has_all(words, each)]
    items = {str(each.number): each for each in stock}
    match path:
        case [""]:
            return _search_form()
        case ["search"]:
            return _sections("Search results", "category", DEPARTMENTS, stock, words)
        case ["category", key] if category := _CATEGORIES.get(key):
            shelves = {shelf: (shelf,) for shelf in DEPARTMENTS[category]}
            return _sections(category.english, "list", shelves, stock, words)
        case ["list", key] if shelf := _SHELVES.get(key):
            return _list(shelf, [each for each in stock if each.product.shelf == shelf], request)
        case ["product", key] if item := items.get(key):
            return _product(item)
    return missing()


def _sign_in(request: ShopRequest) -> ShopReply:
    given = [request.fields.get(name) for name in ("member", "password", "token")]
    if request.method == "POST" and given == [MEMBER, PASSWORD, TOKEN]:
        cookie = f"{_SESSION}; Path={_HOME}; HttpOnly"
        return ShopReply(status=303, headers={"Location": _HOME, "Set-Cookie": cookie})
    is_refused = request.method == "POST"
    form = f"""<h1>Sign in</h1>
{'<p class="error">The member or the password is wrong.</p>' if is_refused else ""}
<form id="sign-in" method="post" action="{_HOME}">
<input type="hidden" name="token" value="{TOKEN}">
<label>Member <input name="member"></label>
<label>Password <input name="password" type="password"></label>
<button>Sign in</button>
</form>"""
    return ShopReply(_page("Sign in", form).body, 403 if is_refused else 200)


def _has_all(words: str, item: StockItem) -> bool:
    return all(word in _name(item).casefold() for word in words.casefold().split())


def _search_form() -> ShopReply:
    form = f"""<h1>Find a product</h1>
<form id="search" action="{_HOME}search">
<label>Words in its name, or none for everything <input name="q" type="search"></label>
<button>Search</button>
</form>"""
    return _page("Find a product", form)


def _sections(
    title: str,
    target: str,
    sections: Mapping[Section, Sequence[Section]],
    stock: list[StockItem],
    words: str,
) -> ShopReply:
    rows = "".join(
        f"<li>{link(f'{_HOME}{target}/{section.key}', section.english, q=words)}"
        f" <span>{count} found</span></li>\n"
        for section, shelves in sections.items()
        if (count := sum(each.product.shelf in shelves for each in stock))
    )
    found = f'<ul class="sections">\n{rows}</ul>' if rows else f"<p>No {escape(words)} here.</p>"
    return _page(title, f"<h1>{title}</h1>\n{found}")


def _list(shelf: Section, stock: list[StockItem], request: ShopRequest) -> ShopReply:
    page = list_page(stock, request, _PAGE_SIZE)
    tracking = {"utm_source": f"list-{page.number}"}
    rows = "".join(
        f"<li>{link(f'{_HOME}product/{each.number}', _name(each), **tracking)}"
        f' <span class="price">{_price(each)}</span></li>\n'
        for each in page.items
    )
    pager = "".join(
        link(shelf.key, text, q=request.fields.get("q"), page=number)
        for text, number in (("Previous", page.number - 1), ("Next", page.number + 1))
        if 1 <= number <= page.last
    )
    content = f"""<h1>{shelf.english}</h1>
<ul class="results">\n{rows}</ul>
<p class="pager">Page {page.number} of {page.last} {pager}</p>"""
    return _page(shelf.english, content)


def _product(item: StockItem) -> ShopReply:
    features = "".join(f"<li>{each}</li>\n" for each in item.product.features)
    deliveries = "".join(
        f"<tr><td>{method}</td><td>{days + item.number % 2}</td></tr>\n"
        for method, days in _DELIVERIES[: 2 + (item.product.dollars > 80)]
    )
    content = f"""<article class="product">
<h1>{_name(item)}</h1>
<p class="price">{_price(item)}</p>
<p class="code">Item no. HS-{item.number}</p>
<h2>Features</h2>
<ul class="features">\n{features}</ul>
<h2>Delivery</h2>
<table class="delivery">
<tr><th>Method</th><th>Working days</th></tr>\n{deliveries}</table>
</article>"""
    return _page(_name(item), content)


def _name(item: StockItem) -> str:
    product = item.product
    return f"{product.brand} {product.model} {product.english}"


def _price(item: StockItem) -> str:
    return f"US${round(item.dollars) - 0.01:,.2f}"


def _page(title: str, content: str) -> ShopReply:
    body = f"<header>{link(_HOME, NAME)}</header>\n<main>\n{content}\n</main>"
    return document(f"{title} | {NAME}", _STYLE, body)
