"""Writes the MATCH that picks a sitemap's products from its other addresses."""

import re
from collections.abc import Collection, Iterator, Sequence
from urllib.parse import urlsplit

from desdl_scrapy.explore.addresses import (
    common_start,
    shape_of,
)

PRODUCT_WORDS = re.compile(r"(?i)produ[ckit]|prodott|item|arti[ck]el|goods")


def products_match(products: Collection[str], others: Collection[str]) -> str:
    """The plainest expression that is in each product's address and in no other, or else ""."""
    return next(
        (
            each
            for each in _expressions(sorted(products))
            if all(re.search(each, url) for url in products)
            if not any(re.search(each, url) for url in others)
        ),
        "",
    )


def all_but(addresses: Sequence[str]) -> str:
    """An expression that is in any address but these, whatever their queries."""
    paths = dict.fromkeys(re.escape(urlsplit(each).path) for each in addresses)
    return f"^(?!.*(?:{'|'.join(paths)})(?:\\?|$))" if paths else ""


def _expressions(products: Sequence[str]) -> Iterator[str]:
    addresses = list(map(urlsplit, products))
    targets = [each.path + "?" * bool(each.query) + each.query for each in addresses]
    # Any other folder that they share may be only their category.
    folders = re.findall(r"(?=(/[^/\d]+/))", targets[0])
    yield from (re.escape(each) for each in folders if len(each) < 5 or PRODUCT_WORDS.search(each))
    if "?" in (start := common_start(targets)):
        yield re.escape(start)
    yield f"//[^/]+(/[^/]+){{{shape_of(products[0])[0]}}}/?$"
    yield r"\d" + re.escape(re.split(r"\d", targets[0])[-1]) + "$"
