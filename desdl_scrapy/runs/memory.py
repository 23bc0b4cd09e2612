"""What the last published run knew of a site's pages, read from the database as it is needed."""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import Connection, func

from desdl_scrapy.health.pages import ServiceHabits
from desdl_scrapy.health.visits import Outcome, Visit
from desdl_scrapy.runs.invocations import LeasedInvocation
from desdl_scrapy.runs.options import Options
from desdl_scrapy.script.syntax import Script
from desdl_scrapy.store.database import Database
from desdl_scrapy.store.history.runs import Run, cutoff_run, last_good_run
from desdl_scrapy.store.history.visits import is_good, read_visits, visits_at
from desdl_scrapy.store.schema import visits

_SAMPLE = 200  # of a service's pages, from which its habits are learned
_NEAREST = 40  # of a listing's pages, among which an object may have moved


class SiteMemory:
    """Its methods block while they read the database."""

    def __init__(self, database: Database, script: Script, run: Run, options: Options) -> None:
        self._database = database
        self._run = run.id
        self.habits: dict[str, ServiceHabits] = defaultdict(ServiceHabits)  # by folded name
        with database.reading() as connection:
            previous = last_good_run(connection, run.site, run.parameters)
            self.previous = previous.id if previous else 0
            self.cutoff = cutoff_run(connection, run, options.gone_after, options.gone_after_hours)
            for service in script.services if previous else ():
                own = is_good(self.previous), visits.c.service == service
                for kind in (visits.c.gives > 0, visits.c.gives == 0):
                    # An address is a hash, so these are from all over the site.
                    order = (visits.c.address + 0,)
                    sample = read_visits(connection, *own, kind, order=order, limit=_SAMPLE)
                    self.habits[service].recall(sample, self.cutoff)

    def recall(self, connection: Connection, leased: Sequence[LeasedInvocation]) -> None:
        """Gives each invocation its address's former visits."""
        if self.previous and leased:
            found = visits_at(connection, self.previous, (each.visit.address for each in leased))
            for each in leased:
                services = (None, each.visit.service)
                each.formers = [at for at in found[each.visit.address] if at.service in services]

    def is_read_by_another(self, address: int, service: str | None) -> bool:
        with self._database.reading() as connection:
            found = (
                visits_at(connection, run, [address])[address] for run in (self._run, self.previous)
            )
            good = (visit for each in found for visit in each if visit.outcome is Outcome.GOOD)
            return any(visit.service not in (None, service) for visit in good)

    def listing_around(self, visit: Visit) -> list[Visit]:
        """The former pages of a page's listing that were nearest to it."""
        own = (
            is_good(self.previous),
            visits.c.listing == visit.listing,
            visits.c.service == visit.service,
        )
        order = (func.abs(visits.c.position - visit.position),)
        with self._database.reading() as connection:
            return list(read_visits(connection, *own, order=order, limit=_NEAREST))

    def is_name_of_failed_page(self, name: str, service: str | None) -> bool:
        own = visits.c.run.in_([self._run, self.previous]), visits.c.service == service
        has_failed = visits.c.outcome.in_([Outcome.FAILED.value, Outcome.GONE.value])
        with self._database.reading() as connection:
            failed = read_visits(connection, *own, has_failed, visits.c.gives == 1, limit=_SAMPLE)
            return any(each.facts.name == name for each in failed)
