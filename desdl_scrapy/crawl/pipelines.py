"""The first and last item pipelines. The user's own run between them."""

from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.http import Response

from desdl_scrapy.crawl.logs import NothingToOutput
from desdl_scrapy.crawl.renamings import count_renamings
from desdl_scrapy.crawl.spider import ScriptSpider
from desdl_scrapy.crawl.work import WORK
from desdl_scrapy.errors import DesdlError
from desdl_scrapy.runs.reading import TICKET, Origin, Reading
from desdl_scrapy.script.effects import Output
from desdl_scrapy.script.syntax import Emit, Extract, fold
from desdl_scrapy.store.history.writing import Layout, Record
from desdl_scrapy.tables.scheme import Object


class _Pipeline:
    def __init__(self, crawler: Crawler) -> None:
        assert isinstance(crawler.spider, ScriptSpider)
        self.crawler = crawler
        self.spider = crawler.spider

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)


class ExtractionPipeline(_Pipeline):
    """A page's item becomes the page's objects, each joined with the variables in scope."""

    async def process_item(self, item: Any) -> Any:
        origin = self.spider.origins.get(ItemAdapter(item).get(TICKET, 0))
        if origin is None:
            return item
        if isinstance(origin.output.step, Extract) and origin.pattern is None:
            await self._extract(origin.reading, origin.output)
            raise NothingToOutput("the page's objects have gone on in its place")
        if not origin.reading.is_new_record(item):
            raise NothingToOutput("the page gave this record before the last click")
        return self.spider.site.secrets.redact(item)

    async def _extract(self, reading: Reading, output: Output) -> None:
        work = reading.work
        held = len(work.held)
        try:
            pattern, objects = await self.spider.mender.extract(reading, output)
        except DesdlError as error:
            work.fail(error)
            return
        if len(work.held) == held:
            self.spider.tracer.count(work, output.step, has_matched=bool(objects))
        for item in reading.objects(output, pattern, objects):
            given, stored = dict(item), len(work.records)
            await self.crawler.engine.scraper.start_itemproc_async(item, response=work.response)
            for record in work.records[stored:]:
                count_renamings(work.tally, record.layout.table, given, record.values)


class StoragePipeline(_Pipeline):
    """Hands each record to its invocation, which commits it. Awaiting that here would deadlock."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._layouts: dict[object, Layout] = {}
        crawler.signals.connect(self._count_dropped, signals.item_dropped)

    def process_item(self, item: Any) -> Any:
        if item is None:
            raise DesdlError("a pipeline returned nothing", cure="end it with `return item`")
        adapter = ItemAdapter(item)
        origin = self.spider.origins.get(adapter.pop(TICKET, 0))
        if origin is None:
            raise DesdlError(
                f"a pipeline returned a record without its {TICKET}",
                cure="keep the keys that start with _",
            )
        values = dict(item) if isinstance(item, dict) else adapter.asdict()
        table = str(values.pop("_table", self.spider.name))
        work = origin.reading.work
        layout = self._layout(origin, table, values)
        work.records.append(Record(layout, values))
        if layout.key and all(values.get(column) is None for column in layout.key):
            work.tally[f"keyless/{' '.join(layout.key)}"] += 1
        work.tally[f"records/{table}"] += 1
        if unconverted := _count_unconverted(values):
            work.tally["unconverted"] += unconverted
        return item

    def _count_dropped(self, response: Response, exception: DropItem) -> None:
        if not isinstance(exception, NothingToOutput):
            response.meta[WORK].tally["dropped"] += 1

    def _layout(self, origin: Origin, table: str, values: Object) -> Layout:
        step, script = origin.output.step, self.spider.script
        types = {each.name: each.type for each in origin.output.values if each.type}
        key = step.key if isinstance(step, Emit | Extract) else None
        columns = {fold(name): name for name in values} if key or script.key else {}
        # The script's KEY serves another table only if that table has its columns.
        if key is None and (table == script.name or set(map(fold, script.key)) <= columns.keys()):
            key = script.key
        key = tuple(columns.get(fold(name), name) for name in key or ())
        used = origin.pattern
        known = (step, table, key, used and used.label, *types.items())
        if known not in self._layouts:
            self._layouts[known] = (
                Layout(table, key, {**types, **used.pattern.types}, used.pattern.scheme, used.label)
                if used
                else Layout(table, key, types)
            )
        return self._layouts[known]


def _count_unconverted(row: Object) -> int:
    own = row.get("_unconverted") or {}
    inner = (each for cell in row.values() if type(cell) is list for each in cell)
    return sum(len(each) if type(each) is list else 1 for each in own.values()) + sum(
        _count_unconverted(each) for each in inner if type(each) is dict
    )
