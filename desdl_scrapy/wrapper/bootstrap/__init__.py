"""DEByE's Example Generator: learns a pattern from known objects, with no person's examples."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType

from desdl_scrapy.errors import DesdlError
from desdl_scrapy.page.page import Page
from desdl_scrapy.tables.inference import infer_scheme
from desdl_scrapy.tables.scheme import Object, Table
from desdl_scrapy.wrapper.bootstrap.assembler import Assembler
from desdl_scrapy.wrapper.bootstrap.sheet import Sheet
from desdl_scrapy.wrapper.bootstrap.source import Source
from desdl_scrapy.wrapper.bootstrap.teaching import Teacher
from desdl_scrapy.wrapper.examples import Examples
from desdl_scrapy.wrapper.pattern import Pattern

__all__ = ["Bootstrapped", "TooLittleOverlapError", "bootstrap"]

PAGES_STUDIED = 40


class TooLittleOverlapError(DesdlError):
    """The pages do not show enough of the source for a pattern to be trusted."""


@dataclass(frozen=True)
class Bootstrapped:
    pattern: Pattern
    examples: Examples
    confidence: Mapping[str, float]
    missing: Sequence[str]


def bootstrap(
    source: Iterable[Object],
    pages: Sequence[Page],
    *,
    scheme: Table | None = None,
    types: Mapping[str, str] = MappingProxyType({}),
) -> Bootstrapped:
    sheets = [Sheet(page) for page in pages[:: len(pages) // PAGES_STUDIED or 1][:PAGES_STUDIED]]
    known = Source(source, sheets, types)
    assembler = Assembler(known)
    sightings = assembler.objects()
    found = {column for each in sightings for column, _ in each.values()}
    if sum(each.link.evidence for each in sightings) < 2 or 2 * len(found) < len(known.profiles):
        raise TooLittleOverlapError("the pages have too little overlap with the source")
    scheme = infer_scheme(known.sample, given=scheme)
    attempt = Teacher(sightings, sheets, known.names, scheme, types).teach()
    confidence = {column: attempt.marks.of(column) for column in known.profiles if column in found}
    missing = [column for column in known.profiles if column not in found]
    return Bootstrapped(attempt.learned.pattern, attempt.examples, confidence, missing)
