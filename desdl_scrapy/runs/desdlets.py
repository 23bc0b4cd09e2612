"""The spider middleware in which DESDLets decide on invocations."""

import inspect
from collections.abc import AsyncIterator
from dataclasses import replace
from types import MappingProxyType
from typing import Any, Self, cast

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.misc import build_from_crawler

from desdl_scrapy.crawl.invocation import Desdlet, Invocation
from desdl_scrapy.crawl.logs import NOTICE, logger, printable
from desdl_scrapy.crawl.sightings import Sightings
from desdl_scrapy.crawl.spider import ScriptSpider
from desdl_scrapy.crawl.work import Work
from desdl_scrapy.errors import InputError, PageError
from desdl_scrapy.runs.reading import Proposal, Reading
from desdl_scrapy.script.effects import Call, Output
from desdl_scrapy.script.navigation import Navigator
from desdl_scrapy.script.syntax import LOG, REMOVE_REPEATED, SAVE, fold
from desdl_scrapy.script.targets import Fetch
from desdl_scrapy.script.variables import Value, record_of


class DesdletMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        assert isinstance(crawler.spider, ScriptSpider)
        self._report = crawler.spider.report
        deciders = crawler.spider.site.plugins.deciders
        self._desdlets = {name: _ready(plugin, crawler) for name, plugin in deciders.items()}
        self._requests = Sightings()
        crawler.signals.connect(self.close, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_spider_output(
        self, response: Response, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        async for output in result:
            if isinstance(output, Proposal):
                for decided in await self._decide(output.reading, output.call):
                    yield decided
            else:
                yield output

    async def close(self) -> None:
        for desdlet in self._desdlets.values():
            try:
                if inspect.isawaitable(closing := getattr(desdlet, "close", lambda: None)()):
                    await closing
            except Exception as error:  # noqa: BLE001 (the others must still close)
                self._report.errors.append(_blame(type(desdlet).__name__, error))

    async def _decide(self, reading: Reading, call: Call) -> list[Any]:
        outputs: list[Any] = []
        for place, name in enumerate(call.step.desdlets, 1):
            if fold(name) == SAVE:
                outputs.append(reading.item(Output(call.step, _columns(call))))
            elif fold(name) == REMOVE_REPEATED:
                call.once = True  # the database decides, so that it holds across workers
                if call.step.desdlets[place:] and self._is_repeated(call, reading.work):
                    reading.work.tally["skipped"] += 1
                    return outputs
            elif fold(name) == LOG:
                record = reading.site.secrets.redact(record_of(_columns(call)))
                logger.log(NOTICE, "%s", printable(f"{call.step.at}: {record}"))
            elif not await self._consult(name, reading, call):
                return outputs
        return [*outputs, *reading.requests(call)]

    def _is_repeated(self, call: Call, work: Work) -> bool:
        """The DESDLets after RemoveRepeated cannot wait for the database's verdict."""
        return bool(call.target and self._requests.is_repeat(call.target.identity, work.lease))

    async def _consult(self, name: str, reading: Reading, call: Call) -> bool:
        if (desdlet := self._desdlets.get(fold(name))) is None:
            return True  # an item pipeline, which sees records and not invocations
        invocation = Invocation(
            {name: cell for name, cell in record_of(_columns(call)).items() if name[0] != "_"},
            call.service,
            call.target.url if isinstance(call.target, Fetch) else None,
            MappingProxyType(reading.site.parameters),
            reading.page,
        )
        try:
            verdict = desdlet(invocation)
            if (await verdict if inspect.isawaitable(verdict) else verdict) is False:
                return False
            _take_variables(call, invocation)
            _take_target(call, invocation, reading)
        except Exception as error:  # noqa: BLE001 (a user's code fails its invocation alone)
            logger.debug("The DESDLet %s raised", name, exc_info=True)
            reading.work.fail(f"{call.step.at}: {_blame(name, error)}")
            return False
        return True


def _ready(plugin: Any, crawler: Crawler) -> Desdlet:
    try:
        ready = build_from_crawler(plugin, crawler) if inspect.isclass(plugin) else plugin
    except Exception as error:
        raise InputError(_blame(plugin.__name__, error)) from error
    return cast(Desdlet, ready)


def _blame(name: str, error: Exception) -> str:
    return f"the DESDLet {name} raised {type(error).__name__}: {error}"


def _columns(call: Call) -> list[Value]:
    return [value for value in call.values.values() if value.is_column]


def _take_variables(call: Call, invocation: Invocation) -> None:
    given = {fold(name): Value(name, content) for name, content in invocation.variables.items()}
    for name, value in list(call.values.items()):
        if value.is_column and name not in given:
            del call.values[name]
            call.changed.add(name)
    for name, value in given.items():
        before = call.values.get(name)
        if before is None or before.content != value.content:
            # A price that is changed is still a price, in its currency.
            keeps_type = before and isinstance(before.content, str) == isinstance(
                value.content, str
            )
            call.values[name] = (
                replace(before, content=value.content, unconverted=None)
                if before and keeps_type
                else value
            )
            call.changed.add(name)


def _take_target(call: Call, invocation: Invocation, reading: Reading) -> None:
    if invocation.service and fold(invocation.service) not in reading.site.script.services:
        raise PageError(f"there is no service {invocation.service}")
    call.service = invocation.service
    before = call.target if isinstance(call.target, Fetch) else Fetch("")
    if invocation.url and invocation.url != before.url:
        loaded = Navigator(reading.page, reading.service.browser).load(invocation.url)
        call.target = loaded and replace(before, url=loaded.url)
