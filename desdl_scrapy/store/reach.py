"""Which pages a run could not vouch for: those that failed, and those last found beneath them."""

from collections import defaultdict

from sqlalchemy import Connection, select

from desdl_scrapy.store.bulk import insert_rows
from desdl_scrapy.store.harvest import Outcome
from desdl_scrapy.store.runs import Run
from desdl_scrapy.store.schema import visits

# A link that an earlier run saw, and that this one had no chance to see.
_REMEMBERED = "remembered"


def unreached_addresses(connection: Connection, run: Run, previous: Run | None) -> set[int]:
    """Also hands on the links that later runs will need, and drops the previous run's."""
    if previous is None:
        return set()
    unreached = _addresses(connection, run, Outcome.FAILED)
    if unreached or run.limited:
        gone = _addresses(connection, run, Outcome.GONE) - unreached
        gone -= _addresses(connection, run, Outcome.READ) if gone else set()
        links = _links(connection, previous)
        waiting = list(unreached)
        while waiting:
            beneath = links.get(waiting.pop(), set()) - unreached - gone
            unreached |= beneath
            waiting += beneath
        kept = [
            (run.id, child, parent, _REMEMBERED)
            for parent in (links if run.limited else unreached)
            for child in links.get(parent, ())
        ]
        insert_rows(connection, visits, kept)
    connection.execute(visits.delete().where(visits.c.run == previous.id))
    return unreached


def _addresses(connection: Connection, run: Run, outcome: Outcome) -> set[int]:
    made = (visits.c.run == run.id) & (visits.c.outcome == outcome.value)
    return set(connection.scalars(select(visits.c.address).where(made)))


def _links(connection: Connection, run: Run) -> dict[int, set[int]]:
    links = defaultdict(set)
    query = select(visits.c.parent, visits.c.address).where(visits.c.run == run.id)
    for parent, child in connection.execute(query.where(visits.c.parent.is_not(None))):
        links[parent].add(child)
    return links
