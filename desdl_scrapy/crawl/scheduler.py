"""Scrapy's scheduler over the run's database.

It leases invocations, hands them to the engine, and commits the finished ones in batches.
Redirects and retries stay in memory, under their invocation's lease.
"""

import asyncio
import heapq
import time
from collections import deque
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple, Self

from scrapy import Request, Spider, signals
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.defer import deferred_from_coro
from twisted.internet.defer import Deferred
from twisted.python.failure import Failure

from desdl_scrapy.crawl.logs import logger, quieten_closing
from desdl_scrapy.crawl.responses import describe_error, headers_of
from desdl_scrapy.crawl.settling import Settler
from desdl_scrapy.crawl.spider import ScriptSpider
from desdl_scrapy.crawl.work import CHILD, WORK, Child, Work
from desdl_scrapy.errors import DesdlError
from desdl_scrapy.runs.queue import Ledger
from desdl_scrapy.runs.reading import request_for
from desdl_scrapy.script.targets import Fetch
from desdl_scrapy.store.queue.invocations import Lease
from desdl_scrapy.store.queue.turns import Delivery, Turn

BATCH_SECONDS = 0.1
HEARTBEAT_SECONDS = 1.0
MAX_LEASES = 256
MAX_UNSTORED_CHILDREN = 1000  # past this, no page begins until they are committed


class _Ready(NamedTuple):
    """A lease that has not begun. They go at their times, if they have any; else deepest first."""

    due: float
    height: int
    id: int
    lease: Lease


class DatabaseScheduler(BaseScheduler):
    def __init__(self, crawler: Crawler) -> None:
        assert isinstance(crawler.spider, ScriptSpider)
        self._crawler = crawler
        self._spider = crawler.spider
        self._concurrency = crawler.settings.getint("CONCURRENT_REQUESTS") or MAX_LEASES
        self._ready: list[_Ready] = []  # a heap
        self._running: set[Work] = set()
        self._follow_ups: deque[Request] = deque()
        self._unbooked = self._unstored_children = 0
        self._delivery = Delivery(share=0)
        self._is_starved = asyncio.Event()
        self._is_over = False
        self._exchanging: asyncio.Task[None] | None = None
        crawler.signals.connect(self._fail_work, signals.item_error)
        crawler.signals.connect(self._fail_work, signals.spider_error)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def open(self, spider: Spider) -> Deferred[None]:
        return deferred_from_coro(self._open())

    def close(self, reason: str) -> Deferred[None]:
        return deferred_from_coro(self._close(reason))

    def has_pending_requests(self) -> bool:
        return not self._delivery.drained or bool(self._follow_ups)

    def enqueue_request(self, request: Request) -> bool:
        if child := request.meta.pop(CHILD, None):
            request.meta[WORK].children.append(_as_sent(child, request))
            self._unstored_children += 1
        else:
            self._follow_ups.append(request)
        return True

    def next_request(self) -> Request | None:
        if self._follow_ups:
            self._unbooked += 1
            return self._follow_ups.popleft()
        if not self._ready or self._has_backlog():
            if any(map(self._is_done, self._running)):
                self._is_starved.set()
            return None
        share, due = self._delivery.share, self._ready[0].due
        if share is not None and sum(map(self._is_at_site, self._running)) >= share:
            return None
        if (early := due - time.monotonic()) > 0:
            asyncio.get_running_loop().call_later(early, self._wake_engine)
            return None
        work = self._settler.work(heapq.heappop(self._ready).lease)
        self._running.add(work)
        spider = self._spider
        return request_for(work.task, {WORK: work}, callback=spider.read, errback=spider.give_up)

    async def _open(self) -> None:
        _count_transfers_at_once(self._crawler.engine.downloader)
        try:
            self._ledger = await asyncio.to_thread(Ledger, self._spider)
        except DesdlError:
            quieten_closing()
            raise
        self._settler = Settler(self._spider.site, self._ledger.seal, self._crawler.settings)
        self._exchanging = asyncio.create_task(self._keep_exchanging())

    async def _close(self, reason: str) -> None:
        if self._exchanging is None:
            return
        self._is_over = True
        self._is_starved.set()
        await self._exchanging
        report = self._spider.report
        # CLOSESPIDER_ITEMCOUNT and its like cut a run on purpose, as --limit does.
        is_cut = reason.startswith("closespider_") and reason != "closespider_errorcount"
        try:
            if not (self._delivery.drained or report.errors):
                await self._exchange(last=True)
            publish = (self._delivery.drained or is_cut) and not report.errors
            await asyncio.to_thread(self._ledger.finish, publish=publish)
        except DesdlError as error:
            if str(error) not in report.errors:
                report.errors.append(str(error))

    async def _keep_exchanging(self) -> None:
        try:
            while not (self._is_over or self._delivery.drained):
                await self._exchange()
                self._wake_engine()
                await self._pause()
        except Exception as error:  # noqa: BLE001 (with this task dead, the run would hang)
            if not isinstance(error, DesdlError):
                logger.exception("The scheduler failed")
            self._spider.report.errors.append(describe_error(error))
            deferred_from_coro(self._crawler.engine.close_spider_async(reason="database_error"))

    async def _pause(self) -> None:
        """Until a batch has gathered, or the engine has nothing else to do."""
        deadline = time.monotonic() + HEARTBEAT_SECONDS
        while not (self._is_over or self._delivery.drained) and time.monotonic() < deadline:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._is_starved.wait(), BATCH_SECONDS)
            self._is_starved.clear()
            is_waiting_for_others = self._delivery.share is not None and not self._ready
            if is_waiting_for_others or not self._running or any(map(self._is_done, self._running)):
                return

    async def _exchange(self, *, last: bool = False) -> None:
        done = [work for work in self._running if self._is_done(work)]
        self._running.difference_update(done)
        for ticket in (ticket for work in done for ticket in work.tickets):
            del self._spider.origins[ticket]
        if not self._crawler.engine.running:
            # Stopping breaks what is under way, so such a failure is tried again on --resume.
            done = [work for work in done if not work.failures]
        seal, session = self._ledger.seal, self._spider.session
        entries = session.take_unstored().items()
        turn = Turn(
            finished=[self._settler.finished(work) for work in sorted(done, key=_lease_id)],
            session={seal.name_of(name): seal.close(entry) for name, entry in entries},
            running=[work.lease.id for work in self._running],
            ready=[each.id for each in self._ready],
            wanted=0 if last else self._wanted(len(done)),
            delay=self._site_delay(),
            follow_ups=self._unbooked,
            is_halted=self._delivery.share == 0,
        )
        self._unbooked = 0
        self._unstored_children = sum(len(work.children) for work in self._running)
        _free_memory(done)
        self._delivery = delivery = await asyncio.to_thread(self._ledger.take, turn)
        self._spider.report.tally = delivery.tally or self._spider.report.tally
        if delivery.session:
            session.receive(map(seal.open, delivery.session.values()))
        if delivery.ready_withdrawn:
            self._ready.clear()
        for lease in delivery.leases:
            due = 0.0 if lease.wait is None else time.monotonic() + lease.wait
            heapq.heappush(self._ready, _Ready(due, -lease.depth, lease.id, lease))

    def _wanted(self, just_done: int) -> int:
        """Enough to last until the next exchange, and few enough that deeper pages go first."""
        if self._spider.script.strict:
            target = 1
        else:
            width = min(self._delivery.share or self._concurrency, self._concurrency)
            target = min(width + max(width, 3 * just_done), max(MAX_LEASES, 2 * width))
        return target - len(self._ready) - len(self._running)

    def _site_delay(self) -> float:
        """The setting, or what AutoThrottle has raised it to."""
        slots = self._crawler.engine.downloader.slots.values()
        return max([self._crawler.settings.getfloat("DOWNLOAD_DELAY"), *(s.delay for s in slots)])

    def _has_backlog(self) -> bool:
        """Pages of many links arrive faster than they are read, and each fills memory as it is."""
        slot = self._crawler.engine.scraper.slot
        is_behind = slot is not None and len(slot.active) >= self._concurrency
        return is_behind or self._unstored_children > MAX_UNSTORED_CHILDREN

    def _is_done(self, work: Work) -> bool:
        """The end of a callback is too early: its items may still be in the pipelines."""
        slot = self._crawler.engine.scraper.slot
        return work.answered is not None and slot is not None and work.answered not in slot.active

    def _is_at_site(self, work: Work) -> bool:
        """A plain page takes no share of the site once it has come. A browser may ask for more."""
        if work.answered is None:
            return True
        in_browser = work.scene or self._spider.script.service(work.task.service).is_rendered
        return bool(in_browser) and not self._is_done(work)

    def _wake_engine(self) -> None:
        """Left alone, the engine would look again only in five seconds."""
        if slot := self._crawler.engine._slot:
            slot.nextcall.schedule()

    def _fail_work(self, response: Response | Failure | None, failure: Failure) -> None:
        """Scrapy logs an exception in a pipeline or a middleware, and goes on."""
        request: Any = getattr(response, "request", None)
        if request and WORK in request.meta and failure.value:
            request.meta[WORK].answered = request
            request.meta[WORK].fail(describe_error(failure.value))


