"""A run's pending invocations, leased to workers.

Every function here runs in a transaction that holds the run's lock. Workers that share the lock
only add, lease and acknowledge, and each of those is safe beside the others.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from more_itertools import chunked
from sqlalchemy import Connection, Select, bindparam, case, func, literal_column, select

from desdl_scrapy.store.bulk import Lookup, insert_rows
from desdl_scrapy.store.schema import DONE, HELD, LEASED, WAITING, invocations, scenes

# One death says little of the pages that a worker held, and suspects slow the whole run.
DEATHS_TO_SUSPECT = 2

_CHUNK = 500
_FIRST = 2**31 - 1  # a priority that puts an invocation before all others
_row = invocations.c
_of_run = _row.run == bindparam("of")
# PostgreSQL's statistics are of earlier runs, so it expects a new one to have no rows, and would
# read them all by the run's index. The sum leaves it only the index that is meant.
_unindexed_run = _row.run + 0
_IN_ORDER = (
    select(_row.id, _row.host)
    .order_by(_row.priority.desc(), _row.depth.desc(), _row.id)
    .limit(bindparam("count"))
    .with_for_update(key_share=True, skip_locked=True)
)
_NEXT = _IN_ORDER.where(_of_run, _row.state == WAITING)
_is_waiting = _row.state == literal_column(str(WAITING))  # as the index by host spells it
_NEXT_OF_HOST = _IN_ORDER.where(_of_run, _is_waiting, _row.host == bindparam("host"))
_NEXT_HOST = select(func.min(_row.host)).where(_of_run, _is_waiting, _row.host > bindparam("after"))
_HOST = re.compile(r"[^/]*//(?:[^/?#]*@)?(\[[^/\]]{1,60}\]|[^/:?#]{1,255})")
_NO_HOST = "-"  # an older release's rows have "", which no search by host finds
_LEASE = (
    invocations.update()
    .values(state=LEASED, worker=bindparam("to"))
    .returning(*_row["depth", "address", "payload", "priority", "scene", "id", "deaths", "host"])
)
_LEASE_LISTED = _LEASE.where(_row.id.in_(bindparam("listed", expanding=True)))
_ACKNOWLEDGE = (
    invocations.update()
    .where(_row.id.in_(bindparam("listed", expanding=True)), _row.worker == bindparam("by"))
    .values(state=DONE, worker=None)
    .returning(_row.id)
)
_BY_ID = Lookup(select(*_LEASE.exported_columns), _row.id)
_FINGERPRINTS, _MARKS = (
    Lookup(select(column).where(_unindexed_run == bindparam("of")), column)
    for column in (_row.fingerprint, _row.mark)
)


@dataclass(slots=True)
class QueuedInvocation:
    """An invocation as the database has it. Only a worker can read its payload."""

    depth: int
    address: str
    payload: bytes
    priority: int = 0
    scene: str | None = None
    # These are known once it is stored.
    id: int = 0
    deaths: int = 0
    host: str = ""
    scene_payload: bytes = field(default=b"", repr=False)
    examines: bool = False  # the held pages, which its acknowledgement releases
    wait: float | None = None  # seconds until its turn, when workers share the site's delay
    # These decide whether it is stored at all.
    fingerprint: str | None = None  # none for one that may repeat
    mark: str | None = None
    once: bool = False  # skipped if any earlier invocation has the same mark
    is_held: bool = False  # a fetched page that waits until the held pages have been examined

    @property
    def order(self) -> tuple[int, int, int]:
        return -self.priority, -self.depth, self.id


@dataclass(frozen=True)
class Room:
    """How many more invocations of each host a worker can use."""

    by_host: Mapping[str, int]
    elsewhere: int

    def of(self, host: str) -> int:
        return self.by_host.get(host, self.elsewhere)


def add(
    connection: Connection, run: int, pending: Iterable[QueuedInvocation], strict: bool
) -> tuple[int, int]:
    """Stores those that repeat no earlier invocation. Returns how many are new, and skipped."""
    added = skipped = 0
    for chunk in chunked(pending, _CHUNK):
        # Depth first, a page belongs where the script reaches it first, which is here and now.
        movable = [each.fingerprint for each in chunk if each.fingerprint and not each.once]
        moved = _withdraw(connection, run, movable, chunk[0].depth) if strict else 0
        known = _known(connection, run, _FINGERPRINTS, [each.fingerprint for each in chunk])
        marks = _known(connection, run, _MARKS, [each.mark for each in chunk if each.once])
        rows = []
        for each in chunk:
            if each.fingerprint in known or (each.once and each.mark in marks):
                continue
            known.add(each.fingerprint or "")
            marks.add(each.mark or "")
            rows.append(_new_row(run, each))
        insert_rows(connection, invocations, rows)
        added += len(rows) - moved
        skipped += len(chunk) - len(rows) + moved
    return added, skipped


def add_scenes(connection: Connection, run: int, payloads: dict[str, bytes]) -> None:
    stored = select(scenes.c.name).where(scenes.c.run == run, scenes.c.name.in_(payloads))
    new = payloads.keys() - set(connection.scalars(stored))
    if rows := [{"run": run, "name": name, "payload": payloads[name]} for name in new]:
        connection.execute(scenes.insert(), rows)


def lease(
    connection: Connection, run: int, worker: int, count: int, room: Room | None = None
) -> list[QueuedInvocation]:
    """By priority, then the deepest first, then in the order that they were invoked.

    Where a host has no `room` for its turn, the other hosts take it.
    """
    # As a subquery, stale statistics can have it run once for each row of the table.
    first = connection.execute(_NEXT, {"of": run, "count": count}).all()
    ids, taken = {}, Counter[str]()
    for id, host in first:
        if room is None or taken[host] < room.of(host):
            ids[id] = host
            taken[host] += 1
    if room and len(ids) < len(first) == count:
        for host in _waiting_hosts(connection, run):
            if (most := min(room.of(host), taken[host] + count - len(ids))) > taken[host]:
                own = connection.execute(_NEXT_OF_HOST, {"of": run, "host": host, "count": most})
                ids.update(own.all())
            if len(ids) >= count:
                break
    return lease_listed(connection, run, worker, list(ids)) if ids else []


def first_suspect(connection: Connection, run: int) -> int | None:
    """A waiting invocation that several workers held when they died."""
    query = select(_row.id).where(_unindexed_run == run, _row.worker == 0)
    suspect: int | None = connection.scalar(query.order_by(_row.depth.desc(), _row.id).limit(1))
    return suspect


def lease_listed(
    connection: Connection, run: int, worker: int, ids: Sequence[int]
) -> list[QueuedInvocation]:
    rows = connection.execute(_LEASE_LISTED, {"listed": ids, "to": worker})
    return _leases(connection, run, rows)


def acknowledge(connection: Connection, worker: int, ids: Iterable[int]) -> set[int]:
    """Marks as done, and returns, those that the worker still holds. No other may count."""
    return {
        id
        for chunk in chunked(ids, _CHUNK)
        for id in connection.scalars(_ACKNOWLEDGE, {"listed": chunk, "by": worker})
    }


def release(
    connection: Connection, worker: int, keep: Collection[int] = (), *, has_died: bool = False
) -> None:
    """A suspect waits under worker 0, where an index finds it among any number of others."""
    held = invocations.update().where(_row.worker == worker, _row.id.not_in(keep))
    deaths = _row.deaths + int(has_died)
    suspicion = case((deaths >= DEATHS_TO_SUSPECT, 0))
    connection.execute(held.values(state=WAITING, worker=suspicion, deaths=deaths))


def choose_examiner(connection: Connection, run: int, *, only_at_end: bool) -> int | None:
    """Sends one held page out first. Its lease is the lock under which one worker repairs."""
    if only_at_end and has_any(connection, run, WAITING, LEASED):
        return None
    first = select(func.min(_row.id)).where(_row.run == run, _row.state == HELD).scalar_subquery()
    sending = invocations.update().where(_row.id == first).values(state=WAITING, priority=_FIRST)
    examiner: int | None = connection.scalar(sending.returning(_row.id))
    return examiner


def read_held(connection: Connection, run: int) -> list[QueuedInvocation]:
    held = select(*_LEASE.exported_columns).where(_row.run == run, _row.state == HELD)
    return _leases(connection, run, connection.execute(held))


def read_listed(
    connection: Connection, run: int, ids: Sequence[int]
) -> dict[int, QueuedInvocation]:
    rows = _BY_ID.rows(connection, ids)
    return {each.id: each for each in _leases(connection, run, rows)}


def release_held(connection: Connection, run: int) -> None:
    held = invocations.update().where(_row.run == run, _row.state == HELD)
    connection.execute(held.values(state=WAITING, priority=_FIRST))


def is_waiting(connection: Connection, id: int) -> bool:
    return bool(connection.scalar(select(_row.state).where(_row.id == id)) == WAITING)


def is_done(connection: Connection, id: int) -> bool:
    return bool(connection.scalar(select(_row.state).where(_row.id == id)) == DONE)


def count_leased(connection: Connection, run: int) -> int:
    return connection.scalar(select(func.count()).where(_row.run == run, _row.state == LEASED)) or 0


def has_any(connection: Connection, run: int, *states: int) -> bool:
    return connection.scalar(_first_in(states), {"of": run}) is not None


def has_open(connection: Connection, run: int) -> bool:
    return has_any(connection, run, WAITING, LEASED, HELD)


@cache
def _first_in(states: tuple[int, ...]) -> Select[int]:
    return select(_row.id).where(_of_run, _row.state.in_(states)).limit(1)


def _waiting_hosts(connection: Connection, run: int) -> Iterator[str]:
    """Each is one step in an index, however many invocations it has."""
    host = ""
    while host := connection.scalar(_NEXT_HOST, {"of": run, "after": host}):
        yield host


def _leases(connection: Connection, run: int, rows: Iterable[Any]) -> list[QueuedInvocation]:
    leases = sorted((QueuedInvocation(*row) for row in rows), key=lambda each: each.order)
    if names := {each.scene for each in leases if each.scene}:
        stored = select(scenes.c.name, scenes.c.payload).where(scenes.c.run == run)
        payloads = dict(connection.execute(stored.where(scenes.c.name.in_(names))).all())
        for each in leases:
            each.scene_payload = payloads.get(each.scene, b"")
    return leases


def _known(connection: Connection, run: int, lookup: Lookup, values: list[str | None]) -> set[str]:
    return {value for (value,) in lookup.rows(connection, values, of=run)}


def _withdraw(connection: Connection, run: int, fingerprints: list[str], depth: int) -> int:
    if not fingerprints:
        return 0
    waiting = invocations.delete().where(
        _unindexed_run == run, _row.state == WAITING, _row.depth < depth
    )
    return connection.execute(waiting.where(_row.fingerprint.in_(fingerprints))).rowcount


def _new_row(run: int, pending: QueuedInvocation) -> tuple[object, ...]:
    return (
        run,
        HELD if pending.is_held else WAITING,
        pending.depth,
        pending.fingerprint,
        pending.mark,
        pending.address,
        pending.payload,
        pending.scene,
        0,
        pending.priority,
        host[1] if (host := _HOST.match(pending.address)) else _NO_HOST,
    )
