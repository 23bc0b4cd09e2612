"""Finds the way from a first page, through any menus, to a site's listings and their objects."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import islice
from urllib.parse import urlsplit

from desdl_scrapy.explore.links import LinkGroup, address_of, link_groups, path_to_links
from desdl_scrapy.explore.pagers import numbered_links
from desdl_scrapy.explore.visitor import Visitor
from desdl_scrapy.page.folding import fold_text
from desdl_scrapy.wrapper.suggest import SuggestedColumn, Suggestion

MOST_MENUS = 3  # between the first page and a listing

_GROUPS_TRIED = 6  # on one page
_MENUS_TRIED = 2
_CATEGORIES_READ = 4
_DETAILS_READ = 5
_PAGES_KEPT = 14  # of the visitor's allowance, for pagers and detail pages


@dataclass
class Menu:
    """The links that lead on from one level of pages, and how many pages each has on average."""

    paths: list[str]
    breadth: float


@dataclass
class Walk:
    """`menus` lead from `start` to the listings. `categories` are the first pages of some.

    `inner` has paths from a listing to further ones, which it does not itself cover.
    """

    start: Suggestion
    menus: list[Menu]
    categories: list[Suggestion]
    inner: list[str] = field(default_factory=list)
    later_pages: list[Suggestion] = field(default_factory=list)
    item_links: list[LinkGroup] = field(default_factory=list)
    details: list[Suggestion] = field(default_factory=list)
    is_last_resort: bool = False  # no products were found, and this is some other listing

    @property
    def listings(self) -> list[Suggestion]:
        return self.categories + self.later_pages


def has_prices(found: Suggestion) -> bool:
    return found.kind == "listing" and any(each.type == "price" for each in _telling(found))


def is_table(found: Suggestion, least_columns: int = 2) -> bool:
    """Whether a listing has objects, and not only links."""
    texts = [each for each in _telling(found) if each.type != "url" and len(set(each.texts)) > 1]
    return found.kind == "listing" and (len(texts) >= least_columns or has_prices(found))


def _telling(found: Suggestion) -> list[SuggestedColumn]:
    return [c for c in found.columns if not c.is_spare and 2 * len(c.cells) >= len(found.rows)]


class RouteFinder:
    def __init__(self, visitor: Visitor) -> None:
        self._visitor = visitor
        self._tried: set[str] = set()
        self._item_links: dict[str, LinkGroup] = {}  # by the address of a listing without prices

    async def walk(self, start: Suggestion) -> Walk | None:
        """A shop's products come first. Failing those, the first page's own listing does."""
        is_home = _is_home(start.page.url)
        is_whole = start.next is not None and (is_home or not has_prices(start))
        if is_table(start) and (
            is_whole or (not is_home and not has_prices(start) and is_table(start, 3))
        ):
            return await self._completed(Walk(start, [], [start]))
        entrances = [await self._home(start), start] if start.kind == "product" else [start]
        for entrance in filter(None, entrances):
            if walk := await self._from(entrance, MOST_MENUS):
                if has_prices(start) and not is_home and not self._reaches(walk, start):
                    walk = Walk(start, [], [start])
                return await self._completed(walk)
        others = [each for each in self._visitor.seen if is_table(each) and each.next]
        if best := next(filter(is_table, (start, *others)), None):
            return await self._completed(Walk(best, [], [best], is_last_resort=True))
        return None

    async def _home(self, start: Suggestion) -> Suggestion | None:
        """The topmost page that this one links up to, which need not be its host's first."""
        page = start.page
        linked = filter(None, (address_of(page, each) for each in page.document.select("a[href]")))
        above = [url for url in linked if url.endswith("/") and page.url.startswith(url)]
        return await self._visitor.visit(min(above, key=len, default=page.resolve("/") or ""))

    @staticmethod
    def _reaches(walk: Walk, start: Suggestion) -> bool:
        """Whether the walk's listings are of the same kind as the one that the user named."""
        return any(
            start.rows[0].tag == row.tag for each in walk.categories for row in each.rows[:1]
        )

    async def _from(self, page: Suggestion, menus_left: int) -> Walk | None:
        """The walk from a page whose links lead to listings, to products, or to further menus."""
        categories: list[tuple[LinkGroup, list[Suggestion]]] = []
        menus: list[tuple[LinkGroup, list[Suggestion]]] = []
        products = None
        for group in islice(filter(self._is_new, link_groups(page)), _GROUPS_TRIED):
            if self._visitor.pages_left <= _PAGES_KEPT:
                break
            if has_prices(page) and self._is_of_rows(group):
                continue
            self._tried |= group.links.keys()
            samples = await self._read(group.spread(3), until_listing=True)
            if any(map(has_prices, samples)):
                categories.append((group, samples))
            elif samples and all(each.kind == "product" for each in samples):
                products = (
                    products if products and len(products.links) > len(group.links) else group
                )
            elif samples:
                menus.append((group, samples))
        if categories:
            return await self._through(page, categories)
        is_listing = has_prices(page) or (products and len(products.links) > 1)
        if menus_left > 1 and not (is_listing and page.next):
            for group, samples in menus[: _MENUS_TRIED - bool(is_listing)]:
                for sample in samples[:2]:
                    if below := await self._from(sample, menus_left - 1):
                        above = Menu([path_to_links([group])], len(group.links))
                        return Walk(page, [above, *below.menus], below.categories, below.inner)
        if products and not has_prices(page):
            self._item_links[page.page.url] = products
        return Walk(page, [], [page]) if is_listing else None

    def _is_new(self, group: LinkGroup) -> bool:
        return not group.links.keys() <= self._tried

    @staticmethod
    def _is_of_rows(group: LinkGroup) -> bool:
        rows = set(group.source.rows)
        link = next(iter(group.links.values()))
        return link in rows or not rows.isdisjoint(link.ancestors)

    async def _read(self, urls: Sequence[str], *, until_listing: bool = False) -> list[Suggestion]:
        pages = []
        for url in urls:
            if found := await self._visitor.visit(url):
                pages.append(found)
                if until_listing and (
                    has_prices(found) or [e.kind for e in pages] == ["product"] * 2
                ):
                    break
        return pages

    async def _through(
        self, page: Suggestion, groups: Sequence[tuple[LinkGroup, list[Suggestion]]]
    ) -> Walk:
        widest = max(groups, key=lambda each: len(each[0].links))[0]
        samples = [sample for _, each in groups for sample in each]
        samples += await self._read(widest.spread(_CATEGORIES_READ))
        samples = list({each.page.url: each for each in samples}.values())
        paths = list(dict.fromkeys(path_to_links([group]) for group, _ in groups))
        breadth = len({url for group, _ in groups for url in group.links})
        walk = Walk(page, [Menu(paths, breadth)], list(filter(has_prices, samples)))
        # A category with no pager may show only a few of the products of those beneath it.
        unpaged = [each for each in samples if not each.next and each.kind != "product"]
        for sample in sorted(unpaged, key=has_prices)[:2]:
            below = await self._from(sample, 1)
            if below and below.menus and _has_other_rows(below.categories, sample):
                walk.inner += [path for path in below.menus[0].paths if path not in walk.inner]
                walk.categories += below.categories
                walk.menus[0].breadth += below.menus[0].breadth
        return walk

    async def _completed(self, walk: Walk) -> Walk:
        """Reads on in the longest listing, and reads some of the pages that its rows lead to."""
        first = max(walk.categories, key=lambda each: (each.next is not None, len(each.rows)))
        page = first
        for _ in range(2):
            if not page.next or not (following := await self._visitor.visit(page.next.url)):
                break
            walk.later_pages.append(page := following)
        if page.next and (numbered := numbered_links(page)):
            walk.later_pages += await self._read([numbered[max(numbered)]])
        walk.later_pages = list({each.page.url: each for each in walk.later_pages}.values())
        listings = sorted(walk.listings, key=lambda each: each is not first)
        groups = (self._item_links.get(each.page.url) or _row_links(each) for each in listings)
        walk.item_links = list(filter(None, groups))
        turns = (group.spread(_DETAILS_READ) for group in walk.item_links[:3])
        urls = sorted((number, url) for each in turns for number, url in enumerate(each))
        chosen = list(dict.fromkeys(url for _, url in urls))[:_DETAILS_READ]
        if _add_to_listing(await self._read(chosen[:2]), listings):
            walk.details = [e for e in await self._read(chosen) if e.kind in ("product", "detail")]
        return walk


