"""The stored tables: finding them, and making the database agree with their mappings."""

import hashlib
import secrets
from collections import Counter
from dataclasses import asdict
from functools import cached_property
from typing import Any

import sqlalchemy as sql
from sqlalchemy import Column, Connection, Row, select
from sqlalchemy.schema import CreateColumn, CreateView, DropView
from sqlalchemy.types import TypeEngine

from desdl_scrapy.errors import InputError, suggest
from desdl_scrapy.store.errors import StoreError
from desdl_scrapy.store.locks import LockNeededError, lock_schema, take_lock
from desdl_scrapy.store.schema import Serial, entries_table, runs, tables
from desdl_scrapy.store.tables.cells import CellKind, storable
from desdl_scrapy.store.tables.relations import Field, Relation, free_name

_SQL_TYPES: dict[CellKind, TypeEngine[Any]] = {
    CellKind.TEXT: sql.Text(),
    CellKind.NUMBER: sql.Numeric(),
    CellKind.INTEGER: sql.BigInteger(),
    CellKind.BOOLEAN: sql.Boolean(),
    CellKind.DATE: sql.Date(),
    CellKind.TIMESTAMP: sql.DateTime(),
    CellKind.JSON: sql.Text(),
}
NAME_RULE = "use 1 to 200 characters of text"
_SYSTEM_PREFIXES = ("desdl_", "sqlite_", "pg_")
_STAMP = select(tables.c.stamp, tables.c.next_id).where(tables.c.name == sql.bindparam("name"))


class StoredTable:
    """One row of the catalogue, with the SQL tables that it describes."""

    def __init__(self, row: Row[Any]) -> None:
        self.id: int = row.id
        self.name: str = row.name
        self.stamp: str = row.stamp
        self.root = Relation.from_json(row.mapping["root"])
        self.view: str = row.mapping["view"]
        # PostgreSQL can only append to a view, so an upgrade puts `_seen` after its columns.
        self._seen_after: int = row.mapping.get("seen_after", 0)
        self._describe()

    @cached_property
    def entries(self) -> sql.Table:
        return entries_table(self.id, self.sql[self.root])

    def create(self, connection: Connection) -> None:
        """Creates all that the catalogue describes, in a database that has only the description."""
        for table in (*self.sql.values(), self.entries):
            table.create(connection)
        self.create_view(connection)

    def grow(self, connection: Connection) -> None:
        """Creates the relations and columns that the mapping has gained, and records it."""
        lock_schema(connection)
        created, is_new = self.sql, not self.root.name
        self._name_relations(connection)
        self._describe()
        for relation, table in self.sql.items():
            if relation not in created:
                table.create(connection)
                continue
            for column in list(table.columns)[len(created[relation].columns) :]:
                name = connection.dialect.identifier_preparer.format_table(table)
                added = CreateColumn(column).compile(connection)
                connection.exec_driver_sql(f"ALTER TABLE {name} ADD COLUMN {added}")
        if is_new:
            self.entries.create(connection)
        if is_new or len(self.sql[self.root].columns) > len(created[self.root].columns):
            self.create_view(connection)
        self.stamp = secrets.token_hex(8)
        mapping = {"root": asdict(self.root), "view": self.view, "seen_after": self._seen_after}
        saved = {"mapping": mapping, "stamp": self.stamp}
        connection.execute(tables.update().where(tables.c.id == self.id).values(saved))

    def _describe(self) -> None:
        self.sql: dict[Relation, sql.Table] = {}
        if self.root.name:
            self._describe_relation(sql.MetaData(), self.root, None)

    def _describe_relation(
        self, metadata: sql.MetaData, relation: Relation, parent: sql.Table | None
    ) -> None:
        # The usual names of indexes could pass 63 bytes, or take a name that a table wants.
        tag = f"desdl_{hashlib.blake2b(relation.name.encode(), digest_size=8).hexdigest()}"
        owner: Column[Any]
        if parent is None:
            owner = Column("_digest", sql.LargeBinary, nullable=False)
        else:
            link = sql.ForeignKey(parent.c.OID, ondelete="CASCADE", name=f"{tag}_parent")
            owner = Column("REF", Serial, link, nullable=False)
        self.sql[relation] = table = sql.Table(
            relation.name,
            metadata,
            Column("OID", Serial, autoincrement=False),
            owner,
            *map(_column, relation.fields),
            sql.PrimaryKeyConstraint("OID", name=f"{tag}_oid"),
            sql.Index(f"{tag}_owner", owner, unique=parent is None),
            quote=True,
        )
        for child in relation.children:
            self._describe_relation(metadata, child, table)

    def _name_relations(self, connection: Connection) -> None:
        taken = {name.lower() for name in connection.scalars(_names_in_use(connection))}

        def take(stem: str, suffix: str) -> str:
            is_system = f"{stem}{suffix}".lower().startswith(_SYSTEM_PREFIXES)
            name = free_name(f"_{stem}" if is_system else stem, suffix, taken)
            taken.add(name.lower())
            return name

        if not self.root.name:
            self.root.name = take(self.name, "")
            self.view = take(self.root.name, "_current")
        for parent in self.root.walk():
            numbers = Counter[str]()
            for child in parent.children:
                numbers[child.column] += 1
                stem = f"{parent.name}_{child.column}"
                child.name = child.name or take(stem, str(numbers[child.column]))

    def create_view(self, connection: Connection) -> None:
        top, entries = self.sql[self.root], self.entries
        columns: list[sql.ColumnElement[Any]] = [top.c[each.name] for each in self.root.fields]
        if "_seen" not in top.c:
            columns.insert(self._seen_after, runs.c.started.label("_seen"))
        current = (
            select(
                top.c.OID,
                runs.c.site.label("_site"),
                entries.c.page.label("_page"),
                entries.c.since.label("_run"),
                entries.c.pattern.label("_pattern"),
                *columns,
            )
            .join_from(entries, top, entries.c.oid == top.c.OID)
            .join(runs, runs.c.id == entries.c.run)
            .where(entries.c.until.is_(None), runs.c.publication.is_not(None))
        )
        # PostgreSQL will not drop a view that a user's own view is built on.
        can_replace = connection.dialect.name == "postgresql"
        view = CreateView(current, sql.quoted_name(self.view, True), or_replace=can_replace)
        if not can_replace:
            connection.execute(DropView(view.table, if_exists=True))
        connection.execute(view)


