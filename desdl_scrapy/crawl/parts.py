"""How a Scrapy component, which is built from the crawler, gets the parts of the run it needs."""

from typing import Any

from scrapy.crawler import Crawler

from desdl_scrapy.crawl.flights import Flight
from desdl_scrapy.runs.invocations import LeasedInvocation
from desdl_scrapy.runs.items import Items
from desdl_scrapy.runs.report import Report
from desdl_scrapy.runs.site import Site
from desdl_scrapy.web.session import Session


def site_of(crawler: Crawler) -> Site:
    site: Site = _spider(crawler).site
    return site


def session_of(crawler: Crawler) -> Session:
    session: Session = _spider(crawler).session
    return session


def items_of(crawler: Crawler) -> Items:
    items: Items = _spider(crawler).items
    return items


def flights_of(crawler: Crawler) -> dict[LeasedInvocation, Flight]:
    flights: dict[LeasedInvocation, Flight] = _spider(crawler).flights
    return flights


def report_of(crawler: Crawler) -> Report:
    report: Report = _spider(crawler).report
    return report


def _spider(crawler: Crawler) -> Any:
    """Its class imports these components, so they cannot name it."""
    return crawler.spider
