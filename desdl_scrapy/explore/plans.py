"""Works out a site's route, its pattern and its key."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from desdl_scrapy.errors import DesdlError, PageError
from desdl_scrapy.explore.adapting import adapted, adapted_table
from desdl_scrapy.explore.apis import JsonApi, find_api, with_categories
from desdl_scrapy.explore.keys import choose_key
from desdl_scrapy.explore.link_paths import addresses_at, paths_to
from desdl_scrapy.explore.listings import is_table
from desdl_scrapy.explore.own_pages import OwnPages, read_own_pages
from desdl_scrapy.explore.pagers import pager_path
from desdl_scrapy.explore.routes import Walk, find_walk
from desdl_scrapy.explore.scripts import SiteRoute
from desdl_scrapy.explore.sitemaps import Sitemap, find_sitemap
from desdl_scrapy.explore.sizes import SizeEstimate
from desdl_scrapy.explore.steadiness import asked_again, noisy_parameters, unsteady_columns
from desdl_scrapy.explore.teaching import Taught, teach
from desdl_scrapy.explore.turns import Turn, paging_button, turn
from desdl_scrapy.explore.viewer import View
from desdl_scrapy.explore.visitor import PAGES_ALLOWED_IN_BROWSER, Visitor, WallError
from desdl_scrapy.tables.scheme import Object
from desdl_scrapy.words import plural
from desdl_scrapy.wrapper.suggest import Suggestion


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
    doubts: list[str]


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
        walk = await find_walk(visitor)
        if _is_poor(walk) and any(map(_has_scripts, visitor.seen)):
            walk = await self._in_browser(walk)
        own = await read_own_pages(visitor, walk) if walk else OwnPages()
        sitemap = await find_sitemap(visitor, walk, own)
        if sitemap and (sitemap.is_enough or not walk or walk.is_last_resort):
            size = SizeEstimate(count := len(sitemap.products), count, not sitemap.is_whole)
            return await self._with_pattern(SiteRoute(sitemap=sitemap), size, sitemap.own_pages)
        if not walk or walk.is_last_resort:
            self._check_walls()
        if not walk:
            cause = f"nothing to harvest was found on {plural(len(visitor.seen), 'page')}"
            raise NothingToHarvestError(
                ", and ".join([cause, *self._forbidden()]), visitor.first_url
            )
        return await self._by_links(walk, sitemap.own_pages if sitemap else own, sitemap)

    async def _in_browser(self, plain: Walk | None) -> Walk | None:
        """The walk through the rendered pages, unless it finds nothing better than `plain`."""
        visitor = self._visitor
        self._progress("Scripts may show more, so the site is tried in a browser")
        visitor.renders, visitor.pages_left = True, PAGES_ALLOWED_IN_BROWSER
        try:
            if _worth(shown := await find_walk(visitor)) > _worth(plain):
                return shown
        except PageError as error:
            if not plain:
                raise
            self._doubts.append(f"its scripts may show more, but {error.cause}")
        visitor.renders = False
        return plain

    def _check_walls(self) -> None:
        """Where most links lead to a login or a block, that is where the objects are."""
        walls = [each for each in self._visitor.failures.values() if isinstance(each, WallError)]
        if len(walls) > 1 or (walls and len(self._visitor.seen) < 3):
            raise walls[0]

    async def _by_links(self, walk: Walk, own: OwnPages, sitemap: Sitemap | None) -> SitePlan:
        route = SiteRoute(walk.start.page.url, walk.menus, walk.inner, sitemap=sitemap)
        if self._visitor.renders:
            route.rendered = {"listings", *["menus"] * self._has_scripted_menu(walk)}
        if found := pager_path(walk.listings):
            route.next_link, misses = found
            if misses:
                self._doubts.append(f"the pager's path may be wrong on {plural(misses, 'page')}")
        listing = max(walk.categories, key=lambda each: (each.next is not None, len(each.rows)))
        size, listings = walk.size, [each for each in walk.listings if is_table(each)]
        shown, turned = await self._watch(listing, has_pager=bool(found))
        if shown and not sitemap and (api := await self._api(walk, listing, own, shown, turned)):
            return self._with_api(route, api, walk)
        if turned:
            route.next_button, route.scrolled = turned.button, turned.scrolled
            route.rendered.add("listings")  # a handler that a script has added shows in no markup
            size = size._replace(is_least=True)
            listings += filter(is_table, [turned.after.suggestion])
        elif walk.is_one_page:
            self._doubts.append("no pager and no categories were found, so one page is listed")
        return await self._with_pattern(route, size, own, walk, listings)

    def _has_scripted_menu(self, walk: Walk) -> bool:
        sent = self._visitor.sent[walk.start.page.url]
        paths = (path for menu in walk.menus for path in menu)
        return len(walk.menus) > 1 or not all(addresses_at(sent, path) for path in paths)

    async def _watch(
        self, listing: Suggestion, *, has_pager: bool
    ) -> tuple[View | None, Turn | None]:
        """A listing in the browser, and how it shows more, if its scripts may have a part in it."""
        visitor = self._visitor
        has_button = paging_button(listing) is not None
        if not visitor.renders and (has_pager or not (has_button or _has_scripts(listing))):
            return None, None
        try:
            shown = await visitor.viewer.show(visitor.sent[listing.page.url])
            can_turn = shown.suggestion.rows and not has_pager
            turned = await turn(visitor.viewer, shown.suggestion) if can_turn else None
        except PageError as error:
            self._doubts.append(f"a click or a scroll may show more rows, but {error.cause}")
            return None, None
        if has_button and not has_pager and not turned:
            self._doubts.append("a button seems to lead to more rows, but a click brought none")
        return shown, turned

    async def _api(
        self, walk: Walk, listing: Suggestion, own: OwnPages, shown: View, turned: Turn | None
    ) -> JsonApi | None:
        """It must serve every category, and have the code that a product's own page has."""
        others = [each for each in walk.categories if each is not listing and each.rows]
        if len(walk.menus) > 1 or walk.inner or (walk.menus and not others):
            return None
        api = await find_api(self._visitor, shown, turned and turned.after)
        has_code = any("sku" in each.types for each in own.pages)
        if not api or (has_code and "sku" not in api.table.columns):
            return None
        return await with_categories(self._visitor, api, listing, others[0]) if others else api

    def _with_api(self, route: SiteRoute, api: JsonApi, walk: Walk) -> SitePlan:
        if self._like is not None:
            table, doubts = adapted_table(self._like, api.table, api.answer.page)
            if not table.columns:
                raise NothingToHarvestError("it has none of the table's columns", route.start)
            api = replace(api, table=table)
            self._doubts += doubts
        types = {name: column.type for name, column in api.table.columns.items()}
        key = choose_key(api.table.objects_in(api.answer.page), types)
        route = SiteRoute(route.start, route.menus, api=api, rendered=route.rendered & {"menus"})
        total = (api.total or api.page_size) + max(walk.size.objects - api.page_size, 0)
        is_least = bool(api.paging) and (not api.total or bool(api.category))
        size = SizeEstimate(total, -(-total // api.page_size), is_least)
        return self._finished(replace(route, key=key), None, size)

    async def _with_pattern(
        self,
        route: SiteRoute,
        size: SizeEstimate,
        own: OwnPages,
        walk: Walk | None = None,
        listings: Sequence[Suggestion] = (),
    ) -> SitePlan:
        self._progress("Learning a pattern")
        taught, pages = self._taught(own.pages, () if route.sitemap else listings)
        if pages is own.pages:
            route.rendered |= {"details"} if own.are_rendered else set()
            if walk:
                route.details = paths_to(walk.object_links, [each.page for each in walk.listings])
                size = size._replace(pages=size.pages + size.objects)
        elif walk and walk.has_repeats:
            self._doubts.append("some objects are in two listings, and a feed will have them twice")
        page = pages[0].page
        again = await asked_again(self._visitor, page, renders=route.renders)
        route.noise = noisy_parameters(page, again)
        if unsteady := unsteady_columns(taught.pattern, page, again, route.noise):
            taught = taught.without(unsteady, pages) or taught
            self._doubts += [
                f"{name} is left out, as it differs at each visit" for name in unsteady
            ]
        objects = [obj for each in pages for obj in taught.pattern.extract(each.page)]
        route.key = choose_key(objects, taught.pattern.types)
        self._doubts += taught.doubts
        return self._finished(route, taught, size)

    def _taught(self, *choices: Sequence[Suggestion]) -> tuple[Taught, Sequence[Suggestion]]:
        """The pattern, and the pages that it is for: the objects' own, or else the listings."""
        if self._like is None:
            found = next(([(t, pages)] for pages in choices if pages and (t := teach(pages))), [])
        else:
            found = [(t, pages) for pages in choices if pages and (t := adapted(self._like, pages))]
        if not found:
            cause = "no pattern could be learned for its objects"
            raise NothingToHarvestError(cause, self._visitor.first_url)
        # The listings come last, and are the cheaper to read where they give as much.
        return max(reversed(found), key=lambda each: len(each[0].columns))

    def _finished(self, route: SiteRoute, taught: Taught | None, size: SizeEstimate) -> SitePlan:
        if not route.key:
            self._doubts.append("no column tells the objects apart, so the script has no KEY")
        if route.sitemap and route.sitemap.is_stamped:
            self._doubts.append(
                "the sitemap's dates are believed; if prices move without them, remove STAMP"
            )
        if route.start and (dead := self._visitor.dead):
            self._doubts.append(f"{plural(len(dead), 'link')} led nowhere, such as {dead[0]}")
        return SitePlan(route, taught, size, [*self._doubts, *self._forbidden()])

    def _forbidden(self) -> list[str]:
        return [f"robots.txt forbids some pages, such as {e}" for e in self._visitor.forbidden[:1]]


def _is_poor(walk: Walk | None) -> bool:
    return not walk or walk.is_last_resort or walk.is_one_page


def _worth(walk: Walk | None) -> tuple[bool, int]:
    return (not walk.is_last_resort, walk.size.objects) if walk else (False, 0)


def _has_scripts(found: Suggestion) -> bool:
    return found.page.document.select_one("script:not([type*=json])") is not None
