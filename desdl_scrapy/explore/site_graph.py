"""What is known of a site: the pages that were read, the links between them, and their objects.

Links in the same markup are one *lead*, on whichever page they stand.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from desdl_scrapy.explore.addresses import shape_of
from desdl_scrapy.explore.links import LinkGroup, link_groups, markup_of, row_links
from desdl_scrapy.page.tree import Element, visible_text
from desdl_scrapy.page.urls import without_fragment
from desdl_scrapy.wrapper.suggest import Suggestion


class Role(Enum):
    UNKNOWN = auto()
    CATEGORIES = auto()
    ROWS = auto()  # it leads from a listing's rows to their own pages
    OBJECTS = auto()  # it leads to products, from pages that were not taken for listings
    OTHER = auto()  # it is some other link in a listing's rows


@dataclass(eq=False)
class Lead:
    groups: dict[str, LinkGroup] = field(default_factory=dict)  # by the address of their page
    role: Role = Role.UNKNOWN
    probed: list[str] = field(default_factory=list)


class Hop(NamedTuple):
    """How a page is reached: by a lead, from the page at `source`."""

    url: str
    lead: Lead
    source: str


class SiteGraph:
    """`pages` has None for one that could not be read. `is_listing` picks the pages sought."""

    def __init__(self, entrance: Suggestion, is_listing: Callable[[Suggestion], bool]) -> None:
        self.entrance = without_fragment(entrance.page.url)
        self.pages: dict[str, Suggestion | None] = {}
        self.last_page = ""  # of one listing, which was read out of turn to see how its pager ends
        self.sending_back: set[str] = set()  # links that redirect back, as one that logs out does
        self._is_listing = is_listing
        self._leads: dict[Hashable, Lead] = defaultdict(Lead)
        self._row_links: dict[str, LinkGroup | None] = {}  # for each listing
        # An object's first address: by each address, and by its last part with the link's text.
        self._addresses: dict[Hashable, str] = {}
        self.add(self.entrance, entrance)

    def add(self, url: str, found: Suggestion | None, *, has_leads: bool = True) -> None:
        """Without `has_leads`, as for a listing's later pages, only the links to objects count."""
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
                self._leads[markup_of(link)].role = Role.ROWS
        for markup, group in link_groups(found).items():
            if has_leads or self._leads[markup].role in (Role.ROWS, Role.OBJECTS):
                self._leads[markup].groups[url] = group

    def leads(self, role: Role) -> list[Lead]:
        return [lead for lead in self._leads.values() if lead.role is role]

    def reach(self, leads: Collection[Lead], left_out: Collection[str] = ()) -> list[Hop]:
        """The pages that some leads give, the nearest first."""
        hops: dict[str, Hop] = {}
        for source in (sources := [self.entrance]):
            for lead in leads:
                for url in lead.groups[source].links if source in lead.groups else ():
                    if url not in hops and url not in left_out and url != self.entrance:
                        hops[url] = Hop(url, lead, source)
                        sources.append(url)
        return list(hops.values())

    def first_pages(self) -> list[str]:
        """The first page of each category, whether or not it was read."""
        entrance = [self.entrance] * self.is_paged(self.entrance)
        return entrance + [hop.url for hop in self.reach(self.leads(Role.CATEGORIES))]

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
        """The pages that the categories' leads and the pagers give, and that were not read."""
        return [url for first in self.first_pages() if (url := self.chain(first)[1])]

    def object_links(self, url: str) -> LinkGroup | None:
        """The links to a page's objects. A lone product is told by the markup of other rows."""
        if url in self._row_links:
            return self._row_links[url]
        leads = self.leads(Role.ROWS) or self.leads(Role.OBJECTS)
        groups = (lead.groups[url] for lead in leads if url in lead.groups)
        if not (group := max(groups, key=lambda each: len(each.links), default=None)):
            return None
        # Its link to the basket may be in the same markup too.
        forms = {_form_of(e) for own in filter(None, self._row_links.values()) for e in own.links}
        group = group.only(lambda each: not forms or _form_of(each) in forms)
        return group if group.links else None

    def objects_on(self, url: str) -> set[str]:
        """A page's objects, each as the address that it was first seen at, or else as its text."""
        if group := self.object_links(url):
            return {self._first_address(*each) for each in group.links.items()}
        found = self.pages.get(url)
        return set(map(visible_text, found.rows)) if found and url in self._row_links else set()

    def objects_of(self, url: str) -> set[str]:
        """The objects on all the pages of a listing."""
        return {each for page in self.chain(url)[0] for each in self.objects_on(page)}

    def is_paged(self, url: str) -> bool:
        return bool((found := self.pages.get(url)) and found.next and self.objects_on(url))

    def _first_address(self, url: str, link: Element) -> str:
        """Some shops give a product an address under each of its categories."""
        if url not in self._addresses:
            name = url.rstrip("/").rpartition("/")[2], visible_text(link) or url
            self._addresses[url] = self._addresses.setdefault(name, url)
        return self._addresses[url]


def _form_of(url: str) -> Hashable:
    """An address's shape without its first folder, which may be its category."""
    depth, _, parameters = shape_of(url)
    return depth, parameters
