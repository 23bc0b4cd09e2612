"""The cluster's nodes: scrapy.cfg's [deploy:…] sections, or those of `desdl cluster`."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from urllib.parse import unquote, urlsplit

from desdl_scrapy.cluster.local_node import DEFAULT_SLOTS, LocalNode
from desdl_scrapy.cluster.nodes import Node
from desdl_scrapy.cluster.scrapyd import Scrapyd
from desdl_scrapy.errors import InputError
from desdl_scrapy.files import read_text
from desdl_scrapy.project import CONFIG_FILE, project_config, project_root, project_settings
from desdl_scrapy.store.locks import has_ended

SLOTS_SETTING = "DESDL_SLOTS"

_LOOPBACK = ("127.0.0.1", "localhost", "::1")


def find_nodes(database_url: str) -> Sequence[Node]:
    """Where scheduled runs go: the cluster, or this machine if the project has none."""
    if not (targets := find_targets()):
        slots = os.getenv(SLOTS_SETTING) or project_settings().get(SLOTS_SETTING)
        return [LocalNode(database_url, _slots(SLOTS_SETTING, slots) or DEFAULT_SLOTS)]
    is_remote = any(urlsplit(target.url).hostname not in _LOOPBACK for target in targets)
    if is_remote and database_url.startswith("sqlite"):
        cause = "nodes on other machines cannot share a SQLite file"
        raise InputError(cause, at=database_url, cure="set DESDL_DB to PostgreSQL's URL")
    return targets


def find_targets() -> list[Scrapyd]:
    return configured_targets() or local_targets()


def configured_targets() -> list[Scrapyd]:
    """The nodes in scrapy.cfg. [deploy] holds what they share, and is a node if it has a url."""
    config = project_config()
    shared: dict[str, str] = {}
    named: dict[str, Mapping[str, str]] = {}
    for section in config.sections():
        kind, _, name = (part.strip() for part in section.partition(":"))
        if kind.lower() == "deploy" and name:
            named[name] = config[section]
        elif kind.lower() == "deploy":
            shared |= config[section]
    sections = ({"default": shared} if "url" in shared else {}) | named
    return [_target(name, shared | dict(section)) for name, section in sections.items()]


def local_cluster_file() -> Path:
    return project_root() / ".scrapy" / "cluster" / "nodes.json"


def local_targets() -> list[Scrapyd]:
    if not local_cluster_file().is_file():
        return []
    cluster = json.loads(read_text(local_cluster_file()))
    if has_ended(cluster["host"], cluster["process"]):
        return []
    return [_target(name, section) for name, section in cluster["nodes"].items()]


def _target(name: str, section: Mapping[str, str]) -> Scrapyd:
    # People quote values, as in other formats. Only a password may really start with a quote.
    section = {key: s if key == "password" else s.strip("\"'") for key, s in section.items()}
    try:
        url = urlsplit(section.get("url", ""))
        is_address = url.scheme in ("http", "https") and url.hostname and url.port != 0
    except ValueError:
        is_address = False
    if not is_address:
        raise InputError(
            f"the target {name} has no url that can be used",
            at=project_root() / CONFIG_FILE,
            cure="write url = http://HOST:6800/",
        )
    user = unquote(url.username or "") or section.get("username") or os.getenv("SCRAPYD_USERNAME")
    password = unquote(url.password or "") or section.get("password")
    return Scrapyd(
        name,
        f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path.rstrip('/')}",
        section.get("project") or project_root().name,
        (user, password or os.getenv("SCRAPYD_PASSWORD", "")) if user else None,
        _slots(f"the slots of {name}", section.get("slots"), project_root() / CONFIG_FILE),
    )


def _slots(name: str, value: object, at: Path | None = None) -> int | None:
    if value in (None, ""):
        return None
    if not str(value).isdecimal() or int(str(value)) < 1:
        raise InputError(f'{name} cannot be "{value}"', at=at, cure="give a whole number from 1")
    return int(str(value))
