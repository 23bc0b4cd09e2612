"""How a run of a new site gets to its objects."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from desdl_scrapy.explore.apis.discovery import JsonApi
from desdl_scrapy.explore.sitemaps import Sitemap


@dataclass
class SiteRoute:
    """How a run gets to the objects: by links from `start`, by a sitemap, or by both.

    Each of `menus` has the paths that lead on from one level of pages, and the last leads to the
    listings. With `details`, objects are read from the pages that those paths lead to.
    """

    start: str = ""
    menus: Sequence[Sequence[str]] = ()
    inner: Sequence[str] = ()  # from a listing to those beneath it
    next_link: str = ""
    next_button: str = ""
    scrolled: str = ""
    details: Sequence[str] = ()
    sitemap: Sitemap | None = None
    api: JsonApi | None = None
    rendered: set[str] = field(default_factory=set)  # "menus", "listings" and "details"
    noise: Sequence[str] = ()  # query parameters that differ from one visit to the next
    key: list[str] = field(default_factory=list)

    @property
    def renders(self) -> bool:
        """Whether the pages that have the objects need a browser."""
        return ("details" if self.details or self.sitemap else "listings") in self.rendered

    def steps(self) -> list[str]:
        """The route in words."""
        return list(self._steps())

    def _steps(self) -> Iterator[str]:
        if self.sitemap:
            matching = f" that matches {self.sitemap.match}" * bool(self.sitemap.match)
            yield f"read each page{matching} in the sitemap at {self.sitemap.url}"
        if not self.start:
            return
        yield f"start at {self.start}" + ", in a browser" * bool(self.rendered)
        yield from (f"follow the categories at {' and '.join(paths)}" for paths in self.menus)
        yield from (f"follow further pages of the same kind at {path}" for path in self.inner)
        if self.api:
            paged = ", page after page" * bool(self.api.paging)
            yield f"read the JSON behind the list, as at {self.api.call.url}{paged}"
            return
        if self.next_link or self.next_button:
            yield f"turn pages by {self.next_link or f'clicking {self.next_button}'}"
        if self.scrolled:
            yield "scroll until no more rows come"
        yield from (f"read each page at {path}" for path in self.details)
        if not self.details:
            yield "read the objects on each of those pages"
