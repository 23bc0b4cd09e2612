"""Follows a service's links to its own pages, and ends those that lead in circles or for ever."""

import re
from dataclasses import replace

from desdl_scrapy.digests import digest
from desdl_scrapy.errors import PageError
from desdl_scrapy.health.facts import Facts, text_of, words_of
from desdl_scrapy.page.page import Page
from desdl_scrapy.runs.fingerprints import address_of, context_of, fingerprint_of
from desdl_scrapy.runs.invocations import Purpose, Trail
from desdl_scrapy.runs.reading import FoundLink, Reading
from desdl_scrapy.runs.repeats import Repeats
from desdl_scrapy.runs.site import Site
from desdl_scrapy.script.syntax import ForEach, fold, walk
from desdl_scrapy.script.targets import Click
from desdl_scrapy.store.history.writing import without_columns
from desdl_scrapy.tables.scheme import Object

_REMEMBERED_PAGES = 20_000
_FIGURES = re.compile(r"\d+")
_NUMBERED = re.compile(r"(?:[?&/_-][A-Za-z_]*[=/_-]?\d+)?/?$")


class Pagers:
    def __init__(self, site: Site, max_barren_pages: int) -> None:
        self._site = site
        self._limit = max_barren_pages
        self._seen = Repeats(_REMEMBERED_PAGES)
        loops = (step for step in site.script.steps() if isinstance(step, ForEach))
        self._looped = {step for loop in loops for step in walk(loop.body)}

    def lead_on(self, reading: Reading, facts: Facts) -> bool:
        """Gives the links within its listing their trail. False if the page repeats an earlier one.

        Such a page outputs nothing. Where the pager has come to its end, its links are taken out.
        """
        invocation, pending = reading.invocation, reading.pending
        service = fold(pending.service)
        own = [each for each in reading.links if fold(each.pending.service) == service]
        for link in (each for each in reading.links if each.step in self._site.script.counted):
            link.pending.trail = Trail(invocation.visit.listing)
        if not (own or (pending.trail and pending.trail.position)):
            return True
        visit, before = (
            invocation.visit,
            invocation.pending.trail or Trail(invocation.visit.listing),
        )
        gist = self._gist(reading, facts)
        is_repeat = bool(facts.gives) and self._is_repeat(reading, before, gist)
        alike = before.alike + 1 if is_repeat or gist == before.gist else 0
        # One repeat may be a day with no news in an archive. Two in a row are the end.
        has_ended = is_repeat and (gist == before.gist or alike > 1)
        if own and not has_ended and alike >= self._limit:
            invocation.fail(endless(self._limit))
        if has_ended or alike >= self._limit:
            ended = set(map(id, own))
            reading.found = [each for each in reading.found if id(each) not in ended]
        first = (before.first_size, before.first_gist) if before.first_size else (facts.gives, gist)
        follows = visit.address if facts.gives or visit.follows is not None else None
        trail = Trail(
            visit.listing, visit.position + 1, follows, facts.name, facts.gives, gist, alike, *first
        )
        self._mark(own, trail, reading.page.url)
        return not is_repeat

    def _mark(self, links: list[FoundLink], trail: Trail, url: str) -> None:
        """`trail` is that of a next page. Of the pages that a RANGE counts, each has its next."""
        site, of_next = self._site, dict[object, Trail]()
        for link in links:
            pending = link.pending
            if link.step in site.script.counted and trail.follows is not None:
                series = link.step, context_of(site, pending)
                pending.trail = own = of_next.get(series, trail)
                follows, position = address_of(site, pending), own.position + 1
                of_next[series] = replace(own, follows=follows, position=position, size=0)
            elif link.step not in self._looped or _is_numbered(url, pending.target.url):
                pending.trail = trail
            else:
                pending.trail = replace(trail, follows=None)

    def _gist(self, reading: Reading, facts: Facts) -> str:
        if not facts.gives:
            return digest(facts.words)
        service = fold(reading.pending.service)
        volatile = self._site.script.volatile
        records = [
            record_name(without_columns(volatile, each))
            for found in reading.records
            for each in found.records
        ]
        others = (each.pending for each in reading.links if fold(each.pending.service) != service)
        return digest(facts.name, records, [fingerprint_of(self._site, each) for each in others])

    def _is_repeat(self, reading: Reading, before: Trail, gist: str) -> bool:
        pending, invocation = reading.pending, reading.invocation
        if pending.repeat or isinstance(pending.target, Click):  # a tab knows its own repeats
            return False
        if pending.purpose is not Purpose.HARVEST:  # the worker has seen this very page
            return gist in (before.gist, before.first_gist)
        was_seen = self._seen.is_repeat(
            digest(before.listing, gist, invocation.visit.context), invocation
        )
        return gist in (before.gist, before.first_gist) or was_seen


def record_name(record: Object) -> str:
    """The same for equal records of different pages."""
    return digest([cell for cell in record.items() if cell[0] != "_page"])


def wording_of(page: Page) -> str:
    """Pages past the end of a list differ, if at all, in their numbers."""
    return digest(words_of(text_of(page)))


def endless(limit: int) -> PageError:
    cause = f"a pager seems to have no end: {limit:,} pages gave nothing new"
    return PageError(cause, cure="if it has one, raise DESDL_MAX_BARREN_PAGES")


def _is_numbered(page: str, link: str) -> bool:
    """Whether two addresses differ only in a number, which the first page may go without."""
    return _FIGURES.sub("", page) == _FIGURES.sub("", link) or _NUMBERED.sub(
        "", page, 1
    ) == _NUMBERED.sub("", link, 1)
