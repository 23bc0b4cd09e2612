"""Whole runs with no crawler: a function answers the requests, and another stands for pipelines."""

import asyncio
from dataclasses import dataclass, field
from hashlib import sha1
from unittest.mock import patch
from urllib.parse import urljoin

from desdl_scrapy.errors import Keep
from desdl_scrapy.page.page import Page
from desdl_scrapy.runs.desdlets import Desdlets
from desdl_scrapy.runs.invocations import PendingInvocation
from desdl_scrapy.runs.items import TICKET, Items
from desdl_scrapy.runs.options import Options
from desdl_scrapy.runs.queue import RunQueue
from desdl_scrapy.runs.reader import Reader
from desdl_scrapy.runs.report import Report
from desdl_scrapy.runs.site import Site
from desdl_scrapy.runs.worker import Worker
from desdl_scrapy.script.parser import parse_script
from desdl_scrapy.store.database import Database
from desdl_scrapy.store.history.publishing import accept_run
from desdl_scrapy.store.history.reading import read_changes, read_objects
from desdl_scrapy.store.history.stories import read_story
from desdl_scrapy.web.session import Session

ORIGIN = "http://shop.test"


@dataclass
class Answer:
    status: int = 200
    body: str = ""
    location: str = ""
    content_type: str = "text/html"
    has_etag: bool = False


class FakeFetcher:
    is_running, site_delay = True, 0.0

    def __init__(self, items):
        self.done, self.woken, self.items = set(), asyncio.Event(), items
        self.waiting = {}

    def is_done(self, invocation):
        return invocation in self.done

    def is_at_site(self, invocation):
        return invocation in self.waiting

    def let_go(self, invocation):
        self.items.forget(invocation)

    def wake(self):
        self.woken.set()

    def stop(self):
        self.is_running = False
        self.woken.set()


@dataclass
class Harvester:
    """`answer(path)` gives a page's text or an `Answer`. A POST's path ends in its body."""

    url: str
    folder: object
    script: str = ""
    answer: object = None
    pipeline: object = None  # returns None to drop a record
    wait: object = None  # a coroutine function: with it, requests take time and overlap
    desdlets: dict = field(default_factory=dict)
    requests: list = field(default_factory=list)  # of the last run
    outputs: list = field(default_factory=list)

    def use(self, services, answer, *, key="Sku", starts=("/",), root=""):
        inits = "".join(f'<INIT SERVICE="List" URL="{ORIGIN}{each}"/>' for each in starts)
        key = f'KEY="{key}"' if key else ""
        self.script, self.answer = (
            f'<DESDL NAME="shop" {key} {root}>{inits}{services}</DESDL>',
            answer,
        )
        return self

    def run(self, *, stop_after=None, workers=1, **options):
        self.requests, self.outputs = [], []
        options = {"database": self.url, "gone_after_hours": 0} | options
        return asyncio.run(self._run(options, stop_after, workers))

    def table(self, *columns):
        with Database(self.url) as database:
            rows = [
                tuple(map(each.get, columns or ["Sku"])) for each in read_objects(database, "shop")
            ]
        return sorted((row if len(row) > 1 else row[0] for row in rows), key=str)

    def changes(self):
        with Database(self.url) as database:
            return [(each["_change"], each.get("Sku")) for each in read_changes(database, "shop")]

    def story(self, *key):
        with Database(self.url) as database:
            return [
                (each["_change"], each["_run"], each.get("_evidence"))
                for each in read_story(database, "shop", key)
            ]

    def accept(self, report):
        with Database(self.url) as database, database.transaction() as connection:
            accept_run(connection, report.run.id)

    async def _run(self, options, stop_after, workers):
        script = parse_script(self.script.encode(), self.folder / "shop.desdl")
        joined = []
        for number in range(workers):
            own = Options(**options | ({"resume": True} if number else {}))
            with patch("desdl_scrapy.runs.plugins._of_project", self.desdlets.items):
                site, report = Site(script, {}), Report(script)
            joined.append((site, own, report, RunQueue(site, own, report)))
        await asyncio.gather(*(self.work(*each, stop_after) for each in joined))
        return joined[0][2]

    async def work(self, site, options, report, queue, stop_after=None):
        fetcher = FakeFetcher(items := Items(site))
        reader = Reader(site, options, queue.memory, queue.extractor, Desdlets(site), items)
        worker = Worker(queue, options, Session(), report, fetcher)

        async def harvest(invocation):
            for each in await self._read(reader, invocation):
                if isinstance(each, PendingInvocation):
                    invocation.children.append(each)
                else:
                    self._pipe(items, each)
            fetcher.done.add(invocation)

        async def harvest_slowly(invocation):
            await self.wait()
            await harvest(invocation)
            del fetcher.waiting[invocation]
            fetcher.wake()

        while fetcher.is_running and not worker.is_drained and len(self.requests) != stop_after:
            has_room = not self.wait or len(fetcher.waiting) < options.concurrency
            if has_room and (invocation := worker.next_invocation()):
                if self.wait:
                    fetcher.waiting[invocation] = asyncio.create_task(harvest_slowly(invocation))
                else:
                    await harvest(invocation)
            else:
                await fetcher.woken.wait()
                fetcher.woken.clear()
        await worker.close()
        assert not report.errors

    async def _read(self, reader, invocation):
        if invocation.pending.held:
            return await reader.read_held(invocation)
        unchanged = reader.carrier.recall(invocation)
        if unchanged and not unchanged.conditions:
            return await reader.read_unchanged(invocation, unchanged)
        target, redirects = invocation.pending.target, []
        url, body = target.url, f" {target.body.decode()}" if target.body else ""
        while (answer := self._ask(url.removeprefix(ORIGIN) + body)).location:
            url, body = urljoin(url, answer.location), ""
            redirects.append(answer.status)
        page = Page(answer.body, url, answer.content_type)
        page.headers = {"etag": sha1(answer.body.encode()).hexdigest()} if answer.has_etag else {}
        if unchanged and unchanged.conditions.get("if-none-match") == page.headers.get("etag"):
            return await reader.read_unchanged(invocation, unchanged)
        if answer.status == 200 and invocation.pending.sitemap is not None:
            return reader.read_sitemap(invocation, page)
        if answer.status == 200:
            return await reader.read_page(invocation, page, redirects)
        reader.note_status(invocation, answer.status, f"HTTP {answer.status}")
        return []

    def _ask(self, path):
        self.requests.append(path)
        answer = self.answer(path)
        return Answer(body=answer) if isinstance(answer, str) else answer

    def _pipe(self, items, item):
        origin = items.origin(item[TICKET])
        for each in origin.objects or ():
            self._pipe(items, each)
        try:
            if origin.objects is None and (item := self.pipeline(item) if self.pipeline else item):
                self.outputs.append(item)
                items.store(item.pop(TICKET), dict(item))
            elif origin.objects is None:
                items.filter_out(origin)
        except Keep as keep:
            items.keep(origin, keep)
