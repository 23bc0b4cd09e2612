"""Visits in the database. There may be millions, so they are read a few at a time."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields
from typing import Any

import orjson
from more_itertools import chunked
from sqlalchemy import ColumnElement, Connection, bindparam, select

from desdl_scrapy.health.facts import Facts
from desdl_scrapy.health.visits import Doubts, Hold, Outcome, Visit
from desdl_scrapy.store.bulk import Lookup, insert_rows
from desdl_scrapy.store.schema import visits

_ROWS_AT_ONCE = 200
_FACTS = [each.name for each in fields(Facts)]
_ALL = select(*(visits.c[each.name] for each in fields(Visit)))
_BY_ID = Lookup(_ALL, visits.c.id)
# The sum leaves the planner only the index of addresses, whatever its statistics say.
_BY_ADDRESS = Lookup(_ALL.where(visits.c.run + 0 == bindparam("of")), visits.c.address)


def is_good(run: int) -> ColumnElement[bool]:
    return (visits.c.run == run) & (visits.c.outcome == Outcome.GOOD.value)


def add_visits(connection: Connection, run: int, made: Iterable[Visit]) -> None:
    insert_rows(connection, visits, [_row(run, each) for each in made])


def save_verdicts(connection: Connection, changed: Sequence[Visit]) -> None:
    """Stores the outcome of each, which is now beyond doubt."""
    rows = [
        {"visit": each.id, "outcome": each.outcome.value, "cause": each.cause, "doubts": None}
        | {"hold": int(each.hold), "since": each.since, "may_retry": int(each.may_retry)}
        for each in changed
    ]
    if rows:
        connection.execute(visits.update().where(visits.c.id == bindparam("visit")), rows)


def visits_at(connection: Connection, run: int, addresses: Iterable[int]) -> dict[int, list[Visit]]:
    found = defaultdict(list)
    for visit in map(_visit, _BY_ADDRESS.rows(connection, list(set(addresses)), of=run)):
        found[visit.address].append(visit)
    return found


def read_visits(
    connection: Connection,
    *conditions: ColumnElement[bool],
    order: Sequence[ColumnElement[Any]] = (visits.c.id,),
    limit: int | None = None,
) -> Iterator[Visit]:
    """Those that meet the conditions now. The caller may write while it reads them."""
    query = select(visits.c.id).where(*conditions).order_by(*order).limit(limit)
    ids = array("q", connection.scalars(query.execution_options(yield_per=10_000)))
    for some in chunked(ids, _ROWS_AT_ONCE):
        found = {each.id: each for each in map(_visit, _BY_ID.rows(connection, some))}
        yield from (found[id] for id in some if id in found)


def delete_visits(connection: Connection, *conditions: ColumnElement[bool]) -> None:
    connection.execute(visits.delete().where(*conditions))


def _row(run: int, visit: Visit) -> tuple[object, ...]:
    facts = {name: fact for name in _FACTS if (fact := getattr(visit.facts, name))}
    return (
        *(run, visit.address, visit.service, visit.listing, visit.context, visit.follows),
        *(visit.position, visit.outcome.value, visit.cause, int(visit.hold), visit.since),
        *(visit.read_in or run, visit.invocation, int(visit.may_retry), visit.facts.gives),
        orjson.dumps(facts).decode(),
        visit.doubts and orjson.dumps(visit.doubts).decode(),
    )


def _visit(row: Any) -> Visit:
    visit = Visit(*row)
    visit.outcome, visit.hold = Outcome(visit.outcome), Hold(visit.hold)
    visit.facts = Facts(**orjson.loads(row.facts))
    visit.doubts = visit.doubts and Doubts(**orjson.loads(row.doubts))
    return visit
