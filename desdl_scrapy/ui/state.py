"""What the routes share while the interface is up."""

from dataclasses import dataclass, field
from typing import Annotated

from fastapi import Depends, Request

from desdl_scrapy.prices.comparison import OfferComparison
from desdl_scrapy.ui.processes import Crawl
from desdl_scrapy.ui.rendering import Renderer
from desdl_scrapy.ui.sources import Sources
from desdl_scrapy.ui.workspace import Workspace


@dataclass
class Desk:
    workspace: Workspace
    sources: Sources = field(default_factory=Sources)
    renderer: Renderer = field(default_factory=Renderer)
    crawls: dict[str, Crawl] = field(default_factory=dict)  # the last of each site
    trials: set[Crawl] = field(default_factory=set)
    comparison: OfferComparison | None = None

    async def close(self) -> None:
        started = [*self.crawls.values(), *self.trials]
        for crawl in started:
            crawl.stop()
        await self.renderer.close()
        for crawl in started:
            crawl.finish()


def _desk(request: Request) -> Desk:
    desk: Desk = request.app.state.desk
    return desk


TheDesk = Annotated[Desk, Depends(_desk)]
