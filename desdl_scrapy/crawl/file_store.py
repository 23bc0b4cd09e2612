"""Fetches a record's files with the run's manners and session, into Scrapy's FILES_STORE."""

import asyncio
import hashlib
import io
import mimetypes
import re
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK
from scrapy.utils.defer import ensure_awaitable

from desdl_scrapy.crawl.responses import (
    NOT_A_PAGE,
    describe_error,
    describe_status,
    is_forbidden_by_robots,
    page_of,
)
from desdl_scrapy.errors import PageError
from desdl_scrapy.script.targets import Fetch, source_headers

_REMEMBERED_FILES = 10_000  # so that a picture which many records share is fetched once
_ABSENT = (404, 410)
_SUFFIX = re.compile(r"\.[a-z0-9]{1,5}$")


class FileStore:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._tasks: dict[str, asyncio.Task[str | None]] = {}  # the latest, by address

    async def download(self, url: str, page_url: str) -> str | None:
        """Raises PageError if the file may be there, but cannot be had."""
        task = self._tasks.pop(url, None) or asyncio.create_task(self._stored(url, page_url))
        self._tasks[url] = task
        if len(self._tasks) > _REMEMBERED_FILES:
            del self._tasks[next(iter(self._tasks))]
        try:
            return await asyncio.shield(task)
        except Exception as error:
            self._tasks.pop(url, None)
            if is_forbidden_by_robots(error):
                return None
            raise PageError(f"its file {url[:200]} failed: {describe_error(error)}") from error

    async def _stored(self, url: str, page_url: str) -> str | None:
        headers = {"accept": "*/*", **source_headers(page_url, Fetch(url))}
        meta = {"verbatim_url": True, NOT_A_PAGE: True}
        request = Request(url, headers=headers, meta=meta, callback=NO_CALLBACK)
        response = await self._crawler.engine.download_async(request)
        if response.status in _ABSENT:
            return None
        if response.status != 200:
            raise PageError(describe_status(response))
        path = hashlib.sha256(response.body).hexdigest()[:32] + _suffix(response)
        pipeline = self._pipeline
        info = pipeline.SpiderInfo(self._crawler.spider)
        await ensure_awaitable(pipeline.store.persist_file(path, io.BytesIO(response.body), info))
        return path

    @cached_property
    def _pipeline(self) -> Any:
        """Scrapy's own knows each kind of store, and its settings. It is slow to import."""
        from scrapy.pipelines.files import FilesPipeline

        return FilesPipeline.from_crawler(self._crawler)


def _suffix(response: Response) -> str:
    media_type = page_of(response).media_type
    if media_type != "application/octet-stream" and (
        known := mimetypes.guess_extension(media_type)
    ):
        return known
    written = _SUFFIX.search(urlsplit(response.url).path.lower())
    return written[0] if written else ""
