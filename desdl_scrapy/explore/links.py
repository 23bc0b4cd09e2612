"""The groups of links on a page, such as a menu or a grid of products, and paths to them."""

import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from desdl_scrapy.explore import xpaths
from desdl_scrapy.explore.manners import is_action, is_file, is_on_site, site_of
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.tree import Element, ancestors, visible_text
from desdl_scrapy.page.urls import without_fragment
from desdl_scrapy.wrapper import names
from desdl_scrapy.wrapper.suggest import Suggestion
from desdl_scrapy.wrapper.suggest.outline import Outline

_ABOUT_THE_SITE = re.compile(
    r"""(?ix)(?:^|/|=)(?:about|contact|terms|privacy|legal|help|faq|support|info|polic(?:y|ies)
    |(?:my[-_]?)?account|login|sign[-_]?(?:in|up)|register|search|newsletter|cookies?|shipping
    |delivery|returns|impressum|datenschutz|agb|kontakt|sitemap|customer)(?:[-_]us)?(?:[/.?&]|$)"""
)
_CATALOGUE = re.compile(
    r"(?i)categor|kategor|collection|catalog|katalog|department|shop|store|product|produ[ki]t|/c/"
)
_REARRANGING = re.compile(r"(?i)[?&](?:sort|order|dir|view|limit|filter|lang|currency)\w*[=\[]")


@dataclass(frozen=True)
class LinkGroup:
    """Links in the same markup, to addresses of the same shape: the first link to each address."""

    source: Suggestion
    links: dict[str, Element]

    @property
    def promise(self) -> float:
        """How likely the links are to be categories, before any is followed."""
        urls, first = list(self.links), next(iter(self.links.values()))
        around = " ".join(f"{each.tag} {each.attr('class') or ''}" for each in ancestors(first))
        words = set(names.words(around))
        return (
            min(len(urls), 6) / 6
            + sum(bool(_CATALOGUE.search(_target(url))) for url in urls) / len(urls)
            + bool(words & {"nav", "menu", "navigation", "categories", "category"})
            - 2 * ("footer" in words)
        )

    def spread(self, most: int) -> list[str]:
        """Addresses from all along the group."""
        urls = list(self.links)
        return urls[:: max(len(urls) // most, 1)][:most]


def link_groups(source: Suggestion) -> list[LinkGroup]:
    """The links that lead on through the site, the most promising first."""
    page = source.page
    pager = source.next and _without_numbers(source.next.url)
    groups: dict[Hashable, dict[str, Element]] = defaultdict(dict)
    for box in Outline(page).boxes:
        if box.tag == "a" and (url := address_of(page, box.element)) and _leads_on(url, page):
            is_paging = _without_numbers(url) == pager and len(box.text) < 5
            if not is_paging and box.element != (source.next and source.next.element):
                shape = xpaths.address_shape(page, box.element), _script_name(url)
                groups[box.lineage, str(shape)].setdefault(url, box.element)
    distinct = {frozenset(links): links for links in reversed(groups.values())}
    found = [LinkGroup(source, links) for links in reversed(distinct.values())]
    return sorted(found, key=lambda group: -group.promise)


def address_of(page: Page, link: Element) -> str | None:
    """Where a link leads, if it may be followed."""
    url = without_fragment(page.resolve(link.attr("href") or "") or "")
    is_allowed = is_on_site(url, site_of(page.url)) and not is_action(url, link)
    return url if is_allowed and not is_file(url) else None


def _leads_on(url: str, page: Page) -> bool:
    target = _target(url)
    is_up = not urlsplit(url).query and url.endswith("/") and page.url.startswith(url)
    if is_up or url == without_fragment(page.url):
        return False
    return not _ABOUT_THE_SITE.search(target) and not _REARRANGING.search(target)


def _target(url: str) -> str:
    address = urlsplit(url)
    return unquote(address.path + "?" * bool(address.query) + address.query)


def _script_name(url: str) -> str:
    """In list.asp?id=3 it is the last part of the path that tells what kind of page it is."""
    return urlsplit(url).path if urlsplit(url).query and "." in urlsplit(url).path else ""


def _without_numbers(url: str) -> str:
    return re.sub(r"\d+", "", without_fragment(url))


def addresses_at(page: Page, path: str) -> list[str]:
    found = (address_of(page, link) for link in xpaths.select(page, path))
    return list(dict.fromkeys(filter(None, found)))


def path_to_links(groups: Sequence[LinkGroup], pages: Collection[Page] = ()) -> str:
    """The path that best gives the groups' addresses, and on no page gives a forbidden link."""
    first = groups[0]

    def fit(path: str) -> float:
        total = 0.0
        for group in groups:
            page, wanted = group.source.page, group.links.keys()
            links = xpaths.select(page, path)
            found = {address_of(page, link) or link.attr("href") for link in links}
            total += len(wanted & found) / len(wanted) - 0.6 * len(found - wanted) / (
                len(found) or 1
            )
        return total

    ends = list(first.links.values())
    paths = (path for link in (ends[0], ends[-1]) for path in xpaths.general_paths(link))
    path = max(dict.fromkeys(paths), key=fit)
    return path + "".join(_exclusions(path, {*pages, *(each.source.page for each in groups)}))


def _exclusions(path: str, pages: Collection[Page]) -> Iterator[str]:
    """Tests that shut out the links which a run must not follow."""
    tests: dict[str, None] = {}
    for page in sorted(pages, key=lambda each: each.url):
        for link in xpaths.select(page, path):
            written = link.attr("href") or ""
            url = page.resolve(written) or ""
            if not written or written.startswith(("#", "javascript:")):
                tests["[@href][not(starts-with(@href, '#') or starts-with(@href, 'java'))]"] = None
            elif is_action(url, link) and not is_action(url) and visible_text(link):
                tests[f"[not({xpaths.literal(visible_text(link))} = normalize-space())]"] = None
            elif not address_of(page, link):
                is_ours = is_on_site(url, site_of(page.url))
                part = re.sub(r"\d.*", "", written) if is_ours else site_of(url) or written
                tests[f"[not(contains(@href, {xpaths.literal(part or written)}))]"] = None
            elif not urlsplit(url).path.strip("/") and not urlsplit(url).query:
                tests[f"[@href != {xpaths.literal(written)}]"] = None
    yield from tests
