"""Remembers what a service found on a page, and gives it again while the page is unchanged.

What is remembered has not yet been through the pipelines, and only names the variables that it
inherited. So a carried record goes on as a new one does, with this run's values.
"""

import json
import time
from dataclasses import dataclass, replace
from importlib.metadata import version
from typing import Any

from desdl_scrapy.digests import digest
from desdl_scrapy.health.visits import Outcome, Visit
from desdl_scrapy.page.page import Page
from desdl_scrapy.runs import payloads
from desdl_scrapy.runs.extraction import Extractor
from desdl_scrapy.runs.invocations import LeasedInvocation, PendingInvocation, Purpose, Scene
from desdl_scrapy.runs.options import Options
from desdl_scrapy.runs.reading import FoundLink, FoundRecords, Reading, ServiceRunner
from desdl_scrapy.runs.site import Site
from desdl_scrapy.script.effects import Output
from desdl_scrapy.script.loops import FileRows, TableRows
from desdl_scrapy.script.syntax import (
    Emit,
    Extract,
    ForEach,
    Invoke,
    ResponseHeader,
    Service,
    Var,
    binds,
    fold,
    reads,
    walk,
)
from desdl_scrapy.script.targets import Fetch, source_headers
from desdl_scrapy.script.variables import Value

_CONDITIONS = {"etag": "if-none-match", "last-modified": "if-modified-since"}
_SECONDS_A_DAY = 86_400


@dataclass(frozen=True)
class Unchanged:
    """A former visit that stands for this one: at once, or if its `conditions` get a 304."""

    former: Visit
    findings: payloads.Json
    conditions: dict[str, str]  # the headers to send. With none, no request is needed.


@dataclass(frozen=True)
class _Dependence:
    """What a service's findings depend on, besides its page's body."""

    bound: set[str]
    read: set[str]
    has_outside_source: bool  # a user's code, a file or a table
    needs_response: bool  # a shell keeps its ETag while its prices change, and so do headers


