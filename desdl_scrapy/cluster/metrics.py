"""`desdl status --metrics`: how fresh and how whole each site's harvest is, for Prometheus."""

from collections import Counter
from datetime import UTC, datetime
from math import inf

from prometheus_client import CollectorRegistry, Gauge, generate_latest
from sqlalchemy import Connection, column, func, select, table

from desdl_scrapy.cluster.summaries import summarize
from desdl_scrapy.store.database import Database
from desdl_scrapy.store.history.runs import State, get_run, last_good_run
from desdl_scrapy.store.schema import runs, tables
from desdl_scrapy.store.tables.catalogue import find_table


def metrics_text(database: Database) -> str:
    """Gauges by site, in Prometheus's text format."""
    registry = CollectorRegistry()

    def gauge(name: str, meaning: str) -> Gauge:
        return Gauge(name, meaning, ["site"], namespace="desdl", registry=registry)

    age = gauge("last_good_run_age_seconds", "Time since the last published run ended.")
    objects = gauge("objects", "Current objects, in all tables.")
    failed = gauge("failed_pages", "Pages that failed in the last finished run.")
    kept = gauge("kept_pages", "Pages whose earlier objects the last published run kept.")
    with database.reading() as connection:
        counts = _count_objects(connection)
        for site in connection.scalars(select(runs.c.site).distinct().order_by(runs.c.site)).all():
            good = last_good_run(connection, site)
            ended = good and good.ended
            # Infinite, so that an alert on age also fires for a site that has never been published.
            age.labels(site).set((datetime.now(UTC) - ended).total_seconds() if ended else inf)
            objects.labels(site).set(counts[site])
            kept.labels(site).set(summarize(connection, good).kept if good else 0)
            failed.labels(site).set(_failed_pages(connection, site))
    return generate_latest(registry).decode()


def _failed_pages(connection: Connection, site: str) -> int:
    is_finished = runs.c.state.in_([State.PUBLISHED.value, State.WITHHELD.value])
    last = connection.scalar(select(func.max(runs.c.id)).where(runs.c.site == site, is_finished))
    return summarize(connection, get_run(connection, last)).failed if last else 0


def _count_objects(connection: Connection) -> Counter[str]:
    counts = Counter[str]()
    for name in connection.scalars(select(tables.c.name)).all():
        site = table(find_table(connection, name).view, column("_site")).c["_site"]
        counts.update(dict(connection.execute(select(site, func.count()).group_by(site)).all()))
    return counts
