"""Paths that give a set of links on every page, and no link that a run must not follow."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from urllib.parse import urlsplit

from desdl_scrapy.explore import xpaths
from desdl_scrapy.explore.actions import is_action
from desdl_scrapy.explore.addresses import common_start, host_of, is_on_host, url_of
from desdl_scrapy.explore.buttons import buttons_on
from desdl_scrapy.explore.links import LinkGroup, url_to_follow
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.tree import Element, collapse
from desdl_scrapy.wrapper.suggest import Suggestion

_MOST_PATHS = 5
_PAGES_COMPARED = 8

Wanted = Mapping[Page, Mapping[str, Element]]


def paths_to(
    groups: Iterable[LinkGroup], pages: Sequence[Suggestion] = (), shunned: Collection[str] = ()
) -> list[str]:
    """The fewest paths that give the groups' links, and little else on their pages or on `pages`.

    They shut out the `shunned` addresses, and the links that leave the site or might act.
    """
    wanted: dict[Page, dict[str, Element]] = defaultdict(dict)
    for group in groups:
        wanted[group.page] |= group.links
    every = list(dict.fromkeys([*wanted, *(each.page for each in pages)]))
    buttons = {link for found in pages for link in buttons_on(found)}
    buttons -= {link for links in wanted.values() for link in links.values()}
    left = {page: links for page, links in wanted.items() if links}
    paths: list[str] = []
    while left and len(paths) < _MOST_PATHS:
        compared = list(dict.fromkeys([*left, *every]))[:_PAGES_COMPARED]
        path = max(_candidates(left), key=lambda each: _fit(each, compared, left, wanted))
        paths.append(path + "".join(dict.fromkeys(_exclusions(path, every, shunned, buttons))))
        missed = ((page, _without(links, urls_at(page, path))) for page, links in left.items())
        left = {page: links for page, links in missed if links}
    return list(dict.fromkeys(paths))


def urls_at(page: Page, path: str) -> list[str]:
    found = (url_to_follow(page, link) for link in xpaths.select(page, path))
    return list(dict.fromkeys(filter(None, found)))


def _without(links: Mapping[str, Element], urls: Collection[str]) -> dict[str, Element]:
    return {url: link for url, link in links.items() if url not in urls}


def _candidates(left: Wanted) -> list[str]:
    """Of two that fit alike, the earlier is the safer on pages that were not read."""
    first = list(next(iter(left.values())).values())
    hrefs = [link.attr("href") or "" for links in left.values() for link in links.values()]
    general = [path for link in (first[0], first[-1]) for path in xpaths.general_paths(link)]
    # One link's address says nothing of those that may join it, unless the others start alike.
    general = [path for path in general if "@href" not in path]
    start = common_start(hrefs)
    tests = ["", f"[starts-with(@href, {xpaths.literal(start)})]"] if start else [""]
    by_names = [path for path in general if not path.startswith("/html")]
    by_tags = re.sub(r"\[\d+\]", "", first[0].xpath_path())
    named = (path + test for test in tests for path in by_names)
    return list(dict.fromkeys([*named, by_tags, *general]))


def _fit(path: str, pages: Iterable[Page], left: Wanted, wanted: Wanted) -> float:
    """How well a path gives the links that are left. A missed one costs twice a surplus one."""
    fit = 0
    for page in pages:
        links = xpaths.select(page, path)
        found = {url_to_follow(page, link) or link.attr("href") for link in links}
        fit += 2 * len(found & left.get(page, {}).keys()) - len(found - wanted.get(page, {}).keys())
    return fit


def _exclusions(
    path: str, pages: Iterable[Page], shunned: Collection[str], buttons: Collection[Element]
) -> Iterator[str]:
    """A predicate against each link that the path gives, and that a run must not follow."""
    for page in pages:
        for link in xpaths.select(page, path):
            written = link.attr("href") or ""
            url = url_of(page, link)
            allowed = None if link in buttons else url_to_follow(page, link)
            may_act = link in buttons or is_action(url, link)
            if not written or written.startswith(("#", "javascript:")):
                yield "[@href][not(starts-with(@href, '#') or starts-with(@href, 'javascript:'))]"
            elif may_act and not is_action(url) and (words := collapse(link.text)):
                yield f"[normalize-space() != {xpaths.literal(words)}]"
            elif not allowed:
                is_ours = is_on_host(url, host_of(page.url))
                part = re.sub(r"\d+$", "", written) if is_ours else host_of(url)
                yield f"[not(contains(@href, {xpaths.literal(part or written)}))]"
            elif allowed in shunned or not (urlsplit(url).path.strip("/") or urlsplit(url).query):
                yield f"[@href != {xpaths.literal(written)}]"
