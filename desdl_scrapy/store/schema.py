"""The engine's own tables, which every database has."""

from datetime import UTC, datetime

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    DateTime,
    Dialect,
    ForeignKey,
    FromClause,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    select,
)

FORMAT_VERSION = 1

metadata = MetaData()

# SQLite makes a key the row's own id only when its type is spelled INTEGER.
Serial = BigInteger().with_variant(Integer, "sqlite")


class Instant(TypeDecorator[datetime]):
    """A time that comes back in UTC, also from SQLite, which keeps no zone."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        if value is None:
            return None
        return value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)


# One row. Counting a publication locks it, so runs are published one at a time.
header = Table(
    "desdl_format",
    metadata,
    Column("version", Integer, primary_key=True, autoincrement=False),
    Column("publications", Integer, nullable=False),
)

runs = Table(
    "desdl_runs",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("site", Text, nullable=False, index=True),
    Column("parameters", JSON, nullable=False),
    # A hash of the site and the parameters: a run can remove only what its own scope found.
    Column("scope", Text, nullable=False, index=True),
    Column("script_hash", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("started", Instant, nullable=False),
    Column("ended", Instant),
    Column("report", JSON, nullable=False),
    # Runs are not always published in the order in which they started.
    Column("publication", Integer),
    Column("published", Instant),
    Column("limited", Boolean, nullable=False, default=False),
    Column("accepted", Boolean, nullable=False, default=False),
    Column("pruned", Boolean, nullable=False, default=False),
    sqlite_autoincrement=True,
)

# The catalogue of nested tables.
tables = Table(
    "desdl_tables",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("mapping", JSON, nullable=False),
    # Random, not counted: a rolled-back change must not share a stamp with a later one.
    Column("stamp", Text, nullable=False),
    Column("next_id", BigInteger, nullable=False),
)

# Which tables a run speaks for, and the columns that identify its objects there.
run_tables = Table(
    "desdl_run_tables",
    metadata,
    Column("run", ForeignKey(runs.c.id), primary_key=True),
    Column("table_id", ForeignKey(tables.c.id), primary_key=True),
    Column("key", JSON, nullable=False),
)

# Which page led to which, as hashes of their addresses. Of a scope's published runs, only the
# last has rows here.
visits = Table(
    "desdl_visits",
    metadata,
    Column("run", Integer, nullable=False, index=True),
    Column("address", BigInteger, nullable=False),
    Column("parent", BigInteger),
    Column("outcome", Text, nullable=False),
)

CORE_TABLES = (header, runs, tables, run_tables, visits)


def is_current(entries: FromClause, scope: str) -> ColumnElement[bool]:
    """For the entries that the scope's published runs have left standing."""
    published = select(runs.c.id).where(runs.c.scope == scope, runs.c.publication.is_not(None))
    return entries.c.until.is_(None) & entries.c.run.in_(published)


def entries_table(table_id: int, top: Table) -> Table:
    """A stored table's history: a row for each unbroken stretch of runs that held an object.

    A run writes an entry for each object that it finds. When it is published, these take over
    from the entries of the same objects, so an unchanged harvest leaves nothing behind.
    """
    name = f"desdl_entries_{table_id}"
    return Table(
        name,
        top.metadata,
        Column("id", Serial, primary_key=True, autoincrement=False),  # the current order
        Column("oid", Serial, ForeignKey(top.c.OID), nullable=False),
        Column("run", Integer, nullable=False),  # the last run that found the object
        Column("since", Integer, nullable=False),  # the first
        Column("page", Text),
        Column("pattern", Text),
        Column("address", BigInteger),  # as in `visits`
        Column("key", BigInteger),  # a hash of the key's values
        Column("original", Serial),  # the OID of the first of several equal objects
        Column("copies", Integer),  # on that first one: how many more the run has found
        Column("first_id", Serial),  # the id of the entry that began the stretch
        Column("until", Integer),  # the run that changed or removed the object
        Column("replaces", Serial),  # the OID of its version before a change
        Column("replaced", Boolean),
        Index(f"{name}_oid", "oid", "run", unique=True),
        Index(f"{name}_run", "until", "run"),
    )
