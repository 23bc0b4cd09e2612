"""Invented shops, put together from a language, a plan, a kind of address and kinds of markup."""

import random
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from urllib.parse import quote

from tests.explore.languages import LANGUAGES
from tests.explore.markup import CARDS, PAGERS, PRODUCTS

MAKERS = ["Amber", "Birch", "Cedar", "Delta", "Ember", "Fjord", "Grove"]
SHELF_SIZES = (17, 3, 7, 1, 13, 6)
PAGE_SIZE = 5
# A category's address, what its later pages add to that, a product's, and a text's.
ADDRESSES = {
    "folders": ("/c/{slug}", "?page={page}", "/p/{n}", "/s/{slug}"),
    "nested": ("/{slug}/", "page/{page}/", "/{shelf}/{slug}/", "/{slug}/"),
    "flat": ("/{slug}.html", "?p={page}", "/{slug}.html", "/{slug}.html"),
    "query": ("/index.php?k={n}", "&ab={offset}", "/index.php?a={n}", "/index.php?t={n}"),
}
PLANS = (
    "flat",  # the menu has every shelf
    "hubs",  # it has departments, which only link to their shelves
    "teasers",  # the same, and a department shows a few goods too
    "dropdown",  # it has both, and a department lists all the goods of its shelves
    "uneven",  # it has three shelves, and a department with the other three
    "doorway",  # it has one link to a list of everything, which has the shelves at its side
    "sale",  # it has every shelf, and a sale that repeats some of their goods
)


class Good(NamedTuple):
    n: int
    name: str
    sku: str
    brand: str
    price: float
    now: str
    was: str
    url: str
    buy: str


@dataclass(frozen=True)
class Shop:
    language: str = "en"
    plan: str = "flat"
    addresses: str = "folders"
    cards: str = "plain"
    pager: str = "numbers"
    product: str = "unmarked"

    @classmethod
    def drawn(cls, seed):
        choose = random.Random(seed).choice
        parts = (LANGUAGES, PLANS, ADDRESSES, CARDS, PAGERS, PRODUCTS)
        return cls(*(choose(list(each)) for each in parts))

    @property
    def say(self):
        return LANGUAGES[self.language]

    @cached_property
    def shelves(self):
        numbers = iter(range(sum(SHELF_SIZES)))
        return [
            [self._good(next(numbers), shelf) for _ in range(size)]
            for shelf, size in enumerate(SHELF_SIZES)
        ]

    @property
    def goods(self):
        return [good for shelf in self.shelves for good in shelf]

    @property
    def actions(self):
        """The addresses that log out or fill the basket."""
        return {self._text_url(self.say.log_out, 8), *(each.buy for each in self.goods)}

    def category(self, number):
        return ADDRESSES[self.addresses][0].format(slug=_slug(self._title(number)), n=number)

    def pages(self):
        """A mapping that `serve` takes."""
        pages = {"/": self.frame("Acme", f"<h1>Acme</h1><h2>★</h2>{self._cards(self.goods[::12])}")}
        for number, shelf in enumerate(self.shelves):
            pages |= self._listing(number, shelf)
        for number, below in ((6, range(3)), (7, range(3, 6))):
            goods = [good for each in below for good in self.shelves[each]]
            tiles = f'<ul class="tiles">{self._links(below)}</ul>'
            if self.plan == "dropdown":
                pages |= self._listing(number, goods, tiles)
            else:
                tiles += self._cards(goods[::7]) * (self.plan == "teasers")
                title = self._title(number)
                pages[self.category(number)] = self.frame(title, f"<h1>{title}</h1>{tiles}")
        pages |= self._listing(8, [each for each in self.goods if each.was])
        pages |= self._listing(9, self.goods, f"<aside><ul>{self._links(range(6))}</ul></aside>")
        for good in self.goods:
            others = f"<h2>{self.say.related}</h2>{self._cards(self.goods[good.n % 9 :: 13])}"
            body = PRODUCTS[self.product](good, self.say) + f"<section>{others}</section>"
            pages[good.url] = self.frame(good.name, body)
        for number, title in enumerate(self.say.texts.split()):
            body = f"<h1>{title}</h1><p>{self.say.things}.</p><p>{self.say.shelves}.</p>"
            pages[self._text_url(title, number)] = self.frame(title, body)
        return pages

    def frame(self, title, body):
        say = self.say
        texts = [
            f'<li><a href="{self._text_url(each, number)}">{each}</a>'
            for number, each in enumerate(say.texts.split())
        ]
        return (
            f'<!doctype html><html lang="{self.language}"><title>{title} | Acme</title>'
            f'<header><a href="/">Acme</a><form action="/find"><input name="q"></form>'
            f'<a href="/cart">{say.basket}</a> <a href="{self._text_url(say.log_out, 8)}">'
            f'{say.log_out}</a><ul class="top">{self._menu()}{"".join(texts[:2])}</ul></header>'
            f"<main>{body}</main><footer><ul>{''.join(texts[2:])}</ul></footer>"
        )

    def _menu(self):
        if self.plan == "dropdown":
            return "".join(
                f"{self._links([number])}<ul>{self._links(below)}</ul>"
                for number, below in ((6, range(3)), (7, range(3, 6)))
            )
        menus = {"flat": range(6), "uneven": (0, 1, 2, 7), "doorway": [9], "sale": (*range(6), 8)}
        return self._links(menus.get(self.plan, (6, 7)))

    def _links(self, numbers):
        return "".join(f'<li><a href="{self.category(n)}">{self._title(n)}</a>' for n in numbers)

    def _listing(self, number, goods, above=""):
        def to(page):
            later = ADDRESSES[self.addresses][1].format(page=page, offset=(page - 1) * PAGE_SIZE)
            return self.category(number) + later * (page > 1)

        title, last, pages = self._title(number), -(-len(goods) // PAGE_SIZE), {}
        for page in range(1, last + 1):
            pager = PAGERS[self.pager](page, last, to, self.say) * (last > 1)
            cards = self._cards(goods[(page - 1) * PAGE_SIZE : page * PAGE_SIZE])
            pages[to(page)] = self.frame(title, f"<h1>{title}</h1>{above}{cards}{pager}")
        return pages

    def _cards(self, goods):
        return CARDS[self.cards](goods, self.say)

    def _title(self, number):
        return self.say.shelves.split()[number]

    def _text_url(self, title, number):
        return ADDRESSES[self.addresses][3].format(slug=_slug(title), n=number)

    def _good(self, n, shelf):
        say, price = self.say, round(5.25 + (n * 61 % 47) ** 2 * 0.7, 2)
        price = price if say.marks[1:] else round(price * 90)
        name = f"{MAKERS[n % 7]} {say.things.split()[n % 5]} K{n * 7 + 100}"
        place = {"n": n, "slug": _slug(name), "shelf": _slug(self._title(shelf))}
        url = ADDRESSES[self.addresses][2].format(**place)
        was = say.price(price * 1.25) * (n % 6 == 4)
        buy = f"/{_slug(say.basket)}?id={n}"
        brand = f"{MAKERS[n % 4]}ware"
        return Good(n, name, f"AB-{7000 + 37 * n}", brand, price, say.price(price), was, url, buy)


def _slug(words):
    return quote(words.lower().replace(" ", "-"))


def offers(objects):
    """The names and prices of goods, or of records."""
    found = (each if isinstance(each, dict) else each._asdict() for each in objects)
    return sorted((each.get("name") or each["title"], each["price"]) for each in found)


def changed(shop, change):
    return {url: change(page) for url, page in shop.pages().items()}
