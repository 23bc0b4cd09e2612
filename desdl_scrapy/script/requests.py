"""What a script says of a request besides its address: its method, its headers and its body."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from string import punctuation
from typing import Any
from urllib.parse import quote

from desdl_scrapy.errors import InputError, Location, PageError
from desdl_scrapy.script.targets import Fetch
from desdl_scrapy.script.template import Lookup, Template, parse_template, verbatim

_CONTENT_TYPES = {"json": "application/json", "form": "application/x-www-form-urlencoded"}
_JSON_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"')
_CONTROL = re.compile(r"[\0-\x08\n-\x1f\x7f]")


@dataclass(frozen=True)
class Header:
    """A header, or a cookie."""

    name: str
    value: Template
    at: Location

    def text(self, lookup: Lookup) -> str:
        if _CONTROL.search(text := self.value.text(lookup)):
            cause = f"the value of {self.name} has a line break or a control character"
            raise PageError(cause, at=self.at, cure="cut it out with a REGEX")
        return text.strip()


@dataclass(frozen=True)
class Body:
    type: str
    template: Template

    def data(self, lookup: Lookup, content: Callable[[str], Any]) -> bytes:
        """JSON takes a variable's `content`, which has its type. A form takes its text."""
        template = self.template
        if self.type == "json":
            values = [json.dumps(content(name), default=str) for name in template.variables]
            return template.joined(values).encode()
        values = [quote(lookup(name) or "", safe="") for name in template.variables]
        return quote(template.joined(values), safe=punctuation).encode()


@dataclass(frozen=True)
class RequestTemplate:
    method: str | None = None
    headers: tuple[Header, ...] = ()
    body: Body | None = None

    def __bool__(self) -> bool:
        return bool(self.method or self.headers or self.body)

    @property
    def body_variables(self) -> tuple[str, ...]:
        return self.body.template.variables if self.body else ()

    @property
    def variables(self) -> list[str]:
        in_headers = (name for each in self.headers for name in each.value.variables)
        return [*in_headers, *self.body_variables]

    def applied_to(self, fetch: Fetch, lookup: Lookup, content: Callable[[str], Any]) -> Fetch:
        if not self:
            return fetch
        if self.body:
            body, content_type = self.body.data(lookup, content), _CONTENT_TYPES[self.body.type]
            fetch = replace(fetch, method="POST", body=body, content_type=content_type)
        headers = tuple((each.name.lower(), each.text(lookup)) for each in self.headers)
        return replace(fetch, method=self.method or fetch.method, headers=headers)


def parse_body(type: str, source: str) -> Body:
    if type == "form":  # it may be spread over lines
        return Body(type, parse_template("".join(map(str.strip, source.splitlines()))))
    # Nothing expands inside a string, so GraphQL keeps its own variables.
    template = parse_template(_JSON_STRING.sub(lambda text: verbatim(text[0]), source))
    try:
        json.loads(template.joined(["null"] * len(template.variables)), parse_constant=int)
    except (ValueError, RecursionError) as error:
        cure = "write JSON, with a variable only where a whole value may stand"
        cause = f"the BODY is not JSON ({getattr(error, 'msg', error)})"
        raise InputError(cause, cure=cure) from error
    return Body(type, template)
