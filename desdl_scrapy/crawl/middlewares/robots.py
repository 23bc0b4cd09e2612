"""Obeys robots.txt by RFC 9309. Scrapy's own middleware allows everything when the file fails."""

import asyncio
import time
from dataclasses import dataclass, field
from typing import Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest, NotConfigured
from scrapy.http.request import NO_CALLBACK
from scrapy.robotstxt import RobotParser
from scrapy.utils.misc import build_from_crawler, load_object

from desdl_scrapy.crawl.middlewares.pace import CRAWL_DELAY
from desdl_scrapy.crawl.responses import NOT_A_PAGE, ForbiddenByRobotsError, describe_error
from desdl_scrapy.errors import PageError
from desdl_scrapy.page.urls import scheme_of
from desdl_scrapy.web.profile import Profile
from desdl_scrapy.web.redirects import EndlessRedirectsError
from desdl_scrapy.web.robots import group_for, read_rules, robots_url

KEEP_SECONDS = 24 * 60 * 60  # RFC 9309, section 2.4
KEEP_FAILURE_SECONDS = 60


@dataclass
class RobotsFile:
    """What one origin's robots.txt says to us, or why it could not be read."""

    parser: RobotParser | None = None
    group: str = "*"
    failure: str = ""
    read_at: float = field(default_factory=time.monotonic)

    @property
    def is_stale(self) -> bool:
        kept = KEEP_SECONDS if self.parser else KEEP_FAILURE_SECONDS
        return time.monotonic() > self.read_at + kept


class RobotsMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._agent = Profile(crawler.settings, ()).robots_agent
        self._parser_class = load_object(crawler.settings["ROBOTSTXT_PARSER"])
        self._files: dict[str, asyncio.Task[RobotsFile]] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings.getbool("ROBOTSTXT_OBEY") or crawler.settings["DESDL_REPLAY"]:
            raise NotConfigured
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        if request.meta.get("dont_obey_robotstxt") or scheme_of(request.url) == "file":
            return
        url = robots_url(request.url)
        reading = self._files.get(url)
        if reading is None or (reading.done() and reading.result().is_stale):
            reading = self._files[url] = asyncio.create_task(self._read(url, request))
        file = await asyncio.shield(reading)
        if file.parser is None:
            raise PageError(f"{file.failure} (for robots.txt, without which nothing is fetched)")
        if not file.parser.allowed(request.url, file.group):
            self._crawler.stats.inc_value("robotstxt/forbidden")
            raise ForbiddenByRobotsError
        request.meta[CRAWL_DELAY] = file.parser.crawl_delay(file.group) or 0

    async def _read(self, url: str, first: Request) -> RobotsFile:
        try:
            rules = await self._download(url, first)
        except (EndlessRedirectsError, IgnoreRequest):  # as if there were no such file
            rules = ""
        except Exception as error:  # noqa: BLE001 (any failure of a download forbids the site)
            return RobotsFile(failure=describe_error(error))
        parser = build_from_crawler(self._parser_class, self._crawler, rules.encode())
        await self._crawler.signals.send_catch_log_async(
            signals.robots_parsed, robotparser=parser, request=first
        )
        return RobotsFile(parser, group_for(self._agent, rules))

    async def _download(self, url: str, first: Request) -> str:
        meta = {"dont_obey_robotstxt": True, NOT_A_PAGE: True}
        if "proxy" in first.meta:  # the site may be out of reach without it
            meta["proxy"] = first.meta["proxy"]
        self._crawler.stats.inc_value("robotstxt/request_count")
        request = Request(url, meta=meta, callback=NO_CALLBACK)
        response = await self._crawler.engine.download_async(request)
        self._crawler.stats.inc_value("robotstxt/response_count")
        self._crawler.stats.inc_value(f"robotstxt/response_status_count/{response.status}")
        return read_rules(response.status, response.body)
