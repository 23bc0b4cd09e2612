"""A run's one session: cookies and web storage, shared by HTTP, the browser and all workers."""

import json
from collections.abc import Iterable, Mapping
from threading import RLock
from typing import Any

from desdl_scrapy.web.cookies import CookieState, Jar

# A cookie is ("cookie", domain, path, name), and a stored item ("storage", origin, area, name).
Key = tuple[str, str, str, str]
# A cookie's entry is a CookieState, and an item's is its text. None: it was deleted.
Entries = dict[Key, Any]

_FORMAT = 2
_KEY_FIELDS = {"cookie": ("domain", "path", "name"), "storage": ("origin", "area", "name")}


class Session:
    def __init__(self) -> None:
        self._jar = Jar()
        self._storage: Entries = {}
        self._stored: Entries = {}
        self._lock = RLock()  # the browser has a thread of its own

    def cookie_header(self, url: str) -> bytes | None:
        with self._lock:
            return self._jar.header_for(url)

    def accept_cookies(self, url: str, lines: Iterable[bytes]) -> None:
        """Takes in the `Set-Cookie` headers of a response from this address."""
        with self._lock:
            self._jar.accept(url, lines)

    def entries(self) -> Entries:
        with self._lock:
            return self._storage | {("cookie", *place): state for place, state in self._jar.items()}

    def apply(self, changes: Entries) -> None:
        with self._lock:
            for key, entry in changes.items():
                if key[0] == "cookie":
                    self._jar.put(*key[1:], entry)
                elif entry is None:
                    self._storage.pop(key, None)
                else:
                    self._storage[key] = entry

    def take_unstored(self) -> dict[str, bytes]:
        """What has changed since this was last asked, for the database, by the name of its row."""
        before, self._stored = self._stored, self.entries()
        changes = differences(before, self._stored).items()
        return {json.dumps(key): _write_entry(key, entry) for key, entry in changes}

    def receive(self, payloads: Iterable[bytes]) -> None:
        """Takes in other workers' changes, but for those that this one has since overtaken."""
        news = dict(map(_read_entry, payloads))
        with self._lock:
            overtaken = differences(self._stored, self.entries())
            self.apply({key: entry for key, entry in news.items() if key not in overtaken})
        stored = self._stored | news
        self._stored = {key: entry for key, entry in stored.items() if entry is not None}


def differences(before: Mapping[Key, Any], after: Mapping[Key, Any]) -> Entries:
    keys = before.keys() | after.keys()
    return {key: after.get(key) for key in keys if before.get(key) != after.get(key)}


def _write_entry(key: Key, entry: Any) -> bytes:
    kind, *place = key
    if isinstance(entry, CookieState):
        entry = {
            "value": entry.value,
            "expires": entry.expires,
            "secure": entry.secure,
            "http_only": entry.http_only,
            "same_site": entry.same_site,
        }
    fields = dict(zip(_KEY_FIELDS[kind], place, strict=True))
    return json.dumps({"format": _FORMAT, "kind": kind, **fields, "entry": entry}).encode()


def _read_entry(payload: bytes) -> tuple[Key, Any]:
    stored = json.loads(payload)
    if isinstance(stored, list):
        stored = _from_format_1(*stored)
    kind, entry = stored["kind"], stored["entry"]
    if kind == "cookie" and entry is not None:
        entry = CookieState(
            value=entry["value"],
            expires=entry["expires"],
            secure=entry["secure"],
            http_only=entry["http_only"],
            same_site=entry.get("same_site"),
        )
    return (kind, *(stored[field] for field in _KEY_FIELDS[kind])), entry


def _from_format_1(key: list[str], entry: Any) -> dict[str, Any]:
    """Format 1 wrote a key and a cookie as lists."""
    kind, *place = key
    if kind == "cookie" and entry is not None:
        entry = dict(zip(("value", "expires", "secure", "http_only"), entry, strict=True))
    return {"kind": kind, **dict(zip(_KEY_FIELDS[kind], place, strict=True)), "entry": entry}
