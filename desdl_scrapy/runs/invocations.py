"""An invocation as it waits in the database: a service, a target, and inherited values."""

import json
import zlib
from collections import Counter
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any, Self

from desdl_scrapy.page.locators import Likeness, Locator
from desdl_scrapy.page.page import Page
from desdl_scrapy.script.targets import Click, Entry, Fetch, Gesture, Target
from desdl_scrapy.script.variables import Value


@dataclass(slots=True)
class Task:
    service: str
    target: Target
    values: dict[str, Value] = field(default_factory=dict)
    headers: dict[str, str] = field(default_factory=dict)
    invoker: str = ""  # the invoking service's folded name
    # For a service that invokes itself: what its last page gave, and how many before it gave that.
    gist: str = ""
    repeats: int = 0
    # For a page that was held back: which of the script's EXTRACTs is still to run on it.
    held: int | None = None

    def to_bytes(self) -> bytes:
        is_click = isinstance(self.target, Click)
        return _encode([is_click, self]).encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        is_click, (service, target, values, *rest) = json.loads(data)
        if is_click:
            target = Click(target[0], _gesture(target[1]), *target[2:])
        else:
            url, method, body, content_type, is_form = target
            target = Fetch(url, method, body.encode("latin-1"), content_type, is_form)
        return cls(service, target, {name: Value(*each) for name, each in values.items()}, *rest)


@dataclass
class Scene:
    """How a browser gets to a page that was read: a document, and the clicks made on it since."""

    document: Page
    gestures: tuple[Gesture, ...] = ()
    # Digests of the records and clicks that the page has given, in any of its states.
    given: Counter[str] = field(default_factory=Counter)
    before: Page | None = None  # of a held page: as it was before a click changed it

    def to_bytes(self) -> bytes:
        return zlib.compress(_encode(self).encode(), level=1)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        document, gestures, given, before = json.loads(zlib.decompress(data))
        gestures = tuple(map(_gesture, gestures))
        return cls(_page(*document), gestures, Counter(given), before and _page(*before))


def _plain(value: Any) -> Any:
    if isinstance(value, bytes):
        return value.decode("latin-1")
    if isinstance(value, Page):
        return [value.body, isinstance(value.body, str), value.url, value.content_type]
    if is_dataclass(value):
        return [getattr(value, each.name) for each in fields(value)]
    return str(value)  # a date or a Decimal from a DESDLet


_encode = json.JSONEncoder(default=_plain, separators=(",", ":")).encode


def _page(body: str, is_text: bool, url: str, content_type: str) -> Page:
    return Page(body if is_text else body.encode("latin-1"), url, content_type)


def _gesture(data: Any) -> Gesture:
    entries = (
        Entry(_locator(control), value, checked, None if selected is None else tuple(selected))
        for control, value, checked, selected in data[1]
    )
    return Gesture(_locator(data[0]), tuple(entries))


def _locator(data: Any) -> Locator:
    (tag, attributes, text), ordinal, css = data
    return Locator(Likeness(tag, tuple(map(tuple, attributes)), text), ordinal, css)
