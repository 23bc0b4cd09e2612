"""Plans a site whose objects are read from the JSON behind its listings."""

from collections.abc import Iterable
from dataclasses import replace
from math import ceil

from desdl_scrapy.explore.adapting import adapt_json_table
from desdl_scrapy.explore.apis.discovery import JsonApi, find_api, with_categories
from desdl_scrapy.explore.keys import choose_key
from desdl_scrapy.explore.own_pages import OwnPages
from desdl_scrapy.explore.plans import SitePlan
from desdl_scrapy.explore.routes import SiteRoute
from desdl_scrapy.explore.sizes import SizeEstimate
from desdl_scrapy.explore.viewer import View
from desdl_scrapy.explore.visitor import Visitor
from desdl_scrapy.explore.walks import Walk
from desdl_scrapy.tables.scheme import Object


async def api_for(
    visitor: Visitor, walk: Walk, own: OwnPages, shown: View, after: View | None
) -> JsonApi | None:
    """The walk's API, if it serves every category, and has any SKU that the own pages have."""
    listing = walk.longest
    others = [each for each in walk.categories if each is not listing and each.rows]
    if len(walk.menus) > 1 or walk.inner or (walk.menus and not others):
        return None
    api = await find_api(visitor, shown, after)
    has_sku = any("sku" in each.types for each in own.pages)
    if not api or (has_sku and "sku" not in api.table.columns):
        return None
    return await with_categories(visitor, api, listing, others[0]) if others else api


def plan_with_api(
    api: JsonApi, walk: Walk, like: Iterable[Object] | None, *, has_scripted_menu: bool
) -> SitePlan | None:
    """None if the JSON has none of the columns of `like`."""
    doubts: list[str] = []
    if like is not None:
        table, doubts = adapt_json_table(like, api.table, api.answer.page)
        api = replace(api, table=table)
    if not (types := {name: column.type for name, column in api.table.columns.items()}):
        return None
    route = SiteRoute(walk.start.page.url, walk.menus, api=api)
    route.rendered = {"menus"} if has_scripted_menu else set()
    route.key = choose_key(api.table.objects_in(api.answer.page), types)
    objects = (api.total or api.page_size) + max(walk.size.objects - api.page_size, 0)
    is_least = bool(api.paging and (api.category or not api.total))
    size = SizeEstimate(objects, ceil(objects / api.page_size), is_least)
    return SitePlan(route, size, doubts=doubts)
