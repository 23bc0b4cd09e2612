"""What we need of Scrapy's private parts. Each has a test, to run when Scrapy is upgraded."""

import time
from collections.abc import Callable, Iterable
from typing import Any

from scrapy import Request
from scrapy.core.downloader import Downloader, Slot
from scrapy.core.downloader.handlers import http11
from scrapy.core.engine import ExecutionEngine
from scrapy.http import Response
from twisted.internet.defer import Deferred

from desdl_scrapy.web.messages import HEADER_NAME, MAX_HEADER_BYTES, HeadersTooLargeError


def has_finished(engine: ExecutionEngine, requests: Iterable[Request]) -> bool:
    """The end of a callback is too early: its items may still be in the pipelines."""
    return engine._slot is None or engine._slot.inprogress.isdisjoint(requests)


def count_unread(engine: ExecutionEngine) -> int:
    """How many responses are being read, or wait for that."""
    return len(engine.scraper.slot.active) if engine.scraper.slot else 0


def wake(engine: ExecutionEngine) -> None:
    """Left alone, the engine would ask its scheduler again only in five seconds."""
    from twisted.internet import reactor  # importing it sooner would install the wrong one

    if engine._slot:
        engine._slot.nextcall.schedule()
    # Each request cancels two timers, which Twisted keeps until some other timer fires.
    reactor.callLater(0, lambda: None)  # type: ignore[arg-type]


async def process_item(engine: ExecutionEngine, item: Any, response: Response | None) -> None:
    """Sends an item through all of the pipelines and the feeds, as if a spider had yielded it."""
    await engine.scraper.start_itemproc_async(item, response=response)


def item_pipelines(engine: ExecutionEngine) -> Iterable[Any]:
    return engine.scraper.itemproc.middlewares


def wrap_pipelines(engine: ExecutionEngine, wrap: Callable[[Any], Any]) -> None:
    """Replaces each pipeline's `process_item` with what `wrap` makes of it."""
    manager: Any = engine.scraper.itemproc
    methods = manager.methods["process_item"]
    for place, method in enumerate(list(methods)):
        methods[place] = wrap(method)
        if method in manager._mw_methods_requiring_spider:
            manager._mw_methods_requiring_spider.add(methods[place])


def count_transfers_at_once(downloader: Any) -> None:
    """Makes CONCURRENT_REQUESTS_PER_DOMAIN hold when there is no delay.

    Scrapy 2.19 counts a request against its host only in a later task, and until then sends the
    host's whole queue.
    """
    wait_for_download = downloader._wait_for_download

    def counted(slot: Any, request: Request, done: Deferred[Response]) -> Any:
        slot.transferring.add(request)
        return wait_for_download(slot, request, done)

    downloader._wait_for_download = counted


class PacedSlot(Slot):
    """A host's queue in the downloader, which also keeps to the pace that the host asks for.

    Neither AutoThrottle nor the jitter can shorten these waits.
    """

    crawl_delay = 0.0
    paused_until = 0.0  # by `time.monotonic`

    def download_delay(self) -> float:
        """The seconds from the last request to the next."""
        pause = self.paused_until - self.lastseen if self.paused_until > time.monotonic() else 0
        return max(super().download_delay(), self.crawl_delay, pause)

    def fail_waiting(self, error: Callable[[], Exception]) -> None:
        while self.queue:
            _, waiting = self.queue.popleft()
            waiting.errback(error())


def paced_slot(downloader: Downloader, request: Request) -> PacedSlot:
    """The slot that the request is about to join. Scrapy has no setting for its class."""
    key, slot = downloader._get_slot(request)
    if not isinstance(slot, PacedSlot):
        slot = downloader.slots[key] = PacedSlot(slot.concurrency, slot.delay, slot.jitter)
    return slot


def forget_scheme_proxy(request: Request) -> None:
    """Drops a proxy that Scrapy chose from the environment, so that it chooses again."""
    if request.meta.pop("_scheme_proxy", None):
        request.meta.pop("proxy", None)
        request.meta.pop("_auth_proxy", None)
        request.headers.pop("Proxy-Authorization", None)


def read_headers_as_a_browser(handler: http11.HTTP11DownloadHandler) -> None:
    """Makes the handler skip a malformed header, take a long one, and limit their total."""
    handler._pool._factory = _Factory


class _Parser(http11._LenientHTTPClientParser):
    MAX_LENGTH = MAX_HEADER_BYTES
    _header_bytes = 0

    def lineReceived(self, line: bytes) -> None:  # noqa: N802
        self._header_bytes += len(line) + 1
        if self._header_bytes > MAX_HEADER_BYTES:
            raise HeadersTooLargeError
        super().lineReceived(line)

    def lineLengthExceeded(self, line: bytes) -> None:  # noqa: N802
        raise HeadersTooLargeError

    def headerReceived(self, name: bytes, value: bytes) -> None:  # noqa: N802
        if HEADER_NAME.fullmatch(name := name.rstrip()):
            super().headerReceived(name, value)  # type: ignore[no-untyped-call]


class _Protocol(http11._LenientHTTP11ClientProtocol):
    def request(self, request: Any) -> Any:
        answer = super().request(request)
        self._parser.__class__ = _Parser  # as Scrapy does: Twisted names its parser's class itself
        return answer


class _Factory(http11._LenientHTTP11ClientFactory):
    def buildProtocol(self, addr: Any) -> _Protocol:  # noqa: N802
        return _Protocol(self._quiescentCallback)  # type: ignore[no-untyped-call]
