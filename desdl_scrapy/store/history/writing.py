"""Writing what a run finds. Nothing written here is current until the run is published."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from sqlalchemy import Connection, Update, bindparam, func, select

from desdl_scrapy.digests import short_hash
from desdl_scrapy.store.bulk import Lookup, insert_rows
from desdl_scrapy.store.history.runs import Run
from desdl_scrapy.store.locks import LockNeededError
from desdl_scrapy.store.schema import run_tables, tables
from desdl_scrapy.store.tables.catalogue import StoredTable, find_table, lock_table, reserve_ids
from desdl_scrapy.store.tables.cells import canonical, cleaned, storable
from desdl_scrapy.store.tables.mapper import Batch, Mapper
from desdl_scrapy.tables.scheme import Object, Table

# These tell of an object, and are not part of it.
PROVENANCE = frozenset({"_table", "_page", "_site", "_run", "_seen", "_pattern", "_change", "_old"})

_IDS_RESERVED = 100_000


@dataclass(frozen=True)
class Layout:
    """How some records are stored: those of one `EMIT`, one `EXTRACT` or one file."""

    table: str
    key: tuple[str, ...] = ()
    types: Mapping[str, str] = field(default_factory=dict, hash=False)
    scheme: Table | None = None
    pattern: str | None = None
    volatile: frozenset[str] = frozenset()  # columns, at any depth, that tell no versions apart


class Record(NamedTuple):
    layout: Layout
    values: Object
    address: int = 0  # of the visit that found it
    context: int | None = None  # that visit's
    label: int | None = None


class Harvest:
    """One worker's writer for a run. If it `merges`, records with one key and values are one."""

    def __init__(self, run: Run, *, merges: bool = False) -> None:
        self.run = run
        self._merges = merges
        self._writers: dict[str, _TableWriter] = {}
        self._spare_ids: dict[str, range] = {}

    def write(
        self, connection: Connection, records: Iterable[Record], *, shared: bool = False
    ) -> list[tuple[int, int]]:
        """Returns the address and the key of each record that was merged with an earlier one.

        Writers go side by side if the tables are `shared`. Of two that bring the same object at
        once, a unique index then refuses one. Call `forget_ids` if such a transaction fails.
        """
        found: defaultdict[str, list[Record]] = defaultdict(list)
        for record in records:
            found[record.layout.table].append(record)
        write = self._write_shared if shared else self._write_alone
        # In order, so that two writers do not each wait for the other.
        return [each for name in sorted(found) for each in write(connection, name, found[name])]

    def declare(self, connection: Connection, layout: Layout) -> None:
        """Makes the table exist, and the run speak for it, even if no record comes."""
        self._write_alone(connection, layout.table, [], layout)

    def forget_ids(self) -> None:
        self._spare_ids.clear()

    def _write_alone(
        self, connection: Connection, name: str, found: list[Record], *declared: Layout
    ) -> list[tuple[int, int]]:
        stamp, next_id = lock_table(connection, name)
        with self._writer(connection, name, stamp) as writer:
            merged = writer.write(connection, batch := Batch(next_id), found, declared)
        connection.execute(_SAVE_NEXT_ID, {"table": name, "next_id": batch.next_id})
        return merged

    def _write_shared(
        self, connection: Connection, name: str, found: list[Record]
    ) -> list[tuple[int, int]]:
        stamp, _ = lock_table(connection, name, shared=True)
        if len(ids := self._spare_ids.get(name, range(0))) < _IDS_RESERVED // 2:
            ids = reserve_ids(connection, name, _IDS_RESERVED)
        with self._writer(connection, name, stamp) as writer:
            merged = writer.write(connection, batch := Batch(ids.start), found, may_grow=False)
        if batch.next_id > ids.stop:
            raise LockNeededError
        self._spare_ids[name] = range(batch.next_id, ids.stop)
        return merged

    @contextmanager
    def _writer(self, connection: Connection, name: str, stamp: str) -> Iterator["_TableWriter"]:
        """It is kept only on success: a failure may leave its mapping half grown."""
        writer = self._writers.pop(name, None)
        if writer is None or writer.table.stamp != stamp:
            writer = _TableWriter(find_table(connection, name), self.run, self._merges)
        yield writer
        self._writers[name] = writer


def key_hash(key: Sequence[str], clean: Object) -> int | None:
    """An object that lacks all of the key's columns has no identity but its content."""
    values = {name: clean[name] for name in key if name in clean}
    return short_hash(canonical(values)) if values else None


@dataclass(slots=True)
class _Known:
    """A stored object, and how many objects equal to it this run has found."""

    oid: int
    found: int


