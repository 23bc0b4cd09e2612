"""The ways in which invented shops write a listing, a pager and a product's page.

A good has its `name`, `sku`, `brand`, `url`, `buy` address, and `now` and `was` as written.
"""

import json


def _was(good, tag="del"):
    return f"<{tag}>{good.was}</{tag}> " if good.was else ""


def plain_cards(goods, say):
    cards = (
        f'<div class="card"><a href="{each.url}"><h3>{each.name}</h3></a>'
        f'{_was(each, "s")}<span class="amount">{each.now}</span></div>'
        for each in goods
    )
    return f'<div class="grid">{"".join(cards)}</div>'


def plugin_cards(goods, say):
    def card(good):
        amount = f'<span class="money amount"><bdi>{good.now}</bdi></span>'
        price = f"{_was(good)}<ins>{amount}</ins>" if good.was else amount
        badge = '<span class="onsale">%</span>' * bool(good.was)
        return (
            f'<li class="product post-{good.n} instock"><a href="{good.url}" class="loop-link">'
            f'{badge}<img src="/up/{good.n}.jpg" alt=""><h2 class="loop-title">{good.name}</h2>'
            f'<span class="price">{price}</span></a>'
            f'<a href="{good.buy}" class="button" rel="nofollow">{say.buy}</a></li>'
        )

    return f'<ul class="products columns-4">{"".join(map(card, goods))}</ul>'


def utility_cards(goods, say):
    cards = (
        f'<a class="group block p-4" href="{each.url}"><img class="w-full" src="/m/{each.n}.webp" '
        f'alt="{each.name}"><p class="mt-4 text-sm">{each.name}</p>'
        + f'<p class="text-xs line-through">{each.was}</p>' * bool(each.was)
        + f'<p class="mt-1 font-medium">{each.now}</p></a>'
        for each in goods
    )
    return f'<div class="grid grid-cols-4 gap-6">{"".join(cards)}</div>'


def generated_cards(goods, say):
    cards = (
        f'<div class="css-1x9k2ab"><div class="css-q7w3e1"><a class="css-8h2kd0" href="{each.url}">'
        f'<img src="/m/{each.n}.png"></a></div><div class="css-0pl4z9"><span class="css-77ab1c">'
        f'{each.brand}</span><a class="css-8h2kd0" href="{each.url}">{each.name}</a>'
        f'<div class="css-m3n8v2">{_was(each, "s")}<span>{each.now}</span></div></div></div>'
        for each in goods
    )
    return f'<div class="css-5tg6yh">{"".join(cards)}</div>'


def rows_of_three(goods, say):
    def card(good):
        was = f' <span class="price-old">{good.was}</span>' * bool(good.was)
        return (
            f'<div class="col-sm-4"><div class="thumb"><h4><a href="{good.url}">{good.name}</a>'
            f'</h4><p class="price"><span class="price-new">{good.now}</span>{was}</p>'
            f'<a href="{good.buy}" class="btn"><i class="fa fa-shopping-cart"></i></a></div></div>'
        )

    threes = ("".join(map(card, goods[at : at + 3])) for at in range(0, len(goods), 3))
    return "".join(f'<div class="row">{each}</div>' for each in threes)


def table_rows(goods, say):
    rows = (
        f'<tr><td><a href="{each.url}">{each.name}</a><td>{each.brand}'
        f'<td align="right">{_was(each, "s")}{each.now}<td><a href="{each.buy}">{say.buy}</a>'
        for each in goods
    )
    return f'<table width="100%">{"".join(rows)}</table>'


def loose_lines(goods, say):
    lines = (
        f'<b><a href="{each.url}">{each.name}</a></b><br>{each.brand}<br>'
        f'{_was(each, "strike")}<font color="red">{each.now}</font><hr>'
        for each in goods
    )
    return f"<div>{''.join(lines)}</div>"


