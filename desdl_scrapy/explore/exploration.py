"""The entry point: `explore` gives a `NewSite`, whose `write` puts it in a project."""

import asyncio
from collections.abc import Callable, Iterable, Mapping
from types import MappingProxyType

from desdl_scrapy.errors import InputError
from desdl_scrapy.explore.new_site import NewSite, check_name, name_for
from desdl_scrapy.explore.planner import Planner
from desdl_scrapy.explore.plans import SitePlan
from desdl_scrapy.explore.trial import try_plan
from desdl_scrapy.explore.visitor import Visitor
from desdl_scrapy.page import urls
from desdl_scrapy.project import project_settings
from desdl_scrapy.tables.scheme import Object
from desdl_scrapy.web.addresses import login_of


def explore(
    url: str,
    name: str | None = None,
    *,
    like: Iterable[Object] | None = None,
    settings: Mapping[str, str] = MappingProxyType({}),
    progress: Callable[[str], None] = lambda message: None,
) -> NewSite:
    """Reads a few dozen pages, and writes nothing. It blocks, so a server calls it in a thread.

    `like` is a harvested table, which is read more than once. `settings` outrank the project's.
    `progress` is told of each step, and may raise to stop the work.
    Raises InputError for a bad address or name, and DesdlError if there is nothing to harvest.
    """
    url = whole_address(url)
    check_name(name := name_for(url) if name is None else name)
    visitor = Visitor(url, {**project_settings(), **settings}, progress)

    async def plan() -> SitePlan:
        try:
            return await Planner(visitor, like, progress).plan()
        finally:
            await visitor.viewer.close()

    planned = asyncio.run(plan())
    progress("Trying the script on a few pages")
    return try_plan(planned, url, name, settings)


def whole_address(typed: str) -> str:
    """An address as a browser takes it: without a scheme, it is https."""
    url = urls.resolve(typed if "://" in typed else f"https://{typed.strip()}")
    if not url or urls.scheme_of(url) not in ("http", "https"):
        raise InputError("is not a web address", at=typed, cure="give an http or https address")
    if login_of(url):
        cure = "write a script for this site, with the password in a secret PARAM"
        raise InputError("the address has a login in it, which would be written down", cure=cure)
    return url
