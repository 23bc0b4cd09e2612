"""One run of a service on one state of a page. Nothing that it finds goes on until it is judged."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from desdl_scrapy.errors import DesdlError, Keep
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.paths import Snippet
from desdl_scrapy.page.tree import Element
from desdl_scrapy.runs.deadline import Deadline
from desdl_scrapy.runs.desdlets import Desdlets, Ruling
from desdl_scrapy.runs.downloads import Downloads
from desdl_scrapy.runs.extraction import Extraction, Extractor
from desdl_scrapy.runs.invocations import LeasedInvocation, PendingInvocation, Purpose, Scene
from desdl_scrapy.runs.site import Site
from desdl_scrapy.runs.trace import Tracer
from desdl_scrapy.script.effects import Call, Failure, MissingValueError, Output, RejectedPageError
from desdl_scrapy.script.rounds import Rounds
from desdl_scrapy.script.syntax import (
    Extract,
    If,
    Invoke,
    ResponseHeader,
    Service,
    Step,
    Var,
    fold,
    outputs,
    walk,
)
from desdl_scrapy.script.targets import Click, source_headers
from desdl_scrapy.script.template import Template
from desdl_scrapy.script.variables import Item, Value, record_of
from desdl_scrapy.tables.scheme import Object, is_blank

_NOTES = ("_currency", "_unconverted")


@dataclass(slots=True)
class FoundRecords:
    """What one step outputs: a record or, for an EXTRACT, the page's objects."""

    output: Output
    records: list[Object]
    extraction: Extraction | None = None
    ruling: Ruling | None = None  # of DESDLets that stopped it


@dataclass(slots=True)
class FoundLink:
    step: Invoke
    pending: PendingInvocation
    ruling: Ruling | None = None


@dataclass
class Reading:
    invocation: LeasedInvocation
    pending: PendingInvocation  # the invocation itself, or a later click on its page
    page: Page
    scene: Scene
    before: Page | None = None  # the page as it was, if a click has changed it
    redirects: Sequence[object] = ()  # the status of each that led here
    rounds: Rounds | None = None  # in a browser: the rows that the page's last state had
    found: list[FoundRecords | FoundLink] = field(default_factory=list)  # in the script's order
    first_value: Element | None = None
    has_value: bool = False  # a VAR has found something on the page
    has_false_test: bool = False  # an IF has passed over a step that gives something
    is_broken_off: bool = False
    rejection: RejectedPageError | None = None  # by the script's own test
    keep: Keep | None = None  # a DESDLet distrusts the whole page
    live_click: PendingInvocation | None = None  # the next click, which is made on the open page

    @property
    def records(self) -> list[FoundRecords]:
        return [each for each in self.found if type(each) is FoundRecords]

    @property
    def links(self) -> list[FoundLink]:
        return [each for each in self.found if type(each) is FoundLink]


