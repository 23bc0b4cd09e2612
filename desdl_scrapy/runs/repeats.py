"""Repeats that must be known at once, before the database can be asked. A worker has its own."""

from desdl_scrapy.runs.invocations import LeasedInvocation


class Repeats:
    """Remembers the last `limit` names, or all of them."""

    def __init__(self, limit: int | None = None) -> None:
        self._limit = limit
        self._first: dict[str, tuple[int, object] | None] = {}

    def note(self, name: str) -> None:
        self._first.setdefault(name, None)

    def is_repeat(self, name: str, invocation: LeasedInvocation) -> bool:
        """An invocation that is leased again was never committed, so what it saw is still new."""
        if name in self._first:
            first = self._first[name]
            if first is None or first[0] != invocation.queued.id or first[1] is invocation.lease:
                return True
        if self._limit and len(self._first) >= self._limit:
            self._first = dict(list(self._first.items())[self._limit // 2 :])
        self._first[name] = invocation.queued.id, invocation.lease
        return False
