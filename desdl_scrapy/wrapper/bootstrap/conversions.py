"""The types that make a new pattern's values what the source's are."""

import re
from collections import defaultdict
from collections.abc import Sequence

from desdl_scrapy.page.page import Page
from desdl_scrapy.page.values import convert
from desdl_scrapy.wrapper.bootstrap.assembler import FoundRow
from desdl_scrapy.wrapper.bootstrap.matcher import ValueMatch
from desdl_scrapy.wrapper.bootstrap.source import KnownObjects

_ISO_DATE = re.compile(r"\d{4}-\d\d(-\d\d(T.+)?)?")


def types_for(found_rows: Sequence[FoundRow], source: KnownObjects) -> dict[str, str]:
    """The declared types, and those that a repository shows only by its values."""
    seen: dict[str, list[tuple[ValueMatch, Page]]] = defaultdict(list)
    for found_row in found_rows:
        for column, match in found_row.values():
            seen[column].append((match, found_row.indexed.page))
    types = dict(source.types)
    for column, matches in seen.items():
        if not source.type_of(column) and (type := _implied_type(column, matches, source)):
            types[column] = type
    return types


def _implied_type(
    column: str, seen: Sequence[tuple[ValueMatch, Page]], source: KnownObjects
) -> str:
    profile = source.profiles[column]
    if profile.is_numeric:
        # Only the source can say that 1.234 is a thousand and more, on a page with no language.
        def successes(type: str) -> int:
            converted = (convert(match.text, type, page) for match, page in seen)
            return sum(each is not None and profile.has_number(each.value) for each in converted)

        return "price" if profile.has_currency else max(("number", "integer"), key=successes)
    texts = [match.text for match, _ in seen]
    if all(text.startswith(("http://", "https://")) for text in profile.counts):
        is_relative = any("://" not in text for text in texts)
        return "url" if is_relative and all(match.slot.is_link for match, _ in seen) else ""
    if source.is_harvest and all(map(_ISO_DATE.fullmatch, profile.counts)):
        return "" if all(map(_ISO_DATE.fullmatch, texts)) else "date"
    return ""
