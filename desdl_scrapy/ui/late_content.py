"""Brings out what a page shows only later or further down, and finds the path that a run needs."""

from collections.abc import Iterator
from itertools import islice

from desdl_scrapy.errors import PageError
from desdl_scrapy.explore import xpaths
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.tree import Element, child_elements, visible_text
from desdl_scrapy.script.navigation import Navigator
from desdl_scrapy.script.syntax import Browser
from desdl_scrapy.ui.client import PersonClient
from desdl_scrapy.ui.rendering import Renderer
from desdl_scrapy.web.messages import HttpRequest

_WINDOW = "//body"
_LISTS_SCROLLED = 3
_LEAVES_STUDIED = 20


async def wait_for_more(renderer: Renderer, client: PersonClient, before: Page) -> tuple[Page, str]:
    """The page once it has more text, and a WAIT that only then matches."""

    def new_paths(page: Page) -> list[str]:
        leaves = islice(_new_leaves(before, page), _LEAVES_STUDIED)
        choices = (xpaths.general_paths(each) for each in leaves)
        paths = (next((p for p in each if not xpaths.select(before, p)), "") for each in choices)
        return list(filter(None, paths))

    after = _same_page(
        await renderer.show(client, before, until=lambda page: bool(new_paths(page)))
    )
    if not (paths := new_paths(after)):
        raise PageError("what came has gone again", cure="wait once more")
    return after, max(paths, key=paths.count)  # a list's rows, rather than a banner


async def scroll_for_more(renderer: Renderer, client: PersonClient, page: Page) -> tuple[Page, str]:
    """The page once scrolling has brought more text, and the SCROLL that does so."""
    before = page = _same_page(await renderer.show(client, page))

    def has_more(later: Page) -> bool:
        return any(True for _ in _new_leaves(before, later))

    for path in (_WINDOW, *_longest_lists(before)):
        for element in xpaths.select(page, path)[:1]:
            gesture = Navigator(page, Browser.ALWAYS).scroll(element).gesture
            page = _same_page(await renderer.show(client, page, gesture, until=has_more))
        if has_more(page):
            return page, path
    cure = "if it has a button for more, click that and choose Next page"
    raise PageError("scrolling this page brings nothing more", cure=cure)


def _new_leaves(before: Page, after: Page) -> Iterator[Element]:
    known = set(map(visible_text, _leaves(before))) | {""}
    return (each for each in _leaves(after) if visible_text(each) not in known)


def _leaves(page: Page) -> Iterator[Element]:
    every = page.document.select("body :not(script, style, template, noscript)")
    return (each for each in every if each.select_one("*") is None)


def _longest_lists(page: Page) -> list[str]:
    """A list may scroll in a box of its own. A run finds the box from anything inside it."""

    elements = page.document.select("body :not(select)")
    longest = sorted(elements, key=lambda each: len(child_elements(each)), reverse=True)
    return [_lasting_path(page, each) for each in longest[:_LISTS_SCROLLED]]


def _lasting_path(page: Page, element: Element) -> str:
    """It does not go by the element's text, which scrolling changes."""
    own = (
        each for each in xpaths.general_paths(element) if xpaths.select(page, each) == (element,)
    )
    return next(own, element.xpath_path())


def _same_page(outcome: Page | HttpRequest) -> Page:
    """Raises PageError if the page's scripts have left it."""
    if not isinstance(outcome, Page):
        raise PageError("the page leads to another meanwhile", cure="tick Run scripts")
    return outcome
