"""One grid of cards, whose pager is a script: the later pages have no address of their own."""

from desdl_scrapy.demo.shops.catalogue import StockItem, stock_of
from desdl_scrapy.demo.shops.web import ShopReply, ShopRequest, document, link, list_page, missing

NAME = "Kite and Cable"

_PAGE_SIZE = 8
_SCRIPT = """<script>
async function turnTo(page) {
  const reply = await fetch("cards", {method: "POST", body: new URLSearchParams({page})});
  document.querySelector("main").innerHTML = await reply.text();
}
</script>"""
_STYLE = """
body { background: #f7f5ff } a { color: inherit; text-decoration: none }
header { padding: 1.2rem 2rem; background: #4c2fb8; color: #fff; font-size: 1.3rem }
main { max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
.grid { display: grid; gap: 1rem; grid-template-columns: repeat(auto-fill, minmax(13rem, 1fr)) }
.card { padding: 1rem; border-radius: .8rem; background: #fff; box-shadow: 0 1px 4px #0002 }
.card h3 { min-height: 3em; margin: .3rem 0; font-size: 1rem } .shelf { color: #6b6785 }
.amount { color: #4c2fb8; font-size: 1.25rem; font-weight: 700 }
nav { margin: 1.5rem; text-align: center }
button { padding: .5rem 1.2rem; border: 0; border-radius: 2rem; background: #4c2fb8; color: #fff }
"""


def answer(path: list[str], request: ShopRequest, day: int) -> ShopReply:
    stock = sorted(stock_of("kite", day), key=_name)
    items = {each.product.model.lower(): each for each in stock}
    match path:
        case [""]:
            return _page("Everything", _cards(stock, request))
        case ["cards"] if request.method == "POST":
            return ShopReply(_cards(stock, request).encode())
        case ["p", key] if item := items.get(key):
            return _page(_name(item), _card(item))
    return missing()


def _cards(stock: list[StockItem], request: ShopRequest) -> str:
    page = list_page(stock, request, _PAGE_SIZE)
    pager = " ".join(
        f'<button type="button" onclick="turnTo({number})">{text}</button>'
        for text, number in (("Back", page.number - 1), ("Next", page.number + 1))
        if 1 <= number <= page.last
    )
    return f'<div class="grid">\n{"".join(map(_card, page.items))}</div>\n<nav>{pager}</nav>'


def _card(item: StockItem) -> str:
    return f"""<div class="card">
<small class="shelf">{item.product.shelf.english}</small>
<h3>{link(f"/kite/p/{item.product.model.lower()}", _name(item))}</h3>
<span class="amount">{round(item.dollars) - 0.01:,.2f} USD</span>
</div>
"""


def _name(item: StockItem) -> str:
    product = item.product
    return f"{product.brand} {product.english} ({product.model.replace('-', '')})"


def _page(title: str, content: str) -> ShopReply:
    body = f"<header>{link('/kite/', NAME)}</header>\n<main>\n{content}\n</main>\n{_SCRIPT}"
    return document(f"{title} - {NAME}", _STYLE, body)
