"""A user's "same" and "not the same", kept for the next time that offers are matched."""

from collections.abc import Iterable

from sqlalchemy import Connection, inspect, select

from desdl_scrapy.errors import InputError
from desdl_scrapy.prices.matching.decisions import Decision
from desdl_scrapy.store.database import Database
from desdl_scrapy.store.locks import lock_schema
from desdl_scrapy.store.schema import decisions


def read_decisions(database: Database) -> list[Decision]:
    """Oldest first. Reading creates nothing."""
    with database.reading() as connection:
        if not inspect(connection).has_table(decisions.name):
            return []
        rows = connection.execute(select(decisions).order_by(decisions.c.id))
        return [Decision(row.one, row.other, row.same) for row in rows]


def record_decisions(database: Database, made: Iterable[Decision]) -> None:
    """Each replaces what was said before about the same two offers."""
    with database.transaction() as connection:
        lock_schema(connection)  # or two people who decide on one pair at once would collide
        for decision in made:
            one, other = sorted((decision.one, decision.other))
            _delete(connection, one, other)
            connection.execute(decisions.insert().values(one=one, other=other, same=decision.same))


def forget_decision(database: Database, one: str, other: str) -> None:
    with database.transaction() as connection:
        if not _delete(connection, *sorted((one, other))):
            cure = "give the two keys that the decision was made with"
            raise InputError(f"nothing is recorded about {one} and {other}", cure=cure)


def _delete(connection: Connection, one: str, other: str) -> int:
    deletion = decisions.delete().where(decisions.c.one == one, decisions.c.other == other)
    return connection.execute(deletion).rowcount
