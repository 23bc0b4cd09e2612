"""What running a service gives: records, pages to extract, calls and failures."""

from dataclasses import dataclass, field

from desdl_scrapy.errors import DesdlError
from desdl_scrapy.script.syntax import Emit, Extract, Invoke
from desdl_scrapy.script.targets import Target
from desdl_scrapy.script.variables import Value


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


@dataclass(frozen=True)
class Failure:
    """An INVOKE that cannot be made. The rest of the page goes on."""

    error: DesdlError


Effect = Output | Call | Failure
