"""Reads a site outwards from one page, to learn which of its links lead to listings.

Links in the same markup are one *lead*, on whichever page they stand. A lead is probed by reading
a few of its pages. It is taken once it shows objects that no other lead has shown, and so are the
leads by which it was reached. A site that is small enough is then read whole.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from math import inf
from typing import NamedTuple

from desdl_scrapy.explore.links import (
    LinkGroup,
    is_within,
    link_groups,
    markup_of,
    row_links,
    shape_of,
    spread,
)
from desdl_scrapy.explore.pagers import numbered_links, pages_named
from desdl_scrapy.explore.visitor import Visitor
from desdl_scrapy.page.tree import visible_text
from desdl_scrapy.page.urls import without_fragment
from desdl_scrapy.wrapper.suggest import Suggestion

_PAGES_KEPT = 7  # of the visitor's allowance, for the objects' own pages and the sitemap
_PAGES_FOR_PAGER = 3
_CATEGORIES_READ = 10  # of a site that is too large to be read whole
_MOST_PROBES = 18
_PROBES_OF_LEAD, _PROBES_OF_FURTHER_LEAD = 4, 2
_DEEPEST = 4  # links from the entrance to a listing
_FEW_CATEGORIES = 3
# What a lead's promise loses for each of its pages that showed nothing, and for each link above it.
_MISS_COST, _DEPTH_COST = 0.7, 0.2
_LEAST_PROMISE = -0.6  # once there are categories; it leaves out the footer


class Role(Enum):
    UNKNOWN = auto()
    CATEGORIES = auto()
    OBJECTS = auto()  # it leads to the objects' own pages
    OTHER = auto()  # it is some other link in a listing's rows


@dataclass(eq=False)
class Lead:
    groups: dict[str, LinkGroup] = field(default_factory=dict)  # by the address of their page
    role: Role = Role.UNKNOWN
    probed: list[str] = field(default_factory=list)


class Step(NamedTuple):
    """How a page is reached: by a lead, from the page at `source`."""

    url: str
    lead: Lead
    source: str


class Survey:
    """`pages` has None for one that could not be read. `is_listing` tells the pages looked for."""

    def __init__(
        self, visitor: Visitor, entrance: Suggestion, is_listing: Callable[[Suggestion], bool]
    ) -> None:
        self.entrance = without_fragment(entrance.page.url)
        self.pages: dict[str, Suggestion | None] = {}
        self.last_pages: list[str] = []  # read out of turn, to see how a pager ends
        self._visitor = visitor
        self._is_listing = is_listing
        self._leads: dict[Hashable, Lead] = defaultdict(Lead)
        self._steps: dict[str, Step] = {}
        self._row_links: dict[str, LinkGroup | None] = {}  # for each listing
        self._note(self.entrance, entrance)

    @property
    def taken(self) -> list[Lead]:
        return [lead for lead in self._leads.values() if lead.role is Role.CATEGORIES]

    async def run(self, *, follows_leads: bool) -> None:
        """Without `follows_leads`, only the entrance's own pager is followed."""
        while self._visitor.pages_left > _PAGES_KEPT:
            if follows_leads and (step := self._probe(is_late=False)):
                await self._try(step)
            elif step := self._unread_category():
                await self._read(step)
            elif url := self._unread_later_page():
                self._note(url, await self._visitor.visit(url), has_leads=False)
            elif follows_leads and not self.unread() and (step := self._probe(is_late=True)):
                await self._try(step)
            else:
                break

    def reach(self, leads: Collection[Lead], left_out: Collection[str] = ()) -> list[Step]:
        """The pages that some leads give, the nearest first."""
        steps: dict[str, Step] = {}
        for source in (sources := [self.entrance]):
            for lead in leads:
                for url in lead.groups[source].links if source in lead.groups else ():
                    if url not in steps and url not in left_out and url != self.entrance:
                        steps[url] = Step(url, lead, source)
                        sources.append(url)
        return list(steps.values())

    def chain(self, url: str) -> tuple[dict[str, Suggestion], str | None]:
        """The pages of a listing that were read in a row, and the address of the next one."""
        pages: dict[str, Suggestion] = {}
        while url not in pages and (found := self.pages.get(url)):
            pages[url] = found
            if not (found.next and self.objects_on(url)):
                break
            url = without_fragment(found.next.url)
        return pages, None if url in self.pages else url

    def unread(self) -> list[str]:
        """The pages that the taken leads and the pagers give, and that were not read."""
        return [url for first in self._firsts() if (url := self.chain(first)[1])]

    def object_links(self, url: str) -> LinkGroup | None:
        """A page with a single product is no listing, but its link is in the usual markup."""
        if url in self._row_links:
            return self._row_links[url]
        leads = (each for each in self._leads.values() if each.role is Role.OBJECTS)
        groups = (lead.groups[url] for lead in leads if url in lead.groups)
        if group := max(groups, key=lambda each: len(each.links), default=None):
            known = (each.links for each in self._row_links.values() if each)
            shapes = {shape_of(each)[::2] for links in known for each in links}
            links = {
                u: e for u, e in group.links.items() if not shapes or shape_of(u)[::2] in shapes
            }
            return LinkGroup(group.page, links) if links else None
        return None

    def objects_on(self, url: str) -> set[str]:
        """Each is known by its address, or else by its text."""
        if group := self.object_links(url):
            return set(group.links)
        found = self.pages.get(url)
        return set(map(visible_text, found.rows)) if found and url in self._row_links else set()

    def objects_of(self, url: str) -> set[str]:
        """Those on all the pages of a listing."""
        return {each for page in self.chain(url)[0] for each in self.objects_on(page)}

    def is_paged(self, url: str) -> bool:
        return bool((found := self.pages.get(url)) and found.next and self.objects_on(url))

    def _firsts(self) -> list[str]:
        entrance = [self.entrance] * self.is_paged(self.entrance)
        return entrance + [step.url for step in self.reach(self.taken)]

    def _note(self, url: str, found: Suggestion | None, *, has_leads: bool = True) -> None:
        self.pages[url] = found
        if not found:
            return
        if self._is_listing(found):
            own = self._row_links[url] = row_links(found)
            values = (v for column in found.columns for cell in column.cells.values() for v in cell)
            for link in (value.element for value in values if value.attribute == "href"):
                if (lead := self._leads[markup_of(link)]).role is Role.UNKNOWN:
                    lead.role = Role.OTHER
            for link in own.links.values() if own else ():
                self._leads[markup_of(link)].role = Role.OBJECTS
        for markup, group in link_groups(found).items():
            if has_leads or self._leads[markup].role is Role.OBJECTS:
                self._leads[markup].groups[url] = group

    async def _read(self, step: Step) -> None:
        self._steps[step.url] = step
        self._note(step.url, await self._visitor.visit(step.url))

    async def _try(self, step: Step) -> None:
        lead = step.lead
        known = {each for first in self._firsts() for each in self.objects_of(first)}
        await self._read(step)
        lead.probed.append(step.url)
        kinds = [found.kind for url in lead.probed if (found := self.pages[url])]
        if kinds == ["product"] * 2:
            lead.role = Role.OBJECTS
            for url in lead.groups:
                if (found := self.pages[url]) and found.kind != "product":
                    self._take(url)
        elif kinds[-1:] != ["product"] and self.objects_on(step.url) - known:
            self._take(step.url)

    def _take(self, url: str) -> None:
        for step in self._way_to(url):
            step.lead.role = Role.CATEGORIES

    def _way_to(self, url: str) -> Iterator[Step]:
        while step := self._steps.get(url):
            yield step
            url = step.source

    def _probe(self, *, is_late: bool) -> Step | None:
        """The most promising page to try. A late probe comes when all else has been read."""
        if sum(len(lead.probed) for lead in self._leads.values()) >= _MOST_PROBES:
            return None
        reached = set(self._firsts())
        most = _PROBES_OF_FURTHER_LEAD if reached else _PROBES_OF_LEAD
        best: tuple[float, Step | None] = (_LEAST_PROMISE if reached else -inf, None)
        for lead in self._leads.values():
            if lead.role is not Role.UNKNOWN or len(lead.probed) >= most:
                continue
            for source, group in lead.groups.items():
                depth = len(list(self._way_to(source)))
                worth = group.promise - _MISS_COST * len(lead.probed) - _DEPTH_COST * depth
                worth += _MISS_COST * 2 * self._has_shown_product(lead)
                if depth < _DEEPEST and worth > best[0]:
                    urls = [e for e in group.links if e not in self.pages and e not in reached]
                    if urls := self._worth_probing(source, urls, reached, is_late=is_late):
                        tried = Counter(map(shape_of, lead.probed))
                        url = min(spread(urls), key=lambda each: tried[shape_of(each)])
                        best = worth, Step(url, lead, source)
        return best[1]

    def _has_shown_product(self, lead: Lead) -> bool:
        return any((found := self.pages[url]) and found.kind == "product" for url in lead.probed)

    def _worth_probing(
        self, source: str, urls: list[str], reached: Collection[str], *, is_late: bool
    ) -> list[str]:
        """Once there are categories, a page is probed only where it may well show more objects."""
        found = self.pages[source]
        if found and found.kind == "product" and source != self.entrance:
            return []
        if reached and source != self.entrance and source not in reached:
            return []
        if self.is_paged(source):
            # It has the objects of its subcategories and filters, but not those of its siblings.
            urls = [url for url in urls if not is_within(url, source)]
            siblings = [url for url in urls if shape_of(url) == shape_of(source)]
            has_few = source != self.entrance and len(reached) < _FEW_CATEGORIES
            return urls if is_late else siblings if has_few else []
        if reached and source == self.entrance and len(urls) == 1:  # a banner, or a button
            is_category = shape_of(urls[0]) in map(shape_of, reached)
            return urls if is_category and (is_late or len(reached) < _FEW_CATEGORIES) else []
        return urls

    def _unread_category(self) -> Step | None:
        steps = self.reach(self.taken)
        unread = [step for step in steps if step.url not in self.pages]
        spare = self._visitor.pages_left - _PAGES_KEPT - _PAGES_FOR_PAGER
        is_sampling = len(steps) - len(unread) < _CATEGORIES_READ and spare > 0
        return spread(unread)[0] if unread and (is_sampling or self._can_finish()) else None

    def _unread_later_page(self) -> str | None:
        """A few pages of the longest listing and its last one, and then all if they are few."""
        chains = [self.chain(first) for first in self._firsts()]
        if not (open_ := [(pages, url) for pages, url in chains if pages and url]):
            return None
        pages, url = max(open_, key=lambda each: pages_named(each[0].values()))
        if self._can_finish() or max(len(each) for each, _ in chains) < _PAGES_FOR_PAGER:
            return url
        numbered = numbered_links(next(iter(pages.values())))
        if self.last_pages or not numbered:
            return None
        self.last_pages.append(numbered[max(numbered)])
        return None if self.last_pages[0] in self.pages else self.last_pages[0]

    def _can_finish(self) -> bool:
        chains = (self.chain(first) for first in self._firsts())
        left = (max(pages_named(pages.values()) - len(pages), 1) for pages, url in chains if url)
        return sum(left) <= self._visitor.pages_left - _PAGES_KEPT
