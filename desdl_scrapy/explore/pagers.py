"""Finds one path that gives the next page on every page of a listing."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from desdl_scrapy.explore import xpaths
from desdl_scrapy.explore.addresses import url_of
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.tree import Element, ancestors, visible_text
from desdl_scrapy.page.urls import without_fragment
from desdl_scrapy.wrapper.suggest import Suggestion

_NUMBERS = re.compile(r"(?:\w+ )?\W*\d[\d\W]*")  # as in "2", "Page 2" and "[21-40]"
_IS_NUMBER = "[number(translate(., '[]()|', '')) > 0]"
# The ways to know this page's own number in a row of numbers, the plainest first.
_CURRENT = (
    "*[@aria-current or */@aria-current]",
    *(
        f"*[contains({where}@class, '{name}')]"
        for where in ("", "*/")
        for name in ("current", "active", "selected")
    ),
    "*[@disabled][number(.) > 0]",
    "b",
    "strong",
    f"*[not(descendant-or-self::a[@href] or descendant-or-self::button)]{_IS_NUMBER}",
    f"text(){_IS_NUMBER}",
)


def pager_path(pages: Sequence[Suggestion]) -> tuple[str, int]:
    """The path to the link, or "", and on how many pages it disagrees with their suggestions."""
    paths = (path for each in pages if each.next for path in _paths(each.page, each.next.element))
    misses = {path: sum(not _agrees(path, each) for each in pages) for path in dict.fromkeys(paths)}
    return min(misses.items(), key=lambda each: each[1], default=("", 0))


def path_to_button(page: Page, button: Element) -> str:
    """For a number, it is the button after the current page's. Empty if that one is not marked."""
    paths = _paths(page, button)
    found = next((path for path in paths if xpaths.select(page, path)[-1:] == (button,)), "")
    return found or ("" if visible_text(button).isdecimal() else xpaths.path_to(page, button))


def _agrees(path: str, found: Suggestion) -> bool:
    links = xpaths.select(found.page, path)
    url = url_of(found.page, links[0]) if links else ""
    if found.next:
        return url == without_fragment(found.next.url)
    return url in ("", without_fragment(found.page.url))


def _paths(page: Page, link: Element) -> Iterator[str]:
    """The paths to a link that name no page number, the safest first."""
    text = visible_text(link)
    anchors = xpaths.anchors_of(link)
    for step in xpaths.own_steps(link):
        if not re.search(r"\d", step) and (not _NUMBERS.fullmatch(text) or "next" in step):
            yield from (f"{anchor}//{step}" for anchor in anchors)
    holder = next((each for each in ancestors(link) if visible_text(each) != text), None)
    if holder is not None:
        item = next(each for each in (link, *ancestors(link)) if each.parent == holder)
        tag = xpaths.tag_of(link)
        after = f"{tag}[1]" if item == link else f"{xpaths.tag_of(item)}[.//{tag}][1]//{tag}"
        for current in _CURRENT:
            for anchor in xpaths.anchors_of(holder):
                yield f"{anchor}//{xpaths.step_to(holder)}/{current}/following-sibling::{after}"


@lru_cache(maxsize=100)
def numbered_links(found: Suggestion) -> dict[int, str]:
    """The pages that the pager names by number."""
    if not found.next:
        return {}
    shape = re.sub(r"\d+", "", without_fragment(found.next.url))
    links = {}
    for link in found.page.document.select("a[href]"):
        url = url_of(found.page, link)
        if re.sub(r"\d+", "", url) == shape and re.fullmatch(r"[0-9]{1,6}", visible_text(link)):
            links[int(visible_text(link))] = url
    return links


def pages_named(pages: Iterable[Suggestion]) -> int:
    """The highest number in the pagers of a listing's pages, or 0."""
    return max((number for each in pages for number in numbered_links(each)), default=0)
