"""`desdl runs`."""

from pathlib import Path

import click

from desdl_scrapy.cli.options import database_option, open_database, output_option


@click.command("runs")
@click.argument("site", required=False)
@click.option("--run", type=int, metavar="N", help="Only this run, with its failed pages.")
@click.option("--limit", type=click.IntRange(1, 2**31), metavar="N", help="Only the last N.")
@output_option
@database_option
def command(
    site: str | None, run: int | None, limit: int | None, output: Path | None, db: str | None
) -> None:
    """List the runs, the newest first."""
    from desdl_scrapy.cli.output import emit
    from desdl_scrapy.store.history.runs import check_site, describe_run, get_run, list_runs

    with open_database(db) as database, database.reading() as connection:
        check_site(connection, site)
        runs = list_runs(connection, site, limit) if run is None else [get_run(connection, run)]
    emit([describe_run(each, with_failures=run is not None) for each in runs], output)
