"""The stored form of an invocation and of a scene: JSON, with each member written out by name.

Format 1 wrote lists by position. A run that it began may be resumed, so those are read too.
"""

import json
import zlib
from collections import Counter
from typing import Any

from desdl_scrapy.page.locators import Likeness, Locator
from desdl_scrapy.page.page import Page
from desdl_scrapy.runs.invocations import HeldPage, PendingInvocation, Purpose, Scene, Trail
from desdl_scrapy.script.targets import Click, Entry, Fetch, Gesture, Target
from desdl_scrapy.script.variables import Value

Json = dict[str, Any]

# The members that are stored as they are. Those that format 1 had come first, in its order.
_INVOCATION = ("headers", "invoker", "repeat", "meta", "cookies", "stamp")
_VALUE = ("name", "content", "is_column", "type", "currency", "unconverted")
_FETCH = ("url", "method", "body", "content_type", "is_form", "headers")
_CLICK = ("url", "gesture", "identity", "surroundings")
_GESTURE = ("element", "entries", "scrolls")
_ENTRY = ("control", "value", "checked", "selected")
_LOCATOR = ("likeness", "ordinal", "css")
_LIKENESS = ("tag", "attributes", "text")
_SCENE = ("document", "gestures", "given", "before")
_PAGE = ("body", "is_text", "url", "content_type")
_HELD = ("step", "visit", "links", "own_links", "retry")
_TRAIL = (
    "listing",
    "position",
    "follows",
    "name",
    "size",
    "gist",
    "alike",
    "first_size",
    "first_gist",
)
_MEMBERS: dict[type, tuple[str, ...]] = {
    Value: _VALUE,
    Fetch: _FETCH,
    Click: _CLICK,
    Gesture: _GESTURE,
    Entry: _ENTRY,
    Locator: _LOCATOR,
    Likeness: _LIKENESS,
    Scene: _SCENE,
    HeldPage: _HELD,
    Trail: _TRAIL,
}


def write_invocation(pending: PendingInvocation) -> bytes:
    kind = "click" if isinstance(pending.target, Click) else "fetch"
    members = {name: getattr(pending, name) for name in (*_INVOCATION, "values", "trail", "held")}
    stored: Json = {
        "service": pending.service,
        kind: pending.target,
        "purpose": pending.purpose.value,
    }
    if pending.sitemap is not None:
        stored["sitemap"] = pending.sitemap
    return _encode(stored | {name: each for name, each in members.items() if each}).encode()


def read_invocation(payload: bytes) -> PendingInvocation:
    stored = json.loads(payload)
    if isinstance(stored, list):
        is_click, (service, target, values, headers, invoker, _, _, held) = stored
        stored = {"service": service, "click" if is_click else "fetch": target, "values": values}
        stored |= {
            "headers": headers,
            "invoker": invoker,
            "held": held is not None and {"step": held},
        }
    values = stored.get("values", {})
    return PendingInvocation(
        stored["service"],
        _target(stored),
        {name: Value(**_named(each, _VALUE)) for name, each in values.items()},
        trail=Trail(**stored["trail"]) if "trail" in stored else None,
        held=HeldPage(**stored["held"]) if stored.get("held") else None,
        sitemap=stored.get("sitemap"),
        purpose=Purpose(stored.get("purpose", Purpose.HARVEST)),
        **{name: stored[name] for name in _INVOCATION if name in stored},
    )


def write_json(data: Json) -> str:
    """Plain data, which may have values and targets in it."""
    return _encode(data)


def write_scene(scene: Scene) -> bytes:
    return zlib.compress(_encode(scene).encode(), level=1)


def read_scene(payload: bytes) -> Scene:
    stored = _named(json.loads(zlib.decompress(payload)), _SCENE)
    gestures, before = tuple(map(_gesture, stored["gestures"])), stored["before"]
    return Scene(
        _page(stored["document"]), gestures, Counter(stored["given"]), before and _page(before)
    )


def _plain(value: Any) -> Any:
    if names := _MEMBERS.get(type(value)):
        return {name: getattr(value, name) for name in names}
    if isinstance(value, bytes):
        return value.decode("latin-1")
    if isinstance(value, Page):
        parts = value.body, isinstance(value.body, str), value.url, value.content_type
        return dict(zip(_PAGE, parts, strict=True))
    return str(value)  # a date or a Decimal from a DESDLet


_encode = json.JSONEncoder(default=_plain, separators=(",", ":")).encode


def _named(stored: Any, names: tuple[str, ...]) -> Json:
    return stored if isinstance(stored, dict) else dict(zip(names, stored, strict=False))


def _target(invocation: Json) -> Target:
    if "click" in invocation:
        click = _named(invocation["click"], _CLICK)
        return Click(
            click["url"], _gesture(click["gesture"]), click["identity"], click["surroundings"]
        )
    fetch = _named(invocation["fetch"], _FETCH)
    fetch["headers"] = tuple(map(tuple, fetch.get("headers", ())))
    return Fetch(**fetch | {"body": fetch["body"].encode("latin-1")})


def _page(stored: Any) -> Page:
    page = _named(stored, _PAGE)
    body = page["body"] if page["is_text"] else page["body"].encode("latin-1")
    return Page(body, page["url"], page["content_type"])


def _gesture(stored: Any) -> Gesture:
    gesture = _named(stored, _GESTURE)
    entries = tuple(map(_entry, gesture["entries"]))
    return Gesture(_locator(gesture["element"]), entries, gesture.get("scrolls", False))


def _entry(stored: Any) -> Entry:
    entry = _named(stored, _ENTRY)
    selected = None if entry["selected"] is None else tuple(entry["selected"])
    return Entry(_locator(entry["control"]), entry["value"], entry["checked"], selected)


def _locator(stored: Any) -> Locator:
    locator = _named(stored, _LOCATOR)
    likeness = _named(locator["likeness"], _LIKENESS)
    attributes = tuple(map(tuple, likeness["attributes"]))
    return Locator(
        Likeness(likeness["tag"], attributes, likeness["text"]), locator["ordinal"], locator["css"]
    )
