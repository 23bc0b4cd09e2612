"""Gathers the facts of a page from what its service has found on it."""

from dataclasses import dataclass, field

from desdl_scrapy.digests import short_hash
from desdl_scrapy.health import facts as page_facts
from desdl_scrapy.health.facts import LONGEST_LABEL, Facts
from desdl_scrapy.page.urls import without_fragment
from desdl_scrapy.runs.columns import ColumnFinder, RecordColumns
from desdl_scrapy.runs.fingerprints import address_of
from desdl_scrapy.runs.reading import Reading
from desdl_scrapy.runs.site import Site
from desdl_scrapy.script.syntax import fold
from desdl_scrapy.script.targets import Fetch
from desdl_scrapy.tables.scheme import Object


@dataclass
class Description:
    facts: Facts
    # Its records that are not blank, each with its columns.
    records: list[tuple[Object, RecordColumns]] = field(default_factory=list)
    labels: dict[int, int] = field(default_factory=dict)  # a hash of each one's, by its `id`
    blanks: list[Object] = field(default_factory=list)  # records with no value at all
    keyless: list[tuple[Object, RecordColumns]] = field(default_factory=list)


class Describer:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._columns = ColumnFinder(site.script)

    def describe(self, reading: Reading) -> Description:
        page, target, held = reading.page, reading.pending.target, reading.pending.held
        description = self.describe_records(reading)
        facts = description.facts
        service = fold(reading.pending.service)
        for link in reading.links:
            is_own = fold(link.pending.service) == service
            (facts.own_links if is_own else facts.links).append(
                address_of(self._site, link.pending)
            )
        if held:
            facts.links, facts.own_links = held.links, held.own_links
        facts.name = page_facts.name_of(page)
        if not page.is_json and page.is_readable:
            element = reading.first_value or page.document.select_one("h1")
            facts.markup = page_facts.markup_of(element) if element else ""
        if reading.redirects:
            facts.landing = short_hash(self._site.secrets.redact(without_fragment(page.url)))
        if not facts.gives:
            text = self._site.secrets.redact(page_facts.text_of(page))
            # JSON with the same words may still have null where a list belongs.
            facts.words = [
                *page_facts.words_of(text),
                *([int(facts.name, 16)] if page.is_json and facts.name else []),
            ]
            sent = target.body.decode(errors="replace") if isinstance(target, Fetch) else ""
            facts.address_words = page_facts.words_of_address(
                self._site.secrets.redact(f"{target.url} {sent}")
            )
        if reading.invocation.visit.follows is not None and reading.pending.is_plain_get:
            facts.url = target.url if self._site.secrets.redact(target.url) == target.url else ""
        return description

    def describe_records(self, reading: Reading) -> Description:
        description = Description(Facts())
        facts, redact, owns = description.facts, self._site.secrets.redact, []
        for found in reading.records:
            for record in found.records:
                columns = self._columns.of(found.output, record)
                if columns.lacks_key(record):
                    description.keyless.append((record, columns))
                own = {
                    name: cell
                    for name in columns.own
                    if (cell := record.get(name)) not in (None, [])
                }
                if own:
                    description.records.append((record, columns))
                    owns.append(redact(own))
                elif all(cell in (None, []) for name, cell in record.items() if name[0] != "_"):
                    description.blanks.append(record)
        unkeyed = [
            own
            for own, (_, columns) in zip(owns, description.records, strict=True)
            if not _own_key(columns)
        ]
        stand_in = page_facts.stand_in_column(unkeyed)
        for own, (record, columns) in zip(owns, description.records, strict=True):
            key = [own[name] for name in columns.key if name in own]
            facts.has_key |= bool(columns.key) and not columns.lacks_key(record)
            facts.records.append(short_hash(str(key or list(own.values()))))
            if (label := key[0] if key else own.get(stand_in or "")) is not None:
                facts.labels.append(str(label)[:LONGEST_LABEL].encode(errors="replace").decode())
            if identity := [record.get(name) for name in columns.key] if key else label:
                description.labels[id(record)] = short_hash(str(redact(identity)))
        facts.columns = list(dict.fromkeys(name for own in owns for name in own))
        if len(owns) == 1:
            facts.values = [short_hash(str(cell)) for cell in owns[0].values()]
        notes = [page_facts.currencies_of(record) for record, _ in description.records]
        for column in dict.fromkeys(name for each in notes for name in each):
            facts.currencies[column] = [each.get(column, "") for each in notes]
        return description


def _own_key(columns: RecordColumns) -> bool:
    return any(name in columns.own for name in columns.key)
