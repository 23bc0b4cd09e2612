"""Works out a site's route, its pattern and its key."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from desdl_scrapy.errors import PageError
from desdl_scrapy.explore.adapting import adapt_pattern
from desdl_scrapy.explore.api_plans import api_for, plan_with_api
from desdl_scrapy.explore.buttons import row_buttons
from desdl_scrapy.explore.entrances import find_walk
from desdl_scrapy.explore.keys import choose_key
from desdl_scrapy.explore.link_paths import paths_to, urls_at
from desdl_scrapy.explore.links import links_to_alike
from desdl_scrapy.explore.listings import is_table
from desdl_scrapy.explore.more_rows import MoreRows, more_rows, paging_button
from desdl_scrapy.explore.own_pages import PAGES_READ, OwnPages, read_objects, read_own_pages
from desdl_scrapy.explore.pagers import pager_path
from desdl_scrapy.explore.plans import NothingToHarvestError, SitePlan
from desdl_scrapy.explore.routes import SiteRoute
from desdl_scrapy.explore.sampling import spread
from desdl_scrapy.explore.sitemaps import Sitemap, find_sitemap
from desdl_scrapy.explore.sizes import SizeEstimate
from desdl_scrapy.explore.steadiness import fetch_again, noisy_parameters, unsteady_columns
from desdl_scrapy.explore.teaching import Taught, teach
from desdl_scrapy.explore.viewer import View
from desdl_scrapy.explore.visitor import PAGES_ALLOWED_IN_BROWSER, Visitor, WallError
from desdl_scrapy.explore.walks import Walk
from desdl_scrapy.tables.scheme import Object
from desdl_scrapy.words import plural
from desdl_scrapy.wrapper.suggest import Suggestion


class Planner:
    def __init__(
        self, visitor: Visitor, like: Iterable[Object] | None, progress: Callable[[str], None]
    ) -> None:
        self._visitor = visitor
        self._like = like
        self._progress = progress
        self._doubts: list[str] = []

    async def plan(self) -> SitePlan:
        """Raises DesdlError if there is nothing to harvest."""
        plan = await self._best_plan()
        plan.doubts += [*self._doubts, *self._doubts_about(plan.route), *self._robots_doubts()]
        return plan

    async def _best_plan(self) -> SitePlan:
        visitor = self._visitor
        walk = await find_walk(visitor)
        is_poor = not walk or walk.is_last_resort or walk.is_one_page
        if is_poor and any(map(_has_scripts, visitor.seen)):
            walk = await self._in_browser(walk)
        own = await read_own_pages(visitor, walk) if walk else OwnPages()
        sitemap = await find_sitemap(visitor, walk, own)
        if sitemap and (sitemap.is_enough or not walk or walk.is_last_resort):
            return await self._by_sitemap(sitemap)
        start = await visitor.start()
        if start.kind == "product" and (not walk or (walk.start is start and walk.is_one_page)):
            return await self._from_product_to_product(start)
        if not walk or walk.is_last_resort:
            self._check_walls()
        if not walk:
            causes = [f"nothing to harvest was found on {plural(len(visitor.seen), 'page')}"]
            causes += [*self._doubts, *self._robots_doubts()]
            raise NothingToHarvestError(", and ".join(causes), start.page.url)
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
            self._doubts.append(f"its scripts may show more, but {error.cause}")
        visitor.renders = False
        return plain

    def _check_walls(self) -> None:
        """Where most links lead to a login or a block, that is where the objects are."""
        walls = [each for each in self._visitor.failures.values() if isinstance(each, WallError)]
        if len(walls) > 1 or (walls and len(self._visitor.seen) < 3):
            raise walls[0]

    async def _by_sitemap(self, sitemap: Sitemap) -> SitePlan:
        count, own = len(sitemap.products), sitemap.own_pages
        route = SiteRoute(sitemap=sitemap, rendered={"details"} if own.are_rendered else set())
        plan = SitePlan(route, SizeEstimate(count, count, is_least=not sitemap.is_whole))
        return await self._with_pattern(plan, *self._teach(own.pages))

    async def _from_product_to_product(self, start: Suggestion) -> SitePlan:
        groups, renders = links_to_alike(start), self._visitor.renders
        urls = [url for group in groups for url in spread(group.links)][: PAGES_READ - 1]
        pages = [start, *await read_objects(self._visitor, urls, renders=renders)]
        route = SiteRoute(start.page.url, rendered={"listings"} if renders else set())
        route.inner = paths_to(groups) if pages[1:] else ()
        plan = SitePlan(route, SizeEstimate(len(pages), len(pages), is_least=bool(route.inner)))
        plan.doubts.append("no listing was found, so only products that others link to are read")
        return await self._with_pattern(plan, *self._teach(pages))

    async def _by_links(self, walk: Walk, own: OwnPages, sitemap: Sitemap | None) -> SitePlan:
        """A plan that follows the walk. It reads the JSON behind the listings, if it can."""
        visitor, has_scripted_menu = self._visitor, self._has_scripted_menu(walk)
        route = SiteRoute(walk.start.page.url, walk.menus, walk.inner, sitemap=sitemap)
        route.next_link, misses = pager_path(walk.listings)
        shown, more = await self._watch(walk.longest, has_pager=bool(route.next_link))
        if shown and not sitemap:
            api = await api_for(visitor, walk, own, shown, more and more.after)
            plan = api and plan_with_api(api, walk, self._like, has_scripted_menu=has_scripted_menu)
            if plan:
                return plan
        plan, listings = SitePlan(route, walk.size), list(walk.listings)
        plan.doubts += [
            f"{e} is left out, as its objects are listed elsewhere" for e in walk.left_out
        ]
        if not walk.object_links and any(map(row_buttons, listings)):
            plan.doubts.append("the rows' links may be buttons, so no object's own page is read")
        if misses:
            plan.doubts.append(f"the pager's path may be wrong on {plural(misses, 'page')}")
        if more:
            route.next_button, route.scrolled = more.button, more.scrolled
            plan.size = plan.size._replace(is_least=True)
            listings.append(more.after.suggestion)
        elif walk.is_one_page:
            plan.doubts.append("no pager and no categories were found, so one page is listed")
        if has_scripted_menu:
            route.rendered.add("menus")
        if visitor.renders or more:  # no markup tells a run that a script takes the click
            route.rendered.add("listings")
        taught, pages = self._teach(own.pages, [] if sitemap else list(filter(is_table, listings)))
        if pages is own.pages:
            route.details = paths_to(walk.object_links, walk.listings)
            route.rendered |= {"details"} if own.are_rendered else set()
            plan.size = plan.size._replace(pages=plan.size.pages + plan.size.objects)
            plan.doubts += own.doubts(walk)
        elif walk.has_repeats:
            plan.doubts.append("some objects are in two listings, so a feed will have them twice")
        return await self._with_pattern(plan, taught, pages)

    def _has_scripted_menu(self, walk: Walk) -> bool:
        if not self._visitor.renders or not walk.menus:
            return False
        sent = self._visitor.as_sent(walk.start.page)
        return len(walk.menus) > 1 or not all(urls_at(sent, path) for path in walk.menus[0])

    async def _watch(
        self, listing: Suggestion, *, has_pager: bool
    ) -> tuple[View | None, MoreRows | None]:
        """A listing in the browser, and how it shows more, if its scripts may have a part in it."""
        visitor = self._visitor
        has_button = paging_button(listing) is not None
        if not visitor.renders and (has_pager or not (has_button or _has_scripts(listing))):
            return None, None
        try:
            shown = await visitor.viewer.show(visitor.as_sent(listing.page))
            may_grow = shown.suggestion.rows and not has_pager
            more = await more_rows(visitor.viewer, shown.suggestion) if may_grow else None
        except PageError as error:
            self._doubts.append(f"a click or a scroll may show more rows, but {error.cause}")
            return None, None
        if has_button and not has_pager and not more:
            self._doubts.append("a button seems to lead to more rows, but a click brought none")
        return shown, more

    def _teach(self, *choices: Sequence[Suggestion]) -> tuple[Taught, Sequence[Suggestion]]:
        """A pattern for the first of some sets of pages that gives one, and that set.

        With `like`, the set that gives most of the columns wins. In a tie the later one does, since
        it takes fewer requests.
        """
        self._progress("Learning a pattern")
        found = []
        for pages in filter(None, choices):
            if taught := teach(pages) if self._like is None else adapt_pattern(self._like, pages):
                found.append((taught, pages))
                if self._like is None:
                    break
        if not found:
            cause = "no pattern could be learned for its objects"
            raise NothingToHarvestError(cause, self._visitor.first_url)
        return max(reversed(found), key=lambda each: len(each[0].columns))

    async def _with_pattern(
        self, plan: SitePlan, taught: Taught, pages: Sequence[Suggestion]
    ) -> SitePlan:
        """Leaves out what would be a change in every run, and chooses the key."""
        route, page = plan.route, pages[0].page
        again = await fetch_again(self._visitor, page, renders=route.renders)
        route.noise = noisy_parameters(page, again)
        if unsteady := unsteady_columns(taught.pattern, page, again, route.noise):
            taught = taught.without(unsteady, pages) or taught
            plan.doubts += [f"{name} differs at each visit, and is left out" for name in unsteady]
        objects = [obj for each in pages for obj in taught.pattern.extract(each.page)]
        route.key = choose_key(objects, taught.pattern.types)
        plan.taught = taught
        plan.doubts += taught.doubts
        return plan

    def _doubts_about(self, route: SiteRoute) -> Iterator[str]:
        if not route.key:
            yield "no column tells the objects apart, so the script has no KEY"
        if route.sitemap and route.sitemap.is_stamped:
            yield "the sitemap's dates are believed; if prices move without them, remove STAMP"
        if route.start and (dead := self._visitor.dead):
            cause = self._visitor.failures[dead[0]].cause
            yield f"{plural(len(dead), 'link')} led nowhere, such as {dead[0]} ({cause})"

    def _robots_doubts(self) -> list[str]:
        return [f"robots.txt forbids some pages, such as {e}" for e in self._visitor.forbidden[:1]]


def _worth(walk: Walk | None) -> tuple[bool, int]:
    return (not walk.is_last_resort, walk.size.objects) if walk else (False, 0)


def _has_scripts(found: Suggestion) -> bool:
    return found.page.document.select_one("script:not([type*=json])") is not None