class ServiceRunner:
    """Runs services, with their DESDLets and patterns."""

    def __init__(
        self,
        site: Site,
        desdlets: Desdlets,
        extractor: Extractor,
        tracer: Tracer,
        downloads: Downloads | None,
    ) -> None:
        self._site = site
        self._desdlets = desdlets
        self._extractor = extractor
        self._tracer = tracer
        self._downloads = downloads
        self._filters = {step for each in site.script.services.values() for step in _filters(each)}

    async def find(self, reading: Reading, seconds: float) -> None:
        reading.page.noise = self._site.script.noise
        try:
            await Deadline(seconds).limit(self._find(reading))
        except RejectedPageError as error:
            reading.found, reading.rejection = [], error
        except DesdlError as error:
            reading.invocation.fail(error)
            reading.is_broken_off = True
            if reading.invocation.is_overdue:  # how far it came is a matter of chance
                reading.found.clear()

    def records_of(
        self, output: Output, page: Page, objects: list[Object] | None = None
    ) -> list[Object]:
        """An output's record or, given the objects of an EXTRACT, each of them joined with it."""
        script = self._site.script
        engines = {"_table": script.table_of(output.step), "_page": script.noise.strip(page.url)}
        record = record_of(output.values) | engines
        return [record] if objects is None else [_joined(record, each) for each in objects]

    async def downloaded(self, value: Value, reading: Reading) -> Value:
        return await self._downloads.of(value, reading.page.url) if self._downloads else value

    async def _find(self, reading: Reading) -> None:
        if (held := reading.pending.held) is not None:
            values = list(reading.pending.values.values())
            await self._output(reading, Output(self._extractor.steps[held.step], values))
        else:
            await self._run_service(reading)

    async def _run_service(self, reading: Reading) -> None:
        invocation, page, tracer = reading.invocation, reading.page, self._tracer
        service = self._site.script.service(reading.pending.service)
        trace = tracer.observer(invocation.counts, service, page)
        is_check = invocation.pending.purpose is Purpose.CHECK

        def observe(step: Step, items: Sequence[Item]) -> None:
            if isinstance(step, If):
                reading.has_false_test |= step in self._filters
                return
            trace(step, items)
            if reading.first_value is None and items and isinstance(step, Var):
                reading.has_value |= not isinstance(step.source, Template | ResponseHeader)
                element = items[0].owner if isinstance(items[0], Snippet) else items[0]
                reading.first_value = element if isinstance(element, Element) else None

        values, rounds = reading.pending.values, reading.rounds
        for effect in self._site.interpreter.run(service, page, values, observe, rounds):
            tracer.effect(effect)
            match effect:
                case Output():
                    await self._output(reading, effect)
                case Failure():
                    invocation.fail(effect.error)
                case Call(step=Invoke(desdlets=())):
                    self._link(reading, effect)
                case Call() if is_check:  # a user's code may have effects, so it is not called
                    saved = Output(effect.step, [v for v in effect.values.values() if v.is_column])
                    await self._follow(
                        reading, effect, Ruling([saved] * outputs(effect.step), True)
                    )
                case Call():
                    ruling = await self._desdlets.decide(effect, invocation, service, page)
                    await self._follow(reading, effect, ruling)

    async def _follow(self, reading: Reading, call: Call, ruling: Ruling) -> None:
        for output in ruling.saved:
            await self._output(reading, output)
        if ruling.unsaved:
            records = self.records_of(ruling.unsaved, reading.page)
            reading.found.append(FoundRecords(ruling.unsaved, records, ruling=ruling))
        elif call.target is None:
            reading.keep = reading.keep or ruling.keep
        self._link(reading, call, None if ruling.goes_on else ruling)

    async def _output(self, reading: Reading, output: Output) -> None:
        if self._downloads and not reading.pending.held:
            with Deadline.paused():  # a file waits its turn at its host, and has DOWNLOAD_TIMEOUT
                values = [await self.downloaded(each, reading) for each in output.values]
            output = Output(output.step, values)
        extraction = None
        if isinstance(output.step, Extract):
            extraction = await self._extractor.extract(
                output.step, reading.page, reading.invocation.counts
            )
        records = self.records_of(output, reading.page, extraction.objects if extraction else None)
        reading.found.append(FoundRecords(output, records, extraction))

    def _link(self, reading: Reading, call: Call, ruling: Ruling | None = None) -> None:
        if call.service is None or call.target is None:
            return
        headers = source_headers(reading.page.url, call.target)
        invoker = fold(reading.pending.service)
        pending = PendingInvocation(call.service, call.target, call.values, headers, invoker)
        pending.repeat, pending.once = call.step.repeat, call.once
        pending.stamp = reading.pending.stamp if call.stamp is None else call.stamp
        if isinstance(call.target, Click):
            pending.scene = reading.scene
        reading.found.append(FoundLink(call.step, pending, ruling))


def lacking_required(reading: Reading) -> MissingValueError | None:
    """For the first EXTRACT that has given no object, or one without a REQUIRED value."""
    for found in reading.records:
        if isinstance(step := found.output.step, Extract) and step.required:
            for record in found.records or [{}]:
                filled = {fold(name) for name, cell in record.items() if not is_blank(cell)}
                for name in (each for each in step.required if fold(each) not in filled):
                    return MissingValueError(f"the REQUIRED {name} has no value", at=step.at)
    return None


def _filters(service: Service) -> Iterator[If]:
    """The IFs around a record, or around a link to another service."""

    def gives(step: Step) -> bool:
        is_link = isinstance(step, Invoke) and fold(step.service or service.name) != fold(
            service.name
        )
        return is_link or outputs(step)

    tests = (step for step in walk(service.body) if isinstance(step, If))
    return (step for step in tests if any(map(gives, walk(step.body))))


def _joined(variables: Object, extracted: Object) -> Object:
    """The object's own columns outrank variables of the same name. The engine's keys come last."""
    both = variables | extracted
    for note in _NOTES:
        if note in variables and note in extracted:
            both[note] = variables[note] | extracted[note]
    return dict(sorted(both.items(), key=lambda cell: cell[0].startswith("_")))
