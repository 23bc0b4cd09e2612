"""What differs when a page is asked for again, and would be a change in every run."""

from collections.abc import Collection
from urllib.parse import parse_qsl, urlsplit

from desdl_scrapy.errors import PageError
from desdl_scrapy.explore.addresses import url_of
from desdl_scrapy.explore.visitor import Visitor, WallError
from desdl_scrapy.page.page import Page
from desdl_scrapy.wrapper.pattern import Pattern


async def fetch_again(visitor: Visitor, page: Page, *, renders: bool) -> Page:
    """The page as another visitor gets it. If that fails, it is the same page."""
    try:
        with visitor.as_newcomer():
            again = await visitor.get(page.url)
            return (await visitor.viewer.show(again)).suggestion.page if renders else again
    except (PageError, WallError):
        return page


def noisy_parameters(page: Page, again: Page) -> list[str]:
    """The query parameters, such as a session's id, that keep none of their values in the links."""
    first, second = _parameters(page), _parameters(again)
    named = {name for name, _ in first} & {name for name, _ in second}
    changed = named - {name for name, _ in first & second}
    # A product's id changes too, if the page shows a random choice of products.
    return sorted(name for name in changed if not _tells_links_apart(name, page))


def unsteady_columns(
    pattern: Pattern, page: Page, again: Page, noise: Collection[str]
) -> list[str]:
    """The columns that keep none of their values. An address may differ in its `noise`."""
    first, second = ({(e.column, e.value) for e in pattern.locate(each)} for each in (page, again))
    changed = {name for name, _ in first} - {name for name, _ in first & second}
    explained = {name for name, value in first if any(f"{each}=" in value for each in noise)}
    return sorted(changed - explained) if second else []


def _parameters(page: Page) -> set[tuple[str, str]]:
    return {pair for _, query in _links(page) for pair in query}


def _tells_links_apart(name: str, page: Page) -> bool:
    having = {(path, query) for path, query in _links(page) if name in dict(query)}
    rest = {(path, tuple(pair for pair in query if pair[0] != name)) for path, query in having}
    return 2 * len(rest) <= len(having) > 2 and len(rest) == 1


def _links(page: Page) -> list[tuple[str, tuple[tuple[str, str], ...]]]:
    urls = (url_of(page, each) for each in page.document.select("a[href]"))
    return [(each.path, tuple(parse_qsl(each.query))) for each in map(urlsplit, filter(None, urls))]
