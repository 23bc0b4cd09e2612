"""Finds the links that may be buttons, such as "add to basket", in whatever language.

`actions` knows an action by its words. These rules go by how a page is built.
"""

import re
from collections import Counter
from urllib.parse import parse_qsl, urlsplit

from desdl_scrapy.explore.actions import words_of
from desdl_scrapy.explore.addresses import path_and_query, url_of
from desdl_scrapy.explore.listings import has_prices
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.tree import Element, ancestors
from desdl_scrapy.wrapper.suggest import SuggestedColumn, Suggestion

_HEADINGS = "h1, h2, h3, h4"
_ICON = re.compile(r"(?i)\.(?:gif|svg)$")
_TOKEN = re.compile(r"(?=.*\d)(?=.*[a-zA-Z])(?:[\da-f]{8,}|[\da-zA-Z]{16,})")
# The words of a link that is the same in every row, and is known only to show a page.
_SHOWING = re.compile(
    r"(?i)d[eé]t+a[igl]|info|view|\bsee\b|more|mehr|ansehen|\bzum\b|voir|\bver\b|scopri|bekijk"
    r"|zobacz|szczegóły|подробн|[詳详][細情]"
)


def buttons_on(found: Suggestion) -> set[Element]:
    return row_buttons(found) | _guarded_links(found.page) | _product_buttons(found)


def row_buttons(found: Suggestion) -> set[Element]:
    """In rows with prices, the links that name no product, by their words or by their address."""
    columns = found.columns if has_prices(found) else ()
    links = (links_in(column) for column in columns)
    return {link for each in links if _are_nameless(each, found) for link in each}


def links_in(column: SuggestedColumn) -> list[Element]:
    return [value.element for _, value in column.firsts if value.attribute == "href"]


def _are_nameless(links: list[Element], found: Suggestion) -> bool:
    words = set(map(words_of, links))
    if len(words) != 1 or any(map(_SHOWING.search, words)):
        return False
    # An empty link is laid over its whole row, where an icon's link has the icon in it.
    if any(_shows_object(each) or not (words_of(each) or each.select("*")) for each in links):
        return False
    # Products may all have one name, and it is then the row's title that is in the link.
    titles = (value.element for e in found.columns if e.name == "title" for _, value in e.firsts)
    if any(set(links) & {title, *ancestors(title)} for title in titles):
        return False
    return len({re.sub(r"\d+", "", each.attr("href") or "") for each in links}) == 1


def _guarded_links(page: Page) -> set[Element]:
    """Those that the site keeps robots from, or that carry a token against forged requests."""
    links = page.document.select("a[href]")
    urls = {link: url_of(page, link) for link in links}
    queries = {url: dict(parse_qsl(urlsplit(url).query)) for url in urls.values()}
    uses = Counter(name for query in queries.values() for name in query)

    def is_guarded(link: Element) -> bool:
        # A session's id is in many addresses, and so is the parameter that names a product.
        values = (value for name, value in queries[urls[link]].items() if uses[name] == 1)
        has_token = any(map(_TOKEN.fullmatch, values)) and link.closest("header, nav") is not None
        return has_token or "nofollow" in (link.attr("rel") or "").lower().split()

    harmless = {urls[link] for link in links if not is_guarded(link) or _shows_object(link)}
    return {link for link in links if urls[link] not in harmless}


def _product_buttons(found: Suggestion) -> set[Element]:
    """On a product's page, the links that pass its number on, as from /p/37 to /x?id=37."""
    numbers = re.findall(r"\d+", path_and_query(found.page.url))
    if found.kind != "product" or not numbers:
        return set()
    passing = re.compile(rf"[?&]\w+={numbers[-1]}(?:&|$)")
    return {
        e for e in found.page.document.select("a[href]") if passing.search(e.attr("href") or "")
    }


def _shows_object(link: Element) -> bool:
    """Whether it is a heading, or has a picture that is no icon."""
    is_heading = link.select_one(_HEADINGS) is not None or link.closest(_HEADINGS) is not None
    return is_heading or any(not _ICON.search(e.attr("src") or "") for e in link.select("img"))
