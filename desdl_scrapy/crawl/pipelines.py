"""The first and last item pipelines. The user's own run between them."""

from functools import cached_property
from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.http import Response
from twisted.python.failure import Failure

from desdl_scrapy.crawl import internals
from desdl_scrapy.crawl.flights import FLIGHT
from desdl_scrapy.crawl.logs import NothingToOutput
from desdl_scrapy.crawl.parts import flights_of, items_of, site_of
from desdl_scrapy.errors import DesdlError, Keep
from desdl_scrapy.runs.items import TICKET, Origin
from desdl_scrapy.tables.json_text import without_nan


class _Pipeline:
    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self.items = items_of(crawler)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def origin_of(self, item: Any) -> Origin | None:
        return self.items.origin(
            item.get(TICKET) if type(item) is dict else ItemAdapter(item).get(TICKET)
        )


class ExtractionPipeline(_Pipeline):
    """A page's item becomes the page's objects, each joined with the variables in scope."""

    async def process_item(self, item: Any) -> Any:
        if (origin := self.origin_of(item)) is None or origin.objects is None:
            return item
        response = flights_of(self.crawler)[origin.invocation].response
        for each in origin.objects:
            await internals.process_item(self.crawler.engine, each, response)
        raise NothingToOutput("the page's objects have gone on in its place")


class StoragePipeline(_Pipeline):
    """Hands each record to its invocation, which commits it. Awaiting that here would deadlock."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._has_users_code = len(crawler.settings.getwithbase("ITEM_PIPELINES")) > 2 or bool(
            site_of(crawler).plugins.deciders
        )
        crawler.signals.connect(self._note_dropped, signals.item_dropped)
        crawler.signals.connect(self._note_kept, signals.item_error)

    def process_item(self, item: Any) -> Any:
        if item is None:
            raise DesdlError("a pipeline returned nothing", cure="end it with `return item`")
        adapter = item if type(item) is dict else ItemAdapter(item)
        ticket = adapter.pop(TICKET, None)
        values = dict(item) if isinstance(item, dict) else ItemAdapter(item).asdict()
        if self._has_users_code and (finite := without_nan(values)) != values:  # JSON has no NaN
            item, values = finite, dict(finite)
        for name in self._download_columns:
            if isinstance(files := values.get(name), list):
                values[name] = list(map(_without_status, files))
        self.items.store(ticket, values)
        return item

    @cached_property
    def _download_columns(self) -> set[str]:
        """Where Scrapy's FilesPipeline and ImagesPipeline list what they have saved."""
        return {
            getattr(pipeline, name)
            for pipeline in internals.item_pipelines(self.crawler.engine)
            for name in ("files_result_field", "images_result_field")
            if hasattr(pipeline, name)
        }

    def _note_dropped(self, item: Any, exception: DropItem) -> None:
        if not isinstance(exception, NothingToOutput) and (origin := self.origin_of(item)):
            origin.invocation.counts.dropped += 1
            self.items.filter_out(origin)

    def _note_kept(self, item: Any, response: Response, failure: Failure) -> None:
        if not isinstance(failure.value, Keep):
            return
        if origin := self.origin_of(item):
            self.items.keep(origin, failure.value)
        else:
            response.meta[FLIGHT].invocation.fail(
                f"a pipeline took {TICKET} from a record that it kept"
            )


def _without_status(file: Any) -> Any:
    """Whether this run downloaded a file or found it up to date is no change in the file."""
    if not isinstance(file, dict):
        return file
    return {name: value for name, value in file.items() if name != "status"}