class _TableWriter:
    def __init__(self, table: StoredTable, run: Run, merges: bool) -> None:
        self.table = table
        self.run_id = run.id
        self.merges = merges
        self.salt = bytes.fromhex(run.scope)
        self.mappers: dict[Layout, Mapper] = {}

    def write(
        self,
        connection: Connection,
        batch: Batch,
        found: list[Record],
        declared: Sequence[Layout] = (),
        *,
        may_grow: bool = True,
    ) -> list[tuple[int, int]]:
        # By identity, as hashing a layout walks its whole scheme.
        layouts = {id(record.layout): record.layout for record in found}
        layouts |= {id(layout): layout for layout in declared}
        mappers = {identity: self._mapper(layout) for identity, layout in layouts.items()}
        contents = [_content(record.values) for record in found]
        cleans = [cleaned(content) for content in contents]
        steady = map(without_columns, (record.layout.volatile for record in found), cleans)
        digests = [_digest(self.salt + canonical(each)) for each in steady]
        known = self._look_up(connection, digests)
        copy_digests, copies = _number_copies(digests, known)
        known |= self._look_up(connection, list(copy_digests.values()))

        oids = {digest: each.oid for digest, each in known.items()}
        entries, merged = [], []
        for index, (layout, values, address, context, label) in enumerate(found):
            digest, original = digests[index], None
            key = key_hash(layout.key, cleans[index]) if layout.key else None
            if index in copy_digests and self.merges and key is not None:
                merged.append((address, key))
                copies.pop(digest, None)
                continue
            if index in copy_digests:
                digest, original = copy_digests[index], oids[digest]
            if (oid := oids.get(digest)) is None:
                mapper = mappers[id(layout)]
                oid = oids[digest] = mapper.add(batch, cleans[index], digest, contents[index])
            page = values.get("_page")
            entries.append(
                (
                    *(batch.take_id(), oid, self.run_id, self.run_id),
                    *(page and storable(str(page)), layout.pattern, address),
                    *(key, context, label, original),
                )
            )
        if not self.table.root.name or any(each.has_grown for each in self.mappers.values()):
            if not may_grow:
                raise LockNeededError
            self._grow(connection, batch)
        for relation, sql_table in self.table.sql.items():
            insert_rows(connection, sql_table, batch.rows.get(relation, ()))
        insert_rows(connection, self.table.entries, entries)
        self._count_copies(connection, {oids[digest]: n for digest, n in copies.items()})
        self._claim(connection, max((layout.key for layout in layouts.values()), key=bool))
        return merged

    def _mapper(self, layout: Layout) -> Mapper:
        if layout not in self.mappers:
            self.mappers[layout] = Mapper(self.table.root, layout.types, layout.scheme)
        return self.mappers[layout]

    def _look_up(self, connection: Connection, digests: list[bytes]) -> dict[bytes, _Known]:
        if not self.table.root.name:
            return {}
        rows = self._by_digest.rows(connection, digests)
        return {digest: _Known(oid, found or 0) for digest, oid, found in rows}

    @cached_property
    def _by_digest(self) -> Lookup:
        top, entries = self.table.sql[self.table.root], self.table.entries
        in_this_run = (entries.c.oid == top.c.OID) & (entries.c.run == self.run_id)
        found = select(func.coalesce(entries.c.copies, 0) + 1).where(in_this_run).scalar_subquery()
        return Lookup(select(top.c._digest, top.c.OID, found), top.c._digest)

    @cached_property
    def _save_copies(self) -> Update:
        entries = self.table.entries
        first = (entries.c.oid == bindparam("first")) & (entries.c.run == self.run_id)
        return entries.update().where(first)

    def _grow(self, connection: Connection, batch: Batch) -> None:
        self.table.grow(connection)
        for mapper in self.mappers.values():
            mapper.has_grown = False
        for relation, rows in batch.rows.items():
            width = len(self.table.sql[relation].columns)
            for row in rows:
                row += [None] * (width - len(row))

    def _count_copies(self, connection: Connection, copies: dict[int, int]) -> None:
        if copies:
            counts = [{"first": oid, "copies": count} for oid, count in copies.items()]
            connection.execute(self._save_copies, counts)

    def _claim(self, connection: Connection, key: tuple[str, ...]) -> None:
        claim = {"run": self.run_id, "table_id": self.table.id}
        if connection.execute(_FIND_CLAIM, claim).first() is None:
            connection.execute(run_tables.insert(), {**claim, "key": key})


_SAVE_NEXT_ID = tables.update().where(tables.c.name == bindparam("table"))
_FIND_CLAIM = select(run_tables.c.run).where(
    run_tables.c.run == bindparam("run"), run_tables.c.table_id == bindparam("table_id")
)


def _number_copies(
    digests: list[bytes], known: dict[bytes, _Known]
) -> tuple[dict[int, bytes], dict[bytes, int]]:
    """Gives the nth of a run's equal objects a digest that the next run's nth will have too.

    Returns those digests by index, and for each object with copies how many it now has.
    """
    found = {digest: each.found for digest, each in known.items()}
    copy_digests, copies = {}, {}
    for index, digest in enumerate(digests):
        if earlier := found.get(digest, 0):
            copy_digests[index] = _digest(b"%b%d" % (digest, earlier))
            copies[digest] = earlier
        found[digest] = earlier + 1
    return copy_digests, copies


def _content(values: Object) -> Object:
    if PROVENANCE.isdisjoint(values):
        return values
    return {name: cell for name, cell in values.items() if name not in PROVENANCE}


def without_columns(columns: frozenset[str], cell: Any) -> Any:
    """A row or a cell without these columns, and without the notes on them."""
    if columns and isinstance(cell, dict):
        kept = {
            name: without_columns(columns, each)
            for name, each in cell.items()
            if name not in columns
        }
        return {name: each for name, each in kept.items() if each != {}}
    return (
        [without_columns(columns, each) for each in cell]
        if columns and type(cell) is list
        else cell
    )


def _digest(data: bytes) -> bytes:
    return hashlib.blake2b(data, digest_size=16).digest()
