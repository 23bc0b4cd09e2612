"""The groups of links on a page, such as a menu or a grid of products."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import urlsplit

from desdl_scrapy.explore import xpaths
from desdl_scrapy.explore.actions import is_action
from desdl_scrapy.explore.addresses import (
    host_of,
    is_download,
    is_on_host,
    path_and_query,
    shape_of,
    url_of,
)
from desdl_scrapy.explore.buttons import buttons_on, links_in, row_buttons
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.tree import Element, ancestors, visible_text
from desdl_scrapy.page.urls import without_fragment
from desdl_scrapy.wrapper import names
from desdl_scrapy.wrapper.suggest import Suggestion

_ABOUT_THE_SITE = re.compile(
    r"""(?ix)(?:^|/|=)(?:about|contact|terms|privacy|legal|help|faq|support|info|polic(?:y|ies)
    |(?:my[-_]?)?account|login|sign[-_]?(?:in|up)|register|search|newsletter|cookies|shipping
    |delivery|returns|impressum|datenschutz|agb|kontakt|sitemap|customer)(?:[-_]us)?(?:[/.?&]|$)"""
)
_CATALOGUE = re.compile(
    r"(?i)categor|kategor|collection|catalog|katalog|department|shop|store|product|produ[ki]t|/c/"
)
_SHOPPING = re.compile(r"(?i)\b(?:shop|store|products?|catalog\w*|cart|basket|warenkorb|panier)\b")
_MENU_NAMES = frozenset({"nav", "menu", "navigation", "categories", "category", "li"})
_REARRANGING = re.compile(r"(?i)[?&](?:sort|order|dir|view|limit|filter|lang|currency)\w*[=\[]")
_LANGUAGE = re.compile(
    r"(?i)^/(?:en|de|fr|es|it|pt|nl|pl|cs|sk|sv|da|nb|fi|ru|uk|tr|el|ro|hu|ar|he|ja|ko|zh)"
    r"(?:[-_][a-z]{2})?(?:/|$)"
)


@dataclass(frozen=True)
class LinkGroup:
    """Some links of a page: the first to each address."""

    page: Page
    links: dict[str, Element]

    def only(self, is_kept: Callable[[str], bool]) -> "LinkGroup":
        return LinkGroup(self.page, {url: e for url, e in self.links.items() if is_kept(url)})

    @cached_property
    def promise(self) -> float:
        """How likely the links are to be categories, before any is followed."""
        urls, first = list(self.links), next(iter(self.links.values()))
        around = " ".join(f"{each.tag} {each.attr('class') or ''}" for each in ancestors(first))
        words = set(names.words(around))
        return (
            min(len(urls), 6) / 6
            + sum(bool(_CATALOGUE.search(path_and_query(url))) for url in urls) / len(urls)
            + bool(words & _MENU_NAMES)
            - 2 * ("footer" in words)
            - ("header" in words and not words & _MENU_NAMES)  # the account and the basket
        )


def link_groups(found: Suggestion) -> dict[Hashable, LinkGroup]:
    """The links that lead on through the site, by their markup. The pager is not among them."""
    page = found.page
    groups: dict[Hashable, dict[str, Element]] = defaultdict(dict)
    links = (
        (url_to_follow(page, each), each) for each in page.document.select("a[href], area[href]")
    )
    # A row's button is kept, since it tells the row apart. Its lead is never followed.
    buttons = buttons_on(found) - row_buttons(found)
    onward = [
        (url, link)
        for url, link in links
        if url and link not in buttons and _leads_on(url, page) and not _is_paging(link, found)
    ]
    # Links to other languages are left out. A page that has no others leads on by its first.
    for url, link in [each for each in onward if not _translates(*each, page)] or onward[:1]:
        groups[markup_of(link)].setdefault(url, link)
    return {markup: LinkGroup(page, links) for markup, links in groups.items()}


def links_to_alike(found: Suggestion) -> list[LinkGroup]:
    """The groups of links whose addresses are all shaped like the page's own."""
    shape = shape_of(found.page.url)
    return [e for e in link_groups(found).values() if set(map(shape_of, e.links)) == {shape}]


def has_shop_links(page: Page) -> bool:
    links = (e for e in page.document.select("a[href]") if _SHOPPING.search(e.attr("href") or ""))
    return any(is_on_host(url_of(page, link), host_of(page.url)) for link in links)


def row_links(found: Suggestion) -> LinkGroup | None:
    """The link that most rows have, each to an address of its own.

    That of the title comes first, and a button last: it tells the rows apart, but is not followed.
    """
    buttons = row_buttons(found)
    for column in sorted(
        found.columns, key=lambda each: (not buttons.isdisjoint(links_in(each)), each.name != "url")
    ):
        links = links_in(column)
        by_url = {url: link for link in links if (url := url_to_follow(found.page, link))}
        is_titled = column.name == "url" or not any(map(visible_text, links))
        if is_titled and found.rows and len(by_url) >= 0.8 * len(found.rows):
            return LinkGroup(found.page, by_url)
    return None


def markup_of(element: Element) -> Hashable:
    """Equal for elements in the same place, on any page.

    The classes of links and list items are ignored, since those in one menu often differ.
    """
    line = [each for each in (element, *ancestors(element)) if each.tag not in ("html", "body")]
    return tuple((each.tag, None if each.tag in ("a", "li") else _name_of(each)) for each in line)


def _name_of(element: Element) -> str:
    lasting = (e for e in names.classes(element) if names.kind_of(e) is not names.NameKind.STATE)
    return re.sub(r"\d+", "", next(lasting, "") or xpaths.lasting_id(element))


def url_to_follow(page: Page, link: Element) -> str | None:
    """Where a link leads, if it may be followed."""
    url = url_of(page, link)
    is_allowed = is_on_host(url, host_of(page.url)) and not is_action(url, link)
    return url if is_allowed and not is_download(url) else None


def _leads_on(url: str, page: Page) -> bool:
    target = path_and_query(url)
    is_up = not urlsplit(url).query and url.endswith("/") and page.url.startswith(url)
    if is_up or url == without_fragment(page.url):
        return False
    return not _ABOUT_THE_SITE.search(target) and not _REARRANGING.search(target)


def _translates(url: str, link: Element, page: Page) -> bool:
    there, here = (_LANGUAGE.sub("/", path_and_query(each)) for each in (url, page.url))
    is_switch = there in ("/", here) and bool(_LANGUAGE.match(path_and_query(url)))
    return is_switch or link.attr("hreflang") not in (None, page.language)


def _is_paging(link: Element, found: Suggestion) -> bool:
    if not found.next:
        return False
    url, following = url_of(found.page, link), without_fragment(found.next.url)
    is_alike = re.sub(r"\d+", "", url) == re.sub(r"\d+", "", following)
    return url == following or (is_alike and not re.search(r"[^\W\d]", visible_text(link)))
