"""The one spider: it runs whichever script it is given."""

from collections.abc import AsyncIterator, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import BaseSettings
from twisted.python.failure import Failure

from desdl_scrapy.crawl.logs import logger, redact_logs
from desdl_scrapy.crawl.responses import (
    describe_error,
    describe_status,
    is_forbidden_by_robots,
    is_readable,
    page_of,
)
from desdl_scrapy.crawl.sightings import Sightings
from desdl_scrapy.crawl.work import WORK, Work
from desdl_scrapy.errors import DesdlError
from desdl_scrapy.page.page import Page
from desdl_scrapy.runs.extraction import Mender
from desdl_scrapy.runs.invocations import Scene, Task
from desdl_scrapy.runs.reading import Origins, Reading
from desdl_scrapy.runs.report import Report
from desdl_scrapy.runs.site import Site
from desdl_scrapy.runs.trace import Tracer
from desdl_scrapy.script.effects import Output
from desdl_scrapy.script.parser import load_script
from desdl_scrapy.script.syntax import Script
from desdl_scrapy.script.targets import Click
from desdl_scrapy.store.history.writing import Outcome
from desdl_scrapy.web.session import Session

if TYPE_CHECKING:
    from desdl_scrapy.crawl.browser import Browser

_GONE = (404, 410)


class ScriptSpider(Spider):
    script: ClassVar[Script]
    mender: Mender  # given by the scheduler, once the database is open

    def __init__(self, **arguments: str) -> None:
        # Arguments are the script's parameters, not attributes: one may well be called "name".
        super().__init__()
        self.scrapyd_job = arguments.pop("_job", None)
        own = {name: value for name, value in arguments.items() if not name.startswith("_")}
        self.site = Site(self.script, own)
        self._paged = Sightings()
        self.origins = Origins()
        self.session = Session()
        self.report = Report(self.script)
        self._driver: Browser | None = None

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        settings.setdict(dict(cls.script.settings), priority="spider")

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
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

    def read(self, response: Response) -> Iterator[Any] | AsyncIterator[Any]:
        """The callback of every request."""
        work: Work = response.meta[WORK]
        work.answered, work.response = response.request, response
        if not is_readable(response.status, self.settings):
            gone = response.status in _GONE
            work.tally["gone"] += gone
            work.fail(describe_status(response), Outcome.GONE if gone else Outcome.FAILED)
            return iter(())
        if work.task.held is not None:
            return self._after_holding(work, work.task.held)
        if isinstance(work.task.target, Click):
            return self._in_browser(work, None)
        page = page_of(response)
        if self.script.service(work.task.service).is_rendered:
            return self._in_browser(work, page)
        return self._over_http(work, page)

    def give_up(self, failure: Failure) -> None:
        """The errback of every request."""
        request: Request = failure.request  # type: ignore[attr-defined]
        work: Work = request.meta[WORK]
        work.answered = request
        assert failure.value is not None
        self.note_error(work, failure.value)

    def note_error(self, work: Work, error: BaseException) -> None:
        if is_forbidden_by_robots(error) and work.lease.depth > 0:
            work.outcome = Outcome.FAILED  # what was there is not known, but nothing went wrong
            work.tally["forbidden"] += 1
        elif is_forbidden_by_robots(error):
            work.fail("robots.txt forbids it")
        else:
            work.fail(describe_error(error))

    def reading(self, work: Work, task: Task, page: Page, scene: Scene) -> Reading:
        work.tally["pages"] += 1
        return Reading(self.site, self.origins, work, task, page, scene)

    async def closed(self, reason: str) -> None:
        if self._driver:
            await self._driver.close()

    @cached_property
    def tracer(self) -> Tracer:
        return Tracer(self.script, self.site.secrets, verbose=self.settings.getbool("DESDL_TRACE"))

    def _browser(self) -> "Browser":
        """A script that needs no browser never even imports Playwright.

        This is no property, since Scrapy's feeds read every attribute of a spider.
        """
        from desdl_scrapy.crawl.browser import Browser

        self._driver = self._driver or Browser(self.crawler)
        return self._driver

    def _over_http(self, work: Work, page: Page) -> Iterator[Any]:
        try:
            yield from self.reading(work, work.task, page, Scene(page)).run(self.tracer)
        except DesdlError as error:
            work.fail(error)

    async def _after_holding(self, work: Work, step: int) -> AsyncIterator[Any]:
        assert work.scene is not None
        if work.lease.examines:
            await self.mender.examine(work)
        work.page = work.scene.document
        reading = Reading(self.site, self.origins, work, work.task, work.page, work.scene)
        yield reading.item(Output(self.mender.steps[step], list(work.task.values.values())))

    async def _in_browser(self, work: Work, page: Page | None) -> AsyncIterator[Any]:
        try:
            from desdl_scrapy.runs.clicks import Clicks

            async with self._browser().tab() as tab:
                async for output in Clicks(self, tab, work, self._paged).read(page):
                    yield output
        except Exception as error:  # noqa: BLE001 (any download may fail, and fails this work only)
            self.note_error(work, error)


def spider_for(file: Path) -> type[ScriptSpider]:
    script = load_script(file)
    return type("ScriptSpider", (ScriptSpider,), {"name": script.name, "script": script})
