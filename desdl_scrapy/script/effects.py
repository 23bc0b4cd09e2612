"""What running a service gives: records, pages to extract, calls and failures."""

from collections.abc import Callable
from dataclasses import dataclass, field

from desdl_scrapy.errors import DesdlError, PageError
from desdl_scrapy.script.syntax import Emit, Extract, Init, Invoke
from desdl_scrapy.script.targets import Target
from desdl_scrapy.script.variables import Value, Variable


@dataclass(frozen=True)
class Output:
    """A record of these values or, for an EXTRACT, the page's objects joined with them."""

    step: Emit | Extract | Invoke
    values: list[Value]


@dataclass
class Call:
    """An INVOKE, before its DESDLets have had their say. They may change its fields."""

    step: Invoke
    service: str | None
    target: Target | None
    values: dict[str, Value]  # by folded name; parameters are not among them
    once: bool = False  # RemoveRepeated has asked that its address be new to the run
    changed: set[str] = field(default_factory=set)
    stamp: str | None = None  # None if the INVOKE has no STAMP; empty if its values are null


@dataclass(frozen=True)
class Start:
    """An INIT, in one round of the loops around it."""

    step: Init
    variable: Callable[[str], Variable | None]
    values: dict[str, Value]


@dataclass(frozen=True)
class Failure:
    """An INVOKE that cannot be made. The rest of the page goes on."""

    error: DesdlError


class RejectedPageError(PageError):
    """By a FAIL or a REQUIRED. Nothing that was found on the page goes on."""


class MissingValueError(RejectedPageError):
    """By a REQUIRED."""


class GonePageError(RejectedPageError):
    """By a GONE."""


Effect = Output | Call | Failure | Start
