"""Writes a route as a plain DESDL script."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from lxml import etree
from lxml.builder import E

from desdl_scrapy.explore.apis import JsonApi, query_of, with_parameter

PATTERN_FILE, EXAMPLES_FILE = "objects.oep.json", "examples.json"

_MENU_SERVICES = ("Categories", "Subcategories", "Sections")


@dataclass
class SiteRoute:
    """How a run gets from `start` to the objects. Paths are XPath.

    Each of `menus` has the paths that lead on from one level of pages, and the last leads to the
    listings. With `details`, objects are read from the pages that this path leads to.
    """

    start: str
    menus: Sequence[Sequence[str]] = ()
    inner: Sequence[str] = ()  # from a listing to those beneath it
    next_link: str = ""
    next_button: str = ""
    details: str = ""
    renders: bool = False
    api: JsonApi | None = None
    key: list[str] = field(default_factory=list)

    def steps(self) -> list[str]:
        """The route in words."""
        if self.api:
            paged = ", page after page" * bool(self.api.paging)
            return [f"read the JSON behind {self.start}, at {self.api.page.url}{paged}"]
        steps = [f"start at {self.start}" + ", in a browser" * self.renders]
        steps += [f"follow the categories at {' and '.join(paths)}" for paths in self.menus]
        steps += [f"follow the categories inside them at {path}" for path in self.inner]
        steps += [f"turn pages by {self.next_link}"] * bool(self.next_link)
        steps += [f"turn pages by clicking {self.next_button}"] * bool(self.next_button)
        last = f"read each page at {self.details}" if self.details else "read each row of the list"
        return [*steps, last]


def script_of(route: SiteRoute, name: str) -> bytes:
    root = E.DESDL(NAME=name)
    if route.key:
        root.set("KEY", " ".join(route.key))
    if route.renders:
        root.set("BROWSER", "always")
    root.extend(_api_steps(route.api) if route.api else _page_steps(route))
    etree.indent(root)
    note = f"desdl learn patterns/{name}/{EXAMPLES_FILE} -o patterns/{name}/{PATTERN_FILE}"
    heading = (
        ""
        if route.api or "--" in name
        else f"<!-- After a change to the examples:\n     {note} -->\n"
    )
    return f"{heading}{etree.tostring(root, encoding='unicode')}\n".encode()


def _page_steps(route: SiteRoute) -> list[etree._Element]:
    services = [*_MENU_SERVICES[: len(route.menus)], "List"]
    steps = [E.INIT(SERVICE=services[0], URL=_verbatim(route.start))]
    for number, paths in enumerate(route.menus):
        loops = (_each_link(path, services[number + 1]) for path in paths)
        steps.append(E.SERVICE(*loops, NAME=services[number]))
    extract = E.EXTRACT(PATTERN=PATTERN_FILE)
    listing = E.SERVICE(
        _each_link(route.details, "Detail") if route.details else extract, NAME="List"
    )
    listing.extend(_each_link(path, "List") for path in route.inner)
    if pager := (route.next_link and f"{route.next_link}/@href") or route.next_button:
        listing.append(E.INVOKE(SERVICE="List", PATH=pager))
    return [*steps, listing, *([E.SERVICE(extract, NAME="Detail")] if route.details else [])]


def _each_link(path: str, service: str) -> etree._Element:
    loop: etree._Element = E.FOREACH(E.INVOKE(SERVICE=service, PATH="@href"), PATH=path)
    return loop


def _api_steps(api: JsonApi) -> list[etree._Element]:
    values = [
        E.VAR(NAME=name, JSON=query_of(keys), **({} if type == "text" else {"TYPE": type}))
        for name, (keys, type) in api.columns.items()
    ]
    rows = E.FOREACH(*values, E.EMIT(VARS=" ".join(api.columns)), FROM="$Rows")
    service = E.SERVICE(E.VAR(NAME="Rows", JSON=query_of(api.rows)), rows, NAME="List")
    steps = [E.INIT(SERVICE="List", URL=_verbatim(api.page.url)), service]
    if not (paging := api.paging):
        return steps
    url = "$Next"
    if paging.parameter:
        url = _verbatim(with_parameter(api.page.url, paging.parameter, "")) + url
    turn = E.INVOKE(SERVICE="List", URL=url)
    if paging.kind != "count":
        service.extend([E.VAR(NAME="Next", JSON=query_of(paging.keys)), turn])
        return steps
    count = E.VAR(NAME="Next", PATH=f"$Next + {paging.step}", TYPE="integer")
    service.append(E.IF(count, turn, TEST="$Rows"))
    return [E.PARAM(NAME="Next", DEFAULT=str(paging.first)), *steps]


def _verbatim(url: str) -> str:
    return url.replace("$", "$$")
