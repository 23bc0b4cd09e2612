"""Scheduled web harvesting on Scrapy: DESDL scripts, extraction by example, history in SQL.

The names here are the whole public API. Each is imported when it is first used, so that a program
that only extracts does not load Scrapy.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from desdl_scrapy.crawl.addon import Addon
    from desdl_scrapy.crawl.invocation import Invocation
    from desdl_scrapy.crawl.loader import SiteLoader
    from desdl_scrapy.errors import DesdlError
    from desdl_scrapy.wrapper.pattern import Pattern

__all__ = ["Addon", "DesdlError", "Invocation", "Pattern", "SiteLoader"]

_HOMES = {
    "Addon": "crawl.addon",
    "DesdlError": "errors",
    "Invocation": "crawl.invocation",
    "Pattern": "wrapper.pattern",
    "SiteLoader": "crawl.loader",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
