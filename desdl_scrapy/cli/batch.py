"""Extraction from many files, folders and URLs, on all cores when that pays."""

import math
import os
import signal
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from desdl_scrapy.cli.pages import is_url, open_page
from desdl_scrapy.errors import DesdlError
from desdl_scrapy.tables.scheme import Object
from desdl_scrapy.wrapper.pattern import Pattern

LARGE_BATCH = 100  # files; fewer are done before other processes have started

_CHUNK = 32


class PageResult(NamedTuple):
    source: str
    objects: list[Object]
    error: str = ""


def extract_all(pattern: Pattern, sources: Sequence[str]) -> Iterator[PageResult]:
    """In the order given. A page that fails has a result too. URLs are fetched one at a time."""
    cores = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    if len(sources) < LARGE_BATCH or cores < 2 or any(map(is_url, sources)):
        yield from (_extract_one(pattern, source) for source in sources)
        return
    from concurrent.futures import ProcessPoolExecutor

    workers = min(cores, math.ceil(len(sources) / _CHUNK))
    pool = ProcessPoolExecutor(workers, initializer=_leave_interrupts)
    try:
        yield from pool.map(partial(_extract_one, pattern), sources, chunksize=_CHUNK)
    finally:
        pool.shutdown(cancel_futures=True)


def _leave_interrupts() -> None:
    """Ctrl-C is for the parent to handle."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _extract_one(pattern: Pattern, source: str) -> PageResult:
    try:
        objects = pattern.extract(open_page(source))
    except DesdlError as error:
        return PageResult(source, [], str(DesdlError(error.cause, at=source, cure=error.cure)))
    return PageResult(source, [{**each, "_page": source} for each in objects])
