"""What the routes share while the interface is up."""

from dataclasses import dataclass, field
from threading import Lock
from typing import Annotated

from fastapi import Depends, Request

from desdl_scrapy.errors import DesdlError
from desdl_scrapy.ui.comparisons import Comparisons
from desdl_scrapy.ui.open_pages import OpenPages
from desdl_scrapy.ui.processes import Crawl
from desdl_scrapy.ui.rendering import Renderer
from desdl_scrapy.ui.workspace import Workspace


@dataclass
class Exploration:
    """A site that is being explored in a thread."""

    url: str
    name: str
    progress: list[str] = field(default_factory=list)
    is_under_way: bool = True
    error: DesdlError | None = None

    def note(self, message: str) -> None:
        if self.error:
            raise self.error
        self.progress.append(message)

    def stop(self) -> None:
        if self.is_under_way:
            self.error, self.is_under_way = DesdlError("the exploration was stopped"), False


class Desk:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.sources = OpenPages(workspace)
        self.renderer = Renderer()
        self.comparisons = Comparisons(workspace)
        self.explorations: dict[str, Exploration] = {}
        self.crawls: dict[str, Crawl] = {}  # the last of each site
        self.starting = Lock()  # held while a crawl is started, so that two clicks start one
        self.trials: set[Crawl] = set()

    async def close(self) -> None:
        started = [*self.crawls.values(), *self.trials]
        for crawl in started:
            crawl.stop()
        for exploration in self.explorations.values():
            exploration.stop()
        await self.renderer.close()
        for crawl in started:
            crawl.finish()


def _desk(request: Request) -> Desk:
    desk: Desk = request.app.state.desk
    return desk


TheDesk = Annotated[Desk, Depends(_desk)]
