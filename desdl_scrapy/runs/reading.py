"""Turns what a service gives on one page into Scrapy's items and requests."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import TYPE_CHECKING, Any

from scrapy import FormRequest, Request

from desdl_scrapy.crawl.work import CHILD, WORK, Child, Work
from desdl_scrapy.digests import digest
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.urls import without_fragment
from desdl_scrapy.runs.invocations import Scene, Task
from desdl_scrapy.runs.site import Site
from desdl_scrapy.runs.trace import Tracer
from desdl_scrapy.script.effects import Call, Failure, Output
from desdl_scrapy.script.syntax import Invoke, Service, fold
from desdl_scrapy.script.targets import Click, Fetch, source_headers
from desdl_scrapy.script.variables import record_of
from desdl_scrapy.tables.scheme import Object

if TYPE_CHECKING:
    from desdl_scrapy.runs.extraction import InUse

_NOTES = ("_currency", "_unconverted")
TICKET = "_invocation"  # the key by which an item is traced back, through the user's pipelines


@dataclass(frozen=True)
class Origin:
    reading: "Reading"
    output: Output
    pattern: "InUse | None" = None  # for an object of a page: the version that extracted it


class Origins(dict[int, Origin]):
    """Where each item that is under way came from, by its ticket."""

    def __init__(self) -> None:
        super().__init__()
        self._tickets = count(1)

    def issue(self, origin: Origin) -> int:
        self[ticket := next(self._tickets)] = origin
        origin.reading.work.tickets.append(ticket)
        return ticket


@dataclass(frozen=True)
class Proposal:
    """A call that waits for its DESDLets, in the spider middleware."""

    reading: "Reading"
    call: Call


class Reading:
    """One run of a service on one state of a page."""

    def __init__(
        self, site: Site, origins: Origins, work: Work, task: Task, page: Page, scene: Scene
    ) -> None:
        self.site = site
        self.work = work
        self.page = page
        self.service: Service = site.script.service(task.service)
        self.before: Page | None = None  # the page as it was, if a click has changed it
        self.live_click: Child | None = None  # the next click, which is made on the open page
        self._origins = origins
        self._task = task
        self._scene = scene
        self._given: Counter[str] = Counter()

    def run(self, tracer: Tracer) -> Iterator[Object | Request | Proposal]:
        self.work.page = self.page
        observe = tracer.observer(self.work, self.service, self.page)
        for effect in self.site.interpreter.run(
            self.service, self.page, self._task.values, observe
        ):
            tracer.effect(effect)
            match effect:
                case Output():
                    yield self.item(effect)
                case Failure():
                    self.work.fail(effect.error)
                case Call(step=Invoke(desdlets=())):
                    yield from self.requests(effect)
                case Call():
                    yield Proposal(self, effect)

    def item(self, output: Output) -> Object:
        return self._record(output) | {TICKET: self._origins.issue(Origin(self, output))}

    def objects(self, output: Output, pattern: "InUse", extracted: list[Object]) -> list[Object]:
        """An item for each of a page's objects."""
        shared = self._record(output) | {TICKET: self._origins.issue(Origin(self, output, pattern))}
        return [_joined(shared, each) for each in extracted]

    def is_new_record(self, record: Object) -> bool:
        if is_new := self._is_new(name := _name_of(record)):
            self.work.given.append(name)
        return is_new

    def pass_over(
        self, output: Output, extracted: list[Object], *, is_earlier: bool = False
    ) -> None:
        """These are output by another work: a later state of the page must not give them again.

        If they are of an earlier state, then neither must this one.
        """
        for each in extracted:
            name = _name_of(_joined(self._record(output), each))
            if is_earlier:
                self._scene.given[name] += 1
            else:
                self._is_new(name)

    def requests(self, call: Call) -> Iterator[Request]:
        """None for a call with no service, or for a click that is not to be stored."""
        if call.service is None or call.target is None:
            return
        target = call.target
        headers, invoker = source_headers(self.page.url, target), fold(self.service.name)
        task = Task(call.service, target, call.values, headers, invoker)
        child = Child(task, call.step.repeat, call.once)
        if isinstance(target, Click):
            child.scene = self._scene
            if not self._is_new_click(child, target) or self._keep_live(child):
                return
        yield request_for(task, {WORK: self.work, CHILD: child})

    def _record(self, output: Output) -> Object:
        engines = {"_table": self.site.script.table_of(output.step), "_page": self.page.url}
        return record_of(output.values) | engines

    def _is_new(self, name: str) -> bool:
        """False for what the page had already given before a click changed it."""
        self._given[name] += 1
        if self._given[name] <= self._scene.given[name]:
            return False
        self._scene.given[name] = self._given[name]
        return True

    def _is_new_click(self, child: Child, click: Click) -> bool:
        likeness, gestures = click.gesture.element.likeness, self._scene.gestures
        values = self.site.interpreter.values_that_matter(child.task.service, child.task.values)
        typed = [(entry.value, entry.checked, entry.selected) for entry in click.gesture.entries]
        name = digest(fold(child.task.service), values, likeness, typed, click.surroundings)
        # "Next" and "More" are clicked again and again; every other element, once.
        is_pager = child.repeat or (bool(gestures) and gestures[-1].element.likeness == likeness)
        return self._is_new(name) or is_pager

    def _keep_live(self, child: Child) -> bool:
        """On a page that clicks have changed, the service's next click needs no fresh start."""
        goes_on = fold(child.task.service) == child.task.invoker
        if self._scene.gestures and goes_on and self.live_click is None:
            self.live_click = child
        return self.live_click is child


def request_for(task: Task, meta: dict[str, Any], **options: Any) -> Request:
    target = task.target
    meta["verbatim_url"] = True  # it is already as a browser would send it
    if not isinstance(target, Fetch):
        return Request(target.url, meta=meta, dont_filter=True, **options)
    headers = task.headers | ({"content-type": target.content_type} if target.content_type else {})
    kind = FormRequest if target.is_form else Request
    return kind(
        without_fragment(target.url),
        method=target.method,
        body=target.body,
        headers=headers,
        meta=meta,
        dont_filter=True,
        **options,
    )


def _name_of(record: Object) -> str:
    return digest([cell for cell in record.items() if cell[0] not in ("_page", TICKET)])


def _joined(variables: Object, extracted: Object) -> Object:
    """The object's own columns outrank variables of the same name. The engine's keys come last."""
    both = variables | extracted
    for note in _NOTES:
        if note in variables and note in extracted:
            both[note] = variables[note] | extracted[note]
    return dict(sorted(both.items(), key=lambda cell: cell[0].startswith("_")))
