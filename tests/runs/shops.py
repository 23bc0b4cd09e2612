"""An invented shop whose truth is known, and which any of its pages can be made to misreport."""

import json

from tests.runs.harness import Answer

ROW = """<VAR NAME="Sku" PATH="b"/><VAR NAME="Title" PATH="a"/>
<VAR NAME="Price" PATH="i" TYPE="price"/>"""
NEXT = """<INVOKE SERVICE="List" PATH="//a[@rel='next']"/>"""
LISTING = (
    f"""<SERVICE NAME="List"><FOREACH PATH="//li[@class='tile']">{ROW}</FOREACH>{NEXT}</SERVICE>"""
)
DETAIL = f"""<SERVICE NAME="List">
<FOREACH PATH="//li[@class='tile']"><INVOKE SERVICE="Item" PATH="a"/></FOREACH>{NEXT}</SERVICE>
<SERVICE NAME="Item"><VAR NAME="Sku" PATH="//b"/><VAR NAME="Title" PATH="//h1"/>
<VAR NAME="Price" PATH="//i" TYPE="price"/></SERVICE>"""
API = """<SERVICE NAME="List"><VAR NAME="All" JSON="items"/><FOREACH FROM="$All">
<VAR NAME="Sku" JSON="sku"/><VAR NAME="Title" JSON="title"/>
<VAR NAME="Price" JSON="price" TYPE="price"/>
<EMIT VARS="Sku Title Price"/></FOREACH>
<VAR NAME="Next" JSON="next"/><INVOKE SERVICE="List" URL="$Next"/></SERVICE>"""

MAINTENANCE = "<title>Wartung</title><h1>Bald wieder da</h1>"
NOT_FOUND = "<title>見つかりません</title><main><h1>見つかりません</h1></main>"
TO_LOGIN = Answer(302, location="/login")


def framed(title, body=""):
    return f"<title>{title}</title><main><h1>{title}</h1>{body}</main>"


def title_of(number):
    return "Lamp " + "".join(chr(ord("a") + int(digit)) for digit in str(number))


class Shop:
    """`/desk/2` is a listing's second page, and `/p/7` is the page of product 7."""

    def __init__(self, size=20, categories=("desk",), per_page=5, *, is_api=False):
        self.prices = {number: 10.5 + number for number in range(100, 100 + size)}
        self.categories, self.per_page, self.is_api = categories, per_page, is_api
        self.starts = [f"/{name}/1" for name in categories]
        self.faults = {}  # by path: an answer, or a function of the true page's text
        self.money = lambda price: f"${price:.2f}"
        self.order = lambda path, numbers: numbers

    @property
    def truth(self):
        return sorted(((f"SK-{n}", price) for n, price in self.prices.items()), key=str)

    @property
    def skus(self):
        return [sku for sku, _ in self.truth]

    def listed(self, category):
        place, count = self.categories.index(category), len(self.categories)
        return sorted((each for each in self.prices if each % count == place), reverse=True)

    def listing_pages(self):
        sizes = {name: len(self.listed(name)) for name in self.categories}
        return [
            f"/{name}/{n + 1}"
            for name in sizes
            for n in range(-(-sizes[name] // self.per_page) or 1)
        ]

    def sell_after(self, path, number):
        """The product goes as soon as that page has been served."""

        def serve(page):
            self.prices.pop(number, None)
            return page

        self.faults[path] = serve

    def __call__(self, path):
        fault = self.faults.get(path)
        if fault is not None and not callable(fault):
            return fault
        page = self._page(path)
        if not isinstance(page, str):
            return page
        is_json = self.is_api and path != "/login"
        return Answer(
            body=fault(page) if fault else page,
            content_type="application/json" if is_json else "text/html",
        )

    def _page(self, path):
        if path == "/login":
            return framed("Anmelden", "<input type=password>")
        _, kind, number = path.split("/")
        if kind != "p":
            return self._listing(path, kind, int(number))
        if (number := int(number)) not in self.prices:
            return Answer(404)
        body = f"<b>SK-{number}</b><i>{self.money(self.prices[number])}</i>"
        return (
            f"<title>{title_of(number)}</title><article><h1>{title_of(number)}</h1>{body}</article>"
        )

    def _listing(self, path, category, page):
        numbers, end = self.order(path, self.listed(category)), page * self.per_page
        shown = [
            (n, f"SK-{n}", self.money(self.prices[n])) for n in numbers[end - self.per_page : end]
        ]
        more = f"/{category}/{page + 1}" if len(numbers) > end else None
        if self.is_api:
            items = [{"sku": sku, "title": title_of(n), "price": price} for n, sku, price in shown]
            return json.dumps({"items": items, "next": more})
        tiles = "".join(
            f'<li class="tile"><a href="/p/{n}">{title_of(n)}</a><b>{sku}</b><i>{price}</i></li>'
            for n, sku, price in shown
        )
        return framed(
            category, f"<ul>{tiles}</ul>" + (f'<a rel="next" href="{more}">»</a>' if more else "")
        )


def redesigned(page):
    return (
        page.replace('"tile"', '"card"')
        .replace("b>", "u>")
        .replace("<i>", "<s>")
        .replace('"items"', '"hits"')
    )


def without_pager(page):
    return page.replace('rel="next"', "").replace('"next": "', '"next": null, "more": "')
