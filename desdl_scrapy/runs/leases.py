"""The leases that a worker holds, by host, so that a slow host does not hold up the others."""

import heapq
import math
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from desdl_scrapy.runs.invocations import LeasedInvocation
from desdl_scrapy.store.queue.invocations import Room

MAX_LEASES = 256


class _Ready(NamedTuple):
    """An invocation that has not begun. They go at their times, if they have any."""

    due: float
    order: tuple[int, ...]
    invocation: LeasedInvocation


class Leases:
    """`is_at_site` says whether an invocation that has begun may still send a request."""

    def __init__(self, most_for_host: int, is_at_site: Callable[[LeasedInvocation], bool]) -> None:
        self.running: set[LeasedInvocation] = set()
        self._most_for_host = most_for_host
        self._is_at_site = is_at_site
        self._ready: dict[str, list[_Ready]] = {}  # a heap for each host that has any
        self._at_site: list[LeasedInvocation] = []  # and those that have left since it was counted
        self._is_of_many_hosts = False

    @property
    def has_ready(self) -> bool:
        return bool(self._ready)

    @property
    def next_due(self) -> float:
        """By `time.monotonic`."""
        return min(heap[0].due for heap in self._ready.values())

    def ready(self) -> Iterator[LeasedInvocation]:
        return (each.invocation for heap in self._ready.values() for each in heap)

    def add(self, leased: Sequence[LeasedInvocation]) -> None:
        for each in leased:
            due = 0.0 if each.queued.wait is None else time.monotonic() + each.queued.wait
            heap = self._ready.setdefault(each.queued.host, [])
            heapq.heappush(heap, _Ready(due, each.queued.order, each))
        self._is_of_many_hosts = len({*self._ready, *(e.queued.host for e in self.running)}) > 1

    def withdraw_ready(self) -> None:
        self._ready.clear()

    def remove(self, done: Sequence[LeasedInvocation]) -> None:
        self.running.difference_update(done)
        self._at_site = [each for each in self._at_site if each in self.running]

    def begin(self, share: int | None) -> LeasedInvocation | None:
        """The next by priority, and then of the host that has the fewest requests under way."""
        busy = Counter[str]()
        if share is not None or self._is_of_many_hosts:
            self._at_site = list(filter(self._is_at_site, self._at_site))
            busy.update(each.queued.host for each in self._at_site)
        if share is not None and busy.total() >= share:
            return None
        now = time.monotonic()
        choices = [
            (heap[0].order[0], busy[host], heap[0].order, host)
            for host, heap in self._ready.items()
            if heap[0].due <= now and busy[host] < self._most_for_host
        ]
        if not choices:
            return None
        host = min(choices)[-1]
        invocation = heapq.heappop(self._ready[host]).invocation
        if not self._ready[host]:
            del self._ready[host]
        self.running.add(invocation)
        self._at_site.append(invocation)
        return invocation

    def room(self, width: int, done: Sequence[LeasedInvocation]) -> tuple[int, Room]:
        """How many more to lease, and of which hosts, for `width` requests at once.

        A host's backlog counts as one, so that it leaves room for the hosts behind it.
        """
        held = Counter(each.queued.host for each in (*self.ready(), *self.running))
        finished = Counter(each.queued.host for each in done)
        hosts = held.keys() | finished.keys()
        part = math.ceil(width / max(len(hosts), 1))
        by_host = {host: _enough(part, finished[host]) - held[host] for host in hosts}
        wanted = _enough(width, len(done)) + 1 - len(held)  # more than any one host can take
        return wanted, Room(by_host, _enough(part, 0))


def _enough(width: int, just_done: int) -> int:
    """Enough to last until the next turn, and few enough that deeper pages go first."""
    return min(width + max(width, 3 * just_done), max(MAX_LEASES, 2 * width))
