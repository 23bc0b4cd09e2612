"""Runs a service on pages that a browser renders or clicks, through scrapy-playwright."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable
from typing import Any, TypeVar

from desdl_scrapy.crawl.sightings import Sightings
from desdl_scrapy.crawl.spider import ScriptSpider
from desdl_scrapy.crawl.work import Work
from desdl_scrapy.digests import digest
from desdl_scrapy.errors import PageError
from desdl_scrapy.page.page import Page
from desdl_scrapy.runs.invocations import Scene, Task
from desdl_scrapy.runs.pagers import endless, substance_of, wording_of
from desdl_scrapy.script.syntax import Browser, Invoke, Var, fold, walk
from desdl_scrapy.script.targets import Click, Gesture
from desdl_scrapy.web.browser.activity import MAX_SETTLE_SECONDS
from desdl_scrapy.web.browser.tab import Tab

T = TypeVar("T")
MAX_SCRIPTED_REDIRECTS = 10


class Clicks:
    """One work's use of a tab. A chain of clicks on one live page ("load more") stays in it."""

    _scene: Scene
    _before: Page  # the last click

    def __init__(self, spider: ScriptSpider, tab: Tab, work: Work, paged: Sightings) -> None:
        self._spider = spider
        self._tab = tab
        self._work = work
        self._paged = paged
        self._is_rendered = False
        self._timeout = spider.settings.getfloat("DESDL_BROWSER_TIMEOUT")

    async def read(self, fetched: Page | None) -> AsyncIterator[Any]:
        work, task = self._work, self._work.task
        if fetched is None:
            await self._restore()
            page = await self._click(task, is_first=True)
        else:
            await self._arrive(fetched, task)
            page = await self._look(task)
        states, barren, last = set(), 0, None
        while page is not None:
            reading = self._spider.reading(work, task, page, self._scene)
            reading.before = self._before if self._scene.gestures else None
            for output in reading.run(self._spider.tracer):
                yield output
            if (click := reading.live_click) is None:
                return
            if digest(page.text) in states and not click.repeat:
                work.tally["skipped"] += 1
                return
            states.add(digest(page.text))
            progress = len(work.given), len(work.children), wording_of(page), len(page.text) // 10
            barren, last = barren + 1 if progress == last else 0, progress
            self._check_chain(barren)
            task = click.task
            page = await self._click(task, is_first=False)

    def _check_chain(self, barren: int) -> None:
        if barren >= (limit := self._spider.settings.getint("DESDL_MAX_BARREN_PAGES")):
            raise endless(limit)
        if len(self._scene.gestures) >= (limit := self._spider.settings.getint("DESDL_MAX_DEPTH")):
            raise PageError(f"it was clicked {limit:,} times, and leads on (DESDL_MAX_DEPTH)")
        if not self._spider.crawler.engine.running:
            raise PageError("the run was stopped")

    async def _restore(self) -> None:
        """Brings the tab to the state in which the invoking service read the page."""
        assert self._work.scene is not None
        self._scene, self._is_rendered = self._work.scene, True
        await self._in_time(self._tab.show(self._scene.document))
        for gesture in self._scene.gestures:
            await self._perform(gesture)

    async def _click(self, task: Task, *, is_first: bool) -> Page | None:
        """The next page; None if the click leads nowhere."""
        assert isinstance(task.target, Click)
        tab, gesture = self._tab, task.target.gesture
        self._before = before = await self._in_time(tab.snapshot())
        # A "More" button that its own click has hidden has come to its end.
        if not await self._perform(gesture, if_visible=not is_first):
            return None
        if await self._follow(task):
            page = await self._look(task)
            is_repeat = self._was_paged_to(task, page)
        else:
            scene = self._scene
            self._scene = Scene(scene.document, (*scene.gestures, gesture), scene.given)
            page = await self._look(task)
            is_repeat = page.text == before.text and fold(task.service) == task.invoker
        self._work.tally["skipped"] += is_repeat
        return None if is_repeat else page

    def _was_paged_to(self, task: Task, page: Page) -> bool:
        """A scripted pager's "2" is another click on every page; only its answer is the same."""
        service = self._spider.script.service(task.service)
        steps = list(walk(service.body))
        repeats = any(isinstance(step, Invoke) and step.repeat for step in steps)
        if repeats or fold(task.service) != task.invoker:
            return False
        interpreter = self._spider.site.interpreter
        values = interpreter.values_that_matter(task.service, task.values)

        def name(each: Page) -> str:
            substance = substance_of(each, service, values, interpreter)
            return digest(task.invoker, sorted(values.items()), substance)

        # With no value of the service's own, the page that was clicked had the same ones.
        if not any(isinstance(step, Var) and fold(step.name) in values for step in steps):
            self._paged.note(name(self._before))
        return self._paged.is_repeat(name(page), self._work.lease)

    async def _follow(self, task: Task) -> bool:
        """Goes where the tab has set out for, if anywhere. A navigation outranks a new window."""
        for hop in range(MAX_SCRIPTED_REDIRECTS):
            page = await self._tab.follow(or_popup=hop == 0) if self._is_rendered else None
            if page is None:
                return hop > 0
            await self._show(page, task)
        raise PageError("its scripts redirect without end")

    async def _arrive(self, page: Page, task: Task) -> None:
        await self._show(page, task)
        if self._is_rendered and self._tab.is_leaving:
            await self._follow(task)

    async def _show(self, page: Page, task: Task) -> None:
        service = self._spider.script.service(task.service)
        self._scene = Scene(page)
        is_html = "html" in (page.media_type or "html") and not page.is_xml
        self._is_rendered = is_html and service.browser is not Browser.NEVER
        if self._is_rendered:
            await self._in_time(self._tab.show(page))

    async def _look(self, task: Task) -> Page:
        """The page as the service is to read it, once it matches the service's WAIT."""
        service = self._spider.script.service(task.service)
        holds = self._spider.site.interpreter.holds
        deadline, has_waited = time.monotonic() + self._timeout, False
        while self._is_rendered:
            page = await self._in_time(self._tab.snapshot())
            if service.wait is None or holds(service.wait, service, page, task.values):
                if has_waited:  # the first row of a table that is still being filled
                    await self._in_time(self._tab.settle())
                    page = await self._in_time(self._tab.snapshot())
                await self._in_time(self._tab.share_session())
                return page
            if time.monotonic() > deadline:
                cause = f"WAIT {service.wait} did not match within {self._timeout:g} s"
                raise PageError(cause, at=service.at, cure="raise DESDL_BROWSER_TIMEOUT")
            has_waited = True
            await asyncio.sleep(0.1)
            if self._tab.is_leaving:
                await self._follow(task)
        return self._scene.document

    async def _perform(self, gesture: Gesture, *, if_visible: bool = False) -> bool:
        performing = self._tab.perform(gesture, if_visible=if_visible)
        return await self._in_time(performing, settlings=1 + len(gesture.entries))

    async def _in_time(self, step: Awaitable[T], settlings: int = 1) -> T:
        """A page's script that never returns must not hold its tab for ever."""
        try:
            return await asyncio.wait_for(step, self._timeout + settlings * MAX_SETTLE_SECONDS)
        except TimeoutError:
            raise PageError("the page does not respond in the browser") from None
