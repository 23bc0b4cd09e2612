"""Invented shops, each a mapping that `serve` takes."""

import json
from urllib.parse import parse_qs, urlsplit

from tests.support import Reply

WORDS = ["Amber", "Birch", "Cedar", "Delta", "Ember", "Fjord", "Grove"]
THINGS = ["kettle", "lamp", "stool", "trowel", "easel"]
GOODS = [
    {
        "n": n,
        "name": f"{WORDS[n % 7]} {THINGS[n % 5]} K{n + 100}",
        "sku": f"AB-{7000 + 37 * n}",
        "price": round(5.25 + 1.5 * n, 2),
    }
    for n in range(30)
]
SHELVES = {"kitchen": GOODS[:14], "garden": GOODS[14:18], "office": GOODS[18:]}
PAGE_SIZE = 5


def frame(title, body, menu=None):
    menu = menu or {f"/c/{name}": name.title() for name in SHELVES}
    links = "".join(f'<li><a href="{href}">{text}</a>' for href, text in menu.items())
    return (
        f'<!doctype html><html lang="en"><title>{title} | Acme</title><header><a href="/">Acme</a>'
        f'<ul class="menu">{links}</ul></header><main><h1>{title}</h1>{body}</main>'
        '<footer><a href="/terms">Terms</a> <a href="/privacy">Privacy</a></footer>'
    )


def cards(goods, extra=""):
    return "".join(
        f'<div class="card"><a href="/p/{each["n"]}"><h3>{each["name"]}</h3></a>'
        f"<span class=amount>${each['price']:.2f}</span>{extra.format(**each)}</div>"
        for each in goods
    )


def number_in(request, name="page", default=1):
    return int(parse_qs(urlsplit(request.target).query).get(name, [default])[0])


def numbered(page, last):
    links = (
        f"<b>{n}</b>" if n == page else f'<a href="?page={n}">{n}</a>' for n in range(1, last + 1)
    )
    return f'<p class="pages">{" ".join(links)}</p>'


def shelf(title, goods, menu=None, extra="", pager=numbered):
    def answer(request):
        page, last = number_in(request), -(-len(goods) // PAGE_SIZE)
        shown = goods[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]
        return frame(title, f"<div class=grid>{cards(shown, extra)}</div>{pager(page, last)}", menu)

    return answer


def product(good, menu=None):
    former = f"<s>${good['price'] + 4:.2f}</s> " * (good["n"] % 4 == 1)
    body = (
        f"<p class=price>{former}<b>${good['price']:.2f}</b></p><p>Item no. {good['sku']}</p>"
        f"<button>Add to cart</button><h2>You may also like</h2>{cards(GOODS[good['n'] % 7 :: 9])}"
    )
    return frame(good["name"], body, menu)


def shop(*, details=True, menu=None, **shelf_options):
    pages = {"/": frame("Welcome", f"<h2>This week</h2>{cards(GOODS[::9])}", menu)}
    for name, goods in SHELVES.items():
        pages[f"/c/{name}"] = shelf(name.title(), goods, menu, **shelf_options)
    return pages | {f"/p/{each['n']}": product(each, menu) for each in GOODS if details}


def as_json(value):
    return Reply(json.dumps(value), headers={"Content-Type": "application/json"})


def scripted(first_url, rows, next_url):
    """A page that a script fills. `rows` and `next_url` are JavaScript over the answer, `got`."""
    return f"""<!doctype html><ul id=list></ul><button id=more>Show more</button><script>
let url = "{first_url}", loads = 0;
async function load() {{
  const got = await (await fetch(url)).json();
  loads += 1; url = {next_url}; more.hidden = !url;
  for (const each of {rows})
    list.innerHTML += `<li><b>${{each.name}}</b> <i>$${{each.price.toFixed(2)}}</i>`;
}}
more.onclick = load; load();</script>"""
