"""Lets DESDLets decide on an invocation."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import Any

from desdl_scrapy.errors import InputError, Interruption, Keep, PageError
from desdl_scrapy.logs import NOTICE, logger, printable
from desdl_scrapy.page.page import Page
from desdl_scrapy.runs.fingerprints import identity_of
from desdl_scrapy.runs.invocations import LeasedInvocation
from desdl_scrapy.runs.plugins import Desdlet, Invocation
from desdl_scrapy.runs.repeats import Repeats
from desdl_scrapy.runs.site import Site
from desdl_scrapy.script.effects import Call, Output
from desdl_scrapy.script.navigation import Navigator
from desdl_scrapy.script.syntax import LOG, REMOVE_REPEATED, SAVE, Service, fold
from desdl_scrapy.script.targets import Fetch
from desdl_scrapy.script.variables import Value, record_of


@dataclass
class Ruling:
    """What a call's DESDLets have made of it."""

    saved: list[Output]
    goes_on: bool = False
    is_vetoed: bool = False
    keep: Keep | None = None
    unsaved: Output | None = None  # the record that a later save2db would have output


class Desdlets:
    def __init__(self, site: Site, build: Callable[[type], Any] = lambda kind: kind()) -> None:
        """`build` makes the one instance of a DESDLet that is a class."""
        self._site = site
        self._desdlets = {name: _ready(each, build) for name, each in site.plugins.deciders.items()}
        self._requests = Repeats()

    async def decide(
        self, call: Call, invocation: LeasedInvocation, service: Service, page: Page
    ) -> Ruling:
        ruling, names = Ruling([]), call.step.desdlets
        for place, name in enumerate(names, 1):
            if fold(name) == SAVE:
                ruling.saved.append(Output(call.step, _columns(call)))
            elif fold(name) == REMOVE_REPEATED:
                call.once = True  # the database decides, so that it holds across workers
                # The DESDLets after this one cannot wait for that.
                identity = call.target and names[place:] and identity_of(self._site, call.target)
                if identity and self._requests.is_repeat(identity, invocation):
                    invocation.counts.skipped += 1
                    return ruling
            elif fold(name) == LOG:
                record = self._site.secrets.redact(record_of(_columns(call)))
                logger.log(NOTICE, "%s", printable(f"{call.step.at}: {record}"))
            elif fold(name) in self._desdlets:  # any other is an item pipeline
                try:
                    ruling.is_vetoed = not await self._consult(name, call, service, page)
                except Keep as keep:
                    ruling.keep = keep
                except Interruption as interruption:
                    interruption.place = f"the DESDLet {name}"
                    raise
                except Exception as error:  # noqa: BLE001 (a user's code fails its invocation alone)
                    logger.debug("The DESDLet %s raised", name, exc_info=True)
                    invocation.fail(f"{call.step.at}: {_blame(name, error)}")
                    return ruling
                if ruling.is_vetoed or ruling.keep:
                    if SAVE in map(fold, names[place:]):
                        ruling.unsaved = Output(call.step, _columns(call))
                    return ruling
        ruling.goes_on = True
        return ruling

    async def close(self) -> list[str]:
        """Returns what went wrong."""
        errors = []
        for desdlet in self._desdlets.values():
            try:
                if inspect.isawaitable(closing := getattr(desdlet, "close", lambda: None)()):
                    await closing
            except Exception as error:  # noqa: BLE001 (the others must still close)
                errors.append(_blame(type(desdlet).__name__, error))
        return errors

    async def _consult(self, name: str, call: Call, service: Service, page: Page) -> bool:
        invocation = Invocation(
            {name: cell for name, cell in record_of(_columns(call)).items() if name[0] != "_"},
            call.service,
            call.target.url if isinstance(call.target, Fetch) else None,
            MappingProxyType(self._site.parameters),
            page,
        )
        answer = self._desdlets[fold(name)](invocation)
        if (await answer if inspect.isawaitable(answer) else answer) is False:
            return False
        _take_variables(call, invocation)
        if invocation.service and fold(invocation.service) not in self._site.script.services:
            raise PageError(f"there is no service {invocation.service}")
        call.service = invocation.service
        before = call.target if isinstance(call.target, Fetch) else Fetch("")
        if invocation.url and invocation.url != before.url:
            loaded = Navigator(page, service.browser).load(invocation.url)
            call.target = loaded and replace(before, url=loaded.url)
        return True


def _ready(plugin: Any, build: Callable[[type], Any]) -> Desdlet:
    try:
        ready: Desdlet = build(plugin) if inspect.isclass(plugin) else plugin
    except Exception as error:
        raise InputError(_blame(plugin.__name__, error)) from error
    return ready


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
