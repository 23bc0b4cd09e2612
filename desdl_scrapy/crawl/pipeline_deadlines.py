"""Gives a user's item pipelines the deadline that a page's reading has."""

import sys
from functools import wraps
from typing import Any

from scrapy.crawler import Crawler
from scrapy.utils.defer import ensure_awaitable

from desdl_scrapy.crawl import internals
from desdl_scrapy.crawl.pipelines import ExtractionPipeline, StoragePipeline
from desdl_scrapy.errors import Interruption, OverdueError
from desdl_scrapy.runs.deadline import Deadline


def limit_pipelines(crawler: Crawler, seconds: float) -> None:
    """Each record has the whole time. Once one is overdue, its page's others fail at once."""
    origin_of = ExtractionPipeline(crawler).origin_of

    def limit(process_item: Any) -> Any:
        pipeline = getattr(process_item, "__self__", process_item)
        if isinstance(pipeline, ExtractionPipeline | StoragePipeline) or _downloads(pipeline):
            return process_item

        async def process(item: Any, *spider: Any) -> Any:
            try:
                return await ensure_awaitable(process_item(item, *spider))
            except Interruption as interruption:
                interruption.place = f"the pipeline {type(pipeline).__name__}"
                raise

        @wraps(process_item)
        async def process_in_time(item: Any, *spider: Any) -> Any:
            origin = None if item is None else origin_of(item)
            if origin and origin.invocation.is_overdue:
                raise OverdueError(origin.invocation.failures[-1])
            try:
                return await Deadline(seconds).limit(process(item, *spider))
            except OverdueError as error:
                if origin:
                    origin.invocation.fail(error)
                raise

        return process_in_time

    internals.wrap_pipelines(crawler.engine, limit)


def _downloads(pipeline: object) -> bool:
    """Files and images wait their turn at a host, and each has DOWNLOAD_TIMEOUT."""
    media = sys.modules.get("scrapy.pipelines.media")
    return media is not None and isinstance(pipeline, media.MediaPipeline)
