"""Uploads one new version of the project to its nodes."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

from desdl_scrapy.cluster.egg import build_egg
from desdl_scrapy.cluster.nodes import NodeError
from desdl_scrapy.cluster.scrapyd import Scrapyd


def new_version() -> str:
    """The time, since Scrapyd takes the greatest version for the newest."""
    return datetime.now(UTC).strftime("%Y%m%d%H%M%S%f")[:-3]


def deploy(targets: Sequence[Scrapyd], version: str) -> dict[str, NodeError | None]:
    """Uploads to all the targets at once, and returns each one's error, if it had one."""
    egg = build_egg(version)

    def upload(target: Scrapyd) -> NodeError | None:
        try:
            target.add_version(version, egg)
        except NodeError as error:
            return error
        return None

    with ThreadPoolExecutor() as pool:
        return dict(zip((each.name for each in targets), pool.map(upload, targets), strict=True))
