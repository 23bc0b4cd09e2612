"""Cheaper routes through Scrapy's engine, to the same results. They use its private parts."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from functools import lru_cache
from inspect import isfunction
from itertools import groupby
from types import CoroutineType
from typing import Any

from pydispatch.dispatcher import getAllReceivers
from scrapy import Request
from scrapy.core.engine import ExecutionEngine
from scrapy.core.scraper import Scraper
from scrapy.http import Response
from scrapy.signalmanager import SignalManager
from scrapy.signals import request_scheduled
from scrapy.statscollectors import MemoryStatsCollector
from scrapy.utils.asyncgen import as_async_generator
from twisted.internet import endpoints
from twisted.python.failure import Failure

Method = Callable[..., Any]
Callback = Callable[[Any, Request], Awaitable[Any]]

_OUTPUTS_AT_A_TIME = 100  # a sitemap's 50,000 links must not hold up the event loop


class StatsCollector(MemoryStatsCollector):
    """Scrapy's own wraps each use of an attribute, only to warn of an old argument."""

    __getattribute__ = object.__getattribute__


def take_shortcuts(engine: ExecutionEngine) -> None:
    manager = engine.downloader.middleware
    _join_built_in(manager, "process_request", _joined_for_requests)
    _join_built_in(manager, "process_response", _joined_for_responses)
    if engine.scraper.concurrent_items == 1:
        _scrape_in_one_task(engine.scraper)
    _skip_unheard_signals(engine.signals)


def cache_host_names() -> None:
    """Twisted spells a host in IDNA for each request. Call it once Scrapy has mended that step."""
    if isfunction(spell := getattr(endpoints, "_idnaBytes", None)):
        endpoints._idnaBytes = lru_cache(spell)  # type: ignore[attr-defined]


def are_new_requests_watched(engine: ExecutionEngine) -> bool:
    """Whether a middleware or an extension would see a request on its way to the scheduler."""
    return bool(engine.scraper.spidermw.middlewares) or _is_heard(engine.signals, request_scheduled)


def scrape(engine: ExecutionEngine, response: Response) -> asyncio.Task[None]:
    """Gives the spider a response that was not downloaded. The engine counts it as under way."""
    request, scraper, slot = response.request, engine.scraper, engine._slot
    assert request and slot and scraper.slot
    active = scraper.slot.active

    async def call_back(response: Any, request: Request) -> Any:
        assert request.callback
        return await request.callback(response)

    async def run() -> None:
        try:
            await _scrape(scraper, call_back, response, request)
        finally:
            active.remove(request)
            slot.remove_request(request)
            slot.nextcall.schedule()

    slot.add_request(request)
    active.add(request)
    return asyncio.create_task(run())


def _scrape_in_one_task(scraper: Scraper) -> None:
    """Scrapy starts two tasks and a queue for each response, even to take an item at a time."""
    scrape_failure = scraper._scrape

    def scrape_either(result: Response | Failure, request: Request) -> Awaitable[None]:
        if isinstance(result, Response):
            return _scrape(scraper, scraper.call_spider_async, result, request)
        return scrape_failure(result, request)

    scraper._scrape = scrape_either  # type: ignore[method-assign,assignment]


async def _scrape(scraper: Scraper, call: Callback, response: Response, request: Request) -> None:
    output: Any
    try:
        if scraper.spidermw.middlewares:
            output = await scraper.spidermw.scrape_response_async(call, response, request)  # type: ignore[arg-type]
        else:
            output = await call(response, request)
        count = 0
        async for each in as_async_generator(output):
            await scraper._process_spidermw_output_async(each, response)
            if (count := count + 1) % _OUTPUTS_AT_A_TIME == 0:
                await asyncio.sleep(0)
    except Exception:  # noqa: BLE001 (as Scrapy treats a spider's error)
        scraper.handle_spider_error(Failure(), request, response)  # type: ignore[no-untyped-call]


def _is_heard(signals: SignalManager, signal: object) -> bool:
    return next(getAllReceivers(signals.sender, signal), None) is not None


def _skip_unheard_signals(signals: SignalManager) -> None:
    send = signals.send_catch_log

    def send_if_heard(signal: object, **arguments: Any) -> list[Any]:
        is_heard = "sender" in arguments or _is_heard(signals, signal)
        return send(signal, **arguments) if is_heard else []

    signals.send_catch_log = send_if_heard  # type: ignore[method-assign]


def _join_built_in(manager: Any, name: str, join: Callable[[Sequence[Method]], Method]) -> None:
    """Makes one method of each row of our and Scrapy's downloader middlewares.

    Scrapy's checks around a middleware cost more than most of these do. A user's keep them.
    """

    def is_built_in(method: Method) -> bool:
        package = type(getattr(method, "__self__", None)).__module__.partition(".")[0]
        is_plain = method not in manager._mw_methods_requiring_spider
        return is_plain and package in ("scrapy", "desdl_scrapy")

    methods = deque[Method]()
    for can_join, group in groupby(manager.methods[name], is_built_in):
        row = list(group)
        methods.extend([join(row)] if can_join else row)
    manager.methods[name] = methods


def _joined_for_requests(methods: Sequence[Method]) -> Method:
    async def process_request(request: Request) -> Any:
        for method in methods:
            answer = method(request)
            if type(answer) is CoroutineType:
                answer = await answer
            if answer is not None:
                return answer
        return None

    return process_request


def _joined_for_responses(methods: Sequence[Method]) -> Method:
    async def process_response(request: Request, response: Any) -> Any:
        for method in methods:
            response = method(request, response)
            if type(response) is CoroutineType:
                response = await response
            if isinstance(response, Request):
                break
        return response

    return process_response
