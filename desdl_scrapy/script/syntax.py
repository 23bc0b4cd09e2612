"""The syntax tree of a script: immutable data, in the paper's words, that knows its lines."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum

import regex
from jmespath.parser import ParsedResult

from desdl_scrapy.errors import Location
from desdl_scrapy.page.paths import Css, Path
from desdl_scrapy.script.template import Template
from desdl_scrapy.wrapper.pattern import Pattern

SAVE, REMOVE_REPEATED, LOG = "save2db", "removerepeated", "log"
BUILT_IN_DESDLETS = frozenset({SAVE, REMOVE_REPEATED, LOG})

# Each node is one place in one script, so nodes compare and hash by identity.


class Browser(StrEnum):
    AUTO = "auto"
    ALWAYS = "always"
    NEVER = "never"


@dataclass(frozen=True, eq=False)
class Var:
    name: str
    source: Path | Css | Template | None  # None: `json` reads the response or the JSON element
    json: ParsedResult | None
    regex: "regex.Pattern[str] | None"
    is_list: bool
    type: str | None
    at: Location


@dataclass(frozen=True, eq=False)
class ForEach:
    source: Path | str  # a path, or the name of a variable
    body: "Block"
    at: Location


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


@dataclass(frozen=True, eq=False)
class Emit:
    table: str | None
    variables: tuple[str, ...] | None
    key: tuple[str, ...] | None
    at: Location
    is_implied: bool = (
        False  # the script does not say it: it ends a block that has bound a variable
    )


@dataclass(frozen=True, eq=False)
class Extract:
    pattern: Pattern
    file: str  # as written
    table: str | None
    key: tuple[str, ...] | None
    repair: bool
    at: Location


Step = Var | ForEach | If | FormParam | Invoke | Emit | Extract
Block = tuple[Step, ...]


@dataclass(frozen=True, eq=False)
class Service:
    name: str
    body: Block
    browser: Browser
    wait: Path | None
    at: Location

    @property
    def is_rendered(self) -> bool:
        return self.browser is Browser.ALWAYS or self.wait is not None


@dataclass(frozen=True, eq=False)
class Param:
    name: str
    default: str | None
    env: str | None
    secret: bool
    hosts: tuple[str, ...]
    at: Location


@dataclass(frozen=True, eq=False)
class Init:
    service: str
    url: Template  # with `is_list`, the name of a file of addresses
    is_list: bool
    at: Location


@dataclass(frozen=True, eq=False)
class Script:
    name: str
    strict: bool
    key: tuple[str, ...]
    pipelines: tuple[str, ...]  # the DESDLets that are given all of its records
    settings: Mapping[str, str]
    params: tuple[Param, ...]
    inits: tuple[Init, ...]
    services: Mapping[str, Service]  # by folded name
    folder_url: str  # what a relative INIT is resolved against
    digest: str  # of its elements and its patterns, whatever its comments and spacing
    text_digest: str  # of its very text and its patterns, by which format 1 knew it
    warnings: tuple[str, ...]
    at: Location

    def service(self, name: str) -> Service:
        return self.services[fold(name)]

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
        case Var(source=part) | ForEach(source=part) | If(test=part) | Invoke(target=part):
            return list(getattr(part, "variables", ()))
        case FormParam():
            return [*step.value.variables, *(step.path.variables if step.path else ())]
    return []


def outputs(step: Step) -> bool:
    if isinstance(step, Invoke):
        return SAVE in map(fold, step.desdlets)
    return isinstance(step, Emit | Extract)
