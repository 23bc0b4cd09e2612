"""An invented shop, and the many ways in which it can be drawn."""

import random
from html import escape

from desdl_scrapy.page.page import Page

HOST = "https://shop.example"
TYPES = {"price": "price", "added": "date", "url": "url", "reviews": "integer"}
MONTHS = ["January", "March", "April", "June", "August", "October"]
MONTH_NUMBERS = [1, 3, 4, 6, 8, 10]


def catalogue(count, seed=1):
    """Objects as a typed harvest has them."""
    dice = random.Random(seed)
    kinds = ["Kettle", "Lantern", "Mandolin", "Hammock", "Compass", "Teapot", "Satchel", "Stool"]
    looks = ["Copper", "Walnut", "Harbour", "Alpine", "Velvet", "Meadow", "Cobalt", "Amber"]
    names = dice.sample([f"{look} {kind}" for look in looks for kind in kinds], count)
    return [
        {
            "name": name,
            "maker": dice.choice(["Norda", "Ashgrove", "Torvik", "Pell & Sons"]),
            "colour": dice.choice(["Red", "Slate", "Ivory"]),
            "price": dice.randrange(500, 150_000, 50) / 100,
            "reviews": dice.randrange(1, 400),
            "added": f"2024-{dice.choice(MONTH_NUMBERS):02}-{dice.randrange(1, 28):02}",
            "url": f"{HOST}/p/{name.lower().replace(' ', '-')}",
        }
        for name in names
    ]


def a_day_later(products):
    """A fifth of the prices have changed."""
    return [
        {**each, "price": round(each["price"] * 0.9, 2)} if number % 5 == 2 else each
        for number, each in enumerate(products)
    ]


def shown(product):
    """The columns as the shop writes them."""
    year, month, day = map(int, product["added"].split("-"))
    return {
        "link": f'<a href="{product["url"].removeprefix(HOST)}">{product["name"]}</a>',
        "name": product["name"],
        "maker": escape(product["maker"]),
        "colour": product["colour"],
        "price": f"${product['price']:,.2f}",
        "reviews": product["reviews"],
        "added": f"{MONTHS[MONTH_NUMBERS.index(month)]} {day}, {year}",
    }


def page(body, path="/", title="The Shop"):
    makers = "".join(f"<li><a href='/m/{each}'>{each}</a>" for each in ("Norda", "Torvik"))
    return Page(
        f"<html lang=en><title>{title}</title><nav><ul>{makers}</ul></nav><main>{body}</main>"
        "<footer><p>Delivery $4.99</p><p>Since June 1, 1999</p></footer>",
        HOST + path,
    )


def listing(products, row, around="<div>{}</div>", path="/"):
    return page(around.format("".join(row.format(**shown(each)) for each in products)), path)


def listings(products, *templates, size=6):
    """The pages take turns at the templates, each a row and what is around the rows."""
    return [
        listing(products[start : start + size], *templates[turn % len(templates)], f"/all/{turn}")
        for turn, start in enumerate(range(0, len(products), size))
    ]


def details(products, *templates):
    return [
        page(
            templates[turn % len(templates)].format(**shown(each)),
            each["url"].removeprefix(HOST),
            f"{each['name']} | The Shop",
        )
        for turn, each in enumerate(products)
    ]


def only(products, *columns):
    return [{column: each[column] for column in columns} for each in products]


def extracted(result, pages):
    objects = [obj for each in pages for obj in result.pattern.extract(each)]
    return [{name: cell for name, cell in obj.items() if name[0] != "_"} for obj in objects]
