"""`desdl prune`."""

from datetime import UTC, datetime, timedelta

import click

from desdl_scrapy.cli.options import database_option, open_database


@click.command("prune")
@click.option("--keep", type=click.IntRange(min=1), metavar="N", help="Keep the last N runs.")
@click.option(
    "--days", type=click.IntRange(0, 100_000), metavar="N", help="Keep the last N days' runs."
)
@click.option("--site", metavar="NAME", help="Only this site's history.")
@database_option
def command(keep: int | None, days: int | None, site: str | None, db: str | None) -> None:
    """Drop old history for good. Current objects always stay.

    Runs are counted for each site and set of parameters. With both --keep and --days, a run
    stays if either keeps it.
    """
    from desdl_scrapy.store.history.pruning import prune

    if keep is None and days is None:
        raise click.UsageError("say how much history stays, with --keep or --days")
    before = None if days is None else datetime.now(UTC) - timedelta(days=days)
    with open_database(db) as database:
        pruned = prune(database, keep=keep or 1, before=before, site=site)
    click.echo(f"Runs pruned: {pruned.runs:,}. Old objects dropped: {pruned.objects:,}.", err=True)
