"""A user's DESDLets: what they are given, and how they are found."""

import importlib
import inspect
import pkgutil
from collections.abc import Awaitable, Callable, Iterator, Mapping
from dataclasses import dataclass, field
from importlib.metadata import entry_points
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from desdl_scrapy.errors import InputError, Location, suggest
from desdl_scrapy.page.page import Page
from desdl_scrapy.script.syntax import BUILT_IN_DESDLETS, Script, fold

if TYPE_CHECKING:
    from parsel import Selector


ENTRY_POINT_GROUP = "desdl_scrapy.desdlets"
PROJECT_PACKAGE = "pipelines"
_PIPELINE_METHODS = ("process_item", "process_changes")


@dataclass
class Invocation:
    """An INVOKE that is about to be made. A DESDLet may change its first three fields."""

    variables: dict[str, Any]
    service: str | None  # None for an INVOKE that only calls DESDLets
    url: str | None  # None for that too, and for a click in a browser
    parameters: Mapping[str, str]
    _page: Page

    @property
    def page_url(self) -> str:
        """The address of the invoking page."""
        return self._page.url

    @property
    def selector(self) -> "Selector":
        """The invoking page."""
        return self._page.selector


# Returning False vetoes the invocation. A class has one instance a run, which is called.
Desdlet = Callable[[Invocation], bool | Awaitable[bool | None] | None]


@dataclass
class Plugins:
    # Functions and classes that are given an invocation, by folded name.
    deciders: dict[str, Callable[..., Any]] = field(default_factory=dict)
    # Classes that are given the run's records, or its changes.
    pipelines: list[type] = field(default_factory=list)


def find_plugins(script: Script) -> Plugins:
    plugins = Plugins()
    for name, at in (dict.fromkeys(script.pipelines, script.at) | script.desdlets()).items():
        plugin = None if fold(name) in BUILT_IN_DESDLETS else _find(name, at)
        if inspect.isclass(plugin) and any(hasattr(plugin, each) for each in _PIPELINE_METHODS):
            plugins.pipelines.append(plugin)
        elif name in script.pipelines:
            cause = f"the DESDLet {name} is no item pipeline"
            raise InputError(cause, at=script.at, cure="name it in an INVOKE instead")
        elif plugin:
            plugins.deciders[fold(name)] = plugin
    return plugins


def _find(name: str, at: Location) -> Callable[..., Any]:
    try:
        own = dict(_of_project())
        installed = {each.name: each for each in entry_points(group=ENTRY_POINT_GROUP)}
        for known, plugin in own.items():
            if fold(known) == fold(name):
                return plugin
        for known, entry_point in installed.items():
            if fold(known) == fold(name):
                loaded: Callable[..., Any] = entry_point.load()
                return loaded
    except Exception as error:
        cause = f"the DESDLet {name} cannot be loaded ({type(error).__name__}: {error})"
        raise InputError(cause, at=at, cure="mend its module") from error
    cure = suggest(name, ["RemoveRepeated", "save2db", "log", *own, *installed])
    raise InputError(f"there is no DESDLet {name} in {PROJECT_PACKAGE}/", at=at, cure=cure)


def _of_project() -> Iterator[tuple[str, Callable[..., Any]]]:
    if find_spec(PROJECT_PACKAGE) is None:
        return
    package = importlib.import_module(PROJECT_PACKAGE)
    found = pkgutil.walk_packages(package.__path__, f"{PROJECT_PACKAGE}.")
    for module in [package, *(importlib.import_module(each.name) for each in found)]:
        for name, value in vars(module).items():
            is_its_own = getattr(value, "__module__", None) == module.__name__
            if is_its_own and callable(value) and not name.startswith("_"):
                yield name, value