class Carrier:
    def __init__(
        self, site: Site, options: Options, extractor: Extractor, runner: ServiceRunner
    ) -> None:
        self._site = site
        self._extractor = extractor
        self._runner = runner
        self._is_full = options.full
        self._max_seconds = options.max_age_days * _SECONDS_A_DAY
        self._steps = list(site.script.steps())
        self._numbers = {step: number for number, step in enumerate(self._steps)}
        self._services = {name: _dependence(site, it) for name, it in site.script.services.items()}
        self._edition = digest(site.script.digest, version("desdl-scrapy"))

    def recall(self, invocation: LeasedInvocation) -> Unchanged | None:
        pending = invocation.pending
        if self._is_full or pending.purpose is not Purpose.HARVEST:
            return None
        # A page that was gone or failed is remembered as it was before that, too.
        if any(each.outcome in (Outcome.GONE, Outcome.FAILED) for each in invocation.formers):
            return None
        for former in invocation.formers:
            if former.outcome is not Outcome.GOOD or not former.facts.findings:
                continue
            findings = json.loads(former.facts.findings)
            is_fresh = 0 <= time.time() - findings["read"] < self._max_seconds
            if not (is_fresh and self._may_carry(pending)):
                continue
            if findings["basis"] != self._basis(pending):
                continue
            if pending.stamp and findings["stamp"] == digest(pending.stamp):
                return Unchanged(former, findings, {})
            # A stamp that has changed is the user's word that the page has.
            if findings["conditions"] and not pending.stamp:
                return Unchanged(former, findings, findings["conditions"])
        return None

    def remember(self, reading: Reading, found: list[FoundRecords | FoundLink]) -> None:
        """For a page that has been read whole and judged."""
        invocation, pending, visit = reading.invocation, reading.pending, reading.invocation.visit
        is_sure = visit.outcome is Outcome.GOOD and not (visit.doubts or visit.cause)
        if not is_sure or invocation.failures or visit.facts.is_empty:
            return
        conditions = self._conditions(reading)
        if not (conditions or pending.stamp) or not self._may_carry(pending):
            return
        if not all(self._may_store(each) for each in found if isinstance(each, FoundLink)):
            return
        findings = {
            "basis": self._basis(pending),
            "read": int(time.time()),
            "stamp": digest(pending.stamp),
            "conditions": conditions,
            "url": reading.page.url,
            "found": [self._stored(each, pending) for each in found],
        }
        text = payloads.write_json(findings)
        if self._site.secrets.redact(text) == text:
            visit.facts.findings = text

    async def restore(self, invocation: LeasedInvocation, unchanged: Unchanged) -> Reading:
        pending, page = invocation.pending, Page("", unchanged.findings["url"])
        reading = Reading(invocation, pending, page, Scene(page))
        for stored in unchanged.findings["found"]:
            if "link" in stored:
                reading.found.append(self._link(stored, reading))
            else:
                reading.found.append(await self._records(stored, reading))
        return reading

    def _may_carry(self, pending: PendingInvocation) -> bool:
        is_special = pending.repeat or pending.held or pending.sitemap is not None
        is_outside = self._services[fold(pending.service)].has_outside_source
        return isinstance(pending.target, Fetch) and not (is_special or is_outside)

    def _may_store(self, link: FoundLink) -> bool:
        """A variable in a header is most likely a token, which is as good as a secret."""
        target, headers = link.pending.target, link.step.request.headers
        has_token = any(each.value.variables for each in headers)
        if not isinstance(target, Fetch) or target.is_form or has_token:
            return False
        # Here, since a secret is no longer recognised once JSON has escaped it again and again.
        values = (each.content for each in link.pending.values.values())
        sent = [target.url, target.body.decode(errors="replace"), *values]
        return bool(self._site.secrets.redact(sent) == sent)

    def _conditions(self, reading: Reading) -> dict[str, str]:
        """After a redirect, the validators are another address's."""
        pending, headers = reading.pending, reading.page.headers
        needs_response = self._services[fold(pending.service)].needs_response
        if needs_response or reading.redirects or not pending.is_plain_get:
            return {}
        return {ask: headers[name] for name, ask in _CONDITIONS.items() if headers.get(name)}

    def _basis(self, pending: PendingInvocation) -> str:
        """A hash of all but the page that the findings were made from."""
        service = self._services[fold(pending.service)]
        values = self._site.interpreter.values_that_matter(pending.service, pending.values)
        used = [
            (name, repr(value) if name in service.read or name in service.bound else value.name)
            for name, value in sorted(values.items())
        ]
        sent = getattr(pending.target, "headers", ()), pending.meta, pending.cookies
        inputs = self._site.secrets.redact([used, sent])
        return digest(self._edition, self._extractor.newest_labels(), inputs)

    def _stored(self, found: FoundRecords | FoundLink, own: PendingInvocation) -> payloads.Json:
        bound = self._services[fold(own.service)].bound

        def is_inherited(name: str) -> bool:
            return name in own.values and name not in bound

        if isinstance(found, FoundLink):
            link = found.pending
            values = {name: each for name, each in link.values.items() if not is_inherited(name)}
            bare = replace(link, values=values, headers={}, trail=None)
            return {
                "step": self._numbers[found.step],
                "link": payloads.write_invocation(bare).decode(),
                "once": link.once,
                "names": {name: each.is_column for name, each in link.values.items()},
            }
        step, extraction = found.output.step, found.extraction
        stored: payloads.Json = {
            "step": self._numbers[step],
            "values": [
                fold(each.name) if is_inherited(fold(each.name)) else each
                for each in found.output.values
            ],
        }
        if extraction:
            stored |= {"pattern": extraction.used.label, "objects": extraction.objects}
        return stored

    def _link(self, stored: Any, reading: Reading) -> FoundLink:
        step, own = self._steps[stored["step"]], reading.pending
        assert isinstance(step, Invoke)
        link = payloads.read_invocation(stored["link"].encode())
        known = own.values | link.values
        link.values = {
            name: replace(known[name], is_column=is_column)
            for name, is_column in stored["names"].items()
            if name in known
        }
        link.headers, link.once = source_headers(reading.page.url, link.target), stored["once"]
        link.stamp = link.stamp if step.stamp else own.stamp
        return FoundLink(step, link)

    async def _records(self, stored: Any, reading: Reading) -> FoundRecords:
        step, inherited, runner = self._steps[stored["step"]], reading.pending.values, self._runner
        assert isinstance(step, Emit | Extract | Invoke)
        values = [
            await runner.downloaded(inherited[each], reading)
            if isinstance(each, str)
            else Value(**each)
            for each in stored["values"]
        ]
        output, extraction = Output(step, values), None
        if isinstance(step, Extract):
            extraction = self._extractor.as_before(step, stored["pattern"], stored["objects"])
        records = runner.records_of(output, reading.page, stored.get("objects"))
        return FoundRecords(output, records, extraction)


def _dependence(site: Site, service: Service) -> _Dependence:
    steps = list(walk(service.body))
    sources = [step.source for step in steps if isinstance(step, Var | ForEach)]
    called = {fold(name) for step in steps if isinstance(step, Invoke) for name in step.desdlets}
    return _Dependence(
        bound={fold(name) for name in map(binds, steps) if name},
        read={fold(name) for step in steps if not isinstance(step, Emit) for name in reads(step)},
        has_outside_source=not called.isdisjoint(site.plugins.deciders)
        or any(isinstance(each, FileRows | TableRows) for each in sources),
        needs_response=service.is_rendered
        or any(isinstance(each, ResponseHeader) for each in sources),
    )
