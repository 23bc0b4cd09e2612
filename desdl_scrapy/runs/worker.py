"""A worker: it leases a run's invocations, hands them to a crawler, and commits their results."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any, Protocol, TypeVar

from desdl_scrapy.errors import DesdlError, describe
from desdl_scrapy.logs import logger
from desdl_scrapy.runs.invocations import LeasedInvocation
from desdl_scrapy.runs.leases import MAX_LEASES, Leases
from desdl_scrapy.runs.options import Options
from desdl_scrapy.runs.queue import RunQueue
from desdl_scrapy.runs.report import Report
from desdl_scrapy.runs.watchdog import Watchdog
from desdl_scrapy.store.queue.invocations import Room
from desdl_scrapy.store.queue.turns import Turn, TurnResult
from desdl_scrapy.web.session import Session

T = TypeVar("T")

POLL_SECONDS = 0.1  # between turns, for a worker that has found links, or waits for others' links
BATCH_SECONDS = 0.5  # for one that has only records to commit
HEARTBEAT_SECONDS = 1.0
MAX_UNSTORED_CHILDREN = 1000  # past this, no page begins until they are committed


class Fetcher(Protocol):
    """What a worker needs of whatever fetches its pages."""

    @property
    def is_running(self) -> bool: ...

    @property
    def site_delay(self) -> float:
        """The seconds between two of the site's requests."""

    def is_done(self, invocation: LeasedInvocation) -> bool:
        """Whether its page has been read, and its records have left the pipelines."""

    def is_at_site(self, invocation: LeasedInvocation) -> bool:
        """Whether it may still send the site a request."""

    def let_go(self, invocation: LeasedInvocation) -> None:
        """It is done, and is about to be committed."""

    def wake(self) -> None:
        """An invocation may be ready."""

    def stop(self) -> None:
        """The worker cannot go on."""


