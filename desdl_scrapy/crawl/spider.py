"""The one spider: it runs whichever script it is given."""

from collections.abc import AsyncIterator, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings
from twisted.python.failure import Failure

from desdl_scrapy.crawl.flights import CHILD, FLIGHT, Flight, request_for
from desdl_scrapy.crawl.logs import redact_logs
from desdl_scrapy.crawl.middlewares.unchanged import NOT_MODIFIED
from desdl_scrapy.crawl.responses import (
    PastLimitError,
    describe_error,
    describe_status,
    is_forbidden_by_robots,
    is_readable,
    page_of,
)
from desdl_scrapy.errors import DesdlError
from desdl_scrapy.health.visits import Outcome
from desdl_scrapy.logs import logger
from desdl_scrapy.page.page import Page
from desdl_scrapy.runs.invocations import LeasedInvocation, PendingInvocation
from desdl_scrapy.runs.items import Items
from desdl_scrapy.runs.options import Options
from desdl_scrapy.runs.releasing import Outgoing
from desdl_scrapy.runs.repeats import Repeats
from desdl_scrapy.runs.report import Report
from desdl_scrapy.runs.site import Site
from desdl_scrapy.runs.stored_tables import stored_objects
from desdl_scrapy.script.parser import load_script
from desdl_scrapy.script.syntax import Script
from desdl_scrapy.script.targets import Click
from desdl_scrapy.tables.scheme import Object

if TYPE_CHECKING:
    from desdl_scrapy.crawl.browser import CrawlBrowser


class ScriptSpider(Spider):
    script: ClassVar[Script]

    def __init__(self, settings: BaseSettings, /, **arguments: str) -> None:
        # Arguments are the script's parameters, not attributes: one may well be called "name".
        super().__init__()
        self.scrapyd_job = arguments.pop("_job", None)
        own = {name: value for name, value in arguments.items() if not name.startswith("_")}
        self.site = Site(self.script, own, partial(_stored_objects, settings))
        self.items = Items(self.site)
        self.flights: dict[LeasedInvocation, Flight] = {}
        self.session = self.site.first_session()
        self.report = Report(self.script)
        self._paged = Repeats()
        self._browser: CrawlBrowser | None = None

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        settings.setdict(dict(cls.script.settings), priority="spider")

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, crawler.settings, *args, **kwargs)
        if spider.site.secrets:
            redact_logs(spider.site.secrets)
        for warning in cls.script.warnings:
            logger.warning("%s", warning)
        return spider

    async def start(self) -> AsyncIterator[Request]:
        """The first pages are stored with the run itself, so the scheduler has them already."""
        nothing: tuple[Request, ...] = ()
        for request in nothing:
            yield request

    async def read(self, response: Response) -> Iterator[Any] | AsyncIterator[Any]:
        """The callback of every request."""
        flight: Flight = response.meta[FLIGHT]
        flight.is_answered, flight.response = True, response
        invocation, reader, pending = flight.invocation, flight.reader, flight.invocation.pending
        redirects = response.meta.get("redirect_reasons", ())
        outgoing: Iterable[Outgoing] = []
        if flight.unchanged and response.status == NOT_MODIFIED:
            outgoing = await reader.read_unchanged(invocation, flight.unchanged)
        elif not is_readable(response.status, self.settings):
            reader.note_status(invocation, response.status, describe_status(response))
        elif pending.sitemap is not None:
            outgoing = reader.read_sitemap(invocation, page_of(response))
        elif pending.held:
            outgoing = await reader.read_held(invocation)
        elif isinstance(pending.target, Click):
            return self._in_browser(flight, None, redirects)
        elif self.script.service(pending.service).is_rendered:
            return self._in_browser(flight, page_of(response), redirects)
        else:
            outgoing = await reader.read_page(invocation, page_of(response), redirects)
        return (_for_scrapy(flight, each) for each in outgoing)

    def give_up(self, failure: Failure) -> None:
        """The errback of every request."""
        flight: Flight = failure.request.meta[FLIGHT]  # type: ignore[attr-defined]
        flight.is_answered = True
        assert failure.value is not None
        _note_error(flight.invocation, failure.value)

    async def closed(self, reason: str) -> None:
        if self._browser:
            await self._browser.close()

    async def _in_browser(
        self, flight: Flight, page: Page | None, redirects: list[object]
    ) -> AsyncIterator[Any]:
        # A script that needs no browser never even imports Playwright.
        from desdl_scrapy.crawl.browser import CrawlBrowser
        from desdl_scrapy.runs.clicks import Clicks

        try:
            self._browser = self._browser or CrawlBrowser(self.crawler)
            async with self._browser.tab() as tab:
                clicks = Clicks(
                    flight.reader, tab, flight.invocation, self._paged, self._is_running
                )
                async for each in clicks.read(page, redirects):
                    yield _for_scrapy(flight, each)
        except Exception as error:  # noqa: BLE001 (any download may fail, and fails this page only)
            _note_error(flight.invocation, error)

    def _is_running(self) -> bool:
        return self.crawler.engine.running


def _stored_objects(settings: BaseSettings, table: str) -> Iterator[Object]:
    options = Options.from_settings(settings, None, SETTINGS_PRIORITIES["cmdline"])
    return stored_objects(options, table)


def _for_scrapy(flight: Flight, outgoing: Outgoing) -> Any:
    if not isinstance(outgoing, PendingInvocation):
        return outgoing
    if flight.add_child is None:
        return request_for(outgoing, {FLIGHT: flight, CHILD: outgoing})
    flight.add_child(outgoing)
    return None  # which Scrapy passes over


def _note_error(invocation: LeasedInvocation, error: BaseException) -> None:
    if isinstance(error, PastLimitError):
        invocation.visit.conclude(Outcome.KEPT, "the archived run stopped before it")
    elif not is_forbidden_by_robots(error):
        invocation.fail(error if isinstance(error, DesdlError) else describe_error(error))
    elif invocation.queued.depth == 0:
        invocation.fail("robots.txt forbids it")
    else:  # what was there is not known, but nothing went wrong
        invocation.visit.conclude(Outcome.KEPT, "robots.txt forbids it")
        invocation.counts.forbidden += 1


def spider_for(file: Path) -> type[ScriptSpider]:
    script = load_script(file)
    return type("ScriptSpider", (ScriptSpider,), {"name": script.name, "script": script})