def _count_transfers_at_once(downloader: Any) -> None:
    """Makes CONCURRENT_REQUESTS_PER_DOMAIN hold when there is no delay.

    Scrapy 2.19 counts a request against its host only in a later task, and until then sends the
    host's whole queue.
    """
    wait_for_download = downloader._wait_for_download

    def counted(slot: Any, request: Request, done: Deferred[Response]) -> Any:
        slot.transferring.add(request)
        return wait_for_download(slot, request, done)

    downloader._wait_for_download = counted


def _free_memory(done: list[Work]) -> None:
    from twisted.internet import reactor  # importing it sooner would install the wrong one

    for work in done:  # each is in a cycle with its request, and collections are rare
        work.children, work.records = [], []
        work.answered = work.response = work.page = None
    # Each request cancels two timers, which Twisted keeps until some other timer fires.
    reactor.callLater(0, lambda: None)  # type: ignore[arg-type]


def _lease_id(work: Work) -> int:
    return work.lease.id


@lru_cache(maxsize=64)
def _shared(headers: tuple[tuple[str, str], ...]) -> dict[str, str]:
    return dict(headers)


def _as_sent(child: Child, request: Request) -> Child:
    """A user's spider middleware may have changed the request."""
    target = child.task.target
    if isinstance(target, Fetch):
        target = replace(target, url=request.url, method=request.method, body=request.body)
        # A page's many links mostly have one set of headers, which is then kept once.
        headers = _shared(tuple(headers_of(request).items()))
        child.task = replace(child.task, target=target, headers=headers)
    return child
