"""`desdl export`."""

from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import click

from desdl_scrapy.cli.options import bom_option, database_option, open_database, output_option


@click.command("export")
@click.argument("table", required=False)
@click.option("--run", type=int, metavar="N", help="The table as it was after this run.")
@click.option("--site", metavar="NAME", help="Only this site's objects.")
@click.option(
    "--fresh",
    type=click.FloatRange(0, 1e6),
    metavar="HOURS",
    help="Only the objects that a page has shown within so many hours.",
)
@output_option
@bom_option
@database_option
def command(
    table: str | None,
    run: int | None,
    site: str | None,
    fresh: float | None,
    output: Path | None,
    bom: bool,
    db: str | None,
) -> None:
    """Rebuild a stored table's objects from its relations.

    For a run that is not published, --run gives the objects that it found.
    """
    from desdl_scrapy.cli.output import emit
    from desdl_scrapy.store.history.reading import only_table, read_objects, read_scheme

    since = None if fresh is None else datetime.now(UTC) - timedelta(hours=fresh)
    with open_database(db) as database:
        table = only_table(database, site) if table is None else table
        with closing(
            read_objects(database, table, run=run, site=site, seen_since=since)
        ) as objects:
            emit(objects, output, read_scheme(database, table), bom=bom)
