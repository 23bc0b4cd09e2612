"""What an exploration works out, before it is tried and written."""

from dataclasses import dataclass, field

from desdl_scrapy.errors import DesdlError
from desdl_scrapy.explore.routes import SiteRoute
from desdl_scrapy.explore.sizes import SizeEstimate
from desdl_scrapy.explore.teaching import Taught


class NothingToHarvestError(DesdlError):
    def __init__(self, cause: str, url: str) -> None:
        cure = "give the address of a page that lists the objects, or teach the site in `desdl ui`"
        super().__init__(cause, at=url, cure=cure)


@dataclass
class SitePlan:
    """`taught` is None where the objects come from JSON, which needs no pattern."""

    route: SiteRoute
    size: SizeEstimate
    taught: Taught | None = None
    doubts: list[str] = field(default_factory=list)
