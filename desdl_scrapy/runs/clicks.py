"""Runs a service on pages that a browser renders or clicks."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from typing import TypeVar

from desdl_scrapy.digests import digest
from desdl_scrapy.errors import PageError
from desdl_scrapy.health.visits import Outcome
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.tree import visible_text
from desdl_scrapy.runs.deadline import Deadline
from desdl_scrapy.runs.invocations import LeasedInvocation, PendingInvocation, Scene
from desdl_scrapy.runs.pagers import endless, wording_of
from desdl_scrapy.runs.reader import Reader
from desdl_scrapy.runs.reading import Reading
from desdl_scrapy.runs.releasing import Outgoing
from desdl_scrapy.runs.repeats import Repeats
from desdl_scrapy.script.effects import Output
from desdl_scrapy.script.interpreter import Interpreter
from desdl_scrapy.script.rounds import Rounds
from desdl_scrapy.script.syntax import Browser, Invoke, Service, Var, fold, walk
from desdl_scrapy.script.targets import Click, Gesture
from desdl_scrapy.script.variables import Value, record_of
from desdl_scrapy.web.browser.activity import MAX_SETTLE_SECONDS
from desdl_scrapy.web.browser.tab import Tab

T = TypeVar("T")
MAX_SCRIPTED_REDIRECTS = 10


class Clicks:
    """One invocation's use of a tab. A chain of clicks on one page ("load more") stays in it."""

    _scene: Scene
    _before: Page  # the last click

    def __init__(
        self,
        reader: Reader,
        tab: Tab,
        invocation: LeasedInvocation,
        paged: Repeats,
        is_running: Callable[[], bool],
    ) -> None:
        self._reader = reader
        self._site, self._options = reader.site, reader.options
        self._tab = tab
        self._invocation = invocation
        self._paged = paged
        self._is_running = is_running
        self._is_rendered = False
        self._rounds = Rounds()
        self._timeout = reader.options.browser_timeout

    async def read(
        self, fetched: Page | None, redirects: Sequence[object] = ()
    ) -> AsyncIterator[Outgoing]:
        invocation, pending = self._invocation, self._invocation.pending
        if fetched is None:
            await self._restore()
            page = await self._click(pending, is_first=True)
        else:
            await self._arrive(fetched, pending)
            page = await self._look(pending)
        if page is None and (former := invocation.former) and former.facts.gives:
            invocation.visit.conclude(Outcome.UNSURE, "its click no longer leads anywhere")
        states, barren, last, given = set(), 0, None, 0
        while page is not None:
            before = self._before if self._scene.gestures else None
            reading = Reading(invocation, pending, page, self._scene, before, redirects)
            reading.rounds = self._rounds
            for outgoing in await self._reader.read(reading):
                given += 1
                yield outgoing
            if (click := reading.live_click) is None:
                return
            if digest(page.text) in states and not click.repeat:
                invocation.counts.skipped += 1
                return
            states.add(digest(page.text))
            progress = given, wording_of(page), len(page.text) // 10
            barren, last = barren + 1 if progress == last else 0, progress
            self._check_chain(barren)
            pending, redirects = click, ()
            page = await self._click(pending, is_first=False)

    def _check_chain(self, barren: int) -> None:
        if barren >= (limit := self._options.max_barren_pages):
            raise endless(limit)
        if len(self._scene.gestures) >= (limit := self._options.max_depth):
            raise PageError(f"it was clicked {limit:,} times, and leads on (DESDL_MAX_DEPTH)")
        if not self._is_running():
            raise PageError("the run was stopped")

    async def _restore(self) -> None:
        """Brings the tab to the state in which the invoking service read the page."""
        assert self._invocation.pending.scene is not None
        self._scene, self._is_rendered = self._invocation.pending.scene, True
        await self._in_time(self._tab.show(self._scene.document))
        for gesture in self._scene.gestures:
            await self._perform(gesture)

    async def _click(self, pending: PendingInvocation, *, is_first: bool) -> Page | None:
        """The next page; None if the click leads nowhere."""
        assert isinstance(pending.target, Click)
        tab, gesture = self._tab, pending.target.gesture
        self._before = before = await self._in_time(tab.snapshot())
        # A "More" button that its own click has hidden has come to its end.
        if not await self._perform(gesture, if_visible=not is_first):
            return None
        while gesture.scrolls and (await self._in_time(tab.snapshot())).text == before.text:
            self._note_gesture(gesture)
            self._check_chain(0)
            if not await self._perform(gesture):
                return None
        if await self._follow(pending):
            page = await self._look(pending)
            is_repeat = self._was_paged_to(pending, page)
        else:
            self._note_gesture(gesture)
            page = await self._look(pending)
            is_repeat = page.text == before.text and fold(pending.service) == pending.invoker
        self._invocation.counts.skipped += is_repeat
        return None if is_repeat else page

    def _note_gesture(self, gesture: Gesture) -> None:
        scene = self._scene
        self._scene = Scene(scene.document, (*scene.gestures, gesture), scene.given)

    def _was_paged_to(self, pending: PendingInvocation, page: Page) -> bool:
        """A scripted pager's "2" is another click on every page; only its answer is the same."""
        service = self._site.script.service(pending.service)
        steps = list(walk(service.body))
        repeats = any(isinstance(step, Invoke) and step.repeat for step in steps)
        if repeats or fold(pending.service) != pending.invoker:
            return False
        interpreter = self._site.interpreter
        values = interpreter.values_that_matter(pending.service, pending.values)

        def name(each: Page) -> str:
            with Deadline(self._options.read_seconds):
                substance = _substance_of(each, service, values, interpreter)
            return digest(pending.invoker, sorted(values.items()), substance)

        # With no value of the service's own, the page that was clicked had the same ones.
        if not any(isinstance(step, Var) and fold(step.name) in values for step in steps):
            self._paged.note(name(self._before))
        return self._paged.is_repeat(name(page), self._invocation)

    async def _follow(self, pending: PendingInvocation) -> bool:
        """Goes where the tab has set out for, if anywhere. A navigation outranks a new window."""
        for hop in range(MAX_SCRIPTED_REDIRECTS):
            page = await self._tab.follow(or_popup=hop == 0) if self._is_rendered else None
            if page is None:
                return hop > 0
            await self._show(page, pending)
        raise PageError("its scripts redirect without end")

    async def _arrive(self, page: Page, pending: PendingInvocation) -> None:
        await self._show(page, pending)
        if self._is_rendered and self._tab.is_leaving:
            await self._follow(pending)

    async def _show(self, page: Page, pending: PendingInvocation) -> None:
        service = self._site.script.service(pending.service)
        self._scene, self._rounds = Scene(page), Rounds()
        is_html = "html" in (page.media_type or "html") and not page.is_xml
        self._is_rendered = is_html and service.browser is not Browser.NEVER
        if self._is_rendered:
            await self._in_time(self._tab.show(page))

    async def _look(self, pending: PendingInvocation) -> Page:
        """The page as the service is to read it, once it matches the service's WAIT."""
        service = self._site.script.service(pending.service)
        holds = self._site.interpreter.holds
        deadline, has_waited = time.monotonic() + self._timeout, False
        while self._is_rendered:
            page = await self._in_time(self._tab.snapshot())
            with Deadline(self._options.read_seconds):
                is_ready = service.wait is None or holds(
                    service.wait, service, page, pending.values
                )
            if is_ready:
                if has_waited:  # the first row of a table that is still being filled
                    await self._in_time(self._tab.settle())
                    page = await self._in_time(self._tab.snapshot())
                await self._in_time(self._tab.share_session())
                page.headers = self._scene.document.headers
                return page
            if time.monotonic() > deadline:
                cause = f"WAIT {service.wait} did not match within {self._timeout:g} s"
                raise PageError(cause, at=service.at, cure="raise DESDL_BROWSER_TIMEOUT")
            has_waited = True
            await asyncio.sleep(0.1)
            if self._tab.is_leaving:
                await self._follow(pending)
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


def _substance_of(
    page: Page, service: Service, values: Mapping[str, Value], interpreter: Interpreter
) -> str:
    """What a reader or the service finds on a page, without the tokens that each load renews."""
    addresses = (
        each.attr("href") or each.attr("src") for each in page.document.select("a[href], img[src]")
    )
    effects = interpreter.run(service, page, values)
    records = [record_of(each.values) for each in effects if isinstance(each, Output)]
    return digest(page.url, visible_text(page.document), list(addresses), records)
