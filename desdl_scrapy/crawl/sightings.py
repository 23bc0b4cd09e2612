"""Repeats that must be known at once, before the database can be asked. A worker has its own."""

from desdl_scrapy.store.queue.invocations import Lease


class Sightings:
    def __init__(self) -> None:
        self._first: dict[str, Lease | None] = {}

    def note(self, name: str) -> None:
        self._first.setdefault(name, None)

    def is_repeat(self, name: str, lease: Lease) -> bool:
        """An invocation that is leased again was never committed, so what it saw is still new."""
        if name in self._first:
            first = self._first[name]
            if first is None or first is lease or first.id != lease.id:
                return True
        self._first[name] = lease
        return False
