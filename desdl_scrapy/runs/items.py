"""Records on their way through Scrapy's item pipelines, where a user's code may change them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import count

from desdl_scrapy.errors import DesdlError, Keep
from desdl_scrapy.health.visits import Hold, Outcome, Visit
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.values.conversion import why_unconverted
from desdl_scrapy.runs.columns import key_of
from desdl_scrapy.runs.invocations import LeasedInvocation
from desdl_scrapy.runs.reading import FoundRecords
from desdl_scrapy.runs.renamings import count_renamings
from desdl_scrapy.runs.site import Site
from desdl_scrapy.store.counts import Counts
from desdl_scrapy.store.history.writing import Layout, Record, key_hash
from desdl_scrapy.store.tables.cells import cleaned
from desdl_scrapy.tables.scheme import Object

TICKET = "_invocation"  # the key by which an item is traced back, through the user's pipelines
FILTERED = "filtered by a DESDLet or a pipeline"


@dataclass(slots=True)
class Origin:
    invocation: LeasedInvocation
    page: Page
    found: FoundRecords
    record: Object | None = None  # None for the one item of a page that an EXTRACT has read
    label: int | None = None
    objects: list[Object] | None = None  # the items that take that one's place


class Items:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._origins: dict[int, Origin] = {}
        self._tickets: dict[LeasedInvocation, list[int]] = {}
        self._numbers = count(1)
        self._layouts: dict[object, Layout] = {}

    def issue(self, item: Object, origin: Origin) -> Object:
        self._origins[ticket := next(self._numbers)] = origin
        self._tickets.setdefault(origin.invocation, []).append(ticket)
        redacted: Object = self._site.secrets.redact(item)
        return redacted | {TICKET: ticket}

    def origin(self, ticket: object) -> Origin | None:
        return self._origins.get(ticket) if isinstance(ticket, int) else None

    def forget(self, invocation: LeasedInvocation) -> None:
        for ticket in self._tickets.pop(invocation, ()):
            del self._origins[ticket]

    def store(self, ticket: object, values: Object) -> None:
        """Hands a record to its invocation, which commits it."""
        if (origin := self.origin(ticket)) is None:
            cause = f"a pipeline returned a record without its {TICKET}"
            raise DesdlError(cause, cure="keep the keys that start with _")
        invocation, counts = origin.invocation, origin.invocation.counts
        layout = self._layout(
            origin.found, str(values.pop("_table", self._site.script.name)), values
        )
        visit = invocation.visit
        invocation.records.append(
            Record(layout, values, visit.address, visit.context, origin.label)
        )
        counts.records[layout.table] += 1
        if layout.key and all(values.get(column) is None for column in layout.key):
            counts.keyless[" ".join(layout.key)] += 1
        if origin.found.extraction and origin.record:
            count_renamings(counts.renamed, layout.table, origin.record, values)
        _count_unconverted(counts, values, layout.types, origin.page)

    def filter_out(self, origin: Origin) -> None:
        """A user's filter is the user's word: the former object goes."""
        visit = origin.invocation.visit
        self._note(origin, origin.label or visit.address).conclude(Outcome.FILTERED, FILTERED)

    def keep(self, origin: Origin, keep: Keep) -> None:
        """The former object stays. If it cannot be told which that is, all of its listing's do."""
        invocation, record = origin.invocation, origin.record or {}
        invocation.counts.kept += 1
        key = key_hash(
            self._layout(origin.found, str(record.get("_table")), record).key, cleaned(record)
        )
        visit = self._note(origin, key or invocation.visit.address)
        visit.conclude(Outcome.KEPT, reason_of(keep))
        if key:
            visit.facts.shared = [key, origin.label or key]
        else:
            visit.listing, visit.hold = invocation.visit.listing, Hold.FOR_GOOD

    def _note(self, origin: Origin, address: int) -> Visit:
        own = origin.invocation.visit
        visit = Visit(address, own.service, address, invocation=own.invocation)
        origin.invocation.other_visits.append(visit)
        return visit

    def _layout(self, found: FoundRecords, table: str, values: Object) -> Layout:
        step = found.output.step
        types = {each.name: each.type for each in found.output.values if each.type}
        key = key_of(self._site.script, step, table, tuple(values))
        used = found.extraction and found.extraction.used
        known = (step, table, key, used and used.label, *types.items())
        if known not in self._layouts:
            types, volatile = self._site.script.inner_types | types, self._site.script.volatile
            layout = (
                Layout(table, key, {**types, **used.pattern.types}, used.pattern.scheme, used.label)
                if used
                else Layout(table, key, types)
            )
            self._layouts[known] = replace(layout, volatile=volatile)
        return self._layouts[known]


def reason_of(keep: Keep) -> str:
    return f"Keep: {keep}" if str(keep) else "Keep"


def _count_unconverted(
    counts: Counts, row: Object, types: Mapping[str, str], page: Page, path: str = ""
) -> None:
    for column, texts in (row.get("_unconverted") or {}).items():
        kind = types.get(path + column) or types.get(column) or "text"
        for text in texts if type(texts) is list else [texts]:
            reason = why_unconverted(str(text), kind, page)
            counts.unconverted += 1
            counts.unread[reason] += 1
            counts.examples.setdefault(
                reason,
                f"{column} {str(text)[:60]!r} on {row.get('_page', '')}".removesuffix(" on "),
            )
    for name, cell in row.items():
        for inner in cell if type(cell) is list else ():
            if type(inner) is dict:
                _count_unconverted(counts, inner, types, page, f"{path}{name}.")
