"""Extraction from many files, folders and URLs, on all cores when that pays."""

import math
import os
import re
import signal
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from desdl_scrapy.errors import DesdlError, InputError
from desdl_scrapy.page import urls
from desdl_scrapy.page.page import Page
from desdl_scrapy.tables.scheme import Object
from desdl_scrapy.wrapper.pattern import Pattern

PAGE_SUFFIXES = (".html", ".htm", ".xhtml", ".shtml", ".xml")
LARGE_BATCH = 100  # files; fewer are done before other processes have started

_CHUNK = 32
_URL = re.compile(r"(?i)([a-z][a-z0-9+.-]+)://")


class PageResult(NamedTuple):
    source: str
    objects: list[Object]
    error: str = ""


def expand(arguments: Iterable[str]) -> list[str]:
    """URLs and files as they were given, and for a folder the pages in it, at any depth."""
    sources = []
    for argument in arguments:
        path = Path(argument)
        if scheme := _URL.match(argument):
            if scheme[1].lower() not in ("http", "https") or not urls.resolve(argument):
                cure = "give an http or https address, a file or a folder"
                raise InputError("cannot be fetched", at=argument, cure=cure)
            sources.append(argument)
        elif os.path.isdir(path):  # noqa: PTH112 (it does not raise for a name that is too long)
            sources += _pages_in(path)
        elif os.path.exists(path):  # noqa: PTH110
            sources.append(argument)
        else:
            raise InputError("there is no such file or folder", at=argument, cure="check the path")
    return sources


def _pages_in(folder: Path) -> list[str]:
    pages = [
        str(path)
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() in PAGE_SUFFIXES and not path.name.startswith(".") and path.is_file()
    ]
    if not pages:
        cause = f"has no pages ({', '.join(PAGE_SUFFIXES)})"
        raise InputError(cause, at=folder, cure="name the files themselves")
    return pages


def open_page(source: str) -> Page:
    """Its errors name the source."""
    try:
        if not _URL.match(source):
            return Page.read(Path(source))
        from desdl_scrapy.web.client import fetch_page  # which is slow to import

        return fetch_page(source)
    except DesdlError as error:
        error.at = source
        raise


def extract_all(pattern: Pattern, sources: Sequence[str]) -> Iterator[PageResult]:
    """In the order given. A page that fails is an outcome too. URLs are fetched one at a time."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    if len(sources) < LARGE_BATCH or (cores or 1) < 2 or any(map(_URL.match, sources)):
        yield from (_extract_one(pattern, source) for source in sources)
        return
    from concurrent.futures import ProcessPoolExecutor
    from functools import partial

    workers = min(cores or 1, math.ceil(len(sources) / _CHUNK))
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
