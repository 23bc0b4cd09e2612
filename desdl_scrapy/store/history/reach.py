"""Which pages a run could not vouch for: those that failed, and those last found beneath them."""

from collections import Counter, defaultdict

from sqlalchemy import Connection, select

from desdl_scrapy.store.bulk import insert_rows
from desdl_scrapy.store.history.runs import Run, last_good_run
from desdl_scrapy.store.history.writing import Outcome
from desdl_scrapy.store.schema import is_current, visits
from desdl_scrapy.store.tables.catalogue import find_table

# A link that an earlier run saw, and that this one had no chance to see.
_REMEMBERED = "remembered"


def unreached_addresses(connection: Connection, run: Run, previous: Run | None) -> set[int]:
    """Also hands on the links that later runs will need, and drops the previous run's."""
    if previous is None:
        return set()
    unreached = _addresses(connection, run, Outcome.FAILED)
    if unreached or run.limited:
        links = _links(connection, previous)
        unreached = _with_those_beneath(connection, run, unreached, links)
        kept = [
            (run.id, child, parent, _REMEMBERED)
            for parent in (links if run.limited else unreached)
            for child in links.get(parent, ())
        ]
        insert_rows(connection, visits, kept)
    connection.execute(visits.delete().where(visits.c.run == previous.id))
    return unreached


def count_unreached(connection: Connection, run: Run) -> Counter[str]:
    """For each table, how many current objects were last found where the run could not look."""
    previous = last_good_run(connection, run.site, run.parameters)
    counts: Counter[str] = Counter()
    if previous and (failed := _addresses(connection, run, Outcome.FAILED)):
        unreached = _with_those_beneath(connection, run, failed, _links(connection, previous))
        for table in previous.report.get("changes", ()):
            entries = find_table(connection, table).entries
            current = select(entries.c.address).where(is_current(entries, run.scope))
            counts[table] = sum(each in unreached for each in connection.scalars(current))
    return counts


def _with_those_beneath(
    connection: Connection, run: Run, failed: set[int], links: dict[int, set[int]]
) -> set[int]:
    gone = _addresses(connection, run, Outcome.GONE) - failed
    gone -= _addresses(connection, run, Outcome.READ) if gone else set()
    unreached, waiting = set(failed), list(failed)
    while waiting:
        beneath = links.get(waiting.pop(), set()) - unreached - gone
        unreached |= beneath
        waiting += beneath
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
