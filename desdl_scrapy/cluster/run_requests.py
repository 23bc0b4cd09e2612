"""A request to run a site, checked before any node hears of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from desdl_scrapy.errors import InputError, suggest
from desdl_scrapy.project import sites_folder
from desdl_scrapy.script.settings import TUNING, check_setting
from desdl_scrapy.script.sites import list_sites
from desdl_scrapy.script.syntax import Script, fold

MAX_NODES = 1000

_RESERVED_SETTINGS = ("DESDL_DB", "DESDL_PATTERNS", "DESDL_RESUME", "DESDL_RUN")


@dataclass(frozen=True)
class RunRequest:
    """A site to run, and how. It is stored and Scrapyd logs it, so it holds no secret."""

    site: str
    nodes: int = 1
    arguments: Mapping[str, str] = field(default_factory=dict)
    settings: Mapping[str, str] = field(default_factory=dict)


class ProjectSites:
    """The sites that can be scheduled. A script outside patterns/ would not reach the nodes."""

    def __init__(self) -> None:
        self._folder = sites_folder()
        self._by_name = list_sites(self._folder)
        self._by_folder = {file.parent.name: file for file in self._by_name.values()}

    def script(self, site: str) -> Path:
        if script := self._by_name.get(site) or self._by_folder.get(Path(site).name):
            return script
        cure = suggest(site, self._by_name)
        raise InputError(f"there is no site {site} in {self._folder}", cure=cure)


def make_request(
    script: Script, nodes: int, arguments: Mapping[str, str], settings: Mapping[str, str]
) -> RunRequest:
    for name, value in settings.items():
        if name in _RESERVED_SETTINGS:
            raise InputError(f"{name} cannot be set for a scheduled run", cure="leave it out")
        if name in TUNING:
            check_setting(name, value)
    workers = 1 if script.strict else nodes
    return RunRequest(script.name, workers, _public_arguments(script, arguments), dict(settings))


def _public_arguments(script: Script, arguments: Mapping[str, str]) -> dict[str, str]:
    params = {fold(param.name): param for param in script.params}
    declared = {}
    for name, value in arguments.items():
        if (param := params.get(fold(name))) is None:
            cure = suggest(name, (each.name for each in script.params))
            raise InputError(f"{script.name} has no PARAM {name}", cure=cure)
        if param.secret:
            cure = f"set {param.env} where it runs" if param.env else "give the PARAM an ENV"
            raise InputError(f"the secret {param.name} cannot be a job's argument", cure=cure)
        declared[param.name] = value
    for param in script.params:
        if param.name not in declared and param.default is None and not param.env:
            cure = "give it an ENV" if param.secret else "give it as an argument"
            raise InputError(f"the PARAM {param.name} has no value", at=param.at, cure=cure)
    return declared
