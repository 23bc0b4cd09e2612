"""A site's route, and the plain DESDL script that follows it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from lxml import etree
from lxml.builder import E
from lxml.etree import _Element

from desdl_scrapy.explore.apis import JsonApi
from desdl_scrapy.explore.apis.scripts import api_steps
from desdl_scrapy.explore.sitemaps import Sitemap
from desdl_scrapy.script.template import verbatim

PATTERN_FILE, EXAMPLES_FILE = "objects.oep.json", "examples.json"

_MENU_SERVICES = ("Categories", "Subcategories", "Sections")


@dataclass
class SiteRoute:
    """How a run gets to the objects: by links from `start`, by a sitemap, or by both.

    Each of `menus` has the paths that lead on from one level of pages, and the last leads to the
    listings. With `details`, objects are read from the pages that those paths lead to.
    """

    start: str = ""
    menus: Sequence[Sequence[str]] = ()
    inner: Sequence[str] = ()  # from a listing to those beneath it
    next_link: str = ""
    next_button: str = ""
    scrolled: str = ""
    details: Sequence[str] = ()
    sitemap: Sitemap | None = None
    api: JsonApi | None = None
    rendered: set[str] = field(default_factory=set)  # "menus", "listings" and "details"
    noise: Sequence[str] = ()  # query parameters that differ from one visit to the next
    key: list[str] = field(default_factory=list)

    @property
    def renders(self) -> bool:
        """Whether the pages that have the objects need a browser."""
        return ("details" if self.details or self.sitemap else "listings") in self.rendered

    def steps(self) -> list[str]:
        """The route in words."""
        return list(self._steps())

    def _steps(self) -> Iterator[str]:
        if self.sitemap:
            matching = f" that matches {self.sitemap.match}" * bool(self.sitemap.match)
            yield f"read each page{matching} in the sitemap at {self.sitemap.url}"
        if not self.start:
            return
        yield f"start at {self.start}" + ", in a browser" * bool(self.rendered)
        yield from (f"follow the categories at {' and '.join(paths)}" for paths in self.menus)
        yield from (f"follow further pages of the same kind at {path}" for path in self.inner)
        if self.api:
            paged = ", page after page" * bool(self.api.paging)
            yield f"read the JSON behind the list, as at {self.api.call.url}{paged}"
            return
        if self.next_link or self.next_button:
            yield f"turn pages by {self.next_link or f'clicking {self.next_button}'}"
        if self.scrolled:
            yield "scroll until no more rows come"
        yield from (f"read each page at {path}" for path in self.details)
        if not self.details:
            yield "read the objects on each of those pages"


def script_of(route: SiteRoute, name: str) -> bytes:
    root = E.DESDL(NAME=name)
    if route.key:
        root.set("KEY", " ".join(route.key))
    if route.noise:
        root.set("STRIP", " ".join(route.noise))
    if route.api:
        paths = [path for menu in route.menus for path in menu]
        root.extend(api_steps(route.api, route.start, paths, renders=bool(route.rendered)))
    else:
        root.extend([*_inits(route), *_services(route)])
    etree.indent(root)
    learn = f"desdl learn patterns/{name}/{EXAMPLES_FILE} -o patterns/{name}/{PATTERN_FILE}"
    can_comment = not route.api and "--" not in name  # which a comment may not hold
    note = f"<!-- After a change to the examples:\n     {learn} -->\n" * can_comment
    return f"{note}{etree.tostring(root, encoding='unicode')}\n".encode()


def _inits(route: SiteRoute) -> Iterator[_Element]:
    if sitemap := route.sitemap:
        init = E.INIT(SERVICE="Detail", SITEMAP=verbatim(sitemap.url))
        if sitemap.match:
            init.set("MATCH", sitemap.match)
        if sitemap.is_stamped:
            init.set("STAMP", "lastmod")
        yield init
    if route.start:
        yield E.INIT(
            SERVICE=_MENU_SERVICES[0] if route.menus else "List", URL=verbatim(route.start)
        )


def _services(route: SiteRoute) -> Iterator[_Element]:
    def service(name: str, part: str, *steps: _Element) -> _Element:
        browser = {"BROWSER": "always"} if part in route.rendered else {}
        made: _Element = E.SERVICE(*steps, NAME=name, **browser)
        return made

    names = [*_MENU_SERVICES[: len(route.menus)], "List"]
    for number, paths in enumerate(route.menus):
        yield service(names[number], "menus", *_each_link(paths, names[number + 1]))
    if route.start:
        yield service("List", "listings", *_listing_steps(route))
    if route.details or route.sitemap:
        yield service("Detail", "details", E.EXTRACT(PATTERN=PATTERN_FILE))


def _listing_steps(route: SiteRoute) -> Iterator[_Element]:
    yield from _each_link(route.details, "Detail") or [E.EXTRACT(PATTERN=PATTERN_FILE)]
    yield from _each_link(route.inner, "List")
    if route.scrolled:
        yield E.INVOKE(SERVICE="List", SCROLL=route.scrolled)
    elif route.next_link or route.next_button:
        yield E.INVOKE(SERVICE="List", PATH=route.next_button or f"{route.next_link}/@href")


def _each_link(paths: Sequence[str], service: str) -> list[_Element]:
    return [E.FOREACH(E.INVOKE(SERVICE=service, PATH="@href"), PATH=path) for path in paths]