class Worker:
    def __init__(
        self, queue: RunQueue, options: Options, session: Session, report: Report, fetcher: Fetcher
    ) -> None:
        self._queue = queue
        self._session = session
        self._report = report
        self._fetcher = fetcher
        self._concurrency = options.concurrency or MAX_LEASES
        # A request that waits for its host takes a place in the crawler, so some are kept free.
        most_for_host = max(options.site_concurrency, self._concurrency * 3 // 4, 1)
        self._leases = Leases(most_for_host, fetcher.is_at_site)
        self._thread = ThreadPoolExecutor(1)  # a user's code may fill the loop's own threads
        self._watchdog = Watchdog(options, self._check_in)
        self._result = TurnResult(share=0)
        self._is_starved = asyncio.Event()
        self._is_over = False
        self.follow_ups = 0  # redirects and retries since the last turn
        self.unstored_children = 0
        self._turns = asyncio.create_task(self._take_turns())

    @property
    def is_drained(self) -> bool:
        return self._result.drained

    def next_invocation(self, *, is_full: bool = False) -> LeasedInvocation | None:
        """`is_full` says that none may begin until those that are done have been committed."""
        leases = self._leases
        is_full |= self.unstored_children > MAX_UNSTORED_CHILDREN
        if is_full or not leases.has_ready:
            if self._would_gain_by_turn(is_full):
                self._is_starved.set()
            return None
        now = time.monotonic()
        if (invocation := leases.begin(self._result.share)) is None and leases.next_due > now:
            asyncio.get_running_loop().call_later(leases.next_due - now, self._fetcher.wake)
        return invocation

    async def close(self, listeners: Iterable[Any] = (), *, is_cut: bool = False) -> None:
        """Closes the run if nothing is left of it, or it `is_cut` on purpose; else leaves it."""
        self._is_over = True
        self._is_starved.set()
        await self._turns
        self._watchdog.close()
        errors = self._report.errors
        try:
            if not (self.is_drained or errors):
                await self._take_turn(last=True)
            publish = (self.is_drained or is_cut) and not errors
            await self._in_thread(partial(self._queue.finish, listeners, publish=publish))
        except DesdlError as error:
            if str(error) not in errors:
                errors.append(str(error))
        finally:
            self._thread.shutdown(wait=False)

    def _would_gain_by_turn(self, is_full: bool) -> bool:
        """A turn costs as much as several pages, so one that could bring no work can wait."""
        running, is_done = self._leases.running, self._fetcher.is_done
        if is_full or self._result.has_more:
            return any(map(is_done, running))
        return self._has_found_more() or (bool(running) and all(map(is_done, running)))

    def _has_found_more(self) -> bool:
        finders = (each for each in self._leases.running if each.children or each.held)
        return any(map(self._fetcher.is_done, finders))

    async def _take_turns(self) -> None:
        try:
            while not (self._is_over or self.is_drained):
                await self._take_turn()
                self._fetcher.wake()
                await self._pause()
        except Exception as error:  # noqa: BLE001 (with this task dead, the run would hang)
            if not isinstance(error, DesdlError):
                logger.exception("The worker failed")
            self._report.errors.append(describe(error))
            self._fetcher.stop()

    async def _pause(self) -> None:
        """Until a batch has gathered, or the crawler has nothing else to do."""
        batch_end, deadline = (time.monotonic() + s for s in (BATCH_SECONDS, HEARTBEAT_SECONDS))
        while not (self._is_over or self.is_drained) and time.monotonic() < deadline:
            with suppress(TimeoutError):
                async with asyncio.timeout(POLL_SECONDS):
                    await self._is_starved.wait()
            leases, is_starved = self._leases, self._is_starved.is_set()
            self._is_starved.clear()
            is_waiting_for_others = self._result.share is not None and not leases.has_ready
            is_due = is_starved or time.monotonic() > batch_end
            if is_waiting_for_others or not leases.running or self._has_found_more():
                return
            if is_due and any(map(self._fetcher.is_done, leases.running)):
                return

    async def _take_turn(self, *, last: bool = False) -> None:
        queue, fetcher = self._queue, self._fetcher
        done = sorted(
            filter(fetcher.is_done, self._leases.running), key=lambda each: each.queued.id
        )
        self._leases.remove(done)
        for invocation in done:
            fetcher.let_go(invocation)
        if not fetcher.is_running:
            # Stopping breaks what is under way, so such a failure is tried again on --resume.
            done = [each for each in done if not each.failures]
        entries = self._session.take_unstored().items()
        wanted, room = self._wanted(done)
        turn = Turn(
            finished=[queue.packer.finished(each) for each in done],
            session={
                queue.cipher.name_of(name): queue.cipher.encrypt(each) for name, each in entries
            },
            running=[each.queued.id for each in self._leases.running],
            ready=[each.queued.id for each in self._leases.ready()],
            wanted=0 if last else wanted,
            room=room,
            delay=fetcher.site_delay,
            follow_ups=self.follow_ups,
            is_halted=self._result.share == 0,
        )
        del done
        self.follow_ups = 0
        self.unstored_children = sum(len(each.children) for each in self._leases.running)
        self._result, leased = await self._in_thread(partial(queue.take, turn))
        if self._result.counts is not None:
            self._report.counts = self._result.counts
        if self._result.session:
            self._session.receive(map(queue.cipher.decrypt, self._result.session.values()))
        if self._result.ready_withdrawn:
            self._leases.withdraw_ready()
        self._leases.add(leased)

    def _wanted(self, done: list[LeasedInvocation]) -> tuple[int, Room | None]:
        if self._queue.is_in_order:
            return int(not (self._leases.has_ready or self._leases.running)), None
        width = min(self._result.share or self._concurrency, self._concurrency)
        return self._leases.room(width, done)

    def _in_thread(self, work: Callable[[], T]) -> Awaitable[T]:
        return asyncio.wrap_future(self._thread.submit(work))

    def _check_in(self, renew: bool) -> Future[bool]:
        return self._thread.submit(self._queue.check_in, renew)
