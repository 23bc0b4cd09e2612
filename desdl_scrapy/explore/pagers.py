"""Finds one path that gives the next page on every page of a listing."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from desdl_scrapy.explore import xpaths
from desdl_scrapy.page import forms
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.tree import Element, ancestors, is_hidden, visible_text
from desdl_scrapy.page.urls import without_fragment
from desdl_scrapy.wrapper import names
from desdl_scrapy.wrapper.suggest import Suggestion, vocabulary

_BUTTONS = "button, [role=button], [onclick], a:not([href]), a[href^='#'], a[href^='javascript:' i]"
# The ways to know this page's own number in a row of numbers, the plainest first.
_CURRENT = (
    "*[@aria-current or */@aria-current]",
    *(
        f"*[contains({where}@class, '{name}')]"
        for where in ("", "*/")
        for name in ("current", "active", "selected")
    ),
    "b",
    "strong",
    "*[not(descendant-or-self::a[@href])][number(translate(., '[]()|', '')) > 0]",
    "text()[number(translate(., '[]()|', '')) > 0]",
)


def pager_path(pages: Sequence[Suggestion]) -> tuple[str, int] | None:
    """The path to the link, and on how many of the pages it disagrees with their suggestions."""
    paths = (path for each in pages if each.next for path in _paths(each.page, each.next.element))
    misses = {path: sum(not _agrees(path, each) for each in pages) for path in dict.fromkeys(paths)}
    return min(misses.items(), key=lambda each: each[1], default=None)


def _agrees(path: str, found: Suggestion) -> bool:
    links = xpaths.select(found.page, path)
    url = without_fragment(found.page.resolve(links[0].attr("href") or "") or "") if links else ""
    if found.next:
        return url == without_fragment(found.next.url)
    return url in ("", without_fragment(found.page.url))


def _paths(page: Page, link: Element) -> Iterator[str]:
    """Those that rest on no page number, the safest first."""
    text = visible_text(link)
    anchors = xpaths.anchors_of(link)
    is_numbered = bool(re.search(r"\d", text))
    for step in xpaths.own_steps(link):
        if not re.search(r"\d", step) and (not is_numbered or "next" in step):
            yield from (f"{anchor}//{step}" for anchor in anchors)
    holder = next((each for each in ancestors(link) if visible_text(each) != text), None)
    if holder is not None:
        item = next(each for each in (link, *ancestors(link)) if each.parent == holder)
        after = "a[1]" if item == link else f"{xpaths.tag_of(item)}[.//a][1]//a"
        for current in _CURRENT:
            for anchor in xpaths.anchors_of(holder):
                yield f"{anchor}//{xpaths.step_to(holder)}/{current}/following-sibling::{after}"


def numbered_links(found: Suggestion) -> dict[int, str]:
    """The pages that the pager names by number."""
    if not found.next:
        return {}
    shape = re.sub(r"\d+", "", without_fragment(found.next.url))
    links = {}
    for link in found.page.document.select("a[href]"):
        url = without_fragment(found.page.resolve(link.attr("href") or "") or "")
        if re.sub(r"\d+", "", url) == shape and re.fullmatch(r"[0-9]{1,6}", visible_text(link)):
            links[int(visible_text(link))] = url
    return links


def paging_button(found: Suggestion) -> Element | None:
    """A "next" or "load more" that has no address. One that would submit a form is never taken."""
    page = found.page
    for button in reversed(page.document.select(_BUTTONS)):
        words = visible_text(button) or button.attr("aria-label") or button.attr("title") or ""
        if len(words) > 40 or not (vocabulary.NEXT.search(words) or vocabulary.MORE.search(words)):
            continue
        around = [button, *islice(ancestors(button), 6)]
        called = set(names.words(" ".join(each.attr("class") or "" for each in around[:4])))
        submits = forms.is_submit_control(button) and forms.form_owner(page, button) is not None
        is_in_row = any(each in found.rows for each in around)
        is_off = is_hidden(button) or button.attr("disabled") is not None
        if not (submits or is_in_row or is_off or called & vocabulary.RELATED_NAMES):
            return button
    return None
