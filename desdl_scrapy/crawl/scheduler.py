"""Scrapy's scheduler, over a worker. Redirects and retries stay in memory, under their lease."""

import asyncio
from collections import deque
from functools import partial
from typing import Any, Self

from scrapy import Request, Spider, signals
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import SETTINGS_PRIORITIES
from scrapy.utils.defer import deferred_from_coro
from scrapy.utils.misc import build_from_crawler
from twisted.internet.defer import Deferred
from twisted.python.failure import Failure

from desdl_scrapy.crawl import internals, shortcuts
from desdl_scrapy.crawl.file_store import FileStore
from desdl_scrapy.crawl.flights import CHILD, FLIGHT, Flight, as_sent, request_for
from desdl_scrapy.crawl.logs import quieten_closing
from desdl_scrapy.crawl.middlewares.unchanged import NOT_MODIFIED
from desdl_scrapy.crawl.pipeline_deadlines import limit_pipelines
from desdl_scrapy.crawl.responses import describe_error
from desdl_scrapy.crawl.spider import ScriptSpider
from desdl_scrapy.errors import DesdlError, Keep, PageError
from desdl_scrapy.health.visits import Outcome
from desdl_scrapy.runs.desdlets import Desdlets
from desdl_scrapy.runs.downloads import Downloads
from desdl_scrapy.runs.invocations import LeasedInvocation, PendingInvocation
from desdl_scrapy.runs.leases import MAX_LEASES
from desdl_scrapy.runs.options import Options
from desdl_scrapy.runs.queue import RunQueue
from desdl_scrapy.runs.reader import Reader
from desdl_scrapy.runs.worker import Worker


