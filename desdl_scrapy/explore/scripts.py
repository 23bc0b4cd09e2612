"""Writes the plain DESDL script that follows a route."""

from collections.abc import Iterator, Sequence

from lxml import etree
from lxml.builder import E
from lxml.etree import _Element

from desdl_scrapy.explore.apis.scripts import api_steps
from desdl_scrapy.explore.routes import SiteRoute
from desdl_scrapy.script.template import verbatim

PATTERN_FILE, EXAMPLES_FILE = "objects.oep.json", "examples.json"

_MENU_SERVICES = ("Categories", "Subcategories", "Sections")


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
