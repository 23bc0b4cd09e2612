"""A request for JSON, whose values can be changed one by one."""

import json
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, Self
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from desdl_scrapy.explore.apis.documents import Keys, scalars
from desdl_scrapy.web.messages import HttpRequest

_CONTENT_TYPES = {"json": "application/json", "form": "application/x-www-form-urlencoded"}


class CallSlot(NamedTuple):
    """Where a call has a value: a part of its path, a name in its query or form, or in its JSON."""

    part: Literal["path", "query", "form", "json"]
    keys: Keys

    @property
    def name(self) -> str:
        return str(self.keys[-1])


@dataclass(frozen=True)
class ApiCall:
    """A POST has a `body`, which for a form is its pairs."""

    url: str
    body_type: Literal["", "json", "form"] = ""
    body: Any = None
    headers: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, request: HttpRequest) -> Self | None:
        """Without the request's headers. None for one that a script could not make."""
        content_type = request.headers.get("content-type", "")
        if request.method != "POST":
            return cls(request.url) if request.method == "GET" else None
        try:
            if content_type.startswith(_CONTENT_TYPES["form"]):
                return cls(request.url, "form", _pairs(request.body.decode()))
            return cls(request.url, "json", json.loads(request.body))
        except ValueError:
            return None

    @property
    def slots(self) -> dict[CallSlot, Any]:
        address = urlsplit(self.url)
        slots = {
            CallSlot("path", (n,)): unquote(e) for n, e in enumerate(address.path.split("/")) if e
        }
        slots |= {CallSlot("query", (name,)): value for name, value in _pairs(address.query)}
        if self.body_type == "form":
            return slots | {CallSlot("form", (name,)): value for name, value in self.body}
        return slots | {CallSlot("json", keys): value for keys, value in scalars(self.body) if keys}

    @property
    def body_text(self) -> str:
        if self.body_type == "json":
            return json.dumps(self.body, ensure_ascii=False)
        return urlencode(self.body or ())

    def with_value(self, slot: CallSlot, value: object) -> Self:
        address = urlsplit(self.url)
        match slot.part:
            case "path":
                parts = enumerate(address.path.split("/"))
                path = "/".join(str(value) if (n,) == slot.keys else each for n, each in parts)
                return replace(self, url=address._replace(path=path).geturl())
            case "query":
                query = urlencode(_with_pair(_pairs(address.query), slot.name, value), safe=",:/")
                return replace(self, url=address._replace(query=query).geturl())
            case "form":
                return replace(self, body=_with_pair(self.body, slot.name, value))
            case "json":
                holder = body = deepcopy(self.body)
                for key in slot.keys[:-1]:
                    holder = holder[key] if isinstance(key, int) else holder.setdefault(key, {})
                holder[slot.keys[-1]] = value
                return replace(self, body=body)

    def request(self) -> HttpRequest:
        if not self.body_type:
            return HttpRequest(self.url, headers=self.headers)
        headers = {**self.headers, "content-type": _CONTENT_TYPES[self.body_type]}
        return HttpRequest(self.url, "POST", self.body_text.encode(), headers)


def _pairs(query: str) -> list[tuple[str, str]]:
    return parse_qsl(query, keep_blank_values=True)


def _with_pair(pairs: list[tuple[str, str]], name: str, value: object) -> list[tuple[str, str]]:
    pairs = pairs if name in dict(pairs) else [*pairs, (name, "")]
    return [(each, str(value) if each == name else own) for each, own in pairs]
