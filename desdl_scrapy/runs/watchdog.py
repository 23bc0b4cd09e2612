"""A thread that looks after a worker whose event loop is blocked.

While a page is within its deadline, it keeps the worker's leases. Past that, it interrupts the
page. It ends a process that cannot be interrupted, so that the page is set aside like any other
that kills its workers.
"""

import asyncio
import atexit
import faulthandler
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from types import FrameType
from typing import NoReturn

from desdl_scrapy.errors import Interruption
from desdl_scrapy.logs import logger
from desdl_scrapy.runs import deadline
from desdl_scrapy.runs.deadline import TICK_SECONDS, Deadline
from desdl_scrapy.runs.options import Options

_LONGEST_TICK = 1.0  # after a longer one, the process was probably suspended
_BLOCKED_SECONDS = 0.5  # without an answer from the loop
_COURTESY_SECONDS = 0.01


class Watchdog:
    """`check_in(renew)` finds out whether the worker still has its leases, and may renew them."""

    def __init__(self, options: Options, check_in: Callable[[bool], Future[bool]]) -> None:
        self._options = options
        self._check_in = check_in
        self._checking: Future[bool] | None = None
        self._loop = asyncio.get_running_loop()
        self._blocked = 0.0  # seconds since the loop last answered
        self._is_closed = threading.Event()
        is_main = threading.current_thread() is threading.main_thread()
        self._has_signals = is_main and hasattr(signal, "setitimer") and options.read_seconds > 0
        if self._has_signals:
            self._install_signals()
        self._thread = threading.Thread(target=self._watch, name="watchdog", daemon=True)
        self._thread.start()
        atexit.register(self.close)

    def close(self) -> None:
        atexit.unregister(self.close)
        self._is_closed.set()
        self._thread.join()
        if self._has_signals:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            signal.setitimer(signal.ITIMER_PROF, 0)

    def _install_signals(self) -> None:
        """SIGALRM is left to a user's own timeouts."""
        signal.signal(signal.SIGVTALRM, _interrupt)
        # A search with `re` lets no other thread run, but it does run signal handlers.
        signal.setitimer(signal.ITIMER_VIRTUAL, TICK_SECONDS, TICK_SECONDS)
        with suppress(RuntimeError):  # there is no standard error
            faulthandler.register(signal.SIGPROF, sys.__stderr__ or 2, chain=True)
        self._postpone_death()

    def _postpone_death(self) -> None:
        """Native code may stop this thread too. Then the system ends the process, by SIGPROF."""
        seconds = self._options.read_seconds + self._options.lease_seconds
        signal.setitimer(signal.ITIMER_PROF, seconds)

    def _watch(self) -> None:
        before = time.monotonic()
        while not (self._is_closed.wait(TICK_SECONDS) or self._loop.is_closed()):
            elapsed = min(time.monotonic() - before, _LONGEST_TICK)
            before = time.monotonic()
            if self._has_signals:
                self._postpone_death()
            if page := Deadline.running:
                page.spent += elapsed
                self._enforce(page)
            self._blocked += elapsed
            if self._blocked > _BLOCKED_SECONDS:
                self._stand_in(is_reading=page is not None)
            with suppress(RuntimeError):  # the loop has just closed
                self._loop.call_soon_threadsafe(self._answer)

    def _answer(self) -> None:
        self._blocked, self._checking = 0.0, None

    def _enforce(self, page: Deadline) -> None:
        if page.overtime > self._options.lease_seconds:
            _abort("a page is past DESDL_READ_TIMEOUT, and its reading cannot be interrupted")
        if page.overtime and self._has_signals:
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGVTALRM)

    def _stand_in(self, *, is_reading: bool) -> None:
        """What blocks the loop outside a page's reading has no deadline, and so renews no lease."""
        if (checking := self._checking) and not checking.done():
            return
        is_dropped = checking and not checking.exception() and not checking.result()
        if is_dropped and self._blocked > self._options.lease_seconds:
            _abort("the worker is stuck, and its leases have passed on or its run has ended")
        self._checking = self._check_in(is_reading)


def _interrupt(number: int, frame: FrameType | None) -> None:
    page = Deadline.running
    if page is None or frame is None or frame.f_globals is vars(deadline):
        return
    if page.overtime:
        raise Interruption
    if page.spent > _BLOCKED_SECONDS:
        time.sleep(_COURTESY_SECONDS)  # so that a heartbeat gets through


def _abort(cause: str) -> NoReturn:
    logger.error("The worker exits: %s", cause)
    faulthandler.dump_traceback(sys.__stderr__ or 2)
    os._exit(1)
