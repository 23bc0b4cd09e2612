"""Sets a run's objects in one table against those that were current, and makes them current."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

from more_itertools import chunked
from sqlalchemy import ColumnElement, Connection, FromClause, bindparam, case, exists, func, select

from desdl_scrapy.store.bulk import stream_rows
from desdl_scrapy.store.history.holds import Holds
from desdl_scrapy.store.history.runs import Run
from desdl_scrapy.store.history.writing import key_hash
from desdl_scrapy.store.schema import is_current
from desdl_scrapy.store.tables.assembly import assemble
from desdl_scrapy.store.tables.catalogue import StoredTable
from desdl_scrapy.store.tables.cells import cleaned
from desdl_scrapy.words import plural

_UPDATES_AT_ONCE = 2000


@dataclass
class TableChanges:
    records: int = 0
    added: int = 0
    changed: int = 0
    removed: int = 0
    removals_withheld: int = 0
    sharing_key: int = 0

    def __str__(self) -> str:
        words = {"removals_withheld": "kept", "sharing_key": "sharing key"}
        counts = {words.get(name, name): count for name, count in asdict(self).items()}
        records = plural(counts.pop("records"), "record")
        news = ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)
        return f"{records} ({news or 'no change'})"


class _Entry(NamedTuple):
    key: int | None
    id: int
    oid: int
    address: int
    run: int
    since: int
    context: int | None
    label: int | None
    hold: int | None


class TableComparison:
    def __init__(self, connection: Connection, table: StoredTable, run: Run) -> None:
        self.connection = connection
        self.table = table
        self.entries = table.entries
        self.run = run
        self.changes = TableChanges()

    def count(self) -> TableChanges:
        """What can be said without publishing."""
        entries, found = self.entries, self._found(self.entries)
        self.changes.records = self._count(found)
        sizes = select(func.count().label("size")).where(found, entries.c.key.is_not(None))
        shared = sizes.group_by(entries.c.key).having(func.count() > 1).subquery()
        self.changes.sharing_key = int(self.connection.scalar(func.sum(shared.c.size)) or 0)
        return self.changes

    def publish(self, holds: Holds, new_key: Sequence[str], *, merges: bool) -> TableChanges:
        """`new_key` is the run's key, where earlier runs had another or none."""
        changes, entries = self.count(), self.entries
        changes.added = changes.records
        if not self._any(self._current(entries)):
            return changes
        if self.connection.dialect.name == "postgresql":
            # The planner has never seen this run's rows, and would guess that there is one.
            self.connection.exec_driver_sql(f"ANALYZE {entries.name}")
        if holds.is_any:
            self._trace_copies(holds)
        changes.added -= self._take_over()
        if self._any(self._current(entries)):
            if new_key:
                self._update(self._keys_of_missing(new_key))
            if merges:  # copies that were stored apart are now one object, which is no change
                copies = entries.update().where(self._current(entries), is_keyed_copy(entries))
                self.connection.execute(copies.values(until=self.run.id, replaced=True))
            self._update(self._settle_missing(holds))
            removed = entries.update().where(entries.c.until == self.run.id)
            evidence = holds.evidence(entries)
            self.connection.execute(
                removed.where(entries.c.replaced.is_(None)).values(evidence=evidence)
            )
        changes.added -= changes.changed
        return changes

    def _found(self, entries: FromClause) -> ColumnElement[bool]:
        return entries.c.until.is_(None) & (entries.c.run == self.run.id)

    def _current(self, entries: FromClause) -> ColumnElement[bool]:
        return is_current(entries, self.run.scope)

    def _found_again(self) -> ColumnElement[bool]:
        again = self.entries.alias()
        return exists().where(again.c.oid == self.entries.c.oid, again.c.run == self.run.id)

    def _count(self, condition: ColumnElement[bool]) -> int:
        return self.connection.execute(select(func.count()).where(condition)).scalar_one()

    def _any(self, condition: ColumnElement[bool]) -> bool:
        return bool(self.connection.scalar(select(exists().where(condition))))

    def _take_over(self) -> int:
        """Moves the past of each object that was found again to its new entry; counts them."""
        entries, old = self.entries, self.entries.alias()
        first_id = func.coalesce(old.c.first_id, old.c.id)
        self.connection.execute(
            entries.update()
            .where(self._found(entries), old.c.oid == entries.c.oid, self._current(old))
            .values(since=old.c.since, first_id=first_id, replaces=old.c.replaces)
        )
        superseded = entries.delete().where(self._current(entries), self._found_again())
        return self.connection.execute(superseded).rowcount

    def _trace_copies(self, holds: Holds) -> None:
        """Of equal objects, lets those that are missing be those of the pages not read.

        A run always finds the first few copies, whichever pages they were on last time.
        """
        entries, again = self.entries, self.entries.alias()
        original = func.coalesce(entries.c.original, entries.c.oid).label("original")
        short = select(entries.c.original).where(self._current(entries), ~self._found_again())
        query = (
            select(original, *entries.c["id", "address", "page", "context"])
            .add_columns(again.c.address.label("now"), holds.of_page(entries).label("hold"))
            .outerjoin(again, (again.c.oid == entries.c.oid) & (again.c.run == self.run.id))
            .where(self._current(entries), original.in_(short.correlate(None)))
            .order_by(original, entries.c.oid)
        )
        moves = []
        for _, group in groupby(self.connection.execute(query), key=attrgetter("original")):
            copies = list(group)
            read = {copy.now for copy in copies}
            places = sorted(copies, key=lambda at: (not at.hold, at.address in read))
            missing = [copy for copy in copies if copy.now is None]
            moves += [
                {
                    "entry": copy.id,
                    "address": place.address,
                    "page": place.page,
                    "context": place.context,
                }
                for copy, place in zip(missing, places, strict=False)
            ]
        self._update(moves)

    def _keys_of_missing(self, key: Sequence[str]) -> Iterator[dict[str, Any]]:
        entries = self.entries
        missing = select(entries.c.id).where(self._current(entries)).order_by(entries.c.id)
        with closing(assemble(self.connection, self.table, missing, entries.c.oid)) as objects:
            for (entry,), each in objects:
                yield {"entry": entry, "key": key_hash(key, cleaned(each))}

    def _settle_missing(self, holds: Holds) -> Iterator[dict[str, Any]]:
        """Decides, for each object that was not found again, if it changed, went or stays."""
        entries, changes, run = self.entries, self.changes, self.run
        keys = select(entries.c.key).where(self._current(entries)).correlate(None)
        columns = select(*entries.c[_Entry._fields[:-1]], holds.of_page(entries).label("hold"))
        query = (
            columns.where(self._current(entries))
            .union_all(columns.where(self._found(entries), entries.c.key.in_(keys)))
            .subquery()
        )
        ordered = select(query).order_by(query.c.key, query.c.id)
        superseded = self._superseded() if holds.is_any else set()

        def is_safe(entry: _Entry) -> bool:
            is_held = holds.keeps(entry.hold, entry.run, entry.key, entry.label)
            return is_held and (entry.label, entry.context) not in superseded

        with closing(stream_rows(self.connection, ordered)) as rows:
            for key, group in groupby(map(_Entry._make, rows), key=attrgetter("key")):
                pairs, unpaired = ([], group) if key is None else _pair(group, run.id, is_safe)  # noqa: B031
                changes.changed += len(pairs)
                for old, new in pairs:
                    yield {"entry": old.id, "until": run.id, "replaced": True}
                    yield {"entry": new.id, "replaces": old.oid}
                for old in unpaired:
                    if is_safe(old):
                        changes.removals_withheld += 1
                    else:
                        changes.removed += 1
                        yield {"entry": old.id, "until": run.id}

    def _superseded(self) -> set[tuple[int | None, int | None]]:
        """The labels and contexts that one missing object has, and one new one, and no other."""
        entries = self.entries
        is_missing, is_new = entries.c.run != self.run.id, entries.c.since == self.run.id
        counts = (func.count(case((each, 1))) == 1 for each in (is_missing, is_new))
        query = select(entries.c.label, entries.c.context).where(entries.c.label.is_not(None))
        query = query.where(self._current(entries) | self._found(entries))
        query = query.group_by(entries.c.label, entries.c.context)
        return set(map(tuple, self.connection.execute(query.having(func.count() == 2, *counts))))

    def _update(self, updates: Iterable[dict[str, Any]]) -> None:
        statement = self.entries.update().where(self.entries.c.id == bindparam("entry"))
        for some in chunked(updates, _UPDATES_AT_ONCE):
            for _, alike in groupby(sorted(some, key=tuple), key=tuple):
                self.connection.execute(statement, list(alike))


def is_keyed_copy(entries: FromClause) -> ColumnElement[bool]:
    return entries.c.original.is_not(None) & entries.c.key.is_not(None)


def _pair(
    group: Iterable[_Entry], run_id: int, is_safe: Callable[[_Entry], bool]
) -> tuple[list[tuple[_Entry, _Entry]], list[_Entry]]:
    """Among the entries of one key: old versions with their new ones, and the old left over."""
    sharing = list(group)
    missing = [entry for entry in sharing if entry.run != run_id]
    added = {entry.id: entry for entry in sharing if entry.since == run_id}
    by_address: defaultdict[int, deque[_Entry]] = defaultdict(deque)
    for entry in added.values():
        by_address[entry.address].append(entry)
    pairs, moved, left = [], [], []
    for old in missing:
        if by_address[old.address]:
            pairs.append((old, added.pop(by_address[old.address].popleft().id)))
        else:
            moved.append(old)
    elsewhere = deque(added.values())
    for old in moved:
        # Where a key is shared, an object on a page that was not read may well be there still.
        if elsewhere and (not is_safe(old) or (len(sharing) == 2 and old.label is None)):
            pairs.append((old, elsewhere.popleft()))
        else:
            left.append(old)
    return pairs, left