CARDS = {
    "plain": plain_cards,
    "plugin": plugin_cards,
    "utility": utility_cards,
    "generated": generated_cards,
    "threes": rows_of_three,
    "table": table_rows,
    "loose": loose_lines,
}


def bare_numbers(page, last, to, say):
    links = (f"[{n}]" if n == page else f'<a href="{to(n)}">{n}</a>' for n in range(1, last + 1))
    return f"<p>{' '.join(links)}</p>"


def window_of_numbers(page, last, to, say):
    def item(n):
        if abs(n - page) > 1 and n not in (1, last):
            return '<li class="page-item disabled"><span>…</span>' * (abs(n - page) == 2)
        state = " active" * (n == page)
        return f'<li class="page-item{state}"><a class="page-link" href="{to(n)}">{n}</a>'

    return f'<ul class="pagination">{"".join(map(item, range(1, last + 1)))}</ul>'


def words_alone(page, last, to, say):
    steps = ((page - 1, say.previous), (page + 1, say.next))
    links = (f'<a href="{to(n)}">{word}</a>' for n, word in steps if 1 <= n <= last)
    return f"<div>{' | '.join(links)}</div>"


def arrows(page, last, to, say):
    steps = ((1, "&laquo;"), (page - 1, "&lsaquo;"), (page + 1, "&rsaquo;"), (last, "&raquo;"))
    links = [f'<a href="{to(n) if 1 <= n <= last else "#"}">{sign}</a>' for n, sign in steps]
    return f"<div>{''.join(links[:2])} <span>{page} / {last}</span> {''.join(links[2:])}</div>"


def icon(page, last, to, say):
    link = f'<a class="pager__next" href="{to(page + 1)}"><svg></svg></a>' * (page < last)
    return f'<div class="pager">{link}</div>'


PAGERS = {
    "numbers": bare_numbers,
    "window": window_of_numbers,
    "words": words_alone,
    "arrows": arrows,
    "icon": icon,
}


def json_ld_product(good, say):
    offer = {"@type": "Offer", "price": good.price, "availability": "https://schema.org/InStock"}
    data = {"@type": "Product", "name": good.name, "sku": good.sku, "offers": offer}
    return (
        f'<script type="application/ld+json">{json.dumps(data)}</script><h1>{good.name}</h1>'
        f'<p class="price">{_was(good)}<span>{good.now}</span></p>'
        f'<form method="post" action="{good.buy}"><button>{say.buy}</button></form>'
    )


def microdata_product(good, say):
    return (
        f'<div itemscope itemtype="https://schema.org/Product"><h1 itemprop="name">{good.name}</h1>'
        f'<p>{say.code}: <span itemprop="sku">{good.sku}</span></p><div itemprop="offers" itemscope'
        f' itemtype="https://schema.org/Offer">{_was(good, "s")}<b itemprop="price" content='
        f'"{good.price}">{good.now}</b></div><a href="{good.buy}">{say.buy}</a></div>'
    )


def unmarked_product(good, say):
    return (
        f"<h1>{good.name}</h1><div>{_was(good, 's')}<strong>{good.now}</strong></div>"
        f"<p>{say.in_stock}</p><button>{say.buy}</button>"
        f"<table><tr><th>{say.code}<td>{good.sku}<tr><th>Design<td>{good.brand}</table>"
    )


def old_product(good, say):
    return (
        f'<table><tr><td><img src="/big/{good.n}.gif"><td><h2>{good.name}</h2>{say.code}: '
        f'{good.sku}<br>{_was(good, "strike")}<font size="5">{good.now}</font><br>'
        f'<a href="{good.buy}">{say.buy}</a></table>'
    )


def brief_product(good, say):
    """It says no more than its card."""
    return f"<h1>{good.name}</h1><p class=price>{good.now}</p><button>{say.buy}</button>"


PRODUCTS = {
    "json-ld": json_ld_product,
    "microdata": microdata_product,
    "unmarked": unmarked_product,
    "old": old_product,
    "brief": brief_product,
}
