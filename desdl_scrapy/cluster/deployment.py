"""Uploads one new version of the project to its nodes."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

from desdl_scrapy.cluster.egg import build_egg
from desdl_scrapy.cluster.nodes import NodeError
from desdl_scrapy.cluster.scrapyd import Scrapyd


def new_version() -> str:
    """Scrapyd takes the greatest for the newest."""
    return datetime.now(UTC).strftime("%Y%m%d%H%M%S%f")[:-3]


def deploy(targets: Sequence[Scrapyd], version: str) -> dict[str, NodeError | None]:
    """What went wrong at each target. One that is down does not hold up the others."""
    egg = build_egg(version)

    def upload(target: Scrapyd) -> NodeError | None:
        try:
            target.add_version(version, egg)
        except NodeError as error:
            return error
        return None

    with ThreadPoolExecutor() as pool:
        return dict(zip((each.name for each in targets), pool.map(upload, targets), strict=True))
