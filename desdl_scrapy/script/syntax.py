"""The syntax tree of a script: immutable data, in the paper's words, that knows its lines."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import regex
from jmespath.parser import ParsedResult

from desdl_scrapy.errors import Location
from desdl_scrapy.page.paths import Css, Path
from desdl_scrapy.page.urls import Noise
from desdl_scrapy.script.loops import FileRows, NumberRange, TableRows
from desdl_scrapy.script.requests import Header, RequestTemplate
from desdl_scrapy.script.template import Template
from desdl_scrapy.wrapper.pattern import Pattern

SAVE, REMOVE_REPEATED, LOG = "save2db", "removerepeated", "log"
BUILT_IN_DESDLETS = frozenset({SAVE, REMOVE_REPEATED, LOG})
PAGE_VARIABLE = "_page"

# Each node is one place in one script, so nodes compare and hash by identity.


class Browser(StrEnum):
    AUTO = "auto"
    ALWAYS = "always"
    NEVER = "never"


@dataclass(frozen=True)
class ResponseHeader:
    name: str
    rel: str | None

    def __str__(self) -> str:
        return f"the header {self.name}"


@dataclass(frozen=True, eq=False)
class Var:
    name: str
    # None: `json` reads the response or the JSON element.
    source: Path | Css | Template | ResponseHeader | None
    json: ParsedResult | None
    regex: "regex.Pattern[str] | None"
    is_list: bool
    type: str | None
    at: Location
    markup: str | None = None  # the language of the markup that its value is
    is_required: bool = False
    is_volatile: bool = False


@dataclass(frozen=True, eq=False)
class ForEach:
    source: Path | str | NumberRange | FileRows | TableRows  # a str names a variable
    body: "Block"
    at: Location
    into: str | None = None


@dataclass(frozen=True, eq=False)
class If:
    test: Path
    body: "Block"
    at: Location


@dataclass(frozen=True, eq=False)
class FormParam:
    name: str | None
    path: Path | None
    value: Template
    at: Location


@dataclass(frozen=True, eq=False)
class Invoke:
    service: str | None  # None: it only calls its DESDLets
    target: Path | Template | None
    desdlets: tuple[str, ...]
    repeat: bool
    at: Location
    request: RequestTemplate
    stamp: Template | None = None
    scrolls: bool = False  # its target is scrolled, and not clicked


@dataclass(frozen=True, eq=False)
class Emit:
    table: str | None
    variables: tuple[str, ...] | None
    key: tuple[str, ...] | None
    at: Location
    is_implied: bool = False  # not written in the script: see implied_output.py


@dataclass(frozen=True, eq=False)
class Extract:
    pattern: Pattern
    file: str  # as written
    table: str | None
    key: tuple[str, ...] | None
    repair: bool
    at: Location
    required: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Reject:
    """A FAIL, or a GONE."""

    test: Path
    message: Template | None  # None: the page is gone
    at: Location


@dataclass(frozen=True, eq=False)
class Init:
    service: str
    url: Template  # with `is_list`, the name of a file of addresses
    is_list: bool
    at: Location
    request: RequestTemplate
    is_sitemap: bool = False
    match: "regex.Pattern[str] | None" = None
    is_stamped: bool = False


Step = Var | ForEach | If | FormParam | Invoke | Emit | Extract | Reject | Init
Block = tuple[Step, ...]


@dataclass(frozen=True, eq=False)
class Service:
    name: str
    body: Block
    browser: Browser
    wait: Path | None
    at: Location

    @cached_property
    def is_rendered(self) -> bool:
        scrolls = any(isinstance(step, Invoke) and step.scrolls for step in walk(self.body))
        return self.browser is Browser.ALWAYS or self.wait is not None or scrolls


@dataclass(frozen=True, eq=False)
class Param:
    name: str
    default: str | None
    env: str | None
    secret: bool
    hosts: tuple[str, ...]
    at: Location


@dataclass(frozen=True, eq=False)
class Script:
    name: str
    strict: bool
    key: tuple[str, ...]
    pipelines: tuple[str, ...]  # the DESDLets that are given all of its records
    settings: Mapping[str, str]
    params: tuple[Param, ...]
    headers: tuple[Header, ...]
    cookies: tuple[Header, ...]
    proxy: Template
    user: Template
    password: Template
    noise: Noise
    start: Service  # the INITs and the loops around them, which run on no page
    services: Mapping[str, Service]  # by folded name
    folder_url: str  # what a relative INIT is resolved against
    digest: str  # of its elements and its patterns, whatever its comments and spacing
    text_digest: str  # of its very text and its patterns, by which format 1 knew it
    warnings: tuple[str, ...]
    at: Location

    @cached_property
    def inits(self) -> tuple[Init, ...]:
        return tuple(step for step in walk(self.start.body) if isinstance(step, Init))

    @cached_property
    def volatile(self) -> frozenset[str]:
        steps = self.all_steps()
        return frozenset(step.name for step in steps if isinstance(step, Var) and step.is_volatile)

    @cached_property
    def counted(self) -> dict[Step, NumberRange]:
        """The steps whose nearest loop is a RANGE. The pages that they ask for are one listing."""
        nearest: dict[Step, object] = {}
        for loop in self.all_steps():
            if isinstance(loop, ForEach):
                nearest |= dict.fromkeys(walk(loop.body), loop.source)
        return {step: each for step, each in nearest.items() if isinstance(each, NumberRange)}

    @cached_property
    def inner_types(self) -> dict[str, str]:
        """The TYPE of each column of an inner table, by its dotted path."""
        loops = (step for step in self.steps() if isinstance(step, ForEach) and step.into)
        return dict(each for loop in loops for each in _inner_types((loop,), ""))

    def service(self, name: str) -> Service:
        return self.services[fold(name)]

    def all_steps(self) -> tuple[Step, ...]:
        """The INITs and the loops around them, and then the services' steps."""
        return (*walk(self.start.body), *self.steps())

    def steps(self) -> Iterator[Step]:
        for service in self.services.values():
            yield from walk(service.body)

    def table_of(self, step: Step) -> str:
        """Where the step's records go, unless a pipeline sends them elsewhere."""
        return (step.table if isinstance(step, Emit | Extract) else None) or self.name

    def desdlets(self) -> dict[str, Location]:
        """Each DESDLet that an INVOKE names, as it is written, and where."""
        invokes = (step for step in self.steps() if isinstance(step, Invoke))
        return {name: invoke.at for invoke in invokes for name in invoke.desdlets}