def find_table(connection: Connection, name: str) -> StoredTable:
    row = connection.execute(tables.select().where(tables.c.name == storable(name))).first()
    if row is None:
        known = connection.scalars(select(tables.c.name))
        raise InputError(f"no table {name} is stored", cure=suggest(name, known))
    return StoredTable(row)


def is_name(text: str) -> bool:
    return 0 < len(text) <= 200 and text == storable(text)


def lock_table(connection: Connection, name: str, *, shared: bool = False) -> Row[Any, Any]:
    """Makes this the table's only writer, and gives its `stamp` and `next_id`.

    Writers that have it `shared` may only add rows, with ids from `reserve_ids`.
    A new table is entered in the catalogue, and must `grow` within the transaction.
    """
    if not is_name(name):
        raise StoreError(f"{name!r} cannot name a table", cure=NAME_RULE)
    take_lock(connection, f"table {name}", shared=shared)
    if row := connection.execute(_STAMP, {"name": name}).first():
        return row
    if shared:
        raise LockNeededError
    lock_schema(connection)
    mapping = {"root": asdict(Relation(name)), "view": ""}
    connection.execute(tables.insert().values(name=name, mapping=mapping, stamp="", next_id=1))
    return connection.execute(_STAMP, {"name": name}).one()


def reserve_ids(connection: Connection, name: str, count: int) -> range:
    """They are the caller's own, if this transaction commits."""
    taking = tables.update().where(tables.c.name == name).values(next_id=tables.c.next_id + count)
    end = connection.execute(taking.returning(tables.c.next_id)).scalar_one()
    return range(end - count, end)


def _column(field: Field) -> Column[Any]:
    return Column(field.name, _SQL_TYPES[field.kind], quote=True)


def _names_in_use(connection: Connection) -> sql.TextClause:
    """Tables, views, indexes and sequences all draw on one set of names."""
    if connection.dialect.name == "sqlite":
        return sql.text("SELECT name FROM sqlite_master")
    return sql.text("SELECT relname FROM pg_class WHERE pg_table_is_visible(oid)")
