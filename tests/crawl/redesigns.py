"""An invented shop, and the ways in which it may be redesigned."""

import json
import random
from dataclasses import dataclass, replace

PER_PAGE = 8
ADJECTIVES = ["Amber", "Brisk", "Copper", "Dusky", "Elder", "Frosted", "Gilded", "Hollow", "Ivory"]
NOUNS = ["Kettle", "Lantern", "Mirror", "Satchel", "Trowel", "Whisk"]
MAKERS = ["Norda", "Haldane", "Torvik", "Sonique", "Pell", "Brightwater", "Oakum"]
COLOURS = ["Teal", "Ochre", "Slate", "Crimson", "Moss"]


@dataclass(frozen=True)
class Product:
    name: str
    maker: str
    colour: str
    price: float


def catalogue(count=24):
    chance = random.Random(7)
    names = [f"{adjective} {noun}" for noun in NOUNS for adjective in ADJECTIVES]
    chance.shuffle(names)
    return [
        Product(
            name, chance.choice(MAKERS), chance.choice(COLOURS), chance.randrange(500, 9000) / 100
        )
        for name in names[:count]
    ]


def next_day():
    """A fifth of the prices have changed, and three products are new."""
    return [
        replace(each, price=round(each.price + 1, 2)) if number % 5 == 0 else each
        for number, each in enumerate(catalogue(27))
    ]


def table(products, classes=("name", "maker", "colour", "price"), labels=("Maker", "Colour")):
    rows = "".join(
        f'<tr class="{classes[0]}-row"><td class="{classes[0]}">{each.name}</td>'
        f"<td><p><b>{labels[0]}:</b> <span>{each.maker}</span></p>"
        f"<p><b>{labels[1]}:</b> <span>{each.colour}</span></p></td>"
        f'<td class="{classes[3]}">${each.price:.2f}</td></tr>'
        for each in products
    )
    return f"<table>{rows}</table>"


def cards(products):
    return "".join(
        f'<article class="card"><h3>{each.name}</h3><em class="by">{each.maker}</em>'
        f'<small class="hue">{each.colour}</small><strong>${each.price:.2f}</strong></article>'
        for each in products
    )


def reordered(products):
    rows = "".join(
        f"<tr><td>${each.price:.2f}</td><td>{each.colour}</td><td>{each.name}</td>"
        f"<td>{each.maker}</td></tr>"
        for each in products
    )
    return f"<table>{rows}</table>"


def swapped(products):
    return table(replace(each, maker=each.colour, colour=each.maker) for each in products)


REDESIGNS = {
    "classes renamed": lambda products, page: table(products, classes=("t", "m", "c", "cost")),
    "table to cards": lambda products, page: cards(products),
    "labels reworded": lambda products, page: table(products, labels=("Made by", "Shade")),
    "fields reordered": lambda products, page: reordered(products),
    "two fields swapped in place": lambda products, page: swapped(products),
    "half of the pages": lambda products, page: (cards if page % 2 else table)(products),
}


def framed(content):
    return f"""<title>Nook</title><nav><a href="/">Home</a> Free delivery over <b>$50.00</b></nav>
        <main>{content}</main><footer>All text on this page is invented.</footer>"""


def pages(products, design=lambda products, page: table(products), per_page=PER_PAGE):
    lists = [products[start : start + per_page] for start in range(0, len(products), per_page)]
    links = "".join(f'<a class="shelf" href="/{number}">x</a>' for number in range(len(lists)))
    shelves = {f"/{number}": framed(design(each, number)) for number, each in enumerate(lists)}
    return {"/": framed(links), **shelves}


def teach(project, site, per_page):
    examples = []
    for number in range(3 if per_page == 1 else 1):
        (project.site / f"{number}.html").write_text(site.pages[f"/{number}"])
        shown = catalogue()[number : number + min(per_page, 3)]
        objects = [vars(each) | {"price": f"${each.price:.2f}"} for each in shown]
        examples.append({"page": f"{number}.html", "objects": objects})
    file = project.site / "examples.json"
    file.write_text(json.dumps({"examples": examples, "types": {"price": "price"}}))
    done = project.desdl("learn", file, "-o", project.site / "shelf.oep.json")
    assert done.returncode == 0, done.stderr
    project.script(
        site.url,
        '<FOREACH PATH="//a[@class]"><INVOKE SERVICE="Shelf" PATH="."/></FOREACH>',
        '<SERVICE NAME="Shelf"><EXTRACT PATTERN="shelf.oep.json"/></SERVICE>',
        root='KEY="name"',
    )


def as_records(products):
    return sorted(map(vars, products), key=str)