def _is_home(url: str) -> bool:
    return not urlsplit(url).path.strip("/")


def _row_links(found: Suggestion) -> LinkGroup | None:
    """The link that most rows have, each to a page of its own."""
    groups = []
    for column in found.columns:
        links = [value.element for _, value in column.firsts if value.attribute == "href"]
        by_url = {url: link for link in links if (url := address_of(found.page, link))}
        if not column.is_list and len(by_url) >= 0.8 * len(found.rows):
            groups.append(LinkGroup(found, by_url))
    return max(groups, key=lambda group: len(group.links), default=None)


def _texts(pages: Collection[Suggestion]) -> set[str]:
    columns = (column for each in pages for column in each.columns if column.type != "url")
    return {fold_text(text) for column in columns for text in column.texts}


def _has_other_rows(pages: Sequence[Suggestion], above: Suggestion) -> bool:
    return not has_prices(above) or not _texts(pages) <= _texts([above])


def _add_to_listing(details: Sequence[Suggestion], listings: Sequence[Suggestion]) -> bool:
    """Whether pages are those of a listing's objects, and say enough more to be worth a request."""
    listed = _texts(listings)

    def adds(detail: Suggestion) -> bool:
        cells = {column.name: fold_text(column.texts[0]) for column in detail.columns}
        news = {name for name, text in cells.items() if text not in listed} - {"name", "currency"}
        if detail.kind == "product":
            return bool(news - {"price", "image"}) or not any(map(has_prices, listings))
        return detail.kind == "detail" and cells.get("name") in listed and len(news) > 2

    return bool(details) and all(map(adds, details))
