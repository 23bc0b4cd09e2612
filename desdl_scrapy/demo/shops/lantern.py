"""In Big5 and Taiwan dollars: categories, subcategories and paged lists, laid out in tables."""

from desdl_scrapy.demo.shops.catalogue import DEPARTMENTS, Section, StockItem, stock_of
from desdl_scrapy.demo.shops.web import ShopReply, ShopRequest, document, link, list_page, missing

NAME = "天燈購物 (Sky Lantern)"

_TAIWAN_DOLLARS_A_DOLLAR = 32
_PAGE_SIZE = 4
_CATEGORIES = {each.key: each for each in DEPARTMENTS}
_SHELVES = {each.key: each for shelves in DEPARTMENTS.values() for each in shelves}
_STYLE = """
body { background: #fff8ee } a { color: #a31515 }
h1 { margin: 0; padding: 1rem 2rem; background: #a31515 } h1 a { color: #ffe9a8 }
#main { max-width: 48rem; margin: 1.5rem auto; padding: 0 1rem }
table { width: 100%; border-collapse: collapse; background: #fff }
th, td { padding: .6rem .9rem; border: 1px solid #ecd9b8; text-align: left }
th { background: #fbe9c6 } td b { color: #c2410c }
"""


def answer(path: list[str], request: ShopRequest, day: int) -> ShopReply:
    key = request.fields.get("id", "")
    stock = stock_of("lantern", day)
    items = {str(each.number): each for each in stock}
    match path:
        case [""]:
            return _menu("商品分類", "category.asp", list(DEPARTMENTS))
        case ["category.asp"] if category := _CATEGORIES.get(key):
            return _menu(category.chinese, "list.asp", list(DEPARTMENTS[category]))
        case ["list.asp"] if shelf := _SHELVES.get(key):
            return _list(shelf, [each for each in stock if each.product.shelf == shelf], request)
        case ["item.asp"] if item := items.get(key):
            return _page(_name(item), f"<p>網路價 <b>{_price(item)}</b></p>")
    return missing()


def _menu(title: str, target: str, sections: list[Section]) -> ShopReply:
    rows = "".join(f"<tr><td>{link(target, each.chinese, id=each.key)}\n" for each in sections)
    return _page(title, f'<table id="menu">\n{rows}</table>')


def _list(shelf: Section, stock: list[StockItem], request: ShopRequest) -> ShopReply:
    page = list_page(stock, request, _PAGE_SIZE)
    rows = "".join(
        f"<tr><td>{link('item.asp', _name(each), id=each.number)}"
        f"<td>原廠保固一年<td><b>{_price(each)}</b>\n"
        for each in page.items
    )
    pager = " ".join(
        link("list.asp", text, id=shelf.key, page=number)
        for text, number in (("上一頁", page.number - 1), ("下一頁", page.number + 1))
        if 1 <= number <= page.last
    )
    table = f'<table id="products">\n<tr><th>品名<th>說明<th>網路價\n{rows}</table>'
    return _page(shelf.chinese, f"{table}\n<p>第 {page.number} / {page.last} 頁 {pager}</p>")


def _name(item: StockItem) -> str:
    product = item.product
    return f"{product.brand.upper()} {product.chinese} {product.model}"


def _price(item: StockItem) -> str:
    return f"NT${round(item.dollars * _TAIWAN_DOLLARS_A_DOLLAR, -1):,.0f}"


def _page(title: str, content: str) -> ShopReply:
    body = (
        f'<h1>{link("./", "天燈購物")}</h1>\n<div id="main">\n<h2>{title}</h2>\n{content}\n</div>'
    )
    return document(f"{title} - 天燈購物", _STYLE, body, lang="zh-TW", charset="big5")
