"""Scheduled web harvesting on Scrapy: DESDL scripts, extraction by example, history in SQL.

The names here are the whole public API. Each is imported when it is first used, so that a program
that only extracts does not load Scrapy.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from desdl_scrapy.crawl.addon import Addon as Addon
    from desdl_scrapy.crawl.api import run as run
    from desdl_scrapy.crawl.loader import SiteLoader as SiteLoader
    from desdl_scrapy.errors import DesdlError as DesdlError
    from desdl_scrapy.errors import Keep as Keep
    from desdl_scrapy.runs.plugins import Invocation as Invocation
    from desdl_scrapy.store.api import read_table as read_table
    from desdl_scrapy.tables.query import Nest as Nest
    from desdl_scrapy.tables.query import Project as Project
    from desdl_scrapy.tables.query import Select as Select
    from desdl_scrapy.tables.query import Unnest as Unnest
    from desdl_scrapy.tables.query import run_query as run_query
    from desdl_scrapy.tables.repository import read_repository as read_repository
    from desdl_scrapy.tables.repository import write_repository as write_repository
    from desdl_scrapy.wrapper.pattern import Pattern as Pattern

_HOMES = {
    "Addon": "crawl.addon",
    "DesdlError": "errors",
    "Invocation": "runs.plugins",
    "Keep": "errors",
    "Nest": "tables.query",
    "Pattern": "wrapper.pattern",
    "Project": "tables.query",
    "Select": "tables.query",
    "SiteLoader": "crawl.loader",
    "Unnest": "tables.query",
    "read_repository": "tables.repository",
    "read_table": "store.api",
    "run": "crawl.api",
    "run_query": "tables.query",
    "write_repository": "tables.repository",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
