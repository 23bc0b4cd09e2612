"""Pagers that lead in circles, or on without end."""

import re
from collections.abc import Mapping
from dataclasses import replace

from desdl_scrapy.crawl.work import Child, Work
from desdl_scrapy.digests import digest
from desdl_scrapy.errors import PageError
from desdl_scrapy.page.page import Page
from desdl_scrapy.page.tree import visible_text
from desdl_scrapy.runs.invocations import Task
from desdl_scrapy.script.effects import Output
from desdl_scrapy.script.interpreter import Interpreter
from desdl_scrapy.script.syntax import Service, fold
from desdl_scrapy.script.variables import Value, record_of

_REMEMBERED_PAGES = 20_000


class Pagers:
    """Watches the services that invoke themselves."""

    def __init__(self, interpreter: Interpreter, limit: int) -> None:
        self._interpreter = interpreter
        self._limit = limit
        self._seen: set[str] = set()
        self._repeats = 0

    def worth_following(self, work: Work) -> list[Child]:
        """The work's children; without its own service's, and failed, if those have no end."""
        service = fold(work.task.service)
        pagers = [child for child in work.children if fold(child.task.service) == service]
        if not pagers or work.page is None:
            return work.children
        others = [child for child in work.children if fold(child.task.service) != service]
        gave = digest(service, work.given, [child.task.target.identity for child in others])
        gist, in_a_row = _in_a_row(work, work.page, gave)
        # Pages that give only further pages may well be alike, as those of an index are.
        has_given = work.given or others or work.held
        repeats = self._since_news(work.task, work.page, gave) if has_given else 0
        if max(in_a_row, repeats) >= self._limit:
            work.fail(endless(self._limit))
            return others
        for child in pagers:
            child.task = replace(child.task, gist=gist, repeats=in_a_row)
        return work.children

    def _since_news(self, task: Task, page: Page, gave: str) -> int:
        """Numbered links with a new token at each load lead back to pages that were read before.

        Searches for different things are told apart, though they may find the same.
        """
        if len(self._seen) > _REMEMBERED_PAGES:
            self._seen.clear()
        values = self._interpreter.values_that_matter(task.service, task.values)
        gist = digest(gave, sorted(values.items()))
        if gist in self._seen:
            gist += wording_of(page)
        self._repeats = self._repeats + 1 if gist in self._seen else 0
        self._seen.add(gist)
        return self._repeats


def endless(limit: int) -> PageError:
    cause = f"a pager seems to have no end: {limit:,} pages gave nothing new"
    return PageError(cause, cure="if it has one, raise DESDL_MAX_BARREN_PAGES")


def _in_a_row(work: Work, page: Page, gave: str) -> tuple[str, int]:
    """What a page gave, and for how many pages in a row. Its text is read only under suspicion."""
    if not work.task.gist.startswith(gave):
        return gave, 0
    gist = gave + wording_of(page)
    return gist, work.task.repeats + 1 if gist == work.task.gist else 1


def wording_of(page: Page) -> str:
    """Pages past the end of a list differ, if at all, in their numbers."""
    return digest(re.sub(r"[\d\s]+", "", visible_text(page.document)))


def substance_of(
    page: Page, service: Service, values: Mapping[str, Value], interpreter: Interpreter
) -> str:
    """What a reader or the service finds on a page, without the tokens that each load renews."""
    addresses = (
        each.attr("href") or each.attr("src") for each in page.document.select("a[href], img[src]")
    )
    effects = interpreter.run(service, page, values)
    records = [record_of(each.values) for each in effects if isinstance(each, Output)]
    return digest(page.url, visible_text(page.document), list(addresses), records)