def fold(name: str) -> str:
    """Names of services, variables and DESDLets match in any case."""
    return name.casefold()


def walk(block: Block) -> Iterator[Step]:
    for step in block:
        yield step
        if isinstance(step, ForEach | If):
            yield from walk(step.body)


def reads(step: Step) -> list[str]:
    """The variables that a step names itself, apart from its body."""
    match step:
        case ForEach(source=str(name)):
            return [name]
        case Emit():
            return list(step.variables or ())
        case Var(source=part) | ForEach(source=part) | If(test=part):
            return _variables_in(part)
        case Invoke():
            return _variables_in(step.target, step.request, step.stamp)
        case Init():
            return _variables_in(step.url, step.request)
        case Reject():
            return _variables_in(step.test, step.message)
        case FormParam():
            return [*step.value.variables, *(step.path.variables if step.path else ())]
    return []


def binds(step: Step) -> str | None:
    """The variable that a step binds for the steps after it."""
    return step.name if isinstance(step, Var) else step.into if isinstance(step, ForEach) else None


def _variables_in(*parts: object) -> list[str]:
    return [name for part in parts for name in getattr(part, "variables", ())]


def _inner_types(block: Block, path: str) -> Iterator[tuple[str, str]]:
    for step in block:
        if isinstance(step, Var) and step.type:
            yield path + step.name, step.type
        elif isinstance(step, ForEach) and step.into:
            yield from _inner_types(step.body, f"{path}{step.into}.")
        elif isinstance(step, If):
            yield from _inner_types(step.body, path)


def outputs(step: Step) -> bool:
    if isinstance(step, Invoke):
        return SAVE in map(fold, step.desdlets)
    return isinstance(step, Emit | Extract)
