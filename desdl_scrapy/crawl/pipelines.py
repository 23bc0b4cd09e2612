"""The first and last item pipelines. The user's own run between them."""

from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler

from desdl_scrapy.crawl.logs import NothingToOutput
from desdl_scrapy.crawl.reading import TICKET, Origin
from desdl_scrapy.crawl.spider import ScriptSpider
from desdl_scrapy.digests import digest
from desdl_scrapy.errors import DesdlError
from desdl_scrapy.script.syntax import Emit, Extract, fold
from desdl_scrapy.store.harvest import Layout, Record
from desdl_scrapy.tables.scheme import Object

_NOTES = ("_currency", "_unconverted")


class _Pipeline:
    def __init__(self, crawler: Crawler) -> None:
        assert isinstance(crawler.spider, ScriptSpider)
        self.crawler = crawler
        self.spider = crawler.spider

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)


class _Extracted(dict[str, Any]):
    """An object of a page, as against the item that stood for the whole page."""


class ExtractionPipeline(_Pipeline):
    """A page's item becomes the page's objects, each joined with the variables in scope."""

    async def process_item(self, item: Any) -> Any:
        if (origin := self.spider.origins.get(ItemAdapter(item).get(TICKET, 0))) is None:
            return item
        step, reading = origin.output.step, origin.reading
        if isinstance(step, Extract) and not isinstance(item, _Extracted):
            try:
                objects = step.pattern.extract(reading.page)
            except DesdlError as error:
                reading.work.fail(error)
                objects = []
            scraper, response = self.crawler.engine.scraper, reading.work.response
            for each in objects:
                await scraper.start_itemproc_async(_joined(item, each), response=response)
            raise NothingToOutput("the page's objects have gone on in its place")
        name = digest([cell for cell in item.items() if cell[0] not in ("_page", TICKET)])
        if not reading.is_new(name):
            raise NothingToOutput("the page gave this record before the last click")
        reading.work.given.append(name)
        return self.spider.job.secrets.redact(dict(item))


class StoragePipeline(_Pipeline):
    """Hands each record to its invocation, which commits it. Awaiting that here would deadlock."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._layouts: dict[object, Layout] = {}

    def process_item(self, item: Any) -> Any:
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
        work.records.append(Record(self._layout(origin, table, values), values))
        work.tally[f"records/{table}"] += 1
        if unconverted := _count_unconverted(values):
            work.tally["unconverted"] += unconverted
        return item

    def _layout(self, origin: Origin, table: str, values: Object) -> Layout:
        step, script = origin.output.step, self.spider.script
        types = {each.name: each.type for each in origin.output.values if each.type}
        key = step.key if isinstance(step, Emit | Extract) else None
        columns = {fold(name): name for name in values} if key or script.key else {}
        # The script's KEY serves another table only if that table has its columns.
        if key is None and (table == script.name or set(map(fold, script.key)) <= columns.keys()):
            key = script.key
        key = tuple(columns.get(fold(name), name) for name in key or ())
        known = (step, table, key, *types.items())
        if known not in self._layouts:
            self._layouts[known] = Layout(table, key, types)
            if isinstance(step, Extract):
                pattern = step.pattern
                version = digest(pattern.to_json())[:12]
                types |= pattern.types
                self._layouts[known] = Layout(table, key, types, pattern.scheme, version)
        return self._layouts[known]


def _joined(variables: Object, extracted: Object) -> _Extracted:
    """The object's own columns outrank variables of the same name. The engine's keys come last."""
    both = variables | extracted
    for note in _NOTES:
        if note in variables and note in extracted:
            both[note] = variables[note] | extracted[note]
    return _Extracted(sorted(both.items(), key=lambda cell: cell[0].startswith("_")))


def _count_unconverted(row: Object) -> int:
    own = row.get("_unconverted") or {}
    inner = (each for cell in row.values() if type(cell) is list for each in cell)
    return sum(len(each) if type(each) is list else 1 for each in own.values()) + sum(
        _count_unconverted(each) for each in inner if type(each) is dict
    )
