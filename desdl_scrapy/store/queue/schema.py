"""The tables of an open run. Its rows in all of them are deleted when it closes."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
)

from desdl_scrapy.store.database import metadata
from desdl_scrapy.store.history.runs import runs
from desdl_scrapy.store.schema import Serial

WAITING, LEASED, DONE, HELD = range(4)


def _run(*, primary_key: bool = False) -> Column[int]:
    return Column("run", ForeignKey(runs.c.id, ondelete="CASCADE"), primary_key=primary_key)


crawls = Table(
    "desdl_crawls",
    metadata,
    _run(primary_key=True),
    Column("seal", Text, nullable=False),  # how to make the key to what holds secrets
    Column("tally", JSON, nullable=False),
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
    Column("parent", Text),
    Column("payload", LargeBinary),
    Column("scene", Text),
    Column("deaths", Integer, nullable=False),  # how many workers died while they held it
    Column("worker", Integer),  # a new row fills the columns above this one, in their order
    Column("id", Serial, primary_key=True),
    sqlite_autoincrement=True,  # an id is never used twice, so a stale lease fits no other row
)
Index(
    "desdl_invocations_in_order",
    invocations.c.run,
    invocations.c.state,
    invocations.c.depth.desc(),
    invocations.c.id,
)
for _column in (invocations.c.fingerprint, invocations.c.mark, invocations.c.worker):
    _is_set = _column.is_not(None)
    Index(
        f"desdl_invocations_by_{_column.name}",
        _column,
        sqlite_where=_is_set,
    )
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
failures = Table(
    "desdl_failures",
    metadata,
    Column("id", Serial, primary_key=True),
    _run(),
    Column("address", Text, nullable=False),
    Column("cause", Text, nullable=False),
)

QUEUE_TABLES = (crawls, invocations, scenes, session_entries, workers, failures)
