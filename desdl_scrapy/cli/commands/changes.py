"""`desdl changes`."""

from contextlib import closing
from pathlib import Path

import click

from desdl_scrapy.cli.options import database_option, open_database, output_option


@click.command("changes")
@click.argument("table", required=False)
@click.option("--run", type=int, metavar="N", help="This run's changes, not the last one's.")
@click.option("--site", metavar="NAME", help="The changes of this site's last run.")
@output_option
@database_option
def command(
    table: str | None, run: int | None, site: str | None, output: Path | None, db: str | None
) -> None:
    """Show what the last run added, changed and removed.

    Each object has `_change`. A changed one has its former values under `_old`.
    """
    from desdl_scrapy.cli.output import emit
    from desdl_scrapy.store.history.reading import only_table, read_changes, read_scheme

    with open_database(db) as database:
        table = only_table(database, site) if table is None else table
        with closing(read_changes(database, table, run, site=site)) as objects:
            emit(objects, output, read_scheme(database, table))
