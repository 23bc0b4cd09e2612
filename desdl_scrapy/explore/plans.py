"""Works out a site's route, its pattern and its key."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from desdl_scrapy.errors import DesdlError, PageError
from desdl_scrapy.explore import xpaths
from desdl_scrapy.explore.adapting import adapted
from desdl_scrapy.explore.apis import JsonApi, find_api
from desdl_scrapy.explore.keys import choose_key
from desdl_scrapy.explore.links import path_to_links
from desdl_scrapy.explore.pagers import pager_path, paging_button
from desdl_scrapy.explore.routes import RouteFinder, Walk, is_table
from desdl_scrapy.explore.scripts import SiteRoute
from desdl_scrapy.explore.sizes import SizeEstimate, estimate
from desdl_scrapy.explore.teaching import Taught, teach
from desdl_scrapy.explore.visitor import MOST_PAGES, Visitor, WallError
from desdl_scrapy.tables.scheme import Object
from desdl_scrapy.words import plural
from desdl_scrapy.wrapper.suggest import Suggestion

_SCRIPTS = "script:not([type*=json])"


class NothingToHarvestError(DesdlError):
    def __init__(self, cause: str, url: str) -> None:
        cure = "give the address of a page that lists the objects, or teach the site in `desdl ui`"
        super().__init__(cause, at=url, cure=cure)


@dataclass
class SitePlan:
    """`taught` is None where the objects come from JSON, which needs no pattern."""

    route: SiteRoute
    taught: Taught | None
    size: SizeEstimate
    doubts: list[str] = field(default_factory=list)


class Planner:
    def __init__(
        self, visitor: Visitor, like: Iterable[Object] | None, progress: Callable[[str], None]
    ) -> None:
        self._visitor = visitor
        self._like = like
        self._progress = progress
        self._doubts: list[str] = []

    async def plan(self) -> SitePlan:
        """Plain requests are tried first, then the JSON behind a page, and the browser last."""
        visitor = self._visitor
        walk = await RouteFinder(visitor).walk(await visitor.start())
        has_scripts = any(each.page.document.select_one(_SCRIPTS) for each in visitor.seen)
        if has_scripts and (not walk or walk.is_last_resort):
            walk = await self._in_browser(walk)
        if not walk:
            cause = f"nothing to harvest was found on {plural(visitor.count, 'page')}"
            raise NothingToHarvestError(cause + self._forbidden(", and "), visitor.first_url)
        if visitor.renders and not walk.menus and not walk.details and self._like is None:
            view = await visitor.show(await visitor.get(walk.start.page.url))
            if api := await find_api(visitor, view):
                return self._for_api(api, walk)
        return await self._for_pages(walk)

    async def _in_browser(self, plain: Walk | None) -> Walk | None:
        """The walk through the rendered pages, unless it finds nothing better than `plain`."""
        visitor = self._visitor
        self._progress("No products so far, so the site is tried in a browser")
        visitor.renders, visitor.count = True, min(visitor.count, MOST_PAGES // 2)
        try:
            shown = await RouteFinder(visitor).walk(await visitor.start())
        except PageError as error:
            if not plain:
                raise
            self._doubts.append(f"its scripts may show more, but {error.cause}")
        else:
            rows = [len(each.categories[0].rows) if each else 0 for each in (plain, shown)]
            if shown and (not shown.is_last_resort or rows[1] > rows[0]):
                return shown
        visitor.renders = False
        return plain

    def _forbidden(self, lead: str = "") -> str:
        urls = self._visitor.forbidden
        return f"{lead}robots.txt forbids some pages, such as {urls[0]}" if urls else ""

    def _for_api(self, api: JsonApi, walk: Walk) -> SitePlan:
        objects = [{name: str(cell) for name, cell in each.items()} for each in api.objects()]
        key = choose_key(objects, {name: type for name, (_, type) in api.columns.items()})
        total = api.total[1] if api.total else len(objects)
        size = SizeEstimate(total, -(-total // len(objects)), bool(api.paging and not api.total))
        return self._finished(SiteRoute(walk.start.page.url, api=api, key=key), None, size)

    async def _for_pages(self, walk: Walk) -> SitePlan:
        menus = [menu.paths for menu in walk.menus]
        route = SiteRoute(walk.start.page.url, menus, walk.inner, renders=self._visitor.renders)
        await self._add_pager(route, walk)
        self._progress("Learning a pattern")
        taught, pages = self._taught(walk)
        if pages is walk.details:
            route.details = path_to_links(walk.item_links, [each.page for each in walk.listings])
        objects = [obj for each in pages for obj in taught.pattern.extract(each.page)]
        unsteady = await self._unsteady(taught, pages[0])
        route.key = choose_key(objects, taught.pattern.types, unsteady)
        self._doubts += taught.doubts
        self._doubts += [f"{name} differs from one request to the next" for name in unsteady]
        if not walk.menus and not (route.next_link or route.next_button):
            self._doubts.append("no pager and no categories were found, so one page is listed")
        size = estimate(walk, has_details=bool(route.details), has_button=bool(route.next_button))
        return self._finished(route, taught, size)

    def _finished(self, route: SiteRoute, taught: Taught | None, size: SizeEstimate) -> SitePlan:
        if not route.key:
            self._doubts.append("no column tells the objects apart, so the script has no KEY")
        return SitePlan(route, taught, size, [*self._doubts, *filter(None, [self._forbidden()])])

    async def _add_pager(self, route: SiteRoute, walk: Walk) -> None:
        if found := pager_path(walk.listings):
            route.next_link, misses = found
            if misses:
                self._doubts.append(f"the pager's path may be wrong on {plural(misses, 'page')}")
            return
        listing = max(walk.categories, key=lambda each: len(each.rows))
        if paging_button(listing) is None:
            return
        try:
            before = (
                await self._visitor.show(await self._visitor.get(listing.page.url))
            ).suggestion
            if (button := paging_button(before)) is None:
                return
            after = (await self._visitor.click(before.page, button)).suggestion
        except PageError as error:
            self._doubts.append(f"a button may lead to more rows, but {error.cause}")
            return
        if after.kind == "listing" and after.objects() != before.objects():
            route.next_button = xpaths.path_to(before.page, button)
            # Without a browser, a link to "#" would be loaded, and not clicked.
            route.renders |= button.tag == "a" and not button.attr("onclick")
            walk.later_pages.append(after)
        else:
            self._doubts.append("a button seems to lead to more rows, but a click brought none")

    def _taught(self, walk: Walk) -> tuple[Taught, Sequence[Suggestion]]:
        """The pattern, and the pages that it is for: the objects' own, or else the listings."""
        choices = list(filter(None, (walk.details, list(filter(is_table, walk.listings)))))
        if self._like is None:
            found = next(([(t, pages)] for pages in choices if (t := teach(pages))), [])
        else:
            found = [(t, pages) for pages in choices if (t := adapted(self._like, pages))]
        if not found:
            cause = "no pattern could be learned for its objects"
            raise NothingToHarvestError(cause, walk.start.page.url)
        # The listings come last, and are the cheaper to read where they give as much.
        return max(reversed(found), key=lambda each: len(each[0].columns))

    async def _unsteady(self, taught: Taught, found: Suggestion) -> list[str]:
        """The columns that a second request gives otherwise, as it does a link with a token."""
        self._visitor.session = type(self._visitor.session)()
        with suppress(PageError, WallError):
            if not self._visitor.renders:
                pages = found.page, await self._visitor.get(found.page.url)
                first, again = (
                    {(e.column, e.value) for e in taught.pattern.locate(p)} for p in pages
                )
                return sorted({name for name, _ in first} - {name for name, _ in first & again})
        return []
