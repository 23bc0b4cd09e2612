"""How a Scrapy component, which is built from the crawler, gets the parts of the run it needs."""

from typing import Any

from scrapy.crawler import Crawler

from desdl_scrapy.runs.site import Site
from desdl_scrapy.web.session import Session


def site_of(crawler: Crawler) -> Site:
    site: Site = _spider(crawler).site
    return site


def session_of(crawler: Crawler) -> Session:
    session: Session = _spider(crawler).session
    return session


def _spider(crawler: Crawler) -> Any:
    """Its class imports these components, so they cannot name it."""
    return crawler.spider
