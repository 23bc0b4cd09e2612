"""Our own tables, which every database has. A change here needs a migration."""

from datetime import UTC, datetime

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    DateTime,
    Dialect,
    Double,
    ForeignKey,
    FromClause,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
    select,
)

FORMAT_VERSION = 2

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

# What became of each page, as `health.visits.Visit` describes it. Of a scope's closed runs, only
# the last published one and the last withheld one have rows here.
visits = Table(
    "desdl_pages",
    metadata,
    Column("run", Integer, nullable=False),
    Column("address", BigInteger, nullable=False),
    Column("service", Text),
    Column("listing", BigInteger, nullable=False),
    Column("context", BigInteger),
    Column("follows", BigInteger),
    Column("position", Integer, nullable=False),
    Column("outcome", Text, nullable=False),
    Column("cause", Text),
    Column("hold", Integer, nullable=False),
    Column("since", Integer, nullable=False),
    Column("read_in", Integer, nullable=False),
    Column("invocation", BigInteger),
    Column("may_retry", Integer, nullable=False),
    Column("gives", Integer, nullable=False),  # how many records and links
    Column("facts", Text, nullable=False),
    Column("doubts", Text),
    Column("id", Serial, primary_key=True),
    Index("desdl_pages_by_address", "address", "run"),
    Index("desdl_pages_by_listing", "run", "listing", "position"),
)

# The versions of a site's patterns.
patterns = Table(
    "desdl_patterns",
    metadata,
    Column("site", Text, primary_key=True),
    Column("version", Integer, primary_key=True, autoincrement=False),  # counted within a site
    Column("file", Text, nullable=False),  # as the script names it
    Column("parent", Integer),  # the version that it repairs; null for a user's file
    Column("text", Text, nullable=False),
    Column("run", Integer, nullable=False),
    Column("created", Instant, nullable=False),
    Column("note", Text, nullable=False),
    Column("rolled_back", Boolean, nullable=False),
)

# A user's "same" and "not the same" about two offers.
decisions = Table(
    "desdl_decisions",
    metadata,
    # Rises with time: of two decisions that contradict each other, the later wins.
    Column("id", Integer, primary_key=True),
    Column("one", Text, nullable=False),
    Column("other", Text, nullable=False),
    Column("same", Boolean, nullable=False),
    UniqueConstraint("one", "other"),
)

# The runs that a scheduler has started, and not yet seen to their end.
dispatches = Table(
    "desdl_dispatches",
    metadata,
    Column("run", ForeignKey(runs.c.id, ondelete="CASCADE"), primary_key=True),
    Column("request", JSON, nullable=False),
    Column("version", Text),
    Column("jobs", JSON, nullable=False),
    Column("supervisor", Text, nullable=False),
    Column("host", Text, nullable=False),
    Column("process", Integer, nullable=False),
    Column("heartbeat", Double, nullable=False),
)

# The tables of an open run. Its rows in all of them are deleted when it closes.
WAITING, LEASED, DONE, HELD = range(4)


def _run(*, primary_key: bool = False) -> Column[int]:
    return Column("run", ForeignKey(runs.c.id, ondelete="CASCADE"), primary_key=primary_key)


open_runs = Table(
    "desdl_crawls",
    metadata,
    _run(primary_key=True),
    Column("seal", Text, nullable=False),  # how to make the key to what holds secrets
    Column("tally", JSON, nullable=False),  # its counts so far
    Column("page_limit", Integer),
    Column("next_send", Double, nullable=False),  # when the site's delay next allows a request
    Column("session_version", Integer, nullable=False),
    Column("examiner", BigInteger),  # the held page whose worker examines them all
)
invocations = Table(
    "desdl_invocations",
    metadata,
    _run(),
    Column("state", Integer, nullable=False),
    Column("depth", Integer, nullable=False),
    Column("fingerprint", Text),  # null for one that may repeat
    Column("mark", Text),  # its request alone, for RemoveRepeated
    Column("address", Text),
    Column("payload", LargeBinary),  # kept until the run closes, which may read a page again
    Column("scene", Text),
    Column("deaths", Integer, nullable=False),  # how many workers died while they held it
    Column("priority", Integer, nullable=False, server_default="0"),
    Column("host", Text, nullable=False, server_default=""),
    Column("worker", Integer),  # a new row fills the columns above this one, in their order
    Column("id", Serial, primary_key=True),
    sqlite_autoincrement=True,  # an id is never used twice, so a stale lease fits no other row
)
Index(
    "desdl_invocations_in_order",
    invocations.c.run,
    invocations.c.state,
    invocations.c.priority.desc(),
    invocations.c.depth.desc(),
    invocations.c.id,
)
Index(
    "desdl_invocations_by_host",
    invocations.c.run,
    invocations.c.host,
    invocations.c.priority.desc(),
    invocations.c.depth.desc(),
    invocations.c.id,
    sqlite_where=invocations.c.state == WAITING,
    postgresql_where=invocations.c.state == WAITING,
)
Index(
    "desdl_invocations_by_fingerprint",
    invocations.c.fingerprint,
    invocations.c.run,
    unique=True,  # which refuses one of two workers that bring the same link at once
    sqlite_where=invocations.c.fingerprint.is_not(None),
)
for _column in (invocations.c.mark, invocations.c.worker):
    Index(f"desdl_invocations_by_{_column.name}", _column, sqlite_where=_column.is_not(None))
scenes = Table(
    "desdl_scenes",  # a page that is clicked on, stored once for all of its clicks
    metadata,
    _run(primary_key=True),
    Column("name", Text, primary_key=True),
    Column("payload", LargeBinary, nullable=False),
)
session_entries = Table(
    "desdl_session",  # cookies, and a browser's local storage
    metadata,
    _run(primary_key=True),
    Column("name", Text, primary_key=True),
    Column("version", Integer, nullable=False),
    Column("payload", LargeBinary, nullable=False),
)
workers = Table(
    "desdl_workers",
    metadata,
    Column("id", Integer, primary_key=True),
    _run(),
    Column("node", Text, nullable=False),
    Column("process", Integer, nullable=False),
    Column("job", Text),  # Scrapyd's name for it
    Column("heartbeat", Double, nullable=False),
    Column("patience", Double, nullable=False),  # silent for longer, it is taken for dead
    Column("share", Integer, nullable=False),  # of the site's concurrent requests
    sqlite_autoincrement=True,
)
tallies = Table(
    "desdl_tallies",  # what each worker has counted since the run's own tally was saved
    metadata,
    _run(primary_key=True),
    Column("worker", Integer, primary_key=True),
    Column("tally", JSON, nullable=False),
)
failures = Table(
    "desdl_failures",
    metadata,
    Column("id", Serial, primary_key=True),
    _run(),
    Column("address", Text, nullable=False),
    Column("cause", Text, nullable=False),
    Column("invocation", BigInteger),
)

QUEUE_TABLES = (open_runs, invocations, scenes, session_entries, workers, tallies, failures)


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
        Column("context", BigInteger),  # as in `visits`
        Column("label", BigInteger),  # a hash of the key or its stand-in, as the page gave it
        Column("original", Serial),  # the OID of the first of several equal objects
        Column("copies", Integer),  # on that first one: how many more the run has found
        Column("first_id", Serial),  # the id of the entry that began the stretch
        Column("until", Integer),  # the run that changed or removed the object
        Column("replaces", Serial),  # the OID of its version before a change
        Column("replaced", Boolean),
        Column("evidence", Text),  # for its removal
        Index(f"{name}_oid", "oid", "run", unique=True),
        Index(f"{name}_run", "until", "run"),
    )