class DatabaseScheduler(BaseScheduler):
    """It is the worker's `Fetcher` too."""

    _worker: Worker

    def __init__(self, crawler: Crawler, spider: ScriptSpider) -> None:
        self._crawler = crawler
        self._spider = spider
        self._flights = spider.flights
        self._follow_ups: deque[Request] = deque()
        self._most_unread = crawler.settings.getint("CONCURRENT_REQUESTS") or MAX_LEASES
        self._is_open = False
        self._sitemap: LeasedInvocation | None = None  # the one that is being read
        crawler.signals.connect(self._fail_invocation, signals.item_error)
        crawler.signals.connect(self._fail_invocation, signals.spider_error)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        assert isinstance(crawler.spider, ScriptSpider)
        return cls(crawler, crawler.spider)

    def open(self, spider: Spider) -> Deferred[None]:
        return deferred_from_coro(self._open())

    def close(self, reason: str) -> Deferred[None]:
        return deferred_from_coro(self._close(reason))

    def has_pending_requests(self) -> bool:
        return not (self._is_open and self._worker.is_drained) or bool(self._follow_ups)

    def enqueue_request(self, request: Request) -> bool:
        flight: Flight | None = request.meta.get(FLIGHT)
        if flight and (child := request.meta.pop(CHILD, None)):
            try:
                self._add_child(flight.invocation, as_sent(child, request))
            except PageError as error:
                flight.invocation.fail(error)
            return True
        if flight:
            flight.waiting += 1
        self._follow_ups.append(request)
        return True

    def next_request(self) -> Request | None:
        if self._follow_ups:
            self._worker.follow_ups += 1
            request = self._follow_ups.popleft()
            if flight := request.meta.get(FLIGHT):
                flight.waiting -= 1
                flight.sent.append(request)
            return request
        while flight := self._next_flight():
            [request] = flight.sent
            if flight.unchanged is None or flight.unchanged.conditions:
                return request
            stand_in = Response(request.url, NOT_MODIFIED, request=request)  # by its STAMP
            flight.task = shortcuts.scrape(self._crawler.engine, stand_in)
        return None

    @property
    def is_running(self) -> bool:
        return self._crawler.engine.running

    @property
    def site_delay(self) -> float:
        """The setting, or what AutoThrottle has raised it to."""
        slots = self._crawler.engine.downloader.slots.values()
        return max([self._crawler.settings.getfloat("DOWNLOAD_DELAY"), *(s.delay for s in slots)])

    def is_done(self, invocation: LeasedInvocation) -> bool:
        flight = self._flights[invocation]
        return not flight.waiting and internals.has_finished(self._crawler.engine, flight.sent)

    def is_at_site(self, invocation: LeasedInvocation) -> bool:
        """A plain page takes no share of the site once it has come. A browser may ask for more."""
        service = self._spider.script.service(invocation.pending.service)
        in_browser = invocation.pending.scene is not None or service.is_rendered
        return (in_browser or not self._flights[invocation].is_answered) and not self.is_done(
            invocation
        )

    def let_go(self, invocation: LeasedInvocation) -> None:
        flight = self._flights.pop(invocation)
        if invocation is self._sitemap:
            self._sitemap = None
        if not flight.is_answered:  # a user's code has refused its redirect or its retry
            invocation.counts.skipped += 1
            invocation.visit.conclude(Outcome.KEPT, "an extension refused its request")
        self._spider.items.forget(invocation)
        flight.sent, flight.response = [], None  # each is in a cycle, and collections are rare

    def wake(self) -> None:
        self._publish_stats()
        internals.wake(self._crawler.engine)

    def stop(self) -> None:
        deferred_from_coro(self._crawler.engine.close_spider_async(reason="database_error"))

    def _next_flight(self) -> Flight | None:
        if not self._is_open or internals.count_unread(self._crawler.engine) >= self._most_unread:
            return None
        is_full = self._sitemap is not None  # each may have 50,000 addresses to hold in memory
        if (invocation := self._worker.next_invocation(is_full=is_full)) is None:
            return None
        self._sitemap = None if invocation.pending.sitemap is None else invocation
        flight = self._flights[invocation] = Flight(
            invocation, self._reader, self._reader.carrier.recall(invocation)
        )
        if not shortcuts.are_new_requests_watched(self._crawler.engine):
            flight.add_child = partial(self._add_child, invocation)
        callbacks = {"callback": self._spider.read, "errback": self._spider.give_up}
        flight.sent.append(request_for(invocation.pending, {FLIGHT: flight}, **callbacks))
        return flight

    def _add_child(self, invocation: LeasedInvocation, child: PendingInvocation) -> None:
        invocation.children.append(child)
        self._worker.unstored_children += 1

    async def _open(self) -> None:
        crawler, spider, site = self._crawler, self._spider, self._spider.site
        internals.count_transfers_at_once(crawler.engine.downloader)
        shortcuts.take_shortcuts(crawler.engine)
        try:
            options = Options.from_settings(
                crawler.settings, spider.scrapyd_job, SETTINGS_PRIORITIES["cmdline"]
            )
            self._desdlets = Desdlets(site, lambda kind: build_from_crawler(kind, crawler))
            queue = await asyncio.to_thread(RunQueue, site, options, spider.report)
        except DesdlError:
            quieten_closing()
            raise
        downloads = Downloads(site.script, FileStore(crawler).download) if site.has_files else None
        self._reader = Reader(
            site, options, queue.memory, queue.extractor, self._desdlets, spider.items, downloads
        )
        limit_pipelines(crawler, options.read_seconds)
        self._worker = Worker(queue, options, spider.session, spider.report, self)
        self._is_open = True

    async def _close(self, reason: str) -> None:
        if self._is_open:
            # CLOSESPIDER_ITEMCOUNT and its like cut a run on purpose, as --limit does.
            is_cut = reason.startswith("closespider_") and reason != "closespider_errorcount"
            await self._worker.close(internals.item_pipelines(self._crawler.engine), is_cut=is_cut)
            self._spider.report.errors += await self._desdlets.close()
            self._publish_stats()

    def _publish_stats(self) -> None:
        for name, count in self._spider.report.counts.flat():
            self._crawler.stats.set_value(f"desdl/{name}", count)

    def _fail_invocation(self, response: Response | Failure | None, failure: Failure) -> None:
        """Scrapy logs an exception in a pipeline or a middleware, and goes on."""
        request: Any = getattr(response, "request", None)
        if (
            request
            and FLIGHT in request.meta
            and failure.value
            and not isinstance(failure.value, Keep)
        ):
            request.meta[FLIGHT].is_answered = True
            request.meta[FLIGHT].invocation.fail(describe_error(failure.value))
